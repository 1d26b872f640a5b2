// The choice of back end and algorithm: a fixed table over size, type and card, never a timing.
#include <inttypes.h>
#include <stdio.h>

#include "solver.h"

// The least order at which each route is taken, measured on an H100 with a 16-core host.
static const struct thresholds {
  int64_t lapack;     // before the built-in solver
  int64_t gpu;        // before the CPU, for input in host memory
  int64_t two_stage;  // before cuSOLVER
} table[] = {
    [CUEIG_FLOAT32] = {16, 128, 1024},
    [CUEIG_FLOAT64] = {16, 128, 1024},
    [CUEIG_COMPLEX64] = {16, 96, 1024},
    [CUEIG_COMPLEX128] = {16, 96, 1024},
};

// The two-stage solver works in float64 on tensor cores, which only data-centre cards from Ampere
// on have. Elsewhere it would lose to cuSOLVER, above all in single precision.
static bool has_fast_float64(const cueig_card *card) {
  return card->major >= 8 && card->double_slowdown <= 4;
}

static cueig_status open_gpu(cueig_solver *solver, cueig_error *error) {
  const int device = solver->problem.options.device;
  if (solver->gpu && solver->gpu->card.ordinal == device) return CUEIG_OK;
  cueig_gpu_close(solver->gpu);
  return cueig_gpu_open(&solver->gpu, device, error);
}

static cueig_status choose_backend(cueig_solver *solver, const char *given, cueig_text *reason,
                                   cueig_error *error) {
  const cueig_problem *problem = &solver->problem;
  const int64_t from = table[problem->scalar->type].gpu;
  cueig_backend *backend = &solver->info.backend;
  *backend = problem->options.backend;
  if (*backend != CUEIG_BACKEND_AUTO) {
    cueig_append(reason, "%s", given);
    return *backend == CUEIG_BACKEND_GPU ? open_gpu(solver, error) : CUEIG_OK;
  }
  *backend = CUEIG_BACKEND_CPU;
  if (problem->n < from) {
    cueig_append(reason, "the CPU is quicker below order %" PRId64, from);
    return CUEIG_OK;
  }
  const cueig_status status = open_gpu(solver, error);
  if (status == CUEIG_ERROR_NO_GPU) {
    cueig_append(reason, "%.200s", error->message);
    return CUEIG_OK;
  }
  *backend = CUEIG_BACKEND_GPU;
  cueig_append(reason, "the GPU is quicker from order %" PRId64, from);
  return status;
}

static cueig_status choose_on_cpu(cueig_solver *solver, cueig_text *reason, cueig_error *error) {
  const cueig_problem *problem = &solver->problem;
  const cueig_algorithm asked = problem->options.algorithm;
  const int64_t from = table[problem->scalar->type].lapack;
  solver->info.algorithm = CUEIG_ALGORITHM_BUILTIN;
  if (asked == CUEIG_ALGORITHM_BUILTIN) return CUEIG_OK;
  if (asked == CUEIG_ALGORITHM_AUTO && problem->n < from) {
    cueig_append(reason, "; the built-in solver is quicker below order %" PRId64, from);
    return CUEIG_OK;
  }
  const char *refusal = cueig_lapack_refusal(problem);
  if (!refusal) {
    solver->info.algorithm = CUEIG_ALGORITHM_LAPACK;
  } else if (asked == CUEIG_ALGORITHM_LAPACK) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "LAPACK was asked for, but %s", refusal);
  } else {
    cueig_append(reason, "; %s", refusal);
  }
  return CUEIG_OK;
}

static cueig_status choose_on_gpu(cueig_solver *solver, cueig_text *reason, cueig_error *error) {
  const cueig_problem *problem = &solver->problem;
  const cueig_algorithm asked = problem->options.algorithm;
  const int64_t from = table[problem->scalar->type].two_stage;
  cueig_gpu *gpu = solver->gpu;
  solver->info.device = gpu->card.ordinal;
  solver->info.algorithm = CUEIG_ALGORITHM_CUSOLVER;
  if (asked == CUEIG_ALGORITHM_CUSOLVER) return CUEIG_OK;
  if (asked == CUEIG_ALGORITHM_AUTO && !has_fast_float64(&gpu->card)) {
    cueig_append(reason, "; cuSOLVER is quicker on a card without float64 tensor cores");
    return CUEIG_OK;
  }
  if (asked == CUEIG_ALGORITHM_AUTO && problem->n < from) {
    cueig_append(reason, "; cuSOLVER is quicker below order %" PRId64, from);
    return CUEIG_OK;
  }
  cueig_gpu_enter(gpu, error);
  const bool fits = cueig_two_stage_fits(gpu, problem);
  CUEIG_TRY(cueig_gpu_leave(gpu));
  if (!fits) {
    cueig_append(reason, "; the two-stage solver's blocks do not all fit on this card at once");
    return CUEIG_OK;
  }
  solver->info.algorithm = CUEIG_ALGORITHM_TWO_STAGE;
  if (asked == CUEIG_ALGORITHM_AUTO) {
    cueig_append(reason, "; the two-stage solver is quicker from order %" PRId64, from);
  }
  return CUEIG_OK;
}

cueig_status cueig_route(cueig_solver *solver, const char *given, cueig_error *error) {
  solver->info = (cueig_info){sizeof solver->info, .device = -1};
  cueig_text reason = {solver->info.reason, sizeof solver->info.reason, 0};
  CUEIG_TRY(choose_backend(solver, given, &reason, error));
  return solver->info.backend == CUEIG_BACKEND_GPU ? choose_on_gpu(solver, &reason, error)
                                                   : choose_on_cpu(solver, &reason, error);
}
