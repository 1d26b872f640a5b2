// CUDA C++ for a host compiler. It is included ahead of each kernel's source.
#pragma once

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <type_traits>

#include "scheduler.h"

#define __host__
#define __device__
#define __constant__
#define __forceinline__ inline
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static thread_local

#define KERNEL(name, Args, ...)                                                       \
  static void name##_body(Args args);                                                 \
  static emulator::Kernel name##_kernel(                                              \
      #name, [](const void *args) { name##_body(*static_cast<const Args *>(args)); }, \
      __VA_ARGS__);                                                                   \
  static void name##_body(const Args args)
#define DYNAMIC_SHARED(name) unsigned char *const name = emulator::dynamic_shared()

// ---- Vectors ----

#define EMULATED_VECTORS(T)                            \
  struct alignas(2 * sizeof(T)) T##2 {                 \
    T x, y;                                            \
  };                                                   \
  struct alignas(16) T##4 {                            \
    T x, y, z, w;                                      \
  };                                                   \
  inline T##2 make_##T##2(T x, T y) { return {x, y}; } \
  inline T##4 make_##T##4(T x, T y, T z, T w) { return {x, y, z, w}; }
EMULATED_VECTORS(int)
EMULATED_VECTORS(uint)
EMULATED_VECTORS(float)
EMULATED_VECTORS(double)

// ---- Arithmetic ----

namespace emulator {

template <class To, class From>
To bit_cast(From x) {
  return __builtin_bit_cast(To, x);
}

// Keeps an argument from taking part in deduction.
template <class T>
using Same = std::common_type_t<T>;

}  // namespace emulator

template <class A, class B, class T = std::common_type_t<A, B>>
T min(A a, B b) {
  if constexpr (std::is_floating_point_v<T>) return fmin(T(a), T(b));
  return T(a) < T(b) ? a : b;
}

template <class A, class B, class T = std::common_type_t<A, B>>
T max(A a, B b) {
  if constexpr (std::is_floating_point_v<T>) return fmax(T(a), T(b));
  return T(a) > T(b) ? a : b;
}

inline double rsqrt(double x) { return double(1 / sqrtl(x)); }
inline float rsqrtf(float x) { return float(1 / sqrt(double{x})); }
inline float rsqrt(float x) { return rsqrtf(x); }
inline void sincospi(double x, double *sine, double *cosine) {
  const long double angle = M_PIl * remainder(x, 2.0);
  *sine = double(sinl(angle));
  *cosine = double(cosl(angle));
}

namespace emulator {

// Hides a result from the compiler, which might otherwise fuse it into the next operation.
inline double rounded(double x) {
  asm("" : "+x"(x));
  return x;
}

}  // namespace emulator

inline double __dadd_rn(double a, double b) { return emulator::rounded(a) + emulator::rounded(b); }
inline double __dsub_rn(double a, double b) { return __dadd_rn(a, -b); }
inline double __dmul_rn(double a, double b) { return emulator::rounded(a * b); }
inline double __drcp_rn(double x) { return 1 / x; }

inline long long __double_as_longlong(double x) { return emulator::bit_cast<long long>(x); }
inline double __longlong_as_double(long long x) { return emulator::bit_cast<double>(x); }
inline int __float_as_int(float x) { return emulator::bit_cast<int>(x); }
inline float __int_as_float(int x) { return emulator::bit_cast<float>(x); }
inline unsigned __float_as_uint(float x) { return emulator::bit_cast<unsigned>(x); }
inline float __uint_as_float(unsigned x) { return emulator::bit_cast<float>(x); }
inline int __double2loint(double x) { return emulator::bit_cast<int2>(x).x; }
inline int __double2hiint(double x) { return emulator::bit_cast<int2>(x).y; }
inline double __hiloint2double(int hi, int lo) { return emulator::bit_cast<double>(int2{lo, hi}); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }

// ---- Memory ----

inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

#define EMULATED_LOAD(name)  \
  template <class T>         \
  T name(const T *address) { \
    __threadfence_block();   \
    return *address;         \
  }
EMULATED_LOAD(__ldg)
EMULATED_LOAD(__ldcg)
EMULATED_LOAD(__ldcs)
EMULATED_LOAD(__ldcv)

#define EMULATED_STORE(name)                       \
  template <class T>                               \
  void name(T *address, emulator::Same<T> value) { \
    *address = value;                              \
    __threadfence_block();                         \
  }
EMULATED_STORE(__stcg)
EMULATED_STORE(__stcs)

// For integers only: floating-point atomics would make results vary from run to run.
template <class T>
T atomicCAS(T *address, emulator::Same<T> expected, emulator::Same<T> value) {
  return __sync_val_compare_and_swap(address, expected, value);
}

#define EMULATED_ATOMIC(name, result)                           \
  template <class T>                                            \
  T name(T *address, emulator::Same<T> value) {                 \
    for (;;) {                                                  \
      const T old = __atomic_load_n(address, __ATOMIC_RELAXED); \
      if (atomicCAS(address, old, (result)) == old) return old; \
    }                                                           \
  }
EMULATED_ATOMIC(atomicExch, value)
EMULATED_ATOMIC(atomicAdd, old + value)
EMULATED_ATOMIC(atomicSub, old - value)
EMULATED_ATOMIC(atomicMin, min(old, value))
EMULATED_ATOMIC(atomicMax, max(old, value))
EMULATED_ATOMIC(atomicAnd, (old & value))
EMULATED_ATOMIC(atomicOr, old | value)
EMULATED_ATOMIC(atomicInc, old >= value ? 0 : old + 1)

// ---- Barriers, votes and shuffles ----

inline void __syncthreads() { emulator::meet_block(false); }
inline int __syncthreads_count(int vote) { return emulator::meet_block(vote).yes; }
inline int __syncthreads_or(int vote) { return emulator::meet_block(vote).yes > 0; }
inline int __syncthreads_and(int vote) { return emulator::meet_block(vote).no == 0; }
inline void __syncwarp(unsigned mask = ~0u) { emulator::meet_warp(mask, nullptr, nullptr); }
inline void __nanosleep(unsigned) { emulator::yield(); }
[[noreturn]] inline void __trap() { emulator::fail("trap"); }

inline unsigned __ballot_sync(unsigned mask, int vote) {
  unsigned word = vote != 0;  // a vote on the way in, and the ballot on the way out
  emulator::meet_warp(mask, &word, [](void *const parts[]) {
    unsigned ballot = 0;
    for (int lane = 0; lane < emulator::LANES; lane++) {
      if (parts[lane]) ballot |= *static_cast<unsigned *>(parts[lane]) << lane;
    }
    for (int lane = 0; lane < emulator::LANES; lane++) {
      if (parts[lane]) *static_cast<unsigned *>(parts[lane]) = ballot;
    }
  });
  return word;
}

inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

namespace emulator {

// The value of x in lane `source`. One that is absent gives all ones, which is NaN.
template <class T>
T shuffle(unsigned mask, T x, int source) {
  static_assert(std::is_arithmetic_v<T>);
  struct Part {
    uint64_t given, taken;
    int source;
  } mine = {0, 0, source};
  memcpy(&mine.given, &x, sizeof x);
  meet_warp(mask, &mine, [](void *const parts[]) {
    for (int lane = 0; lane < LANES; lane++) {
      Part *part = static_cast<Part *>(parts[lane]);
      if (!part) continue;
      const Part *other = static_cast<Part *>(parts[part->source]);
      part->taken = other ? other->given : ~uint64_t{0};
    }
  });
  memcpy(&x, &mine.taken, sizeof x);
  return x;
}

}  // namespace emulator

template <class T>
T __shfl_sync(unsigned mask, T x, int source, int width = emulator::LANES) {
  return emulator::shuffle(mask, x, (emulator::lane() & -width) | (source & (width - 1)));
}

template <class T>
T __shfl_xor_sync(unsigned mask, T x, int bits, int width = emulator::LANES) {
  const int lane = emulator::lane(), source = lane ^ (bits & (emulator::LANES - 1));
  return emulator::shuffle(mask, x, source / width > lane / width ? lane : source);
}

template <class T>
T __shfl_up_sync(unsigned mask, T x, int delta, int width = emulator::LANES) {
  const int lane = emulator::lane();
  return emulator::shuffle(mask, x, lane % width < delta ? lane : lane - delta);
}

template <class T>
T __shfl_down_sync(unsigned mask, T x, int delta, int width = emulator::LANES) {
  const int lane = emulator::lane();
  return emulator::shuffle(mask, x, lane % width + delta >= width ? lane : lane + delta);
}

#include "hardware.h"
