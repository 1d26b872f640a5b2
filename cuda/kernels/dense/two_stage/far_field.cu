// Divide and conquer: the poles that lie far from a group of roots, taken all together.
//
// A root x has the vector z[i] / (d[i] - x). Let a group's roots be x = centre + radius t, with t
// in [-1, 1], and a pole d = centre + radius y, with |y| >= 2. Then, in Chebyshev's polynomials,
//
//   1 / (y - t) = 2 / r (1/2 + q T1(t) + q^2 T2(t) + ...),   r^2 = y^2 - 1,   q = 1 / (y + r),
//
// where r has the sign of y, and |q| < 0.27. So the far poles' rows of all the group's vectors are
// a product of two thin factors, each entry to full relative accuracy. This file makes the poles'
// factor, and form_vectors the roots'.
#include "kernels/dense/two_stage/merge.cuh"

// A thread takes a group of the merge that owns the position args.first.
KERNEL(find_neighbours, cueig_merge_args, THREADS) {
  const cueig_node node = node_at(args.level, args.first);
  const cueig_deflation found = args.deflations[node.index];
  const int index = blockIdx.x * THREADS + threadIdx.x, first = index * args.group_roots;
  if (first >= found.kept) return;
  const double lowest = args.values[node.lo + first];
  const double highest = args.values[node.lo + min(first + args.group_roots, found.kept) - 1];
  cueig_group group = {(highest + lowest) / 2,
                       (highest - lowest) / 2 + 8 * args.t.ulp * *args.t.norm};
  for (int half = 0; half < 2; half++) {
    const auto poles_below = [&](double x) {
      int low = 0, high = found.reaching[half];
      while (low < high) {
        const int middle = (low + high) / 2;
        const bool is_below = args.poles[node.lo + args.members[half][node.lo + middle]] < x;
        (is_below ? low : high) = middle + is_below;
      }
      return low;
    };
    group.near[half].first = poles_below(group.centre - 2 * group.radius);
    group.near[half].count = poles_below(group.centre + 2 * group.radius) - group.near[half].first;
  }
  args.groups[index] = group;
}

// The factor for one half, with the grid's y over the groups from that of the root args.first. A
// thread takes one pole and one group.
template <class R>
DEVICE void form_far_field(const cueig_far_args &args) {
  const cueig_merge_args &merge = args.merge;
  const cueig_node node = node_at(merge.level, merge.first);
  const int slot = blockIdx.x * THREADS + threadIdx.x;
  if (slot >= merge.deflations[node.index].reaching[args.half]) return;
  const cueig_group &group = merge.groups[(merge.first - node.lo) / merge.group_roots + blockIdx.y];
  const cueig_slots near = group.near[args.half];
  const int p = node.lo + merge.members[args.half][node.lo + slot];

  double term = 0, q = 0;
  if (slot < near.first || slot >= near.first + near.count) {
    const double y = (merge.poles[p] - group.centre) / group.radius;
    const double r = copysign(sqrt(y * y - 1), y);
    term = 2 * merge.weights[p] / r;
    q = 1 / (y + r);
  }
  R *row = static_cast<R *>(args.factor) + slot + blockIdx.y * merge.terms * merge.ld;
  for (int k = 0; k < merge.terms; k++, term *= q) row[k * merge.ld] = k ? term : term / 2;
}

REAL_KERNELS(form_far_field, cueig_far_args, THREADS)
