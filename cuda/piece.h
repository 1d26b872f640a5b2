// The two ways to solve a piece of a batch on the GPU.
#ifndef CUEIG_PIECE_H
#define CUEIG_PIECE_H

#include "args_batch.h"
#include "gpu.h"

typedef struct cueig_piece_method {
  int64_t (*capacity)(int64_t n);  // members
  int64_t (*scratch_bytes)(cueig_gpu *gpu, const cueig_problem *problem, int64_t count);
  // Queues everything from the checks to the phases. A member's fault goes to the verdict.
  void (*solve)(cueig_gpu *gpu, const cueig_problem *problem, const cueig_members *members,
                void *scratch);
} cueig_piece_method;

extern const cueig_piece_method cueig_fused_method, cueig_cusolver_batched_method;

// Whether the fused kernels reach the problem's order, with the card's shared memory.
bool cueig_fused_fits(const cueig_card *card, const cueig_problem *problem);

// The suffix of the kernels that serve a problem.
static inline const cueig_scalar *cueig_widened(const cueig_problem *problem) {
  return cueig_scalar_with(problem->scalar->is_complex, false);
}

#endif
