// What an operator holds: a sum of Kronecker products, on the host.
#ifndef CUEIG_OPERATOR_OPERATOR_H
#define CUEIG_OPERATOR_OPERATOR_H

#include "base/failure.h"
#include "base/scalar.h"
#include "kernels/operator/terms.h"

// An array that grows.
typedef struct cueig_list {
  void *items;
  int64_t count, capacity;
} cueig_list;

// Makes room for so many more, so that a change can be made whole or not at all.
cueig_status cueig_list_extend(cueig_list *list, int64_t more, size_t each, cueig_error *error);

#define CUEIG_APPEND(list, type, ...) (((type *)(list).items)[(list).count++] = (__VA_ARGS__))

struct cueig_operator {
  int64_t n, parts;
  cueig_list terms, places, factors;
  cueig_list allocations;  // of the factors' arrays
};

// Good until the operator is changed.
cueig_terms cueig_operator_terms(const cueig_operator *op);

// The largest that one of a term's entries can be, to within a small factor.
double cueig_term_size(const cueig_terms *h, const cueig_kron_term *term);

// Whether every term is real as it stands. A sum of complex ones may be real too.
bool cueig_terms_are_real(const cueig_terms *h);

// Copies another operator of the same order into `sum`, as its next part.
cueig_status cueig_operator_add_part(cueig_operator *sum, const cueig_operator *part,
                                     cueig_error *error);

// Makes (H + H')/2 of terms with no weights, as a new operator with twice as many. The caller
// destroys it, even after a failure.
cueig_status cueig_hermitian_part(cueig_operator **part, const cueig_terms *h, cueig_error *error);

// cueig_operator_add_dense for a binding, whose finite matrix outlasts the operator and is not
// copied. `largest` is its largest real or imaginary part.
cueig_status cueig_operator_borrow_dense(cueig_operator *op, const double *a, bool is_complex,
                                         int64_t order, double largest, int64_t *factor,
                                         cueig_error *error);

// Refuses an operator that is not Hermitian, or that is complex if the scalar is real, and names an
// entry. Its time goes by the terms, not by the order.
cueig_status cueig_operator_check(const cueig_operator *op, const cueig_scalar *scalar,
                                  cueig_error *error);

#endif
