// What a buffer holds.
#ifndef CUEIG_BUFFER_H
#define CUEIG_BUFFER_H

#include "scalar.h"

enum { CUEIG_HOST = -1 };

struct cueig_buffer {
  const cueig_scalar *scalar;
  int64_t length;
  int device;  // or CUEIG_HOST
  void *data;
};

#endif
