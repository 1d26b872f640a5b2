// What cuSOLVER's batched solver leaves undone: checks and scaling before it, and selection and
// phases after.
#include "member.cuh"

// A fixed number in [-1, 1) that looks random, for each entry.
DEVICE double dither(unsigned i, unsigned j) {
  unsigned x = (i + 1) * 0x9e3779b9u + j;
  x = (x ^ x >> 16) * 0x85ebca6bu;
  x = (x ^ x >> 13) * 0xc2b2ae35u;
  return int(x) * 0x1p-31;
}

// A block checks one member, and copies it, scaled and exactly Hermitian.
//
// XsyevBatched can return vectors far from orthogonal, and no error, for a matrix of low rank or
// with graded entries: those whose reduction meets columns with squares that underflow. A dither at
// the level of rounding keeps every column far above that. It moves an entry by an ulp of its own,
// which parts equal rows, and by 1/n ulp of the largest, or 2 on the diagonal.
template <class W>
DEVICE void batch_admit(const cueig_wrap_args &args) {
  const Member<W> member = {args.members, int(blockIdx.x)};
  const int64_t n = args.members.n, start = member.index * n * n;
  const double ulp = args.members.is_single ? 0x1p-23 : 0x1p-52, off_diagonal = ulp / double(n);
  bool nonzero = false;
  const double unit = member.template admit<CUEIG_WRAP_THREADS>([&](int i, int j, W x) {
    nonzero |= !is_zero(x);
    x = x +
        (x * (dither(j + n, i) * ulp) + make<W>(dither(i, j) * (i == j ? 2 * ulp : off_diagonal)));
    member.store(args.matrices, start + i + j * n, x);
    if (i != j) member.store(args.matrices, start + j + i * n, conj(x));
  });
  nonzero = __syncthreads_or(nonzero);
  if (threadIdx.x == 0) args.units[member.index] = nonzero ? unit : 0;
}

WIDE_KERNELS(batch_admit, cueig_wrap_args, CUEIG_WRAP_THREADS)

// A warp writes one selected pair of member blockIdx.x.
template <class W>
DEVICE void batch_deliver(const cueig_wrap_args &args) {
  const cueig_members &batch = args.members;
  const Member<W> member = {batch, int(blockIdx.x)};
  const int n = batch.n, lane = lane_index();
  const int k = batch.first + blockIdx.y * (CUEIG_WRAP_THREADS / WARP) + warp_index();
  if (k >= batch.last) return;
  const int64_t pair = int64_t{member.index} * n + k;

  // Within a cluster, cuSOLVER's values can be out of order by a rounding error.
  double value = -INFINITY;
  bool failed = args.infos[member.index] != 0;
  for (int j = lane; j <= k; j += WARP) {
    const double earlier = Member<double>{batch, member.index}.load(args.values, pair - j);
    failed |= !isfinite(earlier);
    value = fmax(value, earlier);
  }
  value = warp_max(value);
  if (failed) member.blame(CUEIG_FAULT_NO_CONVERGENCE);
  if (lane == 0) member.put_value(k, value, args.units[member.index]);
  if (!batch.vectors) return;

  const auto component = [&](int i) { return member.load(args.matrices, pair * n + i); };
  double largest = 0;
  for (int i = lane; i < n; i += WARP) largest = fmax(largest, abs2(component(i)));
  const double enough = member.leading(warp_max(largest));
  int pivot = n - 1;
  for (int i = lane; largest >= enough && i < pivot; i += WARP) {
    if (abs2(component(i)) >= enough) pivot = i;
  }
  pivot = -warp_max(-pivot);
  const W turn = conj(phase(component(pivot)));
  for (int i = lane; i < n; i += WARP) member.put_component(k, i, component(i), turn, pivot);
}

WIDE_KERNELS(batch_deliver, cueig_wrap_args, CUEIG_WRAP_THREADS)
