// Running a step, which is written once, on either device: those of kernels/columns, and of
// kernels/operator/steps.h.
#ifndef CUEIG_ALGEBRA_STEP_H
#define CUEIG_ALGEBRA_STEP_H

#include "algebra/algebra.h"
#include "gpu/launch.h"
#include "kernels/columns/args.h"
#include "kernels/columns/images.h"

// A step visits so many items in each member, in any order.
typedef struct cueig_step {
  void (*on_cpu)(const void *args, int64_t member, int64_t first, int64_t end);
  cueig_kernel on_gpu;
  int lanes;  // the threads that own an item there
} cueig_step;

typedef struct cueig_visit {
  cueig_step *step;
  const void *args;
  int64_t members, items;
  double nanoseconds;  // roughly, for an item on one core
} cueig_visit;

void cueig_run_step(const cueig_algebra *algebra, cueig_visit visit);

// Defines name_on_cpu, for a step that is a call on `args`, `member` and `item`.
#define CUEIG_STEP_ON_CPU(name, Args, call)                                                  \
  static void name##_on_cpu(const void *given, int64_t member, int64_t first, int64_t end) { \
    const Args own = *(const Args *)given, *args = &own; /* which no store can change */     \
    for (int64_t item = first; item < end; item++) (call);                                   \
  }

// A column step's items are its columns.
static inline cueig_visit cueig_visit_columns(cueig_step *step, const cueig_extent *args) {
  enum { COLUMN_NANOSECONDS = 20, ENTRY_NANOSECONDS = 4 };
  return (cueig_visit){step, args, args->members, args->columns,
                       COLUMN_NANOSECONDS + ENTRY_NANOSECONDS * (double)args->rows};
}

// For a list of column steps: defines run_name(algebra, args) for each.
#define CUEIG_DEFINE_STEP(name, Args, lanes)                                                  \
  CUEIG_STEP_ON_CPU(name, Args, name(args, member, item))                                     \
  static void run_##name(const cueig_algebra *algebra, Args args) {                           \
    static cueig_step step = {                                                                \
        name##_on_cpu, {&cueig_image_columns, "column_" #name, CUEIG_COLUMN_THREADS}, lanes}; \
    cueig_run_step(algebra, cueig_visit_columns(&step, &args.extent));                        \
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
