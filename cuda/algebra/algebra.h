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

// Room for the factors of a product, as float16.
typedef struct cueig_halves {
  void *room;
  int64_t bytes;
  double bound;  // on the moduli of the factors' entries
} cueig_halves;

// What a product of this size wants, or 0 if it would gain nothing.
int64_t cueig_halves_bytes(const cueig_scalar *scalar, int64_t rows, int64_t cols, int64_t depth);

typedef struct cueig_algebra {
  const struct cueig_operations *operations;
  cueig_status *status;
  cueig_error *error;
  struct cueig_gpu *gpu;  // NULL on the CPU

  // On the CPU, a large product goes to the system's BLAS where there is one, unless `own_product`
  // asks for ours, which loads no library and gives the same bits on any number of cores.
  bool own_product;
  int cores;  // that may share ours, or a step; 0 leaves that to its size

  // On a GPU from Ampere on, a large product in single precision that finds room here goes to the
  // tensor cores. It then takes each entry to an ulp, or to 2^-39 of the bound if that is more.
  cueig_halves halves;

  // On the GPU, a large product in complex128 may take three real ones for four. Its error is then
  // relative to the moduli of the factors' entries, and not to each part.
  bool normwise;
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
