// A sweep is a batch whose members are assembled where they are solved.
#include "batch.h"
#include "hamiltonian.h"
#include "solver.h"
#include "spread.h"

typedef struct sweep {
  cueig_hamiltonian *h;
  const double *c;
  bool singly;
} sweep;

// `scratch` takes the rows of coefficients.
static void make_on_gpu(void *context, int64_t first, int64_t count, void *matrices,
                        void *scratch) {
  const sweep *s = context;
  cueig_gpu *gpu = s->h->solver->gpu;
  const int64_t width = s->h->operators.count, row_bytes = width * (int64_t)sizeof *s->c;
  cueig_gpu_upload(gpu, scratch, s->c + first * width, row_bytes, count, row_bytes);
  const cueig_assemble_args args = {cueig_gpu_operators(s->h, gpu), scratch, width, count,
                                    matrices};
  cueig_gpu_assemble(gpu, cueig_scalar_of(s->h->type), &args);
}

// `scratch` takes a sum that is yet to be rounded to single precision.
static void make_on_cpu(void *context, int64_t first, int64_t count, void *matrices,
                        void *scratch) {
  const sweep *s = context;
  const cueig_operators *operators = &s->h->operators;
  const int64_t length = cueig_doubles_in_operator(operators);
  const bool single = cueig_scalar_of(s->h->type)->is_single;
  for (int64_t m = 0; m < count; m++) {
    double *sum = single ? scratch : (double *)matrices + m * length;
    cueig_cpu_assemble(operators, s->c + (first + m) * operators->count, sum);
    for (int64_t i = 0; single && i < length; i++)
      ((float *)matrices)[m * length + i] = (float)sum[i];
  }
}

static cueig_feed feed_for(sweep *s) {
  const cueig_solver *solver = s->h->solver;
  const cueig_operators *operators = &s->h->operators;
  if (solver->info.backend == CUEIG_BACKEND_GPU) {
    return (cueig_feed){make_on_gpu, s, operators->count * (int64_t)sizeof *s->c};
  }
  const int64_t unrounded =
      solver->problem.scalar->is_single ? cueig_doubles_in_operator(operators) : 0;
  return (cueig_feed){make_on_cpu, s, unrounded * (int64_t)sizeof(double)};
}

// ---- A point at a time ----
// For the orders at which one matrix fills the machine, and the two-stage solver or LAPACK pays.

// Memory for a matrix and the feed's scratch. It must lie outside the solver's workspace.
static cueig_status reserve_point(cueig_hamiltonian *h, int64_t bytes, void **memory,
                                  cueig_error *error) {
  cueig_gpu *gpu = h->solver->gpu;
  if (h->solver->info.backend == CUEIG_BACKEND_CPU) {
    CUEIG_TRY(cueig_room_reserve(&h->workspace, &h->solver->problem.options, bytes, error));
    *memory = h->workspace.memory;
    return CUEIG_OK;
  }
  cueig_gpu_enter(gpu, error);
  if (!h->point) h->point = cueig_gpu_allocate(gpu, bytes);
  *memory = h->point;
  return cueig_gpu_leave(gpu);
}

static cueig_status solve_point(cueig_solver *solver, const cueig_batch *batch, int64_t m,
                                void *matrix, void *scratch, cueig_meter meter,
                                cueig_error *error) {
  const bool on_gpu = solver->info.backend == CUEIG_BACKEND_GPU;
  const cueig_piece point = cueig_batch_piece(&solver->problem, batch, m, 1);
  CUEIG_TRY(cueig_meter_report(meter, 0, error));
  if (on_gpu) cueig_gpu_enter(solver->gpu, error);
  batch->feed->make(batch->feed->context, point.first, 1, matrix, scratch);
  if (on_gpu) CUEIG_TRY(cueig_gpu_leave(solver->gpu));
  if (cueig_solver_run(solver, matrix, true, NULL, meter, error))
    return cueig_blame(error, point.first);
  solver->solved = true;
  return cueig_fetch(solver, point.values, point.vectors, error);
}

static cueig_status solve_singly(cueig_hamiltonian *h, const cueig_batch *batch,
                                 cueig_error *error) {
  cueig_problem *problem = &h->solver->problem;
  const int64_t matrix_bytes = cueig_round_up(problem->n * problem->n * problem->scalar->bytes, 16);
  const int64_t bytes = matrix_bytes + batch->feed->scratch_bytes,
                limit = problem->options.memory_limit;
  const cueig_meter meter = {&problem->options, 0, 1};
  const double each = 1 / (double)batch->count;
  void *matrix;
  // What the solve needs besides depends on the matrix's structure.
  CUEIG_TRY(cueig_check_limit(&problem->options, bytes + 1, error));
  CUEIG_TRY(reserve_point(h, bytes, &matrix, error));
  problem->options.values_only = !batch->vectors;
  if (limit) problem->options.memory_limit -= bytes;
  for (int64_t m = 0; m < batch->count; m++) {
    const cueig_meter part = cueig_meter_part(meter, (double)m * each, (double)(m + 1) * each);
    const cueig_status status =
        solve_point(h->solver, batch, m, matrix, (char *)matrix + matrix_bytes, part, error);
    if (status == CUEIG_ERROR_OUT_OF_MEMORY && limit && error->needed > limit - bytes) {
      return cueig_fail_memory(error, "under the memory limit", error->needed + bytes, limit);
    }
    if (status) return status;
  }
  return cueig_meter_report(meter, 1, error);
}

// ---- The whole sweep ----

// Each device has a feed of its own, from its copy of the operators.
static cueig_status solve_share(void *context, int index, cueig_solver *solver,
                                const cueig_batch *share, cueig_error *error) {
  sweep own = *(const sweep *)context;
  if (index > 0) own.h = &own.h->peers[index - 1];
  const cueig_feed feed = feed_for(&own);
  cueig_batch batch = *share;
  batch.feed = &feed;
  if (own.singly && batch.count * solver->problem.n > 0) return solve_singly(own.h, &batch, error);
  return cueig_batch_run(solver, &batch, error);
}

cueig_status cueig_sweep_run(cueig_hamiltonian *h, const double *c, int64_t points, double *values,
                             void *vectors, cueig_error *error) {
  cueig_solver *solver = h->solver;
  cueig_batch batch = {points, .values = values, .vectors = vectors};
  solver->problem.options.triangle = CUEIG_TRIANGLE_LOWER;  // the sums are exactly Hermitian
  // Without its feed, the batch is routed as the same matrices would be from the host.
  sweep whole = {h, c, cueig_goes_singly(&solver->problem, &batch)};
  CUEIG_TRY(cueig_route_batch(solver, &batch, "as asked", error));
  if (solver->info.backend == CUEIG_BACKEND_GPU) {
    // Before the batch, which sizes its pieces by the memory that is left.
    cueig_gpu_enter(solver->gpu, error);
    (void)cueig_gpu_operators(h, solver->gpu);
    CUEIG_TRY(cueig_gpu_leave(solver->gpu));
  }
  const cueig_feed feed = feed_for(&whole);
  batch.feed = &feed;
  return cueig_spread(solver, &batch, whole.singly, solve_share, &whole, error);
}
