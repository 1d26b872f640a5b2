// Opening a device, entering and leaving it, and turning CUDA's failures into ours.
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

// What cuBLAS and cuSOLVER may take for themselves: a cuSOLVER handle took 96 MiB on an H200.
enum { LIBRARY_BYTES = 128 << 20 };

static bool spoils_context(int code) {
  return (code >= NV_cudaErrorHardwareStackError && code <= NV_cudaErrorLaunchFailure) ||
         code == NV_cudaErrorIllegalAddress || code == NV_cudaErrorLaunchTimeout ||
         code == NV_cudaErrorContextIsDestroyed || code == NV_cudaErrorAssert ||
         code == NV_cudaErrorECCUncorrectable || code == NV_cudaErrorUnknown;
}

static cueig_status status_of(int code) {
  if (spoils_context(code)) return CUEIG_ERROR_DEVICE_LOST;
  switch (code) {
    case NV_cudaErrorMemoryAllocation:
      return CUEIG_ERROR_OUT_OF_MEMORY;
    case NV_cudaErrorDevicesUnavailable:
    case NV_cudaErrorNoKernelImageForDevice:
    case NV_cudaErrorUnsupportedPtxVersion:
      return CUEIG_ERROR_NO_GPU;
    default:
      return CUEIG_ERROR_LIBRARY;
  }
}

void cueig_gpu_check(cueig_gpu *gpu, const char *name, int code) {
  if (code == 0) return;
  gpu->status = status_of(code);
  cueig_describe(gpu->error, gpu->status, "%s failed on GPU %d (%s): %s%s", name, gpu->card.ordinal,
                 gpu->card.name, cueig_nv.cudaGetErrorString(code),
                 spoils_context(code) ? "; the device is lost until the process restarts" : "");
}

bool cueig_gpu_has_room_for(cueig_gpu *gpu, const char *library) {
  size_t available = 0, total = 0;
  CUEIG_CUDA(gpu, cudaMemGetInfo, &available, &total);
  if (!gpu->status && available < LIBRARY_BYTES) {
    char where[96];
    (void)snprintf(where, sizeof where, "on the GPU, for %s", library);
    gpu->status = cueig_fail_memory(gpu->error, where, LIBRARY_BYTES, (int64_t)available);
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

bool cueig_gpu_report(cueig_gpu *gpu, cueig_meter meter, double fraction) {
  if (meter.options->progress && cueig_gpu_wait(gpu)) {
    gpu->status = cueig_meter_report(meter, fraction, gpu->error);
    // The caller's function may have used CUDA itself.
    CUEIG_CUDA(gpu, cudaSetDevice, gpu->card.ordinal);
  }
  return gpu->status == CUEIG_OK;
}

static cueig_status count_devices(int *count, cueig_error *error) {
  CUEIG_TRY(cueig_nvidia_load(error));
  const int code = cueig_nv.cudaGetDeviceCount(count);
  if (code == 0) return CUEIG_OK;
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  return cueig_fail(
      error, CUEIG_ERROR_NO_GPU, "no usable GPU: %s%s%s%s", cueig_nv.cudaGetErrorString(code),
      visible ? " (CUDA_VISIBLE_DEVICES is \"" : "", visible ? visible : "", visible ? "\")" : "");
}

static cueig_status read_card(cueig_card *card, int ordinal, cueig_error *error) {
  int count = 0;
  CUEIG_TRY(count_devices(&count, error));
  if (ordinal >= count || ordinal >= CUEIG_MAX_DEVICES) {
    return cueig_fail(error, CUEIG_ERROR_NO_GPU, "there is no GPU %d: %d visible", ordinal, count);
  }
  *card = (cueig_card){.ordinal = ordinal};
  const struct {
    int *value, attribute;
  } attributes[] = {
      {&card->major, NV_cudaDevAttrComputeCapabilityMajor},
      {&card->minor, NV_cudaDevAttrComputeCapabilityMinor},
      {&card->multiprocessors, NV_cudaDevAttrMultiProcessorCount},
      {&card->double_slowdown, NV_cudaDevAttrSingleToDoublePrecisionPerfRatio},
      {&card->cooperative, NV_cudaDevAttrCooperativeLaunch},
      {&card->shared_bytes, NV_cudaDevAttrMaxSharedMemoryPerBlockOptin},
  };
  int device = 0, code = cueig_nv.cuDeviceGet(&device, ordinal);
  size_t memory = 0;
  if (!code) code = cueig_nv.cuDeviceGetName(card->name, sizeof card->name, device);
  if (!code) code = cueig_nv.cuDeviceTotalMem_v2(&memory, device);
  for (size_t i = 0; !code && i < sizeof attributes / sizeof *attributes; i++) {
    code = cueig_nv.cudaDeviceGetAttribute(attributes[i].value, attributes[i].attribute, ordinal);
  }
  card->memory_bytes = (int64_t)memory;
  if (code == 0) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_NO_GPU, "GPU %d does not answer: %s", ordinal,
                    cueig_nv.cudaGetErrorString(code));
}

cueig_status cueig_gpu_open(cueig_gpu **opened, int device, cueig_error *error) {
  *opened = NULL;
  cueig_card card;
  CUEIG_TRY(read_card(&card, device, error));
  cueig_gpu *gpu = calloc(1, sizeof *gpu);
  if (!gpu) return cueig_fail_memory(error, "on the host", sizeof *gpu, 0);
  gpu->card = card;

  cueig_gpu_enter(gpu, error);
  CUEIG_CUDA(gpu, cudaStreamCreateWithFlags, &gpu->stream, NV_cudaStreamNonBlocking);
  cueig_gpu_probe(gpu);
  const cueig_status status = cueig_gpu_leave(gpu);
  if (status == CUEIG_OK) {
    *opened = gpu;
  } else {
    cueig_gpu_close(gpu);
  }
  return status;
}

void cueig_gpu_trim(cueig_gpu *gpu) {
  if (!gpu || !gpu->workspace) return;
  cueig_error ignored;
  cueig_gpu_enter(gpu, &ignored);
  (void)cueig_nv.cudaFree(gpu->workspace);
  gpu->workspace = NULL;
  gpu->workspace_bytes = 0;
  (void)cueig_gpu_leave(gpu);
}

void cueig_gpu_close(cueig_gpu *gpu) {
  if (!gpu) return;
  for (int c = 0; c < 2; c++) cueig_gpu_close(gpu->couriers[c]);
  cueig_gpu_trim(gpu);
  cueig_error ignored;
  cueig_gpu_enter(gpu, &ignored);
  if (gpu->solver_params) (void)cueig_nv.cusolverDnDestroyParams(gpu->solver_params);
  if (gpu->solver) (void)cueig_nv.cusolverDnDestroy(gpu->solver);
  if (gpu->blas) (void)cueig_nv.cublasDestroy_v2(gpu->blas);
  if (gpu->stream) (void)cueig_nv.cudaStreamDestroy(gpu->stream);
  gpu->stream = NULL;
  (void)cueig_gpu_leave(gpu);
  free(gpu);
}

void cueig_gpu_diagnose(cueig_text *text) {
  cueig_nvidia_diagnose(text);
  cueig_error error;
  int count = 0;
  if (cueig_nvidia_load(&error) != CUEIG_OK) return;
  if (count_devices(&count, &error) != CUEIG_OK) cueig_append(text, "GPU: %s\n", error.message);
  for (int device = 0; device < count; device++) {
    cueig_gpu *gpu;
    if (cueig_gpu_open(&gpu, device, &error) != CUEIG_OK) {
      cueig_append(text, "GPU %d: %s\n", device, error.message);
      continue;
    }
    const cueig_card *card = &gpu->card;
    cueig_append(text, "GPU %d: %s, compute capability %d.%d, %.1f GiB, float64 at 1/%d rate\n",
                 device, card->name, card->major, card->minor,
                 (double)card->memory_bytes / (1 << 30), card->double_slowdown);
    cueig_gpu_close(gpu);
  }
}
