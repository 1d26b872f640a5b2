// A piece of a batch by our own kernels. The tiniest members take one kernel. The others take
// three, because each step wants its own number of members on a multiprocessor:
//
//   reduce    checks, scales and reduces to tridiagonal form   a team of threads for each member
//   iterate   finds the eigenvalues, and logs its rotations    a thread for each member
//   expand    builds the selected vectors, and fixes phases    a thread or a few for each vector
//
// For the vectors of larger members, divide and conquer takes the place of the iteration.
#include "batch/piece.h"
#include "dense/two_stage/steps.h"
#include "kernels/batch/images.h"

enum {
  WARP = 32,
  ALIGNMENT = 16,
  ROOT_LANES = 4,  // that share a root in divide and conquer, whatever the count
  SCHEDULERS = 4,  // on a multiprocessor
};

static cueig_kernel tiny = {&cueig_image_tiny, "batch_tiny", CUEIG_TINY_THREADS};
static cueig_kernel iterate = {&cueig_image_iterate, "batch_iterate", WARP};

typedef struct shape {
  int64_t rows, parts, threads;
  cueig_kernel reduce, expand;
} shape;

#define TEAM_KERNEL(step, rows, team) \
  { &cueig_image_##step, "batch_" #step "_" #rows, (team) < WARP ? WARP : (team) }
#define SHAPE(rows, parts, lanes, threads)                            \
  {rows, parts, threads, TEAM_KERNEL(reduce, rows, (rows) * (parts)), \
   TEAM_KERNEL(expand, rows, threads)},
static shape shapes[] = {CUEIG_FUSED_SHAPES(SHAPE)};

// NULL if the order is past them all.
static shape *shape_for(int64_t n) {
  for (shape *s = shapes; s < shapes + sizeof shapes / sizeof *shapes; s++) {
    if (n <= s->rows) return s;
  }
  return NULL;
}

static const cueig_scalar *real_of(const cueig_problem *problem) {
  return cueig_scalar_with(false, problem->scalar->is_single);
}

static int64_t pair_bytes(const cueig_problem *problem) { return 2 * real_of(problem)->bytes; }

static int64_t triangle(int64_t n) { return n * (n + 1) / 2; }

// A member's shared memory: two vectors, the other parts' sums, and the triangle.
static int64_t reduce_bytes(const shape *s, const cueig_problem *problem) {
  const int64_t elements = (s->parts + 1) * s->rows + triangle(problem->n);
  return cueig_round_up(elements * problem->scalar->bytes, ALIGNMENT);
}

static bool divides(const cueig_problem *problem) {
  return problem->n > CUEIG_LOGGED_ORDER && !problem->options.values_only;
}

// Two windows, and the real vectors that the rotations act on.
static int64_t expand_bytes(const shape *s, const cueig_problem *problem) {
  const bool rotates = !problem->options.values_only && !divides(problem);
  return (4 * (s->rows + 1) + (rotates ? problem->n * s->rows : 0)) * real_of(problem)->bytes;
}

static bool fits(const cueig_card *card, const cueig_problem *problem) {
  const shape *s = shape_for(problem->n);
  return s && reduce_bytes(s, problem) <= card->shared_bytes - CUEIG_TEAM_BYTES;
}

// A member's index must leave room in the verdict, or fit the grid's z.
static int64_t capacity(int64_t n) {
  return n > CUEIG_LOGGED_ORDER ? CUEIG_MOST_MEMBERS : INT64_C(1) << (63 - CUEIG_VERDICT_MEMBER);
}

typedef struct arrays {
  cueig_fused_args args;
  cueig_tridiagonal t;
  cueig_divide_work divide;
  cueig_view z;
} arrays;

static void take_for_division(cueig_arena *arena, arrays *a, cueig_shape real) {
  double *values = cueig_take(arena, real.count * real.n, sizeof *values);
  a->t = cueig_tridiagonal_take(arena, real, true);
  a->z = cueig_take_squares(arena, real);
  a->divide = cueig_divide_take(arena, real, a->t, a->z.data, values, 0);
  a->divide.args.lanes = ROOT_LANES;
  a->args.values = values;
  a->args.vectors = a->z.data;
  a->args.ld = (int)a->z.stride;
}

static int64_t lay_out(arrays *a, const cueig_problem *problem, int64_t count, void *scratch) {
  const int64_t n = problem->n;
  cueig_fused_args *args = &a->args;
  if (n <= CUEIG_TINY_ORDER) return 0;
  // Six full sweeps for each eigenvalue, and some to spare. Two is usual, and three is rare.
  args->log_capacity = (int)(6 * triangle(n) + 16 * n);
  cueig_arena arena = {scratch, 0};
  args->units = cueig_take(&arena, count, sizeof *args->units);
  args->tridiagonal = cueig_take(&arena, count * n, pair_bytes(problem));
  if (problem->options.values_only) return arena.used;
  args->reflectors = cueig_take(&arena, count * triangle(n), problem->scalar->bytes);
  if (divides(problem)) {
    take_for_division(&arena, a, (cueig_shape){real_of(problem), n, count});
  } else {
    args->log = cueig_take(&arena, count * args->log_capacity, pair_bytes(problem));
    args->log_lengths = cueig_take(&arena, count, sizeof *args->log_lengths);
  }
  return arena.used;
}

static int64_t bytes(cueig_gpu *gpu, const cueig_problem *problem, int64_t count) {
  (void)gpu;
  return lay_out(&(arrays){0}, problem, count, NULL);
}

static void launch_teams(cueig_gpu *gpu, cueig_kernel *kernel, const cueig_problem *problem,
                         int64_t team, int64_t team_bytes, cueig_fused_args *args) {
  const int64_t teams = kernel->threads / team;
  args->team_bytes = (int)team_bytes;
  cueig_launch(gpu, kernel, problem->scalar,
               (cueig_grid){cueig_ceil_div(args->members.count, teams),
                            .shared_bytes = CUEIG_TEAM_BYTES + teams * team_bytes},
               args);
}

// A warp lasts as long as its slowest member, so warps fill only once every scheduler has one.
static void launch_iteration(cueig_gpu *gpu, const cueig_problem *problem, cueig_fused_args *args) {
  const int64_t count = args->members.count,
                member_bytes = (int64_t)args->members.n * pair_bytes(problem);
  const int64_t spread = cueig_ceil_div(count, (int64_t)SCHEDULERS * gpu->card.multiprocessors);
  args->per_block = (int)cueig_min(spread, WARP);
  cueig_launch(gpu, &iterate, real_of(problem),
               (cueig_grid){cueig_ceil_div(count, args->per_block),
                            .shared_bytes = args->per_block * member_bytes},
               args);
}

static void divide(cueig_gpu *gpu, const cueig_problem *problem, const arrays *a) {
  const int64_t n = problem->n, first = problem->options.first, count = cueig_selected(problem);
  // With a stride of 1, the pairs lie where a matrix has its diagonal and the entries under it.
  const cueig_view pairs = cueig_matrix(a->args.tridiagonal, a->z.scalar, 1, n);
  cueig_extract_tridiagonal(gpu, cueig_repeated(pairs, a->z.count, 2 * n), a->t);
  cueig_divide_values(gpu, &a->divide, cueig_meter_silent());
  if (count == 0) return;
  cueig_divide_vectors(gpu, &a->divide, first, count);
  cueig_spread_phases(gpu, a->t, a->divide.args.q, a->divide.args.sorted_column + first,
                      cueig_part(a->z, 0, 0, n, count));
}

static void solve(cueig_gpu *gpu, const cueig_problem *problem, const cueig_members *members,
                  void *scratch) {
  if (problem->n <= CUEIG_TINY_ORDER) {
    cueig_launch(gpu, &tiny, problem->scalar,
                 (cueig_grid){cueig_ceil_div(members->count, CUEIG_TINY_THREADS)}, members);
    return;
  }
  shape *s = shape_for(problem->n);
  arrays a = {{*members}};
  (void)lay_out(&a, problem, members->count, scratch);
  launch_teams(gpu, &s->reduce, problem, s->rows * s->parts, reduce_bytes(s, problem), &a.args);
  if (divides(problem)) {
    divide(gpu, problem, &a);
  } else {
    launch_iteration(gpu, problem, &a.args);
  }
  launch_teams(gpu, &s->expand, problem, s->threads, expand_bytes(s, problem), &a.args);
}

const cueig_piece_engine cueig_fused_engine = {
    CUEIG_ALGORITHM_FUSED, .is_uniform = true, fits, capacity, bytes, solve};
