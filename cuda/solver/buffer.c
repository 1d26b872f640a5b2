// The public calls on buffers that need no solver.
#include "solver/buffer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "algebra/algebra.h"
#include "base/budget.h"
#include "gpu/device.h"
#include "gpu/memory.h"
#include "kernels/common/args.h"

cueig_status cueig_array_begin(cueig_options *options, cueig_call call, cueig_type type,
                               int64_t length, const cueig_options *callers, cueig_error *error) {
  CUEIG_TRY(cueig_options_read(options, callers, error));
  CUEIG_TRY(cueig_options_admit(options, call, 0, error));
  const cueig_scalar *scalar = cueig_scalar_of(type);
  if (!scalar) return cueig_fail(error, CUEIG_ERROR_OPTION, "unknown element type");
  if (length < 0 || length > INT64_MAX / 2 / scalar->bytes) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "%" PRId64 " is not a possible length", length);
  }
  return CUEIG_OK;
}

static cueig_status allocate(cueig_buffer *buffer, const cueig_options *options,
                             cueig_error *error) {
  const int64_t bytes = cueig_max(buffer->length * buffer->scalar->bytes, 1);
  CUEIG_TRY(cueig_budget_check(options->memory_limit, bytes, error));
  if (options->backend != CUEIG_BACKEND_CPU) {
    cueig_gpu *gpu;
    const cueig_status status = cueig_gpu_borrow(&gpu, options->device, error);
    if (status == CUEIG_OK) {
      buffer->device = options->device;
      buffer->data = cueig_gpu_allocate(gpu, bytes);
      cueig_gpu_zero(gpu, buffer->data, bytes);
      return cueig_gpu_give_back(gpu);
    }
    if (status != CUEIG_ERROR_NO_GPU || options->backend == CUEIG_BACKEND_GPU) return status;
  }
  CUEIG_TRY(cueig_budget_check_host(bytes, error));
  buffer->data = calloc((size_t)bytes, 1);
  return buffer->data ? CUEIG_OK : cueig_fail_memory(error, "on the host", bytes, 0);
}

static cueig_status create(cueig_buffer **created, cueig_type type, int64_t length,
                           const cueig_options *callers, cueig_error *error) {
  if (!created) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the buffer's address is NULL");
  *created = NULL;
  cueig_options options;
  CUEIG_TRY(cueig_array_begin(&options, CUEIG_CALL_NEW_BUFFER, type, length, callers, error));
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

static cueig_status check_borrowed(const cueig_buffer *buffer, cueig_error *error) {
  if (buffer->device < CUEIG_HOST) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "device %d is neither an ordinal nor -1",
                      buffer->device);
  }
  if (!buffer->data && buffer->length > 0)
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the memory to wrap is NULL");
  const bool on_host = buffer->device == CUEIG_HOST;
  const int part_bytes = (int)buffer->scalar->bytes / (buffer->scalar->is_complex ? 2 : 1);
  const int alignment = on_host ? part_bytes : CUEIG_ADD_BYTES;
  if ((uintptr_t)buffer->data % alignment) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the memory to wrap is not aligned to %d bytes",
                      alignment);
  }
  if (on_host) return CUEIG_OK;
  cueig_gpu *gpu;
  CUEIG_TRY(cueig_gpu_borrow(&gpu, buffer->device, error));
  return cueig_gpu_give_back(gpu);
}

static cueig_status wrap(cueig_buffer **created, cueig_type type, void *data, int64_t length,
                         int device, cueig_error *error) {
  if (!created) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the buffer's address is NULL");
  *created = NULL;
  cueig_options options;
  CUEIG_TRY(cueig_array_begin(&options, CUEIG_CALL_NEW_BUFFER, type, length, NULL, error));
  const cueig_buffer borrowed = {cueig_scalar_of(type), length, device, data, .is_borrowed = true};
  CUEIG_TRY(check_borrowed(&borrowed, error));
  *created = malloc(sizeof borrowed);
  if (!*created) return cueig_fail_memory(error, "on the host", sizeof borrowed, 0);
  **created = borrowed;
  return CUEIG_OK;
}

cueig_status cueig_buffer_wrap(cueig_buffer **buffer, cueig_type type, void *data, int64_t length,
                               int device, cueig_error *error) {
  cueig_error detail;
  return cueig_finish(wrap(buffer, type, data, length, device, &detail), &detail, error);
}

static void free_data(const cueig_buffer *buffer) {
  cueig_gpu *gpu;
  cueig_error ignored;
  if (buffer->device == CUEIG_HOST) {
    free(buffer->data);
  } else if (cueig_gpu_borrow(&gpu, buffer->device, &ignored) == CUEIG_OK) {
    cueig_gpu_free(buffer->data);
    (void)cueig_gpu_give_back(gpu);
  }
}

void cueig_buffer_destroy(cueig_buffer *buffer) {
  if (buffer && !buffer->is_borrowed) free_data(buffer);
  free(buffer);
}

void *cueig_buffer_data(const cueig_buffer *buffer, int *device) {
  if (device) *device = buffer ? buffer->device : CUEIG_HOST;
  return buffer ? buffer->data : NULL;
}

static uintptr_t end_of(const cueig_buffer *buffer) {
  return (uintptr_t)buffer->data + (uintptr_t)(buffer->length * buffer->scalar->bytes);
}

bool cueig_buffers_overlap(const cueig_buffer *a, const cueig_buffer *b) {
  if (!a || !b || a->device != b->device) return false;
  return a == b || ((uintptr_t)a->data < end_of(b) && (uintptr_t)b->data < end_of(a));
}

// ---- Working where a buffer lives ----

static cueig_view view_of(const cueig_buffer *buffer) {
  return cueig_matrix(buffer->data, buffer->scalar, buffer->length, 1);
}

// `status` is for the CPU to keep its own in.
static cueig_status enter(cueig_algebra *algebra, const cueig_buffer *buffer, cueig_status *status,
                          cueig_error *error) {
  cueig_gpu *gpu = NULL;
  if (buffer->device != CUEIG_HOST) CUEIG_TRY(cueig_gpu_borrow(&gpu, buffer->device, error));
  *algebra = gpu ? cueig_algebra_on_gpu(gpu) : cueig_algebra_on_cpu(status, error);
  return CUEIG_OK;
}

static cueig_status leave(const cueig_algebra *algebra) {
  return algebra->gpu ? cueig_gpu_give_back(algebra->gpu) : *algebra->status;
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
  cueig_algebra algebra;
  cueig_status status = CUEIG_OK;
  CUEIG_TRY(enter(&algebra, buffer, &status, error));
  if (src) {
    cueig_upload(&algebra, view_of(buffer), src);
  } else {
    cueig_download(&algebra, dst, view_of(buffer));
  }
  return leave(&algebra);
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

static cueig_status check_operands(const cueig_buffer *dst, const cueig_buffer *x,
                                   const cueig_buffer *y, cueig_error *error) {
  if (!dst || !x || !y) return cueig_fail(error, CUEIG_ERROR_SHAPE, "a buffer is NULL");
  if (x->scalar != dst->scalar || y->scalar != dst->scalar) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the buffers' types differ");
  }
  if (x->device != dst->device || y->device != dst->device) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the buffers live in different places");
  }
  return CUEIG_OK;
}

static bool overlap_in_part(const cueig_buffer *a, const cueig_buffer *b) {
  return a->data != b->data && cueig_buffers_overlap(a, b);
}

static cueig_status add_buffers(cueig_buffer *dst, const cueig_buffer *x, const cueig_buffer *y,
                                cueig_error *error) {
  CUEIG_TRY(check_operands(dst, x, y, error));
  if (x->length != dst->length || y->length != dst->length) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "the buffers' lengths differ: %" PRId64 ", %" PRId64 " and %" PRId64,
                      dst->length, x->length, y->length);
  }
  if (overlap_in_part(dst, x) || overlap_in_part(dst, y))
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the sum overlaps a part of a term");
  cueig_algebra algebra;
  cueig_status status = CUEIG_OK;
  CUEIG_TRY(enter(&algebra, dst, &status, error));
  cueig_add(&algebra, view_of(dst), view_of(x), view_of(y));
  return leave(&algebra);
}

cueig_status cueig_buffer_add(cueig_buffer *dst, const cueig_buffer *x, const cueig_buffer *y,
                              cueig_error *error) {
  cueig_error detail;
  return cueig_finish(add_buffers(dst, x, y, &detail), &detail, error);
}

// ---- Products ----

// The buffer as matrices that stand for ones of this size. Its length may have a remainder.
static cueig_view matrices_in(const cueig_buffer *buffer, int64_t rows, int64_t cols,
                              bool adjoint) {
  const cueig_view one = adjoint
                             ? cueig_adjoint(cueig_matrix(buffer->data, buffer->scalar, cols, rows))
                             : cueig_matrix(buffer->data, buffer->scalar, rows, cols);
  return cueig_repeated(one, rows && cols ? buffer->length / (rows * cols) : 0, rows * cols);
}

static cueig_status check_count(const char *name, const cueig_buffer *buffer, cueig_view *matrices,
                                int64_t count, cueig_error *error) {
  const bool fits = matrices->count * matrices->step == buffer->length &&
                    (matrices->count == count || matrices->step == 0);
  matrices->count = count;
  if (fits) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_SHAPE,
                    "%s has %" PRId64 " elements, not %" PRId64 " times %" PRId64 " x %" PRId64,
                    name, buffer->length, count, matrices->rows, matrices->cols);
}

static cueig_status multiply_buffers(cueig_buffer *dst, const cueig_buffer *a,
                                     const cueig_buffer *b, int64_t rows, int64_t inner,
                                     int64_t cols, const cueig_options *callers,
                                     cueig_error *error) {
  CUEIG_TRY(check_operands(dst, a, b, error));
  cueig_options options;
  CUEIG_TRY(cueig_array_begin(&options, CUEIG_CALL_MULTIPLY, dst->scalar->type, 0, callers, error));
  if (dst->scalar->is_integer)
    return cueig_fail(error, CUEIG_ERROR_OPTION, "a product needs a floating-point type");
  if (cueig_buffers_overlap(dst, a) || cueig_buffers_overlap(dst, b))
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the product overlaps a factor");
  if (cueig_min(rows, cueig_min(inner, cols)) < 0 ||
      cueig_max(rows, cueig_max(inner, cols)) > INT32_MAX) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "the sizes %" PRId64 ", %" PRId64 " and %" PRId64 " are not all in [0, 2^31)",
                      rows, inner, cols);
  }
  cueig_view product = matrices_in(dst, rows, cols, false),
             left = matrices_in(a, rows, inner, options.adjoint_a),
             right = matrices_in(b, inner, cols, options.adjoint_b);
  const int64_t count = cueig_max(product.count, cueig_max(left.count, right.count));
  CUEIG_TRY(check_count("the first factor", a, &left, count, error));
  CUEIG_TRY(check_count("the second factor", b, &right, count, error));
  CUEIG_TRY(check_count("the product", dst, &product, count, error));

  cueig_algebra algebra;
  cueig_status status = CUEIG_OK;
  CUEIG_TRY(enter(&algebra, dst, &status, error));
  cueig_multiply(&algebra, product, 1, left, right, 0);
  return leave(&algebra);
}

cueig_status cueig_buffer_multiply(cueig_buffer *dst, const cueig_buffer *a, const cueig_buffer *b,
                                   int64_t rows, int64_t inner, int64_t cols,
                                   const cueig_options *options, cueig_error *error) {
  cueig_error detail;
  return cueig_finish(multiply_buffers(dst, a, b, rows, inner, cols, options, &detail), &detail,
                      error);
}
