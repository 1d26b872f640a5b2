// Writes out the ones and zeros of V, in blocks of the given width, over what else was kept there.
// A thread block takes one column, of the member that is its y.
#include "kernels/common/kernel.cuh"
#include "kernels/dense/two_stage/band.h"

constexpr int THREADS = CUEIG_COLUMN_THREADS;

template <class T>
DEVICE void complete_reflectors(const cueig_complete_args &args) {
  const int j = blockIdx.x;
  T *column = static_cast<T *>(args.a) + blockIdx.y * args.step + j * args.ld;
  for (int i = j / args.width * args.width + threadIdx.x; i <= j; i += THREADS) {
    column[i] = make<T>(i == j);
  }
}

SCALAR_KERNELS(complete_reflectors, cueig_complete_args, THREADS)
