// U v = exp(i w) v, by two Hermitian solves.
//
// The first is of the Hermitian part of U, turned by an angle that no problem favours. Its values
// are cosines, and it slightly mixes two vectors whose cosines are close, though their phases may
// not be. So V'U V is only nearly diagonal, but nearly enough for its logarithm to be taken to
// first order. The second solve is of that logarithm, whose values are the phases themselves: it
// can mix only what U does not tell apart. V is a product of unitary matrices, so it is
// orthonormal.
#include "kernels/columns/unitary.h"

#include <inttypes.h>
#include <stdlib.h>

#include "dense/common/audit.h"
#include "reduced/reduction.h"

CUEIG_UNITARY_STEPS(CUEIG_DEFINE_STEP)

// Two phases that share a cosine under one turn, to some nine digits, fail the check. The next turn
// parts them, and has one more logarithm to mend what is left.
static const double turns[] = {1.1283791670955126, 0.4342944819032518, 1.7724538509055159};
enum { TRIES = sizeof turns / sizeof *turns };

// A phase within so many ulp of -pi is pi, since rounding may have put it on either side.
enum { SEAM_ULPS = 32 };

typedef struct ranked {
  double angle;
  int column;
} ranked;

typedef struct circle {
  cueig_reduction r;
  cueig_view u, v, p, q;  // the last two are scratch
  double *centres;
  int *order;
  struct {
    cueig_note *summaries;
    double *angles, *centres;
    int *order;
    ranked *ranks;  // of one member
  } host;
} circle;

static void lay_out(cueig_reduction *r, cueig_arena *device, cueig_arena *host) {
  circle *c = (circle *)r;
  const int64_t n = r->problem->n, count = r->capacity;
  c->u = cueig_take_stack(r, device, n, n, count);
  c->v = cueig_take_stack(r, device, n, n, count);
  c->p = cueig_take_stack(r, device, n, n, count);
  c->q = cueig_take_stack(r, device, n, n, count);
  c->centres = cueig_take(device, count, sizeof *c->centres);
  c->order = cueig_take(device, count * n, sizeof *c->order);
  c->host.summaries = cueig_take(host, count, sizeof *c->host.summaries);
  c->host.angles = cueig_take(host, count * n, sizeof *c->host.angles);
  c->host.centres = cueig_take(host, count, sizeof *c->host.centres);
  c->host.order = cueig_take(host, count * n, sizeof *c->host.order);
  c->host.ranks = cueig_take(host, n, sizeof *c->host.ranks);
}

// x = x p, through q.
static void multiply_by_p(circle *c, cueig_view *x) {
  const cueig_view before = *x;
  cueig_multiply(&c->r.algebra, c->q, 1, before, c->p, 0);
  *x = c->q;
  c->q = before;
}

// Adds to the notes how far x is from unitary, leaves its correction in p, and hears the summaries.
static void measure_defect(circle *c, cueig_view x) {
  cueig_reduction *r = &c->r;
  cueig_multiply(&r->algebra, c->p, 1, cueig_adjoint(x), x, 0);
  run_find_defect(&r->algebra, (cueig_note_args){cueig_extent_of(x), cueig_array_of(c->p), r->notes,
                                                 cueig_mismatch_allowed(r->problem, 1)});
  cueig_summarise(r, r->summaries, x);
  cueig_receive(r, c->host.summaries, r->summaries, x.count * (int64_t)sizeof *r->summaries);
}

// ---- The input ----

static cueig_status check_member(const cueig_reduction *r, const cueig_note *found) {
  if (found->not_finite != CUEIG_NOWHERE)
    return cueig_refuse_not_finite(r->problem, found->not_finite, r->error);
  if (found->offending == CUEIG_NOWHERE) return CUEIG_OK;
  const int64_t row = found->offending % r->problem->n, col = found->offending / r->problem->n;
  cueig_describe(r->error, CUEIG_ERROR_NOT_UNITARY,
                 "the matrix is not unitary: at row %" PRId64 ", column %" PRId64
                 ", U'U differs from the identity by more than %g",
                 row, col, cueig_mismatch_allowed(r->problem, 1));
  r->error->row = row;
  r->error->col = col;
  return r->error->status;
}

// U becomes the nearest unitary matrix. Each correction doubles the digits to which it is one.
static cueig_status take_input(circle *c) {
  cueig_reduction *r = &c->r;
  cueig_reduction_enter(r);
  cueig_take_in(r, c->u, cueig_bring_piece(r, c->v.data),
                (cueig_storage){r->problem->options.row_major}, NULL);
  measure_defect(c, c->u);
  CUEIG_TRY(cueig_reduction_leave(r));
  for (int64_t m = 0; m < r->piece.count; m++) {
    if (check_member(r, &c->host.summaries[m])) return cueig_blame_member(r, m);
  }
  cueig_reduction_enter(r);
  multiply_by_p(c, &c->u);
  if (r->problem->scalar->is_single) {
    measure_defect(c, c->u);
    multiply_by_p(c, &c->u);
  }
  return cueig_reduction_leave(r);
}

// ---- The phases, on the host ----

static int compare(const void *left, const void *right) {
  const ranked *a = left, *b = right;
  return a->angle != b->angle ? (a->angle < b->angle ? -1 : 1) : a->column - b->column;
}

static const ranked *rank(const circle *c, int64_t m) {
  const int64_t n = c->u.rows;
  const double seam =
      -CUEIG_PI + SEAM_ULPS * (c->r.problem->scalar->is_single ? FLT_EPSILON : DBL_EPSILON);
  for (int j = 0; j < n; j++) {
    const double angle = c->host.angles[m * n + j];
    c->host.ranks[j] = (ranked){angle > seam ? angle : CUEIG_PI, j};
  }
  qsort(c->host.ranks, (size_t)n, sizeof *c->host.ranks, compare);
  return c->host.ranks;
}

// Opposite the widest gap between the phases, in which the logarithm has its cut.
static double centre_of(const ranked *ranks, int64_t n) {
  double from = ranks[n - 1].angle - 2 * CUEIG_PI, to = ranks[0].angle;
  for (int64_t j = 1; j < n; j++) {
    if (ranks[j].angle - ranks[j - 1].angle <= to - from) continue;
    from = ranks[j - 1].angle;
    to = ranks[j].angle;
  }
  return remainder((from + to) / 2 + CUEIG_PI, 2 * CUEIG_PI);
}

// Packs the selected angles and their columns. Only a lone matrix can have an interval.
static void select_pairs(circle *c) {
  const cueig_options *options = &c->r.problem->options;
  int64_t at = 0;
  for (int64_t m = 0; m < c->u.count; m++) {
    const ranked *ranks = rank(c, m);
    for (const ranked *each = ranks + options->first; each < ranks + options->last; each++) {
      const bool is_within = each->angle >= options->lower && each->angle < options->upper;
      if (options->range == CUEIG_RANGE_INTERVAL && !is_within) continue;
      c->host.angles[at] = each->angle;
      c->host.order[at++] = each->column;
    }
  }
  c->r.pairs.count = at / c->u.count;
}

// ---- The solves ----

static cueig_circle_args args_for(const circle *c, cueig_view a, cueig_view b, double turn) {
  return (cueig_circle_args){cueig_extent_of(a), cueig_array_of(a), cueig_array_of(b),
                             c->r.values,        c->centres,        turn,
                             c->r.notes};
}

// Leaves U V in q, notes the residuals, and hears the angles.
static void find_phases(circle *c) {
  cueig_reduction *r = &c->r;
  cueig_multiply(&r->algebra, c->q, 1, c->u, c->v, 0);
  run_find_phase(&r->algebra, args_for(c, c->v, c->q, 0));
  cueig_receive(r, c->host.angles, r->values, c->u.count * c->u.cols * (int64_t)sizeof *r->values);
}

static cueig_status solve_cosine(circle *c, double turn, cueig_meter meter) {
  cueig_reduction *r = &c->r;
  cueig_reduction_enter(r);
  run_take_cosine(&r->algebra, args_for(c, c->p, c->u, turn));
  CUEIG_TRY(cueig_reduction_leave(r));
  return cueig_solve_inner(r, c->p, c->v.data, meter);
}

static cueig_status solve_logarithm(circle *c, cueig_meter meter) {
  cueig_reduction *r = &c->r;
  const int64_t count = c->u.count;
  cueig_reduction_enter(r);
  find_phases(c);
  cueig_multiply(&r->algebra, c->p, 1, cueig_adjoint(c->v), c->q, 0);
  for (int64_t m = 0; m < count && !*r->algebra.status; m++)
    c->host.centres[m] = centre_of(rank(c, m), c->u.cols);
  cueig_send(r, c->centres, c->host.centres, count * (int64_t)sizeof *c->centres);
  run_take_logarithm(&r->algebra, args_for(c, c->q, c->p, 0));
  CUEIG_TRY(cueig_reduction_leave(r));
  CUEIG_TRY(cueig_solve_inner(r, c->q, c->p.data, meter));
  cueig_reduction_enter(r);
  multiply_by_p(c, &c->v);
  return cueig_reduction_leave(r);
}

// Measures every column in full. `failed` gets the first member past the bound, or -1.
static cueig_status check_result(circle *c, int64_t *failed) {
  cueig_reduction *r = &c->r;
  cueig_reduction_enter(r);
  find_phases(c);
  measure_defect(c, c->v);
  CUEIG_TRY(cueig_reduction_leave(r));
  // The rest of the bound is for the seam, and for rounding to the caller's type.
  const double tolerance = cueig_column_bound(r->problem) * (CUEIG_REDUCED_BOUNDS - 1);
  *failed = -1;
  for (int64_t m = c->u.count - 1; m >= 0; m--) {
    if (c->host.summaries[m].error > tolerance) *failed = m;
  }
  return CUEIG_OK;
}

static cueig_status diagonalise(circle *c) {
  const cueig_meter meter = c->r.meter, standstill = cueig_meter_part(meter, 0.9, 0.9);
  int64_t failed = 0;
  for (int t = 0; t < TRIES && failed >= 0; t++) {
    CUEIG_TRY(solve_cosine(c, turns[t], t ? standstill : cueig_meter_part(meter, 0.1, 0.45)));
    for (int round = 0; round <= t; round++)
      CUEIG_TRY(solve_logarithm(c, t ? standstill : cueig_meter_part(meter, 0.55, 0.9)));
    CUEIG_TRY(check_result(c, &failed));
  }
  if (failed < 0) return CUEIG_OK;
  (void)cueig_refuse_result(c->r.error);
  return cueig_blame_member(&c->r, failed);
}

static cueig_status solve(cueig_reduction *r) {
  circle *c = (circle *)r;
  c->u.count = c->v.count = c->p.count = c->q.count = r->piece.count;
  CUEIG_TRY(take_input(c));
  CUEIG_TRY(diagonalise(c));
  select_pairs(c);

  const int64_t pairs = r->piece.count * r->pairs.count;
  cueig_reduction_enter(r);
  cueig_send(r, r->values, c->host.angles, pairs * (int64_t)sizeof *r->values);
  cueig_send(r, c->order, c->host.order, pairs * (int64_t)sizeof *c->order);
  cueig_deliver(r, c->v, c->order, (cueig_scales){0}, c->p.data);
  return cueig_reduction_leave(r);
}

cueig_status cueig_reduce_unitary(cueig_reduction *r) {
  circle c = {*r};
  const cueig_status status = cueig_reduce(&c.r, &(cueig_method){lay_out, solve});
  r->pairs = c.r.pairs;
  // What the engines found is the logarithm's structure, which says nothing of U's.
  cueig_info *info = r->job->info;
  info->real = false;
  info->blocks = 1;
  info->bandwidth = r->problem->n - 1;
  return status;
}
