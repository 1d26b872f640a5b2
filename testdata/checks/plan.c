// The plan, by table, for cards that this machine need not have.
#include "solver/plan.h"

#include "expect.h"

#define GIB(count) ((int64_t)(count) << 30)

enum { T4, RTX_3060, RTX_4090, RTX_5090, A100, H100, NONE, MACHINES };

static const cueig_card cards[] = {
    {0, "T4", 7, 5, 40, .double_slowdown = 32, true, 64 << 10, GIB(15)},
    {0, "RTX 3060", 8, 6, 28, .double_slowdown = 64, true, 99 << 10, GIB(12)},
    {0, "RTX 4090", 8, 9, 128, .double_slowdown = 64, true, 99 << 10, GIB(24)},
    {0, "RTX 5090", 12, 0, 170, .double_slowdown = 64, true, 99 << 10, GIB(32)},
    {0, "A100", 8, 0, 108, .double_slowdown = 2, true, 163 << 10, GIB(40)},
    {0, "H100", 9, 0, 132, .double_slowdown = 2, true, 227 << 10, GIB(80)},
};

#define F32 CUEIG_FLOAT32
#define F64 CUEIG_FLOAT64
#define C64 CUEIG_COMPLEX64
#define C128 CUEIG_COMPLEX128
#define MATRIX CUEIG_WORK_MATRIX, 1
#define BATCH(count) CUEIG_WORK_BATCH, count
#define SLICES(count) CUEIG_WORK_PULSES, count
#define USING(name) .algorithm = CUEIG_ALGORITHM_##name
#define ON(name) .backend = CUEIG_BACKEND_##name

// A letter for each machine: Builtin, LAPACK, CuSOLVER, Two-stage or Fused. It is small where the
// members go together. '!' is a refused option, and '-' a missing GPU.
static const struct row {
  const char *routes;
  cueig_type type;
  int64_t n;
  cueig_work work;
  int64_t count;
  cueig_options options;
} rows[] = {
    {"BBBBBBB", F64, 95, MATRIX},
    {"CCCCTTB", F64, 96, MATRIX},
    {"CCCCTTL", F64, 512, MATRIX},
    {"CTTTTTL", F32, 10240, MATRIX},
    {"LLLLLLL", F64, 512, MATRIX, {ON(CPU)}},
    {"BBBBBBB", F64, 40000, MATRIX, {ON(CPU)}},  // past LAPACK's 32 bits
    {"!!!!!!!", F64, 40000, MATRIX, {USING(LAPACK)}},
    {"FFFFFF-", F64, 32, MATRIX, {ON(GPU)}},
    {"CCCCCC-", F64, 32, MATRIX, {USING(CUSOLVER)}},
    {"CCCCTT-", F64, 33, MATRIX, {ON(GPU)}},
    {"FFFFFF-", F64, 32, MATRIX, {USING(FUSED)}},
    {"!!!!!!!", F64, 33, MATRIX, {USING(FUSED)}},

    // Single precision is ours on a desktop card too, from Ampere on, at any order.
    {"CCCCTTB", F32, 511, MATRIX},
    {"CTTTTTL", F32, 512, MATRIX},
    {"CCCCTTB", C64, 130, MATRIX},
    {"CTTTTTL", C64, 512, MATRIX},
    {"CTTTTTB", F32, 60000, MATRIX},
    {"CTTTTTL", F32, 4096, MATRIX, {.memory_limit = 300 << 20}},
    {"CTTTTT-", C128, 60000, MATRIX, {USING(TWO_STAGE)}},

    {"bbbbbbb", F64, 4, BATCH(1023)},
    {"ffffffb", F64, 4, BATCH(1024)},
    {"ffffffb", F32, 64, BATCH(1000)},
    {"ffffffb", F32, 128, BATCH(1000)},
    {"ffffffb", C128, 64, BATCH(1000)},
    {"cfffffb", F64, 128, BATCH(1000)},
    {"ccccffb", C128, 128, BATCH(1000)},
    {"!!!!ff-", C128, 128, BATCH(1000), {USING(FUSED)}},
    {"ccccttb", F64, 129, BATCH(6)},
    {"CCCCttB", F64, 129, BATCH(5)},
    {"CtttttB", C64, 129, BATCH(2)},
    {"ctttttb", F32, 1024, BATCH(64)},
    {"ccccttb", F64, 2047, BATCH(100)},
    {"CCCCttL", F64, 2048, BATCH(100)},
    {"CCCCTTL", F64, 2049, BATCH(100)},
    {"CTTTTT-", F64, 32, BATCH(100), {USING(TWO_STAGE)}},
    {"Cttttt-", F64, 33, BATCH(100), {USING(TWO_STAGE)}},
    {"lllllll", F64, 64, BATCH(100), {USING(LAPACK)}},
    {"bbbbbbb", F64, 1000, BATCH(2), {ON(CPU)}},

    // A list changes no route, though a device may be left one member, or none.
    {"ffffff-", F64, 8, BATCH(2), {.devices = (const int[]){0, 1, 2}, .device_count = 3}},
    {"CCCCTT-", F64, 64, BATCH(1), {.devices = (const int[]){0, 1}, .device_count = 2}},

    {"bbbbbbb", C128, 2, SLICES(255)},
    {"ffffffb", C128, 2, SLICES(256)},
    {"ccccttb", C128, 243, SLICES(1)},
};

static cueig_status plan_for(cueig_plan *plan, const struct row *row,
                             const cueig_machine *machine) {
  cueig_options options = row->options;
  options.size = sizeof options;
  cueig_problem problem;
  EXPECT(!cueig_problem_init(&problem, CUEIG_CALL_EIGEN_BATCH, NULL, row->type, row->n, &options,
                             &error));
  return cueig_plan_make(plan, &(cueig_request){&problem, row->work, row->count}, machine, &error);
}

static char letter_for(const struct row *row, const cueig_machine *machine) {
  cueig_plan plan;
  const cueig_status status = plan_for(&plan, row, machine);
  if (status) return status == CUEIG_ERROR_OPTION ? '!' : status == CUEIG_ERROR_NO_GPU ? '-' : '?';
  const cueig_route route = plan.route;
  EXPECT(plan.algorithm ==
         (route.pieces ? route.pieces->algorithm : route.lineup.first->algorithm));
  EXPECT(plan.backend == (route.pieces ? CUEIG_BACKEND_GPU : route.lineup.first->backend));
  EXPECT(plan.reason[0]);
  return (route.singly ? "?BLCTF" : "?blctf")[plan.algorithm];
}

static bool check_routes(void) {
  bool passed = true;
  for (const struct row *row = rows; row < rows + sizeof rows / sizeof *rows; row++) {
    char routes[MACHINES + 1] = {0};
    for (int m = 0; m < MACHINES; m++)
      routes[m] = letter_for(row, &(cueig_machine){m == NONE ? NULL : &cards[m], "no card"});
    if (strcmp(routes, row->routes) == 0) continue;
    printf("row %d, of order %d: the routes are %s, not %s\n", (int)(row - rows), (int)row->n,
           routes, row->routes);
    passed = false;
  }
  return passed;
}

static void check_reasons_and_bytes(void) {
  const int64_t n = 10240;
  const struct row large = {NULL, F64, n, MATRIX};
  cueig_plan plan;
  EXPECT(!plan_for(&plan, &large,
                   &(cueig_machine){.no_card = "no driver", .no_lapack = "no library"}));
  EXPECT(plan.algorithm == CUEIG_ALGORITHM_BUILTIN &&
         !strcmp(plan.reason, "no driver; no library"));
  EXPECT(!plan_for(&plan, &large, &(cueig_machine){&cards[RTX_4090]}));
  EXPECT(strstr(plan.reason, "without float64 tensor cores"));
  EXPECT(!plan_for(&plan, &large, &(cueig_machine){&cards[H100]}));

  const cueig_problem problem = {cueig_scalar_of(F64), n};
  const int64_t bytes = cueig_plan_bytes(&plan, &(cueig_request){&problem, MATRIX}, NULL);
  EXPECT(bytes > 3 * n * n * 8 && bytes < 4 * n * n * 8);

  // In single precision, order 20,480 fits a card of 12 GB.
  const cueig_problem single = {cueig_scalar_of(F32), 2 * n};
  EXPECT(cueig_plan_bytes(&plan, &(cueig_request){&single, MATRIX}, NULL) <=
         4 * single.n * single.n * 4);
  EXPECT(cueig_plan_suits(&plan, &problem, &cards[A100]) &&
         !cueig_plan_suits(&plan, &problem, &cards[T4]));
}

// A piece's memory serves every smaller piece.
static void check_piece_bytes(void) {
  const cueig_piece_engine *engines[] = {&cueig_fused_engine, &cueig_two_stage_batched_engine};
  for (int n = 33; n <= 2048; n += n / 3) {
    for (int how = 0; how < 4; how++) {
      const cueig_problem problem = {
          cueig_scalar_of(how % 2 ? F32 : C128), n, {.values_only = how / 2}};
      int64_t before = 0;
      for (int count = 1; count < 1100; count++) {
        const int64_t bytes = cueig_piece_bytes(NULL, engines[n > 100], &problem, count);
        EXPECT(bytes >= before);
        before = bytes;
      }
    }
  }
}

// What is not needed is never loaded.
static void check_needs(void) {
  cueig_problem problem = {cueig_scalar_of(F64), 95};
  const cueig_request request = {&problem, MATRIX};
  const cueig_machine with_card = {&cards[H100]}, without = {0};
  EXPECT(!cueig_plan_needs_card(&request) && !cueig_plan_needs_lapack(&request, &without));
  problem.n = 512;
  EXPECT(cueig_plan_needs_card(&request) && !cueig_plan_needs_lapack(&request, &with_card));
  EXPECT(cueig_plan_needs_lapack(&request, &without));
  problem.options.backend = CUEIG_BACKEND_CPU;
  EXPECT(!cueig_plan_needs_card(&request));
}

static void check_iteration(void) {
  cueig_problem problem = {cueig_scalar_of(F64), 4096, {.range = CUEIG_RANGE_INDICES, .last = 32}};
  const cueig_request request = {&problem, CUEIG_WORK_LEVELS};
  cueig_plan plan;
  EXPECT(cueig_plan_iterates(&problem, 24) && !cueig_plan_iterates(&problem, 4096));
  EXPECT(!cueig_plan_needs_card(&request));
  problem.options.last++;
  EXPECT(!cueig_plan_iterates(&problem, 24));
  problem.n = 1 << 20;
  EXPECT(cueig_plan_iterates(&problem, 1e5));
  EXPECT(!cueig_plan_make(&plan, &request, &(cueig_machine){&cards[RTX_4090]}, &error));
  EXPECT(plan.backend == CUEIG_BACKEND_GPU && plan.algorithm == CUEIG_ALGORITHM_ITERATIVE);
  problem.options.first = 1;
  EXPECT(!cueig_plan_iterates(&problem, 24));
}

int main(void) {
  EXPECT(check_routes());
  check_reasons_and_bytes();
  check_piece_bytes();
  check_needs();
  check_iteration();
  return EXIT_SUCCESS;
}
