// y = scale (H - shift) x + keep y + feed r, for the forms of product.h. Flips and bands store no
// matrix, so their time is that of moving x: once for each term that reaches outside the block's
// own rows.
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

// For what is used once in a step: it leaves the cache first, and x stays there longer.
template <class T>
DEVICE T stream_in(const void *array, int64_t i) {
  using Bits =
      std::conditional_t<sizeof(T) == 4, float, std::conditional_t<sizeof(T) == 8, double, int4>>;
  return with_bits_of<T>(__ldcs(static_cast<const Bits *>(array) + i));
}

template <class R>
DEVICE void stream_out(void *array, unsigned i, const Packet<R> &packet) {
  __stcs(static_cast<int4 *>(array) + i, with_bits_of<int4>(packet));
}

// A thread's rows: every THREADS-th packet of its block's tile.
template <class R>
struct Rows {
  enum : unsigned {
    THREADS = CUEIG_FLIP_THREADS,
    PACKETS = CUEIG_FLIP_PACKETS,
    LANES = Packet<R>::LANES,
    TILE = THREADS * PACKETS,
    OWN_BITS = (PACKETS - 1) * THREADS * LANES | (LANES - 1),  // in which their indices differ
  };
  Packet<R> packets[PACKETS];

  // Takes the packets whose indices differ from the thread's own, `first` on, in the bits `across`.
  DEVICE void take(const Packet<R> *x, unsigned first, unsigned across) {
#pragma unroll
    for (unsigned p = 0; p < PACKETS; p++) packets[p] = x[first ^ across ^ p * THREADS];
  }

  DEVICE void add(R weight, const Rows &x) {
#pragma unroll
    for (unsigned p = 0; p < PACKETS; p++) {
#pragma unroll
      for (unsigned l = 0; l < LANES; l++) packets[p].lane[l] += weight * x.packets[p].lane[l];
    }
  }

  // The same with a weight for each row, from `row` on.
  DEVICE void add(unsigned row, const cueig_string &string, const Rows &x) {
#pragma unroll
    for (unsigned p = 0; p < PACKETS; p++) {
      const R weight = weight_at<R>(row + p * THREADS * LANES, string);
#pragma unroll
      for (unsigned l = 0; l < LANES; l++)
        packets[p].lane[l] += signed_by(l & string.signs, weight) * x.packets[p].lane[l];
    }
  }
};

// Adds a flip, whose columns are in `x`: the tile, or the whole vector.
template <class R>
DEVICE void add_flip(Rows<R> &sums, unsigned row, const cueig_flip &flip,
                     const cueig_string *strings, const Packet<R> *x, unsigned first) {
  Rows<R> taken;
  if (flip.signs & Rows<R>::OWN_BITS || flip.mask % Rows<R>::LANES) {
    taken.take(x, first, flip.mask / Rows<R>::LANES);
    flip_lanes(taken.packets, flip.mask);
#pragma unroll 1
    for (int s = flip.first; s < flip.first + flip.count; s++) sums.add(row, strings[s], taken);
    return;
  }
  // Most flips move whole packets, and weigh all of a thread's rows alike. Where their strings
  // cancel, as XX and YY do in half of the rows, x is not read.
  R weight = weight_at<R>(row, strings[flip.first]);
#pragma unroll 1
  for (int s = 1; s < flip.count; s++) weight += weight_at<R>(row, strings[flip.first + s]);
  if (weight == 0) return;
  taken.take(x, first, flip.mask / Rows<R>::LANES);
  sums.add(weight, taken);
}

// A block owns a tile of consecutive rows, and keeps that part of x in shared memory.
template <class R>
DEVICE void flips(const cueig_product_args &args) {
  using Own = Rows<R>;
  constexpr unsigned THREADS = Own::THREADS, PACKETS = Own::PACKETS, LANES = Own::LANES;
  __shared__ Packet<R> tile[Own::TILE];
  const cueig_recurrence &step = args.step;
  const Packet<R> *x = static_cast<const Packet<R> *>(step.x);
  const unsigned first = blockIdx.x * Own::TILE + threadIdx.x, row = first * LANES;

  Own sums;
  const R shift = static_cast<R>(step.shift);
#pragma unroll
  for (unsigned p = 0; p < PACKETS; p++) {
    const Packet<R> own = x[first + p * THREADS];
    const Packet<R> diagonal = stream_in<Packet<R>>(args.diagonal, first + p * THREADS);
    tile[threadIdx.x + p * THREADS] = own;
#pragma unroll
    for (unsigned l = 0; l < LANES; l++)
      sums.packets[p].lane[l] = (diagonal.lane[l] - shift) * own.lane[l];
  }
  __syncthreads();

  // The masks ascend, so those within the tile come first.
  const int count = static_cast<int>(args.flip_count);
  int f = 0;
  for (; f < count; f++) {
    const cueig_flip flip = args.flips[f];
    if (flip.mask >= Own::TILE * LANES) break;
    add_flip(sums, row, flip, args.strings, tile, threadIdx.x);
  }
  for (; f < count; f++) add_flip(sums, row, cueig_flip{args.flips[f]}, args.strings, x, first);

  // All the loads come before the first store, which might otherwise have to wait for each.
  const R scale = static_cast<R>(step.scale), keep = static_cast<R>(step.keep),
          feed = static_cast<R>(step.feed);
#pragma unroll
  for (unsigned p = 0; p < PACKETS; p++) {
    Packet<R> old = {}, fed = {}, &sum = sums.packets[p];
    if (keep != 0) old = stream_in<Packet<R>>(step.y, first + p * THREADS);
    if (feed != 0) fed = stream_in<Packet<R>>(step.r, first + p * THREADS);
#pragma unroll
    for (unsigned l = 0; l < LANES; l++)
      sum.lane[l] = scale * sum.lane[l] + keep * old.lane[l] + feed * fed.lane[l];
  }
#pragma unroll
  for (unsigned p = 0; p < PACKETS; p++) stream_out(step.y, first + p * THREADS, sums.packets[p]);
}

// Ends the step in row i, where (H - shift) x is `sum`.
template <class T>
DEVICE void finish_row(const cueig_recurrence &step, int64_t i, T sum) {
  using R = Real<T>;
  T *y = static_cast<T *>(step.y) + i;
  const R keep = static_cast<R>(step.keep), feed = static_cast<R>(step.feed);
  sum = static_cast<R>(step.scale) * sum;
  if (keep != 0) sum = sum + keep * *y;
  if (feed != 0) sum = sum + feed * static_cast<const T *>(step.r)[i];
  *y = sum;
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
  finish_row(step, i, sum);
}

// A block owns a parcel. Its threads multiply the entries in the order in which they lie, whatever
// the rows' lengths, and then form a team to add up each row. A long row wraps round the products.
template <class T>
DEVICE void rows(const cueig_product_args &args) {
  constexpr int THREADS = CUEIG_ROW_THREADS, ENTRIES = CUEIG_PARCEL_ENTRIES,
                EACH = ENTRIES / THREADS;
  __shared__ T products[ENTRIES];
  const cueig_parcel parcel = args.parcels[blockIdx.x];
  const T *x = static_cast<const T *>(args.step.x);
  int team = WARP;
  while (team * parcel.rows > THREADS) team /= 2;
  const int index = threadIdx.x / team, member = threadIdx.x % team;
  const int64_t row = parcel.row + index, end = parcel.entry + parcel.entries;
  const bool has_row = index < parcel.rows;
  const int from = has_row && index > 0 ? args.ends[row - 1] : 0, to = has_row ? args.ends[row] : 0;

  // Past the end the last entry is read again, so that no load waits for a branch.
  T sums[EACH] = {};
  for (int64_t at = parcel.entry + threadIdx.x; at < end; at += ENTRIES) {
#pragma unroll
    for (int e = 0; e < EACH; e++) {
      const int64_t own = at + e * THREADS, read = min(own, end - 1);
      const T entry = stream_in<T>(args.entries, read),
              element = x[stream_in<uint32_t>(args.cols, read)];
      sums[e] = mad(own == read ? entry : T{}, element, sums[e]);
    }
  }
#pragma unroll
  for (int e = 0; e < EACH; e++) products[threadIdx.x + e * THREADS] = sums[e];
  __syncthreads();

  T sum = {};
#pragma unroll 4
  for (int e = from + member; e < to; e += team) sum = sum + products[e];
  for (int mask = team / 2; mask; mask /= 2) sum = sum + from_partner(sum, mask);
  if (!has_row || member > 0) return;
  Real<T> own = -args.step.shift;
  if (args.diagonal) own += static_cast<const Real<T> *>(args.diagonal)[row * PARTS<T>];
  finish_row(args.step, row, sum + own * x[row]);
}

REAL_KERNELS(flips, cueig_product_args, CUEIG_FLIP_THREADS, 2)
REAL_KERNELS(bands, cueig_product_args, CUEIG_BAND_THREADS)
SCALAR_KERNELS(rows, cueig_product_args, CUEIG_ROW_THREADS)
