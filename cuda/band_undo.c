// Undoes the first stage, by products with wide blocks of its reflectors.
#include "two_stage.h"

enum { B = CUEIG_BAND, WIDEST = 1024 };

static cueig_kernel complete_reflectors = {&cueig_image_band_update, "complete_reflectors",
                                           CUEIG_PANEL_THREADS};

// Wide blocks run at cuBLAS's full rate, but waste a share of about 3 width / n on their triangles.
static int64_t block_width(int64_t n) {
  int64_t width = B;
  while (width < WIDEST && width * width < 16 * n) width *= 2;
  return width;
}

// Room for square blocks along the diagonal, of which the last is whole.
cueig_factors cueig_factors_take(cueig_arena *arena, const cueig_scalar *scalar, int64_t n) {
  const int64_t width = block_width(n), elements = cueig_round_up(n, width) * (width + 1);
  const cueig_view blocks = {cueig_take(arena, elements, scalar->bytes), width, scalar};
  return (cueig_factors){width, elements * scalar->bytes, blocks};
}

cueig_band_undo_work cueig_band_undo_take(cueig_arena *arena, const cueig_scalar *scalar,
                                          int64_t n) {
  cueig_band_undo_work work;
  work.grams = cueig_factors_take(arena, scalar, n).t;
  work.scratch = cueig_factors_take(arena, scalar, n).t;
  work.projected = cueig_take_view(arena, scalar, block_width(n), n);
  work.scaled = cueig_take_view(arena, scalar, block_width(n), n);
  return work;
}

// Joins the panels' T in pairs, and those in pairs, in every block at once:
// [T1, -T1 V1'V2 T2; 0, T2] serves [V1 V2].
static void widen_factors(cueig_gpu *gpu, cueig_view v, int64_t m, const cueig_factors *factors,
                          const cueig_band_undo_work *work) {
  const int64_t width = factors->width;
  if (width == B) return;
  cueig_gpu_zero(gpu, work->grams.data, factors->bytes);
  for (int64_t j = 0; j < m; j += width) {
    const int64_t count = cueig_min(width, m - j);
    const cueig_view block = cueig_at(v, j, j);
    cueig_gemm(gpu, count, count, m - j, 1, cueig_adjoint(block), block, 0,
               cueig_at(work->grams, j, j));
  }
  for (int64_t size = B; size < width; size *= 2) {
    const int64_t pairs = cueig_ceil_div(m, 2 * size), step = 2 * size * (width + 1);
    const cueig_view t = cueig_every(factors->t, step), half = cueig_every(work->scratch, step);
    cueig_gemm_batch(gpu, pairs, size, size, size, 1, t,
                     cueig_at(cueig_every(work->grams, step), 0, size), 0, half);
    cueig_gemm_batch(gpu, pairs, size, size, size, -1, half, cueig_at(t, size, size), 0,
                     cueig_at(t, 0, size));
  }
}

void cueig_undo_band(cueig_gpu *gpu, cueig_view a, int64_t n, const cueig_factors *factors,
                     const cueig_band_undo_work *work, cueig_view z, int64_t columns,
                     cueig_meter meter) {
  // Without the first 32 rows, which Q1 leaves alone, V is unit lower triangular.
  const int64_t m = n - B, width = factors->width;
  const cueig_view v = cueig_at(a, B, 0);
  cueig_launch(gpu, &complete_reflectors, a.scalar, (cueig_grid){m},
               &(cueig_complete_args){v.data, v.ld, (int)width});
  widen_factors(gpu, v, m, factors, work);

  for (int64_t j = (m - 1) / width * width; j >= 0 && !gpu->status; j -= width) {
    const int64_t rows = m - j, count = cueig_min(width, rows);
    const cueig_view block = cueig_at(v, j, j), target = cueig_at(z, B + j, 0);
    cueig_gemm(gpu, count, columns, rows, 1, cueig_adjoint(block), target, 0, work->projected);
    cueig_gemm(gpu, count, columns, count, 1, cueig_at(factors->t, j, j), work->projected, 0,
               work->scaled);
    cueig_gemm(gpu, rows, columns, count, -1, block, work->scaled, 1, target);
    const double done = (double)rows / (double)m;
    (void)cueig_gpu_report(gpu, meter, done * done);
  }
}
