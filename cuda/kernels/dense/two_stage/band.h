// Arguments of the two-stage solver's kernels that make and undo Householder reflections.
// Host and device code both include this file.
//
// A matrix is column-major. Its ld is a multiple of the band, and its rows from n on are zero.
// Every array has a part for each member of a batch. Unless a step is given, they leave no gaps.
#ifndef CUEIG_KERNELS_DENSE_TWO_STAGE_BAND_H
#define CUEIG_KERNELS_DENSE_TWO_STAGE_BAND_H

#include <stdint.h>

enum {
  CUEIG_BAND = 32,  // subdiagonals left by the first stage: a warp's worth

  CUEIG_COLUMN_THREADS = 128,  // where a block takes a column or two

  CUEIG_PANEL_THREADS = 256,
  CUEIG_CREW_BLOCKS = 128,  // at most
  CUEIG_UPDATE_SHARED_BYTES = 90 << 10,

  CUEIG_PRODUCT_ROWS = 128,  // and threads, for each block
  CUEIG_MOST_SPLITS = 16,    // of a product: more parts cost more to add up than they save
  CUEIG_PRODUCT_SHARED_BYTES = 75 << 10,

  CUEIG_CHASE_THREADS = 64,
  CUEIG_PARKED_ELEMENTS = (2 * CUEIG_BAND + 1) * CUEIG_BAND,
  CUEIG_MAILBOX_BYTES = 4096,  // for each position of the chase

  // The second stage is undone in passes of 128 sweeps, as many as fit a window of the vectors into
  // registers, and within a pass in groups of 8, the tensor cores' width.
  CUEIG_PASS = 128,
  CUEIG_GROUP = 8,
  CUEIG_GROUP_ELEMENTS = 2 * CUEIG_GROUP * (CUEIG_BAND + CUEIG_GROUP),
  CUEIG_PACK_THREADS = 128,
  CUEIG_UNDO_THREADS = 256,     // at most
  CUEIG_UNDO_WARP_BYTES = 128,  // of each row, for each warp
  CUEIG_UNDO_SLOTS = 3,
  CUEIG_UNDO_SLOT_BYTES = 4 * CUEIG_GROUP_ELEMENTS * 8,
  CUEIG_UNDO_SHARED_BYTES = CUEIG_UNDO_SLOTS * CUEIG_UNDO_SLOT_BYTES + 128,
  CUEIG_UNDO_PORCH_BYTES = CUEIG_BAND * CUEIG_UNDO_WARP_BYTES,  // more, for each warp

  CUEIG_MOST_SHARED_BYTES =
      CUEIG_UNDO_SHARED_BYTES + CUEIG_UNDO_THREADS / 32 * CUEIG_UNDO_PORCH_BYTES,
};

typedef struct cueig_shuffle_args {
  void *a;
  int64_t ld;
  int n;
  unsigned salt;     // another gives other angles
  const int *sizes;  // unless NULL, the rows of each member that are not padding
} cueig_shuffle_args;

typedef struct cueig_unshuffle_args {
  cueig_shuffle_args shuffle;  // of the vectors
  int was_shuffled;
  void *to;  // with their ld
} cueig_unshuffle_args;

// One panel's turn in the first stage. Its rows, and the trailing matrix, start at `top`.
typedef struct cueig_panel_args {
  void *a;
  void *left, *right;  // L and R, with the ld of a
  int64_t ld;
  int n, top;
  int delay, pending;  // the columns of L, and those in use

  // Each of `splits` parts is [A V; L'V; V'V], from row `top` on.
  void *parts;
  int splits;

  void *grams;         // a 32 x 32 matrix for each block of a crew, and one for their sum
  unsigned *arrivals;  // zero
  int *largest;        // unless NULL, grows to the bits of the largest float in Z

  void *t;  // receives T, unless NULL
  int64_t t_ld, t_step;
} cueig_panel_args;

typedef struct cueig_complete_args {
  void *a;
  int64_t ld, step;
  int width;
} cueig_complete_args;

typedef struct cueig_stretch {
  int first, last;
} cueig_stretch;

typedef struct cueig_chase_args {
  void *a;
  int64_t ld;
  int n;
  int keep_reflectors;
  void *mailboxes;  // zero before the first launch
  void *parked;
  cueig_stretch sweeps, fronts;  // a front is a sweep plus a position
  int first_position, positions, members;
  int *tickets;  // zero, if the grid has fewer blocks than there is work for
} cueig_chase_args;

typedef struct cueig_undo_chase_args {
  const void *a;  // holds the reflectors
  void *groups;   // and this the same, packed
  void *z;
  int64_t ld;  // of a and z
  int n, columns;
  int64_t groups_step;
  int top_pass;   // the first to be undone; the grid's y counts the passes down from it
  int stretch;    // the rows between announcements: a power of two
  int *counters;  // zero: one for tickets, then one for each warp of the grid
} cueig_undo_chase_args;

#endif
