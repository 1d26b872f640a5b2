// Y = A V for a Hermitian A and 32 columns of V: the first stage's one product that memory bounds.
//
// Only A's diagonal blocks of order 128 and what lies below them are read. A thread block owns 128
// rows of Y, and a warp 32 of those. In step s, the owner of block row I takes block J = s - I
// (modulo their number), as it is stored or as the adjoint of block (J, I). The owner of row J then
// takes block I, which is the same memory, so one of the two finds it in the L2 cache.
//
// A few more thread blocks make [L V]' V in the same way, as further rows of Y.
//
// To fill the card, the steps are split along the grid's y, and each thread block writes a part of
// the sum. The grid's z counts the members.
#include "kernels/dense/two_stage/ampere.cuh"
#include "kernels/dense/two_stage/panel.cuh"
#include "kernels/dense/two_stage/slice.cuh"

constexpr int ROWS = CUEIG_PRODUCT_ROWS, THREADS = ROWS, STAGES = 3;

// A warp's 32 x 32 entries of Y.
template <class T>
using Sums = TileProduct<T>[2][B / 8];

// A thread block's rows of the left factor. Indices count from the trailing matrix's corner.
template <class T>
struct Rows {
  const Panel<T> &panel;
  int order;
  int first, end;  // those that exist: of A, or of [L V]'
  bool is_of_a;

  DEVICE bool is_adjoint(int inner) const { return !is_of_a || inner >= first + ROWS; }
};

// A slice of a block, and the rows of V that it multiplies.
template <class T, class S = Slice<T, THREADS>>
struct Stage {
  enum { DEPTH = S::DEPTH };
  union {
    T direct[DEPTH][ROWS + S::PAD_ACROSS];
    T adjoint[ROWS][DEPTH + S::PAD_ALONG];
  };
  T v[B][DEPTH + S::PAD_ALONG];

  DEVICE void fetch(const Rows<T> &rows, const T *all_v, int inner) {
    const T *a = rows.is_of_a ? rows.panel.trailing : rows.panel.left;
    const int64_t ld = rows.panel.ld;
    if (rows.is_adjoint(inner)) {
      S::template copy<DEPTH>(adjoint, a + inner + rows.first * ld, ld, DEPTH,
                              rows.end - rows.first);
    } else {
      S::template copy<ROWS>(direct, a + rows.first + inner * ld, ld, rows.order - rows.first,
                             rows.order - inner);
    }
    S::template copy<DEPTH>(v, all_v + inner, ld);
  }

  template <bool IS_ADJOINT>
  DEVICE void multiply(Sums<T> &sums) const {
    const auto entry = [&](int i, int k) {
      return IS_ADJOINT ? conj(adjoint[i][k]) : direct[k][i];
    };
    const int g = lane_index() / 4;
    S::for_steps([&](int k, int l) {
#pragma unroll
      for (int h = 0; h < 2; h++) {
        const int i = warp_index() * B + 16 * h + g;
        const T x[4] = {entry(i, k), entry(i, l), entry(i + 8, k), entry(i + 8, l)};
#pragma unroll
        for (int j = 0; j < B / 8; j++) sums[h][j].add(x, {v[8 * j + g][k], v[8 * j + g][l]});
      }
    });
  }
};

// The slices that a thread block takes, in order.
template <int DEPTH>
struct Walk {
  int origin, end, inner;

  DEVICE Walk(int origin, int blocks, int slice)
      : origin(origin),
        end(origin + blocks * ROWS),
        inner(origin + (slice * DEPTH + (blocks - blockIdx.x % blocks) * ROWS) % (blocks * ROWS)) {}
  DEVICE void advance() { inner = inner + DEPTH == end ? origin : inner + DEPTH; }
  DEVICE bool exists(int order) const { return inner >= 0 && inner < order; }
};

template <class T>
DEVICE void hermitian_product(const cueig_panel_args &args) {
  require_ampere();
  static_assert(STAGES * sizeof(Stage<T>) <= CUEIG_PRODUCT_SHARED_BYTES);
  DYNAMIC_SHARED(memory);
  Stage<T> *stages = reinterpret_cast<Stage<T> *>(memory);
  constexpr int DEPTH = Stage<T>::DEPTH;
  const Panel<T> panel(args, blockIdx.z);
  const int order = args.n - args.top, origin = -(args.top % ROWS);
  const int blocks = (order - origin + ROWS - 1) / ROWS, own = blockIdx.x;
  const Rows<T> rows = own < blocks
                           ? Rows<T>{panel, order, origin + own * ROWS, panel.rows, true}
                           : Rows<T>{panel, order, (own - blocks) * ROWS, args.pending + B, false};
  const int top = rows.first + warp_index() * B;
  const bool has_rows = top >= 0 && top < rows.end;

  const int slices = blocks * (ROWS / DEPTH), first = blockIdx.y * slices / gridDim.y;
  const int count = (blockIdx.y + 1) * slices / gridDim.y - first;
  Walk<DEPTH> ahead(origin, blocks, first), now = ahead;
  const auto fetch = [&](int slice) {
    if (slice < count && ahead.exists(order))
      stages[slice % STAGES].fetch(rows, panel.left + args.pending * args.ld, ahead.inner);
    close_batch();
    ahead.advance();
  };
  for (int slice = 0; slice < STAGES - 1; slice++) fetch(slice);

  Sums<T> sums;
  for (int slice = 0; slice < count; slice++, now.advance()) {
    await_batches<STAGES - 2>();
    fetch(slice + STAGES - 1);
    if (!has_rows || !now.exists(order)) continue;
    if (rows.is_adjoint(now.inner)) {
      stages[slice % STAGES].template multiply<true>(sums);
    } else {
      stages[slice % STAGES].template multiply<false>(sums);
    }
  }

  if (!has_rows) return;
  T *part = panel.parts + blockIdx.y * B * panel.parts_ld + top + (rows.is_of_a ? 0 : panel.rows);
#pragma unroll
  for (int at = 0; at < 2 * (B / 8) * 4; at++) {
    const int h = at / 16, j = at / 4 % 4, e = at % 4;
    part[16 * h + TileProduct<T>::row(e) + (8 * j + TileProduct<T>::col(e)) * panel.parts_ld] =
        sums[h][j][e];
  }
}

SCALAR_KERNELS(hermitian_product, cueig_panel_args, THREADS, 2)
