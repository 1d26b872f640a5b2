// A description of the machine. It is plain data, so a test can describe one that it does not have.
#ifndef CUEIG_BASE_MACHINE_H
#define CUEIG_BASE_MACHINE_H

#include <stdint.h>

// A device's fixed attributes.
typedef struct cueig_card {
  int ordinal;
  char name[128];
  int major, minor, multiprocessors;
  int double_slowdown;  // single-precision rate over double: 2 on an H100, 64 on a GeForce
  int cooperative;      // whether it can promise that a grid's blocks run at the same time
  int shared_bytes;     // the most that a block can have
  int64_t memory_bytes;
  int integrated;        // whether that memory is the host's
  int cusolver_version;  // 1000 major + 100 minor + patch: 11703 in CUDA 12.8, 12004 in 13.0
  int driver_version;    // the CUDA that its driver serves, as in 13000
  int is_pretended;      // it is described as a GeForce, because CUEIG_PRETEND_CARD says so
} cueig_card;

// What was found when it was looked for.
typedef struct cueig_machine {
  const cueig_card *card;
  const char *no_card;    // why there is none
  const char *no_lapack;  // why there is none, or NULL if there is one
} cueig_machine;

#endif
