// Solves each block: the small ones together, and the others by the engine, alone or in flocks.
#include "dense/device/flock.h"
#include "kernels/dense/images.h"

static cueig_kernel gather = {&cueig_image_gather, "gather", CUEIG_TILE_THREADS};
static cueig_kernel small_blocks = {&cueig_image_small_blocks, "small_blocks", CUEIG_TILE_THREADS};
static cueig_kernel audit_small = {&cueig_image_audit_small, "audit_small", CUEIG_TILE_THREADS};

// Where each small block lies. Returns the end of them all.
static int64_t place_small_blocks(cueig_device_solve *s) {
  int64_t offset = 0;
  for (cueig_block *block = s->spectrum->blocks;
       block < s->spectrum->blocks + s->spectrum->block_count; block++) {
    if (!cueig_is_small(s, block)) continue;
    block->offset = offset;
    block->ld = CUEIG_TILE;
    offset += block->ld * block->size;
  }
  return offset;
}

// Copies blocks out of the input, scaled and exactly Hermitian, as the members of `a`.
static void gather_blocks(cueig_device_solve *s, const int32_t *blocks, int64_t offset,
                          cueig_view a) {
  if (a.count > 1) cueig_gpu_zero(s->gpu, a.data, a.count * a.step * a.scalar->bytes);
  for (int64_t m = 0; m < a.count; m++) {
    cueig_block *block = &s->spectrum->blocks[blocks[m]];
    block->offset = offset + m * a.step;
    block->ld = a.stride;
    cueig_launch(s->gpu, &gather, s->problem->scalar, cueig_tile_grid(s, block->size),
                 &(cueig_gather_args){s->source, s->order, s->spectrum->exponent,
                                      cueig_format_of(s->working), s->storage,
                                      cueig_span_of(block, 0), block->ld});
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

// They follow one another in storage from `offset` on.
static void solve_large_blocks(cueig_device_solve *s, int64_t offset) {
  const cueig_meter meter = cueig_meter_part(s->job->meter, CUEIG_PRELUDE, 1 - CUEIG_CODA);
  cueig_spectrum *spectrum = s->spectrum;
  const int32_t *next = spectrum->parent, *const end =
                                              next + cueig_list_large_blocks(s, spectrum->parent);
  for (double done = 0; next < end && !s->gpu->status;) {
    cueig_block *block = &spectrum->blocks[*next];
    const int64_t n = block->size, ld = cueig_round_up(n, CUEIG_TILE),
                  count = cueig_flock_count(s, next, end - next);
    const cueig_view stored =
        cueig_matrix((char *)s->storage + offset * s->working->bytes, s->working, ld, n);
    const double before = done;
    for (int64_t m = 0; m < count; m++)
      done += cueig_spectrum_share(spectrum, &spectrum->blocks[next[m]]);
    const cueig_task task = {
        s->problem, spectrum, block, cueig_repeated(cueig_part(stored, 0, 0, n, n), count, ld * n),
        s->scratch, s->scratch_bytes, cueig_meter_part(meter, before, done), s->gpu->error,
        s->attempt.number, .gpu = s->gpu,
        // Leaving out the other blocks' rows and columns cannot widen the band.
        .bandwidth = cueig_min(s->job->info->bandwidth, n - 1)};
    gather_blocks(s, next, offset, task.a);
    count > 1 ? cueig_flock_solve(s, task, next) : solve_and_check(s, &task);
    (void)cueig_gpu_report(s->gpu, meter, done);
    offset += count * ld * n;
    next += count;
  }
}

void cueig_device_solve_blocks(cueig_device_solve *s) {
  if (s->gpu->status) return;
  s->audit.tolerances = cueig_tolerances_for(s->problem, s->attempt.is_last);
  s->audit.values = s->values;
  s->audit.failed = &s->findings->failed;
  const int64_t offset = place_small_blocks(s);
  solve_small_blocks(s);
  solve_large_blocks(s, offset);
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
