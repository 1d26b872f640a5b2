// The gradient of an overlap, which is that of the series as they are summed.
//
// The states go forward to the end, and the targets come back, a window at a time. In each window
// both leave their terms, whose products give the slopes. A window's first states come from a
// checkpoint if the system is open, and otherwise by undoing its steps. The last window leaves its
// terms on the way out, so a pulse that fits in one is marched only twice.
#include "dynamics/march/passes.h"
#include "dynamics/march/run.h"

static void add_slopes(cueig_run *run) {
  const cueig_march *w = &run->window;
  const int64_t operators = w->owners - 1, each = w->lanes * operators;
  for (int64_t first = 0; first < w->count && cueig_run_is_sound(run); first += run->stage) {
    const cueig_march stage = cueig_run_stage(run, first, run->adjoint_terms);
    run->stepper->contract(&run->course, &stage, run->forward_terms + cueig_term_at(w, first, 0, 0),
                           run->slopes + first * each);
    cueig_run_report(run, &stage);
  }
  const double *slopes = cueig_run_fetch(run, run->slopes, w->count * each);
  for (int64_t lane = 0; slopes && lane < w->lanes; lane++) {
    const cueig_strand s = cueig_run_strand(run, lane);
    for (int64_t step = 0; step < w->count; step++) {
      const int64_t row = s.pulse * run->experiment->slices + w->steps[step].slice;
      for (int64_t k = 0; k < operators; k++) {
        const double slope = slopes[step * each + lane * operators + k] * w->steps[step].factor;
        cueig_add_weighted(&run->aim.gradient[row * operators + k], s.weight,
                           (cueig_number){slope});
      }
    }
  }
}

static void differentiate_group(cueig_run *run, int64_t windows) {
  const cueig_algebra *algebra = &run->course.algebra;
  const bool is_open = run->course.system->is_open;
  const int64_t all = run->window.lanes * run->window.length, last = windows - 1;
  const int64_t stride = is_open ? all : 0;
  for (int64_t window = 0; window < windows && cueig_run_is_sound(run); window++) {
    cueig_run_open_window(run, window);
    cueig_set(algebra, run->checkpoints + window * stride, 1, run->states, all);
    cueig_run_march(run, CUEIG_FORWARD, run->states, window == last ? run->forward_terms : NULL);
  }
  cueig_run_load_targets(run, run->adjoints);
  for (int64_t window = last; window >= 0 && cueig_run_is_sound(run); window--) {
    if (window < last) {
      cueig_run_open_window(run, window);
      if (!is_open) cueig_run_march(run, CUEIG_BACKWARD, run->checkpoints, NULL);
      cueig_set(algebra, run->states, 1, run->checkpoints + window * stride, all);
      cueig_run_march(run, CUEIG_FORWARD, run->states, run->forward_terms);
    }
    cueig_run_march(run, CUEIG_ADJOINT, run->adjoints, run->adjoint_terms);
    add_slopes(run);
  }
}

// The overlap is exp(-i phase) times what was marched, and the phase has the slopes dt centre.
static void restore_phase(const cueig_run *run, int64_t pulse) {
  const cueig_system *system = run->course.system;
  const int64_t slices = run->experiment->slices, operators = system->operators;
  cueig_number *overlap = &run->aim.overlaps[pulse];
  cueig_phase phase = {0};
  for (int64_t slice = 0; slice < slices; slice++) {
    cueig_number *row = run->aim.gradient + (pulse * slices + slice) * operators;
    cueig_phase_advance(&phase, run, pulse, slice);
    for (int64_t k = 0; k < operators; k++)
      cueig_add_weighted(&row[k], (cueig_number){0, -run->experiment->dt * system->centres[k]},
                         *overlap);
  }
  cueig_phase_apply(phase, overlap, 1);
  if (slices > 0)
    cueig_phase_apply(phase, run->aim.gradient + pulse * slices * operators, slices * operators);
}

void cueig_run_gradient(cueig_run *run) {
  const cueig_system *system = run->course.system;
  const int64_t pulses = run->experiment->pulses;
  const int64_t slopes = pulses * run->experiment->slices * system->operators;
  const int64_t windows = cueig_ceil_div(run->steps, run->extent.steps);
  const int64_t again = cueig_max(windows - 1, 0) * run->extent.steps * (system->is_open ? 1 : 2);
  run->total = (double)pulses * (double)run->strands * (double)(3 * run->steps + again);
  memset(run->aim.overlaps, 0, (size_t)pulses * sizeof(cueig_number));
  if (slopes > 0) memset(run->aim.gradient, 0, (size_t)slopes * sizeof(cueig_number));
  while (cueig_run_next_group(run)) differentiate_group(run, windows);
  if (system->is_open || !cueig_run_is_sound(run)) return;
  for (int64_t pulse = 0; pulse < pulses; pulse++) restore_phase(run, pulse);
}
