// The host's record of one solve, the same for every back end: how the matrix falls into
// independent blocks, their eigenvalues, and which pairs the caller selected.
//
// A back end calls cueig_spectrum_reset, describes the exact zeros through `parent` if it finds
// any, calls cueig_spectrum_partition, and then, for each block, stores all its eigenvalues, calls
// cueig_spectrum_narrow and computes the vectors that this leaves. cueig_spectrum_select ends it.
#ifndef CUEIG_DENSE_COMMON_SPECTRUM_H
#define CUEIG_DENSE_COMMON_SPECTRUM_H

#include "base/problem.h"

typedef struct cueig_block {
  int64_t start, size;   // its part of `order` and of `values`
  int64_t first, count;  // the pairs, by ascending index within the block, that may be selected
  int64_t offset, ld;    // for the back end: where it keeps the block's matrix, in elements
} cueig_block;

typedef struct cueig_pair {
  double value;
  int32_t block, index;  // index counts within the block, from its lowest eigenvalue
} cueig_pair;

typedef struct cueig_spectrum {
  int64_t n, capacity;
  int exponent;  // the back end solves 2^-exponent A, whose largest entry is in [1/2, 1)

  // A forest with one tree for each block, in which parent[i] <= i. Reset makes it a single tree.
  int32_t *parent;

  int64_t block_count;
  cueig_block *blocks;
  double work;     // the sum of the cubes of their sizes
  int32_t *order;  // the matrix's indices, grouped by block and ascending within each
  double *values;  // of the scaled matrix, grouped by block and ascending within each

  int64_t count;
  cueig_pair *pairs;  // the selection, ascending, at the caller's scale
} cueig_spectrum;

// `largest` is the largest modulus of an entry, saturated at DBL_MAX.
cueig_status cueig_spectrum_reset(cueig_spectrum *spectrum, int64_t n, double largest,
                                  cueig_error *error);

void cueig_spectrum_partition(cueig_spectrum *spectrum);

// The share of the solve's work that `block` takes, for progress.
double cueig_spectrum_share(const cueig_spectrum *spectrum, const cueig_block *block);

// Sets the block's first and count from its eigenvalues.
void cueig_spectrum_narrow(const cueig_spectrum *spectrum, const cueig_problem *problem,
                           cueig_block *block);

// By value, then by block, then by index.
void cueig_sort_pairs(cueig_pair *pairs, int64_t count);

// Merges the blocks' eigenvalues and selects `pairs`. Fails if one is not finite.
cueig_status cueig_spectrum_select(cueig_spectrum *spectrum, const cueig_problem *problem,
                                   cueig_error *error);

void cueig_spectrum_free(cueig_spectrum *spectrum);

#endif
