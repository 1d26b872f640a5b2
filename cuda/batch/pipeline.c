// A batch on the GPU, a piece at a time. In each step the calling thread solves one piece, while
// two couriers bring in the next and take away the last:
//
//   step       0   1   2   3   4
//   upload     0   1   2
//   solve          0   1   2
//   download           0   1   2
//
// So a piece that crosses the bus has one of two slots, by its parity.
#include "base/budget.h"
#include "base/platform.h"
#include "batch/ways.h"
#include "gpu/device.h"

enum {
  // A piece that crosses the bus is long enough to hide the start of the couriers' threads,
  TRAVELLING_BYTES = 32 << 20,
  // and has enough members to keep each multiprocessor busy, or else enough entries.
  TRAVELLING_PER_MULTIPROCESSOR = 2,
  TRAVELLING_ENTRIES = 1 << 25,
};

typedef enum stage { UPLOAD, DOWNLOAD, SOLVE } stage;

typedef struct slot {
  void *a, *vectors;
  double *values;
} slot;

typedef struct pipeline {
  cueig_gpu *gpu;
  const cueig_problem *problem;
  const cueig_route *route;
  const cueig_batch *batch;
  cueig_tally *tally;
  int64_t piece_count, pieces;  // the members of a full piece, and the number of pieces

  slot slots[2];
  void *fed, *feed_scratch, *scratch;

  int64_t step;
  stage stages[3];        // those with work in this step
  cueig_error errors[2];  // the couriers'
} pipeline;

static bool uploads(const pipeline *p) { return !p->batch->resident && !p->batch->feed; }
static int64_t column_bytes(const pipeline *p) { return p->problem->n * p->problem->scalar->bytes; }

// ---- Cutting the batch ----

static int64_t scratch_bytes(const pipeline *p, int64_t count) {
  return cueig_piece_bytes(p->gpu, p->route->pieces, p->problem, count);
}

static int64_t lay_out(pipeline *p, int64_t count, void *base) {
  const cueig_batch *batch = p->batch;
  const int64_t n = p->problem->n, k = cueig_selected(p->problem);
  cueig_arena arena = {base, 0};
  const int slots = batch->resident ? 0 : count < batch->count ? 2 : 1;
  for (slot *s = p->slots; s < p->slots + slots; s++) {
    s->a = cueig_take(&arena, uploads(p) ? count * n : 0, column_bytes(p));
    s->values = cueig_take(&arena, count * k, sizeof *s->values);
    s->vectors = batch->vectors ? cueig_take(&arena, count * k, column_bytes(p)) : NULL;
  }
  if (batch->feed) {
    p->fed = cueig_take(&arena, count * n, column_bytes(p));
    p->feed_scratch = cueig_take(&arena, count, batch->feed->scratch_bytes);
  }
  // cuSOLVER does not promise that a shorter last piece needs less.
  const int64_t last = (batch->count - 1) % count + 1;
  p->scratch = cueig_take(&arena, cueig_max(scratch_bytes(p, count), scratch_bytes(p, last)), 1);
  return arena.used;
}

// The most members, up to `count`, whose workspace fits in `bytes`; 1 if not even one's does.
static int64_t most_within(pipeline *p, int64_t count, int64_t bytes) {
  if (lay_out(p, count, NULL) <= bytes) return count;
  int64_t fits = 1;
  while (count - fits > 1) {
    const int64_t middle = (fits + count) / 2;
    *(lay_out(p, middle, NULL) <= bytes ? &fits : &count) = middle;
  }
  return fits;
}

static int64_t choose_piece_count(pipeline *p) {
  cueig_gpu *gpu = p->gpu;
  int64_t count = cueig_min(p->batch->count, p->route->pieces->capacity(p->problem->n));
  if (!p->batch->resident) {
    const int64_t enough =
        cueig_min((int64_t)TRAVELLING_PER_MULTIPROCESSOR * gpu->card.multiprocessors,
                  cueig_ceil_div(TRAVELLING_ENTRIES, p->problem->n * p->problem->n));
    count =
        cueig_min(count, cueig_max(TRAVELLING_BYTES / (p->problem->n * column_bytes(p)), enough));
  }
  count = most_within(
      p, count, cueig_budget_for_batch(p->problem->options.memory_limit, gpu->card.memory_bytes));
  count = most_within(p, count, cueig_gpu_affordable(gpu, lay_out(p, count, NULL)));
  return cueig_ceil_div(p->batch->count, cueig_ceil_div(p->batch->count, count));
}

int64_t cueig_pipeline_piece_count(cueig_gpu *gpu, const cueig_batch_job *job) {
  return choose_piece_count(&(pipeline){gpu, job->problem, &job->route, job->batch, job->tally});
}

static void cut(pipeline *p) {
  const int64_t fixed = p->batch->piece_count;
  p->piece_count = fixed ? cueig_min(fixed, p->batch->count) : choose_piece_count(p);
  p->pieces = cueig_ceil_div(p->batch->count, p->piece_count);
  const int64_t bytes = lay_out(p, p->piece_count, NULL);
  lay_out(p, p->piece_count, cueig_gpu_reserve(p->gpu, p->problem->options.memory_limit, bytes));
}

// ---- The stages ----

static cueig_piece piece_at(const pipeline *p, int64_t index) {
  const int64_t first = index * p->piece_count;
  return cueig_batch_piece(p->problem, p->batch, first,
                           cueig_min(p->piece_count, p->batch->count - first));
}

static void upload(const pipeline *p, cueig_gpu *gpu, int64_t index) {
  const cueig_piece piece = piece_at(p, index);
  cueig_gpu_upload(gpu, p->slots[index % 2].a, piece.a, column_bytes(p),
                   piece.count * p->problem->n, column_bytes(p));
}

static void solve(const pipeline *p, int64_t index) {
  const cueig_feed *feed = p->batch->feed;
  const slot *s = &p->slots[index % 2];
  cueig_piece piece = piece_at(p, index);
  if (!p->batch->resident) {
    piece = (cueig_piece){piece.first, piece.count, s->a, s->values, s->vectors};
  }
  if (feed) {
    feed->make(feed->context, piece.first, piece.count, p->fed, p->feed_scratch);
    piece.a = p->fed;
  }
  cueig_piece_solve(p->gpu, p->route, p->problem, &piece, p->scratch, p->tally);
}

static void download(const pipeline *p, cueig_gpu *gpu, int64_t index) {
  const cueig_piece piece = piece_at(p, index);
  const slot *s = &p->slots[index % 2];
  const int64_t pairs = piece.count * cueig_selected(p->problem);
  if (piece.vectors) cueig_gpu_download(gpu, piece.vectors, s->vectors, pairs * column_bytes(p));
  cueig_gpu_download(gpu, piece.values, s->values, pairs * (int64_t)sizeof *s->values);
}

static void run_stage(void *context, int worker) {
  pipeline *p = context;
  const stage which = p->stages[worker];
  if (which == SOLVE) {
    solve(p, p->step - 1);
    return;
  }
  cueig_gpu *courier = p->gpu->couriers[which];
  cueig_gpu_enter(courier, &p->errors[which]);
  if (which == UPLOAD) {
    upload(p, courier, p->step);
  } else {
    download(p, courier, p->step - 2);
  }
  (void)cueig_gpu_leave(courier);
}

static void run_step(pipeline *p) {
  cueig_gpu *gpu = p->gpu;
  int count = 0;
  if (uploads(p) && p->step < p->pieces) p->stages[count++] = UPLOAD;
  if (p->step >= 2) p->stages[count++] = DOWNLOAD;
  const int couriers = count;
  // The last stage falls to the calling thread, which has entered the device.
  if (p->step >= 1 && p->step <= p->pieces) p->stages[count++] = SOLVE;
  cueig_parallel(count, run_stage, p);
  for (int c = 0; c < couriers && !gpu->status; c++) {
    gpu->status = gpu->couriers[p->stages[c]]->status;
    if (gpu->status) *gpu->error = p->errors[p->stages[c]];
  }
}

static void run_overlapped(pipeline *p, cueig_meter meter) {
  cueig_gpu *gpu = p->gpu;
  for (stage s = UPLOAD; s <= DOWNLOAD && !gpu->status; s++) {
    if (gpu->couriers[s]) continue;
    gpu->status = cueig_gpu_open(&gpu->couriers[s], gpu->card.ordinal, gpu->error);
    if (!gpu->status) gpu->couriers[s]->bus = s == DOWNLOAD;
  }
  const int64_t steps = p->pieces + 2;
  for (; p->step < steps && cueig_gpu_report(gpu, meter, (double)p->step / (double)steps);
       p->step++) {
    run_step(p);
  }
}

static void run_in_turn(const pipeline *p, cueig_meter meter) {
  for (int64_t index = 0; index < p->pieces; index++) {
    if (index > 0 && !cueig_gpu_report(p->gpu, meter, (double)index / (double)p->pieces)) return;
    if (uploads(p)) upload(p, p->gpu, index);
    solve(p, index);
    if (!p->batch->resident) download(p, p->gpu, index);
  }
}

void cueig_batch_pipeline(cueig_gpu *gpu, const cueig_batch_job *job) {
  pipeline p = {gpu, job->problem, &job->route, job->batch, job->tally};
  cut(&p);
  if (gpu->status) return;
  if (job->batch->resident || p.pieces == 1) {
    run_in_turn(&p, job->meter);
  } else {
    run_overlapped(&p, job->meter);
  }
}
