// Times our product with a general sparse matrix beside cuSPARSE's, and checks both. Linux only.
//
//   sparse-product TYPE:NxENTRIES...     for example float64:1000000x16, with 16 in a typical row
//
// Both take a step of the filter, y = H x - y + x. cuSPARSE gets 32-bit indices and its
// preprocessing, outside the clock, and the faster of its two algorithms counts. It leaves the last
// term to our addition, which runs at the speed of memory.
#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/element.h"
#include "gpu/device.h"
#include "gpu/gpu.h"
#include "operator/product.h"
#include "rig/resident.h"

enum { RUNS = 5, PRODUCTS = 11, TOLERANCE_ULP = 300 };
enum { SPARSE_INDEX_32I = 2, SPARSE_CSR_ALG1 = 2, SPARSE_CSR_ALG2 = 3 };

// Columns anywhere; columns near the diagonal; and the first with a few rows that are far longer.
typedef enum pattern { SCATTERED, NEAR, UNEVEN, PATTERNS } pattern;
static const char *const pattern_names[PATTERNS] = {"scattered", "near", "uneven"};

static struct {
  int (*Create)(void **);
  int (*SetStream)(void *, void *);
  int (*CreateCsr)(void **, int64_t, int64_t, int64_t, const void *, const void *, const void *,
                   int, int, int, int);
  int (*CreateDnVec)(void **, int64_t, const void *, int);
  int (*DestroySpMat)(void *), (*DestroyDnVec)(void *);
  int (*SpMV_bufferSize)(void *, int, const void *, void *, void *, const void *, void *, int, int,
                         void *);
  __typeof__(int(void *, int, const void *, void *, void *, const void *, void *, int, int,
                 void *)) *SpMV_preprocess,
      *SpMV;
  void *handle;
} sparse;

typedef struct contest {
  const cueig_scalar *scalar;
  cueig_algebra algebra;
  cueig_kron_factor h;
  cueig_tuned tuned;
  cueig_view x, y;
  void *x_here, *y_here;

  // cuSPARSE's
  void *matrix, *vectors[2], *buffer;
  int algorithm;
} contest;

static void *must_have(void *pointer, const char *what) {
  if (pointer) return pointer;
  (void)fprintf(stderr, "sparse-product: there is no %s\n", what);
  exit(EXIT_FAILURE);
}

static void *allocate(int64_t count, int64_t each) {
  return must_have(calloc((size_t)count, (size_t)each), "memory");
}

#define LOAD(name) *(void **)&sparse.name = must_have(dlsym(library, "cusparse" #name), #name)
#define CUSPARSE(gpu, name, ...) \
  ((gpu)->status ? (void)0 : cueig_gpu_check_library(gpu, #name, sparse.name(__VA_ARGS__), -1))

static void load_cusparse(cueig_gpu *gpu) {
  void *library = must_have(dlopen("libcusparse.so.12", RTLD_NOW), "libcusparse.so.12");
  LOAD(Create), LOAD(SetStream), LOAD(CreateCsr), LOAD(CreateDnVec), LOAD(DestroySpMat);
  LOAD(DestroyDnVec), LOAD(SpMV_bufferSize), LOAD(SpMV_preprocess), LOAD(SpMV);
  CUSPARSE(gpu, Create, &sparse.handle);
  CUSPARSE(gpu, SetStream, sparse.handle, gpu->stream);
}

// Each row's columns ascend, one in each of as many equal parts of its reach.
static cueig_kron_factor make_matrix(rig_case c, pattern p) {
  int64_t *starts = allocate(c.n + 1, sizeof *starts);
  const int64_t reach = p == NEAR ? cueig_min(c.n, 64 * c.members) : c.n;
  for (int64_t i = 0; i < c.n; i++) {
    const double share = p == UNEVEN ? pow(fabs(rig_noise(~i)), -0.6) / 2.5 : 1;
    starts[i + 1] = starts[i] + (int64_t)fmin(ceil(share * (double)c.members), (double)reach);
  }
  int64_t *cols = allocate(starts[c.n], sizeof *cols);
  double *values = allocate(starts[c.n], cueig_widened(c.scalar)->bytes);
  rig_fill(cueig_widened(c.scalar), values, starts[c.n]);
  for (int64_t i = 0; i < c.n; i++) {
    const int64_t first = cueig_max(cueig_min(i - reach / 2, c.n - reach), 0);
    for (int64_t k = starts[i]; k < starts[i + 1]; k++) {
      const int64_t part = reach / (starts[i + 1] - starts[i]);
      cols[k] = first + (k - starts[i]) * part + (int64_t)(fabs(rig_noise(~k)) * (double)part);
    }
  }
  return (cueig_kron_factor){c.n, starts[c.n], starts, cols, values, 1, c.scalar->is_complex};
}

// The largest error in y, in ulp of the sum of its row's terms.
static double error_in_y(const contest *c) {
  cueig_download(&c->algebra, c->y_here, c->y);
  double worst = 0;
  for (int64_t i = 0; i < c->h.order && !isnan(worst); i++) {
    const cueig_complex y = cueig_load(c->scalar, c->y_here, i),
                        fed = cueig_load(c->scalar, c->x_here, i);
    cueig_complex rest = {y.re - fed.re, y.im - fed.im};
    double size = fabs(fed.re) + fabs(fed.im);
    for (int64_t k = 0, col; k < cueig_row_length(&c->h, i); k++) {
      const cueig_number entry = cueig_factor_entry(&c->h, i, k, &col);
      const cueig_complex x = cueig_load(c->scalar, c->x_here, col);
      const cueig_number term = cueig_number_times(entry, (cueig_number){x.re, x.im});
      rest = (cueig_complex){rest.re - term.re, rest.im - term.im};
      size += fabs(term.re) + fabs(term.im);
    }
    const double error = (fabs(rest.re) + fabs(rest.im)) / size;
    if (!(error <= worst)) worst = error;
  }
  return worst / (c->scalar->is_single ? FLT_EPSILON : DBL_EPSILON);
}

// Returns microseconds. From y = 0, an odd number of products leaves H x + x.
static double time_product(const contest *c, void (*product)(const contest *)) {
  cueig_gpu *gpu = c->algebra.gpu;
  double times[1 + RUNS];
  for (int run = 0; run <= RUNS; run++) {
    cueig_gpu_zero(gpu, c->y.data, c->y.rows * c->scalar->bytes);
    (void)cueig_gpu_wait(gpu);
    const double start = rig_milliseconds();
    for (int i = 0; i < PRODUCTS; i++) product(c);
    (void)cueig_gpu_wait(gpu);
    times[run] = 1e3 * (rig_milliseconds() - start) / PRODUCTS;
  }
  const double error = error_in_y(c);
  if (!gpu->status && !(error <= TOLERANCE_ULP))
    gpu->status = cueig_fail(gpu->error, CUEIG_ERROR_LIBRARY, "a product is %g ulp off", error);
  return rig_median(times + 1, RUNS);
}

static void ours(const contest *c) {
  cueig_tuned_step(
      &c->tuned, &c->algebra, c->scalar->is_single,
      (cueig_recurrence){c->y.data, c->x.data, c->x.data, .scale = 1, .keep = -1, .feed = 1});
}

static const double wide_signs[2][2] = {{1}, {-1}};
static const float single_signs[2][2] = {{1}, {-1}};
#define SIGN(c, i) ((c)->scalar->is_single ? (const void *)single_signs[i] : wide_signs[i])
#define SPMV(c, name, last)                                                                    \
  CUSPARSE((c)->algebra.gpu, name, sparse.handle, 0, SIGN(c, 0), (c)->matrix, (c)->vectors[0], \
           SIGN(c, 1), (c)->vectors[1], cueig_cusolver_type((c)->scalar), (c)->algorithm, last)

static void theirs(const contest *c) {
  SPMV(c, SpMV, c->buffer);
  cueig_add(&c->algebra, c->y, c->y, c->x);
}

// It takes our own columns and entries.
static double time_cusparse(contest *c, int algorithm, const int32_t *starts) {
  cueig_gpu *gpu = c->algebra.gpu;
  const cueig_product_args *sent = &c->tuned.args[c->scalar->is_single];
  const int type = cueig_cusolver_type(c->scalar);
  const int64_t n = c->h.order;
  size_t bytes = 0;
  c->algorithm = algorithm;
  CUSPARSE(gpu, CreateCsr, &c->matrix, n, n, c->h.count, starts, sent->cols, sent->entries,
           SPARSE_INDEX_32I, SPARSE_INDEX_32I, 0, type);
  CUSPARSE(gpu, CreateDnVec, &c->vectors[0], n, c->x.data, type);
  CUSPARSE(gpu, CreateDnVec, &c->vectors[1], n, c->y.data, type);
  SPMV(c, SpMV_bufferSize, &bytes);
  c->buffer = cueig_gpu_reserve_aside(gpu, 0, (int64_t)bytes + 1);
  SPMV(c, SpMV_preprocess, c->buffer);
  const double time = time_product(c, theirs);
  CUSPARSE(gpu, DestroySpMat, c->matrix);
  for (int i = 0; i < 2; i++) CUSPARSE(gpu, DestroyDnVec, c->vectors[i]);
  return time;
}

// Returns cuSPARSE's starts.
static const int32_t *lay_out(contest *c, cueig_arena *arena, const int32_t *starts) {
  const int64_t n = c->h.order;
  cueig_tuned_send(&c->tuned, &c->algebra, arena);
  c->x = c->y = cueig_take_view(arena, c->scalar, n, 1);
  c->x.data = cueig_send_array(c->algebra.gpu, arena, c->x_here, n, (size_t)c->scalar->bytes);
  return cueig_send_array(c->algebra.gpu, arena, starts, n + 1, sizeof *starts);
}

static void compare(cueig_gpu *gpu, rig_case size, pattern p) {
  contest c = {size.scalar, cueig_algebra_on_gpu(gpu), make_matrix(size, p),
               .x_here = allocate(2 * size.n, size.scalar->bytes)};
  c.y_here = (char *)c.x_here + size.n * size.scalar->bytes;
  rig_fill(c.scalar, c.x_here, size.n);
  int32_t *starts = allocate(size.n + 1, sizeof *starts);
  for (int64_t i = 0; i <= size.n; i++) starts[i] = (int32_t)c.h.starts[i];
  const cueig_terms terms = {
      size.n, &(cueig_kron_term){{1}, 0, 1}, &(cueig_kron_place){0, 1}, &c.h, NULL, 1, 1, 1, 1};
  gpu->status = cueig_tuned_make(&c.tuned, &terms, true, CUEIG_BACKEND_GPU, gpu->error);

  cueig_arena arena = {0};
  lay_out(&c, &arena, starts);
  arena = (cueig_arena){cueig_gpu_reserve(gpu, 0, arena.used)};
  const int32_t *sent = lay_out(&c, &arena, starts);
  const double own = time_product(&c, ours), first = time_cusparse(&c, SPARSE_CSR_ALG1, sent);
  const double peer = fmin(first, time_cusparse(&c, SPARSE_CSR_ALG2, sent));
  if (!gpu->status)
    printf("  %-10s %8.1f us, cuSPARSE %8.1f: %.2f times\n", pattern_names[p], own, peer,
           peer / own);

  cueig_tuned_free(&c.tuned);
  free(starts);
  free(c.x_here);
  free((void *)c.h.starts);
  free((void *)c.h.cols);
  free((void *)c.h.values);
}

int main(int argc, char **argv) {
  cueig_error error = {sizeof error};
  cueig_gpu *gpu;
  must_have(cueig_gpu_open(&gpu, 0, &error) ? NULL : gpu, "GPU");
  cueig_gpu_enter(gpu, &error);
  load_cusparse(gpu);
  for (int i = 1; i < argc && !gpu->status; i++) {
    rig_case c;
    must_have(rig_case_read(&c, argv[i]) ? argv[i] : NULL,
              "such case as that: try float64:1000000x16");
    printf("%s\n", argv[i]);
    for (pattern p = 0; p < PATTERNS && !gpu->status; p++) compare(gpu, c, p);
  }
  const cueig_status status = cueig_gpu_leave(gpu);
  if (status) (void)fprintf(stderr, "sparse-product: %s\n", error.message);
  cueig_gpu_close(gpu);
  return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
