// The GPU's walker for pulses. Up to order 32 a team of warps walks each run by the series, in one
// launch. Larger matrices, and those to be diagonalized, go in step through gpu_algebra.c.
#include "gpu_algebra.h"
#include "hamiltonian.h"

// A kernel for each size of team: orders up to 8, 16, 24 and 32 have 1, 2, 6 and 8 tiles.
#define TEAM_KERNELS(name)                                                \
  static cueig_kernel name[] = {{&cueig_image_pulse_team, #name, 32},     \
                                {&cueig_image_pulse_team, #name, 2 * 32}, \
                                {&cueig_image_pulse_team, #name, 6 * 32}, \
                                {&cueig_image_pulse_team, #name, 8 * 32}}

TEAM_KERNELS(team_propagate);
TEAM_KERNELS(team_differentiate);
TEAM_KERNELS(team_multiply);

// n^3 times the slices in a stage: about 30 ms of a gradient on an H100.
#define STAGE_WORK 2e9

typedef struct gpu_walker {
  cueig_walker walker;
  const cueig_solver *solver;
  const cueig_pulses *call;
  cueig_gpu *gpu;
  cueig_operators operators;
  bool team_multiplies, team_walks;
  cueig_gpu_algebra stacks;  // unless a team walks
} gpu_walker;

static gpu_walker *gpu_of(cueig_walker *walker) { return (gpu_walker *)walker; }

// See kernels/team.cuh.
static int64_t team_shared_bytes(int64_t n, int64_t slots) {
  const int64_t slot = cueig_round_up(n, 16) * (cueig_round_up(n, 8) + 1);
  return CUEIG_TEAM_WARPS * (int64_t)sizeof(double) + slots * slot * (int64_t)sizeof(cueig_complex);
}

static void launch_teams(const gpu_walker *g, cueig_kernel *kernels, int64_t teams, int64_t slots,
                         const void *args) {
  const int64_t n = g->operators.n;
  const cueig_grid grid = {teams, .shared_bytes = team_shared_bytes(n, slots)};
  cueig_launch(g->gpu, &kernels[(n - 1) / 8], NULL, grid, args);
}

static int64_t scratch_bytes(cueig_walker *walker, int64_t lanes) {
  const gpu_walker *g = gpu_of(walker);
  cueig_arena arena = {0};
  if (!g->team_walks) (void)cueig_gpu_algebra_lay_out(&arena, g->solver, g->call, lanes);
  return arena.used;
}

// Half of what is free, so that a crowded card keeps room for CUDA itself.
static int64_t affordable(cueig_walker *walker, int64_t wanted) {
  cueig_gpu *gpu = gpu_of(walker)->gpu;
  if (wanted <= gpu->workspace_bytes) return wanted;
  size_t available = 0, total = 0;
  CUEIG_CUDA(gpu, cudaMemGetInfo, &available, &total);
  return cueig_max(((int64_t)available + gpu->workspace_bytes) / 2, gpu->workspace_bytes);
}

static void *reserve(cueig_walker *walker, int64_t bytes, int64_t lanes) {
  gpu_walker *g = gpu_of(walker);
  const int64_t total = scratch_bytes(walker, lanes) + bytes;
  cueig_arena arena = {cueig_gpu_reserve(g->gpu, g->call->options, total), 0};
  if (!arena.base) return NULL;
  if (!g->team_walks) g->stacks = cueig_gpu_algebra_lay_out(&arena, g->solver, g->call, lanes);
  return arena.base + arena.used;
}

static void upload(cueig_walker *walker, void *dst, const void *src, int64_t bytes) {
  cueig_gpu_upload(gpu_of(walker)->gpu, dst, src, bytes, 1, bytes);
}

static void download(cueig_walker *walker, void *dst, const void *src, int64_t bytes) {
  cueig_gpu_download(gpu_of(walker)->gpu, dst, src, bytes);
}

static void walk(cueig_walker *walker, const cueig_walk *walk) {
  gpu_walker *g = gpu_of(walker);
  if (g->team_walks) {
    launch_teams(g, walk->traces ? team_differentiate : team_propagate, walk->lanes,
                 walk->traces ? 4 : 2, &(cueig_team_walk_args){g->operators, *walk});
    return;
  }
  g->stacks.operators = g->operators;
  g->stacks.members = walk->lanes;
  cueig_walk_slices(&g->stacks.algebra, walk, g->call->diagonalize);
}

static void multiply(cueig_walker *walker, int64_t count, cueig_stack c, cueig_stack a,
                     cueig_stack b) {
  const gpu_walker *g = gpu_of(walker);
  const int64_t n = g->operators.n;
  if (g->team_multiplies) {
    launch_teams(g, team_multiply, count, 2, &(cueig_team_multiply_args){c, a, b, (int)n});
  } else {
    cueig_gemm_stacks(g->gpu, count, n, a, b, 0, c);
  }
}

static void report(cueig_walker *walker, cueig_meter meter, double fraction) {
  (void)cueig_gpu_report(gpu_of(walker)->gpu, meter, fraction);
}

// More runs fill the card better, but pad more and deepen the tree.
static int64_t lanes_for(const gpu_walker *g) {
  const int64_t n = g->operators.n, multiprocessors = g->gpu->card.multiprocessors;
  if (g->team_walks) return multiprocessors * (n <= 8 ? 16 : n <= 16 ? 8 : 2);
  // Enough entries in each operation to hide its launch.
  return cueig_max(cueig_min(multiprocessors * 32768 / (n * n), 16384), 1);
}

cueig_status cueig_gpu_pulses(cueig_hamiltonian *h, cueig_pulses *call, cueig_error *error) {
  cueig_gpu *gpu = h->solver->gpu;
  const int64_t n = call->operators.n;
  const double padded = (double)cueig_max(n, 16);
  cueig_gpu_enter(gpu, error);
  gpu_walker g = {.solver = h->solver, .call = call, .gpu = gpu};
  g.operators = cueig_gpu_operators(h, gpu);
  g.team_multiplies = n <= CUEIG_TEAM_ORDER;
  g.team_walks = g.team_multiplies && !call->diagonalize &&
                 team_shared_bytes(n, call->propagators ? 2 : 4) <= gpu->card.shared_bytes;
  g.walker = (cueig_walker){.lanes = lanes_for(&g),
                            .stage_rows = (int64_t)(STAGE_WORK / (padded * padded * padded)),
                            .status = &gpu->status,
                            .error = error,
                            .scratch_bytes = scratch_bytes,
                            .affordable = affordable,
                            .reserve = reserve,
                            .upload = upload,
                            .download = download,
                            .walk = walk,
                            .multiply = multiply,
                            .report = report};
  cueig_pulses_run(call, &g.walker, &h->staging);
  return cueig_gpu_leave(gpu);
}
