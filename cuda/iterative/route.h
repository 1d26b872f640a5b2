// The choice between an operator's two solvers.
#ifndef CUEIG_ITERATIVE_ROUTE_H
#define CUEIG_ITERATIVE_ROUTE_H

#include "kernels/operator/terms.h"
#include "solver/solver.h"

// Solves the solver's problem for Hermitian terms on the host, by iteration or by blocks as the
// plan says, and leaves the pairs for cueig_solver_fetch. Within one call, each iteration starts
// from the one before.
cueig_status cueig_solve_terms(cueig_solver *solver, const cueig_terms *h, cueig_meter meter,
                               cueig_error *error);

#endif
