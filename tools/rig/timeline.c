#include "rig/timeline.h"

#include <stdio.h>

#include "base/scalar.h"
#include "gpu/nvidia.h"

enum { MAX_KERNELS = 256, MAX_MARKS = 1 << 16, MAX_STEPS = 128, NAME_BYTES = 80 };

static cueig_nvidia real;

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

static bool recording, isolating;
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

// Gives the time until now to a step of its own.
static void before_launch(void *stream) {
  if (!isolating) return;
  last_stream = stream;
  last_kernel = "between kernels";
  (void)mark(0, "", 0);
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
  before_launch(s);
  return launched(real.cudaLaunchKernel(f, g, b, args, bytes, s), f, s);
}

static int cooperate(const void *f, cueig_dim3 g, cueig_dim3 b, void **args, size_t bytes,
                     void *s) {
  before_launch(s);
  return launched(real.cudaLaunchCooperativeKernel(f, g, b, args, bytes, s), f, s);
}

// The third and later products after a kernel count as one step.
#define WRAP_GEMM(name)                                                                         \
  static int name(void *h, int p, int q, int m, int n, int k, const void *alpha, const void *a, \
                  int lda, const void *b, int ldb, const void *beta, void *c, int ldc) {        \
    const int code = real.name(h, p, q, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);          \
    return mark(code, "product", (int)cueig_min(++products_since, 3));                          \
  }
WRAP_GEMM(cublasSgemm_v2)
WRAP_GEMM(cublasCgemm_v2)
WRAP_GEMM(cublasDgemm_v2)
WRAP_GEMM(cublasZgemm_v2)
WRAP_GEMM(cublasZgemm3m)

#define WRAP_GEMMS(name)                                                                         \
  static int name(void *h, int p, int q, int m, int n, int k, const void *alpha, const void *a,  \
                  int lda, long long a_step, const void *b, int ldb, long long b_step,           \
                  const void *beta, void *c, int ldc, long long c_step, int count) {             \
    return mark(real.name(h, p, q, m, n, k, alpha, a, lda, a_step, b, ldb, b_step, beta, c, ldc, \
                          c_step, count),                                                        \
                "product", (int)cueig_min(++products_since, 3));                                 \
  }
WRAP_GEMMS(cublasSgemmStridedBatched)
WRAP_GEMMS(cublasCgemmStridedBatched)
WRAP_GEMMS(cublasDgemmStridedBatched)
WRAP_GEMMS(cublasZgemmStridedBatched)

static int gemm_halves(void *h, int p, int q, int m, int n, int k, const void *alpha, const void *a,
                       int a_type, int lda, const void *b, int b_type, int ldb, const void *beta,
                       void *c, int c_type, int ldc, int compute, int algorithm) {
  return mark(real.cublasGemmEx(h, p, q, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
                                c_type, ldc, compute, algorithm),
              "product", (int)cueig_min(++products_since, 3));
}

static int copy_2d(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                   size_t height, int kind, void *s) {
  return mark(real.cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, s),
              ", copy", 0);
}

cueig_status timeline_install(bool isolate, cueig_error *error) {
  CUEIG_TRY(cueig_nvidia_load(error));
  isolating = isolate;
  real = cueig_nv;
  cueig_nv.cudaLibraryGetKernel = get_kernel;
  cueig_nv.cudaLaunchKernel = launch;
  cueig_nv.cudaLaunchCooperativeKernel = cooperate;
  cueig_nv.cublasGemmEx = gemm_halves;
  cueig_nv.cublasSgemm_v2 = cublasSgemm_v2;
  cueig_nv.cublasCgemm_v2 = cublasCgemm_v2;
  cueig_nv.cublasDgemm_v2 = cublasDgemm_v2;
  cueig_nv.cublasZgemm_v2 = cublasZgemm_v2;
  cueig_nv.cublasZgemm3m = cublasZgemm3m;
  cueig_nv.cublasSgemmStridedBatched = cublasSgemmStridedBatched;
  cueig_nv.cublasCgemmStridedBatched = cublasCgemmStridedBatched;
  cueig_nv.cublasDgemmStridedBatched = cublasDgemmStridedBatched;
  cueig_nv.cublasZgemmStridedBatched = cublasZgemmStridedBatched;
  cueig_nv.cudaMemcpy2DAsync = copy_2d;
  return CUEIG_OK;
}

void timeline_start(void) {
  mark_count = 0;
  recording = true;
}

const timeline_step *timeline_stop(void) {
  static timeline_step steps[MAX_STEPS + 1];
  recording = false;
  memset(steps, 0, sizeof steps);
  for (int i = 1; i < mark_count; i++) {
    int s = 0;
    while (s < MAX_STEPS - 1 && steps[s].name && strcmp(steps[s].name, marks[i].name) != 0) s++;
    float milliseconds = 0;
    real.cudaEventElapsedTime(&milliseconds, marks[i - 1].event, marks[i].event);
    steps[s].name = marks[i].name;
    steps[s].milliseconds += milliseconds;
    steps[s].calls++;
  }
  return steps;
}
