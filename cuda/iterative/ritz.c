// The small eigenproblems: that of Lanczos, and that of Rayleigh and Ritz. The built-in solver
// takes them, so no bit depends on a library.
#include <float.h>
#include <math.h>

#include "dense/builtin/engine.h"
#include "dense/dense.h"
#include "iterative/iteration.h"
#include "iterative/tuning.h"

// Overwrites a matrix, of which the lower triangle counts, with its eigenvectors.
static void diagonalise(cueig_iteration *it, cueig_view a, double *values) {
  static const cueig_engine *const no_reserves[] = {NULL};
  cueig_status *status = it->algebra.status;
  cueig_error *error = it->algebra.error;
  const cueig_options options = {sizeof options, .triangle = CUEIG_TRIANGLE_LOWER};
  cueig_problem problem;
  cueig_info info;
  const cueig_job job = {&problem, {&cueig_builtin_engine, no_reserves}, a.data, .info = &info};
  if (*status) return;
  *status =
      cueig_problem_init(&problem, CUEIG_CALL_EIGEN, NULL, a.scalar->type, a.rows, &options, error);
  if (!*status) *status = cueig_dense_solve(&it->dense, &job, error);
  if (!*status) *status = cueig_dense_fetch(&it->dense, &problem, values, a.data, error);
  if (*status == CUEIG_ERROR_NOT_FINITE)
    *status = cueig_fail(error, CUEIG_ERROR_NO_CONVERGENCE, "the iteration's vectors overflowed");
}

// y = (H - shift) x
static void apply(cueig_iteration *it, cueig_view y, cueig_view x, int64_t column, double shift) {
  cueig_tuned_step(&it->h, &it->algebra, false,
                   (cueig_recurrence){cueig_entry(y, 0, column), cueig_entry(x, 0, column),
                                      .scale = 1, .shift = shift});
}

// ---- The ends of the spectrum ----

static double dot(cueig_iteration *it, cueig_view x, cueig_view y) {
  double product;
  cueig_tall_dots(&it->tall, &product, x, y);
  return product;
}

// The vectors are not scaled to unit length: their lengths go into the coefficients.
void cueig_find_ends(cueig_iteration *it) {
  const cueig_view pair = cueig_as_real(it->scratch);
  cueig_view x = cueig_columns(pair, 0, 1), y = cueig_columns(pair, 1, 1);
  double t[LANCZOS_STEPS * LANCZOS_STEPS] = {0}, alphas[LANCZOS_STEPS], betas[LANCZOS_STEPS];
  cueig_stir(&it->algebra, x, 0, 1, 0);
  double length = sqrt(dot(it, x, x)), keep = 0;
  int64_t steps = 0;
  do {
    cueig_tuned_step(&it->h, &it->algebra, false,
                     (cueig_recurrence){y.data, x.data, .scale = 1 / length, .keep = keep});
    alphas[steps] = dot(it, x, y) / length;
    cueig_blend(&it->algebra, y, 1, -alphas[steps] / length, x);
    betas[steps] = sqrt(dot(it, y, y));
    keep = -betas[steps] / length;
    length = betas[steps++];
    const cueig_view older = x;
    x = y;
    y = older;
  } while (steps < LANCZOS_STEPS && length > ROUNDING_ULP * DBL_EPSILON * it->ceiling);

  for (int64_t i = 0; i < steps; i++) {
    t[i * (steps + 1)] = alphas[i];
    if (i + 1 < steps) t[i * (steps + 1) + 1] = betas[i];
  }
  double *levels = alphas;
  diagonalise(it, cueig_matrix(t, x.scalar, steps, steps), levels);
  const double highest = levels[steps - 1], residual = length * fabs(t[steps * steps - 1]);
  it->bottom = levels[0];
  it->top = fmin(highest + residual + TOP_MARGIN * (highest - it->bottom), it->ceiling);
  it->norm = fmax(-it->bottom, highest);
}

// ---- Ritz pairs ----

static cueig_view small(const cueig_iteration *it, int which) {
  return cueig_matrix(it->small[which], it->basis.scalar, it->basis.cols, it->basis.cols);
}

static cueig_complex entry(cueig_view a, int64_t i, int64_t j) {
  return cueig_load(a.scalar, a.data, i + j * a.stride);
}

static void scale_entry(cueig_view a, int64_t i, int64_t j, double factor) {
  cueig_store(a.scalar, a.data, i + j * a.stride, cueig_scaled(entry(a, i, j), factor));
}

static void turn_basis(cueig_iteration *it, cueig_view by) {
  const cueig_view turned = it->spare;
  cueig_tall_rotate(&it->tall, turned, it->basis, by.data, 0);
  it->spare = it->basis;
  it->basis = turned;
}

// Finds the X that makes basis X orthonormal, from the eigenpairs of the columns' cosines, and
// returns their condition. Unlike Cholesky's factor, it exists for columns that depend on one
// another. `inverses` receives the reciprocals of their lengths.
static double find_whitening(cueig_iteration *it, cueig_view x, double *inverses) {
  const int64_t width = x.rows;
  double *weights = it->values;
  cueig_tall_gram(&it->tall, x.data, it->basis, it->basis, true);
  for (int64_t i = 0; i < width; i++) inverses[i] = 1 / sqrt(fmax(entry(x, i, i).re, DBL_MIN));
  for (int64_t j = 0; j < width; j++) {
    for (int64_t i = j; i < width; i++) scale_entry(x, i, j, inverses[i] * inverses[j]);
  }
  diagonalise(it, x, weights);
  if (cueig_has_failed(it)) return 1;
  const double least = DBL_EPSILON * weights[width - 1];
  for (int64_t j = 0; j < width; j++) {
    const double stretch = 1 / sqrt(fmax(weights[j], least));
    for (int64_t i = 0; i < width; i++) scale_entry(x, i, j, inverses[i] * stretch);
  }
  return weights[width - 1] / fmax(weights[0], least);
}

static double skew_of(cueig_view a, const double *inverses) {
  double skew = 0;
  for (int64_t j = 0; j < a.cols; j++) {
    for (int64_t i = j; i < a.rows; i++) {
      const cueig_complex lower = entry(a, i, j), upper = entry(a, j, i);
      skew =
          fmax(skew, hypot(lower.re - upper.re, lower.im + upper.im) * inverses[i] * inverses[j]);
    }
  }
  return skew;
}

void cueig_take_ritz_pairs(cueig_iteration *it, double *skew) {
  const int64_t width = it->basis.cols;
  const cueig_view x = small(it, 0), a = small(it, 1), half = small(it, 2);
  cueig_algebra host = cueig_algebra_on_cpu(it->algebra.status, it->algebra.error);
  host.own_product = true;
  double *inverses = it->residuals;
  for (int pass = 0; find_whitening(it, x, inverses) > MOST_CONDITION && pass < MOST_PASSES; pass++)
    turn_basis(it, x);

  // Measured from the bottom, the small matrix is as small as the levels are close.
  for (int64_t j = 0; j < width; j++) apply(it, it->spare, it->basis, j, it->bottom);
  cueig_tall_gram(&it->tall, a.data, it->basis, it->spare, !skew);
  if (skew) *skew = skew_of(a, inverses);
  cueig_multiply(&host, half, 1, a, x, 0);
  cueig_multiply(&host, a, 1, cueig_adjoint(x), half, 0);
  diagonalise(it, a, it->values);
  cueig_multiply(&host, half, 1, x, a, 0);
  if (cueig_has_failed(it)) return;
  turn_basis(it, half);

  for (int64_t j = 0; j < width; j++) {
    it->values[j] += it->bottom;
    apply(it, it->spare, it->basis, j, it->values[j]);
  }
  cueig_tall_dots(&it->tall, it->residuals, it->spare, it->spare);
  for (int64_t j = 0; j < width; j++) it->residuals[j] = sqrt(it->residuals[j]);
  it->bottom = fmin(it->bottom, it->values[0]);
  it->norm = fmax(it->norm, -it->bottom);
}

double cueig_measure_orthogonality(cueig_iteration *it) {
  const cueig_view v = cueig_columns(it->basis, 0, it->wanted);
  const cueig_view gram = cueig_matrix(it->small[0], v.scalar, v.cols, v.cols);
  cueig_tall_gram(&it->tall, gram.data, v, v, true);
  double worst = 0;
  for (int64_t j = 0; j < v.cols; j++) {
    double squares = 0;
    for (int64_t i = 0; i < v.cols; i++) {
      const cueig_complex x = entry(gram, i, j);
      squares += cueig_abs2((cueig_complex){x.re - (i == j), x.im});
    }
    worst = fmax(worst, sqrt(squares));
  }
  return worst;
}
