// Undoes the second stage. The algorithm is in undo_chase.cu.
#include "dense/two_stage/steps.h"
#include "kernels/dense/two_stage/images.h"

enum { WARP = 32, GROUPS = CUEIG_PASS / CUEIG_GROUP, MOST_WARPS = CUEIG_UNDO_THREADS / WARP };

// A launch has about so many, or fewer, multiplications and additions for each multiprocessor. They
// take an H100 a tenth of a second, and an RTX 3060 far less than its display's watchdog allows.
#define LAUNCH_WORK 2e10

// With fewer columns, each pass waits for the one before, and so follows it closely. With more,
// single precision waits for the groups to arrive, and so more warps share them.
enum { MANY_COLUMNS = 4096, LEAST_COLUMNS = 64 };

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

// How many rows of how many columns one launch may take through a pass.
static double entries_at_once(const cueig_card *card, cueig_view z, double work) {
  const int slowdown = z.scalar->is_single ? 2 : card->double_slowdown;
  const double each = (double)z.count * (z.scalar->is_complex ? 4 : 1) * slowdown * CUEIG_PASS;
  return work * card->multiprocessors / each;
}

// How many passes, from `top` down, make one launch.
static int64_t passes_at_once(cueig_view z, int64_t top, double entries) {
  double rows_left = entries / (double)z.cols;
  int64_t pass = top;
  do {
    rows_left -= (double)(z.rows - pass-- * CUEIG_PASS);
  } while (pass >= 0 && rows_left > 0);
  return top - pass;
}

static void undo_columns(cueig_gpu *gpu, cueig_undo_chase_args args, cueig_view z, double entries,
                         cueig_meter meter) {
  const int64_t n = z.rows;
  args.z = z.data;
  args.columns = (int)z.cols;
  args.stretch = z.count * z.cols < MANY_COLUMNS ? CUEIG_BAND : CUEIG_PASS;
  cueig_kernel *kernel = z.scalar->is_single && z.cols >= MANY_COLUMNS ? &wide : &narrow;
  const int64_t own_warps = kernel->threads / WARP;
  const int64_t blocks =
      cueig_ceil_div(z.cols * z.scalar->bytes, CUEIG_UNDO_WARP_BYTES * own_warps);
  const int64_t shared_bytes = CUEIG_UNDO_SHARED_BYTES + own_warps * CUEIG_UNDO_PORCH_BYTES;
  for (int64_t left = passes(n), count; left > 0 && !gpu->status; left -= count) {
    args.top_pass = (int)left - 1;
    count = passes_at_once(z, args.top_pass, entries);
    cueig_gpu_zero(gpu, args.counters, counter_bytes((cueig_shape){z.scalar, n, z.count}, z.cols));
    cueig_launch(gpu, kernel, z.scalar, (cueig_grid){blocks, count, z.count, shared_bytes}, &args);
    const double done = 1 - (double)(left - count) / (double)passes(n);
    cueig_gpu_report_ahead(gpu, meter, done * done);
  }
}

void cueig_undo_chase(cueig_gpu *gpu, cueig_view a, const cueig_chase_undo_work *work, cueig_view z,
                      cueig_meter meter) {
  const int64_t n = a.rows;
  const cueig_undo_chase_args args = {a.data,
                                      work->groups.data,
                                      .ld = a.stride,
                                      (int)n,
                                      .groups_step = work->groups.step,
                                      .counters = work->counters};
  cueig_launch(
      gpu, &pack_groups, a.scalar,
      (cueig_grid){positions(n) * GROUPS / (CUEIG_PACK_THREADS / WARP), passes(n), a.count}, &args);
  const double entries = entries_at_once(&gpu->card, z, work->launch_work), all = (double)z.cols;
  const int64_t width = cueig_round_up((int64_t)(entries / (double)n) + 1, LEAST_COLUMNS);
  for (int64_t first = 0; first < z.cols; first += width) {
    const int64_t count = cueig_min(width, z.cols - first);
    undo_columns(gpu, args, cueig_part(z, 0, first, n, count), entries,
                 cueig_meter_part(meter, (double)first / all, (double)(first + count) / all));
  }
}
