// The public call that solves the matrices in a buffer.
#include <inttypes.h>

#include "solver/buffer.h"
#include "solver/spread.h"

static cueig_status check_place(cueig_options *options, const cueig_buffer *values,
                                const cueig_buffer *vectors, const cueig_buffer *a,
                                cueig_error *error) {
  if (values->device != a->device || (vectors && vectors->device != a->device)) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the buffers live in different places");
  }
  const cueig_backend home = a->device == CUEIG_HOST ? CUEIG_BACKEND_CPU : CUEIG_BACKEND_GPU;
  const bool other_device = home == CUEIG_BACKEND_GPU && options->device != a->device;
  if (options->backend != CUEIG_BACKEND_AUTO && (options->backend != home || other_device)) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "the buffers do not live where the solve must run");
  }
  options->backend = home;
  if (home == CUEIG_BACKEND_GPU) options->device = a->device;
  return CUEIG_OK;
}

static cueig_status check_length(const char *name, const cueig_buffer *buffer, int64_t length,
                                 cueig_error *error) {
  if (buffer->length == length) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_SHAPE,
                    "the buffer for the %s has %" PRId64 " elements, not %" PRId64, name,
                    buffer->length, length);
}

static cueig_status check_shapes(cueig_problem *problem, const cueig_buffer *values,
                                 const cueig_buffer *vectors, const cueig_buffer *a,
                                 int64_t *members, cueig_error *error) {
  const int64_t n = problem->n, k = cueig_selected(problem);
  CUEIG_TRY(cueig_problem_expect_vectors(problem, vectors != NULL, error));
  if (values->scalar->type != CUEIG_FLOAT64 || (vectors && vectors->scalar != a->scalar)) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "values must be float64, and vectors of the matrix's type");
  }
  if (cueig_buffers_overlap(values, a) || cueig_buffers_overlap(vectors, a) ||
      cueig_buffers_overlap(values, vectors)) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "one buffer cannot serve two purposes");
  }
  *members = n == 0 ? 0 : a->length / (n * n);
  if (*members * n * n != a->length) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "%" PRId64 " elements are not whole matrices of order %" PRId64, a->length,
                      n);
  }
  CUEIG_TRY(check_length("values", values, *members * k, error));
  return vectors ? check_length("vectors", vectors, *members * n * k, error) : CUEIG_OK;
}

static cueig_status solve(cueig_solver *solver, cueig_buffer *values, cueig_buffer *vectors,
                          const cueig_buffer *a, int64_t n, const cueig_options *callers,
                          cueig_info *info, cueig_error *error) {
  if (!values || !a) return cueig_fail(error, CUEIG_ERROR_SHAPE, "a buffer is NULL");
  CUEIG_TRY(
      cueig_solver_begin(solver, CUEIG_CALL_EIGEN_BUFFER, a->scalar->type, n, callers, error));
  cueig_options *options = &solver->problem.options;
  int64_t members = 0;
  CUEIG_TRY(check_shapes(&solver->problem, values, vectors, a, &members, error));
  CUEIG_TRY(check_place(options, values, vectors, a, error));
  const cueig_batch batch = {
      members, a->data, NULL, values->data, vectors ? vectors->data : NULL, .resident = true};
  CUEIG_TRY(cueig_solver_plan(
      solver, (cueig_request){&solver->problem, CUEIG_WORK_BATCH, members, .resident = true},
      error));
  CUEIG_TRY(cueig_spread(solver, &batch, error));
  cueig_solver_report(solver, members, info);
  return CUEIG_OK;
}

cueig_status cueig_eigen_buffer(cueig_solver *solver, cueig_buffer *values, cueig_buffer *vectors,
                                const cueig_buffer *a, int64_t n, const cueig_options *options,
                                cueig_info *info, cueig_error *error) {
  cueig_error detail;
  return cueig_finish(solve(solver, values, vectors, a, n, options, info, &detail), &detail, error);
}
