// What one thread does in each of steps.cu's kernels, for its item (i, j). The CPU runs the same
// functions in a loop. Sums are taken in double precision, whatever the arrays hold.
#ifndef CUEIG_KERNELS_OPERATOR_STEPS_H
#define CUEIG_KERNELS_OPERATOR_STEPS_H

#include <math.h>

#include "kernels/operator/terms.h"

enum {
  CUEIG_STEP_THREADS = 128,
  CUEIG_APPLY_COLUMNS = 8,  // that share one walk along a row
};

// A column-major matrix of any floating-point type.
typedef struct cueig_sheet {
  void *data;
  int64_t stride;
  bool is_complex, is_single;
} cueig_sheet;

typedef struct cueig_step_args {
  int64_t rows, cols;  // of the items
  cueig_sheet to, from;
  cueig_terms h;
  int64_t width;                // apply: the columns in all
  const int32_t *states;        // gather: the block's, ascending; NULL for all
  int exponent;                 // symmetrize
  const cueig_number *weights;  // convert: one for each column, or NULL
} cueig_step_args;

CUEIG_SHARED_FUNCTION cueig_number cueig_sheet_get(cueig_sheet a, int64_t i, int64_t j) {
  const int64_t at = (i + j * a.stride) << a.is_complex;
  cueig_number x = {a.is_single ? ((const float *)a.data)[at] : ((const double *)a.data)[at], 0};
  if (a.is_complex)
    x.im = a.is_single ? ((const float *)a.data)[at + 1] : ((const double *)a.data)[at + 1];
  return x;
}

// A real type drops the imaginary part.
CUEIG_SHARED_FUNCTION void cueig_sheet_set(cueig_sheet a, int64_t i, int64_t j, cueig_number x) {
  const int64_t at = (i + j * a.stride) << a.is_complex;
  if (a.is_single) {
    ((float *)a.data)[at] = (float)x.re;
    if (a.is_complex) ((float *)a.data)[at + 1] = (float)x.im;
  } else {
    ((double *)a.data)[at] = x.re;
    if (a.is_complex) ((double *)a.data)[at + 1] = x.im;
  }
}

// to = H from: row i of the j-th group of columns.
CUEIG_SHARED_FUNCTION void cueig_step_apply(const cueig_step_args *a, int64_t i, int64_t j) {
  const int64_t first = j * CUEIG_APPLY_COLUMNS, left = a->width - first;
  cueig_number sums[CUEIG_APPLY_COLUMNS] = {{0, 0}};
  for (cueig_row r = cueig_row_of(i); cueig_row_next(&a->h, &r);) {
    for (int c = 0; c < CUEIG_APPLY_COLUMNS && c < left; c++) {
      const cueig_number x =
          cueig_number_times(r.value, cueig_sheet_get(a->from, r.col, first + c));
      sums[c].re += x.re;
      sums[c].im += x.im;
    }
  }
  for (int c = 0; c < CUEIG_APPLY_COLUMNS && c < left; c++)
    cueig_sheet_set(a->to, i, first + c, sums[c]);
}

// The position of a state among the block's, or -1.
CUEIG_SHARED_FUNCTION int64_t cueig_position(const int32_t *states, int64_t count, int64_t state) {
  if (!states) return state;
  int64_t low = 0;
  while (count > 1) {
    const int64_t half = count / 2;
    if (states[low + half] <= state) low += half;
    count -= half;
  }
  return states[low] == state ? low : -1;
}

// to += a block of H: row i. What a term has outside the block, other terms cancel.
CUEIG_SHARED_FUNCTION void cueig_step_gather(const cueig_step_args *a, int64_t i, int64_t j) {
  for (cueig_row r = cueig_row_of(a->states ? a->states[i] : i); cueig_row_next(&a->h, &r);) {
    j = cueig_position(a->states, a->rows, r.col);
    if (j < 0) continue;
    cueig_number sum = cueig_sheet_get(a->to, i, j);
    sum.re += r.value.re;
    sum.im += r.value.im;
    cueig_sheet_set(a->to, i, j, sum);
  }
}

// Exact where the two agree, and never overflows.
CUEIG_SHARED_FUNCTION double cueig_midpoint(double x, double y) {
  return x == y ? x : x / 2 + y / 2;
}

// to = 2^-exponent (from + from')/2, perhaps in place: entry (i, j) below the diagonal, and its
// mirror image.
CUEIG_SHARED_FUNCTION void cueig_step_symmetrize(const cueig_step_args *a, int64_t i, int64_t j) {
  if (i < j) return;
  const cueig_number lower = cueig_sheet_get(a->from, i, j), upper = cueig_sheet_get(a->from, j, i);
  cueig_number mean = {cueig_midpoint(lower.re, upper.re), cueig_midpoint(lower.im, -upper.im)};
  if (a->exponent) {
    mean.re = ldexp(mean.re, -a->exponent);
    mean.im = ldexp(mean.im, -a->exponent);
  }
  const cueig_number mirrored = {mean.re, -mean.im};
  cueig_sheet_set(a->to, j, i, mirrored);
  cueig_sheet_set(a->to, i, j, mean);
}

// to = from diag(weights), in another type: entry (i, j).
CUEIG_SHARED_FUNCTION void cueig_step_convert(const cueig_step_args *a, int64_t i, int64_t j) {
  const cueig_number x = cueig_sheet_get(a->from, i, j);
  cueig_sheet_set(a->to, i, j, a->weights ? cueig_number_times(x, a->weights[j]) : x);
}

#endif
