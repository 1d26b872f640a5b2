#include "dynamics/march/passes.h"

#include "cpu/loop.h"
#include "dynamics/march/tuning.h"
#include "gpu/gpu.h"
#include "kernels/dynamics/images.h"

enum { WARP = 32, STRETCH = 16384 };  // the items of a pass that a core takes at a time

static cueig_kernel pass = {&cueig_image_states, "states_pass", CUEIG_STATE_THREADS};
static cueig_kernel observe = {&cueig_image_states, "states_observe", CUEIG_STATE_THREADS};

static void pass_stretch(void *context, int64_t stretch, int worker) {
  (void)worker;
  const cueig_pass_args a = *(const cueig_pass_args *)context;
  for (int64_t item = stretch * STRETCH; item < cueig_min((stretch + 1) * STRETCH, a.items); item++)
    cueig_pass_over(&a, item);
}

void cueig_run_pass(const cueig_algebra *algebra, cueig_pass_args args) {
  if (*algebra->status) return;
  if (algebra->gpu) {
    const cueig_grid grid = {cueig_ceil_div(args.items, CUEIG_STATE_THREADS)};
    cueig_launch(algebra->gpu, &pass, NULL, grid, &args);
    return;
  }
  const int workers = cueig_workers_for(args.items * (int64_t)(cueig_rates)RATES_ON_CPU.element);
  cueig_loop_run((cueig_loop){pass_stretch, &args, cueig_ceil_div(args.items, STRETCH), workers});
}

static void observe_item(void *context, int64_t item, int worker) {
  (void)worker;
  const cueig_observe_args a = *(const cueig_observe_args *)context;
  const int64_t chunk = item % a.chunks, first = item / a.chunks * CUEIG_OBSERVED_STATES;
  const int64_t top = chunk * CUEIG_OBSERVED_ROWS;
  cueig_number sums[CUEIG_OBSERVED_STATES] = {{0}};
  for (int64_t row = top; row < cueig_min(top + CUEIG_OBSERVED_ROWS, a.b.n); row++)
    cueig_observe_row(&a, first, row, sums);
  for (int64_t s = first; s < cueig_min(first + CUEIG_OBSERVED_STATES, a.count); s++)
    a.sums[s * a.chunks + chunk] = sums[s - first];
}

void cueig_observe(const cueig_algebra *algebra, cueig_observe_args args, double nanoseconds) {
  if (*algebra->status) return;
  args.chunks = cueig_observed_chunks(args.b.n);
  args.items = args.chunks * cueig_ceil_div(args.count, CUEIG_OBSERVED_STATES);
  if (algebra->gpu) {
    const cueig_grid grid = {cueig_ceil_div(args.items, CUEIG_STATE_THREADS / WARP)};
    cueig_launch(algebra->gpu, &observe, NULL, grid, &args);
    return;
  }
  const int workers = cueig_workers_for((int64_t)nanoseconds);
  cueig_loop_run((cueig_loop){observe_item, &args, args.items, workers});
}
