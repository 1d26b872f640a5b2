#include "operator/blocks.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/budget.h"
#include "operator/operator.h"

enum {
  HOPELESS_ORDER = 1 << 18,  // its matrix takes 512 GiB in double precision
  // Blocks are packed up to the largest one's order, within these. The dense solver takes small
  // blocks together, which spares a launch or a survey for each.
  LEAST_PACK = 32,
  MOST_PACK = 512,
  ROWS_PER_REPORT = 1 << 12,
  SLACK = 1 << 20,  // by which the largest entry found may fall short
};

static cueig_status refuse_dense(const char *what, int64_t order, const cueig_scalar *scalar,
                                 cueig_error *error) {
  const double bytes = (double)order * (double)order * (double)scalar->bytes;
  cueig_describe(error, CUEIG_ERROR_OUT_OF_MEMORY,
                 "out of memory: %s %" PRId64 ", and such a matrix takes %.3g bytes", what, order,
                 bytes);
  if (order <= CUEIG_MAX_OPERATOR_ORDER)
    cueig_amend(error, "; a few of the lowest or highest levels would need no matrix");
  error->needed = bytes < 0x1p63 ? (int64_t)bytes : INT64_MAX;
  return CUEIG_ERROR_OUT_OF_MEMORY;
}

cueig_status cueig_check_reach(int64_t n, cueig_type type, cueig_error *error) {
  if (n <= CUEIG_MAX_SEARCHED) return CUEIG_OK;
  return refuse_dense("the operator has order", n, cueig_scalar_of(type), error);
}

// A forest in which parent[i] <= i, with the size of each tree at its root.
typedef struct forest {
  int32_t *parent, *size;
  int64_t largest;
} forest;

static int32_t root_of(const forest *f, int32_t i) {
  while (f->parent[i] != i) i = f->parent[i] = f->parent[f->parent[i]];
  return i;
}

static void unite(forest *f, int64_t i, int64_t j) {
  const int32_t a = root_of(f, (int32_t)i), b = root_of(f, (int32_t)j);
  if (a == b) return;
  const int32_t root = a < b ? a : b, other = a < b ? b : a;
  f->parent[other] = root;
  f->size[root] += f->size[other];
  f->largest = cueig_max(f->largest, f->size[root]);
}

// The terms are added up first, in `sums`, because they may cancel, as XX and YY do. That leaves
// `sums` as zeros again.
static cueig_status join_row(const cueig_terms *h, const cueig_problem *problem, int64_t row,
                             cueig_number *sums, forest *f, cueig_structure *found,
                             cueig_error *error) {
  for (cueig_row r = cueig_row_of(row); cueig_row_next(h, &r);) {
    sums[r.col].re += r.value.re;
    if (problem->scalar->is_complex) sums[r.col].im += r.value.im;
  }
  for (cueig_row r = cueig_row_of(row); cueig_row_next(h, &r);) {
    const cueig_number x = sums[r.col];
    if (x.re == 0 && x.im == 0) continue;
    if (!isfinite(x.re) || !isfinite(x.im))
      return cueig_refuse_not_finite(problem, row + r.col * h->n, error);
    sums[r.col] = (cueig_number){0, 0};
    found->largest = fmax(found->largest, fmax(fabs(x.re), fabs(x.im)));
    found->has_imaginary |= x.im != 0;
    found->bandwidth = cueig_max(found->bandwidth, llabs(row - r.col));
    unite(f, row, r.col);
  }
  if (f->largest < HOPELESS_ORDER) return CUEIG_OK;
  return refuse_dense("a block of the operator has at least order", f->largest,
                      cueig_widened(problem->scalar), error);
}

// No entry is much past this.
static double ceiling_of(const cueig_terms *h) {
  double sum = 0;
  for (const cueig_kron_term *t = h->terms; t < h->terms + h->term_count; t++)
    sum += cueig_term_size(h, t) * (h->weights ? fabs(h->weights[t->part]) : 1);
  return sum;
}

// Returns the number of blocks before.
static int64_t pack(forest *f, int64_t n) {
  const int64_t capacity = cueig_min(cueig_max(f->largest, LEAST_PACK), MOST_PACK);
  int64_t blocks = 0, open = -1;
  for (int64_t i = 0; i < n; i++) {
    if (f->parent[i] != i) continue;
    blocks++;
    if (open >= 0 && f->size[open] + f->size[i] <= capacity) {
      unite(f, open, i);
    } else if (open < 0 || f->size[i] < f->size[open]) {
      open = i;
    }
  }
  return blocks;
}

cueig_status cueig_find_blocks(const cueig_terms *h, const cueig_problem *problem,
                               cueig_spectrum *spectrum, cueig_structure *structure,
                               cueig_meter meter, cueig_error *error) {
  const int64_t n = h->n, bytes = n * (int64_t)(sizeof(cueig_number) + sizeof(int32_t));
  const int64_t listed = n * (int64_t)(sizeof(cueig_block) + 2 * sizeof(cueig_pair));
  CUEIG_TRY(cueig_budget_check_host(bytes + listed, error));
  CUEIG_TRY(cueig_spectrum_reset(spectrum, n, 0, error));
  cueig_number *sums = calloc(1, (size_t)bytes);
  if (!sums) return cueig_fail_memory(error, "on the host", bytes, 0);
  forest f = {spectrum->parent, (int32_t *)(sums + n), 1};
  for (int32_t i = 0; i < n; i++) {
    f.parent[i] = i;
    f.size[i] = 1;
  }
  *structure = (cueig_structure){0};
  const double ceiling = ceiling_of(h);
  const bool is_real = !problem->scalar->is_complex || cueig_terms_are_real(h);
  cueig_status status = CUEIG_OK;
  for (int64_t row = 0; row < n && !status; row++) {
    if (row % ROWS_PER_REPORT == 0)
      status = cueig_meter_report(meter, (double)row / (double)n, error);
    if (!status) status = join_row(h, problem, row, sums, &f, structure, error);
    // A full matrix shows all that there is to find in its first rows.
    if (f.largest == n && structure->bandwidth == n - 1 && (is_real || structure->has_imaginary) &&
        ceiling * SLACK < fmin(DBL_MAX, structure->largest * SLACK * SLACK)) {
      break;
    }
  }
  if (!status) {
    structure->blocks = pack(&f, n);
    cueig_spectrum_partition(spectrum);
  }
  free(sums);
  return status;
}
