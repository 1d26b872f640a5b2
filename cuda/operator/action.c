#include "operator/action.h"

#include <stdlib.h>

#include "algebra/step.h"
#include "gpu/gpu.h"
#include "kernels/operator/images.h"
#include "kernels/operator/steps.h"

// ---- The terms on the device ----

void *cueig_send_array(cueig_gpu *gpu, cueig_arena *arena, const void *array, int64_t count,
                       size_t each) {
  if (!array || count == 0) return NULL;
  if (!gpu) return (void *)array;
  const int64_t bytes = count * (int64_t)each;
  void *copy = cueig_take(arena, bytes, 1);
  if (copy) cueig_gpu_upload(gpu, copy, array, bytes, 1, bytes);
  return copy;
}

// It is asked only of a factor that would take longer to send than to look for.
static bool is_unused(const cueig_terms *h, int64_t factor) {
  for (const cueig_kron_term *t = h->terms; t < h->terms + h->term_count; t++) {
    for (int64_t p = t->first; p < t->first + t->count; p++) {
      if (h->places[p].factor == factor) return false;
    }
  }
  return true;
}

cueig_terms cueig_terms_send(const cueig_algebra *algebra, cueig_arena *arena,
                             const cueig_terms *h) {
  cueig_gpu *gpu = algebra->gpu;
  cueig_terms sent = *h;
  if (!gpu) return sent;
  sent.terms = cueig_send_array(gpu, arena, h->terms, h->term_count, sizeof *h->terms);
  sent.places = cueig_send_array(gpu, arena, h->places, h->place_count, sizeof *h->places);
  sent.weights = cueig_send_array(gpu, arena, h->weights, h->part_count, sizeof *h->weights);
  cueig_kron_factor *factors = cueig_take(arena, h->factor_count, sizeof *factors);
  for (int64_t i = 0; i < h->factor_count; i++) {
    cueig_kron_factor f = h->factors[i];
    if (f.count > h->place_count && is_unused(h, i)) continue;
    f.starts = cueig_send_array(gpu, arena, f.starts, f.order + 1, sizeof *f.starts);
    f.cols = cueig_send_array(gpu, arena, f.cols, f.count, sizeof *f.cols);
    f.values = cueig_send_array(gpu, arena, f.values, f.count << f.is_complex, sizeof *f.values);
    if (factors) cueig_gpu_copy(gpu, factors + i, &f, sizeof f);
  }
  sent.factors = factors;
  return sent;
}

// ---- Steps on either device ----

// Rough costs on one core, which only decide how many share a step.
#define NANOSECONDS_PER_ITEM 2.0
#define NANOSECONDS_PER_ENTRY 10.0

#define DEFINE_STEP(name)                                                         \
  CUEIG_STEP_ON_CPU(name, cueig_step_args, cueig_step_##name(args, item, member)) \
  static cueig_step name = {                                                      \
      name##_on_cpu, {&cueig_image_steps, "step_" #name, CUEIG_STEP_THREADS}, 1}

DEFINE_STEP(apply);
DEFINE_STEP(gather);
DEFINE_STEP(symmetrize);
DEFINE_STEP(convert);
DEFINE_STEP(diagonal);
DEFINE_STEP(accumulate);
DEFINE_STEP(blend);
DEFINE_STEP(stir);

static void run(const cueig_algebra *algebra, cueig_step *step, cueig_step_args args,
                double entries_each) {
  const double each = NANOSECONDS_PER_ITEM + entries_each * NANOSECONDS_PER_ENTRY;
  cueig_run_step(algebra, (cueig_visit){step, &args, args.cols, args.rows, each});
}

static cueig_sheet sheet_of(cueig_view a) {
  return (cueig_sheet){a.data, a.stride, a.scalar->is_complex, a.scalar->is_single};
}

void cueig_terms_apply(const cueig_algebra *algebra, const cueig_terms *h, double cost,
                       cueig_view y, cueig_view x) {
  const int64_t groups = cueig_ceil_div(x.cols, CUEIG_APPLY_COLUMNS);
  run(algebra, &apply, (cueig_step_args){h->n, groups, sheet_of(y), sheet_of(x), *h, x.cols}, cost);
}

void cueig_terms_assemble(const cueig_algebra *algebra, const cueig_terms *h, double cost,
                          const int32_t *states, cueig_view block) {
  if (*algebra->status) return;
  const int64_t bytes = block.rows * block.cols * block.scalar->bytes;
  if (algebra->gpu) {
    cueig_gpu_zero(algebra->gpu, block.data, bytes);
  } else {
    memset(block.data, 0, (size_t)bytes);
  }
  run(algebra, &gather,
      (cueig_step_args){block.rows, 1, sheet_of(block), .h = *h, .states = states}, cost);
}

void cueig_symmetrize(const cueig_algebra *algebra, cueig_view to, cueig_view from, int exponent) {
  run(algebra, &symmetrize,
      (cueig_step_args){to.rows, to.cols, sheet_of(to), sheet_of(from), .exponent = exponent}, 0);
}

void cueig_convert(const cueig_algebra *algebra, cueig_view to, cueig_view from,
                   const cueig_number *weights) {
  run(algebra, &convert,
      (cueig_step_args){to.rows, to.cols, sheet_of(to), sheet_of(from), .weights = weights}, 0);
}

void cueig_terms_diagonal(const cueig_algebra *algebra, const cueig_terms *h, cueig_view d) {
  run(algebra, &diagonal, (cueig_step_args){h->n, 1, sheet_of(d), .h = *h}, (double)h->term_count);
}

void cueig_terms_accumulate(const cueig_algebra *algebra, const cueig_terms *h, double cost,
                            cueig_view y, double scale, cueig_view x) {
  run(algebra, &accumulate,
      (cueig_step_args){h->n, 1, sheet_of(y), sheet_of(x), *h, .scale = scale}, cost);
}

void cueig_blend(const cueig_algebra *algebra, cueig_view to, double keep, double scale,
                 cueig_view from) {
  run(algebra, &blend,
      (cueig_step_args){to.rows, to.cols, sheet_of(to), sheet_of(from), .keep = keep, scale}, 0);
}

void cueig_stir(const cueig_algebra *algebra, cueig_view to, double keep, double scale,
                unsigned seed) {
  run(algebra, &stir,
      (cueig_step_args){to.rows, to.cols, sheet_of(to), .keep = keep, scale, .seed = seed}, 0);
}

// ---- Measures ----

double cueig_terms_cost(const cueig_terms *h) {
  double cost = 0;
  for (const cueig_kron_term *t = h->terms; t < h->terms + h->term_count; t++) {
    double entries = 1;
    for (int64_t p = t->first; p < t->first + t->count; p++) {
      const cueig_kron_factor *f = &h->factors[h->places[p].factor];
      entries *= (double)f->count / (double)f->order;
    }
    cost += fmax(entries, 1);
  }
  return cost;
}

// The lesser of the Frobenius norm and the geometric mean of the 1- and infinity-norms.
static double bound_factor(const cueig_kron_factor *f, double *column_sums) {
  if (f->largest == 0) return 0;
  double row_most = 0, column_most = 0, squares = 0;
  memset(column_sums, 0, (size_t)f->order * sizeof *column_sums);
  for (int64_t row = 0; row < f->order; row++) {
    double row_sum = 0;
    for (int64_t k = 0, col; k < cueig_row_length(f, row); k++) {
      const cueig_number x = cueig_factor_entry(f, row, k, &col);
      const double size = hypot(x.re / f->largest, x.im / f->largest);
      row_sum += size;
      column_sums[col] += size;
      column_most = fmax(column_most, column_sums[col]);
      squares += size * size;
    }
    row_most = fmax(row_most, row_sum);
  }
  const double product = row_most * column_most;  // it holds even where entries share a place
  return f->largest * sqrt(f->starts ? product : fmin(product, squares));
}

cueig_status cueig_terms_bound(const cueig_terms *h, double *bound, cueig_error *error) {
  int64_t doubles = 0;
  for (int64_t i = 0; i < h->factor_count; i++) doubles = cueig_max(doubles, h->factors[i].order);
  doubles += h->factor_count + 1;
  double *bounds = calloc((size_t)doubles, sizeof *bounds);
  if (!bounds) return cueig_fail_memory(error, "on the host", doubles * (int64_t)sizeof *bounds, 0);
  for (int64_t i = 0; i < h->factor_count; i++)
    bounds[i] = bound_factor(&h->factors[i], bounds + h->factor_count);
  *bound = 0;
  for (const cueig_kron_term *t = h->terms; t < h->terms + h->term_count; t++) {
    double product = hypot(t->coefficient.re, t->coefficient.im);
    for (int64_t p = t->first + t->count - 1; p >= t->first; p--)
      product *= bounds[h->places[p].factor];
    *bound += product;
  }
  free(bounds);
  return CUEIG_OK;
}
