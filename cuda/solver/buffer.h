// What a buffer holds.
#ifndef CUEIG_SOLVER_BUFFER_H
#define CUEIG_SOLVER_BUFFER_H

#include "base/options.h"
#include "base/view.h"

enum { CUEIG_HOST = -1 };

struct cueig_buffer {
  const cueig_scalar *scalar;
  int64_t length;
  int device;  // or CUEIG_HOST
  void *data;
  bool is_borrowed;
};

// Whether they share memory, as borrowed ones can. Either may be NULL.
bool cueig_buffers_overlap(const cueig_buffer *a, const cueig_buffer *b);

// Checks the arguments of a call on whole arrays, and reads its options.
cueig_status cueig_array_begin(cueig_options *options, cueig_call call, cueig_type type,
                               int64_t length, const cueig_options *callers, cueig_error *error);

#endif
