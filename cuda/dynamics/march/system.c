#include "dynamics/march/system.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "dynamics/march/tuning.h"
#include "operator/action.h"

// A density matrix of this order takes 64 GiB.
#define MAX_OPEN_ORDER (INT64_C(1) << 16)

bool cueig_terms_are_full(const cueig_terms *h, int64_t operators) {
  return cueig_terms_cost(h) * FULL_SHARE > (double)(h->n * operators);
}

// ---- Jumps ----

static cueig_status make_adjoint(cueig_operator **adjoint, const cueig_terms *l,
                                 cueig_error *error) {
  int64_t count = 0, factor;
  for (int64_t row = 0; row < l->n; row++) {
    for (cueig_row r = cueig_row_of(row); cueig_row_next(l, &r);) count++;
  }
  CUEIG_TRY(cueig_operator_create(adjoint, l->n, error));
  if (count == 0) return CUEIG_OK;
  cueig_room room = {0};
  const int64_t each = sizeof(cueig_number) + 2 * sizeof(int64_t);
  CUEIG_TRY(cueig_room_reserve(&room, 0, count * each, error));
  cueig_number *values = (cueig_number *)room.start;
  int64_t *rows = (int64_t *)(values + count), *cols = rows + count;
  for (int64_t row = 0, e = 0; row < l->n; row++) {
    for (cueig_row r = cueig_row_of(row); cueig_row_next(l, &r); e++) {
      rows[e] = r.col;
      cols[e] = row;
      values[e] = (cueig_number){r.value.re, -r.value.im};
    }
  }
  const cueig_status status = cueig_operator_add_sparse(*adjoint, CUEIG_COMPLEX128, l->n, count,
                                                        rows, cols, values, &factor, error);
  cueig_room_free(&room);
  return status ? status
                : cueig_operator_add_term(*adjoint, 1, 0, 1, &factor, &(int64_t){1}, error);
}

static cueig_status add_jump(cueig_system *system, int64_t n, const cueig_operator *op,
                             cueig_error *error) {
  if (!op) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the operator is NULL");
  if (op->n != n) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "the order %" PRId64 " differs from the first operator's %" PRId64, op->n, n);
  }
  const cueig_terms terms = cueig_operator_terms(op);
  double norm;
  CUEIG_TRY(cueig_terms_bound(&terms, &norm, error));
  system->damping += 2 * norm * norm;
  if (!isfinite(system->damping))
    return cueig_fail(error, CUEIG_ERROR_NOT_FINITE, "the rates add up to more than float64 holds");
  cueig_jump *jump = &system->jumps[system->jump_count++];
  CUEIG_TRY(cueig_operator_create(&jump->op, n, error));
  CUEIG_TRY(cueig_operator_add_part(jump->op, op, error));
  return cueig_terms_are_full(&terms, 1) ? CUEIG_OK : make_adjoint(&jump->adjoint, &terms, error);
}

cueig_status cueig_system_open(cueig_system *system, int64_t n, const cueig_operator *const *jumps,
                               int64_t count, cueig_error *error) {
  if (count < 0 || count > INT32_MAX)
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "there cannot be %" PRId64 " jumps", count);
  if (count > 0 && !jumps) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the list of jumps is NULL");
  if (n > MAX_OPEN_ORDER) {
    const double bytes = fmin((double)n * (double)n * sizeof(cueig_number), 0x1p62);
    return cueig_fail_memory(error, "for one density matrix", (int64_t)bytes, 0);
  }
  system->is_open = true;
  system->jumps = calloc((size_t)count + 1, sizeof *system->jumps);
  if (!system->jumps)
    return cueig_fail_memory(error, "on the host", (count + 1) * (int64_t)sizeof(cueig_jump), 0);
  for (int64_t j = 0; j < count; j++) {
    if (!add_jump(system, n, jumps[j], error)) continue;
    cueig_amend(error, " (jump %" PRId64 ")", j);
    error->member = j;
    return error->status;
  }
  return CUEIG_OK;
}

// ---- Operators ----

// Cuts the system's arrays. Matrices become terms of one factor each.
static int64_t lay_out(cueig_system *system, const cueig_operators *matrices, bool has_terms,
                       char *base) {
  const int64_t count = matrices->count, n = matrices->n, wrapped = has_terms ? 0 : count;
  cueig_host_arena arena = {(uintptr_t)base};
  system->parts = cueig_arena_take(&arena, count, sizeof *system->parts);
  system->centres = cueig_arena_take(&arena, count, sizeof *system->centres);
  system->radii = cueig_arena_take(&arena, count, sizeof *system->radii);
  cueig_kron_term *terms = cueig_arena_take(&arena, wrapped, sizeof *terms);
  cueig_kron_place *places = cueig_arena_take(&arena, wrapped, sizeof *places);
  cueig_kron_factor *factors = cueig_arena_take(&arena, wrapped, sizeof *factors);
  for (int64_t k = 0; base && k < wrapped; k++) {
    terms[k] = (cueig_kron_term){{1, 0}, .first = k, .count = 1, .part = k};
    places[k] = (cueig_kron_place){k, 1};
    factors[k] = (cueig_kron_factor){
        n, n * n, .values = matrices->data + k * cueig_doubles_in_operator(matrices),
        .is_complex = matrices->is_complex};
  }
  system->terms = (cueig_terms){n, terms, places, factors, NULL, count, count, count, count};
  return arena.used;
}

// Narrows the disc of this centre and radius, if Gershgorin's discs lie in a smaller one.
static cueig_status narrow(const cueig_terms *h, double *centre, double *radius, cueig_meter meter,
                           cueig_error *error) {
  double lowest = INFINITY, highest = -INFINITY;
  for (int64_t row = 0, met = 0; row < h->n; row++) {
    double diagonal = 0, others = 0;
    for (cueig_row r = cueig_row_of(row); cueig_row_next(h, &r);) {
      if (++met % HEARING_PERIOD == 0) CUEIG_TRY(cueig_meter_report(meter, 0, error));
      if (r.col == row) {
        diagonal += r.value.re;
      } else {
        others += r.value.im == 0 ? fabs(r.value.re) : hypot(r.value.re, r.value.im);
      }
    }
    lowest = fmin(lowest, diagonal - others);
    highest = fmax(highest, diagonal + others);
  }
  const double half = highest / 2 - lowest / 2 + 4 * DBL_EPSILON * *radius;
  if (half < *radius) {
    *centre = lowest / 2 + highest / 2;
    *radius = half;
  }
  return CUEIG_OK;
}

// A complex entry makes two real ones, and more yet in a state vector.
static double estimate_entries(const cueig_system *system) {
  double in_row = cueig_terms_cost(&system->terms) * (cueig_terms_are_real(&system->terms) ? 1 : 2);
  if (system->is_open) in_row = 2 * in_row + 2;
  for (int64_t j = 0; j < system->jump_count; j++) {
    const cueig_terms l = cueig_operator_terms(system->jumps[j].op);
    in_row += pow(cueig_terms_cost(&l), 2) * (cueig_terms_are_real(&l) ? 1 : 2);
  }
  return in_row * (double)system->length;
}

// For a closed system's matrices, which may be mostly zeros.
static double count_entries(const cueig_operators *matrices) {
  int64_t parts = 0;
  for (int64_t i = 0; i < matrices->count * cueig_doubles_in_operator(matrices); i++)
    parts += matrices->data[i] != 0;
  return 2 * (double)parts;
}

cueig_status cueig_system_measure(cueig_system *system, const cueig_matrices *matrices,
                                  const cueig_operator *sum, cueig_meter meter,
                                  cueig_error *error) {
  if (system->is_measured) return CUEIG_OK;
  const cueig_operators *given = &matrices->operators;
  CUEIG_TRY(cueig_room_reserve(&system->room, 0, lay_out(system, given, sum, NULL), error));
  lay_out(system, given, sum, system->room.start);
  if (sum) system->terms = cueig_operator_terms(sum);
  system->n = given->n;
  system->length = given->n * (system->is_open ? given->n : 2);
  system->operators = given->count;
  system->entries = sum ? estimate_entries(system) : count_entries(given);

  const cueig_terms *all = &system->terms;
  const bool is_surveyed = cueig_terms_cost(all) * (double)all->n <= SURVEYED_ENTRIES;
  for (int64_t k = 0, done = 0; k < system->operators; k++) {
    cueig_terms *part = &system->parts[k];
    *part = *all;
    if (done > 0) part->terms += done;
    part->term_count = 0;
    for (; done < all->term_count && all->terms[done].part == k; done++) part->term_count++;
    system->centres[k] = 0;
    system->radii[k] = matrices->norms[k];
    if (is_surveyed) CUEIG_TRY(narrow(part, &system->centres[k], &system->radii[k], meter, error));
    if (system->is_open) system->radii[k] *= 2;  // a commutator has the differences of the levels
  }
  system->is_measured = true;
  return CUEIG_OK;
}

// ---- Tuned products ----

static void forget_tuning(cueig_system *system) {
  for (int64_t k = 0; system->tuned && k < system->operators; k++)
    cueig_tuned_free(&system->tuned[k]);
  system->tuned = NULL;
  system->tuned_for = CUEIG_BACKEND_AUTO;
}

// A real operator is tuned for real vectors. On pairs (re, im) it is itself times an identity of
// order 2, and `doubled` has the places of that.
static cueig_status tune(cueig_tuned *tuned, cueig_terms h, const cueig_kron_place *doubled,
                         cueig_backend backend, cueig_error *error) {
  if (!cueig_terms_are_real(&h)) {
    CUEIG_TRY(cueig_tuned_make(tuned, &h, true, backend, error));
    if (tuned->is_complex) return CUEIG_OK;
    cueig_tuned_free(tuned);
  }
  h.n *= 2;
  h.places = doubled;
  return cueig_tuned_make(tuned, &h, false, backend, error);
}

cueig_status cueig_system_tune(cueig_system *system, cueig_backend backend, cueig_error *error) {
  const cueig_terms *all = &system->terms;
  if (system->tuned_for == backend || system->is_open || system->length < TUNED_LENGTH ||
      cueig_terms_are_full(all, system->operators)) {
    return CUEIG_OK;
  }
  forget_tuning(system);
  const int64_t bytes = system->operators * (int64_t)sizeof(cueig_tuned) +
                        all->place_count * (int64_t)sizeof(cueig_kron_place);
  CUEIG_TRY(cueig_room_reserve(&system->tuned_room, 0, bytes, error));
  system->tuned = memset(system->tuned_room.start, 0, (size_t)bytes);
  cueig_kron_place *doubled = (cueig_kron_place *)(system->tuned + system->operators);
  for (int64_t p = 0; p < all->place_count; p++)
    doubled[p] = (cueig_kron_place){all->places[p].factor, 2 * all->places[p].stride};
  for (int64_t k = 0; k < system->operators; k++)
    CUEIG_TRY(tune(&system->tuned[k], system->parts[k], doubled, backend, error));
  system->tuned_for = backend;
  return CUEIG_OK;
}

void cueig_system_free(cueig_system *system) {
  forget_tuning(system);
  cueig_room_free(&system->tuned_room);
  for (int64_t j = 0; j < system->jump_count; j++) {
    cueig_operator_destroy(system->jumps[j].op);
    cueig_operator_destroy(system->jumps[j].adjoint);
  }
  free(system->jumps);
  cueig_room_free(&system->room);
  for (int t = 0; t < 2; t++) {
    cueig_room_free(&system->tables[t].room);
    cueig_room_free(&system->tables[t].deal_room);
  }
}
