// A warp's 16 x 8 tile of a matrix product, real or complex, on the tensor cores.
#pragma once

#include "kernels/common/hardware.cuh"
#include "kernels/common/kernel.cuh"
#include "kernels/common/narrow.cuh"

// mma in single precision, from two TF32 parts of each operand. Their 22 bits and two signs hold
// it to about an ulp, at any scale. The tensor cores cut a sum off where they should round it, so
// they add up only these eight terms, the small parts first.
DEVICE void mma(float (&c)[4], const float (&a)[4], float2 b) {
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ < 800
  mma_by_lanes(c, a, b.x, b.y);
#else
  const auto high = [](float x) {
    return with_bits_of<float>((with_bits_of<uint32_t>(x) + 0x1000) & ~0x1fffu);
  };
  const float a_high[4] = {high(a[0]), high(a[1]), high(a[2]), high(a[3])};
  const float a_low[4] = {a[0] - a_high[0], a[1] - a_high[1], a[2] - a_high[2], a[3] - a_high[3]};
  const float2 b_high = {high(b.x), high(b.y)};
  float sums[4] = {};
  mma_tf32(sums, a_low, b_high);
  mma_tf32(sums, a_high, {b.x - b_high.x, b.y - b_high.y});
  mma_tf32(sums, a_high, b_high);
#pragma unroll
  for (int i = 0; i < 4; i++) c[i] += sums[i];
#endif
}

// Two elements that follow each other in a column. The first has an even index.
template <class T>
struct alignas(sizeof(T) < 8 ? 8 : 16) Pair {
  T x, y;
};

template <class T>
DEVICE Pair<T> pair_at(const T *p) {
  return *reinterpret_cast<const Pair<T> *>(p);
}

template <class T>
struct TileProduct {
  Real<T> parts[PARTS<T>][4] = {};

  // The place of this lane's element i.
  static DEVICE int row(int i) { return lane_index() / 4 + i / 2 * 8; }
  static DEVICE int col(int i) { return lane_index() % 4 * 2 + i % 2; }

  DEVICE T operator[](int i) const { return make<T>(parts[0][i], parts[PARTS<T> - 1][i]); }

  // Adds A B, with the operands spread over the lanes as for mma.
  DEVICE void add(const T (&a)[4], Pair<T> b) {
    const Real<T> re[4] = {real(a[0]), real(a[1]), real(a[2]), real(a[3])};
    mma(parts[0], re, {real(b.x), real(b.y)});
    if constexpr (is_complex<T>) {
      const Real<T> im[4] = {imag(a[0]), imag(a[1]), imag(a[2]), imag(a[3])};
      mma(parts[1], re, {b.x.im, b.y.im});
      mma(parts[0], im, {-b.x.im, -b.y.im});
      mma(parts[1], im, {b.x.re, b.y.re});
    }
  }

  // Adds X' Y, where X is 32 x 16 and Y is 32 x 8, both column-major.
  DEVICE void add_inner(const T *x, int64_t x_ld, const T *y, int64_t y_ld) {
    x += col(0) + row(0) * x_ld;
    y += col(0) + row(0) * y_ld;
    Pair<T> left[4], right[4], b[4];
#pragma unroll
    for (int k = 0; k < 4; k++) {
      left[k] = pair_at(x + 8 * k);
      right[k] = pair_at(x + 8 * k + 8 * x_ld);
      b[k] = pair_at(y + 8 * k);
    }
#pragma unroll
    for (int k = 0; k < 4; k++) {
      add({conj(left[k].x), conj(left[k].y), conj(right[k].x), conj(right[k].y)}, b[k]);
    }
  }
};

// COUNT tiles side by side. A left factor is a function of (row, inner index), and a right factor
// one of (inner index, column) that gives a Pair.
template <class T, int COUNT>
struct StripProduct {
  using Tile = TileProduct<T>;
  Tile tiles[COUNT];

  template <class Right>
  DEVICE void add_step(const T (&a)[4], int k, Right right) {
#pragma unroll
    for (int j = 0; j < COUNT; j++) tiles[j].add(a, right(k + Tile::col(0), 8 * j + Tile::row(0)));
  }

  // Over DEPTH terms, whose loads all overlap.
  template <int DEPTH, class Left, class Right>
  DEVICE void add(Left left, Right right) {
    T a[DEPTH / 8][4];
#pragma unroll
    for (int k = 0; k < DEPTH / 8; k++) {
      for (int e = 0; e < 4; e++) a[k][e] = left(Tile::row(e), 8 * k + Tile::col(e));
    }
#pragma unroll
    for (int k = 0; k < DEPTH / 8; k++) add_step(a[k], 8 * k, right);
  }

  // Calls visit(row, column, entry) for this lane's entries.
  template <class Visit>
  DEVICE void visit(Visit visit) const {
#pragma unroll
    for (int j = 0; j < COUNT; j++) {
#pragma unroll
      for (int e = 0; e < 4; e++) visit(Tile::row(e), 8 * j + Tile::col(e), tiles[j][e]);
    }
  }

  // Takes this from so many columns of a matrix. All is read before anything is written.
  DEVICE void subtract_from(T *to, int64_t ld, int columns) const {
    T old[4 * COUNT];
    int at = 0;
    visit([&](int i, int j, T) { old[at++] = j < columns ? to[i + j * ld] : T{}; });
    at = 0;
    visit([&](int i, int j, T x) {
      const T difference = old[at++] - x;
      if (j < columns) to[i + j * ld] = difference;
    });
  }
};
