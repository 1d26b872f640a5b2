// Times each step of our GPU solvers on dense random matrices. Linux only.
//
//   profile [fused] TYPE:N[xMEMBERS][:PAIRS]...
//
// For example float64:10240 or float32:512x64. PAIRS is 0 for values only. The cases go to the
// two-stage solver, or after the word `fused` to the fused kernels.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/failure.h"
#include "rig/resident.h"
#include "rig/timeline.h"

enum { RUNS = 3 };

static cueig_status profile(rig_case c, cueig_algorithm algorithm, cueig_error *error) {
  rig_resident r;
  cueig_status status = rig_resident_open(&r, c, c.members, algorithm, error);
  for (int run = 0; run < RUNS && !status; run++) {
    const bool recording = run == RUNS - 1;
    if (recording) timeline_start();
    double milliseconds;
    status = rig_resident_solve(&r, &milliseconds, error);
    if (run > 0) printf(" %.2f ms%s", milliseconds, recording ? " with events\n" : ",");
  }
  for (const timeline_step *step = timeline_stop(); !status && step->name; step++) {
    printf("  %8.3f ms %5d x %s\n", step->milliseconds, step->calls, step->name);
  }
  rig_resident_close(&r);
  return status;
}

static cueig_status run_case(const char *text, cueig_algorithm algorithm, cueig_error *error) {
  rig_case c;
  if (!rig_case_read(&c, text)) {
    return cueig_fail(error, CUEIG_ERROR_OPTION, "%s is not TYPE:N[xMEMBERS][:PAIRS]", text);
  }
  printf("%s:", text);
  return profile(c, algorithm, error);
}

int main(int argc, char **argv) {
  cueig_error error = {sizeof error};
  cueig_status status = timeline_install(false, &error);
  cueig_algorithm algorithm = CUEIG_ALGORITHM_TWO_STAGE;
  for (int i = 1; i < argc && !status; i++) {
    if (strcmp(argv[i], "fused") == 0) {
      algorithm = CUEIG_ALGORITHM_FUSED;
    } else {
      status = run_case(argv[i], algorithm, &error);
    }
    (void)fflush(stdout);
  }
  if (status) (void)fprintf(stderr, "profile: %s\n", error.message);
  return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
