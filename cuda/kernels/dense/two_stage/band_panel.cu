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
#include "kernels/dense/two_stage/ampere.cuh"
#include "kernels/dense/two_stage/panel.cuh"

constexpr int THREADS = CUEIG_PANEL_THREADS, WARPS = THREADS / WARP;

// The factor by which a squared norm's rounding error may grow before a new round.
constexpr int MAX_GROWTH = 4;

// The panel, and the two copies of V that L and R receive, with its zeros and ones.
template <class T>
struct Columns {
  T *own, *copies[2];
  int ld;
};

// What every warp needs for step c: row c of each matrix, and each warp's share of the bound on the
// rounding in column c's squared norm.
template <class T>
struct alignas(16) Pivot {
  T head[B], work[B];
  Real<T> weights[WARPS];
};

// The 32 x 32 matrices between rounds, indexed [row][column]. M is the upper triangular matrix of
// the column operations that the body has still to undergo.
template <class T>
struct Round {
  T head[B][B + 1], m[B][B + 1];
  Pivot<T> pivots[2];  // for even and odd steps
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
  return crew.add_up(tile, [] {});
}

// A thread's entries during a round. Before step c, rows c and on of `work` are those of the Gram
// matrix of the panel's rows c and on. Earlier rows are M's, but for its unit diagonal.
//
// The rows are dealt to the warps in turn. So in the eight steps of a stage, only one of a thread's
// rows may be on either side of c.
template <class T>
struct Steps {
  using R = Real<T>;
  const int j = lane_index();
  T head[OWN], work[OWN];
  R start[OWN];  // the squared norms of the columns with these indices, when the round began
  T scale = make<T>(1);  // takes column j, once it is finished, to its v

  template <class Visit>
  static DEVICE void for_rows(Visit visit) {
#pragma unroll
    for (int k = 0; k < OWN; k++) visit(k, k * WARPS + warp_index());
  }

  DEVICE Steps(const Round<T> &round, const T *gram, int first) {
    for_rows([&](int k, int i) { work[k] = fresh(gram + i * B + j); });
    for_rows([&](int k, int i) {
      start[k] = from_lane(real(work[k]), i);
      if (i < first) work[k] = {};
      head[k] = round.head[i][j];
    });
  }

  DEVICE void publish(Pivot<T> &pivot, int stage, int c) const {
    R weight = 0;
    for_rows([&](int k, int i) {
      if (k == stage && i == c) pivot.head[j] = head[k], pivot.work[j] = work[k];
      if (k <= stage)
        weight = mad(k < stage || i < c ? abs2(work[k]) : R(i == c), start[k], weight);
    });
    if (j == c) pivot.weights[warp_index()] = weight;
    __syncthreads();
  }

  // Applies reflector c, unless its column's downdated norm is in doubt. Every warp works it out.
  DEVICE bool take(const Pivot<T> &pivot, int stage, int c, bool is_fresh) {
    const R square = real(pivot.work[c]), *w = pivot.weights;
    static_assert(WARPS == 8);
    const R weight = ((w[0] + w[1]) + (w[2] + w[3])) + ((w[4] + w[5]) + (w[6] + w[7]));
    const bool is_sound =
        is_fresh | (weight <= MAX_GROWTH * square) | (weight <= MAX_GROWTH * NEGLIGIBLE_SQUARE<T>);

    // A null column's reflector only changes the sign of row c.
    const bool is_null = !(square > NEGLIGIBLE_SQUARE<T>), is_changed = is_sound && j > c;
    const T alpha = pivot.head[c], top = pivot.head[j], sign = phase(alpha);
    const R inverse = reciprocal_root(is_null ? 1 : square);
    const R lead = mad(is_null ? 1 : square, inverse, real(conj(sign) * alpha));
    const T to_v = conj(sign) * (reciprocal(lead) * !is_null),
            row = -sign * (pivot.work[j] * inverse);
    const T r = is_null ? -top : row;                      // row c of R
    const T factor = to_v * (is_changed ? r - top : T{});  // how much of column c this one gains
    const T downdate = is_changed ? -r : T{};
    if (is_sound && j == c) scale = to_v;
    for_rows([&](int k, int i) {
      const bool is_below = k == stage ? i > c : k > stage;
      const T own = is_below ? head[k] : work[k], sum = mad(from_lane(own, c), factor, own);
      const T downdated = k < stage ? sum : mad(conj(from_lane(r, i)), downdate, work[k]);
      head[k] = is_below ? sum : head[k];
      work[k] = is_below ? downdated : sum;
      if (k == stage && i == c)
        head[k] = is_sound && j >= c ? r : head[k], work[k] = is_sound ? factor : own;
    });
    return is_sound;
  }

  // Returns the first column not taken.
  DEVICE int take_from(Round<T> &round, int first) {
    int c = first;
#pragma unroll
    for (int stage = 0; stage < OWN; stage++) {
#pragma unroll 1
      for (; c < (stage + 1) * WARPS; c++) {
        publish(round.pivots[c % 2], stage, c);
        if (!take(round.pivots[c % 2], stage, c, c == first)) return c;
      }
    }
    return c;
  }
};

// Takes columns from `first` on for as long as is accurate, and returns the first one not taken.
// Leaves M, with the finished columns scaled. Every block gets the same bits.
template <class T>
DEVICE int factor_head(Round<T> &round, const T *gram, int first) {
  Steps<T> own(round, gram, first);
  const int last = own.take_from(round, first), j = own.j;
  own.for_rows([&](int k, int i) {
    round.head[i][j] = i > j ? own.scale * own.head[k] : own.head[k];
    round.m[i][j] = own.scale * (i < last && i < j ? own.work[k] : make<T>(i == j));
  });
  __syncthreads();
  return last;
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
        tile.add(x[k], {round.m[row][col], round.m[row + 1][col]});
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
  require_ampere();
  __shared__ Round<T> round;
  const Panel<T> member(args, blockIdx.y);
  const int64_t ld = args.ld;
  const Columns<T> panel = {
      member.trailing - B * ld,
      {member.left + args.pending * ld, member.right + (args.pending + B) * ld},
      int(ld)};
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
