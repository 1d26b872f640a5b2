// Times each step of the two-stage solver on a dense random matrix. Linux only.
//
//   profile TYPE:N[:PAIRS]...     for example float64:10240; PAIRS is 0 for values only
//
// It wraps the library's table of CUDA functions, and records an event after each launch, product
// and copy. A product or copy is named after the kernel that came before it.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): for dladdr

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "nvidia.h"
#include "platform.h"
#include "scalar.h"

enum { MAX_KERNELS = 256, MAX_MARKS = 1 << 16, MAX_STEPS = 128, NAME_BYTES = 80, RUNS = 3 };

static cueig_nvidia real;
static int (*elapsed)(float *, void *, void *);

static struct {
  const void *entry;
  char name[NAME_BYTES];
} kernels[MAX_KERNELS];
static int kernel_count;

static struct {
  void *event;
  char name[NAME_BYTES];
} marks[MAX_MARKS];
static int mark_count;

static bool recording;
static void *last_stream;
static const char *last_kernel = "start";
static int products_since;

static int mark(int code, const char *what, int number) {
  if (!recording || mark_count == MAX_MARKS) return code;
  void **event = &marks[mark_count].event;
  if (!*event) real.cudaEventCreateWithFlags(event, 0);
  real.cudaEventRecord(*event, last_stream);
  (void)snprintf(marks[mark_count++].name, NAME_BYTES, number ? "%.50s, %s %d" : "%.50s%s",
                 last_kernel, what, number);
  return code;
}

static int get_kernel(void **entry, void *library, const char *name) {
  const int code = real.cudaLibraryGetKernel(entry, library, name);
  if (code || kernel_count == MAX_KERNELS) return code;
  kernels[kernel_count].entry = *entry;
  (void)snprintf(kernels[kernel_count++].name, NAME_BYTES, "%s", name);
  return code;
}

static int launched(int code, const void *entry, void *stream) {
  for (int i = 0; i < kernel_count; i++) {
    if (kernels[i].entry == entry) last_kernel = kernels[i].name;
  }
  last_stream = stream;
  products_since = 0;
  return mark(code, "", 0);
}

static int launch(const void *f, cueig_dim3 g, cueig_dim3 b, void **args, size_t bytes, void *s) {
  return launched(real.cudaLaunchKernel(f, g, b, args, bytes, s), f, s);
}

static int cooperate(const void *f, cueig_dim3 g, cueig_dim3 b, void **args, size_t bytes,
                     void *s) {
  return launched(real.cudaLaunchCooperativeKernel(f, g, b, args, bytes, s), f, s);
}

// The third and later products after a kernel count as one step.
#define WRAP_GEMM(name)                                                                         \
  static int name(void *h, int p, int q, int m, int n, int k, const void *alpha, const void *a, \
                  int lda, const void *b, int ldb, const void *beta, void *c, int ldc) {        \
    const int code = real.name(h, p, q, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);          \
    return mark(code, "product", (int)cueig_min(++products_since, 3));                          \
  }
WRAP_GEMM(cublasDgemm_v2)
WRAP_GEMM(cublasZgemm_v2)

static int copy_2d(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                   size_t height, int kind, void *s) {
  return mark(real.cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, s),
              ", copy", 0);
}

static void print_steps(void) {
  struct {
    const char *name;
    double ms;
    int calls;
  } steps[MAX_STEPS] = {0};
  for (int i = 1; i < mark_count; i++) {
    int s = 0;
    while (s < MAX_STEPS - 1 && steps[s].name && strcmp(steps[s].name, marks[i].name) != 0) s++;
    float ms = 0;
    elapsed(&ms, marks[i - 1].event, marks[i].event);
    steps[s].name = marks[i].name;
    steps[s].ms += ms;
    steps[s].calls++;
  }
  for (int s = 0; s < MAX_STEPS && steps[s].name; s++) {
    printf("  %8.2f ms %5d x %s\n", steps[s].ms, steps[s].calls, steps[s].name);
  }
}

typedef struct noise {
  const cueig_scalar *scalar;
  int64_t count;  // of real numbers
  void *data;
} noise;

static void fill(void *context, int worker) {
  const noise *a = context;
  const int64_t workers = cueig_cores(), end = a->count * (worker + 1) / workers;
  for (int64_t i = a->count * worker / workers; i < end; i++) {
    uint64_t z = (uint64_t)(i + 1) * 0x9E3779B97F4A7C15U;  // SplitMix64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    const double x = (double)((z ^ z >> 31) >> 11) * 0x1p-52 - 1;
    if (a->scalar->is_single) {
      ((float *)a->data)[i] = (float)x;
    } else {
      ((double *)a->data)[i] = x;
    }
  }
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static cueig_status profile(const cueig_scalar *scalar, int64_t n, int64_t pairs,
                            cueig_error *error) {
  const cueig_options options = {sizeof options, .algorithm = CUEIG_ALGORITHM_TWO_STAGE,
                                 .triangle = CUEIG_TRIANGLE_LOWER, .range = CUEIG_RANGE_INDICES,
                                 .last = pairs ? pairs : n};
  noise input = {scalar, n * n * (scalar->is_complex ? 2 : 1),
                 malloc((size_t)(n * n * scalar->bytes))};
  if (!input.data) return cueig_fail_memory(error, "on the host", n * n * scalar->bytes, 0);
  cueig_parallel(cueig_cores(), fill, &input);

  cueig_solver *solver = NULL;
  cueig_buffer *a = NULL, *values = NULL, *vectors = NULL;
  cueig_status status = cueig_solver_create(&solver, &options, error);
  if (!status) status = cueig_buffer_create(&a, scalar->type, n * n, NULL, error);
  if (!status) status = cueig_buffer_create(&values, CUEIG_FLOAT64, options.last, NULL, error);
  if (!status && pairs)
    status = cueig_buffer_create(&vectors, scalar->type, n * pairs, NULL, error);
  if (!status) status = cueig_buffer_upload(a, input.data, n * n, error);
  for (int run = 0; run < RUNS && !status; run++) {
    recording = run == RUNS - 1;
    mark_count = 0;
    const double start = milliseconds();
    status = cueig_eigen_buffer(solver, values, vectors, a, n, &options, NULL, error);
    if (run > 0) printf(" %.2f ms%s", milliseconds() - start, recording ? " with events\n" : ",");
  }
  recording = false;
  if (!status) print_steps();
  cueig_buffer_destroy(vectors);
  cueig_buffer_destroy(values);
  cueig_buffer_destroy(a);
  cueig_solver_destroy(solver);
  free(input.data);
  return status;
}

static cueig_status wrap_table(cueig_error *error) {
  CUEIG_TRY(cueig_nvidia_load(error));
  real = cueig_nv;
  Dl_info runtime;
  if (!dladdr((void *)real.cudaMalloc, &runtime) ||
      !cueig_library_bind(dlopen(runtime.dli_fname, RTLD_NOW), "cudaEventElapsedTime", &elapsed)) {
    return cueig_fail(error, CUEIG_ERROR_LIBRARY, "cudart has no cudaEventElapsedTime");
  }
  cueig_nv.cudaLibraryGetKernel = get_kernel;
  cueig_nv.cudaLaunchKernel = launch;
  cueig_nv.cudaLaunchCooperativeKernel = cooperate;
  cueig_nv.cublasDgemm_v2 = cublasDgemm_v2;
  cueig_nv.cublasZgemm_v2 = cublasZgemm_v2;
  cueig_nv.cudaMemcpy2DAsync = copy_2d;
  return CUEIG_OK;
}

static cueig_status run_case(const char *text, cueig_error *error) {
  for (cueig_type type = CUEIG_FLOAT32; type <= CUEIG_COMPLEX128; type++) {
    const cueig_scalar *scalar = cueig_scalar_of(type);
    const size_t length = strlen(scalar->name);
    if (strncmp(text, scalar->name, length) != 0 || text[length] != ':') continue;
    char *rest;
    const int64_t n = strtoll(text + length + 1, &rest, 10);
    if (n <= 0 || n > INT32_MAX / 16) break;
    printf("%s:", text);
    return profile(scalar, n, *rest == ':' ? strtoll(rest + 1, NULL, 10) : n, error);
  }
  return cueig_fail(error, CUEIG_ERROR_OPTION, "%s is not TYPE:N or TYPE:N:PAIRS", text);
}

int main(int argc, char **argv) {
  cueig_error error = {sizeof error};
  cueig_status status = wrap_table(&error);
  for (int i = 1; i < argc && !status; i++) {
    status = run_case(argv[i], &error);
    (void)fflush(stdout);
  }
  if (status) (void)fprintf(stderr, "profile: %s\n", error.message);
  return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
