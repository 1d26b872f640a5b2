// Members up to order 4, by Jacobi's method. A thread reads, checks, solves and writes one, all in
// registers.
#include "kernels/batch/member.cuh"

// Convergence is quadratic, and takes at most about 6 sweeps.
constexpr int MAX_SWEEPS = 30;

template <class T, int N>
struct Jacobi {
  using R = Real<T>;
  R diagonal[N];
  T lower[N][N];    // (i, j) for i > j
  T vectors[N][N];  // one in each row

  DEVICE T get(int i, int j) const { return i > j ? lower[i][j] : conj(lower[j][i]); }
  DEVICE void set(int i, int j, T x) { (i > j ? lower[i][j] : lower[j][i]) = i > j ? x : conj(x); }

  // Zeroes entry (p, q), whose square is given. Columns (p, q) become (c p - s' q, s p + c q).
  DEVICE void rotate(int p, int q, R square) {
    const R half_gap = (diagonal[q] - diagonal[p]) / 2;
    const R root = sqrt(half_gap * half_gap + square), side = fabs(half_gap) + root;
    const R norm = rsqrt(side * side + square), c = side * norm;
    const T s = get(p, q) * copysign(norm, half_gap);
    // square / side, since side^2 + square = 2 root side.
    const R shift = copysign(2 * root * abs2(s), half_gap);
    diagonal[p] -= shift;
    diagonal[q] += shift;
    set(p, q, T{});
#pragma unroll
    for (int i = 0; i < N; i++) {
      const T x = vectors[p][i], y = vectors[q][i];
      vectors[p][i] = mad(-conj(s), y, c * x);
      vectors[q][i] = mad(s, x, c * y);
      if (i == p || i == q) continue;
      const T a = get(i, p), b = get(i, q);
      set(i, p, mad(-conj(s), b, c * a));
      set(i, q, mad(s, a, c * b));
    }
  }

  DEVICE bool converge(R negligible) {
#pragma unroll 1
    for (int sweep = 0; sweep < MAX_SWEEPS; sweep++) {
      bool rotated = false;
#pragma unroll
      for (int p = 0; p < N; p++) {
#pragma unroll
        for (int q = p + 1; q < N; q++) {
          const R square = abs2(get(p, q));
          if (square <= negligible) continue;
          rotate(p, q, square);
          rotated = true;
        }
      }
      if (!rotated) return true;
    }
    return false;
  }
};

template <class T, int N>
DEVICE void put_vector(const Member<T> &member, int k, const T (&x)[N]) {
  Real<T> largest = 0;
#pragma unroll
  for (int i = 0; i < N; i++) largest = fmax(largest, abs2(x[i]));
  int pivot = N - 1;
  T leader = x[N - 1];
#pragma unroll
  for (int i = N - 2; i >= 0; i--) {
    if (abs2(x[i]) >= member.leading(largest)) pivot = i, leader = x[i];
  }
  const T turn = conj(phase(leader));
#pragma unroll
  for (int i = 0; i < N; i++) member.put_component(k, i, x[i], turn, pivot);
}

template <class T, int N>
DEVICE void solve(const Member<T> &member) {
  using R = Real<T>;
  T stored[N][N];
  int bits = 0;
#pragma unroll
  for (int at = 0; at < N * N; at++) {
    stored[at % N][at / N] = member.read(at % N, at / N);
    bits = max(bits, magnitude_bits(stored[at % N][at / N]));
  }
  const Scale<R> scale(bits);

  Jacobi<T, N> jacobi;
  R size = 0, mismatch = 0;
#pragma unroll
  for (int at = 0; at < N * N; at++) {
    const int i = at % N, j = at / N;
    jacobi.vectors[i][j] = make<T>(i == j);
    if (i < j) continue;
    const Entry<T> e = member.entry(stored[i][j], stored[j][i], i == j, scale);
    size = fmax(size, e.size);
    mismatch = fmax(mismatch, e.mismatch);
    jacobi.lower[i][j] = e.value;
    if (i == j) jacobi.diagonal[i] = real(e.value);
  }
  const R allowed = member.allowed_mismatch(size);
  if (bits >= INFINITE_BITS<T> || mismatch > allowed)
    return member.find_fault(scale, allowed, 0, 1);
  if (!jacobi.converge(size * (EPSILON<T> * EPSILON<T> / 64))) return member.doubt();

#pragma unroll
  for (int j = 0; j < N; j++) {
    int k = 0;
#pragma unroll
    for (int i = 0; i < N; i++) k += precedes(jacobi.diagonal[i], i, jacobi.diagonal[j], j);
    if (!member.selects(k)) continue;
    member.put_value(k, jacobi.diagonal[j], scale.unit);
    if (member.batch.vectors) put_vector(member, k, jacobi.vectors[j]);
  }
}

template <class T>
DEVICE void batch_tiny(const cueig_members &batch) {
  const Member<T> member = {batch, int(blockIdx.x * CUEIG_TINY_THREADS + threadIdx.x)};
  if (member.index >= batch.count) return;
  static_assert(CUEIG_TINY_ORDER == 4);
  if (batch.n == 1) solve<T, 1>(member);
  if (batch.n == 2) solve<T, 2>(member);
  if (batch.n == 3) solve<T, 3>(member);
  if (batch.n == 4) solve<T, 4>(member);
}

SCALAR_KERNELS(batch_tiny, cueig_members, CUEIG_TINY_THREADS)
