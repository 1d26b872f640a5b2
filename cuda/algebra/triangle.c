// Our own Cholesky factor and triangular solve, on either device and for any number of members.
// Each halves its triangle down to a leaf, which leaves nearly all the work to products.
#include "kernels/columns/triangle.h"

#include "algebra/step.h"
#include "algebra/table.h"

CUEIG_TRIANGLE_STEPS(CUEIG_DEFINE_STEP)

// Part of the matrix that the view stands for.
static cueig_view block(cueig_view v, int64_t row, int64_t col, int64_t rows, int64_t cols) {
  return v.adjoint ? cueig_part(v, col, row, cols, rows) : cueig_part(v, row, col, rows, cols);
}

// c = c - a b, where c too may be an adjoint.
static void subtract(const cueig_algebra *algebra, cueig_view c, cueig_view a, cueig_view b) {
  if (c.adjoint) {
    cueig_multiply(algebra, cueig_adjoint(c), -1, cueig_adjoint(b), cueig_adjoint(a), 1);
  } else {
    cueig_multiply(algebra, c, -1, a, b, 1);
  }
}

static int64_t half_of(int64_t n) { return cueig_round_up(n / 2, CUEIG_LEAF); }

// With the n rows in reverse order, and the columns too if it is square.
static cueig_array reversed(cueig_view v, bool square) {
  cueig_array a = cueig_array_of(v);
  const int64_t last = cueig_height(v) - 1;
  a.data = block(v, last, square ? last : 0, 1, 1).data;
  a.down = -a.down;
  if (square) a.across = -a.across;
  return a;
}

void cueig_own_divide(const cueig_algebra *algebra, cueig_view x, cueig_view l) {
  const int64_t n = l.rows, half = half_of(n), cols = cueig_width(x);
  if (n <= CUEIG_LEAF) {
    // An upper triangle is a lower one in reverse.
    run_substitute(
        algebra, l.adjoint
                     ? (cueig_pair_args){cueig_extent_of(x), reversed(x, false), reversed(l, true)}
                     : (cueig_pair_args){cueig_extent_of(x), cueig_array_of(x), cueig_array_of(l)});
    return;
  }
  const int64_t start[] = {0, half}, size[] = {half, n - half};
  const int p = l.adjoint, q = !p;  // the half that is solved first, and the other
  const cueig_view first = block(x, start[p], 0, size[p], cols),
                   second = block(x, start[q], 0, size[q], cols);
  cueig_own_divide(algebra, first, block(l, start[p], start[p], size[p], size[p]));
  subtract(algebra, second, block(l, start[q], start[p], size[q], size[p]), first);
  cueig_own_divide(algebra, second, block(l, start[q], start[q], size[q], size[q]));
}

void cueig_own_factor(const cueig_algebra *algebra, cueig_view a) {
  const int64_t n = a.rows, half = half_of(n), rest = n - half;
  if (n <= CUEIG_LEAF) {
    run_factor_leaf(algebra, (cueig_pair_args){{a.count, 1, n}, cueig_array_of(a)});
    return;
  }
  const cueig_view top = block(a, 0, 0, half, half), below = block(a, half, 0, rest, half),
                   corner = block(a, half, half, rest, rest);
  cueig_own_factor(algebra, top);
  cueig_own_divide(algebra, cueig_adjoint(below), top);
  subtract(algebra, corner, below, cueig_adjoint(below));
  cueig_own_factor(algebra, corner);
}
