// What a Hamiltonian holds, and what its calls ask of the back ends.
#ifndef CUEIG_HAMILTONIAN_H
#define CUEIG_HAMILTONIAN_H

#include "pulse.h"

struct cueig_gpu;

struct cueig_hamiltonian {
  cueig_solver *solver;  // with the back end, the device's stream and its workspace
  cueig_type type;
  cueig_operators operators;
  double *norms;    // an upper bound on each operator's largest |eigenvalue|
  void *resident;   // the operators on the device, once a call has run there
  void *point;      // there too, for a sweep that assembles one matrix at a time
  cueig_room kept;  // for the operators and their norms
  cueig_room workspace, staging;
  // One for each of the solver's peers, which it borrows, as it does the operators on the host.
  cueig_hamiltonian *peers;
};

// ---- The operators (operators.c) ----

// Checks the caller's matrices, which `problem` describes, and sets the operators and their norms.
cueig_status cueig_operators_read(cueig_hamiltonian *h, const cueig_problem *problem,
                                  const void *const *matrices, int64_t count, cueig_error *error);

static inline int64_t cueig_doubles_in_operator(const cueig_operators *operators) {
  return operators->n * operators->n * (operators->is_complex ? 2 : 1);
}

// h = the sum of row[k] times operator k, real or complex as they are.
void cueig_cpu_assemble(const cueig_operators *operators, const double *row, double *h);

// ---- On the GPU, between enter and leave (gpu_algebra.c) ----

// The operators on the device. The first call uploads them.
cueig_operators cueig_gpu_operators(cueig_hamiltonian *h, struct cueig_gpu *gpu);

void cueig_gpu_assemble(struct cueig_gpu *gpu, const cueig_scalar *scalar,
                        const cueig_assemble_args *args);

// ---- Whole calls, once their arguments have been checked ----

// Follows cueig_solver_begin (sweep.c).
cueig_status cueig_sweep_run(cueig_hamiltonian *h, const double *c, int64_t points, double *values,
                             void *vectors, cueig_error *error);

// They follow cueig_route_pulses (cpu_pulse.c, gpu_pulse.c).
cueig_status cueig_cpu_pulses(cueig_hamiltonian *h, cueig_pulses *call, cueig_error *error);
cueig_status cueig_gpu_pulses(cueig_hamiltonian *h, cueig_pulses *call, cueig_error *error);

#endif
