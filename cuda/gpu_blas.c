// Matrix products, by cuBLAS.
#include "gpu.h"

static void *blas(cueig_gpu *gpu) {
  if (gpu->blas) return gpu->blas;
  if (!cueig_gpu_has_room_for(gpu, "cuBLAS")) return NULL;
  void *handle = NULL;
  CUEIG_CUBLAS(gpu, cublasCreate_v2, &handle);
  if (gpu->status) return NULL;
  CUEIG_CUBLAS(gpu, cublasSetStream_v2, handle, gpu->stream);
  if (gpu->status) {
    (void)cueig_nv.cublasDestroy_v2(handle);
    return NULL;
  }
  return gpu->blas = handle;
}

static int operation(cueig_view view) { return view.adjoint ? NV_CUBLAS_OP_C : NV_CUBLAS_OP_N; }

void cueig_gemm_batch(cueig_gpu *gpu, int64_t count, int64_t m, int64_t n, int64_t k, double alpha,
                      cueig_view a, cueig_view b, double beta, cueig_view c) {
  if (count == 0 || m == 0 || n == 0) return;
  void *handle = blas(gpu);
  if (gpu->status) return;
  // Each factor reads as a real or as a complex number.
  _Alignas(16) const double alphas[2] = {alpha, 0}, betas[2] = {beta, 0};
  const bool is_complex = c.scalar->is_complex;
  const int code =
      count == 1
          ? (is_complex ? cueig_nv.cublasZgemm_v2 : cueig_nv.cublasDgemm_v2)(
                handle, operation(a), operation(b), (int)m, (int)n, (int)k, alphas, a.data,
                (int)a.ld, b.data, (int)b.ld, betas, c.data, (int)c.ld)
          : (is_complex ? cueig_nv.cublasZgemmStridedBatched : cueig_nv.cublasDgemmStridedBatched)(
                handle, operation(a), operation(b), (int)m, (int)n, (int)k, alphas, a.data,
                (int)a.ld, a.step, b.data, (int)b.ld, b.step, betas, c.data, (int)c.ld, c.step,
                (int)count);
  cueig_gpu_check_library(gpu, "cuBLAS's gemm", code, NV_CUBLAS_STATUS_ALLOC_FAILED);
}

void cueig_gemm(cueig_gpu *gpu, int64_t m, int64_t n, int64_t k, double alpha, cueig_view a,
                cueig_view b, double beta, cueig_view c) {
  cueig_gemm_batch(gpu, 1, m, n, k, alpha, a, b, beta, c);
}

void cueig_gpu_copy_view(cueig_gpu *gpu, int64_t rows, int64_t cols, cueig_view from,
                         cueig_view to) {
  if (rows == 0 || cols == 0) return;
  const size_t bytes = (size_t)to.scalar->bytes;
  CUEIG_CUDA(gpu, cudaMemcpy2DAsync, to.data, (size_t)to.ld * bytes, from.data,
             (size_t)from.ld * bytes, (size_t)rows * bytes, (size_t)cols, NV_cudaMemcpyDefault,
             gpu->stream);
}
