// Solves each block: the small ones together, and the others by the engine, alone or in flocks.
#include "dense/device/flock.h"
#include "kernels/dense/images.h"

static cueig_kernel gather = {&cueig_image_gather, "gather", CUEIG_TILE_THREADS};
static cueig_kernel small_blocks = {&cueig_image_small_blocks, "small_blocks", CUEIG_TILE_THREADS};
static cueig_kernel audit_small = {&cueig_image_audit_small, "audit_small", CUEIG_TILE_THREADS};

// The blocks that are not small, largest first. A flock is a stretch of them.
typedef struct list {
  const int32_t *blocks;
  int64_t length;
} list;

// Gives every block its place in storage, and copies each large one there, scaled and exactly
// Hermitian. That must come first, since the engine's scratch memory may hold the input.
static void gather_blocks(cueig_device_solve *s, list large) {
  cueig_block *const blocks = s->spectrum->blocks;
  int64_t offset = 0;
  for (int64_t first = 0, count; first < large.length; first += count) {
    count = cueig_flock_count(s, large.blocks + first, large.length - first);
    const int64_t n = blocks[large.blocks[first]].size, ld = cueig_round_up(n, CUEIG_TILE);
    if (count > 1)
      cueig_gpu_zero(s->gpu, (char *)s->storage + offset * s->working->bytes,
                     count * ld * n * s->working->bytes);
    for (int64_t m = first; m < first + count; m++, offset += ld * n) {
      cueig_block *block = &blocks[large.blocks[m]];
      block->offset = offset;
      block->ld = ld;
      cueig_launch(s->gpu, &gather, s->problem->scalar, cueig_tile_grid(s, block->size),
                   &(cueig_gather_args){s->source, s->order, s->spectrum->exponent,
                                        cueig_format_of(s->working), s->storage,
                                        cueig_span_of(block, 0), ld});
    }
  }
  for (cueig_block *block = blocks; block < blocks + s->spectrum->block_count; block++) {
    if (!cueig_is_small(s, block)) continue;
    block->offset = offset;
    block->ld = CUEIG_TILE;
    offset += block->ld * block->size;
  }
}

// There may be thousands, and an engine would spend its time starting kernels.
static void solve_small_blocks(cueig_device_solve *s) {
  cueig_spectrum *spectrum = s->spectrum;
  cueig_block *const end = spectrum->blocks + spectrum->block_count;
  int64_t count = 0;
  for (cueig_block *block = spectrum->blocks; block < end; block++) {
    if (cueig_is_small(s, block)) s->host_spans[count++] = cueig_span_of(block, 0);
  }
  if (count == 0) return;
  const int64_t value_bytes = spectrum->n * (int64_t)sizeof *s->values;
  cueig_gpu_copy(s->gpu, s->spans, s->host_spans, count * (int64_t)sizeof *s->spans);
  cueig_gpu_zero(s->gpu, s->values, value_bytes);
  const cueig_small_blocks_args args = {
      s->source,      s->order, spectrum->exponent, cueig_format_of(s->working),
      s->storage,     s->spans, s->values,          s->audit.tolerances.column,
      s->audit.failed};
  cueig_launch(s->gpu, &small_blocks, s->problem->scalar, (cueig_grid){count}, &args);
  cueig_launch(s->gpu, &audit_small, s->problem->scalar, (cueig_grid){count}, &args);
  cueig_gpu_download(s->gpu, spectrum->values, s->values, value_bytes);
  for (cueig_block *block = spectrum->blocks; block < end && !s->gpu->status; block++) {
    if (cueig_is_small(s, block)) cueig_spectrum_narrow(spectrum, s->problem, block);
  }
}

static void solve_and_check(cueig_device_solve *s, const cueig_task *task) {
  cueig_gpu *gpu = s->gpu;
  const cueig_block *block = task->block;
  cueig_audit_matrix(gpu, &s->audit, task->a);
  if (!gpu->status) gpu->status = s->attempt.engine->solve(task);
  cueig_gpu_copy(gpu, s->values, s->spectrum->values + block->start,
                 block->size * (int64_t)sizeof *s->values);
  cueig_audit_result(gpu, &s->audit, task->a, block->first, block->count);
}

static void solve_large_blocks(cueig_device_solve *s, list large) {
  const cueig_meter meter = cueig_meter_part(s->job->meter, CUEIG_PRELUDE, 1 - CUEIG_CODA);
  cueig_spectrum *spectrum = s->spectrum;
  double done = 0;
  for (int64_t first = 0, count; first < large.length && !s->gpu->status; first += count) {
    const int32_t *flock = large.blocks + first;
    count = cueig_flock_count(s, flock, large.length - first);
    const double before = done;
    for (int64_t m = 0; m < count; m++)
      done += cueig_spectrum_share(spectrum, &spectrum->blocks[flock[m]]);
    cueig_block *block = &spectrum->blocks[*flock];
    const int64_t n = block->size;
    const cueig_view stored = cueig_matrix((char *)s->storage + block->offset * s->working->bytes,
                                           s->working, block->ld, n);
    const cueig_task task = {
        s->problem, spectrum, block,
        cueig_repeated(cueig_part(stored, 0, 0, n, n), count, block->ld * n), s->scratch,
        s->scratch_bytes, cueig_meter_part(meter, before, done), s->gpu->error, s->attempt.number,
        .gpu = s->gpu,
        // Leaving out the other blocks' rows and columns cannot widen the band.
        .bandwidth = cueig_min(s->job->info->bandwidth, n - 1)};
    count > 1 ? cueig_flock_solve(s, task, flock) : solve_and_check(s, &task);
    cueig_gpu_report_ahead(s->gpu, meter, done);
  }
}

void cueig_device_solve_blocks(cueig_device_solve *s) {
  if (s->gpu->status) return;
  s->audit.tolerances = cueig_tolerances_for(s->problem, s->attempt.is_last);
  s->audit.values = s->values;
  s->audit.failed = &s->findings->failed;
  int32_t *numbers = s->spectrum->parent;  // which has done its work
  const list large = {numbers, cueig_list_large_blocks(s, numbers)};
  gather_blocks(s, large);
  solve_small_blocks(s);
  solve_large_blocks(s, large);
}

void cueig_device_hear_checks(cueig_device_solve *s) {
  int failed = 0;
  cueig_gpu_download(s->gpu, &failed, s->audit.failed, sizeof failed);
  if (!s->gpu->status && failed) s->gpu->status = cueig_refuse_result(s->gpu->error);
}

// ---- The engine that leaves it all to the small blocks' kernel ----

static bool fits(const cueig_machine *machine, const cueig_problem *problem, const char **why) {
  (void)machine;
  *why = "the matrix is too large for Jacobi's method";
  return problem->n <= CUEIG_SMALL_BLOCK;
}

static int64_t bytes(cueig_gpu *gpu, const cueig_scalar *working, int64_t n, bool vectors) {
  (void)gpu, (void)working, (void)n, (void)vectors;
  return 0;
}

const cueig_engine cueig_jacobi_engine = {
    "Jacobi's method", CUEIG_ALGORITHM_FUSED, CUEIG_BACKEND_GPU, .widens = true, fits, bytes};
