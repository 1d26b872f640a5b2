// Finishes a panel's turn in the first stage, and brings the next panel up to date.
//
// The trailing matrix is A - L R', where L = [V1 Z1 V2 Z2 ...] and R = [Z1 V1 Z2 V2 ...] hold the
// updates still pending. The new panel's Q = I - V T V' changes it by -V Z' - Z V', where
//
//   X = A V - L R'V,   Z = X T + V M,   M = -T' V'X T / 2.
//
// A crew of blocks shares the rows, and a warp takes 16 at a time.
#include "kernels/common/reciprocal.cuh"
#include "kernels/dense/two_stage/ampere.cuh"
#include "kernels/dense/two_stage/panel.cuh"
#include "kernels/dense/two_stage/slice.cuh"

constexpr int THREADS = CUEIG_PANEL_THREADS, WARPS = THREADS / WARP, STAGES = 4, SQUARE_LD = B + 4;

// A column-major matrix, as a left or a right factor.
template <class T>
struct Matrix {
  T *entries;
  int64_t ld;

  DEVICE T &at(int i, int j) const { return entries[i + j * ld]; }
  DEVICE auto rows(int top = 0) const {
    return [=, *this](int i, int k) { return at(top + i, k); };
  }
  DEVICE auto columns() const {
    return [*this](int k, int j) { return pair_at(&at(k, j)); };
  }
  DEVICE auto adjoint_rows() const {
    return [*this](int i, int k) { return conj(at(k, i)); };
  }
  DEVICE auto adjoint_columns() const {
    return [*this](int k, int j) { return Pair<T>{conj(at(j, k)), conj(at(j, k + 1))}; };
  }
};

// A slice of the pending updates: of some rows of L, of the first 32 rows of R, and of R'V.
template <class T, class S = Slice<T, THREADS>>
struct Backlog {
  enum { DEPTH = S::DEPTH, ROWS = 8 * WARPS };
  T left[DEPTH][ROWS + S::PAD_ACROSS], head[DEPTH][B + S::PAD_ACROSS];
  T right_v[B][DEPTH + S::PAD_ALONG];

  // R'V is L'V with its blocks swapped.
  DEVICE void fetch(const Panel<T> &panel, int top, int rows, int k) {
    S::template copy<ROWS>(left, panel.left + top + k * panel.ld, panel.ld, rows);
    S::template copy<B>(head, panel.right + k * panel.ld, panel.ld);
    S::template copy<DEPTH>(right_v, panel.parts + panel.rows + (k ^ B), panel.parts_ld);
  }

  // Adds the 16 rows from `top` on of L R'V, or of the first 32 columns of L R'.
  template <bool IS_OF_V>
  DEVICE void multiply(StripProduct<T, B / 8> &sum, int top) const {
    const auto entry = [&](int k, int j) { return IS_OF_V ? right_v[j][k] : conj(head[k][j]); };
    const int g = lane_index() / 4, i = top + g;
    S::for_steps([&](int k, int l) {
      const T x[4] = {left[k][i], left[l][i], left[k][i + 8], left[l][i + 8]};
#pragma unroll
      for (int j = 0; j < B / 8; j++)
        sum.tiles[j].add(x, {entry(k, 8 * j + g), entry(l, 8 * j + g)});
    });
  }
};

template <class T>
struct Update {
  using Strip = StripProduct<T, B / 8>;
  using Tile = StripProduct<T, 1>;

  const cueig_panel_args &args;
  T *const shared;
  const Panel<T> panel = {args, blockIdx.y};
  Crew<T> crew = {args, 0, panel.rows};
  const int next_width = min(B, args.n - args.top);
  const Matrix<T> left = {panel.left, panel.ld}, right = {panel.right, panel.ld};
  const Matrix<T> v = {&left.at(0, args.pending), panel.ld};
  const Matrix<T> x = {panel.parts, panel.parts_ld};  // A V at first
  const Matrix<T> left_v = {panel.parts + panel.rows, panel.parts_ld};
  const Matrix<T> t = square(0), m = square(1), by_x = square(2), by_v = square(3),
                  v_head = square(4);

  DEVICE Matrix<T> square(int index) const {
    static_assert(5 * B * SQUARE_LD * sizeof(T) <= CUEIG_UPDATE_SHARED_BYTES);
    return {shared + index * B * SQUARE_LD, SQUARE_LD};
  }

  // Leaves the sum in the first part.
  DEVICE void add_parts() {
    if (args.splits == 1) return;
    auto *parts = reinterpret_cast<Two<Real<T>> *>(panel.parts);
    const int length = panel.parts_ld * B * PARTS<T> / 2;
    for (int at = blockIdx.x * THREADS + threadIdx.x; at < length; at += gridDim.x * THREADS) {
      Two<Real<T>> terms[CUEIG_MOST_SPLITS] = {}, sum = {};
#pragma unroll
      for (int p = 0; p < CUEIG_MOST_SPLITS; p++) {
        if (p < args.splits) terms[p] = parts[at + p * length];
      }
#pragma unroll
      for (const auto &term : terms) sum = {sum.x + term.x, sum.y + term.y};
      parts[at] = sum;
    }
    crew.barrier.wait();
  }

  // Takes the pending updates from X and from the next panel. A warp has 16 rows of either.
  DEVICE void catch_up() const {
    constexpr int DEPTH = Backlog<T>::DEPTH, ROWS = Backlog<T>::ROWS;
    static_assert(STAGES * sizeof(Backlog<T>) <= CUEIG_UPDATE_SHARED_BYTES);
    Backlog<T> *const stages = reinterpret_cast<Backlog<T> *>(shared);
    int next_top = crew.lo, next_k = 0;
    const auto fetch = [&](unsigned slice) {
      if (next_top < crew.hi)
        stages[slice % STAGES].fetch(panel, next_top, crew.hi - next_top, next_k);
      close_batch();
      next_k += DEPTH;
      if (next_k == args.pending) next_k = 0, next_top += ROWS;
    };
    for (int slice = 0; slice < STAGES - 1; slice++) fetch(slice);

    const int own = uniform_warp_index() / 2 * 16;
    const bool is_of_v = uniform_warp_index() % 2;
    unsigned slice = 0;
    for (int top = crew.lo; top < crew.hi; top += ROWS) {
      const int r = top + own;
      Strip sum;
      for (int k = 0; k < args.pending; k += DEPTH, slice++) {
        await_batches<STAGES - 2>();
        fetch(slice + STAGES - 1);
        if (r >= crew.hi) continue;
        const Backlog<T> &stage = stages[slice % STAGES];
        is_of_v ? stage.template multiply<true>(sum, own)
                : stage.template multiply<false>(sum, own);
      }
      if (r >= crew.hi) continue;
      if (is_of_v) {
        sum.subtract_from(&x.at(r, 0), x.ld, B);
      } else {
        sum.subtract_from(panel.trailing + r, panel.ld, next_width);
      }
    }
  }

  // The inverse of T is the upper triangle of V'V with its diagonal halved. Taking T from V itself
  // makes Q unitary whatever errors V has.
  DEVICE void form_t() const {
    const Matrix<T> &gram = by_v;
    const int lane = lane_index();
    for_own_rows([&](int, int j) { gram.at(j, lane) = left_v.at(args.pending + lane, j); });
    __syncthreads();
    // v'v is at least 1, except that the last panel may have more columns than rows.
    const Real<T> inverse = 2 * reciprocal(fmax(real(gram.at(lane, lane)), Real<T>(1)));
    T row[OWN];
    for_own_rows([&](int k, int i) { row[k] = make<T>(i == lane ? inverse : 0); });
#pragma unroll 4
    for (int c = warp_index() * OWN; c < B; c++) {
      const T above = c < lane ? gram.at(lane, c) * -inverse : T{};
      for_own_rows([&](int k, int) { row[k] = mad(from_lane(row[k], c), above, row[k]); });
    }
    for_own_rows([&](int k, int i) {
      t.at(i, lane) = row[k];
      if (args.t && blockIdx.x == 0)
        static_cast<T *>(args.t)[blockIdx.y * args.t_step + i + lane * args.t_ld] = row[k];
    });
  }

  // Each warp has a tile of a 32 x 32 product.
  template <class Left, class Right>
  DEVICE void add(Tile &sum, Left a, Right b) const {
    sum.template add<B>([&](int i, int k) { return a(crew.top() + i, k); },
                        [&](int k, int j) { return b(k, crew.left() + j); });
  }

  template <class Left, class Right>
  DEVICE Tile product(Left a, Right b) const {
    Tile sum;
    add(sum, a, b);
    return sum;
  }

  DEVICE void put(Matrix<T> to, const Tile &sum) const {
    sum.visit([&](int i, int j, T entry) { to.at(crew.top() + i, crew.left() + j) = entry; });
    __syncthreads();
  }

  // Also leaves the factors of the next panel's change, which with h for the first 32 rows is
  //   Z Vh' + V Zh' = X (T Vh') + V (M Vh' + Zh').
  DEVICE void form_m(const T *v_x) const {
    const int lane = lane_index();
    for_own_rows([&](int, int j) {
      m.at(lane, j) = -0.25f * (fresh(v_x + lane * B + j) + conj(fresh(v_x + j * B + lane)));
      by_x.at(lane, j) = x.at(lane, j);
      v_head.at(lane, j) = v.at(lane, j);
    });
    __syncthreads();
    put(by_v, product(m.rows(), t.columns()));
    put(m, product(t.adjoint_rows(), by_v.columns()));
    Tile for_v = product(m.rows(), v_head.adjoint_columns());
    add(for_v, t.adjoint_rows(), by_x.adjoint_columns());
    add(for_v, m.adjoint_rows(), v_head.adjoint_columns());
    put(by_v, for_v);
    put(by_x, product(t.rows(), v_head.adjoint_columns()));
  }

  DEVICE void note_largest(const Strip &z) const {
    if (!args.largest) return;
    float largest = 0;
    z.visit([&](int, int, T entry) {
      largest = fmaxf(largest, fmaxf(fabsf(real(entry)), fabsf(imag(entry))));
    });
    largest = warp_max(largest);
    if (lane_index() == 0) atomicMax(args.largest, with_bits_of<int>(largest));
  }

  // A warp takes 16 rows of Z, or of the next panel.
  DEVICE void append_z() const {
    const bool is_z = warp_index() % 2;
    for (int r = crew.lo + warp_index() / 2 * 16; r < crew.hi; r += 8 * WARPS) {
      Strip sum;
      sum.template add<B>(x.rows(r), square(is_z ? 0 : 2).columns());
      sum.template add<B>(v.rows(r), square(is_z ? 1 : 3).columns());
      if (is_z) {
        sum.visit([&](int i, int j, T entry) {
          left.at(r + i, args.pending + B + j) = right.at(r + i, args.pending + j) = entry;
        });
        if constexpr (is_single<T>) note_largest(sum);
      } else {
        sum.subtract_from(panel.trailing + r, panel.ld, next_width);
      }
    }
  }

  DEVICE void run() {
    add_parts();
    if (args.pending) catch_up();
    __syncthreads();
    form_m(crew.add_up(crew.inner(v.entries, v.ld, x.entries, x.ld), [&] { form_t(); }));
    append_z();
  }
};

template <class T>
DEVICE void update_panel(const cueig_panel_args &args) {
  require_ampere();
  static_assert(CUEIG_UPDATE_SHARED_BYTES <= CUEIG_MOST_SHARED_BYTES);
  DYNAMIC_SHARED(memory);
  Update<T>{args, reinterpret_cast<T *>(memory)}.run();
}

SCALAR_KERNELS(update_panel, cueig_panel_args, THREADS, 1)
