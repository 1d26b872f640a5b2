// Every size at which the route changes. They are fixed, and measured on an H100 with a 16-core
// host.
#ifndef CUEIG_SOLVER_THRESHOLDS_H
#define CUEIG_SOLVER_THRESHOLDS_H

#include "cueig.h"

// The least order at which each route is taken.
static const struct thresholds {
  int64_t lapack;         // before the built-in solver
  int64_t gpu;            // before the CPU, for input in host memory
  int64_t two_stage;      // before cuSOLVER
  int64_t pause, resume;  // between these, cuSOLVER leads once more
} matrix_table[] = {
    [CUEIG_FLOAT32] = {512, 96, 33},
    [CUEIG_FLOAT64] = {512, 96, 33},
    [CUEIG_COMPLEX64] = {512, 96, 33, 130, 257},
    [CUEIG_COMPLEX128] = {512, 96, 33},
};

// The same for batches.
static const struct batch_thresholds {
  int64_t gpu;       // entries in all, before the CPU, for input in host memory
  int64_t cusolver;  // order, before the fused kernels, on a card that is slow in float64
  int64_t singly;    // order, for a member at a time before many at once
} batch_table[] = {
    [CUEIG_FLOAT32] = {16384, 17, 2048},
    [CUEIG_FLOAT64] = {16384, 129, 2048},
    [CUEIG_COMPLEX64] = {8192, 17, 2048},
    [CUEIG_COMPLEX128] = {8192, 129, 2048},
};

// Past the fused kernels' orders, XsyevBatched on a few members takes as long as five single solves
// at order 256, and nine at 1,024.
enum { FEW_MEMBERS = 5, FEW_FROM_ORDER = 129 };

// Pulses go to the GPU from so many entries in all their slices. The CPU then needs about 0.1 ms,
// twice the GPU's time, at every order from 2 to 27.
enum { PULSE_ENTRIES = 1024 };

// Trajectories go to the GPU once each term of the series meets so many entries, and the whole call
// so many. These are estimates: the CPU then needs 0.7 microseconds for a term, and 0.5 ms in all.
enum { TRAJECTORY_ENTRIES = 1024, TRAJECTORY_WORK = 1 << 19 };

// Products with eigenvectors go to the GPU from so many multiplications, those of order 512. This
// one is an estimate: the CPU then needs a few milliseconds, and the transfers less than one.
enum { PRODUCT_MULTIPLICATIONS = 1 << 27 };

// From this order cuSOLVER needs less memory in single precision.
enum { LEANER_ORDER = 512 };

// A card whose float64 is more than so many times slower than its float32 is slow in it.
enum { FAST_SLOWDOWN = 4 };

#endif
