// The work of kernels/dynamics/states.h, where the algebra runs.
#ifndef CUEIG_DYNAMICS_MARCH_PASSES_H
#define CUEIG_DYNAMICS_MARCH_PASSES_H

#include "algebra/algebra.h"
#include "kernels/dynamics/states.h"

void cueig_run_pass(const cueig_algebra *algebra, cueig_pass_args args);

// to = factor from, for real arrays. With a factor of 0, `from` is not read.
static inline void cueig_set(const cueig_algebra *algebra, double *to, double factor,
                             const double *from, int64_t count) {
  cueig_run_pass(algebra, (cueig_pass_args){CUEIG_PASS_SET, count, 0, to, from, NULL, {factor}});
}

// to += factor from
static inline void cueig_add_scaled(const cueig_algebra *algebra, double *to, double factor,
                                    const double *from, int64_t count) {
  cueig_run_pass(algebra, (cueig_pass_args){CUEIG_PASS_ADD, count, 0, to, from, NULL, {factor}});
}

// The partial sums that an observable of order n leaves for each state.
static inline int64_t cueig_observed_chunks(int64_t n) {
  return cueig_ceil_div(n, CUEIG_OBSERVED_ROWS);
}

// Fills in the chunks and items, and stores the sums. `nanoseconds` is what one core would need.
void cueig_observe(const cueig_algebra *algebra, cueig_observe_args args, double nanoseconds);

#endif
