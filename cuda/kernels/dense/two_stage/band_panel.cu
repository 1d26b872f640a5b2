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
#include "kernels/dense/two_stage/panel.cuh"

constexpr int THREADS = CUEIG_PANEL_THREADS, WARPS = THREADS / WARP;

// The factor by which a squared norm's rounding error may grow before a new round.
constexpr int MAX_GROWTH = 4;

// The panel, and the two copies of V that L and R receive, with its zeros and ones.
template <class T>
struct Columns {
  T *own, *copies[2];
  int64_t ld;
};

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

// Returns the Gram matrix of the rows from `first` on, row by row.
template <class T>
DEVICE const T *form_gram(const Columns<T> &panel, Round<T> &round, Crew<T> &crew, int first) {
  TileProduct<T> tile = crew.inner(panel.own, panel.ld, panel.own, panel.ld);
  if (blockIdx.x == 0) {
    const int top = crew.top(), left = crew.left();
    const auto head = [&](int r, int c) { return r >= first ? round.head[r][c] : T{}; };
    for (int r = tile.col(0), c = tile.row(0); r < B; r += 8) {
      tile.add({conj(head(r, top + c)), conj(head(r + 1, top + c)), conj(head(r, top + c + 8)),
                conj(head(r + 1, top + c + 8))},
               {head(r, left + c), head(r + 1, left + c)});
    }
  }
  return crew.add_up(tile);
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
DEVICE void update_body(const Columns<T> &panel, const Round<T> &round, int last, int lo, int hi) {
  using Tile = TileProduct<T>;
  for (int r = lo + 16 * warp_index(); r < hi; r += 16 * WARPS) {
    const auto place = [&](int tile, int e) {
      return r + Tile::row(e) + (8 * tile + Tile::col(e)) * panel.ld;
    };
    T x[B / 8][4];
#pragma unroll
    for (int k = 0; k < B / 8; k++) {
      for (int e = 0; e < 4; e++) x[k][e] = panel.own[place(k, e)];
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
        panel.own[place(j, e)] = tile[e];
        if (last == B) panel.copies[0][place(j, e)] = panel.copies[1][place(j, e)] = tile[e];
      }
    }
  }
  __syncthreads();
}

template <class T>
DEVICE void factor_panel(const cueig_panel_args &args) {
  __shared__ Round<T> round;
  const Panel<T> member(args, blockIdx.y);
  const int64_t ld = args.ld;
  const Columns<T> panel = {
      member.trailing - B * ld,
      {member.left + args.pending * ld, member.right + (args.pending + B) * ld},
      ld};
  Crew<T> crew(args, B, member.rows);
  const int lane = lane_index();
  for_own_rows([&](int, int j) { round.head[lane][j] = panel.own[lane + j * ld]; });
  __syncthreads();

  for (int first = 0, last; first < B; first = last) {
    last = factor_head(round, form_gram(panel, round, crew, first), first);
    update_body(panel, round, last, crew.lo, crew.hi);
  }

  for (int j = warp_index(); j < B && blockIdx.x == 0; j += WARPS) {
    const int64_t at = lane + j * ld;
    panel.own[at] = round.head[lane][j];
    panel.copies[0][at] = panel.copies[1][at] = lane > j ? round.head[lane][j] : make<T>(lane == j);
  }
}

SCALAR_KERNELS(factor_panel, cueig_panel_args, THREADS, 2)
