// Operations on matrix views, in every type, on either device.
//
// Sizes and types are checked here, once, before a device sees them. As on a cueig_gpu, the first
// failure sticks and later operations do nothing. On the GPU the work is queued, between enter and
// leave. Each operation acts on every member of its views, which have as many as one another.
#ifndef CUEIG_ALGEBRA_ALGEBRA_H
#define CUEIG_ALGEBRA_ALGEBRA_H

#include "base/failure.h"
#include "base/view.h"

struct cueig_gpu;

typedef struct cueig_algebra {
  const struct cueig_operations *operations;
  cueig_status *status;
  cueig_error *error;
  struct cueig_gpu *gpu;  // NULL on the CPU

  // On the CPU, a large product goes to the system's BLAS where there is one, unless `own_product`
  // asks for ours, which loads no library and gives the same bits on any number of cores.
  bool own_product;
  int cores;  // that may share ours, or a step; 0 leaves that to its size
} cueig_algebra;

cueig_algebra cueig_algebra_on_cpu(cueig_status *status, cueig_error *error);
cueig_algebra cueig_algebra_on_gpu(struct cueig_gpu *gpu);

// c = alpha a b + beta c, in one floating-point type. With a beta of 0, c is not read.
void cueig_multiply(const cueig_algebra *algebra, cueig_view c, double alpha, cueig_view a,
                    cueig_view b, double beta);

// to = from, within the device.
void cueig_copy(const cueig_algebra *algebra, cueig_view to, cueig_view from);

// These two work in double precision, on lower triangles with a real diagonal.

// Overwrites the triangle of a Hermitian matrix with the L of a = L L', and spoils the rest. If a
// is not positive definite, either the diagonal is not positive at the first row that shows it, or
// the int at the start of `scratch`, which is otherwise 0, is 1 more than that row.
void cueig_factor_in_place(const cueig_algebra *algebra, cueig_view a, void *scratch);

// The scratch memory for that.
int64_t cueig_factor_bytes(const cueig_algebra *algebra, const cueig_scalar *scalar, int64_t n);

// x = inv(l) x. Either may be an adjoint.
void cueig_left_divide(const cueig_algebra *algebra, cueig_view x, cueig_view l);

// The rest take whole arrays: views with no gaps, in a type that may be an integer.

// sum = a + b. It may be either of them.
void cueig_add(const cueig_algebra *algebra, cueig_view sum, cueig_view a, cueig_view b);

// From and to the host. A download has finished when it returns.
void cueig_upload(const cueig_algebra *algebra, cueig_view to, const void *from);
void cueig_download(const cueig_algebra *algebra, void *to, cueig_view from);

#endif
