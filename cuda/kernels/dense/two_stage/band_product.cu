// Y = A V for a Hermitian A and 32 columns of V: the first stage's one product that memory bounds.
//
// Only A's diagonal blocks of order 128 and what lies below them are read. A thread block owns 128
// rows of Y, and a warp 32 of those. In step s, the owner of block row I takes block J = s - I
// (modulo their number), as it is stored or as the adjoint of block (J, I). The owner of row J then
// takes block I, which is the same memory, so one of the two finds it in the L2 cache.
//
// To fill the card, the steps are split between the thread blocks of a column of the grid, each of
// which writes a part of the sum.
#include "kernels/common/async_copy.cuh"
#include "kernels/common/tile_product.cuh"
#include "kernels/dense/two_stage/band.h"

constexpr int B = CUEIG_BAND, ROWS = CUEIG_PRODUCT_ROWS, THREADS = ROWS, STAGES = 3;

// A slice of a block, 128 bytes deep in the inner index, and the rows of V that it multiplies. The
// paddings spread a warp's reads over the banks.
template <class T>
struct Stage {
  enum { DEPTH = CUEIG_PRODUCT_SLICE_BYTES / sizeof(T), RUN = 16 / sizeof(T) };
  enum { PADDED_DEPTH = DEPTH + (RUN > 1 ? 4 : 2) };
  union {
    T direct[DEPTH][ROWS + 2 * RUN];
    T adjoint[ROWS][PADDED_DEPTH];
  };
  T v[B][PADDED_DEPTH];

  // Starts to copy HEIGHT x WIDTH elements, of which `height` x `width` exist.
  template <int HEIGHT, int WIDTH, int LD>
  static DEVICE void fetch(T (&to)[WIDTH][LD], const T *from, int64_t ld, int height = HEIGHT,
                           int width = WIDTH) {
    constexpr unsigned DOWN = HEIGHT / RUN, ACROSS = THREADS / DOWN;
    const int i = threadIdx.x % DOWN * RUN, first = threadIdx.x / DOWN % ACROSS;
    const int end = i < height ? width : 0;
    from += i + first * ld;
#pragma unroll
    for (int j = 0; j < WIDTH; j += ACROSS, from += ACROSS * ld)
      start_copy(reinterpret_cast<double2 *>(&to[first + j][i]),
                 reinterpret_cast<const double2 *>(from), first + j < end);
  }

  DEVICE void fetch(const cueig_product_args &args, int row, int inner) {
    const T *a = static_cast<const T *>(args.a);
    if (inner >= row + ROWS) {
      fetch<DEPTH>(adjoint, a + inner + row * args.ld, args.ld);
    } else {
      fetch<ROWS>(direct, a + row + inner * args.ld, args.ld, args.n - row, args.n - inner);
    }
    fetch<DEPTH>(v, static_cast<const T *>(args.v) + inner, args.ld);
  }

  // The inner index may be dealt to the lanes in any order. This one has no bank conflicts.
  template <bool IS_ADJOINT>
  DEVICE void multiply(TileProduct<T> (&sums)[2][B / 8]) const {
    const auto entry = [&](int i, int k) {
      return IS_ADJOINT ? conj(adjoint[i][k]) : direct[k][i];
    };
    const int g = lane_index() / 4;
#pragma unroll
    for (int step = 0; step < DEPTH; step += 8) {
      const int k = step + lane_index() % 4;
#pragma unroll
      for (int h = 0; h < 2; h++) {
        const int i = warp_index() * B + 16 * h + g;
        const T x[4] = {entry(i, k), entry(i, k + 4), entry(i + 8, k), entry(i + 8, k + 4)};
#pragma unroll
        for (int j = 0; j < B / 8; j++) sums[h][j].add(x, {v[8 * j + g][k], v[8 * j + g][k + 4]});
      }
    }
  }
};

// The slices that a thread block takes, in order.
template <int DEPTH>
struct Walk {
  int origin, end, inner;

  DEVICE Walk(const cueig_product_args &args, int slice)
      : origin(args.top / ROWS * ROWS), end(origin + gridDim.x * ROWS) {
    inner = origin + (slice * DEPTH + (gridDim.x - blockIdx.x) * ROWS) % (end - origin);
  }
  DEVICE void advance() { inner = inner + DEPTH == end ? origin : inner + DEPTH; }
  DEVICE bool exists(const cueig_product_args &args) const {
    return inner >= args.top && inner < args.n;
  }
};

template <class T>
DEVICE void hermitian_product(const cueig_product_args &args) {
  static_assert(STAGES * sizeof(Stage<T>) <= CUEIG_PRODUCT_SHARED_BYTES);
  DYNAMIC_SHARED(memory);
  Stage<T> *stages = reinterpret_cast<Stage<T> *>(memory);
  constexpr int DEPTH = Stage<T>::DEPTH;
  const int slices = gridDim.x * (ROWS / DEPTH), first = blockIdx.y * slices / gridDim.y;
  const int count = (blockIdx.y + 1) * slices / gridDim.y - first;
  Walk<DEPTH> ahead(args, first), now = ahead;
  const int row = now.origin + blockIdx.x * ROWS;

  const auto fetch = [&](int slice) {
    if (slice < count && ahead.exists(args)) {
      stages[slice % STAGES].fetch(args, row, ahead.inner);
    }
    close_batch();
    ahead.advance();
  };
  for (int slice = 0; slice < STAGES - 1; slice++) fetch(slice);

  TileProduct<T> sums[2][B / 8];
  for (int slice = 0; slice < count; slice++, now.advance()) {
    await_batches<STAGES - 2>();
    fetch(slice + STAGES - 1);
    if (!now.exists(args)) continue;
    if (now.inner >= row + ROWS) {
      stages[slice % STAGES].template multiply<true>(sums);
    } else {
      stages[slice % STAGES].template multiply<false>(sums);
    }
  }

  T *part = static_cast<T *>(args.parts) + blockIdx.y * B * args.parts_ld;
#pragma unroll
  for (int h = 0; h < 2; h++) {
#pragma unroll
    for (int e = 0; e < 4; e++) {
      const int i = row + warp_index() * B + 16 * h + TileProduct<T>::row(e);
      if (i < args.top || i >= args.n) continue;
#pragma unroll
      for (int j = 0; j < B / 8; j++) {
        part[i - args.top + (8 * j + TileProduct<T>::col(e)) * args.parts_ld] = sums[h][j][e];
      }
    }
  }
}

SCALAR_KERNELS(hermitian_product, cueig_product_args, THREADS, 2)

// Adds up the parts. A thread owns one entry of Y, and blockIdx.y is its column.
template <class T>
DEVICE void add_parts(const cueig_product_args &args) {
  const int i = blockIdx.x * THREADS + threadIdx.x;
  if (args.top + i >= args.n) return;
  const T *part = static_cast<const T *>(args.parts) + i + blockIdx.y * args.parts_ld;
  T sum = {};
#pragma unroll 4
  for (int p = 0; p < args.splits; p++) sum = sum + part[p * B * args.parts_ld];
  static_cast<T *>(args.y)[args.top + i + blockIdx.y * args.ld] = sum;
}

SCALAR_KERNELS(add_parts, cueig_product_args, THREADS)
