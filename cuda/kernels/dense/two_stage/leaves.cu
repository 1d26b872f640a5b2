// Divide and conquer: tears T into leaves of 16 rows, and solves them. Q is zero beforehand.
//
// A thread runs its leaf's whole iteration, and applies the rotations to one row of the vectors.
#include "kernels/common/ql.cuh"
#include "kernels/dense/two_stage/merge.cuh"

template <class R>
DEVICE void solve_leaves(const cueig_merge_args &all) {
  constexpr int LEAF = CUEIG_LEAF, BLOCK = CUEIG_LEAF_THREADS;
  constexpr int MOST_SWEEPS = 8 * LEAF;  // two for each value is usual
  __shared__ Two<R> entries[LEAF][BLOCK];
  __shared__ R rows[LEAF][BLOCK];
  const cueig_merge_args args = own_part<R>(all);
  const int p = blockIdx.x * BLOCK + threadIdx.x, lo = p - p % LEAF,
            size = min(LEAF, args.t.n - lo);
  if (p >= args.t.n) return;
  const double *d = args.t.d + lo, *e = args.t.e + lo, norm = *args.t.norm, scale = 1 / norm;
  const Tridiagonal<R> t = {&entries[0][threadIdx.x], BLOCK};
  const auto z = [](int j) -> R & { return rows[j][threadIdx.x]; };
#pragma unroll 4
  for (int i = 0; i < size; i++) {
    const bool is_last = i == size - 1;
    const double torn = (i == 0 && lo > 0 ? e[-1] : 0) + (is_last ? e[i] : 0);
    t[i] = {R((d[i] - torn) * scale), R(is_last ? 0 : e[i] * scale)};
    z(i) = lo + i == p;
  }

  int sweeps = 0;
  const bool converged = t.diagonalise(
      size, R(0.25), [&](int, int) { return sweeps++ < MOST_SWEEPS; },
      [&](int i, R c, R s) {
        const R x = z(i), y = z(i + 1);
        z(i) = c * x - s * y;
        z(i + 1) = s * x + c * y;
      });

  args.values[p] = converged ? t[p - lo].x * norm : NAN;
  for (int j = 0; j < size; j++) static_cast<R *>(args.q)[p + (lo + j) * args.ld] = z(j);
}

REAL_KERNELS(solve_leaves, cueig_merge_args, CUEIG_LEAF_THREADS)
