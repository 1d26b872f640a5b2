// Cuts a batch into pieces that fit. Our arrays lie aside from the workspace of the Hermitian
// solve.
#include "base/budget.h"
#include "reduced/reduction.h"

enum {
  MOST_MEMBERS = 1 << 15,  // in a piece: enough to hide its launches, at any order
  HOST_BYTES = 32 << 20,   // a piece on the CPU, where more would only leave the caches
};

typedef struct layout {
  int64_t device, host;  // bytes
} layout;

static layout lay_out(cueig_reduction *r, const cueig_method *method, void *device_base,
                      void *host_base) {
  const cueig_feed *feed = r->job->batch->feed;
  const int64_t columns = r->capacity * r->problem->n;
  cueig_arena device = {device_base, 0}, host = {host_base, 0};
  r->feed_scratch = cueig_take(&device, r->capacity, feed ? feed->scratch_bytes : 0);
  r->values = cueig_take(&device, columns, sizeof *r->values);
  r->selected = cueig_take(&device, columns, sizeof *r->selected);
  r->notes = cueig_take(&device, columns, sizeof *r->notes);
  r->summaries = cueig_take(&device, r->capacity, sizeof *r->summaries);
  method->lay_out(r, &device, &host);
  r->held = device.used + (r->gpu ? 0 : host.used);
  return (layout){device.used, host.used};
}

// The least with which the engines can work.
static int64_t inner_bytes(const cueig_reduction *r) {
  const cueig_route *route = &r->job->route;
  cueig_arena arena = {0};
  (void)cueig_take(&arena, 1,
                   route->pieces ? cueig_piece_bytes(r->gpu, route->pieces, &r->inner, 1)
                                 : cueig_dense_bytes(r->gpu, route->lineup.first, &r->inner, true));
  return arena.used;
}

// What our arrays aim for. The engines get as much again.
static int64_t budget(const cueig_reduction *r, int64_t for_engines) {
  const int64_t limit = r->problem->options.memory_limit;
  if (!r->gpu) return cueig_min(HOST_BYTES, limit ? (limit - for_engines) / 2 : HOST_BYTES);
  const int64_t wanted = cueig_budget_for_batch(limit, r->gpu->card.memory_bytes) - for_engines;
  const int64_t kept = r->gpu->aside.bytes + r->gpu->workspace.bytes;
  return cueig_min(wanted, cueig_budget_on_card(kept, cueig_gpu_free_bytes(r->gpu))) / 2;
}

static layout choose_capacity(cueig_reduction *r, const cueig_method *method, int64_t for_engines) {
  r->capacity = r->job->route.singly ? 1 : cueig_min(r->job->batch->count, MOST_MEMBERS);
  const int64_t allowed = r->capacity > 1 ? budget(r, for_engines) : 0;
  for (;; r->capacity = cueig_ceil_div(r->capacity, 2)) {
    const layout bytes = lay_out(r, method, NULL, NULL);
    if (r->capacity == 1 || r->held <= allowed) return bytes;
  }
}

static cueig_status reserve(cueig_reduction *r, const cueig_method *method, cueig_room *on_host) {
  const int64_t limit = r->problem->options.memory_limit;
  cueig_reduction_enter(r);
  cueig_status *status = r->algebra.status;
  const int64_t for_engines = inner_bytes(r);
  const layout bytes = choose_capacity(r, method, for_engines);
  if (!*status) *status = cueig_budget_check(limit, r->held + for_engines, r->error);
  if (!*status) *status = cueig_room_reserve(on_host, 0, bytes.host, r->error);
  // Under a limit, a larger room from an earlier call is not kept.
  const int64_t most = limit ? bytes.device : 0;
  void *base = NULL;
  if (r->gpu) {
    base = cueig_gpu_reserve_aside(r->gpu, most, bytes.device);
  } else if (!*status) {
    *status = cueig_room_reserve(&r->dense->aside, most, bytes.device, r->error);
    base = r->dense->aside.start;
  }
  lay_out(r, method, base, on_host->start);
  if (limit) r->inner.options.memory_limit = limit - r->held;
  return cueig_reduction_leave(r);
}

static cueig_status solve_pieces(cueig_reduction *r, const cueig_method *method) {
  const cueig_batch *batch = r->job->batch;
  const double count = (double)batch->count;
  for (int64_t first = 0; first < batch->count; first += r->capacity) {
    const int64_t end = cueig_min(first + r->capacity, batch->count);
    r->piece = cueig_batch_piece(r->problem, batch, first, end - first);
    r->meter = cueig_meter_part(r->job->meter, (double)first / count, (double)end / count);
    CUEIG_TRY(cueig_meter_report(r->meter, 0, r->error));
    CUEIG_TRY(method->solve(r));
    if (r->is_lone || batch->resident || !r->gpu) continue;
    cueig_waiting all = r->pairs;
    all.count *= r->piece.count;
    CUEIG_TRY(cueig_reduced_fetch(&all, r->problem, r->piece.values, r->piece.vectors, r->error));
  }
  return CUEIG_OK;
}

cueig_status cueig_reduce(cueig_reduction *r, const cueig_method *method) {
  cueig_room on_host = {0};
  cueig_status status = reserve(r, method, &on_host);
  if (!status) status = solve_pieces(r, method);
  cueig_room_free(&on_host);
  return status;
}
