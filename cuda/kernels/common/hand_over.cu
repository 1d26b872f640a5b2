// to = from, where `to` is pinned memory on the host. A thread owns a word. The copy engine would
// start some 7 microseconds after the kernel before it, where this starts after one.
#include "kernels/common/args.h"
#include "kernels/common/kernel.cuh"

KERNEL(hand_over, cueig_hand_over_args, CUEIG_HAND_OVER_THREADS) {
  const int i = blockIdx.x * CUEIG_HAND_OVER_THREADS + threadIdx.x;
  if (i < args.words) args.to[i] = args.from[i];
}
