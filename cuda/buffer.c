// Buffers and vector addition: the public calls that need no solver.
#include "buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cpu.h"
#include "gpu.h"
#include "platform.h"

// Having no solver, these calls borrow a stream from a short list of idle ones.
enum { MAX_IDLE = 8 };
static cueig_mutex idle_lock = CUEIG_MUTEX_INIT;
static cueig_gpu *idle[MAX_IDLE];

static cueig_status borrow(cueig_gpu **gpu, int device, cueig_error *error) {
  *gpu = NULL;
  cueig_lock(&idle_lock);
  for (int i = 0; i < MAX_IDLE && !*gpu; i++) {
    if (!idle[i] || idle[i]->card.ordinal != device) continue;
    *gpu = idle[i];
    idle[i] = NULL;
  }
  cueig_unlock(&idle_lock);
  if (!*gpu) CUEIG_TRY(cueig_gpu_open(gpu, device, error));
  cueig_gpu_enter(*gpu, error);
  return CUEIG_OK;
}

static cueig_status give_back(cueig_gpu *gpu) {
  const cueig_status status = cueig_gpu_leave(gpu);
  cueig_gpu_trim(gpu);
  cueig_lock(&idle_lock);
  for (int i = 0; i < MAX_IDLE && gpu; i++) {
    if (idle[i]) continue;
    idle[i] = gpu;
    gpu = NULL;
  }
  cueig_unlock(&idle_lock);
  cueig_gpu_close(gpu);
  return status;
}

static cueig_status check_array(const cueig_scalar *scalar, int64_t length, cueig_error *error) {
  if (!scalar) return cueig_fail(error, CUEIG_ERROR_OPTION, "unknown element type");
  if (length < 0 || length > INT64_MAX / 2 / scalar->bytes) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "%" PRId64 " is not a possible length", length);
  }
  return CUEIG_OK;
}

static cueig_status allocate(cueig_buffer *buffer, const cueig_options *options,
                             cueig_error *error) {
  const int64_t bytes = cueig_max(buffer->length * buffer->scalar->bytes, 1);
  CUEIG_TRY(cueig_check_limit(options, bytes, error));
  if (options->backend != CUEIG_BACKEND_CPU) {
    cueig_gpu *gpu;
    const cueig_status status = borrow(&gpu, options->device, error);
    if (status == CUEIG_OK) {
      buffer->device = options->device;
      buffer->data = cueig_gpu_allocate(gpu, bytes);
      cueig_gpu_zero(gpu, buffer->data, bytes);
      return give_back(gpu);
    }
    if (status != CUEIG_ERROR_NO_GPU || options->backend == CUEIG_BACKEND_GPU) return status;
  }
  const int64_t available = cueig_host_memory();
  if (available == 0 || bytes <= available) buffer->data = calloc((size_t)bytes, 1);
  return buffer->data ? CUEIG_OK : cueig_fail_memory(error, "on the host", bytes, available);
}

static cueig_status create(cueig_buffer **created, cueig_type type, int64_t length,
                           const cueig_options *callers, cueig_error *error) {
  if (!created) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the buffer's address is NULL");
  *created = NULL;
  cueig_options options;
  CUEIG_TRY(cueig_options_read_place(&options, callers, "a buffer", error));
  CUEIG_TRY(check_array(cueig_scalar_of(type), length, error));
  cueig_buffer *buffer = malloc(sizeof *buffer);
  if (!buffer) return cueig_fail_memory(error, "on the host", sizeof *buffer, 0);
  *buffer = (cueig_buffer){cueig_scalar_of(type), length, CUEIG_HOST, NULL};
  const cueig_status status = allocate(buffer, &options, error);
  if (status == CUEIG_OK) {
    *created = buffer;
  } else {
    cueig_buffer_destroy(buffer);
  }
  return status;
}

cueig_status cueig_buffer_create(cueig_buffer **buffer, cueig_type type, int64_t length,
                                 const cueig_options *options, cueig_error *error) {
  cueig_error detail;
  return cueig_finish(create(buffer, type, length, options, &detail), &detail, error);
}

void cueig_buffer_destroy(cueig_buffer *buffer) {
  if (!buffer) return;
  cueig_gpu *gpu;
  cueig_error ignored;
  if (buffer->device == CUEIG_HOST) {
    free(buffer->data);
  } else if (borrow(&gpu, buffer->device, &ignored) == CUEIG_OK) {
    (void)cueig_nv.cudaFree(buffer->data);
    (void)give_back(gpu);
  }
  free(buffer);
}

void *cueig_buffer_data(const cueig_buffer *buffer, int *device) {
  if (device) *device = buffer ? buffer->device : CUEIG_HOST;
  return buffer ? buffer->data : NULL;
}

// Exactly one of `src` and `dst` is a host array; the buffer is the other end.
static cueig_status move(const cueig_buffer *buffer, void *dst, const void *src, int64_t length,
                         cueig_error *error) {
  if (!buffer) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the buffer is NULL");
  if (length != buffer->length) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "the array has %" PRId64 " elements and the buffer %" PRId64, length,
                      buffer->length);
  }
  if (length == 0) return CUEIG_OK;
  if (!dst && !src) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the array is NULL");
  const int64_t bytes = length * buffer->scalar->bytes;
  if (buffer->device == CUEIG_HOST) {
    memmove(dst ? dst : buffer->data, src ? src : buffer->data, (size_t)bytes);
    return CUEIG_OK;
  }
  cueig_gpu *gpu;
  CUEIG_TRY(borrow(&gpu, buffer->device, error));
  if (src) {
    cueig_gpu_upload(gpu, buffer->data, src, bytes, 1, bytes);
  } else {
    cueig_gpu_download(gpu, dst, buffer->data, bytes);
  }
  return give_back(gpu);
}

cueig_status cueig_buffer_upload(cueig_buffer *buffer, const void *src, int64_t length,
                                 cueig_error *error) {
  cueig_error detail;
  return cueig_finish(move(buffer, NULL, src, length, &detail), &detail, error);
}

cueig_status cueig_buffer_download(const cueig_buffer *buffer, void *dst, int64_t length,
                                   cueig_error *error) {
  cueig_error detail;
  return cueig_finish(move(buffer, dst, NULL, length, &detail), &detail, error);
}

static cueig_status add_buffers(cueig_buffer *dst, const cueig_buffer *x, const cueig_buffer *y,
                                cueig_error *error) {
  if (!dst || !x || !y) return cueig_fail(error, CUEIG_ERROR_SHAPE, "a buffer is NULL");
  if (x->length != dst->length || y->length != dst->length) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "the buffers' lengths differ: %" PRId64 ", %" PRId64 " and %" PRId64,
                      dst->length, x->length, y->length);
  }
  if (x->scalar != dst->scalar || y->scalar != dst->scalar) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the buffers' types differ");
  }
  if (x->device != dst->device || y->device != dst->device) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the buffers live in different places");
  }
  if (dst->device == CUEIG_HOST) {
    cueig_cpu_add(dst->scalar, dst->data, x->data, y->data, dst->length);
    return CUEIG_OK;
  }
  cueig_gpu *gpu;
  CUEIG_TRY(borrow(&gpu, dst->device, error));
  cueig_gpu_add(gpu, dst->scalar, dst->data, x->data, y->data, dst->length);
  return give_back(gpu);
}

cueig_status cueig_buffer_add(cueig_buffer *dst, const cueig_buffer *x, const cueig_buffer *y,
                              cueig_error *error) {
  cueig_error detail;
  return cueig_finish(add_buffers(dst, x, y, &detail), &detail, error);
}

static bool overlaps_in_part(const void *a, const void *b, int64_t bytes) {
  const uintptr_t x = (uintptr_t)a, y = (uintptr_t)b;
  return x != y && (x < y ? y - x : x - y) < (uintptr_t)bytes;
}

static cueig_status add_arrays(const cueig_scalar *scalar, void *dst, const void *a, const void *b,
                               int64_t length, const cueig_options *callers, cueig_error *error) {
  cueig_options options;
  CUEIG_TRY(cueig_options_read_place(&options, callers, "an addition", error));
  CUEIG_TRY(check_array(scalar, length, error));
  if (length > 0 && (!dst || !a || !b)) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "an array is NULL");
  }
  const int64_t bytes = length * scalar->bytes;
  if (overlaps_in_part(dst, a, bytes) || overlaps_in_part(dst, b, bytes)) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "dst overlaps an operand without being it");
  }
  // Three trips over the bus cost more than the host takes to add.
  if (options.backend != CUEIG_BACKEND_GPU) {
    if (length > 0) cueig_cpu_add(scalar, dst, a, b, length);
    return CUEIG_OK;
  }
  cueig_gpu *gpu;
  CUEIG_TRY(borrow(&gpu, options.device, error));
  cueig_gpu_add_host(gpu, scalar, dst, a, b, length, &options);
  return give_back(gpu);
}

cueig_status cueig_vector_add(cueig_type type, void *dst, const void *a, const void *b,
                              int64_t length, const cueig_options *options, cueig_error *error) {
  cueig_error detail;
  return cueig_finish(add_arrays(cueig_scalar_of(type), dst, a, b, length, options, &detail),
                      &detail, error);
}
