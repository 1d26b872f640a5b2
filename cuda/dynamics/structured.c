#include "dynamics/structured.h"

#include <inttypes.h>
#include <math.h>

#include "base/budget.h"
#include "gpu/gpu.h"
#include "iterative/route.h"
#include "operator/action.h"
#include "operator/blocks.h"
#include "operator/operator.h"
#include "solver/thresholds.h"

// ---- Reading ----

static cueig_status read_one(cueig_hamiltonian *h, const cueig_operator *op,
                             const cueig_scalar *scalar, double *norm, cueig_error *error) {
  if (!op) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the operator is NULL");
  if (op->n != h->sum->n) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "the order %" PRId64 " differs from the first operator's %" PRId64, op->n,
                      h->sum->n);
  }
  CUEIG_TRY(cueig_operator_check(op, scalar, error));
  const cueig_terms terms = cueig_operator_terms(op);
  CUEIG_TRY(cueig_terms_bound(&terms, norm, error));
  if (!isfinite(*norm))
    return cueig_fail(error, CUEIG_ERROR_NOT_FINITE, "the terms add up to a norm past float64");
  return cueig_operator_add_part(h->sum, op, error);
}

cueig_status cueig_structured_read(cueig_hamiltonian *h, const cueig_operator *const *operators,
                                   int64_t count, const cueig_options *callers,
                                   cueig_error *error) {
  if (count < 1 || count > INT32_MAX) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "a Hamiltonian cannot have %" PRId64 " operators",
                      count);
  }
  if (!operators || !operators[0])
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the list of operators, or the first, is NULL");
  const int64_t n = operators[0]->n;
  cueig_problem problem;
  CUEIG_TRY(cueig_problem_init(&problem, CUEIG_CALL_NEW_HAMILTONIAN_OF, NULL, h->type,
                               cueig_min(n, CUEIG_MAX_SEARCHED), callers, error));
  cueig_matrices *m = &h->matrices;
  CUEIG_TRY(cueig_operator_create(&h->sum, n, error));
  CUEIG_TRY(cueig_room_reserve(&m->room, 0, count * (int64_t)sizeof *m->norms, error));
  m->operators = (cueig_operators){NULL, n, count, problem.scalar->is_complex};
  m->norms = (double *)m->room.start;
  for (int64_t k = 0; k < count; k++) {
    if (!read_one(h, operators[k], problem.scalar, &m->norms[k], error)) continue;
    cueig_amend(error, " (operator %" PRId64 ")", k);
    error->member = k;
    return error->status;
  }
  return CUEIG_OK;
}

// ---- Matrices ----

static int64_t bytes_of_matrices(const cueig_hamiltonian *h) {
  const cueig_operators *operators = &h->matrices.operators;
  const double doubles = (double)cueig_doubles_in_operator(operators) * (double)operators->count;
  return (int64_t)fmin(doubles * sizeof(double), 0x1p62);
}

// `sent` is the Hamiltonian's terms where the algebra runs.
static void expand(const cueig_hamiltonian *h, const cueig_algebra *algebra, cueig_terms sent,
                   double *matrices) {
  const cueig_operators *operators = &h->matrices.operators;
  const cueig_scalar *wide = cueig_scalar_with(operators->is_complex, false);
  const cueig_terms all = cueig_operator_terms(h->sum);
  cueig_terms part = all;
  for (int64_t k = 0, done = 0; k < operators->count && !*algebra->status; k++) {
    part.term_count = 0;
    for (; done < all.term_count && all.terms[done].part == k; done++) part.term_count++;
    sent.term_count = part.term_count;
    const cueig_view a =
        cueig_matrix(matrices + k * cueig_doubles_in_operator(operators), wide, all.n, all.n);
    cueig_terms_assemble(algebra, &sent, cueig_terms_cost(&part), NULL, a);
    cueig_symmetrize(algebra, a, a, 0);
    if (part.term_count == 0) continue;
    part.terms += part.term_count;
    sent.terms += part.term_count;
  }
}

cueig_status cueig_structured_expand(cueig_hamiltonian *h, cueig_error *error) {
  if (h->matrices.operators.data) return CUEIG_OK;
  CUEIG_TRY(cueig_room_reserve(&h->expanded, 0, bytes_of_matrices(h), error));
  cueig_status status = CUEIG_OK;
  const cueig_algebra algebra = cueig_algebra_on_cpu(&status, error);
  expand(h, &algebra, cueig_operator_terms(h->sum), (double *)h->expanded.start);
  h->matrices.operators.data = (double *)h->expanded.start;
  return status;
}

double *cueig_structured_expand_on_gpu(const cueig_hamiltonian *h, cueig_gpu *gpu) {
  const cueig_algebra algebra = cueig_algebra_on_gpu(gpu);
  const cueig_terms terms = cueig_operator_terms(h->sum);
  cueig_arena size = {0};
  cueig_terms_send(&algebra, &size, &terms);
  double *matrices = cueig_gpu_allocate(gpu, bytes_of_matrices(h));
  cueig_arena arena = {cueig_gpu_reserve(gpu, 0, size.used)};
  expand(h, &algebra, cueig_terms_send(&algebra, &arena, &terms), matrices);
  if (cueig_gpu_wait(gpu)) return matrices;
  cueig_gpu_free(matrices);
  return NULL;
}

// ---- Sweeps ----

// More matrices of the whole order than any route needs for one point.
enum { MOST_MATRICES = 16 };

// The host walks every row at each point. With more entries in a row than this share of the order,
// the dense solver finds the blocks sooner.
enum { SPARSE_SHARE = 32 };

// Where points are iterated, or are sparse and would go one at a time anyway, or the limit could
// not hold whole matrices.
bool cueig_sweeps_by_blocks(const cueig_hamiltonian *h) {
  const cueig_problem *problem = &h->solver->problem;
  const cueig_options *options = &problem->options;
  if (!h->sum || options->metric || options->device_count > 0 ||
      options->algorithm == CUEIG_ALGORITHM_FUSED) {
    return false;
  }
  const cueig_terms terms = cueig_operator_terms(h->sum);
  if (cueig_plan_iterates(problem, cueig_terms_cost(&terms))) return true;
  if (problem->n > TOGETHER_ORDER &&
      cueig_terms_cost(&terms) * SPARSE_SHARE <= (double)problem->n) {
    return true;
  }
  const int64_t each = bytes_of_matrices(h) / h->matrices.operators.count;
  return !cueig_budget_allows(options->memory_limit, bytes_of_matrices(h) + MOST_MATRICES * each);
}

cueig_status cueig_sweep_by_blocks(cueig_hamiltonian *h, const double *c, const cueig_batch *batch,
                                   cueig_info *info, cueig_error *error) {
  cueig_solver *solver = h->solver;
  const cueig_problem *problem = &solver->problem;
  const cueig_meter meter = cueig_meter_of(&problem->options);
  const double points = (double)batch->count;
  cueig_terms terms = cueig_operator_terms(h->sum);
  int64_t solved = 0, again = 0;
  if (batch->count == 0) {
    const cueig_work work = cueig_plan_iterates(problem, cueig_terms_cost(&terms))
                                ? CUEIG_WORK_LEVELS
                                : CUEIG_WORK_BATCH;
    CUEIG_TRY(cueig_solver_plan(solver, (cueig_request){problem, work}, error));
  }
  for (int64_t m = 0; m < batch->count; m++) {
    const cueig_piece point = cueig_batch_piece(problem, batch, m, 1);
    const cueig_meter part =
        cueig_meter_part(meter, 0.999 * (double)m / points, 0.999 * (double)(m + 1) / points);
    terms.weights = c + m * terms.part_count;
    if (cueig_solve_terms(solver, &terms, part, error)) return cueig_blame(error, m);
    solved += solver->dense.spectrum.block_count;
    again += solver->tally.count;
    CUEIG_TRY(cueig_solver_fetch(solver, point.values, point.vectors, error));
  }
  CUEIG_TRY(cueig_meter_report(meter, 1, error));
  solver->tally.count = again;
  cueig_solver_report(solver, solved, info);
  return CUEIG_OK;
}
