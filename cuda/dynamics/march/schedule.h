// Cutting slices into steps, and the series that each step sums.
//
// All the pulses of a call take the same steps, by the largest bound among them. Nothing is stored
// for each slice: a cursor works the steps out as it passes, in either direction.
#ifndef CUEIG_DYNAMICS_MARCH_SCHEDULE_H
#define CUEIG_DYNAMICS_MARCH_SCHEDULE_H

#include "dynamics/march/system.h"

// A step's bound on |G| dt is rounded up to a rung of a ladder, so that few series serve all.
enum { CUEIG_RUNGS = 57, CUEIG_RUNG_WEIGHTS = 64 };

typedef struct cueig_schedule {
  const cueig_system *system;
  const cueig_experiment *experiment;
  bool is_gradient;
  int64_t every;  // slices between samples, or 0 for none

  // By the survey. Doubles hold counts that no call could finish.
  double largest;  // bound on |G| dt
  int64_t largest_slice;
  double steps, terms;  // for one lane, by series
  int depth;            // their highest degree

  bool takes_whole_slices;  // each is one step, scaled down by 2^squarings
  int squarings;

  double reach;  // the largest bound of a step
  double rungs[CUEIG_RUNGS];
  int degrees[CUEIG_RUNGS];  // 0 until a slice needs that rung
  double weights[CUEIG_RUNGS * CUEIG_RUNG_WEIGHTS];
} cueig_schedule;

// A slice, and the number of its first step.
typedef struct cueig_cursor {
  int64_t slice, start;
} cueig_cursor;

// The first row of coefficients, counting through all the pulses, whose H dt is not finite; or -1.
int64_t cueig_schedule_first_bad_row(const cueig_schedule *schedule);

// Fills in the rest from the first four fields, once there is no bad row.
cueig_status cueig_schedule_survey(cueig_schedule *schedule, cueig_meter meter, cueig_error *error);

// The squarings that bring every slice's bound down to 1/4.
int cueig_schedule_squarings(const cueig_schedule *schedule);

// Makes each slice one step, for a stepper that forms its exponential.
void cueig_schedule_whole_slices(cueig_schedule *schedule);

// Lists `count` steps from step `first` on. Their samples are numbered from 0: returns how many.
int64_t cueig_schedule_list(const cueig_schedule *schedule, cueig_cursor *cursor, int64_t first,
                            int64_t count, cueig_time_step *steps);

static inline bool cueig_is_sampled(int64_t slice, int64_t slices, int64_t every) {
  return every > 0 && ((slice + 1) % every == 0 || slice + 1 == slices);
}

#endif
