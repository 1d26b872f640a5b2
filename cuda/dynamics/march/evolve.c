// A trajectory: each group of lanes is marched through its windows, and each window's samples are
// observed where they lie.
#include "dynamics/march/passes.h"
#include "dynamics/march/run.h"

static int64_t sample_count(const cueig_run *run) {
  const int64_t slices = run->experiment->slices;
  return slices == 0 ? 1 : 2 + (slices - 1) / run->trajectory->every;
}

// The number of a lane's pulse and state, by which the results are laid out.
static int64_t place_of(const cueig_run *run, cueig_strand s) {
  return s.pulse * run->experiment->state_count + s.state;
}

static void add_state(const cueig_system *system, cueig_number *to, cueig_number weight,
                      const double *held) {
  const int64_t n = system->n;
  for (int64_t i = 0; !system->is_open && i < n; i++)
    to[i] = (cueig_number){held[2 * i], held[2 * i + 1]};
  for (int64_t j = 0; system->is_open && j < n; j++) {
    for (int64_t i = 0; i < n; i++)
      cueig_add_weighted(&to[i + j * n], weight, cueig_density_entry(held, n, i, j));
  }
}

// Gives the caller `count` samples of each lane. In `results` a state has `room` samples.
static void keep(cueig_run *run, cueig_number *results, int64_t room, const double *samples,
                 int64_t first, int64_t count) {
  const cueig_system *system = run->course.system;
  const int64_t lanes = run->window.lanes, size = cueig_state_size(system);
  const double *x = results ? cueig_run_fetch(run, samples, count * lanes * system->length) : NULL;
  for (int64_t lane = 0; x && lane < lanes; lane++) {
    const cueig_strand s = cueig_run_strand(run, lane);
    cueig_number *to = results + (place_of(run, s) * room + first) * size;
    if (s.state_part == 0) memset(to, 0, (size_t)(count * size) * sizeof *to);
    for (int64_t i = 0; i < count; i++)
      add_state(system, to + i * size, s.weight, x + (i * lanes + lane) * system->length);
  }
}

// Hands over samples [from, end) of the `count` whose partial sums these are. The first of all is
// `first`.
static void add_sums(const cueig_run *run, const cueig_number *sums, int64_t first, int64_t count,
                     int64_t from, int64_t end) {
  const int64_t lanes = run->window.lanes, chunks = cueig_observed_chunks(run->course.system->n);
  const int64_t width = run->trajectory->observable_count;
  for (int64_t lane = 0; lane < lanes; lane++) {
    const cueig_strand s = cueig_run_strand(run, lane);
    cueig_number *to = run->trajectory->observed;
    to += (place_of(run, s) * sample_count(run) + first + from) * width;
    if (s.state_part == 0) memset(to, 0, (size_t)((end - from) * width) * sizeof *to);
    for (int64_t i = from; i < end; i++) {
      for (int64_t b = 0; b < width; b++, to++) {
        const cueig_number *partial = sums + ((b * count + i) * lanes + lane) * chunks;
        for (int64_t c = 0; c < chunks; c++) cueig_add_weighted(to, s.weight, partial[c]);
      }
    }
  }
}

static void observe(cueig_run *run, const double *samples, int64_t first, int64_t count) {
  const cueig_system *system = run->course.system;
  const cueig_trajectory *t = run->trajectory;
  const int64_t lanes = run->window.lanes, chunks = cueig_observed_chunks(system->n);
  const int64_t width = t->observable_count, each = count * lanes * chunks;
  if (width == 0) return;
  for (int64_t b = 0; b < width; b++) {
    const cueig_observe_args args = {
        run->observables[b], system->is_open, samples,
        system->length,      count * lanes,   .sums = run->sums + b * each};
    cueig_observe(
        &run->course.algebra, args,
        (double)args.count * cueig_time_to_observe(t->observables[b], &run->course.rates));
  }
  const cueig_number *sums =
      (const cueig_number *)cueig_run_fetch(run, run->sums, 2 * width * each);
  for (int64_t i = 0; sums && i < count; i += TRANSPOSED_SAMPLES)
    add_sums(run, sums, first, count, i, cueig_min(i + TRANSPOSED_SAMPLES, count));
}

static void record(cueig_run *run, const double *samples, int64_t first, int64_t count) {
  if (count == 0) return;
  observe(run, samples, first, count);
  keep(run, run->trajectory->states, sample_count(run), samples, first, count);
}

static void restore_phase(const cueig_run *run, int64_t pulse) {
  const cueig_experiment *e = run->experiment;
  const cueig_trajectory *t = run->trajectory;
  const int64_t n = run->course.system->n, first = pulse * e->state_count;
  cueig_number *kept = t->states, *finals = t->finals;
  cueig_phase phase = {0};
  for (int64_t slice = 0, sample = 1; slice < e->slices; slice++) {
    cueig_phase_advance(&phase, run, pulse, slice);
    if (!kept || !cueig_is_sampled(slice, e->slices, t->every)) continue;
    for (int64_t place = first; place < first + e->state_count; place++)
      cueig_phase_apply(phase, kept + (place * sample_count(run) + sample) * n, n);
    sample++;
  }
  cueig_phase_apply(phase, finals + first * n, e->state_count * n);
}

void cueig_run_evolve(cueig_run *run) {
  const int64_t pulses = run->experiment->pulses;
  run->total = (double)pulses * (double)run->strands * (double)run->steps;
  while (cueig_run_next_group(run)) {
    record(run, run->states, 0, 1);
    for (int64_t window = 0, sample = 1;
         window * run->extent.steps < run->steps && cueig_run_is_sound(run); window++) {
      cueig_run_open_window(run, window);
      cueig_run_march(run, CUEIG_FORWARD, run->states, NULL);
      record(run, run->samples, sample, run->window_samples);
      sample += run->window_samples;
    }
    keep(run, run->trajectory->finals, 1, run->states, 0, 1);
  }
  if (run->course.system->is_open || !cueig_run_is_sound(run)) return;
  for (int64_t pulse = 0; pulse < pulses; pulse++) restore_phase(run, pulse);
}
