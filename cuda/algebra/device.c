// The GPU's operations: cuBLAS multiplies, and a kernel of ours adds.
#include "algebra/table.h"
#include "gpu/gpu.h"
#include "kernels/common/args.h"
#include "kernels/common/images.h"

// From here cublasZgemm3m is a tenth quicker than cublasZgemm.
enum { LEAST_SIDE_BY_THREE = 512 };

static cueig_kernel vector_add = {&cueig_image_vector_add, "vector_add", CUEIG_ADD_THREADS};

static int operation(cueig_view view) { return view.adjoint ? NV_CUBLAS_OP_C : NV_CUBLAS_OP_N; }

static void multiply(const cueig_algebra *algebra, const cueig_product *p) {
  cueig_gpu *gpu = algebra->gpu;
  cueig_cublas_prepare(gpu, p->c.scalar);
  if (gpu->status) return;
  if (cueig_suits_halves(algebra, p)) {
    cueig_multiply_halves(algebra, p);
    return;
  }
  const struct {
    int(*one) CUEIG_GEMM_PARAMETERS;
    int(*many) CUEIG_GEMM_STRIDED_PARAMETERS;
  } gemms[] = {
      [CUEIG_FLOAT32] = {cueig_nv.cublasSgemm_v2, cueig_nv.cublasSgemmStridedBatched},
      [CUEIG_FLOAT64] = {cueig_nv.cublasDgemm_v2, cueig_nv.cublasDgemmStridedBatched},
      [CUEIG_COMPLEX64] = {cueig_nv.cublasCgemm_v2, cueig_nv.cublasCgemmStridedBatched},
      [CUEIG_COMPLEX128] = {cueig_nv.cublasZgemm_v2, cueig_nv.cublasZgemmStridedBatched},
  };
  const cueig_view a = p->a, b = p->b, c = p->c;
  const cueig_factor alpha = cueig_factor_of(c.scalar, p->alpha);
  const cueig_factor beta = cueig_factor_of(c.scalar, p->beta);
  const int m = (int)c.rows, n = (int)c.cols, k = (int)cueig_width(a);
  int code;
  if (c.count == 1) {
    const bool by_three = algebra->normwise && c.scalar->type == CUEIG_COMPLEX128 &&
                          cueig_min(cueig_min(m, n), k) >= LEAST_SIDE_BY_THREE;
    code = (by_three ? cueig_nv.cublasZgemm3m : gemms[c.scalar->type].one)(
        gpu->blas, operation(a), operation(b), m, n, k, &alpha, a.data, (int)a.stride, b.data,
        (int)b.stride, &beta, c.data, (int)c.stride);
  } else {
    code = gemms[c.scalar->type].many(gpu->blas, operation(a), operation(b), m, n, k, &alpha,
                                      a.data, (int)a.stride, a.step, b.data, (int)b.stride, b.step,
                                      &beta, c.data, (int)c.stride, c.step, (int)c.count);
  }
  cueig_gpu_check_library(gpu, "cuBLAS's gemm", code, NV_CUBLAS_STATUS_ALLOC_FAILED);
}

static void copy(const cueig_algebra *algebra, cueig_view to, cueig_view from) {
  const size_t bytes = (size_t)to.scalar->bytes;
  CUEIG_CUDA(algebra->gpu, cudaMemcpy2DAsync, to.data, (size_t)to.stride * bytes, from.data,
             (size_t)from.stride * bytes, (size_t)to.rows * bytes, (size_t)to.cols,
             NV_cudaMemcpyDefault, algebra->gpu->stream);
}

static void add(const cueig_algebra *algebra, const cueig_scalar *scalar, void *sum, const void *a,
                const void *b, int64_t length) {
  const int64_t blocks =
      cueig_ceil_div(length * scalar->bytes, (int64_t)CUEIG_ADD_THREADS * CUEIG_ADD_BYTES);
  if (scalar->is_complex) {
    scalar = cueig_scalar_with(false, scalar->is_single);
    length *= 2;
  }
  cueig_launch(algebra->gpu, &vector_add, scalar, (cueig_grid){blocks},
               &(cueig_add_args){sum, a, b, length});
}

static void upload(const cueig_algebra *algebra, void *to, const void *from, int64_t bytes) {
  cueig_gpu_upload(algebra->gpu, to, from, bytes, 1, bytes);
}

static void download(const cueig_algebra *algebra, void *to, const void *from, int64_t bytes) {
  cueig_gpu_download(algebra->gpu, to, from, bytes);
}

cueig_algebra cueig_algebra_on_gpu(cueig_gpu *gpu) {
  static const cueig_operations operations = {
      multiply,         copy, add, upload, download, cueig_device_factor, cueig_device_divide,
      cueig_step_on_gpu};
  return (cueig_algebra){&operations, &gpu->status, gpu->error, gpu};
}
