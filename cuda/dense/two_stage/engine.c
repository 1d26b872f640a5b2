// Our own solver, wholly on the GPU:
//
//   G A G' = Q1 B Q1'   by plane rotations G, and then to a band, by matrix products
//   B = Q2 T Q2'   to a tridiagonal matrix, by chasing bulges
//   T = P Q W Q' P'   to a real one by phases P, and to a diagonal W by divide and conquer
//
// and the vectors are G' Q1 Q2 P Q. docs/algorithm.md says why this beats a one-stage reduction.
#include "dense/two_stage/engine.h"

#include <float.h>

#include "dense/two_stage/steps.h"

// The share of the time that has passed after each step, at n = 10,000, for progress.
typedef struct milestones {
  double band, tridiagonal, values, chase_undone;
} milestones;
static const milestones with_vectors = {0.3, 0.4, 0.55, 0.8}, without_vectors = {0.75, 0.95};

typedef struct workspace {
  cueig_tridiagonal t;
  double *values;
  cueig_factors factors;
  cueig_view z;

  // These take turns in one piece of memory.
  cueig_band_work band;
  cueig_chase_work chase;
  cueig_divide_work divide;
  cueig_chase_undo_work chase_undo;
  cueig_band_undo_work band_undo;
} workspace;

static int64_t lay_out(workspace *w, void *base, const cueig_scalar *scalar, int64_t n,
                       bool vectors) {
  const int64_t ld = cueig_round_up(n, CUEIG_BAND);
  cueig_arena lasting = {base, 0};
  *w = (workspace){{(int)n, scalar->is_single ? FLT_EPSILON : DBL_EPSILON}};
  w->t.d = cueig_take(&lasting, n, sizeof(double));
  w->t.e = cueig_take(&lasting, n, sizeof(double));
  w->t.norm = cueig_take(&lasting, 1, sizeof(double));
  if (vectors) {
    w->t.phases = cueig_take(&lasting, n, scalar->bytes);
    w->factors = cueig_factors_take(&lasting, scalar, n);
    w->z = cueig_take_view(&lasting, scalar, ld, n);
  } else {
    w->t.sturm = cueig_take(&lasting, 2 * ld, sizeof(double));
    w->values = cueig_take(&lasting, n, sizeof(double));
  }

  cueig_arena turns[] = {lasting, lasting, lasting, lasting, lasting};
  w->band = cueig_band_take(&turns[0], scalar, n);
  w->chase = cueig_chase_take(&turns[1], scalar, n);
  if (vectors) {
    w->divide = cueig_divide_take(&turns[2], scalar, w->t, w->z.data, 0);
    w->chase_undo = cueig_chase_undo_take(&turns[3], scalar, n);
    w->band_undo = cueig_band_undo_take(&turns[4], scalar, n);
  }
  int64_t most = 0;
  for (size_t i = 0; i < sizeof turns / sizeof *turns; i++) most = cueig_max(most, turns[i].used);
  return most;
}

static int64_t bytes(cueig_gpu *gpu, const cueig_scalar *scalar, int64_t n, bool vectors) {
  (void)gpu;
  workspace w;
  return lay_out(&w, NULL, scalar, n, vectors);
}

static bool needs_first_stage(const cueig_task *task) { return task->bandwidth > CUEIG_BAND; }
static bool needs_second_stage(const cueig_task *task) { return task->bandwidth > 1; }

static void tridiagonalize(const cueig_task *task, const workspace *w, bool vectors) {
  const milestones *after = vectors ? &with_vectors : &without_vectors;
  cueig_gpu *gpu = task->gpu;
  if (needs_first_stage(task)) {
    cueig_shuffle(gpu, task->a, task->salt);
    cueig_reduce_to_band(gpu, task->a, &w->band, vectors ? &w->factors : NULL,
                         cueig_meter_part(task->meter, 0, after->band));
  }
  if (needs_second_stage(task)) cueig_chase_bulges(gpu, task->a, &w->chase, vectors);
  cueig_extract_tridiagonal(gpu, task->a, w->t);
  (void)cueig_gpu_report(gpu, task->meter, after->tridiagonal);
}

static void find_values(const cueig_task *task, const workspace *w) {
  cueig_gpu *gpu = task->gpu;
  cueig_bisect(gpu, w->t, w->values);
  cueig_gpu_download(gpu, task->spectrum->values + task->block->start, w->values,
                     task->block->size * (int64_t)sizeof(double));
  if (!gpu->status) cueig_spectrum_narrow(task->spectrum, task->problem, task->block);
}

static void find_pairs(const cueig_task *task, const workspace *w) {
  const milestones *after = &with_vectors;
  cueig_gpu *gpu = task->gpu;
  cueig_divide_on_gpu(task, &w->divide,
                      cueig_meter_part(task->meter, after->tridiagonal, after->values));
  const int64_t first = task->block->first, count = task->block->count;
  if (gpu->status || count == 0) return;

  const cueig_view a = task->a, z = cueig_part(w->z, 0, 0, a.rows, count);
  cueig_spread_phases(gpu, w->t, w->divide.args.q, w->divide.args.sorted_column + first, z);
  if (needs_second_stage(task)) {
    cueig_undo_chase(gpu, a, &w->chase_undo, z,
                     cueig_meter_part(task->meter, after->values, after->chase_undone));
  }
  if (needs_first_stage(task)) {
    cueig_undo_band(gpu, a, &w->factors, &w->band_undo, z,
                    cueig_meter_part(task->meter, after->chase_undone, 1));
  }
  cueig_unshuffle(gpu, cueig_entry(a, 0, first), z, needs_first_stage(task), task->salt);
}

static cueig_status solve(const cueig_task *task) {
  const bool vectors = !task->problem->options.values_only;
  workspace w;
  lay_out(&w, task->scratch, task->a.scalar, task->block->size, vectors);
  tridiagonalize(task, &w, vectors);
  (vectors ? find_pairs : find_values)(task, &w);
  return task->gpu->status;
}

// It needs the tensor cores of Ampere, and some of its kernels' blocks wait for one another.
static bool fits(const cueig_machine *machine, const cueig_problem *problem, const char **why) {
  (void)problem;
  const cueig_card *card = machine->card;
  *why = "this card cannot run the two-stage solver's kernels";
  return card->major >= 8 && card->cooperative && card->shared_bytes >= CUEIG_MOST_SHARED_BYTES;
}

const cueig_engine cueig_two_stage_engine = {"the two-stage solver",
                                             CUEIG_ALGORITHM_TWO_STAGE,
                                             CUEIG_BACKEND_GPU,
                                             .widens = false,
                                             fits,
                                             bytes,
                                             solve};
