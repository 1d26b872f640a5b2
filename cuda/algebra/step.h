// Running the steps of kernels/columns, on either device.
#ifndef CUEIG_ALGEBRA_STEP_H
#define CUEIG_ALGEBRA_STEP_H

#include "algebra/algebra.h"
#include "gpu/launch.h"
#include "kernels/columns/args.h"
#include "kernels/columns/images.h"

typedef struct cueig_step {
  void (*on_cpu)(const void *args, int64_t member, int64_t column);
  cueig_kernel on_gpu;
  int lanes;  // the threads that own a column there
} cueig_step;

// `args` starts with its extent.
void cueig_run_step(const cueig_algebra *algebra, cueig_step *step, const cueig_extent *args);

// For a list of steps: defines run_name(algebra, args) for each.
#define CUEIG_DEFINE_STEP(name, Args, lanes)                                                  \
  static void name##_on_cpu(const void *args, int64_t member, int64_t column) {               \
    const Args own = *(const Args *)args; /* which no store can change */                     \
    name(&own, member, column);                                                               \
  }                                                                                           \
  static void run_##name(const cueig_algebra *algebra, Args args) {                           \
    static cueig_step step = {                                                                \
        name##_on_cpu, {&cueig_image_columns, "column_" #name, CUEIG_COLUMN_THREADS}, lanes}; \
    cueig_run_step(algebra, &step, &args.extent);                                             \
  }

// The matrices that a view stands for.
static inline cueig_array cueig_array_of(cueig_view v) {
  return (cueig_array){v.data,   v.adjoint ? v.stride : 1, v.adjoint ? 1 : v.stride,
                       v.step,   v.scalar->is_complex,     v.scalar->is_single,
                       v.adjoint};
}

static inline cueig_extent cueig_extent_of(cueig_view v) {
  return (cueig_extent){v.count, cueig_width(v), cueig_height(v)};
}

#endif
