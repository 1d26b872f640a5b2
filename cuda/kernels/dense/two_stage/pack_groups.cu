// Packs the bulge chase's reflectors into groups, ready for the tensor cores.
#include "kernels/common/noise.h"
#include "kernels/dense/two_stage/ampere.cuh"
#include "kernels/dense/two_stage/groups.cuh"

DEVICE double2 operand(double x, double y, float) { return {x, y}; }
DEVICE Split operand(float x, float y, float scale) { return split(scale * x, scale * y); }

// A warp packs one group, as the right operands of conj(V) and then of -W transposed, tile by tile
// and real part before imaginary. The grid is (a pass's groups / warps, passes, members).
template <class T>
DEVICE void pack_groups(const cueig_undo_chase_args &args) {
  require_ampere();
  constexpr int WARPS = CUEIG_PACK_THREADS / WARP;
  __shared__ T vs[WARPS][GROUP][HEIGHT + 1], grams[WARPS][GROUP][GROUP];
  auto &v = vs[warp_index()];
  auto &gram = grams[warp_index()];
  const int n = args.n, lane = lane_index(), g = lane / 4, t = lane % 4;
  const int index = blockIdx.x * WARPS + warp_index(), group = index % GROUPS, k = index / GROUPS;
  const int pass = blockIdx.y, member = blockIdx.z;
  const T *a = static_cast<const T *>(args.a) + int64_t{member} * n * args.ld;
  if (k >= positions_of(n, pass)) return;

  // Every reflector has u'u = 2. Rounding next to a power of two leans to one side, and a vector
  // meets so many that its rows would drift apart by n / 25 ulp. So each gets a length of its own.
  const Real<T> length = 1.5f + 0.5f * Real<T>(cueig_noise(pass * PASS + group * GROUP + lane, k));
#pragma unroll
  for (int c = 0; c < GROUP; c++) {
    const int sweep = pass * PASS + group * GROUP + c, row = k * B + lane;
    const bool exists = sweep > 0 && sweep + row < n;
    const T u = exists ? a[row + (n - sweep) * args.ld] : T{};
    v[c][c + lane] = from_lane(length, c) * u;
    if (lane < GROUP) v[c][lane < c ? lane : lane + B] = {};
  }
  __syncwarp();

  auto *out = reinterpret_cast<Operand<Real<T>> *>(pass_start<T>(args, member, pass) +
                                                   int64_t{k * GROUPS + GROUPS - 1 - group} *
                                                       CUEIG_GROUP_ELEMENTS);
  const auto put = [&](int tile, T x, T y) {
    const float scale = tile < GROUP_TILES ? V_SCALE : W_SCALE;
    out[tile * PARTS<T> * WARP + lane] = operand(real(x), real(y), scale);
    if (is_complex<T>) out[(2 * tile + 1) * WARP + lane] = operand(imag(x), imag(y), scale);
  };
#pragma unroll
  for (int i = 0; i < GROUP_TILES; i++)
    put(i, conj(v[g][8 * i + 2 * t]), conj(v[g][8 * i + 2 * t + 1]));

  T sums[2] = {};
#pragma unroll 8
  for (int r = 0; r < HEIGHT; r++) {
    for (int h = 0; h < 2; h++) sums[h] = mad(conj(v[g][r]), v[2 * t + h][r], sums[h]);
  }
  // The diagonal is at least 2, or else 0.
  for (int h = 0; h < 2; h++) {
    gram[g][2 * t + h] = g == 2 * t + h ? make<T>(2 / fmax(real(sums[h]), Real<T>(1))) : sums[h];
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

SCALAR_KERNELS(pack_groups, cueig_undo_chase_args, CUEIG_PACK_THREADS)
