// The small step between the matrix products that reduce a matrix to a band.
#include "kernels/common/reciprocal.cuh"
#include "kernels/common/tile_product.cuh"
#include "kernels/dense/two_stage/band.h"

constexpr int B = CUEIG_BAND, THREADS = CUEIG_PANEL_THREADS, WARPS = THREADS / WARP;

// A panel's reflectors multiply to Q = I - V T V', where the inverse of T is the upper triangle of
// V'V with its diagonal halved. Taking T from V itself makes Q unitary whatever errors V has.
template <class T>
struct Triangle {
  T above[B][B + 1];
  Real<T> inverse[B];

  DEVICE void load(const T *gram, int64_t ld) {
    const Real<T> square = real(gram[lane_index() * (ld + 1)]);
#pragma unroll
    for (int k = 0; k < B; k += WARPS) {
      const int i = lane_index(), j = k + warp_index();
      above[i][j] = -gram[i + j * ld];
    }
    // v'v is at least 1, except that the last panel may have more columns than rows.
    if (warp_index() == 0) inverse[lane_index()] = 2 * reciprocal(fmax(square, Real<T>(1)));
  }

  // x = x T, for a row that one thread holds.
  DEVICE void apply(T (&x)[B]) const {
#pragma unroll
    for (int i = 0; i < B; i++) {
      x[i] = x[i] * inverse[i];
#pragma unroll
      for (int j = i + 1; j < B; j++) x[j] = mad(x[i], above[i][j], x[j]);
    }
  }
};

// The trailing matrix is A - L R', where L = [V1 Z1 V2 Z2 ...] and R = [Z1 V1 Z2 V2 ...] hold the
// updates still pending. With Y = A V, the new panel's Q changes it by -V Z' - Z V', where
//
//   Z = [L V Y] C,   C = [-R'V T;  -T' S T / 2;  T],   S = Y'V - (L'V)' R'V.
//
// This forms C. Block 0 makes the part with S; in the others a thread makes one of the other rows.
template <class T>
DEVICE void update_coefficients(const cueig_coefficients_args &args) {
  __shared__ Triangle<T> t;
  __shared__ T s[B][B + 1];
  const T *products = static_cast<const T *>(args.products);
  const int64_t ld = args.ld;
  const int k = args.pending, lane = lane_index();
  t.load(products + k, ld);

  T x[B];
  int row = (blockIdx.x - 1) * THREADS + threadIdx.x;
  if (blockIdx.x == 0) {
    // s = Y'V / 2 - sum of (Vi'V)' Zi'V, so that S = s + s'.
    const int top = warp_index() % 2 * 16, left = warp_index() / 2 * 8;
    TileProduct<T> tile;
#pragma unroll 2
    for (int i = 0; i < k; i += 2 * B) {
      tile.add_inner(products + i + top * ld, products + i + B + left * ld, ld);
    }
#pragma unroll
    for (int e = 0; e < 4; e++) {
      const int i = top + tile.row(e), j = left + tile.col(e);
      s[i][j] = 0.5f * products[k + B + i + j * ld] - tile[e];
    }
    __syncthreads();
    if (warp_index() > 0) return;
    row = k + lane;
#pragma unroll
    for (int j = 0; j < B; j++) x[j] = -0.5f * (s[lane][j] + conj(s[j][lane]));
  } else {
    if (row >= k) row += B;
#pragma unroll
    for (int j = 0; j < B; j++) x[j] = row < k ? -products[(row ^ B) + j * ld] : make<T>(j == lane);
    __syncthreads();
    if (row >= k + 2 * B) return;
  }

#pragma unroll 1
  for (bool transpose = blockIdx.x == 0;; transpose = false) {
    t.apply(x);
    if (!transpose) break;
    __syncwarp();
#pragma unroll
    for (int j = 0; j < B; j++) s[lane][j] = x[j];
    __syncwarp();
#pragma unroll
    for (int j = 0; j < B; j++) x[j] = conj(s[j][lane]);
  }

#pragma unroll
  for (int j = 0; j < B; j++) {
    static_cast<T *>(args.coefficients)[row + j * ld] = x[j];
    if (args.t && row >= k + B) static_cast<T *>(args.t)[lane + j * args.t_ld] = x[j];
  }
}

SCALAR_KERNELS(update_coefficients, cueig_coefficients_args, THREADS)
