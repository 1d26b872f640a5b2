// A sweep whose members go together on the GPU, where no solver sees their structure. So that is
// found once, from the operators. Each sector is then a sweep of its own, real and banded if it can
// be, and the host merges their pairs.
#include <stdio.h>
#include <string.h>

#include "base/budget.h"
#include "base/element.h"
#include "cpu/loop.h"
#include "dynamics/points.h"
#include "solver/thresholds.h"

// The sectors' pairs wait for the merge in at most so much memory.
enum { WAITING_BYTES = 1 << 30 };

// Gives one solve a part of the call's progress.
typedef struct relay {
  cueig_meter meter;
  double reached;  // of the whole call
  cueig_error error;
} relay;

static int pass_on(void *user, int64_t done, int64_t total) {
  relay *r = user;
  const double fraction = (double)done / (double)total;
  r->reached = r->meter.start + fraction * r->meter.span;
  return cueig_meter_report(r->meter, fraction, &r->error) != CUEIG_OK;
}

static void divert_progress(cueig_options *options, relay *r, cueig_meter meter) {
  r->meter = meter;
  options->progress = meter.progress ? pass_on : NULL;
  options->user = r;
}

typedef struct merge {
  cueig_hamiltonian *h;
  cueig_problem whole;
  const cueig_scalar *working;
  const cueig_spectrum *parts;
  int64_t candidates;  // pairs of one point, over all the sectors
  int64_t below;       // those of them that lie under the selection
  int64_t again;       // points of which some sector was solved again, at least
  cueig_plan plan;     // that of the whole, with the largest sector's engine
  int64_t largest;
  relay progress;

  // For the points in hand.
  cueig_piece result;
  cueig_batch *waiting;  // for each sector
  cueig_pair *pairs;     // for each point
} merge;

static int64_t lay_out(merge *m, int64_t points, void *base) {
  cueig_arena arena = {base, 0};
  m->waiting = cueig_take(&arena, m->parts->block_count, sizeof *m->waiting);
  m->pairs = cueig_take(&arena, points * m->candidates, sizeof *m->pairs);
  for (int64_t b = 0; b < m->parts->block_count; b++) {
    const cueig_block *sector = &m->parts->blocks[b];
    cueig_batch part = {points,
                        .values = cueig_take(&arena, points * sector->count, sizeof(double))};
    if (!m->whole.options.values_only)
      part.vectors = cueig_take(&arena, points * sector->count * sector->size, m->working->bytes);
    if (base) m->waiting[b] = part;
  }
  return arena.used;
}

// ---- Solving ----

static cueig_status solve_sector(merge *m, int64_t b, const double *c, cueig_meter meter,
                                 cueig_error *error) {
  const cueig_block *sector = &m->parts->blocks[b];
  cueig_solver *solver = m->h->solver;
  solver->problem =
      (cueig_problem){m->working, sector->size, m->whole.options, .bandwidth = sector->ld};
  cueig_options *options = &solver->problem.options;
  options->backend = CUEIG_BACKEND_GPU;
  options->stride = sector->size;
  options->first = sector->first;
  options->last = sector->first + sector->count;
  divert_progress(options, &m->progress, meter);
  CUEIG_TRY(cueig_hamiltonian_plan(m->h, CUEIG_WORK_BATCH, m->result.count, error));
  CUEIG_TRY(cueig_solve_points(m->h, c, m->parts->order + sector->start, m->waiting[b], error));
  if (sector->size <= m->largest) return CUEIG_OK;
  m->largest = sector->size;
  m->plan.algorithm = solver->plan.algorithm;
  // A reason names the back end, and after a semicolon the engine.
  const size_t start = strcspn(m->plan.reason, ";");
  (void)snprintf(m->plan.reason + start, sizeof m->plan.reason - start, "%s",
                 solver->plan.reason + strcspn(solver->plan.reason, ";"));
  return CUEIG_OK;
}

// ---- Merging ----

static void place_vector(const merge *m, int64_t point, cueig_pair pair, void *to) {
  const cueig_block *sector = &m->parts->blocks[pair.block];
  const int64_t start = (point * sector->count + pair.index) * sector->size;
  memset(to, 0, (size_t)(m->whole.n * m->whole.scalar->bytes));
  for (int64_t i = 0; i < sector->size; i++) {
    cueig_store(m->whole.scalar, to, m->parts->order[sector->start + i],
                cueig_load(m->working, m->waiting[pair.block].vectors, start + i));
  }
}

static void merge_point(void *context, int64_t point, int worker) {
  (void)worker;
  const merge *m = context;
  cueig_pair *pairs = m->pairs + point * m->candidates, *next = pairs;
  for (int32_t b = 0; b < m->parts->block_count; b++) {
    const int64_t count = m->parts->blocks[b].count;
    for (int32_t i = 0; i < count; i++)
      *next++ = (cueig_pair){m->waiting[b].values[point * count + i], b, i};
  }
  cueig_sort_pairs(pairs, m->candidates);
  const int64_t k = cueig_selected(&m->whole), vector_bytes = m->whole.n * m->whole.scalar->bytes;
  for (int64_t j = 0; j < k; j++) {
    m->result.values[point * k + j] = pairs[m->below + j].value;
    if (m->result.vectors)
      place_vector(m, point, pairs[m->below + j],
                   (char *)m->result.vectors + (point * k + j) * vector_bytes);
  }
}

// ---- The whole ----

static cueig_status solve_some(merge *m, const double *c, cueig_meter meter, cueig_error *error) {
  double done = 0;
  int64_t again = 0;
  for (int64_t b = 0; b < m->parts->block_count; b++) {
    const double before = done;
    done += cueig_spectrum_share(m->parts, &m->parts->blocks[b]);
    CUEIG_TRY(solve_sector(m, b, c, cueig_meter_part(meter, before, done), error));
    again = cueig_max(again, m->h->solver->tally.count);
  }
  m->again += again;
  // A component takes about a nanosecond, and a pair's place in the order a hundred.
  const int64_t each = m->result.vectors ? m->whole.n * cueig_selected(&m->whole) : 0;
  const int workers = cueig_workers_for(m->result.count * (each + 100 * m->candidates));
  cueig_loop_run((cueig_loop){merge_point, m, m->result.count, workers});
  return CUEIG_OK;
}

static cueig_status solve_all(merge *m, const double *c, const cueig_batch *batch,
                              cueig_error *error) {
  for (cueig_block *sector = m->parts->blocks; sector < m->parts->blocks + m->parts->block_count;
       sector++) {
    cueig_spectrum_narrow(m->parts, &m->whole, sector);
    m->candidates += sector->count;
    m->below -= sector->first;
  }
  const int64_t room =
      cueig_budget_on_host(cueig_min(lay_out(m, batch->count, NULL), WAITING_BYTES));
  const int64_t most = lay_out(m, batch->count, NULL) <= room
                           ? batch->count
                           : cueig_max(room / lay_out(m, 1, NULL), 1);
  CUEIG_TRY(cueig_room_reserve(&m->h->workspace, 0, lay_out(m, most, NULL), error));

  // The end is reported only on success.
  const cueig_meter meter = cueig_meter_of(&m->whole.options);
  const double share = 0.999 / (double)batch->count;
  for (int64_t first = 0; first < batch->count; first += most) {
    m->result = cueig_batch_piece(&m->whole, batch, first, cueig_min(most, batch->count - first));
    (void)lay_out(m, m->result.count, m->h->workspace.start);
    CUEIG_TRY(solve_some(
        m, c + first * m->h->matrices.operators.count,
        cueig_meter_part(meter, share * (double)first, share * (double)(first + m->result.count)),
        error));
  }
  return cueig_meter_report(meter, 1, error);
}

// The whole matrices name a point's failure by the right place, and a limit that is sure to do.
static bool is_for_the_whole(cueig_status status, const cueig_options *options) {
  return status == CUEIG_ERROR_NOT_FINITE || status == CUEIG_ERROR_NO_CONVERGENCE ||
         (status == CUEIG_ERROR_OUT_OF_MEMORY && options->memory_limit);
}

static cueig_status solve_and_merge(cueig_hamiltonian *h, const double *c, const cueig_batch *batch,
                                    const cueig_scalar *working, cueig_error *error) {
  cueig_solver *solver = h->solver;
  const cueig_plan plan = solver->plan;
  merge m = {h,
             solver->problem,
             working,
             &h->sectors.parts,
             .below = solver->problem.options.first,
             .plan = plan};
  cueig_status status = solve_all(&m, c, batch, error);
  solver->problem = m.whole;
  solver->plan = status ? plan : m.plan;
  solver->info.algorithm = solver->plan.algorithm;
  memcpy(solver->info.reason, solver->plan.reason, sizeof plan.reason);
  solver->tally.count = status ? 0 : m.again;
  if (!is_for_the_whole(status, &m.whole.options)) return status;
  divert_progress(&solver->problem.options, &m.progress,
                  cueig_meter_part(cueig_meter_of(&m.whole.options), m.progress.reached, 1));
  status = cueig_solve_points(h, c, NULL, *batch, error);
  solver->problem = m.whole;
  return status;
}

cueig_status cueig_solve_by_sectors(cueig_hamiltonian *h, const double *c, cueig_batch batch,
                                    cueig_error *error) {
  cueig_solver *solver = h->solver;
  cueig_problem *problem = &solver->problem;
  const cueig_options *options = &problem->options;
  if (!solver->plan.route.pieces || options->algorithm || options->metric ||
      problem->n < SECTORS_ORDER || batch.count * cueig_selected(problem) == 0) {
    return cueig_solve_points(h, c, NULL, batch, error);
  }
  const cueig_sectors *sectors = &h->sectors;
  if (!sectors->blocks) {
    // What cannot hold a byte for each entry cannot hold a matrix, and that says what is needed.
    if (!cueig_budget_allows(options->memory_limit, problem->n * problem->n))
      return cueig_solve_points(h, c, NULL, batch, error);
    CUEIG_TRY(cueig_sectors_find(&h->sectors, solver->dense.gpu, cueig_hamiltonian_operators(h, 0),
                                 options->memory_limit, error));
  }
  const cueig_scalar *working =
      cueig_scalar_with(sectors->has_imaginary, problem->scalar->is_single);
  problem->bandwidth = cueig_max(sectors->bandwidth, 1);
  CUEIG_TRY(sectors->blocks == 1 && working == problem->scalar
                ? cueig_solve_points(h, c, NULL, batch, error)
                : solve_and_merge(h, c, &batch, working, error));
  solver->info.blocks = sectors->blocks;
  solver->info.bandwidth = sectors->bandwidth;
  solver->info.real = working != problem->scalar;
  return CUEIG_OK;
}
