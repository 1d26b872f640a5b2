#include "solver/plan.h"

#include <inttypes.h>

#include "solver/engines.h"
#include "solver/thresholds.h"

// A plan in the making.
typedef struct draft {
  const cueig_problem *problem;
  const cueig_machine *machine;
  cueig_algorithm asked, chosen;
  cueig_text reason;
  cueig_error *error;
} draft;

// Chooses the algorithm. Its reason may follow.
static cueig_status choose(draft *d, cueig_algorithm algorithm) {
  d->chosen = algorithm;
  return CUEIG_OK;
}

#define choose_because(d, algorithm, ...) \
  (cueig_append(&(d)->reason, "; " __VA_ARGS__), choose(d, algorithm))

static bool fits(const draft *d, cueig_algorithm algorithm, const char **why) {
  return cueig_engines_of(algorithm).one->fits(d->machine, d->problem, why);
}

// ---- Iteration ----

static bool selects_an_end(const cueig_problem *problem) {
  const cueig_options *options = &problem->options;
  return options->range == CUEIG_RANGE_INDICES &&
         (options->first == 0 || options->last == problem->n);
}

bool cueig_plan_iterates(const cueig_problem *problem, double entries) {
  const int64_t n = problem->n;
  if (problem->options.algorithm) return problem->options.algorithm == CUEIG_ALGORITHM_ITERATIVE;
  return selects_an_end(problem) && n >= ITERATIVE_ORDER &&
         cueig_selected(problem) * ORDER_PER_LEVEL <= n &&
         (n >= ALWAYS_ITERATIVE_ORDER ||
          (double)(cueig_selected(problem) + 1) * entries * ORDER_PER_ENTRY <= (double)n);
}

static cueig_status choose_iteration(draft *d, const cueig_request *request) {
  if (request->work != CUEIG_WORK_LEVELS) {
    return cueig_fail(
        d->error, CUEIG_ERROR_OPTION,
        "the iterative solver takes only operators, on one device and with no metric");
  }
  if (!selects_an_end(d->problem)) {
    return cueig_fail(d->error, CUEIG_ERROR_OPTION,
                      "the iterative solver needs a selection of the lowest or the highest levels");
  }
  if (d->asked) return choose(d, d->asked);
  return choose_because(d, CUEIG_ALGORITHM_ITERATIVE, "iteration is quicker for so few levels");
}

// ---- One at a time, or together ----

// Whether the work can only go a matrix at a time.
static bool is_solitary(const cueig_request *request) {
  if (request->work != CUEIG_WORK_BATCH) return request->work == CUEIG_WORK_MATRIX;
  const cueig_problem *problem = request->problem;
  return problem->options.algorithm != CUEIG_ALGORITHM_FUSED &&
         (request->count == 1 || problem->n > TOGETHER_ORDER);
}

// That, or it had better, unless the two-stage solver takes the members together.
static bool goes_singly(const cueig_request *request) {
  const cueig_problem *problem = request->problem;
  const cueig_algorithm asked = problem->options.algorithm;
  const bool few = request->count <= FEW_MEMBERS && problem->n >= FEW_FROM_ORDER && !asked &&
                   problem->options.backend != CUEIG_BACKEND_CPU;
  const bool large = problem->n >= SINGLY_ORDER && asked != CUEIG_ALGORITHM_FUSED;
  return is_solitary(request) || (request->work == CUEIG_WORK_BATCH &&
                                  (few || large || asked == CUEIG_ALGORITHM_TWO_STAGE));
}

// ---- The back end ----

// The GPU is quicker once `size` reaches `from`. `measure` says what they are, as in "order".
typedef struct crossing {
  const char *measure;
  int64_t size, from;
} crossing;

static crossing crossing_of(const cueig_request *request) {
  const cueig_type type = request->problem->scalar->type;
  const int64_t n = request->problem->n, count = request->count;
  if (goes_singly(request)) return (crossing){"order", n, GPU_ORDER};
  if (request->work == CUEIG_WORK_LEVELS) return (crossing){"order", n, ITERATIVE_GPU_ORDER};
  if (request->work == CUEIG_WORK_PRODUCTS)
    return (crossing){"a multiplication count of", count, PRODUCT_MULTIPLICATIONS};
  if (request->work == CUEIG_WORK_TRAJECTORIES)
    return (crossing){"an entry count, in a long pulse, of", count, TRAJECTORY_ENTRIES};
  if (request->work == CUEIG_WORK_BATCH) {
    return (crossing){"an entry count of", count * n * n, batch_entries[type]};
  }
  const int64_t order = cueig_min(n, PULSE_ENTRIES);  // so that nothing overflows
  return (crossing){"an entry count of", cueig_min(count, PULSE_ENTRIES) * order * order,
                    PULSE_ENTRIES};
}

// That is refused whatever the machine.
static bool is_too_large_to_fuse(const cueig_request *request) {
  const char *why;
  return goes_singly(request) && request->problem->options.algorithm == CUEIG_ALGORITHM_FUSED &&
         !cueig_engines_of(CUEIG_ALGORITHM_FUSED).one->fits(NULL, request->problem, &why);
}

bool cueig_plan_needs_card(const cueig_request *request) {
  const cueig_options *options = &request->problem->options;
  if (is_too_large_to_fuse(request)) return false;
  if (options->backend != CUEIG_BACKEND_AUTO) return options->backend == CUEIG_BACKEND_GPU;
  const crossing gpu = crossing_of(request);
  return gpu.size >= gpu.from;
}

static bool runs_on_gpu(const cueig_request *request, const cueig_machine *machine) {
  return machine->card && cueig_plan_needs_card(request);
}

static cueig_status explain_backend(draft *d, const cueig_request *request) {
  const crossing gpu = crossing_of(request);
  const bool is_missing = cueig_plan_needs_card(request) && !d->machine->card;
  if (d->problem->options.backend != CUEIG_BACKEND_AUTO) {
    if (is_missing) return cueig_fail(d->error, CUEIG_ERROR_NO_GPU, "%s", d->machine->no_card);
    cueig_append(&d->reason, "%s", request->resident ? "the buffers live there" : "as asked");
  } else if (is_missing) {
    cueig_append(&d->reason, "%.200s", d->machine->no_card);
  } else if (gpu.size < gpu.from) {
    cueig_append(&d->reason, "the CPU is quicker below %s %" PRId64, gpu.measure, gpu.from);
  } else {
    cueig_append(&d->reason, "the GPU is quicker from %s %" PRId64, gpu.measure, gpu.from);
  }
  return CUEIG_OK;
}

// ---- The engine, on the CPU ----

static bool prefers_lapack(const cueig_request *request) {
  const cueig_problem *problem = request->problem;
  if (problem->options.algorithm) return problem->options.algorithm == CUEIG_ALGORITHM_LAPACK;
  return goes_singly(request) && problem->n >= LAPACK_ORDER;
}

bool cueig_plan_needs_lapack(const cueig_request *request, const cueig_machine *machine) {
  return !runs_on_gpu(request, machine) && prefers_lapack(request);
}

static cueig_status choose_on_cpu(draft *d, const cueig_request *request) {
  const char *why;
  if (prefers_lapack(request)) {
    if (fits(d, CUEIG_ALGORITHM_LAPACK, &why)) return choose(d, CUEIG_ALGORITHM_LAPACK);
    if (!d->asked) return choose_because(d, CUEIG_ALGORITHM_BUILTIN, "%s", why);
    return cueig_fail(d->error, CUEIG_ERROR_OPTION, "LAPACK was asked for, but %s", why);
  }
  if (d->asked || request->work == CUEIG_WORK_PULSES) return choose(d, CUEIG_ALGORITHM_BUILTIN);
  if (!goes_singly(request)) {
    return choose_because(d, CUEIG_ALGORITHM_BUILTIN,
                          "the built-in solver can give each core its own members");
  }
  return choose_because(d, CUEIG_ALGORITHM_BUILTIN, "the built-in solver is quicker below order %d",
                        LAPACK_ORDER);
}

// ---- The engine, on the GPU ----

// Only data-centre cards from Ampere on have float64 tensor cores.
static bool is_slow_in_float64(const cueig_card *card) {
  return card->major < 8 || card->double_slowdown > FAST_SLOWDOWN;
}

static cueig_status choose_for_matrix(draft *d) {
  const cueig_algorithm ours = CUEIG_ALGORITHM_TWO_STAGE, theirs = CUEIG_ALGORITHM_CUSOLVER;
  const cueig_problem *problem = d->problem;
  const bool is_slow = is_slow_in_float64(d->machine->card);
  const int64_t from = is_slow ? DESKTOP_ORDER : TWO_STAGE_ORDER;
  if (d->asked && d->asked != ours) return choose(d, d->asked);
  const char *why;
  if (!d->asked && fits(d, CUEIG_ALGORITHM_FUSED, &why)) {
    return choose_because(d, CUEIG_ALGORITHM_FUSED, "one kernel of ours solves so small a matrix");
  }
  if (!d->asked && is_slow && !problem->scalar->is_single) {
    return choose_because(d, theirs, "cuSOLVER is quicker on a card without float64 tensor cores");
  }
  if (!fits(d, ours, &why)) return choose_because(d, theirs, "%s", why);
  if (!d->asked && problem->n < from) {
    return choose_because(d, theirs, "cuSOLVER is quicker until order %" PRId64, from);
  }
  if (d->asked) return choose(d, ours);
  return choose_because(d, ours, "the two-stage solver is quicker from order %" PRId64, from);
}

static bool takes_together(const draft *d, cueig_algorithm algorithm) {
  return cueig_engines_of(algorithm).many->fits(d->machine->card, d->problem);
}

static bool two_stage_takes_together(const draft *d, const cueig_request *request) {
  if (is_solitary(request) || !takes_together(d, CUEIG_ALGORITHM_TWO_STAGE)) return false;
  if (d->asked) return d->asked == CUEIG_ALGORITHM_TWO_STAGE;
  if (is_slow_in_float64(d->machine->card) && !d->problem->scalar->is_single) return false;
  return !takes_together(d, CUEIG_ALGORITHM_FUSED);
}

static cueig_status choose_for_pieces(draft *d, const cueig_request *request) {
  const cueig_algorithm fused = CUEIG_ALGORITHM_FUSED;
  const bool reach = takes_together(d, fused);
  if (d->asked == fused && !reach) {
    return cueig_fail(d->error, CUEIG_ERROR_OPTION,
                      "the fused kernels do not reach order %" PRId64 " on this card",
                      d->problem->n);
  }
  if (d->asked) return choose(d, d->asked);
  if (two_stage_takes_together(d, request)) {
    return choose_because(d, CUEIG_ALGORITHM_TWO_STAGE,
                          "the two-stage solver takes such members together");
  }
  if (reach) return choose_because(d, fused, "the fused kernels are quicker than cuSOLVER");
  return choose_because(d, CUEIG_ALGORITHM_CUSOLVER,
                        "on this card, cuSOLVER is quicker past the fused kernels' orders");
}

// ---- The whole ----

cueig_status cueig_plan_make(cueig_plan *plan, const cueig_request *request,
                             const cueig_machine *machine, cueig_error *error) {
  const cueig_problem *problem = request->problem;
  const bool on_gpu = runs_on_gpu(request, machine);
  draft d = {problem, machine, problem->options.algorithm,
             .reason = {plan->reason, sizeof plan->reason}, .error = error};
  const bool singly = goes_singly(request) && !(on_gpu && two_stage_takes_together(&d, request));
  if (is_too_large_to_fuse(request)) {
    return cueig_fail(error, CUEIG_ERROR_OPTION,
                      "the fused kernels take this order only in batches and buffers");
  }
  CUEIG_TRY(explain_backend(&d, request));
  plan->backend = on_gpu ? CUEIG_BACKEND_GPU : CUEIG_BACKEND_CPU;
  if (request->work == CUEIG_WORK_PRODUCTS) return CUEIG_OK;  // they need no engine
  if (request->work == CUEIG_WORK_TRAJECTORIES) {  // nor do these, and the code is our own
    plan->algorithm = on_gpu ? CUEIG_ALGORITHM_FUSED : CUEIG_ALGORITHM_BUILTIN;
    return CUEIG_OK;
  }
  if (request->work == CUEIG_WORK_LEVELS || d.asked == CUEIG_ALGORITHM_ITERATIVE) {
    plan->algorithm = CUEIG_ALGORITHM_ITERATIVE;
    return choose_iteration(&d, request);
  }
  CUEIG_TRY(!on_gpu  ? choose_on_cpu(&d, request)
            : singly ? choose_for_matrix(&d)
                     : choose_for_pieces(&d, request));

  if (on_gpu && machine->card->is_pretended)
    cueig_append(&d.reason, "; CUEIG_PRETEND_CARD describes the card as a GeForce");

  const cueig_engines engines = cueig_engines_of(d.chosen);
  plan->algorithm = d.chosen;
  const bool in_pieces = on_gpu && !singly;
  plan->route = (cueig_route){{in_pieces ? NULL : engines.one, cueig_reserves_of(plan->backend)},
                              in_pieces ? engines.many : NULL,
                              singly};
  return CUEIG_OK;
}

int64_t cueig_plan_bytes(const cueig_plan *plan, const cueig_request *request, cueig_gpu *gpu) {
  const cueig_route *route = &plan->route;
  return route->pieces
             ? cueig_piece_bytes(gpu, route->pieces, request->problem, 1)
             : cueig_dense_bytes(gpu, route->lineup.first, request->problem, request->resident);
}

bool cueig_plan_suits(const cueig_plan *plan, const cueig_problem *problem,
                      const cueig_card *card) {
  const char *why;
  return plan->route.pieces ? plan->route.pieces->fits(card, problem)
                            : plan->route.lineup.first->fits(&(cueig_machine){card}, problem, &why);
}
