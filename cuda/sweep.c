// A sweep is a batch whose members are assembled where they are solved.
#include "batch.h"
#include "hamiltonian.h"
#include "solver.h"

typedef struct sweep {
  cueig_hamiltonian *h;
  const double *c;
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

cueig_status cueig_sweep_run(cueig_hamiltonian *h, const double *c, int64_t points, double *values,
                             void *vectors, cueig_error *error) {
  cueig_solver *solver = h->solver;
  cueig_feed feed = {.context = &(sweep){h, c}};
  const cueig_batch batch = {points, .feed = &feed, .values = values, .vectors = vectors};
  solver->problem.options.triangle = CUEIG_TRIANGLE_LOWER;  // the sums are exactly Hermitian
  CUEIG_TRY(cueig_route_batch(solver, &batch, "as asked", error));
  if (solver->info.backend == CUEIG_BACKEND_GPU) {
    feed.make = make_on_gpu;
    feed.scratch_bytes = h->operators.count * (int64_t)sizeof *c;
    // Before the batch, which sizes its pieces by the memory that is left.
    cueig_gpu_enter(solver->gpu, error);
    (void)cueig_gpu_operators(h, solver->gpu);
    CUEIG_TRY(cueig_gpu_leave(solver->gpu));
  } else {
    feed.make = make_on_cpu;
    if (solver->problem.scalar->is_single) {
      feed.scratch_bytes = cueig_doubles_in_operator(&h->operators) * (int64_t)sizeof(double);
    }
  }
  return cueig_batch_run(solver, &batch, error);
}
