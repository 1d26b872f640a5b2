// Blocks of like size, which an engine solves at once, as it would a batch.
#ifndef CUEIG_DENSE_DEVICE_FLOCK_H
#define CUEIG_DENSE_DEVICE_FLOCK_H

#include "dense/device/steps.h"

// Lists the numbers of the blocks that are not small, largest first. Returns how many.
int64_t cueig_list_large_blocks(const cueig_device_solve *s, int32_t *list);

// How many from the start of such a list go together: at least one. Padded to the order of the
// first, they take no more storage than their columns of the whole matrix would.
int64_t cueig_flock_count(const cueig_device_solve *s, const int32_t *list, int64_t length);

// Solves the members of the task's matrix, and queues their check.
void cueig_flock_solve(cueig_device_solve *s, cueig_task task, const int32_t *blocks);

#endif
