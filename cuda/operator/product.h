// An operator, prepared for many products with one vector at a time.
//
// Its diagonal terms are added up in one vector. The others become flips if they all are short sums
// of Pauli strings. If not, those with few diagonals become bands, and for a GPU whole sparse
// matrices become compressed rows. The rest are walked row by row. kernels/operator/product.h
// describes the three forms.
#ifndef CUEIG_OPERATOR_PRODUCT_H
#define CUEIG_OPERATOR_PRODUCT_H

#include "kernels/operator/product.h"
#include "operator/action.h"
#include "operator/operator.h"

// All zeros is the empty state. Arrays of two are in double and then in single precision.
typedef struct cueig_tuned {
  bool is_complex;  // of the vectors that it takes
  int64_t length;   // the reals in one of those
  bool is_exactly_hermitian;

  // On the host.
  cueig_terms terms;  // the diagonal ones first, and then those that are walked
  int64_t diagonal_count;
  double walk_cost;
  cueig_list sorted, flips, strings, bands, tables[2];
  int64_t period;
  cueig_list parcels, ends, cols, entries[2];

  // Where the algebra runs.
  cueig_terms sent;
  cueig_product_args args[2];
} cueig_tuned;

// Prepares Hermitian terms with no weights, up to CUEIG_MAX_OPERATOR_ORDER, which must outlast it,
// and whose norm is near 1 or less. Unless `may_be_complex`, it keeps only their real part.
cueig_status cueig_tuned_make(cueig_tuned *tuned, const cueig_terms *h, bool may_be_complex,
                              cueig_backend backend, cueig_error *error);

// Takes its arrays, which are one and a half vectors and the tables, from the arena. Unless that
// only counts, it fills them.
void cueig_tuned_send(cueig_tuned *tuned, const cueig_algebra *algebra, cueig_arena *arena);

// The vectors are aligned to 16 bytes, and y is distinct from x and r.
void cueig_tuned_step(const cueig_tuned *tuned, const cueig_algebra *algebra, bool is_single,
                      cueig_recurrence step);

// About what a step takes on one core.
double cueig_tuned_nanoseconds(const cueig_tuned *tuned);

void cueig_tuned_free(cueig_tuned *tuned);

#endif
