// Eigenproblems on the GPU: the driver, and the engines to which it hands each block.
#ifndef CUEIG_GPU_SOLVE_H
#define CUEIG_GPU_SOLVE_H

#include "gpu.h"
#include "spectrum.h"

typedef struct cueig_gpu_job {
  const cueig_problem *problem;
  const void *a;
  bool resident;  // `a` is on the device, not the host
  void *vectors;  // on the device. If NULL, the solve points it at their place in the workspace
  cueig_spectrum *spectrum;
  cueig_meter meter;
  cueig_info *info;  // names the algorithm, and receives the structure
} cueig_gpu_job;

// Checks the entries and solves, between cueig_gpu_enter and cueig_gpu_leave. n is at least 1.
void cueig_gpu_solve(cueig_gpu *gpu, cueig_gpu_job *job);

// One block of a problem: scaled, exactly Hermitian, with both triangles stored.
typedef struct cueig_task {
  const cueig_problem *problem;
  cueig_spectrum *spectrum;
  cueig_block *block;
  cueig_view a;  // ld is a multiple of 32, and the rows past the block's size are zero
  int64_t bandwidth;
  void *scratch;
  int64_t scratch_bytes;
  cueig_meter meter;
} cueig_task;

typedef struct cueig_engine {
  bool widens;  // it works in double precision, whatever the input
  int64_t (*scratch_bytes)(cueig_gpu *gpu, const cueig_scalar *scalar, int64_t n, bool vectors);
  // Stores all the block's eigenvalues in the spectrum and narrows it. Unless only values are
  // wanted, leaves vector j of the narrowed range in column j of `a`.
  void (*solve)(cueig_gpu *gpu, const cueig_task *task);
} cueig_engine;

extern const cueig_engine cueig_cusolver_engine, cueig_two_stage_engine;

// Makes gpu->solver and gpu->solver_params, the first time.
void cueig_cusolver_prepare(cueig_gpu *gpu);

// cuSOLVER's name for a type.
int cueig_cusolver_type(const cueig_scalar *scalar);

// Whether the two-stage solver's kernels that wait on one another all fit on the card at once.
bool cueig_two_stage_fits(cueig_gpu *gpu, const cueig_problem *problem);

// The workspace of a solve by the two-stage solver.
int64_t cueig_two_stage_bytes(cueig_gpu *gpu, const cueig_problem *problem);

#endif
