// The second stage, from a band to a tridiagonal matrix, and its undoing. The algorithms are in
// kernels/bulge_chase.cu and kernels/undo_chase.cu.
#include "two_stage.h"

static cueig_kernel chases[] = {
    {&cueig_image_bulge_chase, "chase", CUEIG_CHASE_THREADS, .cooperative = true},
    {&cueig_image_bulge_chase, "chase_crowded", CUEIG_CHASE_THREADS, .cooperative = true},
};
static cueig_kernel pack_groups = {&cueig_image_undo_chase, "pack_groups", CUEIG_PACK_THREADS};
static cueig_kernel undo_chase = {&cueig_image_undo_chase, "undo_chase", CUEIG_UNDO_THREADS};

enum { WARP = 32, GROUPS = CUEIG_PASS / CUEIG_GROUP };

static int64_t positions(int64_t rows) { return cueig_ceil_div(rows, CUEIG_BAND); }

// The quicker kernel of which the card can hold a block for every position, or NULL.
static cueig_kernel *resident_chase(cueig_gpu *gpu, const cueig_scalar *scalar, int64_t n) {
  for (size_t i = 0; i < sizeof chases / sizeof *chases; i++) {
    if (cueig_resident_blocks(gpu, &chases[i], scalar, 0) >= positions(n - 1)) return &chases[i];
  }
  return NULL;
}

bool cueig_chase_fits(cueig_gpu *gpu, const cueig_scalar *scalar, int64_t n) {
  return resident_chase(gpu, scalar, n) != NULL;
}

void *cueig_chase_take(cueig_arena *arena, int64_t n) {
  return cueig_take(arena, positions(n), CUEIG_MAILBOX_BYTES);
}

void cueig_chase_bulges(cueig_gpu *gpu, cueig_view a, int64_t n, void *work, bool keep_reflectors) {
  cueig_kernel *chase = resident_chase(gpu, a.scalar, n);
  cueig_gpu_zero(gpu, work, positions(n) * CUEIG_MAILBOX_BYTES);
  // The route has made sure of a kernel. If there is none all the same, CUDA refuses the launch.
  cueig_launch(gpu, chase ? chase : chases, a.scalar, (cueig_grid){positions(n - 1)},
               &(cueig_chase_args){a.data, a.ld, (int)n, keep_reflectors, work});
}

static cueig_grid undo_grid(const cueig_scalar *scalar, int64_t n, int64_t columns) {
  const int64_t doubles = columns * (scalar->is_complex ? 2 : 1);
  const int64_t warps = cueig_ceil_div(doubles, CUEIG_UNDO_WARP_DOUBLES);
  return (cueig_grid){cueig_ceil_div(warps, CUEIG_UNDO_THREADS / WARP),
                      cueig_ceil_div(n, CUEIG_PASS), .shared_bytes = CUEIG_UNDO_SHARED_BYTES};
}

static int64_t counter_bytes(cueig_grid grid) {
  return (1 + grid.x * grid.y * (CUEIG_UNDO_THREADS / WARP)) * (int64_t)sizeof(int);
}

cueig_chase_undo_work cueig_chase_undo_take(cueig_arena *arena, const cueig_scalar *scalar,
                                            int64_t n) {
  int64_t groups = 0;
  for (int64_t rows = n; rows > 0; rows -= CUEIG_PASS) groups += positions(rows) * GROUPS;
  cueig_chase_undo_work work;
  work.groups = cueig_take(arena, groups * CUEIG_GROUP_ELEMENTS, scalar->bytes);
  work.counters = cueig_take(arena, counter_bytes(undo_grid(scalar, n, n)), 1);
  return work;
}

void cueig_undo_chase(cueig_gpu *gpu, cueig_view a, int64_t n, const cueig_chase_undo_work *work,
                      cueig_view z, int64_t columns) {
  const cueig_undo_chase_args args = {a.data, work->groups, z.data,        a.ld,
                                      (int)n, (int)columns, work->counters};
  const cueig_grid grid = undo_grid(a.scalar, n, columns);
  cueig_launch(gpu, &pack_groups, a.scalar,
               (cueig_grid){GROUPS / (CUEIG_PACK_THREADS / WARP), positions(n), grid.y}, &args);
  cueig_gpu_zero(gpu, work->counters, counter_bytes(grid));
  cueig_launch(gpu, &undo_chase, a.scalar, grid, &args);
}
