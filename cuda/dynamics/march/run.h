// One call on trajectories: its stepper, its arrays, and the moves that evolve.c and gradient.c
// make.
//
// A pulse has a lane for each strand: a part of a state, and for a gradient also a part of its
// target. A Hermitian matrix or a state vector has one part, and other matrices and the target of a
// vector have two. Lanes go in groups, and a group's steps in windows, both as memory allows. A
// window is marched in stages, between which progress is reported.
#ifndef CUEIG_DYNAMICS_MARCH_RUN_H
#define CUEIG_DYNAMICS_MARCH_RUN_H

#include "base/meter.h"
#include "dynamics/march/stepper.h"

// What a gradient has in place of a trajectory.
typedef struct cueig_aim {
  const cueig_number *targets;
  int64_t target_sets;
  cueig_number *overlaps, *gradient;
} cueig_aim;

// A lane of the group at hand. Its results count `weight` times.
typedef struct cueig_strand {
  int64_t pulse, state;
  int state_part, target_part;
  cueig_number weight;
} cueig_strand;

typedef struct cueig_run {
  // The checked call. The schedule has been surveyed.
  cueig_course course;
  const cueig_experiment *experiment;
  const cueig_trajectory *trajectory;  // or NULL
  cueig_aim aim;
  const cueig_options *options;
  cueig_room *workspace, *staging;

  // By cueig_run_prepare.
  const cueig_stepper *stepper;
  int state_parts, target_parts;
  int64_t strands, steps, stage;
  cueig_extent extent;

  // Where the algebra runs.
  double *states, *samples;
  cueig_number *sums;
  double *adjoints, *checkpoints, *forward_terms, *adjoint_terms, *slopes;

  // On the host.
  cueig_terms *observables;  // as they were sent
  cueig_time_step *window_steps;
  double *coefficients;
  double *inbox, *outbox;  // for a GPU

  int64_t first_pulse, first_strand;  // of the group
  cueig_march window;                 // its lanes, and the steps at hand
  int64_t window_samples;
  cueig_cursor cursor;
  double done, total;  // steps of lanes, for progress
} cueig_run;

// The elements of a state, as the caller has it.
static inline int64_t cueig_state_size(const cueig_system *system) {
  return system->is_open ? system->length : system->n;
}

static inline bool cueig_run_is_sound(const cueig_run *run) { return !*run->course.algebra.status; }

// ---- prepare.c ----

// Counts the strands. It needs no algebra.
void cueig_run_count(cueig_run *run);

// Chooses the stepper, and takes the memory. Free course.state afterwards, even on failure.
void cueig_run_prepare(cueig_run *run);

// The time of one observable on one state.
double cueig_time_to_observe(const cueig_operator *b, const cueig_rates *rates);

// ---- run.c ----

// Moves to the next group, and loads its states. False after the last, or a failure.
bool cueig_run_next_group(cueig_run *run);

cueig_strand cueig_run_strand(const cueig_run *run, int64_t lane);

// Fills `lanes` with the group's targets, and adds their overlaps with the states to the call's.
void cueig_run_load_targets(cueig_run *run, double *lanes);

// Lists the steps of a window, and their coefficients.
void cueig_run_open_window(cueig_run *run, int64_t window);

// The part of the window that begins with one of its steps, and is at most a stage long.
cueig_march cueig_run_stage(const cueig_run *run, int64_t first, double *terms);

// Takes `lanes` through the window. `terms` may be NULL.
void cueig_run_march(cueig_run *run, cueig_heading heading, double *lanes, double *terms);

// Counts a stage as done, and hears of a cancellation.
void cueig_run_report(cueig_run *run, const cueig_march *stage);

// Returns an array on the host, which is good until the next. NULL after a failure.
const double *cueig_run_fetch(cueig_run *run, const void *array, int64_t doubles);

// The phase that the centres of a closed system turn, summed slice by slice without loss.
typedef struct cueig_phase {
  double angle, rest;
} cueig_phase;

void cueig_phase_advance(cueig_phase *phase, const cueig_run *run, int64_t pulse, int64_t slice);

// Multiplies by exp(-i phase).
void cueig_phase_apply(cueig_phase phase, cueig_number *x, int64_t count);

// to += weight x
static inline void cueig_add_weighted(cueig_number *to, cueig_number weight, cueig_number x) {
  const cueig_number product = cueig_number_times(weight, x);
  to->re += product.re;
  to->im += product.im;
}

// ---- evolve.c, gradient.c ----

// Each fills in the call's results, or sets the status.
void cueig_run_evolve(cueig_run *run);
void cueig_run_gradient(cueig_run *run);

#endif
