// Householder QR of a tall panel of 32 columns, with as little as one exchange between blocks.
//
// Call the panel's first 32 rows its head and the rest its body. A reflection acts on the body only
// by adding multiples of one column to others, and needs of it only the columns' inner products. So
// the blocks add up the Gram matrix once, each then factors the head alone while downdating that
// matrix, and each applies the accumulated column operations to its own rows of the body.
//
// Downdating loses accuracy as columns become dependent. The loss is known from the size of the
// column operations; when it would pass a small bound, the operations so far are applied and the
// Gram matrix is formed afresh. Random panels need one round, and the worst 32.
//
// Reflector c is I - 2 v v' / v'v with v[c] = 1. R is left in the head, and V below it.
#include "kernels/common/reciprocal.cuh"
#include "kernels/common/tile_product.cuh"
#include "kernels/common/waiting.cuh"
#include "kernels/dense/two_stage/band.h"

constexpr int B = CUEIG_BAND, THREADS = CUEIG_PANEL_THREADS, WARPS = THREADS / WARP;

// The factor by which a squared norm's rounding error may grow before a new round.
constexpr int MAX_GROWTH = 4;

// Of a 32 x 32 matrix, a lane owns one column, and a warp these rows.
constexpr int OWN = B / WARPS;

template <class Visit>
DEVICE void for_own_rows(Visit visit) {
#pragma unroll
  for (int k = 0; k < OWN; k++) visit(k, warp_index() * OWN + k);
}

// The 32 x 32 matrices of a round, indexed [row][column].
template <class T>
struct Round {
  T head[B][B + 1];
  // Before step c, rows c and on are those of the Gram matrix of the panel's rows c and on. Earlier
  // rows are those of M, the unit upper triangular matrix of the column operations that the body
  // has still to undergo. M's later rows are the identity's.
  T work[B][B + 1];

  T r[B];            // step c's row of R
  T factor[B];       // how much of column c each later column gains
  T scale[B];        // takes a finished column to its v
  Real<T> start[B];  // the columns' squared norms when the round began
};

// Returns the Gram matrix of the rows from `first` on, row by row. The block owns rows [lo, hi) of
// the body.
template <class T>
DEVICE const T *form_gram(const cueig_panel_args &args, Round<T> &round, GridBarrier &barrier,
                          int first, int lo, int hi) {
  const T *panel = static_cast<const T *>(args.panel);
  T *grams = static_cast<T *>(args.grams), *total = grams + gridDim.x * B * B;
  const int top = warp_index() % 2 * 16, left = warp_index() / 2 * 8;
  TileProduct<T> tile;
#pragma unroll 3
  for (int r = lo; r < hi; r += B) {
    tile.add_inner(panel + r + top * args.ld, panel + r + left * args.ld, args.ld);
  }
  if (blockIdx.x == 0) {
    const auto head = [&](int r, int c) { return r >= first ? round.head[r][c] : T{}; };
    for (int r = tile.col(0), c = tile.row(0); r < B; r += 8) {
      tile.add({conj(head(r, top + c)), conj(head(r + 1, top + c)), conj(head(r, top + c + 8)),
                conj(head(r + 1, top + c + 8))},
               {head(r, left + c), head(r + 1, left + c)});
    }
  }
  T *own = gridDim.x == 1 ? total : grams + blockIdx.x * B * B;
#pragma unroll
  for (int i = 0; i < 4; i++) own[(top + tile.row(i)) * B + left + tile.col(i)] = tile[i];
  barrier.wait();

  if (gridDim.x > 1) {
    constexpr int TEAM = 8;  // lanes to add up one entry, so that few loads wait for one another
    for (int e = (blockIdx.x * THREADS + threadIdx.x) / TEAM; e < B * B;
         e += gridDim.x * THREADS / TEAM) {
      T sum = {};
#pragma unroll
      for (int b = 0; b < CUEIG_PANEL_BLOCKS; b += TEAM) {
        const unsigned block = b + threadIdx.x % TEAM;
        if (block < gridDim.x) sum = sum + fresh(grams + block * B * B + e);
      }
      sum = warp_sum<TEAM>(sum);
      if (threadIdx.x % TEAM == 0) total[e] = sum;
    }
    barrier.wait();
  }

  return total;
}

// Reflector c, and what it does to each column. One warp calls this.
template <class T>
DEVICE void plan_step(Round<T> &round, int c) {
  const int j = lane_index();
  const Real<T> square = real(round.work[c][c]);
  const T alpha = round.head[c][c], top = round.head[c][j], sign = phase(alpha);
  // A null column's reflector only changes the sign of row c.
  const bool is_null = !(square > NEGLIGIBLE_SQUARE<T>);
  const Real<T> inverse = reciprocal_root(square);
  const Real<T> lead = mad(square, inverse, real(conj(sign) * alpha));
  const T scale = is_null ? T{} : conj(sign) * reciprocal(lead);
  const T r = is_null ? -top : -sign * (round.work[c][j] * inverse);
  round.r[j] = r;
  round.factor[j] = scale * (r - top);
  if (j == c) round.scale[c] = scale;
}

// Whether column c's downdated norm is in doubt. One warp calls this.
template <class T>
DEVICE bool has_cancelled(const Round<T> &round, int c) {
  const int i = lane_index();
  const Real<T> share = abs2(round.work[i][c]);
  const Real<T> weight = warp_sum((i < c ? share : i == c) * round.start[i]);
  return !(weight <= MAX_GROWTH * fmax(real(round.work[c][c]), NEGLIGIBLE_SQUARE<T>));
}

template <class T>
DEVICE void take_step(Round<T> &round, int c) {
  const int j = lane_index();
  if (j < c) return;
  const T r = round.r[j], factor = round.factor[j];
  if (warp_index() == c / OWN) round.head[c][j] = r;
  if (j == c) return;
  T head[OWN] = {}, work[OWN];
  for_own_rows([&](int k, int i) {
    if (i > c) head[k] = mad(round.head[i][c], factor, round.head[i][j]);
    work[k] =
        mad(i > c ? -conj(round.r[i]) : round.work[i][c], i > c ? r : factor, round.work[i][j]);
  });
  for_own_rows([&](int k, int i) {
    if (i > c) round.head[i][j] = head[k];
    round.work[i][j] = i == c ? factor : work[k];
  });
}

// Takes columns from `first` on for as long as is accurate, and returns the first one not taken.
// Leaves all of M in `work`, with the finished columns scaled. Every block gets the same bits.
template <class T>
DEVICE int factor_head(Round<T> &round, const T *gram, int first) {
  const int j = lane_index();
  T entries[OWN];
  for_own_rows([&](int k, int i) { entries[k] = fresh(gram + i * B + j); });
  for_own_rows([&](int k, int i) {
    round.work[i][j] = i < first ? T{} : entries[k];
    if (i == j) round.start[j] = real(entries[k]);
  });
  __syncthreads();

  int c = first;
  for (; c < B; c++) {
    if (warp_index() == 0) plan_step(round, c);
    if (__syncthreads_or(warp_index() == 1 && c > first && has_cancelled(round, c))) break;
    take_step(round, c);
    __syncthreads();
  }

  const T scale = j >= first && j < c ? round.scale[j] : make<T>(1);
  for_own_rows([&](int, int i) {
    if (i > j) round.head[i][j] = scale * round.head[i][j];
    round.work[i][j] = scale * (i < c && i < j ? round.work[i][j] : make<T>(i == j));
  });
  __syncthreads();
  return c;
}

// Multiplies the block's rows by M. A warp takes 16 rows at a time.
template <class T>
DEVICE void update_body(const cueig_panel_args &args, const Round<T> &round, int last, int lo,
                        int hi) {
  using Tile = TileProduct<T>;
  for (int r = lo + 16 * warp_index(); r < hi; r += 16 * WARPS) {
    const auto place = [&](int tile, int e) {
      return r + Tile::row(e) + (8 * tile + Tile::col(e)) * args.ld;
    };
    T x[B / 8][4];
#pragma unroll
    for (int k = 0; k < B / 8; k++) {
      for (int e = 0; e < 4; e++) x[k][e] = static_cast<T *>(args.panel)[place(k, e)];
    }
#pragma unroll
    for (int j = 0; j < B / 8; j++) {
      Tile tile;
#pragma unroll
      for (int k = 0; k <= j; k++) {
        const int row = 8 * k + Tile::col(0), col = 8 * j + Tile::row(0);
        tile.add(x[k], {round.work[row][col], round.work[row + 1][col]});
      }
#pragma unroll
      for (int e = 0; e < 4; e++) {
        static_cast<T *>(args.panel)[place(j, e)] = tile[e];
        if (last < B) continue;
        static_cast<T *>(args.copies[0])[place(j, e)] =
            static_cast<T *>(args.copies[1])[place(j, e)] = tile[e];
      }
    }
  }
  __syncthreads();
}

template <class T>
DEVICE void factor_panel(const cueig_panel_args &args) {
  __shared__ Round<T> round;
  T *panel = static_cast<T *>(args.panel);
  const int tiles = args.rows / B - 1, lane = lane_index();
  const int lo = B + blockIdx.x * tiles / gridDim.x * B;
  const int hi = B + (blockIdx.x + 1) * tiles / gridDim.x * B;
  for_own_rows([&](int, int j) { round.head[lane][j] = panel[lane + j * args.ld]; });
  __syncthreads();

  GridBarrier barrier = {args.arrivals, 0};
  for (int first = 0, last; first < B; first = last) {
    last = factor_head(round, form_gram(args, round, barrier, first, lo, hi), first);
    update_body(args, round, last, lo, hi);
  }

  for (int j = warp_index(); j < B && blockIdx.x == 0; j += WARPS) {
    const int64_t at = lane + j * args.ld;
    const T v = lane > j ? round.head[lane][j] : make<T>(lane == j);
    panel[at] = round.head[lane][j];
    static_cast<T *>(args.copies[0])[at] = static_cast<T *>(args.copies[1])[at] = v;
  }
}

SCALAR_KERNELS(factor_panel, cueig_panel_args, THREADS, 1)
