// Transfers between pageable host memory and the device.
//
// CUDA moves pageable memory at a quarter of the bus's rate, and pinning the caller's array costs
// more than the copy. So several threads each pass their share through two small pinned slots,
// filling one while the other is on the bus. A device has one set of these lanes, which its solvers
// share, as they share the bus. The bus runs both ways at once, so a batch's downloads have a
// second. The smallest downloads land in pinned memory of their stream's own.
#include "gpu/transfer.h"

#include <string.h>

#include "base/platform.h"
#include "gpu/launch.h"
#include "gpu/memory.h"
#include "kernels/common/args.h"
#include "kernels/common/images.h"

enum {
  LANES = CUEIG_LANES / 2,        // eight threads copy host memory about as fast as PCIe 5 moves it
  SLOT_BYTES = CUEIG_SLOT_BYTES,  // large enough to hide a copy's start-up; 32 MiB pinned in all
  DIRECT_BYTES = 2 << 20,         // below this, starting the threads costs more than they save
  SMALLEST_PIECE = 256 << 10,
  LANDING_BYTES = 32 << 10,
  WORD_BYTES = sizeof(uint32_t),
};

typedef struct lane {
  void *stream, *moved[2];  // moved[s] is recorded after each use of slot s on the bus
} lane;

typedef struct bus {
  cueig_mutex lock;
  void *pinned;
  lane lanes[LANES];
} bus;

static bus *bus_of(const cueig_gpu *gpu, int set) {
  static cueig_mutex lock = CUEIG_MUTEX_INIT;
  static bus buses[2 * CUEIG_MAX_DEVICES];
  static bool ready[2 * CUEIG_MAX_DEVICES];
  const int index = 2 * gpu->card.ordinal + set;
  cueig_lock(&lock);
  if (!ready[index]) buses[index] = (bus){.lock = CUEIG_MUTEX_INIT};
  ready[index] = true;
  cueig_unlock(&lock);
  return &buses[index];
}

static void pin(cueig_gpu *gpu, void **memory, int64_t bytes) {
  if (gpu->status) return;
  CUEIG_CUDA(gpu, cudaHostAlloc, memory, (size_t)bytes, 0);
  if (gpu->status == CUEIG_ERROR_OUT_OF_MEMORY) {
    cueig_describe_shortage(gpu->error, "for pinned memory on the host", bytes, 0);
  }
}

// Makes whatever is still missing, so that a failure here can be retried.
static void equip(cueig_gpu *gpu, bus *b) {
  if (!b->pinned) pin(gpu, &b->pinned, (int64_t)2 * LANES * SLOT_BYTES);
  for (lane *l = b->lanes; l < b->lanes + LANES; l++) {
    if (!l->stream)
      CUEIG_CUDA(gpu, cudaStreamCreateWithFlags, &l->stream, NV_cudaStreamNonBlocking);
    for (int s = 0; s < 2; s++) {
      if (l->moved[s]) continue;
      CUEIG_CUDA(gpu, cudaEventCreateWithFlags, &l->moved[s], NV_cudaEventDisableTiming);
    }
  }
}

void cueig_gpu_borrow_lanes(cueig_gpu *gpu, cueig_lane lanes[CUEIG_LANES]) {
  for (int set = 0; set < 2; set++) {
    bus *b = bus_of(gpu, set);
    cueig_lock(&b->lock);
    if (!gpu->status) equip(gpu, b);
    for (int l = 0; l < LANES && !gpu->status; l++) {
      char *const first = (char *)b->pinned + (int64_t)2 * l * SLOT_BYTES;
      lanes[set * LANES + l] = (cueig_lane){b->lanes[l].stream, {first, first + SLOT_BYTES}};
    }
  }
}

void cueig_gpu_return_lanes(const cueig_gpu *gpu) {
  for (int set = 0; set < 2; set++) cueig_unlock(&bus_of(gpu, set)->lock);
}

typedef struct transfer {
  bool upward;
  char *host, *device;
  int64_t bytes, column_bytes, pitch;

  const bus *bus;
  int ordinal, lanes;
  int64_t piece;     // lane l moves pieces l, l + lanes, ...
  int codes[LANES];  // CUDA's verdict on each lane
} transfer;

// Copies bytes [at, at + size) of the packed columns.
static void pack(const transfer *t, char *slot, int64_t at, int64_t size) {
  while (size > 0) {
    const int64_t within = at % t->column_bytes, run = cueig_min(size, t->column_bytes - within);
    memcpy(slot, t->host + at / t->column_bytes * t->pitch + within, (size_t)run);
    slot += run;
    at += run;
    size -= run;
  }
}

static int send(const lane *l, int s, void *dst, const void *src, int64_t size) {
  const int code =
      cueig_nv.cudaMemcpyAsync(dst, src, (size_t)size, NV_cudaMemcpyDefault, l->stream);
  return code ? code : cueig_nv.cudaEventRecord(l->moved[s], l->stream);
}

static void run_lane(void *context, int index) {
  transfer *t = context;
  const lane *l = &t->bus->lanes[index];
  char *const first_slot = (char *)t->bus->pinned + (int64_t)2 * index * SLOT_BYTES;
  char *const slots[2] = {first_slot, first_slot + SLOT_BYTES};
  const int64_t step = t->lanes * t->piece;
  int64_t at = index * t->piece;

  int code = cueig_nv.cudaSetDevice(t->ordinal);
  if (!code && !t->upward) {
    code = send(l, 0, slots[0], t->device + at, cueig_min(t->piece, t->bytes - at));
  }
  for (int s = 0; !code && at < t->bytes; at += step, s ^= 1) {
    const int64_t size = cueig_min(t->piece, t->bytes - at), next = at + step;
    if (!t->upward && next < t->bytes) {
      code = send(l, s ^ 1, slots[s ^ 1], t->device + next, cueig_min(t->piece, t->bytes - next));
    }
    if (!code) code = cueig_nv.cudaEventSynchronize(l->moved[s]);
    if (code) break;
    if (t->upward) {
      pack(t, slots[s], at, size);
      code = send(l, s, t->device + at, slots[s], size);
    } else {
      memcpy(t->host + at, slots[s], (size_t)size);
    }
  }
  const int drained = cueig_nv.cudaStreamSynchronize(l->stream);
  t->codes[index] = code ? code : drained;
}

static void run(cueig_gpu *gpu, transfer *t) {
  if (gpu->status) return;
  bus *b = bus_of(gpu, gpu->bus);
  t->bus = b;
  t->ordinal = gpu->card.ordinal;
  t->piece = cueig_round_up(t->bytes / ((int64_t)4 * LANES), SMALLEST_PIECE);
  t->piece = cueig_min(t->piece, SLOT_BYTES);
  t->lanes = (int)cueig_min(cueig_min(LANES, cueig_cores()), t->bytes / (2 * t->piece));

  cueig_lock(&b->lock);
  equip(gpu, b);
  if (!gpu->status) cueig_parallel(t->lanes, run_lane, t);
  cueig_unlock(&b->lock);
  for (int l = 0; l < t->lanes && !gpu->status; l++) {
    cueig_gpu_check(gpu, t->upward ? "an upload" : "a download", t->codes[l]);
  }
}

void cueig_gpu_upload(cueig_gpu *gpu, void *dst, const void *src, int64_t column_bytes,
                      int64_t columns, int64_t pitch) {
  if (column_bytes * columns >= DIRECT_BYTES) (void)cueig_gpu_wait(gpu);
  cueig_gpu_upload_ahead(gpu, dst, src, column_bytes, columns, pitch);
}

void cueig_gpu_upload_ahead(cueig_gpu *gpu, void *dst, const void *src, int64_t column_bytes,
                            int64_t columns, int64_t pitch) {
  const int64_t bytes = column_bytes * columns;
  const bool packed = pitch == column_bytes || columns == 1;
  if (bytes >= DIRECT_BYTES) {
    run(gpu,
        &(transfer){.upward = true, (char *)src, dst, bytes, packed ? bytes : column_bytes, pitch});
  } else if (packed) {
    cueig_gpu_copy(gpu, dst, src, bytes);  // CUDA has read pageable memory when it returns
  } else {
    CUEIG_CUDA(gpu, cudaMemcpy2DAsync, dst, (size_t)column_bytes, src, (size_t)pitch,
               (size_t)column_bytes, (size_t)columns, NV_cudaMemcpyDefault, gpu->stream);
  }
}

// A copy to pageable memory would wait in the driver, where threads queue, and take longer.
static void land(cueig_gpu *gpu, void *dst, const void *src, int64_t bytes) {
  static cueig_kernel hand_over = {&cueig_image_hand_over, "hand_over", CUEIG_HAND_OVER_THREADS};
  const int64_t words = bytes / WORD_BYTES;
  if (!gpu->landing) pin(gpu, &gpu->landing, LANDING_BYTES);
  cueig_launch(gpu, &hand_over, NULL, (cueig_grid){cueig_ceil_div(words, hand_over.threads)},
               &(cueig_hand_over_args){gpu->landing, src, (int)words});
  if (cueig_gpu_wait(gpu)) memcpy(dst, gpu->landing, (size_t)bytes);
}

void cueig_gpu_download(cueig_gpu *gpu, void *dst, const void *src, int64_t bytes) {
  if (bytes >= DIRECT_BYTES) {
    (void)cueig_gpu_wait(gpu);
    run(gpu, &(transfer){.upward = false, dst, (char *)src, bytes});
  } else if (bytes > 0 && bytes <= LANDING_BYTES &&
             ((uintptr_t)src | (uintptr_t)bytes) % WORD_BYTES == 0) {
    land(gpu, dst, src, bytes);
  } else {
    cueig_gpu_copy(gpu, dst, src, bytes);
    (void)cueig_gpu_wait(gpu);
  }
}
