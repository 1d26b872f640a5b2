// A sum of Kronecker products, and the walk along one of its rows. Host and device code both
// include this file.
#ifndef CUEIG_KERNELS_OPERATOR_TERMS_H
#define CUEIG_KERNELS_OPERATOR_TERMS_H

#include <stdbool.h>
#include <stdint.h>

#include "kernels/common/shared.h"

typedef struct cueig_number {
  double re, im;
} cueig_number;

CUEIG_SHARED_FUNCTION cueig_number cueig_number_times(cueig_number x, cueig_number y) {
  const cueig_number product = {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
  return product;
}

// A square matrix. A sparse one has row i's entries in [starts[i], starts[i + 1]). A dense one has
// no starts and no cols, and is column-major.
typedef struct cueig_kron_factor {
  int64_t order, count;  // `count` entries are stored
  const int64_t *starts, *cols;
  const double *values;
  double largest;  // real or imaginary part
  bool is_complex;
} cueig_kron_factor;

// A factor acts on the digit index / stride % order.
typedef struct cueig_kron_place {
  int64_t factor, stride;
} cueig_kron_place;

// Its places, at least one, run from right to left and do not overlap.
typedef struct cueig_kron_term {
  cueig_number coefficient;
  int64_t first, count;
  int64_t part;
} cueig_kron_term;

// H = the sum over the terms of weights[part] times the coefficient times the Kronecker product.
typedef struct cueig_terms {
  int64_t n;
  const cueig_kron_term *terms;
  const cueig_kron_place *places;
  const cueig_kron_factor *factors;
  const double *weights;  // NULL stands for ones
  int64_t term_count, place_count, factor_count, part_count;
} cueig_terms;

// A row's entries, term after term. Several may share a column, and then add up:
//   for (cueig_row r = cueig_row_of(i); cueig_row_next(&h, &r);) sum += r.value * x[r.col];
typedef struct cueig_row {
  int64_t col;
  cueig_number value;

  // The entries come in runs. A run has one entry of each factor but the term's first, and then
  // passes along that one's row.
  int64_t row, term, run, runs;
  int64_t next, length, digit, base;
  cueig_number partial;
} cueig_row;

CUEIG_SHARED_FUNCTION cueig_row cueig_row_of(int64_t row) {
  const cueig_row start = {0, {0, 0}, row, -1, 0, 0, 0, 0, 0, 0, {0, 0}};
  return start;
}

// Division in 32 bits is several times as quick.
CUEIG_SHARED_FUNCTION int64_t cueig_digit(int64_t index, int64_t stride, int64_t order) {
  if ((index | stride | order) >> 32) return index / stride % order;
  return (uint32_t)index / (uint32_t)stride % (uint32_t)order;
}

CUEIG_SHARED_FUNCTION int64_t cueig_row_length(const cueig_kron_factor *f, int64_t row) {
  return f->starts ? f->starts[row + 1] - f->starts[row] : f->order;
}

// Returns entry k of a factor's row, and stores its column.
CUEIG_SHARED_FUNCTION cueig_number cueig_factor_entry(const cueig_kron_factor *f, int64_t row,
                                                      int64_t k, int64_t *col) {
  const int64_t at = f->starts ? f->starts[row] + k : row + k * f->order;
  const cueig_number x = {f->values[at << f->is_complex],
                          f->is_complex ? f->values[2 * at + 1] : 0};
  *col = f->starts ? f->cols[at] : k;
  return x;
}

// Starts run r->run of term r->term, and counts that term's runs.
CUEIG_SHARED_FUNCTION void cueig_row_begin_run(const cueig_terms *h, cueig_row *r) {
  const cueig_kron_term *term = &h->terms[r->term];
  const cueig_kron_place *places = h->places + term->first;
  const cueig_number weight = {h->weights ? h->weights[term->part] : 1, 0};
  r->partial = cueig_number_times(term->coefficient, weight);
  r->base = r->row;
  r->next = r->length = 0;
  r->runs = weight.re != 0;
  for (int64_t p = term->count - 1, choice = r->run; p > 0 && r->runs > 0; p--) {
    const cueig_kron_factor *f = &h->factors[places[p].factor];
    const int64_t digit = cueig_digit(r->row, places[p].stride, f->order);
    const int64_t length = cueig_row_length(f, digit);
    r->runs *= length;
    if (length == 0) break;
    int64_t col, k = 0;
    if (length > 1) {
      k = choice % length;
      choice /= length;
    }
    r->partial = cueig_number_times(r->partial, cueig_factor_entry(f, digit, k, &col));
    r->base += (col - digit) * places[p].stride;
  }
  if (r->runs == 0) return;
  const cueig_kron_factor *f = &h->factors[places->factor];
  r->digit = cueig_digit(r->row, places->stride, f->order);
  r->length = cueig_row_length(f, r->digit);
  if (r->length == 0) r->runs = 0;
}

CUEIG_SHARED_FUNCTION bool cueig_row_next(const cueig_terms *h, cueig_row *r) {
  while (r->next == r->length) {
    if (++r->run >= r->runs) {
      r->run = 0;
      if (++r->term >= h->term_count) return false;
    }
    cueig_row_begin_run(h, r);
  }
  const cueig_kron_place *place = &h->places[h->terms[r->term].first];
  int64_t col;
  const cueig_number x = cueig_factor_entry(&h->factors[place->factor], r->digit, r->next++, &col);
  r->value = cueig_number_times(r->partial, x);
  r->col = r->base + (col - r->digit) * place->stride;
  return true;
}

#endif
