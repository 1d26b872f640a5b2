// The arrays of the member that is a block's z.
#pragma once

#include "kernels/common/kernel.cuh"
#include "kernels/dense/two_stage/tridiagonal.h"

template <class T>
DEVICE T *own_part(T *array, int64_t each) {
  return array + blockIdx.z * each;
}

DEVICE cueig_tridiagonal own_part(cueig_tridiagonal t) {
  constexpr int RUN = CUEIG_BISECT_RUN;
  t.d = own_part(t.d, t.n);
  t.e = own_part(t.e, t.n);
  t.norm = own_part(t.norm, 1);
  if (t.sturm) t.sturm = own_part(t.sturm, (t.n + RUN - 1) / RUN * 2 * RUN);
  return t;
}
