// Drives a solve on the GPU: everything around the engine that diagonalises each block.
#include "gpu_solve.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "args_matrix.h"

static cueig_kernel survey = {&cueig_image_survey, "survey", CUEIG_TILE_THREADS};
static cueig_kernel connect = {&cueig_image_survey, "connect", CUEIG_TILE_THREADS};
static cueig_kernel gather = {&cueig_image_layout, "gather", CUEIG_TILE_THREADS};
static cueig_kernel scatter = {&cueig_image_layout, "scatter", CUEIG_TILE_THREADS};
static cueig_kernel small_blocks = {&cueig_image_small_blocks, "small_blocks", CUEIG_TILE_THREADS};

// The share of the work before the engine starts, and after it ends.
static const double PRELUDE = 0.02, CODA = 0.02;

typedef struct solve {
  cueig_gpu *gpu;
  cueig_gpu_job *job;
  const cueig_problem *problem;
  cueig_spectrum *spectrum;
  const cueig_engine *engine;
  const cueig_scalar *working;
  cueig_source source;

  // The workspace. `storage` holds each block's matrix, and later its vectors. `scratch` holds in
  // turn the uploaded input, the engine's arrays and the vectors for download.
  cueig_findings *findings;
  int *order;
  double *values;
  cueig_span *spans;
  void *storage, *scratch;
  int64_t scratch_bytes;

  cueig_span *host_spans;
} solve;

static int64_t lay_out(solve *s, void *base) {
  const int64_t n = s->problem->n;
  cueig_arena arena = {base, 0};
  s->findings = cueig_take(&arena, 1, sizeof *s->findings);
  s->order = cueig_take(&arena, n, sizeof *s->order);
  s->values = cueig_take(&arena, n, sizeof *s->values);
  s->spans = cueig_take(&arena, n, sizeof *s->spans);
  s->storage = cueig_take(&arena, cueig_round_up(n, CUEIG_TILE) * n, s->working->bytes);
  s->scratch = cueig_take(&arena, s->scratch_bytes, 1);
  return arena.used;
}

// Sized for a dense matrix, so that what cannot fit is refused before any work.
static int64_t measure(solve *s, bool resident) {
  const cueig_problem *problem = s->problem;
  const int64_t n = problem->n;
  s->scratch_bytes = s->engine->scratch_bytes(s->gpu, s->working, n, !problem->options.values_only);
  if (!resident) s->scratch_bytes = cueig_max(s->scratch_bytes, n * n * problem->scalar->bytes);
  return lay_out(s, NULL);
}

static void reserve(solve *s) {
  lay_out(s, cueig_gpu_reserve(s->gpu, &s->problem->options, measure(s, s->job->resident)));
}

int64_t cueig_two_stage_bytes(cueig_gpu *gpu, const cueig_problem *problem) {
  solve s = {gpu, .problem = problem, .engine = &cueig_two_stage_engine,
             .working = cueig_scalar_with(problem->scalar->is_complex, false)};
  return measure(&s, false);
}

static void take_input(solve *s) {
  const cueig_options *options = &s->problem->options;
  const int64_t n = s->problem->n, bytes = s->problem->scalar->bytes;
  if (!s->job->resident) {
    cueig_gpu_upload(s->gpu, s->scratch, s->job->a, n * bytes, n, options->stride * bytes);
  }
  const bool lower = options->triangle != CUEIG_TRIANGLE_UPPER;
  const bool upper = options->triangle != CUEIG_TRIANGLE_LOWER;
  const bool row_major = options->row_major != 0;
  s->source = (cueig_source){s->job->resident ? s->job->a : s->scratch, (int)n, row_major,
                             row_major ? upper : lower, row_major ? lower : upper};
}

// Enough blocks to fill the card, each of which then loops over the tiles.
static cueig_grid tile_grid(const solve *s, int64_t n) {
  const int64_t tiles = cueig_ceil_div(n, CUEIG_TILE);
  return (cueig_grid){
      cueig_min(tiles * (tiles + 1) / 2, (int64_t)32 * s->gpu->card.multiprocessors)};
}

static cueig_findings run_survey(solve *s, double allowed) {
  cueig_findings found = {0};
  cueig_gpu_zero(s->gpu, s->findings, sizeof found);
  cueig_launch(s->gpu, &survey, s->problem->scalar, tile_grid(s, s->problem->n),
               &(cueig_survey_args){s->source, allowed, s->findings});
  cueig_gpu_download(s->gpu, &found, s->findings, sizeof found);
  return found;
}

static double from_bits(unsigned long long bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static cueig_findings check_entries(solve *s) {
  cueig_gpu *gpu = s->gpu;
  const cueig_findings found = run_survey(s, INFINITY);
  if (gpu->status) return found;
  const double allowed = cueig_mismatch_allowed(s->problem, from_bits(found.largest));
  if (found.not_finite) {
    gpu->status = cueig_refuse_not_finite(s->problem, (int64_t)~found.not_finite, gpu->error);
  } else if (from_bits(found.mismatch) > allowed) {
    const int64_t place = (int64_t)~run_survey(s, allowed).offending;
    if (!gpu->status) gpu->status = cueig_refuse_not_hermitian(s->problem, place, gpu->error);
  }
  return found;
}

static void find_structure(solve *s, const cueig_findings *found) {
  cueig_gpu *gpu = s->gpu;
  cueig_spectrum *spectrum = s->spectrum;
  const int64_t n = s->problem->n, index_bytes = n * (int64_t)sizeof *s->order;
  gpu->status = cueig_spectrum_reset(spectrum, n, from_bits(found->largest), gpu->error);
  if (found->gap) {
    cueig_gpu_zero(gpu, s->order, index_bytes);
    cueig_launch(gpu, &connect, s->problem->scalar, tile_grid(s, n),
                 &(cueig_connect_args){s->source, s->order});
    cueig_gpu_download(gpu, spectrum->parent, s->order, index_bytes);
    for (int32_t i = 0; i < n && !gpu->status; i++) spectrum->parent[i] = i - spectrum->parent[i];
  }
  if (gpu->status) return;
  cueig_spectrum_partition(spectrum);
  if (spectrum->block_count > 1) {
    cueig_gpu_copy(gpu, s->order, spectrum->order, index_bytes);
  } else {
    s->order = NULL;
  }

  cueig_info *info = s->job->info;
  info->bandwidth = found->bandwidth;
  info->real = s->working->is_complex && !found->imaginary;
  if (info->real) s->working = cueig_scalar_with(false, s->working->is_single);
}

static bool is_small(const solve *s, const cueig_block *block) {
  return s->spectrum->block_count > 1 && block->size <= CUEIG_SMALL_BLOCK;
}

static cueig_format format_of(const cueig_scalar *scalar) {
  return (cueig_format){scalar->is_complex, scalar->is_single};
}

static cueig_span span_of(const cueig_block *block, int64_t column) {
  return (cueig_span){block->offset + column * block->ld, (int)block->start, (int)block->size};
}

// Copies each large block out of the input, scaled and exactly Hermitian.
static void gather_large_blocks(solve *s) {
  int64_t offset = 0;
  for (int64_t b = 0; b < s->spectrum->block_count; b++) {
    cueig_block *block = &s->spectrum->blocks[b];
    block->offset = offset;
    block->ld = cueig_round_up(block->size, CUEIG_TILE);
    offset += block->ld * block->size;
    if (is_small(s, block)) continue;
    cueig_launch(
        s->gpu, &gather, s->problem->scalar, tile_grid(s, block->size),
        &(cueig_gather_args){s->source, s->order, s->spectrum->exponent, format_of(s->working),
                             s->storage, span_of(block, 0), block->ld});
  }
}

// There may be thousands, and an engine would spend its time starting kernels.
static void solve_small_blocks(solve *s) {
  cueig_spectrum *spectrum = s->spectrum;
  cueig_block *const end = spectrum->blocks + spectrum->block_count;
  int64_t count = 0;
  for (cueig_block *block = spectrum->blocks; block < end; block++) {
    if (is_small(s, block)) s->host_spans[count++] = span_of(block, 0);
  }
  if (count == 0) return;
  const int64_t value_bytes = spectrum->n * (int64_t)sizeof *s->values;
  cueig_gpu_copy(s->gpu, s->spans, s->host_spans, count * (int64_t)sizeof *s->spans);
  cueig_gpu_zero(s->gpu, s->values, value_bytes);
  cueig_launch(s->gpu, &small_blocks, s->problem->scalar, (cueig_grid){count},
               &(cueig_small_blocks_args){s->source, s->order, spectrum->exponent,
                                          format_of(s->working), s->storage, s->spans, s->values});
  cueig_gpu_download(s->gpu, spectrum->values, s->values, value_bytes);
  for (cueig_block *block = spectrum->blocks; block < end && !s->gpu->status; block++) {
    if (is_small(s, block)) cueig_spectrum_narrow(spectrum, s->problem, block);
  }
}

static void solve_large_blocks(solve *s) {
  const cueig_meter meter = cueig_meter_part(s->job->meter, PRELUDE, 1 - CODA);
  double done = 0;
  for (int64_t b = 0; b < s->spectrum->block_count && !s->gpu->status; b++) {
    cueig_block *block = &s->spectrum->blocks[b];
    const double before = done;
    done += cueig_spectrum_share(s->spectrum, block);
    if (is_small(s, block)) continue;
    const cueig_view a = {(char *)s->storage + block->offset * s->working->bytes, block->ld,
                          s->working};
    // Leaving out the other blocks' rows and columns cannot widen the band.
    const int64_t bandwidth = cueig_min(s->job->info->bandwidth, block->size - 1);
    s->engine->solve(s->gpu,
                     &(cueig_task){s->problem, s->spectrum, block, a, bandwidth, s->scratch,
                                   s->scratch_bytes, cueig_meter_part(meter, before, done)});
    (void)cueig_gpu_report(s->gpu, meter, done);
  }
}

// Puts the selected vectors in order, in the caller's basis and type, with their phases fixed.
static void scatter_vectors(solve *s) {
  const cueig_spectrum *spectrum = s->spectrum;
  const cueig_scalar *scalar = s->problem->scalar;
  if (!s->job->vectors) s->job->vectors = s->scratch;
  for (int64_t k = 0; k < spectrum->count; k++) {
    s->host_spans[k] =
        span_of(&spectrum->blocks[spectrum->pairs[k].block], spectrum->pairs[k].index);
  }
  cueig_gpu_copy(s->gpu, s->spans, s->host_spans, spectrum->count * (int64_t)sizeof *s->spans);
  if (s->order)
    cueig_gpu_zero(s->gpu, s->job->vectors, spectrum->n * spectrum->count * scalar->bytes);
  cueig_launch(s->gpu, &scatter, scalar, (cueig_grid){spectrum->count},
               &(cueig_scatter_args){s->storage, format_of(s->working), s->order, s->spans,
                                     CUEIG_PHASE_FACTOR, s->job->vectors, (int)spectrum->n});
}

static void run(solve *s) {
  cueig_gpu *gpu = s->gpu;
  reserve(s);
  take_input(s);
  const cueig_findings found = check_entries(s);
  if (!cueig_gpu_report(gpu, s->job->meter, PRELUDE)) return;
  find_structure(s, &found);
  if (gpu->status) return;
  gather_large_blocks(s);
  solve_small_blocks(s);
  solve_large_blocks(s);
  if (!gpu->status) gpu->status = cueig_spectrum_select(s->spectrum, s->problem, gpu->error);
  if (!gpu->status && !s->problem->options.values_only) scatter_vectors(s);
}

static void run_in(cueig_gpu *gpu, cueig_gpu_job *job, const cueig_engine *engine, bool is_single) {
  solve s = {gpu,           job,    job->problem,
             job->spectrum, engine, cueig_scalar_with(job->problem->scalar->is_complex, is_single)};
  const int64_t span_bytes = job->problem->n * (int64_t)sizeof(cueig_span);
  s.host_spans = malloc((size_t)span_bytes);
  if (s.host_spans) {
    run(&s);
  } else {
    gpu->status = cueig_fail_memory(gpu->error, "on the host", span_bytes, 0);
  }
  free(s.host_spans);
}

void cueig_gpu_solve(cueig_gpu *gpu, cueig_gpu_job *job) {
  if (gpu->status) return;
  const cueig_engine *engine = job->info->algorithm == CUEIG_ALGORITHM_TWO_STAGE
                                   ? &cueig_two_stage_engine
                                   : &cueig_cusolver_engine;
  const bool is_single = job->problem->scalar->is_single && !engine->widens;
  run_in(gpu, job, engine, is_single);
  if (!is_single || gpu->status != CUEIG_ERROR_NO_CONVERGENCE) return;

  // In single precision, cuSOLVER can fail on entries that span a wide range.
  gpu->status = CUEIG_OK;
  job->meter = cueig_meter_part(job->meter, 1 - CODA, 1);
  run_in(gpu, job, engine, false);
}
