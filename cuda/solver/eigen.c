// The public calls that solve one matrix in host memory.
#include "solver/solver.h"

// What the caller has given room for, if that is known before the solve.
typedef enum output { UNKNOWN, VALUES, PAIRS } output;

static int64_t pairs_found(const cueig_solver *solver) {
  return cueig_is_reduced(&solver->problem) ? solver->reduced.count : solver->dense.spectrum.count;
}

static cueig_status solve_matrix(cueig_solver *solver, const cueig_job *job, cueig_error *error) {
  if (!cueig_is_reduced(job->problem)) return cueig_dense_solve(&solver->dense, job, error);
  const cueig_batch_job lone = {job->problem,       &(cueig_batch){1, job->a},
                                solver->plan.route, job->meter,
                                job->info,          job->tally};
  return cueig_reduced_solve(&solver->dense, &lone, &solver->reduced, error);
}

static cueig_status solve(cueig_solver *solver, cueig_type type, const void *a, int64_t n,
                          const cueig_options *options, output wanted, int64_t *count,
                          cueig_info *info, cueig_error *error) {
  if (count) *count = 0;
  CUEIG_TRY(cueig_solver_begin(solver, CUEIG_CALL_EIGEN, type, n, options, error));
  cueig_problem *problem = &solver->problem;
  if (!a && n > 0) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the matrix is NULL");
  if (wanted != UNKNOWN) CUEIG_TRY(cueig_problem_expect_vectors(problem, wanted == PAIRS, error));
  CUEIG_TRY(cueig_solver_plan(solver, (cueig_request){problem, CUEIG_WORK_MATRIX}, error));

  const cueig_job job = {problem,
                         solver->plan.route.lineup,
                         a,
                         .meter = cueig_meter_of(&problem->options),
                         .info = &solver->info,
                         &solver->tally};
  solver->dense.spectrum.count = solver->reduced.count = 0;
  CUEIG_TRY(cueig_meter_report(job.meter, 0, error));
  if (n > 0) CUEIG_TRY(solve_matrix(solver, &job, error));
  CUEIG_TRY(cueig_meter_report(job.meter, 1, error));

  solver->solved = true;
  if (count) *count = pairs_found(solver);
  cueig_solver_report(solver, 1, info);
  return CUEIG_OK;
}

cueig_status cueig_solve(cueig_solver *solver, cueig_type type, const void *a, int64_t n,
                         const cueig_options *options, int64_t *count, cueig_info *info,
                         cueig_error *error) {
  cueig_error detail;
  return cueig_finish(solve(solver, type, a, n, options, UNKNOWN, count, info, &detail), &detail,
                      error);
}

cueig_status cueig_solver_fetch(cueig_solver *solver, double *values, void *vectors,
                                cueig_error *error) {
  const cueig_problem *problem = &solver->problem;
  if (pairs_found(solver) == 0) return CUEIG_OK;
  if (solver->fetch) return solver->fetch(solver, values, vectors, error);
  if (cueig_is_reduced(problem))
    return cueig_reduced_fetch(&solver->reduced, problem, values, vectors, error);
  return cueig_dense_fetch(&solver->dense, problem, values, vectors, error);
}

static cueig_status fetch(cueig_solver *solver, double *values, void *vectors, cueig_error *error) {
  if (!solver || !solver->solved) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "there is no solve to fetch");
  }
  const cueig_problem *problem = &solver->problem;
  if (pairs_found(solver) == 0) return CUEIG_OK;
  if (!values) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the array for the values is NULL");
  if (vectors && problem->options.values_only) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the solve was for values only");
  }
  return cueig_solver_fetch(solver, values, vectors, error);
}

cueig_status cueig_fetch(cueig_solver *solver, double *values, void *vectors, cueig_error *error) {
  cueig_error detail;
  return cueig_finish(fetch(solver, values, vectors, &detail), &detail, error);
}

cueig_status cueig_eigen(cueig_solver *solver, cueig_type type, const void *a, int64_t n,
                         const cueig_options *options, double *values, void *vectors,
                         int64_t *count, cueig_info *info, cueig_error *error) {
  cueig_error detail = {sizeof detail};
  cueig_solver *temporary = NULL;
  cueig_status status = solver ? CUEIG_OK : cueig_solver_create(&temporary, NULL, &detail);
  if (!solver) solver = temporary;
  if (!status)
    status = solve(solver, type, a, n, options, vectors ? PAIRS : VALUES, count, info, &detail);
  if (!status) status = fetch(solver, values, vectors, &detail);
  cueig_solver_destroy(temporary);
  return cueig_finish(status, &detail, error);
}
