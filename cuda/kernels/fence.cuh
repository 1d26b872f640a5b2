// Orders a thread's memory accesses as other blocks see them.
#pragma once

#include "scalar.cuh"

// Enough to hand over data with a flag, and cheaper than __threadfence, which also puts all the
// device's fences in one order.
DEVICE void fence() {
#ifdef __CUDA_ARCH__
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
#else
  __threadfence();
#endif
}
