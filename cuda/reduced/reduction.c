#include "reduced/reduction.h"

#include "batch/batch.h"
#include "cpu/loop.h"
#include "kernels/columns/ends.h"

CUEIG_END_STEPS(CUEIG_DEFINE_STEP)

static cueig_view stack_at(const void *data, const cueig_scalar *scalar, int64_t rows, int64_t cols,
                           int64_t count) {
  return cueig_repeated(cueig_matrix(data, scalar, rows, cols), count, rows * cols);
}

cueig_view cueig_take_stack(const cueig_reduction *r, cueig_arena *arena, int64_t rows,
                            int64_t cols, int64_t count) {
  const cueig_scalar *scalar = r->inner.scalar;
  return stack_at(cueig_take(arena, count * rows * cols, scalar->bytes), scalar, rows, cols, count);
}

void cueig_reduction_enter(cueig_reduction *r) {
  if (r->gpu) {
    cueig_gpu_enter(r->gpu, r->error);
    r->algebra = cueig_algebra_on_gpu(r->gpu);
    return;
  }
  r->status = CUEIG_OK;
  r->algebra = cueig_algebra_on_cpu(&r->status, r->error);
  r->algebra.own_product = r->job->route.lineup.first->algorithm == CUEIG_ALGORITHM_BUILTIN;
}

cueig_status cueig_reduction_leave(cueig_reduction *r) {
  return r->gpu ? cueig_gpu_leave(r->gpu) : r->status;
}

cueig_status cueig_blame_member(const cueig_reduction *r, int64_t m) {
  return r->is_lone ? r->error->status : cueig_blame(r->error, r->piece.first + m);
}

// ---- The Hermitian solve ----

cueig_status cueig_solve_inner(cueig_reduction *r, cueig_view a, void *vectors, cueig_meter meter) {
  const cueig_batch_job *outer = r->job;
  if (outer->route.singly) {
    const cueig_job job = {&r->inner, outer->route.lineup, a.data,      .resident = true, vectors,
                           meter,     outer->info,         outer->tally};
    if (cueig_dense_solve(r->dense, &job, r->error)) return cueig_blame_member(r, 0);
    r->pairs.count = r->dense->spectrum.count;
    return cueig_dense_store_values(r->dense, r->values, r->error);
  }
  const cueig_batch batch = {a.count, a.data,           NULL,          r->values,
                             vectors, .resident = true, r->piece.first};
  const cueig_batch_job job = {&r->inner, &batch, outer->route, meter, outer->info, outer->tally};
  r->pairs.count = cueig_selected(&r->inner);
  return cueig_batch_solve(r->dense, &job, r->error);
}

// ---- In ----

cueig_view cueig_bring(cueig_reduction *r, const void *matrices, int64_t count, void *staging) {
  const cueig_scalar *scalar = r->problem->scalar;
  const int64_t n = r->problem->n, stride = r->problem->options.stride;
  if (!r->gpu) return cueig_part(stack_at(matrices, scalar, stride, n, count), 0, 0, n, n);
  cueig_gpu_upload_ahead(r->gpu, staging, matrices, n * scalar->bytes, count * n,
                         stride * scalar->bytes);
  return stack_at(staging, scalar, n, n, count);
}

typedef struct feeding {
  const cueig_reduction *r;
  cueig_view to;
} feeding;

static void feed_member(void *context, int64_t m, int worker) {
  (void)worker;
  const feeding *f = context;
  const cueig_feed *feed = f->r->job->batch->feed;
  feed->make(feed->context, f->r->piece.first + m, 1, cueig_member(f->to, m).data,
             (char *)f->r->feed_scratch + m * feed->scratch_bytes);
}

cueig_view cueig_bring_piece(cueig_reduction *r, void *staging) {
  const cueig_batch *batch = r->job->batch;
  const cueig_piece *piece = &r->piece;
  const int64_t n = r->problem->n;
  if (batch->resident) return stack_at(piece->a, r->problem->scalar, n, n, piece->count);
  if (!batch->feed) return cueig_bring(r, piece->a, piece->count, staging);
  feeding f = {r, stack_at(staging, r->problem->scalar, n, n, piece->count)};
  if (r->gpu) {
    batch->feed->make(batch->feed->context, piece->first, piece->count, staging, r->feed_scratch);
  } else {
    cueig_loop_run(
        (cueig_loop){feed_member, &f, piece->count, cueig_workers_for(piece->count * n * n)});
  }
  return f.to;
}

void cueig_take_in(cueig_reduction *r, cueig_view to, cueig_view stored, cueig_storage storage,
                   cueig_note *summaries) {
  stored.adjoint = storage.row_major;
  cueig_input_args args = {cueig_extent_of(to),
                           cueig_array_of(to),
                           cueig_array_of(stored),
                           storage.triangle != CUEIG_TRIANGLE_UPPER,
                           storage.triangle != CUEIG_TRIANGLE_LOWER,
                           cueig_mismatch_allowed(r->problem, 1),
                           r->notes,
                           summaries};
  args.from.conjugate = false;
  run_measure(&r->algebra, args);
  if (summaries) {
    cueig_summarise(r, summaries, to);
    run_admit(&r->algebra, args);
  } else {
    run_convert(&r->algebra, (cueig_pair_args){args.extent, args.to, args.from});
  }
}

// ---- Between ----

void cueig_recast(cueig_reduction *r, cueig_view to, cueig_view from) {
  run_convert(&r->algebra,
              (cueig_pair_args){cueig_extent_of(to), cueig_array_of(to), cueig_array_of(from)});
}

void cueig_summarise(cueig_reduction *r, cueig_note *summaries, cueig_view noted) {
  run_summarise(&r->algebra,
                (cueig_summary_args){{noted.count, 1, noted.cols}, r->notes, summaries});
}

static cueig_view words(const void *data, int64_t bytes) {
  const cueig_scalar *word = cueig_scalar_of(CUEIG_INT32);
  return cueig_matrix(data, word, bytes / word->bytes, 1);
}

void cueig_send(cueig_reduction *r, void *to, const void *from, int64_t bytes) {
  cueig_upload(&r->algebra, words(to, bytes), from);
}

void cueig_receive(cueig_reduction *r, void *to, const void *from, int64_t bytes) {
  cueig_download(&r->algebra, to, words(from, bytes));
}

// ---- Out ----

void cueig_deliver(cueig_reduction *r, cueig_view vectors, const int *order, cueig_scales scales,
                   void *spare) {
  const cueig_piece *piece = &r->piece;
  const bool direct = !r->gpu || r->job->batch->resident;
  r->pairs.values = direct && piece->values ? piece->values : r->selected;
  r->pairs.vectors = direct && piece->vectors ? piece->vectors : spare;
  const cueig_view to =
      stack_at(r->pairs.vectors, r->problem->scalar, r->problem->n, r->pairs.count, piece->count);
  run_deliver(&r->algebra, (cueig_output_args){cueig_extent_of(to), cueig_array_of(to),
                                               cueig_array_of(vectors), r->pairs.values, r->values,
                                               order, scales, CUEIG_PHASE_FACTOR, r->notes});
}
