// The CPU's operations, and its choice between the system's BLAS and our own product.
#include <string.h>

#include "algebra/table.h"
#include "cpu/lapack.h"

// The multiplications, those of order 64, from which BLAS repays loading it and waking its threads.
enum { LARGE_PRODUCT = 64 * 64 * 64 };

static void multiply_by_blas(cueig_gemm *gemm, const cueig_product *p) {
  const cueig_factor alpha = cueig_factor_of(p->c.scalar, p->alpha);
  const cueig_factor beta = cueig_factor_of(p->c.scalar, p->beta);
  const int64_t k = cueig_width(p->a);
  const int ticket = cueig_lapack_enter();
  for (int64_t m = 0; m < p->c.count; m++) {
    const cueig_view a = cueig_member(p->a, m), b = cueig_member(p->b, m),
                     c = cueig_member(p->c, m);
    gemm(a.adjoint ? "C" : "N", b.adjoint ? "C" : "N", &c.rows, &c.cols, &k, &alpha, a.data,
         &a.stride, b.data, &b.stride, &beta, c.data, &c.stride, 1, 1);
  }
  cueig_lapack_leave(ticket);
}

static void multiply(const cueig_algebra *algebra, const cueig_product *p) {
  const double size = (double)p->c.rows * (double)p->c.cols * (double)cueig_width(p->a);
  const bool for_blas = !algebra->own_product && size >= LARGE_PRODUCT;
  cueig_gemm *gemm = for_blas ? cueig_lapack_get()->gemm[p->c.scalar->type] : NULL;
  if (gemm) {
    multiply_by_blas(gemm, p);
  } else {
    cueig_own_product(p, algebra->cores);
  }
}

static void copy(const cueig_algebra *algebra, cueig_view to, cueig_view from) {
  (void)algebra;
  for (int64_t j = 0; j < to.cols; j++) {
    memcpy(cueig_entry(to, 0, j), cueig_entry(from, 0, j), (size_t)(to.rows * to.scalar->bytes));
  }
}

static void move(const cueig_algebra *algebra, void *to, const void *from, int64_t bytes) {
  (void)algebra;
  memmove(to, from, (size_t)bytes);
}

static void factor(const cueig_algebra *algebra, cueig_view a, void *scratch) {
  *(int *)scratch = 0;
  cueig_own_factor(algebra, a);
}

cueig_algebra cueig_algebra_on_cpu(cueig_status *status, cueig_error *error) {
  static const cueig_operations operations = {
      multiply, copy, cueig_own_sum, move, move, factor, cueig_own_divide, cueig_step_on_cpu};
  return (cueig_algebra){&operations, status, error};
}
