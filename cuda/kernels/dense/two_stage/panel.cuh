// What the first stage's kernels share: one member's arrays, and the blocks that work on its panel.
#pragma once

#include "kernels/common/tile_product.cuh"
#include "kernels/common/waiting.cuh"
#include "kernels/dense/two_stage/band.h"

constexpr int B = CUEIG_BAND;

// Each array starts at the panel's first row.
template <class T>
struct Panel {
  int64_t ld;
  int rows;  // with the padding
  T *trailing, *left, *right;
  int parts_ld;
  T *parts;

  DEVICE Panel(const cueig_panel_args &args, int64_t member)
      : ld(args.ld),
        rows(args.ld - args.top),
        trailing(static_cast<T *>(args.a) + (member * args.n + args.top) * ld + args.top),
        left(static_cast<T *>(args.left) + member * args.delay * ld + args.top),
        right(static_cast<T *>(args.right) + member * args.delay * ld + args.top),
        parts_ld(rows + args.pending + B),
        parts(static_cast<T *>(args.parts) + member * args.splits * B * parts_ld) {}
};

// A row of the grid, whose blocks share the rows of one member's panel.
template <class T>
struct Crew {
  enum { THREADS = CUEIG_PANEL_THREADS };
  GridBarrier barrier;
  T *grams;
  int lo, hi;  // this block's rows

  DEVICE Crew(const cueig_panel_args &args, int first, int last)
      : barrier{args.arrivals + blockIdx.y, 0},
        grams(static_cast<T *>(args.grams) + int64_t{blockIdx.y} * (gridDim.x + 1) * B * B),
        lo(first + blockIdx.x * ((last - first) / B) / gridDim.x * B),
        hi(first + (blockIdx.x + 1) * ((last - first) / B) / gridDim.x * B) {}

  // The corner of this warp's tile in a 32 x 32 matrix.
  static DEVICE int top() { return warp_index() % 2 * 16; }
  static DEVICE int left() { return warp_index() / 2 * 8; }

  // This warp's tile of X'Y, over this block's rows.
  DEVICE TileProduct<T> inner(const T *x, int64_t x_ld, const T *y, int64_t y_ld) const {
    TileProduct<T> tile;
#pragma unroll 2
    for (int r = lo; r < hi; r += B)
      tile.add_inner(x + r + top() * x_ld, x_ld, y + r + left() * y_ld, y_ld);
    return tile;
  }

  // Returns the sum of all the blocks' 32 x 32 matrices, row by row. Read it with fresh().
  template <class Work>
  DEVICE const T *add_up(const TileProduct<T> &tile, Work meanwhile) {
    T *total = grams + gridDim.x * B * B;
    T *own = gridDim.x == 1 ? total : grams + blockIdx.x * B * B;
#pragma unroll
    for (int i = 0; i < 4; i++) own[(top() + tile.row(i)) * B + left() + tile.col(i)] = tile[i];
    barrier.arrive();
    meanwhile();
    barrier.await_others();
    if (gridDim.x == 1) return total;

    // Several lanes add up one entry, so that few loads wait for one another.
    constexpr int TEAM = 8;
    if (gridDim.x > TEAM) {
      add_entries<TEAM, CUEIG_CREW_BLOCKS>(total);
    } else {
      add_entries<1, TEAM>(total);
    }
    barrier.wait();
    return total;
  }

 private:
  template <int TEAM, int MOST_BLOCKS>
  DEVICE void add_entries(T *total) const {
    for (int e = (blockIdx.x * THREADS + threadIdx.x) / TEAM; e < B * B;
         e += gridDim.x * THREADS / TEAM) {
      T sum = {};
#pragma unroll
      for (int b = 0; b < MOST_BLOCKS; b += TEAM) {
        const unsigned block = b + threadIdx.x % TEAM;
        if (block < gridDim.x) sum = sum + fresh(grams + block * B * B + e);
      }
      sum = warp_sum<TEAM>(sum);
      if (threadIdx.x % TEAM == 0) total[e] = sum;
    }
  }
};

// Of a 32 x 32 matrix, a lane owns one column, and a warp these rows.
constexpr int OWN = B / (CUEIG_PANEL_THREADS / WARP);

template <class Visit>
DEVICE void for_own_rows(Visit visit) {
#pragma unroll
  for (int k = 0; k < OWN; k++) visit(k, warp_index() * OWN + k);
}
