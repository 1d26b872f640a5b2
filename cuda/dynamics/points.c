#include "dynamics/points.h"

#include "operator/assemble.h"
#include "solver/spread.h"

// What one device assembles its members from.
typedef struct source {
  cueig_gpu *gpu;
  cueig_operators operators;
  const cueig_scalar *scalar;
  const double *c;
  const int32_t *indices;
  int64_t index_count;
} source;

// `scratch` takes the rows of coefficients, and then the indices.
static void make_on_gpu(void *context, int64_t first, int64_t count, void *matrices,
                        void *scratch) {
  const source *s = context;
  const int64_t width = s->operators.count, row_bytes = width * (int64_t)sizeof *s->c;
  cueig_gpu_upload(s->gpu, scratch, s->c + first * width, row_bytes, count, row_bytes);
  int *indices = s->indices ? (int *)((double *)scratch + count * width) : NULL;
  if (indices)
    cueig_gpu_copy(s->gpu, indices, s->indices, s->index_count * (int64_t)sizeof *indices);
  cueig_assemble_on_gpu(s->gpu, s->scalar,
                        &(cueig_assemble_args){s->operators, scratch, width, count, matrices,
                                               .indices = indices, s->index_count});
}

// `scratch` takes a sum that is yet to be rounded to single precision.
static void make_on_cpu(void *context, int64_t first, int64_t count, void *matrices,
                        void *scratch) {
  const source *s = context;
  const int64_t length = cueig_doubles_in_operator(&s->operators);
  const bool single = s->scalar->is_single;
  for (int64_t m = 0; m < count; m++) {
    double *sum = single ? scratch : (double *)matrices + m * length;
    cueig_assemble_on_cpu(&s->operators, s->c + (first + m) * s->operators.count, sum);
    for (int64_t i = 0; single && i < length; i++)
      ((float *)matrices)[m * length + i] = (float)sum[i];
  }
}

static cueig_feed feed_from(source *s, cueig_backend backend) {
  if (backend == CUEIG_BACKEND_GPU) {
    return (cueig_feed){make_on_gpu, s,
                        (s->operators.count + s->index_count) * (int64_t)sizeof *s->c};
  }
  const int64_t unrounded = s->scalar->is_single ? cueig_doubles_in_operator(&s->operators) : 0;
  return (cueig_feed){make_on_cpu, s, unrounded * (int64_t)sizeof(double)};
}

cueig_status cueig_solve_points(cueig_hamiltonian *h, const double *c, const int32_t *indices,
                                cueig_batch batch, cueig_error *error) {
  cueig_solver *solver = h->solver;
  source sources[CUEIG_MAX_LISTED];
  cueig_feed feeds[CUEIG_MAX_LISTED];
  for (int64_t i = 0; i < cueig_max(solver->place.device_count, 1); i++) {
    sources[i] = (source){cueig_solver_device(solver, i)->gpu,
                          cueig_hamiltonian_operators(h, i),
                          solver->problem.scalar,
                          c,
                          indices,
                          indices ? solver->problem.n : 0};
    feeds[i] = feed_from(&sources[i], solver->plan.backend);
  }
  batch.feed = feeds;
  return cueig_spread(solver, &batch, error);
}
