#include "gpu/launch.h"

#include <stdio.h>

#include "base/platform.h"

// A kernel must ask for more dynamic shared memory than this.
enum { DEFAULT_SHARED_BYTES = 48 << 10 };

// A GeForce's multiprocessor has 100 KiB of shared memory in all: so many percent of an H100's.
enum { GEFORCE_SHARE = 43 };

static cueig_mutex loading = CUEIG_MUTEX_INIT;

// An older driver compiles the general edition's PTX for Blackwell.
static cueig_edition edition_for(const cueig_card *card) {
  const bool is_blackwell = card->major == 10 || card->major == 12;
  return is_blackwell && card->driver_version >= 13000 ? CUEIG_BLACKWELL : CUEIG_GENERAL;
}

// The handle serves every device of its edition, and lives as long as the process.
static void *entry_point(cueig_gpu *gpu, cueig_kernel *kernel, const cueig_scalar *scalar,
                         int64_t shared_bytes) {
  const cueig_edition edition = edition_for(&gpu->card);
  const size_t slot = scalar ? scalar->type + 1 : 0;
  void *entry = kernel->entries[edition][slot];
  if (!entry) {
    char name[64];
    (void)snprintf(name, sizeof name, "%s%s%s", kernel->name, scalar ? "_" : "",
                   scalar ? scalar->name : "");
    cueig_image *image = kernel->image;
    cueig_lock(&loading);
    void *library = image->library[edition];
    if (!library) {
      CUEIG_CUDA(gpu, cudaLibraryLoadData, &library, image->code[edition], NULL, NULL, 0, NULL,
                 NULL, 0);
      if (!gpu->status) image->library[edition] = library;
    }
    CUEIG_CUDA(gpu, cudaLibraryGetKernel, &entry, library, name);
    if (!gpu->status) kernel->entries[edition][slot] = entry;
    cueig_unlock(&loading);
  }
  if (shared_bytes > DEFAULT_SHARED_BYTES) {
    // Always the same value, so that threads cannot undo each other's request. Hence a kernel this
    // hungry keeps all its shared memory dynamic.
    CUEIG_CUDA(gpu, cudaKernelSetAttributeForDevice, entry,
               NV_cudaFuncAttributeMaxDynamicSharedMemorySize, gpu->card.shared_bytes,
               gpu->card.ordinal);
  }
  if (gpu->card.is_pretended) {
    CUEIG_CUDA(gpu, cudaKernelSetAttributeForDevice, entry,
               NV_cudaFuncAttributePreferredSharedMemoryCarveout, GEFORCE_SHARE, gpu->card.ordinal);
  }
  return entry;
}

void cueig_launch(cueig_gpu *gpu, cueig_kernel *kernel, const cueig_scalar *scalar, cueig_grid grid,
                  const void *args) {
  if (grid.x == 0) return;
  const void *entry = entry_point(gpu, kernel, scalar, grid.shared_bytes);
  if (gpu->status) return;
  const cueig_dim3 blocks = {(unsigned)grid.x, (unsigned)cueig_max(grid.y, 1),
                             (unsigned)cueig_max(grid.z, 1)};
  const cueig_dim3 threads = {(unsigned)kernel->threads, 1, 1};
  void *arguments[] = {(void *)args};
  const bool waits = kernel->cooperative && grid.x > 1;
  const int code = (waits ? cueig_nv.cudaLaunchCooperativeKernel : cueig_nv.cudaLaunchKernel)(
      entry, blocks, threads, arguments, (size_t)grid.shared_bytes, gpu->stream);
  cueig_gpu_check(gpu, kernel->name, code);
}

int64_t cueig_resident_blocks(cueig_gpu *gpu, cueig_kernel *kernel, const cueig_scalar *scalar,
                              int64_t shared_bytes) {
  if (shared_bytes > gpu->card.shared_bytes) return 0;
  const void *entry = entry_point(gpu, kernel, scalar, shared_bytes);
  int each = 0;
  CUEIG_CUDA(gpu, cudaOccupancyMaxActiveBlocksPerMultiprocessor, &each, entry, kernel->threads,
             (size_t)shared_bytes);
  return (int64_t)each * gpu->card.multiprocessors;
}
