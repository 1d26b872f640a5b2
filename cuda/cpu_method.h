// What the CPU back end asks of a dense eigensolver.
#ifndef CUEIG_CPU_METHOD_H
#define CUEIG_CPU_METHOD_H

#include "cpu_arena.h"
#include "cpu_input.h"

// One block, of order 2 or more.
typedef struct cueig_job {
  const cueig_input *input;
  cueig_spectrum *spectrum;
  cueig_block *block;
  const cueig_scalar *working;
  void *vectors;  // size x size, with eigenvector k due in column k; NULL for values only
} cueig_job;

typedef struct cueig_method {
  bool has_single;  // whether it works in single precision on such input

  // The scratch memory that serves every block of up to this size.
  int64_t (*scratch_bytes)(const cueig_scalar *working, int64_t size, bool vectors);

  // Stores the block's eigenvalues, narrows it, and computes at least the vectors that this leaves.
  cueig_status (*solve)(const cueig_job *job, cueig_host_arena scratch, cueig_meter meter,
                        cueig_error *error);
} cueig_method;

extern const cueig_method cueig_builtin_method;

// Only for a problem that cueig_lapack_refusal has let through.
extern const cueig_method cueig_lapack_method;

#endif
