// y = scale (H - shift) x + keep y + feed r, for the two forms of product.h. No matrix is stored,
// so the time is that of moving x: once for each term that reaches outside the block's own rows.
#include "kernels/common/kernel.cuh"
#include "kernels/operator/product.h"

template <class R>
struct alignas(CUEIG_PACKET_BYTES) Packet {
  enum { LANES = CUEIG_PACKET_BYTES / sizeof(R) };
  R lane[LANES];
};

// Moves lane l ^ mask to lane l. Every index is a constant, so that the lanes stay in registers.
template <class R, int COUNT>
DEVICE void flip_lanes(Packet<R> (&packets)[COUNT], unsigned mask) {
#pragma unroll
  for (int bit = 1; bit < Packet<R>::LANES; bit *= 2) {
    if (!(mask & bit)) continue;
#pragma unroll
    for (int p = 0; p < COUNT; p++) {
      const Packet<R> before = packets[p];
#pragma unroll
      for (int l = 0; l < Packet<R>::LANES; l++) packets[p].lane[l] = before.lane[l ^ bit];
    }
  }
}

template <class R>
DEVICE R signed_by(unsigned bits, R x) {
  return __popc(bits) & 1 ? -x : x;
}

template <class R>
DEVICE R weight_at(unsigned row, const cueig_string &string) {
  if constexpr (std::is_same_v<R, float>) {
    return signed_by(row & string.signs, string.single);
  } else {
    return signed_by(row & string.signs, string.weight);
  }
}

// A block owns a tile of consecutive rows, and keeps that part of x in shared memory. A thread owns
// every THREADS-th packet of it.
template <class R>
DEVICE void flips(const cueig_product_args &args) {
  using P = Packet<R>;
  constexpr unsigned THREADS = CUEIG_FLIP_THREADS, PACKETS = CUEIG_FLIP_PACKETS, LANES = P::LANES;
  constexpr unsigned TILE = THREADS * PACKETS;
  constexpr unsigned OWN_BITS = (PACKETS - 1) * THREADS * LANES | (LANES - 1);
  __shared__ P tile[TILE];
  const P *x = static_cast<const P *>(args.step.x);
  const unsigned first = blockIdx.x * TILE + threadIdx.x, row = first * LANES;

  P sums[PACKETS];
  const R shift = static_cast<R>(args.step.shift);
#pragma unroll
  for (unsigned p = 0; p < PACKETS; p++) {
    const P own = x[first + p * THREADS];
    const P diagonal = static_cast<const P *>(args.diagonal)[first + p * THREADS];
    tile[threadIdx.x + p * THREADS] = own;
#pragma unroll
    for (unsigned l = 0; l < LANES; l++) sums[p].lane[l] = (diagonal.lane[l] - shift) * own.lane[l];
  }
  __syncthreads();

  for (int f = 0; f < static_cast<int>(args.flip_count); f++) {
    const cueig_flip flip = args.flips[f];
    const cueig_string *strings = args.strings + flip.first;
    // Most flips weigh all of a thread's rows alike. Where they cancel, as XX and YY do in half of
    // the rows, x is not read.
    const bool is_uniform = !(flip.signs & OWN_BITS);
    R weight = 0;
    if (is_uniform) {
#pragma unroll 1
      for (int s = 0; s < flip.count; s++) weight += weight_at<R>(row, strings[s]);
      if (weight == 0) continue;
    }

    P taken[PACKETS];
    const unsigned across = flip.mask / LANES;
    if (across < TILE) {
#pragma unroll
      for (unsigned p = 0; p < PACKETS; p++) taken[p] = tile[(threadIdx.x + p * THREADS) ^ across];
    } else {
#pragma unroll
      for (unsigned p = 0; p < PACKETS; p++) taken[p] = x[(first + p * THREADS) ^ across];
    }
    flip_lanes(taken, flip.mask);

    if (is_uniform) {
#pragma unroll
      for (unsigned p = 0; p < PACKETS; p++) {
#pragma unroll
        for (unsigned l = 0; l < LANES; l++) sums[p].lane[l] += weight * taken[p].lane[l];
      }
      continue;
    }
#pragma unroll 1
    for (int s = 0; s < flip.count; s++) {
      const cueig_string string = strings[s];
#pragma unroll
      for (unsigned p = 0; p < PACKETS; p++) {
        weight = weight_at<R>(row + p * THREADS * LANES, string);
#pragma unroll
        for (unsigned l = 0; l < LANES; l++)
          sums[p].lane[l] += signed_by(l & string.signs, weight) * taken[p].lane[l];
      }
    }
  }

  // All the loads come before the first store, which might otherwise have to wait for each.
  P *y = static_cast<P *>(args.step.y);
  const R scale = static_cast<R>(args.step.scale), keep = static_cast<R>(args.step.keep),
          feed = static_cast<R>(args.step.feed);
#pragma unroll
  for (unsigned p = 0; p < PACKETS; p++) {
    P old = {}, fed = {};
    if (keep != 0) old = y[first + p * THREADS];
    if (feed != 0) fed = static_cast<const P *>(args.step.r)[first + p * THREADS];
#pragma unroll
    for (unsigned l = 0; l < LANES; l++)
      sums[p].lane[l] = scale * sums[p].lane[l] + keep * old.lane[l] + feed * fed.lane[l];
  }
#pragma unroll
  for (unsigned p = 0; p < PACKETS; p++) y[first + p * THREADS] = sums[p];
}

// A thread owns one row. The tables are small enough for the caches.
template <class R>
DEVICE void bands(const cueig_product_args &args) {
  const int64_t i = int64_t{blockIdx.x} * CUEIG_BAND_THREADS + threadIdx.x;
  if (i >= args.length) return;
  const cueig_recurrence &step = args.step;
  const R *x = static_cast<const R *>(step.x) + i, *tables = static_cast<const R *>(args.tables);
  const R *high = tables + i / args.period, *low = tables + i % args.period;
  R sum = (static_cast<const R *>(args.diagonal)[i] - static_cast<R>(step.shift)) * *x;
#pragma unroll 4
  for (int b = 0; b < static_cast<int>(args.band_count); b++) {
    const cueig_band &band = args.bands[b];
    const R weight = high[band.high] * (band.low < 0 ? 1 : low[band.low]);
    sum += weight * x[weight != 0 ? band.offset : 0];
  }
  R *y = static_cast<R *>(step.y) + i;
  const R keep = static_cast<R>(step.keep), feed = static_cast<R>(step.feed);
  sum *= static_cast<R>(step.scale);
  if (keep != 0) sum += keep * *y;
  if (feed != 0) sum += feed * static_cast<const R *>(step.r)[i];
  *y = sum;
}

KERNEL(flips_float32, cueig_product_args, CUEIG_FLIP_THREADS, 2) { flips<float>(args); }
KERNEL(flips_float64, cueig_product_args, CUEIG_FLIP_THREADS, 2) { flips<double>(args); }
KERNEL(bands_float32, cueig_product_args, CUEIG_BAND_THREADS) { bands<float>(args); }
KERNEL(bands_float64, cueig_product_args, CUEIG_BAND_THREADS) { bands<double>(args); }
