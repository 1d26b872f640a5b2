// One image for each of this folder's .cu files.
#ifndef CUEIG_KERNELS_OPERATOR_IMAGES_H
#define CUEIG_KERNELS_OPERATOR_IMAGES_H

#include "kernels/common/image.h"

#define CUEIG_OPERATOR_IMAGES(X) \
  X("operator", assemble) X("operator", product) X("operator", steps) X("operator", tall)

CUEIG_OPERATOR_IMAGES(CUEIG_DECLARE_IMAGE)

#endif
