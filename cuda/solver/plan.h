// The plan: where and how a call is solved, and why. It is a pure function of the request and of a
// description of the machine: it loads nothing, times nothing, and does not ask what is free.
#ifndef CUEIG_SOLVER_PLAN_H
#define CUEIG_SOLVER_PLAN_H

#include "batch/ways.h"

typedef enum cueig_work {
  CUEIG_WORK_MATRIX,
  CUEIG_WORK_BATCH,
  CUEIG_WORK_PULSES,
  CUEIG_WORK_TRAJECTORIES,  // counted by the entries that a term of their series meets
  CUEIG_WORK_LEVELS,        // of an operator, by iteration
  CUEIG_WORK_PRODUCTS
} cueig_work;

typedef struct cueig_request {
  const cueig_problem *problem;
  cueig_work work;
  int64_t count;  // a batch's members, the slices of all the pulses, or products' multiplications
  bool resident;  // the matrices are in buffers, whose place the problem's options name
} cueig_request;

typedef struct cueig_plan {
  cueig_backend backend;
  cueig_algorithm algorithm;  // for pulses, the one that would diagonalise the slices
  cueig_route route;
  char reason[sizeof((cueig_info){0}).reason];
} cueig_plan;

// Whether an operator with so many entries in a row goes to the iterative solver.
bool cueig_plan_iterates(const cueig_problem *problem, double entries);

// Looking for a card or a library takes time, so a machine is described only as far as the plan
// will read: first the card, and then, knowing that, LAPACK.
bool cueig_plan_needs_card(const cueig_request *request);
bool cueig_plan_needs_lapack(const cueig_request *request, const cueig_machine *machine);

cueig_status cueig_plan_make(cueig_plan *plan, const cueig_request *request,
                             const cueig_machine *machine, cueig_error *error);

// The working memory for one dense matrix. It leaves out cuSOLVER's own, unless there is an entered
// `gpu` to ask. It stands apart because it would add a tenth to the time of the smallest solves.
int64_t cueig_plan_bytes(const cueig_plan *plan, const cueig_request *request, cueig_gpu *gpu);

// Whether another card can follow a plan for the GPU.
bool cueig_plan_suits(const cueig_plan *plan, const cueig_problem *problem, const cueig_card *card);

#endif
