// Choosing a call's stepper, and cutting its work to fit.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/budget.h"
#include "base/platform.h"
#include "dynamics/march/passes.h"
#include "dynamics/march/run.h"
#include "dynamics/march/table.h"
#include "operator/action.h"

// More steps than so many beyond one for each slice, a billion radians, are taken for a mistake.
#define MOST_EXTRA_STEPS 0x1p26

enum { STEPPERS = 5 };
static const cueig_stepper *const steppers[STEPPERS] = {
    &cueig_on_cores, &cueig_in_registers, &cueig_by_exponentials, &cueig_by_tuned_products,
    &cueig_by_products};

// ---- Strands ----

static bool are_hermitian(const cueig_number *a, int64_t n, int64_t count) {
  for (; count > 0; count--, a += n * n) {
    for (int64_t j = 0; j < n; j++) {
      for (int64_t i = j; i < n; i++) {
        const cueig_number x = a[i + j * n], y = a[j + i * n];
        if (x.re != y.re || x.im != -y.im) return false;
      }
    }
  }
  return true;
}

void cueig_run_count(cueig_run *run) {
  const cueig_system *system = run->course.system;
  const int64_t states = run->experiment->state_count, targets = states * run->aim.target_sets;
  const bool is_open = system->is_open;
  run->state_parts = is_open && !are_hermitian(run->experiment->states, system->n, states) ? 2 : 1;
  run->target_parts =
      run->trajectory || (is_open && are_hermitian(run->aim.targets, system->n, targets)) ? 1 : 2;
  run->strands = states * run->state_parts * run->target_parts;
}

// ---- Arrays ----

static double *take_doubles(cueig_arena *arena, int64_t count) {
  return cueig_take(arena, count, sizeof(double));
}

// These two return the most doubles that are fetched at once.

static int64_t lay_out_evolution(cueig_run *run, cueig_arena *there, cueig_arena *host) {
  const cueig_trajectory *t = run->trajectory;
  const cueig_system *system = run->course.system;
  const int64_t every = run->course.schedule.every;
  const int64_t samples = every ? cueig_min(run->extent.steps, run->extent.steps / every + 2) : 0;
  const int64_t vectors = samples * run->extent.lanes;
  const int64_t sums = t->observable_count ? vectors * cueig_observed_chunks(system->n) : 0;
  run->samples = take_doubles(there, vectors * system->length);
  run->sums = cueig_take(there, sums * t->observable_count, sizeof *run->sums);
  run->observables = cueig_take(host, t->observable_count, sizeof *run->observables);
  for (int64_t b = 0; b < t->observable_count; b++) {
    const cueig_terms terms = cueig_operator_terms(t->observables[b]);
    const cueig_terms sent = cueig_terms_send(&run->course.algebra, there, &terms);
    if (run->observables) run->observables[b] = sent;
  }
  return cueig_max(2 * sums * t->observable_count, t->states ? vectors * system->length : 0);
}

static int64_t lay_out_gradient(cueig_run *run, cueig_arena *there) {
  const cueig_system *system = run->course.system;
  const cueig_extent e = run->extent;
  const int64_t all = e.lanes * system->length, slopes = e.steps * e.lanes * system->operators;
  const int64_t terms = e.steps * run->course.schedule.depth * all;
  run->adjoints = take_doubles(there, all);
  run->checkpoints =
      take_doubles(there, all * (system->is_open ? cueig_ceil_div(run->steps, e.steps) : 1));
  run->forward_terms = take_doubles(there, terms);
  run->adjoint_terms = take_doubles(there, terms);
  run->slopes = take_doubles(there, slopes);
  return slopes;
}

// On the CPU the two arenas are one.
static void lay_out(cueig_run *run, cueig_arena *there, cueig_arena *host) {
  const cueig_system *system = run->course.system;
  const cueig_extent e = run->extent;
  const int64_t all = e.lanes * system->length;
  run->stepper->lay_out(&run->course, there,
                        (cueig_extent){e.lanes, e.pulses, cueig_min(e.steps, run->stage)});
  run->states = take_doubles(there, all);
  const int64_t fetched =
      run->trajectory ? lay_out_evolution(run, there, host) : lay_out_gradient(run, there);
  run->window_steps = cueig_take(host, e.steps, sizeof *run->window_steps);
  run->coefficients = take_doubles(host, e.steps * e.pulses * (system->operators + 1));
  if (host == there) return;
  run->inbox = take_doubles(host, cueig_max(all, fetched));
  run->outbox = take_doubles(host, all);
}

// What the limit counts: the arrays where the work runs, and on the CPU the tables it reads.
static int64_t bytes_needed(cueig_run *run) {
  const cueig_system *system = run->course.system;
  cueig_arena there = {0}, host = {0};
  lay_out(run, &there, run->course.algebra.gpu ? &host : &there);
  if (run->course.algebra.gpu || !run->stepper->needs_table) return there.used;
  return there.used +
         (run->trajectory ? 1 : 2) * cueig_rows_bytes(system->tables[0].entries, system->length);
}

// ---- Cutting ----

double cueig_time_to_observe(const cueig_operator *b, const cueig_rates *rates) {
  const cueig_terms terms = cueig_operator_terms(b);
  return (double)terms.n * cueig_terms_cost(&terms) * rates->walked;
}

// An open system cannot be run backwards. Its gradient keeps a checkpoint for each window, and two
// vectors for each term within one: this many steps make their sum least.
static int64_t shortest_window(const cueig_run *run) {
  if (run->trajectory || !run->course.system->is_open || run->steps == 0) return 1;
  return (int64_t)ceil(sqrt((double)run->steps / (2.0 * run->course.schedule.depth)));
}

static int64_t steps_in_stage(const cueig_run *run) {
  const cueig_course *course = &run->course;
  const cueig_gpu *gpu = course->algebra.gpu;
  const cueig_extent e = run->extent;
  double step = run->stepper->nanoseconds(course, e.lanes, e.pulses) / fmax((double)run->steps, 1);
  for (int64_t b = 0; run->trajectory && b < run->trajectory->observable_count; b++) {
    step += cueig_time_to_observe(run->trajectory->observables[b], &course->rates) *
            (double)e.lanes / (double)course->schedule.every;
  }
  if (gpu && gpu->card.double_slowdown > FAST_CARD_SLOWDOWN) step *= SLOW_CARD;
  if (!gpu) step *= fmax((double)cueig_min(e.lanes, NOMINAL_CORES) / cueig_cores(), 1);
  return (int64_t)fmax(fmin(STAGE_NS / fmax(step, 1), LONGEST_WINDOW), 1);
}

static cueig_extent widest_extent(const cueig_run *run, const cueig_stepper *stepper) {
  const int64_t most = run->course.algebra.gpu ? LANES_ON_GPU : LANES_ON_CPU;
  const int64_t pulses = stepper->takes_one_pulse ? 1 : cueig_max(most / run->strands, 1);
  const int64_t taken = cueig_min(pulses, run->experiment->pulses);
  return (cueig_extent){cueig_min(taken * run->strands, most), taken};
}

// Gives the lanes the longest window that fits the budget. False if they should be fewer.
static bool fit_window(cueig_run *run, int64_t budget) {
  const int64_t shortest = shortest_window(run);
  cueig_extent *e = &run->extent;
  run->stage = steps_in_stage(run);
  e->steps = cueig_min(run->trajectory ? run->stage : LONGEST_WINDOW, run->steps);
  e->steps = cueig_max(e->steps, shortest);
  const int64_t decent = cueig_min(e->steps, DECENT_WINDOW);
  for (; bytes_needed(run) > budget; e->steps = cueig_max(e->steps * 7 / 8, shortest)) {
    if (e->steps == shortest) return false;
  }
  return e->steps >= decent && (run->stage > 1 || run->steps <= 1 || e->pulses == 1);
}

static void cut(cueig_run *run, int64_t budget) {
  cueig_extent *e = &run->extent;
  *e = widest_extent(run, run->stepper);
  while (!fit_window(run, budget) && e->lanes > 1) {
    e->lanes = e->pulses > 1 ? cueig_ceil_div(e->pulses, 2) * run->strands : (e->lanes + 1) / 2;
    e->pulses = cueig_ceil_div(e->pulses, 2);
  }
}

// ---- Choosing ----

static double time_of(const cueig_run *run, const cueig_stepper *stepper, bool has_tables) {
  const cueig_schedule *s = &run->course.schedule;
  const bool is_absurd = s->steps - (double)run->experiment->slices > MOST_EXTRA_STEPS;
  if ((stepper->needs_table && !has_tables) || (is_absurd && !stepper->takes_whole_slices))
    return INFINITY;
  const cueig_extent e = widest_extent(run, stepper);
  const double groups = (double)run->experiment->pulses * (double)run->strands / (double)e.lanes;
  return groups * stepper->nanoseconds(&run->course, e.lanes, e.pulses);
}

// Takes up a stepper, and stores the least bytes with which it could do the call.
static cueig_status adopt(cueig_run *run, const cueig_stepper *stepper, int64_t *least) {
  cueig_course *course = &run->course;
  const int64_t bytes = stepper->state_bytes(course->system);
  free(course->state);
  course->state = calloc(1, (size_t)bytes);
  if (!course->state) return cueig_fail_memory(course->algebra.error, "on the host", bytes, 0);
  if (stepper->takes_whole_slices) cueig_schedule_whole_slices(&course->schedule);
  run->stepper = stepper;
  run->steps = (int64_t)course->schedule.steps;
  run->extent = (cueig_extent){1, 1, shortest_window(run)};
  run->stage = steps_in_stage(run);
  *least = bytes_needed(run);
  return CUEIG_OK;
}

static cueig_status refuse_steps(const cueig_run *run) {
  const cueig_schedule *s = &run->course.schedule;
  const double damping = run->course.system->damping * fabs(run->experiment->dt);
  cueig_error *error = run->course.algebra.error;
  cueig_describe(error, CUEIG_ERROR_OPTION,
                 "the pulse would take %.2g steps, as %s times dt reaches %.2g in slice %" PRId64
                 ": check the units, or use a rotating frame",
                 s->steps, 2 * damping > s->largest ? "the rate of decay" : "|H|", s->largest,
                 s->largest_slice);
  error->row = s->largest_slice;
  return CUEIG_ERROR_OPTION;
}

// Adopts the quickest stepper that the limit allows.
static cueig_status choose(cueig_run *run, int64_t *least) {
  cueig_course *course = &run->course;
  cueig_system *system = course->system;
  const int64_t limit = run->options->memory_limit;
  const bool wants_tables =
      system->entries <= TABLE_ENTRIES &&
      cueig_budget_allows(limit, cueig_table_bytes((int64_t)system->entries / 4));
  if (wants_tables)
    CUEIG_TRY(cueig_system_tabulate(system, run->trajectory ? 1 : 2, cueig_meter_of(run->options),
                                    course->algebra.error));
  CUEIG_TRY(cueig_system_tune(system, course->algebra.gpu ? CUEIG_BACKEND_GPU : CUEIG_BACKEND_CPU,
                              course->algebra.error));
  double times[STEPPERS];
  for (int i = 0; i < STEPPERS; i++)
    times[i] = time_of(run, steppers[i], wants_tables && !system->is_past_tables);

  const cueig_schedule surveyed = course->schedule;
  for (int64_t leanest = INT64_MAX;; leanest = cueig_min(leanest, *least)) {
    int best = 0;
    for (int i = 1; i < STEPPERS; i++) best = times[i] < times[best] ? i : best;
    if (isinf(times[best]))
      return run->stepper ? cueig_budget_check(limit, leanest, course->algebra.error)
                          : refuse_steps(run);
    times[best] = INFINITY;
    course->schedule = surveyed;
    CUEIG_TRY(adopt(run, steppers[best], least));
    if (cueig_budget_allows(limit, *least)) return CUEIG_OK;
  }
}

static cueig_status prepare(cueig_run *run) {
  cueig_course *course = &run->course;
  cueig_gpu *gpu = course->algebra.gpu;
  cueig_error *error = course->algebra.error;
  const int64_t limit = run->options->memory_limit;
  int64_t least;
  course->rates = gpu ? (cueig_rates)RATES_ON_GPU : (cueig_rates)RATES_ON_CPU;
  CUEIG_TRY(choose(run, &least));
  const int64_t wanted =
      cueig_budget_within(limit, least + (gpu ? AMPLE_BYTES_ON_GPU : AMPLE_BYTES_ON_CPU));
  cut(run, wanted);
  const int64_t bytes = bytes_needed(run);
  const int64_t affordable = gpu ? cueig_gpu_affordable(gpu, bytes) : cueig_budget_on_host(bytes);
  if (affordable < bytes) cut(run, affordable);

  cueig_arena there = {0}, host = {0};
  lay_out(run, &there, gpu ? &host : &there);
  if (gpu) {
    CUEIG_TRY(cueig_room_reserve(run->staging, 0, host.used, error));
    there = (cueig_arena){cueig_gpu_reserve(gpu, limit, there.used)};
    host = (cueig_arena){run->staging->start};
    CUEIG_TRY(gpu->status);
  } else {
    CUEIG_TRY(cueig_room_reserve(run->workspace, limit, there.used, error));
    there = (cueig_arena){run->workspace->start};
  }
  lay_out(run, &there, gpu ? &host : &there);
  return *course->algebra.status;
}

void cueig_run_prepare(cueig_run *run) {
  if (cueig_run_is_sound(run)) *run->course.algebra.status = prepare(run);
}
