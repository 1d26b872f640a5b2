// Sparse matrices that span the whole operator, merged into compressed rows for the GPU.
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

static cueig_status cut_parcels(cueig_tuned *tuned, int64_t n, cueig_error *error) {
  const int64_t *starts = tuned->starts.items;
  for (int64_t top = 0, end; top <= n; top = end) {
    CUEIG_TRY(cueig_list_extend(&tuned->parcels, 1, sizeof(cueig_parcel), error));
    CUEIG_APPEND(tuned->parcels, cueig_parcel, (cueig_parcel){top, starts[top]});
    int64_t longest = top < n ? starts[top + 1] - starts[top] : 0;
    for (end = top + 1; end < cueig_min(top + CUEIG_ROW_THREADS, n); end++) {
      longest = cueig_max(longest, starts[end + 1] - starts[end]);
      if (starts[end + 1] - starts[top] > CUEIG_PARCEL_ENTRIES) break;
      if ((end + 1 - top) * longest > MOST_AREA) break;
    }
  }
  return CUEIG_OK;
}

cueig_status cueig_make_rows(cueig_tuned *tuned, const cueig_terms *h, cueig_error *error) {
  cueig_kron_term *terms = tuned->sorted.items, *end = terms + tuned->sorted.count;
  cueig_kron_term *taken = end;
  int64_t entries = 0;
  for (cueig_kron_term *t = end; t-- > terms + tuned->diagonal_count;) {
    const cueig_kron_term term = *t;
    if (count_entries(h, &term) == 0) continue;
    entries += count_entries(h, &term);
    *t = *--taken;
    *taken = term;
  }
  if (entries == 0) return CUEIG_OK;
  tuned->sorted.count = taken - terms;

  CUEIG_TRY(cueig_list_extend(&tuned->starts, h->n + 1, sizeof(int64_t), error));
  CUEIG_TRY(cueig_list_extend(&tuned->cols, entries, sizeof(uint32_t), error));
  CUEIG_TRY(
      cueig_list_extend(&tuned->entries[0], entries << tuned->is_complex, sizeof(double), error));
  CUEIG_APPEND(tuned->starts, int64_t, 0);
  for (int64_t row = 0; row < h->n; row++) {
    for (const cueig_kron_term *t = taken; t < end; t++) add_row(tuned, h, t, row);
    CUEIG_APPEND(tuned->starts, int64_t, tuned->cols.count);
  }
  return cut_parcels(tuned, h->n, error);
}
