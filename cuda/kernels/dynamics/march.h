// Marching states through time. Host and device code both include this file.
//
// Closed or open, a system is the real equation dx/dt = G x, where G is a sum of sparse matrices,
// each times its owner's coefficient: see dynamics/march/system.h. A step sums Chebyshev's series
// for the exponential of B, which is G scaled to a norm of at most 1:
//
//   p[0] = x,   p[k + 1] = f[k] B p[k] + p[k - 1],   x <- the sum of w[k] p[k],
//
// with f[0] = 1 and f[k] = 2 after that. Its adjoint is Clenshaw's recurrence,
//
//   q[degree] = w[degree] y,   q[k] = f[k] B' q[k + 1] + q[k + 2] + w[k] y,   y <- q[0],
//
// and the derivative of y' x by B is the sum of f[k] q[k + 1] p[k]'.
#ifndef CUEIG_KERNELS_DYNAMICS_MARCH_H
#define CUEIG_KERNELS_DYNAMICS_MARCH_H

#include <stdint.h>

typedef struct cueig_time_step {
  int64_t slice;
  double factor;           // that makes B of G
  int32_t degree, series;  // w[0] is weights[series]
  int32_t sample;          // where the states go afterwards, or -1
} cueig_time_step;

typedef enum cueig_heading {
  CUEIG_FORWARD,
  CUEIG_BACKWARD,  // undoes the steps of a closed system, by the first recurrence on B' = -B
  CUEIG_ADJOINT
} cueig_heading;

// Some steps for some lanes. A lane is one real vector, and each pulse has as many as the others.
typedef struct cueig_march {
  cueig_heading heading;
  int64_t length, lanes, pulses, owners;
  int64_t count, depth;  // the steps, and their highest degree
  const cueig_time_step *steps;
  const double *coefficients;  // [step][pulse][owner], times the step's factor
  const double *weights;
  double *states;   // [lane][length]
  double *samples;  // [sample][lane][length]
  double *terms;    // [step][k < depth][lane][length], for p[k] or f[k] q[k + 1]; or NULL
} cueig_march;

// G by rows: those of row i are entries [starts[i], starts[i + 1]).
typedef struct cueig_rows {
  int32_t *starts, *cols;
  uint16_t *owners;
  double *values;
} cueig_rows;

// G as it is dealt to threads. 2^split of them share a row, and each has as many entries as the
// kernel is wide, some of them zero. Entry e of thread t is at e * threads + t.
typedef struct cueig_deal {
  int32_t threads, split;
  int32_t *cols;
  uint16_t *owners;
  double *values;
} cueig_deal;

// The kernels, as X(width, the most threads in a block, the columns gathered at once). A block's
// registers decide the last two. In the first list a block has a lane to itself, and in the second
// a row of the grid has.
#define CUEIG_BLOCK_MARCHES(X) \
  X(12, 512, 12) X(16, 512, 16) X(20, 512, 10) X(24, 768, 2) X(14, 1024, 2)
#define CUEIG_GRID_MARCHES(X) X(20, 320, 20) X(28, 320, 14) X(36, 320, 18)

enum { CUEIG_BARRIER_WORDS = 32 };  // a cache line for each

typedef struct cueig_march_args {
  cueig_march march;
  cueig_deal deal;

  // For a grid. Each of its rows has a barrier, and two boards on which terms are posted in turn.
  // A board has a term, and then, for a density matrix, its transpose.
  int64_t first_lane;
  int32_t order;  // of that matrix, or 0
  unsigned *arrivals;
  double *boards;

  int32_t zero;  // which the compiler cannot know
} cueig_march_args;

enum { CUEIG_CONTRACT_THREADS = 256 };

typedef struct cueig_contract_args {
  cueig_march adjoint;
  const double *forward_terms;
  cueig_rows rows;
  double *slopes;  // [step][lane][owner], but for the last owner
} cueig_contract_args;

#endif
