// The rules on options. Each public call names itself, and so the mask of topics that it takes.
#ifndef CUEIG_BASE_OPTIONS_H
#define CUEIG_BASE_OPTIONS_H

#include "base/failure.h"

enum { CUEIG_MAX_LISTED = 64 };  // devices in the options

// What an option is about.
enum {
  CUEIG_ABOUT_PLACE = 1 << 0,
  CUEIG_ABOUT_LIMIT = 1 << 1,
  CUEIG_ABOUT_ALGORITHM = 1 << 2,
  CUEIG_ABOUT_VECTORS = 1 << 3,
  CUEIG_ABOUT_RANGE = 1 << 4,
  CUEIG_ABOUT_LAYOUT = 1 << 5,
  CUEIG_ABOUT_STRIDE = 1 << 6,
  CUEIG_ABOUT_TRIANGLE = 1 << 7,
  CUEIG_ABOUT_PROGRESS = 1 << 8,
  CUEIG_ABOUT_METRIC = 1 << 9,
  CUEIG_ABOUT_UNITARY = 1 << 10,
  CUEIG_ABOUT_ADJOINT_A = 1 << 11,
  CUEIG_ABOUT_ADJOINT_B = 1 << 12,
  CUEIG_ABOUT_OBSERVABLES = 1 << 13,  // this and the next three: arguments in C, but options in Go
  CUEIG_ABOUT_SAMPLES = 1 << 14,
  CUEIG_ABOUT_STATES = 1 << 15,
  CUEIG_ABOUT_PULSES = 1 << 16,
  CUEIG_ABOUT_TOLERANCE = 1 << 17,
  CUEIG_ABOUT_LIST = 1 << 18,      // a place of several devices
  CUEIG_ABOUT_INTERVAL = 1 << 19,  // a range of values
};

typedef enum cueig_call {
  CUEIG_CALL_NEW_SOLVER,
  CUEIG_CALL_EIGEN,
  CUEIG_CALL_EIGEN_BATCH,
  CUEIG_CALL_EIGEN_BUFFER,
  CUEIG_CALL_NEW_BUFFER,
  CUEIG_CALL_ADD,
  CUEIG_CALL_MULTIPLY,
  CUEIG_CALL_NEW_HAMILTONIAN,
  CUEIG_CALL_SWEEP,
  CUEIG_CALL_PULSES,
  CUEIG_CALL_EIGEN_OPERATOR,
  CUEIG_CALL_NEW_HAMILTONIAN_OF,
  CUEIG_CALL_EVOLVE,
  CUEIG_CALL_NEW_LINDBLADIAN,
  CUEIG_CALL_PAIRS,
} cueig_call;

unsigned cueig_call_topics(cueig_call call);

// Where a solver was made to work. One whose back end is AUTO follows each call's options.
typedef struct cueig_place {
  cueig_backend backend;
  int device;
  int devices[CUEIG_MAX_LISTED];  // the list, if there was one
  int64_t device_count;
} cueig_place;

// Reads the caller's options, of any size or NULL. A named algorithm sets the back end. So does a
// list of devices, whose first becomes the device; a list of one is then dropped.
cueig_status cueig_options_read(cueig_options *options, const cueig_options *callers,
                                cueig_error *error);

// The place that the caller's options tie a solver to. `options` is what was read from them.
cueig_place cueig_place_of(const cueig_options *options, const cueig_options *callers);

// Fills in what the options leave to the place, and refuses what contradicts it.
cueig_status cueig_options_settle(cueig_options *options, const cueig_place *place,
                                  cueig_error *error);

// Refuses the options that the call does not take. A stride of n counts as none.
cueig_status cueig_options_admit(const cueig_options *options, cueig_call call, int64_t n,
                                 cueig_error *error);

// Refuses a range that is none, or that reaches past order n.
cueig_status cueig_options_check_range(const cueig_options *options, int64_t n, cueig_error *error);

// Options as a binding has them: given by name, even where the value is 0.
typedef struct cueig_named_options {
  cueig_options options;
  unsigned topics;
  int64_t pulses, every;
} cueig_named_options;

// All the rules above, for a binding that sizes the results before it makes the call. `owner` holds
// the place of its solver. n is negative if it is not known.
cueig_status cueig_options_vet(const cueig_named_options *named, const cueig_options *owner,
                               cueig_call call, int64_t n, cueig_error *error);

#endif
