// What cuSOLVER's batched solver leaves undone: checks and scaling before it, and selection and
// phases after.
#include "member.cuh"

// A block checks one member, and copies it, scaled and exactly Hermitian.
template <class W>
DEVICE void batch_admit(const cueig_wrap_args &args) {
  const Member<W> member = {args.members, int(blockIdx.x)};
  const int64_t n = args.members.n, start = member.index * n * n;
  const double unit = member.template admit<CUEIG_WRAP_THREADS>([&](int i, int j, W x) {
    member.store(args.matrices, start + i + j * n, x);
    if (i != j) member.store(args.matrices, start + j + i * n, conj(x));
  });
  if (threadIdx.x == 0) args.units[member.index] = unit;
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
  if (lane == 0) {
    const double value = Member<double>{batch, member.index}.load(args.values, pair);
    if (args.infos[member.index] != 0 || !isfinite(value)) member.blame(CUEIG_FAULT_NO_CONVERGENCE);
    member.put_value(k, value, args.units[member.index]);
  }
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
