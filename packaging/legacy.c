// Two functions for callers of the hand-made DLLs that cueig replaces. Only the shared library has
// them: in the archive, these names would clash with those of users' programs.
//
// Each returns 0, or a cueig_status negated.
#include <math.h>
#include <stdlib.h>

#include "../cuda/cueig.h"

// Reads the lower triangle of a column-major matrix. The eigenvalues ascend. `eigenvectors` may be
// `matrix`, or NULL for values only.
int computeEigen(float *matrix, float *eigenvalues, float *eigenvectors, int n) {
  if (n < 0 || (n > 0 && !eigenvalues)) return -CUEIG_ERROR_SHAPE;
  double *values = malloc(((size_t)n + 1) * sizeof *values);
  if (!values) return -CUEIG_ERROR_OUT_OF_MEMORY;
  const cueig_options options = {sizeof options, .triangle = CUEIG_TRIANGLE_LOWER};
  cueig_status status =
      cueig_eigen(NULL, CUEIG_FLOAT32, matrix, n, &options, values, eigenvectors, NULL, NULL, NULL);
  for (int k = 0; k < n && status == CUEIG_OK; k++) {
    eigenvalues[k] = (float)values[k];
    if (isinf(eigenvalues[k])) status = CUEIG_ERROR_NOT_FINITE;
  }
  free(values);
  return -(int)status;
}

// c = a + b.
int vectorAdd(int c[], int a[], int b[], int size) {
  return -(int)cueig_vector_add(CUEIG_INT32, c, a, b, size, NULL, NULL);
}
