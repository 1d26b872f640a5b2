#include "algebra/step.h"

#include "algebra/table.h"
#include "cpu/loop.h"

// Roughly what a step costs on the CPU, and how much of that a worker takes at a time.
enum { COLUMN_NANOSECONDS = 20, ENTRY_NANOSECONDS = 4, CHUNK_NANOSECONDS = 50000 };

typedef struct visit {
  const cueig_step *step;
  const cueig_extent *args;
  int64_t columns, chunk;  // counted through all the members
} visit;

static void visit_chunk(void *context, int64_t item, int worker) {
  (void)worker;
  const visit *v = context;
  for (int64_t at = item * v->chunk; at < cueig_min((item + 1) * v->chunk, v->columns); at++)
    v->step->on_cpu(v->args, at / v->args->columns, at % v->args->columns);
}

void cueig_step_on_cpu(const cueig_algebra *algebra, cueig_step *step, const void *args) {
  (void)algebra;
  const cueig_extent *extent = args;
  const int64_t cost = COLUMN_NANOSECONDS + ENTRY_NANOSECONDS * extent->rows;
  visit v = {step, extent, extent->members * extent->columns,
             cueig_ceil_div(CHUNK_NANOSECONDS, cost)};
  cueig_loop_run((cueig_loop){visit_chunk, &v, cueig_ceil_div(v.columns, v.chunk),
                              cueig_workers_for(v.columns * cost)});
}

void cueig_step_on_gpu(const cueig_algebra *algebra, cueig_step *step, const void *args) {
  const cueig_extent *extent = args;
  const int64_t threads = extent->members * extent->columns * step->lanes;
  cueig_launch(algebra->gpu, &step->on_gpu, NULL,
               (cueig_grid){cueig_ceil_div(threads, CUEIG_COLUMN_THREADS)}, args);
}

void cueig_run_step(const cueig_algebra *algebra, cueig_step *step, const cueig_extent *args) {
  if (*algebra->status || args->members == 0 || args->columns == 0) return;
  algebra->operations->step(algebra, step, args);
}
