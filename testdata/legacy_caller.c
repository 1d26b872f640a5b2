// Calls the shared library's two legacy functions as their users do: with no header of ours.
#undef NDEBUG
#include <assert.h>
#include <float.h>
#include <math.h>
#include <stddef.h>

int computeEigen(float *matrix, float *eigenvalues, float *eigenvectors, int n);
int vectorAdd(int c[], int a[], int b[], int size);

static int near(float x, double want) { return x - want < 1e-6 && want - x < 1e-6; }

int main(void) {
  // The lower triangle of [[1, 2], [2, 4]], solved apart and then in place.
  float a[] = {1, 2, 999, 4}, w[2], v[4];
  assert(computeEigen(a, w, v, 2) == 0 && a[2] == 999);
  assert(near(w[0], 0) && near(w[1], 5) && near(v[0], 0.8944272) && near(v[1], -0.4472136));
  assert(computeEigen(a, w, NULL, 2) == 0 && near(w[1], 5));
  assert(computeEigen(a, w, a, 2) == 0 && near(a[2], 0.4472136) && near(a[3], 0.8944272));

  assert(computeEigen(NULL, NULL, NULL, 0) == 0);
  assert(computeEigen(a, w, v, -1) < 0);
  assert(computeEigen(NULL, w, v, 2) < 0);
  assert(computeEigen(a, NULL, v, 2) < 0);
  assert(computeEigen((float[]){1, NAN, 0, 1}, w, v, 2) < 0);
  assert(computeEigen((float[]){FLT_MAX, FLT_MAX, 0, FLT_MAX}, w, v, 2) < 0);

  int x[] = {1, 2, 3}, y[] = {10, 20, 30}, sum[3];
  assert(vectorAdd(sum, x, y, 3) == 0 && sum[0] == 11 && sum[1] == 22 && sum[2] == 33);
  assert(vectorAdd(sum, x, y, -1) < 0);
  return 0;
}
