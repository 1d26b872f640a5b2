// The last fused kernel: sorts and writes each member's eigenvalues, and builds the selected
// vectors.
//
// The vector of the eigenvalue in place j is H(n-1) ... H(1) G(1) ... G(last) e(j), where the G are
// the logged rotations, or in large members the H times a vector from divide and conquer. Taken
// from the right, no vector depends on another. A team takes a member. The factors pass through two
// windows in shared memory by turns, each fetched a step ahead.
#include "kernels/batch/member.cuh"
#include "kernels/common/reciprocal.cuh"

// Work on this many rows goes together, so that their loads overlap.
constexpr int GROUP = 4;

template <class T, int ROWS, int LANES, int SIZE>
struct Expansion {
  using Own = Team<SIZE>;
  using R = Real<T>;
  enum : int { WINDOW = ROWS + 1, HELD = ROWS / LANES, IS_LOGGED = ROWS <= CUEIG_LOGGED_ORDER };

  const cueig_fused_args &args;
  const Member<T> member = {args.members, Own::member(args.members)};
  const int n = args.members.n, rank = Own::rank();
  const int selected = args.members.last - args.members.first;
  Two<R> *const windows = Own::template memory<Two<R>>(args.team_bytes);
  // Component i of selected vector k of the tridiagonal matrix is z[i * ROWS + k].
  R *const z = reinterpret_cast<R *>(windows + 2 * WINDOW);
  int turn = 0;

  template <class X>
  DEVICE X *next_window() {
    turn = WINDOW - turn;
    return reinterpret_cast<X *>(windows + turn);
  }

  // Returns the index, in ascending order, of the eigenvalue in place `rank`.
  DEVICE int put_values() {
    R *const values = next_window<R>();
    const Two<R> *stored = static_cast<Two<R> *>(args.tridiagonal) + int64_t{member.index} * n;
    if (rank < n) values[rank] = stored[rank].x;
    Own::sync();
    if (rank >= n) return n;
    const R value = values[rank];
    int k = 0;
    for (int j = 0; j < n; j++) k += precedes(values[j], j, value, rank);
    if (member.selects(k)) member.put_value(k, value, args.units[member.index]);
    return k;
  }

  DEVICE void start_vectors(int k) {
    for (int at = rank; at < n * ROWS; at += SIZE) z[at] = 0;
    Own::sync();
    if (member.selects(k)) z[rank * ROWS + k - args.members.first] = 1;
  }

  // Applies COUNT rotations, to rows 0 and 1, 1 and 2, ... of x. `carry` stands for row 0.
  template <int COUNT>
  static DEVICE R rotate(R *x, const Two<R> *rotations, R carry) {
    R below[COUNT];
    Two<R> g[COUNT];
#pragma unroll
    for (int i = 0; i < COUNT; i++) g[i] = rotations[i], below[i] = x[(i + 1) * ROWS];
#pragma unroll
    for (int i = 0; i < COUNT; i++) {
      x[i * ROWS] = fma(g[i].x, carry, g[i].y * below[i]);
      carry = fma(-g[i].y, carry, g[i].x * below[i]);
    }
    return carry;
  }

  // A thread owns a vector. Read backwards, the log gives a sweep's rows and then its rotations.
  DEVICE void apply_rotations() {
    const Two<R> *log = static_cast<Two<R> *>(args.log) + int64_t{member.index} * args.log_capacity;
    int left = args.log_lengths[member.index];
    const auto fetch = [&] { return rank < min(left, n) ? log[left - 1 - rank] : Two<R>{}; };
    for (Two<R> ahead = fetch(); Own::any(left > 0);) {
      Two<R> *const window = next_window<Two<R>>();
      if (rank < n) window[rank] = ahead;
      Own::sync();
      const int l = int(window[0].x), count = int(window[0].y) - l;
      left -= count + 1;
      ahead = fetch();
      if (rank >= selected) continue;
      R *const x = z + l * ROWS + rank, carry = x[0];
      int i = 0;
#pragma unroll 1
      for (; i + 2 * GROUP <= count; i += 2 * GROUP) {
        carry = rotate<2 * GROUP>(x + i * ROWS, window + 1 + i, carry);
      }
      if (count & GROUP) carry = rotate<GROUP>(x + i * ROWS, window + 1 + i, carry), i += GROUP;
      if (count & 2) carry = rotate<2>(x + i * ROWS, window + 1 + i, carry), i += 2;
      if (count & 1) carry = rotate<1>(x + i * ROWS, window + 1 + i, carry);
      x[count * ROWS] = carry;
    }
    Own::sync();
  }

  // From here on, LANES threads hold a vector in registers, and x[r] is its component row(r).
  DEVICE int row(int r) const { return r * LANES + rank % LANES; }

  // Calls visit(r) for the components in rows below `end`, and perhaps a few more.
  template <class Visit>
  static DEVICE void for_rows(int end, Visit visit) {
#pragma unroll
    for (int first = 0; first < HELD; first += GROUP) {
      if (first * LANES >= end) break;
#pragma unroll
      for (int r = first; r < first + GROUP; r++) visit(r);
    }
  }

  DEVICE void apply_reflectors(T (&x)[HELD], bool wanted) {
    const T *stored = static_cast<T *>(args.reflectors) + int64_t{member.index} * packed(n);
    const auto fetch = [&](int m) { return rank <= m && m < n ? stored[packed(m) + rank] : T{}; };
    T ahead = fetch(1), further = fetch(2);
#pragma unroll 1
    for (int m = 1; m < n; m++) {
      T *const u = next_window<T>();
      if (rank < ROWS) u[rank] = rank < m ? ahead : T{};
      if (rank == m) u[ROWS] = ahead;
      Own::sync();
      ahead = further;
      further = fetch(m + 2);
      const int end = wanted ? m : 0;
      T sums[2] = {};
      for_rows(end, [&](int r) { sums[r % 2] = mad(conj(u[row(r)]), x[r], sums[r % 2]); });
      const T factor = -u[ROWS] * warp_sum<LANES>(sums[0] + sums[1]);
      for_rows(end, [&](int r) { x[r] = mad(factor, u[row(r)], x[r]); });
    }
  }

  DEVICE void put_vector(const T (&x)[HELD], int k) const {
    R largest = 0, square = 0;
    for_rows(n, [&](int r) { largest = fmax(largest, abs2(x[r])), square += abs2(x[r]); });
    const R enough =
        member.leading(warp_reduce<LANES>(largest, [](R a, R b) { return fmax(a, b); }));
    int own = ROWS;
    T leader = {};
    for_rows(n, [&](int r) {
      if (own == ROWS && abs2(x[r]) >= enough) own = row(r), leader = x[r];
    });
    const int pivot = warp_reduce<LANES>(own, [](int a, int b) { return min(a, b); });
    // Of all that rounding does to a vector, the change in its length is the most.
    const T turn_by = conj(phase(warp_sum<LANES>(own == pivot ? leader : T{}))) *
                      reciprocal_root(warp_sum<LANES>(square));
    for_rows(member.selects(k) ? n : 0, [&](int r) {
      if (row(r) < n) member.put_component(k, row(r), x[r], turn_by, pivot);
    });
  }

  DEVICE void put_divided_values() const {
    const double value = rank < n ? args.values[int64_t{member.index} * n + rank] : 0;
    if (__syncthreads_or(!isfinite(value))) {
      if (rank == 0) member.doubt();
    } else if (member.selects(rank)) {
      member.put_value(rank, value, args.units[member.index]);
    }
  }

  DEVICE R start_component(int i, int column) const {
    if (i >= n || column >= selected) return 0;
    return IS_LOGGED ? z[i * ROWS + column]
                     : static_cast<const R *>(
                           args.vectors)[(int64_t{member.index} * n + column) * args.ld + i];
  }

  DEVICE void run() {
    if (!args.members.vectors) return (void)put_values();
    if constexpr (IS_LOGGED) {
      start_vectors(put_values());
      apply_rotations();
    } else {
      put_divided_values();
    }
#pragma unroll 1
    for (int first = 0; first < selected; first += SIZE / LANES) {
      const int column = first + rank / LANES;
      T x[HELD];
#pragma unroll
      for (int r = 0; r < HELD; r++) x[r] = make<T>(start_component(row(r), column));
      apply_reflectors(x, column < selected);
      put_vector(x, args.members.first + column);
    }
  }
};

#define EXPAND(rows, parts, lanes, threads)                       \
  template <class T>                                              \
  DEVICE void batch_expand_##rows(const cueig_fused_args &args) { \
    Expansion<T, rows, lanes, threads>{args}.run();               \
  }                                                               \
  SCALAR_KERNELS(batch_expand_##rows, cueig_fused_args, Team<threads>::BLOCK_THREADS)
CUEIG_FUSED_SHAPES(EXPAND)
