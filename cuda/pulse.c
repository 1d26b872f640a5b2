// The product of a pulse's slices, and the derivative of f = tr(T' U) by every coefficient.
//
// Let P[j] be the product of the first j slices, and W[j] = P[j] (T' U) P[j]'. As the slices are
// unitary, the derivative of f by a coefficient of the next slice depends only on that slice and
// W[j]: it is -i dt times a trace that cueig_walk defines. So no slice's exponential is ever
// stored:
//  1. Each pulse is cut into a power of two of equal runs, the last padded with zeros. Walking a
//  run
//     gives its product.
//  2. A binary tree multiplies the runs' products into U.
//  3. Going back down the tree gives W at the start of each run.
//  4. Walking each run again, now carrying W, gives the traces.
// Memory grows with the runs, not with the slices, whose coefficients pass through in stages.
#include "pulse.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cpu_arena.h"
#include "platform.h"

// More memory than this would buy no speed. A single run may need more, and gets it.
#define USEFUL_BYTES (INT64_C(1) << 30)

// The coefficients in a stage. Their traces stay under 2 MiB, so they pass through the host's
// cache, and cross the bus without the threads of a large transfer.
enum { STAGE_COEFFICIENTS = 130000 };

// The second walk takes three times the products of the first.
#define FIRST_WALK_SHARE 0.25

typedef struct plan {
  int64_t pulses;       // that go through together
  int64_t runs, steps;  // in a pulse, and in a run
  int64_t stage;        // the steps whose coefficients are loaded at once
} plan;

typedef struct workspace {
  double *rows;
  cueig_complex *tree;  // the runs' products, then those of each pair, and so on up to the pulses'
  cueig_complex *traces, *states, *spare;
} workspace;

// The pulses [first, first + count) on their way through.
typedef struct group {
  cueig_pulses *call;
  cueig_walker *walker;
  plan plan;
  workspace work;
  void *staging;
  int64_t first, count, lanes;
  int64_t size;  // of a matrix, in elements
} group;

cueig_status cueig_room_reserve(cueig_room *room, const cueig_options *options, int64_t bytes,
                                cueig_error *error) {
  const bool over_limit = options->memory_limit > 0 && room->capacity > options->memory_limit;
  if (bytes <= room->capacity && !over_limit) return CUEIG_OK;
  // Where the system overcommits, malloc would succeed and the process be killed later.
  const int64_t available = cueig_host_memory();
  if (available > 0 && bytes > available) {
    return cueig_fail_memory(error, "on the host", bytes, available);
  }
  free(room->memory);
  room->memory = malloc((size_t)cueig_max(bytes, 1));
  room->capacity = room->memory ? bytes : 0;
  return room->memory ? CUEIG_OK : cueig_fail_memory(error, "on the host", bytes, 0);
}

// ---- Planning ----

static workspace lay_out(cueig_host_arena *arena, const cueig_pulses *call, plan p) {
  const int64_t lanes = p.pulses * p.runs, coefficients = lanes * p.stage * call->operators.count;
  const size_t matrix = (size_t)(call->operators.n * call->operators.n) * sizeof(cueig_complex);
  workspace w = {.rows = cueig_arena_take(arena, coefficients, sizeof *w.rows)};
  w.tree = cueig_arena_take(arena, 2 * lanes - p.pulses, matrix);
  if (call->propagators) return w;
  w.traces = cueig_arena_take(arena, coefficients, sizeof *w.traces);
  w.states = cueig_arena_take(arena, lanes, matrix);
  w.spare = cueig_arena_take(arena, cueig_max(lanes / 2, p.pulses), matrix);
  return w;
}

static int64_t workspace_bytes(const cueig_pulses *call, plan p) {
  cueig_host_arena arena = {0};
  (void)lay_out(&arena, call, p);
  return arena.used;
}

// It holds, in turn, a stage's coefficients, the propagators, and a stage's traces.
static int64_t staging_bytes(const cueig_pulses *call, plan p) {
  const int64_t n = call->operators.n;
  const int64_t coefficients = p.pulses * p.runs * p.stage * call->operators.count;
  if (call->propagators) return coefficients * (int64_t)sizeof(double);
  return cueig_max(coefficients, p.pulses * n * n) * (int64_t)sizeof(cueig_complex);
}

static int64_t walker_bytes(const cueig_pulses *call, cueig_walker *walker, plan p) {
  return workspace_bytes(call, p) + walker->scratch_bytes(walker, p.pulses * p.runs);
}

static int64_t total_bytes(const cueig_pulses *call, cueig_walker *walker, plan p) {
  return walker_bytes(call, walker, p) + staging_bytes(call, p);
}

static int64_t steps_for(const cueig_pulses *call, int64_t runs) {
  return cueig_max(cueig_ceil_div(call->slices, runs), 1);
}

static plan ideal_plan(const cueig_pulses *call, const cueig_walker *walker) {
  plan p = {.runs = 1};
  while (2 * p.runs <= call->slices && 2 * p.runs <= walker->lanes / call->count) p.runs *= 2;
  // Give up some lanes rather than pad by more than an eighth.
  while (4 * p.runs > walker->lanes / call->count && p.runs > 1 &&
         p.runs * steps_for(call, p.runs) - call->slices > call->slices / 8) {
    p.runs /= 2;
  }
  p.steps = steps_for(call, p.runs);
  const int64_t rows = cueig_min(walker->stage_rows, STAGE_COEFFICIENTS / call->operators.count);
  const int64_t most = cueig_max(walker->lanes, rows / p.steps) / p.runs;
  p.pulses = cueig_ceil_div(call->count, cueig_ceil_div(call->count, most));
  p.stage = cueig_max(cueig_min(rows / (p.pulses * p.runs), p.steps), 1);
  return p;
}

// Halves what is cheapest to give up. False if the plan is already the smallest.
static bool shrink(const cueig_pulses *call, cueig_walker *walker, plan *p) {
  const plan stepwise = {p->pulses, p->runs, p->steps, 1};
  const bool stage_matters =
      2 * total_bytes(call, walker, stepwise) < total_bytes(call, walker, *p);
  if (p->stage > 1 && (stage_matters || p->pulses * p->runs == 1)) {
    p->stage = cueig_ceil_div(p->stage, 2);
  } else if (p->pulses > 1) {
    p->pulses = cueig_ceil_div(p->pulses, 2);
  } else if (p->runs > 1) {
    p->runs /= 2;
    p->steps = steps_for(call, p->runs);
  } else {
    return false;
  }
  return true;
}

// Settles on the largest plan that fits the limit and the memory that is free.
static void prepare(group *g, cueig_room *staging) {
  const cueig_pulses *call = g->call;
  cueig_walker *walker = g->walker;
  const int64_t limit = call->options->memory_limit;
  const int64_t budget = limit > 0 ? cueig_min(limit, USEFUL_BYTES) : USEFUL_BYTES;
  plan *p = &g->plan;
  *p = ideal_plan(call, walker);
  while (total_bytes(call, walker, *p) > budget && shrink(call, walker, p)) continue;
  const int64_t affordable = walker->affordable(walker, walker_bytes(call, walker, *p));
  while (walker_bytes(call, walker, *p) > affordable && shrink(call, walker, p)) continue;
  const int64_t needed = total_bytes(call, walker, *p);
  if (!*walker->status) *walker->status = cueig_check_limit(call->options, needed, walker->error);
  if (*walker->status) return;

  void *memory = walker->reserve(walker, workspace_bytes(call, *p), p->pulses * p->runs);
  if (*walker->status) return;
  g->work = lay_out(&(cueig_host_arena){(uintptr_t)memory}, call, *p);
  *walker->status =
      cueig_room_reserve(staging, call->options, staging_bytes(call, *p), walker->error);
  g->staging = staging->memory;
}

// ---- Stages ----

// The part of a lane's stage that is not padding, in coefficients from the start of the call's.
typedef struct extent {
  int64_t start, length;
} extent;

static extent extent_of(const group *g, int64_t lane, int64_t step, int64_t steps) {
  const int64_t slices = g->call->slices, width = g->call->operators.count;
  const int64_t pulse = g->first + lane / g->plan.runs;
  const int64_t slice = cueig_min(lane % g->plan.runs * g->plan.steps + step, slices);
  return (extent){(pulse * slices + slice) * width, cueig_min(steps, slices - slice) * width};
}

static void load_rows(const group *g, int64_t step, int64_t steps) {
  const int64_t pitch = steps * g->call->operators.count;
  const double *c = g->call->c, dt = g->call->dt;
  double *rows = g->staging;
  for (int64_t lane = 0; lane < g->lanes; lane++, rows += pitch) {
    const extent e = extent_of(g, lane, step, steps);
    for (int64_t i = 0; i < e.length; i++) rows[i] = c[e.start + i] * dt;
    for (int64_t i = e.length; i < pitch; i++) rows[i] = 0;
  }
  g->walker->upload(g->walker, g->work.rows, g->staging,
                    g->lanes * pitch * (int64_t)sizeof(double));
}

static void refuse_overflow(const group *g, int64_t pulse) {
  cueig_walker *walker = g->walker;
  *walker->status =
      cueig_fail(walker->error, CUEIG_ERROR_NOT_FINITE,
                 "the overlap or gradient of pulse %" PRId64 " is past float64", pulse);
  walker->error->member = pulse;
}

static bool is_finite(cueig_complex x) { return isfinite(x.re) && isfinite(x.im); }

static void store_gradient(const group *g, int64_t step, int64_t steps) {
  const int64_t pitch = steps * g->call->operators.count;
  const double dt = g->call->dt;
  const cueig_complex *traces = g->staging;
  g->walker->download(g->walker, g->staging, g->work.traces,
                      g->lanes * pitch * (int64_t)sizeof *traces);
  for (int64_t lane = 0; lane < g->lanes && !*g->walker->status; lane++, traces += pitch) {
    const extent e = extent_of(g, lane, step, steps);
    bool finite = true;
    for (int64_t i = 0; i < e.length; i++) {
      const cueig_complex derivative = {dt * traces[i].im, -dt * traces[i].re};
      g->call->gradient[e.start + i] = derivative;
      finite &= is_finite(derivative);
    }
    if (!finite) refuse_overflow(g, g->first + lane / g->plan.runs);
  }
}

// Walks every run from end to end, for its product or else for its traces.
static void walk_runs(const group *g, bool for_traces, cueig_meter meter) {
  cueig_walker *walker = g->walker;
  const plan p = g->plan;
  for (int64_t step = 0; step < p.steps && !*walker->status; step += p.stage) {
    cueig_walk walk = {g->lanes, cueig_min(p.stage, p.steps - step), g->work.rows};
    walk.traces = for_traces ? g->work.traces : NULL;
    walk.states = for_traces ? g->work.states : g->work.tree;
    walk.fresh = !for_traces && step == 0;
    const bool still_loaded = for_traces && p.stage >= p.steps;
    if (!still_loaded) load_rows(g, step, walk.steps);
    if (step > 0) walker->report(walker, meter, (double)step / (double)p.steps);
    walker->walk(walker, &walk);
    if (for_traces) store_gradient(g, step, walk.steps);
  }
}

// ---- The tree ----
// A node of span s is the product of s runs.

static cueig_complex *nodes_of_span(const group *g, int64_t span) {
  return g->work.tree + (2 * g->lanes - 2 * g->lanes / span) * g->size;
}

static void multiply_up(const group *g) {
  for (int64_t span = 1; span < g->plan.runs; span *= 2) {
    cueig_complex *earlier = nodes_of_span(g, span), *later = earlier + g->size;
    g->walker->multiply(g->walker, g->lanes / (2 * span),
                        cueig_stack_of(nodes_of_span(g, 2 * span), g->size),
                        cueig_stack_of(later, 2 * g->size), cueig_stack_of(earlier, 2 * g->size));
  }
}

// A node's earlier half starts with the node's W. Its later half starts with that W carried through
// the earlier half.
static void conjugate_down(const group *g) {
  cueig_walker *walker = g->walker;
  const int64_t size = g->size, runs = g->plan.runs;
  const cueig_stack spare = cueig_stack_of(g->work.spare, size);
  walker->upload(walker, spare.data, g->call->targets + g->first * size,
                 g->count * size * (int64_t)sizeof(cueig_complex));
  walker->multiply(walker, g->count, cueig_stack_of(g->work.states, runs * size),
                   cueig_stack_adjoint(spare), cueig_stack_of(nodes_of_span(g, runs), size));
  for (int64_t span = runs / 2; span >= 1; span /= 2) {
    const int64_t count = g->lanes / (2 * span), step = 2 * span * size;
    const cueig_stack earlier = cueig_stack_of(nodes_of_span(g, span), 2 * size);
    walker->multiply(walker, count, spare, earlier, cueig_stack_of(g->work.states, step));
    walker->multiply(walker, count, cueig_stack_of(g->work.states + span * size, step), spare,
                     cueig_stack_adjoint(earlier));
  }
}

static void download_propagators(const group *g, void *dst) {
  g->walker->download(g->walker, dst, nodes_of_span(g, g->plan.runs),
                      g->count * g->size * (int64_t)sizeof(cueig_complex));
}

static void add_overlaps(const group *g) {
  download_propagators(g, g->staging);
  const cueig_complex *u = g->staging, *target = g->call->targets + g->first * g->size;
  cueig_complex *overlap = &g->call->overlap;
  for (int64_t pulse = 0; pulse < g->count && !*g->walker->status; pulse++) {
    cueig_complex sum = {0, 0};
    for (int64_t i = pulse * g->size; i < (pulse + 1) * g->size; i++) {
      const cueig_complex term = cueig_times(cueig_conj(target[i]), u[i]);
      sum = (cueig_complex){sum.re + term.re, sum.im + term.im};
    }
    *overlap = (cueig_complex){overlap->re + sum.re, overlap->im + sum.im};
    if (!is_finite(*overlap)) refuse_overflow(g, g->first + pulse);
  }
}

static void run_group(const group *g, cueig_meter meter) {
  const double share = g->call->propagators ? 1 : FIRST_WALK_SHARE;
  walk_runs(g, false, cueig_meter_part(meter, 0, share));
  multiply_up(g);
  if (g->call->propagators) {
    download_propagators(g, g->call->propagators + g->first * g->size);
    return;
  }
  conjugate_down(g);
  g->walker->report(g->walker, meter, share);
  walk_runs(g, true, cueig_meter_part(meter, share, 1));
  add_overlaps(g);
}

void cueig_pulses_run(cueig_pulses *call, cueig_walker *walker, cueig_room *staging) {
  if (*walker->status) return;
  group g = {call, walker, .size = call->operators.n * call->operators.n};
  prepare(&g, staging);
  const cueig_meter meter = {call->options, 0, 1};
  const double each = 1 / (double)call->count;
  for (; g.first < call->count && !*walker->status; g.first += g.count) {
    g.count = cueig_min(g.plan.pulses, call->count - g.first);
    g.lanes = g.count * g.plan.runs;
    const double from = (double)g.first * each, to = (double)(g.first + g.count) * each;
    if (g.first > 0) walker->report(walker, meter, from);
    run_group(&g, cueig_meter_part(meter, from, to));
  }
}
