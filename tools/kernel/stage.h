// A stage is the least work that launches some kernel and has an invariant of its own. Its check is
// plain C on the host, in O(n^2), and trusts no other stage.
#ifndef KERNEL_STAGE_H
#define KERNEL_STAGE_H

#include <complex.h>

#include "gpu/gpu.h"
#include "rig/input.h"

typedef double complex number;

typedef struct trial {
  cueig_gpu *gpu;
  const cueig_scalar *scalar;
  int64_t n;
  cueig_error error;
} trial;

typedef struct stage {
  const char *name;
  const char *kernels;  // those that it launches, each between spaces
  int least_order;      // below which it would not
  // Runs it once, and returns by how much its invariant fails, relative to the size of the terms.
  double (*run)(trial *t);
} stage;

// Each list ends with a stage that has no name.
extern const stage two_stage_stages[], call_stages[];

// ---- What stages share (host.c) ----

// Ends the program unless the status is CUEIG_OK.
void must(const trial *t, cueig_status status);

// Zeros, which last until release_all.
void *allocate(int64_t count, size_t each);
void release_all(void);

number *random_numbers(const trial *t, int64_t count, int64_t seed);

// A Hermitian matrix with `bandwidth` subdiagonals, whose columns are `ld` apart.
number *random_hermitian(const trial *t, int64_t n, int64_t ld, int64_t bandwidth);

// Between the host's numbers and an array of the given type.
void *narrowed(const cueig_scalar *scalar, const number *x, int64_t count);
number *widened(const cueig_scalar *scalar, const void *x, int64_t count);

// H x, where H has the lower triangle of `a` down to `bandwidth`.
number *hermitian_times(const number *a, int64_t n, int64_t ld, int64_t bandwidth, const number *x);

// |x - y| / |y|
double distance(const number *x, const number *y, int64_t count);

// The greater of two errors, which is NaN if either is.
double worse(double a, double b);

// How far A V = V W and V'V = I fail, on a random vector.
double eigenpair_error(const trial *t, const number *a, int64_t n, int64_t ld, const double *w,
                       const number *v);

#endif
