// The stages that are whole public calls, on an input that makes each launch its kernels.
#include <math.h>

#include "kernel/stage.h"

// A pulse's slices.
enum { SLICES = 4 };

// For so few, an operator is applied and not assembled.
enum { FEW_PAIRS = 16 };

static double solve_and_judge(trial *t, cueig_algorithm algorithm, const number *a, int64_t n,
                              int64_t count) {
  const cueig_options options = {sizeof options, .algorithm = algorithm};
  const int64_t size = n * n;
  double *w = allocate(count * n, sizeof *w), error = 0;
  void *stored = allocate(count * size, (size_t)t->scalar->bytes);
  must(t, cueig_eigen_batch(NULL, t->scalar->type, narrowed(t->scalar, a, count * size), n, count,
                            &options, w, stored, NULL, &t->error));
  const number *v = widened(t->scalar, stored, count * size);
  for (int64_t m = 0; m < count; m++)
    error = worse(error, eigenpair_error(t, a + m * size, n, n, w + m * n, v + m * size));
  return error;
}

// Every eighth index is in a small block, and the others are in one large one.
static double blocks(trial *t) {
  const int64_t n = t->n;
  number *a = random_hermitian(t, n, n, n);
  for (int64_t i = 0; i < n * n; i++) {
    const int64_t row = i % n, col = i / n;
    if ((row % 8 ? -1 : row / 64) != (col % 8 ? -1 : col / 64)) a[i] = 0;
  }
  return solve_and_judge(t, CUEIG_ALGORITHM_CUSOLVER, a, n, 1);
}

// The case's n is the number of members.
static double batch(trial *t, cueig_algorithm algorithm, int64_t n) {
  const number *one = random_hermitian(t, n, n, n);
  number *a = allocate(t->n * n * n, sizeof *a);
  for (int64_t i = 0; i < t->n * n * n; i++) {
    const int64_t member = i / (n * n), at = i % (n * n);
    a[i] = at % (n + 1) ? one[at] : (float)rig_noise(member * n + at);
  }
  return solve_and_judge(t, algorithm, a, n, t->n);
}

static double tiny_batch(trial *t) { return batch(t, CUEIG_ALGORITHM_FUSED, 4); }
static double fused_batch(trial *t) { return batch(t, CUEIG_ALGORITHM_FUSED, 27); }
static double wrapped_batch(trial *t) { return batch(t, CUEIG_ALGORITHM_CUSOLVER, 27); }

// V diag(weights) z. NULL weights stand for ones.
static number *mixed(const number *v, int64_t n, const number *weights, const number *z) {
  number *x = allocate(n, sizeof *x);
  for (int64_t i = 0; i < n * n; i++) x[i % n] += v[i] * z[i / n] * (weights ? weights[i / n] : 1);
  return x;
}

// A V z = B V W z, at an order that our own triangles take.
static double with_metric(trial *t) {
  enum { N = 40, SIZE = N * N };
  const number *a = random_hermitian(t, N, N, N), *z = random_numbers(t, N, 1);
  number *b = random_hermitian(t, N, N, 3), values[N];
  for (int64_t i = 0; i < SIZE; i += N + 1) b[i] = N;
  const cueig_options options = {sizeof options, CUEIG_BACKEND_GPU,
                                 .metric = narrowed(t->scalar, b, SIZE)};
  double w[N];
  void *stored = allocate(SIZE, (size_t)t->scalar->bytes);
  must(t, cueig_eigen(NULL, t->scalar->type, narrowed(t->scalar, a, SIZE), N, &options, w, stored,
                      NULL, NULL, &t->error));
  const number *v = widened(t->scalar, stored, SIZE);
  for (int i = 0; i < N; i++) values[i] = w[i];
  return distance(hermitian_times(b, N, N, N, mixed(v, N, values, z)),
                  hermitian_times(a, N, N, N, mixed(v, N, NULL, z)), N);
}

// U V z = V exp(i W) z, for a cyclic shift in complex128.
static double unitary(trial *t) {
  const cueig_options options = {sizeof options, CUEIG_BACKEND_GPU, .unitary = true};
  const int64_t n = t->n;
  number *u = allocate(n * n, sizeof *u), *v = allocate(n * n, sizeof *v);
  number *values = allocate(n, sizeof *values), *z = random_numbers(t, n, 1);
  double *w = allocate(n, sizeof *w);
  for (int64_t j = 0; j < n; j++) u[(j + 1) % n + j * n] = 1;
  must(t, cueig_eigen(NULL, CUEIG_COMPLEX128, u, n, &options, w, v, NULL, NULL, &t->error));
  for (int64_t j = 0; j < n; j++) values[j] = cexp(I * w[j]);
  return distance(mixed(u, n, NULL, mixed(v, n, NULL, z)), mixed(v, n, values, z), n);
}

// Of n^2 elements.
static double addition(trial *t) {
  const cueig_options options = {sizeof options, CUEIG_BACKEND_GPU};
  const int64_t count = t->n * t->n;
  number *x = random_numbers(t, count, 1), *y = random_numbers(t, count, 2);
  void *sum = narrowed(t->scalar, x, count);
  must(t, cueig_vector_add(t->scalar->type, sum, sum, narrowed(t->scalar, y, count), count,
                           &options, &t->error));
  for (int64_t i = 0; i < count; i++) x[i] += y[i];
  return distance(widened(t->scalar, sum, count), x, count);
}

// The pairs of a band matrix, given as a sparse operator B, for which V'BV has the diagonal W, and
// V W V' is B.
static double sparse_operator(trial *t) {
  const cueig_options options = {sizeof options, CUEIG_BACKEND_GPU};
  const int64_t n = t->n, stride = 1;
  const number *a = random_hermitian(t, n, n, 1);
  int64_t *rows = allocate(3 * n, sizeof *rows), *cols = allocate(3 * n, sizeof *cols);
  number *entries = allocate(3 * n, sizeof *entries), *means = allocate(n, sizeof *means);
  int64_t count = 0, factor;
  for (int64_t i = 0; i < n * n; i++) {
    if (a[i] == 0) continue;
    rows[count] = i % n;
    cols[count] = i / n;
    entries[count++] = a[i];
  }
  cueig_operator *op;
  cueig_solver *solver;
  must(t, cueig_operator_create(&op, n, &t->error));
  must(t, cueig_operator_add_sparse(op, CUEIG_COMPLEX128, n, count, rows, cols, entries, &factor,
                                    &t->error));
  must(t, cueig_operator_add_term(op, 1, 0, 1, &factor, &stride, &t->error));
  must(t, cueig_solver_create(&solver, &options, &t->error));
  double *w = allocate(n, sizeof *w);
  void *stored = allocate(n * n, (size_t)t->scalar->bytes);
  const cueig_pairs pairs = {sizeof pairs, t->scalar->type, .n = n, n, 1, w, stored};
  must(t, cueig_solve_operator(solver, pairs.type, op, NULL, NULL, NULL, &t->error));
  must(t, cueig_fetch(solver, w, stored, &t->error));
  cueig_pairs few = pairs;
  few.k = FEW_PAIRS;
  must(t, cueig_pairs_expect(solver, &few, op, NULL, means, &t->error));
  const number *values = widened(cueig_scalar_of(CUEIG_FLOAT64), w, n);
  number *again = allocate(n * n, sizeof *again);
  must(t, cueig_pairs_function(solver, &pairs, CUEIG_COMPLEX128, values, NULL, again, &t->error));
  cueig_solver_destroy(solver);
  cueig_operator_destroy(op);
  return worse(distance(means, values, few.k), distance(again, a, n * n));
}

// A propagator, and then a gradient.
static number *pulse_on(trial *t, cueig_backend backend, int64_t n, double dt) {
  const cueig_options options = {sizeof options, backend};
  const void *operators[] = {narrowed(t->scalar, random_hermitian(t, n, n, n), n * n),
                             narrowed(t->scalar, random_hermitian(t, n, n, 1), n * n)};
  double c[2 * SLICES];
  for (int i = 0; i < 2 * SLICES; i++) c[i] = rig_noise(i);
  number *results = allocate(n * n + (int64_t)2 * SLICES, sizeof *results);
  cueig_hamiltonian *h;
  must(t, cueig_hamiltonian_create(&h, t->scalar->type, operators, 2, n, &options, &t->error));
  must(t, cueig_hamiltonian_propagator(h, c, 1, SLICES, dt, NULL, results, &t->error));
  must(t, cueig_hamiltonian_gradient(h, c, 1, SLICES, dt, random_numbers(t, n * n, 1), NULL, NULL,
                                     results + n * n, &t->error));
  cueig_hamiltonian_destroy(h);
  return results;
}

// Against the CPU's. Rounding in H moves the phases by |H| dt times as much.
static double pulse(trial *t, int64_t n, double dt) {
  return distance(pulse_on(t, CUEIG_BACKEND_GPU, n, dt), pulse_on(t, CUEIG_BACKEND_CPU, n, dt),
                  n * n + (int64_t)2 * SLICES) /
         fmax(1, dt * sqrt((double)n));
}

static double team_pulse(trial *t) { return pulse(t, 27, 0.1); }
static double stacked_pulse(trial *t) { return pulse(t, t->n, 0.01); }
static double stiff_pulse(trial *t) { return pulse(t, 9, 1000); }

// The end of a trajectory of a band matrix, an observable at each slice, and then a gradient.
static number *trajectory_on(trial *t, cueig_backend backend, int64_t n) {
  const cueig_options options = {sizeof options, backend};
  const void *operators[] = {narrowed(t->scalar, random_hermitian(t, n, n, 1), n * n)};
  const double c[] = {0.3, -0.2};
  number *state = random_numbers(t, n, 1), *results = allocate(n + 6, sizeof *results);
  for (int64_t i = 0; i < n; i++) state[i] /= sqrt((double)n);
  cueig_operator *b;
  cueig_hamiltonian *h;
  int64_t factor;
  must(t, cueig_operator_create(&b, n, &t->error));
  must(t, cueig_operator_add_dense(b, t->scalar->type, operators[0], n, &factor, &t->error));
  must(t, cueig_operator_add_term(b, 1, 0, 1, &factor, &(int64_t){1}, &t->error));
  must(t, cueig_hamiltonian_create(&h, t->scalar->type, operators, 1, n, &options, &t->error));
  const cueig_operator *observable = b;
  const cueig_experiment experiment = {sizeof experiment, c, 1, 2, 0.1, state, 1};
  const cueig_trajectory trajectory = {sizeof trajectory, 1, &observable, 1, results, results + n};
  must(t, cueig_hamiltonian_evolve(h, &experiment, &trajectory, &options, NULL, &t->error));
  must(t, cueig_hamiltonian_state_gradient(h, &experiment, state, 1, &options, results + n + 3,
                                           results + n + 4, &t->error));
  cueig_hamiltonian_destroy(h);
  cueig_operator_destroy(b);
  return results;
}

static double trajectory(trial *t, int64_t n) {
  return distance(trajectory_on(t, CUEIG_BACKEND_GPU, n), trajectory_on(t, CUEIG_BACKEND_CPU, n),
                  n + 6);
}

static double block_trajectory(trial *t) { return trajectory(t, 27); }
static double grid_trajectory(trial *t) { return trajectory(t, 520); }

// The lowest level of independent spins, each in the field X + Y or X, and one more in Z. A full
// factor of this order, if it is not 1, adds to them the lowest level of its matrix of ones, 0.
static double lowest_level(trial *t, int spins, int64_t order, bool is_sparse) {
  const double y = t->scalar->is_complex, z[] = {1, 0, 0, -1};
  const number field[] = {0, 1 + I * y, 1 - I * y, 0};
  const cueig_options options = {sizeof options, CUEIG_BACKEND_GPU,
                                 .algorithm = CUEIG_ALGORITHM_ITERATIVE,
                                 .range = CUEIG_RANGE_INDICES, .last = 1};
  const int64_t n = order << (spins + 1);
  double *ones = allocate(order * order, sizeof *ones), w;
  int64_t *rows = allocate(2 * order * order, sizeof *rows), *cols = rows + order * order;
  for (int64_t i = 0; i < order * order; i++) {
    ones[i] = 1 / (double)order;
    rows[i] = i % order;
    cols[i] = i / order;
  }
  cueig_operator *op;
  cueig_solver *solver;
  int64_t factors[3];
  must(t, cueig_operator_create(&op, n, &t->error));
  must(t, cueig_operator_add_dense(op, CUEIG_COMPLEX128, field, 2, &factors[0], &t->error));
  must(t, cueig_operator_add_dense(op, CUEIG_FLOAT64, z, 2, &factors[1], &t->error));
  must(t, is_sparse
              ? cueig_operator_add_sparse(op, CUEIG_FLOAT64, order, order * order, rows, cols, ones,
                                          &factors[2], &t->error)
              : cueig_operator_add_dense(op, CUEIG_FLOAT64, ones, order, &factors[2], &t->error));
  for (int site = 0; site <= spins + (order > 1); site++) {
    const int64_t stride = INT64_C(1) << site;
    must(t, cueig_operator_add_term(op, 1, 0, 1, &factors[cueig_max(site - spins + 1, 0)], &stride,
                                    &t->error));
  }
  must(t, cueig_solver_create(&solver, NULL, &t->error));
  must(t, cueig_solve_operator(solver, t->scalar->type, op, &options, NULL, NULL, &t->error));
  must(t, cueig_fetch(solver, &w, allocate(n, (size_t)t->scalar->bytes), &t->error));
  cueig_solver_destroy(solver);
  cueig_operator_destroy(op);
  return fabs(w / (-spins * hypot(1, y) - 1) - 1);
}

static double lowest_by_flips(trial *t) { return lowest_level(t, 12, 1, false); }
static double lowest_by_bands(trial *t) { return lowest_level(t, 1, 70, false); }
static double lowest_by_rows(trial *t) { return lowest_level(t, 0, 70, true); }

const stage call_stages[] = {
    {"a matrix in blocks",
     " survey connect gather small_blocks dither scatter audit_small audit_matrix audit_weights "
     "audit_pairs ",
     0, blocks},
    {"n members of order 4", " batch_tiny hand_over ", 0, tiny_batch},
    {"n members of order 27", " batch_reduce_32 batch_iterate batch_expand_32 ", 0, fused_batch},
    {"the same by cuSOLVER", " batch_measure batch_admit batch_deliver ", 0, wrapped_batch},
    {"a metric of order 40",
     " column_measure column_summarise column_admit column_convert column_factor_leaf "
     "column_substitute column_check_pivot column_make_probe column_deliver column_judge ",
     0, with_metric},
    {"a unitary matrix",
     " column_find_defect column_take_cosine column_find_phase column_take_logarithm ", 0, unitary},
    {"addition", " vector_add ", 0, addition},
    {"a sparse operator", " step_gather step_symmetrize step_apply step_convert ", 0,
     sparse_operator},
    {"the lowest level of spins",
     " flips tall_dots tall_gram tall_rotate tall_peaks step_diagonal step_blend step_stir ", 0,
     lowest_by_flips},
    {"the lowest level of sites", " bands step_accumulate ", 0, lowest_by_bands},
    {"the lowest level of rows", " rows ", 0, lowest_by_rows},
    {"a pulse of order 27", " team_propagate team_differentiate team_multiply ", 0, team_pulse},
    {"a pulse of order n", " assemble stack_combine stack_square_sum stack_traces ", 0,
     stacked_pulse},
    {"a pulse of long slices", " stack_weigh_by_phase stack_weigh_by_mean_phase ", 0, stiff_pulse},
    {"a trajectory of order 27", " march_block_12 march_contract states_observe states_pass ", 0,
     block_trajectory},
    {"a trajectory of order 520", " march_grid_20 ", 0, grid_trajectory},
    {0},
};
