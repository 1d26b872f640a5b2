// The factors of a product on their way through shared memory, in slices that are 128 bytes deep in
// the inner index. The paddings spread a warp's reads over the banks.
#pragma once

#include "kernels/common/async_copy.cuh"

template <class T, int THREADS>
struct Slice {
  enum { DEPTH = 128 / sizeof(T), RUN = 16 / sizeof(T) };

  // What pads a column of a slice: one that runs across the inner index, and one that runs along
  // it.
  enum { PAD_ACROSS = RUN > 1 ? 2 * RUN : 1, PAD_ALONG = RUN > 1 ? 4 : 1 };

  // Starts to copy HEIGHT x WIDTH elements, of which `height` x `width` exist.
  template <int HEIGHT, int WIDTH, int LD>
  static DEVICE void copy(T (&to)[WIDTH][LD], const T *from, int64_t ld, int height = HEIGHT,
                          int width = WIDTH) {
    constexpr unsigned DOWN = HEIGHT / RUN, ACROSS = THREADS / DOWN;
    static_assert(WIDTH % ACROSS == 0);
    const int i = threadIdx.x % DOWN * RUN, first = threadIdx.x / DOWN % ACROSS;
    const int end = i < height ? width : 0;
    from += i + first * ld;
#pragma unroll
    for (int j = 0; j < WIDTH; j += ACROSS, from += ACROSS * ld)
      start_copy(reinterpret_cast<double2 *>(&to[first + j][i]),
                 reinterpret_cast<const double2 *>(from), first + j < end);
  }

  // Calls visit(k, l) with this lane's two inner indices in each mma. They may be dealt to the
  // lanes in any order, and this one has no bank conflicts.
  template <class Visit>
  static DEVICE void for_steps(Visit visit) {
#pragma unroll
    for (int step = 0; step < DEPTH; step += 8) {
      const int k = step + lane_index() % 4 * (RUN > 1 ? 1 : 2);
      visit(k, k + (RUN > 1 ? 4 : 1));
    }
  }
};
