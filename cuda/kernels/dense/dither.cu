// Dithers a lower triangle in place; dither.cuh says why. A block owns a column.
#include "kernels/common/dither.cuh"
#include "kernels/common/kernel.cuh"
#include "kernels/dense/args.h"

template <class T>
DEVICE void dither(const cueig_dither_args &args) {
  const int j = blockIdx.x;
  T *column = static_cast<T *>(args.a) + j * args.ld;
  for (int i = j + threadIdx.x; i < args.n; i += CUEIG_DITHER_THREADS) {
    column[i] = dithered(column[i], i, j, args.n, args.salt);
  }
}

SCALAR_KERNELS(dither, cueig_dither_args, CUEIG_DITHER_THREADS)
