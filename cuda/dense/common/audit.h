// What the check on a result is on both devices. kernels/dense/audit.h has its formula.
#ifndef CUEIG_DENSE_COMMON_AUDIT_H
#define CUEIG_DENSE_COMMON_AUDIT_H

#include "algebra/algebra.h"
#include "base/problem.h"
#include "kernels/dense/audit.h"

// The contract's bound on a column's error.
double cueig_column_bound(const cueig_problem *problem);

// The estimates are rough, so a result must show half the contract's bound. The last that can be
// had for a matrix is `lenient`ly held to the bound itself.
cueig_tolerances cueig_tolerances_for(const cueig_problem *problem, bool lenient);

// Whether some of the eigenvalues may have no vector to vouch for them.
static inline bool cueig_needs_sums(const cueig_problem *problem) {
  return problem->options.values_only || problem->options.range != CUEIG_RANGE_ALL;
}

// The panels of `count` members of order n. With no data, it gives their size.
cueig_view cueig_probes_at(void *data, const cueig_scalar *scalar, int64_t n, int64_t count);

// Takes Y from X.
void cueig_probe_matrix(const cueig_algebra *algebra, cueig_view probes, cueig_view a);

// Takes V'X and V'Y from X, Y and s Z.
void cueig_probe_vectors(const cueig_algebra *algebra, cueig_view probes, cueig_view v);

cueig_status cueig_refuse_result(cueig_error *error);

#endif
