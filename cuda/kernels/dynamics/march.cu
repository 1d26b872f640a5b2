// The recurrences of march.h, for many steps in one launch.
//
// A thread owns a row of B, or a share of one, in registers, and that row's element of each vector.
// For each term it posts its element on a board, waits once, and gathers its columns. Two boards
// take turns, so nobody overwrites what a slower thread has yet to read. Nothing is reduced here:
// samples and terms are only stored, for kernels that have the whole card.
#include "kernels/common/block_sum.cuh"
#include "kernels/common/waiting.cuh"
#include "kernels/dynamics/march.h"

namespace {

// The boards of one block, in shared memory.
template <int WIDTH>
class BlockBoard {
 public:
  static DEVICE int thread() { return threadIdx.x; }
  static DEVICE int64_t lane(const cueig_march_args &) { return blockIdx.x; }

  DEVICE BlockBoard(const cueig_march_args &args, int row) : own_(row * sizeof(double)) {
    const int32_t *cols = args.deal.cols + thread();
#pragma unroll
    for (int e = 0; e < WIDTH; e += 2) {
      pairs_[e / 2] = (cols[e * args.deal.threads] | cols[(e + 1) * args.deal.threads] << 16) * 8;
    }
  }

  DEVICE void post(double x, bool writes) {
    own_ ^= BYTES;
#pragma unroll
    for (int p = 0; p < WIDTH / 2; p++) pairs_[p] ^= BYTES << 16 | BYTES;
    if (writes) at(own_) = x;
    __syncthreads();
  }

  DEVICE double operator[](int e) {
    return at(e % 2 ? pairs_[e / 2] >> 16 : pairs_[e / 2] & 0xffff);
  }

 private:
  static constexpr unsigned BYTES = 1024 * sizeof(double);

  static DEVICE double &at(unsigned offset) {
    __shared__ double boards[2 * BYTES / sizeof(double)];
    return *reinterpret_cast<double *>(reinterpret_cast<char *>(boards) + offset);
  }

  unsigned own_, pairs_[WIDTH / 2];  // offsets in bytes, two to a register
};

// The boards of a row of the grid, in global memory. The barrier's fence lets the gathers go
// through the cache, which serves a block's many reads of one line.
template <int WIDTH>
class GridBoard {
 public:
  static DEVICE int thread() { return blockIdx.x * blockDim.x + threadIdx.x; }
  static DEVICE int64_t lane(const cueig_march_args &args) { return args.first_lane + blockIdx.y; }

  DEVICE GridBoard(const cueig_march_args &args, int row)
      : barrier_{args.arrivals + blockIdx.y * CUEIG_BARRIER_WORDS, 0}, own_(row) {
    const int length = args.march.length, n = args.order;
    board_ = args.boards + int64_t{4} * length * blockIdx.y;
    turn_ = 2 * length;
    mirror_ = n ? length + row / n + row % n * n : 0;
#pragma unroll
    for (int e = 0; e < WIDTH; e++) cols_[e] = args.deal.cols[e * args.deal.threads + thread()];
  }

  DEVICE void post(double x, bool writes) {
    board_ += turn_;
    turn_ = -turn_;
    if (writes) board_[own_] = x;
    if (writes && mirror_) board_[mirror_] = x;
    barrier_.wait();
  }

  DEVICE double operator[](int e) { return board_[cols_[e]]; }

 private:
  GridBarrier barrier_;
  double *board_;
  int own_, mirror_, turn_, cols_[WIDTH];
};

template <int WIDTH, template <int> class Board>
DEVICE void march(const cueig_march_args &args) {
  const cueig_march &m = args.march;
  const cueig_deal &deal = args.deal;
  const int thread = Board<WIDTH>::thread(), row = thread >> deal.split;
  const int lane = Board<WIDTH>::lane(args), pulse = lane / int(m.lanes / m.pulses);
  const bool writes = row < m.length && thread == row << deal.split;
  const bool is_adjoint = m.heading == CUEIG_ADJOINT;
  const int own = lane * m.length + row, all = m.lanes * m.length;

  Board<WIDTH> board(args, row);
  double x = row < m.length ? m.states[own] : 0;
  for (int done = 0; done < int(m.count); done++) {
    const int s = m.heading == CUEIG_FORWARD ? done : int(m.count) - 1 - done;
    const int degree = m.steps[s].degree, series = m.steps[s].series;
    const double *c = m.coefficients + (s * m.pulses + pulse) * m.owners;
    double b[WIDTH];
#pragma unroll
    for (int e = 0; e < WIDTH; e++) {
      const int at = e * deal.threads + thread;
      b[e] = __ldg(deal.values + at) * __ldg(c + __ldg(deal.owners + at));
    }

    // Forwards x becomes the sum. In the adjoint it stays y.
    double term = x, before = 0;
    (is_adjoint ? term : x) *= m.weights[series + (is_adjoint ? degree : 0)];
#pragma unroll 1
    for (int left = degree - 1; left >= 0; left--) {
      const int k = is_adjoint ? left : degree - 1 - left;
      const double w = __ldg(m.weights + series + k + !is_adjoint), f = k ? 2 : 1;
      board.post(term, writes);
      if (m.terms && writes) m.terms[(s * m.depth + k) * all + own] = is_adjoint ? f * term : term;

      double even = 0, odd = 0;
#pragma unroll
      for (int e = 0; e < WIDTH; e += 2) {
        even = fma(b[e], board[e], even);
        odd = fma(b[e + 1], board[e + 1], odd);
      }
      double image = even + odd;
#pragma unroll 1
      for (int bit = 0; bit < deal.split; bit++) image += from_partner(image, 1 << bit);

      const double next = fma(f, image, is_adjoint ? fma(w, x, before) : before);
      before = term;
      term = next;
      if (!is_adjoint) x = fma(w, term, x);
    }
    if (is_adjoint) x = term;
    const int sample = m.steps[s].sample;
    if (sample >= 0 && writes) m.samples[int64_t{sample} * all + own] = x;
  }
  if (writes) m.states[own] = x;
}

}  // namespace

#define BLOCK_MARCH(width, threads) \
  KERNEL(march_block_##width, cueig_march_args, threads) { march<width, BlockBoard>(args); }
#define GRID_MARCH(width, threads) \
  KERNEL(march_grid_##width, cueig_march_args, threads) { march<width, GridBoard>(args); }

CUEIG_BLOCK_MARCHES(BLOCK_MARCH)
CUEIG_GRID_MARCHES(GRID_MARCH)

// slope = the sum over k of f[k] q[k + 1]' G[owner] p[k]. A block owns one step, lane and owner.
KERNEL(march_contract, cueig_contract_args, CUEIG_CONTRACT_THREADS) {
  const cueig_march &m = args.adjoint;
  const cueig_rows &g = args.rows;
  const int64_t operators = m.owners - 1, all = m.lanes * m.length;
  const int64_t owner = blockIdx.x % operators, lane = blockIdx.x / operators % m.lanes;
  const int64_t step = blockIdx.x / operators / m.lanes;
  const int64_t first = step * m.depth * all + lane * m.length;
  const double *p = args.forward_terms + first, *q = m.terms + first;
  const int degree = m.steps[step].degree;

  const double slope = block_sum<CUEIG_CONTRACT_THREADS>(m.length, [&](int64_t row) {
    const int end = g.starts[row + 1];
    int e = g.starts[row];
    while (e < end && g.owners[e] < owner) e++;
    double sum = 0;
    for (; e < end && g.owners[e] == owner; e++) {
      double product = 0;
#pragma unroll 4
      for (int k = 0; k < degree; k++)
        product = fma(q[k * all + row], p[k * all + g.cols[e]], product);
      sum = fma(g.values[e], product, sum);
    }
    return sum;
  });
  if (threadIdx.x == 0) args.slopes[blockIdx.x] = slope;
}
