// A Hamiltonian made of operators that are sums of Kronecker products. It keeps their terms, and
// has matrices only once a call needs them.
#ifndef CUEIG_DYNAMICS_STRUCTURED_H
#define CUEIG_DYNAMICS_STRUCTURED_H

#include "dynamics/hamiltonian.h"

// Checks and copies the operators, and bounds their norms. A bad one is the member.
cueig_status cueig_structured_read(cueig_hamiltonian *h, const cueig_operator *const *operators,
                                   int64_t count, const cueig_options *callers, cueig_error *error);

// Assembles the matrices on the host, unless they are there.
cueig_status cueig_structured_expand(cueig_hamiltonian *h, cueig_error *error);

// Returns them on the entered device, for the caller to free.
double *cueig_structured_expand_on_gpu(const cueig_hamiltonian *h, cueig_gpu *gpu);

// Whether the sweep that has begun should make no matrix of the whole, but iterate or go by blocks.
bool cueig_sweeps_by_blocks(const cueig_hamiltonian *h);

cueig_status cueig_sweep_by_blocks(cueig_hamiltonian *h, const double *c, const cueig_batch *batch,
                                   cueig_info *info, cueig_error *error);

#endif
