// The two-stage solver, on one matrix or on every member of a batch.
#ifndef CUEIG_DENSE_TWO_STAGE_SOLVE_H
#define CUEIG_DENSE_TWO_STAGE_SOLVE_H

#include "dense/two_stage/steps.h"

typedef struct cueig_two_stage {
  // The caller sets these. Each matrix is as an engine's task has it, and they leave no gaps.
  cueig_gpu *gpu;
  cueig_view a;
  int64_t bandwidth;
  unsigned salt;
  cueig_meter meter;

  double *values;  // n for each member, ascending
  cueig_tridiagonal t;
  cueig_factors factors;
  cueig_view z;
  cueig_view basis;  // Q1 Q2 P, if it is formed

  // These take turns in one piece of memory.
  cueig_band_work band;
  cueig_chase_work chase;
  cueig_divide_work divide;
  cueig_chase_undo_work chase_undo;
  cueig_band_undo_work band_undo;
} cueig_two_stage;

bool cueig_two_stage_runs_on(const cueig_card *card);

// What a solve is to find.
typedef enum cueig_aim {
  CUEIG_AIM_VALUES,
  CUEIG_AIM_VECTORS,
  // All the vectors, as quickly as two more matrices of memory allow. One small matrix leaves most
  // of a card idle, so Q1 Q2 P is formed during divide and conquer, and one product gives them.
  CUEIG_AIM_ALL_QUICKLY,
} cueig_aim;

// Takes the arrays of a solve.
cueig_two_stage cueig_two_stage_take(cueig_arena *arena, cueig_shape shape, cueig_aim aim);

// Queues everything up to the eigenvalues.
void cueig_two_stage_values(const cueig_two_stage *s);

// After that, leaves vectors [first, first + count) in those columns of `a`.
void cueig_two_stage_vectors(const cueig_two_stage *s, int64_t first, int64_t count);

#endif
