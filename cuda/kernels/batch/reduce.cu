// The first fused kernel: checks and scales each member, and reduces it to a real tridiagonal
// T = Q' A Q, with Q = H(n-1) ... H(1). H(m) zeroes all of row m but its last two entries.
//
// A team holds one member's lower triangle in shared memory, and PARTS of its threads share a row.
#include "kernels/batch/member.cuh"

// A row whose square is this small beside the largest entry is dropped before anything overflows.
template <class T>
constexpr Real<T> NEGLIGIBLE_ROW = is_single<T> ? 0x1p-60 : 0x1p-400;

// H = I - sigma u u', where u is x with `head` for its last entry, makes H' x = (0, ..., 0, beta).
template <class T>
struct Reflector {
  using R = Real<T>;
  R beta;
  T head, sigma;

  // x ends with `last`, and the squares of its other entries add up to `rest`.
  DEVICE Reflector(T last, R rest) : beta(real(last)), head(), sigma() {
    const R excess = rest + imag(last) * imag(last);
    if (excess <= NEGLIGIBLE_ROW<T>) return;
    beta = -copysign(sqrt(excess + real(last) * real(last)), real(last));
    head = last - make<T>(beta);
    sigma = head * (-1 / (beta * abs2(head)));
  }
};

// The terms j = first, first + STEP, ... below `end` of row i of A u.
template <int STEP, class T>
DEVICE T row_times(const T *a, int i, const T *u, int first, int end) {
  T sum = {};
#pragma unroll 4
  for (int j = first; j < end; j += STEP) {
    const T x = a[j <= i ? packed(i) + j : packed(j) + i];
    sum = mad(j <= i ? x : conj(x), u[j], sum);
  }
  return sum;
}

// The same entries of row i of A - u w' - w u'. The loads come in groups, ahead of the stores that
// the compiler must assume to alias them.
template <int STEP, class T>
DEVICE void update_row(T *a, int i, const T *u, const T *w, int first, int end) {
  constexpr int GROUP =
      STEP == 1 && !is_complex<T> ? 8 : 4;  // more where a thread has a whole real row
  T *const row = a + packed(i);
  const T minus_u = -u[i], minus_w = -w[i];
#pragma unroll 1
  for (; first < end; first += GROUP * STEP) {
    T x[GROUP];
#pragma unroll
    for (int g = 0, j = first; g < GROUP; g++, j += STEP) {
      x[g] = mad(minus_u, conj(w[j]), mad(minus_w, conj(u[j]), j < end ? row[j] : T{}));
    }
#pragma unroll
    for (int g = 0, j = first; g < GROUP; g++, j += STEP) {
      if (j < end) row[j] = x[g];
    }
  }
}

template <class T, int ROWS, int PARTS>
DEVICE void reduce(const cueig_fused_args &args) {
  using Own = Team<ROWS * PARTS>;
  using R = Real<T>;
  const Member<T> member = {args.members, Own::member(args.members)};
  const int n = args.members.n;
  T *const u = Own::template memory<T>(args.team_bytes), *const w = u + ROWS;
  T *const partial = w + ROWS, *const a = partial + (PARTS - 1) * ROWS;
  // The parts of a row fall to different schedulers, which keeps all busy as the matrix shrinks.
  const int part = PARTS == 1 ? 0 : warp_index() % PARTS;
  const int i = PARTS == 1 ? Own::rank() : warp_index() / PARTS * WARP + lane_index();
  T *const reflectors = static_cast<T *>(args.reflectors);

  const double unit =
      member.template admit<ROWS * PARTS>([&](int r, int c, T x) { a[packed(r) + c] = x; });
  Own::sync();

  R off_diagonal = 0;
  for (int m = n - 1; m > 0; m--) {
    const T x = i < m ? conj(a[packed(m) + i]) : T{};
    const Reflector<T> h(conj(a[packed(m) + m - 1]),
                         Own::sum(part == 0 && i < m - 1 ? abs2(x) : 0));
    const T own = i == m - 1 ? h.head : x;
    if (i == m - 1) off_diagonal = h.beta;
    if (part == 0) u[i] = own;
    if (part == 0 && i <= m && reflectors) {
      reflectors[int64_t{member.index} * packed(n) + packed(m) + i] = i < m ? own : h.sigma;
    }
    Own::sync();

    // H' A H = A - u w' - w u', where w = sigma A u - |sigma|^2 (u' A u) u / 2.
    const bool works = i < m && !is_zero(h.sigma);
    T product = row_times<PARTS>(a, i, u, part, works ? m : 0);
    if (part > 0) partial[(part - 1) * ROWS + i] = product;
    const R energy = Own::sum(real(conj(own) * product));  // its barrier covers `partial`
    if (part == 0) {
#pragma unroll
      for (int p = 1; p < PARTS; p++) product = product + partial[(p - 1) * ROWS + i];
      w[i] = mad(h.sigma, product, own * (-0.5f * abs2(h.sigma) * energy));
    }
    Own::sync();
    update_row<PARTS>(a, i, u, w, part, works ? i + 1 : 0);
    Own::sync();
  }

  if (part > 0 || i >= n) return;
  static_cast<Two<R> *>(args.tridiagonal)[int64_t{member.index} * n + i] = {real(a[packed(i) + i]),
                                                                            off_diagonal};
  if (i == 0) args.units[member.index] = unit;
}

#define REDUCE(rows, parts, lanes, threads)                       \
  template <class T>                                              \
  DEVICE void batch_reduce_##rows(const cueig_fused_args &args) { \
    reduce<T, rows, parts>(args);                                 \
  }                                                               \
  SCALAR_KERNELS(batch_reduce_##rows, cueig_fused_args, Team<(rows) * (parts)>::BLOCK_THREADS)
CUEIG_FUSED_SHAPES(REDUCE)
