// Our own solver, wholly on the GPU and in double precision:
//
//   A = Q1 B Q1'   to a band, by matrix products
//   B = Q2 T Q2'   to a tridiagonal matrix, by chasing bulges
//   T = P Q W Q' P'   to a real one by phases P, and to a diagonal W by divide and conquer
//
// and the vectors are Q1 Q2 P Q. docs/algorithm.md says why this beats a one-stage reduction.
#include "two_stage.h"

static cueig_kernel extract = {&cueig_image_tridiagonal, "extract", CUEIG_TRIDIAGONAL_THREADS};
static cueig_kernel spread = {&cueig_image_tridiagonal, "spread", CUEIG_TRIDIAGONAL_THREADS};
static cueig_kernel bisect = {&cueig_image_tridiagonal, "bisect", CUEIG_BISECT_THREADS};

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
  void *chase;
  cueig_divide_work divide;
  cueig_chase_undo_work chase_undo;
  cueig_band_undo_work band_undo;
} workspace;

static int64_t lay_out(workspace *w, void *base, const cueig_scalar *scalar, int64_t n,
                       bool vectors) {
  const int64_t ld = cueig_round_up(n, CUEIG_BAND);
  cueig_arena lasting = {base, 0};
  *w = (workspace){.t.n = (int)n};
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
  w->chase = cueig_chase_take(&turns[1], n);
  if (vectors) {
    w->divide = cueig_divide_take(&turns[2], w->t, w->z.data);
    w->chase_undo = cueig_chase_undo_take(&turns[3], scalar, n);
    w->band_undo = cueig_band_undo_take(&turns[4], scalar, n);
  }
  int64_t bytes = 0;
  for (size_t i = 0; i < sizeof turns / sizeof *turns; i++) bytes = cueig_max(bytes, turns[i].used);
  return bytes;
}

static int64_t scratch_bytes(cueig_gpu *gpu, const cueig_scalar *scalar, int64_t n, bool vectors) {
  (void)gpu;
  workspace w;
  return lay_out(&w, NULL, scalar, n, vectors);
}

static bool needs_first_stage(const cueig_task *task) { return task->bandwidth > CUEIG_BAND; }
static bool needs_second_stage(const cueig_task *task) { return task->bandwidth > 1; }

static void tridiagonalize(cueig_gpu *gpu, const cueig_task *task, const workspace *w,
                           bool vectors) {
  const milestones *after = vectors ? &with_vectors : &without_vectors;
  const cueig_view a = task->a;
  const int64_t n = task->block->size;
  if (needs_first_stage(task)) {
    cueig_reduce_to_band(gpu, a, n, &w->band, vectors ? &w->factors : NULL,
                         cueig_meter_part(task->meter, 0, after->band));
  }
  if (needs_second_stage(task)) cueig_chase_bulges(gpu, a, n, w->chase, vectors);
  cueig_launch(gpu, &extract, a.scalar, (cueig_grid){1}, &(cueig_extract_args){a.data, a.ld, w->t});
  (void)cueig_gpu_report(gpu, task->meter, after->tridiagonal);
}

static void find_values(cueig_gpu *gpu, const cueig_task *task, const workspace *w) {
  const int64_t n = task->block->size;
  cueig_launch(gpu, &bisect, NULL,
               (cueig_grid){cueig_ceil_div(n * CUEIG_BISECT_LANES, CUEIG_BISECT_THREADS)},
               &(cueig_bisect_args){w->t, w->values});
  cueig_gpu_download(gpu, task->spectrum->values + task->block->start, w->values,
                     n * (int64_t)sizeof(double));
  if (!gpu->status) cueig_spectrum_narrow(task->spectrum, task->problem, task->block);
}

static void find_pairs(cueig_gpu *gpu, const cueig_task *task, const workspace *w) {
  const milestones *after = &with_vectors;
  const cueig_view a = task->a, z = w->z;
  const int64_t n = task->block->size;
  cueig_divide_on_gpu(gpu, task, &w->divide,
                      cueig_meter_part(task->meter, after->tridiagonal, after->values));
  const int64_t first = task->block->first, count = task->block->count;
  if (gpu->status || count == 0) return;

  const cueig_merge_args *merged = &w->divide.args;
  cueig_launch(gpu, &spread, a.scalar, (cueig_grid){count},
               &(cueig_spread_args){merged->q, merged->sorted_column + first, w->t, z.data, z.ld});
  if (needs_second_stage(task)) cueig_undo_chase(gpu, a, n, &w->chase_undo, z, count);
  (void)cueig_gpu_report(gpu, task->meter, after->chase_undone);
  if (needs_first_stage(task)) {
    cueig_undo_band(gpu, a, n, &w->factors, &w->band_undo, z, count,
                    cueig_meter_part(task->meter, after->chase_undone, 1));
  }
  cueig_gpu_copy(gpu, cueig_at(a, 0, first).data, z.data, count * z.ld * a.scalar->bytes);
}

static void solve(cueig_gpu *gpu, const cueig_task *task) {
  const bool vectors = !task->problem->options.values_only;
  workspace w;
  lay_out(&w, task->scratch, task->a.scalar, task->block->size, vectors);
  tridiagonalize(gpu, task, &w, vectors);
  if (vectors) {
    find_pairs(gpu, task, &w);
  } else {
    find_values(gpu, task, &w);
  }
}

bool cueig_two_stage_fits(cueig_gpu *gpu, const cueig_problem *problem) {
  const int64_t shared_bytes = cueig_max(CUEIG_PRODUCT_SHARED_BYTES, CUEIG_UNDO_SHARED_BYTES);
  return gpu->card.cooperative && gpu->card.shared_bytes >= shared_bytes &&
         cueig_chase_fits(gpu, cueig_scalar_with(problem->scalar->is_complex, false), problem->n);
}

const cueig_engine cueig_two_stage_engine = {.widens = true, scratch_bytes, solve};
