// The eigenpairs of a real tridiagonal matrix, by Cuppen's divide and conquer.
//
// The matrix is torn into single entries, which are merged in a binary tree, a whole level at a
// time. The host only reads how much each large merge has deflated, to size its products.
#include <stdlib.h>

#include "dense/two_stage/merge_vectors.h"
#include "kernels/dense/two_stage/images.h"

enum {
  THREADS = CUEIG_TRIDIAGONAL_THREADS,
  WARP = 32,
  TILE = CUEIG_PRODUCT_TILE,  // larger merges start at multiples of this, as cuBLAS prefers
  SMALL_MERGE = 384,          // up to this order our own product is quicker than cuBLAS's launches
};

static cueig_kernel tear = {&cueig_image_deflate, "tear", THREADS};
static cueig_kernel sort_values = {&cueig_image_deflate, "sort_values", THREADS};
static cueig_kernel deflate = {&cueig_image_deflate, "deflate", WARP};
static cueig_kernel rotate = {&cueig_image_merge, "rotate", THREADS};
static cueig_kernel gather_columns = {&cueig_image_merge, "gather_columns", THREADS};
static cueig_kernel multiply_small = {&cueig_image_merge, "multiply_small", THREADS};
static cueig_kernel find_roots = {&cueig_image_secular, "find_roots", THREADS};
static cueig_kernel fit_weights = {&cueig_image_secular, "fit_weights", THREADS};
static cueig_kernel form_vectors = {&cueig_image_secular, "form_vectors", THREADS};

cueig_divide_work cueig_divide_take(cueig_arena *arena, const cueig_scalar *scalar,
                                    cueig_tridiagonal t, void *spare, int64_t group_roots) {
  const int64_t n = t.n, ld = cueig_round_up(n, TILE);
  cueig_divide_work work = {{t, .gathered = spare, .ld = ld},
                            cueig_scalar_with(false, scalar->is_single)};
  cueig_merge_args *args = &work.args;
  double **reals[] = {&args->values, &args->sorted,  &args->sorted_z, &args->poles,
                      &args->z,      &args->weights, &args->origins,  &args->offsets};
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
  cueig_merge_take(arena, &work, group_roots);
  return work;
}

// The level whose children are at most 2^height long. Above a tile, they share the tiles evenly.
static cueig_level level_at(int n, int height) {
  const int tiles = (int)cueig_ceil_div(n, TILE), child = 1 << height;
  if (child < TILE)
    return (cueig_level){n, (int)cueig_ceil_div(n, 2 * (int64_t)child), child, 1, 0};
  int shift = 0;
  while (child << shift < tiles * TILE) shift++;
  return (cueig_level){n, 1 << (shift - 1), TILE, tiles, shift};
}

static int64_t largest_merge(cueig_level level) {
  return level.unit * cueig_ceil_div(2 * (int64_t)level.units, INT64_C(1) << level.shift);
}

// `real` is NULL for a kernel that touches no vector.
static void launch_threads(cueig_gpu *gpu, cueig_kernel *kernel, const cueig_scalar *real,
                           const cueig_merge_args *args, int64_t threads) {
  cueig_launch(gpu, kernel, real, (cueig_grid){cueig_ceil_div(threads, THREADS)}, args);
}

// Everything up to the level's eigenvalues and the operands of its products.
static void solve_level(cueig_gpu *gpu, const cueig_scalar *real, const cueig_merge_args *args) {
  const int64_t n = args->t.n;
  launch_threads(gpu, &sort_values, real, args, n * WARP);
  cueig_launch(gpu, &deflate, NULL, (cueig_grid){args->level.merges}, args);
  launch_threads(gpu, &rotate, real, args, n);
  launch_threads(gpu, &gather_columns, real, args, n * WARP);
  launch_threads(gpu, &find_roots, NULL, args, n * WARP);
  launch_threads(gpu, &fit_weights, NULL, args, n * WARP);
}

static void multiply_all_small(cueig_gpu *gpu, const cueig_scalar *real, cueig_merge_args args) {
  args.secular_ld = largest_merge(args.level);
  args.count = args.t.n;
  const int64_t tiles = cueig_ceil_div(args.secular_ld, TILE);
  launch_threads(gpu, &form_vectors, real, &args, (int64_t)args.count * WARP);
  cueig_launch(gpu, &multiply_small, real, (cueig_grid){args.level.merges, tiles, tiles}, &args);
}

// Sorts and stores the final eigenvalues, and narrows the block.
static void select_pairs(cueig_gpu *gpu, const cueig_task *task, const cueig_scalar *real,
                         cueig_merge_args args) {
  const int n = args.t.n;
  args.level = (cueig_level){n, 1, n, 1, 0};
  launch_threads(gpu, &sort_values, real, &args, (int64_t)n * WARP);
  cueig_gpu_download(gpu, task->spectrum->values + task->block->start, args.sorted,
                     n * (int64_t)sizeof(double));
  if (!gpu->status) cueig_spectrum_narrow(task->spectrum, task->problem, task->block);
}

// The roots of the last merge that are among the block's selected pairs: [*first, *last).
static void selected_roots(cueig_gpu *gpu, const cueig_merge_args *args, const cueig_block *block,
                           int64_t kept, int *columns, int64_t *first, int64_t *last) {
  cueig_gpu_download(gpu, columns, args->sorted_column + block->first,
                     block->count * (int64_t)sizeof *columns);
  *first = kept;
  *last = 0;
  for (int64_t i = 0; i < block->count && !gpu->status; i++) {
    if (columns[i] >= kept) continue;
    *first = cueig_min(*first, columns[i]);
    *last = cueig_max(*last, columns[i] + 1);
  }
}

// `block` is given for the last level, which forms only the vectors that are wanted.
static void multiply_all_large(cueig_gpu *gpu, const cueig_divide_work *work,
                               const cueig_merge_args *args, const cueig_block *block) {
  const int64_t found_bytes = args->level.merges * (int64_t)sizeof(cueig_deflation);
  const int64_t bytes = found_bytes + args->t.n * (int64_t)sizeof(int);
  if (gpu->status) return;
  cueig_deflation *found = malloc((size_t)bytes);
  if (!found) {
    gpu->status = cueig_fail_memory(gpu->error, "on the host", bytes, 0);
    return;
  }
  cueig_gpu_download(gpu, found, args->deflations, found_bytes);
  for (int merge = 0; merge < args->level.merges && !gpu->status; merge++) {
    int64_t first = 0, last = found[merge].kept;
    if (block) selected_roots(gpu, args, block, last, (int *)(found + 1), &first, &last);
    cueig_merge_vectors(gpu, work, args, cueig_node_of(args->level, merge), found[merge], first,
                        last);
  }
  free(found);
}

void cueig_divide_on_gpu(const cueig_task *task, const cueig_divide_work *work, cueig_meter meter) {
  cueig_gpu *gpu = task->gpu;
  cueig_merge_args args = work->args;
  const cueig_scalar *real = work->real;
  const int n = args.t.n;
  cueig_gpu_zero(gpu, args.q, args.ld * n * real->bytes);
  launch_threads(gpu, &tear, real, &args, n);
  for (int height = 0, is_last = false; !is_last && !gpu->status; height++) {
    args.level = level_at(n, height);
    is_last = args.level.merges == 1;
    args.is_small = largest_merge(args.level) <= SMALL_MERGE;
    solve_level(gpu, real, &args);
    if (is_last) select_pairs(gpu, task, real, args);
    if (args.is_small) {
      multiply_all_small(gpu, real, args);
    } else {
      multiply_all_large(gpu, work, &args, is_last ? task->block : NULL);
      (void)cueig_gpu_report(gpu, meter, 1.0 / args.level.merges / args.level.merges);
    }
  }
}
