// Divide and conquer, up to a merge's secular equation: sorting and deflation.
#include "kernels/dense/two_stage/merge.cuh"

// Finds a value's place in its merge by counting those below it.
template <class R>
DEVICE void sort_values(const cueig_merge_args &all) {
  const cueig_merge_args args = own_part<R>(all);
  const Lanes lanes(args.lanes);
  const int p = lanes.position;
  if (p >= args.t.n) return;
  const cueig_node node = node_at(args.level, p);
  // In this order even NaN has a place of its own, so a breakdown cannot lead to a wild index.
  const auto key = [&](int i) {
    const long long bits = __double_as_longlong(args.values[i]);
    return bits < 0 ? bits ^ INT64_MAX : bits;
  };
  const long long own = key(p);
  int below = 0;
#pragma unroll 4
  for (int i = node.lo + lanes.rank; i < node.hi; i += lanes.count)
    below += i < p ? key(i) <= own : key(i) < own;
  const int place = node.lo + lanes.sum(below);
  if (lanes.rank > 0) return;
  args.sorted[place] = args.values[p];
  args.sorted_column[place] = p;
  args.sorted_z[place] =
      static_cast<R *>(args.q)[(p < node.mid ? node.mid - 1 : node.mid) + p * args.ld];
}

REAL_KERNELS(sort_values, cueig_merge_args, THREADS)

// Which children's rows a vector reaches.
enum Reach { UPPER = 1, LOWER = 2, BOTH = 3 };

struct Pole {
  double d, z;
  int column, reach;
};

DEVICE Pole pole_from_lane(const Pole &pole, int lane) {
  return {from_lane(pole.d, lane), from_lane(pole.z, lane), from_lane(pole.column, lane),
          from_lane(pole.reach, lane)};
}

// A pair is already an eigenpair if its z is negligible, or can be made so by a rotation with the
// pair before, of nearly the same value. A warp takes one merge, 32 poles at a time. A rotation
// changes the test of the next pole, so the lanes settle everything up to one, and then look again.
DEVICE void deflate_merge(const cueig_merge_args &args) {
  const cueig_node node = cueig_node_of(args.level, blockIdx.x);
  const double rho = coupling(args, node), tolerance = 2 * args.t.ulp * *args.t.norm;
  const int lane = lane_index();
  const unsigned lanes_below = (1u << lane) - 1;
  cueig_deflation found = {};
  int end = node.hi;

  // The whole warp calls these, and the chosen lanes' poles are taken in order.
  const auto keep = [&](bool chosen, const Pole &pole) {
    const unsigned all = __ballot_sync(ALL_LANES, chosen);
    const int at = node.lo + found.kept + __popc(all & lanes_below);
    found.kept += __popc(all);
#pragma unroll
    for (int half = 0; half < 2; half++) {
      const bool reaches = chosen && (pole.reach >> half & 1);
      const unsigned alike = __ballot_sync(ALL_LANES, reaches);
      const int slot = found.reaching[half] + __popc(alike & lanes_below);
      found.reaching[half] += __popc(alike);
      if (chosen) args.slots[half][at] = reaches ? slot : -1;
      if (reaches) args.members[half][node.lo + slot] = at - node.lo;
    }
    if (!chosen) return;
    args.poles[at] = pole.d;
    args.z[at] = pole.z;
    args.column[at] = pole.column;
  };
  const auto drop = [&](bool chosen, const Pole &pole) {
    const unsigned all = __ballot_sync(ALL_LANES, chosen);
    end -= __popc(all);
    if (!chosen) return;
    const int at = end + __popc(all & lanes_below);
    args.values[at] = pole.d;
    args.column[at] = pole.column;
    args.slots[0][at] = args.slots[1][at] = at - node.lo;
  };

  Pole last = {};  // neither kept nor dropped yet; there is none while its reach is 0
  for (int start = node.lo; start < node.hi; start += WARP) {
    const int i = min(start + lane, node.hi - 1), column = args.sorted_column[i];
    Pole own = {args.sorted[i], args.sorted_z[i], column, column < node.mid ? UPPER : LOWER};
    const bool exists = start + lane < node.hi;
    const bool matters = rho * fabs(own.z) > tolerance;
    drop(exists && !matters, own);

    for (unsigned rest = __ballot_sync(ALL_LANES, exists && matters); rest;) {
      Pole before = pole_from_lane(own, WARP - 1 - __clz((rest & lanes_below) | 1));
      if (!(rest & lanes_below)) before = last;
      const bool has_pair = (rest >> lane & 1) && before.reach;
      const double gap = own.d - before.d, square = abs2(before.z) + abs2(own.z);
      const bool is_close = has_pair && fabs(gap * before.z * own.z) <= tolerance * square;
      const unsigned close = __ballot_sync(ALL_LANES, is_close);
      const int stop = close ? __ffs(close) - 1 : WARP - 1 - __clz(rest);
      keep(has_pair && !is_close && lane <= stop, before);
      if (close) {
        if (lane == stop) {
          const double length = sqrt(square), c = own.z / length, s = before.z / length;
          args.rotations[node.lo + found.rotations] = {before.column, column, c, s};
          before.d += gap * s * s;
          own = {own.d - gap * s * s, length, column, own.reach | before.reach};
        }
        found.rotations++;
        drop(lane == stop, before);
      }
      last = pole_from_lane(own, stop);
      rest &= ~1u << stop;
    }
  }
  keep(lane == 0 && last.reach, last);
  if (lane == 0) args.deflations[node.index] = found;
}

KERNEL(deflate, cueig_merge_args, WARP) { deflate_merge(own_part(args)); }
