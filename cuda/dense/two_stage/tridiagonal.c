// From a Hermitian tridiagonal matrix to a real one and back, and its eigenvalues by bisection.
#include <float.h>

#include "dense/two_stage/steps.h"
#include "kernels/dense/two_stage/images.h"

static cueig_kernel extract = {&cueig_image_tridiagonal, "extract", CUEIG_TRIDIAGONAL_THREADS};
static cueig_kernel spread = {&cueig_image_tridiagonal, "spread", CUEIG_TRIDIAGONAL_THREADS};
static cueig_kernel bisect = {&cueig_image_bisect, "bisect", CUEIG_BISECT_THREADS};

cueig_tridiagonal cueig_tridiagonal_take(cueig_arena *arena, cueig_shape shape, bool vectors) {
  const int64_t n = shape.n, count = shape.count;
  cueig_tridiagonal t = {(int)n, (int)count, shape.scalar->is_single ? FLT_EPSILON : DBL_EPSILON};
  t.d = cueig_take(arena, count * n, sizeof(double));
  t.e = cueig_take(arena, count * n, sizeof(double));
  t.norm = cueig_take(arena, count, sizeof(double));
  if (vectors) {
    t.phases = cueig_take(arena, count * n, shape.scalar->bytes);
  } else {
    t.sturm = cueig_take(arena, count * 2 * cueig_padded(n), sizeof(double));
  }
  return t;
}

void cueig_extract_tridiagonal(cueig_gpu *gpu, cueig_view a, cueig_tridiagonal t) {
  cueig_launch(gpu, &extract, a.scalar, (cueig_grid){1, 1, t.members},
               &(cueig_extract_args){a.data, a.stride, a.step, t});
}

void cueig_bisect(cueig_gpu *gpu, cueig_tridiagonal t, double *values) {
  const int64_t blocks = cueig_ceil_div((int64_t)t.n * CUEIG_BISECT_LANES, CUEIG_BISECT_THREADS);
  cueig_launch(gpu, &bisect, NULL, (cueig_grid){blocks, 1, t.members},
               &(cueig_bisect_args){t, values});
}

void cueig_spread_phases(cueig_gpu *gpu, cueig_tridiagonal t, const void *q, const int *columns,
                         cueig_view z) {
  cueig_launch(gpu, &spread, z.scalar,
               (cueig_grid){cueig_ceil_div(z.cols, CUEIG_TRIDIAGONAL_THREADS / 32), 1, t.members},
               &(cueig_spread_args){q, columns, (int)z.cols, t, z.data, z.stride});
}
