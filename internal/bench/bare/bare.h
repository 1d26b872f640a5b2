// Calls to NVIDIA's libraries, on the library's own streams and function table. Each function has
// finished its work when it returns.
#ifndef CUEIG_BARE_H
#define CUEIG_BARE_H

#include "gpu/device.h"
#include "gpu/gpu.h"

// A problem for cuSOLVER, and everything that it needs, on the device.
typedef struct cueig_bare_eigen {
  cueig_type type;
  int64_t n;
  int64_t lowest;  // 0 means all pairs, by syevd; otherwise it is syevdx
  bool vectors;
  int stages;       // of the reduction: 1 or 2 where cuSOLVER offers the choice, and 0 for its own
  bool has_metric;  // it is cusolverDnDsygvd, for all pairs in float64

  size_t device_bytes, host_bytes;  // the workspace that cuSOLVER asked for
  void *input, *a, *values, *work;  // a metric follows the matrix in the first two
  int *info;
} cueig_bare_eigen;

bool cueig_bare_offers_stages(const cueig_gpu *gpu);

// Sets the second group of fields, in the workspace of `gpu`, and uploads the matrices.
cueig_status cueig_bare_prepare(cueig_gpu *gpu, cueig_bare_eigen *e, const void *matrix,
                                const void *metric, cueig_error *error);

// Copies the input over what the last solve left.
cueig_status cueig_bare_restore(cueig_gpu *gpu, const cueig_bare_eigen *e, cueig_error *error);

// One call to cuSOLVER, and nothing else.
cueig_status cueig_bare_solve(cueig_gpu *gpu, const cueig_bare_eigen *e, void *host_work,
                              cueig_error *error);

// Downloads the first `count` pairs. The values have the precision of the matrix.
cueig_status cueig_bare_fetch(cueig_gpu *gpu, const cueig_bare_eigen *e, int64_t count,
                              void *values, void *vectors, cueig_error *error);

// Copies `bytes` from one half of the workspace to the other, which the first call allocates.
cueig_status cueig_bare_copy(cueig_gpu *gpu, int64_t bytes, cueig_error *error);

// c = a b, or a' b, for packed matrices of float64 or complex128 on the host. c is m x n.
cueig_status cueig_bare_product(cueig_gpu *gpu, cueig_type type, bool adjoint, int m, int n, int k,
                                const void *a, const void *b, void *c, cueig_error *error);

#endif
