#include "dynamics/sectors.h"

#include <stdlib.h>

#include "gpu/gpu.h"
#include "operator/assemble.h"

// Blocks are packed up to this order, at which a sector costs little more than its launches.
enum { PACKED_ORDER = 32 };

static int32_t root_of(int32_t *parent, int32_t i) {
  while (parent[i] != i) i = parent[i] = parent[parent[i]];
  return i;
}

static void connect(cueig_sectors *s, const unsigned char *outline) {
  const int64_t n = s->parts.n;
  int32_t *parent = s->parts.parent;
  for (int32_t i = 0; i < n; i++) parent[i] = i;
  for (int32_t j = 0; j < n; j++) {
    for (int32_t i = j + 1; i < n; i++) {
      if (!outline[i + j * n]) continue;
      s->has_imaginary |= outline[i + j * n] & CUEIG_HAS_IMAGINARY;
      s->bandwidth = cueig_max(s->bandwidth, i - j);
      const int32_t a = root_of(parent, i), b = root_of(parent, j);
      parent[cueig_max(a, b)] = (int32_t)cueig_min(a, b);
    }
  }
}

// Counts the blocks, and joins each small one to an earlier one that has room.
static void pack(cueig_sectors *s) {
  int32_t *parent = s->parts.parent, *sizes = s->parts.order, open = -1;
  memset(sizes, 0, (size_t)s->parts.n * sizeof *sizes);
  for (int32_t i = 0; i < s->parts.n; i++) sizes[root_of(parent, i)]++;
  for (int32_t i = 0; i < s->parts.n; i++) {
    if (parent[i] != i) continue;
    s->blocks++;
    if (open >= 0 && sizes[open] + sizes[i] <= PACKED_ORDER) {
      parent[i] = open;
      sizes[open] += sizes[i];
    } else if (sizes[i] < PACKED_ORDER) {
      open = i;
    }
  }
}

static int64_t bandwidth_of(const cueig_spectrum *parts, const cueig_block *sector,
                            const unsigned char *outline) {
  const int32_t *indices = parts->order + sector->start;
  int64_t bandwidth = 1;
  for (int64_t j = 0; j < sector->size; j++) {
    for (int64_t i = sector->size - 1; i - j > bandwidth; i--) {
      if (outline[indices[i] + indices[j] * parts->n]) bandwidth = i - j;
    }
  }
  return bandwidth;
}

cueig_status cueig_sectors_find(cueig_sectors *sectors, cueig_gpu *gpu, cueig_operators operators,
                                int64_t memory_limit, cueig_error *error) {
  const int64_t bytes = operators.n * operators.n;
  cueig_spectrum *parts = &sectors->parts;
  CUEIG_TRY(cueig_spectrum_reset(parts, operators.n, 1, error));
  unsigned char *outline = malloc((size_t)bytes);
  if (!outline) return cueig_fail_memory(error, "on the host", bytes, 0);
  cueig_gpu_enter(gpu, error);
  const cueig_outline_args args = {operators, cueig_gpu_reserve(gpu, memory_limit, bytes)};
  cueig_outline_on_gpu(gpu, &args);
  cueig_gpu_download(gpu, outline, args.outline, bytes);
  const cueig_status status = cueig_gpu_leave(gpu);
  if (!status) {
    connect(sectors, outline);
    pack(sectors);
    cueig_spectrum_partition(parts);
    for (int64_t b = 0; b < parts->block_count; b++)
      parts->blocks[b].ld = bandwidth_of(parts, &parts->blocks[b], outline);
  }
  free(outline);
  return status;
}
