// From a Hermitian tridiagonal matrix to a real one and back, and its eigenvalues by bisection.
#include "dense/two_stage/steps.h"
#include "kernels/dense/two_stage/images.h"

static cueig_kernel extract = {&cueig_image_tridiagonal, "extract", CUEIG_TRIDIAGONAL_THREADS};
static cueig_kernel spread = {&cueig_image_tridiagonal, "spread", CUEIG_TRIDIAGONAL_THREADS};
static cueig_kernel bisect = {&cueig_image_bisect, "bisect", CUEIG_BISECT_THREADS};

void cueig_extract_tridiagonal(cueig_gpu *gpu, cueig_view a, cueig_tridiagonal t) {
  cueig_launch(gpu, &extract, a.scalar, (cueig_grid){1},
               &(cueig_extract_args){a.data, a.stride, t});
}

void cueig_bisect(cueig_gpu *gpu, cueig_tridiagonal t, double *values) {
  const int64_t blocks = cueig_ceil_div((int64_t)t.n * CUEIG_BISECT_LANES, CUEIG_BISECT_THREADS);
  cueig_launch(gpu, &bisect, NULL, (cueig_grid){blocks}, &(cueig_bisect_args){t, values});
}

void cueig_spread_phases(cueig_gpu *gpu, cueig_tridiagonal t, const void *q, const int *columns,
                         cueig_view z) {
  cueig_launch(gpu, &spread, z.scalar, (cueig_grid){z.cols},
               &(cueig_spread_args){q, columns, t, z.data, z.stride});
}
