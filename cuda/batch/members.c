#include "batch/members.h"

#include <inttypes.h>

cueig_status cueig_batch_check(cueig_problem *problem, const cueig_batch *batch,
                               cueig_error *error) {
  const int64_t n = problem->n, count = batch->count;
  if (count < 0 || count > INT64_MAX / 16 / cueig_max(n * n, 1)) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "a batch cannot have %" PRId64 " members of order %" PRId64, count, n);
  }
  CUEIG_TRY(cueig_problem_expect_vectors(problem, batch->vectors != NULL, error));
  if (batch->values || count == 0 || cueig_selected(problem) == 0) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_SHAPE, "the array for the values is NULL");
}

cueig_piece cueig_batch_piece(const cueig_problem *problem, const cueig_batch *batch, int64_t first,
                              int64_t count) {
  const int64_t k = cueig_selected(problem);
  const int64_t column_bytes = problem->n * problem->scalar->bytes;
  return (cueig_piece){batch->first + first, count,
                       batch->a ? (const char *)batch->a + first * problem->n * column_bytes : NULL,
                       batch->values ? batch->values + first * k : NULL,
                       batch->vectors ? (char *)batch->vectors + first * k * column_bytes : NULL};
}

cueig_status cueig_blame(cueig_error *error, int64_t member) {
  const cueig_status status = error->status;
  if (status == CUEIG_ERROR_NOT_FINITE || status == CUEIG_ERROR_NOT_HERMITIAN ||
      status == CUEIG_ERROR_NO_CONVERGENCE || status == CUEIG_ERROR_NOT_POSITIVE_DEFINITE ||
      status == CUEIG_ERROR_NOT_UNITARY) {
    cueig_amend(error, " (member %" PRId64 ")", member);
    error->member = member;
  }
  return status;
}
