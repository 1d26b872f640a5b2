// The structure that every sum of some operators has. A sector is an independent block, or a few
// small ones together.
#ifndef CUEIG_DYNAMICS_SECTORS_H
#define CUEIG_DYNAMICS_SECTORS_H

#include "dense/common/spectrum.h"
#include "gpu/stream.h"
#include "kernels/operator/args.h"

typedef struct cueig_sectors {
  cueig_spectrum parts;       // a block for each sector, whose `ld` is its own bandwidth
  int64_t blocks, bandwidth;  // `blocks` is 0 until they are found
  bool has_imaginary;
} cueig_sectors;

// The operators are on the device. It uses the workspace there.
cueig_status cueig_sectors_find(cueig_sectors *sectors, cueig_gpu *gpu, cueig_operators operators,
                                int64_t memory_limit, cueig_error *error);

#endif
