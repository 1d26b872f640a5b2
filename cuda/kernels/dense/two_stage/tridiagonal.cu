// From a Hermitian tridiagonal matrix to a real one and back.
#include "kernels/dense/two_stage/member.cuh"

constexpr int THREADS = CUEIG_TRIDIAGONAL_THREADS, RUN = CUEIG_BISECT_RUN;

// A block of the scaled matrix that is smaller than this is far below rounding in the whole.
constexpr double SMALLEST_NORM = 0x1p-100;

// The least e^2 in a Sturm sequence. It moves no eigenvalue by more than rounding, and bounds how
// fast the sequence can shrink, so that a run cannot underflow.
constexpr double SMALLEST_COUPLING = 0x1p-112;

// One block reads the diagonal and subdiagonal of A.
template <class T>
DEVICE void extract(const cueig_extract_args &args) {
  const cueig_tridiagonal t = own_part(args.t);
  const T *a = own_part(static_cast<const T *>(args.a), args.step);
  T *phases = t.phases ? own_part(static_cast<T *>(t.phases), t.n) : nullptr;
  const auto narrow = [](Wide<T> x) { return make<T>(real(x), imag(x)); };
  double largest = SMALLEST_NORM;
  for (int i = threadIdx.x; i < t.n; i += THREADS) {
    const Wide<T> below = widen(i + 1 < t.n ? a[i + 1 + i * args.ld] : T{});
    t.d[i] = real(a[i + i * args.ld]);
    t.e[i] = modulus(below);
    largest = fmax(largest, fmax(fabs(t.d[i]), t.e[i]));
    if (phases) phases[(i + 1) % t.n] = narrow(phase(below));
  }
  const double norm = scalbn(2.0, ilogb(block_max(largest)));
  if (threadIdx.x == 0) *t.norm = norm;

  // Padding gets eigenvalues above every other.
  const int size = t.sizes ? t.sizes[blockIdx.z] : t.n;
  for (int i = size + threadIdx.x; i < t.n; i += THREADS) t.d[i] = 4 * norm;
  for (int i = threadIdx.x; t.sturm && i < (t.n + RUN - 1) / RUN * RUN; i += THREADS) {
    t.sturm[2 * i] = i < size ? t.d[i] / norm : 8;
    t.sturm[2 * i + 1] = fmax(i > 0 && i < t.n ? abs2(t.e[i - 1] / norm) : 0, SMALLEST_COUPLING);
  }

  // P is the running product of the subdiagonal's phases.
  if (!phases || warp_index() > 0) return;
  T product = make<T>(1);
  for (int start = 0, lane = lane_index(); start < t.n; start += WARP) {
    const T factor = start + lane < t.n ? phases[start + lane] : make<T>(1);
    T own = {};
#pragma unroll
    for (int i = 0; i < WARP; i++) {
      product = product * from_lane(factor, i);
      if (i == lane) own = product;
    }
    if (start + lane < t.n) phases[start + lane] = phase(own);
  }
}

SCALAR_KERNELS(extract, cueig_extract_args, THREADS)

// Z = P Q for the chosen columns of Q, padded with zeros. Either factor may be left out. A warp
// writes one column.
template <class T>
DEVICE void spread(const cueig_spread_args &args) {
  const int n = args.t.n, j = blockIdx.x * (THREADS / WARP) + warp_index();
  if (j >= args.count) return;
  const Real<T> *__restrict__ q = own_part(static_cast<const Real<T> *>(args.q), args.ld * n);
  if (args.q) q += own_part(args.columns, n)[j] * args.ld;
  const T *__restrict__ phases = own_part(static_cast<const T *>(args.t.phases), n);
  T *__restrict__ z = own_part(static_cast<T *>(args.z), args.ld * n) + j * args.ld;
#pragma unroll 8
  for (int i = lane_index(); i < args.ld; i += WARP)
    z[i] = i < n ? (args.t.phases ? phases[i] : make<T>(1)) * (args.q ? q[i] : i == j) : T{};
}

SCALAR_KERNELS(spread, cueig_spread_args, THREADS)
