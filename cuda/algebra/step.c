#include "algebra/step.h"

#include <math.h>

#include "algebra/table.h"
#include "cpu/loop.h"

// How much a worker takes at a time.
#define CHUNK_NANOSECONDS 2e4

typedef struct tour {
  const cueig_visit *visit;
  int64_t chunk, items;  // counted through all the members
} tour;

static void visit_chunk(void *context, int64_t index, int worker) {
  (void)worker;
  const tour *t = context;
  const cueig_visit *v = t->visit;
  const int64_t first = index * t->chunk, end = cueig_min(first + t->chunk, t->items);
  for (int64_t m = first / v->items, start = m * v->items; start < end; m++, start += v->items)
    v->step->on_cpu(v->args, m, cueig_max(first - start, 0), cueig_min(end - start, v->items));
}

void cueig_step_on_cpu(const cueig_algebra *algebra, const cueig_visit *visit) {
  tour t = {visit, (int64_t)ceil(CHUNK_NANOSECONDS / visit->nanoseconds),
            visit->members * visit->items};
  const int64_t time = (int64_t)fmin((double)t.items * visit->nanoseconds, 1e18);
  cueig_loop_run((cueig_loop){visit_chunk, &t, cueig_ceil_div(t.items, t.chunk),
                              algebra->cores ? algebra->cores : cueig_workers_for(time)});
}

void cueig_step_on_gpu(const cueig_algebra *algebra, const cueig_visit *visit) {
  cueig_kernel *kernel = &visit->step->on_gpu;
  const int64_t threads = visit->members * visit->items * visit->step->lanes;
  cueig_launch(algebra->gpu, kernel, NULL, (cueig_grid){cueig_ceil_div(threads, kernel->threads)},
               visit->args);
}

void cueig_run_step(const cueig_algebra *algebra, cueig_visit visit) {
  if (*algebra->status || visit.members == 0 || visit.items == 0) return;
  algebra->operations->step(algebra, &visit);
}
