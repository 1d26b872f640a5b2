// The check can fail, and the recovery mends: test doubles spoil a result on every route.
//
// The linker's --wrap gives the plan engines that spoil what the real ones return. What is no
// engine of its own is spoiled through the table of CUDA's functions.
#include <math.h>

#include "base/element.h"
#include "cpu/lapack.h"
#include "expect.h"
#include "kernels/batch/args.h"
#include "kernels/dense/args.h"
#include "solver/engines.h"

typedef enum harm { ONE_ENTRY, TWO_VECTORS, ONE_VALUE, NOT_A_NUMBER, HUGE_VALUE, HARMS } harm;

static bool is_to_values(harm how) { return how >= ONE_VALUE; }

enum { MOST = 42, MEMBERS = 3, VICTIM = 2 };  // the pair that is spoiled, among all and in a subset

static struct {
  harm harm;
  _Atomic int spared, left;  // so many results go by, and then so many are spoiled
} plot;

static bool strikes(void) { return plot.spared-- <= 0 && plot.left-- > 0; }

// By 4,000 ulp of the input's type. The scaled matrices have norms under 2, so that is past the
// bound.
static double dose;

// The arrays are on the GPU or else on the host.
static void spoil(cueig_view values, cueig_view vectors, bool on_gpu) {
  cueig_complex w[1], v[2 * MOST] = {0};
  const int64_t n = vectors.rows, column = n * vectors.scalar->bytes;
  const int value_at = plot.harm == HUGE_VALUE ? 0 : VICTIM;  // so that they still ascend
  void *places[] = {cueig_entry(values, value_at, 0), cueig_entry(vectors, 0, VICTIM),
                    cueig_entry(vectors, 0, VICTIM + 1)};
  void *copies[] = {w, v, (char *)v + column};
  const int64_t sizes[] = {values.scalar->bytes, column, column};
  const int count = is_to_values(plot.harm) ? 1 : 3;
  cueig_gpu gpu = {0};
  if (on_gpu) EXPECT(!cueig_nv.cudaStreamCreateWithFlags(&gpu.stream, 0));
  for (int back = 0; back < 2; back++) {
    for (int i = 0; i < count; i++) {
      void *to = back ? places[plot.harm == TWO_VECTORS && i ? 3 - i : i] : copies[i];
      const void *from = back ? copies[i] : places[i];
      if (!on_gpu) memcpy(to, from, (size_t)sizes[i]);
      if (on_gpu) cueig_gpu_copy(&gpu, to, from, sizes[i]);
    }
    if (on_gpu) EXPECT(cueig_gpu_wait(&gpu));
    const cueig_complex value = cueig_load(values.scalar, w, 0),
                        entry = cueig_load(vectors.scalar, v, 1);
    if (plot.harm == ONE_VALUE) cueig_store(values.scalar, w, 0, (cueig_complex){value.re + dose});
    if (plot.harm == NOT_A_NUMBER) cueig_store(values.scalar, w, 0, (cueig_complex){NAN});
    if (plot.harm == HUGE_VALUE)
      cueig_store(values.scalar, w, 0, (cueig_complex){values.scalar->is_single ? -1e38 : -1e300});
    if (plot.harm == ONE_ENTRY)
      cueig_store(vectors.scalar, v, 1, (cueig_complex){entry.re + dose, entry.im});
  }
  if (on_gpu) EXPECT(!cueig_nv.cudaStreamDestroy(gpu.stream));
}

static cueig_view doubles_at(const double *values) {
  return cueig_matrix(values, cueig_scalar_of(CUEIG_FLOAT64), MOST, 1);
}

// ---- Engines for one matrix ----

cueig_engines __real_cueig_engines_of(cueig_algorithm algorithm);
const cueig_engine *const *__real_cueig_reserves_of(cueig_backend backend);

static cueig_engine doubles[CUEIG_ALGORITHM_FUSED + 1];

static cueig_status solve_badly(cueig_algorithm algorithm, const cueig_task *task) {
  CUEIG_TRY(__real_cueig_engines_of(algorithm).one->solve(task));
  if (task->gpu) EXPECT(cueig_gpu_wait(task->gpu));
  if (strikes())
    spoil(doubles_at(task->spectrum->values + task->block->start), task->a, task->gpu != NULL);
  return CUEIG_OK;
}

#define DOUBLE(name)                                         \
  static cueig_status solve_##name(const cueig_task *task) { \
    return solve_badly(CUEIG_ALGORITHM_##name, task);        \
  }
DOUBLE(BUILTIN)
DOUBLE(LAPACK)
DOUBLE(CUSOLVER)
DOUBLE(TWO_STAGE)

cueig_engines __wrap_cueig_engines_of(cueig_algorithm algorithm) {
  return (cueig_engines){&doubles[algorithm], __real_cueig_engines_of(algorithm).many};
}

const cueig_engine *const *__wrap_cueig_reserves_of(cueig_backend backend) {
  static const cueig_engine *lists[CUEIG_BACKEND_GPU + 1][CUEIG_ALGORITHM_FUSED + 1];
  const cueig_engine *const *real = __real_cueig_reserves_of(backend);
  for (int i = 0; real[i]; i++) lists[backend][i] = &doubles[real[i]->algorithm];
  return lists[backend];
}

// ---- Kernels, and cuSOLVER's batches ----

static cueig_nvidia real;
static struct {
  const void *entry;
  char name[64];
} kernels[256];
static _Atomic int kernel_count;
static _Thread_local void *last_stream;
static bool spoils_small_blocks, starves_iteration;

static int get_kernel(void **entry, void *library, const char *name) {
  const int code = real.cudaLibraryGetKernel(entry, library, name);
  kernels[kernel_count].entry = *entry;
  (void)snprintf(kernels[kernel_count].name, sizeof kernels->name, "%s", name);
  kernel_count++;
  return code;
}

static bool is_kernel(const void *entry, const char *prefix) {
  int k = 0;
  while (kernels[k].entry != entry) k++;
  return strncmp(kernels[k].name, prefix, strlen(prefix)) == 0;
}

static int launch(const void *entry, cueig_dim3 grid, cueig_dim3 block, void **args, size_t shared,
                  void *stream) {
  if (starves_iteration &&
      (is_kernel(entry, "batch_iterate") || is_kernel(entry, "batch_expand"))) {
    ((cueig_fused_args *)args[0])->log_capacity = 1;
  }
  last_stream = stream;
  const int code = real.cudaLaunchKernel(entry, grid, block, args, shared, stream);
  if (spoils_small_blocks && is_kernel(entry, "small_blocks") && strikes()) {
    const cueig_small_blocks_args *a = args[0];
    const cueig_scalar *scalar = cueig_scalar_with(a->format.is_complex, a->format.is_single);
    EXPECT(!real.cudaStreamSynchronize(stream));
    spoil(doubles_at(a->values), cueig_matrix(a->storage, scalar, CUEIG_TILE, VICTIM + 2), true);
  }
  return code;
}

static const cueig_scalar *scalar_named(int type) {
  cueig_type ours = CUEIG_FLOAT32;
  while (cueig_cusolver_type(cueig_scalar_of(ours)) != type) ours++;
  return cueig_scalar_of(ours);
}

static int solve_batch(void *handle, void *params, int job, int fill, int64_t n, int type, void *a,
                       int64_t lda, int value_type, void *w, int compute_type, void *work,
                       size_t bytes, void *host_work, size_t host_bytes, int *info, int64_t count) {
  const int code =
      real.cusolverDnXsyevBatched(handle, params, job, fill, n, type, a, lda, value_type, w,
                                  compute_type, work, bytes, host_work, host_bytes, info, count);
  EXPECT(!real.cudaStreamSynchronize(last_stream));
  const cueig_view values =
      cueig_repeated(cueig_matrix(w, scalar_named(value_type), n, 1), count, n);
  const cueig_view vectors =
      cueig_repeated(cueig_matrix(a, scalar_named(type), n, n), count, n * n);
  for (int64_t m = 0; m < count; m++) {
    if (strikes()) spoil(cueig_member(values, m), cueig_member(vectors, m), true);
  }
  return code;
}

static void install(void) {
  cueig_status (*solves[])(const cueig_task *) = {NULL,           solve_BUILTIN,   solve_LAPACK,
                                                  solve_CUSOLVER, solve_TWO_STAGE, NULL};
  for (cueig_algorithm a = CUEIG_ALGORITHM_BUILTIN; a <= CUEIG_ALGORITHM_FUSED; a++) {
    doubles[a] = *__real_cueig_engines_of(a).one;
    doubles[a].solve = solves[a];
  }
  EXPECT(!cueig_nvidia_load(&error));
  real = cueig_nv;
  cueig_nv.cudaLibraryGetKernel = get_kernel;
  cueig_nv.cudaLaunchKernel = launch;
  cueig_nv.cusolverDnXsyevBatched = solve_batch;
}

// ---- The calls ----

typedef enum way { ONE, BATCH, BUFFER, SWEEP, WAYS } way;

typedef struct call {
  way way;
  const cueig_scalar *scalar;
  int n, blocks, count;
  cueig_options options;
} call;

typedef struct answer {
  cueig_status status;
  cueig_info info;
  double values[MEMBERS * MOST];
  cueig_complex vectors[MEMBERS * MOST * MOST];
} answer;

static cueig_complex input[MEMBERS * MOST * MOST];

// Levels a third apart, and weak couplings within each block.
static void make_input(const call *c) {
  for (int e = 0; e < c->count * c->n * c->n; e++) {
    const int i = e % c->n, j = e / c->n % c->n, m = e / c->n / c->n;
    const double coupling = (i - j) % c->blocks ? 0 : 0.02 * cos(i * j + m);
    cueig_store(c->scalar, input, e,
                (cueig_complex){i == j ? i / 3.0 : coupling, coupling * ((i > j) - (i < j))});
  }
}

static cueig_status solve_in_buffers(const call *c, answer *a, cueig_solver *solver, bool vectors) {
  const bool on_cpu = c->options.algorithm == CUEIG_ALGORITHM_BUILTIN ||
                      c->options.algorithm == CUEIG_ALGORITHM_LAPACK;
  const cueig_options place = {sizeof place, on_cpu ? CUEIG_BACKEND_CPU : CUEIG_BACKEND_GPU};
  const int pairs =
      c->count * (c->options.range ? (int)(c->options.last - c->options.first) : c->n);
  cueig_buffer *matrices, *w, *v;
  EXPECT(!cueig_buffer_create(&matrices, c->scalar->type, c->count * c->n * c->n, &place, &error));
  EXPECT(!cueig_buffer_create(&w, CUEIG_FLOAT64, pairs, &place, &error));
  EXPECT(!cueig_buffer_create(&v, c->scalar->type, pairs * c->n, &place, &error));
  EXPECT(!cueig_buffer_upload(matrices, input, c->count * c->n * c->n, &error));
  const cueig_status status = cueig_eigen_buffer(solver, w, vectors ? v : NULL, matrices, c->n,
                                                 &c->options, &a->info, &error);
  EXPECT(!cueig_buffer_download(w, a->values, pairs, NULL) &&
         !cueig_buffer_download(v, a->vectors, pairs * c->n, NULL));
  cueig_buffer_destroy(matrices);
  cueig_buffer_destroy(w);
  cueig_buffer_destroy(v);
  return status;
}

static void solve(const call *c, answer *a) {
  static cueig_solver *solver;
  if (!solver) EXPECT(!cueig_solver_create(&solver, NULL, &error));
  *a = (answer){.info.size = sizeof a->info};
  void *vectors = c->options.values_only ? NULL : a->vectors;
  const cueig_type type = c->scalar->type;
  if (c->way == ONE) {
    a->status = cueig_eigen(solver, type, input, c->n, &c->options, a->values, vectors, NULL,
                            &a->info, &error);
  } else if (c->way == BATCH) {
    a->status = cueig_eigen_batch(solver, type, input, c->n, c->count, &c->options, a->values,
                                  vectors, &a->info, &error);
  } else if (c->way == BUFFER) {
    a->status = solve_in_buffers(c, a, solver, vectors != NULL);
  } else {
    cueig_hamiltonian *h;
    EXPECT(!cueig_hamiltonian_create(&h, type, (const void *[]){input}, 1, c->n, NULL, &error));
    a->status = cueig_hamiltonian_sweep(h, (double[]){1, 0.5, 2}, c->count, &c->options, a->values,
                                        vectors, &a->info, &error);
    cueig_hamiltonian_destroy(h);
  }
}

// Far closer than the harm would leave them.
static bool agree(const call *c, const answer *got, const answer *want) {
  bool close = true;
  for (int i = 0; i < MEMBERS * MOST; i++)
    close &= fabs(got->values[i] - want->values[i]) <= dose / 4;
  for (int i = 0; i < MEMBERS * MOST * MOST; i++) {
    const cueig_complex x = cueig_load(c->scalar, got->vectors, i),
                        y = cueig_load(c->scalar, want->vectors, i);
    close &= hypot(x.re - y.re, x.im - y.im) <= dose / 4;
  }
  return close;
}

static answer want, got;

static void solve_soundly(const call *c) {
  make_input(c);
  dose = 4000 * (c->scalar->is_single ? 0x1p-23 : 0x1p-52);
  plot.left = 0;
  solve(c, &want);
  EXPECT(!want.status && !strstr(want.info.reason, "again"));
}

// The second member, or the only one, is spoiled once.
static void check_mending(const call *c, harm how) {
  solve_soundly(c);
  plot.harm = how;
  plot.spared = c->count > 1;
  plot.left = 1;
  solve(c, &got);
  const char *reason = c->count > 1 ? "1 of 3 members were solved again" : "solved again";
  const bool has_reserve =
      want.info.algorithm != CUEIG_ALGORITHM_BUILTIN || !cueig_lapack_get()->absence;
  const bool other_engine = got.info.algorithm != want.info.algorithm;
  if (!got.status && plot.left <= 0 && agree(c, &got, &want) &&
      other_engine == (c->count == 1 && has_reserve) &&
      strncmp(got.info.reason, reason, strlen(reason)) == 0) {
    return;
  }
  printf("harm %d, way %d, %s, order %d in %d blocks, algorithm %d, range %d, values only %d: %s\n",
         how, c->way, c->scalar->name, c->n, c->blocks, c->options.algorithm, c->options.range,
         c->options.values_only, got.status ? error.message : got.info.reason);
  exit(EXIT_FAILURE);
}

// Every harm that applies to all pairs, a subset and values alone, with the types in turn.
static void check_route(call c) {
  static int turn;
  for (int part = 0; part < 3; part++) {
    c.options.size = sizeof c.options;
    c.options.values_only = part == 2;
    c.options.range = part == 1 ? CUEIG_RANGE_INDICES : CUEIG_RANGE_ALL;
    c.options.first = part == 1;
    c.options.last = part == 1 ? c.n / 2 : 0;
    for (harm how = 0; how < HARMS; how++) {
      c.scalar = cueig_scalar_of(turn++ % 4);
      if (!c.options.values_only || is_to_values(how)) check_mending(&c, how);
    }
  }
}

static void check_routes(void) {
  for (cueig_algorithm a = CUEIG_ALGORITHM_BUILTIN; a <= CUEIG_ALGORITHM_TWO_STAGE; a++) {
    if (a == CUEIG_ALGORITHM_LAPACK && cueig_lapack_get()->absence) continue;
    for (way w = ONE; w < WAYS; w++)
      check_route((call){w, .n = w == ONE ? 35 : 12, 1, w == ONE ? 1 : MEMBERS, {.algorithm = a}});
    check_route((call){BUFFER, .n = 12, 1, 1, {.algorithm = a}});
  }
  // A batch that a limit cuts, and one on several devices.
  check_route((call){BATCH,
                     .n = 12,
                     1,
                     MEMBERS,
                     {.algorithm = CUEIG_ALGORITHM_CUSOLVER, .memory_limit = 3 << 20}});
  check_route((call){
      BATCH,
      .n = 12,
      1,
      MEMBERS,
      {.algorithm = CUEIG_ALGORITHM_TWO_STAGE, .devices = (int[]){0, 0}, .device_count = 2}});

  // Blocks: the CPU's engines take each, and on the GPU small ones go together.
  check_route((call){ONE, .n = MOST, 2, 1, {.algorithm = CUEIG_ALGORITHM_BUILTIN}});
  spoils_small_blocks = true;
  check_route((call){ONE, .n = MOST, 2, 1, {.algorithm = CUEIG_ALGORITHM_CUSOLVER}});
  check_route((call){ONE, .n = 12, 1, 1, {.backend = CUEIG_BACKEND_GPU}});
  spoils_small_blocks = false;
}

// The fused kernels are not checked, but their iteration may run out of steps.
static void check_starved_iteration(void) {
  const call c = {BATCH,   cueig_scalar_of(CUEIG_COMPLEX64),
                  12,      1,
                  MEMBERS, {sizeof c.options, .algorithm = CUEIG_ALGORITHM_FUSED}};
  solve_soundly(&c);
  starves_iteration = true;
  solve(&c, &got);
  starves_iteration = false;
  EXPECT(!got.status && agree(&c, &got, &want) && strstr(got.info.reason, "3 of 3 members"));
}

// With every result spoiled there is an error, which names the member, and the solver is unharmed.
static void check_defeat(cueig_algorithm algorithm, way how) {
  const call c = {how, cueig_scalar_of(CUEIG_FLOAT64), 35,
                  1,   how == ONE ? 1 : MEMBERS,       {sizeof c.options, .algorithm = algorithm}};
  solve_soundly(&c);
  plot.harm = ONE_ENTRY;
  plot.spared = how != ONE;
  plot.left = 100;
  solve(&c, &got);
  EXPECT(got.status == CUEIG_ERROR_NO_CONVERGENCE && strstr(error.message, "failed the check"));
  EXPECT(error.member == (how == ONE ? -1 : 1));
  plot.left = 0;
  solve(&c, &got);
  EXPECT(!got.status && memcmp(got.vectors, want.vectors, sizeof got.vectors) == 0);
}

static int refuse_order(void *handle, void *params, int job, int fill, int64_t n, int type,
                        const void *a, int64_t lda, int value_type, const void *w, int compute_type,
                        size_t *bytes, size_t *host_bytes) {
  enum { INVALID_VALUE = 3 };
  (void)real.cusolverDnXsyevd_bufferSize(handle, params, job, fill, n, type, a, lda, value_type, w,
                                         compute_type, bytes, host_bytes);
  return INVALID_VALUE;
}

// On a GeForce the plan chooses cuSOLVER at this order.
static void check_refused_order(void) {
  enum { N = 130 };
  static float a[N * N][2];
  double values[N];
  for (int i = 0; i < N; i++) a[i + i * N][0] = (float)i;
  cueig_options options = {sizeof options, CUEIG_BACKEND_GPU};
  cueig_nv.cusolverDnXsyevd_bufferSize = refuse_order;
  EXPECT(!setenv("CUEIG_PRETEND_CARD", "geforce", true));
  EXPECT(
      !cueig_eigen(NULL, CUEIG_COMPLEX64, a, N, &options, values, NULL, NULL, &got.info, &error));
  EXPECT(got.info.algorithm == CUEIG_ALGORITHM_TWO_STAGE && values[N - 1] == N - 1);
  options.algorithm = CUEIG_ALGORITHM_CUSOLVER;
  EXPECT(cueig_eigen(NULL, CUEIG_COMPLEX64, a, N, &options, values, NULL, NULL, NULL, &error) ==
         CUEIG_ERROR_SHAPE);
  EXPECT(!unsetenv("CUEIG_PRETEND_CARD"));
  cueig_nv.cusolverDnXsyevd_bufferSize = real.cusolverDnXsyevd_bufferSize;
}

static int refuse_grid(const void *entry, cueig_dim3 grid, cueig_dim3 block, void **args,
                       size_t shared, void *stream) {
  (void)entry, (void)grid, (void)block, (void)args, (void)shared, (void)stream;
  return NV_cudaErrorCooperativeLaunchTooLarge;
}

// The card holds fewer of the two-stage solver's blocks than the plan reckoned.
static void check_refused_grid(void) {
  call c = {ONE, cueig_scalar_of(CUEIG_FLOAT64), MOST, 1, 1, {sizeof c.options, CUEIG_BACKEND_GPU}};
  solve_soundly(&c);
  EXPECT(want.info.algorithm == CUEIG_ALGORITHM_TWO_STAGE);
  cueig_nv.cudaLaunchCooperativeKernel = refuse_grid;
  solve(&c, &got);
  cueig_nv.cudaLaunchCooperativeKernel = real.cudaLaunchCooperativeKernel;
  EXPECT(!got.status && got.info.algorithm == CUEIG_ALGORITHM_CUSOLVER && agree(&c, &got, &want));
}

int main(void) {
  install();
  check_routes();
  check_starved_iteration();
  check_refused_order();
  check_refused_grid();
  for (way how = ONE; how <= BATCH; how++) {
    check_defeat(CUEIG_ALGORITHM_BUILTIN, how);
    check_defeat(CUEIG_ALGORITHM_CUSOLVER, how);
  }
  return EXIT_SUCCESS;
}
