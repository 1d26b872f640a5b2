// One member of a batch: reading and checking its entries, and writing its pairs.
#pragma once

#include "kernels/batch/args.h"
#include "kernels/common/kernel.cuh"

// SIZE consecutive threads that share a member: part of a warp, or a whole block. All the block's
// threads must take part in each operation.
template <int SIZE>
struct Team {
  enum : int { BLOCK_THREADS = SIZE < WARP ? WARP : SIZE, PER_BLOCK = BLOCK_THREADS / SIZE };

  static DEVICE int rank() { return threadIdx.x % SIZE; }
  static DEVICE int within_block() { return threadIdx.x / SIZE; }

  // A team past the end of the piece repeats the last member, so that it can keep in step.
  static DEVICE int member(const cueig_members &batch) {
    return min(int(blockIdx.x) * PER_BLOCK + within_block(), batch.count - 1);
  }

  // The team's own part of the dynamic shared memory.
  template <class T>
  static DEVICE T *memory(int bytes_each) {
    DYNAMIC_SHARED(shared);
    return reinterpret_cast<T *>(shared + CUEIG_TEAM_BYTES + within_block() * bytes_each);
  }

  // Whether any team of the block says yes. A team's threads must agree.
  static DEVICE bool any(bool vote) { return SIZE < WARP ? __any_sync(ALL_LANES, vote) : vote; }

  static DEVICE void sync() {
    if constexpr (SIZE <= WARP) {
      __syncwarp();
    } else {
      __syncthreads();
    }
  }

  // Two reductions in a row need a sync between them.
  template <class T, class Combine>
  static DEVICE T reduce(T x, Combine combine) {
    if constexpr (SIZE <= WARP) {
      return warp_reduce<SIZE>(x, combine);
    } else {
      static_assert(SIZE / WARP * sizeof(T) <= CUEIG_TEAM_BYTES);
      DYNAMIC_SHARED(shared);
      T *parts = reinterpret_cast<T *>(shared);
      x = warp_reduce(x, combine);
      if (lane_index() == 0) parts[warp_index()] = x;
      __syncthreads();
      return warp_reduce<SIZE / WARP>(parts[lane_index() % (SIZE / WARP)], combine);
    }
  }

  template <class T>
  static DEVICE T sum(T x) {
    return reduce(x, [](T a, T b) { return a + b; });
  }

  template <class T>
  static DEVICE T largest(T x) {
    if constexpr (SIZE > WARP) __syncthreads();
    return reduce(x, [](T a, T b) { return a > b ? a : b; });
  }
};

// Where row i starts in a lower triangle that is packed by rows. Triangular numbers run through
// every residue of a power of two, so lanes that read down a column meet no bank conflict.
DEVICE int packed(int i) { return i * (i + 1) / 2; }

// The order of eigenvalues x and y, found in places i and j.
template <class R>
DEVICE bool precedes(R x, int i, R y, int j) {
  return i < j ? x <= y : x < y;
}

// A real's upper 32 bits, and back.
DEVICE int upper_bits(float x) { return with_bits_of<int>(x); }
DEVICE int upper_bits(double x) { return __double2hiint(x); }

template <class R>
DEVICE R with_upper_bits(int bits) {
  return is_single<R> ? R(with_bits_of<float>(bits)) : R(__hiloint2double(bits, 0));
}

template <class T>
constexpr int INFINITE_BITS = is_single<T> ? 0x7f800000 : 0x7ff00000;

// Those of the larger part's magnitude, which order as the magnitudes do.
template <class T>
DEVICE int magnitude_bits(T x) {
  return max(upper_bits(real(x)) & INT32_MAX, upper_bits(imag(x)) & INT32_MAX);
}

// Divides by `unit`, a power of two near the largest entry. The largest part is then in [1, 2), or
// at the very ends of the range in [1, 4) for single precision and [2^-52, 4) for double.
template <class R>
struct Scale {
  R lift, reciprocal;  // two factors, since their product may not be finite
  double unit;

  DEVICE explicit Scale(int largest_bits) {
    constexpr int LEAST = INFINITE_BITS<R> & -INFINITE_BITS<R>, MOST = INFINITE_BITS<R> - 2 * LEAST;
    lift = is_single<R> && largest_bits < LEAST ? 0x1p24 : 1;
    const int lifted =
        is_single<R> ? upper_bits(with_upper_bits<R>(largest_bits) * lift) : largest_bits;
    const int bits = min(max(lifted & INFINITE_BITS<R>, LEAST), MOST);
    reciprocal = with_upper_bits<R>(MOST + LEAST - bits);
    unit = double{with_upper_bits<R>(bits)} * (lift == 1 ? 1 : 0x1p-24);
  }

  template <class T>
  DEVICE T operator()(T x) const {
    return x * lift * reciprocal;
  }
};

// An entry of the scaled matrix to solve, and the squares by which its source is judged.
template <class T>
struct Entry {
  T value;
  Real<T> size, mismatch;
};

template <class T>
struct Member {
  using R = Real<T>;
  const cueig_members &batch;
  int index;

  DEVICE void blame(cueig_fault fault, int place) const {
    using Bits = unsigned long long;
    atomicMax(&batch.verdict->fault,
              ~(Bits(index) << CUEIG_VERDICT_MEMBER | Bits(fault) << CUEIG_VERDICT_FAULT | place));
  }

  // One thread calls this, once.
  DEVICE void doubt() const { batch.doubted[atomicAdd(&batch.verdict->doubts, 1)] = index; }

  DEVICE bool has_both() const { return batch.has_lower && batch.has_upper; }

  // Element (i, j) of the storage, taken as column-major.
  DEVICE T element(int i, int j) const {
    const T x =
        static_cast<const T *>(batch.a)[int64_t{index} * batch.n * batch.n + (i + j * batch.n)];
    return i == j && !has_both() ? make<T>(real(x)) : x;
  }

  DEVICE bool counts(int i, int j) const {
    return i > j ? batch.has_lower : i == j || batch.has_upper;
  }

  // 0 where the element does not count.
  DEVICE T read(int i, int j) const {
    const T x = element(i, j);
    return counts(i, j) ? x : T{};
  }

  // Entry (i, j), from read(i, j) and read(j, i).
  DEVICE Entry<T> entry(T x, T mirror, bool diagonal, Scale<R> scale) const {
    x = scale(x);
    mirror = scale(conj(mirror));
    const T value = (x + mirror) * R(diagonal || has_both() ? 0.5 : 1);
    return {batch.row_major ? conj(value) : value, fmax(abs2(x), abs2(mirror)),
            has_both() ? abs2(x - mirror) : 0};
  }

  DEVICE R allowed_mismatch(R size) const { return R(batch.tolerance) * R(batch.tolerance) * size; }

  // Finds the places at fault in a member that has failed its checks, with thread `rank` of `size`.
  DEVICE void find_fault(Scale<R> scale, R allowed, int rank, int size) const {
    const int n = batch.n;
#pragma unroll 1
    for (int64_t at = rank; at < int64_t{n} * n; at += size) {
      const int place = int(at), row = place % n, col = place / n;
      const int i = batch.row_major ? col : row, j = batch.row_major ? row : col;
      const T x = read(i, j);
      if (magnitude_bits(x) >= INFINITE_BITS<T>) return blame(CUEIG_FAULT_NOT_FINITE, place);
      if (row >= col && entry(x, read(j, i), i == j, scale).mismatch > allowed) {
        blame(CUEIG_FAULT_NOT_HERMITIAN, place);
      }
    }
  }

  // Checks the entries, and calls put(i, j, x) with the lower triangle of the scaled matrix, or
  // with zeros if one is not finite. Returns the scale's unit. The second pass finds the first in
  // cache.
  template <int SIZE, class Put>
  DEVICE double admit(Put put) const {
    constexpr int ROWS = SIZE < WARP ? SIZE : WARP, COLUMNS = SIZE / ROWS;
    const int n = batch.n, rank = Team<SIZE>::rank(), top = rank % ROWS, left = rank / ROWS;
    int bits = 0;
    for (int i = top; i < n; i += ROWS) {
      // The diagonal stands in for what does not count, so that no branch holds the loads apart.
#pragma unroll 8
      for (int j = left; j < n; j += COLUMNS)
        bits = max(bits, magnitude_bits(element(counts(i, j) ? i : j, j)));
    }
    bits = Team<SIZE>::largest(bits);
    const bool finite = bits < INFINITE_BITS<T>;
    const Scale<R> scale(bits);

    R size = 0, mismatch = 0;
    for (int i = top; i < n; i += ROWS) {
#pragma unroll 4
      for (int j = left; j <= i; j += COLUMNS) {
        const Entry<T> e = entry(read(i, j), read(j, i), i == j, scale);
        size = fmax(size, e.size);
        mismatch = fmax(mismatch, e.mismatch);
        put(i, j, finite ? e.value : T{});
      }
    }
    const R allowed = allowed_mismatch(Team<SIZE>::largest(size));
    mismatch = Team<SIZE>::largest(mismatch);
    if (!finite || mismatch > allowed) find_fault(scale, allowed, rank, SIZE);
    return scale.unit;
  }

  DEVICE bool selects(int k) const { return k >= batch.first && k < batch.last; }

  // The place of selected pair k among all the piece's pairs.
  DEVICE int64_t pair(int k) const {
    return int64_t{index} * (batch.last - batch.first) + (k - batch.first);
  }

  DEVICE void put_value(int k, double scaled, double unit) const {
    const double value = scaled * unit + 0.0;  // adding 0 turns -0 into 0
    if (!isfinite(value)) blame(CUEIG_FAULT_OVERFLOW, k);
    batch.values[pair(k)] = value;
  }

  // The least square of a component that may fix a vector's phase, given the largest.
  DEVICE R leading(R largest) const {
    return largest * R(batch.phase_factor) * R(batch.phase_factor);
  }

  // `turn` makes component `pivot` real and positive, but for rounding.
  DEVICE void put_component(int k, int i, T x, T turn, int pivot) const {
    x = x * turn;
    static_cast<T *>(batch.vectors)[pair(k) * batch.n + i] = i == pivot ? make<T>(real(x)) : x;
  }
};
