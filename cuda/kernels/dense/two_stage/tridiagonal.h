// Arguments of the kernels that solve a real symmetric tridiagonal matrix, and the shape of the
// divide-and-conquer tree. Host and device code both include this file.
//
// Every array has a part for each member of a batch, and the grid's z counts the members.
#ifndef CUEIG_KERNELS_DENSE_TWO_STAGE_TRIDIAGONAL_H
#define CUEIG_KERNELS_DENSE_TWO_STAGE_TRIDIAGONAL_H

#include <stdint.h>

#include "kernels/common/shared.h"

enum {
  CUEIG_TRIDIAGONAL_THREADS = 256,
  CUEIG_BISECT_THREADS = 64,
  CUEIG_BISECT_LANES = 4,  // for each eigenvalue: fills an H100 at n = 10,000
  CUEIG_BISECT_RUN = 8,    // steps of the Sturm sequence between rescalings
  CUEIG_LEAF = 16,         // rows, which the QL iteration takes
  CUEIG_LEAF_THREADS = 64,
  CUEIG_MERGE_TILE = 32,  // larger merges start at multiples of this, as cuBLAS prefers
  CUEIG_MERGE_THREADS = 128,
  CUEIG_MERGE_ROWS = 64,   // of a merge's vectors, for each warp,
  CUEIG_MERGE_ROOTS = 16,  // and columns
};

// A Hermitian tridiagonal matrix as P T P', with T real and P a diagonal of phases.
typedef struct cueig_tridiagonal {
  int n, members;
  double ulp;     // of the precision that its eigenpairs are wanted in
  double *d, *e;  // e[i] >= 0 couples i and i + 1, and e[n - 1] is 0
  double *norm;   // a power of two above every entry
  void *phases;   // NULL if no vectors are wanted
  double *sturm;  // pairs (d[i], e[i - 1]^2) over the norm, in whole runs; NULL if they are

  // Unless NULL, each member has only so many rows. The others' eigenvalues come after theirs.
  const int *sizes;
} cueig_tridiagonal;

typedef struct cueig_extract_args {
  const void *a;
  int64_t ld, step;
  cueig_tridiagonal t;
} cueig_extract_args;

typedef struct cueig_bisect_args {
  cueig_tridiagonal t;
  double *values;
} cueig_bisect_args;

typedef struct cueig_spread_args {
  const void *q;       // real, in the precision of z
  const int *columns;  // of q: one for each column of z
  int count;
  cueig_tridiagonal t;
  void *z;
  int64_t ld;  // of q and z
} cueig_spread_args;

// One level of the tree: merge i joins children 2i and 2i + 1, either of which may be empty.
typedef struct cueig_level {
  int n, merges;
  int unit, units, shift;  // child c starts at unit * (c * units >> shift)
} cueig_level;

typedef struct cueig_node {
  int index, lo, mid, hi;
} cueig_node;

CUEIG_SHARED_FUNCTION int cueig_child_start(cueig_level level, int child) {
  const int64_t start = level.unit * ((int64_t)child * level.units >> level.shift);
  return start < level.n ? (int)start : level.n;
}

CUEIG_SHARED_FUNCTION cueig_node cueig_node_of(cueig_level level, int merge) {
  const cueig_node node = {merge, cueig_child_start(level, 2 * merge),
                           cueig_child_start(level, 2 * merge + 1),
                           cueig_child_start(level, 2 * merge + 2)};
  return node;
}

// What deflation left of a merge. Of its kept vectors, so many reach the upper child's rows, and so
// many the lower's. Each half numbers those that reach it, by ascending pole: these are its slots.
typedef struct cueig_deflation {
  int kept, reaching[2], rotations;
} cueig_deflation;

typedef struct cueig_slots {
  int first, count;
} cueig_slots;

// Consecutive roots of a large merge, and each half's poles near them. See far_field.cu.
typedef struct cueig_group {
  double centre, radius;
  cueig_slots near[2];
} cueig_group;

typedef struct cueig_rotation {
  int dropped, kept;  // columns of q
  double c, s;
} cueig_rotation;

// Each array has n elements, of which a merge owns [lo, hi).
typedef struct cueig_merge_args {
  cueig_tridiagonal t;
  cueig_level level;
  int lanes;        // that share one position; in a solve's arrays, 0 leaves that to each level
  void *q, *spare;  // real, block diagonal, ld x n: the children's vectors, and room for others
  int64_t ld;
  double *values;  // of the columns of q

  // The children's pairs, in ascending order.
  double *sorted, *sorted_z;
  int *sorted_column;

  // The kept pairs in ascending order, and then the deflated ones.
  cueig_deflation *deflations;  // one for each merge
  cueig_rotation *rotations;
  double *poles, *z, *weights;
  int *column;      // in q
  int *slots[2];    // in each half of the merge's part of `spare`, or -1
  int *members[2];  // the kept pair in each slot

  double *origins, *offsets;  // each root, as its nearest pole and the distance from it
  double *scales;             // that take its vector to length 1

  // The secular equations' eigenvectors for roots [first, first + count), a column each. Each half
  // of a column has `terms` entries for the far poles, and then one for each near pole.
  void *secular;
  int64_t secular_ld;
  int first, count;
  cueig_group *groups;
  int group_roots, terms;  // with no terms there are no groups, and every pole is near
} cueig_merge_args;

typedef struct cueig_multiply_args {
  cueig_merge_args merge;
  int root_tiles;    // that cover the largest merge
  int first, count;  // the vectors of the last merge that are wanted, by rank; else count is 0
} cueig_multiply_args;

typedef struct cueig_far_args {
  cueig_merge_args merge;
  int half;
  void *factor;  // with the ld of q
} cueig_far_args;

#endif
