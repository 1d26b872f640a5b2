// A Kronecker product of one diagonal of each factor is itself one diagonal. Its weights are the
// outer product of two tables: one for the sites to the left of a cut, and one for those to its
// right. So a band takes memory by the square root of the order.
#include <math.h>
#include <stdlib.h>

#include "cpu/room.h"
#include "kernels/operator/steps.h"
#include "operator/forms.h"

enum {
  // A band's entry costs a sixteenth or less of one that is walked, so most of it may be zeros.
  BANDS_PER_ENTRY = 16,
  MOST_DIAGONALS = 128,  // of one factor
  // The right table is about four times the square root long, since the CPU's loops run along it.
  HIGH_PENALTY = 16,
  // The tables' entries are no more than this, or than so many for each row.
  FREE_ENTRIES = 1 << 22,
  ENTRIES_PER_ROW = 8,
  MOST_PARTS = 6,  // the real bands that a complex one makes
};

// A factor's values of col - row. A count past MOST_DIAGONALS stands for too many.
typedef struct diagonals {
  int count;
  int64_t offsets[MOST_DIAGONALS + 1];
} diagonals;

typedef struct builder {
  cueig_tuned *tuned;
  const cueig_terms *h;
  cueig_error *error;
  diagonals *diagonals;      // by factor
  int64_t cut;               // the order of the sites to its right
  cueig_number *high, *low;  // of the band in hand
} builder;

// ---- Which terms, and where to cut ----

static void find_diagonals(const cueig_kron_factor *f, diagonals *d) {
  for (int64_t row = 0; row < f->order; row++) {
    for (int64_t k = 0, col; k < cueig_row_length(f, row); k++) {
      if (d->count > MOST_DIAGONALS) return;
      (void)cueig_factor_entry(f, row, k, &col);
      int i = 0;
      while (i < d->count && d->offsets[i] != col - row) i++;
      if (i == d->count) d->offsets[d->count++] = col - row;
    }
  }
}

// Infinite for a term that is better walked.
static double count_bands(const builder *b, const cueig_kron_term *term) {
  double bands = 1;
  for (int64_t p = term->first; p < term->first + term->count; p++) {
    const int count = b->diagonals[b->h->places[p].factor].count;
    bands *= count > MOST_DIAGONALS ? HUGE_VAL : count;
  }
  cueig_terms alone = *b->h;
  alone.terms = term;
  alone.term_count = 1;
  return bands <= BANDS_PER_ENTRY * cueig_terms_cost(&alone) ? bands : HUGE_VAL;
}

static int64_t end_of(const cueig_terms *h, int64_t place) {
  return h->places[place].stride * h->factors[h->places[place].factor].order;
}

static bool splits_no_factor(const builder *b, int64_t cut) {
  const cueig_terms *h = b->h;
  for (const cueig_kron_term *t = h->terms; t < h->terms + h->term_count; t++) {
    for (int64_t p = t->first; p < t->first + t->count; p++) {
      const bool splits = cut % end_of(h, p) != 0 && h->places[p].stride % cut != 0;
      if (splits && isfinite(count_bands(b, t))) return false;
    }
  }
  return true;
}

static int64_t choose_cut(const builder *b) {
  const int64_t n = b->h->n;
  int64_t best = n;
  for (int64_t i = 0; i < 2 * b->h->place_count; i++) {
    const int64_t cut = i % 2 ? end_of(b->h, i / 2) : b->h->places[i / 2].stride;
    const bool is_better = cut + HIGH_PENALTY * (n / cut) < best + HIGH_PENALTY * (n / best);
    if (is_better && splits_no_factor(b, cut)) best = cut;
  }
  return best;
}

// ---- One band ----

// Multiplies a table by a diagonal of the factor, whose largest entry is taken as 1.
static void weigh(cueig_number *table, int64_t size, const cueig_kron_factor *f, int64_t stride,
                  int64_t offset) {
  for (int64_t digit = 0; digit < f->order; digit++) {
    const bool is_inside = digit + offset >= 0 && digit + offset < f->order;
    cueig_number x = is_inside ? cueig_factor_at(f, digit, digit + offset) : (cueig_number){0, 0};
    x = (cueig_number){x.re / f->largest, x.im / f->largest};
    for (int64_t start = digit * stride; start < size; start += f->order * stride) {
      for (int64_t i = start; i < start + stride; i++) table[i] = cueig_number_times(table[i], x);
    }
  }
}

// Fills the two tables for the term's band with this number, and returns its offset.
static int64_t tabulate(const builder *b, const cueig_kron_term *term, int64_t number) {
  const int64_t highs = b->h->n / b->cut;
  cueig_number size = term->coefficient;
  for (int64_t p = term->first + term->count - 1; p >= term->first; p--)
    size = cueig_number_times(size, (cueig_number){b->h->factors[b->h->places[p].factor].largest});
  for (int64_t i = 0; i < highs; i++) b->high[i] = size;
  for (int64_t i = 0; i < b->cut; i++) b->low[i] = (cueig_number){1, 0};
  int64_t offset = 0;
  for (int64_t p = term->first; p < term->first + term->count; p++) {
    const cueig_kron_place place = b->h->places[p];
    const cueig_kron_factor *f = &b->h->factors[place.factor];
    const diagonals *d = &b->diagonals[place.factor];
    const int64_t count = cueig_max(d->count, 1), own = d->offsets[number % count];
    number /= count;
    offset += own * place.stride;
    if (place.stride % b->cut == 0) {
      weigh(b->high, highs, f, place.stride / b->cut, own);
    } else {
      weigh(b->low, b->cut, f, place.stride, own);
    }
  }
  return offset;
}

// Entry i of a real band of the low table times `turn`. The band that goes a `step` of 0 keeps each
// part of a number in its place, 1 takes the real part from the imaginary, and -1 the reverse.
static double real_entry(const builder *b, cueig_number turn, int step, int64_t i) {
  const cueig_number x = cueig_number_times(b->low[i >> b->tuned->is_complex], turn);
  if (step == 0) return x.re;
  return (i & 1) == (step < 0) ? -step * x.im : 0;
}

// Adds the band of the high table's real or imaginary part, unless it is zero.
static cueig_status add_real_band(const builder *b, int64_t offset, bool is_imaginary, int step) {
  cueig_tuned *tuned = b->tuned;
  cueig_list *tables = &tuned->tables[0];
  const int64_t highs = b->h->n / b->cut, period = tuned->period;
  CUEIG_TRY(cueig_list_extend(tables, highs + period, sizeof(double), b->error));
  CUEIG_TRY(cueig_list_extend(&tuned->bands, 1, sizeof(cueig_band), b->error));
  double *high = (double *)tables->items + tables->count, *low = high + highs;
  bool has_high = false, is_ones = true;
  for (int64_t i = 0; i < highs; i++) {
    high[i] = is_imaginary ? b->high[i].im : b->high[i].re;
    has_high |= high[i] != 0;
  }
  cueig_band band = {offset * (period / b->cut) + step, tables->count, tables->count + highs};
  for (int64_t i = 0; i < period && has_high; i++) {
    low[i] = real_entry(b, (cueig_number){!is_imaginary, is_imaginary}, step, i);
    is_ones &= low[i] == 1;
    if (low[i] == 0) continue;
    if (band.to == 0) band.from = i;
    band.to = i + 1;
  }
  if (band.to == 0) return CUEIG_OK;
  if (is_ones) band.low = -1;
  tables->count += is_ones ? highs : highs + period;
  CUEIG_APPEND(tuned->bands, cueig_band, band);
  return CUEIG_OK;
}

// ---- All of them ----

static cueig_status add_term(const builder *b, const cueig_kron_term *term) {
  cueig_tuned *tuned = b->tuned;
  const int64_t each = b->h->n / b->cut + tuned->period, reach = tuned->is_complex;
  const int64_t room = FREE_ENTRIES + ENTRIES_PER_ROW * tuned->length - tuned->tables[0].count;
  const double bands = count_bands(b, term);
  if (bands * (double)(each * (reach ? MOST_PARTS : 1)) > (double)room) {
    CUEIG_APPEND(tuned->sorted, cueig_kron_term, *term);
    return CUEIG_OK;
  }
  for (int64_t number = 0; number < (int64_t)bands; number++) {
    const int64_t offset = tabulate(b, term, number);
    for (int step = (int)-reach; step <= reach; step++) {
      CUEIG_TRY(add_real_band(b, offset, false, step));
      CUEIG_TRY(add_real_band(b, offset, true, step));
    }
  }
  return CUEIG_OK;
}

static cueig_status build(builder *b, cueig_room *room) {
  const cueig_terms *h = b->h;
  cueig_tuned *tuned = b->tuned;
  for (int64_t i = 0; i < h->factor_count; i++) find_diagonals(&h->factors[i], &b->diagonals[i]);
  b->cut = choose_cut(b);
  tuned->period = b->cut << tuned->is_complex;
  const int64_t bytes = (b->cut + h->n / b->cut) * (int64_t)sizeof *b->low;
  if (h->term_count > 0) CUEIG_TRY(cueig_room_reserve(room, 0, bytes, b->error));
  b->low = (cueig_number *)room->start;
  b->high = b->low ? b->low + b->cut : NULL;
  for (int64_t t = 0; t < h->term_count; t++) CUEIG_TRY(add_term(b, &h->terms[t]));
  return CUEIG_OK;
}

cueig_status cueig_make_bands(cueig_tuned *tuned, const cueig_terms *h, cueig_error *error) {
  builder b = {tuned, h, error, calloc((size_t)h->factor_count, sizeof *b.diagonals)};
  if (!b.diagonals)
    return cueig_fail_memory(error, "on the host", h->factor_count * (int64_t)sizeof(diagonals), 0);
  cueig_room room = {0};
  const cueig_status status = build(&b, &room);
  cueig_room_free(&room);
  free(b.diagonals);
  return status;
}
