#include "dense/device/flock.h"

enum {
  LARGEST = 2048,  // past this order, one block fills a card
  PADDING = 4,     // a block may grow by one part in so many
};

int64_t cueig_list_large_blocks(const cueig_device_solve *s, int32_t *list) {
  const cueig_spectrum *spectrum = s->spectrum;
  int64_t count = 0;
  for (int32_t b = 0; b < spectrum->block_count; b++) {
    const cueig_block *block = &spectrum->blocks[b];
    if (!cueig_is_small(s, block)) spectrum->pairs[count++] = (cueig_pair){(double)-block->size, b};
  }
  cueig_sort_pairs(spectrum->pairs, count);
  for (int64_t i = 0; i < count; i++) list[i] = spectrum->pairs[i].block;
  return count;
}

// What comes before the engine's own arrays, in the scratch memory.
typedef struct arrays {
  int *sizes;
  double *values;
  cueig_audit_args audit;
  int64_t bytes;
} arrays;

static arrays lay_out(const cueig_device_solve *s, int64_t n, int64_t count, void *base) {
  cueig_problem member = *s->problem;
  member.n = n;
  cueig_arena arena = {base, 0};
  arrays a = {cueig_take(&arena, count, sizeof *a.sizes)};
  a.values = cueig_take(&arena, count * n, sizeof *a.values);
  a.audit = cueig_audit_take(&arena, &member, s->working, count);
  a.bytes = arena.used;
  return a;
}

int64_t cueig_flock_count(const cueig_device_solve *s, const int32_t *list, int64_t length) {
  const cueig_engine *engine = s->attempt.engine;
  const cueig_block *blocks = s->spectrum->blocks;
  const int64_t n = blocks[*list].size;
  if (length == 1 || !engine->flock_bytes || s->attempt.number > 0 || n > LARGEST) return 1;
  int64_t count = 1;
  while (count < length && PADDING * n <= (PADDING + 1) * blocks[list[count]].size) count++;

  const bool vectors = !s->problem->options.values_only;
  const int64_t room = engine->bytes(s->gpu, s->working, s->problem->n, vectors);
  while (count > 1 &&
         lay_out(s, n, count, NULL).bytes + engine->flock_bytes(s->working, n, count, vectors) >
             room)
    count = cueig_ceil_div(count, 2);
  return count;
}

void cueig_flock_solve(cueig_device_solve *s, cueig_task task, const int32_t *blocks) {
  cueig_gpu *gpu = s->gpu;
  const int64_t n = task.a.rows, count = task.a.count;
  arrays a = lay_out(s, n, count, s->scratch);
  // The host's spans are free, and have room for two doubles in each row of the matrix.
  const cueig_flock flock = {blocks, a.sizes, (double *)s->host_spans};
  int *sizes = (int *)(flock.values + count * n);
  for (int64_t m = 0; m < count; m++) sizes[m] = (int)s->spectrum->blocks[blocks[m]].size;
  cueig_gpu_copy(gpu, a.sizes, sizes, count * (int64_t)sizeof *sizes);
  task.flock = &flock;
  task.scratch = (char *)s->scratch + a.bytes;
  task.scratch_bytes -= a.bytes;

  a.audit.sizes = a.sizes;
  a.audit.values = a.values;
  a.audit.tolerances = s->audit.tolerances;
  a.audit.failed = s->audit.failed;
  cueig_audit_matrix(gpu, &a.audit, task.a);
  if (!gpu->status) gpu->status = s->attempt.engine->solve(&task);
  if (gpu->status) return;
  const cueig_block solved = cueig_flock_narrow(&task);
  cueig_gpu_copy(gpu, a.values, flock.values, count * n * (int64_t)sizeof *a.values);
  cueig_audit_result(gpu, &a.audit, task.a, solved.first, solved.count);
}
