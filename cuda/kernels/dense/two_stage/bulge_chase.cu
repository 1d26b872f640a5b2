// From a band of 32 subdiagonals to a tridiagonal matrix, as a systolic array.
//
// Sweep s = 1, 2, ... clears column s - 1 with a reflector on rows [s, s + 32), and chases the
// bulge that this makes down the band, with one more reflector at each position k, on rows
// [s + 32k, s + 32k + 32). A reflector is I - u u'.
//
// Block k works at position k, sweep after sweep, and keeps those rows of the band in registers:
// one warp has the diagonal tile D and the other the tile O to its left. A lane has the row that is
// congruent to it, and the columns move down one register a sweep. So the tiles slide along the
// diagonal, and only their edges travel: u goes to the block below, and the top row to the block
// above. The launch is cooperative, so every block that is waited for is running.
//
// The work of sweep s at position k waits for none with a greater s, or a greater s + k. So where
// the card cannot hold a block for every position, a launch takes a range of each, and its blocks
// leave their tiles in memory for the next.
//
// A batch may have more positions than that too. Blocks then draw them by ticket, member after
// member, so the earliest member that is unfinished always has all the blocks that it needs.
//
// The result replaces the diagonal and subdiagonal. Sweep s leaves its reflectors end to end in
// column n - s of the upper triangle, which they fill exactly.
#include "kernels/common/reciprocal.cuh"
#include "kernels/common/waiting.cuh"
#include "kernels/dense/two_stage/ampere.cuh"
#include "kernels/dense/two_stage/band.h"

constexpr int B = CUEIG_BAND;

// The signals between the two warps.
enum { HAS_REFLECTOR, HAS_COLUMN };

// What a block receives. The block above cannot send again before it has had its answer. The block
// below can be one sweep ahead of the reader of its row, so even and odd sweeps take turns.
template <class T>
struct alignas(256) Mailbox {
  Slots<T, B> reflector;
  Slots<T, B> row[2];  // O[0][1..31], then D[0][0]
  Slots<T, 1> corner;  // O[0][0]
};
static_assert(sizeof(Mailbox<Z>) <= CUEIG_MAILBOX_BYTES);

// What a position keeps between launches, for each lane.
template <class T>
struct Parked {
  T tiles[2][B][WARP], column[B];
};
static_assert(sizeof(Parked<double>) == CUEIG_PARKED_ELEMENTS * sizeof(double));

// Vectors that the lanes or the two warps share, indexed from the tile's first row or column. Even
// and odd sweeps have their own u, so that O can go on while D is finished.
template <class T>
struct alignas(16) Board {
  T above[B], u[2][B], z[B], p[B], row[B], column[B];
  T transposed[B][B + 1];
};

template <class T>
struct Position {
  const cueig_chase_args &args;
  Board<T> &board;
  const int64_t member;
  const int k;
  T *const a = static_cast<T *>(args.a) + member * args.n * args.ld;
  Mailbox<T> *const mailboxes = static_cast<Mailbox<T> *>(args.mailboxes) + member * (args.ld / B);
  const int sweeps = args.n - 1 - k * B;
  const int first = max(args.sweeps.first, args.fronts.first - k);
  const int last = min(min(args.sweeps.last, args.fronts.last - k), sweeps);

  DEVICE T &at(int i, int j) const { return a[i + j * args.ld]; }
  DEVICE Mailbox<T> &mailbox(int block) const { return mailboxes[block]; }

  // The place of this lane's row in the tiles.
  DEVICE int offset(int sweep) const { return (lane_index() - sweep) & (B - 1); }

  // Whether the block below took part in the sweep before.
  DEVICE bool is_fed(int sweep) const { return sweep > 1 && sweep - 1 <= sweeps - B; }

  DEVICE T band(int i, int j) const {
    const int row = max(i, j), col = min(i, j);
    if (col < 0 || row >= args.n || row - col > B) return {};
    return i == j ? make<T>(real(at(i, i))) : i > j ? at(i, j) : conj(at(j, i));
  }

  DEVICE Parked<T> &parked() const {
    return static_cast<Parked<T> *>(args.parked)[member * (args.ld / B) + k];
  }

  // This lane's row of the warp's tile, which starts so many tiles left of the diagonal.
  DEVICE void load(T (&row)[B], int left) const {
    if (first == 1) {
#pragma unroll
      for (int j = 0; j < B; j++) row[j] = band(1 + k * B + offset(1), 1 + (k - left) * B + j);
    } else {
#pragma unroll
      for (int j = 0; j < B; j++) row[j] = parked().tiles[left][j][lane_index()];
    }
  }

  DEVICE void park(const T (&row)[B], int left) const {
    if (last == sweeps) return;
#pragma unroll
    for (int j = 0; j < B; j++) parked().tiles[left][j][lane_index()] = row[j];
  }
};

// A sum of 32 terms, in four chains that can overlap.
template <class T, class Term>
DEVICE T dot(Term add_term) {
  T sums[4] = {};
#pragma unroll
  for (int j = 0; j < B; j++) sums[j % 4] = add_term(j, sums[j % 4]);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// The u that takes x to beta times the first unit vector, given x's first entry and the sum of the
// others' squares.
template <class T>
struct Reflector {
  T beta, head;
  Real<T> factor;

  DEVICE Reflector(T alpha, Real<T> rest) {
    const T sign = phase(alpha);
    const Real<T> square = rest + abs2(alpha), norm = square * reciprocal_root(square);
    const Real<T> lead = norm + real(conj(sign) * alpha);
    const bool is_needed =
        rest > fmax(NEGLIGIBLE_SQUARE<T>, EPSILON<T> * EPSILON<T> / 64 * abs2(alpha));
    beta = is_needed ? -sign * norm : alpha;
    head = is_needed ? sign * lead : T{};
    factor = is_needed ? reciprocal_root(0.5f * mad(lead, lead, rest)) : 0;
  }

  DEVICE T entry(T x, bool is_first) const { return (is_first ? head : x) * factor; }
};

// O = (I - u u') O (I - above above'), with u chosen to clear the first column.
template <class T>
DEVICE void slide_off_diagonal(const Position<T> &position) {
  Board<T> &board = position.board;
  const int k = position.k, lane = lane_index(), n = position.args.n;
  Mailbox<T> &mail = position.mailbox(k);
  T o[B];
  position.load(o, 1);
  if (position.first > 1) board.column[lane] = position.parked().column[lane];
  __syncwarp();

  for (int s = position.first; s <= position.last; s++) {
    const int i = position.offset(s);
    const bool fed = position.is_fed(s);
    Letter<T> from_above = mail.reflector.look(lane);
    if (s > position.first) await_signal<HAS_COLUMN>();
    if (s > 1) o[B - 1] = i < B - 1 ? board.column[i + 1] : T{};
    for (; k > 0 && !__all_sync(ALL_LANES, from_above.is_from(s)); relax())
      from_above = mail.reflector.look(lane);
    board.above[lane] = from_above.open();  // zero in block 0
    __syncwarp();

    // Block 0 has no bulge: its one column to clear is the one that has just left D.
    T w = -dot<T>([&](int j, T sum) { return mad(o[j], board.above[j], sum); });
    Letter<T> from_below = mail.corner.look(0);
    T x = k == 0 ? o[B - 1] : mad(w, conj(board.above[0]), o[0]);
    const T alpha = from_lane(x, s % B), to_w = -board.above[B - 1];
    const T to_x = k == 0 ? make<T>(1) : to_w * conj(board.above[0]);
    const Real<T> rest = warp_sum(i == 0 ? 0 : abs2(x));

    // The last row's one entry comes from below, and is awaited as late as can be.
    for (; fed && !__all_sync(ALL_LANES, from_below.is_from(s - 1)); relax())
      from_below = mail.corner.look(0);
    const T corner = fed ? from_below.open() : T{};
    const Reflector<T> h(alpha, rest + abs2(corner * to_x));
    if (i == 0 && k > 0) position.mailbox(k - 1).corner.send(0, h.beta, s);
    if (fed && i == B - 1) o[B - 1] = corner, w = corner * to_w, x = corner * to_x;
    const T u = h.entry(x, i == 0);
    if (s <= position.sweeps - B) position.mailbox(k + 1).reflector.send(i, u, s);
    T *const all_u = board.u[s % 2];
    all_u[i] = u;
    give_signal<HAS_REFLECTOR>();

#pragma unroll
    for (int j = 1; j < B; j++) o[j] = mad(w, conj(board.above[j]), o[j]);
#pragma unroll
    for (int j = 1; j < B; j++) board.transposed[j][i] = o[j];
    __syncwarp();
    const T *column = board.transposed[max(lane, 1)];
    const T z = -dot<T>([&](int r, T sum) { return mad(conj(all_u[r]), column[r], sum); });
    if (lane > 0 && k > 0)
      position.mailbox(k - 1).row[s % 2].send(lane - 1, mad(all_u[0], z, column[0]), s);
    board.z[lane] = z;
    if (i == 0 && k == 0) position.at(s, s - 1) = h.beta;
    if (position.args.keep_reflectors && s + k * B + i < n) position.at(k * B + i, n - s) = u;
    __syncwarp();

    // The top row leaves, and its lane starts on the new last row.
#pragma unroll
    for (int j = 1; j < B; j++) o[j - 1] = i == 0 ? T{} : mad(u, board.z[j], o[j]);
  }
  await_signal<HAS_COLUMN>();
  position.park(o, 1);
  position.parked().column[lane] = board.column[lane];
}

// D = (I - u u') D (I - u u') = D - u p' - p u', where p = D u - (u' D u / 2) u.
template <class T>
DEVICE void slide_diagonal(const Position<T> &position) {
  Board<T> &board = position.board;
  const int k = position.k;
  T d[B];
  position.load(d, 0);

  for (int s = position.first; s <= position.last; s++) {
    const int i = position.offset(s);
    if (s > 1) {
      T entry = {};
      for (; position.is_fed(s); relax()) {
        const Letter<T> letter = position.mailbox(k).row[(s - 1) % 2].look(i);
        entry = letter.open();
        if (__all_sync(ALL_LANES, letter.is_from(s - 1))) break;
      }
      board.row[i] = entry;
      d[B - 1] = conj(entry);
      __syncwarp();
      if (i == B - 1) {
#pragma unroll
        for (int j = 0; j < B - 1; j++) d[j] = board.row[j];
      }
    }
    await_signal<HAS_REFLECTOR>();

    const T *const all_u = board.u[s % 2], u = all_u[i];
    const T du = dot<T>([&](int j, T sum) { return mad(d[j], all_u[j], sum); });
    const T p = du - (0.5f * warp_sum(real(conj(u) * du))) * u;
    board.p[i] = p;
    __syncwarp();
    const auto updated = [&](int j) {
      return mad(-u, conj(board.p[j]), mad(-p, conj(all_u[j]), d[j]));
    };
    const T first = updated(0);
    if (i == 0 && k > 0) position.mailbox(k - 1).row[s % 2].send(B - 1, make<T>(real(first)), s);
    if (i == 0 && k == 0) position.at(s, s) = make<T>(real(first));
    board.column[i] = first;
    give_signal<HAS_COLUMN>();
#pragma unroll
    for (int j = 1; j < B; j++) d[j - 1] = updated(j);
  }
  position.park(d, 0);
}

// Each warp waits for the other.
DEVICE void meet(bool has_diagonal) {
  has_diagonal ? await_signal<HAS_REFLECTOR>() : give_signal<HAS_REFLECTOR>();
  has_diagonal ? give_signal<HAS_COLUMN>() : await_signal<HAS_COLUMN>();
}

template <class T>
DEVICE void chase(const cueig_chase_args &args) {
  require_ampere();
  __shared__ Board<T> board;
  __shared__ int drawn;
  const int tickets = args.members * args.positions;
  const bool has_diagonal = uniform_warp_index() == 1;
  for (int ticket = blockIdx.x; ticket < tickets; ticket = from_lane(drawn, 0)) {
    const Position<T> position = {args, board, ticket / args.positions,
                                  args.first_position + ticket % args.positions};
    if (position.first <= position.last) {
      has_diagonal ? slide_diagonal(position) : slide_off_diagonal(position);
    }
    if (tickets == gridDim.x) return;
    meet(has_diagonal);
    if (threadIdx.x == 0) drawn = gridDim.x + atomicAdd(args.tickets, 1);
    meet(has_diagonal);
  }
}

SCALAR_KERNELS(chase, cueig_chase_args, CUEIG_CHASE_THREADS)
