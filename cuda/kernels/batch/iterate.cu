// The second fused kernel: the implicit QL iteration on each member's tridiagonal matrix.
//
// It is a chain of about n^2 rotations, each waiting some 130 cycles for the one before. A
// multiprocessor has room for only a few whole members, too few to hide that wait, but for hundreds
// of tridiagonal ones. So a thread takes a member, and logs its rotations for the vectors to
// follow.
#include "kernels/batch/member.cuh"
#include "kernels/common/ql.cuh"

template <class R>
DEVICE void batch_iterate(const cueig_fused_args &args) {
  DYNAMIC_SHARED(shared);
  const int n = args.members.n, index = blockIdx.x * args.per_block + threadIdx.x;
  if (threadIdx.x >= args.per_block || index >= args.members.count) return;
  const Tridiagonal<R> t = {reinterpret_cast<Two<R> *>(shared) + threadIdx.x, args.per_block};
  Two<R> *const stored = static_cast<Two<R> *>(args.tridiagonal) + int64_t{index} * n;
  Two<R> *const log =
      args.log ? static_cast<Two<R> *>(args.log) + int64_t{index} * args.log_capacity : nullptr;

#pragma unroll 8
  for (int i = 0; i < n; i++) t[i] = __ldg(stored + i);

  int length = 0, origin = 0;  // this sweep's plane i is logged at origin - i
  const auto begin = [&](int l, int m) {
    if (length + m - l + 1 > args.log_capacity) return false;
    origin = length + m - 1;
    if (log) log[length + m - l] = {R(l), R(m)};
    length += m - l + 1;
    return true;
  };
  const auto rotate = [&](int i, R c, R s) {
    if (log) log[origin - i] = {c, s};
  };
  if (!t.diagonalise(n, 0, begin, rotate)) Member<R>{args.members, index}.doubt();

  for (int i = 0; i < n; i++) stored[i].x = t[i].x;
  if (log) args.log_lengths[index] = length;
}

REAL_KERNELS(batch_iterate, cueig_fused_args, WARP)
