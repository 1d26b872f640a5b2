// Vector addition on the GPU.
#include "args_matrix.h"
#include "gpu.h"

// Of each operand, when host arrays pass through the device. Longer pieces move no faster.
enum { PIECE_BYTES = 64 << 20 };

static cueig_kernel add = {&cueig_image_vector_add, "vector_add", CUEIG_ADD_THREADS};

void cueig_gpu_probe(cueig_gpu *gpu) {
  (void)cueig_resident_blocks(gpu, &add, cueig_scalar_of(CUEIG_FLOAT32), 0);
}

void cueig_gpu_add(cueig_gpu *gpu, const cueig_scalar *scalar, void *dst, const void *a,
                   const void *b, int64_t length) {
  const int64_t blocks =
      cueig_ceil_div(length * scalar->bytes, (int64_t)CUEIG_ADD_THREADS * CUEIG_ADD_BYTES);
  if (scalar->is_complex) {
    scalar = cueig_scalar_with(false, scalar->is_single);
    length *= 2;
  }
  cueig_launch(gpu, &add, scalar, (cueig_grid){blocks}, &(cueig_add_args){dst, a, b, length});
}

void cueig_gpu_add_host(cueig_gpu *gpu, const cueig_scalar *scalar, void *dst, const void *a,
                        const void *b, int64_t length, const cueig_options *options) {
  const int64_t bytes = length * scalar->bytes, grain = 256;
  int64_t piece = cueig_min(cueig_round_up(bytes, grain), PIECE_BYTES);
  if (options->memory_limit) {
    piece = cueig_min(piece, cueig_max(options->memory_limit / 2 / grain, 1) * grain);
  }
  char *x = cueig_gpu_reserve(gpu, options, 2 * piece);
  for (int64_t at = 0; at < bytes && !gpu->status; at += piece) {
    const int64_t size = cueig_min(piece, bytes - at);
    cueig_gpu_upload(gpu, x, (const char *)a + at, size, 1, size);
    cueig_gpu_upload(gpu, x + piece, (const char *)b + at, size, 1, size);
    cueig_gpu_add(gpu, scalar, x, x, x + piece, size / scalar->bytes);
    cueig_gpu_download(gpu, (char *)dst + at, x, size);
  }
}
