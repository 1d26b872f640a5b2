// The blocks are found on the host. Each is then assembled where it is solved, in memory that the
// next one reuses, and only the pairs that may be selected come back.
#include "operator/eigen.h"

#include <float.h>
#include <math.h>

#include "base/budget.h"
#include "gpu/gpu.h"
#include "operator/action.h"
#include "operator/blocks.h"
#include "operator/operator.h"

// The share of the progress that finding the blocks takes.
#define SEARCH_SHARE 0.05
// Within this factor of 1, entries far below the largest's rounding are still normal floats.
#define SINGLE_REACH 0x1p64

typedef struct blockwise {
  cueig_solver *solver;
  const cueig_terms *h;
  double cost;
  cueig_error *error;

  cueig_spectrum spectrum;  // of the whole
  cueig_block *largest;
  cueig_room vectors;  // each block's wanted ones, in the problem's type
  int64_t elements;    // in use there

  // Where the plan runs.
  cueig_algebra algebra;
  cueig_status status;
  cueig_terms sent;
  int32_t *states;
  void *sums, *matrix;  // the same in double precision
  int64_t aside_bytes;
} blockwise;

// ---- One block ----

// It selects the block's wanted pairs, and among them those in the problem's interval.
static cueig_problem problem_of(const blockwise *s, const cueig_block *block, bool vectors) {
  cueig_problem problem = s->solver->problem;
  cueig_options *options = &problem.options;
  problem.n = options->stride = block->size;
  options->triangle = CUEIG_TRIANGLE_LOWER;
  options->values_only = !vectors;
  options->first = block->first;
  options->last = block->first + block->count;
  options->lower = ldexp(options->lower, -s->spectrum.exponent);
  options->upper = ldexp(options->upper, -s->spectrum.exponent);
  return problem;
}

static void enter(blockwise *s) {
  if (s->algebra.gpu) cueig_gpu_enter(s->algebra.gpu, s->error);
}

static cueig_status leave(blockwise *s) {
  return s->algebra.gpu ? cueig_gpu_leave(s->algebra.gpu) : s->status;
}

static cueig_status assemble(blockwise *s, const cueig_block *block) {
  const cueig_scalar *scalar = s->solver->problem.scalar;
  const int64_t size = block->size;
  const cueig_view sums = cueig_matrix(s->sums, cueig_widened(scalar), size, size);
  enter(s);
  cueig_upload(&s->algebra, cueig_matrix(s->states, cueig_scalar_of(CUEIG_INT32), size, 1),
               s->spectrum.order + block->start);
  cueig_terms_assemble(&s->algebra, &s->sent, s->cost, size < s->h->n ? s->states : NULL, sums);
  cueig_symmetrize(&s->algebra, cueig_matrix(s->matrix, scalar, size, size), sums,
                   s->spectrum.exponent);
  return leave(s);
}

// Makes room for so many more elements of vectors, and keeps those that are there.
static cueig_status extend(blockwise *s, int64_t more) {
  const int64_t each = s->solver->problem.scalar->bytes, bytes = (s->elements + more) * each;
  if (bytes <= s->vectors.capacity) return CUEIG_OK;
  cueig_room larger = {0};
  CUEIG_TRY(cueig_room_reserve(&larger, 0, bytes + s->vectors.capacity / 2, s->error));
  if (s->elements > 0) memcpy(larger.start, s->vectors.start, (size_t)(s->elements * each));
  cueig_room_free(&s->vectors);
  s->vectors = larger;
  return CUEIG_OK;
}

static cueig_status keep(blockwise *s, cueig_block *block, const cueig_problem *problem) {
  const cueig_dense *dense = &s->solver->dense;
  block->count = dense->spectrum.count;
  if (block->count == 0) return CUEIG_OK;
  void *vectors = NULL;
  if (!problem->options.values_only) {
    CUEIG_TRY(extend(s, block->size * block->count));
    vectors = s->vectors.start + s->elements * problem->scalar->bytes;
    block->ld = block->size;
    block->offset = s->elements - block->first * block->ld;
    s->elements += block->size * block->count;
  }
  double *values = s->spectrum.values + block->start + block->first;
  return cueig_dense_fetch(dense, problem, values, vectors, s->error);
}

static cueig_status solve_block(blockwise *s, cueig_block *block, bool vectors, cueig_meter meter) {
  cueig_solver *solver = s->solver;
  // Only their side of the selection is known of the values that are not asked for.
  for (int64_t i = 0; i < block->size; i++)
    s->spectrum.values[block->start + i] = i < block->first ? -DBL_MAX : DBL_MAX;
  if (block->count == 0) return CUEIG_OK;
  CUEIG_TRY(cueig_meter_report(meter, 0, s->error));
  CUEIG_TRY(assemble(s, block));

  cueig_problem problem = problem_of(s, block, vectors);
  const int64_t limit = problem.options.memory_limit;
  if (limit) problem.options.memory_limit -= s->aside_bytes;
  const cueig_job job = {.problem = &problem,
                         .lineup = solver->plan.route.lineup,
                         .a = s->matrix,
                         .resident = true,
                         .meter = meter,
                         .info = &solver->info,
                         .tally = &solver->tally};
  const cueig_status status = cueig_dense_solve(&solver->dense, &job, s->error);
  if (status == CUEIG_ERROR_OUT_OF_MEMORY)
    CUEIG_TRY(cueig_budget_check(limit, s->error->needed + s->aside_bytes, s->error));
  return status ? status : keep(s, block, &problem);
}

// ---- Memory ----

static int64_t lay_out(blockwise *s, void *base) {
  const cueig_scalar *scalar = s->solver->problem.scalar;
  const int64_t size = s->largest->size;
  cueig_arena arena = {base, 0};
  s->sent = cueig_terms_send(&s->algebra, &arena, s->h);
  s->states = cueig_take(&arena, size, sizeof *s->states);
  s->matrix = s->sums = cueig_take(&arena, size * size, cueig_widened(scalar)->bytes);
  if (scalar->is_single) s->matrix = cueig_take(&arena, size * size, scalar->bytes);
  return arena.used;
}

static cueig_status reserve(blockwise *s, const cueig_problem *largest) {
  cueig_solver *solver = s->solver;
  cueig_gpu *gpu = s->algebra.gpu;
  const int64_t limit = largest->options.memory_limit;
  const cueig_request request = {largest, CUEIG_WORK_MATRIX, .resident = true};
  s->aside_bytes = lay_out(s, NULL);
  const int64_t bytes = s->aside_bytes + cueig_plan_bytes(&solver->plan, &request, NULL);
  if (gpu) {
    enter(s);
    // Only with a limit is cuSOLVER asked for its share, since it may refuse the order.
    if (!gpu->status && !cueig_budget_allows(limit, bytes)) {
      const int64_t all = s->aside_bytes + cueig_plan_bytes(&solver->plan, &request, gpu);
      if (!gpu->status) gpu->status = cueig_budget_check(limit, all, s->error);
    }
    lay_out(s, cueig_gpu_reserve_aside(gpu, limit, s->aside_bytes));
    return leave(s);
  }
  CUEIG_TRY(cueig_budget_check(limit, bytes, s->error));
  CUEIG_TRY(cueig_budget_check_host(bytes, s->error));
  CUEIG_TRY(cueig_room_reserve(&solver->dense.aside, limit, s->aside_bytes, s->error));
  lay_out(s, solver->dense.aside.start);
  return CUEIG_OK;
}

// ---- All the blocks ----

static cueig_status make_plan(blockwise *s) {
  cueig_solver *solver = s->solver;
  const cueig_problem *problem = &solver->problem;
  cueig_spectrum *spectrum = &s->spectrum;
  s->largest = spectrum->blocks;
  for (cueig_block *b = spectrum->blocks; b < spectrum->blocks + spectrum->block_count; b++) {
    // A partition leaves every pair of a block wanted, which suits an interval.
    if (problem->options.range != CUEIG_RANGE_INTERVAL) cueig_spectrum_narrow(spectrum, problem, b);
    if (b->size > s->largest->size) s->largest = b;
  }
  const cueig_problem largest = problem_of(s, s->largest, !problem->options.values_only);
  CUEIG_TRY(cueig_solver_plan(solver, (cueig_request){&largest, CUEIG_WORK_MATRIX}, s->error));
  s->algebra = solver->plan.backend == CUEIG_BACKEND_GPU
                   ? cueig_algebra_on_gpu(solver->dense.gpu)
                   : cueig_algebra_on_cpu(&s->status, s->error);
  return reserve(s, &largest);
}

// The largest goes first, so that a lack of memory shows before other work is done.
static cueig_status solve_all(blockwise *s, bool vectors, cueig_meter meter) {
  cueig_spectrum *spectrum = &s->spectrum;
  double done = 0;
  for (int64_t i = 0; i < spectrum->block_count; i++) {
    cueig_block *block =
        &spectrum->blocks[(s->largest - spectrum->blocks + i) % spectrum->block_count];
    const double next = fmin(done + cueig_spectrum_share(spectrum, block), 1);
    CUEIG_TRY(solve_block(s, block, vectors, cueig_meter_part(meter, done, next)));
    done = next;
  }
  return cueig_spectrum_select(spectrum, &s->solver->problem, s->error);
}

static int64_t wanted_elements(const cueig_spectrum *spectrum) {
  int64_t elements = 0;
  for (int64_t b = 0; b < spectrum->block_count; b++)
    elements += spectrum->blocks[b].size * spectrum->blocks[b].count;
  return elements;
}

// Narrows each block to its pairs among the selected ones. The rest of it lies to either side.
static void narrow_to_selection(cueig_spectrum *spectrum) {
  for (cueig_block *b = spectrum->blocks; b < spectrum->blocks + spectrum->block_count; b++) {
    const double *values = spectrum->values + b->start;
    const cueig_pair *lowest = spectrum->pairs;
    // Ties go to the earlier block, as in the selection.
    for (b->first = b->count = 0; b->first < b->size; b->first++) {
      const double value = ldexp(values[b->first], spectrum->exponent);
      if (value > lowest->value ||
          (value == lowest->value && b - spectrum->blocks >= lowest->block))
        break;
    }
  }
  spectrum->blocks[spectrum->pairs->block].first = spectrum->pairs->index;
  for (int64_t k = 0; k < spectrum->count; k++) spectrum->blocks[spectrum->pairs[k].block].count++;
}

static cueig_status solve_selection(blockwise *s, cueig_meter meter) {
  const cueig_problem *problem = &s->solver->problem;
  if (problem->options.values_only) return solve_all(s, false, meter);
  if (problem->options.range == CUEIG_RANGE_INTERVAL) return solve_all(s, true, meter);
  // For indices in the middle, nearly every vector of every block could be wanted. The values
  // alone tell which are.
  if (wanted_elements(&s->spectrum) > 2 * problem->n * cueig_selected(problem)) {
    CUEIG_TRY(solve_all(s, false, cueig_meter_part(meter, 0, 0.4)));
    narrow_to_selection(&s->spectrum);
    meter = cueig_meter_part(meter, 0.4, 1);
  }
  CUEIG_TRY(extend(s, wanted_elements(&s->spectrum)));
  return solve_all(s, true, meter);
}

// The pairs now lie as a solve on the CPU leaves them, and are fetched in the same way.
static void hand_over(blockwise *s) {
  static const cueig_engine on_host = {.name = "blocks", .backend = CUEIG_BACKEND_CPU};
  cueig_dense *dense = &s->solver->dense;
  const cueig_spectrum spent = dense->spectrum;
  dense->spectrum = s->spectrum;
  s->spectrum = spent;
  if (s->elements > 0) {
    cueig_room_free(&dense->room);
    dense->room = s->vectors;
    s->vectors = (cueig_room){0};
  }
  dense->engine = &on_host;
  dense->working = s->solver->problem.scalar;
}

static cueig_status solve(blockwise *s, cueig_meter meter) {
  const cueig_problem *problem = &s->solver->problem;
  cueig_structure found;
  CUEIG_TRY(cueig_find_blocks(s->h, problem, &s->spectrum, &found,
                              cueig_meter_part(meter, 0, SEARCH_SHARE), s->error));
  if (problem->scalar->is_single &&
      (found.largest > SINGLE_REACH || found.largest < 1 / SINGLE_REACH)) {
    (void)frexp(found.largest, &s->spectrum.exponent);
  }
  CUEIG_TRY(make_plan(s));
  CUEIG_TRY(solve_selection(s, cueig_meter_part(meter, SEARCH_SHARE, 0.99)));
  cueig_info *info = &s->solver->info;
  info->blocks = found.blocks;
  info->bandwidth = found.bandwidth;
  info->real = problem->scalar->is_complex && !found.has_imaginary;
  hand_over(s);
  return cueig_meter_report(meter, 1, s->error);
}

cueig_status cueig_solve_by_blocks(cueig_solver *solver, const cueig_terms *h, cueig_meter meter,
                                   cueig_error *error) {
  blockwise s = {solver, h, cueig_terms_cost(h), error};
  const cueig_status status = solve(&s, meter);
  cueig_spectrum_free(&s.spectrum);
  cueig_room_free(&s.vectors);
  return status;
}
