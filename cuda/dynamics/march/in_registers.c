// The kernels of kernels/dynamics/march.cu, which hold G's table in registers for a whole march.
#include <math.h>

#include "dynamics/march/deal.h"
#include "dynamics/march/stepper.h"
#include "dynamics/march/table.h"
#include "gpu/gpu.h"
#include "kernels/dynamics/images.h"

enum { WARP = 32, MOST_SPLIT = 5 };

#define BLOCK_HAND(width, threads, batch) {"march_block_" #width, width, threads, false},
#define GRID_HAND(width, threads, batch) {"march_grid_" #width, width, threads, true},
static const cueig_hand hands[] = {CUEIG_BLOCK_MARCHES(BLOCK_HAND) CUEIG_GRID_MARCHES(GRID_HAND)};

static cueig_kernel contraction = {&cueig_image_march, "march_contract", CUEIG_CONTRACT_THREADS};

// A kernel, and its launch for some lanes.
typedef struct shape {
  cueig_hand hand;
  int64_t threads, blocks;  // for a lane
  int64_t together;         // the lanes in a launch
  double nanoseconds;       // of a term
} shape;

typedef struct resident {
  shape shape;
  cueig_kernel kernel;
  cueig_deal deals[2];
  cueig_rows rows;
  double *weights, *coefficients, *boards;
  cueig_time_step *steps;
  unsigned *arrivals;
} resident;

// ---- Choosing the kernel ----

static shape shape_for(const cueig_card *card, cueig_hand hand, int64_t length, int64_t lanes) {
  const int64_t threads = cueig_round_up(length << hand.split, WARP), units = card->multiprocessors;
  const double slots = (double)(threads * hand.width);
  shape s = {hand, threads, 1, lanes, INFINITY};
  if (!hand.is_grid) {
    if (threads > hand.most_threads) return s;
    const double latency =
        BLOCK_BARRIER_NS + hand.width * BLOCK_WIDTH_NS + hand.split * BLOCK_SHUFFLE_NS;
    s.nanoseconds = latency + (double)cueig_ceil_div(lanes, units) * slots * BLOCK_SLOT_NS;
    return s;
  }
  // With one block to a multiprocessor they are all sure to be running.
  s.threads = cueig_round_up(cueig_ceil_div(threads * lanes, units), WARP);
  s.threads = cueig_min(cueig_max(s.threads, SMALLEST_GRID_BLOCK), hand.most_threads);
  s.blocks = cueig_ceil_div(threads, s.threads);
  s.together = cueig_min(units / s.blocks, lanes);
  if (s.together == 0 || !card->cooperative) return s;
  const double term = GRID_BARRIER_NS + (double)s.blocks * GRID_BLOCK_NS +
                      hand.split * BLOCK_SHUFFLE_NS +
                      (double)(s.threads * hand.width) * BLOCK_SLOT_NS;
  s.nanoseconds = (double)cueig_ceil_div(lanes, s.together) * term;
  return s;
}

static shape best_shape(const cueig_course *course, int64_t lanes) {
  const cueig_system *system = course->system;
  const int64_t widest = cueig_max(system->tables[0].widest,
                                   course->schedule.is_gradient ? system->tables[1].widest : 0);
  shape best = {.nanoseconds = INFINITY};
  for (size_t h = 0; h < sizeof hands / sizeof *hands; h++) {
    for (cueig_hand hand = hands[h]; hand.split <= MOST_SPLIT; hand.split++) {
      if (hand.width << hand.split < widest) continue;
      const shape s = shape_for(&course->algebra.gpu->card, hand, system->length, lanes);
      if (s.nanoseconds < best.nanoseconds) best = s;
    }
  }
  return best;
}

// A step's assembly costs about two terms.
static double nanoseconds(const cueig_course *course, int64_t lanes, int64_t pulses) {
  (void)pulses;
  if (!course->algebra.gpu) return INFINITY;
  const cueig_schedule *s = &course->schedule;
  return (s->terms + 2 * s->steps + 1) * best_shape(course, lanes).nanoseconds;
}

// ---- Its arrays ----

static int64_t state_bytes(const cueig_system *system) {
  (void)system;
  return sizeof(resident);
}

static char *send(cueig_gpu *gpu, cueig_arena *arena, const void *array, int64_t bytes) {
  char *copy = cueig_take(arena, bytes, 1);
  if (copy) cueig_gpu_upload(gpu, copy, array, bytes, 1, bytes);
  return copy;
}

// Each of these two lies in one piece, which starts with its values.

static cueig_deal send_deal(cueig_course *course, cueig_arena *arena, cueig_table *table,
                            const cueig_hand *hand) {
  cueig_gpu *gpu = course->algebra.gpu;
  const int64_t threads = cueig_dealt_threads(course->system, hand), slots = threads * hand->width;
  if (arena->base && !gpu->status)
    gpu->status = cueig_table_deal(table, course->system, hand, gpu->error);
  double *values = (double *)send(gpu, arena, table->deal.values, cueig_table_bytes(slots));
  if (!values) return (cueig_deal){0};
  int32_t *cols = (int32_t *)(values + slots);
  return (cueig_deal){(int32_t)threads, hand->split, cols, (uint16_t *)(cols + slots), values};
}

static cueig_rows send_rows(cueig_gpu *gpu, cueig_arena *arena, const cueig_table *table,
                            int64_t length) {
  double *values =
      (double *)send(gpu, arena, table->rows.values, cueig_rows_bytes(table->entries, length));
  return values ? cueig_rows_at(values, table->entries, length) : (cueig_rows){0};
}

static void lay_out(cueig_course *course, cueig_arena *arena, cueig_extent extent) {
  resident *r = course->state;
  cueig_system *system = course->system;
  const cueig_schedule *schedule = &course->schedule;
  cueig_gpu *gpu = course->algebra.gpu;
  r->shape = best_shape(course, extent.lanes);
  const cueig_hand *hand = &r->shape.hand;
  r->kernel =
      (cueig_kernel){&cueig_image_march, hand->kernel, (int)r->shape.threads, hand->is_grid};
  for (int t = 0; t <= schedule->is_gradient; t++)
    r->deals[t] = send_deal(course, arena, &system->tables[t], hand);
  if (schedule->is_gradient) r->rows = send_rows(gpu, arena, &system->tables[0], system->length);
  r->weights = (double *)send(gpu, arena, schedule->weights, sizeof schedule->weights);
  r->steps = cueig_take(arena, extent.steps, sizeof *r->steps);
  r->coefficients =
      cueig_take(arena, extent.steps * extent.pulses * (system->operators + 1), sizeof(double));
  if (!hand->is_grid) return;
  r->arrivals = cueig_take(arena, r->shape.together * CUEIG_BARRIER_WORDS, sizeof *r->arrivals);
  r->boards = cueig_take(arena, r->shape.together * 4 * system->length, sizeof *r->boards);
}

// ---- Launches ----

static cueig_march with_steps_sent(cueig_gpu *gpu, const resident *r, cueig_march m) {
  cueig_gpu_copy(gpu, r->steps, m.steps, m.count * (int64_t)sizeof *m.steps);
  m.steps = r->steps;
  return m;
}

static void march(cueig_course *course, const cueig_march *m) {
  resident *r = course->state;
  cueig_gpu *gpu = course->algebra.gpu;
  const int64_t bytes = m->count * m->pulses * m->owners * (int64_t)sizeof(double);
  cueig_gpu_upload(gpu, r->coefficients, m->coefficients, bytes, 1, bytes);
  cueig_march_args args = {with_steps_sent(gpu, r, *m), r->deals[m->heading != CUEIG_FORWARD],
                           .order = course->system->is_open ? (int32_t)course->system->n : 0,
                           r->arrivals, r->boards};
  args.march.coefficients = r->coefficients;
  args.march.weights = r->weights;
  if (!r->shape.hand.is_grid) {
    cueig_launch(gpu, &r->kernel, NULL, (cueig_grid){m->lanes}, &args);
    return;
  }
  for (; args.first_lane < m->lanes; args.first_lane += r->shape.together) {
    const int64_t lanes = cueig_min(r->shape.together, m->lanes - args.first_lane);
    cueig_gpu_zero(gpu, r->arrivals, lanes * CUEIG_BARRIER_WORDS * (int64_t)sizeof *r->arrivals);
    cueig_launch(gpu, &r->kernel, NULL, (cueig_grid){r->shape.blocks, lanes}, &args);
  }
}

static void contract(cueig_course *course, const cueig_march *m, const double *forward_terms,
                     double *slopes) {
  const resident *r = course->state;
  cueig_gpu *gpu = course->algebra.gpu;
  cueig_launch(gpu, &contraction, NULL, (cueig_grid){m->count * m->lanes * (m->owners - 1)},
               &(cueig_contract_args){with_steps_sent(gpu, r, *m), forward_terms, r->rows, slopes});
}

const cueig_stepper cueig_in_registers = {"states are stepped by a sparse table in registers",
                                          .needs_table = true,
                                          .nanoseconds = nanoseconds,
                                          .state_bytes = state_bytes,
                                          .lay_out = lay_out,
                                          .march = march,
                                          .contract = contract};
