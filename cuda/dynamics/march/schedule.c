#include "dynamics/march/schedule.h"

#include <math.h>

#include "base/platform.h"
#include "dynamics/march/tuning.h"

// The ladder climbs from 2^-10 to 2^4. There a step costs under three terms for each radian.
enum { RUNGS_PER_OCTAVE = 4, LOWEST_OCTAVE = -10 };
#define SHORT_REACH 2.0

// Damping moves the spectrum off the imaginary axis, where Chebyshev's polynomials grow, by about
// exp sqrt(bound times damping) in a step. That product is held to this, so rounding stays small.
#define DAMPED_REACH 2.0

// The first term that is left out, beside the state.
#define NEGLIGIBLE 0x1p-55

static double damping_of_slice(const cueig_schedule *s) {
  return s->system->damping * fabs(s->experiment->dt);
}

// ---- Series ----

// How fast the polynomials can grow with their degree, at a distance delta from their interval: the
// sum of the half axes of the ellipse through (1, delta) whose foci are its ends.
static double growth_at(double delta) {
  const double major = (delta + hypot(2, delta)) / 2;
  return major + sqrt(major * major - 1);
}

// exp(theta B) = J[0] p[0] + 2 J[1] p[1] + ..., with Bessel's functions at theta. Their ratios come
// by a continued fraction, and their scale from J[0] + 2 J[2] + 2 J[4] + ... = 1, which is also
// what keeps a trace.
static void make_series(cueig_schedule *s, int rung) {
  const double theta = s->rungs[rung];
  long double w[2 * CUEIG_RUNG_WEIGHTS] = {1}, ratio = 0, total = 1;
  for (int k = 2 * CUEIG_RUNG_WEIGHTS - 1; k > 0; k--)
    w[k] = ratio = 1 / (2.0L * k / theta - ratio);
  w[1] *= 2;
  for (int k = 2; k < 2 * CUEIG_RUNG_WEIGHTS; k++) {
    w[k] *= w[k - 1];
    if (k % 2 == 0) total += w[k];
  }

  const double damping = fmin(damping_of_slice(s), 2 * DAMPED_REACH / theta);
  const double growth = growth_at(fmin(damping / theta, 1));
  int degree = (int)ceil(theta);
  for (; degree < CUEIG_RUNG_WEIGHTS - 1; degree++) {
    const int k = degree + 1;  // the slope of polynomial k is up to k^2 times its size
    const double steepness = s->is_gradient ? fmax(k * k / theta, 1) : 1;
    if (fabs((double)(w[k] / total)) * pow(growth, k) * steepness < NEGLIGIBLE) break;
  }
  s->degrees[rung] = degree;
  for (int k = 0; k <= degree; k++)
    s->weights[rung * CUEIG_RUNG_WEIGHTS + k] = (double)(w[k] / total);
}

// ---- Slices ----

typedef struct pace {
  double steps;
  int rung;
  double bound;  // on |G| dt
} pace;

// The sum of |c[k] dt sizes[k]|.
static double weigh_row(const cueig_schedule *s, int64_t row, const double *sizes) {
  const int64_t width = s->system->operators;
  const double *c = s->experiment->c + row * width;
  double sum = 0;
  for (int64_t k = 0; k < width; k++) sum += fabs(c[k] * s->experiment->dt * sizes[k]);
  return sum;
}

static double bound_of_slice(const cueig_schedule *s, int64_t slice) {
  double largest = 0;
  for (int64_t pulse = 0; pulse < s->experiment->pulses; pulse++) {
    const double bound = weigh_row(s, pulse * s->experiment->slices + slice, s->system->radii);
    if (bound > largest) largest = bound;
  }
  return largest + damping_of_slice(s);
}

// A slice must get the same pace whenever it is asked, and inlined copies might round differently.
static __attribute__((noinline)) pace pace_by_series(const cueig_schedule *s, int64_t slice) {
  const double bound = bound_of_slice(s, slice), damping = damping_of_slice(s);
  pace p = {ceil(fmax(fmax(bound / s->reach, sqrt(bound / DAMPED_REACH) * sqrt(damping)), 1)), 0,
            bound};
  for (int leap = 32; leap > 0; leap /= 2) {
    if (p.rung + leap < CUEIG_RUNGS && s->rungs[p.rung + leap - 1] < bound / p.steps)
      p.rung += leap;
  }
  return p;
}

static pace pace_of(const cueig_schedule *s, int64_t slice) {
  return s->takes_whole_slices ? (pace){1, 0} : pace_by_series(s, slice);
}

int64_t cueig_schedule_first_bad_row(const cueig_schedule *s) {
  for (int64_t row = 0; row < s->experiment->pulses * s->experiment->slices; row++) {
    const double norm = weigh_row(s, row, s->system->radii) + weigh_row(s, row, s->system->centres);
    if (!isfinite(norm + damping_of_slice(s))) return row;
  }
  return -1;
}

static cueig_status survey(cueig_schedule *s, cueig_meter meter, cueig_error *error) {
  for (int rung = 0; rung < CUEIG_RUNGS; rung++)
    s->rungs[rung] = exp2(LOWEST_OCTAVE + (double)rung / RUNGS_PER_OCTAVE);
  const bool is_short = s->is_gradient && s->system->length >= SHORT_STEP_LENGTH;
  s->reach = is_short ? SHORT_REACH : s->rungs[CUEIG_RUNGS - 1];
  for (int64_t slice = 0; slice < s->experiment->slices; slice++) {
    if (slice % HEARING_PERIOD == 0) CUEIG_TRY(cueig_meter_report(meter, 0, error));
    const pace p = pace_by_series(s, slice);
    if (p.bound > s->largest) {
      s->largest = p.bound;
      s->largest_slice = slice;
    }
    if (!s->degrees[p.rung]) make_series(s, p.rung);
    s->steps += p.steps;
    s->terms += p.steps * s->degrees[p.rung];
    s->depth = (int)cueig_max(s->depth, s->degrees[p.rung]);
  }
  return CUEIG_OK;
}

cueig_status cueig_schedule_survey(cueig_schedule *s, cueig_meter meter, cueig_error *error) {
  const uint16_t precision = cueig_widen_precision();
  const cueig_status status = survey(s, meter, error);
  cueig_restore_precision(precision);
  return status;
}

int cueig_schedule_squarings(const cueig_schedule *s) {
  return s->largest > 0.25 ? (int)ceil(log2(s->largest)) + 2 : 0;
}

void cueig_schedule_whole_slices(cueig_schedule *s) {
  s->takes_whole_slices = true;
  s->squarings = cueig_schedule_squarings(s);
  s->steps = s->terms = (double)s->experiment->slices;
  s->depth = 1;
}

// ---- Steps ----

int64_t cueig_schedule_list(const cueig_schedule *s, cueig_cursor *cursor, int64_t first,
                            int64_t count, cueig_time_step *steps) {
  int64_t start = cursor->start, slice = cursor->slice, samples = 0;
  while (start > first) start -= (int64_t)pace_of(s, --slice).steps;
  for (int64_t step = first; step < first + count;) {
    const pace p = pace_of(s, slice);
    const int64_t end = start + (int64_t)p.steps;
    const double scale =
        s->takes_whole_slices ? ldexp(1, s->squarings) : p.steps * s->rungs[p.rung];
    const bool is_sampled = cueig_is_sampled(slice, s->experiment->slices, s->every);
    for (; step < cueig_min(end, first + count); step++) {
      steps[step - first] = (cueig_time_step){
          slice, s->experiment->dt / scale, s->degrees[p.rung], p.rung * CUEIG_RUNG_WEIGHTS,
          .sample = is_sampled && step + 1 == end ? (int32_t)samples++ : -1};
    }
    *cursor = (cueig_cursor){slice++, start};
    start = end;
  }
  return samples;
}
