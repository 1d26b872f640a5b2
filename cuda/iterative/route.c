// The public call that solves an operator.
#include "iterative/route.h"

#include "iterative/levels.h"
#include "operator/blocks.h"
#include "operator/eigen.h"
#include "operator/product.h"

// Up to this order the search for blocks is cheap enough to be tried after an iteration has failed.
enum { RESERVE_ORDER = 1 << 20 };

static cueig_status solve_by_blocks(cueig_solver *solver, const cueig_terms *h, cueig_meter meter,
                                    cueig_error *error) {
  solver->fetch = NULL;
  CUEIG_TRY(cueig_check_reach(h->n, solver->problem.scalar->type, error));
  return cueig_solve_by_blocks(solver, h, meter, error);
}

cueig_status cueig_solve_terms(cueig_solver *solver, const cueig_terms *h, cueig_meter meter,
                               cueig_error *error) {
  if (!cueig_plan_iterates(&solver->problem, cueig_terms_cost(h)))
    return solve_by_blocks(solver, h, meter, error);
  const cueig_status status = cueig_find_levels(solver, h, meter, error);
  if (status != CUEIG_ERROR_NO_CONVERGENCE || solver->problem.options.algorithm ||
      h->n > RESERVE_ORDER)
    return status;

  cueig_error second;
  const cueig_status again = solve_by_blocks(solver, h, cueig_meter_part(meter, 0.99, 1), &second);
  if (again == CUEIG_ERROR_OUT_OF_MEMORY) return status;
  if (again) {
    *error = second;
    return again;
  }
  char *reason = solver->info.reason;
  cueig_append(&(cueig_text){reason, sizeof solver->info.reason, strlen(reason)},
               "; the iteration had stalled");
  return CUEIG_OK;
}

static cueig_status solve_operator(cueig_solver *solver, cueig_type type, const cueig_operator *op,
                                   const cueig_options *options, int64_t *count, cueig_info *info,
                                   cueig_error *error) {
  if (count) *count = 0;
  if (!solver) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the solver is NULL");
  solver->solved = false;
  if (!op) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the operator is NULL");
  // The options of an order that is out of reach are not read: they may select past the limit.
  const bool is_within_reach = op->n <= CUEIG_MAX_OPERATOR_ORDER;
  CUEIG_TRY(cueig_solver_begin(solver, CUEIG_CALL_EIGEN_OPERATOR, type, is_within_reach ? op->n : 0,
                               is_within_reach ? options : NULL, error));
  const cueig_problem *problem = &solver->problem;
  CUEIG_TRY(cueig_operator_check(op, problem->scalar, error));
  const cueig_terms h = cueig_operator_terms(op);
  CUEIG_TRY(cueig_solve_terms(solver, &h, cueig_meter_of(&problem->options), error));
  solver->solved = true;
  if (count) *count = solver->dense.spectrum.count;
  cueig_solver_report(solver, solver->dense.spectrum.block_count, info);
  return CUEIG_OK;
}

cueig_status cueig_solve_operator(cueig_solver *solver, cueig_type type, const cueig_operator *op,
                                  const cueig_options *options, int64_t *count, cueig_info *info,
                                  cueig_error *error) {
  cueig_error detail;
  return cueig_finish(solve_operator(solver, type, op, options, count, info, &detail), &detail,
                      error);
}
