// The tuned forms of an operator's terms off the diagonal, and the arguments of their kernels. Host
// and device code both include this file.
//
// Flips and bands are real. A complex vector counts as a real one of twice the length, on which i
// acts as one more site, of order 2, to the right of all the others.
#ifndef CUEIG_KERNELS_OPERATOR_PRODUCT_H
#define CUEIG_KERNELS_OPERATOR_PRODUCT_H

#include <stdint.h>

enum {
  // A tile of 32 KiB, of which a thread keeps 64 bytes in registers. Two blocks then have enough
  // loads in flight to fill the bus of an H100's second-level cache, which is what bounds the
  // speed.
  CUEIG_FLIP_THREADS = 512,
  CUEIG_FLIP_PACKETS = 4,  // for each thread
  CUEIG_PACKET_BYTES = 16,
  CUEIG_FLIP_TILE_BYTES = CUEIG_FLIP_THREADS * CUEIG_FLIP_PACKETS * CUEIG_PACKET_BYTES,

  CUEIG_BAND_THREADS = 256,

  CUEIG_ROW_THREADS = 256,
  CUEIG_PARCEL_ENTRIES = 8 * CUEIG_ROW_THREADS,
};

// y = scale (H - shift) x + keep y + feed r, in one precision. With a factor of 0, y or r is not
// read.
typedef struct cueig_recurrence {
  void *y;
  const void *x, *r;
  double scale, shift, keep, feed;
} cueig_recurrence;

// Row i of a Pauli string has the weight, negated if i & signs has an odd number of bits.
typedef struct cueig_string {
  double weight;
  float single;  // the same, since some cards are slow to round it
  uint32_t signs;
} cueig_string;

// The strings that take row i from column i ^ mask.
typedef struct __attribute__((aligned(16))) cueig_flip {  // so that one load fetches it
  uint32_t mask;
  uint32_t signs;  // all that any of them has
  int32_t first, count;
} cueig_flip;

// One diagonal of a Kronecker product. Row i = a * period + b has the weight high[a] * low[b], in
// column i + offset.
typedef struct cueig_band {
  int64_t offset;
  int64_t high, low;  // where each starts in the tables. A negative `low` stands for ones
  int64_t from, to;   // low[b] is 0 outside this range
} cueig_band;

// Some compressed rows: one of any length, or else no more than a block has threads, with up to
// CUEIG_PARCEL_ENTRIES in all.
typedef struct __attribute__((aligned(16))) cueig_parcel {
  int64_t row, rows;
  int64_t entry, entries;
} cueig_parcel;

typedef struct cueig_product_args {
  cueig_recurrence step;
  int64_t length;        // up to 2^32
  const void *diagonal;  // compressed rows may have none

  const cueig_flip *flips;  // by ascending mask
  const cueig_string *strings;
  int64_t flip_count;

  const cueig_band *bands;
  const void *tables;
  int64_t band_count, period;

  const cueig_parcel *parcels;  // those with long rows first, so that they do not end last
  const uint16_t *ends;         // of each row within its parcel, up to CUEIG_PARCEL_ENTRIES
  const uint32_t *cols;
  const void *entries;  // complex if the vectors are
} cueig_product_args;

#endif
