// H = the sum of row[k] times operator k, for many rows. A thread owns one entry of a few members.
#include "kernels/common/kernel.cuh"
#include "kernels/operator/operators.cuh"

template <class T>
DEVICE void assemble(const cueig_assemble_args &args) {
  constexpr int MEMBERS = CUEIG_ASSEMBLE_MEMBERS;
  const int64_t thread = int64_t{blockIdx.x} * CUEIG_ASSEMBLE_THREADS + threadIdx.x;
  const int64_t n = args.indices ? args.index_count : args.operators.n, size = n * n;
  const int64_t first = thread / size * MEMBERS, i = thread % size;
  if (first >= args.members) return;
  const int64_t place =
      args.indices ? args.indices[i % n] + args.indices[i / n] * args.operators.n : i;
  Z sums[MEMBERS] = {};
#pragma unroll 1
  for (int64_t k = 0; k < args.operators.count; k++) {
    const Z entry = operator_entry(args.operators, k, place);
#pragma unroll
    for (int m = 0; m < MEMBERS; m++) {
      sums[m] = sums[m] + args.rows[min(first + m, args.members - 1) * args.pitch + k] * entry;
    }
  }
#pragma unroll
  for (int m = 0; m < MEMBERS; m++) {
    if (first + m == args.members) break;
    const Z x = args.turned ? turned(sums[m]) : sums[m];
    static_cast<T *>(args.matrices)[(first + m) * size + i] = make<T>(x.re, x.im);
  }
}

SCALAR_KERNELS(assemble, cueig_assemble_args, CUEIG_ASSEMBLE_THREADS)

// Marks the entries that any sum may have. A thread owns one.
KERNEL(outline, cueig_outline_args, CUEIG_ASSEMBLE_THREADS) {
  const int64_t i = int64_t{blockIdx.x} * CUEIG_ASSEMBLE_THREADS + threadIdx.x;
  if (i >= args.operators.n * args.operators.n) return;
  int marks = 0;
  for (int64_t k = 0; k < args.operators.count; k++) {
    const Z entry = operator_entry(args.operators, k, i);
    marks |= (entry.re != 0 ? CUEIG_HAS_REAL : 0) | (entry.im != 0 ? CUEIG_HAS_IMAGINARY : 0);
  }
  args.outline[i] = marks;
}
