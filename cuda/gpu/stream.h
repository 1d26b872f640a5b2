// A stream on one device, with its library handles and workspace.
//
// Work is queued between cueig_gpu_enter and cueig_gpu_leave. The first failure sticks: it is
// described in the caller's error, every later operation does nothing, and leave returns it. So an
// algorithm reads as a plain list of steps, and checks `status` only before it uses a result.
#ifndef CUEIG_GPU_STREAM_H
#define CUEIG_GPU_STREAM_H

#include <stdbool.h>

#include "base/machine.h"
#include "base/meter.h"
#include "gpu/nvidia.h"

enum { CUEIG_MAX_DEVICES = 64 };

// Device memory that is kept between calls.
typedef struct cueig_gpu_room {
  void *memory;
  int64_t bytes;
} cueig_gpu_room;

typedef struct cueig_gpu {
  cueig_card card;
  void *stream;
  void *side_stream, *side_event;       // made when first wanted
  void *reported;                       // an event at the last report ahead; likewise
  void *blas, *solver, *solver_params;  // made on first use
  int blas_mode, blas_modes[2];  // its math mode now, and those for double and single precision
  cueig_gpu_room workspace, aside;
  void *landing;                  // pinned memory for small downloads; made on first use
  int bus;                        // which of the device's two sets of pinned lanes it uses
  struct cueig_gpu *couriers[2];  // streams for a batch's uploads and downloads; made on first use

  // Between enter and leave.
  void *callers_context;
  cueig_status status;
  cueig_error *error;
} cueig_gpu;

void cueig_gpu_enter(cueig_gpu *gpu, cueig_error *error);

// Waits for the stream and restores the thread's context.
cueig_status cueig_gpu_leave(cueig_gpu *gpu);

// Waits for the stream. True if nothing has failed.
bool cueig_gpu_wait(cueig_gpu *gpu);

// Reports progress. Where someone is listening, it first waits for the steps queued so far.
bool cueig_gpu_report(cueig_gpu *gpu, cueig_meter meter, double fraction);

// The same, but it waits only for the steps before the last such report. So the device is never
// idle, and a cancellation takes a step longer.
void cueig_gpu_report_ahead(cueig_gpu *gpu, cueig_meter meter, double fraction);

// Records what the runtime function `name` returned.
void cueig_gpu_check(cueig_gpu *gpu, const char *name, int code);

// The same for cuBLAS and cuSOLVER, each of which has its own code for a lack of memory.
void cueig_gpu_check_library(cueig_gpu *gpu, const char *name, int code, int no_memory);

// What the card could still give. It answers even after a failure, which it leaves as it is.
int64_t cueig_gpu_free_bytes(cueig_gpu *gpu);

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

// Queues two stretches of work that may run at once. The first must call no library.
void cueig_gpu_side_by_side(cueig_gpu *gpu, void (*kernels)(const void *context),
                            void (*other)(const void *context), const void *context);

#endif
