// The steps of the check that are not matrix products. audit.h has the formula. The grid's x counts
// the members.
#include "kernels/common/kernel.cuh"
#include "kernels/dense/audit.h"

constexpr int THREADS = CUEIG_AUDIT_THREADS, WARPS = THREADS / WARP;

template <class T>
DEVICE T probe_entry(bool of_z, int row, int col, double factor) {
  return make<T>(factor * cueig_probe(is_complex<T>, of_z, row, col, 0),
                 factor * cueig_probe(is_complex<T>, of_z, row, col, 1));
}

template <class T>
DEVICE T &probe(const cueig_audit_args &args, cueig_panel panel, int row, int col) {
  return static_cast<T *>(args.probes)
      [((int64_t{blockIdx.x} * CUEIG_PANELS + panel) * cueig_probe_count(is_complex<T>) + col) *
           args.rows +
       row];
}

DEVICE double2 &column_sums(const cueig_audit_args &args, int j) {
  return reinterpret_cast<double2 *>(args.sums)[int64_t{blockIdx.x} * args.n + j];
}

DEVICE double value(const cueig_audit_args &args, int j) {
  const int64_t at = int64_t{blockIdx.x} * args.n + j;
  return args.values_are_single ? static_cast<const float *>(args.values)[at]
                                : static_cast<const double *>(args.values)[at];
}

DEVICE int order_of(const cueig_audit_args &args) {
  return args.sizes ? args.sizes[blockIdx.x] : args.n;
}

// s. Values that do not ascend fail in any case.
DEVICE double size_of(const cueig_audit_args &args) {
  return fmax(fmax(-value(args, 0), value(args, order_of(args) - 1)), CUEIG_LEAST_SIZE);
}

// Calls visit(row, col) for each entry of a panel with so many rows, spread over the grid's y.
template <class T, class Visit>
DEVICE void for_probe_entries(int rows, Visit visit) {
  for (int e = blockIdx.y * THREADS + threadIdx.x; e < rows * cueig_probe_count(is_complex<T>);
       e += gridDim.y * THREADS)
    visit(e % rows, e / rows);
}

// Writes X, and sums each column of A with a warp.
template <class T>
DEVICE void audit_matrix(const cueig_audit_args &args) {
  if (args.probes)
    for_probe_entries<T>(args.n, [&](int i, int p) {
      probe<T>(args, CUEIG_PANEL_X, i, p) = probe_entry<T>(false, i, p, 1);
    });
  for (int j = blockIdx.y * WARPS + warp_index(); args.sums && j < args.n; j += gridDim.y * WARPS) {
    const T *column = static_cast<const T *>(args.a) + blockIdx.x * args.step + j * args.ld;
    cueig_sum squares = {};
#pragma unroll 4
    for (int i = lane_index(); i < args.n; i += WARP)
      cueig_sum_add(&squares, abs2(widen(column[i])));
    const double sum = warp_sum(squares.sum);
    if (lane_index() == 0) column_sums(args, j) = {real(widen(column[j])), sum};
  }
}

SCALAR_KERNELS(audit_matrix, cueig_audit_args, THREADS)

// Writes s Z.
template <class T>
DEVICE void audit_weights(const cueig_audit_args &args) {
  const double s = size_of(args);
  for_probe_entries<T>(args.count, [&](int j, int p) {
    probe<T>(args, CUEIG_PANEL_Z, j, p) = probe_entry<T>(true, j, p, s);
  });
}

SCALAR_KERNELS(audit_weights, cueig_audit_args, THREADS)

// One warp calls this.
DEVICE bool sums_match(const cueig_audit_args &args, double s) {
  cueig_sum trace = {}, squares = {};
#pragma unroll 8
  for (int j = lane_index(); j < order_of(args); j += WARP) {
    const double w = value(args, j);
    const double2 column = column_sums(args, j);
    cueig_sum_add(&trace, w - column.x);
    cueig_sum_add(&squares, w * w - column.y);
  }
  return cueig_sums_match(args.tolerances, s, warp_sum(trace.sum), warp_sum(squares.sum));
}

// A thread judges one pair.
template <class T>
DEVICE void audit_pairs(const cueig_audit_args &args) {
  const double s = size_of(args), allowed = args.tolerances.column * s;
  bool sound = s <= CUEIG_MOST_SIZE;
  for (int j = blockIdx.y * THREADS + threadIdx.x; j < order_of(args); j += gridDim.y * THREADS) {
    sound &= value(args, max(j - 1, 0)) - value(args, j) <= allowed;
    if (j >= args.count || args.first + j >= order_of(args)) continue;
    const double w = value(args, args.first + j);
    double square = 0;
#pragma unroll
    for (int p = 0; p < cueig_probe_count(is_complex<T>); p++) {
      square += abs2(widen(probe<T>(args, CUEIG_PANEL_VY, j, p)) -
                     w * widen(probe<T>(args, CUEIG_PANEL_VX, j, p)) -
                     widen(probe<T>(args, CUEIG_PANEL_Z, j, p)));
    }
    sound &= square <= cueig_probe_count(is_complex<T>) * allowed * allowed;
  }
  if (args.sums && blockIdx.y == 0 && warp_index() == 0) sound &= sums_match(args, s);
  if (!sound) args.failed[args.sizes ? 0 : blockIdx.x] = 1;
}

SCALAR_KERNELS(audit_pairs, cueig_audit_args, THREADS)
