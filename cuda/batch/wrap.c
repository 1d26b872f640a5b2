#include "batch/wrap.h"

#include "kernels/batch/images.h"

enum { THREADS = CUEIG_WRAP_THREADS, WARPS = THREADS / 32 };

static cueig_kernel measure = {&cueig_image_wrap, "batch_measure", THREADS};
static cueig_kernel admit = {&cueig_image_wrap, "batch_admit", THREADS};
static cueig_kernel deliver = {&cueig_image_wrap, "batch_deliver", THREADS};

// The extremes, with the failures after them.
static int64_t notes_bytes(int64_t count) {
  return count * (int64_t)(sizeof(cueig_extremes) + sizeof(int));
}

cueig_wrap cueig_wrap_take(cueig_arena *arena, const cueig_problem *problem, int64_t count,
                           int64_t stride) {
  const int64_t n = problem->n;
  cueig_wrap wrap = {problem, .args.ld = stride};
  wrap.args.extremes = cueig_take(arena, notes_bytes(count), 1);
  wrap.args.matrices = cueig_take(arena, count * stride * n, problem->scalar->bytes);
  const cueig_view first = cueig_matrix(wrap.args.matrices, problem->scalar, stride, n);
  wrap.matrices = cueig_repeated(cueig_part(first, 0, 0, n, n), count, stride * n);
  wrap.audit = cueig_audit_take(arena, problem, problem->scalar, count);
  return wrap;
}

void cueig_wrap_admit(cueig_gpu *gpu, cueig_wrap *wrap, const cueig_members *members) {
  const cueig_view a = wrap->matrices;
  const int64_t tiles = cueig_ceil_div(a.rows, CUEIG_WRAP_TILE);
  wrap->args.members = *members;
  wrap->args.failed = (int *)(wrap->args.extremes + a.count);
  cueig_gpu_zero(gpu, wrap->args.extremes, notes_bytes(a.count));
  cueig_launch(gpu, &measure, a.scalar, (cueig_grid){a.count, tiles}, &wrap->args);
  cueig_launch(gpu, &admit, a.scalar, (cueig_grid){a.count, tiles, tiles}, &wrap->args);
  cueig_audit_matrix(gpu, &wrap->audit, a);
}

void cueig_wrap_deliver(cueig_gpu *gpu, cueig_wrap *wrap) {
  const cueig_view a = wrap->matrices;
  const int64_t selected = cueig_selected(wrap->problem);
  wrap->audit.tolerances = cueig_tolerances_for(wrap->problem, false);
  wrap->audit.values = wrap->args.values;
  wrap->audit.values_are_single = wrap->args.values_are_single;
  wrap->audit.failed = wrap->args.failed;
  cueig_audit_result(gpu, &wrap->audit, a, wrap->args.members.first, selected);
  cueig_launch(gpu, &deliver, a.scalar, (cueig_grid){a.count, cueig_ceil_div(selected, WARPS)},
               &wrap->args);
}
