// Our own solver, wholly on the GPU:
//
//   G A G' = Q1 B Q1'   by plane rotations G, and then to a band, by matrix products
//   B = Q2 T Q2'   to a tridiagonal matrix, by chasing bulges
//   T = P Q W Q' P'   to a real one by phases P, and to a diagonal W by divide and conquer
//
// and the vectors are G' Q1 Q2 P Q. docs/algorithm.md says why this beats a one-stage reduction.
#include "dense/two_stage/solve.h"

// The share of the time that has passed after each step, at n = 10,000, for progress.
typedef struct milestones {
  double band, tridiagonal, values, chase_undone;
} milestones;
static const milestones with_vectors = {0.3, 0.4, 0.55, 0.8}, without_vectors = {0.75, 0.95};

// Past this order, the product with the basis costs more than the overlap saves.
enum { BASIS_ORDER = 2048 };

// It needs the tensor cores of Ampere, and some of its kernels' blocks wait for one another.
bool cueig_two_stage_runs_on(const cueig_card *card) {
  return card->major >= 8 && card->cooperative && card->shared_bytes >= CUEIG_MOST_SHARED_BYTES;
}

cueig_two_stage cueig_two_stage_take(cueig_arena *arena, cueig_shape shape, cueig_aim aim) {
  const bool vectors = aim != CUEIG_AIM_VALUES;
  cueig_two_stage s = {.meter = cueig_meter_silent(), .bandwidth = shape.n - 1};
  s.values = cueig_take(arena, shape.count * shape.n, sizeof(double));
  s.t = cueig_tridiagonal_take(arena, shape, vectors);
  if (vectors) {
    s.factors = cueig_factors_take(arena, shape);
    s.z = cueig_take_squares(arena, shape);
  }
  const bool has_basis = aim == CUEIG_AIM_ALL_QUICKLY && shape.count == 1 && shape.n <= BASIS_ORDER;
  if (has_basis) {
    s.basis = cueig_take_squares(arena, shape);
    s.divide = cueig_divide_take(arena, shape, s.t, s.z.data, s.values, CUEIG_NO_LARGE_MERGES);
  }

  cueig_arena turns[] = {*arena, *arena, *arena, *arena, *arena};
  s.band = cueig_band_take(&turns[0], shape);
  s.chase = cueig_chase_take(&turns[1], shape);
  if (vectors) {
    if (!has_basis) s.divide = cueig_divide_take(&turns[2], shape, s.t, s.z.data, s.values, 0);
    s.chase_undo = cueig_chase_undo_take(&turns[3], shape);
    s.band_undo = cueig_band_undo_take(&turns[4], shape);
  }
  for (size_t i = 0; i < sizeof turns / sizeof *turns; i++)
    arena->used = cueig_max(arena->used, turns[i].used);
  return s;
}

static bool needs_first_stage(const cueig_two_stage *s) { return s->bandwidth > CUEIG_BAND; }
static bool needs_second_stage(const cueig_two_stage *s) { return s->bandwidth > 1; }

static bool forms_basis(const cueig_two_stage *s) {
  return s->basis.count > 0 && needs_second_stage(s);
}

// z = Q1 Q2 z.
static void undo_stages(const cueig_two_stage *s, cueig_view z, cueig_meter meter) {
  const milestones *after = &with_vectors;
  if (needs_second_stage(s)) {
    cueig_undo_chase(s->gpu, s->a, &s->chase_undo, z,
                     cueig_meter_part(meter, after->values, after->chase_undone));
  }
  if (needs_first_stage(s)) {
    cueig_undo_band(s->gpu, s->a, &s->factors, &s->band_undo, z,
                    cueig_meter_part(meter, after->chase_undone, 1));
  }
}

// Q, in the memory of z.
static cueig_view real_vectors(const cueig_two_stage *s) {
  cueig_view q = s->z;
  q.scalar = s->divide.real;
  return q;
}

static void form_real_vectors(const void *context) {
  const cueig_two_stage *s = context;
  cueig_tridiagonal real = s->t;
  real.phases = NULL;
  cueig_divide_values(s->gpu, &s->divide, cueig_meter_silent());
  cueig_divide_vectors(s->gpu, &s->divide, 0, s->t.n);
  cueig_spread_phases(s->gpu, real, s->divide.args.q, s->divide.args.sorted_column,
                      real_vectors(s));
}

static void form_basis(const void *context) {
  const cueig_two_stage *s = context;
  cueig_spread_phases(s->gpu, s->t, NULL, NULL, s->basis);
  undo_stages(s, s->basis, cueig_meter_silent());
}

// A complex matrix as a real one, with each imaginary part under its real part.
static cueig_view as_real(cueig_view x) {
  const int64_t parts = x.scalar->is_complex ? 2 : 1;
  x.scalar = cueig_scalar_with(false, x.scalar->is_single);
  x.rows *= parts;
  x.stride *= parts;
  return x;
}

void cueig_two_stage_values(const cueig_two_stage *s) {
  const bool vectors = s->z.count > 0;
  const milestones *after = vectors ? &with_vectors : &without_vectors;
  cueig_gpu *gpu = s->gpu;
  if (needs_first_stage(s)) {
    cueig_shuffle(gpu, s->a, (cueig_angles){s->salt, s->t.sizes});
    cueig_reduce_to_band(gpu, s->a, &s->band, vectors ? &s->factors : NULL,
                         cueig_meter_part(s->meter, 0, after->band));
  }
  if (needs_second_stage(s)) cueig_chase_bulges(gpu, s->a, &s->chase, vectors);
  cueig_extract_tridiagonal(gpu, s->a, s->t);
  cueig_gpu_report_ahead(gpu, s->meter, after->tridiagonal);
  if (forms_basis(s)) {
    cueig_gpu_side_by_side(gpu, form_real_vectors, form_basis, s);
  } else if (vectors) {
    cueig_divide_values(gpu, &s->divide,
                        cueig_meter_part(s->meter, after->tridiagonal, after->values));
  } else {
    cueig_bisect(gpu, s->t, s->values);
  }
}

void cueig_two_stage_vectors(const cueig_two_stage *s, int64_t first, int64_t count) {
  cueig_gpu *gpu = s->gpu;
  if (gpu->status || count == 0) return;
  const cueig_view z = forms_basis(s) ? s->a : cueig_part(s->z, 0, 0, s->a.rows, count);
  if (forms_basis(s)) {
    const cueig_algebra algebra = cueig_algebra_on_gpu(gpu);
    cueig_multiply(&algebra, as_real(z), 1, as_real(s->basis), real_vectors(s), 0);
  } else {
    cueig_divide_vectors(gpu, &s->divide, first, count);
    cueig_spread_phases(gpu, s->t, s->divide.args.q, s->divide.args.sorted_column + first, z);
    cueig_gpu_report_ahead(gpu, s->meter, with_vectors.values);
    undo_stages(s, z, s->meter);
  }
  cueig_unshuffle(gpu, cueig_entry(s->a, 0, first), z, needs_first_stage(s),
                  (cueig_angles){s->salt, s->t.sizes});
}
