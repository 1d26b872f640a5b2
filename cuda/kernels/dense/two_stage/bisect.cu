// The eigenvalues of a real tridiagonal matrix, by bisection.
#include "kernels/dense/two_stage/member.cuh"

constexpr int RUN = CUEIG_BISECT_RUN;

// The eigenvalues below x: the sign changes among the leading minors of T - x, found with no
// division.
DEVICE int count_below(const cueig_tridiagonal &t, double x) {
  const double2 *rows = reinterpret_cast<const double2 *>(t.sturm);
  double minor = 1, before = 0;
  int count = 0;
  for (int start = 0; start < t.n; start += RUN) {
#pragma unroll
    for (int i = 0; i < RUN; i++) {
      const double2 row = __ldg(rows + start + i);
      const double next = fma(row.x - x, minor, -row.y * before);
      count += static_cast<unsigned>(__double2hiint(next) ^ __double2hiint(minor)) >> 31;
      before = minor;
      minor = next;
    }
    constexpr int EXPONENT = 0x7ff00000, ONE = 0x3ff00000;
    const int size = max(__double2hiint(minor) & EXPONENT, __double2hiint(before) & EXPONENT);
    const double rescale = __hiloint2double(2 * ONE - size, 0);
    minor *= rescale;
    before *= rescale;
  }
  return count;
}

// Four lanes find one eigenvalue, cutting its interval in five each round.
KERNEL(bisect, cueig_bisect_args, CUEIG_BISECT_THREADS) {
  constexpr int LANES = CUEIG_BISECT_LANES;
  const int thread = blockIdx.x * CUEIG_BISECT_THREADS + threadIdx.x;
  const int index = thread / LANES, point = thread % LANES + 1;
  const cueig_tridiagonal t = own_part(args.t);
  double low = -3, width = 6;  // Gershgorin's bounds
  while (width > t.ulp / 2) {
    width /= LANES + 1;
    const bool is_above = count_below(t, fma(width, double(point), low)) <= index;
    low = fma(width, double(warp_sum<LANES>(int{is_above})), low);
  }
  if (point == 1 && index < t.n) own_part(args.values, t.n)[index] = (low + width / 2) * *t.norm;
}
