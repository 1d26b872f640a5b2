// What Go's tests cannot see of trajectories: the arguments that only C can get wrong.
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "expect.h"

static cueig_operator *operator_of(const double *matrix) {
  cueig_operator *op;
  int64_t factor;
  EXPECT(!cueig_operator_create(&op, 2, &error));
  EXPECT(!cueig_operator_add_dense(op, CUEIG_FLOAT64, matrix, 2, &factor, &error));
  EXPECT(!cueig_operator_add_term(op, 1, 0, 1, &factor, &(int64_t){1}, &error));
  return op;
}

static void check(cueig_backend backend, const cueig_operator *number,
                  const cueig_operator *lower) {
  const cueig_options place = {sizeof place, backend}, layout = {sizeof layout, .row_major = 1};
  const cueig_status shape = CUEIG_ERROR_SHAPE, option = CUEIG_ERROR_OPTION;
  const cueig_operator *none = NULL;
  cueig_lindbladian *l;
  EXPECT(cueig_lindbladian_create(NULL, &number, 1, &lower, 1, &place, &error) == shape);
  EXPECT(cueig_lindbladian_create(&l, NULL, 1, &lower, 1, &place, &error) == shape && !l);
  EXPECT(cueig_lindbladian_create(&l, &number, 1, NULL, 1, &place, &error) == shape && !l);
  EXPECT(cueig_lindbladian_create(&l, &number, 1, &lower, -1, &place, NULL) == shape);
  EXPECT(cueig_lindbladian_create(&l, &number, 1, &none, 1, &place, &error) == shape);
  EXPECT(cueig_lindbladian_create(&l, &number, 1, &lower, 1, &layout, &error) == option);
  EXPECT(!cueig_lindbladian_create(&l, &number, 1, &lower, 1, &place, &error));

  const double c[] = {3, 3};
  const double complex rho[] = {0, 0, 1, 1};
  double complex last[4], observed[3], overlap, grad[2];
  const cueig_experiment e = {sizeof e, c, 1, 2, 0.5, rho, 1};
  const cueig_trajectory t = {sizeof t, 0, &number, 1, last, observed};
  const cueig_experiment experiments[] = {
      {0, c, 1, 2, 0.5, rho, 1},         {sizeof e, NULL, 1, 2, 0.5, rho, 1},
      {sizeof e, c, 0, 2, 0.5, rho, 1},  {sizeof e, c, 1, -2, 0.5, rho, 1},
      {sizeof e, c, 1, 2, 0.5, NULL, 1}, {sizeof e, c, 1, 2, 0.5, rho, INT64_MAX}};
  const cueig_trajectory trajectories[] = {
      {0, 0, &number, 1, last, observed},        {sizeof t, 0, NULL, 1, last, observed},
      {sizeof t, 0, &none, 1, last, observed},   {sizeof t, 0, &number, -1, last, observed},
      {sizeof t, 0, &number, 1, NULL, observed}, {sizeof t, 0, &number, 1, last, NULL}};
  for (int i = 0; i < 6; i++) {
    EXPECT(cueig_lindbladian_evolve(l, &experiments[i], &t, NULL, NULL, &error) == shape);
    EXPECT(cueig_lindbladian_evolve(l, &e, &trajectories[i], NULL, NULL, &error) == shape);
  }
  EXPECT(cueig_lindbladian_evolve(NULL, &e, &t, NULL, NULL, &error) == shape);
  EXPECT(cueig_lindbladian_evolve(l, NULL, &t, NULL, NULL, &error) == shape);
  EXPECT(cueig_lindbladian_evolve(l, &e, NULL, NULL, NULL, &error) == shape);
  EXPECT(cueig_lindbladian_evolve(l, &e, &t, &layout, NULL, &error) == option);
  EXPECT(cueig_lindbladian_state_gradient(l, &e, NULL, 1, NULL, &overlap, grad, &error) == shape);
  EXPECT(cueig_lindbladian_state_gradient(l, &e, rho, 2, NULL, &overlap, grad, &error) == shape);
  EXPECT(cueig_lindbladian_state_gradient(l, &e, rho, 1, NULL, NULL, grad, &error) == shape);
  EXPECT(cueig_lindbladian_state_gradient(l, &e, rho, 1, NULL, &overlap, NULL, &error) == shape);

  // The population decays at the rate 1, and the coherence turns and decays at half of it.
  const double complex coherence = cexp(3 * I - 0.5);
  cueig_info info = {sizeof info};
  EXPECT(!cueig_lindbladian_evolve(l, &e, &t, NULL, &info, &error) && info.backend == backend);
  EXPECT(cabs(observed[1] - exp(-0.5)) < 1e-15 && cabs(last[2] - coherence) < 1e-15);
  EXPECT(!cueig_lindbladian_state_gradient(l, &e, rho, 1, NULL, &overlap, grad, &error));
  EXPECT(cabs(overlap - coherence - exp(-1)) < 1e-15 &&
         cabs(grad[0] - 0.5 * I * coherence) < 1e-15);
  cueig_lindbladian_destroy(l);
  cueig_lindbladian_destroy(NULL);
}

int main(void) {
  cueig_operator *number = operator_of((double[]){0, 0, 0, 1});
  cueig_operator *lower = operator_of((double[]){0, 0, 1, 0});
  check(CUEIG_BACKEND_CPU, number, lower);
  check(CUEIG_BACKEND_GPU, number, lower);
  cueig_operator_destroy(number);
  cueig_operator_destroy(lower);
  return EXIT_SUCCESS;
}
