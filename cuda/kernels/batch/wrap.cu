// What a solver of whole matrices leaves undone: checks and scaling before it, and selection and
// phases after. The grid's x counts the members.
#include "kernels/batch/member.cuh"
#include "kernels/common/dither.cuh"

constexpr int THREADS = CUEIG_WRAP_THREADS, WARPS = THREADS / WARP, TILE = CUEIG_WRAP_TILE;

// Finds each member's largest magnitude. A block takes 32 columns, and a warp four of them.
template <class T>
DEVICE void batch_measure(const cueig_wrap_args &args) {
  const Member<T> member = {args.members, int(blockIdx.x)};
  const int n = args.members.n;
  int bits = 0;
#pragma unroll 2
  for (int i = lane_index(); i < n; i += WARP) {
#pragma unroll
    for (int k = 0; k < TILE; k += WARPS) {
      const int j = min(int(blockIdx.y) * TILE + k + warp_index(), n - 1);
      bits = max(bits, magnitude_bits(member.read(i, j)));
    }
  }
  bits = block_max(bits);
  if (threadIdx.x == 0) atomicMax(&args.extremes[member.index].magnitude, bits);
}

SCALAR_KERNELS(batch_measure, cueig_wrap_args, THREADS)

// Copies each member, scaled and exactly Hermitian, or as zeros if it is not finite. A block takes
// tile (y, z) of the lower triangle and its mirror image, and turns them in shared memory.
template <class T>
DEVICE void batch_admit(const cueig_wrap_args &args) {
  __shared__ T mirror[TILE][TILE + 1];
  if (blockIdx.y < blockIdx.z) return;
  const Member<T> member = {args.members, int(blockIdx.x)};
  cueig_extremes &extremes = args.extremes[member.index];
  const int n = args.members.n, top = blockIdx.y * TILE, left = blockIdx.z * TILE,
            lane = lane_index();
  const Scale<Real<T>> scale(extremes.magnitude);
  const bool finite = extremes.magnitude < INFINITE_BITS<T>;
  const auto read = [&](int i, int j) {
    return finite && i < n && j < n ? member.read(i, j) : T{};
  };
  const auto write = [&](int i, int j, T x) {
    if (i < args.ld && j < n)
      static_cast<T *>(args.matrices)[(int64_t{member.index} * n + j) * args.ld + i] = x;
  };
  const auto for_own_columns = [](auto visit) {
#pragma unroll
    for (int k = 0; k < TILE / WARPS; k++) visit(k, k * WARPS + warp_index());
  };

  T own[TILE / WARPS];
  for_own_columns([&](int k, int c) {
    own[k] = read(top + lane, left + c);
    mirror[c][lane] = read(left + lane, top + c);
  });
  __syncthreads();
  Real<T> size = 0, mismatch = 0;
  for_own_columns([&](int k, int c) {
    const int i = top + lane, j = left + c;
    if (i < j) return;
    const Entry<T> e = member.entry(own[k], mirror[lane][c], i == j, scale);
    size = fmax(size, e.size);
    mismatch = fmax(mismatch, e.mismatch);
    const T x = args.dithers && i < n ? dithered(e.value, i, j, n) : e.value;
    mirror[lane][c] = conj(x);
    write(i, j, x);
  });
  __syncthreads();
  for_own_columns([&](int, int c) {
    if (left + lane < top + c) write(left + lane, top + c, mirror[c][lane]);
  });

  size = block_max(size);
  mismatch = block_max(mismatch);
  if (threadIdx.x > 0) return;
  atomicMax(&extremes.size, with_bits_of<unsigned long long>(double{size}));
  atomicMax(&extremes.mismatch, with_bits_of<unsigned long long>(double{mismatch}));
}

SCALAR_KERNELS(batch_admit, cueig_wrap_args, THREADS)

// Within a cluster, a solver's values can be out of order by a rounding error. A warp calls this.
DEVICE double ascending_value(const cueig_wrap_args &args, int k) {
  const int64_t start = int64_t{blockIdx.x} * args.members.n;
  double value = -INFINITY;
  for (int j = lane_index(); j <= k; j += WARP) {
    value =
        fmax(value, args.values_are_single ? static_cast<const float *>(args.values)[start + j]
                                           : static_cast<const double *>(args.values)[start + j]);
  }
  return warp_max(value);
}

// A warp writes one selected pair. If the member was at fault, they all look for the place instead.
template <class T>
DEVICE void batch_deliver(const cueig_wrap_args &args) {
  using R = Real<T>;
  const cueig_members &batch = args.members;
  const Member<T> member = {batch, int(blockIdx.x)};
  const cueig_extremes extremes = args.extremes[member.index];
  const Scale<R> scale(extremes.magnitude);
  const R allowed = member.allowed_mismatch(with_bits_of<double>(extremes.size));
  if (extremes.magnitude >= INFINITE_BITS<T> || with_bits_of<double>(extremes.mismatch) > allowed)
    return member.find_fault(scale, allowed, blockIdx.y * THREADS + threadIdx.x,
                             gridDim.y * THREADS);

  const int n = batch.n, lane = lane_index(), k = batch.first + blockIdx.y * WARPS + warp_index();
  if (k >= batch.last) return;
  if (args.failed[member.index]) {
    if (k == batch.first && lane == 0) member.doubt();
    return;
  }
  const double value = ascending_value(args, k);
  if (lane == 0) member.put_value(k, value, extremes.size ? scale.unit : 0);
  if (!batch.vectors) return;

  const T *x = static_cast<const T *>(args.matrices) + (int64_t{member.index} * n + k) * args.ld;
  R largest = 0;
#pragma unroll 8
  for (int i = lane; i < n; i += WARP) largest = fmax(largest, abs2(x[i]));
  const R enough = member.leading(warp_max(largest));
  int pivot = n - 1;
  for (int i = lane; largest >= enough && i < pivot; i += WARP) {
    if (abs2(x[i]) >= enough) pivot = i;
  }
  pivot = -warp_max(-pivot);
  const T turn = conj(phase(x[pivot]));
#pragma unroll 4
  for (int i = lane; i < n; i += WARP) member.put_component(k, i, x[i], turn, pivot);
}

SCALAR_KERNELS(batch_deliver, cueig_wrap_args, THREADS)
