#include "operator/assemble.h"

#include "cpu/simd.h"
#include "gpu/launch.h"
#include "kernels/operator/images.h"

static cueig_kernel assemble = {&cueig_image_assemble, "assemble", CUEIG_ASSEMBLE_THREADS};
static cueig_kernel outline = {&cueig_image_assemble, "outline", CUEIG_ASSEMBLE_THREADS};

void cueig_assemble_on_cpu(const cueig_operators *operators, const double *row, double *h) {
  const cueig_kernels *kernels = cueig_cpu_kernels();
  const int64_t length = cueig_doubles_in_operator(operators);
  memset(h, 0, (size_t)length * sizeof *h);
  for (int64_t k = 0; k < operators->count; k++) {
    if (row[k] != 0) kernels->add_multiple(length, row[k], operators->data + k * length, h);
  }
}

void cueig_assemble_on_gpu(cueig_gpu *gpu, const cueig_scalar *scalar,
                           const cueig_assemble_args *args) {
  const int64_t groups = cueig_ceil_div(args->members, CUEIG_ASSEMBLE_MEMBERS),
                n = args->indices ? args->index_count : args->operators.n;
  cueig_launch(gpu, &assemble, scalar,
               (cueig_grid){cueig_ceil_div(groups * n * n, CUEIG_ASSEMBLE_THREADS)}, args);
}

void cueig_outline_on_gpu(cueig_gpu *gpu, const cueig_outline_args *args) {
  const int64_t entries = args->operators.n * args->operators.n;
  cueig_launch(gpu, &outline, NULL, (cueig_grid){cueig_ceil_div(entries, CUEIG_ASSEMBLE_THREADS)},
               args);
}
