// Instructions that CUDA C++ has no words for.
#ifndef CUEIG_HARDWARE_CUH
#define CUEIG_HARDWARE_CUH

#include "kernels/common/kernel.cuh"

// What mma does, for Turing, whose tensor cores do not.
template <class R>
DEVICE void mma_by_lanes(R (&c)[4], const R (&a)[4], R b0, R b1) {
  const int lane = lane_index();
#pragma unroll 1
  for (int t = 0; t < 4; t++) {
    R row[4];
#pragma unroll
    for (int i = 0; i < 4; i++) row[i] = from_lane(a[i], lane / 4 * 4 + t);
#pragma unroll
    for (int j = 0; j < 2; j++) {
      const int holder = (lane % 4 * 2 + j) * 4 + t;
      const R x = from_lane(b0, holder), y = from_lane(b1, holder);
      c[j] = mad(row[1], y, mad(row[0], x, c[j]));
      c[j + 2] = mad(row[3], y, mad(row[2], x, c[j + 2]));
    }
  }
}

// C += A B on the tensor cores, across a warp. C and A are 16 x 8, and B is 8 x 8. With
// g = lane / 4 and t = lane % 4, a lane holds these entries:
//   c, a: (g, 2t), (g, 2t + 1), (g + 8, 2t), (g + 8, 2t + 1)      b: (2t, g), (2t + 1, g)
// The hardware numbers the inner index otherwise, which no sum can tell. This way one product's
// result is the next one's operand as it stands.
DEVICE void mma(double (&c)[4], const double (&a)[4], double2 b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[2]), "d"(a[1]), "d"(a[3]), "d"(b.x), "d"(b.y));
#elif __CUDA_ARCH__ >= 800
#pragma unroll
  for (int i = 0; i < 4; i++) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(c[i & 2]), "+d"(c[i | 1])
        : "d"(a[i]), "d"(i & 1 ? b.y : b.x));
  }
#else
  mma_by_lanes(c, a, b.x, b.y);
#endif
}

// One turn of a loop that waits for another warp. The hardware schedules fairly without help.
DEVICE void relax() {}

// In a block of two warps, one gives signal 0 or 1, and the other awaits it. They must not give it
// again before then. For barrier.sync, nvcc 12.6 would reserve all 16 of a block's barriers, and
// then only four blocks fit a multiprocessor.
template <int SIGNAL>
DEVICE void give_signal() {
  __syncwarp();
  asm volatile("bar.arrive %0, 64;" ::"n"(SIGNAL) : "memory");
}

template <int SIGNAL>
DEVICE void await_signal() {
  __syncwarp();
  asm volatile("bar.sync %0, 64;" ::"n"(SIGNAL) : "memory");
}

#endif
