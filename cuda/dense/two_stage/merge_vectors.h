// The products of a large merge, for divide_conquer.c.
#ifndef CUEIG_DENSE_TWO_STAGE_MERGE_VECTORS_H
#define CUEIG_DENSE_TWO_STAGE_MERGE_VECTORS_H

#include "dense/two_stage/steps.h"

// Adds their arrays to the work.
void cueig_merge_take(cueig_arena *arena, cueig_divide_work *work, int64_t group_roots);

// The new Q of one merge: its deflated columns, and those of its roots [first, last).
void cueig_merge_vectors(cueig_gpu *gpu, const cueig_divide_work *work,
                         const cueig_merge_args *args, cueig_node node, cueig_deflation found,
                         int64_t first, int64_t last);

#endif
