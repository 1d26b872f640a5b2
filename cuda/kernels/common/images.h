// One image for each of this folder's .cu files.
#ifndef CUEIG_KERNELS_COMMON_IMAGES_H
#define CUEIG_KERNELS_COMMON_IMAGES_H

#include "kernels/common/image.h"

#define CUEIG_COMMON_IMAGES(X) \
  X("common", hand_over) X("common", split_matrix) X("common", vector_add)

CUEIG_COMMON_IMAGES(CUEIG_DECLARE_IMAGE)

#endif
