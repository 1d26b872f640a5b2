// The public calls that build an operator.
#include "operator/operator.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/budget.h"
#include "base/element.h"

#define MAX_ORDER (INT64_C(1) << 62)
#define MAX_COUNT (INT64_C(1) << 56)  // so that no count of bytes overflows

// ---- Storage ----

cueig_status cueig_list_extend(cueig_list *list, int64_t more, size_t each, cueig_error *error) {
  if (list->count + more <= list->capacity) return CUEIG_OK;
  const int64_t capacity = 2 * list->count + more + 8, bytes = capacity * (int64_t)each;
  void *items = malloc((size_t)bytes);
  if (!items) return cueig_fail_memory(error, "on the host", bytes, 0);
  if (list->count > 0) memcpy(items, list->items, (size_t)list->count * each);
  free(list->items);
  list->items = items;
  list->capacity = capacity;
  return CUEIG_OK;
}

// The arrays of a factor in the making.
typedef struct draft {
  int64_t *starts, *cols;
  double *values;
} draft;

// Gives the factor its arrays, as zeros, and room in the list.
static cueig_status furnish(cueig_operator *op, cueig_kron_factor *f, bool is_sparse, draft *d,
                            cueig_error *error) {
  const int64_t indices = is_sparse ? cueig_min(f->order, MAX_COUNT) + 1 + f->count : 0;
  const int64_t bytes = (indices + (f->count << f->is_complex)) * (int64_t)sizeof(double);
  CUEIG_TRY(cueig_budget_check_host(bytes, error));
  CUEIG_TRY(cueig_list_extend(&op->factors, 1, sizeof *f, error));
  CUEIG_TRY(cueig_list_extend(&op->allocations, 1, sizeof(void *), error));
  int64_t *memory = calloc(1, (size_t)bytes);
  if (!memory) return cueig_fail_memory(error, "on the host", bytes, 0);
  CUEIG_APPEND(op->allocations, void *, memory);
  *d = (draft){is_sparse ? memory : NULL, is_sparse ? memory + f->order + 1 : NULL,
               (double *)(memory + indices)};
  f->starts = d->starts;
  f->cols = d->cols;
  f->values = d->values;
  return CUEIG_OK;
}

// Factor 0 is the 1 x 1 identity, which stands in a term that has no other. Callers count from the
// next.
static int64_t enlist(cueig_operator *op, cueig_kron_factor f) {
  CUEIG_APPEND(op->factors, cueig_kron_factor, f);
  return op->factors.count - 2;
}

cueig_terms cueig_operator_terms(const cueig_operator *op) {
  return (cueig_terms){op->n,    op->terms.items, op->places.items, op->factors.items,
                       NULL,     op->terms.count, op->places.count, op->factors.count,
                       op->parts};
}

// ---- Lifetime ----

static cueig_status create(cueig_operator **created, int64_t n, cueig_error *error) {
  static const double one = 1;
  if (!created) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the operator's address is NULL");
  *created = NULL;
  if (n < 1 || n > MAX_ORDER)
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "order %" PRId64 " is outside [1, 2^62]", n);
  cueig_list factors = {0};
  CUEIG_TRY(cueig_list_extend(&factors, 1, sizeof(cueig_kron_factor), error));
  cueig_operator *op = malloc(sizeof *op);
  if (!op) {
    free(factors.items);
    return cueig_fail_memory(error, "on the host", sizeof *op, 0);
  }
  *op = (cueig_operator){n, .factors = factors};
  enlist(op, (cueig_kron_factor){1, 1, .values = &one, .largest = 1});
  *created = op;
  return CUEIG_OK;
}

cueig_status cueig_operator_create(cueig_operator **op, int64_t n, cueig_error *error) {
  cueig_error detail;
  return cueig_finish(create(op, n, &detail), &detail, error);
}

void cueig_operator_destroy(cueig_operator *op) {
  if (!op) return;
  for (int64_t i = 0; i < op->allocations.count; i++) free(((void **)op->allocations.items)[i]);
  free(op->allocations.items);
  free(op->factors.items);
  free(op->places.items);
  free(op->terms.items);
  free(op);
}

// ---- Factors ----

// A factor as the caller has it.
typedef struct given {
  const cueig_scalar *scalar;
  int64_t order, count;
  const int64_t *rows, *cols;
  const void *values;
  bool is_sparse;
} given;

static cueig_status survey(const given *g, cueig_kron_factor *f, cueig_error *error) {
  *f = (cueig_kron_factor){g->order, g->count};
  for (int64_t i = 0; i < g->count; i++) {
    const int64_t row = g->is_sparse ? g->rows[i] : i % g->order;
    const int64_t col = g->is_sparse ? g->cols[i] : i / g->order;
    const cueig_complex x = cueig_load(g->scalar, g->values, i);
    const bool is_inside = row >= 0 && row < g->order && col >= 0 && col < g->order;
    if (!is_inside || !isfinite(x.re) || !isfinite(x.im)) {
      const cueig_status status = is_inside ? CUEIG_ERROR_NOT_FINITE : CUEIG_ERROR_SHAPE;
      cueig_describe(error, status, "the entry at row %" PRId64 ", column %" PRId64 " is %s", row,
                     col, is_inside ? "NaN or infinite" : "outside the factor");
      error->row = row;
      error->col = col;
      return status;
    }
    f->largest = fmax(f->largest, fmax(fabs(x.re), fabs(x.im)));
    f->is_complex |= x.im != 0;
  }
  return CUEIG_OK;
}

static void copy_entries(const given *g, const cueig_scalar *kept, const draft *d) {
  if (!g->is_sparse) {
    for (int64_t i = 0; i < g->count; i++)
      cueig_store(kept, d->values, i, cueig_load(g->scalar, g->values, i));
    return;
  }
  // A counting sort by row. Each start comes down from its row's end as the row is filled.
  for (int64_t i = 0; i < g->count; i++) d->starts[g->rows[i]]++;
  for (int64_t row = 0; row < g->order; row++) d->starts[row + 1] += d->starts[row];
  for (int64_t i = g->count - 1; i >= 0; i--) {
    const int64_t at = --d->starts[g->rows[i]];
    d->cols[at] = g->cols[i];
    cueig_store(kept, d->values, at, cueig_load(g->scalar, g->values, i));
  }
}

static cueig_status add_factor(cueig_operator *op, given g, int64_t *factor, cueig_error *error) {
  if (!op || !factor)
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the operator or the factor's address is NULL");
  if (!g.scalar || g.scalar->is_integer)
    return cueig_fail(error, CUEIG_ERROR_OPTION, "a factor's type must be a floating-point type");
  if (g.order < 1 || op->n % g.order != 0) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "a factor's order %" PRId64 " does not divide order %" PRId64, g.order,
                      op->n);
  }
  if (!g.is_sparse) g.count = g.order > MAX_COUNT / g.order ? INT64_MAX : g.order * g.order;
  if (g.count < 0 || g.count > MAX_COUNT)
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "a factor cannot have so many entries");
  if (g.count > 0 && (!g.values || (g.is_sparse && (!g.rows || !g.cols))))
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "an array of a factor is NULL");
  cueig_kron_factor f;
  draft d;
  CUEIG_TRY(survey(&g, &f, error));
  CUEIG_TRY(furnish(op, &f, g.is_sparse, &d, error));
  copy_entries(&g, cueig_scalar_with(f.is_complex, false), &d);
  *factor = enlist(op, f);
  return CUEIG_OK;
}

cueig_status cueig_operator_add_dense(cueig_operator *op, cueig_type type, const void *a,
                                      int64_t order, int64_t *factor, cueig_error *error) {
  cueig_error detail;
  const given g = {cueig_scalar_of(type), order, .values = a};
  return cueig_finish(add_factor(op, g, factor, &detail), &detail, error);
}

cueig_status cueig_operator_add_sparse(cueig_operator *op, cueig_type type, int64_t order,
                                       int64_t count, const int64_t *rows, const int64_t *cols,
                                       const void *values, int64_t *factor, cueig_error *error) {
  cueig_error detail;
  const given g = {cueig_scalar_of(type), order, count, rows, cols, values, .is_sparse = true};
  return cueig_finish(add_factor(op, g, factor, &detail), &detail, error);
}

cueig_status cueig_operator_borrow_dense(cueig_operator *op, const double *a, bool is_complex,
                                         int64_t order, double largest, int64_t *factor,
                                         cueig_error *error) {
  CUEIG_TRY(cueig_list_extend(&op->factors, 1, sizeof(cueig_kron_factor), error));
  *factor =
      enlist(op, (cueig_kron_factor){order, order * order, NULL, NULL, a, largest, is_complex});
  return CUEIG_OK;
}

// ---- Terms ----

// The walk multiplies in this order too, so it cannot overflow where this does not.
double cueig_term_size(const cueig_terms *h, const cueig_kron_term *term) {
  double size = fmax(fabs(term->coefficient.re), fabs(term->coefficient.im));
  for (int64_t p = term->first + term->count - 1; p >= term->first; p--)
    size *= h->factors[h->places[p].factor].largest;
  return size;
}

static cueig_status check_places(const cueig_terms *h, int64_t count, const int64_t *factors,
                                 const int64_t *strides, cueig_error *error) {
  if (count < 0 || (count > 0 && (!factors || !strides)))
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "a term's count is negative, or an array is NULL");
  for (int64_t i = 0, above = h->n; i < count; above = strides[i++]) {
    if (factors[i] < 0 || factors[i] >= h->factor_count - 1)
      return cueig_fail(error, CUEIG_ERROR_SHAPE, "there is no factor %" PRId64, factors[i]);
    const int64_t order = h->factors[factors[i] + 1].order;
    if (strides[i] > 0 && above % strides[i] == 0 && above / strides[i] % order == 0) continue;
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "at place %" PRId64 " of a term, order %" PRId64 " times stride %" PRId64
                      " does not divide %" PRId64,
                      i, order, strides[i], above);
  }
  return CUEIG_OK;
}

static cueig_status add_term(cueig_operator *op, cueig_number coefficient, int64_t count,
                             const int64_t *factors, const int64_t *strides, cueig_error *error) {
  if (!op) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the operator is NULL");
  cueig_terms h = cueig_operator_terms(op);
  CUEIG_TRY(check_places(&h, count, factors, strides, error));
  const cueig_kron_term term = {coefficient, op->places.count, cueig_max(count, 1)};
  CUEIG_TRY(cueig_list_extend(&op->places, term.count, sizeof(cueig_kron_place), error));
  CUEIG_TRY(cueig_list_extend(&op->terms, 1, sizeof term, error));
  if (count == 0) CUEIG_APPEND(op->places, cueig_kron_place, (cueig_kron_place){0, 1});
  for (int64_t i = count - 1; i >= 0; i--)
    CUEIG_APPEND(op->places, cueig_kron_place, (cueig_kron_place){factors[i] + 1, strides[i]});
  h = cueig_operator_terms(op);
  if (!isfinite(coefficient.re) || !isfinite(coefficient.im) ||
      !isfinite(cueig_term_size(&h, &term))) {
    op->places.count = term.first;
    return cueig_fail(error, CUEIG_ERROR_NOT_FINITE,
                      "term %" PRId64 " has entries that are NaN or past float64", op->terms.count);
  }
  CUEIG_APPEND(op->terms, cueig_kron_term, term);
  return CUEIG_OK;
}

cueig_status cueig_operator_add_term(cueig_operator *op, double re, double im, int64_t count,
                                     const int64_t *factors, const int64_t *strides,
                                     cueig_error *error) {
  cueig_error detail;
  return cueig_finish(add_term(op, (cueig_number){re, im}, count, factors, strides, &detail),
                      &detail, error);
}

bool cueig_terms_are_real(const cueig_terms *h) {
  for (int64_t t = 0; t < h->term_count; t++) {
    if (h->terms[t].coefficient.im != 0) return false;
  }
  for (int64_t p = 0; p < h->place_count; p++) {
    if (h->factors[h->places[p].factor].is_complex) return false;
  }
  return true;
}

// ---- Parts ----

static cueig_status copy_factor(cueig_operator *op, const cueig_kron_factor *from,
                                cueig_error *error) {
  cueig_kron_factor f = *from;
  draft d;
  CUEIG_TRY(furnish(op, &f, from->starts != NULL, &d, error));
  if (d.starts) {
    memcpy(d.starts, from->starts, (size_t)(f.order + 1) * sizeof *d.starts);
    memcpy(d.cols, from->cols, (size_t)f.count * sizeof *d.cols);
  }
  memcpy(d.values, from->values, (size_t)(f.count << f.is_complex) * sizeof *d.values);
  enlist(op, f);
  return CUEIG_OK;
}

typedef cueig_status copier(cueig_operator *op, const cueig_kron_factor *from, cueig_error *error);

static cueig_status append_terms(cueig_operator *sum, const cueig_terms *part, copier *copy,
                                 cueig_error *error) {
  const cueig_terms h = *part;
  const int64_t factors = sum->factors.count, places = sum->places.count;
  for (int64_t i = 0; i < h.factor_count; i++) CUEIG_TRY(copy(sum, &h.factors[i], error));
  CUEIG_TRY(cueig_list_extend(&sum->places, h.place_count, sizeof *h.places, error));
  CUEIG_TRY(cueig_list_extend(&sum->terms, h.term_count, sizeof *h.terms, error));
  for (int64_t p = 0; p < h.place_count; p++) {
    CUEIG_APPEND(sum->places, cueig_kron_place,
                 (cueig_kron_place){factors + h.places[p].factor, h.places[p].stride});
  }
  for (int64_t i = 0; i < h.term_count; i++) {
    const cueig_kron_term t = h.terms[i];
    CUEIG_APPEND(sum->terms, cueig_kron_term,
                 (cueig_kron_term){t.coefficient, places + t.first, t.count, sum->parts});
  }
  sum->parts++;
  return CUEIG_OK;
}

cueig_status cueig_operator_add_part(cueig_operator *sum, const cueig_operator *part,
                                     cueig_error *error) {
  const cueig_terms h = cueig_operator_terms(part);
  return append_terms(sum, &h, copy_factor, error);
}

// ---- The Hermitian part ----

static cueig_status copy_adjoint(cueig_operator *op, const cueig_kron_factor *from,
                                 cueig_error *error) {
  cueig_kron_factor f = *from;
  const cueig_scalar *kept = cueig_scalar_with(f.is_complex, false);
  draft d;
  CUEIG_TRY(furnish(op, &f, from->starts != NULL, &d, error));
  // A counting sort by column, as in copy_entries.
  for (int64_t i = 0; d.starts && i < f.count; i++) d.starts[from->cols[i]]++;
  for (int64_t col = 0; d.starts && col < f.order; col++) d.starts[col + 1] += d.starts[col];
  for (int64_t row = 0; row < f.order; row++) {
    for (int64_t k = 0, col; k < cueig_row_length(from, row); k++) {
      const cueig_number x = cueig_factor_entry(from, row, k, &col);
      const int64_t at = d.starts ? --d.starts[col] : col + row * f.order;
      if (d.starts) d.cols[at] = row;
      cueig_store(kept, d.values, at, (cueig_complex){x.re, -x.im});
    }
  }
  enlist(op, f);
  return CUEIG_OK;
}

cueig_status cueig_hermitian_part(cueig_operator **part, const cueig_terms *h, cueig_error *error) {
  CUEIG_TRY(create(part, h->n, error));
  for (int side = 0; side < 2; side++) {
    const int64_t first = (*part)->terms.count;
    CUEIG_TRY(append_terms(*part, h, side ? copy_adjoint : copy_factor, error));
    cueig_kron_term *terms = (*part)->terms.items;
    for (int64_t t = first; t < (*part)->terms.count; t++) {
      terms[t].coefficient.re /= 2;
      terms[t].coefficient.im /= side ? -2 : 2;
    }
  }
  return CUEIG_OK;
}
