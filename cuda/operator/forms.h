// The parts of product.c: making each tuned form, and running it on the CPU.
#ifndef CUEIG_OPERATOR_FORMS_H
#define CUEIG_OPERATOR_FORMS_H

#include "operator/product.h"

// The CPU takes flips this many bytes at a time, in eight of its sixteen vector registers.
enum { CUEIG_FLIP_CHUNK_BYTES = 256 };

// Makes flips of the Hermitian part of all the terms, and says so, or leaves `tuned` as it is. If
// they turn out to be real, so does it.
cueig_status cueig_make_flips(cueig_tuned *tuned, const cueig_terms *h, bool *is_made,
                              cueig_error *error);

// Makes bands of the terms that suit, and appends the others to `tuned->sorted`, which has room.
cueig_status cueig_make_bands(cueig_tuned *tuned, const cueig_terms *h, cueig_error *error);

// Makes compressed rows of those appended terms that suit, and drops them from `tuned->sorted`.
cueig_status cueig_make_rows(cueig_tuned *tuned, const cueig_terms *h, cueig_error *error);

void cueig_product_on_cpu(const cueig_product_args *args, bool is_single, int workers);

#endif
