// Arguments of the kernels that all folders use. Host and device code both include this file.
#ifndef CUEIG_KERNELS_COMMON_ARGS_H
#define CUEIG_KERNELS_COMMON_ARGS_H

#include <stdint.h>

enum {
  CUEIG_ADD_THREADS = 256,
  CUEIG_ADD_BYTES = 16,  // for each thread
  CUEIG_HAND_OVER_THREADS = 256,
  CUEIG_SPLIT_THREADS = 128,
  CUEIG_SPLIT_COLUMNS = 8,  // for each thread
};

typedef struct cueig_add_args {
  void *dst;
  const void *a, *b;
  int64_t length;
} cueig_add_args;

typedef struct cueig_hand_over_args {
  uint32_t *to;
  const uint32_t *from;
  int words;
} cueig_hand_over_args;

// The real matrix that stands for a complex one, column by column.
typedef enum cueig_split_form {
  CUEIG_SPLIT_PLAIN,   // x as it is stored
  CUEIG_SPLIT_TURNED,  // that, and then i x
  CUEIG_SPLIT_PLANAR,  // the real parts of conj(x), and then its imaginary parts
} cueig_split_form;

typedef struct cueig_split_args {
  const void *from;
  int64_t from_ld;  // in reals
  cueig_split_form form;
  int rows, cols;  // of the real matrix
  float scale;
  void *to;
  int64_t to_ld, to_step;  // from one column, and one copy, to the next
  int padded_rows;
  int low_copy;  // which of the three has the low parts
} cueig_split_args;

#endif
