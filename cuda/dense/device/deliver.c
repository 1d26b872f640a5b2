// Turns the blocks' vectors into the caller's.
#include "dense/device/steps.h"
#include "kernels/dense/images.h"

static cueig_kernel scatter = {&cueig_image_scatter, "scatter", CUEIG_TILE_THREADS};
static cueig_kernel wide_scatter = {&cueig_image_scatter, "scatter", CUEIG_WIDE_SCATTER_THREADS};

// From this order, so few vectors must be under way that their second reading finds them in cache.
enum { WIDE_ORDER = 4096 };

void *cueig_device_deliver(cueig_device_solve *s) {
  const cueig_spectrum *spectrum = s->spectrum;
  const cueig_scalar *scalar = s->problem->scalar;
  if (s->gpu->status) return NULL;
  void *vectors = s->job->vectors ? s->job->vectors : s->scratch;
  for (int64_t k = 0; k < spectrum->count; k++) {
    s->host_spans[k] =
        cueig_span_of(&spectrum->blocks[spectrum->pairs[k].block], spectrum->pairs[k].index);
  }
  cueig_gpu_copy(s->gpu, s->spans, s->host_spans, spectrum->count * (int64_t)sizeof *s->spans);
  if (s->order) cueig_gpu_zero(s->gpu, vectors, spectrum->n * spectrum->count * scalar->bytes);
  cueig_launch(s->gpu, spectrum->n < WIDE_ORDER ? &scatter : &wide_scatter, scalar,
               (cueig_grid){spectrum->count},
               &(cueig_scatter_args){s->storage, cueig_format_of(s->working), s->order, s->spans,
                                     CUEIG_PHASE_FACTOR, vectors, (int)spectrum->n});
  return vectors;
}
