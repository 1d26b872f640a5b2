#include "dense/common/audit.h"

#include <float.h>

// The contract bounds a column's error by the greater of these, in ulp.
enum { LEAST_BOUND = 300, BOUND_PER_ROOT = 6 };

// A column within so many ulp for each root of n also meets LAPACK's ratios.
enum { RATIO_LIMIT = 30 };

// The errors of a cluster's eigenvalues can all have one sign. So many ulp are allowed for each.
enum { DRIFT = 2 };

// From this order, products in single precision may be split into halves, whose sums the tensor
// cores cut off. That keeps the trace, but shrinks every eigenvalue: on Hopper by up to 33 ulp.
enum { SHRINKING_ORDER = 512, SHRINKAGE = 96 };

static double ulps_allowed(double n) { return fmax(LEAST_BOUND, BOUND_PER_ROOT * sqrt(n)); }

static double ulp_of(const cueig_problem *problem) {
  return problem->scalar->is_single ? FLT_EPSILON : DBL_EPSILON;
}

double cueig_column_bound(const cueig_problem *problem) {
  return ulps_allowed((double)problem->n) * ulp_of(problem);
}

cueig_tolerances cueig_tolerances_for(const cueig_problem *problem, bool lenient) {
  const double n = (double)problem->n, bound = ulps_allowed(n);
  const double ulp = ulp_of(problem) * (lenient ? 2 : 1);
  // The QL iteration, which is in double precision, adds a drift that grows with the order.
  const double ql_drift = (lenient ? bound : sqrt(n) / 4) * DBL_EPSILON;
  const double sum = (bound / 2 + DRIFT * n) * ulp + n * ql_drift;
  const bool may_shrink = problem->scalar->is_single && n >= SHRINKING_ORDER;
  return (cueig_tolerances){fmin(bound, RATIO_LIMIT * sqrt(n)) / 2 * ulp, sum,
                            may_shrink ? sum + SHRINKAGE * n * ulp : sum};
}

// Whole groups of four rows, as cuBLAS prefers.
cueig_view cueig_probes_at(void *data, const cueig_scalar *scalar, int64_t n, int64_t count) {
  const cueig_view one =
      cueig_matrix(data, scalar, cueig_round_up(n, 4),
                   (int64_t)CUEIG_PANELS * cueig_probe_count(scalar->is_complex));
  return cueig_repeated(one, count, one.rows * one.cols);
}

static cueig_view panels(cueig_view probes, cueig_panel first, int64_t count, int64_t rows) {
  const int64_t width = probes.cols / CUEIG_PANELS;
  return cueig_part(probes, 0, first * width, rows, count * width);
}

void cueig_probe_matrix(const cueig_algebra *algebra, cueig_view probes, cueig_view a) {
  cueig_multiply(algebra, panels(probes, CUEIG_PANEL_Y, 1, a.rows), 1, a,
                 panels(probes, CUEIG_PANEL_X, 1, a.rows), 0);
}

void cueig_probe_vectors(const cueig_algebra *algebra, cueig_view probes, cueig_view v) {
  cueig_multiply(algebra, panels(probes, CUEIG_PANEL_Y, 1, v.rows), 1, v,
                 panels(probes, CUEIG_PANEL_Z, 1, v.cols), 1);
  cueig_multiply(algebra, panels(probes, CUEIG_PANEL_VX, 2, v.cols), 1, cueig_adjoint(v),
                 panels(probes, CUEIG_PANEL_X, 2, v.rows), 0);
}

cueig_status cueig_refuse_result(cueig_error *error) {
  return cueig_fail(error, CUEIG_ERROR_NO_CONVERGENCE, "the result failed the check");
}
