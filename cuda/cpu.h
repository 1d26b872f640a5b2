// The CPU back end.
#ifndef CUEIG_CPU_H
#define CUEIG_CPU_H

#include "spectrum.h"

// Its workspace, kept between calls. All zeros is the empty state.
typedef struct cueig_cpu {
  void *memory;
  int64_t capacity;
  char *vectors;  // the aligned start of `memory`, from which the blocks' offsets count
  const cueig_scalar *working;  // the type in which the last solve's vectors are held
} cueig_cpu;

// Checks the entries of `a` and solves it by info->algorithm, up to and including
// cueig_spectrum_select. Sets info->real and info->bandwidth. n is at least 1.
cueig_status cueig_cpu_solve(cueig_cpu *cpu, const cueig_problem *problem, const void *a,
                             cueig_spectrum *spectrum, cueig_meter meter, cueig_info *info,
                             cueig_error *error);

// Writes the selected vectors of the last solve, n elements each, in the problem's type and with
// their phases fixed.
void cueig_cpu_fetch(const cueig_cpu *cpu, const cueig_problem *problem,
                     const cueig_spectrum *spectrum, void *vectors);

void cueig_cpu_trim(cueig_cpu *cpu);

void cueig_cpu_add(const cueig_scalar *scalar, void *dst, const void *a, const void *b,
                   int64_t length);

// NULL if the system's LAPACK can serve the problem, and otherwise the reason, a static string such
// as "no LAPACK was found". The first call looks for the library.
const char *cueig_lapack_refusal(const cueig_problem *problem);

// Appends lines on the LAPACK in use, or on what was tried and what to install.
void cueig_lapack_diagnose(cueig_text *text);

#endif
