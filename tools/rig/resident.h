// Dense random matrices in buffers, to be solved again and again.
#ifndef RIG_RESIDENT_H
#define RIG_RESIDENT_H

#include "rig/input.h"

typedef struct rig_resident {
  cueig_options options;
  int64_t n;
  cueig_solver *solver;
  cueig_buffer *a, *values, *vectors;
} rig_resident;

// Close it even after a failure. A case with no pairs is for values only.
cueig_status rig_resident_open(rig_resident *r, rig_case c, int64_t members,
                               cueig_algorithm algorithm, cueig_error *error);

cueig_status rig_resident_solve(const rig_resident *r, double *milliseconds, cueig_error *error);

void rig_resident_close(const rig_resident *r);

// A clock that only goes forward.
double rig_milliseconds(void);

// Sorts them.
double rig_median(double *times, int count);

#endif
