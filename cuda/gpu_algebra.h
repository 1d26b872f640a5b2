// The operations of a walk for any order, on all the runs' matrices at once: cuBLAS multiplies, the
// batch solver diagonalizes, and kernels/pulse_stack.cu does the rest.
#ifndef CUEIG_GPU_ALGEBRA_H
#define CUEIG_GPU_ALGEBRA_H

#include "pulse_slice.h"
#include "solver.h"

typedef struct cueig_gpu_algebra {
  cueig_algebra algebra;
  cueig_gpu *gpu;
  cueig_operators operators;  // on the device
  int64_t members;            // the runs being walked

  unsigned long long *square_sum;
  const cueig_solver *solver;  // whose problem and algorithm serve for diagonalizing
  double *values;
  void *solver_scratch;
} cueig_gpu_algebra;

// For up to `lanes` members. The caller sets `operators` and `members`.
cueig_gpu_algebra cueig_gpu_algebra_lay_out(cueig_arena *arena, const cueig_solver *solver,
                                            const cueig_pulses *call, int64_t lanes);

// c = a b + beta c, for `count` matrices of order n.
void cueig_gemm_stacks(cueig_gpu *gpu, int64_t count, int64_t n, cueig_stack a, cueig_stack b,
                       double beta, cueig_stack c);

#endif
