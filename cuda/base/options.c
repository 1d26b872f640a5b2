#include "base/options.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

// ---- What each call takes ----

enum {
  ARRAY = CUEIG_ABOUT_PLACE | CUEIG_ABOUT_LIMIT,
  WORK = ARRAY | CUEIG_ABOUT_PROGRESS,
  PAIRS = WORK | CUEIG_ABOUT_ALGORITHM | CUEIG_ABOUT_VECTORS | CUEIG_ABOUT_RANGE,
  LEVELS = PAIRS | CUEIG_ABOUT_TOLERANCE,
  STORED = CUEIG_ABOUT_LAYOUT | CUEIG_ABOUT_TRIANGLE,
  ONE_MATRIX = PAIRS | STORED | CUEIG_ABOUT_STRIDE | CUEIG_ABOUT_INTERVAL,
  BATCH = PAIRS | STORED | CUEIG_ABOUT_LIST,
  REDUCED = CUEIG_ABOUT_METRIC | CUEIG_ABOUT_UNITARY,
  TRAJECTORY =
      CUEIG_ABOUT_PULSES | CUEIG_ABOUT_OBSERVABLES | CUEIG_ABOUT_SAMPLES | CUEIG_ABOUT_STATES,
};

// A binding keeps a solver's or a Hamiltonian's options as the defaults of its calls, so those two
// take whatever one of their calls does. C's options are no defaults, and may hold what it `skips`.
static const struct {
  const char *name;
  unsigned takes, skips;
} calls[] = {
    [CUEIG_CALL_NEW_SOLVER] = {"a solver", ONE_MATRIX | BATCH | REDUCED | LEVELS},
    [CUEIG_CALL_EIGEN] = {"one matrix", ONE_MATRIX | REDUCED},
    [CUEIG_CALL_EIGEN_BATCH] = {"batches", BATCH | REDUCED},
    [CUEIG_CALL_EIGEN_BUFFER] = {"solves in buffers", PAIRS | STORED | REDUCED},
    [CUEIG_CALL_NEW_BUFFER] = {"a buffer", ARRAY},
    [CUEIG_CALL_ADD] = {"an addition", ARRAY},
    [CUEIG_CALL_MULTIPLY] = {"a product", CUEIG_ABOUT_ADJOINT_A | CUEIG_ABOUT_ADJOINT_B},
    [CUEIG_CALL_NEW_HAMILTONIAN] = {"a Hamiltonian", BATCH | CUEIG_ABOUT_METRIC | TRAJECTORY,
                                    .skips = CUEIG_ABOUT_INTERVAL},
    [CUEIG_CALL_SWEEP] = {"sweeps", LEVELS | CUEIG_ABOUT_LIST | CUEIG_ABOUT_METRIC},
    [CUEIG_CALL_PULSES] = {"pulses", WORK | CUEIG_ABOUT_PULSES},
    [CUEIG_CALL_EIGEN_OPERATOR] = {"an operator", LEVELS | CUEIG_ABOUT_INTERVAL},
    [CUEIG_CALL_NEW_HAMILTONIAN_OF] = {"a Hamiltonian of operators",
                                       LEVELS | CUEIG_ABOUT_LIST | CUEIG_ABOUT_METRIC | TRAJECTORY,
                                       .skips = CUEIG_ABOUT_INTERVAL},
    [CUEIG_CALL_EVOLVE] = {"trajectories", WORK | TRAJECTORY},
    [CUEIG_CALL_NEW_LINDBLADIAN] = {"a Lindbladian", WORK | TRAJECTORY},
    [CUEIG_CALL_PAIRS] = {"work on eigenpairs", WORK},
};

// In the order of their bits.
static const char *const topic_names[] = {
    "a place",
    "a memory limit",
    "an algorithm",
    "asking for values only",
    "a selection of pairs",
    "a layout",
    "a stride",
    "a triangle",
    "progress",
    "a metric",
    "unitary input",
    "the adjoint of a first factor",
    "the adjoint of a second factor",
    "a list of observables",
    "a number of slices between samples",
    "keeping the states",
    "a number of pulses",
    "a tolerance",
    "a list of devices",
    "an interval",
};

unsigned cueig_call_topics(cueig_call call) { return calls[call].takes; }

static unsigned topics_of(const cueig_options *o, int64_t n) {
  return (o->algorithm ? CUEIG_ABOUT_ALGORITHM : 0) | (o->values_only ? CUEIG_ABOUT_VECTORS : 0) |
         (o->range ? CUEIG_ABOUT_RANGE : 0) | (o->row_major ? CUEIG_ABOUT_LAYOUT : 0) |
         (o->stride && o->stride != n ? CUEIG_ABOUT_STRIDE : 0) |
         (o->triangle ? CUEIG_ABOUT_TRIANGLE : 0) | (o->progress ? CUEIG_ABOUT_PROGRESS : 0) |
         (o->metric ? CUEIG_ABOUT_METRIC : 0) | (o->unitary ? CUEIG_ABOUT_UNITARY : 0) |
         (o->adjoint_a ? CUEIG_ABOUT_ADJOINT_A : 0) | (o->adjoint_b ? CUEIG_ABOUT_ADJOINT_B : 0) |
         (o->device_count ? CUEIG_ABOUT_LIST : 0) |
         (o->tolerance != 0 ? CUEIG_ABOUT_TOLERANCE : 0) |
         (o->range == CUEIG_RANGE_INTERVAL ? CUEIG_ABOUT_INTERVAL : 0);
}

static cueig_status admit_topics(unsigned topics, cueig_call call, cueig_error *error) {
  const unsigned foreign = topics & ~calls[call].takes;
  if (!foreign) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_OPTION, "%s does not apply to %s",
                    topic_names[__builtin_ctz(foreign)], calls[call].name);
}

cueig_status cueig_options_admit(const cueig_options *options, cueig_call call, int64_t n,
                                 cueig_error *error) {
  return admit_topics(topics_of(options, n) & ~calls[call].skips, call, error);
}

// ---- Values ----

static cueig_backend backend_of(cueig_algorithm algorithm) {
  const bool cpu = algorithm == CUEIG_ALGORITHM_BUILTIN || algorithm == CUEIG_ALGORITHM_LAPACK;
  return cpu ? CUEIG_BACKEND_CPU : CUEIG_BACKEND_GPU;
}

static cueig_status check_choice(const char *name, unsigned value, unsigned last,
                                 cueig_error *error) {
  if (value <= last) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_OPTION, "unknown %s %d", name, (int)value);
}

static cueig_status check_tolerance(double tolerance, cueig_error *error) {
  if (tolerance > 0 && tolerance < 1) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_OPTION, "a tolerance must be between 0 and 1, not %g",
                    tolerance);
}

static cueig_status read_devices(cueig_options *options, cueig_error *error) {
  const int64_t count = options->device_count;
  if (count == 0) {
    options->devices = NULL;
    return CUEIG_OK;
  }
  if (count < 0 || count > CUEIG_MAX_LISTED) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "a list has up to %d devices, not %" PRId64,
                      CUEIG_MAX_LISTED, count);
  }
  if (!options->devices)
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the list of devices is NULL");
  for (const int *device = options->devices; device < options->devices + count; device++) {
    if (*device < 0) return cueig_fail(error, CUEIG_ERROR_OPTION, "device %d is negative", *device);
  }
  if (options->backend == CUEIG_BACKEND_CPU ||
      (options->device && options->device != options->devices[0])) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "the list of devices conflicts with the back end or device");
  }
  options->backend = CUEIG_BACKEND_GPU;
  options->device = options->devices[0];
  if (count == 1) options->device_count = 0;
  return CUEIG_OK;
}

static cueig_status check_kind(const cueig_options *options, cueig_error *error) {
  if (options->unitary && (options->metric || options->triangle)) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "unitary input conflicts with a %s",
                      options->metric ? "metric" : "triangle");
  }
  if (options->metric || options->metric_count == 0) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_OPTION, "the metrics are counted, but NULL");
}

cueig_status cueig_options_read(cueig_options *options, const cueig_options *callers,
                                cueig_error *error) {
  memset(options, 0, sizeof *options);
  if (!callers) return CUEIG_OK;
  if (callers->size < sizeof callers->size) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the options' size field is not set");
  }
  for (size_t i = sizeof *options; i < callers->size; i++) {
    if (((const char *)callers)[i] == 0) continue;
    return cueig_fail(error, CUEIG_ERROR_OPTION, "an option is newer than this library");
  }
  memcpy(options, callers, callers->size < sizeof *options ? callers->size : sizeof *options);

  CUEIG_TRY(check_choice("back end", options->backend, CUEIG_BACKEND_GPU, error));
  CUEIG_TRY(check_choice("algorithm", options->algorithm, CUEIG_ALGORITHM_ITERATIVE, error));
  CUEIG_TRY(check_choice("triangle", options->triangle, CUEIG_TRIANGLE_UPPER, error));
  CUEIG_TRY(check_choice("range", options->range, CUEIG_RANGE_INTERVAL, error));
  if ((options->range != CUEIG_RANGE_INDICES && (options->first || options->last)) ||
      (options->range != CUEIG_RANGE_INTERVAL && (options->lower != 0 || options->upper != 0))) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "bounds are set, but the range does not use them");
  }
  if (options->device < 0) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "device %d is negative", options->device);
  }
  if (options->memory_limit < 0) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the memory limit is negative");
  }
  if (options->tolerance != 0) CUEIG_TRY(check_tolerance(options->tolerance, error));
  CUEIG_TRY(check_kind(options, error));
  CUEIG_TRY(read_devices(options, error));
  if (options->algorithm == CUEIG_ALGORITHM_AUTO || options->algorithm == CUEIG_ALGORITHM_ITERATIVE)
    return CUEIG_OK;
  const cueig_backend home = backend_of(options->algorithm);
  if (options->backend != CUEIG_BACKEND_AUTO && options->backend != home) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "that algorithm runs only on the %s",
                      home == CUEIG_BACKEND_CPU ? "CPU" : "GPU");
  }
  options->backend = home;
  return CUEIG_OK;
}

cueig_status cueig_options_check_range(const cueig_options *options, int64_t n,
                                       cueig_error *error) {
  if (options->first < 0 || options->first > options->last) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "[%" PRId64 ", %" PRId64 ") is not a range of indices", options->first,
                      options->last);
  }
  if (options->last > n) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "the selection reaches %" PRId64 ", past the order %" PRId64, options->last,
                      n);
  }
  if (options->lower <= options->upper) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_OPTION, "[%g, %g) is not an interval", options->lower,
                    options->upper);
}

// ---- A solver's own place ----

cueig_place cueig_place_of(const cueig_options *options, const cueig_options *callers) {
  // An algorithm implies a back end, but does not tie the solver to it.
  const bool implied = options->algorithm && !options->devices;
  cueig_place place = {implied ? callers->backend : options->backend, options->device};
  place.device_count = options->device_count;
  for (int i = 0; i < options->device_count; i++) place.devices[i] = options->devices[i];
  return place;
}

static cueig_status check_place(const cueig_options *options, const cueig_place *place,
                                cueig_error *error) {
  if (place->backend == CUEIG_BACKEND_AUTO) return CUEIG_OK;
  const size_t bytes = (size_t)place->device_count * sizeof *place->devices;
  if (options->backend == place->backend && options->device == place->device &&
      options->device_count == place->device_count &&
      (bytes == 0 || memcmp(options->devices, place->devices, bytes) == 0)) {
    return CUEIG_OK;
  }
  if (place->backend == CUEIG_BACKEND_CPU) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "this solver was made for the CPU");
  }
  return cueig_fail(error, CUEIG_ERROR_OPTION, "this solver was made for GPU %d%s", place->device,
                    place->device_count ? " and others" : "");
}

cueig_status cueig_options_settle(cueig_options *options, const cueig_place *place,
                                  cueig_error *error) {
  if (place->backend == CUEIG_BACKEND_AUTO) return CUEIG_OK;
  if (options->device == 0 && options->device_count == 0) {
    options->device = place->device;
    options->devices = place->devices;
    options->device_count = place->device_count;
  }
  if (options->backend == CUEIG_BACKEND_AUTO) options->backend = place->backend;
  return check_place(options, place, error);
}

// ---- For bindings ----

static cueig_status check_positive(const cueig_named_options *named, unsigned topic, int64_t value,
                                   cueig_error *error) {
  if (!(named->topics & topic) || value > 0) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_OPTION, "%s must be positive, not %" PRId64,
                    topic_names[__builtin_ctz(topic)], value);
}

cueig_status cueig_options_vet(const cueig_named_options *named, const cueig_options *owner,
                               cueig_call call, int64_t n, cueig_error *error) {
  cueig_options options, owners;
  CUEIG_TRY(check_positive(named, CUEIG_ABOUT_LIMIT, named->options.memory_limit, error));
  CUEIG_TRY(check_positive(named, CUEIG_ABOUT_STRIDE, named->options.stride, error));
  CUEIG_TRY(check_positive(named, CUEIG_ABOUT_PULSES, named->pulses, error));
  CUEIG_TRY(check_positive(named, CUEIG_ABOUT_SAMPLES, named->every, error));
  if (named->topics & CUEIG_ABOUT_TOLERANCE)
    CUEIG_TRY(check_tolerance(named->options.tolerance, error));
  CUEIG_TRY(cueig_options_read(&options, &named->options, error));
  CUEIG_TRY(admit_topics(named->topics | topics_of(&options, n), call, error));
  CUEIG_TRY(cueig_options_check_range(&options, n < 0 ? INT64_MAX : n, error));
  CUEIG_TRY(cueig_options_read(&owners, owner, error));
  const cueig_place place = cueig_place_of(&owners, owner);
  return check_place(&options, &place, error);
}
