// One image for each of this folder's .cu files.
#ifndef CUEIG_KERNELS_COLUMNS_IMAGES_H
#define CUEIG_KERNELS_COLUMNS_IMAGES_H

#include "kernels/common/image.h"

#define CUEIG_COLUMNS_IMAGES(X) X("columns", columns)

CUEIG_COLUMNS_IMAGES(CUEIG_DECLARE_IMAGE)

#endif
