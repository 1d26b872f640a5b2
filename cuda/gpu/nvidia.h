// NVIDIA's libraries, loaded at run time into a table of function pointers.
//
// No CUDA header is included, so that a C compiler alone builds the host code. The prototypes and
// constants are written out here; `make check-abi` holds them against the real headers. Handles are
// void *, and enumerations and statuses int.
#ifndef CUEIG_GPU_NVIDIA_H
#define CUEIG_GPU_NVIDIA_H

#include "base/failure.h"

typedef struct cueig_dim3 {
  unsigned x, y, z;
} cueig_dim3;

// clang-format off
#define CUEIG_NVIDIA_CONSTANTS(X)                          \
  X(cudaErrorMemoryAllocation, 2)                          \
  X(cudaErrorDevicesUnavailable, 46)                       \
  X(cudaErrorNoKernelImageForDevice, 209)                  \
  X(cudaErrorECCUncorrectable, 214)                        \
  X(cudaErrorJitCompilerNotFound, 221)                     \
  X(cudaErrorUnsupportedPtxVersion, 222)                   \
  X(cudaErrorJitCompilationDisabled, 223)                  \
  X(cudaErrorContained, 226)                               \
  X(cudaErrorIllegalAddress, 700)                          \
  X(cudaErrorLaunchTimeout, 702)                           \
  X(cudaErrorContextIsDestroyed, 709)                      \
  X(cudaErrorAssert, 710)                                  \
  X(cudaErrorHardwareStackError, 714)                      \
  X(cudaErrorLaunchFailure, 719)                           \
  X(cudaErrorCooperativeLaunchTooLarge, 720)               \
  X(cudaErrorTensorMemoryLeak, 721)                        \
  X(cudaErrorMpsClientTerminated, 810)                     \
  X(cudaErrorExternalDevice, 911)                          \
  X(cudaErrorUnknown, 999)                                 \
  X(cudaDevAttrMultiProcessorCount, 16)                    \
  X(cudaDevAttrIntegrated, 18)                             \
  X(cudaDevAttrComputeCapabilityMajor, 75)                 \
  X(cudaDevAttrComputeCapabilityMinor, 76)                 \
  X(cudaDevAttrSingleToDoublePrecisionPerfRatio, 87)       \
  X(cudaDevAttrCooperativeLaunch, 95)                      \
  X(cudaDevAttrMaxSharedMemoryPerBlockOptin, 97)           \
  X(cudaFuncAttributeMaxDynamicSharedMemorySize, 8)        \
  X(cudaFuncAttributePreferredSharedMemoryCarveout, 9)     \
  X(cudaMemcpyDefault, 4)                                  \
  X(cudaStreamNonBlocking, 1)                              \
  X(cudaEventDisableTiming, 2)                             \
  X(CUDA_R_32F, 0)                                         \
  X(CUDA_R_64F, 1)                                         \
  X(CUDA_R_16F, 2)                                         \
  X(CUDA_C_32F, 4)                                         \
  X(CUDA_C_64F, 5)                                         \
  X(CUBLAS_STATUS_ALLOC_FAILED, 3)                         \
  X(CUBLAS_DEFAULT_MATH, 0)                                \
  X(CUBLAS_PEDANTIC_MATH, 2)                               \
  X(CUBLAS_OP_N, 0)                                        \
  X(CUBLAS_COMPUTE_32F, 68)                                \
  X(CUBLAS_GEMM_DEFAULT, -1)                               \
  X(CUBLAS_OP_T, 1)                                        \
  X(CUBLAS_OP_C, 2)                                        \
  X(CUBLAS_FILL_MODE_LOWER, 0)                             \
  X(CUBLAS_SIDE_LEFT, 0)                                   \
  X(CUBLAS_SIDE_RIGHT, 1)                                  \
  X(CUBLAS_DIAG_NON_UNIT, 0)                               \
  X(CUSOLVER_STATUS_ALLOC_FAILED, 2)                       \
  X(CUSOLVER_EIG_TYPE_1, 1)                                \
  X(CUSOLVER_EIG_MODE_NOVECTOR, 0)                         \
  X(CUSOLVER_EIG_MODE_VECTOR, 1)                           \
  X(CUSOLVER_EIG_RANGE_I, 1002)

#define CUEIG_GEMM_PARAMETERS \
  (void *, int, int, int, int, int, const void *, const void *, int, const void *, int, const void *, void *, int)
#define CUEIG_GEMM_STRIDED_PARAMETERS \
  (void *, int, int, int, int, int, const void *, const void *, int, long long, const void *, int, long long, const void *, void *, int, long long, int)
#define CUEIG_TRSM_PARAMETERS \
  (void *, int, int, int, int, int, int, const void *, const void *, int, void *, int)

// X(library, result, name, parameters)
#define CUEIG_NVIDIA_FUNCTIONS(X)                                                                  \
  X(DRIVER, int, cuDriverGetVersion, (int *))                                                      \
  X(DRIVER, int, cuCtxGetCurrent, (void **))                                                       \
  X(DRIVER, int, cuCtxSetCurrent, (void *))                                                        \
  X(DRIVER, int, cuDeviceGet, (int *, int))                                                        \
  X(DRIVER, int, cuDeviceGetName, (char *, int, int))                                              \
  X(DRIVER, int, cuDeviceTotalMem_v2, (size_t *, int))                                             \
  X(RUNTIME, int, cudaRuntimeGetVersion, (int *))                                                  \
  X(RUNTIME, const char *, cudaGetErrorString, (int))                                              \
  X(RUNTIME, int, cudaGetLastError, (void))                                                        \
  X(RUNTIME, int, cudaGetDeviceCount, (int *))                                                     \
  X(RUNTIME, int, cudaSetDevice, (int))                                                            \
  X(RUNTIME, int, cudaDeviceGetAttribute, (int *, int, int))                                       \
  X(RUNTIME, int, cudaMemGetInfo, (size_t *, size_t *))                                            \
  X(RUNTIME, int, cudaMalloc, (void **, size_t))                                                   \
  X(RUNTIME, int, cudaFree, (void *))                                                              \
  X(RUNTIME, int, cudaHostAlloc, (void **, size_t, unsigned))                                      \
  X(RUNTIME, int, cudaFreeHost, (void *))                                                          \
  X(RUNTIME, int, cudaMemcpyAsync, (void *, const void *, size_t, int, void *))                    \
  X(RUNTIME, int, cudaMemcpy2DAsync, (void *, size_t, const void *, size_t, size_t, size_t, int, void *)) \
  X(RUNTIME, int, cudaMemsetAsync, (void *, int, size_t, void *))                                  \
  X(RUNTIME, int, cudaStreamCreateWithFlags, (void **, unsigned))                                  \
  X(RUNTIME, int, cudaStreamDestroy, (void *))                                                     \
  X(RUNTIME, int, cudaStreamSynchronize, (void *))                                                 \
  X(RUNTIME, int, cudaStreamWaitEvent, (void *, void *, unsigned))                                 \
  X(RUNTIME, int, cudaEventCreateWithFlags, (void **, unsigned))                                   \
  X(RUNTIME, int, cudaEventDestroy, (void *))                                                      \
  X(RUNTIME, int, cudaEventRecord, (void *, void *))                                               \
  X(RUNTIME, int, cudaEventElapsedTime, (float *, void *, void *))                                 \
  X(RUNTIME, int, cudaEventSynchronize, (void *))                                                  \
  X(RUNTIME, int, cudaLibraryLoadData, (void **, const void *, void *, void **, unsigned, void *, void **, unsigned)) \
  X(RUNTIME, int, cudaLibraryGetKernel, (void **, void *, const char *))                           \
  X(RUNTIME, int, cudaKernelSetAttributeForDevice, (void *, int, int, int))                        \
  X(RUNTIME, int, cudaOccupancyMaxActiveBlocksPerMultiprocessor, (int *, const void *, int, size_t)) \
  X(RUNTIME, int, cudaLaunchKernel, (const void *, cueig_dim3, cueig_dim3, void **, size_t, void *)) \
  X(RUNTIME, int, cudaLaunchCooperativeKernel, (const void *, cueig_dim3, cueig_dim3, void **, size_t, void *)) \
  X(BLAS, int, cublasCreate_v2, (void **))                                                         \
  X(BLAS, int, cublasDestroy_v2, (void *))                                                         \
  X(BLAS, int, cublasSetStream_v2, (void *, void *))                                               \
  X(BLAS, int, cublasSetMathMode, (void *, int))                                                   \
  X(BLAS, int, cublasDtrsm_v2, CUEIG_TRSM_PARAMETERS)                                              \
  X(BLAS, int, cublasZtrsm_v2, CUEIG_TRSM_PARAMETERS)                                              \
  X(BLAS, int, cublasSgemm_v2, CUEIG_GEMM_PARAMETERS)                                              \
  X(BLAS, int, cublasCgemm_v2, CUEIG_GEMM_PARAMETERS)                                              \
  X(BLAS, int, cublasDgemm_v2, CUEIG_GEMM_PARAMETERS)                                              \
  X(BLAS, int, cublasZgemm_v2, CUEIG_GEMM_PARAMETERS)                                              \
  X(BLAS, int, cublasZgemm3m, CUEIG_GEMM_PARAMETERS)                                               \
  X(BLAS, int, cublasSgemmStridedBatched, CUEIG_GEMM_STRIDED_PARAMETERS)                           \
  X(BLAS, int, cublasCgemmStridedBatched, CUEIG_GEMM_STRIDED_PARAMETERS)                           \
  X(BLAS, int, cublasDgemmStridedBatched, CUEIG_GEMM_STRIDED_PARAMETERS)                           \
  X(BLAS, int, cublasZgemmStridedBatched, CUEIG_GEMM_STRIDED_PARAMETERS)                           \
  X(BLAS, int, cublasGemmEx, (void *, int, int, int, int, int, const void *, const void *, int, int, const void *, int, int, const void *, void *, int, int, int, int)) \
  X(SOLVER, int, cusolverGetVersion, (int *))                                                      \
  X(SOLVER, int, cusolverDnCreate, (void **))                                                      \
  X(SOLVER, int, cusolverDnDestroy, (void *))                                                      \
  X(SOLVER, int, cusolverDnSetStream, (void *, void *))                                            \
  X(SOLVER, int, cusolverDnCreateParams, (void **))                                                \
  X(SOLVER, int, cusolverDnDestroyParams, (void *))                                                \
  X(SOLVER, int, cusolverDnSetAdvOptions, (void *, int, int))                                      \
  X(SOLVER, int, cusolverDnXsyevd_bufferSize, (void *, void *, int, int, int64_t, int, const void *, int64_t, int, const void *, int, size_t *, size_t *)) \
  X(SOLVER, int, cusolverDnXsyevd, (void *, void *, int, int, int64_t, int, void *, int64_t, int, void *, int, void *, size_t, void *, size_t, int *)) \
  X(SOLVER, int, cusolverDnXsyevBatched_bufferSize, (void *, void *, int, int, int64_t, int, const void *, int64_t, int, const void *, int, size_t *, size_t *, int64_t)) \
  X(SOLVER, int, cusolverDnXsyevBatched, (void *, void *, int, int, int64_t, int, void *, int64_t, int, void *, int, void *, size_t, void *, size_t, int *, int64_t)) \
  X(SOLVER, int, cusolverDnXpotrf_bufferSize, (void *, void *, int, int64_t, int, const void *, int64_t, int, size_t *, size_t *)) \
  X(SOLVER, int, cusolverDnXpotrf, (void *, void *, int, int64_t, int, void *, int64_t, int, void *, size_t, void *, size_t, int *)) \
  X(SOLVER, int, cusolverDnDsygvd_bufferSize, (void *, int, int, int, int, const double *, int, const double *, int, const double *, int *)) \
  X(SOLVER, int, cusolverDnDsygvd, (void *, int, int, int, int, double *, int, double *, int, double *, double *, int, int *)) \
  X(SOLVER, int, cusolverDnCreateSyevjInfo, (void **))                                             \
  X(SOLVER, int, cusolverDnDestroySyevjInfo, (void *))                                             \
  X(SOLVER, int, cusolverDnZheevjBatched_bufferSize, (void *, int, int, int, const void *, int, const double *, int *, void *, int)) \
  X(SOLVER, int, cusolverDnZheevjBatched, (void *, int, int, int, void *, int, double *, void *, int, int *, void *, int)) \
  X(SOLVER, int, cusolverDnXsyevdx_bufferSize, (void *, void *, int, int, int, int64_t, int, const void *, int64_t, void *, void *, int64_t, int64_t, int64_t *, int, const void *, int, size_t *, size_t *)) \
  X(SOLVER, int, cusolverDnXsyevdx, (void *, void *, int, int, int, int64_t, int, void *, int64_t, void *, void *, int64_t, int64_t, int64_t *, int, void *, int, void *, size_t, void *, size_t, int *))
// clang-format on

// NV_ keeps the names apart from NVIDIA's own, for the check that includes both.
#define CUEIG_CONSTANT(name, value) NV_##name = (value),
enum { CUEIG_NVIDIA_CONSTANTS(CUEIG_CONSTANT) };
#undef CUEIG_CONSTANT

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator, not an expression
#define CUEIG_POINTER(library, result, name, parameters) result(*name) parameters;
typedef struct cueig_nvidia {
  CUEIG_NVIDIA_FUNCTIONS(CUEIG_POINTER)
} cueig_nvidia;
#undef CUEIG_POINTER

// Valid once cueig_nvidia_load has succeeded.
extern cueig_nvidia cueig_nv;

// Loads the driver and one matched set of libraries, the first time that it is called.
cueig_status cueig_nvidia_load(cueig_error *error);

// As a card's description has it. Valid once cueig_nvidia_load has succeeded.
int cueig_cusolver_version(void);

// Appends lines on what was found, what was tried and what to install.
void cueig_nvidia_diagnose(cueig_text *text);

#endif
