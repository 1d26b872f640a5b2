// What both problems work with, a piece of a batch at a time, on either device.
#ifndef CUEIG_REDUCED_REDUCTION_H
#define CUEIG_REDUCED_REDUCTION_H

#include "algebra/step.h"
#include "reduced/reduced.h"

// Both problems hold a column's error to so many times the bound of one Hermitian solve.
enum { CUEIG_REDUCED_BOUNDS = 4 };

typedef struct cueig_reduction {
  cueig_dense *dense;
  const cueig_batch_job *job;
  const cueig_problem *problem;
  cueig_problem inner;  // for the engines, with what our arrays leave of the limit
  bool is_lone;         // one matrix, which is no member, and whose pairs wait to be fetched
  int64_t held;         // the bytes of our arrays

  cueig_gpu *gpu;  // NULL on the CPU
  cueig_algebra algebra;
  cueig_status status;  // the CPU's
  cueig_error *error;

  int64_t capacity;  // the members of a full piece
  cueig_piece piece;
  cueig_meter meter;    // the piece's
  cueig_waiting pairs;  // the piece's, once they are delivered

  // Where the work runs. Each has a part for every member of a piece.
  void *feed_scratch;
  double *values, *selected;
  cueig_note *notes, *summaries;  // of the columns, and of the members
} cueig_reduction;

// One of the two problems. It keeps its own state, which starts with a cueig_reduction.
typedef struct cueig_method {
  // Cuts its arrays, for `capacity` members, where the work runs and on the host.
  void (*lay_out)(cueig_reduction *r, cueig_arena *device, cueig_arena *host);
  // Solves the piece and delivers it.
  cueig_status (*solve)(cueig_reduction *r);
} cueig_method;

// Cuts the batch into pieces that fit, and has the method solve each (pieces.c).
cueig_status cueig_reduce(cueig_reduction *r, const cueig_method *method);

// The two methods' ways into that (metric.c, unitary.c). `r` holds the call, and gets its pairs.
cueig_status cueig_reduce_metric(cueig_reduction *r);
cueig_status cueig_reduce_unitary(cueig_reduction *r);

// ---- For the methods (reduction.c) ----

// Room for `count` matrices in the type to work in.
cueig_view cueig_take_stack(const cueig_reduction *r, cueig_arena *arena, int64_t rows,
                            int64_t cols, int64_t count);

// Gives each of the piece's members its matrix of a stack, or all of them the same one.
static inline cueig_view cueig_for_piece(const cueig_reduction *r, cueig_view stack) {
  return cueig_repeated(stack, r->piece.count, stack.step);
}

// Solves the Hermitian matrices of which `a` has the lower triangles, as the inner problem says, in
// that part of the piece's progress. Returns the number of pairs of each in pairs.count. Their
// values go to `values`, and their vectors to `vectors` with no gaps.
cueig_status cueig_solve_inner(cueig_reduction *r, cueig_view a, void *vectors, cueig_meter meter);

// Names the piece's member m in a failure that has been described, and returns its status.
cueig_status cueig_blame_member(const cueig_reduction *r, int64_t m);

// The algebra, and all that follows, works between these two.
void cueig_reduction_enter(cueig_reduction *r);
cueig_status cueig_reduction_leave(cueig_reduction *r);

// The caller's matrices where the work runs, as they are stored. From the host they go to
// `staging`, without waiting for queued work, which must not use it.
cueig_view cueig_bring(cueig_reduction *r, const void *matrices, int64_t count, void *staging);

// The same for the piece's own, which may be resident or fed.
cueig_view cueig_bring_piece(cueig_reduction *r, void *staging);

// Starts the notes on stored matrices. With `summaries`, it also fills those, and writes the scaled
// Hermitian parts to `to`. Without, it copies them there as they are.
void cueig_take_in(cueig_reduction *r, cueig_view to, cueig_view stored, cueig_storage storage,
                   cueig_note *summaries);

// to = from, in any types.
void cueig_recast(cueig_reduction *r, cueig_view to, cueig_view from);

// Summarises the notes on the columns of these matrices.
void cueig_summarise(cueig_reduction *r, cueig_note *summaries, cueig_view noted);

// From and to the host, for arrays that are not matrices.
void cueig_send(cueig_reduction *r, void *to, const void *from, int64_t bytes);
void cueig_receive(cueig_reduction *r, void *to, const void *from, int64_t bytes);

// Turns pairs.count columns of `vectors`, and `values`, into the piece's pairs, and starts their
// notes. Unless the caller's arrays are resident, the vectors go to `spare`.
void cueig_deliver(cueig_reduction *r, cueig_view vectors, const int *order, cueig_scales scales,
                   void *spare);

#endif
