// What the kernels of divide and conquer share.
//
// A merge has its children's eigenvalues D and vectors Q. With rho the entry of T that couples them
// and z the rows of Q on either side of it, what remains is to diagonalise D + rho z z'.
#pragma once

#include "kernels/dense/two_stage/member.cuh"

constexpr int THREADS = CUEIG_TRIDIAGONAL_THREADS;

// R is the type of the vectors. The compiler drops whatever a kernel does not use.
template <class R = double>
DEVICE cueig_merge_args own_part(cueig_merge_args args) {
  const auto move = [n = args.t.n](auto *&...arrays) { ((arrays = own_part(arrays, n)), ...); };
  move(args.values, args.sorted, args.sorted_z, args.sorted_column, args.deflations, args.rotations,
       args.poles, args.z, args.weights, args.column, args.slots[0], args.slots[1], args.members[0],
       args.members[1], args.origins, args.offsets, args.scales);
  args.q = own_part(static_cast<R *>(args.q), args.ld * args.t.n);
  args.spare = own_part(static_cast<R *>(args.spare), args.ld * args.t.n);
  args.t = own_part(args.t);
  return args;
}

// Most of these kernels give each of the n positions to a group of lanes, a power of two.
struct Lanes {
  int count, position, rank;

  DEVICE explicit Lanes(int count)
      : count(count),
        position((blockIdx.x * THREADS + threadIdx.x) >> (__ffs(count) - 1)),
        rank(threadIdx.x & (count - 1)) {}

  // Groups need not keep in step.
  template <class T, class Combine>
  DEVICE T reduce(T x, Combine combine) const {
    const unsigned group = ALL_LANES >> (WARP - count) << (lane_index() - rank);
    for (int mask = count / 2; mask; mask /= 2) x = combine(x, __shfl_xor_sync(group, x, mask));
    return x;
  }
  template <class T>
  DEVICE T sum(T x) const {
    return reduce(x, [](T a, T b) { return a + b; });
  }
};

// The merge that owns a position.
DEVICE cueig_node node_at(const cueig_level &level, int position) {
  int low = 0, high = level.merges;
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    (cueig_child_start(level, 2 * middle) <= position ? low : high) = middle;
  }
  return cueig_node_of(level, low);
}

DEVICE double coupling(const cueig_merge_args &args, const cueig_node &node) {
  return node.lo < node.mid && node.mid < node.hi ? args.t.e[node.mid - 1] : 0;
}
