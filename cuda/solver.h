// What a solver holds, and the choice of where and how it solves.
#ifndef CUEIG_SOLVER_H
#define CUEIG_SOLVER_H

#include "cpu.h"
#include "gpu_solve.h"

struct cueig_solver {
  cueig_backend backend;  // fixed at creation, unless AUTO
  int device;
  int devices[CUEIG_MAX_LISTED];  // the list that it was made for, if any
  int64_t device_count;
  cueig_cpu cpu;
  cueig_gpu *gpu;                             // opened when first needed
  cueig_solver *peers[CUEIG_MAX_LISTED - 1];  // for the listed devices after the first

  // The last solve.
  bool solved;
  cueig_problem problem;
  cueig_spectrum spectrum;
  cueig_info info;
  void *device_vectors;
};

// Forgets the last solve, checks the arguments of the next, and settles them with the solver's own
// back end and devices.
cueig_status cueig_solver_begin(cueig_solver *solver, cueig_type type, int64_t n,
                                const cueig_options *options, cueig_error *error);

// Chooses the back end and algorithm for the solver's problem, and writes them and the reason to
// its info. Opens the GPU if it is chosen. `given` says why a back end in the options is required.
cueig_status cueig_route(cueig_solver *solver, const char *given, cueig_error *error);

// The same for a Hamiltonian's pulses, with so many slices in all. The algorithm is the one that
// would diagonalize them.
cueig_status cueig_route_pulses(cueig_solver *solver, int64_t slices, cueig_error *error);

// Solves one matrix by the chosen route. If `resident`, then `a` lives where the solve runs, and
// the vectors are written there, to `vectors`. Otherwise they wait for cueig_fetch.
cueig_status cueig_solver_run(cueig_solver *solver, const void *a, bool resident, void *vectors,
                              cueig_meter meter, cueig_error *error);

#endif
