// The checks that stand before every operation.
#include <inttypes.h>

#include "algebra/table.h"

static bool require(const cueig_algebra *algebra, bool condition, const char *operation) {
  if (!*algebra->status && !condition) {
    *algebra->status =
        cueig_fail(algebra->error, CUEIG_ERROR_SHAPE, "the matrices of %s do not fit", operation);
  }
  return *algebra->status == CUEIG_OK;
}

static int64_t elements(const cueig_view *v) { return v->rows * v->cols * v->count; }

static bool is_sound(const cueig_view *v) {
  return v->rows >= 0 && v->cols >= 0 && v->count >= 0 && v->stride >= v->rows;
}

static bool is_whole(const cueig_view *v) {
  return is_sound(v) && !v->adjoint && (v->cols <= 1 || v->stride == v->rows) &&
         (v->count <= 1 || v->step == v->rows * v->cols);
}

static bool are_alike(const cueig_view *a, const cueig_view *b) {
  return is_sound(a) && is_sound(b) && a->scalar == b->scalar && a->count == b->count;
}

static bool have_one_shape(const cueig_view *a, const cueig_view *b) {
  return are_alike(a, b) && a->rows == b->rows && a->cols == b->cols && !a->adjoint && !b->adjoint;
}

// A stride is no less than the rows.
static int64_t largest_size(const cueig_view *v) {
  return cueig_max(cueig_max(v->stride, v->cols), v->count);
}

void cueig_multiply(const cueig_algebra *algebra, cueig_view c, double alpha, cueig_view a,
                    cueig_view b, double beta) {
  const bool fit = are_alike(&c, &a) && are_alike(&c, &b) && !c.scalar->is_integer && !c.adjoint &&
                   cueig_height(a) == c.rows && cueig_width(a) == cueig_height(b) &&
                   cueig_width(b) == c.cols;
  if (!require(algebra, fit, "a product") || c.rows == 0 || c.cols == 0 || c.count == 0) return;
  const int64_t size = cueig_max(largest_size(&c), cueig_max(largest_size(&a), largest_size(&b)));
  if (size > INT32_MAX) {
    *algebra->status = cueig_fail(algebra->error, CUEIG_ERROR_SHAPE,
                                  "a size of %" PRId64 " is past a product's 32 bits", size);
    return;
  }
  // The libraries refuse a stride of 0, even for a factor with no rows.
  a.stride = cueig_max(a.stride, 1);
  b.stride = cueig_max(b.stride, 1);
  algebra->operations->multiply(algebra, &(cueig_product){c, a, b, alpha, beta});
}

void cueig_copy(const cueig_algebra *algebra, cueig_view to, cueig_view from) {
  if (!require(algebra, have_one_shape(&to, &from), "a copy") || elements(&to) == 0) return;
  for (int64_t m = 0; m < to.count; m++) {
    algebra->operations->copy(algebra, cueig_member(to, m), cueig_member(from, m));
  }
}

static bool is_triangle(const cueig_view *v) {
  return is_sound(v) && v->rows == v->cols && largest_size(v) <= INT32_MAX &&
         !v->scalar->is_single && !v->scalar->is_integer;
}

void cueig_factor_in_place(const cueig_algebra *algebra, cueig_view a, void *scratch) {
  if (!require(algebra, is_triangle(&a) && !a.adjoint, "a factorisation") || elements(&a) == 0)
    return;
  algebra->operations->factor(algebra, a, scratch);
}

void cueig_left_divide(const cueig_algebra *algebra, cueig_view x, cueig_view l) {
  const bool fit = is_triangle(&l) && are_alike(&x, &l) && cueig_height(x) == l.rows &&
                   largest_size(&x) <= INT32_MAX;
  if (!require(algebra, fit, "a triangular solve") || elements(&x) == 0) return;
  algebra->operations->divide(algebra, x, l);
}

void cueig_add(const cueig_algebra *algebra, cueig_view sum, cueig_view a, cueig_view b) {
  const bool fit = have_one_shape(&sum, &a) && have_one_shape(&sum, &b) && is_whole(&sum) &&
                   is_whole(&a) && is_whole(&b);
  if (!require(algebra, fit, "a sum") || elements(&sum) == 0) return;
  algebra->operations->add(algebra, sum.scalar, sum.data, a.data, b.data, elements(&sum));
}

void cueig_upload(const cueig_algebra *algebra, cueig_view to, const void *from) {
  if (!require(algebra, is_whole(&to), "an upload") || elements(&to) == 0) return;
  algebra->operations->upload(algebra, to.data, from, elements(&to) * to.scalar->bytes);
}

void cueig_download(const cueig_algebra *algebra, void *to, cueig_view from) {
  if (!require(algebra, is_whole(&from), "a download") || elements(&from) == 0) return;
  algebra->operations->download(algebra, to, from.data, elements(&from) * from.scalar->bytes);
}
