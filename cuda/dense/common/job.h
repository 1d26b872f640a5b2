// One solve, and what a thread keeps from one to the next.
#ifndef CUEIG_DENSE_COMMON_JOB_H
#define CUEIG_DENSE_COMMON_JOB_H

#include <stdatomic.h>

#include "cpu/room.h"
#include "dense/common/engine.h"

// The engine that is tried first, and those that may take over.
typedef struct cueig_lineup {
  const cueig_engine *first;            // NULL stands for the first reserve that fits
  const cueig_engine *const *reserves;  // of its back end, up to a NULL
} cueig_lineup;

// The matrices that were solved again, and the accuracy that was lost, on any thread.
typedef struct cueig_tally {
  _Atomic int64_t count;
  const cueig_engine *_Atomic by;  // the engine that gave the last of them
  _Atomic double loss;             // the worst error that a metric's condition has excused, or 0
} cueig_tally;

static inline void cueig_tally_loss(cueig_tally *tally, double loss) {
  double seen = tally->loss;
  while (seen < loss && !atomic_compare_exchange_weak(&tally->loss, &seen, loss)) continue;
}

static inline void cueig_tally_add(cueig_tally *tally, const cueig_engine *by) {
  if (!tally) return;
  tally->count++;
  tally->by = by;
}

typedef struct cueig_job {
  const cueig_problem *problem;  // n is at least 1
  cueig_lineup lineup;
  const void *a;
  bool resident;  // `a` is where the engine runs; otherwise it is on the host
  void *vectors;  // where the engine runs. If NULL, they wait to be fetched
  cueig_meter meter;
  cueig_info *info;    // receives the structure
  cueig_tally *tally;  // or NULL
} cueig_job;

// One try at a job.
typedef struct cueig_attempt {
  const cueig_engine *engine;
  unsigned number;  // from 0
  bool is_last;     // it works in double precision, and is judged leniently
} cueig_attempt;

static inline const cueig_scalar *cueig_attempt_type(cueig_attempt attempt,
                                                     const cueig_scalar *scalar) {
  return attempt.is_last ? cueig_widened(scalar) : cueig_working_type(attempt.engine, scalar);
}

// The share of a job's progress before the engine starts, and after it ends.
#define CUEIG_PRELUDE 0.02
#define CUEIG_CODA 0.02

// All zeros is the empty state.
typedef struct cueig_dense {
  struct cueig_gpu *gpu;  // lent by its owner, for the engines that run there
  cueig_room room;        // the CPU's workspace, or the host's side of the GPU's
  cueig_room aside;       // for its owner: what must outlast a solve on the CPU

  // The last solve.
  cueig_spectrum spectrum;
  const cueig_engine *engine;
  const cueig_scalar *working;  // the type in which the CPU holds the vectors
  void *device_vectors;
} cueig_dense;

#endif
