// Applies the bulge chase's reflectors to the eigenvectors Z, last sweep first.
//
// Eight consecutive sweeps' reflectors at one position are a group: I - W V' on 40 rows. A pass is
// 16 groups at each position. Its groups at one position lie within a window of 160 rows, and may
// be applied before any at the next position, 32 rows down.
#include "../args_band.h"
#include "conveyor.cuh"
#include "fence.cuh"
#include "hardware.cuh"
#include "kernel.cuh"

constexpr int B = CUEIG_BAND, PASS = CUEIG_PASS, GROUP = CUEIG_GROUP;
constexpr int GROUPS = PASS / GROUP, HEIGHT = B + GROUP;

// A tile is 8 rows.
constexpr int GROUP_TILES = HEIGHT / 8, STEP_TILES = B / 8, WINDOW_TILES = (PASS + B) / 8;

DEVICE int positions_of(int n, int pass) { return (n - pass * PASS + B - 1) / B; }

// The packed groups lie in the order in which a pass reads them, one pass after another.
template <class T>
DEVICE T *pass_start(const cueig_undo_chase_args &args, int pass) {
  const int64_t before =
      int64_t{pass} * (positions_of(args.n, 0) + positions_of(args.n, pass - 1)) / 2;
  return static_cast<T *>(args.groups) + before * GROUPS * CUEIG_GROUP_ELEMENTS;
}

// A warp packs one group, as the right operands of conj(V) and then of -W transposed, tile by tile
// and real part before imaginary. The grid is (groups / warps, positions, passes).
template <class T>
DEVICE void pack_groups(const cueig_undo_chase_args &args) {
  constexpr int WARPS = CUEIG_PACK_THREADS / WARP;
  __shared__ T vs[WARPS][GROUP][HEIGHT + 1], grams[WARPS][GROUP][GROUP];
  auto &v = vs[warp_index()];
  auto &gram = grams[warp_index()];
  const int n = args.n, lane = lane_index(), g = lane / 4, t = lane % 4;
  const int group = blockIdx.x * WARPS + warp_index(), k = blockIdx.y, pass = blockIdx.z;
  if (k >= positions_of(n, pass)) return;

#pragma unroll
  for (int c = 0; c < GROUP; c++) {
    const int sweep = pass * PASS + group * GROUP + c, row = k * B + lane;
    const bool exists = sweep > 0 && sweep + row < n;
    v[c][c + lane] = exists ? static_cast<const T *>(args.a)[row + (n - sweep) * args.ld] : T{};
    if (lane < GROUP) v[c][lane < c ? lane : lane + B] = {};
  }
  __syncwarp();

  double2 *out = reinterpret_cast<double2 *>(
      pass_start<T>(args, pass) + int64_t{k * GROUPS + GROUPS - 1 - group} * CUEIG_GROUP_ELEMENTS);
  const auto put = [&](int tile, T x, T y) {
    out[tile * PARTS<T> * WARP + lane] = {real(x), real(y)};
    if (is_complex<T>) out[(2 * tile + 1) * WARP + lane] = {imag(x), imag(y)};
  };
#pragma unroll
  for (int i = 0; i < GROUP_TILES; i++)
    put(i, conj(v[g][8 * i + 2 * t]), conj(v[g][8 * i + 2 * t + 1]));

  T sums[2] = {};
#pragma unroll 8
  for (int r = 0; r < HEIGHT; r++) {
    for (int h = 0; h < 2; h++) sums[h] = mad(conj(v[g][r]), v[2 * t + h][r], sums[h]);
  }
  // The diagonal is 2 or 0. Dividing by what it really is keeps the product unitary.
  for (int h = 0; h < 2; h++) {
    gram[g][2 * t + h] = g == 2 * t + h ? make<T>(2 / fmax(real(sums[h]), 1.0)) : sums[h];
  }
  __syncwarp();

  for (int r = lane; r < HEIGHT; r += WARP) {
    T w[GROUP];
#pragma unroll
    for (int c = 0; c < GROUP; c++) {
      w[c] = -v[c][r];
#pragma unroll
      for (int b = 0; b < c; b++) w[c] = mad(-w[b], gram[b][c], w[c]);
      v[c][r] = w[c] = w[c] * real(gram[c][c]);
    }
  }
  __syncwarp();
#pragma unroll
  for (int i = 0; i < GROUP_TILES; i++)
    put(GROUP_TILES + i, v[2 * t][8 * i + g], v[2 * t + 1][8 * i + g]);
}

WIDE_KERNELS(pack_groups, cueig_undo_chase_args, CUEIG_PACK_THREADS)

// Eight rows of a warp's columns, transposed, as mma's left operand: 16 real columns, or the real
// and then the imaginary parts of 8 complex ones.
using Tile = double[4];

template <class T>
struct Columns {
  double2 *halves[2];  // this lane's two loads from rows 0 to 7; null past the last column
  int64_t rows;

  DEVICE Columns(const cueig_undo_chase_args &args, int first) : rows(args.ld) {
    for (int h = 0; h < 2; h++) {
      const int column = first + lane_index() / 4 + (is_complex<T> ? 0 : 8 * h);
      T *at = static_cast<T *>(args.z) + column * args.ld + lane_index() % 4 * 2 +
              (is_complex<T> ? h : 0);
      halves[h] = column < args.columns ? reinterpret_cast<double2 *>(at) : nullptr;
    }
  }

  // Another block wrote these rows last, so they must not come from this multiprocessor's cache.
  DEVICE void load(Tile &tile, int row) const {
    double2 x[2] = {};
    for (int h = 0; h < 2; h++) {
      if (halves[h] && row < rows) x[h] = __ldcg(halves[h] + row / 2 * PARTS<T>);
    }
    tile[0] = x[0].x;
    tile[1] = is_complex<T> ? x[1].x : x[0].y;
    tile[2] = is_complex<T> ? x[0].y : x[1].x;
    tile[3] = x[1].y;
  }

  DEVICE void store(const Tile &tile, int row) const {
    if (halves[0]) halves[0][row / 2 * PARTS<T>] = {tile[0], tile[is_complex<T> ? 2 : 1]};
    if (halves[1]) halves[1][row / 2 * PARTS<T>] = {tile[is_complex<T> ? 1 : 2], tile[3]};
  }
};

// Z -= W (V' Z) on tiles [first, first + 5) of the window.
template <class T>
DEVICE void apply_group(Tile (&window)[WINDOW_TILES], int first, const double2 *group) {
  const auto operand = [&](int tile, int part) {
    return group[(tile * PARTS<T> + part) * WARP + lane_index()];
  };
  Tile dots[PARTS<T>] = {};
#pragma unroll
  for (int i = 0; i < GROUP_TILES; i++) {
    for (int part = 0; part < PARTS<T>; part++)
      mma(dots[part], window[first + i], operand(i, part));
  }
  if constexpr (is_complex<T>) {
    // Multiplying by i only exchanges a lane's own registers.
    for (int h = 0; h < 2; h++) {
      const double re = dots[0][h] - dots[1][h + 2], im = dots[0][h + 2] + dots[1][h];
      dots[0][h] = dots[1][h + 2] = re;
      dots[0][h + 2] = im;
      dots[1][h] = -im;
    }
  }
#pragma unroll
  for (int part = 0; part < PARTS<T>; part++) {
#pragma unroll
    for (int i = 0; i < GROUP_TILES; i++)
      mma(window[first + i], dots[part], operand(GROUP_TILES + i, part));
  }
}

// A block takes one pass over a few columns. Each warp keeps a window of its columns in registers
// and slides it down, close behind the warp that has the same columns in the pass before.
//
// Blocks draw tickets as they start, and wait only for lower tickets. So whoever is waited for is
// already running, and the grid may be of any size.
template <class T>
DEVICE void undo_chase(const cueig_undo_chase_args &args) {
  using Groups = Conveyor<CUEIG_UNDO_SLOTS, CUEIG_UNDO_SLOT_BYTES>;
  constexpr int WARPS = CUEIG_UNDO_THREADS / WARP, WIDTH = CUEIG_UNDO_WARP_DOUBLES / PARTS<T>;
  constexpr int PER_PIECE = CUEIG_UNDO_SLOT_BYTES / (CUEIG_GROUP_ELEMENTS * sizeof(T));
  struct Shared {
    typename Groups::Storage groups;
    int ticket;
  };
  static_assert(sizeof(Shared) <= CUEIG_UNDO_SHARED_BYTES);
  DYNAMIC_SHARED(memory);
  Shared &shared = *reinterpret_cast<Shared *>(memory);

  if (threadIdx.x == 0) shared.ticket = atomicAdd(args.counters, 1);
  __syncthreads();
  const int ticket = shared.ticket, pass = gridDim.y - 1 - ticket / gridDim.x;
  const Columns<T> z(args, (ticket % gridDim.x * WARPS + warp_index()) * WIDTH);
  Groups groups(shared.groups, pass_start<T>(args, pass),
                positions_of(args.n, pass) * (GROUPS / PER_PIECE));

  // A warp's counter is the row above which it has finished.
  volatile int *counter = args.counters + 1 + ticket * WARPS + warp_index();
  int ready = ticket < static_cast<int>(gridDim.x) ? args.ld : 0;
  const auto await = [&](int rows) {
    rows = min(rows, static_cast<int>(args.ld));
    if (ready >= rows) return;
    while ((ready = from_lane(int{*(counter - gridDim.x * WARPS)}, 0)) < rows) relax();
    fence();
  };
  const auto announce = [&](int rows) {
    fence();
    __syncwarp();
    if (lane_index() == 0) *counter = rows;
  };

  Tile window[WINDOW_TILES], coming[STEP_TILES];
  int row = pass * PASS;
  await(row + 8 * WINDOW_TILES);
#pragma unroll
  for (int i = 0; i < WINDOW_TILES; i++) z.load(window[i], row + 8 * i);

  for (; row < args.n; row += B) {
    await(row + 8 * WINDOW_TILES + B);
#pragma unroll
    for (int i = 0; i < STEP_TILES; i++) z.load(coming[i], row + 8 * (WINDOW_TILES + i));
    const double2 *piece = nullptr;
#pragma unroll
    for (int j = 0; j < GROUPS; j++) {
      if (j % PER_PIECE == 0) piece = groups.next();
      apply_group<T>(window, GROUPS - 1 - j,
                     piece + j % PER_PIECE * CUEIG_GROUP_ELEMENTS * PARTS<T> / 2);
    }
    // Announcing the stores of the steps before, not this one's, leaves the fence nothing to await.
    if (row % PASS == 0) announce(row);
#pragma unroll
    for (int i = 0; i < WINDOW_TILES; i++) {
      if (i < STEP_TILES) z.store(window[i], row + 8 * i);
      const int from = i + STEP_TILES;
#pragma unroll
      for (int e = 0; e < 4; e++) {
        window[i][e] =
            from < WINDOW_TILES ? window[from % WINDOW_TILES][e] : coming[from % STEP_TILES][e];
      }
    }
  }
  announce(row);
}

WIDE_KERNELS(undo_chase, cueig_undo_chase_args, CUEIG_UNDO_THREADS, 2)
