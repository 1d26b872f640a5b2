// What lets a step be written once, as C for the CPU and as a kernel for the GPU.
//
// A step is a function of its arguments, a member and a column. The lanes of a team share the
// column's rows: a warp on the GPU, and a single thread on the CPU. Entries are worked on as
// complex numbers in double precision, whatever their type.
#ifndef CUEIG_KERNELS_COLUMNS_TEAM_H
#define CUEIG_KERNELS_COLUMNS_TEAM_H

#include <float.h>
#include <math.h>
#include <stdbool.h>

#include "kernels/columns/args.h"

#ifdef __cplusplus

#include "kernels/common/kernel.cuh"

#define STEP DEVICE
enum { TEAM = WARP };

STEP Z pair(double re, double im) { return {re, im}; }
STEP int team_lane() { return lane_index(); }
STEP void team_meet() { __syncwarp(); }
STEP double team_sum(double x) { return warp_sum(x); }
STEP double team_max(double x) { return warp_max(x); }
STEP int64_t team_least(int64_t x) { return -warp_max(-static_cast<long long>(x)); }

// The entry point column_name, in which LANES threads own a column.
#define COLUMN_KERNEL(name, Args, LANES)                                                       \
  KERNEL(column_##name, Args, CUEIG_COLUMN_THREADS) {                                          \
    const int64_t item = (int64_t{blockIdx.x} * CUEIG_COLUMN_THREADS + threadIdx.x) / (LANES); \
    const int64_t columns = args.extent.columns;                                               \
    if (item < args.extent.members * columns) name(&args, item / columns, item % columns);     \
  }

#else

#define STEP static inline __attribute__((always_inline))
enum { TEAM = 1 };

typedef double _Complex Z;

STEP Z pair(double re, double im) { return __builtin_complex(re, im); }
STEP double real(Z x) { return __real__ x; }
STEP double imag(Z x) { return __imag__ x; }
STEP double abs2(Z x) { return real(x) * real(x) + imag(x) * imag(x); }
STEP int team_lane(void) { return 0; }
STEP void team_meet(void) {}
STEP double team_sum(double x) { return x; }
STEP double team_max(double x) { return x; }
STEP int64_t team_least(int64_t x) { return x; }

#endif

// Goes over this lane's share of [first, end).
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator, not an expression
#define FOR_SHARE(i, first, end) for (int64_t i = (first) + team_lane(); i < (end); i += TEAM)

STEP Z mirrored(Z x) { return pair(real(x), -imag(x)); }
STEP int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
STEP double greatest(double a, double b) { return a > b ? a : b; }

// NaN counts as the worst of errors.
STEP double as_error(double x) { return x <= DBL_MAX ? x : HUGE_VAL; }

STEP int64_t index_of(cueig_array a, int64_t m, int64_t i, int64_t j) {
  return (m * a.step + i * a.down + j * a.across) * (a.is_complex ? 2 : 1);
}

STEP double part_at(cueig_array a, int64_t at) {
  return a.is_single ? ((const float *)a.data)[at] : ((const double *)a.data)[at];
}

STEP void set_part(cueig_array a, int64_t at, double x) {
  if (a.is_single) {
    ((float *)a.data)[at] = (float)x;
  } else {
    ((double *)a.data)[at] = x;
  }
}

// Entry (i, j) of member m.
STEP Z get(cueig_array a, int64_t m, int64_t i, int64_t j) {
  const int64_t at = index_of(a, m, i, j);
  const double im = a.is_complex ? part_at(a, at + 1) : 0;
  return pair(part_at(a, at), a.conjugate ? -im : im);
}

// A real array drops the imaginary part.
STEP void put(cueig_array a, int64_t m, int64_t i, int64_t j, Z x) {
  const int64_t at = index_of(a, m, i, j);
  set_part(a, at, real(x));
  if (a.is_complex) set_part(a, at + 1, a.conjugate ? -imag(x) : imag(x));
}

#endif
