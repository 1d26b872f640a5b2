#include "problem.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// Indices are stored in 32 bits, and every count of bytes (under 200 n^2) must fit in 64.
#define MAX_ORDER (INT64_C(1) << 27)

// The steps into which a call's progress is cut.
enum { PROGRESS_TOTAL = 1000 };

static cueig_backend backend_of(cueig_algorithm algorithm) {
  const bool cpu = algorithm == CUEIG_ALGORITHM_BUILTIN || algorithm == CUEIG_ALGORITHM_LAPACK;
  return cpu ? CUEIG_BACKEND_CPU : CUEIG_BACKEND_GPU;
}

static cueig_status check_choice(const char *name, unsigned value, unsigned last,
                                 cueig_error *error) {
  if (value <= last) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_OPTION, "unknown %s %d", name, (int)value);
}

static cueig_status read_devices(cueig_options *options, cueig_error *error) {
  const int64_t count = options->device_count;
  if (count == 0) return CUEIG_OK;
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

cueig_status cueig_check_one_device(const cueig_options *options, cueig_error *error) {
  if (options->device_count == 0) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_OPTION,
                    "this call runs on one device, not %" PRId64
                    ": only batches and sweeps take a list",
                    options->device_count);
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
  CUEIG_TRY(check_choice("algorithm", options->algorithm, CUEIG_ALGORITHM_FUSED, error));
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
  CUEIG_TRY(read_devices(options, error));
  if (options->algorithm == CUEIG_ALGORITHM_AUTO) return CUEIG_OK;
  const cueig_backend home = backend_of(options->algorithm);
  if (options->backend != CUEIG_BACKEND_AUTO && options->backend != home) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "that algorithm runs only on the %s",
                      home == CUEIG_BACKEND_CPU ? "CPU" : "GPU");
  }
  options->backend = home;
  return CUEIG_OK;
}

cueig_status cueig_options_read_place(cueig_options *options, const cueig_options *callers,
                                      const char *call, cueig_error *error) {
  CUEIG_TRY(cueig_options_read(options, callers, error));
  if (options->algorithm || options->values_only || options->row_major || options->triangle ||
      options->stride || options->range || options->progress) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "only the back end, device and memory limit apply to %s", call);
  }
  return cueig_check_one_device(options, error);
}

static cueig_status check_range(cueig_options *options, int64_t n, cueig_error *error) {
  if (options->range != CUEIG_RANGE_INDICES) {
    options->first = 0;
    options->last = n;
  }
  if (options->first < 0 || options->first > options->last || options->last > n) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "indices [%" PRId64 ", %" PRId64 ") are not a range within [0, %" PRId64 ")",
                      options->first, options->last, n);
  }
  if (options->range == CUEIG_RANGE_INTERVAL && !(options->lower <= options->upper)) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "[%g, %g) is not an interval", options->lower,
                      options->upper);
  }
  return CUEIG_OK;
}

cueig_status cueig_problem_init(cueig_problem *problem, cueig_type type, int64_t n,
                                const cueig_options *callers, cueig_error *error) {
  cueig_options *options = &problem->options;
  CUEIG_TRY(cueig_options_read(options, callers, error));
  problem->n = n;
  problem->scalar = cueig_scalar_of(type);
  if (!problem->scalar || problem->scalar->is_integer) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "type %d is not a floating-point type", type);
  }
  if (n < 0 || n > MAX_ORDER) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "order %" PRId64 " is outside [0, %" PRId64 "]", n,
                      MAX_ORDER);
  }
  if (options->stride == 0) options->stride = n;
  if (options->stride < n || options->stride > INT64_MAX / 16 / cueig_max(n, 1)) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "stride %" PRId64 " does not fit order %" PRId64,
                      options->stride, n);
  }
  return check_range(options, n, error);
}

cueig_status cueig_check_limit(const cueig_options *options, int64_t bytes, cueig_error *error) {
  if (options->memory_limit == 0 || bytes <= options->memory_limit) return CUEIG_OK;
  return cueig_fail_memory(error, "under the memory limit", bytes, options->memory_limit);
}

static double tolerance(const cueig_problem *problem) {
  return problem->scalar->is_single ? 1e-4 : 1e-8;
}

double cueig_mismatch_allowed(const cueig_problem *problem, double largest) {
  return tolerance(problem) * largest;
}

cueig_status cueig_refuse_not_finite(const cueig_problem *problem, int64_t place,
                                     cueig_error *error) {
  const int64_t row = place % problem->n, col = place / problem->n;
  cueig_describe(error, CUEIG_ERROR_NOT_FINITE,
                 "the entry at row %" PRId64 ", column %" PRId64 " is NaN or infinite", row, col);
  error->row = row;
  error->col = col;
  return CUEIG_ERROR_NOT_FINITE;
}

cueig_status cueig_refuse_not_hermitian(const cueig_problem *problem, int64_t place,
                                        cueig_error *error) {
  const int64_t row = place % problem->n, col = place / problem->n;
  const bool is_complex = problem->scalar->is_complex;
  const char *mirror = is_complex ? "the conjugate of its mirror image" : "its mirror image";
  cueig_describe(error, CUEIG_ERROR_NOT_HERMITIAN,
                 "the matrix is not %s: the entry at row %" PRId64 ", column %" PRId64
                 " differs from %s by more than %g of the largest entry",
                 is_complex ? "Hermitian" : "symmetric", row, col,
                 row == col ? "its conjugate" : mirror, tolerance(problem));
  error->row = row;
  error->col = col;
  return CUEIG_ERROR_NOT_HERMITIAN;
}

cueig_meter cueig_meter_part(cueig_meter meter, double from, double to) {
  return (cueig_meter){meter.options, meter.start + from * meter.span, (to - from) * meter.span};
}

cueig_status cueig_meter_report(cueig_meter meter, double fraction, cueig_error *error) {
  const cueig_options *options = meter.options;
  if (!options->progress) return CUEIG_OK;
  // The offset keeps neighbouring parts, whose shared end differs by rounding, in order.
  const double done = (meter.start + fraction * meter.span) * PROGRESS_TOTAL + 1e-6;
  if (!options->progress(options->user, cueig_min((int64_t)done, PROGRESS_TOTAL), PROGRESS_TOTAL)) {
    return CUEIG_OK;
  }
  return cueig_fail(error, CUEIG_ERROR_CANCELLED, "the call was cancelled");
}
