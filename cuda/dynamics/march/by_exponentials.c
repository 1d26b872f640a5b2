// Marching by propagators, for a short vector whose slices would take many terms. All the lanes
// belong to one pulse. The exponentials of all a march's slices are formed at the same time, by
// Taylor's series and squaring, so the cost grows only as the logarithm of |G| dt.
//
// It is F = exp(B) - 1 that is squared, as 2 F + F F: beside a 1, a slow rate would be rounded away
// by the scaling that a fast one asks for. The terms of a step are the x before it and the y after.
#include <math.h>

#include "dynamics/march/passes.h"
#include "dynamics/march/stepper.h"

// The series' degree, for a norm of 1/4; and the squarings after which rounding shows in a length
// or a trace, and is taken out.
enum { DEGREE = 12, HARMLESS_SQUARINGS = 4 };

// Past this bound on |G| dt, the rounding of G itself leaves three digits or fewer.
#define FARTHEST 0x1p42

// Stacks have a member for each step.
typedef struct exponentials {
  cueig_view parts, transposes;  // each owner's part of G as a column; the latter for a gradient
  cueig_view one, coefficients;
  double *spare_states;
  cueig_view b, f, next_f;  // stacks
  cueig_view w, d, next_d;  // for a gradient: a direction, and F's derivative along it
} exponentials;

static double nanoseconds(const cueig_course *course, int64_t lanes, int64_t pulses) {
  const cueig_schedule *s = &course->schedule;
  const cueig_rates *r = &course->rates;
  const double length = (double)course->system->length, each = (double)lanes / (double)pulses;
  if (length > EXPONENTIAL_LENGTH || s->largest > FARTHEST) return INFINITY;
  const double products =
      DEGREE + cueig_schedule_squarings(s) + (double)course->system->operators / length;
  const double product = length * length * (length * r->multiply + 2 * r->element) +
                         (course->algebra.gpu ? 0 : 2 * r->call);
  const double applying = 3 * r->call + length * length * each * r->multiply;
  const double slice = products * product * (s->is_gradient ? 1 + each : 1) + applying;
  return (double)pulses * ((double)s->experiment->slices * slice + 2 * products * r->call);
}

// ---- Arrays ----

// There is room for one matrix after the struct.
static int64_t state_bytes(const cueig_system *system) {
  return (int64_t)sizeof(exponentials) + system->length * system->length * (int64_t)sizeof(double);
}

static cueig_view real_matrix(const double *data, int64_t rows, int64_t cols) {
  return cueig_matrix(data, cueig_scalar_of(CUEIG_FLOAT64), rows, cols);
}

static cueig_view take(cueig_arena *arena, int64_t rows, int64_t cols) {
  return cueig_take_view(arena, cueig_scalar_of(CUEIG_FLOAT64), rows, cols);
}

static cueig_view take_stack(cueig_arena *arena, int64_t length, int64_t count) {
  const double *data = cueig_take(arena, count * length * length, sizeof *data);
  return cueig_repeated(real_matrix(data, length, length), count, length * length);
}

// Stages a matrix on the host: one owner's entries of a table, or with no table the identity.
static void send(cueig_course *course, void *to, const cueig_table *table, int64_t owner) {
  const int64_t length = course->system->length;
  double *a = (double *)((exponentials *)course->state + 1);
  memset(a, 0, (size_t)(length * length) * sizeof *a);
  for (int64_t i = 0; i < length; i++) {
    if (!table) {
      a[i + i * length] = 1;
      continue;
    }
    for (int64_t e = table->rows.starts[i]; e < table->rows.starts[i + 1]; e++) {
      if (table->rows.owners[e] == owner)
        a[i + table->rows.cols[e] * length] = table->rows.values[e];
    }
  }
  cueig_upload(&course->algebra, real_matrix(to, length, length), a);
}

static void lay_out(cueig_course *course, cueig_arena *arena, cueig_extent extent) {
  exponentials *x = course->state;
  const cueig_system *system = course->system;
  const int64_t length = system->length, owners = system->operators + 1;
  const int64_t derivatives = course->schedule.is_gradient ? extent.steps : 0;
  x->parts = take(arena, length * length, owners);
  x->transposes = take(arena, length * length, derivatives ? system->operators : 0);
  x->one = take(arena, length, length);
  x->coefficients = take(arena, owners, extent.steps);
  x->spare_states = cueig_take(arena, extent.lanes * length, sizeof(double));
  x->b = take_stack(arena, length, extent.steps);
  x->f = take_stack(arena, length, extent.steps);
  x->next_f = take_stack(arena, length, extent.steps);
  x->w = take_stack(arena, length, derivatives);
  x->d = take_stack(arena, length, derivatives);
  x->next_d = take_stack(arena, length, derivatives);
  if (!arena->base) return;
  send(course, x->one.data, NULL, 0);
  for (int64_t k = 0; k < owners; k++) send(course, cueig_entry(x->parts, 0, k), system->tables, k);
  for (int64_t k = 0; k < x->transposes.cols; k++)
    send(course, cueig_entry(x->transposes, 0, k), &system->tables[1], k);
}

// ---- Exponentials ----

static int64_t doubles_in(cueig_view stack) { return stack.count * stack.step; }

static void swap(cueig_view *a, cueig_view *b) {
  const cueig_view was = *a;
  *a = *b;
  *b = was;
}

// Returns the arrays, with stacks of the march's length, and B assembled.
static exponentials assemble(cueig_course *course, const cueig_march *m) {
  exponentials x = *(exponentials *)course->state;
  x.b.count = x.f.count = x.next_f.count = x.w.count = x.d.count = x.next_d.count = m->count;
  x.coefficients.cols = m->count;
  cueig_upload(&course->algebra, x.coefficients, m->coefficients);
  cueig_multiply(&course->algebra, real_matrix(x.b.data, x.b.step, m->count), 1, x.parts,
                 x.coefficients, 0);
  return x;
}

// F <- alpha (beta A + A F), and D <- its derivative, given that of A.
static void advance(const cueig_algebra *algebra, exponentials *x, double alpha, double beta,
                    cueig_view a, const cueig_view *slope_of_a) {
  if (slope_of_a) {
    cueig_set(algebra, x->next_d.data, beta, slope_of_a->data, doubles_in(a));
    cueig_multiply(algebra, x->next_d, alpha, *slope_of_a, x->f, alpha);
    cueig_multiply(algebra, x->next_d, alpha, a, x->d, 1);
    swap(&x->d, &x->next_d);
  }
  cueig_set(algebra, x->next_f.data, beta, a.data, doubles_in(a));
  cueig_multiply(algebra, x->next_f, alpha, a, x->f, alpha);
  swap(&x->f, &x->next_f);
}

static void exponentiate(const cueig_course *course, exponentials *x, bool with_derivative) {
  const cueig_algebra *algebra = &course->algebra;
  cueig_set(algebra, x->f.data, 1.0 / DEGREE, x->b.data, doubles_in(x->b));
  if (with_derivative) cueig_set(algebra, x->d.data, 1.0 / DEGREE, x->w.data, doubles_in(x->b));
  for (int k = DEGREE - 1; k > 0; k--)
    advance(algebra, x, 1.0 / k, 1, x->b, with_derivative ? &x->w : NULL);
  for (int s = 0; s < course->schedule.squarings; s++)
    advance(algebra, x, 1, 2, x->f, with_derivative ? &x->d : NULL);
}

// With t the identity of order n as a vector, t' F should be 0: F <- F - t t' F / n.
static void restore_trace(const cueig_course *course, exponentials *x) {
  const int64_t n = course->system->n, cols = x->f.count * x->f.cols;
  const cueig_view t = real_matrix(x->next_f.data, n * n, 1),
                   drift = real_matrix(x->b.data, 1, cols);
  const cueig_view all = real_matrix(x->f.data, n * n, cols);
  cueig_copy(&course->algebra, real_matrix(t.data, n, n), cueig_part(x->one, 0, 0, n, n));
  cueig_multiply(&course->algebra, drift, 1, cueig_adjoint(t), all, 0);
  cueig_multiply(&course->algebra, all, -1.0 / (double)n, t, drift, 1);
}

// Newton's step to the nearest orthogonal matrix: E <- E (3 - E' E) / 2. Each squares the error.
static void restore_lengths(const cueig_algebra *algebra, exponentials *x) {
  cueig_multiply(algebra, x->b, 1, cueig_adjoint(x->f), x->f, 0);
  cueig_set(algebra, x->next_f.data, 1.5, x->f.data, doubles_in(x->f));
  cueig_multiply(algebra, x->next_f, -0.5, x->f, x->b, 1);
  swap(&x->f, &x->next_f);
}

// Returns the stack of propagators.
static cueig_view propagators(cueig_course *course, const cueig_march *m) {
  const int squarings = course->schedule.squarings;
  const bool has_drifted = squarings > HARMLESS_SQUARINGS, is_open = course->system->is_open;
  exponentials x = assemble(course, m);
  exponentiate(course, &x, false);
  if (has_drifted && is_open) restore_trace(course, &x);
  const cueig_view ones = cueig_repeated(x.one, m->count, 0);
  cueig_multiply(&course->algebra, x.f, 1, ones, ones, 1);
  for (int bits = 52 - squarings; has_drifted && !is_open && bits < 52; bits *= 2)
    restore_lengths(&course->algebra, &x);
  return x.f;
}

// ---- Marching ----

static void march(cueig_course *course, const cueig_march *m) {
  const cueig_algebra *algebra = &course->algebra;
  const int64_t all = m->lanes * m->length;
  cueig_view stack = propagators(course, m), x = real_matrix(m->states, m->length, m->lanes);
  cueig_view next = real_matrix(((exponentials *)course->state)->spare_states, x.rows, x.cols);
  stack.adjoint = m->heading != CUEIG_FORWARD;
  for (int64_t done = 0; done < m->count; done++) {
    const int64_t s = cueig_step_taken(m, done), sample = m->steps[s].sample;
    if (m->terms) cueig_set(algebra, m->terms + cueig_term_at(m, s, 0, 0), 1, x.data, all);
    cueig_multiply(algebra, next, 1, cueig_member(stack, s), x, 0);
    swap(&x, &next);
    if (sample >= 0) cueig_set(algebra, m->samples + sample * all, 1, x.data, all);
  }
  cueig_set(algebra, m->states, 1, x.data, all);
}

// The derivative of y' exp(B) x along G is tr(G D), where D is that of exp(B) along x y'.
static void contract(cueig_course *course, const cueig_march *m, const double *forward_terms,
                     double *slopes) {
  const cueig_algebra *algebra = &course->algebra;
  const int64_t all = m->lanes * m->length, operators = m->owners - 1;
  exponentials x = assemble(course, m);
  for (int64_t lane = 0; lane < m->lanes; lane++) {
    const cueig_view before = real_matrix(forward_terms + lane * m->length, m->length, 1);
    const cueig_view after = real_matrix(m->terms + lane * m->length, m->length, 1);
    cueig_multiply(algebra, x.w, 1, cueig_repeated(before, m->count, all),
                   cueig_adjoint(cueig_repeated(after, m->count, all)), 0);
    exponentiate(course, &x, true);
    const cueig_view by_step = real_matrix(slopes, m->lanes * operators, m->count);
    cueig_multiply(algebra, cueig_part(by_step, lane * operators, 0, operators, m->count), 1,
                   cueig_adjoint(x.transposes), real_matrix(x.d.data, x.d.step, m->count), 0);
  }
}

const cueig_stepper cueig_by_exponentials = {"the slices' propagators are formed side by side",
                                             .needs_table = true,
                                             .takes_one_pulse = true,
                                             .takes_whole_slices = true,
                                             .nanoseconds = nanoseconds,
                                             .state_bytes = state_bytes,
                                             .lay_out = lay_out,
                                             .march = march,
                                             .contract = contract};
