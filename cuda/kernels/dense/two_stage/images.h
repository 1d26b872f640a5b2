// One image for each of this folder's .cu files.
#ifndef CUEIG_KERNELS_DENSE_TWO_STAGE_IMAGES_H
#define CUEIG_KERNELS_DENSE_TWO_STAGE_IMAGES_H

#include "kernels/common/image.h"

#define CUEIG_TWO_STAGE_IMAGES(X)     \
  X("dense/two_stage", band_complete) \
  X("dense/two_stage", band_panel)    \
  X("dense/two_stage", band_product)  \
  X("dense/two_stage", band_update)   \
  X("dense/two_stage", bisect)        \
  X("dense/two_stage", bulge_chase)   \
  X("dense/two_stage", deflate)       \
  X("dense/two_stage", far_field)     \
  X("dense/two_stage", leaves)        \
  X("dense/two_stage", merge)         \
  X("dense/two_stage", pack_groups)   \
  X("dense/two_stage", secular)       \
  X("dense/two_stage", shuffle)       \
  X("dense/two_stage", tridiagonal)   \
  X("dense/two_stage", undo_chase)

CUEIG_TWO_STAGE_IMAGES(CUEIG_DECLARE_IMAGE)

#endif
