// Arguments of the kernels on tall matrices: a few columns of very many rows, in double precision,
// with no gaps. Host and device code both include this file.
#ifndef CUEIG_KERNELS_OPERATOR_TALL_H
#define CUEIG_KERNELS_OPERATOR_TALL_H

#include <stdint.h>

enum {
  CUEIG_TALL_THREADS = 256,
  CUEIG_GRAM_TILE = 4,       // a thread's square of sums: 64 registers if they are complex
  CUEIG_ROTATE_COLUMNS = 8,  // that a thread makes in one pass along its row
};

// Each chunk of the rows leaves its own sums, which the host adds up in order.
typedef struct cueig_tall_sum_args {
  const void *x, *y;
  int64_t rows, x_cols, y_cols, chunk;
  void *partial;
  int is_lower;  // of x' y, the tiles above the diagonal are left out
} cueig_tall_sum_args;

// y = x q + keep y. With a `keep` of 0, y is not read.
typedef struct cueig_rotate_args {
  void *y;
  const void *x, *q;
  int64_t rows, x_cols, y_cols;
  double keep;
} cueig_rotate_args;

#endif
