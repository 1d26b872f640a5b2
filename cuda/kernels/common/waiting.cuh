// Waiting between the blocks of one launch. Whoever is waited for must already be running: either
// the launch is cooperative, or blocks draw tickets as they start and wait only for lower ones.
//
// Data that is handed over by a flag takes these steps, in this order:
//
//   the senders     write, meet at a barrier;  one of them: fence, set the flag
//   the receivers   one of them: see the flag, fence;  meet at a barrier, read
//
// PTX orders other threads' accesses around a flag only through a fence in the very thread that
// sets or sees it. So that fence lies between the barrier and the flag, on both sides.
#pragma once

#include "kernels/common/hardware.cuh"
#include "kernels/common/kernel.cuh"

// Enough to hand over data with a flag, and cheaper than __threadfence, which also puts all the
// device's fences in one order.
DEVICE void fence() {
#ifdef __CUDA_ARCH__
  asm volatile("fence.acq_rel.gpu;" ::: "memory");
#else
  __threadfence();
#endif
}

// Reads what another block has written, past this multiprocessor's cache.
template <class T>
DEVICE T fresh(const T *p) {
  if constexpr (is_complex<T>) {
    const auto x = __ldcg(reinterpret_cast<const Two<Real<T>> *>(p));
    return {x.x, x.y};
  } else {
    return __ldcg(p);
  }
}

// ---- Every block with every other in its row of the grid ----

struct GridBarrier {
  unsigned *arrivals, expected;  // both start at zero

  DEVICE void wait() {
    arrive();
    await_others();
  }

  // A block may do other work between these two.
  DEVICE void arrive() {
    __syncthreads();
    expected += gridDim.x;
    if (gridDim.x == 1 || threadIdx.x > 0) return;
    fence();
    atomicAdd(arrivals, 1u);
  }

  DEVICE void await_others() const {
    if (gridDim.x == 1) return;
    if (threadIdx.x == 0) {
      while (*static_cast<volatile unsigned *>(arrivals) < expected) relax();
      fence();
    }
    __syncthreads();
  }
};

// ---- One warp behind another, by a counter that only grows ----

// Hands over all that the warp has written.
DEVICE void announce(volatile int *counter, int value) {
  __syncwarp();
  fence();
  if (lane_index() == 0) *counter = value;
}

// Returns the counter, once it is at least `value`.
DEVICE int await(const volatile int *counter, int value) {
  int seen;
  while ((seen = from_lane(int{*counter}, 0)) < value) relax();
  fence();
  __syncwarp();
  return seen;
}

// ---- One scalar at a time, with no flag ----

using Word = unsigned long long;

// A scalar in transit. Each word has 32 of its bits and the round's number, so a word shows by
// itself whether it has arrived, and no fence is needed.
template <class T>
struct Letter {
  enum { WORDS = sizeof(T) / sizeof(uint32_t) };
  Word words[WORDS];

  DEVICE bool is_from(int round) const {
    bool arrived = true;
#pragma unroll
    for (int w = 0; w < WORDS; w++) arrived &= static_cast<int>(words[w] >> 32) == round;
    return arrived;
  }

  DEVICE T open() const {
    uint32_t bits[WORDS];
#pragma unroll
    for (int w = 0; w < WORDS; w++) bits[w] = uint32_t(words[w]);
    return with_bits_of<T>(bits);
  }
};

template <class T, int COUNT>
struct Slots {
  volatile Word words[Letter<T>::WORDS][COUNT];

  DEVICE void send(int slot, T x, int round) {
    struct Bits {
      uint32_t of[Letter<T>::WORDS];
    };
    const Bits bits = with_bits_of<Bits>(x);
#pragma unroll
    for (int w = 0; w < Letter<T>::WORDS; w++) words[w][slot] = Word(round) << 32 | bits.of[w];
  }

  DEVICE Letter<T> look(int slot) const {
    Letter<T> letter;
#pragma unroll
    for (int w = 0; w < Letter<T>::WORDS; w++) letter.words[w] = words[w][slot];
    return letter;
  }
};
