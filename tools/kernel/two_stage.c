// The stages of the two-stage solver, each on an input of its own.
#include <math.h>

#include "dense/two_stage/steps.h"
#include "kernel/stage.h"

enum { B = CUEIG_BAND };

// A matrix on the device, with every stage's arrays beside it.
typedef struct bench {
  trial *t;
  int64_t n, ld, group_roots;
  const number *input;
  cueig_view a, z;
  cueig_tridiagonal tridiagonal;
  double *values;
  cueig_factors factors;
  cueig_band_work band;
  cueig_band_undo_work band_undo;
  cueig_chase_work chase;
  cueig_chase_undo_work chase_undo;
  cueig_divide_work divide;
} bench;

static int64_t lay_out(bench *b, void *base) {
  const cueig_shape shape = {b->t->scalar, b->n, 1};
  cueig_arena arena = {base, 0};
  b->a = cueig_take_squares(&arena, shape);
  b->z = cueig_take_squares(&arena, shape);
  b->values = cueig_take(&arena, b->n, sizeof(double));
  b->tridiagonal = cueig_tridiagonal_take(&arena, shape, true);
  b->tridiagonal.sturm = cueig_tridiagonal_take(&arena, shape, false).sturm;
  b->factors = cueig_factors_take(&arena, shape);
  b->band = cueig_band_take(&arena, shape);
  b->band_undo = cueig_band_undo_take(&arena, shape);
  b->chase = cueig_chase_take(&arena, shape);
  b->chase_undo = cueig_chase_undo_take(&arena, shape);
  b->divide =
      cueig_divide_take(&arena, shape, b->tridiagonal, b->z.data, b->values, b->group_roots);
  return arena.used;
}

static void put(const bench *b, cueig_view to, const number *x) {
  const int64_t bytes = b->ld * b->n * to.scalar->bytes;
  cueig_gpu_upload(b->t->gpu, to.data, narrowed(to.scalar, x, b->ld * b->n), bytes, 1, bytes);
}

static void *download(const bench *b, const void *from, int64_t count, int64_t each) {
  void *copy = allocate(count, (size_t)each);
  cueig_gpu_download(b->t->gpu, copy, from, count * each);
  must(b->t, b->t->gpu->status);
  return copy;
}

static number *get(const bench *b, cueig_view from) {
  return widened(from.scalar, download(b, from.data, b->ld * b->n, from.scalar->bytes),
                 b->ld * b->n);
}

// Enters the device, and puts a random matrix of this bandwidth in `a`.
static bench begin_with_groups(trial *t, int64_t bandwidth, int64_t group_roots) {
  bench b = {t, t->n, cueig_round_up(t->n, B), group_roots};
  cueig_gpu_enter(t->gpu, &t->error);
  lay_out(&b, cueig_gpu_reserve(t->gpu, 0, lay_out(&b, NULL)));
  b.input = random_hermitian(t, b.n, b.ld, bandwidth);
  put(&b, b.a, b.input);
  return b;
}

static bench begin(trial *t, int64_t bandwidth) { return begin_with_groups(t, bandwidth, 0); }

static double end(const bench *b, double error) {
  must(b->t, cueig_gpu_leave(b->t->gpu));
  return error;
}

// ---- The two reductions, A = Q B Q', and their undoing ----

// Returns Q x, from the reflectors that a reduction has left in `a`.
typedef number *transform(const bench *b, const number *a, const number *x);

static number *copy_of(const bench *b, const number *x) {
  return memcpy(allocate(b->n, sizeof *x), x, (size_t)b->n * sizeof *x);
}

// Reflector j is I - 2 v v' / v'v, where v is 1 in row j + 32, and column j below that.
static number *times_q1(const bench *b, const number *a, const number *x) {
  number *y = copy_of(b, x);
  for (int64_t j = b->n - B - 1; j >= 0; j--) {
    const number *v = a + j * b->ld;
    number dot = y[j + B];
    double square = 1;
    for (int64_t i = j + B + 1; i < b->n; i++) {
      dot += conj(v[i]) * y[i];
      square += creal(conj(v[i]) * v[i]);
    }
    dot *= 2 / square;
    y[j + B] -= dot;
    for (int64_t i = j + B + 1; i < b->n; i++) y[i] -= dot * v[i];
  }
  return y;
}

// Sweep s has reflectors I - u u' of 32 rows each from row s on, end to end in column n - s.
static number *times_q2(const bench *b, const number *a, const number *x) {
  number *y = copy_of(b, x);
  for (int64_t s = b->n - 1; s >= 1; s--) {
    const number *u = a + (b->n - s) * b->ld;
    for (int64_t top = 0; s + top < b->n; top += B) {
      const int64_t bottom = cueig_min(top + B, b->n - s);
      number dot = 0;
      for (int64_t i = top; i < bottom; i++) dot += conj(u[i]) * y[s + i];
      for (int64_t i = top; i < bottom; i++) y[s + i] -= dot * u[i];
    }
  }
  return y;
}

// A Q x = Q B x, and Q keeps x's length.
static double reduction_error(const bench *b, transform *times_q, int64_t bandwidth) {
  const number *a = get(b, b->a), *x = random_numbers(b->t, b->n, 1), *qx = times_q(b, a, x);
  number lengths[2] = {0};
  for (int64_t i = 0; i < b->n; i++) {
    lengths[0] += conj(x[i]) * x[i];
    lengths[1] += conj(qx[i]) * qx[i];
  }
  return worse(distance(hermitian_times(b->input, b->n, b->ld, b->n, qx),
                        times_q(b, a, hermitian_times(a, b->n, b->ld, bandwidth, x)), b->n),
               distance(lengths + 1, lengths, 1));
}

static number *mix_columns(const bench *b, const number *z) {
  const number *weights = random_numbers(b->t, b->n, 2);
  number *sum = allocate(b->n, sizeof *sum);
  for (int64_t j = 0; j < b->n; j++) {
    for (int64_t i = 0; i < b->n; i++) sum[i] += z[i + j * b->ld] * weights[j];
  }
  return sum;
}

// Puts a random matrix in z, and returns what a mixture of its columns should become.
static number *expect_undone(const bench *b, transform *times_q) {
  const number *z = random_hermitian(b->t, b->n, b->ld, b->n);
  put(b, b->z, z);
  return times_q(b, get(b, b->a), mix_columns(b, z));
}

static bench reduced_to_band(trial *t) {
  bench b = begin(t, t->n);
  cueig_reduce_to_band(t->gpu, b.a, &b.band, &b.factors, cueig_meter_silent());
  return b;
}

static double band(trial *t) {
  const bench b = reduced_to_band(t);
  return end(&b, reduction_error(&b, times_q1, B));
}

static double undo_band(trial *t) {
  const bench b = reduced_to_band(t);
  const number *want = expect_undone(&b, times_q1);
  cueig_undo_band(t->gpu, b.a, &b.factors, &b.band_undo, b.z, cueig_meter_silent());
  return end(&b, distance(mix_columns(&b, get(&b, b.z)), want, b.n));
}

static bench chased(trial *t) {
  bench b = begin(t, B);
  cueig_chase_bulges(t->gpu, b.a, &b.chase, true);
  return b;
}

static double chase(trial *t) {
  const bench b = chased(t);
  return end(&b, reduction_error(&b, times_q2, 1));
}

// A card that is said to have no multiprocessor has no room for a second block.
static double crowded_chase(trial *t) {
  const cueig_card card = t->gpu->card;
  t->gpu->card.multiprocessors = 0;
  const double error = chase(t);
  t->gpu->card = card;
  return error;
}

static double undo_chase_by(trial *t, bool one_pass) {
  bench b = chased(t);
  if (one_pass) b.chase_undo.launch_work = 0;
  const number *want = expect_undone(&b, times_q2);
  cueig_undo_chase(t->gpu, b.a, &b.chase_undo, b.z, cueig_meter_silent());
  return end(&b, distance(mix_columns(&b, get(&b, b.z)), want, b.n));
}

static double undo_chase(trial *t) { return undo_chase_by(t, false); }
static double undo_chase_in_passes(trial *t) { return undo_chase_by(t, true); }

// ---- The basis in which they work ----

// G' x, for the G that the first stage uses.
static number *unshuffled(const bench *b, const number *x) {
  number *z = allocate(b->ld * b->n, sizeof *z);
  memcpy(z, x, (size_t)b->n * sizeof *x);
  put(b, b->z, z);
  cueig_unshuffle(b->t->gpu, cueig_entry(b->z, 0, 1), cueig_part(b->z, 0, 0, b->n, 1), true,
                  (cueig_angles){0});
  number *unit = get(b, b->z) + b->ld;
  double length = 0;
  for (int64_t i = 0; i < b->n; i++) length = hypot(length, cabs(x[i]));
  for (int64_t i = 0; i < b->n; i++) unit[i] *= length;
  return unit;
}

// A G' x = G' (G A G') x
static double shuffle(trial *t) {
  const bench b = begin(t, t->n);
  cueig_shuffle(t->gpu, b.a, (cueig_angles){0});
  const number *x = random_numbers(t, b.n, 1);
  return end(&b, distance(hermitian_times(b.input, b.n, b.ld, b.n, unshuffled(&b, x)),
                          unshuffled(&b, hermitian_times(get(&b, b.a), b.n, b.ld, b.n, x)), b.n));
}

// ---- The tridiagonal matrix, T = P R P' ----

static bench extracted(trial *t) {
  bench b = begin(t, 1);
  cueig_extract_tridiagonal(t->gpu, b.a, b.tridiagonal);
  return b;
}

// R, as the device has it.
static number *real_matrix(const bench *b) {
  const double *d = download(b, b->tridiagonal.d, b->n, sizeof *d);
  const double *e = download(b, b->tridiagonal.e, b->n, sizeof *e);
  number *r = allocate(b->ld * b->n, sizeof *r);
  for (int64_t i = 0; i < b->n; i++) {
    r[i + i * b->ld] = d[i];
    if (i + 1 < b->n) r[i + 1 + i * b->ld] = e[i];
  }
  return r;
}

static number *times_phases(const bench *b, const number *x) {
  const cueig_scalar *scalar = b->t->scalar;
  number *y = widened(scalar, download(b, b->tridiagonal.phases, b->n, scalar->bytes), b->n);
  for (int64_t i = 0; i < b->n; i++) y[i] *= x[i];
  return y;
}

// T P x = P R x
static double make_real(trial *t) {
  const bench b = extracted(t);
  const number *x = random_numbers(t, b.n, 1);
  return end(&b,
             distance(hermitian_times(b.input, b.n, b.ld, 1, times_phases(&b, x)),
                      times_phases(&b, hermitian_times(real_matrix(&b), b.n, b.ld, 1, x)), b.n));
}

// By the signs of the pivots of R - x.
static int64_t count_below(const bench *b, const number *r, double x) {
  int64_t count = 0;
  double pivot = 1, coupling = 0;
  for (int64_t i = 0; i < b->n; i++) {
    pivot = creal(r[i + i * b->ld]) - x - coupling * coupling / pivot;
    count += pivot < 0;
    if (i + 1 < b->n) coupling = creal(r[i + 1 + i * b->ld]);
  }
  return count;
}

// The least power of two within which each value has the eigenvalue of its index. |R| is about 2.
static double bisection(trial *t) {
  const bench b = extracted(t);
  cueig_bisect(t->gpu, b.tridiagonal, b.values);
  const double *w = download(&b, b.values, b.n, sizeof *w);
  const number *r = real_matrix(&b);
  double reach = 0x1p-52;
  for (int64_t k = 0; k < b.n; k++) {
    while (reach < 1 &&
           !(count_below(&b, r, w[k] - reach) <= k && k < count_below(&b, r, w[k] + reach)))
      reach *= 2;
  }
  return end(&b, reach / 2);
}

// Leaves R's eigenvalues in `values`, and returns its vectors in their order.
static number *conquer(const bench *b, double *values) {
  cueig_divide_values(b->t->gpu, &b->divide, cueig_meter_silent());
  cueig_divide_vectors(b->t->gpu, &b->divide, 0, b->n);
  cueig_gpu_download(b->t->gpu, values, b->values, b->n * (int64_t)sizeof *values);
  const number *q = get(b, cueig_matrix(b->divide.args.q, b->divide.real, b->ld, b->n));
  const int *columns = download(b, b->divide.args.sorted_column, b->n, sizeof *columns);
  number *sorted = allocate(b->ld * b->n, sizeof *sorted);
  for (int64_t j = 0; j < b->n; j++) {
    for (int64_t i = 0; i < b->n; i++) sorted[i + j * b->ld] = q[i + columns[j] * b->ld];
  }
  return sorted;
}

static double divide(trial *t) {
  const bench b = extracted(t);
  double *w = allocate(b.n, sizeof *w);
  const number *q = conquer(&b, w);
  return end(&b, eigenpair_error(t, real_matrix(&b), b.n, b.ld, w, q));
}

// A matrix with constant diagonals hardly deflates, and here its groups have few roots.
static double divide_with_far_field(trial *t) {
  const bench b = begin_with_groups(t, 1, cueig_min(t->n / 16, 512));
  number *a = allocate(b.ld * b.n, sizeof *a);
  for (int64_t i = 0; i + 1 < b.n; i++)
    a[i + 1 + i * b.ld] = 1 + b.input[i + i * b.ld] / (double)b.n;
  put(&b, b.a, a);
  cueig_extract_tridiagonal(t->gpu, b.a, b.tridiagonal);
  double *w = allocate(b.n, sizeof *w);
  const number *q = conquer(&b, w);
  return end(&b, eigenpair_error(t, real_matrix(&b), b.n, b.ld, w, q));
}

// Z = P Q
static double restore_phases(trial *t) {
  const bench b = extracted(t);
  const number *q = conquer(&b, allocate(b.n, sizeof(double)));
  cueig_spread_phases(t->gpu, b.tridiagonal, b.divide.args.q, b.divide.args.sorted_column, b.z);
  return end(&b,
             distance(mix_columns(&b, get(&b, b.z)), times_phases(&b, mix_columns(&b, q)), b.n));
}

const stage two_stage_stages[] = {
    {"shuffling the basis", " shuffle unshuffle ", 0, shuffle},
    {"reduction to a band", " factor_panel hermitian_product update_panel ", 0, band},
    {"bulge chase", " chase ", 0, chase},
    {"the same, in parts", " chase ", 0, crowded_chase},
    {"making it real", " extract ", 0, make_real},
    {"bisection", " bisect ", 0, bisection},
    {"divide and conquer",
     " solve_leaves sort_values deflate rotate find_roots fit_weights find_scales multiply_merges ",
     0, divide},
    {"the same, by far fields", " gather_columns form_vectors find_neighbours form_far_field ", 0,
     divide_with_far_field},
    {"restoring the phases", " spread ", 0, restore_phases},
    {"undoing the chase", " pack_groups undo_chase ", 0, undo_chase},
    {"the same, pass by pass", " undo_chase ", 0, undo_chase_in_passes},
    {"undoing the band", " complete_reflectors ", 0, undo_band},
    {0},
};
