// Products in single precision on the tensor cores, from two float16 parts of each factor. cuBLAS
// multiplies what split_matrix.cu writes. A complex product is a real one of twice the height and
// depth, since C and B as they are stored have each real part above its imaginary part.
#include <math.h>

#include "algebra/table.h"
#include "gpu/gpu.h"
#include "kernels/common/args.h"
#include "kernels/common/images.h"

enum {
  // The tensor cores cut sums off, which over so many terms costs 10 ulp. Longer sums are cut into
  // such stretches, which cuBLAS adds with rounding.
  DEPTH = 1024,
  PADDING = CUEIG_SPLIT_COLUMNS,  // also what cuBLAS needs for its full rate
  HALF_BYTES = 2,

  // Below these, the splitting would take longer than it saves.
  LEAST_SIDE = 256,
  LEAST_DEPTH = 128,
  LEAST_VOLUME = 1 << 30,
};

static cueig_kernel split_matrix = {&cueig_image_split_matrix, "split_matrix", CUEIG_SPLIT_THREADS};

static int64_t parts(const cueig_scalar *scalar) { return scalar->is_complex ? 2 : 1; }

static bool repays(const cueig_scalar *scalar, int64_t rows, int64_t cols, int64_t depth) {
  const int64_t p = parts(scalar);
  return scalar->is_single && cueig_min(rows, cols) >= LEAST_SIDE && p * depth >= LEAST_DEPTH &&
         (double)(p * rows) * (double)cols * (double)(p * depth) >= LEAST_VOLUME;
}

static int64_t factor_bytes(int64_t side, int64_t depth) {
  return cueig_round_up(side, PADDING) * 3 * cueig_round_up(cueig_min(depth, DEPTH), PADDING) *
         HALF_BYTES;
}

static int64_t both_bytes(const cueig_scalar *scalar, int64_t rows, int64_t cols, int64_t depth) {
  const int64_t p = parts(scalar);
  return factor_bytes(p * rows, p * depth) + factor_bytes(cols, p * depth);
}

int64_t cueig_halves_bytes(const cueig_scalar *scalar, int64_t rows, int64_t cols, int64_t depth) {
  return repays(scalar, rows, cols, depth) ? both_bytes(scalar, rows, cols, depth) : 0;
}

bool cueig_suits_halves(const cueig_algebra *algebra, const cueig_product *p) {
  const int64_t bytes = cueig_halves_bytes(p->c.scalar, p->c.rows, p->c.cols, cueig_width(p->a));
  return p->c.count == 1 && bytes > 0 && bytes <= algebra->halves.bytes;
}

// Splits the stretch of a factor's inner index from `start` on. Returns the stride of the result.
static int split(cueig_gpu *gpu, void *to, cueig_view x, bool is_left, int64_t start, int64_t depth,
                 float scale) {
  const bool is_inner_down = is_left == x.adjoint;
  x = is_inner_down ? cueig_part(x, start, 0, depth, x.cols)
                    : cueig_part(x, 0, start, x.rows, depth);
  const cueig_split_form form = !x.scalar->is_complex ? CUEIG_SPLIT_PLAIN
                                : is_left             ? CUEIG_SPLIT_TURNED
                                : x.adjoint           ? CUEIG_SPLIT_PLANAR
                                                      : CUEIG_SPLIT_PLAIN;
  const int64_t rows = x.rows * (form == CUEIG_SPLIT_PLANAR ? 1 : parts(x.scalar));
  const int64_t cols = x.cols * (form == CUEIG_SPLIT_PLAIN ? 1 : 2);
  const int64_t height = cueig_round_up(rows, PADDING), width = cueig_round_up(cols, PADDING);
  const int64_t stride = is_inner_down ? 3 * height : height;
  cueig_launch(
      gpu, &split_matrix, NULL,
      (cueig_grid){width / CUEIG_SPLIT_COLUMNS, cueig_ceil_div(height / 2, CUEIG_SPLIT_THREADS)},
      &(cueig_split_args){x.data, x.stride * parts(x.scalar), form, (int)rows, (int)cols, scale, to,
                          stride, is_inner_down ? height : height * width, (int)height, !is_left});
  return (int)stride;
}

void cueig_multiply_halves(const cueig_algebra *algebra, const cueig_product *p) {
  cueig_gpu *gpu = algebra->gpu;
  const cueig_view c = p->c;
  const int64_t two = parts(c.scalar), all = cueig_width(p->a);
  const float scale = ldexpf(1, ilogb(0x1p15 / algebra->halves.bound));
  const float alpha = (float)p->alpha / scale / scale;
  char *left = algebra->halves.room, *right = left + factor_bytes(two * c.rows, two * all);
  for (int64_t start = 0; start < all; start += DEPTH / two) {
    const int64_t depth = cueig_min(DEPTH / two, all - start);
    const int left_stride = split(gpu, left, p->a, true, start, depth, scale);
    const int right_stride = split(gpu, right, p->b, false, start, depth, scale);
    const float beta = start == 0 ? (float)p->beta : 1;
    CUEIG_CUBLAS(gpu, cublasGemmEx, gpu->blas, p->a.adjoint ? NV_CUBLAS_OP_T : NV_CUBLAS_OP_N,
                 p->b.adjoint ? NV_CUBLAS_OP_T : NV_CUBLAS_OP_N, (int)(two * c.rows), (int)c.cols,
                 (int)(3 * cueig_round_up(two * depth, PADDING)), &alpha, left, NV_CUDA_R_16F,
                 left_stride, right, NV_CUDA_R_16F, right_stride, &beta, c.data, NV_CUDA_R_32F,
                 (int)(two * c.stride), NV_CUBLAS_COMPUTE_32F, NV_CUBLAS_GEMM_DEFAULT);
  }
}
