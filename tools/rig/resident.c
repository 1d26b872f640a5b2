#include "rig/resident.h"

#include <stdlib.h>
#include <time.h>

#include "base/failure.h"

cueig_status rig_resident_open(rig_resident *r, rig_case c, int64_t members,
                               cueig_algorithm algorithm, cueig_error *error) {
  const bool on_cpu = algorithm == CUEIG_ALGORITHM_BUILTIN || algorithm == CUEIG_ALGORITHM_LAPACK;
  const cueig_options place = {sizeof place, on_cpu ? CUEIG_BACKEND_CPU : CUEIG_BACKEND_GPU};
  const int64_t length = members * c.n * c.n, pairs = c.pairs ? c.pairs : c.n;
  *r =
      (rig_resident){{sizeof place, .algorithm = algorithm, .triangle = CUEIG_TRIANGLE_LOWER}, c.n};
  if (pairs < c.n) {
    r->options.range = CUEIG_RANGE_INDICES;
    r->options.last = pairs;
  }
  CUEIG_TRY(cueig_solver_create(&r->solver, &place, error));
  CUEIG_TRY(cueig_buffer_create(&r->a, c.scalar->type, length, &place, error));
  CUEIG_TRY(cueig_buffer_create(&r->values, CUEIG_FLOAT64, members * pairs, &place, error));
  if (c.pairs)
    CUEIG_TRY(
        cueig_buffer_create(&r->vectors, c.scalar->type, members * c.n * pairs, &place, error));
  void *input = malloc((size_t)(length * c.scalar->bytes));
  if (!input) return cueig_fail_memory(error, "on the host", length * c.scalar->bytes, 0);
  rig_fill(c.scalar, input, length);
  const cueig_status status = cueig_buffer_upload(r->a, input, length, error);
  free(input);
  return status;
}

double rig_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

cueig_status rig_resident_solve(const rig_resident *r, double *milliseconds, cueig_error *error) {
  const double start = rig_milliseconds();
  const cueig_status status =
      cueig_eigen_buffer(r->solver, r->values, r->vectors, r->a, r->n, &r->options, NULL, error);
  *milliseconds = rig_milliseconds() - start;
  return status;
}

void rig_resident_close(const rig_resident *r) {
  cueig_buffer_destroy(r->vectors);
  cueig_buffer_destroy(r->values);
  cueig_buffer_destroy(r->a);
  cueig_solver_destroy(r->solver);
}

static int compare(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

double rig_median(double *times, int count) {
  qsort(times, (size_t)count, sizeof *times, compare);
  return times[count / 2];
}
