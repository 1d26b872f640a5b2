// The small blocks of a matrix, by Jacobi's method in double precision. A thread block solves one.
//
// Each round pairs off the indices, as in a round-robin tournament, and rotates every pair at once.
// Thread (r, c) owns the 2 x 2 piece of A in the rows of pair r and the columns of pair c.
#include "kernels/dense/source.cuh"

constexpr int ORDER = CUEIG_SMALL_BLOCK, PAIRS = ORDER / 2;
static_assert(PAIRS * PAIRS == CUEIG_TILE_THREADS);

// Convergence is quadratic, and takes about 8 sweeps; large clusters take a few times that.
constexpr int MAX_SWEEPS = 100;

// Columns (p, q) become (c p - s' q, s p + c q).
template <class W>
struct Rotation {
  int p, q;
  double c;
  W s;

  DEVICE void apply(W &x, W &y) const {
    const W old = x;
    x = c * old - conj(s) * y;
    y = s * old + c * y;
  }
  DEVICE Rotation conjugate() const { return {p, q, c, conj(s)}; }
};

template <class T>
DEVICE void small_blocks(const cueig_small_blocks_args &args) {
  using W = Wide<T>;
  __shared__ W a[ORDER][ORDER + 1], v[ORDER][ORDER + 1];
  __shared__ Rotation<W> rotations[PAIRS];
  const cueig_span block = args.blocks[blockIdx.x];
  const int size = block.size, even = size + size % 2, lane = lane_index();

  double largest = 0;
  for (int i = lane, j = warp_index(); j < even; j += TILE_WARPS) {
    a[i][j] = block_entry<T>(args, block, i, j);
    v[i][j] = make<W>(i == j);
    largest = fmax(largest, abs2(a[i][j]));
  }
  const double negligible = fmax(block_max(largest) * 0x1p-110, NEGLIGIBLE_SQUARE<double>);

  const int r = threadIdx.x % PAIRS, c = threadIdx.x / PAIRS;
  bool moving = size > 1;
  for (int sweep = 0; moving && sweep < MAX_SWEEPS; sweep++) {
    bool rotated = false;
    for (int round = 0; round < even - 1; round++) {
      if (c == 0 && r < even / 2) {
        const int p = r ? (round + r) % (even - 1) : even - 1;
        const int q = (round + even - 1 - r) % (even - 1);
        Rotation<W> rotation = {p, q, 1, W{}};
        if (const double square = abs2(a[p][q]); square > negligible) {
          const double half_gap = (real(a[q][q]) - real(a[p][p])) / 2;
          const double ratio =
              1 / (half_gap + copysign(sqrt(half_gap * half_gap + square), half_gap));
          rotation.c = rsqrt(1 + ratio * ratio * square);
          rotation.s = a[p][q] * (ratio * rotation.c);
          rotated = true;
        }
        rotations[r] = rotation;
      }
      __syncthreads();
      if (r < even / 2 && c < even / 2) {
        const Rotation<W> left = rotations[r].conjugate(), right = rotations[c];
        W &pp = a[left.p][right.p], &pq = a[left.p][right.q];
        W &qp = a[left.q][right.p], &qq = a[left.q][right.q];
        right.apply(pp, pq);
        right.apply(qp, qq);
        left.apply(pp, qp);
        left.apply(pq, qq);
        if (r == c) pq = qp = W{};
        right.apply(v[left.p][right.p], v[left.p][right.q]);
        right.apply(v[left.q][right.p], v[left.q][right.q]);
      }
      __syncthreads();
    }
    moving = __syncthreads_or(rotated);
  }

  for (int j = warp_index(); j < size; j += TILE_WARPS) {
    const double value = real(a[j][j]), other = lane < size ? real(a[lane][lane]) : INFINITY;
    const int rank =
        __popc(__ballot_sync(ALL_LANES, other < value || (other == value && lane < j)));
    if (lane == 0) args.values[block.start + rank] = moving ? NAN : value;
    if (lane < size)
      store(args.storage, args.format, block.offset + lane + rank * TILE, v[lane][j]);
  }
}

SCALAR_KERNELS(small_blocks, cueig_small_blocks_args, CUEIG_TILE_THREADS)
