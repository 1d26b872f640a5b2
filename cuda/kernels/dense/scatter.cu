// From a solve's layout and type back to the caller's.
#include "kernels/dense/source.cuh"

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
  for (int i = threadIdx.x; i < column.size; i += blockDim.x) {
    largest = fmax(largest, abs2(component(i)));
  }
  const double enough = block_max(largest) * args.phase_factor * args.phase_factor;
  int pivot = column.size - 1;
  for (int i = threadIdx.x; largest >= enough && i < pivot; i += blockDim.x) {
    if (abs2(component(i)) >= enough) pivot = i;
  }
  pivot = -block_max(-pivot);

  const W turn = conj(phase(component(pivot)));
  T *vector = static_cast<T *>(args.vectors) + int64_t{blockIdx.x} * args.n;
  for (int i = threadIdx.x; i < column.size; i += blockDim.x) {
    const W x = component(i) * turn;
    vector[args.order ? args.order[column.start + i] : i] =
        make<T>(real(x), i == pivot ? 0 : imag(x));
  }
}

SCALAR_KERNELS(scatter, cueig_scatter_args, CUEIG_WIDE_SCATTER_THREADS)
