// From the caller's layout, scale and type to a solve's, and back.
#include "source.cuh"

// Copies one block as 2^-exponent (A + A')/2, column-major, with both triangles, and with zeros in
// the rows up to ld. A thread block takes one tile and its mirror image at a time.
template <class T>
DEVICE void gather(const cueig_gather_args &args) {
  using W = Wide<T>;
  __shared__ W tile[TILE][TILE + 1];
  const int size = args.block.size, lane = lane_index();
  const int *order = args.order ? args.order + args.block.start : nullptr;
  const auto put = [&](int i, int j, W x) {
    if (j < size) store(args.storage, args.format, args.block.offset + i + j * args.ld, x);
  };
  for_lower_tiles(size, [&](int row, int col) {
    for_tile_pairs<T>(args.source, order, size, row, col, [&](int i, int j, W x, W mirror) {
      const W entry = hermitian_part(args.source, x, mirror, i == j, args.exponent);
      put(i, j, entry);
      tile[i - row][j - col] = entry;
    });
    __syncthreads();
    if (row == col) return;
    for (int r = warp_index(); r < TILE; r += TILE_WARPS)
      put(col + lane, row + r, conj(tile[r][lane]));
  });
}

SCALAR_KERNELS(gather, cueig_gather_args, CUEIG_TILE_THREADS)

// A thread block writes one eigenvector to its rows of the result, turned so that the first of its
// nearly largest components is real and positive.
template <class T>
DEVICE void scatter(const cueig_scatter_args &args) {
  using W = Wide<T>;
  const cueig_span column = args.columns[blockIdx.x];
  const auto component = [&](int i) {
    return load<W>(args.storage, args.format, column.offset + i);
  };

  double largest = 0;
  for (int i = threadIdx.x; i < column.size; i += CUEIG_TILE_THREADS) {
    largest = fmax(largest, abs2(component(i)));
  }
  const double enough = block_max(largest) * args.phase_factor * args.phase_factor;
  int pivot = column.size - 1;
  for (int i = threadIdx.x; largest >= enough && i < pivot; i += CUEIG_TILE_THREADS) {
    if (abs2(component(i)) >= enough) pivot = i;
  }
  pivot = -block_max(-pivot);

  const W turn = conj(phase(component(pivot)));
  T *vector = static_cast<T *>(args.vectors) + int64_t{blockIdx.x} * args.n;
  for (int i = threadIdx.x; i < column.size; i += CUEIG_TILE_THREADS) {
    const W x = component(i) * turn;
    vector[args.order ? args.order[column.start + i] : i] =
        make<T>(real(x), i == pivot ? 0 : imag(x));
  }
}

SCALAR_KERNELS(scatter, cueig_scatter_args, CUEIG_TILE_THREADS)
