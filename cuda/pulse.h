// Propagators and their gradients, written once for both back ends.
//
// pulse.c cuts each pulse into runs of slices, and a walker walks many runs at the same time.
#ifndef CUEIG_PULSE_H
#define CUEIG_PULSE_H

#include "args_pulse.h"
#include "cpu_element.h"
#include "problem.h"

// A call whose arguments have been checked. n and `count` are at least 1.
typedef struct cueig_pulses {
  cueig_operators operators;  // on the host
  const cueig_options *options;
  const double *c;  // [pulse][slice][operator]
  int64_t count, slices;
  double dt;
  bool diagonalize;  // each slice, where the series would take too many squarings

  cueig_complex *propagators;  // NULL for a gradient, which has the rest
  const cueig_complex *targets;
  cueig_complex *gradient, overlap;
} cueig_pulses;

// Host memory that is kept between calls. All zeros is the empty state.
typedef struct cueig_room {
  void *memory;
  int64_t capacity;
} cueig_room;

// Grows the room if need be, or shrinks it to respect the options' limit. Its contents are lost.
cueig_status cueig_room_reserve(cueig_room *room, const cueig_options *options, int64_t bytes,
                                cueig_error *error);

// What a back end provides. As on a cueig_gpu, the first failure sticks and later steps do nothing.
typedef struct cueig_walker cueig_walker;
struct cueig_walker {
  int64_t lanes;       // the runs that keep it busy
  int64_t stage_rows;  // the slices that it takes between reports
  cueig_status *status;
  cueig_error *error;

  // What it needs for itself to walk up to `lanes` runs.
  int64_t (*scratch_bytes)(cueig_walker *walker, int64_t lanes);
  // The bytes that it can hope to reserve, given how many are wanted.
  int64_t (*affordable)(cueig_walker *walker, int64_t wanted);
  // Returns `bytes` of its memory, and sets its scratch aside.
  void *(*reserve)(cueig_walker *walker, int64_t bytes, int64_t lanes);
  void (*upload)(cueig_walker *walker, void *dst, const void *src, int64_t bytes);
  void (*download)(cueig_walker *walker, void *dst, const void *src, int64_t bytes);
  void (*walk)(cueig_walker *walker, const cueig_walk *walk);
  // c = a b, for `count` matrices, no more than there are lanes.
  void (*multiply)(cueig_walker *walker, int64_t count, cueig_stack c, cueig_stack a,
                   cueig_stack b);
  void (*report)(cueig_walker *walker, cueig_meter meter, double fraction);
};

// Fills in the call's results, or sets the walker's status.
void cueig_pulses_run(cueig_pulses *call, cueig_walker *walker, cueig_room *staging);

static inline cueig_stack cueig_stack_of(void *data, int64_t step) {
  return (cueig_stack){data, step, false};
}

static inline cueig_stack cueig_stack_adjoint(cueig_stack stack) {
  stack.adjoint = true;
  return stack;
}

#endif
