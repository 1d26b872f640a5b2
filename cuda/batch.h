// Batches: many matrices of one order, each solved under the whole contract.
//
// With k pairs selected, a member has n * n entries, k values and n * k components of vectors, and
// members follow one another in each array. A failure that is a member's own names the first such.
#ifndef CUEIG_BATCH_H
#define CUEIG_BATCH_H

#include "cpu.h"

struct cueig_gpu;

// Makes members where the batch is solved, so that they never cross the bus.
typedef struct cueig_feed {
  // Writes members [first, first + count) to `matrices`. On the GPU it queues that work, between
  // enter and leave, and must not reserve the workspace. On the CPU several threads call it at
  // once.
  void (*make)(void *context, int64_t first, int64_t count, void *matrices, void *scratch);
  void *context;
  int64_t scratch_bytes;  // for each member, where the matrices are
} cueig_feed;

typedef struct cueig_batch {
  int64_t count;
  const void *a;  // NULL if there is a feed
  const cueig_feed *feed;
  double *values;
  void *vectors;  // NULL for values only
  bool resident;  // the arrays are where the solve runs; otherwise they are on the host

  // Zeros, except in one device's share of a larger batch (spread.h).
  int64_t first, others;  // the index of its first member; the members in the other shares
  int64_t piece_count;    // the members of a full piece, if the cut is fixed
} cueig_batch;

// Consecutive members of a batch, with their arrays where the solve runs.
typedef struct cueig_piece {
  int64_t first, count;  // `first` counts in the whole batch, for a feed and to name a bad member
  const void *a;
  double *values;
  void *vectors;  // NULL for values only
} cueig_piece;

// ---- Whole batches, after cueig_solver_begin (solver_batch.c, route.c) ----

// Refuses the options that do not apply, and a count whose bytes would overflow.
cueig_status cueig_batch_check(const cueig_problem *problem, int64_t count, cueig_error *error);

// cueig_route for a batch. On the GPU, one with a feed always gets an algorithm that takes pieces.
cueig_status cueig_route_batch(cueig_solver *solver, const cueig_batch *batch, const char *given,
                               cueig_error *error);

// Whether the batch is best solved a member at a time, each with the whole machine.
bool cueig_goes_singly(const cueig_problem *problem, const cueig_batch *batch);

// Solves by the chosen route, and reports progress from 0 to 1.
cueig_status cueig_batch_run(cueig_solver *solver, const cueig_batch *batch, cueig_error *error);

// The batch's own arrays for some of its members.
cueig_piece cueig_batch_piece(const cueig_problem *problem, const cueig_batch *batch, int64_t first,
                              int64_t count);

// Names the member in `error`, if the failure is its own. Returns the error's status.
cueig_status cueig_blame(cueig_error *error, int64_t member);

// ---- On the GPU, between enter and leave (gpu_batch.c, gpu_piece.c) ----
// `algorithm` is CUEIG_ALGORITHM_FUSED or CUEIG_ALGORITHM_CUSOLVER, and n and count are at least 1.

// Cuts the batch into pieces that fit, and solves each while its neighbours cross the bus.
void cueig_gpu_solve_batch(struct cueig_gpu *gpu, const cueig_problem *problem,
                           cueig_algorithm algorithm, const cueig_batch *batch, cueig_meter meter);

// The members of a full piece in that cut.
int64_t cueig_gpu_piece_count(struct cueig_gpu *gpu, const cueig_problem *problem,
                              cueig_algorithm algorithm, const cueig_batch *batch);

// The quicker way for many small members on the host, by the fused kernels (gpu_relay.c). Returns
// false, having done nothing, if the batch does not suit it or memory is short.
bool cueig_gpu_relay(struct cueig_gpu *gpu, const cueig_problem *problem, const cueig_batch *batch,
                     cueig_meter meter);

// The most members that one piece may have.
int64_t cueig_piece_capacity(const cueig_problem *problem, cueig_algorithm algorithm);

// The scratch memory that serves every piece of up to `count` members.
int64_t cueig_piece_scratch_bytes(struct cueig_gpu *gpu, const cueig_problem *problem,
                                  cueig_algorithm algorithm, int64_t count);

// Checks the entries, solves, and waits for the verdict. It allocates nothing on the device.
void cueig_gpu_solve_piece(struct cueig_gpu *gpu, const cueig_problem *problem,
                           cueig_algorithm algorithm, const cueig_piece *piece, void *scratch);

// ---- On the CPU (cpu_batch.c) ----

// Spreads the members over the cores.
cueig_status cueig_cpu_solve_batch(const cueig_problem *problem, cueig_algorithm algorithm,
                                   const cueig_batch *batch, cueig_meter meter, cueig_error *error);

// What one thread keeps from member to member. All zeros is the empty state.
typedef struct cueig_cpu_worker {
  cueig_cpu cpu;
  cueig_spectrum spectrum;
} cueig_cpu_worker;

// Solves the members in turn, and reports no progress.
cueig_status cueig_cpu_solve_piece(cueig_cpu_worker *worker, const cueig_problem *problem,
                                   cueig_algorithm algorithm, const cueig_piece *piece,
                                   cueig_error *error);

void cueig_cpu_worker_free(cueig_cpu_worker *worker);

#endif
