// The lowest levels of a particle on a chain of sites.
//
//   cc levels.c $(pkg-config --cflags --libs cueig)
#include <cueig.h>
#include <stdio.h>

enum { N = 199, LEVELS = 3 };

int main(void) {
  // Column-major, and only the lower triangle: 2 on the diagonal and -1 below it.
  static double h[N * N], vectors[N * LEVELS];
  for (int i = 0; i < N; i++) h[i + i * N] = 2;
  for (int i = 0; i + 1 < N; i++) h[i + 1 + i * N] = -1;

  const cueig_options options = {.size = sizeof options,
                                 .triangle = CUEIG_TRIANGLE_LOWER,
                                 .range = CUEIG_RANGE_INDICES,
                                 .last = LEVELS};
  cueig_info info = {.size = sizeof info};
  cueig_error error = {.size = sizeof error};
  double values[LEVELS];
  if (cueig_eigen(NULL, CUEIG_FLOAT64, h, N, &options, values, vectors, NULL, &info, &error)) {
    fprintf(stderr, "%s\n", error.message);
    return 1;
  }

  fprintf(stderr, "on the %s: %s\n", info.backend == CUEIG_BACKEND_GPU ? "GPU" : "CPU",
          info.reason);
  for (int k = 0; k < LEVELS; k++) printf("%.9f\n", values[k]);
  return 0;
}
