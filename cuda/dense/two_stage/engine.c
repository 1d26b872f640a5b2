// The two-stage solver as an engine for one block of a matrix.
#include "dense/two_stage/engine.h"

#include "dense/two_stage/solve.h"

static bool fits(const cueig_machine *machine, const cueig_problem *problem, const char **why) {
  (void)problem;
  *why = "this card cannot run the two-stage solver's kernels";
  return cueig_two_stage_runs_on(machine->card);
}

static int64_t flock_bytes(const cueig_scalar *scalar, int64_t n, int64_t count, bool vectors) {
  cueig_arena arena = {0};
  (void)cueig_two_stage_take(&arena, (cueig_shape){scalar, n, count}, vectors);
  return arena.used;
}

static int64_t bytes(cueig_gpu *gpu, const cueig_scalar *scalar, int64_t n, bool vectors) {
  (void)gpu;
  return cueig_max(flock_bytes(scalar, n, 1, vectors),
                   flock_bytes(scalar, cueig_min(n, CUEIG_BASIS_ORDER), 1, vectors));
}

static cueig_status solve(const cueig_task *task) {
  const bool vectors = !task->problem->options.values_only;
  cueig_block *block = task->block;
  cueig_gpu *gpu = task->gpu;
  cueig_two_stage s =
      cueig_two_stage_take(&(cueig_arena){task->scratch, 0},
                           (cueig_shape){task->a.scalar, block->size, task->a.count}, vectors);
  s.gpu = gpu;
  s.a = task->a;
  s.bandwidth = task->bandwidth;
  s.salt = task->salt;
  s.meter = task->meter;
  s.wants_all = task->problem->options.range == CUEIG_RANGE_ALL;
  if (task->flock) s.t.sizes = task->flock->sizes;

  cueig_two_stage_values(&s);
  const cueig_flock *flock = task->flock;
  cueig_gpu_download(gpu, flock ? flock->values : task->spectrum->values + block->start, s.values,
                     task->a.count * block->size * (int64_t)sizeof *s.values);
  if (gpu->status) return gpu->status;
  if (!flock) cueig_spectrum_narrow(task->spectrum, task->problem, block);
  const cueig_block wanted = flock ? cueig_flock_narrow(task) : *block;
  if (vectors) cueig_two_stage_vectors(&s, wanted.first, wanted.count);
  return gpu->status;
}

const cueig_engine cueig_two_stage_engine = {"the two-stage solver",
                                             CUEIG_ALGORITHM_TWO_STAGE,
                                             CUEIG_BACKEND_GPU,
                                             .widens = false,
                                             fits,
                                             bytes,
                                             solve,
                                             flock_bytes};
