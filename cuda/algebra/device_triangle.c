// Triangles on the GPU. One large one goes to cuSOLVER and cuBLAS, and the rest to our own steps.
#include <stdlib.h>

#include "algebra/table.h"
#include "gpu/gpu.h"

// From this order, ours would spend its time starting kernels for a single member.
enum { LIBRARY_ORDER = 129 };

static bool suits_library(cueig_view l) { return l.count == 1 && l.rows >= LIBRARY_ORDER; }

typedef struct potrf {
  int *stopped;
  void *work;
  size_t device_bytes, host_bytes;
} potrf;

static int64_t lay_out(cueig_gpu *gpu, potrf *p, cueig_view a, void *scratch) {
  *p = (potrf){0};
  if (gpu && suits_library(a)) {
    const int type = cueig_cusolver_type(a.scalar);
    cueig_cusolver_prepare(gpu);
    CUEIG_CUSOLVER(gpu, cusolverDnXpotrf_bufferSize, gpu->solver, gpu->solver_params,
                   NV_CUBLAS_FILL_MODE_LOWER, a.rows, type, NULL, a.stride, type, &p->device_bytes,
                   &p->host_bytes);
  }
  cueig_arena arena = {scratch, 0};
  p->stopped = cueig_take(&arena, 1, sizeof *p->stopped);
  p->work = cueig_take(&arena, (int64_t)p->device_bytes, 1);
  return arena.used;
}

int64_t cueig_factor_bytes(const cueig_algebra *algebra, const cueig_scalar *scalar, int64_t n) {
  potrf p;
  return lay_out(algebra->gpu, &p, cueig_matrix(NULL, scalar, n, n), NULL);
}

void cueig_device_factor(const cueig_algebra *algebra, cueig_view a, void *scratch) {
  cueig_gpu *gpu = algebra->gpu;
  potrf p;
  cueig_gpu_zero(gpu, scratch, lay_out(gpu, &p, a, scratch));
  if (!suits_library(a)) {
    cueig_own_factor(algebra, a);
    return;
  }
  const size_t host_bytes = p.host_bytes + 1;  // so that NULL is a failure
  void *host_work = malloc(host_bytes);
  if (!host_work && !gpu->status)
    gpu->status = cueig_fail_memory(gpu->error, "on the host", (int64_t)host_bytes, 0);
  const int type = cueig_cusolver_type(a.scalar);
  CUEIG_CUSOLVER(gpu, cusolverDnXpotrf, gpu->solver, gpu->solver_params, NV_CUBLAS_FILL_MODE_LOWER,
                 a.rows, type, a.data, a.stride, type, p.work, p.device_bytes, host_work,
                 p.host_bytes, p.stopped);
  if (p.host_bytes > 0) (void)cueig_gpu_wait(gpu);
  free(host_work);
}

void cueig_device_divide(const cueig_algebra *algebra, cueig_view x, cueig_view l) {
  if (!suits_library(l)) {
    cueig_own_divide(algebra, x, l);
    return;
  }
  cueig_gpu *gpu = algebra->gpu;
  cueig_cublas_prepare(gpu, x.scalar);
  if (gpu->status) return;
  // inv(L) X' is the adjoint of X inv(L').
  const cueig_factor one = cueig_factor_of(x.scalar, 1);
  const int code = (x.scalar->is_complex ? cueig_nv.cublasZtrsm_v2 : cueig_nv.cublasDtrsm_v2)(
      gpu->blas, x.adjoint ? NV_CUBLAS_SIDE_RIGHT : NV_CUBLAS_SIDE_LEFT, NV_CUBLAS_FILL_MODE_LOWER,
      l.adjoint != x.adjoint ? NV_CUBLAS_OP_C : NV_CUBLAS_OP_N, NV_CUBLAS_DIAG_NON_UNIT,
      (int)x.rows, (int)x.cols, &one, l.data, (int)l.stride, x.data, (int)x.stride);
  cueig_gpu_check_library(gpu, "cuBLAS's trsm", code, NV_CUBLAS_STATUS_ALLOC_FAILED);
}
