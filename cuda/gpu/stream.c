// Entering and leaving a device, and turning CUDA's failures into ours.
#include "gpu/stream.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/scalar.h"

// What cuBLAS and cuSOLVER may take for themselves: a cuSOLVER handle took 96 MiB on an H200.
enum { LIBRARY_BYTES = 128 << 20 };

static bool spoils_context(int code) {
  return (code >= NV_cudaErrorHardwareStackError && code <= NV_cudaErrorLaunchFailure) ||
         code == NV_cudaErrorIllegalAddress || code == NV_cudaErrorLaunchTimeout ||
         code == NV_cudaErrorContextIsDestroyed || code == NV_cudaErrorAssert ||
         code == NV_cudaErrorECCUncorrectable || code == NV_cudaErrorContained ||
         code == NV_cudaErrorTensorMemoryLeak || code == NV_cudaErrorMpsClientTerminated ||
         code == NV_cudaErrorExternalDevice || code == NV_cudaErrorUnknown;
}

static cueig_status status_of(int code) {
  if (spoils_context(code)) return CUEIG_ERROR_DEVICE_LOST;
  switch (code) {
    case NV_cudaErrorMemoryAllocation:
      return CUEIG_ERROR_OUT_OF_MEMORY;
    case NV_cudaErrorDevicesUnavailable:
    case NV_cudaErrorNoKernelImageForDevice:
    case NV_cudaErrorJitCompilerNotFound:
    case NV_cudaErrorUnsupportedPtxVersion:
    case NV_cudaErrorJitCompilationDisabled:
      return CUEIG_ERROR_NO_GPU;
    case NV_cudaErrorCooperativeLaunchTooLarge:  // the order is too large for this engine here
      return CUEIG_ERROR_SHAPE;
    default:
      return CUEIG_ERROR_LIBRARY;
  }
}

static const char *remedy_for(int code) {
  if (spoils_context(code)) return "; the device is lost until the process restarts";
  switch (code) {
    case NV_cudaErrorJitCompilerNotFound:
      return "; install the driver's PTX compiler, libnvidia-ptxjitcompiler";
    case NV_cudaErrorUnsupportedPtxVersion:
      return "; install a newer driver";
    case NV_cudaErrorJitCompilationDisabled:
      return "; unset CUDA_DISABLE_PTX_JIT and CUDA_DISABLE_JIT";
    default:
      return "";
  }
}

void cueig_gpu_check(cueig_gpu *gpu, const char *name, int code) {
  if (code == 0) return;
  gpu->status = status_of(code);
  cueig_describe(gpu->error, gpu->status, "%s failed on GPU %d (%s): %s%s", name, gpu->card.ordinal,
                 gpu->card.name, cueig_nv.cudaGetErrorString(code), remedy_for(code));
}

// Where the memory is the host's, CUDA counts the system's caches as taken.
int64_t cueig_gpu_free_bytes(cueig_gpu *gpu) {
  size_t unused = 0, total = 0;
  const int code = cueig_nv.cudaMemGetInfo(&unused, &total);
  if (!gpu->status) cueig_gpu_check(gpu, "cudaMemGetInfo", code);
  const int64_t reclaimable = gpu->card.integrated ? cueig_host_reclaimable() : 0;
  return cueig_max((int64_t)unused, cueig_min(reclaimable, (int64_t)total));
}

bool cueig_gpu_has_room_for(cueig_gpu *gpu, const char *library) {
  const int64_t available = gpu->status ? 0 : cueig_gpu_free_bytes(gpu);
  if (!gpu->status && available < LIBRARY_BYTES) {
    char where[96];
    (void)snprintf(where, sizeof where, "on the GPU, for %s", library);
    gpu->status = cueig_fail_memory(gpu->error, where, LIBRARY_BYTES, available);
  }
  return gpu->status == CUEIG_OK;
}

void cueig_gpu_check_library(cueig_gpu *gpu, const char *name, int code, int no_memory) {
  if (code == 0) return;
  // On a full card these libraries may blame anything, so ask the card.
  if (!cueig_gpu_has_room_for(gpu, name)) return;
  gpu->status = code == no_memory ? CUEIG_ERROR_OUT_OF_MEMORY : CUEIG_ERROR_LIBRARY;
  cueig_describe(gpu->error, gpu->status, "%s failed on GPU %d (%s) with status %d%s", name,
                 gpu->card.ordinal, gpu->card.name, code,
                 code == no_memory ? ": out of memory" : "");
}

void cueig_gpu_enter(cueig_gpu *gpu, cueig_error *error) {
  gpu->status = CUEIG_OK;
  gpu->error = error;
  gpu->callers_context = NULL;
  (void)cueig_nv.cuCtxGetCurrent(&gpu->callers_context);
  CUEIG_CUDA(gpu, cudaSetDevice, gpu->card.ordinal);
}

bool cueig_gpu_wait(cueig_gpu *gpu) {
  CUEIG_CUDA(gpu, cudaStreamSynchronize, gpu->stream);
  return gpu->status == CUEIG_OK;
}

cueig_status cueig_gpu_leave(cueig_gpu *gpu) {
  if (gpu->stream && !cueig_gpu_wait(gpu)) {
    // Queued work must end all the same, and a lost device explains any other failure.
    const int code = cueig_nv.cudaStreamSynchronize(gpu->stream);
    if (spoils_context(code) && gpu->status != CUEIG_ERROR_DEVICE_LOST) {
      cueig_gpu_check(gpu, "a kernel", code);
    }
  }
  if (gpu->status) (void)cueig_nv.cudaGetLastError();
  (void)cueig_nv.cuCtxSetCurrent(gpu->callers_context);
  gpu->error = NULL;
  return gpu->status;
}

static void order(cueig_gpu *gpu, void *earlier, void *later) {
  CUEIG_CUDA(gpu, cudaEventRecord, gpu->side_event, earlier);
  CUEIG_CUDA(gpu, cudaStreamWaitEvent, later, gpu->side_event, 0);
}

void cueig_gpu_side_by_side(cueig_gpu *gpu, void (*kernels)(const void *context),
                            void (*other)(const void *context), const void *context) {
  void *const own = gpu->stream;
  if (!gpu->side_event)
    CUEIG_CUDA(gpu, cudaEventCreateWithFlags, &gpu->side_event, NV_cudaEventDisableTiming);
  if (!gpu->side_stream)
    CUEIG_CUDA(gpu, cudaStreamCreateWithFlags, &gpu->side_stream, NV_cudaStreamNonBlocking);
  order(gpu, own, gpu->side_stream);
  if (gpu->status) return;
  gpu->stream = gpu->side_stream;
  kernels(context);
  gpu->stream = own;
  other(context);
  order(gpu, gpu->side_stream, own);
  if (gpu->status) (void)cueig_nv.cudaStreamSynchronize(gpu->side_stream);
}

static void tell(cueig_gpu *gpu, cueig_meter meter, double fraction) {
  if (!gpu->status) gpu->status = cueig_meter_report(meter, fraction, gpu->error);
  // The caller's function may have used CUDA itself.
  CUEIG_CUDA(gpu, cudaSetDevice, gpu->card.ordinal);
}

bool cueig_gpu_report(cueig_gpu *gpu, cueig_meter meter, double fraction) {
  if (meter.progress && cueig_gpu_wait(gpu)) tell(gpu, meter, fraction);
  return gpu->status == CUEIG_OK;
}

void cueig_gpu_report_ahead(cueig_gpu *gpu, cueig_meter meter, double fraction) {
  if (!meter.progress) return;
  if (!gpu->reported)
    CUEIG_CUDA(gpu, cudaEventCreateWithFlags, &gpu->reported, NV_cudaEventDisableTiming);
  CUEIG_CUDA(gpu, cudaEventSynchronize, gpu->reported);
  CUEIG_CUDA(gpu, cudaEventRecord, gpu->reported, gpu->stream);
  tell(gpu, meter, fraction);
}
