#include "base/problem.h"

#include <inttypes.h>

// Indices are stored in 32 bits, and every count of bytes (under 200 n^2) must fit in 64.
#define MAX_ORDER (INT64_C(1) << 27)

cueig_status cueig_problem_init(cueig_problem *problem, cueig_call call, const cueig_place *place,
                                cueig_type type, int64_t n, const cueig_options *callers,
                                cueig_error *error) {
  cueig_options *options = &problem->options;
  CUEIG_TRY(cueig_options_read(options, callers, error));
  problem->n = n;
  problem->scalar = cueig_scalar_of(type);
  if (!problem->scalar || problem->scalar->is_integer) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "type %d is not a floating-point type", type);
  }
  const bool stores_none = call == CUEIG_CALL_EIGEN_OPERATOR || call == CUEIG_CALL_PAIRS;
  const int64_t most = stores_none ? CUEIG_MAX_OPERATOR_ORDER : MAX_ORDER;
  if (n < 0 || n > most) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "order %" PRId64 " is outside [0, %" PRId64 "]", n,
                      most);
  }
  if (options->stride == 0) options->stride = n;
  if (options->stride < n || options->stride > cueig_max(n, INT64_MAX / 16 / cueig_max(n, 1))) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "stride %" PRId64 " does not fit order %" PRId64,
                      options->stride, n);
  }
  if (options->range != CUEIG_RANGE_INDICES) options->last = n;
  CUEIG_TRY(cueig_options_check_range(options, n, error));
  if (place) CUEIG_TRY(cueig_options_settle(options, place, error));
  CUEIG_TRY(cueig_options_admit(options, call, n, error));
  problem->metric_storage = (cueig_storage){options->row_major, options->triangle};
  if (!options->unitary || problem->scalar->is_complex) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_OPTION,
                    "unitary input needs a complex type, since its eigenvectors are complex");
}

cueig_status cueig_problem_expect_vectors(cueig_problem *problem, bool has_room,
                                          cueig_error *error) {
  if (has_room && problem->options.values_only) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "an array for vectors conflicts with values only");
  }
  problem->options.values_only = !has_room;
  return CUEIG_OK;
}

static double tolerance(const cueig_problem *problem) {
  return problem->scalar->is_single ? 1e-4 : 1e-8;
}

double cueig_mismatch_allowed(const cueig_problem *problem, double largest) {
  return tolerance(problem) * largest;
}

cueig_status cueig_refuse_not_finite(const cueig_problem *problem, int64_t place,
                                     cueig_error *error) {
  const int64_t row = place % problem->n, col = place / problem->n;
  cueig_describe(error, CUEIG_ERROR_NOT_FINITE,
                 "the entry at row %" PRId64 ", column %" PRId64 " is NaN or infinite", row, col);
  error->row = row;
  error->col = col;
  return CUEIG_ERROR_NOT_FINITE;
}

cueig_status cueig_refuse_not_hermitian(const cueig_problem *problem, int64_t place,
                                        cueig_error *error) {
  const int64_t row = place % problem->n, col = place / problem->n;
  const bool is_complex = problem->scalar->is_complex;
  const char *mirror = is_complex ? "the conjugate of its mirror image" : "its mirror image";
  cueig_describe(error, CUEIG_ERROR_NOT_HERMITIAN,
                 "the matrix is not %s: the entry at row %" PRId64 ", column %" PRId64
                 " differs from %s by more than %g of the largest entry",
                 is_complex ? "Hermitian" : "symmetric", row, col,
                 row == col ? "its conjugate" : mirror, tolerance(problem));
  error->row = row;
  error->col = col;
  return CUEIG_ERROR_NOT_HERMITIAN;
}

cueig_status cueig_refuse_overflow(int64_t index, cueig_error *error) {
  return cueig_fail(error, CUEIG_ERROR_NOT_FINITE,
                    "eigenvalue %" PRId64 " is too large for float64: scale the matrix down",
                    index);
}
