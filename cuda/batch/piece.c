#include "batch/piece.h"

#include "batch/rescue.h"

// With the list of doubts after it.
static int64_t verdict_bytes(int64_t count) {
  return (int64_t)sizeof(cueig_verdict) + count * (int64_t)sizeof(int);
}

int64_t cueig_piece_bytes(cueig_gpu *gpu, const cueig_piece_engine *engine,
                          const cueig_problem *problem, int64_t count) {
  cueig_arena arena = {0};
  (void)cueig_take(&arena, 1, verdict_bytes(count));
  return arena.used + engine->bytes(gpu, problem, count);
}

static cueig_status refuse(const cueig_problem *problem, unsigned long long first,
                           cueig_error *error) {
  const int64_t place = (uint32_t)first;
  switch (first >> CUEIG_VERDICT_FAULT & 3) {
    case CUEIG_FAULT_NOT_FINITE:
      return cueig_refuse_not_finite(problem, place, error);
    case CUEIG_FAULT_NOT_HERMITIAN:
      return cueig_refuse_not_hermitian(problem, place, error);
    default:
      return cueig_refuse_overflow(place, error);
  }
}

void cueig_piece_solve(cueig_gpu *gpu, const cueig_route *route, const cueig_problem *problem,
                       const cueig_piece *piece, void *scratch, cueig_tally *tally) {
  if (gpu->status) return;
  const cueig_options *options = &problem->options;
  cueig_arena arena = {scratch, 0};
  cueig_verdict *verdict = cueig_take(&arena, 1, verdict_bytes(piece->count));
  const cueig_members members = {
      .a = piece->a,
      .values = piece->values,
      .vectors = options->values_only ? NULL : piece->vectors,
      .count = (int)piece->count,
      .n = (int)problem->n,
      .first = (int)options->first,
      .last = (int)options->last,
      .row_major = options->row_major != 0,
      .has_lower = cueig_reads(problem, CUEIG_TRIANGLE_LOWER),
      .has_upper = cueig_reads(problem, CUEIG_TRIANGLE_UPPER),
      .tolerance = cueig_mismatch_allowed(problem, 1),
      .phase_factor = CUEIG_PHASE_FACTOR,
      .verdict = verdict,
      .doubted = (int *)(verdict + 1),
  };

  cueig_verdict found = {0};
  cueig_gpu_zero(gpu, members.verdict, sizeof found);
  route->pieces->solve(gpu, problem, &members, arena.base + arena.used);
  cueig_gpu_download(gpu, &found, members.verdict, sizeof found);
  if (gpu->status) return;
  if (found.fault) {
    (void)refuse(problem, ~found.fault, gpu->error);
    gpu->status =
        cueig_blame(gpu->error, piece->first + (int64_t)(~found.fault >> CUEIG_VERDICT_MEMBER));
  } else if (found.doubts) {
    const cueig_gpu_room spent = {scratch,
                                  cueig_piece_bytes(gpu, route->pieces, problem, piece->count)};
    cueig_rescue(gpu, &(cueig_doubts){problem, piece, members.doubted, found.doubts, route->lineup,
                                      spent, tally});
  }
}
