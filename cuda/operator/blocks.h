// The independent blocks of an operator, found by a walk along each row.
#ifndef CUEIG_OPERATOR_BLOCKS_H
#define CUEIG_OPERATOR_BLOCKS_H

#include "base/meter.h"
#include "dense/common/spectrum.h"
#include "kernels/operator/terms.h"

typedef struct cueig_structure {
  int64_t blocks, bandwidth;
  double largest;  // real or imaginary part of an entry, to within a factor 2^20
  bool has_imaginary;
} cueig_structure;

// Partitions the spectrum. Small blocks are packed together, so each of the spectrum's is one or
// more of the operator's. Gives up as soon as one is past any machine's memory.
cueig_status cueig_find_blocks(const cueig_terms *h, const cueig_problem *problem,
                               cueig_spectrum *spectrum, cueig_structure *structure,
                               cueig_meter meter, cueig_error *error);

// The largest order that is ever made dense, or searched for blocks.
#define CUEIG_MAX_SEARCHED (INT64_C(1) << 27)

// Refuses an order past that, with the bytes of its matrix in this floating-point type.
cueig_status cueig_check_reach(int64_t n, cueig_type type, cueig_error *error);

#endif
