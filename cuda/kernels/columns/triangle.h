// Steps on lower triangles of up to order CUEIG_LEAF.
#ifndef CUEIG_KERNELS_COLUMNS_TRIANGLE_H
#define CUEIG_KERNELS_COLUMNS_TRIANGLE_H

#include "kernels/columns/team.h"

// Overwrites `to` with Cholesky's factor. A team owns a member. A pivot that is not positive leaves
// NaN on the diagonal.
STEP void factor_leaf(const cueig_pair_args *args, int64_t m, int64_t column) {
  (void)column;
  const cueig_array a = args->to;
  const int64_t n = args->extent.rows;
  for (int64_t j = 0; j < n; j++) {
    FOR_SHARE(i, j, n) {
      Z rest = get(a, m, i, j);
      for (int64_t k = 0; k < j; k++) rest = rest - get(a, m, i, k) * mirrored(get(a, m, j, k));
      put(a, m, i, j, rest);
    }
    team_meet();
    const double square = real(get(a, m, j, j)), pivot = square > 0 ? sqrt(square) : NAN;
    team_meet();
    FOR_SHARE(i, j, n) put(a, m, i, j, i == j ? pair(pivot, 0) : get(a, m, i, j) * (1 / pivot));
    team_meet();
  }
}

STEP void substitute_as(cueig_array x, cueig_array l, int64_t n, int64_t m, int64_t j,
                        bool is_complex) {
  x.is_complex = l.is_complex = is_complex;  // constants, for which the loops are compiled
  x.is_single = l.is_single = false;
  Z solved[CUEIG_LEAF];
  for (int64_t i = 0; i < n; i++) {
    Z rest = get(x, m, i, j);
    for (int64_t k = 0; k < i; k++) {
      const Z entry = get(l, m, i, k);
      rest = rest - (is_complex ? entry * solved[k] : pair(real(entry) * real(solved[k]), 0));
    }
    solved[i] = rest * (1 / real(get(l, m, i, i)));
    put(x, m, i, j, solved[i]);
  }
}

// to = inv(from) to, in double precision. A single thread owns a column.
STEP void substitute(const cueig_pair_args *args, int64_t m, int64_t j) {
  if (args->to.is_complex) {
    substitute_as(args->to, args->from, args->extent.rows, m, j, true);
  } else {
    substitute_as(args->to, args->from, args->extent.rows, m, j, false);
  }
}

// X(name, arguments, lanes)
#define CUEIG_TRIANGLE_STEPS(X)                    \
  X(factor_leaf, cueig_pair_args, CUEIG_STEP_WARP) \
  X(substitute, cueig_pair_args, 1)

#endif
