// A batch on several devices: each takes a share of consecutive members, on a thread of its own.
#ifndef CUEIG_SPREAD_H
#define CUEIG_SPREAD_H

#include "batch.h"

// Gives the solver a peer on each listed device after the first, keeping those that it has.
cueig_status cueig_spread_open(cueig_solver *solver, const cueig_options *options,
                               cueig_error *error);

// Solves share `index` by the solver's route, and reports progress from 0 to 1.
typedef cueig_status (*cueig_share_method)(void *context, int index, cueig_solver *solver,
                                           const cueig_batch *share, cueig_error *error);

// Follows cueig_route_batch, whose choice binds every device. Share 0 is the solver's own, and is
// the whole batch if there is no list. `singly` says that `method` takes a member at a time.
cueig_status cueig_spread(cueig_solver *solver, const cueig_batch *batch, bool singly,
                          cueig_share_method method, void *context, cueig_error *error);

#endif
