// What one thread does in each of steps.cu's kernels, for its item (i, j). The CPU runs the same
// functions in a loop. Sums are taken in double precision, whatever the arrays hold.
#ifndef CUEIG_KERNELS_OPERATOR_STEPS_H
#define CUEIG_KERNELS_OPERATOR_STEPS_H

#include <math.h>

#include "kernels/common/noise.h"
#include "kernels/operator/terms.h"

enum {
  CUEIG_STEP_THREADS = 128,
  CUEIG_APPLY_COLUMNS = 8,  // that share one walk along a row
  CUEIG_CHAIN = 256,        // additions in a row, whose rounding errors may all have one sign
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
  double keep, scale;           // accumulate, blend and stir
  unsigned seed;                // stir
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

// Entry (row, col) of a factor.
CUEIG_SHARED_FUNCTION cueig_number cueig_factor_at(const cueig_kron_factor *f, int64_t row,
                                                   int64_t col) {
  if (!f->starts) return cueig_factor_entry(f, row, col, &col);
  cueig_number sum = {0, 0};
  for (int64_t k = f->starts[row]; k < f->starts[row + 1]; k++) {
    if (f->cols[k] != col) continue;
    sum.re += f->values[k << f->is_complex];
    if (f->is_complex) sum.im += f->values[2 * k + 1];
  }
  return sum;
}

// to = the real part of the diagonal of H, whose factors are all diagonal: row i. A complex `to`
// gets it in both parts.
CUEIG_SHARED_FUNCTION void cueig_step_diagonal(const cueig_step_args *a, int64_t i, int64_t j) {
  cueig_number sum = {0, 0};
  for (const cueig_kron_term *t = a->h.terms; t < a->h.terms + a->h.term_count; t++) {
    cueig_number product = t->coefficient;
    for (int64_t p = t->first + t->count - 1; p >= t->first; p--) {
      const cueig_kron_factor *f = &a->h.factors[a->h.places[p].factor];
      const int64_t stride = a->h.places[p].stride;
      const bool is_bit = f->order == 2 && !(stride & (stride - 1));
      const int64_t digit = is_bit ? (i & stride) != 0 : cueig_digit(i, stride, f->order);
      product = cueig_number_times(product, cueig_factor_at(f, digit, digit));
    }
    sum.im = sum.re += product.re;
  }
  cueig_sheet_set(a->to, i, j, sum);
}

// Entries [k, end) of a factor's row, times the elements of a column that are `stride` apart from
// `base` on.
CUEIG_SHARED_FUNCTION cueig_number cueig_row_times(const cueig_kron_factor *f, int64_t row,
                                                   int64_t k, int64_t end, cueig_sheet x,
                                                   int64_t base, int64_t stride) {
  cueig_number sum = {0, 0};
  if (f->starts && !f->is_complex && !x.is_complex) {  // the usual sparse matrix
    for (int64_t at = f->starts[row] + k; k < end; k++, at++) {
      const int64_t i = base + f->cols[at] * stride;
      sum.re +=
          f->values[at] * (x.is_single ? ((const float *)x.data)[i] : ((const double *)x.data)[i]);
    }
  }
  for (int64_t col; k < end; k++) {
    const cueig_number entry = cueig_factor_entry(f, row, k, &col);
    const cueig_number term = cueig_number_times(entry, cueig_sheet_get(x, base + col * stride, 0));
    sum.re += term.re;
    sum.im += term.im;
  }
  return sum;
}

// to += scale H from, for one column: row i. It takes a run of entries at a time.
CUEIG_SHARED_FUNCTION void cueig_step_accumulate(const cueig_step_args *a, int64_t i, int64_t j) {
  cueig_number y = cueig_sheet_get(a->to, i, j);
  for (cueig_row r = cueig_row_of(i); cueig_row_next(&a->h, &r); r.next = r.length) {
    const cueig_kron_place place = a->h.places[a->h.terms[r.term].first];
    const cueig_kron_factor f = a->h.factors[place.factor];
    for (int64_t k = 0; k < r.length; k += CUEIG_CHAIN) {
      const int64_t end = k + CUEIG_CHAIN < r.length ? k + CUEIG_CHAIN : r.length;
      const cueig_number sum = cueig_number_times(
          r.partial, cueig_row_times(&f, r.digit, k, end, a->from, r.base - r.digit * place.stride,
                                     place.stride));
      y.re += a->scale * sum.re;
      y.im += a->scale * sum.im;
    }
  }
  cueig_sheet_set(a->to, i, j, y);
}

// to = keep to + scale x, for a real `to`, which a `keep` of 0 leaves unread.
CUEIG_SHARED_FUNCTION void cueig_mix_in(const cueig_step_args *a, int64_t i, int64_t j, double x) {
  const double old = a->keep != 0 ? cueig_sheet_get(a->to, i, j).re : 0;
  const cueig_number sum = {a->keep * old + a->scale * x, 0};
  cueig_sheet_set(a->to, i, j, sum);
}

// to = keep to + scale from: entry (i, j).
CUEIG_SHARED_FUNCTION void cueig_step_blend(const cueig_step_args *a, int64_t i, int64_t j) {
  cueig_mix_in(a, i, j, cueig_sheet_get(a->from, i, j).re);
}

// to = keep to + scale noise: entry (i, j). Hashing twice leaves no column a shift of another.
CUEIG_SHARED_FUNCTION void cueig_step_stir(const cueig_step_args *a, int64_t i, int64_t j) {
  const unsigned key = (unsigned)(int)(cueig_noise((unsigned)i, 0) * 0x1p31);
  cueig_mix_in(a, i, j, cueig_noise(key, a->seed + (unsigned)j));
}

#endif
