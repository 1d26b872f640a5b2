// The recurrences of kernels/dynamics/march.h on the CPU, from G's table. The cores share the
// lanes, or the rows of one lane where those are many and the lanes few.
#include <math.h>

#include "cpu/loop.h"
#include "dynamics/march/stepper.h"

enum { BAND_ROWS = 1024 };  // that a core takes at a time

typedef struct scratch {
  double *start;
  int64_t each;  // doubles for a lane: a step's entries of B, and two vectors
} scratch;

typedef struct task {
  const cueig_march *m;
  const cueig_table *table;
  const scratch *scratch;
  int row_workers;
  const double *forward_terms;
  double *slopes;
} task;

// next = f B term + next, and then w times one of x and next is added to the other.
typedef struct recurrence {
  const cueig_rows *rows;
  int64_t length;
  const double *b, *term;
  double *next, *x;
  double f, w;
  bool is_adjoint;
} recurrence;

static double time_of_term(const cueig_system *system) {
  return (double)system->tables[0].entries * CPU_ENTRY_NS + (double)system->length * CPU_ROW_NS;
}

static double nanoseconds(const cueig_course *course, int64_t lanes, int64_t pulses) {
  (void)pulses;
  if (course->algebra.gpu) return INFINITY;
  const cueig_schedule *s = &course->schedule;
  const double turns = (double)cueig_ceil_div(lanes, NOMINAL_CORES);
  return (s->terms + s->steps) * turns * time_of_term(course->system);
}

static int64_t state_bytes(const cueig_system *system) {
  (void)system;
  return sizeof(scratch);
}

static void lay_out(cueig_course *course, cueig_arena *arena, cueig_extent extent) {
  scratch *s = course->state;
  const int64_t doubles = course->system->tables[0].entries + 2 * course->system->length;
  s->each = cueig_round_up(doubles, CUEIG_ARENA_ALIGNMENT / sizeof(double));
  s->start = cueig_take(arena, extent.lanes * s->each, sizeof(double));
}

static void recur_band(void *context, int64_t band, int worker) {
  (void)worker;
  const recurrence r = *(const recurrence *)context;
  const int32_t *starts = r.rows->starts, *cols = r.rows->cols;
  for (int64_t i = band * BAND_ROWS; i < cueig_min((band + 1) * BAND_ROWS, r.length); i++) {
    double even = 0, odd = 0;
    int64_t e = starts[i];
    for (; e + 1 < starts[i + 1]; e += 2) {
      even += r.b[e] * r.term[cols[e]];
      odd += r.b[e + 1] * r.term[cols[e + 1]];
    }
    if (e < starts[i + 1]) even += r.b[e] * r.term[cols[e]];
    const double next = r.f * (even + odd) + r.next[i];
    if (r.is_adjoint) {
      r.next[i] = next + r.w * r.x[i];
    } else {
      r.next[i] = next;
      r.x[i] += r.w * next;
    }
  }
}

static void scale(double *to, double factor, const double *from, int64_t length) {
  for (int64_t i = 0; i < length; i++) to[i] = factor * from[i];
}

static void take_step(const task *t, int64_t s, int64_t lane) {
  const cueig_march *m = t->m;
  const cueig_rows *rows = &t->table->rows;
  const int64_t length = m->length, degree = m->steps[s].degree;
  const double *c = cueig_coefficients_of(m, s, lane), *w = m->weights + m->steps[s].series;
  const bool is_adjoint = m->heading == CUEIG_ADJOINT;
  double *b = t->scratch->start + lane * t->scratch->each, *x = m->states + lane * length;
  double *term = b + t->table->entries, *next = term + length;

  for (int64_t e = 0; e < t->table->entries; e++) b[e] = rows->values[e] * c[rows->owners[e]];
  scale(term, is_adjoint ? w[degree] : 1, x, length);
  if (!is_adjoint) scale(x, w[0], x, length);
  memset(next, 0, (size_t)length * sizeof *next);
  for (int64_t done = 0; done < degree; done++) {
    const int64_t k = is_adjoint ? degree - 1 - done : done;
    recurrence r = {rows, length, b, term, next, x, k ? 2 : 1, w[k + !is_adjoint], is_adjoint};
    if (m->terms)
      scale(m->terms + cueig_term_at(m, s, k, lane), is_adjoint ? r.f : 1, term, length);
    cueig_loop_run((cueig_loop){recur_band, &r, cueig_ceil_div(length, BAND_ROWS), t->row_workers});
    next = term;
    term = r.next;
  }
  if (is_adjoint) scale(x, 1, term, length);
  const int64_t sample = m->steps[s].sample;
  if (sample >= 0) scale(m->samples + (sample * m->lanes + lane) * length, 1, x, length);
}

static void march_lane(void *context, int64_t lane, int worker) {
  (void)worker;
  const task *t = context;
  for (int64_t done = 0; done < t->m->count; done++)
    take_step(t, cueig_step_taken(t->m, done), lane);
}

static int workers_for(const cueig_course *course, const cueig_march *m) {
  const double terms = (double)(m->count * m->depth * m->lanes);
  return cueig_workers_for((int64_t)(terms * time_of_term(course->system)));
}

static void march(cueig_course *course, const cueig_march *m) {
  task t = {m, &course->system->tables[m->heading != CUEIG_FORWARD], course->state};
  t.row_workers = cueig_workers_for((int64_t)time_of_term(course->system));
  const bool by_rows = t.row_workers > m->lanes;
  if (!by_rows) t.row_workers = 1;
  cueig_loop_run((cueig_loop){march_lane, &t, m->lanes, by_rows ? 1 : workers_for(course, m)});
}

// An item is a step of a lane.
static void contract_step(void *context, int64_t item, int worker) {
  (void)worker;
  const task *t = context;
  const cueig_march *m = t->m;
  const cueig_rows *rows = &t->table->rows;
  const int64_t s = item / m->lanes, operators = m->owners - 1, degree = m->steps[s].degree;
  const int64_t first = cueig_term_at(m, s, 0, item % m->lanes), all = m->lanes * m->length;
  const double *p = t->forward_terms + first, *q = m->terms + first;
  double *slopes = t->slopes + item * operators;
  memset(slopes, 0, (size_t)operators * sizeof *slopes);
  for (int64_t i = 0; i < m->length; i++) {
    for (int64_t e = rows->starts[i]; e < rows->starts[i + 1] && rows->owners[e] < operators; e++) {
      double product = 0;
      for (int64_t k = 0; k < degree; k++) product += q[k * all + i] * p[k * all + rows->cols[e]];
      slopes[rows->owners[e]] += rows->values[e] * product;
    }
  }
}

static void contract(cueig_course *course, const cueig_march *m, const double *forward_terms,
                     double *slopes) {
  task t = {m, &course->system->tables[0], .forward_terms = forward_terms};
  t.slopes = slopes;
  cueig_loop_run((cueig_loop){contract_step, &t, m->count * m->lanes, workers_for(course, m)});
}

const cueig_stepper cueig_on_cores = {"states are stepped by a sparse table",
                                      .needs_table = true,
                                      .nanoseconds = nanoseconds,
                                      .state_bytes = state_bytes,
                                      .lay_out = lay_out,
                                      .march = march,
                                      .contract = contract};
