#include "iterative/tall.h"

#include <math.h>

#include "base/problem.h"
#include "cpu/loop.h"
#include "cpu/simd.h"
#include "gpu/gpu.h"
#include "kernels/operator/images.h"
#include "kernels/operator/tall.h"

enum {
  BLOCKS = 2048,  // of a sum: enough to fill a card several times, with partial sums that the host
                  // adds at once
  LEAST_CHUNK = 4 * CUEIG_TALL_THREADS,
  TILE = CUEIG_GRAM_TILE,
  MOST_PARTIALS = BLOCKS * TILE * TILE,
};

static cueig_kernel dots_kernel = {&cueig_image_tall, "tall_dots", CUEIG_TALL_THREADS};
static cueig_kernel peaks_kernel = {&cueig_image_tall, "tall_peaks", CUEIG_TALL_THREADS};
static cueig_kernel gram_kernel = {&cueig_image_tall, "tall_gram", CUEIG_TALL_THREADS};
static cueig_kernel rotate_kernel = {&cueig_image_tall, "tall_rotate", CUEIG_TALL_THREADS};

int64_t cueig_tall_bytes(int64_t cols) {
  return cueig_max(MOST_PARTIALS, cols * cols) * (int64_t)sizeof(cueig_complex);
}

// ---- Sums, chunk by chunk ----

typedef struct summation {
  cueig_tall_sum_args args;
  const cueig_scalar *scalar;
  int64_t blocks, chunks;  // the first for each chunk
} summation;

static summation cut_up(const cueig_tall *tall, cueig_view x, cueig_view y, int64_t blocks) {
  const int64_t chunk =
      cueig_round_up(cueig_ceil_div(x.rows, cueig_max(BLOCKS / blocks, 1)), LEAST_CHUNK);
  void *partial = tall->algebra->gpu ? tall->there : tall->here;
  return (summation){{x.data, y.data, x.rows, x.cols, y.cols, chunk, partial},
                     x.scalar,
                     blocks,
                     cueig_ceil_div(x.rows, chunk)};
}

// Leaves so many doubles for each chunk on the host.
static void sum_on_gpu(const cueig_tall *tall, cueig_kernel *kernel, const cueig_scalar *scalar,
                       const summation *s, int64_t doubles) {
  cueig_gpu *gpu = tall->algebra->gpu;
  cueig_launch(gpu, kernel, scalar, (cueig_grid){s->blocks, s->chunks}, &s->args);
  cueig_gpu_download(gpu, tall->here, tall->there, s->chunks * doubles * (int64_t)sizeof(double));
}

static void sum_on_cpu(void (*body)(void *, int64_t, int), summation *s) {
  cueig_loop_run(
      (cueig_loop){body, s, s->blocks * s->chunks, cueig_workers_for(s->args.rows * s->blocks)});
}

static void add_chunks(const cueig_tall *tall, const summation *s, double *sums, int64_t doubles) {
  const double *partial = tall->here;
  memset(sums, 0, (size_t)doubles * sizeof *sums);
  for (int64_t c = 0; c < s->chunks && !*tall->algebra->status; c++, partial += doubles) {
    for (int64_t i = 0; i < doubles; i++) sums[i] += partial[i];
  }
}

// The whole chunks are the members of one product, and the rest is another.
static void gram_on_cpu(const cueig_tall *tall, const summation *s, cueig_view x, cueig_view y) {
  const int64_t chunk = s->args.chunk, whole = x.rows / chunk, each = x.cols * y.cols;
  const cueig_view partial = cueig_matrix(tall->here, x.scalar, x.cols, y.cols);
  for (int64_t first = 0, count; first < s->chunks; first += count) {
    count = cueig_max(whole - first, 1);
    const int64_t top = first * chunk, rows = cueig_min(chunk, x.rows - top);
    const cueig_view c = cueig_member(cueig_repeated(partial, s->chunks, each), first);
    cueig_multiply(tall->algebra, cueig_repeated(c, count, each), 1,
                   cueig_adjoint(cueig_repeated(cueig_part(x, top, 0, rows, x.cols), count, chunk)),
                   cueig_repeated(cueig_part(y, top, 0, rows, y.cols), count, chunk), 0);
  }
}

void cueig_tall_gram(const cueig_tall *tall, void *small, cueig_view x, cueig_view y,
                     bool is_hermitian) {
  summation s = cut_up(tall, x, y, cueig_ceil_div(x.cols, TILE) * cueig_ceil_div(y.cols, TILE));
  s.args.is_lower = is_hermitian;
  const int64_t doubles = x.cols * y.cols << x.scalar->is_complex;
  if (tall->algebra->gpu) {
    sum_on_gpu(tall, &gram_kernel, x.scalar, &s, doubles);
  } else {
    gram_on_cpu(tall, &s, x, y);
  }
  add_chunks(tall, &s, small, doubles);
  for (int64_t j = 0; is_hermitian && j < y.cols; j++) {
    for (int64_t i = 0; i < j; i++)
      cueig_store(x.scalar, small, i + j * x.cols,
                  cueig_conj(cueig_load(x.scalar, small, j + i * x.cols)));
  }
}

static void dot_chunk(void *context, int64_t item, int worker) {
  (void)worker;
  const cueig_tall_sum_args *a = &((const summation *)context)->args;
  const int64_t top = item / a->x_cols * a->chunk, start = item % a->x_cols * a->rows + top;
  ((double *)a->partial)[item] =
      cueig_cpu_kernels()->dot(cueig_min(a->chunk, a->rows - top), (const double *)a->x + start,
                               (const double *)a->y + start);
}

void cueig_tall_dots(const cueig_tall *tall, double *dots, cueig_view x, cueig_view y) {
  summation s = cut_up(tall, cueig_as_real(x), cueig_as_real(y), x.cols);
  if (tall->algebra->gpu) {
    sum_on_gpu(tall, &dots_kernel, NULL, &s, x.cols);
  } else if (!*tall->algebra->status) {
    sum_on_cpu(dot_chunk, &s);
  }
  add_chunks(tall, &s, dots, x.cols);
}

// ---- Phases ----

static void peak_of_chunk(void *context, int64_t item, int worker) {
  (void)worker;
  const summation *s = context;
  const int64_t top = item * s->args.chunk;
  double peak = 0;
  for (int64_t i = top; i < cueig_min(top + s->args.chunk, s->args.rows); i++) {
    const double square = cueig_abs2(cueig_load(s->scalar, s->args.x, i));
    if (square > peak) peak = square;
  }
  ((double *)s->args.partial)[item] = peak;
}

// The chunks' peaks show in which of them to look, so little comes to the host.
cueig_anchor cueig_tall_anchor(const cueig_tall *tall, cueig_view column) {
  const cueig_algebra *algebra = tall->algebra;
  summation s = cut_up(tall, column, column, 1);
  if (algebra->gpu) {
    sum_on_gpu(tall, &peaks_kernel, column.scalar, &s, 1);
  } else {
    sum_on_cpu(peak_of_chunk, &s);
  }
  const double *peaks = tall->here;
  double enough = 0;
  int64_t first = 0;
  for (int64_t c = 0; c < s.chunks && !*algebra->status; c++) enough = fmax(enough, peaks[c]);
  enough *= CUEIG_PHASE_FACTOR * CUEIG_PHASE_FACTOR;
  while (!*algebra->status && peaks[first] < enough) first++;
  for (int64_t top = first * s.args.chunk; top < column.rows; top += MOST_PARTIALS) {
    const int64_t rows = cueig_min(MOST_PARTIALS, column.rows - top);
    cueig_download(algebra, tall->here, cueig_part(column, top, 0, rows, 1));
    if (*algebra->status) break;
    for (int64_t i = 0; i < rows; i++) {
      const cueig_complex x = cueig_load(column.scalar, tall->here, i);
      if (cueig_abs2(x) >= enough) return (cueig_anchor){top + i, x};
    }
  }
  return (cueig_anchor){0, {1, 0}};
}

// ---- Products with a small matrix ----

void cueig_tall_rotate(const cueig_tall *tall, cueig_view y, cueig_view x, const void *small,
                       double keep) {
  cueig_gpu *gpu = tall->algebra->gpu;
  const cueig_view q = cueig_matrix(gpu ? tall->there : small, x.scalar, x.cols, y.cols);
  if (!gpu) {
    cueig_multiply(tall->algebra, y, 1, x, q, keep);
    return;
  }
  cueig_upload(tall->algebra, q, small);
  const cueig_grid grid = {cueig_ceil_div(x.rows, CUEIG_TALL_THREADS) *
                           cueig_ceil_div(y.cols, CUEIG_ROTATE_COLUMNS)};
  cueig_launch(gpu, &rotate_kernel, x.scalar, grid,
               &(cueig_rotate_args){y.data, x.data, q.data, x.rows, x.cols, y.cols, keep});
}
