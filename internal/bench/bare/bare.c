// clang-format off
//go:build cgo
//  clang-format on

#include "bare.h"

enum { NO_LIMIT = 0 };

static void upload(cueig_gpu *gpu, void *dst, const void *src, int64_t bytes) {
  cueig_gpu_upload(gpu, dst, src, bytes, 1, bytes);
}

// ---- cuSOLVER ----

static const cueig_scalar *value_scalar(const cueig_bare_eigen *e) {
  return cueig_scalar_with(false, cueig_scalar_of(e->type)->is_single);
}

static int64_t column_bytes(const cueig_bare_eigen *e) {
  return e->n * cueig_scalar_of(e->type)->bytes;
}

static int64_t input_columns(const cueig_bare_eigen *e) { return e->has_metric ? 2 * e->n : e->n; }

static double *metric_after(void *matrix, const cueig_bare_eigen *e) { return (double *)matrix + e->n * e->n; }

// The arguments that a solve shares with the query for its workspace.
typedef struct call {
  int job, type, value_type;
  double unused_bound;
  int64_t found;
} call;

static call call_for(const cueig_bare_eigen *e) {
  return (call){.job = e->vectors ? NV_CUSOLVER_EIG_MODE_VECTOR : NV_CUSOLVER_EIG_MODE_NOVECTOR,
                .type = cueig_cusolver_type(cueig_scalar_of(e->type)),
                .value_type = cueig_cusolver_type(value_scalar(e))};
}

static void query_workspace(cueig_gpu *gpu, cueig_bare_eigen *e) {
  call c = call_for(e);
  if (e->has_metric) {
    const int n = (int)e->n;
    int elements = 0;
    CUEIG_CUSOLVER(gpu, cusolverDnDsygvd_bufferSize, gpu->solver, NV_CUSOLVER_EIG_TYPE_1, c.job, NV_CUBLAS_FILL_MODE_LOWER, n, NULL, n, NULL, n, NULL, &elements);
    e->device_bytes = (size_t)elements * sizeof(double);
  } else if (e->lowest) {
    CUEIG_CUSOLVER(gpu, cusolverDnXsyevdx_bufferSize, gpu->solver, gpu->solver_params, c.job,
                   NV_CUSOLVER_EIG_RANGE_I, NV_CUBLAS_FILL_MODE_LOWER, e->n, c.type, NULL, e->n,
                   &c.unused_bound, &c.unused_bound, 1, e->lowest, &c.found, c.value_type, NULL,
                   c.type, &e->device_bytes, &e->host_bytes);
  } else {
    CUEIG_CUSOLVER(gpu, cusolverDnXsyevd_bufferSize, gpu->solver, gpu->solver_params, c.job,
                   NV_CUBLAS_FILL_MODE_LOWER, e->n, c.type, NULL, e->n, c.value_type, NULL, c.type,
                   &e->device_bytes, &e->host_bytes);
  }
}

static int64_t lay_out(cueig_bare_eigen *e, void *base) {
  cueig_arena arena = {base, 0};
  e->input = cueig_take(&arena, input_columns(e), column_bytes(e));
  e->a = cueig_take(&arena, input_columns(e), column_bytes(e));
  e->values = cueig_take(&arena, e->n, value_scalar(e)->bytes);
  e->info = cueig_take(&arena, 1, sizeof *e->info);
  e->work = cueig_take(&arena, (int64_t)e->device_bytes, 1);
  return arena.used;
}

// CUSOLVERDN_SYEVD, which came with cuSOLVER 12.3.4. Its algorithms 1 and 2 have that many stages.
enum { SYEVD = 4, FIRST_VERSION_WITH_STAGES = 12304 };

bool cueig_bare_offers_stages(const cueig_gpu *gpu) {
  return gpu->card.cusolver_version >= FIRST_VERSION_WITH_STAGES;
}

cueig_status cueig_bare_prepare(cueig_gpu *gpu, cueig_bare_eigen *e, const void *matrix, const void *metric,
                                cueig_error *error) {
  cueig_gpu_enter(gpu, error);
  cueig_cusolver_prepare(gpu);
  if (cueig_bare_offers_stages(gpu))
    CUEIG_CUSOLVER(gpu, cusolverDnSetAdvOptions, gpu->solver_params, SYEVD, e->stages);
  query_workspace(gpu, e);
  lay_out(e, cueig_gpu_reserve(gpu, NO_LIMIT, lay_out(e, NULL)));
  upload(gpu, e->input, matrix, e->n * column_bytes(e));
  if (e->has_metric && !gpu->status) upload(gpu, metric_after(e->input, e), metric, e->n * column_bytes(e));
  return cueig_gpu_leave(gpu);
}

cueig_status cueig_bare_restore(cueig_gpu *gpu, const cueig_bare_eigen *e, cueig_error *error) {
  cueig_gpu_enter(gpu, error);
  cueig_gpu_copy(gpu, e->a, e->input, input_columns(e) * column_bytes(e));
  return cueig_gpu_leave(gpu);
}

cueig_status cueig_bare_solve(cueig_gpu *gpu, const cueig_bare_eigen *e, void *host_work,
                              cueig_error *error) {
  call c = call_for(e);
  cueig_gpu_enter(gpu, error);
  if (e->has_metric) {
    const int n = (int)e->n;
    CUEIG_CUSOLVER(gpu, cusolverDnDsygvd, gpu->solver, NV_CUSOLVER_EIG_TYPE_1, c.job, NV_CUBLAS_FILL_MODE_LOWER, n, e->a, n, metric_after(e->a, e), n, e->values, e->work, (int)(e->device_bytes / sizeof(double)), e->info);
  } else if (e->lowest) {
    CUEIG_CUSOLVER(gpu, cusolverDnXsyevdx, gpu->solver, gpu->solver_params, c.job,
                   NV_CUSOLVER_EIG_RANGE_I, NV_CUBLAS_FILL_MODE_LOWER, e->n, c.type, e->a, e->n,
                   &c.unused_bound, &c.unused_bound, 1, e->lowest, &c.found, c.value_type,
                   e->values, c.type, e->work, e->device_bytes, host_work, e->host_bytes, e->info);
  } else {
    CUEIG_CUSOLVER(gpu, cusolverDnXsyevd, gpu->solver, gpu->solver_params, c.job,
                   NV_CUBLAS_FILL_MODE_LOWER, e->n, c.type, e->a, e->n, c.value_type, e->values,
                   c.type, e->work, e->device_bytes, host_work, e->host_bytes, e->info);
  }
  return cueig_gpu_leave(gpu);
}

cueig_status cueig_bare_fetch(cueig_gpu *gpu, const cueig_bare_eigen *e, int64_t count,
                              void *values, void *vectors, cueig_error *error) {
  int info = 0;
  cueig_gpu_enter(gpu, error);
  cueig_gpu_download(gpu, &info, e->info, sizeof info);
  if (!gpu->status && info != 0) {
    gpu->status = cueig_fail(error, CUEIG_ERROR_NO_CONVERGENCE, "cuSOLVER gave info = %d", info);
  }
  cueig_gpu_download(gpu, values, e->values, count * value_scalar(e)->bytes);
  if (vectors) cueig_gpu_download(gpu, vectors, e->a, count * column_bytes(e));
  return cueig_gpu_leave(gpu);
}

// ---- The runtime ----

cueig_status cueig_bare_copy(cueig_gpu *gpu, int64_t bytes, cueig_error *error) {
  const int64_t half = cueig_round_up(bytes, 256);
  cueig_gpu_enter(gpu, error);
  char *from = cueig_gpu_reserve(gpu, NO_LIMIT, 2 * half);
  if (from) cueig_gpu_copy(gpu, from + half, from, bytes);
  return cueig_gpu_leave(gpu);
}

// ---- cuBLAS ----

// The product judges the solvers, so it does not go through their cueig_multiply.
cueig_status cueig_bare_product(cueig_gpu *gpu, cueig_type type, bool adjoint, int m, int n, int k,
                                const void *a, const void *b, void *c, cueig_error *error) {
  const cueig_scalar *scalar = cueig_scalar_of(type);
  const int64_t a_bytes = scalar->bytes * m * k, b_bytes = scalar->bytes * k * n;
  const int64_t c_bytes = scalar->bytes * m * n;
  const int64_t b_at = cueig_round_up(a_bytes, 256), c_at = b_at + cueig_round_up(b_bytes, 256);
  _Alignas(16) const double one[2] = {1, 0}, zero[2] = {0, 0};

  cueig_gpu_enter(gpu, error);
  cueig_cublas_prepare(gpu, scalar);
  char *base = cueig_gpu_reserve(gpu, NO_LIMIT, c_at + c_bytes);
  if (!base) return cueig_gpu_leave(gpu);

  upload(gpu, base, a, a_bytes);
  upload(gpu, base + b_at, b, b_bytes);
  const int op = adjoint ? NV_CUBLAS_OP_C : NV_CUBLAS_OP_N, lda = adjoint ? k : m;
  if (scalar->is_complex) {
    CUEIG_CUBLAS(gpu, cublasZgemm_v2, gpu->blas, op, NV_CUBLAS_OP_N, m, n, k, one, base, lda,
                 base + b_at, k, zero, base + c_at, m);
  } else {
    CUEIG_CUBLAS(gpu, cublasDgemm_v2, gpu->blas, op, NV_CUBLAS_OP_N, m, n, k, one, base, lda,
                 base + b_at, k, zero, base + c_at, m);
  }
  cueig_gpu_download(gpu, c, base + c_at, c_bytes);
  return cueig_gpu_leave(gpu);
}
