// Gives each row a column of its own, so that their weights have the largest sum.
#ifndef CUEIG_PAIRS_MATCHING_H
#define CUEIG_PAIRS_MATCHING_H

#include "gpu/memory.h"

typedef struct cueig_matching {
  int64_t rows, cols;  // rows <= cols
  double *weights;     // row after row; finite
  int64_t *owners;     // the result: each column's row, or -1

  double *row_prices, *col_prices, *slacks;
  int64_t *previous;
  bool *is_reached;
} cueig_matching;

// The arena is on the host.
cueig_matching cueig_matching_take(cueig_arena *arena, int64_t rows, int64_t cols);

void cueig_match(const cueig_matching *m);

#endif
