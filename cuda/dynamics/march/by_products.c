// The recurrences of kernels/dynamics/march.h with no table: the operators act on vectors, or on
// the columns of density matrices, as they stand. All the lanes belong to one pulse.
//
// For a Hermitian rho the Lindbladian is Y + Y', with Y = -i H rho + the sum over the jumps of
// (L (L rho)' - L' (L rho)) / 2. Its adjoint has i for -i, and L' (L' rho)' for L (L rho)'.
#include <math.h>

#include "dynamics/march/passes.h"
#include "dynamics/march/stepper.h"
#include "operator/action.h"

// An operator where the algebra runs: a complex matrix if it is full, and otherwise its terms.
typedef struct factor {
  cueig_view matrix;
  cueig_terms terms;
  double cost;
  bool is_full;

  // In place of the terms, some tuned operators, each with its weight.
  const cueig_tuned *tuned;
  const double *weights;
  int64_t count;
} factor;

typedef struct products {
  factor h;          // for the step at hand
  cueig_view parts;  // each operator's matrix as a column, if they are full
  double *row;       // the step's coefficients
  double *term, *next;
  double *rho, *image, *spare;  // complex; a closed system has only the image
  factor jumps[];               // each, and then its adjoint
} products;

// ---- Time ----

static double time_of_product(const cueig_course *course, const cueig_terms *a, int64_t operators,
                              double columns) {
  const cueig_rates *r = &course->rates;
  const double n = (double)a->n;
  if (cueig_terms_are_full(a, operators))
    return r->call + n * n * (r->vector_entry + 4 * columns * r->multiply);
  return r->call + cueig_terms_cost(a) * (r->walk_wait + n * columns * r->walked);
}

static double nanoseconds(const cueig_course *course, int64_t lanes, int64_t pulses) {
  const cueig_system *system = course->system;
  const double each = (double)lanes / (double)pulses;
  const double columns = each * (system->is_open ? (double)system->n : 1);
  const double pass = course->rates.call + each * (double)system->length * course->rates.element;
  double term = time_of_product(course, &system->terms, system->operators, columns) + 3 * pass;
  for (int64_t j = 0; j < system->jump_count; j++) {
    const cueig_terms l = cueig_operator_terms(system->jumps[j].op);
    term += 3 * (time_of_product(course, &l, 1, columns) + 2 * pass);
  }
  const cueig_schedule *s = &course->schedule;
  return (double)pulses * (s->terms + s->steps * (double)system->operators) * term;
}

static double tuned_nanoseconds(const cueig_course *course, int64_t lanes, int64_t pulses) {
  const cueig_system *system = course->system;
  if (!system->tuned) return INFINITY;
  const cueig_rates *r = &course->rates, on_cpu = RATES_ON_CPU;
  double lane = 2 * (double)system->length * r->element;
  for (int64_t k = 0; k < system->operators; k++)
    lane += r->call + cueig_tuned_nanoseconds(&system->tuned[k]) * r->element / on_cpu.element;
  return course->schedule.terms * ((double)lanes * lane + 2 * (double)pulses * r->call);
}

// ---- Arrays ----

static int64_t state_bytes(const cueig_system *system) {
  return (int64_t)sizeof(products) + 2 * system->jump_count * (int64_t)sizeof(factor);
}

static cueig_view complex_matrix(const void *data, int64_t rows, int64_t cols) {
  return cueig_matrix(data, cueig_scalar_of(CUEIG_COMPLEX128), rows, cols);
}

static factor place(const cueig_algebra *algebra, cueig_arena *arena, const cueig_terms *a,
                    bool is_full) {
  factor f = {.terms = cueig_terms_send(algebra, arena, a), cueig_terms_cost(a), is_full};
  if (is_full) f.matrix = cueig_take_view(arena, cueig_scalar_of(CUEIG_COMPLEX128), a->n, a->n);
  return f;
}

// One operator of H.
static factor part_of(const cueig_system *system, const products *p, int64_t k) {
  const cueig_terms *part = &system->parts[k];
  factor f = p->h;
  f.cost = cueig_terms_cost(part);
  f.terms.weights = NULL;
  f.terms.term_count = part->term_count;
  if (part->term_count > 0) f.terms.terms += part->terms - system->terms.terms;
  if (f.is_full) f.matrix.data = cueig_entry(p->parts, 0, k);
  if (f.tuned) {
    static const double one = 1;
    f = (factor){.tuned = f.tuned + k, &one, 1};
  }
  return f;
}

static void place_operators(cueig_course *course, cueig_arena *arena) {
  products *p = course->state;
  const cueig_system *system = course->system;
  const cueig_algebra *algebra = &course->algebra;
  const bool is_full = cueig_terms_are_full(&system->terms, system->operators);
  p->h = place(algebra, arena, &system->terms, is_full);
  p->h.terms.weights = p->row = cueig_take(arena, system->operators, sizeof *p->row);
  if (!is_full) return;
  p->parts = cueig_take_view(arena, p->h.matrix.scalar, system->n * system->n, system->operators);
  for (int64_t k = 0; arena->base && k < system->operators; k++) {
    const factor part = part_of(system, p, k);
    cueig_terms_assemble(algebra, &part.terms, part.cost, NULL, part.matrix);
    cueig_symmetrize(algebra, part.matrix, part.matrix, 0);
  }
}

static void place_jump(const cueig_algebra *algebra, cueig_arena *arena, const cueig_jump *jump,
                       factor placed[2]) {
  const cueig_terms l = cueig_operator_terms(jump->op);
  placed[0] = placed[1] = place(algebra, arena, &l, !jump->adjoint);
  if (jump->adjoint) {
    const cueig_terms adjoint = cueig_operator_terms(jump->adjoint);
    placed[1] = place(algebra, arena, &adjoint, false);
  } else if (arena->base) {
    cueig_terms_assemble(algebra, &placed->terms, placed->cost, NULL, placed->matrix);
    placed[1].matrix = cueig_adjoint(placed->matrix);
  }
}

static void lay_out(cueig_course *course, cueig_arena *arena, cueig_extent extent) {
  products *p = course->state;
  const cueig_system *system = course->system;
  const int64_t all = extent.lanes * system->length;
  place_operators(course, arena);
  for (int64_t j = 0; j < system->jump_count; j++)
    place_jump(&course->algebra, arena, &system->jumps[j], &p->jumps[2 * j]);
  p->term = cueig_take(arena, all, sizeof(double));
  p->next = cueig_take(arena, all, sizeof(double));
  p->image = cueig_take(arena, all << system->is_open, sizeof(double));
  p->rho = cueig_take(arena, system->is_open ? all : 0, sizeof(cueig_number));
  p->spare = cueig_take(arena, system->jump_count ? all : 0, sizeof(cueig_number));
}

static void lay_out_tuned(cueig_course *course, cueig_arena *arena, cueig_extent extent) {
  products *p = course->state;
  cueig_system *system = course->system;
  lay_out(course, arena, extent);
  for (int64_t k = 0; k < system->operators; k++)
    cueig_tuned_send(&system->tuned[k], &course->algebra, arena);
  p->h.tuned = system->tuned;
  p->h.count = system->operators;
}

// ---- G ----

// The steps below act on all the lanes of a march.
typedef struct act {
  const cueig_system *system;
  const cueig_algebra *algebra;
  products *p;
  int64_t all;
} act;

static act act_of(cueig_course *course, const cueig_march *m) {
  return (act){course->system, &course->algebra, course->state, m->lanes * m->length};
}

static void pass(const act *a, cueig_pass which, double *to, const double *x, double re,
                 double im) {
  cueig_run_pass(a->algebra, (cueig_pass_args){which, a->all, a->system->n, to, x, NULL, {re, im}});
}

static void apply(const act *a, double *to, const factor *f, const double *x) {
  const int64_t n = a->system->n, columns = a->all / n / (a->system->is_open ? 1 : 2);
  const cueig_view y = complex_matrix(to, n, columns);
  if (f->is_full) {
    cueig_multiply(a->algebra, y, 1, f->matrix, complex_matrix(x, n, columns), 0);
  } else {
    cueig_terms_apply(a->algebra, &f->terms, f->cost, y, complex_matrix(x, n, columns));
  }
}

// to = (H - centre) x. The first operator clears `to`, so it is taken even with a weight of 0.
static void apply_tuned(const act *a, double *to, const factor *h, const double *x) {
  const double *centres = a->system->centres + (h->tuned - a->system->tuned);
  for (int64_t at = 0; at < a->all; at += a->system->length) {
    for (int64_t k = 0; k < h->count; k++) {
      if (k > 0 && h->weights[k] == 0) continue;
      cueig_tuned_step(&h->tuned[k], a->algebra, false,
                       (cueig_recurrence){to + at, x + at, NULL, h->weights[k], centres[k], k > 0});
    }
  }
}

// to += scale times the part of G x that H gives. An open system is left with x unfolded in rho.
static void add_turning(const act *a, double *to, double scale, const factor *h, double centre,
                        const double *x) {
  products *p = a->p;
  if (a->system->is_open) {
    pass(a, CUEIG_PASS_UNFOLD, p->rho, x, 0, 0);
    apply(a, p->image, h, p->rho);
    pass(a, CUEIG_PASS_FOLD, to, p->image, 0, -scale);
    return;
  }
  if (h->tuned) {
    apply_tuned(a, p->image, h, x);
  } else {
    apply(a, p->image, h, x);
    if (centre != 0) cueig_add_scaled(a->algebra, p->image, -centre, x, a->all);
  }
  pass(a, CUEIG_PASS_TURN, to, p->image, -scale, 0);
}

// to += scale times what the jumps make of rho.
static void add_damping(const act *a, double *to, double scale, bool is_adjoint) {
  products *p = a->p;
  for (const factor *l = p->jumps; l < p->jumps + 2 * a->system->jump_count; l += 2) {
    apply(a, p->image, &l[0], p->rho);
    apply(a, p->spare, &l[1], p->image);
    pass(a, CUEIG_PASS_FOLD, to, p->spare, -scale / 2, 0);
    if (is_adjoint) apply(a, p->image, &l[1], p->rho);
    pass(a, CUEIG_PASS_MIRROR, p->spare, p->image, 0, 0);
    apply(a, p->image, &l[is_adjoint], p->spare);
    pass(a, CUEIG_PASS_FOLD, to, p->image, scale / 2, 0);
  }
}

// Makes H of a step's coefficients, and returns its centre.
static double set_coefficients(const act *a, const double *c) {
  products *p = a->p;
  const cueig_scalar *real = cueig_scalar_of(CUEIG_FLOAT64);
  const int64_t count = a->system->operators, doubles = 2 * p->parts.rows;
  const cueig_view row = cueig_matrix(p->row, real, count, 1);
  p->h.weights = c;
  if (!p->h.tuned) cueig_upload(a->algebra, row, c);
  if (p->h.is_full) {
    cueig_multiply(a->algebra, cueig_matrix(p->h.matrix.data, real, doubles, 1), 1,
                   cueig_matrix(p->parts.data, real, doubles, count), row, 0);
  }
  double centre = 0;
  for (int64_t k = 0; k < count; k++) centre += c[k] * a->system->centres[k];
  return centre;
}

// ---- Marching ----

static void take_step(const act *a, const cueig_march *m, int64_t s) {
  const cueig_algebra *algebra = a->algebra;
  const double *c = cueig_coefficients_of(m, s, 0), *w = m->weights + m->steps[s].series;
  const double centre = set_coefficients(a, c), sense = m->heading == CUEIG_FORWARD ? 1 : -1;
  const int64_t degree = m->steps[s].degree, sample = m->steps[s].sample, all = a->all;
  const bool is_adjoint = m->heading == CUEIG_ADJOINT;
  double *x = m->states, *term = a->p->term, *next = a->p->next;

  cueig_set(algebra, term, is_adjoint ? w[degree] : 1, x, all);
  if (!is_adjoint) cueig_set(algebra, x, w[0], x, all);
  cueig_set(algebra, next, 0, NULL, all);
  for (int64_t done = 0; done < degree; done++) {
    const int64_t k = is_adjoint ? degree - 1 - done : done;
    const double f = k ? 2 : 1;
    if (m->terms)
      cueig_set(algebra, m->terms + cueig_term_at(m, s, k, 0), is_adjoint ? f : 1, term, all);
    add_turning(a, next, sense * f, &a->p->h, centre, term);
    add_damping(a, next, f * c[m->owners - 1], is_adjoint);
    cueig_add_scaled(algebra, is_adjoint ? next : x, w[k + !is_adjoint], is_adjoint ? x : next,
                     all);
    double *before = term;
    term = next;
    next = before;
  }
  if (is_adjoint) cueig_set(algebra, x, 1, term, all);
  if (sample >= 0) cueig_set(algebra, m->samples + sample * all, 1, x, all);
}

static void march(cueig_course *course, const cueig_march *m) {
  const act a = act_of(course, m);
  for (int64_t done = 0; done < m->count && !*a.algebra->status; done++)
    take_step(&a, m, cueig_step_taken(m, done));
}

// Sums each lane of the array `next`, which is spoiled, into every stride-th element of `sums`.
static void sum_lanes(const act *a, const cueig_march *m, double *sums, int64_t stride) {
  double *from = a->p->next, *to = a->p->term;
  for (int64_t n = m->length; n > 1; n = cueig_ceil_div(n, CUEIG_SUMMED_RUN)) {
    const int64_t items = m->lanes * cueig_ceil_div(n, CUEIG_SUMMED_RUN);
    cueig_run_pass(a->algebra, (cueig_pass_args){CUEIG_PASS_SUM, items, n, to, from});
    double *summed = to;
    to = from;
    from = summed;
  }
  const cueig_scalar *real = cueig_scalar_of(CUEIG_FLOAT64);
  cueig_copy(a->algebra, cueig_part(cueig_matrix(sums, real, stride, m->lanes), 0, 0, 1, m->lanes),
             cueig_matrix(from, real, 1, m->lanes));
}

static void contract(cueig_course *course, const cueig_march *m, const double *forward_terms,
                     double *slopes) {
  const act a = act_of(course, m);
  const int64_t operators = a.system->operators;
  for (int64_t item = 0; item < m->count * operators && !*a.algebra->status; item++) {
    const int64_t s = item / operators, owner = item % operators;
    const factor part = part_of(a.system, a.p, owner);
    cueig_set(a.algebra, a.p->next, 0, NULL, a.all);
    for (int64_t k = 0; k < m->steps[s].degree; k++) {
      const int64_t at = cueig_term_at(m, s, k, 0);
      cueig_set(a.algebra, a.p->term, 0, NULL, a.all);
      add_turning(&a, a.p->term, 1, &part, a.system->centres[owner], forward_terms + at);
      cueig_run_pass(a.algebra, (cueig_pass_args){CUEIG_PASS_PRODUCT, a.all, 0, a.p->next,
                                                  a.p->term, m->terms + at});
    }
    sum_lanes(&a, m, slopes + s * m->lanes * operators + owner, operators);
  }
}

const cueig_stepper cueig_by_products = {"states are stepped by products with the operators",
                                         .takes_one_pulse = true,
                                         .nanoseconds = nanoseconds,
                                         .state_bytes = state_bytes,
                                         .lay_out = lay_out,
                                         .march = march,
                                         .contract = contract};

const cueig_stepper cueig_by_tuned_products = {
    "states are stepped by tuned products with the operators",
    .takes_one_pulse = true,
    .nanoseconds = tuned_nanoseconds,
    .state_bytes = state_bytes,
    .lay_out = lay_out_tuned,
    .march = march,
    .contract = contract};
