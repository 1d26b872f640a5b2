#include "solver/engines.h"

#include "dense/builtin/engine.h"
#include "dense/device/steps.h"
#include "dense/host/steps.h"
#include "dense/two_stage/engine.h"

static const cueig_engines table[] = {
    [CUEIG_ALGORITHM_BUILTIN] = {&cueig_builtin_engine},
    [CUEIG_ALGORITHM_LAPACK] = {&cueig_lapack_engine},
    [CUEIG_ALGORITHM_CUSOLVER] = {&cueig_cusolver_engine, &cueig_cusolver_batched_engine},
    [CUEIG_ALGORITHM_TWO_STAGE] = {&cueig_two_stage_engine, &cueig_two_stage_batched_engine},
    [CUEIG_ALGORITHM_FUSED] = {&cueig_jacobi_engine, &cueig_fused_engine},
};

cueig_engines cueig_engines_of(cueig_algorithm algorithm) { return table[algorithm]; }

// Our own come first.
const cueig_engine *const *cueig_reserves_of(cueig_backend backend) {
  static const cueig_engine *const on_cpu[] = {&cueig_builtin_engine, &cueig_lapack_engine, NULL};
  static const cueig_engine *const on_gpu[] = {&cueig_jacobi_engine, &cueig_two_stage_engine,
                                               &cueig_cusolver_engine, NULL};
  return backend == CUEIG_BACKEND_CPU ? on_cpu : on_gpu;
}
