// Dealing a table to the threads of a kernel in kernels/dynamics/march.cu.
#ifndef CUEIG_DYNAMICS_MARCH_DEAL_H
#define CUEIG_DYNAMICS_MARCH_DEAL_H

#include "dynamics/march/system.h"

// One of the kernels, and how the rows are split for it.
typedef struct cueig_hand {
  const char *kernel;
  int width, most_threads;
  bool is_grid;
  int split;
} cueig_hand;

// The threads that a deal serves: enough for whole blocks of any size.
int64_t cueig_dealt_threads(const cueig_system *system, const cueig_hand *hand);

// Makes table->deal, unless it was last made for this hand.
cueig_status cueig_table_deal(cueig_table *table, const cueig_system *system,
                              const cueig_hand *hand, cueig_error *error);

#endif
