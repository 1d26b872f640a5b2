// Undoes the first stage, by products with wide blocks of its reflectors.
#include "dense/two_stage/steps.h"
#include "kernels/dense/two_stage/images.h"

enum { B = CUEIG_BAND, LONE_WIDTH = 256, WIDEST = 1024 };

static cueig_kernel complete_reflectors = {&cueig_image_band_complete, "complete_reflectors",
                                           CUEIG_COLUMN_THREADS};

// Wide blocks run at cuBLAS's full rate, but waste a share of about 3 width / n on their triangles.
// One small matrix waits for launches, and so has fewer blocks.
static int64_t block_width(cueig_shape shape) {
  const int64_t least = shape.count == 1 ? cueig_min(shape.n - B, LONE_WIDTH) : B;
  int64_t width = B;
  while (width < least || (width < WIDEST && width * width < 16 * shape.n)) width *= 2;
  return width;
}

// Room for square blocks along the diagonal, of which the last is whole.
cueig_factors cueig_factors_take(cueig_arena *arena, cueig_shape shape) {
  const int64_t width = block_width(shape);
  cueig_view blocks =
      cueig_take_each(arena, shape, width + 1, cueig_round_up(cueig_max(shape.n - B, 1), width));
  blocks.rows = blocks.cols = blocks.stride = width;
  return (cueig_factors){width, blocks.count * blocks.step * shape.scalar->bytes, blocks};
}

cueig_band_undo_work cueig_band_undo_take(cueig_arena *arena, cueig_shape shape) {
  const int64_t n = shape.n, width = block_width(shape);
  cueig_band_undo_work work;
  work.grams = cueig_factors_take(arena, shape).t;
  work.scratch = cueig_factors_take(arena, shape).t;
  work.projected = cueig_take_each(arena, shape, width, n);
  work.weighted = cueig_take_each(arena, shape, cueig_padded(n), width);
  // No entry of V, T, V'V, V T or V'Z is more than 4.
  work.halves = cueig_halves_take(arena, shape,
                                  cueig_max(cueig_halves_bytes(shape.scalar, n, n, width),
                                            cueig_halves_bytes(shape.scalar, width, n, n)),
                                  4);
  return work;
}

// Joins the panels' T in pairs, and those in pairs, in every block of every member at once:
// [T1, -T1 V1'V2 T2; 0, T2] serves [V1 V2].
static void widen_factors(cueig_gpu *gpu, cueig_view v, const cueig_factors *factors,
                          const cueig_band_undo_work *work) {
  const cueig_algebra algebra = cueig_algebra_on_gpu(gpu);
  const int64_t m = v.rows, width = factors->width;
  if (width == B) return;
  cueig_gpu_zero(gpu, work->grams.data, factors->bytes);
  for (int64_t j = 0; j < m; j += width) {
    const int64_t count = cueig_min(width, m - j);
    const cueig_view block = cueig_part(v, j, j, m - j, count);
    cueig_multiply(&algebra, cueig_part(work->grams, j, j, count, count), 1, cueig_adjoint(block),
                   block, 0);
  }
  for (int64_t size = B; size < width; size *= 2) {
    const int64_t step = 2 * size * (width + 1), pairs = v.count * factors->t.step / step;
    const cueig_view t = cueig_repeated(factors->t, pairs, step);
    const cueig_view grams = cueig_repeated(work->grams, pairs, step);
    const cueig_view half =
        cueig_part(cueig_repeated(work->scratch, pairs, step), 0, 0, size, size);
    cueig_multiply(&algebra, half, 1, cueig_part(t, 0, 0, size, size),
                   cueig_part(grams, 0, size, size, size), 0);
    cueig_multiply(&algebra, cueig_part(t, 0, size, size, size), -1, half,
                   cueig_part(t, size, size, size, size), 0);
  }
}

void cueig_undo_band(cueig_gpu *gpu, cueig_view a, const cueig_factors *factors,
                     const cueig_band_undo_work *work, cueig_view z, cueig_meter meter) {
  // Without the first 32 rows, which Q1 leaves alone, V is unit lower triangular.
  cueig_algebra algebra = cueig_algebra_on_gpu(gpu);
  algebra.halves = work->halves;
  algebra.normwise = true;
  const int64_t m = a.rows - B, width = factors->width;
  const cueig_view v = cueig_part(a, B, 0, m, m);
  cueig_launch(gpu, &complete_reflectors, a.scalar, (cueig_grid){m, v.count},
               &(cueig_complete_args){v.data, v.stride, v.step, (int)width});
  widen_factors(gpu, v, factors, work);

  for (int64_t j = (m - 1) / width * width; j >= 0 && !gpu->status; j -= width) {
    const int64_t rows = m - j, count = cueig_min(width, rows);
    const cueig_view block = cueig_part(v, j, j, rows, count);
    const cueig_view target = cueig_part(z, B + j, 0, rows, z.cols);
    const cueig_view projected = cueig_part(work->projected, 0, 0, count, z.cols);
    const cueig_view weighted = cueig_part(work->weighted, 0, 0, rows, count);
    cueig_multiply(&algebra, weighted, 1, block, cueig_part(factors->t, j, j, count, count), 0);
    cueig_multiply(&algebra, projected, 1, cueig_adjoint(block), target, 0);
    cueig_multiply(&algebra, target, -1, weighted, projected, 1);
    const double done = (double)rows / (double)m;
    cueig_gpu_report_ahead(gpu, meter, done * done);
  }
}
