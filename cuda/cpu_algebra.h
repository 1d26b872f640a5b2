// The operations of a walk, for one core that takes one run at a time.
#ifndef CUEIG_CPU_ALGEBRA_H
#define CUEIG_CPU_ALGEBRA_H

#include "cpu.h"
#include "cpu_arena.h"
#include "pulse_slice.h"

typedef struct cueig_cpu_algebra {
  cueig_algebra algebra;
  cueig_operators operators;
  int helpers;                  // the cores that may share one of its products
  cueig_complex *left, *right;  // a product's factors, rearranged

  cueig_cpu solver;
  cueig_spectrum spectrum;
  cueig_status status;  // of the first eigensolve that failed
  cueig_error error;
} cueig_cpu_algebra;

cueig_cpu_algebra cueig_cpu_algebra_lay_out(cueig_host_arena *arena, const cueig_pulses *call);

// Frees what diagonalizing has allocated.
void cueig_cpu_algebra_free(cueig_cpu_algebra *cpu);

#endif
