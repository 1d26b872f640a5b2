// cuBLAS's and cuSOLVER's functions, by OpenBLAS.
#include <algorithm>
#include <complex>
#include <cstdint>
#include <cstring>
#include <vector>

#include "../../cuda/gpu/nvidia.h"
#include "emulator.h"

using namespace emulator;

using Gemm = void(const char *, const char *, const int *, const int *, const int *, const void *,
                  const void *, const int *, const void *, const int *, const void *, void *,
                  const int *);
using Syevd = void(const char *, const char *, const int *, void *, const int *, void *, void *,
                   const int *, int *, const int *, int *);
using Heevd = void(const char *, const char *, const int *, void *, const int *, void *, void *,
                   const int *, void *, const int *, int *, const int *, int *);
using Trsm = void(const char *, const char *, const char *, const char *, const int *, const int *,
                  const void *, const void *, const int *, void *, const int *);
using Potrf = void(const char *, const int *, void *, const int *, int *);
extern "C" {
Trsm dtrsm_, ztrsm_;
Potrf dpotrf_, zpotrf_;
void dsygvd_(const int *, const char *, const char *, const int *, double *, const int *, double *,
             const int *, double *, double *, const int *, int *, const int *, int *);
Gemm sgemm_, dgemm_, cgemm_, zgemm_;
Syevd ssyevd_, dsyevd_;
Heevd cheevd_, zheevd_;
}

namespace {

constexpr int CUSOLVER_INVALID_VALUE = 3;

// Handles are allocated, so that a leak checker sees one that is never destroyed.
int create(void **handle) {
  *handle = new char;
  return 0;
}

int destroy(void *handle) {
  delete static_cast<char *>(handle);
  return 0;
}

void require_matrix(const char *what, const void *data, int64_t rows, int64_t columns, int64_t ld,
                    size_t element_bytes) {
  if (rows < 0 || columns < 0 || ld < std::max<int64_t>(rows, 1)) {
    fail("%s is %ld x %ld, with a leading dimension of %ld", what, rows, columns, ld);
  }
  if (rows == 0 || columns == 0) return;
  if (uintptr_t(data) % element_bytes) fail("%s is misaligned, at %p", what, data);
  require_on_device(what, data, ((columns - 1) * ld + rows) * element_bytes);
}

template <class T>
int gemm(Gemm *multiply, int op_a, int op_b, int m, int n, int k, const T *alpha, const T *a,
         int lda, long long step_a, const T *b, int ldb, long long step_b, const T *beta, T *c,
         int ldc, long long step_c, int count) {
  if (count < 0) fail("a batch of %d products", count);
  for (int i = 0; i < count; i++, a += step_a, b += step_b, c += step_c) {
    require_matrix("gemm's A", a, op_a ? k : m, op_a ? m : k, lda, sizeof(T));
    require_matrix("gemm's B", b, op_b ? n : k, op_b ? k : n, ldb, sizeof(T));
    require_matrix("gemm's C", c, m, n, ldc, sizeof(T));
    if (m && n && k && (c == a || c == b)) fail("gemm's C is also one of its factors");
    multiply(&"NTC"[op_a], &"NTC"[op_b], &m, &n, &k, alpha, a, &lda, b, &ldb, beta, c, &ldc);
  }
  return 0;
}

size_t bytes_of(int type) { return type == NV_CUDA_R_32F ? 4 : type == NV_CUDA_C_64F ? 16 : 8; }

int real_type(int type) {
  return type == NV_CUDA_R_32F || type == NV_CUDA_C_32F ? NV_CUDA_R_32F : NV_CUDA_R_64F;
}

int lapack_syevd(int job, int fill, int n, int type, void *a, int lda, void *w) {
  const char *jobz = job == NV_CUSOLVER_EIG_MODE_VECTOR ? "V" : "N";
  const char *uplo = fill == NV_CUBLAS_FILL_MODE_LOWER ? "L" : "U";
  const int length = 2 * n * n + 70 * n + 3;  // enough for each of the three workspaces
  std::vector<std::complex<double>> work(length);
  std::vector<double> reals(length);
  std::vector<int> integers(length);
  int info = 0;
  if (type == real_type(type)) {
    (type == NV_CUDA_R_32F ? ssyevd_ : dsyevd_)(jobz, uplo, &n, a, &lda, w, reals.data(), &length,
                                                integers.data(), &length, &info);
  } else {
    (type == NV_CUDA_C_32F ? cheevd_ : zheevd_)(jobz, uplo, &n, a, &lda, w, work.data(), &length,
                                                reals.data(), &length, integers.data(), &length,
                                                &info);
  }
  return info;
}

}  // namespace

// ---- cuBLAS ----

EXPORT int cublasCreate_v2(void **handle) { return create(handle); }
EXPORT int cublasDestroy_v2(void *handle) { return destroy(handle); }
EXPORT int cublasSetStream_v2(void *, void *) { return 0; }
EXPORT int cublasSetMathMode(void *, int) { return 0; }

#define TRSM(letter, T, solve)                                                                     \
  EXPORT int cublas##letter##trsm_v2(void *, int side, int fill, int op, int diagonal, int m,      \
                                     int n, const T *alpha, const T *a, int lda, T *b, int ldb) {  \
    require_matrix("trsm's A", a, side ? n : m, side ? n : m, lda, sizeof(T));                     \
    require_matrix("trsm's B", b, m, n, ldb, sizeof(T));                                           \
    solve(&"LR"[side], &"LU"[fill], &"NTC"[op], &"NU"[diagonal], &m, &n, alpha, a, &lda, b, &ldb); \
    return 0;                                                                                      \
  }

TRSM(D, double, dtrsm_)
TRSM(Z, std::complex<double>, ztrsm_)

#define GEMMS(letter, T, multiply)                                                               \
  EXPORT int cublas##letter##gemm_v2(void *, int op_a, int op_b, int m, int n, int k,            \
                                     const T *alpha, const T *a, int lda, const T *b, int ldb,   \
                                     const T *beta, T *c, int ldc) {                             \
    return gemm(multiply, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1); \
  }                                                                                              \
  EXPORT int cublas##letter##gemmStridedBatched(                                                 \
      void *, int op_a, int op_b, int m, int n, int k, const T *alpha, const T *a, int lda,      \
      long long step_a, const T *b, int ldb, long long step_b, const T *beta, T *c, int ldc,     \
      long long step_c, int count) {                                                             \
    return gemm(multiply, op_a, op_b, m, n, k, alpha, a, lda, step_a, b, ldb, step_b, beta, c,   \
                ldc, step_c, count);                                                             \
  }

GEMMS(S, float, sgemm_)
GEMMS(C, std::complex<float>, cgemm_)
GEMMS(D, double, dgemm_)
GEMMS(Z, std::complex<double>, zgemm_)

EXPORT __attribute__((alias("cublasZgemm_v2"))) decltype(cublasZgemm_v2) cublasZgemm3m;

// Only from float16 to float32. Unlike the tensor cores, it rounds its sums.
EXPORT int cublasGemmEx(void *, int op_a, int op_b, int m, int n, int k, const float *alpha,
                        const _Float16 *a, int a_type, int lda, const _Float16 *b, int b_type,
                        int ldb, const float *beta, float *c, int c_type, int ldc, int compute,
                        int) {
  if (a_type != NV_CUDA_R_16F || b_type != NV_CUDA_R_16F || c_type != NV_CUDA_R_32F ||
      compute != NV_CUBLAS_COMPUTE_32F) {
    fail("cublasGemmEx is not emulated for these types");
  }
  const auto widened = [](const _Float16 *x, int rows, int columns, int ld) {
    require_matrix("gemm's factor", x, rows, columns, ld, sizeof *x);
    std::vector<float> wide(size_t(ld) * (columns - 1) + rows);
    std::copy_n(x, wide.size(), wide.begin());
    return wide;
  };
  const auto left = widened(a, op_a ? k : m, op_a ? m : k, lda);
  const auto right = widened(b, op_b ? n : k, op_b ? k : n, ldb);
  require_matrix("gemm's C", c, m, n, ldc, sizeof *c);
  sgemm_(&"NTC"[op_a], &"NTC"[op_b], &m, &n, &k, alpha, left.data(), &lda, right.data(), &ldb, beta,
         c, &ldc);
  return 0;
}

// ---- cuSOLVER ----

EXPORT int cusolverGetVersion(int *version) {
  *version = 11703;
  return 0;
}

EXPORT int cusolverDnCreate(void **handle) { return create(handle); }
EXPORT int cusolverDnDestroy(void *handle) { return destroy(handle); }
EXPORT int cusolverDnSetStream(void *, void *) { return 0; }
EXPORT int cusolverDnCreateParams(void **params) { return create(params); }
EXPORT int cusolverDnDestroyParams(void *params) { return destroy(params); }
// This version has no choice of algorithm for syevd.
EXPORT int cusolverDnSetAdvOptions(void *, int, int) { return CUSOLVER_INVALID_VALUE; }

EXPORT int cusolverDnXsyevd_bufferSize(void *, void *, int, int, int64_t n, int type, const void *,
                                       int64_t lda, int value_type, const void *, int compute_type,
                                       size_t *device_bytes, size_t *host_bytes) {
  if (n < 0 || lda < std::max<int64_t>(n, 1) || value_type != real_type(type) ||
      compute_type != type) {
    return CUSOLVER_INVALID_VALUE;
  }
  *device_bytes = (2 * n * n + 1024) * bytes_of(type);
  *host_bytes = 64;
  return 0;
}

EXPORT int cusolverDnXsyevd(void *handle, void *params, int job, int fill, int64_t n, int type,
                            void *a, int64_t lda, int value_type, void *w, int compute_type,
                            void *device_work, size_t device_bytes, void *host_work,
                            size_t host_bytes, int *info) {
  size_t device_needs = 0, host_needs = 0;
  if (cusolverDnXsyevd_bufferSize(handle, params, job, fill, n, type, a, lda, value_type, w,
                                  compute_type, &device_needs, &host_needs) ||
      device_bytes < device_needs || host_bytes < host_needs) {
    return CUSOLVER_INVALID_VALUE;
  }
  require_matrix("syevd's A", a, n, n, lda, bytes_of(type));
  require_on_device("syevd's W", w, n * bytes_of(value_type));
  require_on_device("syevd's workspace", device_work, device_bytes);
  require_on_device("syevd's info", info, sizeof *info);
  // Before and after, to spoil any argument that overlaps the workspace.
  memset(device_work, POISON, device_bytes);
  *info = lapack_syevd(job, fill, int(n), type, a, int(lda), w);
  memset(device_work, POISON, device_bytes);
  memset(host_work, POISON, host_bytes);
  return 0;
}

EXPORT int cusolverDnXsyevBatched_bufferSize(void *handle, void *params, int job, int fill,
                                             int64_t n, int type, const void *a, int64_t lda,
                                             int value_type, const void *w, int compute_type,
                                             size_t *device_bytes, size_t *host_bytes,
                                             int64_t count) {
  if (count < 1 || n * lda * count > INT32_MAX) return CUSOLVER_INVALID_VALUE;
  const int code =
      cusolverDnXsyevd_bufferSize(handle, params, job, fill, n, type, a, lda, value_type, w,
                                  compute_type, device_bytes, host_bytes);
  *device_bytes *= count;
  return code;
}

EXPORT int cusolverDnXsyevBatched(void *handle, void *params, int job, int fill, int64_t n,
                                  int type, char *a, int64_t lda, int value_type, char *w,
                                  int compute_type, char *device_work, size_t device_bytes,
                                  void *host_work, size_t host_bytes, int *info, int64_t count) {
  const size_t each = device_bytes / count;
  int code = 0;
  for (int64_t m = 0; m < count && !code; m++) {
    code = cusolverDnXsyevd(handle, params, job, fill, n, type, a + m * n * lda * bytes_of(type),
                            lda, value_type, w + m * n * bytes_of(value_type), compute_type,
                            device_work + m * each, each, host_work, host_bytes, info + m);
  }
  return code;
}

EXPORT int cusolverDnXpotrf_bufferSize(void *, void *, int, int64_t n, int type, const void *,
                                       int64_t lda, int compute_type, size_t *device_bytes,
                                       size_t *host_bytes) {
  if (real_type(type) != NV_CUDA_R_64F) fail("potrf is emulated only in double precision");
  if (n < 0 || lda < std::max<int64_t>(n, 1) || compute_type != type) return CUSOLVER_INVALID_VALUE;
  *device_bytes = 32 * n * bytes_of(type);
  *host_bytes = 0;
  return 0;
}

// cuSOLVER does not say what it leaves in the row at which it stops, so that looks sound here.
EXPORT int cusolverDnXpotrf(void *handle, void *params, int fill, int64_t n, int type, char *a,
                            int64_t lda, int compute_type, void *device_work, size_t device_bytes,
                            void *, size_t host_bytes, int *info) {
  size_t device_needs = 0, host_needs = 0;
  if (cusolverDnXpotrf_bufferSize(handle, params, fill, n, type, a, lda, compute_type,
                                  &device_needs, &host_needs) ||
      device_bytes < device_needs || host_bytes < host_needs) {
    return CUSOLVER_INVALID_VALUE;
  }
  require_matrix("potrf's A", a, n, n, lda, bytes_of(type));
  require_on_device("potrf's workspace", device_work, device_bytes);
  require_on_device("potrf's info", info, sizeof *info);
  const int order = int(n), stride = int(lda);
  (type == NV_CUDA_R_64F ? dpotrf_ : zpotrf_)(&"LU"[fill], &order, a, &stride, info);
  if (*info > 0) *reinterpret_cast<double *>(a + (*info - 1) * (lda + 1) * bytes_of(type)) = 1;
  memset(device_work, POISON, device_bytes);
  return 0;
}

EXPORT int cusolverDnDsygvd_bufferSize(void *, int, int, int, int n, const double *, int,
                                       const double *, int, const double *, int *elements) {
  *elements = 2 * n * n + 6 * n + 1;
  return 0;
}

EXPORT int cusolverDnDsygvd(void *, int kind, int job, int fill, int n, double *a, int lda,
                            double *b, int ldb, double *w, double *work, int elements, int *info) {
  require_matrix("sygvd's A", a, n, n, lda, sizeof *a);
  require_matrix("sygvd's B", b, n, n, ldb, sizeof *b);
  require_on_device("sygvd's W", w, n * sizeof *w);
  require_on_device("sygvd's workspace", work, elements * sizeof *work);
  require_on_device("sygvd's info", info, sizeof *info);
  const int length = 5 * n + 3;
  std::vector<int> integers(length);
  dsygvd_(&kind, &"NV"[job], &"LU"[fill], &n, a, &lda, b, &ldb, w, work, &elements, integers.data(),
          &length, info);
  return 0;
}

EXPORT int cusolverDnCreateSyevjInfo(void **settings) { return create(settings); }
EXPORT int cusolverDnDestroySyevjInfo(void *settings) { return destroy(settings); }

EXPORT int cusolverDnZheevjBatched_bufferSize(void *, int, int, int n, const void *, int,
                                              const double *, int *elements, void *, int count) {
  *elements = (2 * n * n + 1024) * count;
  return 0;
}

EXPORT int cusolverDnZheevjBatched(void *handle, int job, int fill, int n, char *a, int lda,
                                   char *w, char *work, int elements, int *info, void *,
                                   int count) {
  char host_work[64];
  return cusolverDnXsyevBatched(handle, nullptr, job, fill, n, NV_CUDA_C_64F, a, lda, NV_CUDA_R_64F,
                                w, NV_CUDA_C_64F, work, elements * bytes_of(NV_CUDA_C_64F),
                                host_work, sizeof host_work, info, count);
}

EXPORT int cusolverDnXsyevdx_bufferSize(void *handle, void *params, int job, int, int fill,
                                        int64_t n, int type, const void *a, int64_t lda, void *,
                                        void *, int64_t, int64_t, int64_t *, int value_type,
                                        const void *w, int compute_type, size_t *device_bytes,
                                        size_t *host_bytes) {
  return cusolverDnXsyevd_bufferSize(handle, params, job, fill, n, type, a, lda, value_type, w,
                                     compute_type, device_bytes, host_bytes);
}

// Solves for everything, moves pairs [first, last] (counted from 1) to the front, and spoils the
// rest.
EXPORT int cusolverDnXsyevdx(void *handle, void *params, int job, int range, int fill, int64_t n,
                             int type, void *a, int64_t lda, void *, void *, int64_t first,
                             int64_t last, int64_t *found, int value_type, void *w,
                             int compute_type, void *device_work, size_t device_bytes,
                             void *host_work, size_t host_bytes, int *info) {
  if (range != NV_CUSOLVER_EIG_RANGE_I) fail("syevdx is emulated only for a range of indices");
  if (first < 1 || first > last || last > n) return CUSOLVER_INVALID_VALUE;
  const int code =
      cusolverDnXsyevd(handle, params, job, fill, n, type, a, lda, value_type, w, compute_type,
                       device_work, device_bytes, host_work, host_bytes, info);
  if (code) return code;
  *found = last - first + 1;
  const auto keep = [&](void *array, size_t bytes, size_t pitch) {
    for (int64_t j = 0; j < n; j++) {
      char *item = static_cast<char *>(array) + j * pitch;
      j < *found ? memmove(item, item + (first - 1) * pitch, bytes) : memset(item, POISON, bytes);
    }
  };
  keep(w, bytes_of(value_type), bytes_of(value_type));
  keep(a, n * bytes_of(type), lda * bytes_of(type));
  return 0;
}
