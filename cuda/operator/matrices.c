#include "operator/matrices.h"

#include <inttypes.h>

#include "dense/host/input.h"
#include "gpu/gpu.h"
#include "kernels/operator/steps.h"

// Writes (A + A')/2, and returns the lesser of its 1-norm and its Frobenius norm.
static double keep(const cueig_input *input, double *kept) {
  const int64_t n = input->problem->n;
  const cueig_scalar *wide = cueig_scalar_with(input->problem->scalar->is_complex, false);
  for (int64_t col = 0; col < n; col++) {
    for (int64_t row = col; row < n; row++) {
      cueig_complex lower, upper;
      cueig_input_pair(input, row, col, &lower, &upper);
      const cueig_complex mean = {cueig_midpoint(lower.re, upper.re),
                                  cueig_midpoint(lower.im, upper.im)};
      cueig_store(wide, kept, col + row * n, cueig_conj(mean));
      cueig_store(wide, kept, row + col * n, mean);
    }
  }
  double largest_sum = 0, squares = 0;
  for (int64_t col = 0; col < n; col++) {
    double sum = 0;
    for (int64_t i = col * n; i < (col + 1) * n; i++) {
      const double square = cueig_abs2(cueig_input_scaled(input, cueig_load(wide, kept, i)));
      sum += sqrt(square);
      squares += square;
    }
    largest_sum = fmax(largest_sum, sum);
  }
  return fmin(largest_sum, sqrt(squares)) / input->scale.first / input->scale.second;
}

static cueig_status read_one(const cueig_problem *problem, const void *matrix,
                             cueig_spectrum *spectrum, double *kept, double *norm,
                             cueig_error *error) {
  if (!matrix) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the matrix is NULL");
  cueig_input input = {.problem = problem, .a = matrix};
  CUEIG_TRY(cueig_input_survey(&input, spectrum, cueig_meter_silent(), error));
  *norm = keep(&input, kept);
  return CUEIG_OK;
}

cueig_status cueig_matrices_read(cueig_matrices *kept, const cueig_problem *problem,
                                 const void *const *matrices, int64_t count, cueig_error *error) {
  kept->operators = (cueig_operators){NULL, problem->n, count, problem->scalar->is_complex};
  const int64_t length = cueig_doubles_in_operator(&kept->operators);
  if (count < 1 || count > INT64_MAX / 32 / (length + 1)) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "a Hamiltonian cannot have %" PRId64 " operators",
                      count);
  }
  if (!matrices) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the list of operators is NULL");
  CUEIG_TRY(
      cueig_room_reserve(&kept->room, 0, count * (length + 1) * (int64_t)sizeof(double), error));
  double *data = (double *)kept->room.start;
  kept->operators.data = data;
  kept->norms = data + count * length;

  cueig_spectrum spectrum = {0};
  cueig_status status = CUEIG_OK;
  for (int64_t k = 0; k < count && !status; k++) {
    kept->norms[k] = 0;
    if (length == 0) continue;
    status = read_one(problem, matrices[k], &spectrum, data + k * length, &kept->norms[k], error);
    if (!status) continue;
    cueig_amend(error, " (operator %" PRId64 ")", k);
    error->member = k;
  }
  cueig_spectrum_free(&spectrum);
  return status;
}

double *cueig_operators_upload(cueig_gpu *gpu, const cueig_operators *operators) {
  const int64_t bytes = cueig_doubles_in_operator(operators) * (int64_t)sizeof(double);
  if (bytes == 0) return NULL;
  double *copy = cueig_gpu_allocate(gpu, operators->count * bytes);
  cueig_gpu_upload(gpu, copy, operators->data, bytes, operators->count, bytes);
  if (cueig_gpu_wait(gpu)) return copy;
  cueig_gpu_free(copy);
  return NULL;
}
