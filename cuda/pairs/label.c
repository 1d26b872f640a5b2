// The public call that gives basis states their levels.
#include <inttypes.h>

#include "pairs/desk.h"
#include "pairs/matching.h"

static cueig_status check_indices(const cueig_pairs *pairs, const int64_t *indices, int64_t count,
                                  cueig_error *error) {
  if (count < 0 || count > pairs->k) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "%" PRId64 " states cannot each have one of %" PRId64 " levels", count,
                      pairs->k);
  }
  for (int64_t i = 0; i < count; i++) {
    if (indices[i] < 0 || indices[i] >= pairs->n) {
      return cueig_fail(error, CUEIG_ERROR_SHAPE, "state %" PRId64 " is outside order %" PRId64,
                        indices[i], pairs->n);
    }
    for (int64_t j = 0; j < i; j++) {
      if (indices[j] != indices[i]) continue;
      return cueig_fail(error, CUEIG_ERROR_SHAPE, "state %" PRId64 " is given twice", indices[i]);
    }
  }
  return CUEIG_OK;
}

static cueig_status weigh(const cueig_pairs *pairs, const int64_t *indices, const cueig_matching *m,
                          cueig_error *error) {
  const cueig_scalar *scalar = cueig_scalar_of(pairs->type);
  for (int64_t level = 0; level < m->cols; level++) {
    for (int64_t i = 0; i < m->rows; i++) {
      const double weight =
          cueig_abs2(cueig_load(scalar, pairs->vectors, indices[i] + level * pairs->n));
      if (!(weight <= CUEIG_MOST_WEIGHT)) return cueig_refuse_vector(-1, level, error);
      m->weights[i * m->cols + level] = weight;
    }
  }
  return CUEIG_OK;
}

static cueig_status label(const cueig_pairs *callers, const int64_t *indices, int64_t count,
                          int64_t *levels, double *weights, cueig_error *error) {
  cueig_pairs pairs;
  CUEIG_TRY(cueig_pairs_read(&pairs, callers, CUEIG_NEEDS_ONE | CUEIG_NEEDS_ORTHONORMAL, error));
  if (count > 0 && (!indices || !levels || !weights))
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the states, levels or weights are NULL");
  CUEIG_TRY(check_indices(&pairs, indices, count, error));
  if (count == 0) return CUEIG_OK;
  cueig_arena size = {0};
  cueig_matching_take(&size, count, pairs.k);
  cueig_room room = {0};
  CUEIG_TRY(cueig_room_reserve(&room, 0, size.used, error));
  const cueig_matching m = cueig_matching_take(&(cueig_arena){room.start}, count, pairs.k);
  const cueig_status status = weigh(&pairs, indices, &m, error);
  if (!status) cueig_match(&m);
  for (int64_t level = 0; level < pairs.k && !status; level++) {
    const int64_t i = m.owners[level];
    if (i < 0) continue;
    levels[i] = level;
    weights[i] = m.weights[i * m.cols + level];
  }
  cueig_room_free(&room);
  return status;
}

cueig_status cueig_pairs_label(const cueig_pairs *pairs, const int64_t *indices, int64_t count,
                               int64_t *levels, double *weights, cueig_error *error) {
  cueig_error detail;
  return cueig_finish(label(pairs, indices, count, levels, weights, &detail), &detail, error);
}
