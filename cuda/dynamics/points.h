// The points of a sweep, once its plan is made: a batch whose members are assembled where they are
// solved.
#ifndef CUEIG_DYNAMICS_POINTS_H
#define CUEIG_DYNAMICS_POINTS_H

#include "dynamics/hamiltonian.h"

// Solves the solver's problem for each row of `c`. On the GPU, `indices` may name the rows and
// columns to take (points.c).
cueig_status cueig_solve_points(cueig_hamiltonian *h, const double *c, const int32_t *indices,
                                cueig_batch batch, cueig_error *error);

// The same for the whole matrices, using what structure the operators share (by_sectors.c).
cueig_status cueig_solve_by_sectors(cueig_hamiltonian *h, const double *c, cueig_batch batch,
                                    cueig_error *error);

#endif
