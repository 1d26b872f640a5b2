#include "solver/spread.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/platform.h"

typedef struct share {
  struct crew *crew;
  cueig_batch batch;
  cueig_info info;
  _Atomic double done;  // the fraction, as last reported
  _Atomic bool failed;
  cueig_error error;
} share;

typedef struct crew {
  cueig_solver *solver;
  const cueig_batch_job *whole;
  int count;
  _Atomic int running;
  _Atomic bool cancelled;
  cueig_error *error;
  share shares[];
} crew;

// ---- Dividing the batch ----

// A peer's card may be of another model.
static cueig_status check_peer(const cueig_solver *solver, const cueig_card *card,
                               cueig_error *error) {
  const cueig_problem hermitian = cueig_problem_for_engines(&solver->problem);
  if (cueig_plan_suits(&solver->plan, &hermitian, card)) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_OPTION,
                    "GPU %d cannot run the kernels chosen for GPU %d: list it first", card->ordinal,
                    solver->info.device);
}

// Where the bits depend on the size of a piece, the shares are whole pieces of the cut that one
// device would make.
static cueig_status fix_cut(cueig_gpu *gpu, const cueig_batch_job *job, int64_t *piece_count,
                            cueig_error *error) {
  if (!job->route.pieces || job->route.pieces->is_uniform || cueig_is_reduced(job->problem))
    return CUEIG_OK;
  cueig_gpu_enter(gpu, error);
  *piece_count = cueig_pipeline_piece_count(gpu, job);
  return cueig_gpu_leave(gpu);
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

// The shares differ by at most one member, or by one piece if the cut is fixed.
static void divide(crew *c, int64_t piece_count) {
  const cueig_batch *batch = c->whole->batch;
  const int64_t unit = cueig_max(piece_count, 1), units = cueig_ceil_div(batch->count, unit);
  int64_t first = 0;
  for (int i = 0; i < c->count; i++) {
    const int64_t even = (units / c->count + (i < units % c->count)) * unit;
    const cueig_piece part =
        cueig_batch_piece(c->whole->problem, batch, first, cueig_min(even, batch->count - first));
    share *s = &c->shares[i];
    s->crew = c;
    s->info = *c->whole->info;
    s->batch = (cueig_batch){part.count,
                             part.a,
                             batch->feed ? batch->feed + i : NULL,
                             part.values,
                             part.vectors,
                             .first = first,
                             .piece_count = piece_count};
    first += part.count;
  }
}

// ---- Running the shares ----

// The calling thread has no share, so that it hears a cancellation whichever device is last.
static void watch(crew *c) {
  // The end is reported only on success.
  const cueig_meter meter = cueig_meter_part(c->whole->meter, 0, 0.999);
  for (; c->running > 0 && !c->cancelled; cueig_nap()) {
    double done = 0;
    for (const share *s = c->shares; s < c->shares + c->count; s++) {
      done += s->done * (double)s->batch.count;
    }
    c->cancelled =
        cueig_meter_report(meter, done / (double)c->whole->batch->count, c->error) != CUEIG_OK;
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
  const cueig_batch_job job = {c->whole->problem,        &s->batch, c->whole->route,
                               {note_progress, s, 0, 1}, &s->info,  c->whole->tally};
  s->failed =
      cueig_reduced_batch(cueig_solver_device(c->solver, worker), &job, &s->error) != CUEIG_OK;
  c->running--;
}

static cueig_status run(crew *c) {
  const cueig_meter meter = c->whole->meter;
  CUEIG_TRY(cueig_meter_report(meter, 0, c->error));
  c->running = c->count;
  cueig_parallel(c->count + (meter.progress != NULL), work, c);
  if (c->cancelled) return CUEIG_ERROR_CANCELLED;
  for (const share *s = c->shares; s < c->shares + c->count; s++) {
    if (!s->failed) continue;
    *c->error = s->error;
    return s->error.status;
  }
  // As on one device, the structure reported is the last member's.
  *c->whole->info = c->shares[c->count - 1].info;
  return cueig_meter_report(meter, 1, c->error);
}

cueig_status cueig_spread(cueig_solver *solver, const cueig_batch *batch, cueig_error *error) {
  const cueig_problem *problem = &solver->problem;
  const int64_t listed = problem->options.device_count;
  const cueig_batch_job whole = {
      problem,       batch,         solver->plan.route, cueig_meter_of(&problem->options),
      &solver->info, &solver->tally};
  if (!listed || batch->count < 2 || problem->n == 0)
    return cueig_reduced_batch(&solver->dense, &whole, error);

  int64_t piece_count = 0;
  CUEIG_TRY(fix_cut(solver->dense.gpu, &whole, &piece_count, error));
  const int count = (int)cueig_min(listed, cueig_ceil_div(batch->count, cueig_max(piece_count, 1)));
  for (int i = 1; i < count; i++)
    CUEIG_TRY(check_peer(solver, &cueig_solver_device(solver, i)->gpu->card, error));

  const size_t bytes = sizeof(crew) + (size_t)count * sizeof(share);
  crew *c = calloc(1, bytes);
  if (!c) return cueig_fail_memory(error, "on the host", (int64_t)bytes, 0);
  *c = (crew){solver, &whole, count, .error = error};
  divide(c, piece_count);
  const cueig_status status = run(c);
  free(c);
  return status;
}
