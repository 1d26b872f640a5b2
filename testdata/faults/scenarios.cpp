// Between them, the scenarios make every public call that can fail, by every route. Each is as
// small as its route allows, since it runs once for every fault.
#include <algorithm>
#include <complex>
#include <memory>
#include <random>
#include <stdexcept>

#include "trial.h"

namespace faults {
namespace {

using Complex = std::complex<double>;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T *)>;

cueig_options on(cueig_backend backend) { return {sizeof(cueig_options), backend}; }

cueig_options by(cueig_algorithm algorithm, int64_t memory_limit = 0) {
  cueig_options options = {sizeof options};
  options.algorithm = algorithm;
  options.triangle = CUEIG_TRIANGLE_LOWER;
  options.memory_limit = memory_limit;
  options.progress = progress;
  return options;
}

std::vector<double> random_numbers(size_t count) {
  std::mt19937 engine(count);
  std::vector<double> numbers(count);
  for (double &x : numbers) x = engine() / 0x1p31 - 1;
  return numbers;
}

Owned<cueig_solver> make_solver(cueig_backend backend) {
  const cueig_options options = on(backend);
  cueig_solver *solver = nullptr;
  step(cueig_solver_create, &solver, &options);
  return {solver, cueig_solver_destroy};
}

Owned<cueig_buffer> upload(cueig_backend backend, const std::vector<double> &data) {
  const cueig_options options = on(backend);
  cueig_buffer *created = nullptr;
  step(cueig_buffer_create, &created, CUEIG_FLOAT64, data.size(), &options);
  Owned<cueig_buffer> buffer{created, cueig_buffer_destroy};
  step(cueig_buffer_upload, created, data.data(), data.size());
  return buffer;
}

void note_buffer(const Owned<cueig_buffer> &buffer, size_t length) {
  std::vector<double> data(length);
  step(cueig_buffer_download, buffer.get(), data.data(), length);
  note(data);
}

void solve_and_fetch(cueig_solver *solver, const std::vector<double> &a, int n,
                     const cueig_options &options) {
  std::vector<double> values(n), vectors(n * n);
  int64_t count = 0;
  cueig_info info = {sizeof info};
  step(cueig_solve, solver, CUEIG_FLOAT64, a.data(), n, &options, &count, &info);
  if (info.algorithm != options.algorithm) throw std::runtime_error(info.reason);
  step(cueig_fetch, solver, values.data(), vectors.data());
  note(values);
  note(vectors);
}

void dense(cueig_backend backend, cueig_algorithm algorithm, int n) {
  solve_and_fetch(make_solver(backend).get(), random_numbers(n * n), n, by(algorithm));
}

// The second matrix needs a larger workspace. It has a stride, a large block and a small one.
void growth_and_blocks(cueig_backend backend, cueig_algorithm algorithm) {
  constexpr int n = 36, stride = 40, small = 2;
  std::vector<double> a = random_numbers(n * stride);
  for (int j = 0; j < small; j++) std::fill_n(&a[small + j * stride], n - small, 0);
  cueig_options options = by(algorithm);
  const Owned<cueig_solver> solver = make_solver(backend);
  solve_and_fetch(solver.get(), random_numbers(4), 2, options);
  options.stride = stride;
  solve_and_fetch(solver.get(), a, n, options);
}

// Order 80, in two blocks: a dense factor beside a sparse one.
Owned<cueig_operator> make_operator() {
  const int64_t rows[] = {0, 1}, strides[] = {40, 1};
  const double signs[] = {1, -0.5};
  std::vector<double> a = random_numbers(40 * 40);
  for (int i = 0; i < 40 * 40; i++) a[i] = a[std::min(i, i / 40 + i % 40 * 40)];
  cueig_operator *op = nullptr;
  step(cueig_operator_create, &op, 80);
  Owned<cueig_operator> owner{op, cueig_operator_destroy};
  int64_t factors[2];
  step(cueig_operator_add_sparse, op, CUEIG_FLOAT64, 2, 2, rows, rows, signs, &factors[0]);
  step(cueig_operator_add_dense, op, CUEIG_FLOAT64, a.data(), 40, &factors[1]);
  step(cueig_operator_add_term, op, 1, 0, 2, factors, strides);
  return owner;
}

void operators(cueig_backend backend, cueig_algorithm algorithm) {
  const Owned<cueig_operator> op = make_operator();
  const Owned<cueig_solver> solver = make_solver(backend);
  cueig_options options = on(backend);
  options.algorithm = algorithm;
  options.progress = progress;
  std::vector<double> values(80), vectors(80 * 80);
  step(cueig_solve_operator, solver.get(), CUEIG_FLOAT64, op.get(), &options, nullptr, nullptr);
  step(cueig_fetch, solver.get(), values.data(), vectors.data());
  note(values);
  note(vectors);
}

// A lone solve. On the CPU, which makes far fewer calls, the term must first be made Hermitian, and
// two points of a sweep follow.
void iteration(cueig_backend backend, int64_t n) {
  const bool on_cpu = backend == CUEIG_BACKEND_CPU;
  const double a[] = {1, 2, on_cpu ? 2 + 1e-10 : 2, -1}, c[] = {1, 2};
  cueig_operator *op = nullptr;
  step(cueig_operator_create, &op, n);
  const Owned<cueig_operator> owner{op, cueig_operator_destroy};
  int64_t factor, stride = 1;
  step(cueig_operator_add_dense, op, CUEIG_FLOAT64, a, 2, &factor);
  step(cueig_operator_add_term, op, 1, 0, 1, &factor, &stride);
  cueig_options options = on(backend);
  options.algorithm = CUEIG_ALGORITHM_ITERATIVE;
  options.range = CUEIG_RANGE_INDICES;
  options.last = 1;
  options.progress = progress;
  const Owned<cueig_solver> solver = make_solver(backend);
  std::vector<double> values(2), vectors(n);
  step(cueig_solve_operator, solver.get(), CUEIG_FLOAT64, op, &options, nullptr, nullptr);
  step(cueig_fetch, solver.get(), values.data(), vectors.data());
  note(vectors);
  if (!on_cpu) return;
  cueig_hamiltonian *h = nullptr;
  step(cueig_hamiltonian_create_of, &h, CUEIG_FLOAT64, &op, 1, &options);
  const Owned<cueig_hamiltonian> sweeper{h, cueig_hamiltonian_destroy};
  step(cueig_hamiltonian_sweep, h, c, 2, &options, values.data(), nullptr, nullptr);
  note(values);
}

void hamiltonian_of(cueig_backend backend) {
  const Owned<cueig_operator> op = make_operator();
  const cueig_operator *const list[] = {op.get()};
  const cueig_options options = on(backend);
  cueig_hamiltonian *h = nullptr;
  step(cueig_hamiltonian_create_of, &h, CUEIG_FLOAT64, list, 1, &options);
  const Owned<cueig_hamiltonian> owner{h, cueig_hamiltonian_destroy};
  const double c[] = {2};
  std::vector<double> values(80);
  step(cueig_hamiltonian_sweep, h, c, 1, nullptr, values.data(), nullptr, nullptr);
  note(values);
}

void sweep_by_sectors() {
  constexpr int n = 64;
  std::vector<double> a(n * n), values(2 * 3), vectors(n * values.size());
  for (int i = 0; i < n; i++) a[i + i * n] = i % 7;
  const void *const list[] = {a.data()};
  cueig_options options = on(CUEIG_BACKEND_GPU);
  cueig_hamiltonian *h = nullptr;
  step(cueig_hamiltonian_create, &h, CUEIG_FLOAT64, list, 1, n, &options);
  const Owned<cueig_hamiltonian> owner{h, cueig_hamiltonian_destroy};
  const double c[] = {2, -1};
  options.range = CUEIG_RANGE_INDICES;
  options.last = 3;
  options.progress = progress;
  step(cueig_hamiltonian_sweep, h, c, 2, &options, values.data(), vectors.data(), nullptr);
  note(values);
  note(vectors);
}

// Tracking comes last, and on one level, since a failure there leaves the pairs partly turned.
void pairs_at_work(cueig_backend backend) {
  constexpr int n = 80;
  const Owned<cueig_operator> op = make_operator();
  const Owned<cueig_solver> solver = make_solver(backend);
  cueig_options options = on(backend);
  options.progress = progress;
  std::vector<double> values = {1, 2}, vectors(2 * n), matrix(n * n), weights(2);
  vectors[0] = vectors[n] = 1;
  cueig_pairs pairs = {sizeof pairs, CUEIG_FLOAT64, {}, n, 1, 1, values.data(), vectors.data()};
  std::vector<Complex> element(1), state(n, 1), evolved(n);
  int64_t index = 0, level;
  step(cueig_pairs_elements, solver.get(), &pairs, op.get(), &options, element.data());
  step(cueig_pairs_expect, nullptr, &pairs, op.get(), &options, &state[1]);
  step(cueig_pairs_function, solver.get(), &pairs, CUEIG_FLOAT64, &values[1], &options,
       matrix.data());
  step(cueig_pairs_evolve, solver.get(), &pairs, state.data(), &values[1], 1, &options,
       evolved.data());
  step(cueig_pairs_label, &pairs, &index, 1, &level, weights.data());
  pairs.members = 2;
  step(cueig_pairs_track, solver.get(), &pairs, &options, weights.data());
  note(element);
  note(state);
  note(matrix);
  note(evolved);
  note(weights);
}

void temporary_solver() {
  const std::vector<std::complex<float>> a = {1, {0, 1}, 0, 2};
  const cueig_options options = by(CUEIG_ALGORITHM_CUSOLVER);
  std::vector<double> values(2);
  step(cueig_eigen, nullptr, CUEIG_COMPLEX64, a.data(), 2, &options, values.data(), nullptr,
       nullptr, nullptr);
  note(values);
}

void batch(cueig_backend backend, int n, int count, const cueig_options &options) {
  const std::vector<double> a = random_numbers(count * n * n);
  std::vector<double> values(count * n), vectors(a.size());
  step(cueig_eigen_batch, make_solver(backend).get(), CUEIG_FLOAT64, a.data(), n, count, &options,
       values.data(), vectors.data(), nullptr);
  note(values);
  note(vectors);
}

void buffers(cueig_backend backend, int count) {
  constexpr int n = 3;
  const std::vector<double> a = random_numbers(count * n * n);
  const auto x = upload(backend, a), sum = upload(backend, a);
  const auto values = upload(backend, std::vector<double>(count * n));
  const cueig_options options = by(CUEIG_ALGORITHM_AUTO);
  step(cueig_buffer_add, sum.get(), x.get(), x.get());
  step(cueig_eigen_buffer, make_solver(backend).get(), values.get(), x.get(), sum.get(), n,
       &options, nullptr);
  note_buffer(values, count * n);
  note_buffer(x, a.size());
}

// Just long enough to go through the pinned lanes.
void large_transfers() {
  const std::vector<double> data((2 << 20) / sizeof(double) + 1, 0.5);
  note_buffer(upload(CUEIG_BACKEND_GPU, data), data.size());
}

void addition_in_pieces() {
  const std::vector<double> a = random_numbers(50);
  std::vector<double> sum(a.size());
  cueig_options options = on(CUEIG_BACKEND_GPU);
  options.memory_limit = 512;
  step(cueig_vector_add, CUEIG_FLOAT64, sum.data(), a.data(), a.data(), a.size(), &options);
  note(sum);
}

void hamiltonian(cueig_backend backend, int n) {
  constexpr int operators = 2, rows = 3;
  const std::vector<double> data = random_numbers(4 * n * n), c = random_numbers(operators * rows);
  const void *const matrices[operators] = {&data[0], &data[2 * n * n]};
  cueig_options options = on(backend);
  options.triangle = CUEIG_TRIANGLE_LOWER;
  cueig_hamiltonian *h = nullptr;
  step(cueig_hamiltonian_create, &h, CUEIG_COMPLEX128, matrices, operators, n, &options);
  const Owned<cueig_hamiltonian> owner{h, cueig_hamiltonian_destroy};

  options = on(backend);
  options.progress = progress;
  std::vector<double> values(rows * n);
  std::vector<Complex> u(n * n), gradient(c.size());
  step(cueig_hamiltonian_sweep, h, c.data(), rows, &options, values.data(), nullptr, nullptr);
  step(cueig_hamiltonian_propagator, h, c.data(), 1, rows, 0.1, &options, u.data());
  step(cueig_hamiltonian_gradient, h, c.data(), 1, rows, 0.2, u.data(), &options, nullptr,
       gradient.data());
  note(values);
  note(u);
  note(gradient);
}

// A ladder of so many levels, driven and decaying. dt and the limit choose the stepper.
void lindbladian(cueig_backend backend, int n, double dt, int64_t memory_limit) {
  const auto ladder = [n](bool is_hermitian) {
    std::vector<int64_t> rows, cols;
    for (int64_t i = 1; i < n; i++) {
      for (int side = 0; side <= is_hermitian; side++) {
        rows.push_back(i - 1 + side);
        cols.push_back(i - side);
      }
    }
    const std::vector<double> ones(rows.size(), 1);
    const int64_t stride = 1;
    int64_t factor = 0;
    cueig_operator *op = nullptr;
    step(cueig_operator_create, &op, n);
    Owned<cueig_operator> owner{op, cueig_operator_destroy};
    step(cueig_operator_add_sparse, op, CUEIG_FLOAT64, n, ones.size(), rows.data(), cols.data(),
         ones.data(), &factor);
    step(cueig_operator_add_term, op, 1, 0, 1, &factor, &stride);
    return owner;
  };
  const auto drive = ladder(true), jump = ladder(false);
  const cueig_operator *const operators[] = {drive.get(), jump.get()};
  cueig_options options = on(backend);
  cueig_lindbladian *l = nullptr;
  step(cueig_lindbladian_create, &l, operators, 1, operators + 1, 1, &options);
  const Owned<cueig_lindbladian> owner{l, cueig_lindbladian_destroy};

  options.progress = progress;
  options.memory_limit = memory_limit;
  const double c = 0.5;
  std::vector<Complex> rho(n * n), last(n * n), observed(2), overlap(1), gradient(1);
  rho[n + 1] = 1;
  const cueig_experiment experiment = {sizeof experiment, &c, 1, 1, dt, rho.data(), 1};
  const cueig_trajectory trajectory = {sizeof trajectory, 1, operators, 1, last.data(),
                                       observed.data()};
  step(cueig_lindbladian_evolve, l, &experiment, &trajectory, &options, nullptr);
  if (!memory_limit) {
    step(cueig_lindbladian_state_gradient, l, &experiment, rho.data(), 1, &options, overlap.data(),
         gradient.data());
  }
  note(last);
  note(observed);
  note(gradient);
}

// A sweep of one small matrix, whose vectors wait in the workspace.
void one_point() {
  constexpr int n = 5;
  const std::vector<double> a = random_numbers(n * n), c = {2};
  const void *const matrices[] = {a.data()};
  cueig_options options = on(CUEIG_BACKEND_GPU);
  options.triangle = CUEIG_TRIANGLE_LOWER;
  cueig_hamiltonian *h = nullptr;
  step(cueig_hamiltonian_create, &h, CUEIG_FLOAT64, matrices, 1, n, &options);
  const Owned<cueig_hamiltonian> owner{h, cueig_hamiltonian_destroy};
  std::vector<double> values(n), vectors(n * n);
  step(cueig_hamiltonian_sweep, h, c.data(), 1, nullptr, values.data(), vectors.data(), nullptr);
  note(values);
  note(vectors);
}

// The metric is diagonal, and so ill-conditioned that its condition is estimated.
void metric(cueig_backend backend, cueig_algorithm algorithm, int n) {
  std::vector<double> b(n * n);
  for (int i = 0; i < n; i++) b[i * (n + 1)] = i == n / 2 ? 1e-8 : 1;
  cueig_options options = by(algorithm);
  options.metric = b.data();
  solve_and_fetch(make_solver(backend).get(), random_numbers(n * n), n, options);
}

void unitary(cueig_backend backend) {
  constexpr int n = 2, count = 2;
  const std::vector<Complex> u = {0, 1, 1, 0, 0.6, {0, 0.8}, {0, 0.8}, 0.6};
  cueig_options options = on(backend);
  options.progress = progress;
  options.unitary = 1;
  std::vector<double> values(count * n);
  std::vector<Complex> vectors(u.size());
  step(cueig_eigen_batch, make_solver(backend).get(), CUEIG_COMPLEX128, u.data(), n, count,
       &options, values.data(), vectors.data(), nullptr);
  note(values);
  note(vectors);
}

void borrowed_product() {
  const std::vector<double> a = random_numbers(4);
  const auto x = upload(CUEIG_BACKEND_GPU, a), square = upload(CUEIG_BACKEND_GPU, a);
  int device = 0;
  void *const data = cueig_buffer_data(x.get(), &device);
  cueig_buffer *wrapped = nullptr;
  step(cueig_buffer_wrap, &wrapped, CUEIG_FLOAT64, data, a.size(), device);
  const Owned<cueig_buffer> owner{wrapped, cueig_buffer_destroy};
  step(cueig_buffer_multiply, square.get(), x.get(), wrapped, 2, 2, 2, nullptr);
  note_buffer(square, a.size());
}

constexpr cueig_backend CPU = CUEIG_BACKEND_CPU, GPU = CUEIG_BACKEND_GPU;

}  // namespace

const std::vector<Scenario> scenarios = {
    {"builtin", [] { growth_and_blocks(CPU, CUEIG_ALGORITHM_BUILTIN); }},
    {"lapack", [] { dense(CPU, CUEIG_ALGORITHM_LAPACK, 20); }},
    {"cusolver", [] { growth_and_blocks(GPU, CUEIG_ALGORITHM_CUSOLVER); }},
    {"two-stage", [] { dense(GPU, CUEIG_ALGORITHM_TWO_STAGE, 35); }},
    {"jacobi", one_point},
    {"operator-cpu", [] { operators(CPU, CUEIG_ALGORITHM_BUILTIN); }},
    {"operator", [] { operators(GPU, CUEIG_ALGORITHM_CUSOLVER); }},
    {"hamiltonian-of-cpu", [] { hamiltonian_of(CPU); }},
    {"hamiltonian-of", [] { hamiltonian_of(GPU); }},
    {"iteration-cpu", [] { iteration(CPU, 64); }},
    {"iteration", [] { iteration(GPU, 2); }},
    {"pairs-cpu", [] { pairs_at_work(CPU); }},
    {"pairs", [] { pairs_at_work(GPU); }},
    {"temporary-solver", temporary_solver},
    {"batch-cpu", [] { batch(CPU, 16, 40, by(CUEIG_ALGORITHM_BUILTIN)); }},
    {"batch-fused", [] { batch(GPU, 9, 2, by(CUEIG_ALGORITHM_FUSED)); }},
    {"batch-in-pieces", [] { batch(GPU, 3, 40, by(CUEIG_ALGORITHM_FUSED, 6000)); }},
    {"batch-two-stage", [] { batch(GPU, 33, 2, by(CUEIG_ALGORITHM_TWO_STAGE)); }},
    {"sweep-by-sectors", sweep_by_sectors},
    {"batch-cusolver", [] { batch(GPU, 3, 2, by(CUEIG_ALGORITHM_CUSOLVER)); }},
    {"buffers-cpu", [] { buffers(CPU, 2); }},
    {"buffer-of-one", [] { buffers(GPU, 1); }},
    {"buffer-of-two", [] { buffers(GPU, 2); }},
    {"hamiltonian-cpu", [] { hamiltonian(CPU, 3); }},
    {"hamiltonian", [] { hamiltonian(GPU, 3); }},
    {"hamiltonian-stacks", [] { hamiltonian(GPU, 33); }},
    {"lindbladian-cpu", [] { lindbladian(CPU, 9, 0.1, 0); }},
    {"lindbladian", [] { lindbladian(GPU, 3, 0.1, 0); }},
    {"lindbladian-stiff", [] { lindbladian(GPU, 2, 1000, 0); }},
    {"lindbladian-lean", [] { lindbladian(GPU, 9, 1e-4, 24 << 10); }},
    {"metric-cpu", [] { metric(CPU, CUEIG_ALGORITHM_BUILTIN, 5); }},
    {"metric", [] { metric(GPU, CUEIG_ALGORITHM_CUSOLVER, 129); }},
    {"unitary-cpu", [] { unitary(CPU); }},
    {"unitary", [] { unitary(GPU); }},
    {"borrowed-product", borrowed_product},
    {"large-transfers", large_transfers},
    {"addition", addition_in_pieces},
};

}  // namespace faults
