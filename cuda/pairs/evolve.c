// The public call for V exp(-i W t) V' state. A panel of times is V times their amplitudes.
#include <inttypes.h>
#include <math.h>

#include "cpu/loop.h"
#include "pairs/desk.h"

enum { NANOSECONDS_PER_PHASE = 40 };

typedef struct call {
  cueig_desk desk;
  const double *times;         // of the panel
  cueig_complex *start, *now;  // the amplitudes of the levels, on the host
  cueig_port vectors, amplitudes, states;
} call;

static void lay_out(void *context, int64_t width) {
  call *c = context;
  cueig_desk *desk = &c->desk;
  const int64_t n = desk->pairs.n, k = desk->pairs.k;
  const cueig_scalar *wide = cueig_scalar_of(CUEIG_COMPLEX128);
  c->start = cueig_take(desk->here, k, wide->bytes);
  c->now = cueig_take(desk->here, k * width, wide->bytes);
  c->vectors = cueig_port_take(desk, desk->scalar, wide, n * k);
  c->amplitudes = cueig_port_take(desk, wide, wide, k * width);
  c->states = cueig_port_take(desk, wide, wide, n * width);
}

static cueig_status refuse(cueig_error *error, const char *what, int64_t index, const char *fault) {
  cueig_describe(error, CUEIG_ERROR_NOT_FINITE, "%s %" PRId64 " is %s", what, index, fault);
  error->row = index;
  return CUEIG_ERROR_NOT_FINITE;
}

static cueig_status check(const cueig_pairs *pairs, const cueig_complex *state, const double *times,
                          int64_t count, const void *states, cueig_error *error) {
  if (count < 0 || (double)count * (double)pairs->n > 0x1p56)
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "there cannot be %" PRId64 " times", count);
  if ((!state && pairs->n > 0) || (!times && count > 0) || (!states && count * pairs->n > 0))
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the state, the times or the states are NULL");
  for (int64_t i = 0; i < pairs->n; i++) {
    if (!isfinite(state[i].re) || !isfinite(state[i].im))
      return refuse(error, "the state's component", i, "NaN or infinite");
  }
  double largest = 0;
  for (int64_t j = 0; j < pairs->k; j++) largest = fmax(largest, fabs(pairs->values[j]));
  for (int64_t t = 0; t < count; t++) {
    if (!isfinite(times[t] * largest))
      return refuse(error, "time", t, "NaN or infinite, or its phase is past float64");
  }
  return CUEIG_OK;
}

static void turn(void *context, int64_t t, int worker) {
  (void)worker;
  const call *c = context;
  const cueig_pairs *pairs = &c->desk.pairs;
  for (int64_t j = 0; j < pairs->k; j++) {
    const double angle = -pairs->values[j] * c->times[t];
    c->now[j + t * pairs->k] = cueig_times(c->start[j], (cueig_complex){cos(angle), sin(angle)});
  }
}

static cueig_status compute(call *c, const cueig_complex *state, const double *times, int64_t count,
                            cueig_complex *states) {
  cueig_desk *desk = &c->desk;
  const int64_t n = desk->pairs.n, k = desk->pairs.k;
  CUEIG_TRY(check(&desk->pairs, state, times, count, states, &desk->error));
  if (k == 0 || count == 0) {
    if (n * count > 0) memset(states, 0, (size_t)(n * count) * sizeof *states);
    return CUEIG_OK;
  }
  const int64_t width = cueig_desk_open(desk, (double)(n * k) * (double)count,
                                        (double)n * (double)(k + count), count, lay_out, c);
  if (width == 0) return CUEIG_OK;
  const cueig_view v = cueig_port_in(desk, &c->vectors, desk->pairs.vectors, n, k);
  const cueig_view start = cueig_port_view(&c->amplitudes, c->start, k, 1);
  cueig_multiply(&desk->algebra, start, 1, cueig_adjoint(v),
                 cueig_port_in(desk, &c->states, state, n, 1), 0);
  cueig_port_out(desk, &c->amplitudes, c->start, start);
  for (int64_t first = 0; first < count && cueig_desk_goes_on(desk, first, count); first += width) {
    const int64_t cols = cueig_min(width, count - first);
    c->times = times + first;
    cueig_loop_run(
        (cueig_loop){turn, c, cols, cueig_workers_for(k * cols * NANOSECONDS_PER_PHASE)});
    const cueig_view panel = cueig_port_view(&c->states, states + first * n, n, cols);
    cueig_multiply(&desk->algebra, panel, 1, v,
                   cueig_port_in(desk, &c->amplitudes, c->now, k, cols), 0);
    cueig_port_out(desk, &c->states, states + first * n, panel);
  }
  return CUEIG_OK;
}

cueig_status cueig_pairs_evolve(cueig_solver *solver, const cueig_pairs *pairs, const void *state,
                                const double *times, int64_t count, const cueig_options *options,
                                void *states, cueig_error *error) {
  call c;
  const cueig_status status =
      cueig_desk_begin(&c.desk, solver, pairs, CUEIG_NEEDS_ONE | CUEIG_NEEDS_ORTHONORMAL, options);
  return cueig_desk_end(&c.desk, status ? status : compute(&c, state, times, count, states), error);
}
