// Work on the elements of states, written once. Host and device code both include this file.
//
// A state vector is held as it stands. A Hermitian matrix is held as the real one Re rho + Im rho,
// which keeps inner products, and of which nothing can make a matrix that is not Hermitian.
#ifndef CUEIG_KERNELS_DYNAMICS_STATES_H
#define CUEIG_KERNELS_DYNAMICS_STATES_H

#include "kernels/operator/terms.h"

// Entry (i, j) of the Hermitian matrix of order n that `held` stands for.
CUEIG_SHARED_FUNCTION cueig_number cueig_density_entry(const double *held, int64_t n, int64_t i,
                                                       int64_t j) {
  const double here = held[i + j * n] / 2, mirror = held[j + i * n] / 2;
  const cueig_number entry = {here + mirror, here - mirror};
  return entry;
}

// ---- Observables ----

enum {
  CUEIG_STATE_THREADS = 128,
  CUEIG_OBSERVED_ROWS = 256,  // of an observable, in one partial sum
  CUEIG_OBSERVED_STATES = 8,  // that share a walk along a row
};

typedef struct cueig_observe_args {
  cueig_terms b;
  bool is_open;
  const double *states;
  int64_t length, count;
  int64_t chunks, items;  // an item is a chunk of rows for a group of states
  cueig_number *sums;     // [state][chunk]
} cueig_observe_args;

// Adds a row's share of x' B x, or of tr(B rho), for the group of states from `first` on.
CUEIG_SHARED_FUNCTION void cueig_observe_row(const cueig_observe_args *a, int64_t first,
                                             int64_t row,
                                             cueig_number sums[CUEIG_OBSERVED_STATES]) {
  for (cueig_row r = cueig_row_of(row); cueig_row_next(&a->b, &r);) {
    for (int s = 0; s < CUEIG_OBSERVED_STATES; s++) {
      if (first + s >= a->count) continue;
      const double *x = a->states + (first + s) * a->length;
      cueig_number rho;
      if (a->is_open) {
        rho = cueig_density_entry(x, a->b.n, r.col, row);
      } else {
        const cueig_number ket = {x[2 * r.col], x[2 * r.col + 1]};
        const cueig_number bra = {x[2 * row], -x[2 * row + 1]};
        rho = cueig_number_times(ket, bra);
      }
      const cueig_number share = cueig_number_times(r.value, rho);
      sums[s].re += share.re;
      sums[s].im += share.im;
    }
  }
}

// ---- Passes over arrays ----

enum { CUEIG_SUMMED_RUN = 64 };

typedef enum cueig_pass {
  CUEIG_PASS_ADD,      // to += alpha x, in real numbers
  CUEIG_PASS_SET,      // to = alpha x
  CUEIG_PASS_PRODUCT,  // to += x y
  CUEIG_PASS_SUM,      // to = the sums of runs of x, in which each lane has n elements
  CUEIG_PASS_TURN,     // to += i alpha x, for vectors
  CUEIG_PASS_UNFOLD,   // to = the complex matrices that x holds
  CUEIG_PASS_MIRROR,   // to = x', for complex matrices
  CUEIG_PASS_FOLD,     // to += what holds alpha x + (alpha x)', for complex matrices
} cueig_pass;

typedef struct cueig_pass_args {
  cueig_pass pass;
  int64_t items, n;  // an item is an element of `to`
  double *to;
  const double *x, *y;
  cueig_number alpha;
} cueig_pass_args;

CUEIG_SHARED_FUNCTION void cueig_pass_over_matrices(const cueig_pass_args *a, int64_t item) {
  const int64_t n = a->n, i = cueig_digit(item, 1, n), j = cueig_digit(item, n, n);
  const int64_t first = item - i - j * n, mirror = first + j + i * n;
  const cueig_number *x = (const cueig_number *)a->x;
  if (a->pass == CUEIG_PASS_UNFOLD) {
    ((cueig_number *)a->to)[item] = cueig_density_entry(a->x + first, n, i, j);
  } else if (a->pass == CUEIG_PASS_MIRROR) {
    const cueig_number conjugate = {x[mirror].re, -x[mirror].im};
    ((cueig_number *)a->to)[item] = conjugate;
  } else {
    const cueig_number here = cueig_number_times(a->alpha, x[item]);
    const cueig_number there = cueig_number_times(a->alpha, x[mirror]);
    a->to[item] += (here.re + there.re) + (here.im - there.im);
  }
}

CUEIG_SHARED_FUNCTION double cueig_sum_of_run(const cueig_pass_args *a, int64_t item) {
  const int64_t runs = (a->n + CUEIG_SUMMED_RUN - 1) / CUEIG_SUMMED_RUN;
  const int64_t first = item % runs * CUEIG_SUMMED_RUN;
  const double *x = a->x + item / runs * a->n;
  double sum = 0;
  for (int64_t i = first; i < first + CUEIG_SUMMED_RUN && i < a->n; i++) sum += x[i];
  return sum;
}

CUEIG_SHARED_FUNCTION void cueig_pass_over(const cueig_pass_args *a, int64_t item) {
  const double alpha = a->alpha.re;
  switch (a->pass) {
    case CUEIG_PASS_ADD:
      a->to[item] += alpha * a->x[item];
      break;
    case CUEIG_PASS_SET:
      a->to[item] = alpha == 0 ? 0 : alpha * a->x[item];
      break;
    case CUEIG_PASS_PRODUCT:
      a->to[item] += a->x[item] * a->y[item];
      break;
    case CUEIG_PASS_SUM:
      a->to[item] = cueig_sum_of_run(a, item);
      break;
    case CUEIG_PASS_TURN:
      a->to[item] += (item & 1 ? alpha : -alpha) * a->x[item ^ 1];
      break;
    default:
      cueig_pass_over_matrices(a, item);
  }
}

#endif
