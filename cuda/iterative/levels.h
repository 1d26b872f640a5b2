// The lowest or highest levels of an operator, by the algorithm Iterative.
#ifndef CUEIG_ITERATIVE_LEVELS_H
#define CUEIG_ITERATIVE_LEVELS_H

#include "kernels/operator/terms.h"
#include "solver/solver.h"

// Solves the solver's problem for Hermitian terms on the host. It makes the plan, and leaves the
// pairs for cueig_solver_fetch. If it has left some already in this call, it starts from those.
cueig_status cueig_find_levels(cueig_solver *solver, const cueig_terms *h, cueig_meter meter,
                               cueig_error *error);

#endif
