// The steps of steps.h. A thread owns one item, and neighbours own neighbouring rows.
#include "kernels/common/kernel.cuh"
#include "kernels/operator/steps.h"

#define STEP_KERNEL(name)                                                                \
  KERNEL(step_##name, cueig_step_args, CUEIG_STEP_THREADS) {                             \
    const int64_t item = int64_t{blockIdx.x} * CUEIG_STEP_THREADS + threadIdx.x;         \
    const int64_t j = args.cols == 1 ? 0 : item / args.rows;                             \
    if (item < args.rows * args.cols) cueig_step_##name(&args, item - j * args.rows, j); \
  }

STEP_KERNEL(apply)
STEP_KERNEL(gather)
STEP_KERNEL(symmetrize)
STEP_KERNEL(convert)
STEP_KERNEL(diagonal)
STEP_KERNEL(accumulate)
STEP_KERNEL(blend)
STEP_KERNEL(stir)
