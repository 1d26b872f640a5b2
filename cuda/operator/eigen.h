// The eigenpairs of an operator, one block at a time.
#ifndef CUEIG_OPERATOR_EIGEN_H
#define CUEIG_OPERATOR_EIGEN_H

#include "kernels/operator/terms.h"
#include "solver/solver.h"

// Solves the solver's problem for Hermitian terms on the host. It makes the plan, for the largest
// block, and leaves the pairs for cueig_dense_fetch.
cueig_status cueig_solve_by_blocks(cueig_solver *solver, const cueig_terms *h, cueig_meter meter,
                                   cueig_error *error);

#endif
