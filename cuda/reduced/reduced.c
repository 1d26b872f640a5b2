#include "reduced/reduced.h"

#include <inttypes.h>

#include "batch/batch.h"
#include "reduced/reduction.h"

cueig_problem cueig_problem_for_engines(const cueig_problem *problem) {
  if (!cueig_is_reduced(problem)) return *problem;
  cueig_problem inner = {cueig_widened(problem->scalar), problem->n, problem->options};
  cueig_options *options = &inner.options;
  if (options->unitary) {  // the order of the phases is known only at the end
    options->range = CUEIG_RANGE_ALL;
    options->lower = options->upper = 0;
    options->first = 0;
    options->last = problem->n;
  }
  options->metric = NULL;
  options->unitary = options->values_only = options->row_major = 0;
  options->triangle = CUEIG_TRIANGLE_LOWER;
  options->stride = problem->n;
  return inner;
}

cueig_status cueig_check_metric_count(const cueig_problem *problem, int64_t members,
                                      cueig_error *error) {
  const int64_t count = problem->options.metric_count;
  if (count == 0 || count == 1 || count == members) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_SHAPE,
                    "there are %" PRId64 " metrics for %" PRId64 " members", count, members);
}

cueig_status cueig_reduced_solve(cueig_dense *dense, const cueig_batch_job *job,
                                 cueig_waiting *waiting, cueig_error *error) {
  cueig_gpu *gpu = job->info->backend == CUEIG_BACKEND_GPU ? dense->gpu : NULL;
  cueig_reduction r = {dense,
                       job,
                       job->problem,
                       cueig_problem_for_engines(job->problem),
                       .is_lone = waiting != NULL,
                       .gpu = gpu,
                       .error = error,
                       .pairs.gpu = gpu};
  CUEIG_TRY((job->problem->options.unitary ? cueig_reduce_unitary : cueig_reduce_metric)(&r));
  if (waiting) *waiting = r.pairs;
  return CUEIG_OK;
}

cueig_status cueig_reduced_batch(cueig_dense *dense, const cueig_batch_job *job,
                                 cueig_error *error) {
  if (!cueig_is_reduced(job->problem) || job->problem->n == 0 || job->batch->count == 0)
    return cueig_batch_solve(dense, job, error);
  CUEIG_TRY(cueig_reduced_solve(dense, job, NULL, error));
  return cueig_meter_report(job->meter, 1, error);
}

cueig_status cueig_reduced_fetch(const cueig_waiting *waiting, const cueig_problem *problem,
                                 double *values, void *vectors, cueig_error *error) {
  cueig_gpu *gpu = waiting->gpu;
  cueig_status status = CUEIG_OK;
  if (gpu) cueig_gpu_enter(gpu, error);
  const cueig_algebra algebra =
      gpu ? cueig_algebra_on_gpu(gpu) : cueig_algebra_on_cpu(&status, error);
  cueig_download(&algebra, values,
                 cueig_matrix(waiting->values, cueig_scalar_of(CUEIG_FLOAT64), waiting->count, 1));
  if (vectors) {
    cueig_download(&algebra, vectors,
                   cueig_matrix(waiting->vectors, problem->scalar, problem->n, waiting->count));
  }
  return gpu ? cueig_gpu_leave(gpu) : status;
}
