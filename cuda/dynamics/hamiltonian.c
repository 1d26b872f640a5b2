#include "dynamics/hamiltonian.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "dynamics/structured.h"
#include "operator/blocks.h"

// ---- The operators on the devices ----

static int64_t device_count(const cueig_hamiltonian *h) {
  return cueig_max(h->solver->place.device_count, 1);
}

static cueig_status upload(cueig_hamiltonian *h, cueig_error *error) {
  for (int64_t i = 0; i < device_count(h); i++) {
    if (h->resident[i]) continue;
    cueig_gpu *gpu = cueig_solver_device(h->solver, i)->gpu;
    cueig_gpu_enter(gpu, error);
    h->resident[i] = h->sum ? cueig_structured_expand_on_gpu(h, gpu)
                            : cueig_operators_upload(gpu, &h->matrices.operators);
    CUEIG_TRY(cueig_gpu_leave(gpu));
  }
  return CUEIG_OK;
}

static void free_on_devices(cueig_hamiltonian *h) {
  for (int64_t i = 0; i < CUEIG_MAX_LISTED && h->resident[i]; i++) {
    cueig_gpu *gpu = cueig_solver_device(h->solver, i)->gpu;
    cueig_error ignored;
    cueig_gpu_enter(gpu, &ignored);
    cueig_gpu_free(h->resident[i]);
    (void)cueig_gpu_leave(gpu);
  }
}

cueig_operators cueig_hamiltonian_operators(const cueig_hamiltonian *h, int64_t device) {
  cueig_operators operators = h->matrices.operators;
  if (h->solver->plan.backend == CUEIG_BACKEND_GPU) operators.data = h->resident[device];
  return operators;
}

// ---- Lifetime ----

static cueig_status create(cueig_hamiltonian *h, cueig_type type, const void *const *operators,
                           int64_t count, int64_t n, const cueig_options *callers,
                           cueig_error *error) {
  cueig_problem problem;
  CUEIG_TRY(
      cueig_problem_init(&problem, CUEIG_CALL_NEW_HAMILTONIAN, NULL, type, n, callers, error));
  CUEIG_TRY(cueig_matrices_read(&h->matrices, &problem, operators, count, error));
  CUEIG_TRY(cueig_solver_create(&h->solver, callers, error));
  return h->solver->place.backend == CUEIG_BACKEND_GPU ? upload(h, error) : CUEIG_OK;
}

static cueig_status create_of(cueig_hamiltonian *h, const cueig_operator *const *operators,
                              int64_t count, const cueig_options *callers, cueig_error *error) {
  CUEIG_TRY(cueig_structured_read(h, operators, count, callers, error));
  return cueig_solver_create(&h->solver, callers, error);
}

static cueig_status allocate(cueig_hamiltonian **hamiltonian, cueig_type type, cueig_error *error) {
  if (!hamiltonian)
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the Hamiltonian's address is NULL");
  *hamiltonian = calloc(1, sizeof **hamiltonian);
  if (!*hamiltonian) return cueig_fail_memory(error, "on the host", sizeof **hamiltonian, 0);
  (*hamiltonian)->type = type;
  return CUEIG_OK;
}

// Ends a creation, and leaves NULL if it failed.
static cueig_status finish(cueig_hamiltonian **hamiltonian, cueig_status status,
                           const cueig_error *detail, cueig_error *error) {
  if (status && hamiltonian) {
    cueig_hamiltonian_destroy(*hamiltonian);
    *hamiltonian = NULL;
  }
  return cueig_finish(status, detail, error);
}

cueig_status cueig_hamiltonian_create_of(cueig_hamiltonian **hamiltonian, cueig_type type,
                                         const cueig_operator *const *operators, int64_t count,
                                         const cueig_options *options, cueig_error *error) {
  cueig_error detail = {sizeof detail};
  cueig_status status = allocate(hamiltonian, type, &detail);
  if (!status) status = create_of(*hamiltonian, operators, count, options, &detail);
  return finish(hamiltonian, status, &detail, error);
}

cueig_status cueig_hamiltonian_create(cueig_hamiltonian **hamiltonian, cueig_type type,
                                      const void *const *operators, int64_t count, int64_t n,
                                      const cueig_options *options, cueig_error *error) {
  cueig_error detail = {sizeof detail};
  cueig_status status = allocate(hamiltonian, type, &detail);
  if (!status) status = create(*hamiltonian, type, operators, count, n, options, &detail);
  return finish(hamiltonian, status, &detail, error);
}

void cueig_hamiltonian_destroy(cueig_hamiltonian *h) {
  if (!h) return;
  free_on_devices(h);
  cueig_solver_destroy(h->solver);
  cueig_room_free(&h->matrices.room);
  cueig_operator_destroy(h->sum);
  cueig_system_free(&h->system);
  cueig_room_free(&h->expanded);
  cueig_room_free(&h->workspace);
  cueig_room_free(&h->staging);
  cueig_spectrum_free(&h->sectors.parts);
  free(h);
}

// ---- The start of a call ----

cueig_status cueig_hamiltonian_begin(cueig_hamiltonian *h, cueig_call call, cueig_type type,
                                     const cueig_options *callers, cueig_error *error) {
  CUEIG_TRY(cueig_check_reach(h->matrices.operators.n, type, error));
  CUEIG_TRY(cueig_solver_begin(h->solver, call, type, h->matrices.operators.n, callers, error));
  const cueig_options *options = &h->solver->problem.options;
  const cueig_place *place = &h->solver->place;
  if (options->device == place->device && options->device_count == place->device_count)
    return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_OPTION,
                    "a Hamiltonian's device is chosen when it is made, and this one's is GPU %d",
                    place->device);
}

cueig_status cueig_hamiltonian_plan(cueig_hamiltonian *h, cueig_work work, int64_t count,
                                    cueig_error *error) {
  CUEIG_TRY(cueig_solver_plan(h->solver, (cueig_request){&h->solver->problem, work, count}, error));
  if (h->solver->plan.backend == CUEIG_BACKEND_GPU) return upload(h, error);
  return h->sum ? cueig_structured_expand(h, error) : CUEIG_OK;
}

cueig_status cueig_name_place(cueig_error *error, int64_t member, int64_t row, int64_t col) {
  error->member = member;
  error->row = row;
  error->col = col;
  return error->status;
}

int64_t cueig_first_not_finite(const double *x, int64_t count) {
  int64_t i = 0;
  while (i < count && isfinite(x[i])) i++;
  return i;
}

cueig_status cueig_refuse_row(const double *c, int64_t width, int64_t slices, int64_t row,
                              cueig_error *error) {
  const int64_t k = cueig_first_not_finite(c + row * width, width);
  const int64_t pulse = row / slices, slice = row % slices;
  if (k < width) {
    cueig_describe(error, CUEIG_ERROR_NOT_FINITE,
                   "the coefficient of operator %" PRId64 " in slice %" PRId64 " of pulse %" PRId64
                   " is NaN or infinite",
                   k, slice, pulse);
  } else {
    cueig_describe(error, CUEIG_ERROR_NOT_FINITE,
                   "H dt is past float64 in slice %" PRId64 " of pulse %" PRId64, slice, pulse);
  }
  return cueig_name_place(error, pulse, slice, k < width ? k : -1);
}

cueig_status cueig_hamiltonian_check_rows(const cueig_hamiltonian *h, const double *c,
                                          int64_t members, int64_t rows, cueig_error *error) {
  const int64_t n = h->matrices.operators.n, most = INT64_MAX / 32 / cueig_max(members, 1);
  if (members < 0 || rows < 0 || rows > most / h->matrices.operators.count || n * n > most) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "there cannot be %" PRId64 " times %" PRId64 " rows of coefficients", members,
                      rows);
  }
  if (c || members * rows == 0) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_SHAPE, "the coefficients are NULL");
}
