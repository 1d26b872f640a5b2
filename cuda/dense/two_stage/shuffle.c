// The change of basis that keeps the first stage's long sums accurate: see shuffle.cu.
#include "dense/two_stage/steps.h"
#include "kernels/dense/two_stage/images.h"

static cueig_kernel shuffle = {&cueig_image_shuffle, "shuffle", CUEIG_COLUMN_THREADS};
static cueig_kernel unshuffle = {&cueig_image_shuffle, "unshuffle", CUEIG_COLUMN_THREADS};

void cueig_shuffle(cueig_gpu *gpu, cueig_view a, cueig_angles angles) {
  cueig_launch(gpu, &shuffle, a.scalar, (cueig_grid){cueig_ceil_div(a.cols, 2), a.count},
               &(cueig_shuffle_args){a.data, a.stride, (int)a.rows, angles.salt, angles.sizes});
}

void cueig_unshuffle(cueig_gpu *gpu, void *to, cueig_view z, bool was_shuffled,
                     cueig_angles angles) {
  cueig_launch(gpu, &unshuffle, z.scalar, (cueig_grid){z.cols, z.count},
               &(cueig_unshuffle_args){
                   {z.data, z.stride, (int)z.rows, angles.salt, angles.sizes}, was_shuffled, to});
}
