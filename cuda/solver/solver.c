#include "solver/solver.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "cpu/lapack.h"
#include "gpu/device.h"

enum { MAX_PEERS = CUEIG_MAX_LISTED - 1 };

// ---- Devices ----

// Keeps the one that is open, if it is the same.
static cueig_status open_gpu(cueig_dense *dense, int device, cueig_error *error) {
  if (dense->gpu && dense->gpu->card.ordinal == device) return CUEIG_OK;
  cueig_gpu_close(dense->gpu);
  return cueig_gpu_open(&dense->gpu, device, error);
}

static cueig_status open_peers(cueig_solver *solver, const cueig_options *options,
                               cueig_error *error) {
  if (options->device_count == 0) return CUEIG_OK;
  if (!solver->peers) solver->peers = calloc(MAX_PEERS, sizeof *solver->peers);
  if (!solver->peers)
    return cueig_fail_memory(error, "on the host", MAX_PEERS * (int64_t)sizeof *solver->peers, 0);
  for (int i = 1; i < options->device_count; i++) {
    CUEIG_TRY(open_gpu(cueig_solver_device(solver, i), options->devices[i], error));
  }
  return CUEIG_OK;
}

static int device_slots(const cueig_solver *solver) { return solver->peers ? CUEIG_MAX_LISTED : 1; }

// ---- Lifetime ----

static cueig_status set_up(cueig_solver *solver, const cueig_options *callers, cueig_error *error) {
  cueig_options options;
  CUEIG_TRY(cueig_options_read(&options, callers, error));
  CUEIG_TRY(cueig_options_admit(&options, CUEIG_CALL_NEW_SOLVER, 0, error));
  solver->place = cueig_place_of(&options, callers);
  solver->storage = (cueig_storage){options.row_major, options.triangle};
  if (options.backend == CUEIG_BACKEND_GPU)
    CUEIG_TRY(open_gpu(&solver->dense, options.device, error));
  return open_peers(solver, &options, error);
}

static cueig_status create(cueig_solver **created, const cueig_options *callers,
                           cueig_error *error) {
  if (!created) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the solver's address is NULL");
  cueig_solver *solver = calloc(1, sizeof *solver);
  const cueig_status status = solver ? set_up(solver, callers, error)
                                     : cueig_fail_memory(error, "on the host", sizeof *solver, 0);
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
  for (int i = 0; i < device_slots(solver); i++) {
    cueig_dense_trim(cueig_solver_device(solver, i));
    cueig_gpu_trim(cueig_solver_device(solver, i)->gpu);
  }
}

void cueig_solver_destroy(cueig_solver *solver) {
  if (!solver) return;
  cueig_solver_trim(solver);
  for (int i = 0; i < device_slots(solver); i++)
    cueig_gpu_close(cueig_solver_device(solver, i)->gpu);
  free(solver->peers);
  free(solver);
}

// ---- The start of a call ----

cueig_status cueig_solver_begin(cueig_solver *solver, cueig_call call, cueig_type type, int64_t n,
                                const cueig_options *callers, cueig_error *error) {
  if (!solver) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the solver is NULL");
  solver->solved = false;
  solver->fetch = NULL;
  return cueig_problem_init(&solver->problem, call, &solver->place, type, n, callers, error);
}

// A missing card is the plan's to judge, and `absence` says why it is missing.
static cueig_status describe_machine(cueig_solver *solver, const cueig_request *request,
                                     cueig_machine *machine, cueig_error *absence) {
  *machine = (cueig_machine){.no_card = absence->message};
  if (cueig_plan_needs_card(request)) {
    const cueig_status status = open_gpu(&solver->dense, request->problem->options.device, absence);
    if (status && status != CUEIG_ERROR_NO_GPU) return status;
    if (!status) machine->card = &solver->dense.gpu->card;
  }
  if (!cueig_plan_needs_lapack(request, machine)) return CUEIG_OK;
  const cueig_lapack *lapack = cueig_lapack_get();
  machine->no_lapack = lapack->absence;
  if (!lapack->shortage.status || !request->problem->options.algorithm) return CUEIG_OK;
  *absence = lapack->shortage;
  return absence->status;
}

cueig_status cueig_solver_plan(cueig_solver *solver, cueig_request request, cueig_error *error) {
  const int64_t members = request.work == CUEIG_WORK_MATRIX ? 1 : request.count;
  CUEIG_TRY(cueig_check_metric_count(request.problem, members, error));
  const cueig_problem hermitian = cueig_problem_for_engines(request.problem);
  request.problem = &hermitian;
  cueig_machine machine;
  cueig_error absence;
  if (describe_machine(solver, &request, &machine, &absence)) {
    *error = absence;
    return error->status;
  }
  const cueig_plan *plan = &solver->plan;
  CUEIG_TRY(cueig_plan_make(&solver->plan, &request, &machine, error));
  solver->info = (cueig_info){sizeof solver->info, plan->backend,
                              machine.card ? machine.card->ordinal : -1, plan->algorithm};
  memcpy(solver->info.reason, plan->reason, strlen(plan->reason));
  atomic_init(&solver->tally.count, 0);
  atomic_init(&solver->tally.loss, 0);
  return open_peers(solver, &request.problem->options, error);
}

// ---- The end of a call ----

void cueig_solver_report(cueig_solver *solver, int64_t members, cueig_info *info) {
  const int64_t again =
      cueig_min(solver->tally.count, members);  // a member may have several solves
  const double loss = solver->tally.loss;
  cueig_text reason = {solver->info.reason, sizeof solver->info.reason, 0};
  if (again > 0) {
    const cueig_engine *by = solver->tally.by;
    if (members > 1)
      cueig_append(&reason, "%" PRId64 " of %" PRId64 " members were ", again, members);
    cueig_append(&reason, "solved again by %s, as the first try gave no sound result; ", by->name);
    if (again == members) solver->info.algorithm = by->algorithm;
  }
  if (loss > 0)
    cueig_append(&reason, "the metric is ill-conditioned, and leaves errors of about %.0e; ", loss);
  if (reason.length > 0) cueig_append(&reason, "%s", solver->plan.reason);
  cueig_copy_out(info, &solver->info, sizeof *info);
}
