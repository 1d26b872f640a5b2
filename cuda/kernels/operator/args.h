// Arguments of the kernels that sum operators. Host and device code both include this file.
#ifndef CUEIG_KERNELS_OPERATOR_ARGS_H
#define CUEIG_KERNELS_OPERATOR_ARGS_H

#include <stdint.h>

enum {
  CUEIG_ASSEMBLE_THREADS = 256,
  CUEIG_ASSEMBLE_MEMBERS = 4,  // for each thread, which reads the operators once for all of them
};

// `count` Hermitian matrices of order n, whole and column-major, in double precision.
typedef struct cueig_operators {
  const double *data;
  int64_t n, count;
  int is_complex;
} cueig_operators;

// Writes `members` matrices that follow one another.
typedef struct cueig_assemble_args {
  cueig_operators operators;
  const double *rows;
  int64_t pitch, members;  // member m's coefficients start at rows[m * pitch]
  void *matrices;
  int turned;  // store -i H

  // Unless NULL, only these rows and columns are taken.
  const int *indices;
  int64_t index_count;
} cueig_assemble_args;

// Which parts of an entry are not zero, in some operator.
enum { CUEIG_HAS_REAL = 1, CUEIG_HAS_IMAGINARY = 2 };

typedef struct cueig_outline_args {
  cueig_operators operators;
  unsigned char *outline;  // n x n
} cueig_outline_args;

#endif
