// Device memory: allocation, the workspace and its layout.
#include <string.h>

#include "gpu.h"

// What cudaMalloc itself gives, and what cuBLAS and cuSOLVER like best.
enum { ALIGNMENT = 256 };

void *cueig_gpu_allocate(cueig_gpu *gpu, int64_t bytes) {
  if (gpu->status) return NULL;
  void *memory = NULL;
  CUEIG_CUDA(gpu, cudaMalloc, &memory, (size_t)bytes);
  if (gpu->status == CUEIG_ERROR_OUT_OF_MEMORY) {
    size_t available = 0, total = 0;
    (void)cueig_nv.cudaMemGetInfo(&available, &total);
    cueig_describe_shortage(gpu->error, "on the GPU", bytes, (int64_t)available);
    if (total > 0 && (size_t)bytes > total) {
      char *message = gpu->error->message;
      cueig_text text = {message, sizeof gpu->error->message, strlen(message)};
      cueig_append(&text,
                   "; for a matrix too large for the card, see cueig-mpi in docs/cluster.md");
    }
  }
  return gpu->status ? NULL : memory;
}

void *cueig_gpu_reserve(cueig_gpu *gpu, const cueig_options *options, int64_t bytes) {
  if (!gpu->status) gpu->status = cueig_check_limit(options, bytes, gpu->error);
  if (gpu->status) return NULL;
  const bool over_limit = options->memory_limit && gpu->workspace_bytes > options->memory_limit;
  if (bytes <= gpu->workspace_bytes && !over_limit) return gpu->workspace;
  CUEIG_CUDA(gpu, cudaFree, gpu->workspace);
  gpu->workspace = cueig_gpu_allocate(gpu, cueig_round_up(bytes, ALIGNMENT));
  gpu->workspace_bytes = gpu->workspace ? bytes : 0;
  return gpu->workspace;
}

void *cueig_take(cueig_arena *arena, int64_t count, int64_t bytes_each) {
  void *array = arena->base ? arena->base + arena->used : NULL;
  arena->used += cueig_round_up(count * bytes_each, ALIGNMENT);
  return array;
}

void cueig_gpu_copy(cueig_gpu *gpu, void *dst, const void *src, int64_t bytes) {
  if (bytes == 0) return;
  CUEIG_CUDA(gpu, cudaMemcpyAsync, dst, src, (size_t)bytes, NV_cudaMemcpyDefault, gpu->stream);
}

void cueig_gpu_zero(cueig_gpu *gpu, void *dst, int64_t bytes) {
  if (bytes > 0) CUEIG_CUDA(gpu, cudaMemsetAsync, dst, 0, (size_t)bytes, gpu->stream);
}
