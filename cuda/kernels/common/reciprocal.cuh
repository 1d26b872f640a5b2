// Reciprocals for numbers known to be normal, to about an ulp. Unlike division and rsqrt they do
// not branch on special cases, so the compiler can overlap them with other work.
#pragma once

#include "kernels/common/scalar.cuh"

// In double precision, each refines the hardware's 20-bit estimate by one step of third order.

DEVICE double reciprocal(double x) {
#ifdef __CUDA_ARCH__
  double y;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  const double error = fma(-x, y, 1.0);
  return fma(fma(error, error, error), y, y);
#else
  return 1 / x;
#endif
}

DEVICE double reciprocal_root(double x) {
#ifdef __CUDA_ARCH__
  double y;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  const double error = fma(-x, y * y, 1.0);
  return fma(fma(error, 0.375, 0.5), error * y, y);
#else
  return 1 / sqrt(x);
#endif
}

// In single precision the estimate is already within two ulp, but errs more to one side. One step
// of Newton's takes that out.

DEVICE float reciprocal(float x) {
#ifdef __CUDA_ARCH__
  float y;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return fmaf(fmaf(-x, y, 1), y, y);
#else
  return 1 / x;
#endif
}

DEVICE float reciprocal_root(float x) {
#ifdef __CUDA_ARCH__
  float y;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return fmaf(fmaf(-x * y, y, 1), 0.5f * y, y);
#else
  return float(1 / sqrt(double{x}));
#endif
}
