// Products with tall matrices, which a general product would mostly pad with zeros. The blocks that
// read the same rows are neighbours in the grid, so that all but the first find them in the cache.
#include "kernels/common/block_sum.cuh"
#include "kernels/operator/tall.h"

constexpr int THREADS = CUEIG_TALL_THREADS;

DEVICE int64_t chunk_start(const cueig_tall_sum_args &args) { return blockIdx.y * args.chunk; }
DEVICE int64_t chunk_rows(const cueig_tall_sum_args &args) {
  return min(args.chunk, args.rows - chunk_start(args));
}

// partial[chunk, j] = the sum of x[i, j] y[i, j], for real columns. A block owns one such sum.
KERNEL(tall_dots, cueig_tall_sum_args, THREADS) {
  const int64_t start = blockIdx.x * args.rows + chunk_start(args);
  const double *x = static_cast<const double *>(args.x) + start;
  const double *y = static_cast<const double *>(args.y) + start;
  const double sum = block_sum<THREADS>(chunk_rows(args), [&](int64_t i) { return x[i] * y[i]; });
  if (threadIdx.x == 0)
    static_cast<double *>(args.partial)[blockIdx.y * args.x_cols + blockIdx.x] = sum;
}

// partial[chunk] = the largest |x[i]|^2. A block owns a chunk.
template <class T>
DEVICE void tall_peaks(const cueig_tall_sum_args &args) {
  const T *x = static_cast<const T *>(args.x) + chunk_start(args);
  double peak = 0;
#pragma unroll 4
  for (int64_t i = threadIdx.x; i < chunk_rows(args); i += THREADS) peak = max(peak, abs2(x[i]));
  peak = block_max(peak);
  if (threadIdx.x == 0) static_cast<double *>(args.partial)[blockIdx.y] = peak;
}

// partial[chunk] = x' y. A block owns a square tile of it, and a thread every THREADS-th row.
template <class T>
DEVICE void tall_gram(const cueig_tall_sum_args &args) {
  constexpr int TILE = CUEIG_GRAM_TILE;
  __shared__ T by_warp[THREADS / WARP][TILE * TILE];
  const int down = static_cast<int>(args.x_cols + TILE - 1) / TILE;
  const int top = blockIdx.x % down * TILE, left = blockIdx.x / down * TILE;
  if (args.is_lower && top < left) return;
  const int height = static_cast<int>(args.x_cols) - top;
  const int width = static_cast<int>(args.y_cols) - left;
  const T *x = static_cast<const T *>(args.x) + top * args.rows + chunk_start(args);
  const T *y = static_cast<const T *>(args.y) + left * args.rows + chunk_start(args);

  T sums[TILE * TILE] = {};
  for (int64_t i = threadIdx.x; i < chunk_rows(args); i += THREADS) {
    T a[TILE], b[TILE];
#pragma unroll
    for (int c = 0; c < TILE; c++) {
      a[c] = c < height ? conj(x[i + c * args.rows]) : T{};
      b[c] = c < width ? y[i + c * args.rows] : T{};
    }
#pragma unroll
    for (int e = 0; e < TILE * TILE; e++) sums[e] = mad(a[e % TILE], b[e / TILE], sums[e]);
  }
#pragma unroll
  for (int e = 0; e < TILE * TILE; e++) {
    if (e % TILE >= height || e / TILE >= width) continue;
    const T sum = warp_sum(sums[e]);
    if (lane_index() == 0) by_warp[warp_index()][e] = sum;
  }
  __syncthreads();
  const int row = threadIdx.x % TILE, col = threadIdx.x / TILE;
  if (row >= height || col >= min(width, TILE)) return;
  T sum = {};
  for (int w = 0; w < THREADS / WARP; w++) sum = sum + by_warp[w][threadIdx.x];
  static_cast<T *>(
      args.partial)[(blockIdx.y * args.y_cols + left + col) * args.x_cols + top + row] = sum;
}

// y = x q + keep y. A thread owns a few entries of one row.
template <class T>
DEVICE void tall_rotate(const cueig_rotate_args &args) {
  constexpr int COLUMNS = CUEIG_ROTATE_COLUMNS;
  const unsigned groups = static_cast<unsigned>(args.y_cols + COLUMNS - 1) / COLUMNS;
  const int64_t i = int64_t{blockIdx.x / groups} * THREADS + threadIdx.x;
  const int left = blockIdx.x % groups * COLUMNS, width = static_cast<int>(args.y_cols) - left;
  if (i >= args.rows) return;
  const T *x = static_cast<const T *>(args.x) + i;
  const T *q = static_cast<const T *>(args.q) + left * args.x_cols;
  T sums[COLUMNS] = {};
#pragma unroll 4
  for (int k = 0; k < static_cast<int>(args.x_cols); k++) {
    const T entry = x[k * args.rows];
#pragma unroll
    for (int c = 0; c < COLUMNS; c++) {
      if (c < width) sums[c] = mad(entry, q[k + c * args.x_cols], sums[c]);
    }
  }
  T *y = static_cast<T *>(args.y) + i + left * args.rows;
#pragma unroll
  for (int c = 0; c < COLUMNS; c++) {
    if (c < width)
      y[c * args.rows] = args.keep != 0 ? sums[c] + args.keep * y[c * args.rows] : sums[c];
  }
}

#define TALL_KERNELS(name, Args)                                \
  KERNEL(name##_float64, Args, THREADS) { name<double>(args); } \
  KERNEL(name##_complex128, Args, THREADS) { name<Z>(args); }

TALL_KERNELS(tall_peaks, cueig_tall_sum_args)
TALL_KERNELS(tall_gram, cueig_tall_sum_args)
TALL_KERNELS(tall_rotate, cueig_rotate_args)
