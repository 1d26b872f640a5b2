// Finds an entry at which an operator H differs from its mirror image M, without expanding it. M is
// the adjoint or, to see if H is real, the conjugate.
//
// Cut the index into sites, and let x and y be Kronecker products of a vector of random phases for
// each site. Then x^T (H - M) y costs one pass over the terms, and is zero for all such x and y
// only if H - M is. Leaving one site's vector open shows which digit adds the most. That digit is
// fixed, and so on, until x and y name one entry. The verdict is on that entry, as a row's walk
// gives it.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/element.h"
#include "base/problem.h"
#include "cpu/room.h"
#include "kernels/common/noise.h"
#include "operator/operator.h"

// One probe can all but miss a term by chance, when it has dozens of sites.
enum { PROBES = 3 };
enum { MAX_SITES = 62 };
enum { ROWS, COLS };

// A difference this far below what it is taken from is rounding.
#define ROUNDING 1e-12
// A real type may drop imaginary parts of so much of the largest term.
#define NEGLIGIBLE_IMAGINARY 0x1p-47

typedef struct probe {
  cueig_terms h;
  double scale;  // the size of the largest term, by which all are divided
  bool transposes;

  // Site s is the digit index / cuts[s] % (cuts[s + 1] / cuts[s]). If no factor reaches it, only
  // its digit 0 matters, and its length is 1.
  int sites;
  int64_t cuts[MAX_SITES + 1], lengths[MAX_SITES];
  cueig_complex *vectors[2][MAX_SITES];  // x and y
  cueig_complex dots[MAX_SITES];         // what the identity makes of them

  int open_side, open_site;
  cueig_complex *sums[2];    // by the open digit: for H and for M
  cueig_complex *spread[2];  // x and y over a piece
  cueig_complex *products;
} probe;

// The places of a term that share sites, and the sites [low, high) that they lie in.
typedef struct piece {
  int64_t first, count;
  int low, high;
} piece;

static void add_to(cueig_complex *sum, cueig_complex x) {
  sum->re += x.re;
  sum->im += x.im;
}

// ---- Sites ----

static int64_t end_of(const cueig_terms *h, int64_t place) {
  return h->places[place].stride * h->factors[h->places[place].factor].order;
}

static bool nest(int64_t a, int64_t b) { return a % b == 0 || b % a == 0; }

// A cut must divide, or be divided by, both ends of every place.
static void consider_cut(probe *p, int64_t cut) {
  int s = 0;
  while (p->cuts[s] < cut) s++;
  if (p->cuts[s] == cut) return;
  for (int64_t i = 0; i < p->h.place_count; i++) {
    if (!nest(cut, p->h.places[i].stride) || !nest(cut, end_of(&p->h, i))) return;
  }
  memmove(p->cuts + s + 1, p->cuts + s, (size_t)(++p->sites - s) * sizeof *p->cuts);
  p->cuts[s] = cut;
}

static piece piece_at(const probe *p, const cueig_kron_term *term, int64_t place) {
  piece c = {place};
  while (c.low < p->sites && p->cuts[c.low + 1] <= p->h.places[place].stride) c.low++;
  c.high = c.low;
  do {
    while (p->cuts[c.high] < end_of(&p->h, place)) c.high++;
    place++;
  } while (place < term->first + term->count && p->h.places[place].stride < p->cuts[c.high]);
  c.count = place - c.first;
  return c;
}

static int64_t order_of(const probe *p, piece c) { return p->cuts[c.high] / p->cuts[c.low]; }

// Returns the largest order of a piece.
static int64_t find_sites(probe *p) {
  p->sites = p->h.n > 1;
  p->cuts[0] = 1;
  p->cuts[1] = p->h.n;
  for (int64_t i = 0; i < p->h.place_count; i++) {
    consider_cut(p, p->h.places[i].stride);
    consider_cut(p, end_of(&p->h, i));
  }
  for (int s = 0; s < p->sites; s++) p->lengths[s] = 1;
  int64_t longest = 1;
  for (const cueig_kron_term *t = p->h.terms; t < p->h.terms + p->h.term_count; t++) {
    for (int64_t place = t->first; place < t->first + t->count;) {
      const piece c = piece_at(p, t, place);
      for (int s = c.low; s < c.high; s++) p->lengths[s] = p->cuts[s + 1] / p->cuts[s];
      longest = cueig_max(longest, order_of(p, c));
      place += c.count;
    }
  }
  return longest;
}

static int64_t lay_out(probe *p, int64_t longest, const char *base) {
  const int64_t most = INT64_C(1) << 50;  // past any memory, and short of overflow
  cueig_host_arena arena = {(uintptr_t)base};
  for (int side = ROWS; side <= COLS; side++) {
    for (int s = 0; s < p->sites; s++) {
      p->vectors[side][s] =
          cueig_arena_take(&arena, cueig_min(p->lengths[s], most), sizeof(cueig_complex));
    }
    p->sums[side] = cueig_arena_take(&arena, cueig_min(longest, most), sizeof(cueig_complex));
    p->spread[side] = cueig_arena_take(&arena, cueig_min(longest, most), sizeof(cueig_complex));
  }
  p->products = cueig_arena_take(&arena, cueig_min(longest, most), sizeof(cueig_complex));
  return arena.used;
}

// ---- x^T H y, with one vector open ----

static void spread(const probe *p, piece c, int side) {
  cueig_complex *x = p->spread[side];
  x[0] = (cueig_complex){1, 0};
  for (int64_t s = c.low, done = 1; s < c.high; done *= p->lengths[s++]) {
    for (int64_t digit = p->lengths[s] - 1; digit >= 0; digit--) {
      for (int64_t i = 0; i < done; i++)
        x[digit * done + i] = cueig_times(x[i], p->vectors[side][s][digit]);
    }
  }
}

// A piece that is one dense factor is read along its storage, which is many times quicker than a
// walk.
static void contract_dense(const probe *p, const cueig_kron_factor *f, bool by_row, double sign) {
  const cueig_complex *other = p->spread[!p->open_side];
  for (int64_t col = 0; col < f->order; col++) {
    for (int64_t row = 0, unused; row < f->order; row++) {
      const cueig_number entry = cueig_factor_entry(f, row, col, &unused);
      const cueig_complex x = {entry.re / f->largest, sign * entry.im / f->largest};
      add_to(&p->products[by_row ? row : col], cueig_times(x, other[by_row ? col : row]));
    }
  }
}

static void contract_by_walk(const probe *p, piece c, bool by_row, double sign) {
  const int64_t low = p->cuts[c.low];
  const cueig_kron_term alone = {{1, 0}, c.first, c.count};
  cueig_terms h = p->h;
  h.terms = &alone;
  h.term_count = 1;
  const double size = cueig_term_size(&h, &alone);
  const cueig_complex *other = p->spread[!p->open_side];
  for (int64_t row = 0; row < order_of(p, c); row++) {
    for (cueig_row r = cueig_row_of(row * low); cueig_row_next(&h, &r);) {
      const int64_t col = low == 1 ? r.col : r.col / low;
      const cueig_complex x = {r.value.re / size, sign * r.value.im / size};
      add_to(&p->products[by_row ? row : col], cueig_times(x, other[by_row ? col : row]));
    }
  }
}

// Stores the piece's share of x^T H y or x^T M y in `products`, by its index on the open side. Each
// factor counts as divided by its largest entry.
static void contract(const probe *p, piece c, bool mirrored) {
  const int64_t order = order_of(p, c);
  const cueig_kron_factor *first = &p->h.factors[p->h.places[c.first].factor];
  spread(p, c, ROWS);
  spread(p, c, COLS);
  memset(p->products, 0, (size_t)order * sizeof *p->products);
  const bool by_row = (p->open_side == ROWS) != (mirrored && p->transposes);
  if (c.count == 1 && !first->starts && first->order == order) {
    contract_dense(p, first, by_row, mirrored ? -1 : 1);
  } else {
    contract_by_walk(p, c, by_row, mirrored ? -1 : 1);
  }
  for (int64_t i = 0; i < order; i++)
    p->products[i] = cueig_times(p->products[i], p->spread[p->open_side][i]);
}

static cueig_complex identities(const probe *p, int low, int high, cueig_complex product) {
  for (int s = low; s < high; s++) {
    if (s != p->open_site) product = cueig_times(product, p->dots[s]);
  }
  return product;
}

static void add_term(const probe *p, const cueig_kron_term *t, bool mirrored) {
  const double size = cueig_term_size(&p->h, t), share = size / p->scale;
  if (size == 0) return;
  const double part = fmax(fabs(t->coefficient.re), fabs(t->coefficient.im));
  cueig_complex closed = {t->coefficient.re / part * share, t->coefficient.im / part * share};
  if (mirrored) closed = cueig_conj(closed);
  piece open = {0};
  int done = 0;
  for (int64_t place = t->first; place < t->first + t->count;) {
    const piece c = piece_at(p, t, place);
    closed = identities(p, done, c.low, closed);
    done = c.high;
    place += c.count;
    if (c.low <= p->open_site && p->open_site < c.high) {
      open = c;
      continue;
    }
    contract(p, c, mirrored);
    cueig_complex sum = {0, 0};
    for (int64_t i = 0; i < order_of(p, c); i++) add_to(&sum, p->products[i]);
    closed = cueig_times(closed, sum);
  }
  closed = identities(p, done, p->sites, closed);

  const int s = p->open_site;
  if (open.count == 0) open = (piece){.low = s, .high = s};
  const int64_t count = open.count ? order_of(p, open) : p->lengths[s];
  if (open.count) contract(p, open, mirrored);
  for (int64_t i = 0; i < count; i++) {
    const cueig_complex x =
        open.count ? p->products[i] : cueig_times(p->vectors[ROWS][s][i], p->vectors[COLS][s][i]);
    const int64_t digit = cueig_digit(i, p->cuts[s] / p->cuts[open.low], p->lengths[s]);
    add_to(&p->sums[mirrored][digit], cueig_times(closed, x));
  }
}

// ---- The descent ----

typedef struct finding {
  int64_t digit;
  double difference, size;  // the most, over the digits
} finding;

static finding examine(probe *p, int side, int site) {
  p->open_side = side;
  p->open_site = site;
  for (int s = 0; s < p->sites; s++) {
    p->dots[s] = (cueig_complex){0, 0};
    for (int64_t i = 0; i < p->lengths[s]; i++)
      add_to(&p->dots[s], cueig_times(p->vectors[ROWS][s][i], p->vectors[COLS][s][i]));
  }
  for (int mirrored = 0; mirrored < 2; mirrored++) {
    memset(p->sums[mirrored], 0, (size_t)p->lengths[site] * sizeof(cueig_complex));
    for (int64_t t = 0; t < p->h.term_count; t++) add_term(p, &p->h.terms[t], mirrored);
  }
  finding f = {0};
  for (int64_t i = 0; i < p->lengths[site]; i++) {
    const cueig_complex own = p->sums[0][i], mirror = p->sums[1][i];
    const double difference = hypot(own.re - mirror.re, own.im - mirror.im);
    f.size = fmax(f.size, hypot(own.re, own.im));
    if (difference > f.difference) f = (finding){i, difference, f.size};
  }
  return f;
}

// Stores the place of a suspect entry. False if the first step finds nothing but rounding.
static bool descend(probe *p, unsigned seed, double tolerance, int64_t place[2]) {
  for (unsigned s = 0; s < (unsigned)p->sites; s++) {
    for (unsigned side = ROWS; side <= COLS; side++) {
      for (int64_t i = 0; i < p->lengths[s]; i++) {
        const double angle = acos(-1) * cueig_noise((unsigned)i, (seed * MAX_SITES + s) * 2 + side);
        p->vectors[side][s][i] = (cueig_complex){cos(angle), sin(angle)};
      }
    }
  }
  place[ROWS] = place[COLS] = 0;
  for (int s = 0; s < p->sites; s++) {
    for (int side = ROWS; side <= COLS; side++) {
      const finding f = examine(p, side, s);
      const bool is_first = s == 0 && side == ROWS;
      if (is_first && f.difference <= fmin(tolerance / 2, ROUNDING * f.size)) return false;
      for (int64_t i = 0; i < p->lengths[s]; i++)
        p->vectors[side][s][i] = (cueig_complex){i == f.digit, 0};
      place[side] += f.digit * p->cuts[s];
    }
  }
  return true;
}

// Divided by the scale.
static cueig_complex entry_at(const probe *p, int64_t row, int64_t col) {
  cueig_complex sum = {0, 0};
  for (cueig_row r = cueig_row_of(row); cueig_row_next(&p->h, &r);) {
    if (r.col == col) add_to(&sum, (cueig_complex){r.value.re / p->scale, r.value.im / p->scale});
  }
  return sum;
}

// Looks for an entry that differs from the mirror's by more than `tolerance` times the scale.
static bool find_mismatch(probe *p, bool transposes, double tolerance, int64_t place[2]) {
  p->transposes = transposes;
  for (unsigned seed = 0; seed < PROBES; seed++) {
    if (!descend(p, seed, tolerance, place)) continue;
    const cueig_complex own = entry_at(p, place[ROWS], place[COLS]);
    const cueig_complex mirror = transposes ? entry_at(p, place[COLS], place[ROWS]) : own;
    if (hypot(own.re - mirror.re, own.im + mirror.im) > tolerance) return true;
  }
  return false;
}

static cueig_status refuse(cueig_status status, const char *kind, const int64_t place[2],
                           const char *fault, cueig_error *error) {
  const int64_t row = cueig_max(place[ROWS], place[COLS]),
                col = cueig_min(place[ROWS], place[COLS]);
  cueig_describe(error, status,
                 "the operator is not %s: the entry at row %" PRId64 ", column %" PRId64 " %s",
                 kind, row, col, fault);
  error->row = row;
  error->col = col;
  return status;
}

static cueig_status judge(probe *p, const cueig_scalar *scalar, cueig_error *error) {
  int64_t place[2];
  if (find_mismatch(p, true, cueig_mismatch_allowed(&(cueig_problem){scalar}, 1), place)) {
    return refuse(CUEIG_ERROR_NOT_HERMITIAN, "Hermitian", place,
                  "differs from the conjugate of its mirror image", error);
  }
  if (scalar->is_complex || cueig_terms_are_real(&p->h) ||
      !find_mismatch(p, false, 2 * NEGLIGIBLE_IMAGINARY, place)) {
    return CUEIG_OK;
  }
  return refuse(CUEIG_ERROR_OPTION, "real", place, "has an imaginary part, so use a complex type",
                error);
}

cueig_status cueig_operator_check(const cueig_operator *op, const cueig_scalar *scalar,
                                  cueig_error *error) {
  probe p = {cueig_operator_terms(op)};
  for (int64_t t = 0; t < p.h.term_count; t++)
    p.scale = fmax(p.scale, cueig_term_size(&p.h, &p.h.terms[t]));
  if (p.scale == 0) return CUEIG_OK;
  const int64_t longest = find_sites(&p);
  cueig_room room = {0};
  CUEIG_TRY(cueig_room_reserve(&room, 0, lay_out(&p, longest, NULL), error));
  lay_out(&p, longest, room.start);
  const cueig_status status = judge(&p, scalar, error);
  cueig_room_free(&room);
  return status;
}
