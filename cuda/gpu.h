// A stream on one device, with its library handles and workspace.
//
// Work is queued between cueig_gpu_enter and cueig_gpu_leave. The first failure sticks: it is
// described in the caller's error, every later operation does nothing, and leave returns it. So an
// algorithm reads as a plain list of steps, and checks `status` only before it uses a result.
#ifndef CUEIG_GPU_H
#define CUEIG_GPU_H

#include "images.h"
#include "nvidia.h"
#include "problem.h"

enum { CUEIG_MAX_DEVICES = 64 };

// A device's fixed attributes.
typedef struct cueig_card {
  int ordinal;
  char name[128];
  int major, minor, multiprocessors;
  int double_slowdown;  // single-precision rate over double: 2 on an H100, 64 on a GeForce
  int cooperative;      // whether it can promise that a grid's blocks run at the same time
  int shared_bytes;     // the most that a block can have
  int64_t memory_bytes;
} cueig_card;

typedef struct cueig_gpu {
  cueig_card card;
  void *stream;
  void *blas, *solver, *solver_params;  // made on first use
  void *workspace;
  int64_t workspace_bytes;
  int bus;                        // which of the device's two sets of pinned lanes it uses
  struct cueig_gpu *couriers[2];  // streams for a batch's uploads and downloads; made on first use

  // Between enter and leave.
  void *callers_context;
  cueig_status status;
  cueig_error *error;
} cueig_gpu;

// ---- Lifetime (gpu.c) ----

// Fails with CUEIG_ERROR_NO_GPU, and the exact cause, if the device cannot run our kernels.
cueig_status cueig_gpu_open(cueig_gpu **gpu, int device, cueig_error *error);
void cueig_gpu_close(cueig_gpu *gpu);
void cueig_gpu_trim(cueig_gpu *gpu);
void cueig_gpu_diagnose(cueig_text *text);

void cueig_gpu_enter(cueig_gpu *gpu, cueig_error *error);

// Waits for the stream and restores the thread's context.
cueig_status cueig_gpu_leave(cueig_gpu *gpu);

// Waits for the stream. True if nothing has failed.
bool cueig_gpu_wait(cueig_gpu *gpu);

// Reports progress. Where someone is listening, it first waits for the steps queued so far.
bool cueig_gpu_report(cueig_gpu *gpu, cueig_meter meter, double fraction);

// Records what the runtime function `name` returned.
void cueig_gpu_check(cueig_gpu *gpu, const char *name, int code);

// The same for cuBLAS and cuSOLVER, each of which has its own code for a lack of memory.
void cueig_gpu_check_library(cueig_gpu *gpu, const char *name, int code, int no_memory);

// Fails unless the card has memory for one of their handles. Ask before making one: when cuSOLVER
// runs out in the attempt, it keeps what it got, and fails a later call on another handle.
bool cueig_gpu_has_room_for(cueig_gpu *gpu, const char *library);

// Each calls a function of its library, unless something has already failed.
#define CUEIG_CUDA(gpu, name, ...) \
  ((gpu)->status ? (void)0 : cueig_gpu_check(gpu, #name, cueig_nv.name(__VA_ARGS__)))
#define CUEIG_CUBLAS(gpu, name, ...)                                               \
  ((gpu)->status ? (void)0                                                         \
                 : cueig_gpu_check_library(gpu, #name, cueig_nv.name(__VA_ARGS__), \
                                           NV_CUBLAS_STATUS_ALLOC_FAILED))
#define CUEIG_CUSOLVER(gpu, name, ...)                                             \
  ((gpu)->status ? (void)0                                                         \
                 : cueig_gpu_check_library(gpu, #name, cueig_nv.name(__VA_ARGS__), \
                                           NV_CUSOLVER_STATUS_ALLOC_FAILED))

// ---- Memory (gpu_memory.c) ----

void *cueig_gpu_allocate(cueig_gpu *gpu, int64_t bytes);

// The workspace, grown if need be to `bytes`, within the options' limit. Its contents are lost.
void *cueig_gpu_reserve(cueig_gpu *gpu, const cueig_options *options, int64_t bytes);

// Cuts a workspace into arrays. With a NULL base it only counts, so one function can serve both to
// size a workspace and to lay it out.
typedef struct cueig_arena {
  char *base;
  int64_t used;
} cueig_arena;

void *cueig_take(cueig_arena *arena, int64_t count, int64_t bytes_each);

// Queued copies, within the device or to and from it. Wait before reading a copy on the host.
void cueig_gpu_copy(cueig_gpu *gpu, void *dst, const void *src, int64_t bytes);
void cueig_gpu_zero(cueig_gpu *gpu, void *dst, int64_t bytes);

// ---- Large transfers (gpu_transfer.c) ----
// They come after the work queued so far. A download has finished when it returns.

// Packs `columns` runs of `column_bytes`, which lie `pitch` bytes apart on the host.
void cueig_gpu_upload(cueig_gpu *gpu, void *dst, const void *src, int64_t column_bytes,
                      int64_t columns, int64_t pitch);
void cueig_gpu_download(cueig_gpu *gpu, void *dst, const void *src, int64_t bytes);

// A stream and two slots of pinned memory, for a thread that makes its own transfers.
enum { CUEIG_LANES = 16, CUEIG_SLOT_BYTES = 2 << 20 };
typedef struct cueig_lane {
  void *stream;
  char *slots[2];
} cueig_lane;

// Takes all the device's lanes, so that its large transfers wait. Return them even after a failure.
void cueig_gpu_borrow_lanes(cueig_gpu *gpu, cueig_lane lanes[CUEIG_LANES]);
void cueig_gpu_return_lanes(const cueig_gpu *gpu);

// ---- Kernels (gpu_launch.c) ----

// A kernel takes one argument, a struct that an args_*.h header declares for both sides. One that
// is templated over the scalar has an entry point for each type, such as survey_float32.
typedef struct cueig_kernel {
  cueig_image *image;
  const char *name;
  int threads;
  bool cooperative;                        // its blocks wait for one another
  void *_Atomic entries[CUEIG_INT64 + 2];  // found on first use
} cueig_kernel;

typedef struct cueig_grid {
  int64_t x, y, z;  // y and z may be left 0
  int64_t shared_bytes;
} cueig_grid;

// `scalar` is NULL for a kernel that is not templated. An empty grid launches nothing.
void cueig_launch(cueig_gpu *gpu, cueig_kernel *kernel, const cueig_scalar *scalar, cueig_grid grid,
                  const void *args);

// How many of the kernel's blocks the device can hold at once.
int64_t cueig_resident_blocks(cueig_gpu *gpu, cueig_kernel *kernel, const cueig_scalar *scalar,
                              int64_t shared_bytes);

// ---- Vector addition (gpu_add.c) ----

void cueig_gpu_add(cueig_gpu *gpu, const cueig_scalar *scalar, void *dst, const void *a,
                   const void *b, int64_t length);

// The same for host arrays, a piece at a time.
void cueig_gpu_add_host(cueig_gpu *gpu, const cueig_scalar *scalar, void *dst, const void *a,
                        const void *b, int64_t length, const cueig_options *options);

// Fails if the device has no code for our kernels.
void cueig_gpu_probe(cueig_gpu *gpu);

// ---- Matrix products (gpu_blas.c) ----

// Part of a column-major matrix on the device.
typedef struct cueig_view {
  void *data;
  int64_t ld;
  const cueig_scalar *scalar;  // float64 or complex128
  bool adjoint;                // a product takes it as its conjugate transpose
  int64_t step;                // elements from one matrix of a batch to the next
} cueig_view;

static inline cueig_view cueig_at(cueig_view view, int64_t row, int64_t col) {
  view.data = (char *)view.data + (row + col * view.ld) * view.scalar->bytes;
  return view;
}

static inline cueig_view cueig_adjoint(cueig_view view) {
  view.adjoint = true;
  return view;
}

static inline cueig_view cueig_every(cueig_view view, int64_t step) {
  view.step = step;
  return view;
}

static inline cueig_view cueig_take_view(cueig_arena *arena, const cueig_scalar *scalar,
                                         int64_t rows, int64_t cols) {
  return (cueig_view){cueig_take(arena, rows * cols, scalar->bytes), rows, scalar};
}

void cueig_gpu_copy_view(cueig_gpu *gpu, int64_t rows, int64_t cols, cueig_view from,
                         cueig_view to);

// c = alpha a b + beta c, where c is m x n and k is the inner dimension.
void cueig_gemm(cueig_gpu *gpu, int64_t m, int64_t n, int64_t k, double alpha, cueig_view a,
                cueig_view b, double beta, cueig_view c);

// The same for `count` matrices, each view's `step` apart.
void cueig_gemm_batch(cueig_gpu *gpu, int64_t count, int64_t m, int64_t n, int64_t k, double alpha,
                      cueig_view a, cueig_view b, double beta, cueig_view c);

#endif
