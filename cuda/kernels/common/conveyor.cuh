// Streams an array through shared memory in equal pieces, a few ahead of the block that reads them.
#pragma once

#include "kernels/common/async_copy.cuh"

template <int SLOTS, int BYTES>
class Conveyor {
 public:
  struct Storage {
    double2 slots[SLOTS][BYTES / sizeof(double2)];
    unsigned long long landed[SLOTS];
  };

  // Every thread of the block makes one, and calls next() in step with the others.
  DEVICE Conveyor(Storage &storage, const void *source, int pieces)
      : storage_(storage), source_(static_cast<const double2 *>(source)), pieces_(pieces) {
#if __CUDA_ARCH__ >= 900
    for (int slot = 0; slot < SLOTS && threadIdx.x == 0; slot++) {
      asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier(slot))
                   : "memory");
    }
    __syncthreads();
#endif
    for (int piece = 0; piece < SLOTS - 1; piece++) fetch(piece);
  }

  // The next piece, which stays until the call after.
  DEVICE const void *next() {
#if __CUDA_ARCH__ >= 900
    // The copy engine must not overwrite a slot while reads of it are still under way.
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
#else
    await_batches<SLOTS - 2>();
#endif
    fetch(taken_ + SLOTS - 1);
    const int slot = taken_ % SLOTS;
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; "
        "@!done bra again; }" ::"r"(barrier(slot)),
        "r"(taken_ / SLOTS % 2)
        : "memory");
#endif
    taken_++;
    return storage_.slots[slot];
  }

 private:
  enum { COUNT = BYTES / sizeof(double2) };

  DEVICE void fetch(int piece) {
    double2 *slot = storage_.slots[piece % SLOTS];
    const double2 *from = source_ + int64_t{piece} * COUNT;
#if __CUDA_ARCH__ >= 900
    // The copy engine does it, at the cost of two instructions in one thread.
    if (threadIdx.x > 0 || piece >= pieces_) return;
    asm volatile(
        "mbarrier.arrive.expect_tx.shared.b64 _, [%3], %2;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(shared_address(slot)),
        "l"(from), "r"(BYTES), "r"(barrier(piece % SLOTS))
        : "memory");
#else
    for (int i = threadIdx.x; i < COUNT && piece < pieces_; i += blockDim.x)
      start_copy(slot + i, from + i);
    close_batch();
#endif
  }

#if __CUDA_ARCH__ >= 900
  static DEVICE unsigned shared_address(const void *p) { return __cvta_generic_to_shared(p); }
  DEVICE unsigned barrier(int slot) const { return shared_address(storage_.landed + slot); }
#endif

  Storage &storage_;
  const double2 *source_;
  int pieces_;
  unsigned taken_ = 0;
};
