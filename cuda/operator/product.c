#include "operator/product.h"

#include <math.h>
#include <stdlib.h>

#include "cpu/loop.h"
#include "gpu/gpu.h"
#include "kernels/operator/images.h"
#include "operator/forms.h"

// Rough costs for each row on one core, which only decide how many share the work.
#define NANOSECONDS_PER_TERM 0.15
#define NANOSECONDS_PER_WALKED_ENTRY 3.0

// ---- On the host ----

static bool is_diagonal(const cueig_kron_factor *f) {
  if (!f->starts) return f->order == 1;
  for (int64_t row = 0; row < f->order; row++) {
    for (int64_t k = f->starts[row]; k < f->starts[row + 1]; k++) {
      if (f->cols[k] != row) return false;
    }
  }
  return true;
}

// Moves the diagonal terms to the start of `sorted`, and the others to its end. Returns those.
static cueig_terms split_diagonal(cueig_list *sorted, const cueig_terms *h) {
  cueig_kron_term *others = (cueig_kron_term *)sorted->items + h->term_count;
  cueig_terms rest = *h;
  rest.terms = others;
  rest.term_count = 0;
  for (const cueig_kron_term *t = h->terms; t < h->terms + h->term_count; t++) {
    if (cueig_term_size(h, t) == 0) continue;
    int64_t p = 0;
    while (p < t->count && is_diagonal(&h->factors[h->places[t->first + p].factor])) p++;
    if (p == t->count) {
      CUEIG_APPEND(*sorted, cueig_kron_term, *t);
    } else {
      others[rest.term_count++] = *t;
    }
  }
  return rest;
}

// Flips go by whole tiles.
static bool can_flip(int64_t n, cueig_backend backend) {
  const int64_t tile =
      backend == CUEIG_BACKEND_GPU ? CUEIG_FLIP_TILE_BYTES : CUEIG_FLIP_CHUNK_BYTES;
  return (n & (n - 1)) == 0 && n * (int64_t)sizeof(float) >= tile;
}

static cueig_terms walked_among(const cueig_tuned *tuned, cueig_terms terms) {
  terms.terms += tuned->diagonal_count;
  terms.term_count -= tuned->diagonal_count;
  return terms;
}

static cueig_status round_to_single(cueig_list lists[2], cueig_error *error) {
  const double *wide = lists[0].items;
  CUEIG_TRY(cueig_list_extend(&lists[1], lists[0].count, sizeof(float), error));
  for (int64_t i = 0; i < lists[0].count; i++) CUEIG_APPEND(lists[1], float, (float)wide[i]);
  return CUEIG_OK;
}

cueig_status cueig_tuned_make(cueig_tuned *tuned, const cueig_terms *h, bool may_be_complex,
                              cueig_backend backend, cueig_error *error) {
  *tuned = (cueig_tuned){may_be_complex && !cueig_terms_are_real(h), .terms = *h};
  CUEIG_TRY(cueig_list_extend(&tuned->sorted, 2 * h->term_count + 1, sizeof *h->terms, error));
  const cueig_terms others = split_diagonal(&tuned->sorted, h);
  tuned->diagonal_count = tuned->sorted.count;
  if (can_flip(h->n, backend))
    CUEIG_TRY(cueig_make_flips(tuned, &others, &tuned->is_exactly_hermitian, error));
  tuned->period = tuned->length = h->n << tuned->is_complex;
  if (!tuned->is_exactly_hermitian) CUEIG_TRY(cueig_make_bands(tuned, &others, error));
  if (backend == CUEIG_BACKEND_GPU) CUEIG_TRY(cueig_make_rows(tuned, h, error));
  CUEIG_TRY(round_to_single(tuned->tables, error));
  CUEIG_TRY(round_to_single(tuned->entries, error));

  tuned->terms.terms = tuned->sorted.items;
  tuned->terms.term_count = tuned->sorted.count;
  const cueig_terms walked = walked_among(tuned, tuned->terms);
  tuned->walk_cost = cueig_terms_cost(&walked);
  return CUEIG_OK;
}

double cueig_tuned_nanoseconds(const cueig_tuned *tuned) {
  const double terms = (double)(4 + tuned->strings.count + tuned->bands.count);
  return ((double)tuned->length * terms + 2 * (double)tuned->entries[0].count) *
             NANOSECONDS_PER_TERM +
         (double)tuned->terms.n * tuned->walk_cost * NANOSECONDS_PER_WALKED_ENTRY;
}

void cueig_tuned_free(cueig_tuned *tuned) {
  free(tuned->sorted.items);
  free(tuned->flips.items);
  free(tuned->strings.items);
  free(tuned->bands.items);
  free(tuned->parcels.items);
  free(tuned->ends.items);
  free(tuned->cols.items);
  for (int is_single = 0; is_single < 2; is_single++) {
    free(tuned->tables[is_single].items);
    free(tuned->entries[is_single].items);
  }
  *tuned = (cueig_tuned){0};
}

// ---- Where the algebra runs ----

static cueig_view vector_at(const cueig_tuned *tuned, const void *data, bool is_single) {
  return cueig_matrix(data, cueig_scalar_with(tuned->is_complex, is_single), tuned->terms.n, 1);
}

static void *send(cueig_gpu *gpu, cueig_arena *arena, const cueig_list *list, size_t each) {
  return cueig_send_array(gpu, arena, list->items, list->count, each);
}

void cueig_tuned_send(cueig_tuned *tuned, const cueig_algebra *algebra, cueig_arena *arena) {
  cueig_gpu *gpu = algebra->gpu;
  cueig_product_args args = {.length = tuned->length,
                             .flip_count = tuned->flips.count,
                             .band_count = tuned->bands.count,
                             .period = tuned->period};
  args.flips = send(gpu, arena, &tuned->flips, sizeof *args.flips);
  args.bands = send(gpu, arena, &tuned->bands, sizeof *args.bands);
  args.strings = send(gpu, arena, &tuned->strings, sizeof *args.strings);
  args.parcels = send(gpu, arena, &tuned->parcels, sizeof *args.parcels);
  args.ends = send(gpu, arena, &tuned->ends, sizeof *args.ends);
  args.cols = send(gpu, arena, &tuned->cols, sizeof *args.cols);
  for (int is_single = 0; is_single < 2; is_single++) {
    const int64_t bytes = cueig_scalar_with(false, is_single)->bytes;
    args.tables = send(gpu, arena, &tuned->tables[is_single], (size_t)bytes);
    args.entries = send(gpu, arena, &tuned->entries[is_single], (size_t)bytes);
    args.diagonal = cueig_take(arena, tuned->length, bytes);
    tuned->args[is_single] = args;
  }
  cueig_terms diagonal = tuned->sent = cueig_terms_send(algebra, arena, &tuned->terms);
  diagonal.term_count = tuned->diagonal_count;
  if (!arena->base) return;
  const cueig_view wide = vector_at(tuned, tuned->args[0].diagonal, false);
  cueig_terms_diagonal(algebra, &diagonal, wide);
  cueig_convert(algebra, vector_at(tuned, tuned->args[1].diagonal, true), wide, NULL);
}

static void launch(cueig_gpu *gpu, const cueig_tuned *tuned, cueig_product_args args,
                   bool is_single) {
  static cueig_kernel flips = {&cueig_image_product, "flips", CUEIG_FLIP_THREADS};
  static cueig_kernel bands = {&cueig_image_product, "bands", CUEIG_BAND_THREADS};
  static cueig_kernel rows = {&cueig_image_product, "rows", CUEIG_ROW_THREADS};
  const cueig_scalar *real = cueig_scalar_with(false, is_single);
  if (args.flips) {
    const cueig_grid grid = {args.length * real->bytes / CUEIG_FLIP_TILE_BYTES};
    cueig_launch(gpu, &flips, real, grid, &args);
  } else if (args.bands || !args.parcels) {
    const cueig_grid grid = {cueig_ceil_div(args.length, CUEIG_BAND_THREADS)};
    cueig_launch(gpu, &bands, real, grid, &args);
    // That leaves the rows only their own product to add.
    args.diagonal = NULL;
    args.step.keep = 1;
    args.step.shift = args.step.feed = 0;
  }
  if (tuned->diagonal_count == 0) args.diagonal = NULL;
  if (args.parcels)
    cueig_launch(gpu, &rows, cueig_scalar_with(tuned->is_complex, is_single),
                 (cueig_grid){tuned->parcels.count}, &args);
}

void cueig_tuned_step(const cueig_tuned *tuned, const cueig_algebra *algebra, bool is_single,
                      cueig_recurrence step) {
  if (*algebra->status) return;
  cueig_product_args args = tuned->args[is_single];
  args.step = step;
  if (algebra->gpu) {
    launch(algebra->gpu, tuned, args, is_single);
  } else {
    const int64_t time = (int64_t)fmin(cueig_tuned_nanoseconds(tuned), 1e18);
    cueig_product_on_cpu(&args, is_single,
                         algebra->cores ? algebra->cores : cueig_workers_for(time));
  }
  if (tuned->terms.term_count == tuned->diagonal_count) return;
  const cueig_terms walked = walked_among(tuned, tuned->sent);
  cueig_terms_accumulate(algebra, &walked, tuned->walk_cost, vector_at(tuned, step.y, is_single),
                         step.scale, vector_at(tuned, step.x, is_single));
}
