// All that surrounds the iteration: the operator's scale, memory, new starts, and the result.
#include "iterative/levels.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/budget.h"
#include "cpu/loop.h"
#include "dense/common/audit.h"
#include "dense/dense.h"
#include "gpu/gpu.h"
#include "iterative/iteration.h"
#include "iterative/tuning.h"

// The pairs that wait for a fetch. This stands at the start of the solver's room on the host.
typedef struct found {
  cueig_view basis, spare, scratch;  // where the solve ran
  cueig_number *turns;               // there too: each vector's phase
  double *values;                    // ascending, at the caller's scale
  cueig_anchor *anchors;
} found;

typedef struct search {
  cueig_solver *solver;
  cueig_error *error;
  cueig_gpu *gpu;

  int exponent;  // the iteration has 2^-exponent H, negated for the highest levels
  cueig_terms scaled;
  cueig_operator *mirrored;  // its Hermitian part, if that differs

  cueig_iteration it;
  cueig_status status;  // its own, on the CPU
  found earlier;        // at the point before; all zeros if there was none
  found *result;
} search;

static bool wants_highest(const cueig_problem *problem) { return problem->options.first > 0; }

// The Ritz pair that is the caller's j-th.
static int64_t column_of(const cueig_problem *problem, int64_t j) {
  return wants_highest(problem) ? cueig_selected(problem) - 1 - j : j;
}

// ---- The operator ----

static double weight_of(const cueig_terms *h, const cueig_kron_term *term) {
  return h->weights && cueig_term_size(h, term) > 0 ? h->weights[term->part] : !h->weights;
}

// Takes the weights into the coefficients, and makes the largest term's size near 1.
static cueig_status scale_terms(search *s, const cueig_terms *h) {
  const int64_t bytes = (h->term_count + 1) * (int64_t)sizeof *h->terms;
  cueig_kron_term *terms = malloc((size_t)bytes);
  if (!terms) return cueig_fail_memory(s->error, "on the host", bytes, 0);
  s->scaled = *h;
  s->scaled.terms = terms;
  s->scaled.weights = NULL;
  s->scaled.term_count = 0;
  s->exponent = INT_MIN;
  for (const cueig_kron_term *t = h->terms; t < h->terms + h->term_count; t++) {
    const double size = cueig_term_size(h, t), weight = weight_of(h, t);
    if (size == 0 || weight == 0) continue;
    terms[s->scaled.term_count++] = *t;
    s->exponent = (int)cueig_max(s->exponent, ilogb(size) + ilogb(weight));
  }
  if (s->scaled.term_count == 0) s->exponent = 0;
  for (cueig_kron_term *t = terms; t < terms + s->scaled.term_count; t++) {
    int power;
    const double part =
        frexp(weight_of(h, t), &power) * (wants_highest(&s->solver->problem) ? -1 : 1);
    t->coefficient.re = part * ldexp(t->coefficient.re, power - s->exponent);
    t->coefficient.im = part * ldexp(t->coefficient.im, power - s->exponent);
  }
  return cueig_terms_bound(&s->scaled, &s->it.ceiling, s->error);
}

static cueig_status tune(search *s, const cueig_terms *h) {
  cueig_tuned_free(&s->it.h);
  return cueig_tuned_make(&s->it.h, h, s->solver->problem.scalar->is_complex,
                          s->solver->plan.backend, s->error);
}

// As for a matrix, what is solved is (H + H')/2.
static cueig_status mirror(search *s) {
  CUEIG_TRY(cueig_hermitian_part(&s->mirrored, &s->scaled, s->error));
  const cueig_terms terms = cueig_operator_terms(s->mirrored);
  CUEIG_TRY(tune(s, &terms));
  s->it.h.is_exactly_hermitian = true;
  return CUEIG_OK;
}

// ---- Memory ----

typedef struct footprint {
  int64_t there, here;  // where the algebra runs, and besides on the host
} footprint;

// The vectors come first, so that they keep their place from one point of a sweep to the next.
static footprint lay_out(search *s, int64_t width, int lanes, void *workspace, void *room) {
  cueig_iteration *it = &s->it;
  const cueig_scalar *scalar = cueig_scalar_with(it->h.is_complex, false);
  cueig_arena there = {workspace}, here = {room};
  it->basis = cueig_take_view(&there, scalar, s->scaled.n, width);
  it->spare = cueig_take_view(&there, scalar, s->scaled.n, width);
  it->scratch = cueig_take_view(&there, scalar, s->scaled.n, 2 * (int64_t)lanes);
  it->lanes = lanes;
  cueig_tuned_send(&it->h, &it->algebra, &there);

  s->result = cueig_take(&here, 1, sizeof *s->result);
  found f = {.turns = cueig_take(&there, it->wanted, sizeof *f.turns)};
  f.values = cueig_take(&here, it->wanted, sizeof *f.values);
  f.anchors = cueig_take(&here, it->wanted, sizeof *f.anchors);
  if (s->result) *s->result = f;
  it->values = cueig_take(&here, width, sizeof *it->values);
  it->residuals = cueig_take(&here, width, sizeof *it->residuals);
  for (size_t i = 0; i < sizeof it->small / sizeof *it->small; i++)
    it->small[i] = cueig_take(&here, width * width, scalar->bytes);
  it->tall = (cueig_tall){&it->algebra, .here = cueig_take(&here, cueig_tall_bytes(width), 1)};
  if (s->gpu) it->tall.there = cueig_take(&there, cueig_tall_bytes(width), 1);
  return (footprint){there.used, here.used};
}

static int64_t bytes_for(search *s, int64_t width, int lanes) {
  const footprint f = lay_out(s, width, lanes, NULL, NULL);
  return s->gpu ? f.there : f.there + f.here;
}

static bool fits(search *s, int64_t width, int lanes) {
  const int64_t limit = s->solver->problem.options.memory_limit, bytes = bytes_for(s, width, lanes);
  if (!s->gpu) return cueig_budget_allows(limit, bytes);
  const double share = CARD_SHARE * (double)s->gpu->card.memory_bytes;
  return bytes <= cueig_budget_for_matrix(limit, (int64_t)share);
}

// The widest in [least, most] that fits, or else the least.
static int64_t fit_width(search *s, int64_t least, int64_t most) {
  least = cueig_min(least, s->scaled.n);
  for (most = cueig_min(most, s->scaled.n); least < most;) {
    const int64_t middle = (least + most + 1) / 2;
    if (fits(s, middle, 1)) {
      least = middle;
    } else {
      most = middle - 1;
    }
  }
  return least;
}

// The width after this one, or the same if the block cannot grow by half.
static int64_t widened(search *s, int64_t width) {
  const int64_t wider = width < WIDE_ENOUGH ? fit_width(s, width, WIDENING * width) : width;
  cueig_error ignored;
  if (2 * wider < 3 * width && wider < s->scaled.n) return width;
  return s->gpu || !cueig_budget_check_host(bytes_for(s, wider, 1), &ignored) ? wider : width;
}

static int fit_lanes(search *s, int64_t width) {
  if (s->gpu || s->it.h.length > LANE_LENGTH) return 1;
  const double round = cueig_tuned_nanoseconds(&s->it.h) * LANCZOS_STEPS * (double)width;
  int lanes = (int)cueig_min(cueig_workers_for((int64_t)fmin(round, 1e18)), width);
  while (lanes > 1 && !fits(s, width, lanes)) lanes--;
  return lanes;
}

static cueig_status reserve(search *s, int64_t width) {
  cueig_dense *dense = &s->solver->dense;
  cueig_iteration *it = &s->it;
  const int64_t limit = s->solver->problem.options.memory_limit;
  const int lanes = fit_lanes(s, width);
  CUEIG_TRY(cueig_budget_check(limit, bytes_for(s, width, lanes), s->error));
  const footprint f = lay_out(s, width, lanes, NULL, NULL);
  const int64_t held = s->gpu ? s->gpu->workspace.bytes : dense->room.capacity;
  it->is_warm = s->earlier.basis.cols == width && s->earlier.basis.scalar == it->basis.scalar &&
                cueig_budget_keeps(limit, held, f.there);

  CUEIG_TRY(cueig_room_reserve(&dense->aside, s->gpu ? 0 : limit, f.here, s->error));
  if (!s->gpu) CUEIG_TRY(cueig_room_reserve(&dense->room, limit, f.there, s->error));
  void *workspace = s->gpu ? cueig_gpu_reserve(s->gpu, limit, f.there) : dense->room.start;
  CUEIG_TRY(*it->algebra.status);
  lay_out(s, width, lanes, workspace, dense->aside.start);
  if (it->is_warm) {
    it->basis = s->earlier.basis;
    it->spare = s->earlier.spare;
  }
  s->earlier = (found){0};
  return *it->algebra.status;
}

// ---- The result ----

static cueig_status keep_pairs(search *s) {
  const cueig_problem *problem = &s->solver->problem;
  cueig_iteration *it = &s->it;
  found *f = s->result;
  cueig_number *turns = it->small[0];  // a square of two or more reals has room for them
  f->basis = it->basis;
  f->spare = it->spare;
  f->scratch = it->scratch;
  for (int64_t j = 0; j < it->wanted; j++) {
    const int64_t column = column_of(problem, j);
    const double value = wants_highest(problem) ? -it->values[column] : it->values[column];
    f->values[j] = ldexp(value, s->exponent) + 0.0;  // adding 0 turns -0 into 0
    if (!isfinite(f->values[j])) return cueig_refuse_overflow(problem->options.first + j, s->error);
    if (problem->options.values_only) continue;
    const cueig_anchor anchor = cueig_tall_anchor(&it->tall, cueig_columns(it->basis, column, 1));
    const double modulus = sqrt(cueig_abs2(anchor.value));
    f->anchors[j] = (cueig_anchor){anchor.row, {modulus, 0}};
    turns[j] = (cueig_number){anchor.value.re / modulus, -anchor.value.im / modulus};
  }
  if (!problem->options.values_only)
    cueig_upload(&it->algebra,
                 cueig_matrix(f->turns, cueig_scalar_of(CUEIG_COMPLEX128), it->wanted, 1), turns);
  return *it->algebra.status;
}

// From the GPU each vector passes through the scratch columns, which hold one of any type.
static cueig_status fetch(cueig_solver *solver, double *values, void *vectors, cueig_error *error) {
  const cueig_problem *problem = &solver->problem;
  const found *f = (const found *)solver->dense.aside.start;
  const cueig_view all =
      cueig_matrix(vectors, problem->scalar, problem->n, cueig_selected(problem));
  memcpy(values, f->values, (size_t)all.cols * sizeof *values);
  if (!vectors) return CUEIG_OK;
  cueig_gpu *gpu = solver->plan.backend == CUEIG_BACKEND_GPU ? solver->dense.gpu : NULL;
  cueig_status status = CUEIG_OK;
  if (gpu) cueig_gpu_enter(gpu, error);
  const cueig_algebra algebra =
      gpu ? cueig_algebra_on_gpu(gpu) : cueig_algebra_on_cpu(&status, error);
  for (int64_t j = 0; j < all.cols; j++) {
    void *callers = cueig_entry(all, 0, j);
    const cueig_view to = cueig_matrix(gpu ? f->scratch.data : callers, all.scalar, all.rows, 1);
    cueig_convert(&algebra, to, cueig_columns(f->basis, column_of(problem, j), 1), f->turns + j);
    if (gpu) cueig_download(&algebra, callers, to);
    cueig_store(all.scalar, callers, f->anchors[j].row, f->anchors[j].value);
  }
  return gpu ? cueig_gpu_leave(gpu) : status;
}

// ---- The whole ----

static cueig_status iterate(search *s) {
  cueig_iteration *it = &s->it;
  const int64_t k = it->wanted;
  int64_t width = s->earlier.basis.cols;
  if (width == 0 || !fits(s, width, 1))
    width = fit_width(s, k + 1, k + cueig_max(k / GUARD_DIVISOR + 1, LEAST_GUARDS));
  for (;;) {
    const int64_t wider = widened(s, width);
    it->may_widen = wider > width;
    CUEIG_TRY(reserve(s, width));
    const cueig_outcome outcome = cueig_iterate(it);
    CUEIG_TRY(*it->algebra.status);
    if (outcome == CUEIG_ENDED) return keep_pairs(s);
    if (outcome == CUEIG_CROWDED) width = wider;
    if (outcome == CUEIG_LOPSIDED) CUEIG_TRY(mirror(s));
  }
}

static cueig_status run(search *s, const cueig_terms *h, cueig_meter meter) {
  cueig_solver *solver = s->solver;
  const cueig_problem *problem = &solver->problem;
  cueig_iteration *it = &s->it;
  CUEIG_TRY(cueig_solver_plan(solver, (cueig_request){problem, CUEIG_WORK_LEVELS}, s->error));
  CUEIG_TRY(cueig_meter_report(meter, 0, s->error));
  it->meter = cueig_meter_part(meter, 0, 0.99);
  it->orthogonality = AIM_SHARE * cueig_column_bound(problem);
  const double asked = problem->options.tolerance;
  it->tolerance = fmin(asked > 0 ? asked : it->orthogonality, LOOSEST_AIM);
  it->wanted = cueig_selected(problem);
  if (it->wanted == 0) return CUEIG_OK;
  if ((double)it->wanted * (double)problem->n > 0x1p54)  // so that no count of bytes overflows
    return cueig_fail_memory(s->error, "for so many vectors", INT64_MAX, 0);
  CUEIG_TRY(scale_terms(s, h));
  CUEIG_TRY(tune(s, &s->scaled));

  if (solver->plan.backend == CUEIG_BACKEND_CPU) {
    it->algebra = cueig_algebra_on_cpu(&s->status, s->error);
    it->algebra.own_product = true;
    return iterate(s);
  }
  s->gpu = solver->dense.gpu;
  cueig_gpu_enter(s->gpu, s->error);
  it->algebra = cueig_algebra_on_gpu(s->gpu);
  if (!s->gpu->status) s->gpu->status = iterate(s);
  return cueig_gpu_leave(s->gpu);
}

cueig_status cueig_find_levels(cueig_solver *solver, const cueig_terms *h, cueig_meter meter,
                               cueig_error *error) {
  search s = {solver, error};
  if (solver->fetch == fetch) s.earlier = *(const found *)solver->dense.aside.start;
  solver->fetch = NULL;
  const cueig_status status = run(&s, h, meter);
  if (!status) {
    solver->fetch = s.result ? fetch : NULL;
    solver->dense.spectrum.count = s.it.wanted;
    solver->dense.spectrum.block_count = solver->info.blocks = 1;
    solver->info.real = s.result && solver->problem.scalar->is_complex && !s.it.h.is_complex;
  }
  cueig_dense_trim(&s.it.dense);
  cueig_tuned_free(&s.it.h);
  cueig_operator_destroy(s.mirrored);
  free((void *)s.scaled.terms);
  return status ? status : cueig_meter_report(meter, 1, error);
}
