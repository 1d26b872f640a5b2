/* cueig: dense symmetric and Hermitian eigensolvers for NVIDIA GPUs, with a CPU back end.
 *
 * Conventions
 *  - A function that can fail returns a status and, if `error` is not NULL, describes the failure
 *    there. No failure spoils the next call, except CUEIG_ERROR_DEVICE_LOST.
 *  - A struct starts with its size, so that it can grow. Set that field and zero the rest:
 *    `cueig_options options = {sizeof options};`. NULL options mean the defaults.
 *  - Every call returns with its work finished, keeps none of the caller's pointers, and leaves the
 *    thread's CUDA context as it found it.
 *  - A solver serves one thread at a time; it may move between threads. Solvers are independent.
 *  - Any number of threads may read a buffer, but a call that writes to it must have it alone.
 *  - Complex numbers are pairs (real, imaginary). Indices start at 0 and ranges are half-open.
 */
#ifndef CUEIG_H
#define CUEIG_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cueig_status {
  CUEIG_OK = 0,
  CUEIG_ERROR_SHAPE = 1,          /* a size, length or pointer does not fit the others */
  CUEIG_ERROR_OPTION = 2,         /* an option is out of range, conflicts or does not apply */
  CUEIG_ERROR_NOT_HERMITIAN = 3,  /* see row and col */
  CUEIG_ERROR_NOT_FINITE = 4,     /* NaN or Inf at row and col, or an eigenvalue past double */
  CUEIG_ERROR_NO_GPU = 5,         /* the message says what is missing */
  CUEIG_ERROR_OUT_OF_MEMORY = 6,  /* see needed and free */
  CUEIG_ERROR_NO_CONVERGENCE = 7, /* no result passed the check */
  CUEIG_ERROR_DEVICE_LOST = 8,    /* CUDA is unusable until the process restarts */
  CUEIG_ERROR_CANCELLED = 9,      /* the progress function asked to stop */
  CUEIG_ERROR_LIBRARY = 10,       /* CUDA or LAPACK failed in another way, named in the message */
  CUEIG_ERROR_NOT_POSITIVE_DEFINITE = 11, /* the metric; see row */
  CUEIG_ERROR_NOT_UNITARY = 12            /* see row and col, which are those of U'U */
} cueig_status;

typedef enum cueig_type {
  CUEIG_FLOAT32 = 0,
  CUEIG_FLOAT64 = 1,
  CUEIG_COMPLEX64 = 2,
  CUEIG_COMPLEX128 = 3,
  CUEIG_INT32 = 4, /* the integers serve addition only, and wrap around */
  CUEIG_INT64 = 5
} cueig_type;

typedef enum cueig_backend {
  CUEIG_BACKEND_AUTO = 0,
  CUEIG_BACKEND_CPU = 1,
  CUEIG_BACKEND_GPU = 2 /* never falls back to the CPU */
} cueig_backend;

/* Naming an algorithm also selects its back end, if it has only one. */
typedef enum cueig_algorithm {
  CUEIG_ALGORITHM_AUTO = 0,
  CUEIG_ALGORITHM_BUILTIN = 1,   /* CPU: the portable solver */
  CUEIG_ALGORITHM_LAPACK = 2,    /* CPU: the system's LAPACK */
  CUEIG_ALGORITHM_CUSOLVER = 3,  /* GPU: cusolverDnXsyevd, or XsyevBatched */
  CUEIG_ALGORITHM_TWO_STAGE = 4, /* GPU: dense to band to tridiagonal, then divide and conquer */
  CUEIG_ALGORITHM_FUSED = 5,     /* GPU: our own kernels, to order 32; batches and buffers, 128 */
  CUEIG_ALGORITHM_ITERATIVE = 6  /* either: the lowest or highest levels of an operator */
} cueig_algorithm;

typedef enum cueig_triangle {
  CUEIG_TRIANGLE_BOTH = 0,  /* check that A is Hermitian to rounding, and solve (A + A')/2 */
  CUEIG_TRIANGLE_LOWER = 1, /* ignore the other triangle and the diagonal's imaginary parts */
  CUEIG_TRIANGLE_UPPER = 2
} cueig_triangle;

typedef enum cueig_range {
  CUEIG_RANGE_ALL = 0,
  CUEIG_RANGE_INDICES = 1, /* first <= index < last, in ascending order of eigenvalue */
  CUEIG_RANGE_INTERVAL = 2 /* lower <= eigenvalue < upper */
} cueig_range;

/* Called between steps, on the calling thread. Returning nonzero cancels the call. */
typedef int (*cueig_progress)(void *user, int64_t done, int64_t total);

typedef struct cueig_options {
  size_t size;
  cueig_backend backend;
  int device; /* CUDA's ordinal */
  cueig_algorithm algorithm;
  int values_only;
  int row_major; /* of the input; vectors are always column-major */
  cueig_triangle triangle;
  int64_t stride; /* elements between the input's columns (or rows); 0 means n */
  cueig_range range;
  int64_t first, last;
  double lower, upper;
  int64_t memory_limit; /* bytes of working memory; 0 means no limit */
  cueig_progress progress;
  void *user;
  /* Up to 64 ordinals, over which a batch or a sweep is spread; other calls refuse more than one.
   * A list selects the GPU and takes the place of `device`. Each entry has its own memory_limit. */
  const int *devices;
  int64_t device_count;
  /* B, for A v = w B v with V'BV = I: Hermitian, positive definite, in host memory, and of A's type
   * and layout. For a sweep it is stored as the operators were. */
  const void *metric;
  int64_t metric_count; /* one for each member of a batch; 0 or 1 means the same one for all */
  /* The complex input is unitary, not Hermitian: U v = exp(i w) v, with w in (-pi, pi]. */
  int unitary;
  int adjoint_a, adjoint_b; /* a product takes that factor as its conjugate transpose */
  /* For an operator, |H v - w v| may reach this times the norm of H. 0 asks for the usual bound. */
  double tolerance;
} cueig_options;

/* Where a solve ran, by which algorithm and why, and the structure that it found. */
typedef struct cueig_info {
  size_t size;
  cueig_backend backend;
  int device; /* -1 on the CPU */
  cueig_algorithm algorithm;
  int real;          /* complex input had no imaginary part, and was solved as real */
  int64_t blocks;    /* independent diagonal blocks, after a permutation */
  int64_t bandwidth; /* the largest |row - col| of a nonzero entry */
  char reason[256];
} cueig_info;

typedef struct cueig_error {
  size_t size;
  cueig_status status;
  int64_t member, row, col; /* the place of a bad entry; -1 where none applies */
  int64_t needed, free;     /* bytes, when out of memory; free is 0 if unknown */
  char message[1024];
} cueig_error;

/* ---- Solvers ---- */

/* Keeps library handles, streams and workspace from one call to the next. */
typedef struct cueig_solver cueig_solver;

/* Only backend, device and devices are read from the options. A solver made for one back end serves
 * only that one, and a call's device 0 then means its own device or list; a solver made with
 * CUEIG_BACKEND_AUTO follows each call's options. */
cueig_status cueig_solver_create(cueig_solver **solver, const cueig_options *options,
                                 cueig_error *error);

/* Frees the workspace, and any result not yet fetched. The solver stays usable. */
void cueig_solver_trim(cueig_solver *solver);

void cueig_solver_destroy(cueig_solver *solver);

/* Solves A v = w v for the n x n Hermitian matrix at `a`, in host memory, which is only read.
 * Stores the number of selected pairs in `count`, and keeps them for cueig_fetch until the next
 * call on the solver. `info` may be NULL. */
cueig_status cueig_solve(cueig_solver *solver, cueig_type type, const void *a, int64_t n,
                         const cueig_options *options, int64_t *count, cueig_info *info,
                         cueig_error *error);

/* Copies out the last solve: `count` ascending values and, unless `vectors` is NULL, n * count
 * elements of the input's type, one eigenvector after another. In each, the first component within
 * a factor 1 - 2^-7 of the largest is real and positive. */
cueig_status cueig_fetch(cueig_solver *solver, double *values, void *vectors, cueig_error *error);

/* cueig_solve and cueig_fetch in one call. For an interval, leave room for n pairs. NULL `vectors`
 * means values only. A NULL solver makes a temporary one. `count` and `info` may be NULL. */
cueig_status cueig_eigen(cueig_solver *solver, cueig_type type, const void *a, int64_t n,
                         const cueig_options *options, double *values, void *vectors,
                         int64_t *count, cueig_info *info, cueig_error *error);

/* Solves each of the `count` n x n matrices that follow one another at `a`, in host memory. With k
 * pairs selected, `values` receives k elements for each and `vectors` n * k. NULL `vectors` means
 * values only. Intervals and strides do not apply. The batch is cut to fit the device and the
 * memory limit. A failure names the first bad member, and leaves the results unspecified. A NULL
 * solver makes a temporary one. `info` may be NULL. */
cueig_status cueig_eigen_batch(cueig_solver *solver, cueig_type type, const void *a, int64_t n,
                               int64_t count, const cueig_options *options, double *values,
                               void *vectors, cueig_info *info, cueig_error *error);

/* dst[i] = a[i] + b[i] on host arrays; dst may be a or b. It runs on the CPU unless the options ask
 * for the GPU. Only backend, device and memory_limit apply. */
cueig_status cueig_vector_add(cueig_type type, void *dst, const void *a, const void *b,
                              int64_t length, const cueig_options *options, cueig_error *error);

/* ---- Buffers ---- */

/* An array that stays on the device between calls, or in host memory where there is none. */
typedef struct cueig_buffer cueig_buffer;

/* The buffer starts as zeros. Only backend, device and memory_limit apply. */
cueig_status cueig_buffer_create(cueig_buffer **buffer, cueig_type type, int64_t length,
                                 const cueig_options *options, cueig_error *error);

/* A buffer over the caller's memory, which must outlast it and which it never frees. `device` is
 * the ordinal of the GPU that holds `data`, aligned to 16 bytes, or -1 for host memory. */
cueig_status cueig_buffer_wrap(cueig_buffer **buffer, cueig_type type, void *data, int64_t length,
                               int device, cueig_error *error);

void cueig_buffer_destroy(cueig_buffer *buffer);

/* The address of the elements, for the caller's own kernels, which must finish before the next
 * call that uses the buffer. Stores the device's ordinal, or -1 for host memory, in `device`. */
void *cueig_buffer_data(const cueig_buffer *buffer, int *device);

/* `length` must be the buffer's. */
cueig_status cueig_buffer_upload(cueig_buffer *buffer, const void *src, int64_t length,
                                 cueig_error *error);
cueig_status cueig_buffer_download(const cueig_buffer *buffer, void *dst, int64_t length,
                                   cueig_error *error);

/* dst = x + y, all of one type, length and place; dst may be x or y. */
cueig_status cueig_buffer_add(cueig_buffer *dst, const cueig_buffer *x, const cueig_buffer *y,
                              cueig_error *error);

/* dst = A B for column-major A of rows x inner and B of inner x cols, or for each pair of a batch.
 * All are of one floating-point type and place, and dst overlaps neither factor. Only adjoint_a and
 * adjoint_b apply: such a factor is stored with its two sizes exchanged. */
cueig_status cueig_buffer_multiply(cueig_buffer *dst, const cueig_buffer *a, const cueig_buffer *b,
                                   int64_t rows, int64_t inner, int64_t cols,
                                   const cueig_options *options, cueig_error *error);

/* Solves each n x n matrix in `a` where the buffers live. With k pairs selected, `values` (float64)
 * holds k elements for each matrix and `vectors` n * k. NULL `vectors` means values only. Intervals
 * and strides do not apply. */
cueig_status cueig_eigen_buffer(cueig_solver *solver, cueig_buffer *values, cueig_buffer *vectors,
                                const cueig_buffer *a, int64_t n, const cueig_options *options,
                                cueig_info *info, cueig_error *error);

/* ---- Operators ---- */

/* A sum of terms, each a coefficient times a Kronecker product of factors and identities. It takes
 * memory by its factors and terms, not by its order. A failed call leaves it as it was. Any number
 * of threads may use it while none adds to it. */
typedef struct cueig_operator cueig_operator;

/* It starts as zero. n is from 1 to 2^62. */
cueig_status cueig_operator_create(cueig_operator **op, int64_t n, cueig_error *error);

void cueig_operator_destroy(cueig_operator *op);

/* Each copies a square matrix, for any number of terms to use, and stores its number in `factor`.
 * A dense one is column-major. A sparse one's entries come in any order, and add up at one place.
 */
cueig_status cueig_operator_add_dense(cueig_operator *op, cueig_type type, const void *a,
                                      int64_t order, int64_t *factor, cueig_error *error);
cueig_status cueig_operator_add_sparse(cueig_operator *op, cueig_type type, int64_t order,
                                       int64_t count, const int64_t *rows, const int64_t *cols,
                                       const void *values, int64_t *factor, cueig_error *error);

/* Adds (re + i im) times the Kronecker product of `count` factors, from left to right, with
 * identities between them. A factor's stride is the order of all that stands to its right. So its
 * order times its stride divides the stride before it, or n. */
cueig_status cueig_operator_add_term(cueig_operator *op, double re, double im, int64_t count,
                                     const int64_t *factors, const int64_t *strides,
                                     cueig_error *error);

/* cueig_solve for a Hermitian operator; cueig_fetch gives the pairs. Its independent blocks are
 * found first, and only the largest has to fit. But a few of the lowest or highest levels of a
 * large one, up to order 2^31, are found by iteration, with no matrix. An operator with an
 * imaginary part needs a complex type. Layouts, strides, triangles, metrics and unitary input do
 * not apply. */
cueig_status cueig_solve_operator(cueig_solver *solver, cueig_type type, const cueig_operator *op,
                                  const cueig_options *options, int64_t *count, cueig_info *info,
                                  cueig_error *error);

/* ---- Eigenpairs at work ---- */

typedef enum cueig_equation {
  CUEIG_EQUATION_HERMITIAN = 0,
  CUEIG_EQUATION_METRIC = 1, /* only cueig_pairs_elements and cueig_pairs_expect take these */
  CUEIG_EQUATION_UNITARY = 2
} cueig_equation;

/* The results of a solve or a batch, in host memory: for each member, k values W and n * k elements
 * of vectors V. Only cueig_pairs_track writes to them. */
typedef struct cueig_pairs {
  size_t size;
  cueig_type type;
  cueig_equation equation; /* that they solve */
  int64_t n, k, members;
  double *values;
  void *vectors;
} cueig_pairs;

/* In these calls a NULL solver makes a temporary one, and only backend, device, memory_limit and
 * progress apply. Matrices are column-major, and ' is the conjugate transpose. A result must not
 * overlap an input, and is unspecified after a failure. */

/* For each member, the k x k complex128 matrix V'BV, or its diagonal. B need not be Hermitian. */
cueig_status cueig_pairs_elements(cueig_solver *solver, const cueig_pairs *pairs,
                                  const cueig_operator *b, const cueig_options *options,
                                  void *elements, cueig_error *error);
cueig_status cueig_pairs_expect(cueig_solver *solver, const cueig_pairs *pairs,
                                const cueig_operator *b, const cueig_options *options,
                                void *expected, cueig_error *error);

/* For one member, the n x n matrix V diag(f) V'. It and the k elements of f are of `type`, which
 * must be complex if the vectors are. */
cueig_status cueig_pairs_function(cueig_solver *solver, const cueig_pairs *pairs, cueig_type type,
                                  const void *f, const cueig_options *options, void *matrix,
                                  cueig_error *error);

/* For one member, V exp(-i W t) V' state for each of `count` times. All states are complex128. */
cueig_status cueig_pairs_evolve(cueig_solver *solver, const cueig_pairs *pairs, const void *state,
                                const double *times, int64_t count, const cueig_options *options,
                                void *states, cueig_error *error);

/* For one member, gives each of `count` distinct basis states a level of its own, so that the
 * weights |V[index, level]|^2 have the largest sum. */
cueig_status cueig_pairs_label(const cueig_pairs *pairs, const int64_t *indices, int64_t count,
                               int64_t *levels, double *weights, cueig_error *error);

/* Reorders each member's pairs, turns their phases and rotates degenerate levels, to follow the
 * member before. `overlaps`, laid out as the values, receives each vector's product with its
 * predecessor, from 0 to 1. After a failure they are still eigenpairs. */
cueig_status cueig_pairs_track(cueig_solver *solver, const cueig_pairs *pairs,
                               const cueig_options *options, double *overlaps, cueig_error *error);

/* ---- Hamiltonians ---- */

/* H(row) = the sum of row[k] times operator k, for fixed Hermitian operators that go to the device
 * once. An array `c` holds one row of real coefficients after another. Like a solver, a Hamiltonian
 * keeps its workspace between calls, and serves one thread at a time. */
typedef struct cueig_hamiltonian cueig_hamiltonian;

/* Checks and copies `count` n x n matrices, at least one. A bad one is named as the member. The
 * options give their layout and triangle, and the back end and devices as for a solver. */
cueig_status cueig_hamiltonian_create(cueig_hamiltonian **hamiltonian, cueig_type type,
                                      const void *const *operators, int64_t count, int64_t n,
                                      const cueig_options *options, cueig_error *error);

/* The same from operators of one order, whose terms are copied. Their matrices are assembled where
 * and when a call needs them. Layouts and triangles do not apply. */
cueig_status cueig_hamiltonian_create_of(cueig_hamiltonian **hamiltonian, cueig_type type,
                                         const cueig_operator *const *operators, int64_t count,
                                         const cueig_options *options, cueig_error *error);

void cueig_hamiltonian_destroy(cueig_hamiltonian *hamiltonian);

/* Solves H(row) for each of `points` rows, as cueig_eigen_batch would in the operators' type. A bad
 * coefficient is named by its point, as member and row, and by its operator, as col. */
cueig_status cueig_hamiltonian_sweep(cueig_hamiltonian *hamiltonian, const double *c,
                                     int64_t points, const cueig_options *options, double *values,
                                     void *vectors, cueig_info *info, cueig_error *error);

/* For each of `pulses` pulses of `slices` rows, stores the column-major complex128 matrix
 *   U = exp(-i H(last row) dt) ... exp(-i H(first row) dt).
 * Only backend, memory_limit and progress apply. A bad coefficient is named by its pulse, slice and
 * operator, as member, row and col. A failure leaves the results unspecified. */
cueig_status cueig_hamiltonian_propagator(cueig_hamiltonian *hamiltonian, const double *c,
                                          int64_t pulses, int64_t slices, double dt,
                                          const cueig_options *options, void *propagators,
                                          cueig_error *error);

/* With a column-major complex128 target T for each pulse, unitary or not, stores the sum of the
 * traces of T' U in `overlap`, which may be NULL, and its exact derivative by each entry of `c` in
 * `gradient`. Both are complex128. The rest is as for cueig_hamiltonian_propagator. */
cueig_status cueig_hamiltonian_gradient(cueig_hamiltonian *hamiltonian, const double *c,
                                        int64_t pulses, int64_t slices, double dt,
                                        const void *targets, const cueig_options *options,
                                        void *overlap, void *gradient, cueig_error *error);

/* ---- Trajectories ---- */

/* Every one of the pulses, given as for cueig_hamiltonian_propagator, acts on every one of the
 * complex128 states. There is at least one of each. */
typedef struct cueig_experiment {
  size_t size;
  const double *c;
  int64_t pulses, slices;
  double dt;
  const void *states;
  int64_t state_count;
} cueig_experiment;

/* What is recorded, and the complex128 arrays for it. The samples are the start, and then one after
 * each `every` slices and after the last: 1 + ceil(slices / every) of them. */
typedef struct cueig_trajectory {
  size_t size;
  int64_t every;                            /* 0 means 1 */
  const cueig_operator *const *observables; /* they need not be Hermitian */
  int64_t observable_count;
  void *finals;   /* the last states, by pulse and state */
  void *observed; /* x' B x, by pulse, state, sample and observable; the last varies fastest */
  void *states;   /* by pulse, state and sample; NULL keeps none */
} cueig_trajectory;

/* In these calls only backend, memory_limit and progress apply. A result must not overlap an input,
 * and is unspecified after a failure. A bad state, target or observable is named as the member. A
 * pulse that would take an absurd number of steps gives CUEIG_ERROR_OPTION. `info` may be NULL. */
cueig_status cueig_hamiltonian_evolve(cueig_hamiltonian *hamiltonian,
                                      const cueig_experiment *experiment,
                                      const cueig_trajectory *trajectory,
                                      const cueig_options *options, cueig_info *info,
                                      cueig_error *error);

/* Stores for each pulse the sum over the states of target' final in `overlaps`, and its exact
 * derivative by each entry of c in `gradient`. All are complex128. A set has a target for each
 * state, and `target_sets` is 1 or the number of pulses. */
cueig_status cueig_hamiltonian_state_gradient(cueig_hamiltonian *hamiltonian,
                                              const cueig_experiment *experiment,
                                              const void *targets, int64_t target_sets,
                                              const cueig_options *options, void *overlaps,
                                              void *gradient, cueig_error *error);

/* d rho / dt = -i [H, rho] + the sum over the jumps of L rho L' - (L'L rho + rho L'L) / 2, where H
 * is made of the operators as a Hamiltonian is. It serves one thread at a time. */
typedef struct cueig_lindbladian cueig_lindbladian;

/* Checks and copies at least one operator, and any number of jumps of the same order. */
cueig_status cueig_lindbladian_create(cueig_lindbladian **lindbladian,
                                      const cueig_operator *const *operators, int64_t count,
                                      const cueig_operator *const *jumps, int64_t jump_count,
                                      const cueig_options *options, cueig_error *error);

void cueig_lindbladian_destroy(cueig_lindbladian *lindbladian);

/* The two calls above, for states and targets that are column-major n x n matrices, Hermitian or
 * not. An observable gives tr(B rho), and a target tr(target' rho). */
cueig_status cueig_lindbladian_evolve(cueig_lindbladian *lindbladian,
                                      const cueig_experiment *experiment,
                                      const cueig_trajectory *trajectory,
                                      const cueig_options *options, cueig_info *info,
                                      cueig_error *error);
cueig_status cueig_lindbladian_state_gradient(cueig_lindbladian *lindbladian,
                                              const cueig_experiment *experiment,
                                              const void *targets, int64_t target_sets,
                                              const cueig_options *options, void *overlaps,
                                              void *gradient, cueig_error *error);

/* ---- Diagnosis ---- */

/* Describes, for people, the GPUs and libraries found, what was tried and what to install. Like
 * snprintf, it writes at most `capacity` bytes and returns the length of the whole text. */
size_t cueig_diagnose(char *text, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
