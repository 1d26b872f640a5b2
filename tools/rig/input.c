#include "rig/input.h"

#include <stdlib.h>
#include <string.h>

#include "base/element.h"
#include "base/platform.h"

bool rig_case_read(rig_case *c, const char *text) {
  for (cueig_type type = CUEIG_FLOAT32; type <= CUEIG_COMPLEX128; type++) {
    c->scalar = cueig_scalar_of(type);
    const size_t length = strlen(c->scalar->name);
    if (strncmp(text, c->scalar->name, length) != 0 || text[length] != ':') continue;
    char *rest;
    c->n = c->pairs = strtoll(text + length + 1, &rest, 10);
    c->members = *rest == 'x' ? strtoll(rest + 1, &rest, 10) : 1;
    if (*rest == ':') c->pairs = strtoll(rest + 1, &rest, 10);
    return !*rest && c->members > 0 && c->n > 0 && c->n <= INT32_MAX / 16;
  }
  return false;
}

double rig_noise(int64_t index) {
  uint64_t z = (uint64_t)(index + 1) * 0x9E3779B97F4A7C15U;  // SplitMix64
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
  z = (z ^ z >> 27) * 0x94D049BB133111EBU;
  return (double)((z ^ z >> 31) >> 11) * 0x1p-52 - 1;
}

typedef struct array {
  const cueig_scalar *real;
  void *data;
  int64_t count;
} array;

static void fill_share(void *context, int worker) {
  const array *a = context;
  const int64_t workers = cueig_cores(), end = a->count * (worker + 1) / workers;
  for (int64_t i = a->count * worker / workers; i < end; i++) {
    cueig_store(a->real, a->data, i, (cueig_complex){rig_noise(i)});
  }
}

void rig_fill(const cueig_scalar *scalar, void *data, int64_t count) {
  array a = {cueig_scalar_with(false, scalar->is_single), data,
             count * (scalar->is_complex ? 2 : 1)};
  cueig_parallel(cueig_cores(), fill_share, &a);
}
