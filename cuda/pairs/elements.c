// The public calls for V'BV and its diagonal. The vectors of all the members are one list of
// columns, which B takes a panel at a time.
#include <inttypes.h>

#include "base/budget.h"
#include "operator/operator.h"
#include "pairs/desk.h"

// A walk takes about as long for each entry and column as a matrix product does for so many.
enum { WALK_COST = 32 };

typedef struct call {
  cueig_desk desk;
  bool is_diagonal;
  const cueig_scalar *working;

  cueig_terms b, sent;
  double cost;
  const double *stored;  // B itself, if the operator is just a matrix of the working type
  bool is_dense;         // B is multiplied as a matrix
  cueig_port b_port;
  void *assembled;

  // V'BV needs all of a member's vectors at once, and its diagonal only a panel's.
  int64_t held;
  cueig_port vectors, result;
  void *images;  // B V
} call;

static const double *stored_matrix(const cueig_terms *b, const cueig_scalar *working) {
  if (b->term_count != 1 || b->terms->count != 1) return NULL;
  const cueig_kron_factor *f = &b->factors[b->places[b->terms->first].factor];
  const cueig_number c = b->terms->coefficient;
  const bool is_plain = !f->starts && f->order == b->n && c.re == 1 && c.im == 0;
  return is_plain && f->is_complex == working->is_complex ? f->values : NULL;
}

// B is assembled if its rows are long, there are columns enough to repay that, and the memory limit
// leaves as much again.
static void choose_route(call *c, int64_t columns) {
  const double n = (double)c->b.n, bytes = n * n * (double)c->working->bytes;
  c->stored = stored_matrix(&c->b, c->working);
  c->is_dense = c->stored || (c->cost * WALK_COST >= n && columns >= WALK_COST && bytes <= 0x1p32 &&
                              cueig_budget_allows(c->desk.limit, 4 * (int64_t)bytes));
}

static void lay_out(void *context, int64_t width) {
  call *c = context;
  cueig_desk *desk = &c->desk;
  const int64_t n = desk->pairs.n, k = desk->pairs.k;
  if (c->stored) {
    c->b_port = cueig_port_take(desk, c->working, c->working, n * n);
  } else {
    c->sent = cueig_terms_send(&desk->algebra, &desk->there, &c->b);
    if (c->is_dense) c->assembled = cueig_take(&desk->there, n * n, c->working->bytes);
  }
  c->held = c->is_diagonal ? width : cueig_max(width / k, 1) * k;
  c->vectors = cueig_port_take(desk, desk->scalar, c->working, n * c->held);
  c->images = cueig_take(&desk->there, n * width, c->working->bytes);
  c->result = cueig_port_take(desk, cueig_scalar_of(CUEIG_COMPLEX128), c->working,
                              (c->is_diagonal ? 1 : k) * width);
}

static cueig_view dense_matrix(call *c) {
  const int64_t n = c->b.n;
  if (c->stored) return cueig_port_in(&c->desk, &c->b_port, c->stored, n, n);
  const cueig_view b = cueig_matrix(c->assembled, c->working, n, n);
  if (c->is_dense) cueig_terms_assemble(&c->desk.algebra, &c->sent, c->cost, NULL, b);
  return b;
}

// `count` equal matrices of `cols` columns each, side by side in `a`.
static cueig_view split(cueig_view a, int64_t cols, int64_t count) {
  return cueig_repeated(cueig_part(a, 0, 0, a.rows, cols), count, a.rows * cols);
}

// Each of the panel's columns meets `rows` of v's. Either the panel is part of one such group of
// columns, or it is all of v.
static void take_panel(call *c, cueig_view b, cueig_view v, cueig_view panel, int64_t rows,
                       cueig_complex *out) {
  cueig_desk *desk = &c->desk;
  const cueig_view images = cueig_matrix(c->images, c->working, panel.rows, panel.cols);
  if (c->is_dense) {
    cueig_multiply(&desk->algebra, images, 1, b, panel, 0);
  } else {
    cueig_terms_apply(&desk->algebra, &c->sent, c->cost, images, panel);
  }
  const int64_t count = v.cols / rows, cols = panel.cols / count;
  const cueig_view result = cueig_port_view(&c->result, out, rows, panel.cols);
  cueig_multiply(&desk->algebra, split(result, cols, count), 1,
                 cueig_adjoint(split(v, rows, count)), split(images, cols, count), 0);
  cueig_port_out(desk, &c->result, out, result);
}

static cueig_status compute(call *c, const cueig_operator *op, cueig_complex *out) {
  cueig_desk *desk = &c->desk;
  const int64_t n = desk->pairs.n, columns = desk->pairs.k * desk->pairs.members;
  if (!op) return cueig_fail(&desk->error, CUEIG_ERROR_SHAPE, "the operator is NULL");
  if (op->n != n) {
    return cueig_fail(&desk->error, CUEIG_ERROR_SHAPE,
                      "the operator has order %" PRId64 ", but the vectors have order %" PRId64,
                      op->n, n);
  }
  if (columns == 0) return CUEIG_OK;
  if (!out) return cueig_fail(&desk->error, CUEIG_ERROR_SHAPE, "the array for the result is NULL");
  c->b = cueig_operator_terms(op);
  c->cost = cueig_terms_cost(&c->b);
  c->working = cueig_scalar_with(desk->scalar->is_complex || !cueig_terms_are_real(&c->b), false);
  choose_route(c, columns);

  const int64_t rows = c->is_diagonal ? 1 : desk->pairs.k;
  const double elements = (double)n * (double)columns;
  const double each = (double)rows + (c->is_dense ? (double)n : c->cost * WALK_COST);
  const int64_t width =
      cueig_desk_open(desk, elements * each, elements + (c->stored ? (double)n * (double)n : 0),
                      columns, lay_out, c);
  if (width == 0) return CUEIG_OK;
  const cueig_view b = dense_matrix(c);
  for (int64_t first = 0; first < columns && !*desk->algebra.status; first += c->held) {
    const cueig_view v = cueig_port_in(desk, &c->vectors, cueig_desk_vectors(desk, first), n,
                                       cueig_min(c->held, columns - first));
    for (int64_t j = 0; j < v.cols && cueig_desk_goes_on(desk, first + j, columns); j += width) {
      const cueig_view panel = cueig_part(v, 0, j, n, cueig_min(width, v.cols - j));
      take_panel(c, b, v, panel, rows, out + (first + j) * rows);
    }
  }
  return CUEIG_OK;
}

static cueig_status run(cueig_solver *solver, const cueig_pairs *pairs, const cueig_operator *op,
                        const cueig_options *options, bool is_diagonal, void *out,
                        cueig_error *error) {
  call c = {.is_diagonal = is_diagonal};
  const cueig_status status = cueig_desk_begin(&c.desk, solver, pairs, 0, options);
  return cueig_desk_end(&c.desk, status ? status : compute(&c, op, out), error);
}

cueig_status cueig_pairs_elements(cueig_solver *solver, const cueig_pairs *pairs,
                                  const cueig_operator *b, const cueig_options *options,
                                  void *elements, cueig_error *error) {
  return run(solver, pairs, b, options, false, elements, error);
}

cueig_status cueig_pairs_expect(cueig_solver *solver, const cueig_pairs *pairs,
                                const cueig_operator *b, const cueig_options *options,
                                void *expected, cueig_error *error) {
  return run(solver, pairs, b, options, true, expected, error);
}
