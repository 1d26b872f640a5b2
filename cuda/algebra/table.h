// What each device fills in. It is given only work that has been checked, and that is not empty.
#ifndef CUEIG_ALGEBRA_TABLE_H
#define CUEIG_ALGEBRA_TABLE_H

#include "algebra/algebra.h"

// c = alpha a b + beta c, where every size fits in 32 bits.
typedef struct cueig_product {
  cueig_view c, a, b;
  double alpha, beta;
} cueig_product;

struct cueig_visit;

typedef struct cueig_operations {
  void (*multiply)(const cueig_algebra *algebra, const cueig_product *product);
  void (*copy)(const cueig_algebra *algebra, cueig_view to, cueig_view from);  // of one member
  void (*add)(const cueig_algebra *algebra, const cueig_scalar *scalar, void *sum, const void *a,
              const void *b, int64_t length);
  void (*upload)(const cueig_algebra *algebra, void *to, const void *from, int64_t bytes);
  void (*download)(const cueig_algebra *algebra, void *to, const void *from, int64_t bytes);
  void (*factor)(const cueig_algebra *algebra, cueig_view a, void *scratch);
  void (*divide)(const cueig_algebra *algebra, cueig_view x, cueig_view l);
  void (*step)(const cueig_algebra *algebra, const struct cueig_visit *visit);
} cueig_operations;

// A real factor as BLAS and cuBLAS take it, in any of the four types.
typedef union cueig_factor {
  float singles[2];
  _Alignas(16) double doubles[2];
} cueig_factor;

static inline cueig_factor cueig_factor_of(const cueig_scalar *scalar, double x) {
  return scalar->is_single ? (cueig_factor){.singles = {(float)x}} : (cueig_factor){.doubles = {x}};
}

// The GPU's product from split factors (halves.c).
bool cueig_suits_halves(const cueig_algebra *algebra, const cueig_product *product);
void cueig_multiply_halves(const cueig_algebra *algebra, const cueig_product *product);

// The CPU's own operations (product.c, sum.c).
void cueig_own_product(const cueig_product *product, int cores);
void cueig_own_sum(const cueig_algebra *algebra, const cueig_scalar *scalar, void *sum,
                   const void *a, const void *b, int64_t length);

// Triangles (triangle.c, device_triangle.c) and steps (step.c).
void cueig_own_factor(const cueig_algebra *algebra, cueig_view a);
void cueig_own_divide(const cueig_algebra *algebra, cueig_view x, cueig_view l);
void cueig_device_factor(const cueig_algebra *algebra, cueig_view a, void *scratch);
void cueig_device_divide(const cueig_algebra *algebra, cueig_view x, cueig_view l);
void cueig_step_on_cpu(const cueig_algebra *algebra, const struct cueig_visit *visit);
void cueig_step_on_gpu(const cueig_algebra *algebra, const struct cueig_visit *visit);

#endif
