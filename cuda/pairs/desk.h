// What the calls on eigenpairs share: their checks, the place where they work, and the way of
// arrays between it and the caller. As in the algebra, the first failure sticks.
#ifndef CUEIG_PAIRS_DESK_H
#define CUEIG_PAIRS_DESK_H

#include "base/element.h"
#include "operator/action.h"
#include "solver/solver.h"

typedef struct cueig_desk {
  cueig_solver *solver, *temporary;
  cueig_pairs pairs;
  const cueig_scalar *scalar;  // of the vectors
  cueig_meter meter;
  int64_t limit;

  cueig_algebra algebra;
  cueig_arena there, *here;  // where the algebra runs, and on the host: on the CPU, the same
  cueig_arena host;
  cueig_status status;
  cueig_error error;
} cueig_desk;

// What a call needs of its pairs, besides vectors.
enum { CUEIG_NEEDS_ONE = 1, CUEIG_NEEDS_ORTHONORMAL = 2 };

// Reads the caller's struct, and checks it.
cueig_status cueig_pairs_read(cueig_pairs *pairs, const cueig_pairs *callers, unsigned needs,
                              cueig_error *error);

// No squared overlap of unit vectors is more than this, whatever their rounding.
#define CUEIG_MOST_WEIGHT 2.0

// Refuses a pair that no solve can have left. `member` is -1 where there is only one.
cueig_status cueig_refuse_vector(int64_t member, int64_t level, cueig_error *error);

// A call is begin; if that succeeds, its own checks, open, and its work; and in any case end.
cueig_status cueig_desk_begin(cueig_desk *desk, cueig_solver *solver, const cueig_pairs *pairs,
                              unsigned needs, const cueig_options *options);

// Takes a call's arrays from the desk's arenas, for panels of so many columns.
typedef void cueig_lay_out(void *call, int64_t width);

// Plans for so many multiplications on so many elements moved, and reserves memory. Returns the
// width of a panel, from 1 to `columns`, which is positive; or 0 after a failure.
int64_t cueig_desk_open(cueig_desk *desk, double multiplications, double moved, int64_t columns,
                        cueig_lay_out *lay_out, void *call);

// Reports progress. True if nothing has failed.
bool cueig_desk_goes_on(cueig_desk *desk, int64_t done, int64_t total);

// `status` is that of the call's own checks.
cueig_status cueig_desk_end(cueig_desk *desk, cueig_status status, cueig_error *error);

// The caller's vectors from this column on, counting through all the members.
static inline void *cueig_desk_vectors(const cueig_desk *desk, int64_t column) {
  return (char *)desk->pairs.vectors + column * desk->pairs.n * desk->scalar->bytes;
}

// The way between a caller's array and one to work on. On the CPU, in one type, they are the same.
typedef struct cueig_port {
  const cueig_scalar *outer, *inner;
  bool is_direct;
  void *staged, *work;  // in the outer and the inner type
} cueig_port;

cueig_port cueig_port_take(cueig_desk *desk, const cueig_scalar *outer, const cueig_scalar *inner,
                           int64_t elements);

// The matrix to work on, in place of the caller's.
cueig_view cueig_port_view(const cueig_port *port, const void *callers, int64_t rows, int64_t cols);

// The same, filled from the caller's.
cueig_view cueig_port_in(cueig_desk *desk, const cueig_port *port, const void *callers,
                         int64_t rows, int64_t cols);

// Gives the caller what is in the port's view.
void cueig_port_out(cueig_desk *desk, const cueig_port *port, void *callers, cueig_view view);

#endif
