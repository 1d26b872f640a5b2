// Solving batches: the public call, and what the back ends share.
#include <inttypes.h>
#include <string.h>

#include "batch.h"
#include "solver.h"
#include "spread.h"

cueig_status cueig_batch_check(const cueig_problem *problem, int64_t count, cueig_error *error) {
  const int64_t n = problem->n;
  if (problem->options.range == CUEIG_RANGE_INTERVAL || problem->options.stride != n) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "intervals and strides do not apply to batches or buffers");
  }
  if (count >= 0 && count <= INT64_MAX / 16 / cueig_max(n * n, 1)) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_SHAPE,
                    "a batch cannot have %" PRId64 " members of order %" PRId64, count, n);
}

cueig_piece cueig_batch_piece(const cueig_problem *problem, const cueig_batch *batch, int64_t first,
                              int64_t count) {
  const int64_t k = problem->options.last - problem->options.first;
  const int64_t column_bytes = problem->n * problem->scalar->bytes;
  return (cueig_piece){batch->first + first, count,
                       batch->a ? (const char *)batch->a + first * problem->n * column_bytes : NULL,
                       batch->values ? batch->values + first * k : NULL,
                       batch->vectors ? (char *)batch->vectors + first * k * column_bytes : NULL};
}

cueig_status cueig_blame(cueig_error *error, int64_t member) {
  const cueig_status status = error->status;
  if (status == CUEIG_ERROR_NOT_FINITE || status == CUEIG_ERROR_NOT_HERMITIAN ||
      status == CUEIG_ERROR_NO_CONVERGENCE) {
    cueig_text text = {error->message, sizeof error->message, strlen(error->message)};
    cueig_append(&text, " (member %" PRId64 ")", member);
    error->member = member;
  }
  return status;
}

// Takes what cueig_solver_run has left in the solver to the member's arrays.
static cueig_status store(cueig_solver *solver, const cueig_piece *member, bool resident,
                          cueig_error *error) {
  if (!member->values) return CUEIG_OK;  // no pair is selected
  // The blocks' own values have served, which leaves room to line up the selected ones.
  const cueig_problem *problem = &solver->problem;
  cueig_spectrum *spectrum = &solver->spectrum;
  const bool on_gpu = solver->info.backend == CUEIG_BACKEND_GPU;
  double *values = on_gpu && resident ? spectrum->values : member->values;
  for (int64_t k = 0; k < spectrum->count; k++) values[k] = spectrum->pairs[k].value;
  if (!on_gpu) return CUEIG_OK;
  cueig_gpu_enter(solver->gpu, error);
  if (resident) {
    cueig_gpu_copy(solver->gpu, member->values, values, spectrum->count * (int64_t)sizeof *values);
  } else if (member->vectors) {
    cueig_gpu_download(solver->gpu, member->vectors, solver->device_vectors,
                       problem->n * spectrum->count * problem->scalar->bytes);
  }
  return cueig_gpu_leave(solver->gpu);
}

static cueig_status solve_singly(cueig_solver *solver, const cueig_batch *batch, cueig_meter meter,
                                 cueig_error *error) {
  const bool in_place = batch->resident || solver->info.backend == CUEIG_BACKEND_CPU;
  const double count = (double)batch->count;
  for (int64_t m = 0; m < batch->count; m++) {
    const cueig_meter part = cueig_meter_part(meter, (double)m / count, (double)(m + 1) / count);
    const cueig_piece member = cueig_batch_piece(&solver->problem, batch, m, 1);
    CUEIG_TRY(cueig_meter_report(part, 0, error));
    if (cueig_solver_run(solver, member.a, in_place, in_place ? member.vectors : NULL, part,
                         error)) {
      return cueig_blame(error, member.first);
    }
    CUEIG_TRY(store(solver, &member, in_place, error));
  }
  return CUEIG_OK;
}

static cueig_status solve_together(cueig_solver *solver, const cueig_batch *batch,
                                   cueig_meter meter, cueig_error *error) {
  const cueig_problem *problem = &solver->problem;
  cueig_info *info = &solver->info;
  info->blocks = 1;
  info->bandwidth = problem->n - 1;
  if (info->backend == CUEIG_BACKEND_CPU) {
    return cueig_cpu_solve_batch(problem, info->algorithm, batch, meter, error);
  }
  cueig_gpu_enter(solver->gpu, error);
  cueig_gpu_solve_batch(solver->gpu, problem, info->algorithm, batch, meter);
  return cueig_gpu_leave(solver->gpu);
}

cueig_status cueig_batch_run(cueig_solver *solver, const cueig_batch *batch, cueig_error *error) {
  cueig_problem *problem = &solver->problem;
  problem->options.values_only = !batch->vectors;
  const cueig_meter meter = {&problem->options, 0, 1};
  CUEIG_TRY(cueig_meter_report(meter, 0, error));
  if (problem->n > 0 && batch->count > 0) {
    CUEIG_TRY(cueig_goes_singly(problem, batch) ? solve_singly(solver, batch, meter, error)
                                                : solve_together(solver, batch, meter, error));
  }
  return cueig_meter_report(meter, 1, error);
}

static cueig_status solve_share(void *context, int index, cueig_solver *solver,
                                const cueig_batch *share, cueig_error *error) {
  (void)context;
  (void)index;
  return cueig_batch_run(solver, share, error);
}

static cueig_status solve(cueig_solver *solver, cueig_type type, int64_t n,
                          const cueig_batch *batch, const cueig_options *callers, cueig_info *info,
                          cueig_error *error) {
  CUEIG_TRY(cueig_solver_begin(solver, type, n, callers, error));
  const cueig_options *options = &solver->problem.options;
  CUEIG_TRY(cueig_batch_check(&solver->problem, batch->count, error));
  if (batch->vectors && options->values_only) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "an array for vectors conflicts with values only");
  }
  if (batch->count > 0 && n > 0 && !batch->a) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the matrices are NULL");
  }
  if (batch->count > 0 && options->first < options->last && !batch->values) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the array for the values is NULL");
  }
  CUEIG_TRY(cueig_route_batch(solver, batch, "as asked", error));
  const bool singly = cueig_goes_singly(&solver->problem, batch);
  CUEIG_TRY(cueig_spread(solver, batch, singly, solve_share, NULL, error));
  cueig_copy_out(info, &solver->info, sizeof *info);
  return CUEIG_OK;
}

cueig_status cueig_eigen_batch(cueig_solver *solver, cueig_type type, const void *a, int64_t n,
                               int64_t count, const cueig_options *options, double *values,
                               void *vectors, cueig_info *info, cueig_error *error) {
  cueig_error detail = {sizeof detail};
  cueig_solver *temporary = NULL;
  const cueig_batch batch = {count, a, .values = values, .vectors = vectors};
  cueig_status status = solver ? CUEIG_OK : cueig_solver_create(&temporary, NULL, &detail);
  if (!status) status = solve(solver ? solver : temporary, type, n, &batch, options, info, &detail);
  cueig_solver_destroy(temporary);
  return cueig_finish(status, &detail, error);
}
