// The public call that follows levels through a batch.
//
// Each member is held against the one before through S = P'V. Levels that are degenerate form a
// cluster, whose vectors are one basis of many. So an earlier level is matched by its weight in the
// whole cluster, and the basis is then rotated to follow the levels that the cluster has taken.
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "pairs/desk.h"
#include "pairs/matching.h"

// Values within so many ulp of the largest are one level. Mixing their vectors adds no more than
// that to a residual, which is a third of what the contract allows.
enum { CLUSTER_ULPS = 100 };

// An overlap below this gives no direction, and its square could underflow.
#define NEGLIGIBLE 0x1p-400

typedef struct level {
  double key, value;
  int64_t column;
  int64_t end;  // of its cluster, among the sorted levels
} level;

typedef struct call {
  cueig_desk desk;
  const cueig_scalar *working;
  cueig_port guide, member, products;
  double largest;  // of the batch's values

  // On the host.
  level *levels;
  cueig_complex *overlaps, *vectors;  // S and V
  cueig_matching matching;
} call;

static void lay_out(void *context, int64_t width) {
  (void)width;
  call *c = context;
  cueig_desk *desk = &c->desk;
  const int64_t n = desk->pairs.n, k = desk->pairs.k;
  c->guide = cueig_port_take(desk, desk->scalar, c->working, n * k);
  c->member = cueig_port_take(desk, desk->scalar, c->working, n * k);
  c->products = cueig_port_take(desk, cueig_scalar_of(CUEIG_COMPLEX128), c->working, k * k);
  c->levels = cueig_take(desk->here, k, sizeof *c->levels);
  c->overlaps = cueig_take(desk->here, k * k, sizeof *c->overlaps);
  c->vectors = cueig_take(desk->here, n * k, sizeof *c->vectors);
  c->matching = cueig_matching_take(desk->here, k, k);
}

// ---- Clusters ----

static double largest_of(const double *values, int64_t count) {
  double largest = 0;
  for (int64_t i = 0; i < count; i++) largest = fmax(largest, fabs(values[i]));
  return largest;
}

static int compare_levels(const void *left, const void *right) {
  const level *a = left, *b = right;
  if (a->key != b->key) return a->key < b->key ? -1 : 1;
  return a->column < b->column ? -1 : 1;
}

// Returns whether any level is degenerate. A member that holds only some of its pairs does not show
// its norm, and the largest value in the batch stands in for that.
static bool find_clusters(const call *c, const double *values) {
  const cueig_pairs *pairs = &c->desk.pairs;
  const int64_t k = pairs->k;
  const bool are_phases = pairs->equation == CUEIG_EQUATION_UNITARY;
  const double pi = acos(-1), norm = k == pairs->n ? largest_of(values, k) : c->largest;
  const double width = CLUSTER_ULPS * (c->desk.scalar->is_single ? FLT_EPSILON : DBL_EPSILON) *
                       (are_phases ? 1 : norm);
  for (int64_t j = 0; j < k; j++) {
    const bool wraps = are_phases && values[j] > pi - width;
    c->levels[j] = (level){wraps ? values[j] - 2 * pi : values[j], values[j], j};
  }
  qsort(c->levels, (size_t)k, sizeof *c->levels, compare_levels);
  bool is_degenerate = false;
  for (int64_t first = 0; first < k; first = c->levels[first].end) {
    int64_t end = first + 1;
    while (end < k && c->levels[end].key - c->levels[first].key <= width) end++;
    for (int64_t j = first; j < end; j++) c->levels[j].end = end;
    is_degenerate |= end - first > 1;
  }
  return is_degenerate;
}

// The matching's columns are the sorted levels.
static cueig_status match(call *c, int64_t member) {
  const int64_t k = c->desk.pairs.k;
  for (int64_t first = 0; first < k; first = c->levels[first].end) {
    const int64_t end = c->levels[first].end;
    for (int64_t i = 0; i < k; i++) {
      double weight = 0;
      for (int64_t j = first; j < end; j++)
        weight += cueig_abs2(c->overlaps[i + c->levels[j].column * k]);
      if (!(weight <= CUEIG_MOST_WEIGHT))
        return cueig_refuse_vector(member, c->levels[first].column, &c->desk.error);
      for (int64_t j = first; j < end; j++) c->matching.weights[i * k + j] = weight;
    }
  }
  cueig_match(&c->matching);
  return CUEIG_OK;
}

// ---- Turning the vectors ----

// (x, y) = (conj(a) x + conj(b) y, a y - b x)
static void rotate(cueig_complex *x, cueig_complex *y, int64_t length, cueig_complex a,
                   cueig_complex b) {
  for (int64_t i = 0; i < length; i++) {
    const cueig_complex ax = cueig_times(cueig_conj(a), x[i]),
                        by = cueig_times(cueig_conj(b), y[i]);
    const cueig_complex ay = cueig_times(a, y[i]), bx = cueig_times(b, x[i]);
    x[i] = (cueig_complex){ax.re + by.re, ax.im + by.im};
    y[i] = (cueig_complex){ay.re - bx.re, ay.im - bx.im};
  }
}

// Gathers into level j all that the rest of its cluster has of the earlier level that owns it. The
// heaviest owner goes first, so that a level that has been lost takes what the others leave.
static void gather(const call *c, int64_t j) {
  const int64_t n = c->desk.pairs.n, k = c->desk.pairs.k, end = c->levels[j].end;
  int64_t *owners = c->matching.owners;
  for (int64_t other = j + 1; other < end; other++) {
    const int64_t mine = owners[j], theirs = owners[other];
    if (c->matching.weights[theirs * k + j] <= c->matching.weights[mine * k + j]) continue;
    owners[j] = theirs;
    owners[other] = mine;
  }
  for (int64_t other = j + 1; other < end; other++) {
    const int64_t p = c->levels[j].column, q = c->levels[other].column;
    const cueig_complex a = c->overlaps[owners[j] + p * k], b = c->overlaps[owners[j] + q * k];
    if (cueig_abs2(b) < NEGLIGIBLE * NEGLIGIBLE) continue;
    const double inverse = 1 / sqrt(cueig_abs2(a) + cueig_abs2(b));
    const cueig_complex cosine = cueig_scaled(a, inverse), sine = cueig_scaled(b, inverse);
    rotate(c->overlaps + p * k, c->overlaps + q * k, k, cosine, sine);
    rotate(c->vectors + p * n, c->vectors + q * n, n, cosine, sine);
  }
}

// Writes level j's vector to a column of the batch, in phase with its owner. Returns their overlap.
static double put(const call *c, int64_t j, int64_t column) {
  const int64_t n = c->desk.pairs.n, from = c->levels[j].column;
  const cueig_complex x = c->overlaps[c->matching.owners[j] + from * c->desk.pairs.k];
  const double overlap = sqrt(cueig_abs2(x));
  const cueig_complex turn = overlap < NEGLIGIBLE
                                 ? (cueig_complex){1, 0}
                                 : (cueig_complex){x.re / overlap, -x.im / overlap};
  void *to = cueig_desk_vectors(&c->desk, column);
  for (int64_t i = 0; i < n; i++)
    cueig_store(c->desk.scalar, to, i, cueig_times(c->vectors[i + from * n], turn));
  return overlap;
}

// ---- Members ----

// Matches the member's levels, whose clusters have been found, and rotates its copy. True unless
// something has failed.
static bool align(call *c, int64_t member, int64_t guide) {
  cueig_desk *desk = &c->desk;
  const int64_t n = desk->pairs.n, k = desk->pairs.k;
  const void *vectors = cueig_desk_vectors(desk, member * k);
  const cueig_view p = cueig_port_in(desk, &c->guide, cueig_desk_vectors(desk, guide * k), n, k);
  const cueig_view v = cueig_port_in(desk, &c->member, vectors, n, k);
  const cueig_view s = cueig_port_view(&c->products, c->overlaps, k, k);
  cueig_multiply(&desk->algebra, s, 1, cueig_adjoint(p), v, 0);
  cueig_port_out(desk, &c->products, c->overlaps, s);
  if (!*desk->algebra.status) *desk->algebra.status = match(c, member);
  if (*desk->algebra.status) return false;
  for (int64_t i = 0; i < n * k; i++) c->vectors[i] = cueig_load(desk->scalar, vectors, i);
  for (int64_t j = 0; j < k; j++) gather(c, j);
  return true;
}

// The first member has none before it. Where it is degenerate, it takes its basis from the second.
static void prepare_first(call *c) {
  const int64_t k = c->desk.pairs.k;
  if (!find_clusters(c, c->desk.pairs.values) || !align(c, 0, 1)) return;
  for (int64_t first = 0; first < k; first = c->levels[first].end) {
    const int64_t end = c->levels[first].end;
    // Its columns go to the owners in their order, so that the levels fan out ascending.
    for (int64_t j = first; j < end && end - first > 1; j++) {
      int64_t rank = first;
      for (int64_t i = first; i < end; i++) rank += c->matching.owners[i] < c->matching.owners[j];
      put(c, j, c->levels[rank].column);
    }
  }
}

static cueig_status track(call *c, double *overlaps) {
  cueig_desk *desk = &c->desk;
  const int64_t n = desk->pairs.n, k = desk->pairs.k, members = desk->pairs.members;
  double *values = desk->pairs.values;
  if (k * members == 0) return CUEIG_OK;
  if (!overlaps) return cueig_fail(&desk->error, CUEIG_ERROR_SHAPE, "the overlaps are NULL");
  for (int64_t i = 0; i < k * members; i++) {
    if (!isfinite(values[i])) return cueig_refuse_vector(i / k, i % k, &desk->error);
  }
  c->working = cueig_widened(desk->scalar);
  c->largest = largest_of(values, k * members);
  // Members go one at a time, so the plan is for one.
  if (!cueig_desk_open(desk, (double)(n * k) * (double)k, (double)(2 * n * k), 1, lay_out, c))
    return CUEIG_OK;
  for (int64_t j = 0; j < k; j++) overlaps[j] = 1;
  if (members > 1) prepare_first(c);
  for (int64_t m = 1; m < members && cueig_desk_goes_on(desk, m - 1, members - 1); m++) {
    find_clusters(c, values + m * k);
    if (!align(c, m, m - 1)) break;
    for (int64_t j = 0; j < k; j++) {
      const int64_t column = m * k + c->matching.owners[j];
      values[column] = c->levels[j].value;
      overlaps[column] = put(c, j, column);
    }
  }
  return CUEIG_OK;
}

cueig_status cueig_pairs_track(cueig_solver *solver, const cueig_pairs *pairs,
                               const cueig_options *options, double *overlaps, cueig_error *error) {
  call c;
  const cueig_status status =
      cueig_desk_begin(&c.desk, solver, pairs, CUEIG_NEEDS_ORTHONORMAL, options);
  return cueig_desk_end(&c.desk, status ? status : track(&c, overlaps), error);
}
