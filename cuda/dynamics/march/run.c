#include "dynamics/march/run.h"

#include <math.h>

#include "cpu/simd.h"

// ---- Lanes ----

cueig_strand cueig_run_strand(const cueig_run *run, int64_t lane) {
  static const cueig_number powers_of_i[] = {{1, 0}, {0, 1}, {-1, 0}};
  const int64_t each = run->window.lanes / run->window.pulses;
  const int64_t strand = run->first_strand + lane % each, part = strand / run->target_parts;
  cueig_strand s = {run->first_pulse + lane / each, part / run->state_parts,
                    (int)(part % run->state_parts), (int)(strand % run->target_parts)};
  s.weight = powers_of_i[s.state_part + s.target_part];
  return s;
}

// Writes what holds z x, or for a matrix its Hermitian part. So x is the sum of what z = 1 gives
// and i times what z = -i gives, and t' x is that of the products with z = 1 and i times z = i.
static void hold(const cueig_system *system, double *to, const cueig_number *x, cueig_number z) {
  const int64_t n = system->n;
  for (int64_t i = 0; !system->is_open && i < n; i++)
    ((cueig_number *)to)[i] = cueig_number_times(z, x[i]);
  for (int64_t j = 0; system->is_open && j < n; j++) {
    for (int64_t i = 0; i < n; i++) {
      const cueig_number here = cueig_number_times(z, x[i + j * n]);
      const cueig_number there = cueig_number_times(z, x[j + i * n]);
      to[i + j * n] = (here.re / 2 + there.re / 2) + (here.im / 2 - there.im / 2);
    }
  }
}

static cueig_view doubles_at(const void *array, int64_t count) {
  return cueig_matrix(array, cueig_scalar_of(CUEIG_FLOAT64), count, 1);
}

// Where the host writes what is meant for `lanes`.
static double *draft_of(const cueig_run *run, double *lanes) {
  return run->course.algebra.gpu ? run->outbox : lanes;
}

static void deliver(const cueig_run *run, double *lanes) {
  const cueig_view to = doubles_at(lanes, run->window.lanes * run->window.length);
  if (run->course.algebra.gpu) cueig_upload(&run->course.algebra, to, run->outbox);
}

const double *cueig_run_fetch(cueig_run *run, const void *array, int64_t doubles) {
  if (run->course.algebra.gpu) {
    cueig_download(&run->course.algebra, run->inbox, doubles_at(array, doubles));
    array = run->inbox;
  }
  return cueig_run_is_sound(run) ? array : NULL;
}

static void load_states(cueig_run *run) {
  const cueig_system *system = run->course.system;
  const cueig_number *states = run->experiment->states;
  for (int64_t lane = 0; lane < run->window.lanes; lane++) {
    const cueig_strand s = cueig_run_strand(run, lane);
    hold(system, draft_of(run, run->states) + lane * system->length,
         states + s.state * cueig_state_size(system), (cueig_number){!s.state_part, -s.state_part});
  }
  deliver(run, run->states);
}

void cueig_run_load_targets(cueig_run *run, double *lanes) {
  const cueig_system *system = run->course.system;
  const int64_t length = system->length, count = run->window.lanes;
  const double *x = cueig_run_fetch(run, run->states, count * length);
  if (!x) return;
  for (int64_t lane = 0; lane < count; lane++) {
    const cueig_strand s = cueig_run_strand(run, lane);
    const int64_t target = s.pulse % run->aim.target_sets * run->experiment->state_count + s.state;
    double *y = draft_of(run, lanes) + lane * length;
    hold(system, y, run->aim.targets + target * cueig_state_size(system),
         (cueig_number){!s.target_part, s.target_part});
    const double overlap = cueig_cpu_kernels()->dot(length, y, x + lane * length);
    cueig_add_weighted(&run->aim.overlaps[s.pulse], s.weight, (cueig_number){overlap});
  }
  deliver(run, lanes);
}

bool cueig_run_next_group(cueig_run *run) {
  const cueig_course *course = &run->course;
  cueig_march *w = &run->window;
  if (w->lanes > 0) run->first_strand += w->lanes / w->pulses;
  if (run->first_strand == run->strands) {
    run->first_strand = 0;
    run->first_pulse += w->pulses;
  }
  const int64_t pulses = cueig_min(run->extent.pulses, run->experiment->pulses - run->first_pulse);
  if (pulses == 0 || !cueig_run_is_sound(run)) return false;
  const int64_t strands = cueig_min(run->extent.lanes, run->strands - run->first_strand);
  *w = (cueig_march){.length = course->system->length,
                     .lanes = pulses * strands,
                     .pulses = pulses,
                     .owners = course->system->operators + 1,
                     .depth = course->schedule.depth,
                     .steps = run->window_steps,
                     .coefficients = run->coefficients,
                     .weights = course->schedule.weights,
                     .samples = run->samples};
  run->cursor = (cueig_cursor){0};
  load_states(run);
  return true;
}

// ---- Windows ----

void cueig_run_open_window(cueig_run *run, int64_t window) {
  cueig_march *w = &run->window;
  const int64_t first = window * run->extent.steps, operators = w->owners - 1;
  w->count = cueig_min(run->extent.steps, run->steps - first);
  run->window_samples =
      cueig_schedule_list(&run->course.schedule, &run->cursor, first, w->count, run->window_steps);
  double *to = run->coefficients;
  for (const cueig_time_step *step = w->steps; step < w->steps + w->count; step++) {
    for (int64_t pulse = run->first_pulse; pulse < run->first_pulse + w->pulses; pulse++) {
      const double *c =
          run->experiment->c + (pulse * run->experiment->slices + step->slice) * operators;
      for (int64_t k = 0; k < operators; k++) *to++ = c[k] * step->factor;
      *to++ = step->factor;
    }
  }
}

cueig_march cueig_run_stage(const cueig_run *run, int64_t first, double *terms) {
  cueig_march m = run->window;
  m.count = cueig_min(run->stage, m.count - first);
  m.steps += first;
  m.coefficients += first * m.pulses * m.owners;
  m.terms = terms ? terms + cueig_term_at(&m, first, 0, 0) : NULL;
  return m;
}

void cueig_run_report(cueig_run *run, const cueig_march *stage) {
  const cueig_algebra *algebra = &run->course.algebra;
  const cueig_meter meter = cueig_meter_of(run->options);
  run->done += (double)(stage->count * stage->lanes);
  const double fraction = 0.999 * fmin(run->done / run->total, 1);
  if (algebra->gpu) {
    (void)cueig_gpu_report(algebra->gpu, meter, fraction);
  } else if (!*algebra->status) {
    *algebra->status = cueig_meter_report(meter, fraction, algebra->error);
  }
}

void cueig_run_march(cueig_run *run, cueig_heading heading, double *lanes, double *terms) {
  const int64_t stages = cueig_ceil_div(run->window.count, run->stage);
  for (int64_t done = 0; done < stages && cueig_run_is_sound(run); done++) {
    const int64_t stage = heading == CUEIG_FORWARD ? done : stages - 1 - done;
    cueig_march m = cueig_run_stage(run, stage * run->stage, terms);
    m.heading = heading;
    m.states = lanes;
    run->stepper->march(&run->course, &m);
    cueig_run_report(run, &m);
  }
}

// ---- The phase ----

void cueig_phase_advance(cueig_phase *phase, const cueig_run *run, int64_t pulse, int64_t slice) {
  const cueig_system *system = run->course.system;
  const double *c =
      run->experiment->c + (pulse * run->experiment->slices + slice) * system->operators;
  double turn = 0;
  for (int64_t k = 0; k < system->operators; k++)
    turn += c[k] * run->experiment->dt * system->centres[k];
  const double sum = phase->angle + turn, taken = sum - phase->angle;
  phase->rest += (phase->angle - (sum - taken)) + (turn - taken);
  phase->angle = sum;
}

void cueig_phase_apply(cueig_phase phase, cueig_number *x, int64_t count) {
  const cueig_number z = cueig_number_times((cueig_number){cos(phase.angle), -sin(phase.angle)},
                                            (cueig_number){cos(phase.rest), -sin(phase.rest)});
  for (int64_t i = 0; i < count; i++) x[i] = cueig_number_times(z, x[i]);
}
