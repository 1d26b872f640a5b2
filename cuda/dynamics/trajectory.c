// The public calls on trajectories, closed and open, and the checks on their arguments.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "dynamics/hamiltonian.h"
#include "dynamics/march/run.h"
#include "solver/thresholds.h"

// ---- Checks ----

// Reads a struct that starts with its size, as any version of the header has it.
static cueig_status read_sized(void *ours, size_t size, const void *callers, const char *name,
                               cueig_error *error) {
  size_t given = 0;
  if (callers) memcpy(&given, callers, sizeof given);
  if (given < size)
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the %s is NULL, or its size field is not set",
                      name);
  for (size_t i = size; i < given; i++) {
    if (((const char *)callers)[i] == 0) continue;
    return cueig_fail(error, CUEIG_ERROR_OPTION, "a field of the %s is newer than this library",
                      name);
  }
  memcpy(ours, callers, size);
  return CUEIG_OK;
}

static cueig_status check_states(const cueig_system *system, const void *states, int64_t count,
                                 const char *role, cueig_error *error) {
  if (!states) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the %ss are NULL", role);
  const int64_t n = system->n, size = cueig_state_size(system);
  const int64_t bad = cueig_first_not_finite(states, 2 * count * size) / 2;
  if (bad == count * size) return CUEIG_OK;
  cueig_describe(error, CUEIG_ERROR_NOT_FINITE, "the entry at row %" PRId64, bad % n);
  if (system->is_open) cueig_amend(error, ", column %" PRId64, bad / n % n);
  cueig_amend(error, " of %s %" PRId64 " is NaN or infinite", role, bad / size);
  return cueig_name_place(error, bad / size, bad % n, system->is_open ? bad / n % n : -1);
}

static cueig_status check_experiment(const cueig_hamiltonian *h, const cueig_experiment *e,
                                     cueig_error *error) {
  CUEIG_TRY(cueig_hamiltonian_check_rows(h, e->c, e->pulses, e->slices, error));
  const double elements = (double)e->state_count * (double)e->pulses * (double)h->system.length;
  if (e->pulses < 1 || e->state_count < 1 || elements > 0x1p56) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "there cannot be %" PRId64 " pulses for %" PRId64 " states", e->pulses,
                      e->state_count);
  }
  if (!isfinite(e->dt)) return cueig_fail(error, CUEIG_ERROR_NOT_FINITE, "dt is NaN or infinite");
  return check_states(&h->system, e->states, e->state_count, "state", error);
}

static cueig_status check_trajectory(const cueig_system *system, const cueig_trajectory *t,
                                     cueig_error *error) {
  if (t->every < 0) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "the slices between samples must be positive, not %" PRId64, t->every);
  }
  if (!t->finals)
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the array for the final states is NULL");
  if (t->observable_count < 0 || (t->observable_count > 0 && (!t->observables || !t->observed))) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "%" PRId64 " observables need a list, and an array for their values",
                      t->observable_count);
  }
  for (int64_t b = 0; b < t->observable_count; b++) {
    if (t->observables[b] && t->observables[b]->n == system->n) continue;
    cueig_describe(error, CUEIG_ERROR_SHAPE,
                   "observable %" PRId64 " has order %" PRId64 ", but the system %" PRId64, b,
                   t->observables[b] ? t->observables[b]->n : 0, system->n);
    return cueig_name_place(error, b, -1, -1);
  }
  return CUEIG_OK;
}

static cueig_status check_aim(const cueig_run *run, cueig_error *error) {
  const cueig_experiment *e = run->experiment;
  const cueig_aim *aim = &run->aim;
  if (aim->target_sets != 1 && aim->target_sets != e->pulses) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "%" PRId64 " sets of targets do not fit %" PRId64 " pulses", aim->target_sets,
                      e->pulses);
  }
  if (!aim->overlaps || (!aim->gradient && e->slices > 0))
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "the array for the overlaps or the gradient is NULL");
  return check_states(run->course.system, aim->targets, aim->target_sets * e->state_count, "target",
                      error);
}

// `results` has `each` complex numbers for every pulse.
static cueig_status check_results(const cueig_run *run, const void *results, int64_t each,
                                  cueig_error *error) {
  const int64_t count = run->experiment->pulses * each;
  const int64_t bad = cueig_first_not_finite(results, 2 * count) / 2;
  if (bad == count) return CUEIG_OK;
  cueig_describe(error, CUEIG_ERROR_NOT_FINITE, "the results of pulse %" PRId64 " are past float64",
                 bad / each);
  return cueig_name_place(error, bad / each, -1, -1);
}

// ---- What both calls do ----

static cueig_meter meter_of(const cueig_hamiltonian *h) {
  return cueig_meter_of(&h->solver->problem.options);
}

static cueig_status begin(cueig_hamiltonian *h, cueig_call call, cueig_experiment *experiment,
                          const cueig_experiment *given, const cueig_options *callers,
                          cueig_error *error) {
  if (!h) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the Hamiltonian or Lindbladian is NULL");
  CUEIG_TRY(cueig_hamiltonian_begin(h, call, CUEIG_COMPLEX128, callers, error));
  CUEIG_TRY(read_sized(experiment, sizeof *experiment, given, "experiment", error));
  if (h->matrices.operators.n == 0)
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "there are no states of order 0");
  CUEIG_TRY(cueig_system_measure(&h->system, &h->matrices, h->sum, meter_of(h), error));
  return check_experiment(h, experiment, error);
}

// The entries that each term of the series meets, or 0 if the whole call is too short for a GPU.
static int64_t breadth_of(const cueig_run *run) {
  const double lanes = (double)run->strands * (double)run->experiment->pulses;
  const double entries = run->course.system->entries * lanes;
  return entries * run->course.schedule.terms < TRAJECTORY_WORK ? 0
                                                                : (int64_t)fmin(entries, 0x1p62);
}

static cueig_status march(cueig_hamiltonian *h, cueig_run *run, cueig_error *error) {
  cueig_solver *solver = h->solver;
  cueig_gpu *gpu = solver->plan.backend == CUEIG_BACKEND_GPU ? solver->dense.gpu : NULL;
  cueig_status status = CUEIG_OK;
  if (gpu) cueig_gpu_enter(gpu, error);
  run->course.algebra = gpu ? cueig_algebra_on_gpu(gpu) : cueig_algebra_on_cpu(&status, error);
  run->course.algebra.own_product = true;
  cueig_run_prepare(run);
  if (cueig_run_is_sound(run)) (run->trajectory ? cueig_run_evolve : cueig_run_gradient)(run);
  if (gpu) status = cueig_gpu_leave(gpu);
  free(run->course.state);
  run->course.algebra.status = NULL;
  return status;
}

static cueig_status carry_out(cueig_hamiltonian *h, cueig_run *run, int64_t every,
                              cueig_error *error) {
  cueig_solver *solver = h->solver;
  const cueig_experiment *e = run->experiment;
  run->options = &solver->problem.options;
  run->workspace = &h->workspace;
  run->staging = &h->staging;
  run->course.schedule = (cueig_schedule){&h->system, e, !run->trajectory, every};
  const int64_t bad = cueig_schedule_first_bad_row(&run->course.schedule);
  if (bad >= 0) return cueig_refuse_row(e->c, h->system.operators, e->slices, bad, error);
  CUEIG_TRY(cueig_schedule_survey(&run->course.schedule, meter_of(h), error));
  cueig_run_count(run);
  const cueig_request request = {&solver->problem, CUEIG_WORK_TRAJECTORIES, breadth_of(run)};
  CUEIG_TRY(cueig_solver_plan(solver, request, error));
  return march(h, run, error);
}

// ---- The calls ----

static cueig_status evolve(cueig_hamiltonian *h, const cueig_experiment *given,
                           const cueig_trajectory *wanted, const cueig_options *callers,
                           cueig_info *info, cueig_error *error) {
  cueig_experiment e;
  cueig_trajectory t;
  CUEIG_TRY(begin(h, CUEIG_CALL_EVOLVE, &e, given, callers, error));
  CUEIG_TRY(read_sized(&t, sizeof t, wanted, "trajectory", error));
  CUEIG_TRY(check_trajectory(&h->system, &t, error));
  t.every = cueig_max(t.every, 1);
  cueig_run run = {{&h->system}, &e, &t};
  CUEIG_TRY(carry_out(h, &run, t.states || t.observable_count ? t.every : 0, error));
  CUEIG_TRY(check_results(&run, t.finals, e.state_count * cueig_state_size(&h->system), error));
  CUEIG_TRY(cueig_meter_report(meter_of(h), 1, error));

  cueig_info *ours = &h->solver->info;
  cueig_text reason = {ours->reason, sizeof ours->reason, 0};
  cueig_append(&reason, "%s; %s", run.stepper->how, h->solver->plan.reason);
  cueig_copy_out(info, ours, sizeof *ours);
  return CUEIG_OK;
}

static cueig_status differentiate(cueig_hamiltonian *h, const cueig_experiment *given,
                                  cueig_aim aim, const cueig_options *callers, cueig_error *error) {
  cueig_experiment e;
  CUEIG_TRY(begin(h, CUEIG_CALL_PULSES, &e, given, callers, error));
  cueig_run run = {{&h->system}, &e, NULL, aim};
  CUEIG_TRY(check_aim(&run, error));
  CUEIG_TRY(carry_out(h, &run, 0, error));
  CUEIG_TRY(check_results(&run, aim.overlaps, 1, error));
  CUEIG_TRY(check_results(&run, aim.gradient, e.slices * h->system.operators, error));
  return cueig_meter_report(meter_of(h), 1, error);
}

cueig_status cueig_hamiltonian_evolve(cueig_hamiltonian *hamiltonian,
                                      const cueig_experiment *experiment,
                                      const cueig_trajectory *trajectory,
                                      const cueig_options *options, cueig_info *info,
                                      cueig_error *error) {
  cueig_error detail = {sizeof detail};
  return cueig_finish(evolve(hamiltonian, experiment, trajectory, options, info, &detail), &detail,
                      error);
}

cueig_status cueig_hamiltonian_state_gradient(cueig_hamiltonian *hamiltonian,
                                              const cueig_experiment *experiment,
                                              const void *targets, int64_t target_sets,
                                              const cueig_options *options, void *overlaps,
                                              void *gradient, cueig_error *error) {
  cueig_error detail = {sizeof detail};
  const cueig_aim aim = {targets, target_sets, overlaps, gradient};
  return cueig_finish(differentiate(hamiltonian, experiment, aim, options, &detail), &detail,
                      error);
}
