// The public call for a sweep.
#include <inttypes.h>
#include <limits.h>
#include <math.h>

#include "dynamics/points.h"
#include "dynamics/structured.h"

// ---- Sums past the range of single precision ----
// A power of two is taken out of such a point's coefficients, and put back into its eigenvalues.

// Within this factor of 1, entries far below a sum's rounding are still normal floats.
#define SINGLE_REACH 0x1p64

static bool needs_scaling(const cueig_hamiltonian *h, const double *c, int64_t points) {
  if (!h->solver->problem.scalar->is_single) return false;
  const int64_t width = h->matrices.operators.count;
  for (const double *row = c; row < c + points * width; row += width) {
    double bound = 0;
    bool is_zero = true;
    for (int64_t k = 0; k < width; k++) {
      bound += fabs(row[k]) * h->matrices.norms[k];
      is_zero &= row[k] == 0 || h->matrices.norms[k] == 0;
    }
    if (!is_zero && (bound > SINGLE_REACH || bound < 1 / SINGLE_REACH)) return true;
  }
  return false;
}

// That of the row's largest term, or 0 if it has none.
static int exponent_of(const cueig_matrices *matrices, const double *row) {
  int largest = INT_MIN;
  for (int64_t k = 0; k < matrices->operators.count; k++) {
    if (row[k] != 0 && matrices->norms[k] != 0)
      largest = (int)cueig_max(largest, ilogb(row[k]) + ilogb(matrices->norms[k]));
  }
  return largest == INT_MIN ? 0 : largest;
}

static cueig_status solve_scaled(cueig_hamiltonian *h, const double *c, cueig_batch batch,
                                 cueig_error *error) {
  const cueig_problem *problem = &h->solver->problem;
  const int64_t width = h->matrices.operators.count, k = cueig_selected(problem);
  CUEIG_TRY(cueig_room_reserve(&h->staging, 0, batch.count * width * (int64_t)sizeof *c, error));
  double *scaled = (double *)h->staging.start;
  for (int64_t point = 0; point < batch.count; point++) {
    const int exponent = exponent_of(&h->matrices, c + point * width);
    for (int64_t i = point * width; i < (point + 1) * width; i++) {
      scaled[i] = h->matrices.norms[i % width] == 0 ? 0 : ldexp(c[i], -exponent);
    }
  }
  CUEIG_TRY(cueig_solve_by_sectors(h, scaled, batch, error));
  for (int64_t point = 0; point < batch.count; point++) {
    const int exponent = exponent_of(&h->matrices, c + point * width);
    for (int64_t j = 0; j < k; j++) {
      double *value = &batch.values[point * k + j];
      *value = ldexp(*value, exponent) + 0.0;  // adding 0 turns -0 into 0
      if (isfinite(*value)) continue;
      (void)cueig_refuse_overflow(problem->options.first + j, error);
      return cueig_blame(error, point);
    }
  }
  return CUEIG_OK;
}

// ---- The call ----

static cueig_status check_coefficients(const cueig_hamiltonian *h, const double *c, int64_t points,
                                       cueig_error *error) {
  CUEIG_TRY(cueig_hamiltonian_check_rows(h, c, points, 1, error));
  const int64_t width = h->matrices.operators.count,
                bad = cueig_first_not_finite(c, points * width);
  if (bad == points * width) return CUEIG_OK;
  cueig_describe(error, CUEIG_ERROR_NOT_FINITE,
                 "the coefficient of operator %" PRId64 " at point %" PRId64 " is NaN or infinite",
                 bad % width, bad / width);
  return cueig_name_place(error, bad / width, bad / width, bad % width);
}

static cueig_status sweep(cueig_hamiltonian *h, const double *c, int64_t points,
                          const cueig_options *callers, double *values, void *vectors,
                          cueig_info *info, cueig_error *error) {
  if (!h) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the Hamiltonian is NULL");
  const cueig_batch batch = {points, .values = values, .vectors = vectors};
  cueig_problem *problem = &h->solver->problem;
  CUEIG_TRY(cueig_hamiltonian_begin(h, CUEIG_CALL_SWEEP, h->type, callers, error));
  CUEIG_TRY(cueig_batch_check(problem, &batch, error));
  CUEIG_TRY(check_coefficients(h, c, points, error));
  if (cueig_sweeps_by_blocks(h)) return cueig_sweep_by_blocks(h, c, &batch, info, error);
  problem->options.triangle = CUEIG_TRIANGLE_LOWER;  // the sums are exactly Hermitian
  problem->metric_storage = h->solver->storage;
  CUEIG_TRY(cueig_hamiltonian_plan(h, CUEIG_WORK_BATCH, points, error));
  CUEIG_TRY(
      (needs_scaling(h, c, points) ? solve_scaled : cueig_solve_by_sectors)(h, c, batch, error));
  cueig_solver_report(h->solver, points, info);
  return CUEIG_OK;
}

cueig_status cueig_hamiltonian_sweep(cueig_hamiltonian *hamiltonian, const double *c,
                                     int64_t points, const cueig_options *options, double *values,
                                     void *vectors, cueig_info *info, cueig_error *error) {
  cueig_error detail = {sizeof detail};
  return cueig_finish(sweep(hamiltonian, c, points, options, values, vectors, info, &detail),
                      &detail, error);
}
