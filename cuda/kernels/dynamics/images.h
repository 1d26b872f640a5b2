// One image for each of this folder's .cu files.
#ifndef CUEIG_KERNELS_DYNAMICS_IMAGES_H
#define CUEIG_KERNELS_DYNAMICS_IMAGES_H

#include "kernels/common/image.h"

#define CUEIG_DYNAMICS_IMAGES(X) \
  X("dynamics", march)           \
  X("dynamics", stack)           \
  X("dynamics", states)          \
  X("dynamics", team)

CUEIG_DYNAMICS_IMAGES(CUEIG_DECLARE_IMAGE)

#endif
