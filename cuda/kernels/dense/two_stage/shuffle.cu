// A = G A G' before the first stage, and Z = G' Z after its undoing. G turns rows 2i and 2i + 1 by
// a fixed angle that looks random.
//
// A matrix product adds its terms in one long chain. When they are all alike, as for a matrix with
// a constant row, each addition rounds the same way, and the error grows as n and not as its root:
// to 1,300 ulp at order 2,000. In this basis no two terms are alike.
#include "kernels/common/block_sum.cuh"
#include "kernels/common/noise.h"
#include "kernels/dense/two_stage/ampere.cuh"
#include "kernels/dense/two_stage/band.h"

constexpr int THREADS = CUEIG_COLUMN_THREADS;

template <class T>
struct Turn {
  using R = Real<T>;
  R c, s;

  // The last row of an odd order has no partner.
  DEVICE Turn(const cueig_shuffle_args &args, int pair) {
    const R t = 2 * pair + 1 < (args.sizes ? args.sizes[blockIdx.y] : args.n)
                    ? R(cueig_noise(pair, args.salt))
                    : 0,
            scale = 1 / (1 + t * t);
    c = (1 - t * t) * scale;
    s = 2 * t * scale;
  }

  DEVICE void apply(T &x, T &y, R sign = 1) const {
    const T old = x;
    x = c * old + (sign * s) * y;
    y = c * y - (sign * s) * old;
  }
};

// Where a column starts, in the member that is the block's y.
DEVICE int64_t start_of(const cueig_shuffle_args &args, int column) {
  return (int64_t{blockIdx.y} * args.n + column) * args.ld;
}

// A thread block takes two columns, from the top of their diagonal block down, since the first
// stage reads no more. A thread owns 2 x 2 entries at a time.
template <class T>
DEVICE void shuffle(const cueig_shuffle_args &args) {
  require_ampere();
  const int j = 2 * blockIdx.x;
  const bool is_pair = j + 1 < args.n;
  const Turn<T> across(args, blockIdx.x);
  T *left = static_cast<T *>(args.a) + start_of(args, j), *right = left + args.ld;
  for (int i = j - j % CUEIG_PRODUCT_ROWS + 2 * threadIdx.x; i < args.n; i += 2 * THREADS) {
    const Turn<T> down(args, i / 2);
    T x[2] = {left[i], left[i + 1]}, y[2] = {};
    if (is_pair) y[0] = right[i], y[1] = right[i + 1];
    down.apply(x[0], x[1]);
    down.apply(y[0], y[1]);
    for (int e = 0; e < 2; e++) {
      across.apply(x[e], y[e]);
      left[i + e] = i + e == j ? make<T>(real(x[e])) : x[e];
      if (is_pair) right[i + e] = i + e == j + 1 ? make<T>(real(y[e])) : y[e];
    }
  }
}

SCALAR_KERNELS(shuffle, cueig_shuffle_args, THREADS)

// A thread block copies one finished vector, turned back and scaled to length 1. Of all that
// rounding does to a vector, the change in its length is the most.
template <class T>
DEVICE void unshuffle(const cueig_unshuffle_args &args) {
  require_ampere();
  const T *from = static_cast<const T *>(args.shuffle.a) + start_of(args.shuffle, blockIdx.x);
  T *to = static_cast<T *>(args.to) + start_of(args.shuffle, blockIdx.x);
  const int n = args.shuffle.n;
  const Real<T> factor =
      rsqrt(block_sum<THREADS>(n, [&](int64_t i) { return double{abs2(from[i])}; }));
  for (int i = 2 * threadIdx.x; i < n; i += 2 * THREADS) {
    T x = factor * from[i], y = factor * from[i + 1];
    if (args.was_shuffled) Turn<T>(args.shuffle, i / 2).apply(x, y, -1);
    to[i] = x;
    to[i + 1] = y;
  }
}

SCALAR_KERNELS(unshuffle, cueig_unshuffle_args, THREADS)
