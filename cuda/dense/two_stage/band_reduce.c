// The first stage: from a dense Hermitian matrix to a band of 32 subdiagonals.
//
// Each panel of 32 columns is factored below the band, and its Q changes the trailing matrix by
// -V Z' - Z V'. A product of so thin a rank would be bound by memory, so the changes are collected,
// as L = [V1 Z1 V2 Z2 ...] and R = [Z1 V1 Z2 V2 ...], and A -= L R' is done for many at once.
#include <math.h>

#include "dense/two_stage/steps.h"
#include "kernels/dense/two_stage/images.h"

enum {
  B = CUEIG_BAND,
  DELAY = 512,        // columns of L: where cuBLAS nears its full rate
  STRIP = 1024,       // likewise
  LEAST_DELAY = 128,  // that repays a launch
  ROWS = CUEIG_PRODUCT_ROWS,

  FILLING_BLOCKS = 512,    // enough for any card
  LAUNCH_BOUND = 4 << 20,  // with so few entries in all, launches cost more than arithmetic
};

// A crew's kernel. Up to `lone_rows`, sharing a panel would not repay the exchanges.
typedef struct crew_kernel {
  cueig_kernel kernel;
  int64_t lone_rows, shared_bytes;
} crew_kernel;

static crew_kernel factor_panel = {
    {&cueig_image_band_panel, "factor_panel", CUEIG_PANEL_THREADS, .cooperative = true}, 256};
static crew_kernel update_panel = {
    {&cueig_image_band_update, "update_panel", CUEIG_PANEL_THREADS, .cooperative = true},
    64,
    CUEIG_UPDATE_SHARED_BYTES};
static cueig_kernel hermitian_product = {&cueig_image_band_product, "hermitian_product", ROWS};

static int64_t most_splits(int64_t block_rows, int64_t members) {
  return cueig_min(cueig_min(2 * block_rows, CUEIG_MOST_SPLITS),
                   cueig_ceil_div(FILLING_BLOCKS, 2 * members));
}

static int64_t largest_crew(int64_t rows, int64_t members) {
  return cueig_min(cueig_min(rows / B, CUEIG_CREW_BLOCKS), cueig_ceil_div(FILLING_BLOCKS, members));
}

// The split of a product that ends soonest, on a card with room for so many thread blocks at once.
// Time is counted in blocks of the matrix: a thread block's start and end cost about one.
static int64_t best_splits(int64_t block_rows, int64_t blocks, int64_t members, int64_t room) {
  int64_t best = 1;
  double soonest = INFINITY;
  for (int64_t splits = 1; splits <= most_splits(block_rows, members); splits++) {
    const int64_t waves = cueig_ceil_div(members * blocks * splits, cueig_max(room, 1));
    const double time = (double)waves * ((double)block_rows / (double)splits + 1);
    if (time >= soonest) continue;
    soonest = time;
    best = splits;
  }
  return best;
}

// A longer delay saves passes over the matrix, but each panel has to catch up with it.
static int64_t delay_for(int64_t n) {
  int64_t delay = LEAST_DELAY;
  while (delay < DELAY && delay * delay < B * n) delay *= 2;
  return delay;
}

static int64_t arrival_bytes(int64_t n, int64_t members) {
  return 2 * cueig_ceil_div(n, B) * members * (int64_t)sizeof(unsigned);
}

// Each array also has room for what fewer members would take.
cueig_band_work cueig_band_take(cueig_arena *arena, cueig_shape shape) {
  const int64_t n = shape.n, ld = cueig_padded(n), count = shape.count, bytes = shape.scalar->bytes;
  const int64_t delay = delay_for(n);
  const bool few = count == 1 || count * n * n <= LAUNCH_BOUND;
  cueig_band_work work = {few ? STRIP : cueig_round_up(n / 8, ROWS)};
  work.left = cueig_take_each(arena, shape, ld, delay);
  work.right = cueig_take_each(arena, shape, ld, delay);
  const int64_t crews = cueig_min(count * largest_crew(ld, 1), FILLING_BLOCKS + count);
  const int64_t parts =
      cueig_min(count * most_splits(cueig_ceil_div(n, ROWS), 1), FILLING_BLOCKS / 2 + count);
  work.grams = cueig_take(arena, (crews + count) * B * B, bytes);
  work.parts = cueig_take(arena, parts * (ld + delay) * B, bytes);
  work.arrivals = cueig_take(arena, arrival_bytes(n, count), 1);
  work.largest = cueig_take(arena, 1, sizeof *work.largest);
  work.halves = cueig_halves_take(
      arena, shape, cueig_halves_bytes(shape.scalar, n, cueig_min(n, STRIP), delay), 1);
  return work;
}

typedef struct reduction {
  cueig_gpu *gpu;
  cueig_algebra algebra;
  cueig_view a;
  const cueig_band_work *work;
  cueig_panel_args args;
} reduction;

// How many blocks of a crew's kernel the card holds at once.
static int64_t room_for(const reduction *r, crew_kernel *k) {
  return cueig_resident_blocks(r->gpu, &k->kernel, r->a.scalar, k->shared_bytes);
}

static void launch_crews(reduction *r, crew_kernel *k, int64_t room) {
  const int64_t rows = r->a.stride - r->args.top, members = r->a.count;
  const int64_t most = cueig_max(cueig_min(largest_crew(rows, members), room / members), 1);
  const int64_t wanted = rows <= k->lone_rows ? 1 : most;
  // No more than it takes to give the busiest block as few rows.
  const int64_t blocks = cueig_ceil_div(rows / B, cueig_ceil_div(rows / B, wanted));
  cueig_launch(r->gpu, &k->kernel, r->a.scalar,
               (cueig_grid){blocks, members, .shared_bytes = k->shared_bytes}, &r->args);
  r->args.arrivals += members;
}

static void multiply(reduction *r, int64_t room) {
  const int64_t block_rows = cueig_ceil_div(r->a.rows, ROWS) - r->args.top / ROWS;
  const int64_t blocks = block_rows + cueig_ceil_div(r->args.pending + B, ROWS);
  r->args.splits = (int)best_splits(block_rows, blocks, r->a.count, room);
  cueig_launch(r->gpu, &hermitian_product, r->a.scalar,
               (cueig_grid){blocks, r->args.splits, r->a.count, CUEIG_PRODUCT_SHARED_BYTES},
               &r->args);
}

// V's entries are at most 1. Z's may be as large as n, but are more often near 1, and V would lose
// its low halves to so loose a bound. So they are measured.
static void bound_halves(reduction *r) {
  float largest = 0;
  cueig_gpu_download(r->gpu, &largest, r->args.largest, sizeof largest);
  cueig_gpu_zero(r->gpu, r->args.largest, sizeof largest);
  r->algebra.halves.bound = fmax(1, largest);
}

// Brings the columns from j on up to date. The product reads whole blocks along the diagonal, so no
// strip ends within one.
static void update_trailing(reduction *r, int64_t j) {
  const int64_t n = r->a.rows, depth = r->args.pending;
  if (r->args.largest) bound_halves(r);
  for (int64_t end; j < n; j = end) {
    end = cueig_min(j - j % ROWS + r->work->strip, n);
    cueig_multiply(&r->algebra, cueig_part(r->a, j, j, n - j, end - j), -1,
                   cueig_part(r->work->left, j, 0, n - j, depth),
                   cueig_adjoint(cueig_part(r->work->right, j, 0, end - j, depth)), 1);
  }
  r->args.pending = 0;
}

void cueig_reduce_to_band(cueig_gpu *gpu, cueig_view a, const cueig_band_work *work,
                          const cueig_factors *factors, cueig_meter meter) {
  const int64_t n = a.rows;
  reduction r = {
      gpu,
      cueig_algebra_on_gpu(gpu),
      a,
      work,
      {a.data, work->left.data, work->right.data, a.stride, (int)n, .delay = (int)work->left.cols,
       .parts = work->parts, .grams = work->grams, .arrivals = work->arrivals}};
  r.algebra.halves = work->halves;
  r.algebra.normwise = true;
  const int64_t factor_room = room_for(&r, &factor_panel),
                update_room = room_for(&r, &update_panel);
  const int64_t product_room =
      cueig_resident_blocks(gpu, &hermitian_product, a.scalar, CUEIG_PRODUCT_SHARED_BYTES);
  cueig_gpu_zero(gpu, work->arrivals, arrival_bytes(n, a.count));
  if (work->halves.bytes > 0) {
    r.args.largest = work->largest;
    cueig_gpu_zero(gpu, work->largest, sizeof *work->largest);
  }
  if (factors) {
    cueig_gpu_zero(gpu, factors->t.data, factors->bytes);
    r.args.t_ld = factors->t.stride;
    r.args.t_step = factors->t.step;
  }

  for (int64_t top = B; top < n && !gpu->status; top += B) {
    r.args.top = (int)top;
    if (factors) r.args.t = cueig_entry(factors->t, top - B, top - B);
    launch_crews(&r, &factor_panel, factor_room);
    multiply(&r, product_room);
    launch_crews(&r, &update_panel, update_room);
    r.args.pending += B + B;
    if (r.args.pending < r.args.delay) continue;
    update_trailing(&r, top + B);
    const double left = (double)(n - top) / (double)n;
    cueig_gpu_report_ahead(gpu, meter, 1 - left * left * left);
  }
}
