#include "spread.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "piece.h"
#include "platform.h"
#include "solver.h"

typedef struct share {
  struct crew *crew;
  cueig_solver *solver;
  cueig_batch batch;
  _Atomic double done;  // the fraction, as last reported
  _Atomic bool failed;
  cueig_error error;
} share;

typedef struct crew {
  cueig_share_method method;
  void *context;
  cueig_options callers;  // the solvers' own options report to their shares
  int64_t members;
  int count;
  _Atomic int running;
  _Atomic bool cancelled;
  cueig_error *error;
  share shares[];
} crew;

cueig_status cueig_spread_open(cueig_solver *solver, const cueig_options *options,
                               cueig_error *error) {
  for (int i = 1; i < options->device_count; i++) {
    cueig_solver **peer = &solver->peers[i - 1];
    const cueig_options place = {sizeof place, CUEIG_BACKEND_GPU, options->devices[i]};
    if (*peer && (*peer)->device == place.device) continue;
    cueig_solver_destroy(*peer);
    error->size = sizeof *error;
    CUEIG_TRY(cueig_solver_create(peer, &place, error));
  }
  return CUEIG_OK;
}

// ---- Dividing the batch ----

// Hands the problem and its route to a peer, whose card may be of another model.
static cueig_status follow(cueig_solver *peer, const cueig_solver *solver, cueig_error *error) {
  peer->problem = solver->problem;
  peer->info = solver->info;
  peer->info.device = peer->problem.options.device = peer->device;
  bool fits = true;
  if (peer->info.algorithm == CUEIG_ALGORITHM_FUSED) {
    fits = cueig_fused_fits(&peer->gpu->card, &peer->problem);
  } else if (peer->info.algorithm == CUEIG_ALGORITHM_TWO_STAGE) {
    cueig_gpu_enter(peer->gpu, error);
    fits = cueig_two_stage_fits(peer->gpu, &peer->problem);
    CUEIG_TRY(cueig_gpu_leave(peer->gpu));
  }
  if (fits) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_OPTION,
                    "GPU %d cannot run the kernels chosen for GPU %d: list it first", peer->device,
                    solver->info.device);
}

// cuSOLVER's bits may depend on the size of a piece, so its shares are whole pieces of the cut that
// one device would make.
static cueig_status fix_cut(cueig_solver *solver, cueig_batch *batch, cueig_error *error) {
  cueig_gpu_enter(solver->gpu, error);
  batch->piece_count =
      cueig_gpu_piece_count(solver->gpu, &solver->problem, CUEIG_ALGORITHM_CUSOLVER, batch);
  return cueig_gpu_leave(solver->gpu);
}

// A share stops if an earlier one has failed. Those before a failure run on, since one of them may
// hold an earlier bad member.
static int note_progress(void *user, int64_t done, int64_t total) {
  share *own = user;
  own->done = (double)done / (double)total;
  for (const share *s = own->crew->shares; s < own; s++) {
    if (s->failed) return 1;
  }
  return own->crew->cancelled;
}

// The shares differ by at most one unit of so many members.
static void divide(crew *c, cueig_solver *solver, const cueig_batch *batch, int64_t unit) {
  const int64_t units = cueig_ceil_div(batch->count, unit);
  int64_t first = 0;
  for (int i = 0; i < c->count; i++) {
    const int64_t even = (units / c->count + (i < units % c->count)) * unit;
    const cueig_piece part =
        cueig_batch_piece(&solver->problem, batch, first, cueig_min(even, batch->count - first));
    share *s = &c->shares[i];
    s->crew = c;
    s->error.size = sizeof s->error;
    s->solver = i == 0 ? solver : solver->peers[i - 1];
    s->solver->problem.options.progress = note_progress;
    s->solver->problem.options.user = s;
    s->batch = (cueig_batch){part.count,
                             part.a,
                             batch->feed,
                             part.values,
                             part.vectors,
                             .first = first,
                             .others = batch->count - part.count,
                             .piece_count = batch->piece_count};
    first += part.count;
  }
}

// ---- Running the shares ----

// The calling thread has no share, so that it hears a cancellation whichever device is last.
static void watch(crew *c) {
  const cueig_meter meter = {&c->callers, 0, 0.999};  // the end is reported only on success
  for (; c->running > 0 && !c->cancelled; cueig_nap()) {
    double done = 0;
    for (const share *s = c->shares; s < c->shares + c->count; s++) {
      done += s->done * (double)s->batch.count;
    }
    c->cancelled = cueig_meter_report(meter, done / (double)c->members, c->error) != CUEIG_OK;
  }
}

// The watch may wait for the shares: by the last worker's turn, each has a thread or has ended.
static void work(void *context, int worker) {
  crew *c = context;
  if (worker == c->count) {
    watch(c);
    return;
  }
  share *s = &c->shares[worker];
  s->failed = c->method(c->context, worker, s->solver, &s->batch, &s->error) != CUEIG_OK;
  c->running--;
}

static cueig_status run(crew *c) {
  const cueig_meter meter = {&c->callers, 0, 1};
  CUEIG_TRY(cueig_meter_report(meter, 0, c->error));
  c->running = c->count;
  cueig_parallel(c->count + (c->callers.progress != NULL), work, c);
  if (c->cancelled) return CUEIG_ERROR_CANCELLED;
  for (const share *s = c->shares; s < c->shares + c->count; s++) {
    if (!s->failed) continue;
    *c->error = s->error;
    return s->error.status;
  }
  // As on one device, the structure reported is the last member's.
  c->shares[0].solver->info = c->shares[c->count - 1].solver->info;
  c->shares[0].solver->info.device = c->callers.device;
  return cueig_meter_report(meter, 1, c->error);
}

cueig_status cueig_spread(cueig_solver *solver, const cueig_batch *batch, bool singly,
                          cueig_share_method method, void *context, cueig_error *error) {
  cueig_options *options = &solver->problem.options;
  CUEIG_TRY(cueig_spread_open(solver, options, error));
  if (!options->device_count || batch->count < 2 || solver->problem.n == 0) {
    return method(context, 0, solver, batch, error);
  }
  options->values_only = !batch->vectors;
  cueig_batch whole = *batch;
  if (!singly && solver->info.algorithm == CUEIG_ALGORITHM_CUSOLVER) {
    CUEIG_TRY(fix_cut(solver, &whole, error));
  }
  const int64_t unit = cueig_max(whole.piece_count, 1);
  const int count = (int)cueig_min(options->device_count, cueig_ceil_div(whole.count, unit));
  for (int i = 1; i < count; i++) CUEIG_TRY(follow(solver->peers[i - 1], solver, error));

  const size_t bytes = sizeof(crew) + (size_t)count * sizeof(share);
  crew *c = calloc(1, bytes);
  if (!c) return cueig_fail_memory(error, "on the host", (int64_t)bytes, 0);
  *c = (crew){method, context, *options, whole.count, count, .error = error};
  divide(c, solver, &whole, unit);
  const cueig_status status = run(c);
  *options = c->callers;
  free(c);
  return status;
}
