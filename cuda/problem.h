// An eigenproblem whose arguments have been checked, and the rules on its entries.
#ifndef CUEIG_PROBLEM_H
#define CUEIG_PROBLEM_H

#include "failure.h"
#include "scalar.h"

enum { CUEIG_MAX_LISTED = 64 };  // devices in the options

typedef struct cueig_problem {
  const cueig_scalar *scalar;
  int64_t n;
  // The caller's, except that stride is never 0, and that first and last are 0 and n unless the
  // range is CUEIG_RANGE_INDICES.
  cueig_options options;
} cueig_problem;

// Reads the caller's options, of any size or NULL. A named algorithm sets the back end. So does a
// list of devices, whose first becomes the device; a list of one is then dropped.
cueig_status cueig_options_read(cueig_options *options, const cueig_options *callers,
                                cueig_error *error);

// The same for calls that take only a place and a memory limit. `call` names the call.
cueig_status cueig_options_read_place(cueig_options *options, const cueig_options *callers,
                                      const char *call, cueig_error *error);

// Refuses a list of devices.
cueig_status cueig_check_one_device(const cueig_options *options, cueig_error *error);

cueig_status cueig_problem_init(cueig_problem *problem, cueig_type type, int64_t n,
                                const cueig_options *callers, cueig_error *error);

// Refuses `bytes` of working memory if they pass the options' limit.
cueig_status cueig_check_limit(const cueig_options *options, int64_t bytes, cueig_error *error);

// ---- The entries ----
// A back end surveys the entries that the options select. A place is row + col * n in the matrix's
// own indices, whatever its layout, so every back end names the same entry.

#define CUEIG_NOWHERE INT64_MAX

// The largest |a[i,j] - conj(a[j,i])| accepted, given the largest modulus of an entry.
double cueig_mismatch_allowed(const cueig_problem *problem, double largest);

// `place` is the least that holds NaN or Inf.
cueig_status cueig_refuse_not_finite(const cueig_problem *problem, int64_t place,
                                     cueig_error *error);

// `place` is the least with row >= col whose mismatch is more than allowed.
cueig_status cueig_refuse_not_hermitian(const cueig_problem *problem, int64_t place,
                                        cueig_error *error);

// A component within this factor of a vector's largest may fix its phase; the first one does.
#define CUEIG_PHASE_FACTOR (1 - 0x1p-7)

// ---- Progress ----

// The share [start, start + span] of a call's work.
typedef struct cueig_meter {
  const cueig_options *options;
  double start, span;
} cueig_meter;

// The part of `meter` between two fractions of it.
cueig_meter cueig_meter_part(cueig_meter meter, double from, double to);

// Tells the caller that `fraction` of the meter's share is done. Fails if the caller cancels.
// Only the thread that entered the library may call it.
cueig_status cueig_meter_report(cueig_meter meter, double fraction, cueig_error *error);

#endif
