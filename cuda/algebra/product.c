// Our own matrix product on the CPU. It multiplies in double precision, a tile at a time, and needs
// no memory. Its bits depend on neither the number of cores nor any library.
//
// With a column i a[:, k] after each column a[:, k], and every complex number read as two real
// ones, a complex product is a real one. Sizes here count real numbers.
#include "algebra/table.h"
#include "base/element.h"
#include "cpu/loop.h"
#include "cpu/simd.h"

enum {
  TILE_ROWS = 32,    // the three tiles take 92 KiB of stack
  TILE_DEPTH = 128,  // the terms that the inner loop adds up at a time
  TILE_COLS = 48,
  BAND_ROWS = 8 * TILE_ROWS,  // a worker takes so many rows of a panel at a time
};

typedef struct real_product {
  cueig_product of;
  int64_t parts, m, n, k;
  int64_t bands, panel_cols, items;  // an item is a band of a panel
} real_product;

static bool serves_as_it_is(const cueig_view *v) { return !v->scalar->is_single && !v->adjoint; }

// Writes part of the matrix that `from` stands for, times `factor`, in double precision and with no
// gaps. If `with_turned`, i times each column follows it. Its sizes count elements.
static inline __attribute__((always_inline)) void widen_as(cueig_scalar scalar, double *to,
                                                           const cueig_view *from,
                                                           const int64_t corner[2], int64_t rows,
                                                           int64_t cols, double factor,
                                                           bool with_turned) {
  const cueig_scalar wide = {.is_complex = scalar.is_complex};
  const void *data = from->data;
  const bool adjoint = from->adjoint;
  const int64_t pitch = with_turned ? 2 * rows : rows, stride = from->stride;
  const double im_factor = adjoint ? -factor : factor;
  // It reads along the storage, whose stride may be a power of two, which caches take badly.
  const int64_t lines = adjoint ? rows : cols, length = adjoint ? cols : rows;
  const int64_t next_line = adjoint ? 1 : pitch, next = adjoint ? pitch : 1;
  for (int64_t line = 0; line < lines; line++) {
    const int64_t start = corner[adjoint] + (corner[!adjoint] + line) * stride;
    for (int64_t i = 0, at = line * next_line; i < length; i++, at += next) {
      const cueig_complex stored = cueig_load(&scalar, data, start + i);
      const cueig_complex x = {stored.re * factor, stored.im * im_factor};
      cueig_store(&wide, to, at, x);
      if (with_turned) cueig_store(&wide, to, at + rows, (cueig_complex){-x.im, x.re});
    }
  }
}

// Pulses take many products in complex128, which therefore has loops of its own.
static void widen(double *to, const cueig_view *from, const int64_t corner[2], int64_t rows,
                  int64_t cols, double factor, bool with_turned) {
  if (from->scalar->type == CUEIG_COMPLEX128 && with_turned) {
    widen_as((cueig_scalar){.is_complex = true}, to, from, corner, rows, cols, factor, true);
  } else {
    widen_as(*from->scalar, to, from, corner, rows, cols, factor, with_turned);
  }
}

static cueig_strided left_tile(const real_product *r, double *tile, int64_t top, int64_t rows,
                               int64_t inner, int64_t depth) {
  const cueig_view *a = &r->of.a;
  if (a->scalar->type == CUEIG_FLOAT64 && r->of.alpha == 1) {
    return a->adjoint ? (cueig_strided){cueig_entry(*a, inner, top), a->stride, 1}
                      : (cueig_strided){cueig_entry(*a, top, inner), 1, a->stride};
  }
  const int shift = a->scalar->is_complex;
  widen(tile, a, (int64_t[]){top >> shift, inner >> shift}, rows >> shift, depth >> shift,
        r->of.alpha, shift);
  return (cueig_strided){tile, 1, rows};
}

// c = beta c + tile, where a NULL tile is zero and a beta of 0 leaves c unread.
static void update(const real_product *r, int64_t top, int64_t rows, int64_t left, int64_t cols,
                   double beta, const double *tile) {
  const cueig_scalar real = {.is_single = r->of.c.scalar->is_single};
  for (int64_t j = 0; j < cols; j++) {
    void *column = cueig_entry(r->of.c, top / r->parts, left + j);
    if (beta == 0) {
      memset(column, 0, (size_t)rows * (real.is_single ? sizeof(float) : sizeof(double)));
      continue;
    }
    for (int64_t i = 0; i < rows; i++) {
      const double x = beta * cueig_load(&real, column, i).re;
      cueig_store(&real, column, i, (cueig_complex){tile ? x + tile[i + j * rows] : x});
    }
  }
}

// Of the first member.
static void multiply_band(const real_product *r, int64_t item) {
  const cueig_view *b = &r->of.b, *c = &r->of.c;
  const cueig_kernels *kernels = cueig_cpu_kernels();
  const int shift = c->scalar->is_complex;
  const int64_t first = item % r->bands * BAND_ROWS, last = cueig_min(first + BAND_ROWS, r->m);
  const int64_t left = item / r->bands * r->panel_cols,
                cols = cueig_min(r->panel_cols, r->n - left);
  double a_tile[TILE_ROWS * TILE_DEPTH], b_tile[TILE_DEPTH * TILE_COLS],
      c_tile[TILE_ROWS * TILE_COLS];

  if (r->of.beta != 1) update(r, first, last - first, left, cols, r->of.beta, NULL);
  for (int64_t inner = 0; inner < r->k; inner += TILE_DEPTH) {
    const int64_t depth = cueig_min(TILE_DEPTH, r->k - inner);
    const double *right = serves_as_it_is(b) ? cueig_entry(*b, inner >> shift, left) : b_tile;
    const int64_t ldb = serves_as_it_is(b) ? b->stride * r->parts : depth;
    if (right == b_tile)
      widen(b_tile, b, (int64_t[]){inner >> shift, left}, depth >> shift, cols, 1, false);
    for (int64_t top = first; top < last; top += TILE_ROWS) {
      const int64_t rows = cueig_min(TILE_ROWS, last - top);
      const cueig_strided a = left_tile(r, a_tile, top, rows, inner, depth);
      if (serves_as_it_is(c)) {
        kernels->multiply_add(rows, cols, depth, a, right, ldb, cueig_entry(*c, top >> shift, left),
                              c->stride * r->parts);
        continue;
      }
      memset(c_tile, 0, (size_t)(rows * cols) * sizeof *c_tile);
      kernels->multiply_add(rows, cols, depth, a, right, ldb, c_tile, rows);
      update(r, top, rows, left, cols, 1, c_tile);
    }
  }
}

static void multiply_item(void *context, int64_t item, int worker) {
  (void)worker;
  real_product r = *(const real_product *)context;
  r.of.a = cueig_member(r.of.a, item / r.items);
  r.of.b = cueig_member(r.of.b, item / r.items);
  r.of.c = cueig_member(r.of.c, item / r.items);
  multiply_band(&r, item % r.items);
}

void cueig_own_product(const cueig_product *p, int cores) {
  const int64_t parts = p->c.scalar->is_complex ? 2 : 1;
  real_product r = {*p, parts, p->c.rows * parts, p->c.cols, cueig_width(p->a) * parts};
  r.bands = cueig_ceil_div(r.m, BAND_ROWS);
  r.panel_cols = serves_as_it_is(&p->b) ? CUEIG_PANEL : TILE_COLS;
  r.items = r.bands * cueig_ceil_div(r.n, r.panel_cols);
  const int64_t count = p->c.count, items = r.items * count;
  if (cores == 0)
    cores = cueig_workers_for(r.m * r.k / CUEIG_PRODUCTS_PER_NANOSECOND * r.n * count);
  cueig_loop_run((cueig_loop){multiply_item, &r, items, (int)cueig_min(cores, items)});
}
