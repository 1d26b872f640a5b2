// The compiled kernels: one image for each file in kernels/, loaded on first use.
#ifndef CUEIG_IMAGES_H
#define CUEIG_IMAGES_H

#define CUEIG_IMAGES(X) \
  X(pulse_stack)        \
  X(pulse_team)         \
  X(vector_add)         \
  X(batch_tiny)         \
  X(batch_reduce)       \
  X(batch_iterate)      \
  X(batch_expand)       \
  X(batch_wrap)         \
  X(survey)             \
  X(layout)             \
  X(dither)             \
  X(small_blocks)       \
  X(band_panel)         \
  X(band_product)       \
  X(band_update)        \
  X(bulge_chase)        \
  X(undo_chase)         \
  X(tridiagonal)        \
  X(merge)              \
  X(secular)

typedef struct cueig_image {
  const unsigned char *code;
  void *library;  // CUDA's handle, once loaded
} cueig_image;

#define CUEIG_DECLARE_IMAGE(name) extern cueig_image cueig_image_##name;
CUEIG_IMAGES(CUEIG_DECLARE_IMAGE)
#undef CUEIG_DECLARE_IMAGE

#endif
