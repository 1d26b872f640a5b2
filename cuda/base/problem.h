// An eigenproblem whose arguments have been checked, and the rules on its entries.
#ifndef CUEIG_BASE_PROBLEM_H
#define CUEIG_BASE_PROBLEM_H

#include "base/options.h"
#include "base/scalar.h"

// An operator need not be made dense, and the parts of a complex vector of this order can still be
// numbered in 32 bits.
#define CUEIG_MAX_OPERATOR_ORDER (INT64_C(1) << 31)

// How a matrix is stored.
typedef struct cueig_storage {
  int row_major;
  cueig_triangle triangle;
} cueig_storage;

typedef struct cueig_problem {
  const cueig_scalar *scalar;
  int64_t n;
  // The caller's, except that stride is never 0, and that first and last are 0 and n unless the
  // range is CUEIG_RANGE_INDICES.
  cueig_options options;
  cueig_storage metric_storage;  // as the options say, except in a sweep
  int64_t bandwidth;             // that a sweep's members are known to keep within, or 0
} cueig_problem;

// `place` is that of the solver that is asked, or NULL.
cueig_status cueig_problem_init(cueig_problem *problem, cueig_call call, const cueig_place *place,
                                cueig_type type, int64_t n, const cueig_options *callers,
                                cueig_error *error);

// For a call that is given its arrays: it finds vectors if, and only if, it has room for them.
cueig_status cueig_problem_expect_vectors(cueig_problem *problem, bool has_room,
                                          cueig_error *error);

// How many pairs are selected, or n for an interval.
static inline int64_t cueig_selected(const cueig_problem *problem) {
  return problem->options.last - problem->options.first;
}

// Whether entries on one side of the diagonal count, taking the storage as column-major.
static inline bool cueig_reads(const cueig_problem *problem, cueig_triangle side) {
  const cueig_options *options = &problem->options;
  return !options->triangle || (options->triangle == side) == !options->row_major;
}

// ---- The entries ----
// A back end surveys the entries that the options select. A place is row + col * n in the matrix's
// own indices, whatever its layout, so every back end names the same entry.

#define CUEIG_NOWHERE INT64_MAX

// The largest |a[i,j] - conj(a[j,i])| accepted, given the largest modulus of an entry.
double cueig_mismatch_allowed(const cueig_problem *problem, double largest);

// `place` is the least that holds NaN or Inf.
cueig_status cueig_refuse_not_finite(const cueig_problem *problem, int64_t place,
                                     cueig_error *error);

// `place` is the least with row >= col whose mismatch is more than allowed.
cueig_status cueig_refuse_not_hermitian(const cueig_problem *problem, int64_t place,
                                        cueig_error *error);

// The eigenvalue with this index is past a double's range.
cueig_status cueig_refuse_overflow(int64_t index, cueig_error *error);

// A component within this factor of a vector's largest may fix its phase; the first one does.
#define CUEIG_PHASE_FACTOR (1 - 0x1p-7)

#endif
