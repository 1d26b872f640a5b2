// Chebyshev-filtered subspace iteration, for the lowest levels of an operator whose terms have a
// size near 1. iterate.c has the rounds. As in the algebra, the first failure sticks.
#ifndef CUEIG_ITERATIVE_ITERATION_H
#define CUEIG_ITERATIVE_ITERATION_H

#include "dense/common/job.h"
#include "iterative/tall.h"
#include "operator/product.h"

typedef struct cueig_iteration {
  cueig_algebra algebra;
  cueig_tall tall;
  cueig_meter meter;
  double done;  // of the meter

  cueig_tuned h;
  double ceiling;        // no level is larger
  double tolerance;      // on a residual, as a fraction of the norm
  double orthogonality;  // the error allowed in a column of V'V
  int64_t wanted;
  bool is_warm;    // the basis holds the vectors of a nearby operator
  bool may_widen;  // there is room for a wider one

  // Where the algebra runs, in double precision.
  cueig_view basis;    // the Ritz vectors: the wanted ones, and then their guards
  cueig_view spare;    // their residuals, between rounds
  cueig_view scratch;  // two columns for each lane
  int lanes;           // the columns that are filtered at once

  // On the host.
  double *values, *residuals;  // of the Ritz pairs
  void *small[3];              // square matrices, of the basis's width
  cueig_dense dense;           // which solves those

  // The spectrum reaches at least down to `bottom`, and probably no higher than `top`. The
  // operator's norm is at least `norm`.
  double bottom, top, norm;
} cueig_iteration;

static inline bool cueig_has_failed(const cueig_iteration *it) { return *it->algebra.status; }

// The residual at which a pair has converged.
static inline double cueig_aim(const cueig_iteration *it) { return it->tolerance * it->norm; }

// ---- iterate.c ----

typedef enum cueig_outcome {
  CUEIG_ENDED,     // with the pairs, or with a failure
  CUEIG_CROWDED,   // a cluster needs a wider basis
  CUEIG_LOPSIDED,  // the operator is not Hermitian to rounding
} cueig_outcome;

cueig_outcome cueig_iterate(cueig_iteration *it);

// ---- ritz.c ----

// Sets bottom, top and norm, by a few steps of Lanczos's.
void cueig_find_ends(cueig_iteration *it);

// Replaces the basis by the Ritz vectors of its span, and measures their residuals. Unless it is
// NULL, `skew` receives the largest |x'H y - conj(y'H x)| among the columns that it had, at unit
// length.
void cueig_take_ritz_pairs(cueig_iteration *it, double *skew);

// The largest 2-norm of a column of I - V'V, over the wanted vectors.
double cueig_measure_orthogonality(cueig_iteration *it);

// ---- filter.c ----

// Chebyshev's polynomials on [cut, top], which stay within 1 there and grow quickly below.
typedef struct cueig_filter {
  double cut, top;
  int64_t degree;    // the highest: a column takes only what it needs
  int64_t deflated;  // so many columns are projected out of the others...
  int64_t interval;  // ...after this many steps
  bool is_single;
} cueig_filter;

// The logarithm of the growth of a level with each degree.
double cueig_filter_rate(const cueig_filter *filter, double level);

// Filters the columns that have not converged, while the meter goes on to `done`.
void cueig_apply_filter(cueig_iteration *it, const cueig_filter *filter, double done);

// The degree that a wanted column needs to converge: 0 if it has.
int64_t cueig_degree_needed(const cueig_iteration *it, const cueig_filter *filter, int64_t column);

#endif
