// Copies to shared memory that run behind a thread's back, in batches. Before Ampere they have
// finished when they start.
#pragma once

#include "kernels/common/kernel.cuh"

// One float2 or double2, or zeros if it does not exist. The smaller passes through the L1 cache.
template <class T>
DEVICE void start_copy(T *to, const T *from, bool exists = true) {
#if __CUDA_ARCH__ >= 800
  const unsigned place = __cvta_generic_to_shared(to), bytes = exists ? sizeof(T) : 0;
  if constexpr (sizeof(T) == 16) {
    asm volatile("cp.async.cg.shared.global.L2::256B [%0], [%1], 16, %2;" ::"r"(place), "l"(from),
                 "r"(bytes)
                 : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 8, %2;" ::"r"(place), "l"(from),
                 "r"(bytes)
                 : "memory");
  }
#else
  *to = exists ? *from : T{};
#endif
}

DEVICE void close_batch() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// A barrier, after which all the block's batches have landed but the latest PENDING.
template <int PENDING>
DEVICE void await_batches() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
  __syncthreads();
}

// Waits for all of this thread's own.
DEVICE void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}
