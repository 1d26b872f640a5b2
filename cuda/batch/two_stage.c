// A piece of a batch by the two-stage solver, each of whose launches takes all the members.
#include "batch/wrap.h"
#include "dense/two_stage/solve.h"

// So many entries fill any card. They also bound the time between reports of progress.
enum { MOST_ENTRIES = 1 << 27 };

static bool fits(const cueig_card *card, const cueig_problem *problem) {
  return cueig_two_stage_runs_on(card) && problem->n > CUEIG_BAND;
}

static int64_t capacity(int64_t n) {
  return cueig_max(cueig_min(MOST_ENTRIES / (n * n), CUEIG_MOST_MEMBERS), 1);
}

static int64_t lay_out(cueig_wrap *wrap, cueig_two_stage *s, const cueig_problem *problem,
                       int64_t count, void *scratch) {
  cueig_arena arena = {scratch, 0};
  *wrap = cueig_wrap_take(&arena, problem, count, cueig_padded(problem->n));
  *s = cueig_two_stage_take(&arena, (cueig_shape){problem->scalar, problem->n, count},
                            problem->options.values_only ? CUEIG_AIM_VALUES : CUEIG_AIM_VECTORS);
  s->a = wrap->matrices;
  wrap->args.values = s->values;
  return arena.used;
}

static int64_t bytes(cueig_gpu *gpu, const cueig_problem *problem, int64_t count) {
  (void)gpu;
  cueig_wrap wrap;
  cueig_two_stage s;
  // One member alone is laid out for speed, and may take more than two.
  return cueig_max(lay_out(&wrap, &s, problem, count, NULL), lay_out(&wrap, &s, problem, 1, NULL));
}

static void solve(cueig_gpu *gpu, const cueig_problem *problem, const cueig_members *members,
                  void *scratch) {
  cueig_wrap wrap;
  cueig_two_stage s;
  (void)lay_out(&wrap, &s, problem, members->count, scratch);
  s.gpu = gpu;
  if (problem->bandwidth) s.bandwidth = problem->bandwidth;
  cueig_wrap_admit(gpu, &wrap, members);
  cueig_two_stage_values(&s);
  if (members->vectors) cueig_two_stage_vectors(&s, members->first, cueig_selected(problem));
  cueig_wrap_deliver(gpu, &wrap);
}

const cueig_piece_engine cueig_two_stage_batched_engine = {
    CUEIG_ALGORITHM_TWO_STAGE, .is_uniform = false, fits, capacity, bytes, solve};
