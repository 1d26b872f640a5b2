// The problems that are solved through Hermitian ones: that with a metric, and the unitary one.
#ifndef CUEIG_REDUCED_REDUCED_H
#define CUEIG_REDUCED_REDUCED_H

#include "batch/ways.h"

static inline bool cueig_is_reduced(const cueig_problem *problem) {
  return problem->options.metric || problem->options.unitary;
}

// The Hermitian problem that the engines are given, and that the plan is therefore made for. It is
// in double precision, and has vectors, which the check needs. A Hermitian problem is its own.
cueig_problem cueig_problem_for_engines(const cueig_problem *problem);

// Refuses a number of metrics that does not suit so many members.
cueig_status cueig_check_metric_count(const cueig_problem *problem, int64_t members,
                                      cueig_error *error);

// Pairs that wait where they were found, until the next solve.
typedef struct cueig_waiting {
  int64_t count;
  double *values;
  void *vectors;
  cueig_gpu *gpu;  // NULL on the host
} cueig_waiting;

// As cueig_batch_solve, which it calls for a Hermitian problem.
cueig_status cueig_reduced_batch(cueig_dense *dense, const cueig_batch_job *job,
                                 cueig_error *error);

// n and the count are at least 1. With `waiting`, the batch is one matrix, and has no room for
// results.
cueig_status cueig_reduced_solve(cueig_dense *dense, const cueig_batch_job *job,
                                 cueig_waiting *waiting, cueig_error *error);

// Copies the values to the host, and the vectors too unless `vectors` is NULL.
cueig_status cueig_reduced_fetch(const cueig_waiting *waiting, const cueig_problem *problem,
                                 double *values, void *vectors, cueig_error *error);

#endif
