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

// Makes the sums depend on all of x, and leaves them as they are. Otherwise the compiler starts a
// load only once it has used the one but last, and a gather takes many times a load's latency.
template <int COUNT>
DEVICE void wait_for(const double (&x)[COUNT], double (&sums)[2], int zero) {
  int bits = 0;
#pragma unroll
  for (int e = 0; e < COUNT; e++) bits |= __double2loint(x[e]);
#pragma unroll
  for (double &sum : sums)
    sum = __hiloint2double(__double2hiint(sum), __double2loint(sum) | (bits & zero));
}

// What a thread knows of its row.
template <int WIDTH, int BATCH, class Board>
struct Row {
  Board board;
  bool writes;  // it is the first of those that share the row
  int own;      // the row's place among all the lanes' elements
  double b[WIDTH];

  // Every thread gives its row's element of a term, and gets that of B times it.
  DEVICE double multiply(const cueig_march_args &args, double term) {
    board.post(term, writes);
    double sums[2] = {};
#pragma unroll
    for (int first = 0; first < WIDTH; first += BATCH) {
      double x[BATCH];
#pragma unroll
      for (int e = 0; e < BATCH; e++) x[e] = board[first + e];
      if (BATCH > 2) wait_for(x, sums, args.zero);
#pragma unroll
      for (int e = 0; e < BATCH; e++) sums[e % 2] = fma(b[first + e], x[e], sums[e % 2]);
    }
    double sum = sums[0] + sums[1];
#pragma unroll 1
    for (int bit = 0; bit < args.deal.split; bit++) sum += from_partner(sum, 1 << bit);
    return sum;
  }

  // Stores its element of one of an array's sets of lanes.
  DEVICE void store(const cueig_march &m, double *sets, int set, double x) const {
    if (sets && writes) sets[int64_t{set} * int(m.lanes * m.length) + own] = x;
  }
};

template <class Row>
DEVICE double step_forward(const cueig_march_args &args, Row &row, int s, double x) {
  const cueig_march &m = args.march;
  const int degree = m.steps[s].degree, series = m.steps[s].series;
  double term = x, before = 0, sum = m.weights[series] * x;
#pragma unroll 1
  for (int k = 0; k < degree; k++) {
    row.store(m, m.terms, s * int(m.depth) + k, term);
    const double w = m.weights[series + k + 1];  // it arrives during the wait
    const double next = fma(k ? 2.0 : 1.0, row.multiply(args, term), before);
    sum = fma(w, next, sum);
    before = term;
    term = next;
  }
  return sum;
}

template <class Row>
DEVICE double step_adjoint(const cueig_march_args &args, Row &row, int s, double y) {
  const cueig_march &m = args.march;
  const int degree = m.steps[s].degree, series = m.steps[s].series;
  double term = m.weights[series + degree] * y, before = 0;
#pragma unroll 1
  for (int k = degree - 1; k >= 0; k--) {
    const double scaled = k ? 2 * term : term, rest = fma(m.weights[series + k], y, before);
    row.store(m, m.terms, s * int(m.depth) + k, scaled);
    before = term;
    term = row.multiply(args, scaled) + rest;
  }
  return term;
}

template <int WIDTH, int BATCH, class Board>
DEVICE void march(const cueig_march_args &args) {
  const cueig_march &m = args.march;
  const cueig_deal &deal = args.deal;
  const int thread = Board::thread(), index = thread >> deal.split, lane = Board::lane(args);
  const int pulse = lane / (int(m.lanes) / int(m.pulses)), count = m.count;
  const bool is_real = index < m.length;
  Row<WIDTH, BATCH, Board> row = {
      {args, index}, is_real && thread == index << deal.split, lane * int(m.length) + index};

  double x = is_real ? m.states[row.own] : 0;
  for (int done = 0; done < count; done++) {
    const int s = m.heading == CUEIG_FORWARD ? done : count - 1 - done;
    const double *c = m.coefficients + (s * m.pulses + pulse) * m.owners;
#pragma unroll
    for (int e = 0; e < WIDTH; e++) {
      const int at = e * deal.threads + thread;
      row.b[e] = __ldg(deal.values + at) * __ldg(c + __ldg(deal.owners + at));
    }
    x = m.heading == CUEIG_ADJOINT ? step_adjoint(args, row, s, x) : step_forward(args, row, s, x);
    if (m.steps[s].sample >= 0) row.store(m, m.samples, m.steps[s].sample, x);
  }
  row.store(m, m.states, 0, x);
}

}  // namespace

#define BLOCK_MARCH(width, threads, batch)                 \
  KERNEL(march_block_##width, cueig_march_args, threads) { \
    march<width, batch, BlockBoard<width>>(args);          \
  }
#define GRID_MARCH(width, threads, batch)                 \
  KERNEL(march_grid_##width, cueig_march_args, threads) { \
    march<width, batch, GridBoard<width>>(args);          \
  }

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
