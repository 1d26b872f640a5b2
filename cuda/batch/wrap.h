// What keeps the contract around a solver that only turns scaled matrices into their pairs: the
// checks on the entries, the check on every result, the selection and the phases.
#ifndef CUEIG_BATCH_WRAP_H
#define CUEIG_BATCH_WRAP_H

#include "batch/piece.h"
#include "dense/device/audit.h"

typedef struct cueig_wrap {
  const cueig_problem *problem;
  cueig_view matrices;   // which the solver turns into the vectors
  cueig_wrap_args args;  // the engine sets `dithers` and the values
  cueig_audit_args audit;
} cueig_wrap;

cueig_wrap cueig_wrap_take(cueig_arena *arena, const cueig_problem *problem, int64_t count,
                           int64_t stride);

// Before the solver, and after it.
void cueig_wrap_admit(cueig_gpu *gpu, cueig_wrap *wrap, const cueig_members *members);
void cueig_wrap_deliver(cueig_gpu *gpu, cueig_wrap *wrap);

#endif
