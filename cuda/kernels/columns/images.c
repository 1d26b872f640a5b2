#include "kernels/columns/images.h"

CUEIG_DEFINE_IMAGES(CUEIG_COLUMNS_IMAGES)
