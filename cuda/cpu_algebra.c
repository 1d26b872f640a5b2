#include "cpu_algebra.h"

#include <math.h>
#include <string.h>

#include "cpu_builtin.h"
#include "hamiltonian.h"

// Below this order a plain loop multiplies faster than the tiled kernel.
enum { SMALLEST_TILED = 4 };

static cueig_cpu_algebra *cpu_of(cueig_algebra *algebra) { return (cueig_cpu_algebra *)algebra; }

static void assemble(cueig_algebra *algebra, void *h, const double *rows, int64_t pitch,
                     bool turned) {
  (void)pitch;
  const cueig_cpu_algebra *cpu = cpu_of(algebra);
  const cueig_scalar *scalar = cueig_scalar_with(cpu->operators.is_complex, false);
  cueig_cpu_assemble(&cpu->operators, rows, (double *)cpu->left);
  for (int64_t i = 0; i < cpu->operators.n * cpu->operators.n; i++) {
    const cueig_complex x = cueig_load(scalar, cpu->left, i);
    ((cueig_complex *)h)[i] = turned ? (cueig_complex){x.im, -x.re} : x;
  }
}

// ---- Products ----
// With a column i a[:, k] after each column a[:, k], and every complex number read as two real
// ones, a complex product is a real one.

typedef struct product {
  int64_t n;
  const double *a, *b;
  double *c;
} product;

static void multiply_panel(void *context, int64_t panel, int worker) {
  (void)worker;
  const product *p = context;
  const int64_t ld = 2 * p->n, first = panel * CUEIG_PANEL;
  cueig_cpu_kernels()->multiply_add(ld, cueig_min(CUEIG_PANEL, p->n - first), ld,
                                    (cueig_strided){p->a, 1, ld}, p->b + first * ld, ld,
                                    p->c + first * ld, ld);
}

static void multiply_tiled(const cueig_cpu_algebra *cpu, void *c, const cueig_complex *a,
                           const cueig_complex *b) {
  const int64_t n = cpu->operators.n;
  for (int64_t k = 0; k < n; k++) {
    cueig_complex *plain = cpu->left + 2 * k * n, *turned = plain + n;
    for (int64_t i = 0; i < n; i++) {
      const cueig_complex x = a[i + k * n];
      plain[i] = x;
      turned[i] = (cueig_complex){-x.im, x.re};
    }
  }
  product p = {n, (const double *)cpu->left, (const double *)b, c};
  const int64_t panels = cueig_ceil_div(n, CUEIG_PANEL);
  cueig_loop_run((cueig_loop){multiply_panel, &p, panels, (int)cueig_min(cpu->helpers, panels)});
}

static void multiply_plainly(int64_t n, cueig_complex *c, const cueig_complex *a,
                             const cueig_complex *b) {
  for (int64_t j = 0; j < n; j++) {
    for (int64_t i = 0; i < n; i++) {
      cueig_complex sum = c[i + j * n];
      for (int64_t k = 0; k < n; k++) {
        const cueig_complex term = cueig_times(a[i + k * n], b[k + j * n]);
        sum = (cueig_complex){sum.re + term.re, sum.im + term.im};
      }
      c[i + j * n] = sum;
    }
  }
}

// No product takes both factors' adjoints, so one array serves for either.
static void *adjoint(const cueig_cpu_algebra *cpu, const cueig_complex *a) {
  const int64_t n = cpu->operators.n;
  for (int64_t j = 0; j < n; j++) {
    for (int64_t i = 0; i < n; i++) cpu->right[i + j * n] = cueig_conj(a[j + i * n]);
  }
  return cpu->right;
}

static void multiply(cueig_algebra *algebra, void *c, void *a, void *b, int how) {
  const cueig_cpu_algebra *cpu = cpu_of(algebra);
  const int64_t n = cpu->operators.n;
  if (how & CUEIG_LEFT_ADJOINT) a = adjoint(cpu, a);
  if (how & CUEIG_RIGHT_ADJOINT) b = adjoint(cpu, b);
  if (!(how & CUEIG_ADD_TO)) memset(c, 0, (size_t)(n * n) * sizeof(cueig_complex));
  if (n < SMALLEST_TILED) {
    multiply_plainly(n, c, a, b);
  } else {
    multiply_tiled(cpu, c, a, b);
  }
}

// ---- Entry by entry ----

static void combine(cueig_algebra *algebra, const cueig_combination *combination) {
  // A complex number, in a register.
  typedef double pair __attribute__((vector_size(sizeof(cueig_complex)), aligned(8), may_alias));
  const int64_t n = cpu_of(algebra)->operators.n;
  const cueig_combination c = *combination;
  const pair *in[CUEIG_SERIES_TERMS];  // an absent one has no weight, so any may stand in
  for (int t = 0; t < CUEIG_SERIES_TERMS; t++) in[t] = c.in[t] ? c.in[t] : c.in[0];
  int outputs = 0;
  while (outputs < CUEIG_COMBINATION_OUTPUTS && c.out[outputs].data) outputs++;

  for (int64_t i = 0; i < n * n; i++) {
    const pair x[] = {in[0][i], in[1][i], in[2][i], in[3][i]};
    for (int o = 0; o < outputs; o++) {
      const double *w = c.out[o].weights;
      ((pair *)c.out[o].data)[i] = w[3] * x[3] + w[2] * x[2] + w[1] * x[1] + w[0] * x[0];
    }
  }
  for (int o = 0; o < outputs; o++) {
    cueig_complex *out = c.out[o].data;
    for (int64_t i = 0; c.out[o].identity != 0 && i < n; i++)
      out[i + i * n].re += c.out[o].identity;
  }
}

static double square_sum(cueig_algebra *algebra, const void *a) {
  const int64_t n = cpu_of(algebra)->operators.n;
  return cueig_cpu_kernels()->dot(2 * n * n, a, a);
}

// An operator is Hermitian, so the trace is the sum of g[i] conj(operator[i]): two real dot
// products.
static void traces(cueig_algebra *algebra, void *dst, int64_t pitch, const void *matrix) {
  (void)pitch;
  const cueig_cpu_algebra *cpu = cpu_of(algebra);
  const cueig_kernels *kernels = cueig_cpu_kernels();
  const int64_t size = cpu->operators.n * cpu->operators.n;
  const int64_t length = cueig_doubles_in_operator(&cpu->operators);
  const cueig_complex *g = matrix;
  double *for_re = (double *)cpu->left, *for_im = for_re + length;
  if (cpu->operators.is_complex) {
    memcpy(for_re, g, (size_t)size * sizeof *g);
    cueig_quarter_turn(length, for_re, for_im);
  } else {
    for (int64_t i = 0; i < size; i++) {
      for_re[i] = g[i].re;
      for_im[i] = g[i].im;
    }
  }
  for (int64_t k = 0; k < cpu->operators.count; k++) {
    const double *entries = cpu->operators.data + k * length;
    ((cueig_complex *)dst)[k] = (cueig_complex){kernels->dot(length, for_re, entries),
                                                kernels->dot(length, for_im, entries)};
  }
}

// ---- In the eigenbasis ----

static void diagonalize(cueig_algebra *algebra, void *vectors, const void *h) {
  cueig_cpu_algebra *cpu = cpu_of(algebra);
  const int64_t n = cpu->operators.n;
  const cueig_problem problem = {cueig_scalar_of(CUEIG_COMPLEX128),
                                 n,
                                 {.triangle = CUEIG_TRIANGLE_LOWER, .stride = n, .last = n}};
  cueig_info info = {.algorithm = CUEIG_ALGORITHM_BUILTIN};
  if (cpu->status) return;
  cpu->status = cueig_cpu_solve(&cpu->solver, &problem, h, &cpu->spectrum, cueig_meter_silent(),
                                &info, &cpu->error);
  if (!cpu->status) cueig_cpu_fetch(&cpu->solver, &problem, &cpu->spectrum, vectors);
}

// exp(-i x) - 1 = -2 i sin(x/2) exp(-i x/2), which does not cancel.
static void weigh_by_phase(cueig_algebra *algebra, void *dst, const void *src) {
  const cueig_cpu_algebra *cpu = cpu_of(algebra);
  const int64_t n = cpu->operators.n;
  for (int64_t k = 0; k < n && !cpu->status; k++) {
    const double half = cpu->spectrum.pairs[k].value / 2, sine = sin(half);
    const cueig_complex weight = {-2 * sine * sine, -2 * sine * cos(half)};
    for (int64_t i = k * n; i < (k + 1) * n; i++) {
      ((cueig_complex *)dst)[i] = cueig_times(((const cueig_complex *)src)[i], weight);
    }
  }
}

// The mean of exp(-i t x) is exp(-i x/2) sin(x/2) / (x/2).
static void weigh_by_mean_phase(cueig_algebra *algebra, void *matrix) {
  const cueig_cpu_algebra *cpu = cpu_of(algebra);
  const int64_t n = cpu->operators.n;
  const cueig_pair *pairs = cpu->spectrum.pairs;
  cueig_complex *a = matrix;
  for (int64_t k = 0; k < n && !cpu->status; k++) {
    for (int64_t j = 0; j < k; j++) {
      const double half = pairs[j].value / 2 - pairs[k].value / 2, sine = sin(half);
      const double sinc = half == 0 ? 1 : sine / half;
      const cueig_complex weight = {sinc * cos(half), -sinc * sine};
      a[j + k * n] = cueig_times(a[j + k * n], weight);
      a[k + j * n] = cueig_times(a[k + j * n], cueig_conj(weight));
    }
  }
}

cueig_cpu_algebra cueig_cpu_algebra_lay_out(cueig_host_arena *arena, const cueig_pulses *call) {
  const size_t matrix = (size_t)(call->operators.n * call->operators.n) * sizeof(cueig_complex);
  cueig_cpu_algebra cpu = {
      .algebra = {.operators = call->operators.count,
                  .assemble = assemble,
                  .multiply = multiply,
                  .combine = combine,
                  .square_sum = square_sum,
                  .traces = traces,
                  .diagonalize = diagonalize,
                  .weigh_by_phase = weigh_by_phase,
                  .weigh_by_mean_phase = weigh_by_mean_phase},
      .operators = call->operators,
      .helpers = 1,
  };
  cpu.left = cueig_arena_take(arena, 2, matrix);
  cpu.right = cueig_arena_take(arena, 1, matrix);
  for (int i = 0; i < cueig_slice_matrices(call); i++) {
    cpu.algebra.scratch[i] = cueig_arena_take(arena, 1, matrix);
  }
  return cpu;
}

void cueig_cpu_algebra_free(cueig_cpu_algebra *cpu) {
  cueig_cpu_trim(&cpu->solver);
  cueig_spectrum_free(&cpu->spectrum);
}
