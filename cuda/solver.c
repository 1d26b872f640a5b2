// The public calls on a solver, for input in host memory.
#include "solver.h"

#include <stdlib.h>
#include <string.h>

#include "spread.h"

static cueig_status create(cueig_solver **created, const cueig_options *callers,
                           cueig_error *error) {
  if (!created) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the solver's address is NULL");
  *created = NULL;
  cueig_options options;
  CUEIG_TRY(cueig_options_read(&options, callers, error));
  cueig_gpu *gpu = NULL;
  if (options.backend == CUEIG_BACKEND_GPU) CUEIG_TRY(cueig_gpu_open(&gpu, options.device, error));
  cueig_solver *solver = malloc(sizeof *solver);
  if (!solver) {
    cueig_gpu_close(gpu);
    return cueig_fail_memory(error, "on the host", sizeof *solver, 0);
  }
  // An algorithm implies a back end, but does not tie the solver to it.
  const bool implied = callers && options.algorithm && !callers->device_count;
  const cueig_backend backend = implied ? callers->backend : options.backend;
  *solver = (cueig_solver){.backend = backend, .device = options.device, .gpu = gpu};
  solver->device_count = options.device_count;
  for (int i = 0; i < options.device_count; i++) solver->devices[i] = options.devices[i];
  const cueig_status status = cueig_spread_open(solver, &options, error);
  if (status) cueig_solver_destroy(solver);
  *created = status ? NULL : solver;
  return status;
}

cueig_status cueig_solver_create(cueig_solver **solver, const cueig_options *options,
                                 cueig_error *error) {
  cueig_error detail;
  return cueig_finish(create(solver, options, &detail), &detail, error);
}

void cueig_solver_trim(cueig_solver *solver) {
  if (!solver) return;
  solver->solved = false;
  cueig_cpu_trim(&solver->cpu);
  cueig_gpu_trim(solver->gpu);
  cueig_spectrum_free(&solver->spectrum);
  for (int i = 0; i < CUEIG_MAX_LISTED - 1; i++) cueig_solver_trim(solver->peers[i]);
}

void cueig_solver_destroy(cueig_solver *solver) {
  if (!solver) return;
  cueig_solver_trim(solver);
  for (int i = 0; i < CUEIG_MAX_LISTED - 1; i++) cueig_solver_destroy(solver->peers[i]);
  cueig_gpu_close(solver->gpu);
  free(solver);
}

static bool same_devices(const cueig_solver *solver, const cueig_options *options) {
  const size_t bytes = (size_t)solver->device_count * sizeof *solver->devices;
  return options->device == solver->device && options->device_count == solver->device_count &&
         (bytes == 0 || memcmp(options->devices, solver->devices, bytes) == 0);
}

cueig_status cueig_solver_begin(cueig_solver *solver, cueig_type type, int64_t n,
                                const cueig_options *callers, cueig_error *error) {
  if (!solver) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the solver is NULL");
  solver->solved = false;
  CUEIG_TRY(cueig_problem_init(&solver->problem, type, n, callers, error));
  cueig_options *options = &solver->problem.options;
  if (solver->backend == CUEIG_BACKEND_AUTO) return CUEIG_OK;
  if (options->device == 0 && options->device_count == 0) {
    options->device = solver->device;
    options->devices = solver->devices;
    options->device_count = solver->device_count;
  }
  if (options->backend == CUEIG_BACKEND_AUTO) options->backend = solver->backend;
  if (options->backend == solver->backend && same_devices(solver, options)) return CUEIG_OK;
  if (solver->backend == CUEIG_BACKEND_CPU) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "this solver was made for the CPU");
  }
  return cueig_fail(error, CUEIG_ERROR_OPTION, "this solver was made for GPU %d%s", solver->device,
                    solver->device_count ? " and others" : "");
}

cueig_status cueig_solver_run(cueig_solver *solver, const void *a, bool resident, void *vectors,
                              cueig_meter meter, cueig_error *error) {
  const cueig_problem *problem = &solver->problem;
  cueig_spectrum *spectrum = &solver->spectrum;
  spectrum->count = spectrum->block_count = 0;
  if (problem->n == 0) return CUEIG_OK;
  if (solver->info.backend == CUEIG_BACKEND_CPU) {
    CUEIG_TRY(cueig_cpu_solve(&solver->cpu, problem, a, spectrum, meter, &solver->info, error));
    if (vectors) cueig_cpu_fetch(&solver->cpu, problem, spectrum, vectors);
  } else {
    cueig_gpu_job job = {problem, a, resident, vectors, spectrum, meter, &solver->info};
    cueig_gpu_enter(solver->gpu, error);
    cueig_gpu_solve(solver->gpu, &job);
    CUEIG_TRY(cueig_gpu_leave(solver->gpu));
    solver->device_vectors = job.vectors;
  }
  solver->info.blocks = spectrum->block_count;
  return CUEIG_OK;
}

// What the caller has given room for, if that is known before the solve.
typedef enum output { UNKNOWN, VALUES, PAIRS } output;

static cueig_status solve(cueig_solver *solver, cueig_type type, const void *a, int64_t n,
                          const cueig_options *options, output wanted, int64_t *count,
                          cueig_info *info, cueig_error *error) {
  if (count) *count = 0;
  CUEIG_TRY(cueig_solver_begin(solver, type, n, options, error));
  CUEIG_TRY(cueig_check_one_device(&solver->problem.options, error));
  if (!a && n > 0) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the matrix is NULL");
  if (wanted == PAIRS && solver->problem.options.values_only) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "an array for vectors conflicts with values only");
  }
  if (wanted == VALUES) solver->problem.options.values_only = true;
  CUEIG_TRY(cueig_route(solver, "as asked", error));

  const cueig_meter meter = {&solver->problem.options, 0, 1};
  CUEIG_TRY(cueig_meter_report(meter, 0, error));
  CUEIG_TRY(cueig_solver_run(solver, a, false, NULL, meter, error));
  CUEIG_TRY(cueig_meter_report(meter, 1, error));
  solver->solved = true;
  if (count) *count = solver->spectrum.count;
  cueig_copy_out(info, &solver->info, sizeof *info);
  return CUEIG_OK;
}

cueig_status cueig_solve(cueig_solver *solver, cueig_type type, const void *a, int64_t n,
                         const cueig_options *options, int64_t *count, cueig_info *info,
                         cueig_error *error) {
  cueig_error detail;
  return cueig_finish(solve(solver, type, a, n, options, UNKNOWN, count, info, &detail), &detail,
                      error);
}

static cueig_status fetch(cueig_solver *solver, double *values, void *vectors, cueig_error *error) {
  if (!solver || !solver->solved) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "there is no solve to fetch");
  }
  const cueig_problem *problem = &solver->problem;
  const cueig_spectrum *spectrum = &solver->spectrum;
  if (spectrum->count == 0) return CUEIG_OK;
  if (!values) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the array for the values is NULL");
  if (vectors && problem->options.values_only) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the solve was for values only");
  }
  for (int64_t k = 0; k < spectrum->count; k++) values[k] = spectrum->pairs[k].value;
  if (!vectors) return CUEIG_OK;
  if (solver->info.backend == CUEIG_BACKEND_CPU) {
    cueig_cpu_fetch(&solver->cpu, problem, spectrum, vectors);
    return CUEIG_OK;
  }
  cueig_gpu_enter(solver->gpu, error);
  cueig_gpu_download(solver->gpu, vectors, solver->device_vectors,
                     problem->n * spectrum->count * problem->scalar->bytes);
  return cueig_gpu_leave(solver->gpu);
}

cueig_status cueig_fetch(cueig_solver *solver, double *values, void *vectors, cueig_error *error) {
  cueig_error detail;
  return cueig_finish(fetch(solver, values, vectors, &detail), &detail, error);
}

cueig_status cueig_eigen(cueig_solver *solver, cueig_type type, const void *a, int64_t n,
                         const cueig_options *options, double *values, void *vectors,
                         int64_t *count, cueig_info *info, cueig_error *error) {
  cueig_error detail;
  cueig_solver *temporary = NULL;
  cueig_status status = solver ? CUEIG_OK : create(&temporary, NULL, &detail);
  if (!solver) solver = temporary;
  if (!status)
    status = solve(solver, type, a, n, options, vectors ? PAIRS : VALUES, count, info, &detail);
  if (!status) status = fetch(solver, values, vectors, &detail);
  cueig_solver_destroy(temporary);
  return cueig_finish(status, &detail, error);
}

size_t cueig_diagnose(char *text, size_t capacity) {
  cueig_text report = {text, text ? capacity : 0, 0};
  cueig_gpu_diagnose(&report);
  cueig_lapack_diagnose(&report);
  return report.length;
}
