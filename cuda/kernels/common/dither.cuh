// cuSOLVER can return vectors far from orthogonal, and no error, for a matrix of low rank or with
// graded entries: those whose reduction meets columns with squares that underflow. A dither at the
// level of rounding keeps every column far above that.
#pragma once

#include "kernels/common/noise.h"
#include "kernels/common/scalar.cuh"

// Entry (i, j) of a scaled matrix, moved by an ulp of its own, which parts equal rows, and by 1/n
// ulp of the largest, or 2 on the diagonal. Another salt gives another dither.
template <class T>
DEVICE T dithered(T entry, int i, int j, int64_t n, unsigned salt = 0) {
  const double ulp = EPSILON<T>;
  Wide<T> x = widen(entry);
  x = x + (x * (cueig_noise(j + n, i + salt) * ulp) +
           make<Wide<T>>(cueig_noise(i, j + salt) * (i == j ? 2 * ulp : ulp / double(n))));
  return make<T>(real(x), imag(x));
}
