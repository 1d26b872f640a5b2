// Arguments of the steps that go column by column. Host and device code both include this file.
#ifndef CUEIG_KERNELS_COLUMNS_ARGS_H
#define CUEIG_KERNELS_COLUMNS_ARGS_H

#include <stdint.h>

enum {
  CUEIG_COLUMN_THREADS = 256,
  CUEIG_STEP_WARP = 32,
  CUEIG_LEAF = 16,  // the order below which a triangle is not cut into products
};

// A step visits so many columns, of so many rows, in each member. Its arguments start with this.
typedef struct cueig_extent {
  int64_t members, columns, rows;
} cueig_extent;

// Matrices of any floating-point type and layout.
typedef struct cueig_array {
  void *data;
  int64_t down, across, step;  // elements to the next row, column and member
  int is_complex, is_single, conjugate;
} cueig_array;

// What a step has found in a column or, once summarised, in a member.
typedef struct cueig_note {
  double largest, norm, error;                // the greatest
  int64_t not_finite, offending, indefinite;  // the least place or index, or INT64_MAX
} cueig_note;

typedef struct cueig_pair_args {
  cueig_extent extent;
  cueig_array to, from;
} cueig_pair_args;

typedef struct cueig_summary_args {
  cueig_extent extent;  // one column, with a row for each of a member's notes
  const cueig_note *notes;
  cueig_note *summaries;
} cueig_summary_args;

// `notes` has one for each column of the extent, here and below.
typedef struct cueig_note_args {
  cueig_extent extent;
  cueig_array a;
  cueig_note *notes;
  double tolerance;
} cueig_note_args;

typedef struct cueig_input_args {
  cueig_extent extent;
  cueig_array to, from;
  int has_lower, has_upper;  // which of its triangles count
  double tolerance;          // for a mismatch, over the largest entry
  cueig_note *notes;
  const cueig_note *summaries;
} cueig_input_args;

typedef struct cueig_pivot_args {
  cueig_extent extent;
  cueig_array factor, metric;
  const int *stopped;  // see cueig_factor_in_place
  cueig_note *notes;
} cueig_pivot_args;

// The summaries of A and B, which give their scales. Both are NULL if nothing was scaled.
typedef struct cueig_scales {
  const cueig_note *a, *b;
  int64_t b_step;  // 0 if the members share a metric
} cueig_scales;

typedef struct cueig_output_args {
  cueig_extent extent;
  cueig_array to, from;
  double *to_values;
  const double *from_values;  // the selected ones
  const int *order;           // the selected columns, or NULL for the first ones
  cueig_scales scales;
  double phase_factor;
  cueig_note *notes;
} cueig_output_args;

typedef struct cueig_judge_args {
  cueig_extent extent;
  cueig_array vectors, probes, products;
  int probe_count;
  const double *values;
  cueig_scales scales;
  cueig_note *notes;
} cueig_judge_args;

typedef struct cueig_circle_args {
  cueig_extent extent;
  cueig_array a, b;
  double *angles;         // one for each column
  const double *centres;  // one for each member
  double turn;
  cueig_note *notes;
} cueig_circle_args;

#endif
