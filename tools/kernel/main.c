// Runs, checks and times one kernel. Linux only.
//
//   kernel NAME TYPE:N...    for example: kernel undo_chase float64:4096
//   kernel all TYPE:N...     runs every stage once, so that a failure names the stage
//
// A kernel runs within its stage, whose invariant is the check. Its time is the median, over the
// runs after the first, of the sum of its launches.
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu/device.h"
#include "kernel/stage.h"
#include "rig/resident.h"
#include "rig/timeline.h"

enum { RUNS = 6, LEAST_ORDER = 64, NAME_BYTES = 64 };

// In ulp: the least of the contract's bounds.
#define TOLERANCE 300

static const stage *const lists[] = {two_stage_stages, call_stages};

// A step's name is its kernel's, with the type's after it if it has one.
static bool is_named(const char *step, const char *kernel) {
  const size_t length = strlen(kernel);
  if (strncmp(step, kernel, length) != 0 || strchr(step, ',')) return false;
  return !step[length] || !strncmp(step + length, "_float", 6) ||
         !strncmp(step + length, "_complex", 8);
}

static timeline_step total_of(const timeline_step *steps, const char *kernel) {
  timeline_step total = {kernel};
  for (; steps->name; steps++) {
    if (!is_named(steps->name, kernel)) continue;
    total.milliseconds += steps->milliseconds;
    total.calls += steps->calls;
  }
  return total;
}

// Returns the stage's steps if it keeps its invariant, and launches all the kernels that it lists.
static const timeline_step *run_stage(trial *t, const stage *s, double *ulps) {
  timeline_start();
  *ulps = s->run(t) / (t->scalar->is_single ? FLT_EPSILON : DBL_EPSILON);
  const timeline_step *steps = timeline_stop();
  release_all();
  char kernel[NAME_BYTES];
  int length;
  for (const char *rest = s->kernels; sscanf(rest, "%63s%n", kernel, &length) == 1;
       rest += length) {
    if (total_of(steps, kernel).calls > 0) continue;
    printf("FAIL %s: %s was not launched\n", s->name, kernel);
    return NULL;
  }
  if (*ulps <= TOLERANCE) return steps;
  printf("FAIL %s: its invariant is off by %.3g ulp\n", s->name, *ulps);
  return NULL;
}

static bool check_stage(trial *t, const stage *s) {
  double ulps;
  if (!run_stage(t, s, &ulps)) return false;
  printf("  %-24s %6.1f ulp\n", s->name, ulps);
  return true;
}

static bool time_kernel(trial *t, const stage *s, const char *kernel) {
  double times[RUNS], ulps = 0;
  timeline_step total;
  for (int run = 0; run < RUNS; run++) {
    const timeline_step *steps = run_stage(t, s, &ulps);
    if (!steps) return false;
    total = total_of(steps, kernel);
    times[run] = total.milliseconds;
  }
  printf("  %s: %.3f ms in %d launches; %s: %.1f ulp\n", kernel, rig_median(times + 1, RUNS - 1),
         total.calls, s->name, ulps);
  return true;
}

static bool run_case(trial *t, const char *kernel) {
  const bool all = strcmp(kernel, "all") == 0;
  char word[NAME_BYTES + 2];
  (void)snprintf(word, sizeof word, " %s ", kernel);
  bool passed = true;
  for (size_t i = 0; i < sizeof lists / sizeof(const stage *); i++) {
    for (const stage *s = lists[i]; s->name; s++) {
      if (t->n < s->least_order) continue;
      if (all) passed &= check_stage(t, s);
      if (strstr(s->kernels, word)) return time_kernel(t, s, kernel);
    }
  }
  if (!all) printf("FAIL: no stage launches %s at this order\n", kernel);
  return all && passed;
}

static int usage(void) {
  (void)fprintf(stderr, "usage: kernel NAME|all TYPE:N..., with N from %d. The names are:\n",
                LEAST_ORDER);
  for (size_t i = 0; i < sizeof lists / sizeof(const stage *); i++) {
    for (const stage *s = lists[i]; s->name; s++)
      (void)fprintf(stderr, "  %-24s%s\n", s->name, s->kernels);
  }
  return EXIT_FAILURE;
}

int main(int argc, char **argv) {
  if (argc < 3) return usage();
  trial t = {.error.size = sizeof t.error};
  must(&t, timeline_install(true, &t.error));
  must(&t, cueig_gpu_open(&t.gpu, 0, &t.error));
  bool passed = true;
  for (int i = 2; i < argc; i++) {
    rig_case c;
    if (!rig_case_read(&c, argv[i]) || c.n < LEAST_ORDER) return usage();
    t.scalar = c.scalar;
    t.n = c.n;
    printf("%s\n", argv[i]);
    passed &= run_case(&t, argv[1]);
  }
  cueig_gpu_close(t.gpu);
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
