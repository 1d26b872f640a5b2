// What the programs for developers work on.
#ifndef RIG_INPUT_H
#define RIG_INPUT_H

#include "base/scalar.h"

// TYPE:N[xMEMBERS][:PAIRS], as in float64:10240 or float32:512x64:10.
typedef struct rig_case {
  const cueig_scalar *scalar;
  int64_t n, pairs, members;
} rig_case;

bool rig_case_read(rig_case *c, const char *text);

// A fixed number in [-1, 1) that looks random, for each index.
double rig_noise(int64_t index);

// Fills `count` elements with it.
void rig_fill(const cueig_scalar *scalar, void *data, int64_t count);

#endif
