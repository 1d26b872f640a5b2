// Terms on qubits become Pauli strings, and the strings that flip the same bits are merged.
#include <stdlib.h>

#include "kernels/operator/steps.h"
#include "operator/forms.h"

enum {
  LARGEST_FACTOR = 16,
  MOST_STRINGS = 64,  // of one term: past that, as for two ladders, its bands are fewer
};

// Row i has the weight, negated if i & signs has an odd number of bits, in column i ^ mask.
typedef struct word {
  uint32_t mask, signs;
  cueig_number weight;
} word;

// A count past MOST_STRINGS stands for too many.
typedef struct expansion {
  int count;
  word words[MOST_STRINGS];
} expansion;

static void add_word(expansion *e, word w) {
  if (e->count < MOST_STRINGS) e->words[e->count] = w;
  e->count++;
}

// The entries that one mask reaches are a sum of patterns of signs: their Walsh transform.
static void expand_factor(const cueig_kron_factor *f, expansion *e) {
  const uint32_t order = (uint32_t)f->order;
  e->count = f->order > LARGEST_FACTOR ? MOST_STRINGS + 1 : 0;
  for (uint32_t mask = 0; mask < order && e->count <= MOST_STRINGS; mask++) {
    cueig_number w[LARGEST_FACTOR];
    for (uint32_t row = 0; row < order; row++) w[row] = cueig_factor_at(f, row, row ^ mask);
    for (uint32_t bit = 1; bit < order; bit *= 2) {
      for (uint32_t i = bit; i < order; i = (i + 1) | bit) {
        const cueig_number a = w[i ^ bit], b = w[i];
        w[i ^ bit] = (cueig_number){a.re / 2 + b.re / 2, a.im / 2 + b.im / 2};
        w[i] = (cueig_number){a.re / 2 - b.re / 2, a.im / 2 - b.im / 2};
      }
    }
    for (uint32_t signs = 0; signs < order; signs++) {
      if (w[signs].re != 0 || w[signs].im != 0) add_word(e, (word){mask, signs, w[signs]});
    }
  }
}

static bool expand_term(const cueig_terms *h, const cueig_kron_term *term, expansion *e) {
  e->count = 0;
  add_word(e, (word){.weight = term->coefficient});
  for (int64_t p = term->first + term->count - 1; p >= term->first; p--) {
    expansion factor;
    expand_factor(&h->factors[h->places[p].factor], &factor);
    if (e->count * factor.count > MOST_STRINGS) return false;
    const uint32_t stride = (uint32_t)h->places[p].stride;
    // From the last, so that each word is read before it is overwritten.
    for (int i = e->count * factor.count - 1; i >= 0; i--) {
      const word a = e->words[i / factor.count], b = factor.words[i % factor.count];
      e->words[i] = (word){a.mask | b.mask * stride, a.signs | b.signs * stride,
                           cueig_number_times(a.weight, b.weight)};
    }
    e->count *= factor.count;
  }
  return true;
}

// The weight only makes the order total, so that like words add up the same way with any qsort.
static int by_mask(const void *left, const void *right) {
  const word *a = left, *b = right;
  if (a->mask != b->mask) return a->mask < b->mask ? -1 : 1;
  if (a->signs != b->signs) return a->signs < b->signs ? -1 : 1;
  return (a->weight.re > b->weight.re) - (a->weight.re < b->weight.re);
}

// Whether a word has an odd number of Ys, and so is Hermitian with an imaginary weight.
static bool is_imaginary(const word *w) { return __builtin_parity(w->mask & w->signs); }

// Appends each word's Hermitian part, and leaves the size of that in the weight's real part.
static cueig_status list_words(const cueig_terms *h, bool is_complex, cueig_list *words,
                               bool *is_short, cueig_error *error) {
  *is_short = true;
  for (const cueig_kron_term *t = h->terms; t < h->terms + h->term_count; t++) {
    expansion e;
    *is_short = expand_term(h, t, &e) && words->count < INT32_MAX - MOST_STRINGS;
    if (!*is_short) break;
    CUEIG_TRY(cueig_list_extend(words, e.count, sizeof(word), error));
    for (word *w = e.words; w < e.words + e.count; w++) {
      if (is_imaginary(w)) w->weight.re = is_complex ? w->weight.im : 0;
      CUEIG_APPEND(*words, word, *w);
    }
  }
  return CUEIG_OK;
}

// Adds up like words, and returns how many are left that are not zero.
static int64_t collect(word *words, int64_t count) {
  if (count > 0) qsort(words, (size_t)count, sizeof *words, by_mask);
  int64_t kept = 0;
  for (int64_t i = 0; i < count;) {
    word sum = words[i];
    for (i++; i < count && words[i].mask == sum.mask && words[i].signs == sum.signs; i++)
      sum.weight.re += words[i].weight.re;
    if (sum.weight.re != 0) words[kept++] = sum;
  }
  return kept;
}

// i (re, im) = (-im, re): a flip of the lowest bit, with a sign.
static word on_parts(word w) {
  const uint32_t turn = is_imaginary(&w);
  return (word){w.mask << 1 | turn, w.signs << 1 | turn, {turn ? -w.weight.re : w.weight.re}};
}

static cueig_status group(cueig_tuned *tuned, word *words, int64_t count, cueig_error *error) {
  count = collect(words, count);
  tuned->is_complex = false;
  for (int64_t i = 0; i < count; i++) tuned->is_complex |= is_imaginary(&words[i]);
  if (tuned->is_complex) {
    for (int64_t i = 0; i < count; i++) words[i] = on_parts(words[i]);
    count = collect(words, count);
  }
  CUEIG_TRY(cueig_list_extend(&tuned->flips, count, sizeof(cueig_flip), error));
  CUEIG_TRY(cueig_list_extend(&tuned->strings, count, sizeof(cueig_string), error));
  for (int32_t i = 0; i < count;) {
    cueig_flip flip = {words[i].mask, .first = i};
    for (; i < count && words[i].mask == flip.mask; i++, flip.count++) {
      const double weight = words[i].weight.re;
      CUEIG_APPEND(tuned->strings, cueig_string,
                   (cueig_string){weight, (float)weight, words[i].signs});
      flip.signs |= words[i].signs;
    }
    CUEIG_APPEND(tuned->flips, cueig_flip, flip);
  }
  return CUEIG_OK;
}

cueig_status cueig_make_flips(cueig_tuned *tuned, const cueig_terms *h, bool *is_made,
                              cueig_error *error) {
  cueig_list words = {0};
  cueig_status status = list_words(h, tuned->is_complex, &words, is_made, error);
  if (!status && *is_made) status = group(tuned, words.items, words.count, error);
  free(words.items);
  return status;
}
