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
  DELAY = 512,   // columns of L: where cuBLAS nears its full rate
  STRIP = 1024,  // the update skips the upper triangle in strips of this width

  LONE_ROWS = 256,  // up to here, one block factors a panel quicker than several
  ROWS = CUEIG_PRODUCT_ROWS,
  MAX_SPLITS = 16,  // of a product: more parts cost more to add up than they save
};

_Static_assert(DELAY / 2 % ROWS == 0 && STRIP % ROWS == 0,
               "updates must keep diagonal blocks whole");

static cueig_kernel factor_panel = {&cueig_image_band_panel, "factor_panel", CUEIG_PANEL_THREADS,
                                    .cooperative = true};
static cueig_kernel update_coefficients = {&cueig_image_band_update, "update_coefficients",
                                           CUEIG_PANEL_THREADS};
static cueig_kernel hermitian_product = {&cueig_image_band_product, "hermitian_product", ROWS};
static cueig_kernel add_parts = {&cueig_image_band_product, "add_parts", ROWS};

static int64_t most_splits(int64_t block_rows) { return cueig_min(2 * block_rows, MAX_SPLITS); }

// The split of a product that ends soonest, on a card with room for so many thread blocks at once.
// Time is counted in blocks of the matrix: a thread block's start and end cost about one.
static int64_t best_splits(int64_t block_rows, int64_t room) {
  int64_t best = 1;
  double soonest = INFINITY;
  for (int64_t splits = 1; splits <= most_splits(block_rows); splits++) {
    const int64_t waves = cueig_ceil_div(block_rows * splits, cueig_max(room, 1));
    const double time = (double)waves * ((double)block_rows / (double)splits + 1);
    if (time >= soonest) continue;
    soonest = time;
    best = splits;
  }
  return best;
}

cueig_band_work cueig_band_take(cueig_arena *arena, const cueig_scalar *scalar, int64_t n) {
  const int64_t ld = cueig_round_up(n, B), delay = cueig_min(DELAY, 2 * ld);
  const int64_t blocks = cueig_min(cueig_ceil_div(ld, CUEIG_PANEL_ROWS), CUEIG_PANEL_BLOCKS);
  cueig_band_work work = {delay};
  work.left = cueig_take_view(arena, scalar, ld, delay);
  work.right = cueig_take_view(arena, scalar, ld, delay);
  work.products = cueig_take_view(arena, scalar, delay, B);
  work.coefficients = cueig_take_view(arena, scalar, delay, B);
  work.grams = cueig_take(arena, (blocks + 1) * B * B, scalar->bytes);
  work.parts = cueig_take(arena, most_splits(cueig_ceil_div(n, ROWS)) * ld * B, scalar->bytes);
  work.arrivals = cueig_take(arena, ld / B, sizeof *work.arrivals);
  // No entry of Z is more than twice the norm of A, whose entries are below 1.
  work.halves = cueig_halves_take(arena, cueig_halves_bytes(scalar, n, cueig_min(n, STRIP), delay),
                                  2 * (double)n);
  return work;
}

typedef struct reduction {
  cueig_gpu *gpu;
  cueig_algebra algebra;
  cueig_view a;
  int64_t n;
  const cueig_band_work *work;
  const cueig_factors *factors;
  int64_t room;     // the blocks of a product that the card holds at once
  int64_t pending;  // the columns of L in use
} reduction;

// Brings the columns from j on up to date, from the diagonal down.
static void update_columns(const reduction *r, int64_t j, int64_t columns) {
  if (r->pending == 0) return;
  const int64_t rows = r->n - j;
  cueig_multiply(&r->algebra, cueig_part(r->a, j, j, rows, columns), -1,
                 cueig_part(r->work->left, j, 0, rows, r->pending),
                 cueig_adjoint(cueig_part(r->work->right, j, 0, columns, r->pending)), 1);
}

static void update_trailing(reduction *r, int64_t j) {
  for (; j < r->n; j += STRIP) update_columns(r, j, cueig_min(STRIP, r->n - j));
  r->pending = 0;
}

// Appends Y = A V to L, after the V of the panel whose rows start at `top`.
static void multiply(const reduction *r, int64_t top) {
  const cueig_view v = cueig_part(r->work->left, 0, r->pending, r->n, B);
  const int64_t block_rows = cueig_ceil_div(r->n, ROWS) - top / ROWS;
  const int64_t splits = best_splits(block_rows, r->room);
  const cueig_product_args args = {r->a.data,      v.data,         cueig_entry(v, 0, B),
                                   v.stride,       (int)top,       (int)r->n,
                                   r->work->parts, v.stride - top, (int)splits};
  cueig_launch(r->gpu, &hermitian_product, v.scalar,
               (cueig_grid){block_rows, splits, .shared_bytes = CUEIG_PRODUCT_SHARED_BYTES}, &args);
  cueig_launch(r->gpu, &add_parts, v.scalar, (cueig_grid){cueig_ceil_div(r->n - top, ROWS), B},
               &args);
}

// Factors the panel at column j, and appends its V to L and R.
static void factor(const reduction *r, int64_t j) {
  const cueig_band_work *work = r->work;
  const int64_t top = j + B, rows = r->a.stride - top;
  const int64_t blocks = cueig_min(rows <= LONE_ROWS ? 1 : rows / CUEIG_PANEL_ROWS,
                                   cueig_min(CUEIG_PANEL_BLOCKS, r->gpu->card.multiprocessors));
  cueig_launch(r->gpu, &factor_panel, r->a.scalar, (cueig_grid){blocks},
               &(cueig_panel_args){cueig_entry(r->a, top, j),
                                   {cueig_entry(work->left, top, r->pending),
                                    cueig_entry(work->right, top, r->pending + B)},
                                   r->a.stride,
                                   (int)rows,
                                   work->grams,
                                   work->arrivals + j / B});
}

// Appends the Z of the panel at column j to L and R. band_update.cu has the formula.
static void append_z(reduction *r, int64_t j) {
  const cueig_band_work *work = r->work;
  const int64_t top = j + B, m = r->n - top, k = r->pending, all = k + B + B;
  const cueig_view left = cueig_part(work->left, top, 0, m, all);
  const cueig_view v = cueig_part(left, 0, k, m, B), y = cueig_part(left, 0, k + B, m, B);
  const cueig_view z = cueig_part(work->right, top, k, m, B);
  const cueig_view products = cueig_part(work->products, 0, 0, all, B);
  const cueig_view coefficients = cueig_part(work->coefficients, 0, 0, all, B);

  multiply(r, top);
  cueig_multiply(&r->algebra, products, 1, cueig_adjoint(left), v, 0);
  cueig_launch(r->gpu, &update_coefficients, r->a.scalar,
               (cueig_grid){1 + cueig_ceil_div(k + B, CUEIG_PANEL_THREADS)},
               &(cueig_coefficients_args){products.data, coefficients.data, products.stride, (int)k,
                                          r->factors ? cueig_entry(r->factors->t, j, j) : NULL,
                                          r->factors ? r->factors->t.stride : 0});
  cueig_multiply(&r->algebra, z, 1, left, coefficients, 0);
  cueig_copy(&r->algebra, y, z);
  r->pending = all;
}

void cueig_reduce_to_band(cueig_gpu *gpu, cueig_view a, const cueig_band_work *work,
                          const cueig_factors *factors, cueig_meter meter) {
  const int64_t n = a.rows;
  reduction r = {
      gpu,
      cueig_algebra_on_gpu(gpu),
      a,
      n,
      work,
      factors,
      cueig_resident_blocks(gpu, &hermitian_product, a.scalar, CUEIG_PRODUCT_SHARED_BYTES)};
  r.algebra.halves = work->halves;
  cueig_gpu_zero(gpu, work->arrivals, a.stride / B * (int64_t)sizeof *work->arrivals);
  if (factors) cueig_gpu_zero(gpu, factors->t.data, factors->bytes);
  for (int64_t j = 0; j + B < n && !gpu->status; j += B) {
    update_columns(&r, j, B);
    factor(&r, j);
    append_z(&r, j);
    if (r.pending < work->delay && j + B + B < n) continue;
    update_trailing(&r, j + B);
    const double left = (double)(n - j - B) / (double)n;
    (void)cueig_gpu_report(gpu, meter, 1 - left * left * left);
  }
}
