// What a Hamiltonian holds, and the steps that all its calls begin with.
#ifndef CUEIG_DYNAMICS_HAMILTONIAN_H
#define CUEIG_DYNAMICS_HAMILTONIAN_H

#include "dynamics/march/system.h"
#include "dynamics/sectors.h"
#include "operator/matrices.h"
#include "solver/solver.h"

struct cueig_hamiltonian {
  cueig_solver *solver;  // with the back end, the devices' streams and their workspaces
  cueig_type type;
  cueig_matrices matrices;
  double *resident[CUEIG_MAX_LISTED];  // the operators on each device, once a call has run there
  cueig_room workspace, staging;       // for pulses, and for a sweep's scaled rows
  cueig_sectors sectors;               // once a sweep has looked for them

  // If it was made of operators: their terms, each operator a part; and their matrices on the host.
  cueig_operator *sum;
  cueig_room expanded;

  cueig_system system;  // for trajectories
};

// Starts the solver on a problem of the given type.
cueig_status cueig_hamiltonian_begin(cueig_hamiltonian *h, cueig_call call, cueig_type type,
                                     const cueig_options *callers, cueig_error *error);

// Refuses `members` times `rows` rows of coefficients if their bytes, or a gradient's, overflow.
cueig_status cueig_hamiltonian_check_rows(const cueig_hamiltonian *h, const double *c,
                                          int64_t members, int64_t rows, cueig_error *error);

// Makes the plan. The operators are matrices where it runs afterwards, before any
// workspace is sized by the memory that is left.
cueig_status cueig_hamiltonian_plan(cueig_hamiltonian *h, cueig_work work, int64_t count,
                                    cueig_error *error);

// The operators where the plan runs, for one of the listed devices.
cueig_operators cueig_hamiltonian_operators(const cueig_hamiltonian *h, int64_t device);

// Refuses a row of `c`, counted through pulses of so many slices, whose H dt is not finite.
cueig_status cueig_refuse_row(const double *c, int64_t width, int64_t slices, int64_t row,
                              cueig_error *error);

// The index of the first double that is NaN or infinite, or `count`.
int64_t cueig_first_not_finite(const double *x, int64_t count);

// Gives a failure that has been described its place. Returns its status.
cueig_status cueig_name_place(cueig_error *error, int64_t member, int64_t row, int64_t col);

#endif
