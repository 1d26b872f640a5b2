// The workspace of a solve.
#include "dense/device/steps.h"

static int64_t lay_out(cueig_device_solve *s, void *base) {
  const int64_t n = s->problem->n;
  cueig_arena arena = {base, 0};
  s->findings = cueig_take(&arena, 1, sizeof *s->findings);
  s->order = cueig_take(&arena, n, sizeof *s->order);
  s->values = cueig_take(&arena, n, sizeof *s->values);
  s->spans = cueig_take(&arena, n, sizeof *s->spans);
  s->audit = cueig_audit_take(&arena, s->problem, s->working, 1);
  s->storage = cueig_take(&arena, cueig_round_up(n, CUEIG_TILE) * n, s->working->bytes);
  s->scratch = cueig_take(&arena, s->scratch_bytes, 1);
  return arena.used;
}

static int64_t measure(cueig_device_solve *s, const cueig_engine *engine, bool resident) {
  const cueig_problem *problem = s->problem;
  const int64_t n = problem->n;
  s->scratch_bytes = engine->bytes(s->gpu, s->working, n, !problem->options.values_only);
  if (engine->ample_bytes)
    s->scratch_bytes = cueig_max(s->scratch_bytes, engine->ample_bytes(s->working, problem));
  // Room for the upload, or for vectors that wait to be fetched.
  if (!resident || !problem->options.values_only)
    s->scratch_bytes = cueig_max(s->scratch_bytes, n * n * problem->scalar->bytes);
  return lay_out(s, NULL);
}

int64_t cueig_device_bytes(cueig_gpu *gpu, const cueig_engine *engine, const cueig_problem *problem,
                           bool resident) {
  cueig_device_solve s = {gpu, .problem = problem,
                          .working = cueig_working_type(engine, problem->scalar)};
  return measure(&s, engine, resident);
}

void cueig_device_reserve(cueig_device_solve *s, cueig_room *on_host) {
  cueig_gpu *gpu = s->gpu;
  const int64_t bytes = measure(s, s->attempt.engine, s->job->resident);
  lay_out(s, cueig_gpu_reserve(gpu, s->problem->options.memory_limit, bytes));
  if (gpu->status) return;
  gpu->status =
      cueig_room_reserve(on_host, 0, s->problem->n * (int64_t)sizeof(cueig_span), gpu->error);
  s->host_spans = (cueig_span *)on_host->start;
}
