#include "dense/common/spectrum.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

cueig_status cueig_spectrum_reset(cueig_spectrum *spectrum, int64_t n, double largest,
                                  cueig_error *error) {
  if (n > spectrum->capacity) {
    cueig_spectrum_free(spectrum);
    const size_t each =
        sizeof(cueig_block) + sizeof(cueig_pair) + sizeof(double) + 2 * sizeof(int32_t);
    void *memory = malloc((size_t)n * each);
    if (!memory) return cueig_fail_memory(error, "on the host", n * (int64_t)each, 0);
    spectrum->capacity = n;
    spectrum->blocks = memory;
    spectrum->pairs = (cueig_pair *)(spectrum->blocks + n);
    spectrum->values = (double *)(spectrum->pairs + n);
    spectrum->order = (int32_t *)(spectrum->values + n);
    spectrum->parent = spectrum->order + n;
  }
  spectrum->n = n;
  spectrum->block_count = spectrum->count = 0;
  (void)frexp(largest, &spectrum->exponent);
  memset(spectrum->parent, 0, (size_t)n * sizeof *spectrum->parent);
  return CUEIG_OK;
}

static double work_of(const cueig_block *block) {
  const double size = (double)block->size;
  return size * size * size;
}

void cueig_spectrum_partition(cueig_spectrum *spectrum) {
  // Parents come first, so one pass can replace each by the number of its block.
  int32_t *label = spectrum->parent;
  int32_t count = 0;
  for (int32_t i = 0; i < spectrum->n; i++) {
    if (label[i] == i) {
      spectrum->blocks[count] = (cueig_block){0};
      label[i] = count++;
    } else {
      label[i] = label[label[i]];
    }
    spectrum->blocks[label[i]].size++;
  }
  spectrum->block_count = count;
  spectrum->work = work_of(spectrum->blocks);
  for (int32_t b = 1; b < count; b++) {
    spectrum->work += work_of(&spectrum->blocks[b]);
    spectrum->blocks[b].start = spectrum->blocks[b - 1].start + spectrum->blocks[b - 1].size;
  }
  for (int32_t i = 0; i < spectrum->n; i++) {
    cueig_block *block = &spectrum->blocks[label[i]];
    spectrum->order[block->start + block->count++] = i;
  }
}

double cueig_spectrum_share(const cueig_spectrum *spectrum, const cueig_block *block) {
  return work_of(block) / spectrum->work;
}

static double unscaled(const cueig_spectrum *spectrum, int64_t i) {
  return ldexp(spectrum->values[i], spectrum->exponent) + 0.0;  // adding 0 turns -0 into 0
}

static int64_t count_below(const cueig_spectrum *spectrum, const cueig_block *block, double bound) {
  if (bound == INFINITY) return block->size;  // so that an overflow is reported, not left out
  int64_t count = 0;
  while (count < block->size && unscaled(spectrum, block->start + count) < bound) count++;
  return count;
}

void cueig_spectrum_narrow(const cueig_spectrum *spectrum, const cueig_problem *problem,
                           cueig_block *block) {
  const cueig_options *options = &problem->options;
  int64_t last;
  if (options->range == CUEIG_RANGE_INTERVAL) {
    block->first = count_below(spectrum, block, options->lower);
    last = count_below(spectrum, block, options->upper);
  } else {
    // Between none and all of the other blocks' eigenvalues lie below any one of this block's.
    block->first = cueig_max(0, options->first - (spectrum->n - block->size));
    last = cueig_min(options->last, block->size);
  }
  block->count = options->first == options->last ? 0 : last - block->first;
}

static int compare_pairs(const void *left, const void *right) {
  const cueig_pair *a = left, *b = right;
  if (a->value != b->value) return a->value < b->value ? -1 : 1;
  return a->block != b->block ? a->block - b->block : a->index - b->index;
}

void cueig_sort_pairs(cueig_pair *pairs, int64_t count) {
  qsort(pairs, (size_t)count, sizeof *pairs, compare_pairs);
}

cueig_status cueig_spectrum_select(cueig_spectrum *spectrum, const cueig_problem *problem,
                                   cueig_error *error) {
  const cueig_options *options = &problem->options;
  cueig_pair *pairs = spectrum->pairs;
  int64_t first = options->first, last = options->last;
  if (options->range == CUEIG_RANGE_INTERVAL) last = 0;
  for (int32_t b = 0; b < spectrum->block_count; b++) {
    const cueig_block *block = &spectrum->blocks[b];
    for (int32_t i = 0; i < block->size; i++) {
      if (!isfinite(spectrum->values[block->start + i])) {
        return cueig_fail(error, CUEIG_ERROR_NO_CONVERGENCE, "the solver broke down");
      }
      pairs[block->start + i] = (cueig_pair){unscaled(spectrum, block->start + i), b, i};
    }
    if (options->range == CUEIG_RANGE_INTERVAL) {
      first += block->first;
      last += block->first + block->count;
    }
  }
  if (spectrum->block_count > 1) cueig_sort_pairs(pairs, spectrum->n);
  for (int64_t i = first; i < last; i++) {
    if (!isfinite(pairs[i].value)) return cueig_refuse_overflow(i, error);
  }
  spectrum->count = last - first;
  memmove(pairs, pairs + first, (size_t)spectrum->count * sizeof *pairs);
  return CUEIG_OK;
}

void cueig_spectrum_free(cueig_spectrum *spectrum) {
  free(spectrum->blocks);
  *spectrum = (cueig_spectrum){0};
}
