// Writes a factor of a single-precision product as a real matrix of float16, with three times the
// inner dimension: [low high high] on the left and [high; low; high] on the right. One product of
// those is then the whole, with the small terms first. A thread takes two rows of a few columns.
#include "kernels/common/args.h"
#include "kernels/common/split.cuh"

// Rows i and i + 1 of column j of the real matrix, or zeros past its end.
DEVICE float2 entries(const cueig_split_args &args, int i, int j) {
  if (i >= args.rows || j >= args.cols) return {};
  const float *from = static_cast<const float *>(args.from);
  const bool has_next = i + 1 < args.rows;
  switch (args.form) {
    case CUEIG_SPLIT_TURNED:
      from += i + j / 2 * args.from_ld;
      return j % 2 ? float2{-from[1], from[0]} : float2{from[0], from[1]};
    case CUEIG_SPLIT_PLANAR: {
      from += 2 * i + j % 2 + j / 2 * args.from_ld;
      const float sign = j % 2 ? -1 : 1;
      return {sign * from[0], has_next ? sign * from[2] : 0};
    }
    default:
      from += i + j * args.from_ld;
      return {from[0], has_next ? from[1] : 0};
  }
}

KERNEL(split_matrix, cueig_split_args, CUEIG_SPLIT_THREADS) {
  constexpr int COLUMNS = CUEIG_SPLIT_COLUMNS;
  const int i = 2 * (blockIdx.y * CUEIG_SPLIT_THREADS + threadIdx.x), first = blockIdx.x * COLUMNS;
  if (i >= args.padded_rows) return;
  float2 x[COLUMNS];
#pragma unroll
  for (int j = 0; j < COLUMNS; j++) x[j] = entries(args, i, first + j);
#pragma unroll
  for (int j = 0; j < COLUMNS; j++) {
    const Split parts = split(args.scale * x[j].x, args.scale * x[j].y);
    Halves *to = static_cast<Halves *>(args.to) + (i + (first + j) * args.to_ld) / 2;
#pragma unroll
    for (int copy = 0; copy < 3; copy++)
      to[copy * args.to_step / 2] = copy == args.low_copy ? parts.low : parts.high;
  }
}
