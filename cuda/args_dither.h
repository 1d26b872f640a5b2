// Arguments of the kernel that readies one matrix for cuSOLVER. Host and device code both include
// this file.
#ifndef CUEIG_ARGS_DITHER_H
#define CUEIG_ARGS_DITHER_H

#include <stdint.h>

enum { CUEIG_DITHER_THREADS = 256 };

typedef struct cueig_dither_args {
  void *a;
  int64_t ld;
  int n;
} cueig_dither_args;

#endif
