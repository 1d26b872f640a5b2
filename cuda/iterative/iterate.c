// A block of random vectors is filtered, and replaced by its Ritz vectors, until the wanted ones
// have converged. A random block has a share in every copy of a level, up to its width, and a
// polynomial in H treats all the copies alike. So none is lost, whatever the symmetry.
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "iterative/iteration.h"
#include "iterative/tuning.h"

// The record of the rounds so far.
typedef struct course {
  double depth;  // the least share of the spectrum between the wanted levels and the cut
  double first, best, last;  // the worst residual among the wanted
  int64_t degree, steps;     // of the last round, and of all
  int idle;                  // the rounds since the best was halved
} course;

static double last_wanted(const cueig_iteration *it) { return it->values[it->wanted - 1]; }
static double last_guard(const cueig_iteration *it) { return it->values[it->basis.cols - 1]; }
static double rounding(const cueig_iteration *it) { return DBL_EPSILON * it->ceiling; }

static double worst_residual(const cueig_iteration *it) {
  double worst = 0;
  for (int64_t j = 0; j < it->wanted; j++) {
    if (!(it->residuals[j] <= worst)) worst = it->residuals[j];
    if (isnan(worst)) break;
  }
  return worst;
}

// ---- The start ----

// A nearby operator's vectors may be exact ones of this, in the wrong sector of a symmetry. So they
// get noise too: a level's share in it, of 1 / sqrt(n), grows by the factor by which the noise
// falls.
static void start(cueig_iteration *it) {
  const cueig_view basis = cueig_as_real(it->basis);
  const double root = sqrt((double)basis.rows);
  const double noise = it->is_warm ? WARM_NOISE * sqrt(it->tolerance * root) : 1;
  cueig_stir(&it->algebra, basis, it->is_warm, noise / root, 1);
}

// Between random vectors, both rounding and a true asymmetry are spread over all the rows.
static bool is_lopsided(const cueig_iteration *it, double skew) {
  const double spread = it->is_warm ? 1 : sqrt((double)it->basis.rows);
  return skew * spread > SKEW_ULP * rounding(it);
}

// ---- One round's filter ----

// The degree that gives a level the most gain allowed.
static int64_t safe_degree(const cueig_filter *filter, double level) {
  return (int64_t)fmin(fmax(acosh(MOST_GAIN) / cueig_filter_rate(filter, level), 1), MOST_STEPS);
}

static cueig_filter design_filter(const cueig_iteration *it, const course *c) {
  const double level = last_wanted(it), guard = last_guard(it);
  const double margin = fmax(TOP_MARGIN * (guard - it->bottom), ROUNDING_ULP * rounding(it));
  cueig_filter f = {.top = fmax(it->top, guard + margin)};
  const double width = f.top - level;
  f.cut = fmin(fmax(guard, level + c->depth * width), level + width / 2);

  // Levels far below the others would cut every round short.
  int64_t converged = 0;
  while (converged + 1 < it->wanted && it->residuals[converged] <= cueig_aim(it)) converged++;
  f.degree = f.interval = safe_degree(&f, it->bottom);
  const int64_t without = safe_degree(&f, it->values[converged]);
  if (converged > 0 && without > 2 * f.degree &&
      (double)f.degree * cueig_filter_rate(&f, level) < DEFLATION_GAIN) {
    f.degree = without;
    f.deflated = converged;
  }
  if (c->degree > 0) f.degree = cueig_min(f.degree, MOST_LENGTHENING * c->degree);

  int64_t needed = 0;
  for (int64_t j = 0; j < it->wanted; j++)
    needed = cueig_max(needed, cueig_degree_needed(it, &f, j));
  f.degree = needed;
  f.is_single = f.deflated == 0 && f.cut - level > SINGLE_GAP * it->ceiling;
  return f;
}

// The share of the digits that will be there if the round gains what it should.
static double forecast(const cueig_iteration *it, const course *c, double gain) {
  const double share =
      (log(c->first / c->last) + gain) / log(c->first / (OVERSHOOT * cueig_aim(it)));
  return fmax(it->done, fmin(share, 1));
}

// ---- After a round ----

static cueig_outcome give_up(cueig_iteration *it, const course *c, const char *why) {
  *it->algebra.status = cueig_fail(
      it->algebra.error, CUEIG_ERROR_NO_CONVERGENCE,
      "the iteration stalled at a residual of %.2g times the norm, short of %.2g, after %" PRId64
      " steps on %" PRId64 " vectors: %s",
      c->last / it->norm, it->tolerance, c->steps, it->basis.cols, why);
  return CUEIG_ENDED;
}

static void record(course *c, const cueig_filter *filter, double residual) {
  c->idle = residual < c->best / 2 ? 0 : c->idle + 1;
  if (c->idle == 0) c->best = residual;
  c->last = residual;
  c->degree = filter->degree;
  c->steps += filter->degree;
}

static bool has_converged(cueig_iteration *it, const course *c) {
  return c->last <= cueig_aim(it) && cueig_measure_orthogonality(it) <= it->orthogonality;
}

cueig_outcome cueig_iterate(cueig_iteration *it) {
  cueig_find_ends(it);
  start(it);
  double skew = 0;
  cueig_take_ritz_pairs(it, it->h.is_exactly_hermitian ? NULL : &skew);
  if (cueig_has_failed(it)) return CUEIG_ENDED;
  if (is_lopsided(it, skew)) return CUEIG_LOPSIDED;

  course c = {FIRST_DEPTH};
  c.first = c.best = c.last = worst_residual(it);
  while (!has_converged(it, &c) && !cueig_has_failed(it)) {
    if (c.idle > MOST_IDLE_ROUNDS || c.steps > MOST_STEPS)
      return give_up(it, &c, "the levels are too close, or the tolerance is too small");
    const cueig_filter filter = design_filter(it, &c);
    const double gain = (double)filter.degree * cueig_filter_rate(&filter, last_wanted(it));
    const double before = c.last, guard = last_guard(it), width = filter.top - last_wanted(it);
    cueig_apply_filter(it, &filter, forecast(it, &c, gain));
    cueig_take_ritz_pairs(it, NULL);
    if (cueig_has_failed(it)) break;
    record(&c, &filter, worst_residual(it));

    // Only a level above the top can have pulled a guard up.
    if (last_guard(it) > guard + TOP_MARGIN * width && it->top < it->ceiling) {
      it->top = it->ceiling;
      continue;
    }
    if (c.last <= cueig_aim(it) || log(before / c.last) >= POOR_GAIN * gain) continue;
    if (c.last < ROUNDING_ULP * rounding(it)) return give_up(it, &c, "rounding allows no less");
    if (guard >= filter.cut) continue;

    // The cut stood clear of the block, so there are levels between them.
    if (it->may_widen && c.last < CLUSTER_WIDTH * c.depth * width) return CUEIG_CROWDED;
    if (c.last < CLUSTER_WIDTH * LAST_DEPTH * width)
      return give_up(it, &c, "a cluster of levels needs more vectors than there is room for");
    if (c.depth > LAST_DEPTH) c.idle = 0;
    c.depth = fmax(c.depth / DEEPENING, LAST_DEPTH);
  }
  return CUEIG_ENDED;
}
