// An engine diagonalises one block of a matrix. All that comes before and after is done for it.
#ifndef CUEIG_DENSE_COMMON_ENGINE_H
#define CUEIG_DENSE_COMMON_ENGINE_H

#include "base/machine.h"
#include "base/meter.h"
#include "base/view.h"
#include "dense/common/spectrum.h"

struct cueig_gpu;
struct cueig_host_solve;

// Blocks of like size, each padded with zeros to the order of the first.
typedef struct cueig_flock {
  const int32_t *blocks;  // their numbers
  const int *sizes;       // on the device
  double *values;         // on the host: room for as many as each has when padded
} cueig_flock;

typedef struct cueig_task {
  const cueig_problem *problem;
  cueig_spectrum *spectrum;
  cueig_block *block;

  // Where the vectors are due, in the type to work in. On the CPU its data is NULL if none are.
  // On the GPU it holds the block: scaled, exactly Hermitian, with both triangles, a stride that is
  // a multiple of 32, and zeros in the rows past its size.
  cueig_view a;
  void *scratch;
  int64_t scratch_bytes;
  cueig_meter meter;
  cueig_error *error;

  unsigned salt;  // for whatever looks random in it: another with each attempt

  struct cueig_host_solve *host;  // on the CPU: whence the engine gathers the block, of order >= 2
  struct cueig_gpu *gpu;          // on the GPU: entered
  int64_t bandwidth;
  const cueig_flock *flock;  // if `a` has several members; then `block` is the first
} cueig_task;

typedef struct cueig_engine {
  const char *name;  // as in "by the built-in solver"
  cueig_algorithm algorithm;
  cueig_backend backend;
  bool widens;  // it works in double precision, whatever the input

  // Whether it can serve the problem on such a machine. If not, `why` gets a lasting string.
  bool (*fits)(const cueig_machine *machine, const cueig_problem *problem, const char **why);

  // The scratch memory that serves every block of up to order n. What cuSOLVER wants for itself
  // is known only to cuSOLVER, and counts only if there is an entered `gpu` to ask.
  int64_t (*bytes)(struct cueig_gpu *gpu, const cueig_scalar *working, int64_t n, bool vectors);

  // Stores all the block's eigenvalues in the spectrum and narrows it. Unless only values are
  // wanted, leaves vector j of the narrowed range in column j of `a`.
  cueig_status (*solve)(const cueig_task *task);

  // The scratch memory for a flock, all of whose vectors are left for the widest of their ranges.
  // NULL if the engine takes none.
  int64_t (*flock_bytes)(const cueig_scalar *working, int64_t n, int64_t count, bool vectors);

  // The scratch memory with which it is quickest, if that can be more than it needs.
  int64_t (*ample_bytes)(const cueig_scalar *working, const cueig_problem *problem);
} cueig_engine;

// Gives each block of a flock its values, and narrows it. Returns the range that covers them all.
cueig_block cueig_flock_narrow(const cueig_task *task);

// The type in which an engine works on a matrix of this type, unless that turns out to be real.
static inline const cueig_scalar *cueig_working_type(const cueig_engine *engine,
                                                     const cueig_scalar *scalar) {
  return engine->widens ? cueig_widened(scalar) : scalar;
}

#endif
