// The work of states.h on the device.
#include "kernels/common/kernel.cuh"
#include "kernels/dynamics/states.h"

// A warp owns an item, and its lanes take the rows in turn.
KERNEL(states_observe, cueig_observe_args, CUEIG_STATE_THREADS) {
  const int64_t item = int64_t{blockIdx.x} * (CUEIG_STATE_THREADS / WARP) + warp_index();
  if (item >= args.items) return;
  const int64_t chunk = item % args.chunks, first = item / args.chunks * CUEIG_OBSERVED_STATES;
  const int64_t top = chunk * CUEIG_OBSERVED_ROWS, end = min(top + CUEIG_OBSERVED_ROWS, args.b.n);
  cueig_number sums[CUEIG_OBSERVED_STATES] = {};
  for (int64_t row = top + lane_index(); row < end; row += WARP) {
    cueig_observe_row(&args, first, row, sums);
  }
#pragma unroll
  for (int s = 0; s < CUEIG_OBSERVED_STATES; s++) {
    const cueig_number sum = {warp_sum(sums[s].re), warp_sum(sums[s].im)};
    if (lane_index() == 0 && first + s < args.count)
      args.sums[(first + s) * args.chunks + chunk] = sum;
  }
}

// A thread owns an item.
KERNEL(states_pass, cueig_pass_args, CUEIG_STATE_THREADS) {
  const int64_t item = int64_t{blockIdx.x} * CUEIG_STATE_THREADS + threadIdx.x;
  if (item < args.items) cueig_pass_over(&args, item);
}
