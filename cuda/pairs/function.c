// The public call for V f(W) V'. A panel of its columns is V G', where G is the same rows of V
// times the conjugate of f(W).
#include <inttypes.h>
#include <math.h>

#include "pairs/desk.h"

typedef struct call {
  cueig_desk desk;
  const cueig_scalar *outer, *working;
  cueig_complex *conjugates;  // of f, on the host
  cueig_port weights, vectors, result;
  void *weighed;  // G
} call;

static void lay_out(void *context, int64_t width) {
  call *c = context;
  cueig_desk *desk = &c->desk;
  const int64_t n = desk->pairs.n, k = desk->pairs.k;
  const cueig_scalar *wide = cueig_scalar_of(CUEIG_COMPLEX128);
  c->conjugates = cueig_take(desk->here, k, wide->bytes);
  c->weights = cueig_port_take(desk, wide, wide, k);
  c->vectors = cueig_port_take(desk, desk->scalar, c->working, n * k);
  c->weighed = cueig_take(&desk->there, width * k, c->working->bytes);
  c->result = cueig_port_take(desk, c->outer, c->working, n * width);
}

// Settles the types. The product is complex only if it has to be.
static cueig_status check(call *c, const void *f, const void *matrix) {
  cueig_desk *desk = &c->desk;
  cueig_error *error = &desk->error;
  if (!c->outer || c->outer->is_integer)
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the function's type is no floating-point type");
  if (desk->scalar->is_complex && !c->outer->is_complex) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "the vectors are complex, so the function's type must be");
  }
  if ((!f && desk->pairs.k > 0) || (!matrix && desk->pairs.n > 0))
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the function's values or the matrix is NULL");
  bool is_complex = desk->scalar->is_complex;
  for (int64_t j = 0; j < desk->pairs.k; j++) {
    const cueig_complex x = cueig_load(c->outer, f, j);
    is_complex |= x.im != 0;
    if (isfinite(x.re) && isfinite(x.im)) continue;
    cueig_describe(error, CUEIG_ERROR_NOT_FINITE,
                   "the function is NaN or infinite at level %" PRId64 ", whose value is %g", j,
                   desk->pairs.values[j]);
    error->row = j;
    return CUEIG_ERROR_NOT_FINITE;
  }
  c->working = cueig_scalar_with(is_complex, desk->scalar->is_single && c->outer->is_single);
  return CUEIG_OK;
}

static cueig_status compute(call *c, const void *f, char *matrix) {
  cueig_desk *desk = &c->desk;
  const int64_t n = desk->pairs.n, k = desk->pairs.k;
  CUEIG_TRY(check(c, f, matrix));
  if (k == 0) {
    if (n > 0) memset(matrix, 0, (size_t)(n * n * c->outer->bytes));
    return CUEIG_OK;
  }
  const double entries = (double)n * (double)n;
  const int64_t width =
      cueig_desk_open(desk, entries * (double)k, entries + (double)(n * k), n, lay_out, c);
  if (width == 0) return CUEIG_OK;
  for (int64_t j = 0; j < k; j++) c->conjugates[j] = cueig_conj(cueig_load(c->outer, f, j));
  const cueig_view weights = cueig_port_in(desk, &c->weights, c->conjugates, k, 1);
  const cueig_view v = cueig_port_in(desk, &c->vectors, desk->pairs.vectors, n, k);
  for (int64_t first = 0; first < n && cueig_desk_goes_on(desk, first, n); first += width) {
    const int64_t cols = cueig_min(width, n - first);
    void *out = matrix + first * n * c->outer->bytes;
    const cueig_view g = cueig_matrix(c->weighed, c->working, cols, k);
    const cueig_view panel = cueig_port_view(&c->result, out, n, cols);
    cueig_convert(&desk->algebra, g, cueig_part(v, first, 0, cols, k), weights.data);
    cueig_multiply(&desk->algebra, panel, 1, v, cueig_adjoint(g), 0);
    cueig_port_out(desk, &c->result, out, panel);
  }
  return CUEIG_OK;
}

cueig_status cueig_pairs_function(cueig_solver *solver, const cueig_pairs *pairs, cueig_type type,
                                  const void *f, const cueig_options *options, void *matrix,
                                  cueig_error *error) {
  call c = {.outer = cueig_scalar_of(type)};
  const cueig_status status =
      cueig_desk_begin(&c.desk, solver, pairs, CUEIG_NEEDS_ONE | CUEIG_NEEDS_ORTHONORMAL, options);
  return cueig_desk_end(&c.desk, status ? status : compute(&c, f, matrix), error);
}
