// A batch on the CPU: each core takes a few members at a time, and solves them as single matrices.
#include <stdatomic.h>
#include <stdlib.h>

#include "batch.h"
#include "cpu_loop.h"
#include "cpu_method.h"
#include "platform.h"

// A piece is long enough to hide the cost of taking it, and short enough to share the work evenly.
enum { PIECE_NANOSECONDS = 50000 };

cueig_status cueig_cpu_solve_piece(cueig_cpu_worker *worker, const cueig_problem *problem,
                                   cueig_algorithm algorithm, const cueig_piece *piece,
                                   cueig_error *error) {
  const cueig_batch all = {piece->count, piece->a, NULL, piece->values, piece->vectors};
  cueig_spectrum *spectrum = &worker->spectrum;
  cueig_info info = {.algorithm = algorithm};
  for (int64_t m = 0; m < piece->count; m++) {
    const cueig_piece member = cueig_batch_piece(problem, &all, m, 1);
    if (cueig_cpu_solve(&worker->cpu, problem, member.a, spectrum, cueig_meter_silent(), &info,
                        error)) {
      return cueig_blame(error, piece->first + m);
    }
    for (int64_t k = 0; k < spectrum->count; k++) member.values[k] = spectrum->pairs[k].value;
    if (member.vectors) cueig_cpu_fetch(&worker->cpu, problem, spectrum, member.vectors);
  }
  return CUEIG_OK;
}

void cueig_cpu_worker_free(cueig_cpu_worker *worker) {
  cueig_cpu_trim(&worker->cpu);
  cueig_spectrum_free(&worker->spectrum);
}

typedef struct hand {
  cueig_cpu_worker worker;
  char *fed;                              // a feed's matrix, and then its scratch memory
  char apart[2 * CUEIG_ARENA_ALIGNMENT];  // keeps the next hand off this one's cache lines
} hand;

typedef struct team {
  const cueig_problem *problem;
  cueig_algorithm algorithm;
  const cueig_batch *batch;
  int64_t piece_count;  // members
  hand *hands;

  cueig_mutex lock;
  _Atomic int64_t failed;  // the first piece to fail, which `failure` describes
  cueig_error failure;
} team;

static int64_t matrix_bytes(const cueig_problem *problem) {
  return cueig_round_up(problem->n * problem->n * problem->scalar->bytes, CUEIG_ARENA_ALIGNMENT);
}

static int64_t fed_bytes(const team *t) {
  return t->batch->feed ? matrix_bytes(t->problem) + t->batch->feed->scratch_bytes : 0;
}

// The most that a hand can come to hold.
static int64_t hand_bytes(const team *t) {
  const cueig_method *method =
      t->algorithm == CUEIG_ALGORITHM_LAPACK ? &cueig_lapack_method : &cueig_builtin_method;
  const cueig_scalar *scalar = t->problem->scalar;
  const cueig_scalar *working =
      cueig_scalar_with(scalar->is_complex, scalar->is_single && method->has_single);
  const int64_t n = t->problem->n;
  const bool vectors = !t->problem->options.values_only;
  return fed_bytes(t) + (vectors ? n * n * working->bytes : 0) +
         method->scratch_bytes(working, n, vectors) + (int64_t)2 * CUEIG_ARENA_ALIGNMENT;
}

static cueig_status solve_member(const team *t, hand *h, int64_t m, cueig_error *error) {
  const cueig_feed *feed = t->batch->feed;
  cueig_piece member = cueig_batch_piece(t->problem, t->batch, m, 1);
  if (feed) {
    if (!h->fed) h->fed = malloc((size_t)fed_bytes(t));
    if (!h->fed) return cueig_fail_memory(error, "on the host", fed_bytes(t), 0);
    feed->make(feed->context, m, 1, h->fed, h->fed + matrix_bytes(t->problem));
    member.a = h->fed;
  }
  return cueig_cpu_solve_piece(&h->worker, t->problem, t->algorithm, &member, error);
}

// Pieces before a failed one still run, since one of them may hold an earlier bad member.
static void solve_piece(void *context, int64_t piece, int worker) {
  team *t = context;
  const int64_t end = cueig_min((piece + 1) * t->piece_count, t->batch->count);
  for (int64_t m = piece * t->piece_count; m < end && piece < t->failed; m++) {
    cueig_error error;
    if (solve_member(t, &t->hands[worker], m, &error) == CUEIG_OK) continue;
    cueig_lock(&t->lock);
    if (piece < t->failed) {
      t->failed = piece;
      t->failure = error;
    }
    cueig_unlock(&t->lock);
  }
}

cueig_status cueig_cpu_solve_batch(const cueig_problem *problem, cueig_algorithm algorithm,
                                   const cueig_batch *batch, cueig_meter meter,
                                   cueig_error *error) {
  // Roughly, for a small member. A large one fills a piece and repays a thread in any case.
  const int64_t nanoseconds = cueig_min(500 + 100 * problem->n * problem->n, 1000000);
  team t = {problem,
            algorithm,
            batch,
            cueig_ceil_div(PIECE_NANOSECONDS, nanoseconds),
            .lock = CUEIG_MUTEX_INIT,
            .failed = INT64_MAX};
  const int64_t limit = problem->options.memory_limit;
  int workers = cueig_workers_for(cueig_min(batch->count, INT32_MAX) * nanoseconds);
  CUEIG_TRY(cueig_check_limit(&problem->options, hand_bytes(&t), error));
  if (limit) workers = (int)cueig_min(workers, limit / hand_bytes(&t));

  t.hands = calloc((size_t)workers, sizeof *t.hands);
  if (!t.hands) return cueig_fail_memory(error, "on the host", workers * (int64_t)sizeof(hand), 0);
  const cueig_status status = cueig_loop_run_metered(
      (cueig_loop){solve_piece, &t, cueig_ceil_div(batch->count, t.piece_count), workers}, meter,
      error);
  for (hand *h = t.hands; h < t.hands + workers; h++) {
    cueig_cpu_worker_free(&h->worker);
    free(h->fed);
  }
  free(t.hands);
  if (status || t.failed == INT64_MAX) return status;
  *error = t.failure;
  return error->status;
}
