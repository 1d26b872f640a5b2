// Entry points, and sums over a warp or a block.
#pragma once

#include "kernels/common/scalar.cuh"

// KERNEL(name, Args, launch bounds...) opens an entry point whose parameter is `args`.
// The tests' emulator, which runs kernels on the CPU, brings its own definitions.
#ifndef KERNEL
#define KERNEL(name, Args, ...) \
  extern "C" __global__ void __launch_bounds__(__VA_ARGS__) name(const Args args)
#define DYNAMIC_SHARED(name) extern __shared__ __align__(16) unsigned char name[]
#endif

// The entry points name_float32 and name_float64, which call name<T>(args).
#define REAL_KERNELS(name, Args, ...)                              \
  KERNEL(name##_float32, Args, __VA_ARGS__) { name<float>(args); } \
  KERNEL(name##_float64, Args, __VA_ARGS__) { name<double>(args); }

// Those, and name_complex64 and name_complex128.
#define SCALAR_KERNELS(name, Args, ...)                                       \
  REAL_KERNELS(name, Args, __VA_ARGS__)                                       \
  KERNEL(name##_complex64, Args, __VA_ARGS__) { name<Complex<float>>(args); } \
  KERNEL(name##_complex128, Args, __VA_ARGS__) { name<Complex<double>>(args); }

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = ~0u;

DEVICE int lane_index() { return threadIdx.x % WARP; }
DEVICE int warp_index() { return threadIdx.x / WARP; }

// Two reals that move as one.
template <class R>
using Two = std::conditional_t<is_single<R>, float2, double2>;

template <class To, class From>
DEVICE To with_bits_of(const From &x) {
  static_assert(sizeof(To) == sizeof(From));
  To y;
  memcpy(&y, &x, sizeof y);
  return y;
}

// The value that `lane` holds.
template <class T>
DEVICE T from_lane(T x, int lane) {
  if constexpr (is_complex<T>) {
    return {from_lane(x.re, lane), from_lane(x.im, lane)};
  } else {
    return __shfl_sync(ALL_LANES, x, lane);
  }
}

// warp_index(), in a way that shows the compiler that a branch on it splits no warp.
DEVICE int uniform_warp_index() { return from_lane(warp_index(), 0); }

// The value held by the lane whose index differs in the bits of `mask`.
template <class T>
DEVICE T from_partner(T x, int mask) {
  if constexpr (is_complex<T>) {
    return {from_partner(x.re, mask), from_partner(x.im, mask)};
  } else {
    return __shfl_xor_sync(ALL_LANES, x, mask);
  }
}

// Combines over aligned groups of LANES lanes. Every lane gets the same bits.
template <int LANES = WARP, class T, class Combine>
DEVICE T warp_reduce(T x, Combine combine) {
#pragma unroll
  for (int mask = LANES / 2; mask; mask /= 2) x = combine(x, from_partner(x, mask));
  return x;
}

template <int LANES = WARP, class T>
DEVICE T warp_sum(T x) {
  return warp_reduce<LANES>(x, [](T a, T b) { return a + b; });
}

template <class T>
DEVICE T warp_max(T x) {
  return warp_reduce(x, [](T a, T b) { return a > b ? a : b; });
}

// Every thread of the block must call it.
template <class T>
DEVICE T block_max(T x) {
  __shared__ T largest[WARP];
  x = warp_max(x);
  __syncthreads();
  if (lane_index() == 0) largest[warp_index()] = x;
  __syncthreads();
  return warp_max(largest[lane_index() % (blockDim.x / WARP)]);
}
