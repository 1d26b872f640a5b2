// The implicit QL iteration on a real tridiagonal matrix, by one thread. The matrix is scaled, so
// that it is either zero or far from underflow.
#pragma once

#include "kernels/common/kernel.cuh"
#include "kernels/common/reciprocal.cuh"

// x is the diagonal and y the entry under it. The threads' matrices are interleaved.
template <class R>
struct Tridiagonal {
  Two<R> *entries;
  int stride;

  DEVICE Two<R> &operator[](int i) const { return entries[i * stride]; }

  // The eigenvalue of rows l and l + 1 that is nearer to entry (l, l).
  DEVICE R wilkinson_shift(int l) const {
    const Tridiagonal &t = *this;
    const R half_gap = (t[l + 1].x - t[l].x) / 2, square = t[l].y * t[l].y;
    const R sum = half_gap * half_gap + square, root = sum * reciprocal_root(sum);
    return t[l].x - square * reciprocal(half_gap + copysign(root, half_gap));
  }

  // Chases a bulge from row m up to row l. Returns the first row after l under which T now splits.
  template <class Rotate>
  DEVICE int sweep(int l, int m, R negligible, Rotate rotate) const {
    // Added to the bulge f, this keeps its square from underflowing, and is far below any rounding.
    constexpr R NUDGE = is_single<R> ? 0x1p-60 : 0x1p-400;
    Two<R> *at = &(*this)[m], row = at[-stride];
    R below = at->x, g = below - wilkinson_shift(l), f = row.y, b = row.y;
    int split = m;
#pragma unroll 2
    for (int i = m - 1; i >= l; i--, at -= stride) {
      const Two<R> next = at[i > 0 ? -2 * stride : 0];
      const R square = mad(g, g, f * f), bulge = f * next.y;
      const R inverse = reciprocal_root(square), length = square * inverse;
      const R r = ((row.x - below) * f + 2 * b * g) * inverse, c = g * inverse, s = f * inverse;
      f = mad(bulge, inverse, copysign(NUDGE, bulge));
      g = c * r - b;
      b = c * next.y;
      *at = {below + s * r, length};
      below = row.x - s * r;
      if (length <= negligible) split = i + 1;
      rotate(i, c, s);
      row = next;
    }
    *at = {below, g};
    (*this)[m].y = 0;
    return split;
  }

  // Half an ulp of a bound on the eigenvalues. No shift could tell two apart that a smaller entry
  // couples, so the iteration would stand still.
  DEVICE R resolution(int n, R least_norm) const {
    R norm = least_norm, above = 0;
    for (int i = 0; i < n; i++) {
      const Two<R> row = (*this)[i];
      norm = fmax(norm, above + fabs(row.x) + fabs(row.y));
      above = fabs(row.y);
    }
    return norm * (EPSILON<R> / 2);
  }

  // Leaves the eigenvalues on the diagonal. The last row must have a zero under it. Each sweep
  // starts with begin(l, m), which may give up by returning false, and calls rotate(i, c, s) for
  // its planes, which turn vectors (i, i + 1) into (c x - s y, s x + c y).
  template <class Begin, class Rotate>
  DEVICE bool diagonalise(int n, R least_norm, Begin begin, Rotate rotate) const {
    const Tridiagonal &t = *this;
    const R negligible = resolution(n, least_norm);
    // Rows before l have converged, and rows l to m do not split.
    for (int l = 0, m = 0;;) {
      while (l < n - 1 && fabs(t[l].y) <= negligible) l++;
      if (l == n - 1) return true;
      if (m <= l) {
        for (m = l + 1; m < n - 1 && !(fabs(t[m].y) <= negligible);) m++;
      }
      if (!begin(l, m)) return false;
      m = sweep(l, m, negligible, rotate);
    }
  }
};
