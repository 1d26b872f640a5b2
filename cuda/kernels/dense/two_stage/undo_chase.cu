// Applies the bulge chase's reflectors to the eigenvectors Z, last sweep first.
#include "kernels/common/conveyor.cuh"
#include "kernels/common/hardware.cuh"
#include "kernels/common/reciprocal.cuh"
#include "kernels/common/waiting.cuh"
#include "kernels/dense/two_stage/ampere.cuh"
#include "kernels/dense/two_stage/groups.cuh"

// Eight rows of a strip of Z, transposed, as mma's left operand. A strip is 16 real columns, or the
// real and then the imaginary parts of 8 complex ones.
template <class T>
using Tile = Real<T>[4];

// A tile holds Z times this.
template <class T>
constexpr Real<T> SCALE = is_single<T> ? Z_SCALE : 1;

// A warp's strips, in memory. A lane moves a tile in two halves.
template <class T>
struct Strips {
  using R = Real<T>;
  enum { COUNT = CUEIG_UNDO_WARP_BYTES / (16 * sizeof(R)), WIDTH = 16 / PARTS<T> };

  const cueig_undo_chase_args &args;
  T *z;
  int column;  // this lane's first

  DEVICE Strips(const cueig_undo_chase_args &args, int64_t member, int warp)
      : args(args),
        z(static_cast<T *>(args.z) + member * args.n * args.ld),
        column(warp * COUNT * WIDTH + lane_index() / 4) {}

  DEVICE int column_of(int s, int half) const {
    return column + s * WIDTH + (is_complex<T> ? 0 : 8 * half);
  }
  DEVICE bool has(int s, int half, int row) const {
    return column_of(s, half) < args.columns && row < args.ld;
  }
  DEVICE Two<R> *at(int s, int half, int row) const {
    T *top = z + column_of(s, half) * args.ld + lane_index() % 4 * 2;
    return reinterpret_cast<Two<R> *>(top + row + (is_complex<T> ? half : 0));
  }

  static DEVICE void join(Tile<T> &tile, Two<R> first, Two<R> second) {
    tile[0] = SCALE<T> * first.x;
    tile[is_complex<T> ? 2 : 1] = SCALE<T> * first.y;
    tile[is_complex<T> ? 1 : 2] = SCALE<T> * second.x;
    tile[3] = SCALE<T> * second.y;
  }

  DEVICE void load(Tile<T> &tile, int s, int row) const {
    const auto half = [&](int h) { return has(s, h, row) ? __ldcg(at(s, h, row)) : Two<R>{}; };
    join(tile, half(0), half(1));
  }

  DEVICE void store(const Tile<T> &tile, int s, int row) const {
    const auto out = [&](int e) { return tile[e] / SCALE<T>; };
    if (has(s, 0, 0)) *at(s, 0, row) = {out(0), out(is_complex<T> ? 2 : 1)};
    if (has(s, 1, 0)) *at(s, 1, row) = {out(is_complex<T> ? 1 : 2), out(3)};
  }
};

// A tile, ready to be multiplied. In single precision its low parts' products go to a sum of their
// own.
template <class R>
struct Factor {
  const Tile<R> &tile;
  DEVICE Factor(const Tile<R> &x) : tile(x) {}
  DEVICE void add_product(Tile<R> &sum, Tile<R> &, Operand<R> b) const { mma(sum, tile, b); }
};

template <>
struct Factor<float> {
  Halves high[2], low[2];
  DEVICE Factor(const Tile<float> &x) {
    for (int h = 0; h < 2; h++) {
      const Split parts = split(x[2 * h], x[2 * h + 1]);
      high[h] = parts.high;
      low[h] = parts.low;
    }
  }
  DEVICE void add_product(Tile<float> &sum, Tile<float> &low_sum, Split b) const {
    mma_halves(low_sum, high, b.low, low, b.high);
    mma_halves(sum, high, b.high);
  }
};

// The squared lengths of some rows of a strip's columns, as far as a lane holds them.
template <class T>
struct Squares {
  float of_half[2] = {};

  DEVICE void add(const Tile<float> &x) {
    for (int e = 0; e < 4; e++) of_half[e / 2] = fmaf(x[e], x[e], of_half[e / 2]);
  }
  DEVICE float of_column(int half) const {
    return is_complex<T> ? of_half[0] + of_half[1] : of_half[half];
  }
};

// 160 rows of a warp's strips, in registers.
template <class T>
struct Window {
  using R = Real<T>;
  enum { STRIPS = Strips<T>::COUNT, STAYING = WINDOW_TILES - STEP_TILES };
  using Porch = Two<R>[STRIPS][STEP_TILES][2][WARP];  // shared memory, for the rows that come next
  static_assert(sizeof(Porch) == CUEIG_UNDO_PORCH_BYTES);

  const Strips<T> z;
  Porch &porch;
  Tile<T> tiles[STRIPS][WINDOW_TILES];
  Squares<T> before[STRIPS];

  DEVICE Window(Strips<T> z, Porch &porch, int row) : z(z), porch(porch) {
#pragma unroll
    for (int s = 0; s < STRIPS; s++) {
#pragma unroll
      for (int i = 0; i < WINDOW_TILES; i++) {
        z.load(tiles[s][i], s, row + 8 * i);
        if constexpr (is_single<T>) before[s].add(tiles[s][i]);
      }
    }
  }

  // Starts to bring a step's rows to the porch.
  DEVICE void fetch(int row) {
#pragma unroll
    for (int half = 0; half < 2 * STRIPS; half++) {
      const int s = half / 2, h = half % 2;
      const bool exists = z.has(s, h, row);
      const auto *from = exists ? z.at(s, h, row) : static_cast<Two<R> *>(z.args.z);
#pragma unroll
      for (int i = 0; i < STEP_TILES; i++)
        start_copy(&porch[s][i][h][lane_index()], from + 4 * PARTS<T> * i, exists);
    }
  }

  // Z -= W (V' Z) on tiles [first, first + 5).
  DEVICE void apply(int first, const Operand<R> *group) {
    const auto operand = [&](int tile, int part) {
      return group[(tile * PARTS<T> + part) * WARP + lane_index()];
    };
    Tile<T> dots[STRIPS][PARTS<T>] = {}, low_dots[STRIPS][PARTS<T>] = {};
#pragma unroll
    for (int i = 0; i < GROUP_TILES; i++) {
#pragma unroll
      for (int s = 0; s < STRIPS; s++) {
        const Factor<R> z(tiles[s][first + i]);
        for (int p = 0; p < PARTS<T>; p++) z.add_product(dots[s][p], low_dots[s][p], operand(i, p));
      }
    }
#pragma unroll
    for (int s = 0; s < STRIPS; s++) gather(dots[s], low_dots[s]);
#pragma unroll
    for (int s = 0; s < STRIPS; s++) {
      const Factor<R> d[] = {dots[s][0], dots[s][PARTS<T> - 1]};
#pragma unroll
      for (int i = 0; i < GROUP_TILES; i++) {
        // In single precision the tensor cores would cut off the tile itself, and not evenly.
        Tile<T> change = {}, &tile = tiles[s][first + i], &sum = is_single<T> ? change : tile;
        for (int p = 0; p < PARTS<T>; p++) d[p].add_product(sum, sum, operand(GROUP_TILES + i, p));
        for (int e = 0; e < 4 && is_single<T>; e++) tile[e] += change[e];
      }
    }
  }

  // Makes the factors of the real and the imaginary part of W.
  static DEVICE void gather(Tile<T> (&dots)[PARTS<T>], const Tile<T> (&low_dots)[PARTS<T>]) {
    // What cutting off takes from a group's change, on average, is given back here. These shares
    // leave the least error at order 10,240 on Hopper, a fifth less than none.
    constexpr R CUT_OFF = (is_complex<T> ? 0.8f : 0.55f) * EPSILON<T>;
    for (int i = 0; i < 4 * PARTS<T> && is_single<T>; i++) {
      R &dot = dots[i / 4][i % 4];
      dot = (dot + mad(dot, CUT_OFF, low_dots[i / 4][i % 4])) / (V_SCALE * W_SCALE);
    }
    // Multiplying by i only exchanges a lane's own registers.
    if constexpr (is_complex<T>) {
      for (int h = 0; h < 2; h++) {
        const R re = dots[0][h] - dots[1][h + 2], im = dots[0][h + 2] + dots[1][h];
        dots[0][h] = dots[1][h + 2] = re;
        dots[0][h + 2] = im;
        dots[1][h] = -im;
      }
    }
  }

  // In single precision the tensor cores cut their sums off, so that a step shortens each column by
  // about an ulp. Over a whole solve the rows would lose from none to hundreds. So each column's
  // length is measured, and restored.
  DEVICE void restore_lengths(int s) {
    constexpr float MOST = 64 * EPSILON<float>;  // more is the noise of a column that is all but 0
    Squares<T> leaving, staying, restored;
#pragma unroll
    for (int i = 0; i < WINDOW_TILES; i++) (i < STEP_TILES ? leaving : staying).add(tiles[s][i]);
#pragma unroll
    for (int h = 0; h < 2; h++) {
      const float was = before[s].of_column(h);
      const float loss = warp_sum<4>(was - staying.of_column(h) - leaving.of_column(h));
      const float gain =
          fminf(fmaxf(loss * reciprocal(2 * warp_sum<4>(was) + 1e-10f), -MOST), MOST);
#pragma unroll
      for (int i = 0; i < 2 * WINDOW_TILES; i++) {
        float &x = tiles[s][i / 2][2 * h + i % 2];
        x = fmaf(x, gain, x);
      }
      restored.of_half[h] = fmaf(staying.of_half[h], 2 * gain, staying.of_half[h]);
    }
    before[s] = restored;
  }

  // Stores the top rows, moves down by a step, and takes in the rows on the porch.
  DEVICE void slide(int row) {
    await_copies();
#pragma unroll
    for (int s = 0; s < STRIPS; s++) {
      if constexpr (is_single<T>) restore_lengths(s);
#pragma unroll
      for (int i = 0; i < STEP_TILES; i++) z.store(tiles[s][i], s, row + 8 * i);
#pragma unroll
      for (int i = 0; i < 4 * STAYING; i++)
        tiles[s][i / 4][i % 4] = tiles[s][i / 4 + STEP_TILES][i % 4];
#pragma unroll
      for (int i = 0; i < STEP_TILES; i++) {
        z.join(tiles[s][STAYING + i], porch[s][i][0][lane_index()], porch[s][i][1][lane_index()]);
        if constexpr (is_single<T>) before[s].add(tiles[s][STAYING + i]);
      }
    }
  }
};

// A block takes one pass over a few columns. Each warp keeps a window of its columns in registers
// and slides it down, close behind the warp that has the same columns in the pass before.
//
// Blocks draw tickets as they start, and wait only for lower tickets. So whoever is waited for is
// already running, and the grid may be of any size. Its z counts the members.
template <class T>
DEVICE void undo_chase(const cueig_undo_chase_args &args) {
  require_ampere();
  using Groups = Conveyor<CUEIG_UNDO_SLOTS, CUEIG_UNDO_SLOT_BYTES>;
  constexpr int PER_PIECE = CUEIG_UNDO_SLOT_BYTES / (CUEIG_GROUP_ELEMENTS * sizeof(T));
  constexpr int WINDOW_ROWS = 8 * WINDOW_TILES;
  struct Shared {
    typename Groups::Storage groups;
    int ticket;
  };
  static_assert(sizeof(Shared) <= CUEIG_UNDO_SHARED_BYTES);
  DYNAMIC_SHARED(memory);
  Shared &shared = *reinterpret_cast<Shared *>(memory);

  if (threadIdx.x == 0) shared.ticket = atomicAdd(args.counters, 1);
  __syncthreads();
  const int ticket = shared.ticket, each_pass = gridDim.x * gridDim.z;
  const int pass = args.top_pass - ticket / each_pass, member = ticket % each_pass / gridDim.x;
  const int warps = blockDim.x / WARP, rows = args.ld;
  Groups groups(shared.groups, pass_start<T>(args, member, pass),
                positions_of(args.n, pass) * (GROUPS / PER_PIECE));

  // A warp's counter is the row above which it has finished.
  volatile int *counter = args.counters + 1 + ticket * warps + warp_index();
  int ready = ticket < each_pass ? rows : 0;
  const auto await_rows = [&](int end) {
    if (ready < min(end, rows)) ready = await(counter - each_pass * warps, min(end, rows));
  };

  int row = pass * PASS;
  await_rows(row + WINDOW_ROWS);
  auto *porches = reinterpret_cast<typename Window<T>::Porch *>(memory + CUEIG_UNDO_SHARED_BYTES);
  Window<T> window({args, member, int(ticket % gridDim.x) * warps + warp_index()},
                   porches[warp_index()], row);
  for (; row < args.n; row += B) {
    await_rows(row + WINDOW_ROWS + B);
    window.fetch(row + WINDOW_ROWS);
    const Operand<Real<T>> *piece = nullptr;
#pragma unroll
    for (int j = 0; j < GROUPS; j++) {
      if (j % PER_PIECE == 0) piece = static_cast<decltype(piece)>(groups.next());
      window.apply(GROUPS - 1 - j, piece + j % PER_PIECE * CUEIG_GROUP_ELEMENTS * PARTS<T> / 2);
    }
    // Announcing the stores of the steps before, not this one's, leaves the fence nothing to await.
    if ((row & (args.stretch - 1)) == 0) announce(counter, row);
    window.slide(row);
  }
  announce(counter, row);
}

SCALAR_KERNELS(undo_chase, cueig_undo_chase_args, CUEIG_UNDO_THREADS, 1)
