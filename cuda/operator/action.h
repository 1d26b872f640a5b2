// The one interface to an operator: apply it to vectors, assemble a block, bound its norm.
//
// None takes memory by the order. The work runs where the algebra does and shares its status, so
// terms, views and states must be there too.
#ifndef CUEIG_OPERATOR_ACTION_H
#define CUEIG_OPERATOR_ACTION_H

#include "algebra/algebra.h"
#include "gpu/memory.h"
#include "kernels/operator/terms.h"

// Returns a host's array where the work runs. For a GPU it is copied into the arena, unless that
// only counts.
void *cueig_send_array(cueig_gpu *gpu, cueig_arena *arena, const void *array, int64_t count,
                       size_t each);

// Returns the host's terms where the algebra runs. On the GPU they are copied into the arena,
// unless that only counts.
cueig_terms cueig_terms_send(const cueig_algebra *algebra, cueig_arena *arena,
                             const cueig_terms *h);

// y = H x, for distinct matrices of n rows in any types. A real y drops the imaginary part.
// `cost` is the host's cueig_terms_cost, here and below.
void cueig_terms_apply(const cueig_algebra *algebra, const cueig_terms *h, double cost,
                       cueig_view y, cueig_view x);

// block = H[states, states], in double precision and with no gaps. The states ascend; NULL stands
// for all.
void cueig_terms_assemble(const cueig_algebra *algebra, const cueig_terms *h, double cost,
                          const int32_t *states, cueig_view block);

// An upper bound on the 2-norm, for terms on the host with no weights.
cueig_status cueig_terms_bound(const cueig_terms *h, double *bound, cueig_error *error);

// The entries that a walk along a row meets on average, for terms on the host.
double cueig_terms_cost(const cueig_terms *h);

// to = 2^-exponent (from + from')/2, in any types. They may be the same.
void cueig_symmetrize(const cueig_algebra *algebra, cueig_view to, cueig_view from, int exponent);

// to = from diag(weights), in any types. NULL weights stand for ones.
void cueig_convert(const cueig_algebra *algebra, cueig_view to, cueig_view from,
                   const cueig_number *weights);

// d = the real part of the diagonal, in both parts of a complex d, for terms with no weights whose
// factors are all diagonal.
void cueig_terms_diagonal(const cueig_algebra *algebra, const cueig_terms *h, cueig_view d);

// y += scale H x, for distinct columns.
void cueig_terms_accumulate(const cueig_algebra *algebra, const cueig_terms *h, double cost,
                            cueig_view y, double scale, cueig_view x);

// These two take real matrices of either precision. With a `keep` of 0, `to` is not read.

// to = keep to + scale from
void cueig_blend(const cueig_algebra *algebra, cueig_view to, double keep, double scale,
                 cueig_view from);

// to = keep to + scale noise, which is uniform in [-1, 1). Column j has the seed `seed` + j.
void cueig_stir(const cueig_algebra *algebra, cueig_view to, double keep, double scale,
                unsigned seed);

#endif
