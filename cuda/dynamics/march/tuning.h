// Every constant that trades time or memory in a trajectory. None affects how accurate it is.
#ifndef CUEIG_DYNAMICS_MARCH_TUNING_H
#define CUEIG_DYNAMICS_MARCH_TUNING_H

// ---- Sizes ----

enum {
  // The entries in a table, or in a list on the way to one: 14 bytes each, and 64 meanwhile.
  TABLE_ENTRIES = 1 << 22,
  // Up to so many entries the operators' spectra are bounded row by row, in a fraction of a second.
  SURVEYED_ENTRIES = 1 << 24,
  // The longest real vector whose exponentials are ever formed.
  EXPONENTIAL_LENGTH = 1024,
  // An operator with more than 1/FULL_SHARE of its entries is multiplied as a matrix.
  FULL_SHARE = 8,
  // From this length a closed system's products may be tuned ones, which take a vector at a time.
  TUNED_LENGTH = 4096,
  // From this length a gradient takes short steps, since it keeps two vectors for each term of one.
  SHORT_STEP_LENGTH = 1 << 20,

  // What a call takes beyond the least that it needs, for longer windows and more lanes.
  AMPLE_BYTES_ON_CPU = 64 << 20,
  AMPLE_BYTES_ON_GPU = 256 << 20,
  LANES_ON_CPU = 64,
  LANES_ON_GPU = 2048,
  // Lanes give way until a window has so many steps, which hides its launches and transfers.
  DECENT_WINDOW = 32,
  LONGEST_WINDOW = 1 << 15,

  // Observations come by sample and leave by lane, so many samples at a time, in the host's cache.
  TRANSPOSED_SAMPLES = 16,

  // The entries or slices that the preparations pass between two chances to cancel.
  HEARING_PERIOD = 1 << 16,

  // A grid's blocks are no smaller: each adds to the time of a barrier.
  SMALLEST_GRID_BLOCK = 128,
};

// ---- Times, in nanoseconds ----
// They are estimates, which choose the stepper and the length of a stage.

// Between two reports. It leaves an estimate room to be three times too low.
#define STAGE_NS 30e6

typedef struct cueig_rates {
  double call;          // to start a pass over arrays, or a product
  double element;       // of such a pass
  double walked;        // an entry met on a walk along a row of Kronecker terms, for one vector
  double multiply;      // a real multiply-add, in a large product
  double vector_entry;  // a complex entry of a matrix that multiplies few vectors
  double walk_wait;     // what a walked entry adds however few the rows, in dependent loads
} cueig_rates;

#define RATES_ON_CPU \
  { 60, 2, 10, 0.12, 2, 0 }
#define RATES_ON_GPU \
  { 4000, 0.01, 0.02, 1e-4, 0.008, 300 }

// How much longer all takes on a card whose float64 is more than so many times slower than float32.
#define FAST_CARD_SLOWDOWN 4
#define SLOW_CARD 10.0

// A table on the CPU. The cores are nominal, so that their number changes no bit.
#define CPU_ENTRY_NS 0.8
#define CPU_ROW_NS 3.0
#define NOMINAL_CORES 4

// A term of a table on the GPU. A block waits for its barrier, its chain of multiply-adds and its
// shuffles, unless shared memory is the limit; a grid waits for its barrier, at which the
// blocks arrive one by one.
#define BLOCK_BARRIER_NS 70.0
#define BLOCK_WIDTH_NS 4.0
#define BLOCK_SHUFFLE_NS 25.0
#define BLOCK_SLOT_NS 0.045
#define GRID_BARRIER_NS 1700.0
#define GRID_BLOCK_NS 5.0

#endif
