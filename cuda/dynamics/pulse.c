// The public calls on pulses, and the checks on their arguments.
#include <inttypes.h>
#include <math.h>

#include "dynamics/device/walker.h"
#include "dynamics/hamiltonian.h"
#include "dynamics/host/walker.h"
#include "dynamics/method.h"

static cueig_status check_targets(const cueig_pulses *call, cueig_error *error) {
  const int64_t n = call->operators.n, count = call->count * n * n;
  if (count == 0) return CUEIG_OK;
  if (!call->targets) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the targets are NULL");
  const int64_t bad = cueig_first_not_finite((const double *)call->targets, 2 * count) / 2;
  if (bad == count) return CUEIG_OK;
  const int64_t pulse = bad / (n * n), row = bad % n, col = bad / n % n;
  cueig_describe(error, CUEIG_ERROR_NOT_FINITE,
                 "the entry at row %" PRId64 ", column %" PRId64 " of target %" PRId64
                 " is NaN or infinite",
                 row, col, pulse);
  return cueig_name_place(error, pulse, row, col);
}

static cueig_status begin_pulses(cueig_hamiltonian *h, cueig_pulses *call,
                                 const cueig_options *callers, cueig_error *error) {
  if (!h) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the Hamiltonian is NULL");
  CUEIG_TRY(cueig_hamiltonian_begin(h, CUEIG_CALL_PULSES, CUEIG_COMPLEX128, callers, error));
  call->operators = h->matrices.operators;
  call->options = &h->solver->problem.options;
  CUEIG_TRY(cueig_hamiltonian_check_rows(h, call->c, call->count, call->slices, error));
  if (!isfinite(call->dt))
    return cueig_fail(error, CUEIG_ERROR_NOT_FINITE, "dt is NaN or infinite");
  const int64_t bad = cueig_survey_slices(call, h->matrices.norms);
  if (bad < 0) return CUEIG_OK;
  return cueig_refuse_row(call->c, call->operators.count, call->slices, bad, error);
}

static cueig_status walk(cueig_hamiltonian *h, cueig_pulses *call, cueig_error *error) {
  const cueig_solver *solver = h->solver;
  call->operators = cueig_hamiltonian_operators(h, 0);
  call->problem = &solver->problem;
  call->route = solver->plan.route;
  if (solver->plan.backend == CUEIG_BACKEND_GPU) {
    return cueig_pulses_on_gpu(solver->dense.gpu, call, &h->staging, error);
  }
  call->diagonalize =
      call->diagonalize || cueig_diagonalizing_is_quicker_on_cpu(call, h->matrices.norms);
  return cueig_pulses_on_cpu(&h->workspace, call, &h->staging, error);
}

static cueig_status run_pulses(cueig_hamiltonian *h, cueig_pulses *call, cueig_error *error) {
  const cueig_meter meter = cueig_meter_of(call->options);
  CUEIG_TRY(cueig_hamiltonian_plan(h, CUEIG_WORK_PULSES, call->count * call->slices, error));
  CUEIG_TRY(cueig_meter_report(meter, 0, error));
  if (call->operators.n > 0 && call->count > 0) CUEIG_TRY(walk(h, call, error));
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
