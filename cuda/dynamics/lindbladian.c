// A Lindbladian is a Hamiltonian whose system is open, behind a type that has only its own calls.
#include <stdlib.h>

#include "dynamics/hamiltonian.h"

struct cueig_lindbladian {
  cueig_hamiltonian *hamiltonian;
};

static cueig_status create(cueig_lindbladian **created, const cueig_operator *const *operators,
                           int64_t count, const cueig_operator *const *jumps, int64_t jump_count,
                           const cueig_options *callers, cueig_error *error) {
  if (!created) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the Lindbladian's address is NULL");
  cueig_lindbladian *l = *created = calloc(1, sizeof *l);
  if (!l) return cueig_fail_memory(error, "on the host", sizeof *l, 0);
  cueig_options options;
  CUEIG_TRY(cueig_options_read(&options, callers, error));
  CUEIG_TRY(cueig_options_admit(&options, CUEIG_CALL_NEW_LINDBLADIAN, 0, error));
  CUEIG_TRY(cueig_hamiltonian_create_of(&l->hamiltonian, CUEIG_COMPLEX128, operators, count,
                                        callers, error));
  return cueig_system_open(&l->hamiltonian->system, operators[0]->n, jumps, jump_count, error);
}

cueig_status cueig_lindbladian_create(cueig_lindbladian **lindbladian,
                                      const cueig_operator *const *operators, int64_t count,
                                      const cueig_operator *const *jumps, int64_t jump_count,
                                      const cueig_options *options, cueig_error *error) {
  cueig_error detail = {sizeof detail};
  const cueig_status status =
      create(lindbladian, operators, count, jumps, jump_count, options, &detail);
  if (status && lindbladian) {
    cueig_lindbladian_destroy(*lindbladian);
    *lindbladian = NULL;
  }
  return cueig_finish(status, &detail, error);
}

void cueig_lindbladian_destroy(cueig_lindbladian *lindbladian) {
  if (lindbladian) cueig_hamiltonian_destroy(lindbladian->hamiltonian);
  free(lindbladian);
}

cueig_status cueig_lindbladian_evolve(cueig_lindbladian *lindbladian,
                                      const cueig_experiment *experiment,
                                      const cueig_trajectory *trajectory,
                                      const cueig_options *options, cueig_info *info,
                                      cueig_error *error) {
  return cueig_hamiltonian_evolve(lindbladian ? lindbladian->hamiltonian : NULL, experiment,
                                  trajectory, options, info, error);
}

cueig_status cueig_lindbladian_state_gradient(cueig_lindbladian *lindbladian,
                                              const cueig_experiment *experiment,
                                              const void *targets, int64_t target_sets,
                                              const cueig_options *options, void *overlaps,
                                              void *gradient, cueig_error *error) {
  return cueig_hamiltonian_state_gradient(lindbladian ? lindbladian->hamiltonian : NULL, experiment,
                                          targets, target_sets, options, overlaps, gradient, error);
}
