// The entry points of all the steps. A warp, or where a step's list says so a thread, owns one
// column of one member. Each step has its formula.
#include "kernels/columns/ends.h"
#include "kernels/columns/metric.h"
#include "kernels/columns/triangle.h"
#include "kernels/columns/unitary.h"

CUEIG_TRIANGLE_STEPS(COLUMN_KERNEL)
CUEIG_END_STEPS(COLUMN_KERNEL)
CUEIG_METRIC_STEPS(COLUMN_KERNEL)
CUEIG_UNITARY_STEPS(COLUMN_KERNEL)
