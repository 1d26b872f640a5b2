// Writing G out as a sparse matrix, where that is small.
#ifndef CUEIG_DYNAMICS_MARCH_TABLE_H
#define CUEIG_DYNAMICS_MARCH_TABLE_H

#include "dynamics/march/system.h"

// Makes the first `count` of the system's tables, unless it has them, or finds it past tables.
cueig_status cueig_system_tabulate(cueig_system *system, int count, cueig_meter meter,
                                   cueig_error *error);

// The bytes of so many entries.
static inline int64_t cueig_table_bytes(int64_t entries) {
  return entries * (int64_t)(sizeof(int32_t) + sizeof(uint16_t) + sizeof(double));
}

// Its rows lie in one piece: these are its bytes, and its arrays, given where it starts.
static inline int64_t cueig_rows_bytes(int64_t entries, int64_t length) {
  return cueig_table_bytes(entries) + (length + 1) * (int64_t)sizeof(int32_t);
}

static inline cueig_rows cueig_rows_at(double *values, int64_t entries, int64_t length) {
  int32_t *cols = (int32_t *)(values + entries), *starts = cols + entries;
  return (cueig_rows){starts, cols, (uint16_t *)(starts + length + 1), values};
}

#endif
