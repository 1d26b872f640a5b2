// Arguments of the kernels that take a matrix in and its vectors out.
// Host and device code both include this file.
#ifndef CUEIG_KERNELS_DENSE_ARGS_H
#define CUEIG_KERNELS_DENSE_ARGS_H

#include <stdint.h>

enum {
  CUEIG_TILE = 32,  // matrices are read in square tiles, so that a transpose stays coalesced
  CUEIG_TILE_THREADS = 256,
  CUEIG_SMALL_BLOCK = 32,  // blocks up to this order are solved together, in one launch
  CUEIG_DITHER_THREADS = 256,
  CUEIG_WIDE_SCATTER_THREADS = 1024,
};

// The caller's matrix: n x n elements, packed.
typedef struct cueig_source {
  const void *data;
  int n;
  int row_major;
  int has_lower, has_upper;  // which triangles count, taking the storage as column-major
} cueig_source;

// The type in which a solve works, which need not be the caller's.
typedef struct cueig_format {
  int is_complex, is_single;
} cueig_format;

// Every field starts at 0 and only grows. Nonnegative doubles are ordered as their bits are, and a
// place is stored as its complement, so that the least one wins.
typedef struct cueig_findings {
  unsigned long long largest, mismatch;      // the bits of a double
  unsigned long long not_finite, offending;  // ~place
  int imaginary, bandwidth;
  int failed;  // a block's result has failed the check
  int gap;     // column 0 has a zero, so the matrix may fall into blocks
} cueig_findings;

typedef struct cueig_survey_args {
  cueig_source source;
  double allowed;  // a larger mismatch is offending
  cueig_findings *findings;
} cueig_survey_args;

typedef struct cueig_connect_args {
  cueig_source source;
  int *reach;  // i - parent of i, so that zeros are a forest of single nodes
} cueig_connect_args;

// Rows and columns order[start .. start + size) of the source, kept from element `offset` on.
typedef struct cueig_span {
  int64_t offset;
  int start, size;
} cueig_span;

typedef struct cueig_gather_args {
  cueig_source source;
  const int *order;  // NULL for the identity
  int exponent;
  cueig_format format;
  void *storage;
  cueig_span block;
  int64_t ld;
} cueig_gather_args;

typedef struct cueig_dither_args {
  void *a;
  int64_t ld;
  int n;
  unsigned salt;
} cueig_dither_args;

typedef struct cueig_small_blocks_args {
  cueig_source source;
  const int *order;
  int exponent;
  cueig_format format;
  void *storage;
  const cueig_span *blocks;
  double *values;
  double tolerance;  // for their check
  int *failed;
} cueig_small_blocks_args;

typedef struct cueig_scatter_args {
  const void *storage;
  cueig_format format;
  const int *order;           // NULL for the identity
  const cueig_span *columns;  // one for each vector
  double phase_factor;
  void *vectors;
  int n;
} cueig_scatter_args;

#endif
