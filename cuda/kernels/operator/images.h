// One image for each of this folder's .cu files.
#ifndef CUEIG_KERNELS_OPERATOR_IMAGES_H
#define CUEIG_KERNELS_OPERATOR_IMAGES_H

#include "kernels/common/image.h"

#define CUEIG_OPERATOR_IMAGES(X) X("operator", assemble) X("operator", steps)

CUEIG_OPERATOR_IMAGES(CUEIG_DECLARE_IMAGE)

#endif
