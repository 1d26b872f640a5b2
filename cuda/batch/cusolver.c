// A piece of a batch by cusolverDnXsyevBatched.
#include <stdlib.h>

#include "batch/wrap.h"

// cuSOLVER counts a call's entries in 31 bits, and is reported to fail from about 32,000 members.
static int64_t capacity(int64_t n) { return cueig_max(cueig_min(INT32_MAX / (n * n), 16384), 1); }

typedef struct call {
  int job, type, value_type;
  size_t device_bytes, host_bytes;
  cueig_wrap wrap;
  void *values, *work;
} call;

static int64_t lay_out(cueig_gpu *gpu, call *c, const cueig_problem *problem, int64_t count,
                       void *scratch) {
  const cueig_scalar *scalar = problem->scalar, *real = cueig_scalar_with(false, scalar->is_single);
  const int64_t n = problem->n;
  *c = (call){
      problem->options.values_only ? NV_CUSOLVER_EIG_MODE_NOVECTOR : NV_CUSOLVER_EIG_MODE_VECTOR,
      cueig_cusolver_type(scalar), cueig_cusolver_type(real)};
  if (gpu) {
    cueig_cusolver_prepare(gpu);
    CUEIG_CUSOLVER(gpu, cusolverDnXsyevBatched_bufferSize, gpu->solver, gpu->solver_params, c->job,
                   NV_CUBLAS_FILL_MODE_LOWER, n, c->type, NULL, n, c->value_type, NULL, c->type,
                   &c->device_bytes, &c->host_bytes, count);
  }
  cueig_arena arena = {scratch, 0};
  c->wrap = cueig_wrap_take(&arena, problem, count, n);
  c->wrap.args.dithers = true;
  c->wrap.args.values = c->values = cueig_take(&arena, count * n, real->bytes);
  c->wrap.args.values_are_single = scalar->is_single;
  c->work = cueig_take(&arena, (int64_t)c->device_bytes, 1);
  return arena.used;
}

static int64_t bytes(cueig_gpu *gpu, const cueig_problem *problem, int64_t count) {
  call c;
  return lay_out(gpu, &c, problem, count, NULL);
}

static void solve(cueig_gpu *gpu, const cueig_problem *problem, const cueig_members *members,
                  void *scratch) {
  const int64_t n = problem->n, count = members->count;
  call c;
  (void)lay_out(gpu, &c, problem, count, scratch);
  if (gpu->status) return;
  void *host_work = malloc(c.host_bytes + 1);
  if (!host_work) {
    gpu->status = cueig_fail_memory(gpu->error, "on the host", (int64_t)c.host_bytes + 1, 0);
    return;
  }
  cueig_wrap_admit(gpu, &c.wrap, members);
  if (cueig_cusolver_is_old(gpu)) cueig_gpu_zero(gpu, c.work, (int64_t)c.device_bytes);
  CUEIG_CUSOLVER(gpu, cusolverDnXsyevBatched, gpu->solver, gpu->solver_params, c.job,
                 NV_CUBLAS_FILL_MODE_LOWER, n, c.type, c.wrap.matrices.data, n, c.value_type,
                 c.values, c.type, c.work, c.device_bytes, host_work, c.host_bytes,
                 c.wrap.args.failed, count);
  cueig_wrap_deliver(gpu, &c.wrap);
  (void)cueig_gpu_wait(gpu);
  free(host_work);
}

static bool fits(const cueig_card *card, const cueig_problem *problem) {
  (void)card, (void)problem;
  return true;
}

const cueig_piece_engine cueig_cusolver_batched_engine = {
    CUEIG_ALGORITHM_CUSOLVER, .is_uniform = false, fits, capacity, bytes, solve};
