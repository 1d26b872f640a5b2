// A v = w B v. With Cholesky's B = L L', the vectors y of C = inv(L) A inv(L') give v = inv(L') y.
// The pairs are then checked against A and B themselves, in O(n^2).
#include "kernels/columns/metric.h"

#include <inttypes.h>

#include "dense/common/audit.h"
#include "reduced/reduction.h"

CUEIG_METRIC_STEPS(CUEIG_DEFINE_STEP)

// Errors grow with B's condition number. A result is refused if they pass this, whatever that is.
#define WORST_ERROR 1e-6

// C's lower triangle is found in so many strips of rows, each at least so tall. Four take under
// half the work of the whole square.
enum { STRIPS = 4, LEAST_STRIP = 128 };

typedef struct pencil {
  cueig_reduction r;
  bool is_shared;  // one metric serves all the members

  cueig_view b, l, c, v;
  void *factor_scratch;
  cueig_note *of_a, *of_b;  // their summaries

  // The check's: the probes X; A X, B X and B V X side by side; V X; and V' times those three.
  cueig_view probes, images, mixture, products;

  struct {
    cueig_note *of_a, *of_b, *of_result, *of_powers[2];
  } host;
} pencil;

static void lay_out(cueig_reduction *r, cueig_arena *device, cueig_arena *host) {
  pencil *p = (pencil *)r;
  const int64_t n = r->problem->n, count = r->capacity, metrics = p->is_shared ? 1 : count;
  const int64_t probes = cueig_min(n, CUEIG_PROBES), note_bytes = sizeof(cueig_note);
  p->b = cueig_take_stack(r, device, n, n, metrics);
  p->l = cueig_take_stack(r, device, n, n, metrics);
  p->c = cueig_take_stack(r, device, n, n, count);
  p->v = cueig_take_stack(r, device, n, n, count);
  p->factor_scratch = cueig_take(device, 1, cueig_factor_bytes(&r->algebra, p->l.scalar, n));
  p->of_a = cueig_take(device, count, note_bytes);
  p->of_b = cueig_take(device, metrics, note_bytes);
  p->probes = cueig_take_stack(r, device, n, probes, 1);
  p->images = cueig_take_stack(r, device, n, 3 * probes, count);
  p->mixture = cueig_take_stack(r, device, n, probes, count);
  p->products = cueig_take_stack(r, device, n, 3 * probes, count);
  p->probes.step = 0;
  if (p->is_shared) p->b.step = p->l.step = 0;

  p->host.of_a = cueig_take(host, count, note_bytes);
  p->host.of_b = cueig_take(host, metrics, note_bytes);
  p->host.of_result = cueig_take(host, count, note_bytes);
  for (int i = 0; i < 2; i++) p->host.of_powers[i] = cueig_take(host, count, note_bytes);
}

static cueig_view each(const pencil *p, cueig_view stack) { return cueig_for_piece(&p->r, stack); }
static const cueig_note *of_metric(const pencil *p, int64_t m) {
  return &p->host.of_b[p->is_shared ? 0 : m];
}

static void hear(pencil *p, cueig_note *heard, const cueig_note *summaries, int64_t count) {
  cueig_receive(&p->r, heard, summaries, count * (int64_t)sizeof *heard);
}

// ---- The input ----

static void factor_metrics(pencil *p, int64_t first, int64_t count) {
  cueig_reduction *r = &p->r;
  const cueig_problem *problem = r->problem;
  const int64_t n = problem->n;
  const cueig_view b = cueig_repeated(p->b, count, p->b.step),
                   l = cueig_repeated(p->l, count, p->l.step);
  const char *given =
      (const char *)problem->options.metric + first * n * n * problem->scalar->bytes;
  cueig_take_in(r, b, cueig_bring(r, given, count, p->c.data), problem->metric_storage, p->of_b);
  cueig_recast(r, l, b);
  cueig_factor_in_place(&r->algebra, l, p->factor_scratch);
  run_check_pivot(
      &r->algebra,
      (cueig_pivot_args){
          {count, n, 1}, cueig_array_of(l), cueig_array_of(b), p->factor_scratch, r->notes});
  cueig_summarise(r, p->of_b, b);
}

static cueig_status check_entries(const cueig_reduction *r, const cueig_note *found) {
  if (found->not_finite != CUEIG_NOWHERE)
    return cueig_refuse_not_finite(r->problem, found->not_finite, r->error);
  if (found->offending == CUEIG_NOWHERE) return CUEIG_OK;
  return cueig_refuse_not_hermitian(r->problem, found->offending, r->error);
}

static cueig_status check_member(const pencil *p, int64_t m) {
  cueig_error *error = p->r.error;
  CUEIG_TRY(check_entries(&p->r, &p->host.of_a[m]));
  if (check_entries(&p->r, of_metric(p, m))) {
    cueig_amend(error, ", in the metric");
    return error->status;
  }
  const int64_t row = of_metric(p, m)->indefinite;
  if (row == CUEIG_NOWHERE) return CUEIG_OK;
  cueig_describe(error, CUEIG_ERROR_NOT_POSITIVE_DEFINITE,
                 "the metric is not positive definite, to working precision: its factorisation "
                 "fails at row %" PRId64,
                 row);
  error->row = error->col = row;
  return error->status;
}

// A crosses the bus while B is factored.
static cueig_status take_input(pencil *p) {
  cueig_reduction *r = &p->r;
  const cueig_options *options = &r->problem->options;
  const int64_t count = r->piece.count, metrics = p->is_shared ? 1 : count;
  const bool is_first = r->piece.first == r->job->batch->first;
  cueig_reduction_enter(r);
  if (is_first || !p->is_shared) factor_metrics(p, p->is_shared ? 0 : r->piece.first, metrics);
  cueig_take_in(r, each(p, p->c), cueig_bring_piece(r, p->v.data),
                (cueig_storage){options->row_major, options->triangle}, p->of_a);
  cueig_summarise(r, p->of_a, each(p, p->c));
  if (is_first) {
    run_make_probe(&r->algebra,
                   (cueig_pair_args){cueig_extent_of(p->probes), cueig_array_of(p->probes)});
  }
  hear(p, p->host.of_a, p->of_a, count);
  hear(p, p->host.of_b, p->of_b, metrics);
  CUEIG_TRY(cueig_reduction_leave(r));
  for (int64_t m = 0; m < count; m++) {
    if (check_member(p, m)) return cueig_blame_member(r, m);
  }
  return CUEIG_OK;
}

// ---- The reduction ----

static cueig_view image(const pencil *p, int64_t index) {
  return each(p, cueig_part(p->images, 0, index * p->probes.cols, p->probes.rows, p->probes.cols));
}

static cueig_status reduce(pencil *p) {
  const cueig_algebra *algebra = &p->r.algebra;
  const cueig_view c = each(p, p->c), l = each(p, p->l);
  const int64_t n = c.rows, strip = cueig_round_up(cueig_ceil_div(n, STRIPS), LEAST_STRIP);
  cueig_reduction_enter(&p->r);
  cueig_multiply(algebra, image(p, 0), 1, c, each(p, p->probes), 0);
  cueig_left_divide(algebra, c, l);
  for (int64_t top = 0; top < n; top += strip) {
    const int64_t bottom = cueig_min(top + strip, n);
    cueig_left_divide(algebra, cueig_adjoint(cueig_part(c, top, 0, bottom - top, bottom)),
                      cueig_part(l, 0, 0, bottom, bottom));
  }
  return cueig_reduction_leave(&p->r);
}

// A bound on the caller's values, as one on C's. It does not become 0, which may be a value.
static double scaled_bound(const pencil *p, double bound) {
  const double scaled = ldexp(bound, exponent_of(p->host.of_b) - exponent_of(p->host.of_a));
  return scaled == 0 && bound != 0 ? copysign(DBL_TRUE_MIN, bound) : scaled;
}

static cueig_status solve_reduced(pencil *p) {
  cueig_reduction *r = &p->r;
  r->inner.options.lower = scaled_bound(p, r->problem->options.lower);
  r->inner.options.upper = scaled_bound(p, r->problem->options.upper);
  const cueig_status status =
      cueig_solve_inner(r, each(p, p->c), p->v.data, cueig_meter_part(r->meter, 0.3, 0.85));
  if (status != CUEIG_ERROR_NOT_FINITE) return status;
  const int64_t member = r->error->member;
  cueig_describe(r->error, CUEIG_ERROR_NO_CONVERGENCE,
                 "the metric is too ill-conditioned: the reduced matrix overflows");
  return cueig_blame_member(r, member - r->piece.first);
}

static cueig_status transform_back(pencil *p) {
  cueig_reduction *r = &p->r;
  const cueig_algebra *algebra = &r->algebra;
  const int64_t n = p->v.rows, k = r->pairs.count, probes = p->probes.cols;
  const cueig_view v = cueig_repeated(cueig_part(p->v, 0, 0, n, k), r->piece.count, n * k);
  const cueig_view products = each(p, cueig_part(p->products, 0, 0, k, 3 * probes));
  const cueig_scales scales = {p->of_a, p->of_b, !p->is_shared};
  cueig_reduction_enter(r);
  cueig_left_divide(algebra, v, cueig_adjoint(each(p, p->l)));
  cueig_deliver(r, v, NULL, scales, p->c.data);

  cueig_multiply(algebra, each(p, p->mixture), 1, v,
                 each(p, cueig_part(p->probes, 0, 0, k, probes)), 0);
  cueig_multiply(algebra, image(p, 1), 1, each(p, p->b), each(p, p->probes), 0);
  cueig_multiply(algebra, image(p, 2), 1, each(p, p->b), each(p, p->mixture), 0);
  cueig_multiply(algebra, products, 1, cueig_adjoint(v), each(p, p->images), 0);
  run_judge(algebra,
            (cueig_judge_args){cueig_extent_of(v), cueig_array_of(v), cueig_array_of(p->probes),
                               cueig_array_of(products), (int)probes, r->values, scales, r->notes});
  cueig_summarise(r, r->summaries, v);
  hear(p, p->host.of_result, r->summaries, v.count);
  return cueig_reduction_leave(r);
}

// ---- The verdict ----

// One step of the power method: |inv(B) X|^2 over |inv(L) X|^2 is no more than the norm of inv(B).
static cueig_status estimate_inverses(pencil *p) {
  cueig_reduction *r = &p->r;
  const cueig_view x = each(p, p->mixture), l = each(p, p->l);
  cueig_reduction_enter(r);
  cueig_recast(r, x, each(p, p->probes));
  for (int i = 0; i < 2; i++) {
    cueig_left_divide(&r->algebra, x, i == 0 ? l : cueig_adjoint(l));
    run_weigh(&r->algebra, (cueig_note_args){cueig_extent_of(x), cueig_array_of(x), r->notes});
    cueig_summarise(r, r->summaries, x);
    hear(p, p->host.of_powers[i], r->summaries, x.count);
  }
  return cueig_reduction_leave(r);
}

// For a member whose errors are more than a Hermitian problem's would be.
static cueig_status excuse(const pencil *p, int64_t m, double tolerance) {
  const cueig_reduction *r = &p->r;
  const double found = p->host.of_result[m].error;
  const double inverse = as_error(p->host.of_powers[1][m].norm / p->host.of_powers[0][m].norm);
  const double condition = of_metric(p, m)->norm * inverse;
  if (found > tolerance * condition && tolerance * condition < WORST_ERROR)
    return cueig_refuse_result(r->error);
  if (found > WORST_ERROR) {
    return cueig_fail(r->error, CUEIG_ERROR_NO_CONVERGENCE,
                      "the metric is too ill-conditioned: its condition number, about %.0e, would "
                      "leave errors of %.0e",
                      condition, found);
  }
  if (!r->problem->scalar->is_single) cueig_tally_loss(r->job->tally, found);
  return CUEIG_OK;
}

// The estimates are rough, so they must show half the bound.
static cueig_status judge_members(pencil *p) {
  const cueig_reduction *r = &p->r;
  const double tolerance = cueig_column_bound(&r->inner) * CUEIG_REDUCED_BOUNDS / 2;
  bool is_estimated = false;
  for (int64_t m = 0; m < r->piece.count; m++) {
    const cueig_note *result = &p->host.of_result[m];
    if (result->error > tolerance) {
      if (!is_estimated) CUEIG_TRY(estimate_inverses(p));
      is_estimated = true;
      if (excuse(p, m, tolerance)) return cueig_blame_member(r, m);
    }
    if (result->not_finite == CUEIG_NOWHERE) continue;
    (void)cueig_refuse_overflow(r->problem->options.first + result->not_finite, r->error);
    return cueig_blame_member(r, m);
  }
  return CUEIG_OK;
}

static cueig_status solve(cueig_reduction *r) {
  pencil *p = (pencil *)r;
  CUEIG_TRY(take_input(p));
  CUEIG_TRY(cueig_meter_report(r->meter, 0.15, r->error));
  CUEIG_TRY(reduce(p));
  CUEIG_TRY(solve_reduced(p));
  CUEIG_TRY(transform_back(p));
  return judge_members(p);
}

cueig_status cueig_reduce_metric(cueig_reduction *r) {
  pencil p = {*r, .is_shared = r->problem->options.metric_count <= 1};
  const cueig_status status = cueig_reduce(&p.r, &(cueig_method){lay_out, solve});
  r->pairs = p.r.pairs;
  return status;
}
