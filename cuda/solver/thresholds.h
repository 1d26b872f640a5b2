// Every size at which the route changes. They are fixed, and measured on an H100 with a 16-core
// host.
#ifndef CUEIG_SOLVER_THRESHOLDS_H
#define CUEIG_SOLVER_THRESHOLDS_H

#include "cueig.h"

// The least order at which one matrix takes each route.
enum {
  LAPACK_ORDER = 512,    // before the built-in solver
  GPU_ORDER = 96,        // before the CPU, for input in host memory
  TWO_STAGE_ORDER = 33,  // before cuSOLVER
};

// A batch in host memory goes to the GPU from so many entries in all.
static const int64_t batch_entries[] = {[CUEIG_FLOAT32] = 16384,
                                        [CUEIG_FLOAT64] = 16384,
                                        [CUEIG_COMPLEX64] = 8192,
                                        [CUEIG_COMPLEX128] = 8192};

// From the first order a batch's members go one at a time, unless the two-stage solver takes them
// together, which it does up to the second.
enum { SINGLY_ORDER = 2048, TOGETHER_ORDER = 2048 };

// Past the fused kernels' orders, XsyevBatched on a few members takes as long as five single solves
// at order 256, and nine at 1,024.
enum { FEW_MEMBERS = 5, FEW_FROM_ORDER = 129 };

// From this order, a sweep on the GPU looks for the structure that its operators share.
enum { SECTORS_ORDER = 64 };

// Pulses go to the GPU from so many entries in all their slices. The CPU then needs about 0.1 ms,
// twice the GPU's time, at every order from 2 to 27.
enum { PULSE_ENTRIES = 1024 };

// Trajectories go to the GPU once each term of the series meets so many entries, and the whole call
// so many. These are estimates: the CPU then needs 0.7 microseconds for a term, and 0.5 ms in all.
enum { TRAJECTORY_ENTRIES = 1024, TRAJECTORY_WORK = 1 << 19 };

// On a card that is slow in float64, the two-stage solver takes single precision from this order.
// Below it the lead is too slight to survive the steps that stay in float64.
enum { DESKTOP_ORDER = 512 };

// Products with eigenvectors go to the GPU from so many multiplications, those of order 512. This
// one is an estimate: the CPU then needs a few milliseconds, and the transfers less than one.
enum { PRODUCT_MULTIPLICATIONS = 1 << 27 };

// An operator's k lowest or highest levels are found by iteration from this order, if that is so
// many times k, and so many times the entries in a row of k + 1 products. These are estimates: some
// 300 k products against a dense solve. So is the order at which a product outlasts a launch.
enum { ITERATIVE_ORDER = 4096, ORDER_PER_LEVEL = 128, ORDER_PER_ENTRY = 4 };
enum { ITERATIVE_GPU_ORDER = 16384 };

// From this order no card holds the dense solve, however full the rows.
enum { ALWAYS_ITERATIVE_ORDER = 65536 };

// A card whose float64 is more than so many times slower than its float32 is slow in it.
enum { FAST_SLOWDOWN = 4 };

#endif
