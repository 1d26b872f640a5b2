// The choice of back end and algorithm: a fixed table over size, type and card, never a timing.
#include <inttypes.h>
#include <stdio.h>

#include "batch.h"
#include "piece.h"
#include "solver.h"

// The least order at which each route is taken, measured on an H100 with a 16-core host.
static const struct thresholds {
  int64_t lapack;         // before the built-in solver
  int64_t gpu;            // before the CPU, for input in host memory
  int64_t two_stage;      // before cuSOLVER
  int64_t pause, resume;  // between these, cuSOLVER leads once more
} table[] = {
    [CUEIG_FLOAT32] = {512, 96, 33, 130, 193},
    [CUEIG_FLOAT64] = {512, 96, 33},
    [CUEIG_COMPLEX64] = {512, 96, 33, 130, 257},
    [CUEIG_COMPLEX128] = {512, 96, 33},
};

// The same for batches.
static const struct batch_thresholds {
  int64_t gpu;       // entries in all, before the CPU, for input in host memory
  int64_t cusolver;  // order, before the fused kernels, on a card that is slow in float64
  int64_t singly;    // order, for a member at a time before many at once
} batch_table[] = {
    [CUEIG_FLOAT32] = {16384, 17, 2048},
    [CUEIG_FLOAT64] = {16384, 129, 2048},
    [CUEIG_COMPLEX64] = {8192, 17, 2048},
    [CUEIG_COMPLEX128] = {8192, 129, 2048},
};

// Past the fused kernels' orders, XsyevBatched on a few members takes as long as five single solves
// at order 256, and nine at 1,024.
enum { FEW_MEMBERS = 5, FEW_FROM_ORDER = 129 };

// Pulses go to the GPU from so many entries in all their slices. The CPU then needs about 0.1 ms,
// twice the GPU's time, at every order from 2 to 27.
enum { PULSE_ENTRIES = 1024 };

// From this order cuSOLVER needs less memory in single precision, and CUDA itself takes about so
// much.
enum { LEANER_ORDER = 512, CONTEXT_BYTES = 1 << 30 };

// The two-stage solver works in float64 on tensor cores, which only data-centre cards from Ampere
// on have. Elsewhere it would lose to cuSOLVER, above all in single precision.
static bool has_fast_float64(const cueig_card *card) {
  return card->major >= 8 && card->double_slowdown <= 4;
}

// Widening makes the two-stage solver's vectors take more room than cuSOLVER's, once the order is
// past cuSOLVER's fixed overhead. The card's size decides, not what is free, so the route is fixed.
static bool needs_leaner_solver(cueig_gpu *gpu, const cueig_problem *problem) {
  const cueig_options *options = &problem->options;
  if (!problem->scalar->is_single || options->values_only || problem->n < LEANER_ORDER)
    return false;
  const int64_t bytes = cueig_two_stage_bytes(gpu, problem);
  return bytes > gpu->card.memory_bytes - CONTEXT_BYTES ||
         (options->memory_limit && bytes > options->memory_limit);
}

static cueig_status open_gpu(cueig_solver *solver, cueig_error *error) {
  const int device = solver->problem.options.device;
  if (solver->gpu && solver->gpu->card.ordinal == device) return CUEIG_OK;
  cueig_gpu_close(solver->gpu);
  return cueig_gpu_open(&solver->gpu, device, error);
}

// The GPU is quicker once `size` reaches `from`. `measure` says what they are, as in "order".
typedef struct crossing {
  const char *measure;
  int64_t size, from;
} crossing;

static cueig_status choose_backend(cueig_solver *solver, crossing gpu, const char *given,
                                   cueig_text *reason, cueig_error *error) {
  const cueig_problem *problem = &solver->problem;
  cueig_backend *backend = &solver->info.backend;
  *backend = problem->options.backend;
  if (*backend != CUEIG_BACKEND_AUTO) {
    cueig_append(reason, "%s", given);
    return *backend == CUEIG_BACKEND_GPU ? open_gpu(solver, error) : CUEIG_OK;
  }
  *backend = CUEIG_BACKEND_CPU;
  if (gpu.size < gpu.from) {
    cueig_append(reason, "the CPU is quicker below %s %" PRId64, gpu.measure, gpu.from);
    return CUEIG_OK;
  }
  const cueig_status status = open_gpu(solver, error);
  if (status == CUEIG_ERROR_NO_GPU) {
    cueig_append(reason, "%.200s", error->message);
    return CUEIG_OK;
  }
  *backend = CUEIG_BACKEND_GPU;
  cueig_append(reason, "the GPU is quicker from %s %" PRId64, gpu.measure, gpu.from);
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
  const struct thresholds *row = &table[problem->scalar->type];
  const int64_t from = row->pause && problem->n >= row->pause ? row->resume : row->two_stage;
  cueig_gpu *gpu = solver->gpu;
  solver->info.device = gpu->card.ordinal;
  solver->info.algorithm = CUEIG_ALGORITHM_CUSOLVER;
  if (asked == CUEIG_ALGORITHM_CUSOLVER) return CUEIG_OK;
  if (asked == CUEIG_ALGORITHM_AUTO && !has_fast_float64(&gpu->card)) {
    cueig_append(reason, "; cuSOLVER is quicker on a card without float64 tensor cores");
    return CUEIG_OK;
  }
  if (asked == CUEIG_ALGORITHM_AUTO && problem->n < from) {
    cueig_append(reason, "; cuSOLVER is quicker until order %" PRId64, from);
    return CUEIG_OK;
  }
  if (asked == CUEIG_ALGORITHM_AUTO && needs_leaner_solver(gpu, problem)) {
    cueig_append(reason, "; the two-stage solver would need too much memory");
    return CUEIG_OK;
  }
  cueig_gpu_enter(gpu, error);
  const bool fits = cueig_two_stage_fits(gpu, problem);
  CUEIG_TRY(cueig_gpu_leave(gpu));
  if (!fits) {
    cueig_append(reason, "; this card cannot hold the two-stage solver's kernels at this order");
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
  const cueig_problem *problem = &solver->problem;
  if (problem->options.algorithm == CUEIG_ALGORITHM_FUSED) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "the fused kernels solve only batches and buffers");
  }
  const crossing gpu = {"order", problem->n, table[problem->scalar->type].gpu};
  CUEIG_TRY(choose_backend(solver, gpu, given, &reason, error));
  return solver->info.backend == CUEIG_BACKEND_GPU ? choose_on_gpu(solver, &reason, error)
                                                   : choose_on_cpu(solver, &reason, error);
}

// ---- Batches ----

bool cueig_goes_singly(const cueig_problem *problem, const cueig_batch *batch) {
  const cueig_algorithm asked = problem->options.algorithm;
  if (batch->feed || asked == CUEIG_ALGORITHM_FUSED) return false;
  const int64_t members = batch->count + batch->others;  // a share goes as its whole batch does
  const bool few = members <= FEW_MEMBERS && problem->n >= FEW_FROM_ORDER && !asked &&
                   problem->options.backend != CUEIG_BACKEND_CPU;
  return members == 1 || few || asked == CUEIG_ALGORITHM_TWO_STAGE ||
         problem->n >= batch_table[problem->scalar->type].singly;
}

static cueig_status choose_for_pieces(cueig_solver *solver, cueig_text *reason,
                                      cueig_error *error) {
  const cueig_problem *problem = &solver->problem;
  const cueig_algorithm asked = problem->options.algorithm;
  const cueig_card *card = &solver->gpu->card;
  const bool fits = cueig_fused_fits(card, problem);
  solver->info.device = card->ordinal;
  solver->info.algorithm = asked ? asked : CUEIG_ALGORITHM_CUSOLVER;
  if (asked == CUEIG_ALGORITHM_TWO_STAGE) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "the two-stage solver does not apply to this call");
  }
  if (asked == CUEIG_ALGORITHM_FUSED && !fits) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "the fused kernels do not reach order %" PRId64 " on this card", problem->n);
  }
  if (asked) return CUEIG_OK;
  if (!fits) {
    cueig_append(reason, "; the fused kernels do not reach this order");
  } else if (card->double_slowdown > 4 &&
             problem->n >= batch_table[problem->scalar->type].cusolver) {
    cueig_append(reason, "; the fused kernels work in float64, in which this card is slow");
  } else {
    solver->info.algorithm = CUEIG_ALGORITHM_FUSED;
    cueig_append(reason, "; the fused kernels are quicker than cuSOLVER");
  }
  return CUEIG_OK;
}

cueig_status cueig_route_batch(cueig_solver *solver, const cueig_batch *batch, const char *given,
                               cueig_error *error) {
  const cueig_problem *problem = &solver->problem;
  if (cueig_goes_singly(problem, batch)) return cueig_route(solver, given, error);
  solver->info = (cueig_info){sizeof solver->info, .device = -1};
  cueig_text reason = {solver->info.reason, sizeof solver->info.reason, 0};
  const crossing gpu = {"an entry count of", batch->count * problem->n * problem->n,
                        batch_table[problem->scalar->type].gpu};
  CUEIG_TRY(choose_backend(solver, gpu, given, &reason, error));
  if (solver->info.backend == CUEIG_BACKEND_GPU) return choose_for_pieces(solver, &reason, error);
  if (problem->options.algorithm) return choose_on_cpu(solver, &reason, error);
  solver->info.algorithm = CUEIG_ALGORITHM_BUILTIN;
  cueig_append(&reason, "; the built-in solver can give each core its own members");
  return CUEIG_OK;
}

// ---- Pulses ----

cueig_status cueig_route_pulses(cueig_solver *solver, int64_t slices, cueig_error *error) {
  solver->info = (cueig_info){sizeof solver->info, .device = -1};
  cueig_text reason = {solver->info.reason, sizeof solver->info.reason, 0};
  const int64_t n = cueig_min(solver->problem.n, PULSE_ENTRIES);
  const crossing gpu = {"an entry count of", cueig_min(slices, PULSE_ENTRIES) * n * n,
                        PULSE_ENTRIES};
  CUEIG_TRY(choose_backend(solver, gpu, "as asked", &reason, error));
  if (solver->info.backend == CUEIG_BACKEND_GPU) return choose_for_pieces(solver, &reason, error);
  solver->info.algorithm = CUEIG_ALGORITHM_BUILTIN;
  return CUEIG_OK;
}
