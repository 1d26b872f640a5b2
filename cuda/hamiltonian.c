// The public calls on a Hamiltonian, and the checks on their arguments.
#include "hamiltonian.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "batch.h"
#include "solver.h"

// Each squaring doubles the series' departure from unitarity, which reaches 2e-13 at this bound on
// |H| dt. Past it the slices are diagonalized, and stay unitary to rounding however long they are.
enum { SERIES_REACH = 512 };

// ---- Lifetime ----

static cueig_status upload(cueig_hamiltonian *h, cueig_error *error) {
  cueig_gpu_enter(h->solver->gpu, error);
  (void)cueig_gpu_operators(h, h->solver->gpu);
  return cueig_gpu_leave(h->solver->gpu);
}

static void free_on_device(cueig_hamiltonian *h) {
  if (!h->resident) return;
  cueig_error ignored;
  cueig_gpu_enter(h->solver->gpu, &ignored);
  (void)cueig_nv.cudaFree(h->resident);
  (void)cueig_nv.cudaFree(h->point);
  (void)cueig_gpu_leave(h->solver->gpu);
}

static cueig_status create_peers(cueig_hamiltonian *h, cueig_error *error) {
  const int64_t count = h->solver->device_count - 1;
  if (count < 1) return CUEIG_OK;
  h->peers = calloc((size_t)count, sizeof *h);
  if (!h->peers) return cueig_fail_memory(error, "on the host", count * (int64_t)sizeof *h, 0);
  for (int i = 0; i < count; i++) {
    h->peers[i] = (cueig_hamiltonian){h->solver->peers[i], h->type, h->operators};
    CUEIG_TRY(upload(&h->peers[i], error));
  }
  return CUEIG_OK;
}

static cueig_status create(cueig_hamiltonian *h, cueig_type type, const void *const *operators,
                           int64_t count, int64_t n, const cueig_options *callers,
                           cueig_error *error) {
  cueig_problem problem;
  CUEIG_TRY(cueig_problem_init(&problem, type, n, callers, error));
  if (problem.options.stride != n) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "strides do not apply to a Hamiltonian");
  }
  problem.options.progress = NULL;
  h->type = type;
  CUEIG_TRY(cueig_operators_read(h, &problem, operators, count, error));
  CUEIG_TRY(cueig_solver_create(&h->solver, callers, error));
  if (h->solver->backend != CUEIG_BACKEND_GPU) return CUEIG_OK;
  CUEIG_TRY(upload(h, error));
  return create_peers(h, error);
}

cueig_status cueig_hamiltonian_create(cueig_hamiltonian **hamiltonian, cueig_type type,
                                      const void *const *operators, int64_t count, int64_t n,
                                      const cueig_options *options, cueig_error *error) {
  cueig_error detail = {sizeof detail};
  if (!hamiltonian) {
    return cueig_finish(cueig_fail(&detail, CUEIG_ERROR_SHAPE, "the Hamiltonian's address is NULL"),
                        &detail, error);
  }
  cueig_hamiltonian *h = calloc(1, sizeof *h);
  const cueig_status status = h ? create(h, type, operators, count, n, options, &detail)
                                : cueig_fail_memory(&detail, "on the host", sizeof *h, 0);
  if (status) cueig_hamiltonian_destroy(h);
  *hamiltonian = status ? NULL : h;
  return cueig_finish(status, &detail, error);
}

void cueig_hamiltonian_destroy(cueig_hamiltonian *h) {
  if (!h) return;
  free_on_device(h);
  for (int i = 0; h->peers && i < h->solver->device_count - 1; i++) free_on_device(&h->peers[i]);
  free(h->peers);
  cueig_solver_destroy(h->solver);
  free(h->kept.memory);
  free(h->workspace.memory);
  free(h->staging.memory);
  free(h);
}

// ---- What every call checks ----

// Starts the solver on a problem of the given type.
static cueig_status begin(cueig_hamiltonian *h, cueig_type type, const cueig_options *callers,
                          cueig_error *error) {
  CUEIG_TRY(cueig_solver_begin(h->solver, type, h->operators.n, callers, error));
  const cueig_options *options = &h->solver->problem.options;
  if (options->device != h->solver->device || options->device_count != h->solver->device_count) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "a Hamiltonian's device is chosen when it is made, and this one's is GPU %d",
                      h->solver->device);
  }
  if (options->row_major || options->triangle) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "a layout or triangle applies only to the making of a Hamiltonian");
  }
  return CUEIG_OK;
}

static cueig_status name_place(cueig_error *error, int64_t member, int64_t row, int64_t col) {
  error->member = member;
  error->row = row;
  error->col = col;
  return error->status;
}

// The index of the first double that is NaN or infinite, or `count`.
static int64_t first_not_finite(const double *x, int64_t count) {
  int64_t i = 0;
  while (i < count && isfinite(x[i])) i++;
  return i;
}

// Refuses `members` times `rows` rows of coefficients if their bytes, or a gradient's, overflow.
static cueig_status check_rows(const cueig_hamiltonian *h, const double *c, int64_t members,
                               int64_t rows, cueig_error *error) {
  const int64_t n = h->operators.n, most = INT64_MAX / 32 / cueig_max(members, 1);
  if (members < 0 || rows < 0 || rows > most / h->operators.count || n * n > most) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "there cannot be %" PRId64 " times %" PRId64 " rows of coefficients", members,
                      rows);
  }
  if (c || members * rows == 0) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_SHAPE, "the coefficients are NULL");
}

// ---- Sweeps ----

static cueig_status sweep(cueig_hamiltonian *h, const double *c, int64_t points,
                          const cueig_options *callers, double *values, void *vectors,
                          cueig_info *info, cueig_error *error) {
  if (!h) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the Hamiltonian is NULL");
  CUEIG_TRY(begin(h, h->type, callers, error));
  const cueig_options *options = &h->solver->problem.options;
  CUEIG_TRY(cueig_batch_check(&h->solver->problem, points, error));
  CUEIG_TRY(check_rows(h, c, points, 1, error));
  if (vectors && options->values_only) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "an array for vectors conflicts with values only");
  }
  if (points > 0 && options->first < options->last && !values) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the array for the values is NULL");
  }
  const int64_t width = h->operators.count, bad = first_not_finite(c, points * width);
  if (bad < points * width) {
    cueig_describe(error, CUEIG_ERROR_NOT_FINITE,
                   "the coefficient of operator %" PRId64 " at point %" PRId64
                   " is NaN or infinite",
                   bad % width, bad / width);
    return name_place(error, bad / width, bad / width, bad % width);
  }
  CUEIG_TRY(cueig_sweep_run(h, c, points, values, vectors, error));
  cueig_copy_out(info, &h->solver->info, sizeof *info);
  return CUEIG_OK;
}

cueig_status cueig_hamiltonian_sweep(cueig_hamiltonian *hamiltonian, const double *c,
                                     int64_t points, const cueig_options *options, double *values,
                                     void *vectors, cueig_info *info, cueig_error *error) {
  cueig_error detail = {sizeof detail};
  return cueig_finish(sweep(hamiltonian, c, points, options, values, vectors, info, &detail),
                      &detail, error);
}

// ---- Pulses ----

static cueig_status refuse_row(const cueig_pulses *call, int64_t row, cueig_error *error) {
  const int64_t width = call->operators.count, k = first_not_finite(call->c + row * width, width);
  const int64_t pulse = row / call->slices, slice = row % call->slices;
  if (k < width) {
    cueig_describe(error, CUEIG_ERROR_NOT_FINITE,
                   "the coefficient of operator %" PRId64 " in slice %" PRId64 " of pulse %" PRId64
                   " is NaN or infinite",
                   k, slice, pulse);
  } else {
    cueig_describe(error, CUEIG_ERROR_NOT_FINITE,
                   "H dt is past float64 in slice %" PRId64 " of pulse %" PRId64, slice, pulse);
  }
  return name_place(error, pulse, slice, k < width ? k : -1);
}

// Bounds |H| dt in every slice, which also finds NaN and Inf, and chooses the method by it.
static cueig_status survey_slices(cueig_pulses *call, const double *norms, cueig_error *error) {
  const int64_t width = call->operators.count;
  const double dt = call->dt;
  bool beyond_reach = false;
  for (int64_t row = 0; row < call->count * call->slices; row++) {
    double bound = 0;
    for (int64_t k = 0; k < width; k++) bound += fabs(call->c[row * width + k] * dt) * norms[k];
    if (bound <= SERIES_REACH) continue;
    if (!isfinite(bound)) return refuse_row(call, row, error);
    beyond_reach = true;
  }
  call->diagonalize = beyond_reach;
  return CUEIG_OK;
}

static cueig_status check_targets(const cueig_pulses *call, cueig_error *error) {
  const int64_t n = call->operators.n, count = call->count * n * n;
  if (count == 0) return CUEIG_OK;
  if (!call->targets) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the targets are NULL");
  const int64_t bad = first_not_finite((const double *)call->targets, 2 * count) / 2;
  if (bad == count) return CUEIG_OK;
  const int64_t pulse = bad / (n * n), row = bad % n, col = bad / n % n;
  cueig_describe(error, CUEIG_ERROR_NOT_FINITE,
                 "the entry at row %" PRId64 ", column %" PRId64 " of target %" PRId64
                 " is NaN or infinite",
                 row, col, pulse);
  return name_place(error, pulse, row, col);
}

static cueig_status begin_pulses(cueig_hamiltonian *h, cueig_pulses *call,
                                 const cueig_options *callers, cueig_error *error) {
  if (!h) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the Hamiltonian is NULL");
  CUEIG_TRY(begin(h, CUEIG_COMPLEX128, callers, error));
  const cueig_options *options = &h->solver->problem.options;
  CUEIG_TRY(cueig_check_one_device(options, error));
  call->operators = h->operators;
  call->options = options;
  if (options->algorithm || options->values_only || options->range ||
      options->stride != h->operators.n) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "only the back end, memory limit and progress apply to pulses");
  }
  CUEIG_TRY(check_rows(h, call->c, call->count, call->slices, error));
  if (!isfinite(call->dt))
    return cueig_fail(error, CUEIG_ERROR_NOT_FINITE, "dt is NaN or infinite");
  return survey_slices(call, h->norms, error);
}

static cueig_status run_pulses(cueig_hamiltonian *h, cueig_pulses *call, cueig_error *error) {
  const cueig_meter meter = {call->options, 0, 1};
  CUEIG_TRY(cueig_route_pulses(h->solver, call->count * call->slices, error));
  CUEIG_TRY(cueig_meter_report(meter, 0, error));
  if (call->operators.n > 0 && call->count > 0) {
    const bool on_gpu = h->solver->info.backend == CUEIG_BACKEND_GPU;
    CUEIG_TRY((on_gpu ? cueig_gpu_pulses : cueig_cpu_pulses)(h, call, error));
  }
  return cueig_meter_report(meter, 1, error);
}

static cueig_status propagator(cueig_hamiltonian *h, cueig_pulses *call,
                               const cueig_options *callers, cueig_error *error) {
  CUEIG_TRY(begin_pulses(h, call, callers, error));
  if (!call->propagators && call->count * call->operators.n > 0) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the array for the propagators is NULL");
  }
  return run_pulses(h, call, error);
}

cueig_status cueig_hamiltonian_propagator(cueig_hamiltonian *hamiltonian, const double *c,
                                          int64_t pulses, int64_t slices, double dt,
                                          const cueig_options *options, void *propagators,
                                          cueig_error *error) {
  cueig_error detail = {sizeof detail};
  cueig_pulses call = {.c = c, .count = pulses, .slices = slices, .dt = dt};
  call.propagators = propagators;
  return cueig_finish(propagator(hamiltonian, &call, options, &detail), &detail, error);
}

static cueig_status differentiate(cueig_hamiltonian *h, cueig_pulses *call,
                                  const cueig_options *callers, cueig_error *error) {
  CUEIG_TRY(begin_pulses(h, call, callers, error));
  const int64_t coefficients = call->count * call->slices * call->operators.count;
  if (!call->gradient && coefficients > 0) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the array for the gradient is NULL");
  }
  CUEIG_TRY(check_targets(call, error));
  if (call->operators.n == 0 && coefficients > 0) {
    memset(call->gradient, 0, (size_t)coefficients * sizeof *call->gradient);
  }
  return run_pulses(h, call, error);
}

cueig_status cueig_hamiltonian_gradient(cueig_hamiltonian *hamiltonian, const double *c,
                                        int64_t pulses, int64_t slices, double dt,
                                        const void *targets, const cueig_options *options,
                                        void *overlap, void *gradient, cueig_error *error) {
  cueig_error detail = {sizeof detail};
  cueig_pulses call = {.c = c, .count = pulses, .slices = slices, .dt = dt};
  call.targets = targets;
  call.gradient = gradient;
  const cueig_status status = differentiate(hamiltonian, &call, options, &detail);
  if (!status && overlap) memcpy(overlap, &call.overlap, sizeof call.overlap);
  return cueig_finish(status, &detail, error);
}
