// Divide and conquer: a merge's vectors. deflate.cu says which take part, and secular.cu how.
#include "kernels/dense/two_stage/merge.cuh"

// Applies deflation's rotations to Q. A thread owns a row.
template <class R>
DEVICE void rotate(const cueig_merge_args &args) {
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

// A warp copies each half of one column of Q to its slot.
template <class R>
DEVICE void gather_columns(const cueig_merge_args &args) {
  const int p = warp_position();
  if (p >= args.t.n) return;
  const cueig_node node = node_at(args.level, p);
  const R *__restrict__ from = static_cast<R *>(args.q) + args.column[p] * args.ld;
  R *__restrict__ to = static_cast<R *>(args.gathered) + node.lo * args.ld;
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

// The new Q of every merge in a level, where they are too many and too small for cuBLAS. Block
// (x, y, z) makes tile (y, z) of merge x, and a thread four entries of one row.
template <class R>
DEVICE void multiply_small(const cueig_merge_args &args) {
  constexpr int TILE = CUEIG_PRODUCT_TILE, EACH = TILE * TILE / THREADS;
  __shared__ R left[TILE][TILE], right[TILE][TILE];
  const cueig_node node = cueig_node_of(args.level, blockIdx.x);
  const int size = node.hi - node.lo, kept = args.deflations[node.index].kept, lane = lane_index();
  const int top = blockIdx.y * TILE, first = blockIdx.z * TILE, own = warp_index() * EACH;
  if (top >= size || first >= size) return;
  const int64_t row = node.lo * (args.ld + 1) + top + lane;
  const bool has_row = top + lane < size;
  const R *gathered = static_cast<R *>(args.gathered);
  const R *secular = static_cast<R *>(args.secular) + node.lo * args.secular_ld;

  R sums[EACH] = {};
  for (int start = 0; start < kept && first < kept; start += TILE) {
    __syncthreads();
#pragma unroll
    for (int c = own; c < own + EACH; c++) {
      left[c][lane] = has_row && start + c < kept ? gathered[row + (start + c) * args.ld] : 0;
      right[c][lane] = start + lane < kept && first + c < kept
                           ? secular[start + lane + (first + c) * args.secular_ld]
                           : 0;
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; k++) {
#pragma unroll
      for (int e = 0; e < EACH; e++) sums[e] = mad(left[k][lane], right[own + e][k], sums[e]);
    }
  }
#pragma unroll
  for (int e = 0; e < EACH; e++) {
    const int j = first + own + e;
    if (has_row && j < size)
      static_cast<R *>(args.q)[row + j * args.ld] =
          j < kept ? sums[e] : gathered[row + j * args.ld];
  }
}

REAL_KERNELS(multiply_small, cueig_merge_args, THREADS)
