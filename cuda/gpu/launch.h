// Finding kernels in the images, and launching them.
#ifndef CUEIG_GPU_LAUNCH_H
#define CUEIG_GPU_LAUNCH_H

#include "base/scalar.h"
#include "gpu/stream.h"
#include "kernels/common/image.h"

// A kernel takes one argument, a struct that a header beside it declares for both sides. One that
// is templated over the scalar has an entry point for each type, such as survey_float32.
typedef struct cueig_kernel {
  cueig_image *image;
  const char *name;
  int threads;
  bool cooperative;                                        // a row's blocks wait for one another
  void *_Atomic entries[CUEIG_EDITIONS][CUEIG_INT64 + 2];  // found on first use
} cueig_kernel;

typedef struct cueig_grid {
  int64_t x, y, z;  // y and z may be left 0
  int64_t shared_bytes;
} cueig_grid;

// `scalar` is NULL for a kernel that is not templated. An empty grid launches nothing.
void cueig_launch(cueig_gpu *gpu, cueig_kernel *kernel, const cueig_scalar *scalar, cueig_grid grid,
                  const void *args);

// How many of the kernel's blocks the device can hold at once.
int64_t cueig_resident_blocks(cueig_gpu *gpu, cueig_kernel *kernel, const cueig_scalar *scalar,
                              int64_t shared_bytes);

#endif
