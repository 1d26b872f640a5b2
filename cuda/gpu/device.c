#include "gpu/device.h"

#include <stdlib.h>

#include "base/platform.h"
#include "gpu/launch.h"
#include "gpu/libraries.h"
#include "gpu/memory.h"
#include "kernels/common/args.h"
#include "kernels/common/images.h"

static cueig_status count_devices(int *count, cueig_error *error) {
  CUEIG_TRY(cueig_nvidia_load(error));
  const int code = cueig_nv.cudaGetDeviceCount(count);
  if (code == 0) return CUEIG_OK;
  const char *visible = getenv("CUDA_VISIBLE_DEVICES");
  return cueig_fail(
      error, CUEIG_ERROR_NO_GPU, "no usable GPU: %s%s%s%s", cueig_nv.cudaGetErrorString(code),
      visible ? " (CUDA_VISIBLE_DEVICES is \"" : "", visible ? visible : "", visible ? "\")" : "");
}

// So that a GeForce's routes can be run and timed on another card.
static cueig_status pretend(cueig_card *card, cueig_error *error) {
  const char *kind = getenv("CUEIG_PRETEND_CARD");
  if (!kind || !*kind) return CUEIG_OK;
  if (strcmp(kind, "geforce") != 0) {
    return cueig_fail(error, CUEIG_ERROR_NO_GPU,
                      "CUEIG_PRETEND_CARD is \"%.40s\", but can only be \"geforce\"", kind);
  }
  card->is_pretended = true;
  card->shared_bytes = (int)cueig_min(card->shared_bytes, 99 << 10);
  card->double_slowdown = 64;
  return CUEIG_OK;
}

static cueig_status read_card(cueig_card *card, int ordinal, cueig_error *error) {
  int count = 0;
  CUEIG_TRY(count_devices(&count, error));
  if (ordinal >= count || ordinal >= CUEIG_MAX_DEVICES) {
    return cueig_fail(error, CUEIG_ERROR_NO_GPU, "there is no GPU %d: %d visible", ordinal, count);
  }
  *card = (cueig_card){.ordinal = ordinal, .cusolver_version = cueig_cusolver_version()};
  const struct {
    int *value, attribute;
  } attributes[] = {
      {&card->major, NV_cudaDevAttrComputeCapabilityMajor},
      {&card->minor, NV_cudaDevAttrComputeCapabilityMinor},
      {&card->multiprocessors, NV_cudaDevAttrMultiProcessorCount},
      {&card->double_slowdown, NV_cudaDevAttrSingleToDoublePrecisionPerfRatio},
      {&card->integrated, NV_cudaDevAttrIntegrated},
      {&card->cooperative, NV_cudaDevAttrCooperativeLaunch},
      {&card->shared_bytes, NV_cudaDevAttrMaxSharedMemoryPerBlockOptin},
  };
  int device = 0, code = cueig_nv.cuDeviceGet(&device, ordinal);
  size_t memory = 0;
  if (!code) code = cueig_nv.cuDriverGetVersion(&card->driver_version);
  if (!code) code = cueig_nv.cuDeviceGetName(card->name, sizeof card->name, device);
  if (!code) code = cueig_nv.cuDeviceTotalMem_v2(&memory, device);
  for (size_t i = 0; !code && i < sizeof attributes / sizeof *attributes; i++) {
    code = cueig_nv.cudaDeviceGetAttribute(attributes[i].value, attributes[i].attribute, ordinal);
  }
  card->memory_bytes = (int64_t)memory;
  if (code == 0) return pretend(card, error);
  return cueig_fail(error, CUEIG_ERROR_NO_GPU, "GPU %d does not answer: %s", ordinal,
                    cueig_nv.cudaGetErrorString(code));
}

// Fails if the device has no code for our kernels. The smallest image stands for them all. It is
// then loaded, so that results can be fetched from a card that has filled up since.
static void probe(cueig_gpu *gpu) {
  static cueig_kernel hand_over = {&cueig_image_hand_over, "hand_over", CUEIG_HAND_OVER_THREADS};
  (void)cueig_resident_blocks(gpu, &hand_over, NULL, 0);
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
  probe(gpu);
  const cueig_status status = cueig_gpu_leave(gpu);
  if (status == CUEIG_OK) {
    *opened = gpu;
  } else {
    cueig_gpu_close(gpu);
  }
  return status;
}

void cueig_gpu_trim(cueig_gpu *gpu) {
  if (!gpu || !(gpu->workspace.memory || gpu->aside.memory)) return;
  cueig_error ignored;
  cueig_gpu_enter(gpu, &ignored);
  cueig_gpu_free(gpu->workspace.memory);
  cueig_gpu_free(gpu->aside.memory);
  gpu->workspace = gpu->aside = (cueig_gpu_room){0};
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
  if (gpu->landing) (void)cueig_nv.cudaFreeHost(gpu->landing);
  if (gpu->reported) (void)cueig_nv.cudaEventDestroy(gpu->reported);
  if (gpu->side_event) (void)cueig_nv.cudaEventDestroy(gpu->side_event);
  if (gpu->side_stream) (void)cueig_nv.cudaStreamDestroy(gpu->side_stream);
  if (gpu->stream) (void)cueig_nv.cudaStreamDestroy(gpu->stream);
  gpu->stream = NULL;
  (void)cueig_gpu_leave(gpu);
  free(gpu);
}

enum { MAX_IDLE = 8 };
static cueig_mutex idle_lock = CUEIG_MUTEX_INIT;
static cueig_gpu *idle[MAX_IDLE];

cueig_status cueig_gpu_borrow(cueig_gpu **gpu, int device, cueig_error *error) {
  *gpu = NULL;
  cueig_lock(&idle_lock);
  for (int i = 0; i < MAX_IDLE && !*gpu; i++) {
    if (!idle[i] || idle[i]->card.ordinal != device) continue;
    *gpu = idle[i];
    idle[i] = NULL;
  }
  cueig_unlock(&idle_lock);
  if (!*gpu) CUEIG_TRY(cueig_gpu_open(gpu, device, error));
  cueig_gpu_enter(*gpu, error);
  return CUEIG_OK;
}

cueig_status cueig_gpu_give_back(cueig_gpu *gpu) {
  const cueig_status status = cueig_gpu_leave(gpu);
  cueig_gpu_trim(gpu);
  cueig_lock(&idle_lock);
  for (int i = 0; i < MAX_IDLE && gpu; i++) {
    if (idle[i]) continue;
    idle[i] = gpu;
    gpu = NULL;
  }
  cueig_unlock(&idle_lock);
  cueig_gpu_close(gpu);
  return status;
}

void cueig_gpu_diagnose(cueig_text *text) {
  cueig_nvidia_diagnose(text);
  cueig_error error;
  int count = 0;
  if (cueig_nvidia_load(&error) != CUEIG_OK) return;
  cueig_libraries_diagnose(text);
  if (count_devices(&count, &error) != CUEIG_OK) cueig_append(text, "GPU: %s\n", error.message);
  for (int device = 0; device < count; device++) {
    cueig_gpu *gpu;
    if (cueig_gpu_open(&gpu, device, &error) != CUEIG_OK) {
      cueig_append(text, "GPU %d: %s\n", device, error.message);
      continue;
    }
    const cueig_card *card = &gpu->card;
    cueig_append(text, "GPU %d: %s, compute capability %d.%d, %.1f GiB, float64 at 1/%d rate%s\n",
                 device, card->name, card->major, card->minor,
                 (double)card->memory_bytes / (1 << 30), card->double_slowdown,
                 card->is_pretended ? ", as CUEIG_PRETEND_CARD pretends" : "");
    cueig_gpu_close(gpu);
  }
}
