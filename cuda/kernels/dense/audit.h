// The check on a result, in O(n^2). Host and device code both include this file.
//
// X and Z are fixed probes, with independent entries of variance 1, and s is the size of the
// spectrum. Y = A X is taken before the solve. After it, row j of
//
//   V'(Y + s V Z) - W V'X - s Z  =  (A V - V W)' X + s (V'V - I) Z
//
// has entries whose mean square estimates |column j of A V - V W|^2 + s^2 |column j of V'V - I|^2.
// Where not every pair has its vector, the sums of w and w^2 must match the trace and the squared
// Frobenius norm.
#ifndef CUEIG_KERNELS_DENSE_AUDIT_H
#define CUEIG_KERNELS_DENSE_AUDIT_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "kernels/common/noise.h"

enum {
  // A column at the contract's bound then shows as less than half that once in 200 times, and one
  // at twice the bound once in 300,000.
  CUEIG_PROBES = 12,
  CUEIG_AUDIT_THREADS = 256,
};

// The least s. A block may be far smaller than the scaled matrix, whose norm is at least this.
#define CUEIG_LEAST_SIZE 0.5

// A result with a greater s fails, since its tolerances might overflow.
#define CUEIG_MOST_SIZE 1e30

// A complex probe tells as much as two real ones.
CUEIG_SHARED_FUNCTION int cueig_probe_count(bool is_complex) {
  return is_complex ? CUEIG_PROBES / 2 : CUEIG_PROBES;
}

// The real part of an entry of X or of Z, or with `part` 1 its imaginary part.
CUEIG_SHARED_FUNCTION double cueig_probe(bool is_complex, bool of_z, unsigned row, unsigned col,
                                         unsigned part) {
  const double reach = is_complex ? 1.224744871391589 : 1.7320508075688772;  // roots of 3/2 and 3
  return reach * cueig_noise(row, (4 * col + 2 * part + of_z) * 0x632be5abU);
}

// The check's matrix has these side by side: X, Y, s Z, V'X and V'Y.
typedef enum cueig_panel {
  CUEIG_PANEL_X,
  CUEIG_PANEL_Y,
  CUEIG_PANEL_Z,
  CUEIG_PANEL_VX,
  CUEIG_PANEL_VY,
  CUEIG_PANELS
} cueig_panel;

// Kahan's sum, since the terms may all be alike.
typedef struct cueig_sum {
  double sum, lost;
} cueig_sum;

CUEIG_SHARED_FUNCTION void cueig_sum_add(cueig_sum *s, double x) {
  const double term = x + s->lost, before = s->sum;
  s->sum += term;
  s->lost = term - (s->sum - before);
}

// Over s: for a column's estimate, for the sum of w, and for that of w^2 / 2s.
typedef struct cueig_tolerances {
  double column, sum, squares;
} cueig_tolerances;

// Given by how much the sums of w and of w^2 are off.
CUEIG_SHARED_FUNCTION bool cueig_sums_match(cueig_tolerances t, double s, double gap,
                                            double square_gap) {
  return fabs(gap) <= t.sum * s && fabs(square_gap) <= 2 * t.squares * s * s;
}

// Each array has a part for every member.
typedef struct cueig_audit_args {
  const void *a;
  int64_t ld, step;
  int n;
  const int *sizes;  // unless NULL, the rows and the pairs of each member that are not padding

  void *probes;  // the panels, with `rows` rows; NULL if no vectors are checked
  int64_t rows;
  double *sums;  // each column's diagonal entry and squared norm; NULL if all vectors are checked

  const void *values;  // n
  int values_are_single;
  int first, count;  // the pairs that have vectors
  cueig_tolerances tolerances;
  int *failed;  // set to 1 on failure, and otherwise left alone; members with sizes share one
} cueig_audit_args;

#endif
