#include "gpu_solve.h"
const cueig_engine cueig_two_stage_engine = {0};
bool cueig_two_stage_fits(cueig_gpu *gpu, const cueig_problem *problem) { return gpu && !problem; }
