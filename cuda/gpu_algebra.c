#include "gpu_algebra.h"

#include "batch.h"
#include "hamiltonian.h"

#define STACK_KERNEL(name) \
  static cueig_kernel name = {&cueig_image_pulse_stack, #name, CUEIG_STACK_THREADS}

STACK_KERNEL(stack_assemble);
STACK_KERNEL(stack_combine);
STACK_KERNEL(stack_square_sum);
STACK_KERNEL(stack_traces);
STACK_KERNEL(stack_weigh_by_phase);
STACK_KERNEL(stack_weigh_by_mean_phase);

static cueig_gpu_algebra *gpu_of(cueig_algebra *algebra) { return (cueig_gpu_algebra *)algebra; }

// A thread for each entry.
static cueig_grid grid_for(int64_t n, int64_t members) {
  return (cueig_grid){cueig_ceil_div(members * n * n, CUEIG_STACK_THREADS)};
}

cueig_operators cueig_gpu_operators(cueig_hamiltonian *h, cueig_gpu *gpu) {
  cueig_operators operators = h->operators;
  const int64_t bytes = cueig_doubles_in_operator(&operators) * (int64_t)sizeof(double);
  if (!h->resident && bytes > 0) {
    void *copy = cueig_gpu_allocate(gpu, operators.count * bytes);
    cueig_gpu_upload(gpu, copy, operators.data, bytes, operators.count, bytes);
    if (cueig_gpu_wait(gpu)) {
      h->resident = copy;
    } else if (copy) {
      (void)cueig_nv.cudaFree(copy);
    }
  }
  operators.data = h->resident;
  return operators;
}

void cueig_gpu_assemble(cueig_gpu *gpu, const cueig_scalar *scalar,
                        const cueig_assemble_args *args) {
  const int64_t groups = cueig_ceil_div(args->members, CUEIG_ASSEMBLE_MEMBERS);
  cueig_launch(gpu, &stack_assemble, scalar, grid_for(args->operators.n, groups), args);
}

static void assemble(cueig_algebra *algebra, void *h, const double *rows, int64_t pitch,
                     bool turned) {
  const cueig_gpu_algebra *g = gpu_of(algebra);
  const cueig_assemble_args args = {g->operators, rows, pitch, g->members, h, turned};
  cueig_gpu_assemble(g->gpu, cueig_scalar_of(CUEIG_COMPLEX128), &args);
}

static cueig_view view_of(cueig_stack stack, int64_t n) {
  return (cueig_view){stack.data, n, cueig_scalar_of(CUEIG_COMPLEX128), stack.adjoint, stack.step};
}

void cueig_gemm_stacks(cueig_gpu *gpu, int64_t count, int64_t n, cueig_stack a, cueig_stack b,
                       double beta, cueig_stack c) {
  cueig_gemm_batch(gpu, count, n, n, n, 1, view_of(a, n), view_of(b, n), beta, view_of(c, n));
}

static void multiply(cueig_algebra *algebra, void *c, void *a, void *b, int how) {
  const cueig_gpu_algebra *g = gpu_of(algebra);
  const int64_t n = g->operators.n;
  cueig_gemm_stacks(g->gpu, g->members, n, (cueig_stack){a, n * n, how & CUEIG_LEFT_ADJOINT},
                    (cueig_stack){b, n * n, how & CUEIG_RIGHT_ADJOINT}, how & CUEIG_ADD_TO ? 1 : 0,
                    cueig_stack_of(c, n * n));
}

static void combine(cueig_algebra *algebra, const cueig_combination *combination) {
  const cueig_gpu_algebra *g = gpu_of(algebra);
  const cueig_combine_args args = {*combination, g->operators.n, g->members};
  cueig_launch(g->gpu, &stack_combine, NULL, grid_for(args.n, args.members), &args);
}

static double square_sum(cueig_algebra *algebra, const void *a) {
  const cueig_gpu_algebra *g = gpu_of(algebra);
  const cueig_square_sum_args args = {a, g->operators.n, g->square_sum};
  double largest = 0;
  cueig_gpu_zero(g->gpu, args.largest, sizeof largest);
  cueig_launch(g->gpu, &stack_square_sum, NULL, (cueig_grid){g->members}, &args);
  cueig_gpu_download(g->gpu, &largest, args.largest, sizeof largest);
  return largest;
}

static void traces(cueig_algebra *algebra, void *dst, int64_t pitch, const void *matrices) {
  const cueig_gpu_algebra *g = gpu_of(algebra);
  const cueig_traces_args args = {g->operators, matrices, dst, pitch};
  cueig_launch(g->gpu, &stack_traces, NULL, (cueig_grid){g->members * g->operators.count}, &args);
}

static int64_t piece_members(const cueig_solver *solver, int64_t members) {
  return cueig_min(members, cueig_piece_capacity(&solver->problem, solver->info.algorithm));
}

static void diagonalize(cueig_algebra *algebra, void *vectors, const void *h) {
  const cueig_gpu_algebra *g = gpu_of(algebra);
  const cueig_problem *problem = &g->solver->problem;
  const cueig_batch all = {g->members, h, .values = g->values, .vectors = vectors};
  const int64_t most = piece_members(g->solver, g->members);
  for (int64_t first = 0; first < all.count; first += most) {
    const cueig_piece piece =
        cueig_batch_piece(problem, &all, first, cueig_min(most, all.count - first));
    cueig_gpu_solve_piece(g->gpu, problem, g->solver->info.algorithm, &piece, g->solver_scratch);
  }
}

static void weigh(cueig_algebra *algebra, cueig_kernel *kernel, void *dst, const void *src) {
  const cueig_gpu_algebra *g = gpu_of(algebra);
  const cueig_weigh_args args = {dst, src, g->values, g->operators.n, g->members};
  cueig_launch(g->gpu, kernel, NULL, grid_for(args.n, args.members), &args);
}

static void weigh_by_phase(cueig_algebra *algebra, void *dst, const void *src) {
  weigh(algebra, &stack_weigh_by_phase, dst, src);
}

static void weigh_by_mean_phase(cueig_algebra *algebra, void *a) {
  weigh(algebra, &stack_weigh_by_mean_phase, a, a);
}

cueig_gpu_algebra cueig_gpu_algebra_lay_out(cueig_arena *arena, const cueig_solver *solver,
                                            const cueig_pulses *call, int64_t lanes) {
  const int64_t n = call->operators.n;
  cueig_gpu_algebra g = {
      .algebra = {.operators = call->operators.count,
                  .assemble = assemble,
                  .multiply = multiply,
                  .combine = combine,
                  .square_sum = square_sum,
                  .traces = traces,
                  .diagonalize = diagonalize,
                  .weigh_by_phase = weigh_by_phase,
                  .weigh_by_mean_phase = weigh_by_mean_phase},
      .gpu = solver->gpu,
      .solver = solver,
  };
  for (int i = 0; i < cueig_slice_matrices(call); i++) {
    g.algebra.scratch[i] = cueig_take(arena, lanes * n * n, sizeof(cueig_complex));
  }
  if (call->diagonalize) {
    const int64_t bytes = cueig_piece_scratch_bytes(g.gpu, &solver->problem, solver->info.algorithm,
                                                    piece_members(solver, lanes));
    g.values = cueig_take(arena, lanes * n, sizeof *g.values);
    g.solver_scratch = cueig_take(arena, bytes, 1);
  } else {
    g.square_sum = cueig_take(arena, 1, sizeof *g.square_sum);
  }
  return g;
}
