// The ways to take a step, behind one interface.
//
//   on_cores.c        G's table, on the CPU
//   in_registers.c    G's table, in the registers of one block or one grid
//   by_products.c     the operators, tuned or as they stand, with no table, on either device
//   by_exponentials.c each slice's exponential, all of them at once, on either device
#ifndef CUEIG_DYNAMICS_MARCH_STEPPER_H
#define CUEIG_DYNAMICS_MARCH_STEPPER_H

#include "algebra/algebra.h"
#include "dynamics/march/schedule.h"
#include "dynamics/march/tuning.h"
#include "gpu/memory.h"

// The most that one march holds.
typedef struct cueig_extent {
  int64_t lanes, pulses, steps;
} cueig_extent;

// What a stepper works with. As on a cueig_gpu, the algebra's first failure sticks.
typedef struct cueig_course {
  cueig_system *system;
  cueig_schedule schedule;
  cueig_algebra algebra;
  cueig_rates rates;
  void *state;  // the stepper's own, on the host: zeros, as many as it asks for
} cueig_course;

// A march's steps, coefficients and weights are on the host, and the rest where the algebra runs.
typedef struct cueig_stepper {
  const char *how;  // for the reason
  bool needs_table, takes_one_pulse, takes_whole_slices;

  // The time of all the steps, once, for the lanes of so many pulses. Infinite if it cannot serve.
  double (*nanoseconds)(const cueig_course *course, int64_t lanes, int64_t pulses);
  int64_t (*state_bytes)(const cueig_system *system);
  // Cuts its arrays, and fills them unless the arena only counts.
  void (*lay_out)(cueig_course *course, cueig_arena *arena, cueig_extent extent);
  void (*march)(cueig_course *course, const cueig_march *march);
  // The derivatives of y' x by the coefficients of an adjoint march, from the terms that it and a
  // forward one have left: [step][lane][operator].
  void (*contract)(cueig_course *course, const cueig_march *adjoint, const double *forward_terms,
                   double *slopes);
} cueig_stepper;

extern const cueig_stepper cueig_on_cores, cueig_in_registers, cueig_by_products,
    cueig_by_tuned_products, cueig_by_exponentials;

// The steps of a march, in the order in which it takes them.
static inline int64_t cueig_step_taken(const cueig_march *m, int64_t done) {
  return m->heading == CUEIG_FORWARD ? done : m->count - 1 - done;
}

static inline const double *cueig_coefficients_of(const cueig_march *m, int64_t step,
                                                  int64_t lane) {
  return m->coefficients + (step * m->pulses + lane / (m->lanes / m->pulses)) * m->owners;
}

// Where term k of a step starts, within `terms`.
static inline int64_t cueig_term_at(const cueig_march *m, int64_t step, int64_t k, int64_t lane) {
  return ((step * m->depth + k) * m->lanes + lane) * m->length;
}

#endif
