// Sums over tall matrices, and products with small ones, on either device.
//
// A tall matrix is in double precision, with no gaps, where the algebra runs. A small one is on the
// host. The rows are summed in chunks that depend only on the sizes, so the bits repeat. After a
// failure the results are unspecified.
#ifndef CUEIG_ITERATIVE_TALL_H
#define CUEIG_ITERATIVE_TALL_H

#include "algebra/algebra.h"
#include "base/element.h"

typedef struct cueig_tall {
  const cueig_algebra *algebra;
  void *there, *here;  // of cueig_tall_bytes each: where the algebra runs, and on the host
} cueig_tall;

// For matrices of up to so many columns.
int64_t cueig_tall_bytes(int64_t cols);

// small = x' y. If that is known to be Hermitian, its upper triangle is copied from the lower.
void cueig_tall_gram(const cueig_tall *tall, void *small, cueig_view x, cueig_view y,
                     bool is_hermitian);

// dots[j] = the real part of the product of the j-th columns.
void cueig_tall_dots(const cueig_tall *tall, double *dots, cueig_view x, cueig_view y);

// y = x small + keep y
void cueig_tall_rotate(const cueig_tall *tall, cueig_view y, cueig_view x, const void *small,
                       double keep);

// The component of a column that fixes its phase.
typedef struct cueig_anchor {
  int64_t row;
  cueig_complex value;
} cueig_anchor;

cueig_anchor cueig_tall_anchor(const cueig_tall *tall, cueig_view column);

// The same entries, as real numbers.
static inline cueig_view cueig_as_real(cueig_view x) {
  return cueig_matrix(x.data, cueig_scalar_with(false, x.scalar->is_single),
                      x.rows << x.scalar->is_complex, x.cols);
}

static inline cueig_view cueig_columns(cueig_view x, int64_t first, int64_t count) {
  return cueig_part(x, 0, first, x.rows, count);
}

#endif
