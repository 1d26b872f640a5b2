// The filter, applied to a Ritz vector x through its residual r = (H - w) x.
//
// With H and w mapped to G and t, so that [cut, top] becomes [-1, 1],
//   T_k(G) x = T_k(t) x + z_k,  where  z_0 = 0,  z_1 = r,  z_(k+1) = 2 G z_k - z_(k-1) + 2 T_k(t)
//   r.
// Rounding in z is in proportion to r, which falls from round to round. So z can be in single
// precision, and move half the bytes, while x still converges to double precision.
#include <math.h>
#include <stdatomic.h>

#include "base/platform.h"
#include "cpu/loop.h"
#include "gpu/stream.h"
#include "iterative/iteration.h"
#include "iterative/tuning.h"

enum { GPU_SPEEDUP = 100 };  // over one core, roughly

double cueig_filter_rate(const cueig_filter *filter, double level) {
  return acosh(1 + 2 * fmax(filter->cut - level, 0) / (filter->top - filter->cut));
}

int64_t cueig_degree_needed(const cueig_iteration *it, const cueig_filter *filter, int64_t column) {
  const double excess = it->residuals[column] / cueig_aim(it);
  if (!(excess > 1)) return 0;
  const double degree = acosh(excess / OVERSHOOT) / cueig_filter_rate(filter, it->values[column]);
  return (int64_t)fmin(ceil(degree), (double)filter->degree);
}

typedef struct pass {
  cueig_iteration *it;
  const cueig_filter *filter;
  int lanes;
  double done;
  atomic_bool is_stopped;
} pass;

// What one lane works with.
typedef struct lane {
  cueig_algebra algebra;
  cueig_status status;
  cueig_view r, z[2];
} lane;

// In double precision r stays where it is. In single, all three fit the lane's two columns.
static void open_lane(lane *l, const pass *p, int index, cueig_view residual) {
  const cueig_iteration *it = p->it;
  l->algebra = it->algebra;
  if (p->lanes > 1) {
    const int useful = cueig_workers_for((int64_t)cueig_tuned_nanoseconds(&it->h));
    l->algebra.cores = (int)cueig_max(cueig_min(cueig_cores() / p->lanes, useful), 1);
    l->algebra.status = &l->status;  // on the CPU, no step can fail
  }
  const cueig_view room =
      cueig_matrix(cueig_entry(it->scratch, 0, 2 * (int64_t)index),
                   cueig_scalar_with(false, p->filter->is_single), residual.rows, 3);
  l->z[0] = cueig_columns(room, 0, 1);
  l->z[1] = cueig_columns(room, 1, 1);
  l->r = p->filter->is_single ? cueig_columns(room, 2, 1) : residual;
}

// Takes the converged levels out of both z, before they swamp the rest.
static void deflate(cueig_iteration *it, int64_t count) {
  const cueig_view converged = cueig_columns(it->basis, 0, count),
                   z = cueig_columns(it->scratch, 0, 2);
  double *overlaps = it->small[0];
  cueig_tall_gram(&it->tall, overlaps, converged, z, false);
  for (int64_t i = 0; i < 2 * count << z.scalar->is_complex; i++) overlaps[i] = -overlaps[i];
  cueig_tall_rotate(&it->tall, z, converged, overlaps, 1);
}

// Only the calling thread, which has the last lane, may report.
static void report(pass *p, int index, double fraction) {
  cueig_iteration *it = p->it;
  if (index < p->lanes - 1 || p->is_stopped) return;
  const double done = it->done + fraction * (p->done - it->done);
  if (it->algebra.gpu) {
    (void)cueig_gpu_report(it->algebra.gpu, it->meter, done);
  } else if (!cueig_has_failed(it)) {
    *it->algebra.status = cueig_meter_report(it->meter, done, it->algebra.error);
  }
  p->is_stopped = cueig_has_failed(it);
}

// The guards come first: they take longest, so the lanes end together.
static void filter_column(void *context, int64_t item, int index) {
  pass *p = context;
  cueig_iteration *it = p->it;
  const cueig_filter *f = p->filter;
  const int64_t j = it->basis.cols - 1 - item;
  const int64_t degree = j < it->wanted ? cueig_degree_needed(it, f, j) : f->degree;
  if (degree == 0 || it->residuals[j] == 0 || p->is_stopped) return;
  const cueig_view residual = cueig_as_real(cueig_columns(it->spare, j, 1));
  lane l = {0};
  open_lane(&l, p, index, residual);

  const double centre = (f->top + f->cut) / 2, radius = (f->top - f->cut) / 2;
  const double t = (it->values[j] - centre) / radius;
  const double patience = REPORT_NANOSECONDS * (it->algebra.gpu ? GPU_SPEEDUP : 1);
  const int64_t between_reports = (int64_t)ceil(patience / cueig_tuned_nanoseconds(&it->h));
  double older = 1, newer = t;  // T_(k-1)(t) and T_k(t)
  cueig_blend(&l.algebra, l.r, 0, 1 / it->residuals[j], residual);
  // z_1 is r itself, so z_3 subtracts it through `feed`. The rest take turns in two columns.
  cueig_view z = l.r;
  for (int64_t k = 1; k < degree && !p->is_stopped; k++) {
    const cueig_recurrence step = {l.z[k % 2].data,
                                   z.data,
                                   l.r.data,
                                   .scale = 2 / radius,
                                   .shift = centre,
                                   .keep = k > 2 ? -1 : 0,
                                   .feed = 2 * newer - (k == 2)};
    cueig_tuned_step(&it->h, &l.algebra, f->is_single, step);
    z = l.z[k % 2];
    const double next = 2 * t * newer - older;
    older = newer;
    newer = next;
    if (f->deflated > 0 && k > 1 && k % f->interval == 0) deflate(it, f->deflated);
    if (k % between_reports == 0)
      report(p, index, ((double)item + (double)k / (double)degree) / (double)it->basis.cols);
  }
  cueig_blend(&l.algebra, cueig_as_real(cueig_columns(it->basis, j, 1)), newer,
              it->residuals[j] / radius, z);
  report(p, index, (double)(item + 1) / (double)it->basis.cols);
}

void cueig_apply_filter(cueig_iteration *it, const cueig_filter *filter, double done) {
  pass p = {it, filter, filter->deflated > 0 ? 1 : it->lanes, done};
  cueig_loop_run((cueig_loop){filter_column, &p, it->basis.cols, p.lanes});
  it->done = done;
}
