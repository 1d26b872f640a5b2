#include "pairs/desk.h"

#include <inttypes.h>
#include <math.h>

#include "base/budget.h"
#include "base/platform.h"
#include "gpu/gpu.h"

enum {
  // A panel is wide enough for a product's full speed, and leaves room for progress between them.
  PANEL_ELEMENTS = 1 << 24,
  PANEL_STEP = 256,
  // With fewer multiplications for each element moved, the bus takes longer than the CPU would.
  LEAST_INTENSITY = 32,
};

// ---- The start and the end ----

cueig_status cueig_pairs_read(cueig_pairs *pairs, const cueig_pairs *callers, unsigned needs,
                              cueig_error *error) {
  if (!callers || callers->size < sizeof *pairs)
    return cueig_fail(error, CUEIG_ERROR_SHAPE, "the pairs are NULL, or their size is not set");
  *pairs = *callers;
  const cueig_scalar *scalar = cueig_scalar_of(pairs->type);
  if (!scalar || scalar->is_integer || (unsigned)pairs->equation > CUEIG_EQUATION_UNITARY)
    return cueig_fail(error, CUEIG_ERROR_OPTION, "the pairs' type or equation is unknown");
  const int64_t n = pairs->n, k = pairs->k, members = pairs->members;
  if (k < 0 || k > n || members < 0 || (double)n * (double)k * (double)members > 0x1p56 ||
      ((needs & CUEIG_NEEDS_ONE) && members != 1)) {
    return cueig_fail(error, CUEIG_ERROR_SHAPE,
                      "this call cannot take %" PRId64 " member(s) with %" PRId64
                      " pairs of order %" PRId64,
                      members, k, n);
  }
  if ((needs & CUEIG_NEEDS_ORTHONORMAL) && pairs->equation == CUEIG_EQUATION_METRIC) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "this call needs orthonormal vectors, but the solve had a metric");
  }
  if (k * members == 0) return CUEIG_OK;
  if (!pairs->values) return cueig_fail(error, CUEIG_ERROR_SHAPE, "the values are NULL");
  if (pairs->vectors) return CUEIG_OK;
  return cueig_fail(error, CUEIG_ERROR_OPTION,
                    "there are no vectors: the solve was for values only");
}

cueig_status cueig_refuse_vector(int64_t member, int64_t level, cueig_error *error) {
  cueig_describe(error, CUEIG_ERROR_NOT_FINITE,
                 "level %" PRId64 " meets NaN, or a vector that is not of length 1", level);
  error->col = level;
  return member < 0 ? CUEIG_ERROR_NOT_FINITE : cueig_blame(error, member);
}

cueig_status cueig_desk_begin(cueig_desk *desk, cueig_solver *solver, const cueig_pairs *pairs,
                              unsigned needs, const cueig_options *options) {
  *desk = (cueig_desk){.error = {sizeof desk->error}};
  desk->algebra = cueig_algebra_on_cpu(&desk->status, &desk->error);
  CUEIG_TRY(cueig_pairs_read(&desk->pairs, pairs, needs, &desk->error));
  if (!solver) CUEIG_TRY(cueig_solver_create(&desk->temporary, NULL, &desk->error));
  desk->solver = solver ? solver : desk->temporary;
  CUEIG_TRY(cueig_solver_begin(desk->solver, CUEIG_CALL_PAIRS, desk->pairs.type, desk->pairs.n,
                               options, &desk->error));
  const cueig_problem *problem = &desk->solver->problem;
  desk->scalar = problem->scalar;
  desk->meter = cueig_meter_of(&problem->options);
  desk->limit = problem->options.memory_limit;
  return CUEIG_OK;
}

static cueig_status plan(cueig_desk *desk, double multiplications) {
  cueig_solver *solver = desk->solver;
  const cueig_request request = {&solver->problem, CUEIG_WORK_PRODUCTS,
                                 (int64_t)fmin(multiplications, 0x1p62)};
  return cueig_solver_plan(solver, request, &desk->error);
}

static int64_t measure(cueig_desk *desk, cueig_lay_out *lay_out, void *call, int64_t width) {
  desk->there = desk->host = (cueig_arena){0};
  lay_out(call, width);
  return desk->there.used;
}

static char *reserve_on_host(cueig_desk *desk, int64_t limit, int64_t bytes) {
  cueig_room *room = &desk->solver->dense.room;
  cueig_status *status = desk->algebra.status;
  if (!*status) *status = cueig_budget_check(limit, bytes, &desk->error);
  if (!*status) *status = cueig_room_reserve(room, limit, bytes, &desk->error);
  return room->start;
}

int64_t cueig_desk_open(cueig_desk *desk, double multiplications, double moved, int64_t columns,
                        cueig_lay_out *lay_out, void *call) {
  desk->status = plan(desk, multiplications >= LEAST_INTENSITY * moved ? multiplications : 0);
  if (desk->status) return 0;
  cueig_gpu *gpu = desk->solver->plan.backend == CUEIG_BACKEND_GPU ? desk->solver->dense.gpu : NULL;
  if (gpu) {
    cueig_gpu_enter(gpu, &desk->error);
    desk->algebra = cueig_algebra_on_gpu(gpu);
  }
  desk->here = gpu ? &desk->host : &desk->there;

  int64_t width = cueig_max(PANEL_ELEMENTS / desk->pairs.n, 1);
  width = cueig_min(width < PANEL_STEP ? width : width - width % PANEL_STEP, columns);
  while (!cueig_budget_allows(desk->limit, measure(desk, lay_out, call, width)) && width > 1)
    width = cueig_ceil_div(width, 2);
  char *host = reserve_on_host(desk, gpu ? 0 : desk->limit, desk->here->used);
  if (gpu) desk->there = (cueig_arena){cueig_gpu_reserve(gpu, desk->limit, desk->there.used)};
  if (*desk->algebra.status) return 0;
  *desk->here = (cueig_arena){host};
  lay_out(call, width);
  return *desk->algebra.status ? 0 : width;
}

bool cueig_desk_goes_on(cueig_desk *desk, int64_t done, int64_t total) {
  const double fraction = (double)done / (double)total;
  if (desk->algebra.gpu) return cueig_gpu_report(desk->algebra.gpu, desk->meter, fraction);
  if (!desk->status) desk->status = cueig_meter_report(desk->meter, fraction, &desk->error);
  return !desk->status;
}

cueig_status cueig_desk_end(cueig_desk *desk, cueig_status status, cueig_error *error) {
  if (desk->algebra.gpu) desk->status = cueig_gpu_leave(desk->algebra.gpu);
  if (!status) status = desk->status;
  if (!status && !desk->here) status = plan(desk, 0);  // no work, but a GPU may have been required
  if (!status) status = cueig_meter_report(desk->meter, 1, &desk->error);
  cueig_solver_destroy(desk->temporary);
  return cueig_finish(status, &desk->error, error);
}

// ---- Ports ----

cueig_port cueig_port_take(cueig_desk *desk, const cueig_scalar *outer, const cueig_scalar *inner,
                           int64_t elements) {
  const bool is_remote = desk->algebra.gpu != NULL, converts = outer != inner;
  cueig_port port = {outer, inner, !is_remote && !converts};
  if (!port.is_direct) port.work = cueig_take(&desk->there, elements, inner->bytes);
  if (is_remote)
    port.staged = converts ? cueig_take(&desk->there, elements, outer->bytes) : port.work;
  return port;
}

cueig_view cueig_port_view(const cueig_port *port, const void *callers, int64_t rows,
                           int64_t cols) {
  return cueig_matrix(port->is_direct ? callers : port->work, port->inner, rows, cols);
}

cueig_view cueig_port_in(cueig_desk *desk, const cueig_port *port, const void *callers,
                         int64_t rows, int64_t cols) {
  const cueig_view work = cueig_port_view(port, callers, rows, cols);
  const cueig_view outer =
      cueig_matrix(port->staged ? port->staged : callers, port->outer, rows, cols);
  if (port->staged) cueig_upload(&desk->algebra, outer, callers);
  if (port->outer != port->inner) cueig_convert(&desk->algebra, work, outer, NULL);
  return work;
}

// A download into pages never touched is many times slower than the bus. They are touched while the
// GPU works, by as many threads as do not contend in the kernel.
enum { PAGE_BYTES = 4096, TOUCH_FROM_BYTES = 8 << 20, TOUCHERS = 4 };

typedef struct pages {
  char *start;
  int64_t count;
} pages;

static void touch(void *context, int worker) {
  const pages *p = context;
  for (int64_t i = p->count * worker / TOUCHERS; i < p->count * (worker + 1) / TOUCHERS; i++)
    p->start[i * PAGE_BYTES] = 0;
}

void cueig_port_out(cueig_desk *desk, const cueig_port *port, void *callers, cueig_view view) {
  const cueig_view outer =
      cueig_matrix(port->staged ? port->staged : callers, port->outer, view.rows, view.cols);
  if (port->outer != port->inner) cueig_convert(&desk->algebra, outer, view, NULL);
  if (!port->staged) return;
  const int64_t bytes = view.rows * view.cols * port->outer->bytes;
  if (bytes >= TOUCH_FROM_BYTES)
    cueig_parallel(TOUCHERS, touch, &(pages){callers, bytes / PAGE_BYTES});
  cueig_download(&desk->algebra, callers, outer);
}
