// Sparse matrices that span the whole operator, merged into compressed rows for the GPU.
#include <stdlib.h>

#include "operator/forms.h"

enum {
  // A factor may be repeated so many times, as a real one is on the two parts of a complex vector.
  MOST_COPIES = 2,
  // A parcel's rows times the longest of them. So no thread adds more than 256 entries in a chain.
  MOST_AREA = 128 * CUEIG_ROW_THREADS,
};

static const cueig_kron_factor *first_factor(const cueig_terms *h, const cueig_kron_term *term) {
  return &h->factors[h->places[term->first].factor];
}

// The entries that it would add, or 0 if it does not suit.
static int64_t count_entries(const cueig_terms *h, const cueig_kron_term *term) {
  const cueig_kron_factor *f = first_factor(h, term);
  const int64_t copies = h->n / f->order;
  return term->count == 1 && f->starts && copies <= MOST_COPIES ? copies * f->count : 0;
}

static void add_row(cueig_tuned *tuned, const cueig_terms *h, const cueig_kron_term *term,
                    int64_t row) {
  const cueig_kron_factor *f = first_factor(h, term);
  const int64_t stride = h->places[term->first].stride, digit = cueig_digit(row, stride, f->order);
  for (int64_t k = 0, col; k < cueig_row_length(f, digit); k++) {
    const cueig_number x =
        cueig_number_times(term->coefficient, cueig_factor_entry(f, digit, k, &col));
    CUEIG_APPEND(tuned->cols, uint32_t, (uint32_t)(row + (col - digit) * stride));
    CUEIG_APPEND(tuned->entries[0], double, x.re);
    if (tuned->is_complex) CUEIG_APPEND(tuned->entries[0], double, x.im);
  }
}

// Puts the row that was just added in the last parcel, or in a new one. `longest` is of the last.
static cueig_status pack_row(cueig_tuned *tuned, int64_t row, int64_t length, int64_t *longest,
                             cueig_error *error) {
  CUEIG_TRY(cueig_list_extend(&tuned->parcels, 1, sizeof(cueig_parcel), error));
  cueig_parcel *last =
      (cueig_parcel *)tuned->parcels.items + cueig_max(tuned->parcels.count - 1, 0);
  *longest = cueig_max(*longest, length);
  if (row == 0 || last->rows == CUEIG_ROW_THREADS ||
      last->entries + length > CUEIG_PARCEL_ENTRIES || (last->rows + 1) * *longest > MOST_AREA) {
    last = (cueig_parcel *)tuned->parcels.items + tuned->parcels.count++;
    *last = (cueig_parcel){row, .entry = tuned->cols.count - length};
    *longest = length;
  }
  last->rows++;
  last->entries += length;
  CUEIG_APPEND(tuned->ends, uint16_t, (uint16_t)cueig_min(last->entries, CUEIG_PARCEL_ENTRIES));
  return CUEIG_OK;
}

static int long_rows_first(const void *a, const void *b) {
  const cueig_parcel *x = a, *y = b;
  const int64_t excess =
      cueig_max(y->entries, CUEIG_PARCEL_ENTRIES) - cueig_max(x->entries, CUEIG_PARCEL_ENTRIES);
  return (excess ? excess : x->row - y->row) < 0 ? -1 : x->row != y->row;
}

cueig_status cueig_make_rows(cueig_tuned *tuned, const cueig_terms *h, cueig_error *error) {
  cueig_kron_term *terms = tuned->sorted.items, *end = terms + tuned->sorted.count;
  cueig_kron_term *taken = end;
  int64_t entries = 0;
  for (cueig_kron_term *t = end; t > terms + tuned->diagonal_count;) {
    const cueig_kron_term term = *--t;
    if (count_entries(h, &term) == 0) continue;
    entries += count_entries(h, &term);
    *t = *--taken;
    *taken = term;
  }
  if (entries == 0) return CUEIG_OK;
  tuned->sorted.count = taken - terms;

  CUEIG_TRY(cueig_list_extend(&tuned->ends, h->n, sizeof(uint16_t), error));
  CUEIG_TRY(cueig_list_extend(&tuned->cols, entries, sizeof(uint32_t), error));
  CUEIG_TRY(
      cueig_list_extend(&tuned->entries[0], entries << tuned->is_complex, sizeof(double), error));
  for (int64_t row = 0, longest = 0; row < h->n; row++) {
    const int64_t before = tuned->cols.count;
    for (const cueig_kron_term *t = taken; t < end; t++) add_row(tuned, h, t, row);
    CUEIG_TRY(pack_row(tuned, row, tuned->cols.count - before, &longest, error));
  }
  qsort(tuned->parcels.items, (size_t)tuned->parcels.count, sizeof(cueig_parcel), long_rows_first);
  return CUEIG_OK;
}
