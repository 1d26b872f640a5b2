// The steps of the two-stage solver. solve.c puts them together.
//
// Each step's arrays are laid out by a function that takes them from an arena, so that the same
// code sizes the workspace. Steps that never run together are given the same memory. The
// matrix `a` is square, and the vectors `z` have its rows, its stride and its step. A step takes
// all the members of a batch at once.
#ifndef CUEIG_DENSE_TWO_STAGE_STEPS_H
#define CUEIG_DENSE_TWO_STAGE_STEPS_H

#include "algebra/algebra.h"
#include "gpu/gpu.h"
#include "kernels/dense/two_stage/band.h"
#include "kernels/dense/two_stage/tridiagonal.h"

enum { CUEIG_MOST_MEMBERS = 1 << 15 };  // a grid counts them along its y or z

typedef struct cueig_shape {
  const cueig_scalar *scalar;
  int64_t n, count;
} cueig_shape;

static inline int64_t cueig_padded(int64_t n) { return cueig_round_up(n, CUEIG_BAND); }

// A matrix for each member.
static inline cueig_view cueig_take_each(cueig_arena *arena, cueig_shape shape, int64_t rows,
                                         int64_t cols) {
  void *data = cueig_take(arena, shape.count * rows * cols, shape.scalar->bytes);
  return cueig_repeated(cueig_matrix(data, shape.scalar, rows, cols), shape.count, rows * cols);
}

// Room for `a`, or for `z`.
static inline cueig_view cueig_take_squares(cueig_arena *arena, cueig_shape shape) {
  return cueig_part(cueig_take_each(arena, shape, cueig_padded(shape.n), shape.n), 0, 0, shape.n,
                    shape.n);
}

// Room for the factors of products, whose entries are at most `bound`.
static inline cueig_halves cueig_halves_take(cueig_arena *arena, cueig_shape shape, int64_t bytes,
                                             double bound) {
  if (shape.count > 1) bytes = 0;
  return (cueig_halves){cueig_take(arena, bytes, 1), bytes, bound};
}

// ---- Into a basis in which no two entries are alike (shuffle.c) ----

// What G depends on.
typedef struct cueig_angles {
  unsigned salt;
  const int *sizes;  // as in cueig_tridiagonal
} cueig_angles;

// a = G a G', as far as the first stage reads it.
void cueig_shuffle(cueig_gpu *gpu, cueig_view a, cueig_angles angles);

// Writes the columns of G' z, or of z if it was not shuffled, with the stride of z and length 1.
// They may take the place of z.
void cueig_unshuffle(cueig_gpu *gpu, void *to, cueig_view z, bool was_shuffled,
                     cueig_angles angles);

// ---- Dense to band: A = Q1 B Q1' (band_reduce.c, band_undo.c) ----

// Q1 is undone `width` reflectors at a time, each block as I - V T V'. The blocks' T lie along the
// diagonal of `t`, a view in which each column starts one element further down.
typedef struct cueig_factors {
  int64_t width, bytes;
  cueig_view t;
} cueig_factors;

typedef struct cueig_band_work {
  int64_t strip;  // the update skips the upper triangle in strips of this width
  cueig_view left, right;
  void *grams, *parts;
  unsigned *arrivals;
  cueig_halves halves;
} cueig_band_work;

typedef struct cueig_band_undo_work {
  cueig_view grams, scratch, projected, weighted;
  cueig_halves halves;
} cueig_band_undo_work;

cueig_factors cueig_factors_take(cueig_arena *arena, cueig_shape shape);
cueig_band_work cueig_band_take(cueig_arena *arena, cueig_shape shape);
cueig_band_undo_work cueig_band_undo_take(cueig_arena *arena, cueig_shape shape);

// Leaves B in the lower triangle of `a`, and the reflectors below it. With `factors`, also leaves
// there each panel's own T.
void cueig_reduce_to_band(cueig_gpu *gpu, cueig_view a, const cueig_band_work *work,
                          const cueig_factors *factors, cueig_meter meter);

// z = Q1 z. It spoils what `a` holds beside the reflectors.
void cueig_undo_band(cueig_gpu *gpu, cueig_view a, const cueig_factors *factors,
                     const cueig_band_undo_work *work, cueig_view z, cueig_meter meter);

// ---- Band to tridiagonal: B = Q2 T Q2' (bulge_chase.c, chase_undo.c) ----

typedef struct cueig_chase_work {
  int *tickets;  // with the mailboxes after it
  void *parked;
} cueig_chase_work;

typedef struct cueig_chase_undo_work {
  cueig_view groups;
  int *counters;
  double launch_work;  // the most for each multiprocessor
} cueig_chase_undo_work;

cueig_chase_work cueig_chase_take(cueig_arena *arena, cueig_shape shape);
cueig_chase_undo_work cueig_chase_undo_take(cueig_arena *arena, cueig_shape shape);

// Leaves T in the lower triangle of `a`, and the reflectors, if kept, in the upper.
void cueig_chase_bulges(cueig_gpu *gpu, cueig_view a, const cueig_chase_work *work,
                        bool keep_reflectors);

// z = Q2 z.
void cueig_undo_chase(cueig_gpu *gpu, cueig_view a, const cueig_chase_undo_work *work, cueig_view z,
                      cueig_meter meter);

// ---- T = P R P', with R real (tridiagonal.c) ----

cueig_tridiagonal cueig_tridiagonal_take(cueig_arena *arena, cueig_shape shape, bool vectors);

// Reads T from `a`.
void cueig_extract_tridiagonal(cueig_gpu *gpu, cueig_view a, cueig_tridiagonal t);

// The eigenvalues of R, ascending.
void cueig_bisect(cueig_gpu *gpu, cueig_tridiagonal t, double *values);

// z = P times these columns of q, which is real, with the precision and the stride of z.
// A NULL q, or NULL phases in t, stands for the identity.
void cueig_spread_phases(cueig_gpu *gpu, cueig_tridiagonal t, const void *q, const int *columns,
                         cueig_view z);

// ---- R = Q W Q' (divide_conquer.c, merge_vectors.c) ----

typedef struct cueig_divide_work {
  cueig_merge_args args;
  const cueig_scalar *real;  // of the vectors; all else is in double precision
  int64_t small_merge;       // the largest that our own kernel multiplies
  int64_t secular_elements;
  void *far_factor, *far_sums;
} cueig_divide_work;

// `spare` is an ld x n array of reals for each member, which is free until the vectors are.
// `group_roots` is 0 for the quickest; with a positive one, all but the first merges count as
// large. With CUEIG_NO_LARGE_MERGES, as in any batch, the steps only launch kernels.
enum { CUEIG_NO_LARGE_MERGES = -1 };
cueig_divide_work cueig_divide_take(cueig_arena *arena, cueig_shape shape, cueig_tridiagonal t,
                                    void *spare, double *values, int64_t group_roots);

// Everything but the last merge's vectors. Leaves the eigenvalues in `values`.
void cueig_divide_values(cueig_gpu *gpu, const cueig_divide_work *work, cueig_meter meter);

// Forms vectors [first, first + count). Vector j is left in column args.sorted_column[j] of args.q.
void cueig_divide_vectors(cueig_gpu *gpu, const cueig_divide_work *work, int64_t first,
                          int64_t count);

#endif
