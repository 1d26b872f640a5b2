// The two-stage solver as an engine for one block of a matrix.
#include "dense/two_stage/engine.h"

#include "dense/two_stage/solve.h"

static bool fits(const cueig_machine *machine, const cueig_problem *problem, const char **why) {
  (void)problem;
  *why = "this card cannot run the two-stage solver's kernels";
  return cueig_two_stage_runs_on(machine->card);
}

static int64_t bytes_for(cueig_shape shape, cueig_aim aim) {
  cueig_arena arena = {0};
  (void)cueig_two_stage_take(&arena, shape, aim);
  return arena.used;
}

static int64_t flock_bytes(const cueig_scalar *scalar, int64_t n, int64_t count, bool vectors) {
  return bytes_for((cueig_shape){scalar, n, count}, vectors ? CUEIG_AIM_VECTORS : CUEIG_AIM_VALUES);
}

static int64_t bytes(cueig_gpu *gpu, const cueig_scalar *scalar, int64_t n, bool vectors) {
  (void)gpu;
  return flock_bytes(scalar, n, 1, vectors);
}

static cueig_aim aim_of(const cueig_options *options) {
  if (options->values_only) return CUEIG_AIM_VALUES;
  return options->range == CUEIG_RANGE_ALL && !options->memory_limit ? CUEIG_AIM_ALL_QUICKLY
                                                                     : CUEIG_AIM_VECTORS;
}

static int64_t ample_bytes(const cueig_scalar *scalar, const cueig_problem *problem) {
  return bytes_for((cueig_shape){scalar, problem->n, 1}, aim_of(&problem->options));
}

// Returns the range of the vectors that are wanted.
static cueig_block take_values(const cueig_task *task, const double *values) {
  const cueig_flock *flock = task->flock;
  cueig_gpu_download(task->gpu, flock ? flock->values : task->spectrum->values + task->block->start,
                     values, task->a.count * task->a.rows * (int64_t)sizeof *values);
  if (task->gpu->status) return (cueig_block){0};
  if (flock) return cueig_flock_narrow(task);
  cueig_spectrum_narrow(task->spectrum, task->problem, task->block);
  return *task->block;
}

static cueig_status solve(const cueig_task *task) {
  const bool vectors = !task->problem->options.values_only;
  cueig_gpu *gpu = task->gpu;
  const cueig_shape shape = {task->a.scalar, task->a.rows, task->a.count};
  cueig_aim aim = aim_of(&task->problem->options);
  if (bytes_for(shape, aim) > task->scratch_bytes) aim = CUEIG_AIM_VECTORS;
  cueig_two_stage s = cueig_two_stage_take(&(cueig_arena){task->scratch, 0}, shape, aim);
  s.gpu = gpu;
  s.a = task->a;
  s.bandwidth = task->bandwidth;
  s.salt = task->salt;
  s.meter = task->meter;
  if (task->flock) s.t.sizes = task->flock->sizes;

  cueig_two_stage_values(&s);
  // A subset waits for the values to say which vectors it wants.
  const bool wants_all = task->problem->options.range == CUEIG_RANGE_ALL;
  if (vectors && wants_all) cueig_two_stage_vectors(&s, 0, shape.n);
  const cueig_block wanted = take_values(task, s.values);
  if (vectors && !wants_all) cueig_two_stage_vectors(&s, wanted.first, wanted.count);
  return gpu->status;
}

const cueig_engine cueig_two_stage_engine = {"the two-stage solver",
                                             CUEIG_ALGORITHM_TWO_STAGE,
                                             CUEIG_BACKEND_GPU,
                                             .widens = false,
                                             fits,
                                             bytes,
                                             solve,
                                             flock_bytes,
                                             ample_bytes};
