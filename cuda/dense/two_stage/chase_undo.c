// Undoes the second stage. The algorithm is in undo_chase.cu.
#include "dense/two_stage/steps.h"
#include "kernels/dense/two_stage/images.h"

enum { WARP = 32, GROUPS = CUEIG_PASS / CUEIG_GROUP, MOST_WARPS = CUEIG_UNDO_THREADS / WARP };

// A launch has at most so many multiplications and additions for each multiprocessor. They take an
// H100 a tenth of a second, and an RTX 3060 far less than its display's watchdog allows.
#define LAUNCH_WORK 2e10

// With fewer columns, each pass waits for the one before, and so follows it closely. With more,
// single precision waits for the groups to arrive, and so more warps share them.
enum { MANY_COLUMNS = 4096 };

static cueig_kernel pack_groups = {&cueig_image_pack_groups, "pack_groups", CUEIG_PACK_THREADS};
static cueig_kernel wide = {&cueig_image_undo_chase, "undo_chase", CUEIG_UNDO_THREADS};
static cueig_kernel narrow = {&cueig_image_undo_chase, "undo_chase", CUEIG_UNDO_THREADS / 2};

static int64_t positions(int64_t rows) { return cueig_ceil_div(rows, CUEIG_BAND); }
static int64_t passes(int64_t n) { return cueig_ceil_div(n, CUEIG_PASS); }

static int64_t warps(const cueig_scalar *scalar, int64_t columns) {
  return cueig_round_up(cueig_ceil_div(columns * scalar->bytes, CUEIG_UNDO_WARP_BYTES), MOST_WARPS);
}

static int64_t counter_bytes(cueig_shape shape, int64_t columns) {
  return (1 + shape.count * warps(shape.scalar, columns) * passes(shape.n)) * (int64_t)sizeof(int);
}

cueig_chase_undo_work cueig_chase_undo_take(cueig_arena *arena, cueig_shape shape) {
  int64_t groups = 0;
  for (int64_t rows = shape.n; rows > 0; rows -= CUEIG_PASS) groups += positions(rows) * GROUPS;
  cueig_chase_undo_work work = {.launch_work = LAUNCH_WORK};
  work.groups = cueig_take_each(arena, shape, CUEIG_GROUP_ELEMENTS, groups);
  work.counters = cueig_take(arena, counter_bytes(shape, shape.n), 1);
  return work;
}

// How many passes, from `top` down, make one launch.
static int64_t passes_at_once(const cueig_card *card, cueig_view z, int64_t top, double work) {
  const int slowdown = z.scalar->is_single ? 2 : card->double_slowdown;
  const double each_row =
      (double)(z.count * z.cols) * (z.scalar->is_complex ? 4 : 1) * slowdown * CUEIG_PASS;
  double rows_left = work * card->multiprocessors / each_row;
  int64_t pass = top;
  do {
    rows_left -= (double)(z.rows - pass-- * CUEIG_PASS);
  } while (pass >= 0 && rows_left > 0);
  return top - pass;
}

void cueig_undo_chase(cueig_gpu *gpu, cueig_view a, const cueig_chase_undo_work *work, cueig_view z,
                      cueig_meter meter) {
  const int64_t n = a.rows;
  cueig_undo_chase_args args = {
      a.data,
      work->groups.data,
      z.data,
      a.stride,
      (int)n,
      (int)z.cols,
      work->groups.step,
      .stretch = a.count * z.cols < MANY_COLUMNS ? CUEIG_BAND : CUEIG_PASS,
      .counters = work->counters};
  cueig_launch(
      gpu, &pack_groups, a.scalar,
      (cueig_grid){positions(n) * GROUPS / (CUEIG_PACK_THREADS / WARP), passes(n), a.count}, &args);
  cueig_kernel *kernel = a.scalar->is_single && z.cols >= MANY_COLUMNS ? &wide : &narrow;
  const int64_t blocks =
      cueig_ceil_div(z.cols * a.scalar->bytes, CUEIG_UNDO_WARP_BYTES * kernel->threads / WARP);
  for (int64_t left = passes(n), count; left > 0 && !gpu->status; left -= count) {
    args.top_pass = (int)left - 1;
    count = passes_at_once(&gpu->card, z, args.top_pass, work->launch_work);
    cueig_gpu_zero(gpu, work->counters, counter_bytes((cueig_shape){a.scalar, n, a.count}, z.cols));
    cueig_launch(gpu, kernel, a.scalar,
                 (cueig_grid){blocks, count, a.count,
                              .shared_bytes = CUEIG_UNDO_SHARED_BYTES +
                                              kernel->threads / WARP * CUEIG_UNDO_PORCH_BYTES},
                 &args);
    const double done = 1 - (double)(left - count) / (double)passes(n);
    (void)cueig_gpu_report(gpu, meter, done * done);
  }
}
