// What a solver holds, and the steps that all its calls begin with.
#ifndef CUEIG_SOLVER_SOLVER_H
#define CUEIG_SOLVER_SOLVER_H

#include "reduced/reduced.h"
#include "solver/plan.h"

struct cueig_solver {
  cueig_place place;
  cueig_storage storage;  // as the options said when it was made
  cueig_dense dense;      // its GPU is opened when first needed
  cueig_dense *peers;     // for the listed devices after the first; made when first needed

  // The last call.
  cueig_problem problem;
  cueig_plan plan;
  cueig_info info;
  cueig_tally tally;
  cueig_waiting reduced;  // the pairs of one matrix that has a metric or is unitary
  bool solved;            // there is a result to fetch

  // Copies out pairs that an engine did not leave; NULL for those that one did.
  cueig_status (*fetch)(cueig_solver *solver, double *values, void *vectors, cueig_error *error);
};

// Forgets the last call, and checks the order and the options of the next.
cueig_status cueig_solver_begin(cueig_solver *solver, cueig_call call, cueig_type type, int64_t n,
                                const cueig_options *callers, cueig_error *error);

// Looks at the machine, makes the plan, opens the devices that it names, and starts the info.
cueig_status cueig_solver_plan(cueig_solver *solver, cueig_request request, cueig_error *error);

// Copies out the pairs of the last solve of one matrix or operator, if it selected any.
cueig_status cueig_solver_fetch(cueig_solver *solver, double *values, void *vectors,
                                cueig_error *error);

// Ends a call that has solved so many matrices, and gives the caller its info.
void cueig_solver_report(cueig_solver *solver, int64_t members, cueig_info *info);

// What it keeps for one of the listed devices, or for its only one.
static inline cueig_dense *cueig_solver_device(cueig_solver *solver, int64_t index) {
  return index == 0 ? &solver->dense : &solver->peers[index - 1];
}

#endif
