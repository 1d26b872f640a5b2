// The vectors of a large merge: the children's, times those of the secular equation.
//
// Each half of the rows takes only the children's vectors that reach it. In the largest merges, a
// group of roots takes only the poles near it one by one, and all the others through a few terms of
// a series. That leaves about a sixth of the work. far_field.cu has the formula.
#include <stdlib.h>

#include "dense/two_stage/merge_vectors.h"
#include "kernels/dense/two_stage/images.h"

enum {
  THREADS = CUEIG_TRIDIAGONAL_THREADS,
  WARP = 32,
  TILE = CUEIG_MERGE_TILE,
  GROUP_ROOTS = 512,  // balances the near poles' products against the far ones' at order 10,000
  LEAST_GROUPS = 8,   // with fewer, too many poles are near
  MOST_TERMS = 32,    // 0.27^32 is below rounding in double precision, and 0.27^16 in single
};

static cueig_kernel form_vectors = {&cueig_image_secular, "form_vectors", THREADS};
static cueig_kernel find_neighbours = {&cueig_image_far_field, "find_neighbours", THREADS};
static cueig_kernel form_far_field = {&cueig_image_far_field, "form_far_field", THREADS};

void cueig_merge_take(cueig_arena *arena, cueig_divide_work *work, int64_t group_roots) {
  cueig_merge_args *args = &work->args;
  const int64_t n = args->t.n, ld = args->ld, bytes = work->real->bytes;
  args->group_roots = group_roots ? (int)group_roots : GROUP_ROOTS;
  const int64_t groups = cueig_ceil_div(n, args->group_roots);
  work->secular_elements = 2 * (ld + MOST_TERMS) * cueig_min(ld, 2 * (int64_t)GROUP_ROOTS);
  args->secular = cueig_take(arena, work->secular_elements, bytes);
  if (groups < LEAST_GROUPS) return;
  args->groups = cueig_take(arena, groups, sizeof *args->groups);
  work->far_factor = cueig_take(arena, ld * groups * MOST_TERMS, bytes);
  work->far_sums = cueig_take(arena, ld * groups * MOST_TERMS, bytes);
}

typedef struct merge {
  cueig_algebra algebra;
  const cueig_divide_work *work;
  cueig_merge_args args;
  int64_t lo;
  cueig_view old[2], q[2];  // each half's slots, and its rows of the result
  cueig_view far[2];        // `terms` columns for each group, from the first that is wanted
} merge;

// Multiplies each half's vectors by the far poles' factor, for so many groups from the root
// `first`.
static void sum_far_fields(merge *m, int64_t first, int64_t groups) {
  const int64_t ld = m->args.ld, columns = groups * m->args.terms;
  const cueig_view factor = cueig_matrix(m->work->far_factor, m->work->real, ld, columns);
  const cueig_view sums = cueig_matrix(m->work->far_sums, m->work->real, ld, columns);
  m->args.first = (int)(m->lo + first);
  for (int half = 0; half < 2; half++) {
    const cueig_view old = m->old[half];
    m->far[half] = cueig_part(sums, half * m->old[0].rows, 0, old.rows, columns);
    cueig_launch(m->algebra.gpu, &form_far_field, factor.scalar,
                 (cueig_grid){cueig_ceil_div(old.cols, THREADS), groups},
                 &(cueig_far_args){m->args, half, factor.data});
    cueig_multiply(&m->algebra, m->far[half], 1, old, cueig_part(factor, 0, 0, old.cols, columns),
                   0);
  }
}

// The vectors of the roots from `first` on, which lie in one group, from their columns of
// `secular`.
static void multiply_group(const merge *m, cueig_view secular, int64_t first,
                           const cueig_group *group, int64_t far_column) {
  const int64_t terms = m->args.terms, count = secular.cols;
  for (int half = 0; half < 2; half++) {
    const cueig_slots near = group->near[half];
    const int64_t rows = m->q[half].rows, top = half * secular.rows / 2;
    const cueig_view q = cueig_part(m->q[half], 0, first, rows, count);
    cueig_multiply(&m->algebra, q, 1, cueig_part(m->old[half], 0, near.first, rows, near.count),
                   cueig_part(secular, top + terms, 0, near.count, count), 0);
    if (!m->far[half].scalar) continue;  // every pole is near
    cueig_multiply(&m->algebra, q, 1, cueig_part(m->far[half], 0, far_column, rows, terms),
                   cueig_part(secular, top, 0, terms, count), 1);
  }
}

// Forms the secular vectors of as many roots at a time as there is room for. `groups` starts with
// that of the root `first`, and each but the last has `width` roots.
static void multiply_roots(merge *m, int64_t first, int64_t last, const cueig_group *groups,
                           int64_t count, int64_t width) {
  const int64_t skipped = first / width;
  int64_t near = 1;
  for (int64_t g = 0; g < count; g++)
    near = cueig_max(near, cueig_max(groups[g].near[0].count, groups[g].near[1].count));
  const int64_t height = m->args.secular_ld = 2 * cueig_round_up(m->args.terms + near, TILE);
  const int64_t room = m->work->secular_elements / height;
  const cueig_view secular = cueig_matrix(m->args.secular, m->work->real, height, room);

  for (int64_t start = first, end; start < last; start = end) {
    end = cueig_min(last, start + room);
    if (end < last && width <= room) end -= end % width;
    m->args.first = (int)(m->lo + start);
    m->args.count = (int)(end - start);
    cueig_launch(m->algebra.gpu, &form_vectors, secular.scalar,
                 (cueig_grid){cueig_ceil_div((end - start) * WARP, THREADS)}, &m->args);
    for (int64_t j = start, next; j < end; j = next) {
      const int64_t g = j / width - skipped;
      next = cueig_min(end, (j / width + 1) * width);
      multiply_group(m, cueig_part(secular, 0, j - start, height, next - j), j, groups + g,
                     g * m->args.terms);
    }
  }
}

static void multiply_by_groups(merge *m, int64_t kept, int64_t first, int64_t last) {
  cueig_gpu *gpu = m->algebra.gpu;
  const int64_t width = m->args.group_roots, count = (last - 1) / width - first / width + 1;
  const int64_t bytes = count * (int64_t)sizeof(cueig_group);
  cueig_group *groups = calloc(1, (size_t)bytes);
  if (!groups) {
    if (!gpu->status) gpu->status = cueig_fail_memory(gpu->error, "on the host", bytes, 0);
    return;
  }
  m->args.terms = m->work->real->is_single ? MOST_TERMS / 2 : MOST_TERMS;
  m->args.first = (int)m->lo;
  cueig_launch(gpu, &find_neighbours, NULL,
               (cueig_grid){cueig_ceil_div(cueig_ceil_div(kept, width), THREADS)}, &m->args);
  cueig_gpu_download(gpu, groups, m->args.groups + first / width, bytes);
  sum_far_fields(m, first, count);
  if (!gpu->status) multiply_roots(m, first, last, groups, count, width);
  free(groups);
}

void cueig_merge_vectors(cueig_gpu *gpu, const cueig_divide_work *work,
                         const cueig_merge_args *args, cueig_node node, cueig_deflation found,
                         int64_t first, int64_t last) {
  const int64_t size = node.hi - node.lo, kept = found.kept;
  const int64_t tops[] = {0, node.mid - node.lo, size};
  const cueig_view q = cueig_part(cueig_matrix(args->q, work->real, args->ld, args->t.n), node.lo,
                                  node.lo, size, size);
  const cueig_view old = cueig_part(cueig_matrix(args->spare, work->real, args->ld, args->t.n),
                                    node.lo, node.lo, size, size);
  merge m = {cueig_algebra_on_gpu(gpu), work, *args, node.lo};
  m.args.lanes = WARP;
  cueig_group all = {0};
  for (int half = 0; half < 2; half++) {
    const int64_t rows = tops[half + 1] - tops[half];
    m.old[half] = cueig_part(old, tops[half], 0, rows, found.reaching[half]);
    m.q[half] = cueig_part(q, tops[half], 0, rows, kept);
    all.near[half].count = found.reaching[half];
  }
  cueig_copy(&m.algebra, cueig_part(q, 0, kept, size, size - kept),
             cueig_part(old, 0, kept, size, size - kept));
  if (first >= last) return;
  if (cueig_ceil_div(kept, args->group_roots) >= LEAST_GROUPS) {
    multiply_by_groups(&m, kept, first, last);
  } else {
    multiply_roots(&m, first, last, &all, 1, kept);
  }
}
