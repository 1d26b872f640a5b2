// No route on Turing leads to the kernels that start with this, so its images hold none of their
// code.
#pragma once

#include "kernels/common/kernel.cuh"

DEVICE void require_ampere() {
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 800
  __trap();
#endif
}
