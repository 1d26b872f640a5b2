// Transfers. They come after the work queued so far. A download has finished when it returns.
#ifndef CUEIG_GPU_TRANSFER_H
#define CUEIG_GPU_TRANSFER_H

#include "gpu/stream.h"

// Packs `columns` runs of `column_bytes`, which lie `pitch` bytes apart on the host.
void cueig_gpu_upload(cueig_gpu *gpu, void *dst, const void *src, int64_t column_bytes,
                      int64_t columns, int64_t pitch);
void cueig_gpu_download(cueig_gpu *gpu, void *dst, const void *src, int64_t bytes);

// An upload that need not wait for the work queued so far, which must not use `dst`.
void cueig_gpu_upload_ahead(cueig_gpu *gpu, void *dst, const void *src, int64_t column_bytes,
                            int64_t columns, int64_t pitch);

// A stream and two slots of pinned memory, for a thread that makes its own transfers.
enum { CUEIG_LANES = 16, CUEIG_SLOT_BYTES = 2 << 20 };
typedef struct cueig_lane {
  void *stream;
  char *slots[2];
} cueig_lane;

// Takes all the device's lanes, so that its large transfers wait. Return them even after a failure.
void cueig_gpu_borrow_lanes(cueig_gpu *gpu, cueig_lane lanes[CUEIG_LANES]);
void cueig_gpu_return_lanes(const cueig_gpu *gpu);

#endif
