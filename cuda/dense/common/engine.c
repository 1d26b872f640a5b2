#include "dense/common/engine.h"

#include <string.h>

cueig_block cueig_flock_narrow(const cueig_task *task) {
  const int64_t n = task->a.rows;
  int64_t first = n, last = 0;
  for (int64_t m = 0; m < task->a.count; m++) {
    cueig_block *block = &task->spectrum->blocks[task->flock->blocks[m]];
    memcpy(task->spectrum->values + block->start, task->flock->values + m * n,
           (size_t)block->size * sizeof(double));
    cueig_spectrum_narrow(task->spectrum, task->problem, block);
    if (block->count == 0) continue;
    first = cueig_min(first, block->first);
    last = cueig_max(last, block->first + block->count);
  }
  return (cueig_block){.first = cueig_min(first, last), .count = cueig_max(last - first, 0)};
}
