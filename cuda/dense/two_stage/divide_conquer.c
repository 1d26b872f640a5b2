// The eigenpairs of a real tridiagonal matrix, by Cuppen's divide and conquer.
//
// The matrix is torn into small leaves, which are merged in a binary tree, a whole level at a time.
// The host only reads how much each large merge has deflated, to size its products. A batch has no
// large merges.
#include <stdlib.h>

#include "dense/two_stage/merge_vectors.h"
#include "kernels/dense/two_stage/images.h"

enum {
  THREADS = CUEIG_TRIDIAGONAL_THREADS,
  WARP = 32,
  TILE = CUEIG_MERGE_TILE,
  SMALL_MERGE = 1536,  // up to this order our own product is quicker than cuBLAS's launches
  LEAST_LANES = 4,
  BUSY_THREADS = 1024,  // on a multiprocessor
};

static cueig_kernel solve_leaves = {&cueig_image_leaves, "solve_leaves", CUEIG_LEAF_THREADS};
static cueig_kernel sort_values = {&cueig_image_deflate, "sort_values", THREADS};
static cueig_kernel deflate = {&cueig_image_deflate, "deflate", WARP};
static cueig_kernel rotate = {&cueig_image_merge, "rotate", THREADS};
static cueig_kernel gather_columns = {&cueig_image_merge, "gather_columns", THREADS};
static cueig_kernel multiply_merges = {&cueig_image_merge, "multiply_merges", CUEIG_MERGE_THREADS};
static cueig_kernel find_roots = {&cueig_image_secular, "find_roots", THREADS};
static cueig_kernel fit_weights = {&cueig_image_secular, "fit_weights", THREADS};
static cueig_kernel find_scales = {&cueig_image_secular, "find_scales", THREADS};

cueig_divide_work cueig_divide_take(cueig_arena *arena, cueig_shape shape, cueig_tridiagonal t,
                                    void *spare, double *values, int64_t group_roots) {
  const int64_t n = shape.count * t.n, ld = cueig_round_up(t.n, TILE);
  cueig_divide_work work = {{t, .spare = spare, .ld = ld, .sorted = values},
                            cueig_scalar_with(false, shape.scalar->is_single),
                            shape.count > 1 || group_roots == CUEIG_NO_LARGE_MERGES ? INT64_MAX
                            : group_roots                                           ? TILE
                                                                                    : SMALL_MERGE};
  cueig_merge_args *args = &work.args;
  double **reals[] = {&args->values,  &args->sorted_z, &args->poles,   &args->z,
                      &args->weights, &args->origins,  &args->offsets, &args->scales};
  for (size_t i = 0; i < sizeof reals / sizeof *reals; i++) {
    *reals[i] = cueig_take(arena, n, sizeof(double));
  }
  int **indices[] = {&args->sorted_column, &args->column,     &args->slots[0],
                     &args->slots[1],      &args->members[0], &args->members[1]};
  for (size_t i = 0; i < sizeof indices / sizeof *indices; i++) {
    *indices[i] = cueig_take(arena, n, sizeof(int));
  }
  args->deflations = cueig_take(arena, n, sizeof *args->deflations);
  args->rotations = cueig_take(arena, n, sizeof *args->rotations);
  args->q = cueig_take(arena, ld * n, work.real->bytes);
  if (ld > work.small_merge) cueig_merge_take(arena, &work, group_roots);
  return work;
}

// The level whose children are at most `child` long. Above a tile, they share the tiles evenly.
static cueig_level level_of(int n, int child) {
  const int tiles = (int)cueig_ceil_div(n, TILE);
  if (child < TILE)
    return (cueig_level){n, (int)cueig_ceil_div(n, 2 * (int64_t)child), child, 1, 0};
  int shift = 1;
  while (child << shift < tiles * TILE) shift++;
  return (cueig_level){n, 1 << (shift - 1), TILE, tiles, shift};
}

// The longest that so many neighbouring children are together.
static int64_t span(cueig_level level, int64_t children) {
  return level.unit * cueig_ceil_div(children * level.units, INT64_C(1) << level.shift);
}

static bool is_small(const cueig_divide_work *work, cueig_level level) {
  return span(level, 2) <= work->small_merge;
}

// The arguments of one level. Small levels pass the vectors between two arrays, and end in `q`.
static cueig_merge_args args_of(const cueig_gpu *gpu, const cueig_divide_work *work, int child) {
  cueig_merge_args args = work->args;
  args.level = level_of(args.t.n, child);
  for (cueig_level level = args.level; is_small(work, level);
       level = level_of(args.t.n, child *= 2)) {
    void *const q = args.q;
    args.q = args.spare;
    args.spare = q;
    if (level.merges == 1) break;
  }
  if (args.lanes) return args;
  // Many lanes shorten the wait for one root, but all repeat the work between its sums.
  const int64_t positions = (int64_t)args.t.members * args.t.n;
  const int64_t room = (int64_t)BUSY_THREADS * gpu->card.multiprocessors;
  for (args.lanes = WARP; args.lanes > LEAST_LANES; args.lanes /= 2) {
    const int64_t terms = span(args.level, 2) / args.lanes;
    if (terms >= (positions * args.lanes <= room ? 4 : 128)) break;
  }
  return args;
}

// `real` is NULL for a kernel that touches no vector.
static void launch_positions(cueig_gpu *gpu, cueig_kernel *kernel, const cueig_scalar *real,
                             const cueig_merge_args *args, int64_t lanes) {
  const int64_t blocks = cueig_ceil_div(args->t.n * lanes, kernel->threads);
  cueig_launch(gpu, kernel, real, (cueig_grid){blocks, 1, args->t.members}, args);
}

// Everything up to the level's eigenvalues and the operands of its products.
static void solve_level(cueig_gpu *gpu, const cueig_scalar *real, const cueig_merge_args *args) {
  launch_positions(gpu, &sort_values, real, args, args->lanes);
  cueig_launch(gpu, &deflate, NULL, (cueig_grid){args->level.merges, 1, args->t.members}, args);
  launch_positions(gpu, &rotate, real, args, 1);
  launch_positions(gpu, &find_roots, NULL, args, args->lanes);
  launch_positions(gpu, &fit_weights, NULL, args, args->lanes);
  launch_positions(gpu, &find_scales, NULL, args, args->lanes);
}

// Of the last level, only the vectors of these ranks are wanted. The others' count is 0.
typedef struct ranks {
  int64_t first, count;
} ranks;

static void multiply_small(cueig_gpu *gpu, const cueig_scalar *real, const cueig_merge_args *args,
                           ranks wanted) {
  const int64_t roots = wanted.count ? wanted.count : span(args->level, 2);
  const int64_t root_tiles = cueig_ceil_div(roots, CUEIG_MERGE_ROOTS);
  const int64_t tiles = root_tiles * cueig_ceil_div(span(args->level, 1), CUEIG_MERGE_ROWS);
  cueig_launch(
      gpu, &multiply_merges, real,
      (cueig_grid){cueig_ceil_div(tiles, CUEIG_MERGE_THREADS / WARP),
                   2 * (int64_t)args->level.merges, args->t.members},
      &(cueig_multiply_args){*args, (int)root_tiles, (int)wanted.first, (int)wanted.count});
}

// The roots of the last merge that are among the wanted pairs: [*first, *last).
static void wanted_roots(cueig_gpu *gpu, const cueig_merge_args *args, ranks wanted, int64_t kept,
                         int *columns, int64_t *first, int64_t *last) {
  cueig_gpu_download(gpu, columns, args->sorted_column + wanted.first,
                     wanted.count * (int64_t)sizeof *columns);
  *first = kept;
  *last = 0;
  for (int64_t i = 0; i < wanted.count && !gpu->status; i++) {
    if (columns[i] >= kept) continue;
    *first = cueig_min(*first, columns[i]);
    *last = cueig_max(*last, columns[i] + 1);
  }
}

static void multiply_large(cueig_gpu *gpu, const cueig_divide_work *work,
                           const cueig_merge_args *args, ranks wanted) {
  const int64_t found_bytes = args->level.merges * (int64_t)sizeof(cueig_deflation);
  const int64_t bytes = found_bytes + wanted.count * (int64_t)sizeof(int);
  launch_positions(gpu, &gather_columns, work->real, args, WARP);
  if (gpu->status) return;
  cueig_deflation *found = malloc((size_t)bytes);
  if (!found) {
    gpu->status = cueig_fail_memory(gpu->error, "on the host", bytes, 0);
    return;
  }
  cueig_gpu_download(gpu, found, args->deflations, found_bytes);
  for (int merge = 0; merge < args->level.merges && !gpu->status; merge++) {
    int64_t first = 0, last = found[merge].kept;
    if (wanted.count) wanted_roots(gpu, args, wanted, last, (int *)(found + 1), &first, &last);
    cueig_merge_vectors(gpu, work, args, cueig_node_of(args->level, merge), found[merge], first,
                        last);
  }
  free(found);
}

static void multiply(cueig_gpu *gpu, const cueig_divide_work *work, const cueig_merge_args *args,
                     ranks wanted) {
  if (is_small(work, args->level)) {
    multiply_small(gpu, work->real, args, wanted);
  } else {
    multiply_large(gpu, work, args, wanted);
  }
}

void cueig_divide_values(cueig_gpu *gpu, const cueig_divide_work *work, cueig_meter meter) {
  cueig_merge_args args = args_of(gpu, work, CUEIG_LEAF);
  const int n = args.t.n;
  const int64_t bytes = args.t.members * args.ld * n * work->real->bytes;
  cueig_gpu_zero(gpu, args.q, bytes);
  cueig_gpu_zero(gpu, args.spare, bytes);
  launch_positions(gpu, &solve_leaves, work->real, &args, 1);
  solve_level(gpu, work->real, &args);
  for (int child = 2 * CUEIG_LEAF; args.level.merges > 1 && !gpu->status; child *= 2) {
    multiply(gpu, work, &args, (ranks){0});
    if (!is_small(work, args.level))
      cueig_gpu_report_ahead(gpu, meter, 1.0 / args.level.merges / args.level.merges);
    args = args_of(gpu, work, child);
    solve_level(gpu, work->real, &args);
  }
  args.level = (cueig_level){n, 1, n, 1, 0};
  launch_positions(gpu, &sort_values, work->real, &args, args.lanes);
}

void cueig_divide_vectors(cueig_gpu *gpu, const cueig_divide_work *work, int64_t first,
                          int64_t count) {
  int child = CUEIG_LEAF;
  while (level_of(work->args.t.n, child).merges > 1) child *= 2;
  const cueig_merge_args args = args_of(gpu, work, child);
  multiply(gpu, work, &args, (ranks){first, count});
}
