// Divide and conquer: a merge's vectors. deflate.cu says which take part, and secular.cu how.
#include "kernels/common/reciprocal.cuh"
#include "kernels/common/tile_product.cuh"
#include "kernels/dense/two_stage/merge.cuh"

// Applies deflation's rotations to Q. A thread owns a row.
template <class R>
DEVICE void rotate(const cueig_merge_args &all) {
  const cueig_merge_args args = own_part<R>(all);
  R *q = static_cast<R *>(args.q);
  const int i = blockIdx.x * THREADS + threadIdx.x;
  if (i >= args.t.n) return;
  const cueig_node node = node_at(args.level, i);
  const int count = args.deflations[node.index].rotations;
  // A rotation's kept column is one that no earlier rotation has touched, so it can be read early.
  constexpr int AHEAD = 8;
  int held = -1;
  R carried = 0;
  for (int start = 0; start < count; start += AHEAD) {
    cueig_rotation batch[AHEAD];
    R fresh[AHEAD];
#pragma unroll
    for (int b = 0; b < AHEAD; b++) {
      batch[b] = args.rotations[node.lo + min(start + b, count - 1)];
      fresh[b] = q[i + batch[b].kept * args.ld];
    }
#pragma unroll
    for (int b = 0; b < AHEAD; b++) {
      if (start + b >= count) break;
      const cueig_rotation &r = batch[b];
      R &dropped = q[i + r.dropped * args.ld];
      const R x = r.dropped == held ? carried : dropped, c = r.c, s = r.s;
      dropped = c * x - s * fresh[b];
      q[i + r.kept * args.ld] = carried = s * x + c * fresh[b];
      held = r.kept;
    }
  }
}

REAL_KERNELS(rotate, cueig_merge_args, THREADS)

// For a large merge: a warp copies each half of one column of Q to its slot.
template <class R>
DEVICE void gather_columns(const cueig_merge_args &args) {
  const int p = Lanes(WARP).position;
  if (p >= args.t.n) return;
  const cueig_node node = node_at(args.level, p);
  const R *__restrict__ from = static_cast<R *>(args.q) + args.column[p] * args.ld;
  R *__restrict__ to = static_cast<R *>(args.spare) + node.lo * args.ld;
  const int slots[] = {args.slots[0][p], args.slots[1][p]}, ends[] = {node.lo, node.mid, node.hi};
#pragma unroll
  for (int half = 0; half < 2; half++) {
    if (slots[half] < 0) continue;
#pragma unroll 8
    for (int i = ends[half] + lane_index(); i < ends[half + 1]; i += WARP)
      to[i + slots[half] * args.ld] = from[i];
  }
}

REAL_KERNELS(gather_columns, cueig_merge_args, THREADS)

// One of the two columns of the new Q in which a lane has entries.
struct Root {
  int index;  // in its merge, or -1
  bool is_kept;
  double origin, offset;

  DEVICE Root(const cueig_merge_args &args, const cueig_node &node, int index)
      : index(index),
        is_kept(index >= 0 && index < args.deflations[node.index].kept),
        origin(is_kept ? args.origins[node.lo + index] : 8 * *args.t.norm),
        offset(is_kept ? args.offsets[node.lo + index] : 0) {}
};

// A kept pair of one child. Past the last, it has no weight.
struct Slot {
  double pole, weight;
  int column;

  DEVICE Slot from(int lane) const {
    return {from_lane(pole, lane), from_lane(weight, lane), from_lane(column, lane)};
  }
};

// A warp's tile of the new Q, in one half of a merge. It is made transposed, so that each lane can
// work out its share of the secular equation's vectors as the tensor cores' left operand.
template <class R>
struct MergeTile {
  enum { RUNS = CUEIG_MERGE_ROWS / 16 };
  const cueig_merge_args &args;
  const cueig_node node;
  const int half, top, rows;
  const Root roots[2];
  TileProduct<R> sums[RUNS][2];  // for the even and the odd rows of a run of 16

  DEVICE void multiply() {
    const int count = args.deflations[node.index].reaching[half];
    const int *members = (half ? args.members[1] : args.members[0]) + node.lo;
    double scales[2];
    for (int h = 0; h < 2; h++)
      scales[h] = roots[h].is_kept ? args.scales[node.lo + roots[h].index] : 0;
    const auto fetch = [&](int slot) {
      const int p = node.lo + members[min(slot, count - 1)];
      return Slot{args.poles[p], slot < count ? args.weights[p] : 0, args.column[p]};
    };
    if (count == 0) return;
    Slot ahead = fetch(lane_index());
    for (int start = 0; start < count; start += WARP) {
      const Slot own = ahead;
      ahead = fetch(start + WARP + lane_index());
#pragma unroll 2
      for (int k = 0; k < min(WARP, count - start); k += 8) {
        const int lane = k + TileProduct<R>::col(0);
        add({own.from(lane), own.from(lane + 1)}, scales);
      }
    }
  }

  DEVICE void add(const Slot (&slots)[2], const double (&scales)[2]) {
    const R *q = static_cast<const R *>(args.q) + top + lane_index() / 4 * 2;
    Two<R> old[RUNS][2];
#pragma unroll
    for (int at = 0; at < 2 * RUNS; at++) {
      const int run = at / 2, k = at % 2;
      if (16 * run >= rows) break;
      old[run][k] =
          __ldg(reinterpret_cast<const Two<R> *>(q + 16 * run + slots[k].column * args.ld));
    }
    R secular[4];
#pragma unroll
    for (int e = 0; e < 4; e++) {
      const Root &root = roots[e / 2];
      const double distance = (slots[e % 2].pole - root.origin) - root.offset;
      secular[e] = slots[e % 2].weight * scales[e / 2] * reciprocal(distance);
    }
#pragma unroll
    for (int run = 0; run < RUNS; run++) {
      if (16 * run >= rows) break;
      sums[run][0].add(secular, {old[run][0].x, old[run][1].x});
      sums[run][1].add(secular, {old[run][0].y, old[run][1].y});
    }
  }

  // A deflated vector is copied.
  DEVICE void store() const {
    const int first_row = top + lane_index() % 4 * 4;
#pragma unroll
    for (int h = 0; h < 2; h++) {
      if (roots[h].index < 0) continue;
      const int p = node.lo + roots[h].index;
      const R *from = static_cast<const R *>(args.q) + first_row + args.column[p] * args.ld;
      R *to = static_cast<R *>(args.spare) + first_row + p * args.ld;
#pragma unroll
      for (int at = 0; at < 2 * RUNS; at++) {
        const int run = at / 2, e = 2 * h + at % 2, i = 16 * run + at % 2 * 2;
        if (16 * run >= rows) break;
        *reinterpret_cast<Two<R> *>(to + i) =
            roots[h].is_kept ? Two<R>{sums[run][0][e], sums[run][1][e]}
                             : __ldg(reinterpret_cast<const Two<R> *>(from + i));
      }
    }
  }
};

// Writes the new Q of every merge in a level to `spare`, where they are too many or too small for
// cuBLAS. The grid's y counts the halves of the merges, and the warps along its x their tiles.
template <class R>
DEVICE void multiply_merges(const cueig_multiply_args &work) {
  const cueig_merge_args args = own_part<R>(work.merge);
  const cueig_node node = cueig_node_of(args.level, blockIdx.y / 2);
  const int half = blockIdx.y % 2, tile = blockIdx.x * (CUEIG_MERGE_THREADS / WARP) + warp_index();
  const int top = (half ? node.mid : node.lo) + tile / work.root_tiles * CUEIG_MERGE_ROWS;
  const int rows = (half ? node.hi : node.mid) - top;
  const int first = tile % work.root_tiles * CUEIG_MERGE_ROOTS;
  const int columns = work.count ? work.count : node.hi - node.lo;
  if (rows <= 0 || first >= columns) return;
  const auto root = [&](int j) {
    j += first + lane_index() / 4;
    return Root(args, node,
                j >= columns ? -1
                : work.count ? args.sorted_column[work.first + j]
                             : j);
  };
  MergeTile<R> product = {args, node, half, top, rows, {root(0), root(8)}};
  if (__any_sync(ALL_LANES, product.roots[0].is_kept || product.roots[1].is_kept))
    product.multiply();
  product.store();
}

REAL_KERNELS(multiply_merges, cueig_multiply_args, CUEIG_MERGE_THREADS, 3)
