// Arguments of the kernels that solve batches. Host and device code both include this file.
#ifndef CUEIG_KERNELS_BATCH_ARGS_H
#define CUEIG_KERNELS_BATCH_ARGS_H

#include <stdint.h>

// What can be wrong with a member, in order of precedence.
typedef enum cueig_fault {
  CUEIG_FAULT_NOT_FINITE,     // at a place
  CUEIG_FAULT_NOT_HERMITIAN,  // at a place
  CUEIG_FAULT_OVERFLOW,       // of the eigenvalue with an index
} cueig_fault;

enum { CUEIG_VERDICT_FAULT = 32, CUEIG_VERDICT_MEMBER = 34 };

// All zeros if all is well.
typedef struct cueig_verdict {
  // The complement of (member, fault, place), packed at the bits above, so that an atomic maximum
  // keeps the first.
  unsigned long long fault;
  int doubts;  // the members that have no sound result, and must be solved again
} cueig_verdict;

// A piece of a batch, in the caller's type and layout. The kernels compute in that type.
typedef struct cueig_members {
  const void *a;
  double *values;
  void *vectors;  // NULL for values only
  int count, n;
  int first, last;  // the selected pairs
  int row_major;
  int has_lower, has_upper;  // which triangles count, taking the storage as column-major
  double tolerance;          // of a mismatch, relative to the largest entry
  double phase_factor;
  cueig_verdict *verdict;
  int *doubted;  // lists them, in no order
} cueig_members;

// Every kernel with teams of threads leaves them the start of its dynamic shared memory.
enum { CUEIG_TEAM_BYTES = 128 };

// ---- The fused kernels ----

// Up to this order, a thread solves a member by itself.
enum { CUEIG_TINY_ORDER = 4, CUEIG_TINY_THREADS = 64 };

// Up to this order, vectors are built from the QL iteration's rotations. Past it, that chain
// is longer than the launches of divide and conquer.
enum { CUEIG_LOGGED_ORDER = 32 };

// X(rows, parts, lanes, threads) serves orders up to `rows`. In the reduction, `parts` threads
// share each row. In the expansion, `threads` share a member and `lanes` of them each vector, so
// that none holds more than 32 components.
#define CUEIG_FUSED_SHAPES(X) \
  X(8, 1, 1, 8)               \
  X(16, 1, 1, 16)             \
  X(32, 1, 1, 32)             \
  X(64, 2, 2, 128)            \
  X(128, 4, 4, 256)

// Each array has a part for every member. The last three are NULL for values only.
typedef struct cueig_fused_args {
  cueig_members members;
  double *units;  // the power of two by which the member was divided
  // n pairs of reals: entry (i, i), which becomes an eigenvalue, and (i + 1, i).
  void *tridiagonal;
  // A packed lower triangle. Row m holds u and then sigma, of the reflector I - sigma u u'.
  void *reflectors;
  // `log_capacity` pairs of reals. For each QL sweep over rows l to m: the (cosine, sine) of
  // planes m - 1 down to l, and then (l, m).
  void *log;
  int *log_lengths;
  int log_capacity;  // which is also the limit on the iteration

  // Past CUEIG_LOGGED_ORDER there is no log. Divide and conquer leaves n ascending values, and the
  // selected vectors of the tridiagonal matrix in the first columns of a real ld x n matrix.
  const double *values;
  const void *vectors;
  int ld;

  int team_bytes;  // the shared memory for each member of a block
  int per_block;   // members, in the iteration
} cueig_fused_args;

// ---- Around a solver that works on whole matrices ----

enum { CUEIG_WRAP_THREADS = 256, CUEIG_WRAP_TILE = 32 };

// The largest of each measure over a member's entries, as bits that order as the numbers do.
typedef struct cueig_extremes {
  unsigned long long size, mismatch;  // the squares in an Entry, as doubles
  int magnitude;                      // before scaling
} cueig_extremes;

typedef struct cueig_wrap_args {
  cueig_members members;
  cueig_extremes *extremes;  // zero at first
  int dithers;

  void *matrices;  // ld x n each: the scaled members, with zeros below, and then the vectors
  int64_t ld;
  const void *values;  // n for each member
  int values_are_single;
  int *failed;  // not 0 where the solver, or the check, has found fault
} cueig_wrap_args;

#endif
