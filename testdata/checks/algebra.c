// Every operation of the algebra's table, on each device and in each type, against plain loops.
#include "algebra/algebra.h"

#include <math.h>

#include "base/element.h"
#include "expect.h"
#include "gpu/device.h"
#include "gpu/memory.h"

// Each operand is a part of each member of an array of this shape.
enum { STRIDE = 143, MEMBERS = 2, STEP = STRIDE * STRIDE + 3, ELEMENTS = MEMBERS * STEP };

static cueig_complex on_host[4][ELEMENTS];
static cueig_complex *arrays;  // three of them, where the algebra works

static cueig_view whole(void *data, const cueig_scalar *scalar) {
  return cueig_matrix(data, scalar, ELEMENTS, 1);
}

static cueig_view operand(void *data, const cueig_scalar *scalar, int64_t rows, int64_t cols,
                          bool adjoint) {
  const cueig_view all = cueig_repeated(cueig_matrix(data, scalar, STRIDE, STRIDE), MEMBERS, STEP);
  return adjoint ? cueig_adjoint(cueig_part(all, 2, 1, cols, rows))
                 : cueig_part(all, 2, 1, rows, cols);
}

static cueig_complex at(cueig_view view, int64_t m, int64_t i, int64_t j) {
  const void *entry =
      cueig_entry(cueig_member(view, m), view.adjoint ? j : i, view.adjoint ? i : j);
  return view.adjoint ? cueig_conj(cueig_load(view.scalar, entry, 0))
                      : cueig_load(view.scalar, entry, 0);
}

static void put(cueig_view view, int64_t m, int64_t i, int64_t j, cueig_complex x) {
  cueig_store(view.scalar, cueig_entry(cueig_member(view, m), i, j), 0, x);
}

// Small integers, so that every result is exact in every type.
static void fill(const cueig_algebra *algebra, const cueig_scalar *scalar) {
  for (int o = 0; o < 3; o++) {
    for (int i = 0; i < ELEMENTS; i++)
      cueig_store(scalar, on_host[o], i, (cueig_complex){rand() % 9 - 4, rand() % 9 - 4});
    cueig_upload(algebra, whole(arrays + o * ELEMENTS, scalar), on_host[o]);
  }
}

// Holds all of the third array, with what lies around the result, against the host's.
static bool matches(const cueig_algebra *algebra, const cueig_scalar *scalar) {
  cueig_download(algebra, on_host[3], whole(arrays + 2 * ELEMENTS, scalar));
  bool same = *algebra->status == CUEIG_OK;
  for (int i = 0; i < ELEMENTS; i++) {
    const cueig_complex got = cueig_load(scalar, on_host[3], i),
                        want = cueig_load(scalar, on_host[2], i);
    same &= got.re == want.re && got.im == want.im;
  }
  return same;
}

static void check_product(const cueig_algebra *algebra, const cueig_scalar *scalar,
                          const int size[3], int adjoints, double beta) {
  const int m = size[0], n = size[1], k = size[2];
  const double alpha = -0.5;
  fill(algebra, scalar);
  const cueig_view a = operand(on_host[0], scalar, m, k, adjoints & 1),
                   b = operand(on_host[1], scalar, k, n, adjoints & 2);
  const cueig_view c = operand(on_host[2], scalar, m, n, false);
  if (beta == 0 && m > 0) {
    put(c, 0, 0, 0, (cueig_complex){NAN, NAN});
    cueig_upload(algebra, whole(arrays + 2 * ELEMENTS, scalar), on_host[2]);
  }
  cueig_multiply(algebra, operand(arrays + 2 * ELEMENTS, scalar, m, n, false), alpha,
                 operand(arrays, scalar, m, k, adjoints & 1),
                 operand(arrays + ELEMENTS, scalar, k, n, adjoints & 2), beta);
  for (int e = 0; e < MEMBERS * m * n; e++) {
    const int member = e / (m * n), i = e % m, j = e / m % n;
    cueig_complex sum = beta == 0 ? (cueig_complex){0, 0} : cueig_scaled(at(c, member, i, j), beta);
    for (int l = 0; l < k; l++) {
      const cueig_complex term = cueig_times(at(a, member, i, l), at(b, member, l, j));
      sum = (cueig_complex){sum.re + alpha * term.re, sum.im + alpha * term.im};
    }
    put(c, member, i, j, sum);
  }
  EXPECT(matches(algebra, scalar));
}

static void check_copy_and_sum(const cueig_algebra *algebra, const cueig_scalar *scalar) {
  fill(algebra, scalar);
  cueig_copy(algebra, operand(arrays + 2 * ELEMENTS, scalar, 5, 3, false),
             operand(arrays, scalar, 5, 3, false));
  for (int e = 0; e < MEMBERS * 15; e++) {
    put(operand(on_host[2], scalar, 5, 3, false), e / 15, e % 5, e / 5 % 3,
        at(operand(on_host[0], scalar, 5, 3, false), e / 15, e % 5, e / 5 % 3));
  }
  EXPECT(matches(algebra, scalar));

  const cueig_view sum = whole(arrays + 2 * ELEMENTS, scalar);
  cueig_add(algebra, sum, sum, whole(arrays, scalar));
  for (int i = 0; i < ELEMENTS; i++) {
    const cueig_complex x = cueig_load(scalar, on_host[0], i),
                        y = cueig_load(scalar, on_host[2], i);
    cueig_store(scalar, on_host[2], i, (cueig_complex){x.re + y.re, x.im + y.im});
  }
  EXPECT(matches(algebra, scalar));
}

static bool was_refused(const cueig_algebra *algebra) {
  const bool refused = *algebra->status == CUEIG_ERROR_SHAPE;
  *algebra->status = CUEIG_OK;
  return refused;
}

static void check_refusals(const cueig_algebra *algebra) {
  const cueig_scalar *real = cueig_scalar_of(CUEIG_FLOAT64);
  const cueig_view square = cueig_matrix(NULL, real, 4, 4), wide = cueig_matrix(NULL, real, 4, 5);
  const cueig_view integers = cueig_matrix(NULL, cueig_scalar_of(CUEIG_INT64), 4, 4);
  const cueig_view tall = cueig_matrix(NULL, real, INT64_C(1) << 31, 4);
  const cueig_view products[][3] = {
      {square, wide, square},
      {square, square, wide},
      {square, square, cueig_matrix(NULL, cueig_scalar_of(CUEIG_FLOAT32), 4, 4)},
      {square, square, cueig_repeated(square, 2, 16)},
      {cueig_adjoint(square), square, square},
      {integers, integers, integers},
      {square, cueig_adjoint(tall), tall},
  };
  for (size_t i = 0; i < sizeof products / sizeof *products; i++) {
    cueig_multiply(algebra, products[i][0], 1, products[i][1], products[i][2], 0);
    EXPECT(was_refused(algebra));
  }
  cueig_copy(algebra, square, wide);
  EXPECT(was_refused(algebra));
  cueig_add(algebra, square, square, integers);
  EXPECT(was_refused(algebra));
  cueig_upload(algebra, cueig_part(wide, 0, 0, 3, 5), NULL);
  EXPECT(was_refused(algebra));
}

static void check_all(const cueig_algebra *algebra) {
  // The last two reach BLAS, and cross the edges of our own product's tiles.
  const int sizes[][3] = {{0, 2, 2}, {3, 2, 0}, {1, 1, 1}, {7, 5, 9}, {21, 100, 130}, {135, 3, 5}};
  for (cueig_type type = CUEIG_FLOAT32; type <= CUEIG_COMPLEX128; type++) {
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
      for (int how = 0; how < 12; how++)
        check_product(algebra, cueig_scalar_of(type), sizes[s], how % 4, how / 4);
    }
    check_copy_and_sum(algebra, cueig_scalar_of(type));
  }
  check_refusals(algebra);
}

// Large enough for the tensor cores, and for a second stretch of the sum. An entry of 13 bits needs
// both its halves, and every sum is still exact.
static void check_halves(cueig_gpu *gpu, const cueig_scalar *scalar, int adjoints) {
  const int64_t m = 1027, n = scalar->is_complex ? 515 : 1030, k = scalar->is_complex ? 521 : 1033;
  const int64_t sizes[] = {m * k, k * n, m * n}, bytes = cueig_halves_bytes(scalar, m, n, k);
  cueig_algebra algebra = cueig_algebra_on_gpu(gpu);
  cueig_arena arena = {cueig_gpu_reserve(gpu, 0, bytes + 4 * m * (n + k) * scalar->bytes)};
  algebra.halves = (cueig_halves){cueig_take(&arena, bytes, 1), bytes, 1 << 14};
  cueig_view host[3], device[3];
  for (int o = 0; o < 3; o++) {
    const int64_t rows = o == 1 ? k : m, cols = o == 0 ? k : n,
                  reach = o == adjoints % 2 ? 4099 : 1;
    const bool adjoint = o < 2 && adjoints >> o & 1;
    host[o] = cueig_matrix(malloc((size_t)(sizes[o] * scalar->bytes)), scalar,
                           adjoint ? cols : rows, adjoint ? rows : cols);
    for (int64_t i = 0; i < sizes[o]; i++)
      cueig_store(scalar, host[o].data, i,
                  (cueig_complex){reach * (rand() % 3 - 1), reach * (rand() % 3 - 1)});
    device[o] = host[o];
    device[o].data = cueig_take(&arena, sizes[o], scalar->bytes);
    cueig_upload(&algebra, device[o], host[o].data);
    host[o].adjoint = device[o].adjoint = adjoint;
  }
  EXPECT(bytes > 0);
  cueig_multiply(&algebra, device[2], -1, device[0], device[1], 2);
  cueig_view got = host[2];
  got.data = malloc((size_t)(sizes[2] * scalar->bytes));
  cueig_download(&algebra, got.data, device[2]);
  for (int64_t i = 0; i < m; i++) {
    const int64_t j = (n - 1 + 7 * i) % n;
    cueig_complex sum = cueig_scaled(at(host[2], 0, i, j), 2);
    for (int64_t l = 0; l < k; l++) {
      const cueig_complex term = cueig_times(at(host[0], 0, i, l), at(host[1], 0, l, j));
      sum = (cueig_complex){sum.re - term.re, sum.im - term.im};
    }
    EXPECT(at(got, 0, i, j).re == sum.re && at(got, 0, i, j).im == sum.im);
  }
  free(got.data);
  for (int o = 0; o < 3; o++) free(host[o].data);
}

int main(void) {
  static cueig_complex memory[3 * ELEMENTS];
  cueig_status status = CUEIG_OK;
  cueig_algebra algebra = cueig_algebra_on_cpu(&status, &error);
  arrays = memory;
  check_all(&algebra);
  algebra.own_product = true;
  check_all(&algebra);

  cueig_gpu *gpu;
  EXPECT(!cueig_gpu_borrow(&gpu, 0, &error));
  algebra = cueig_algebra_on_gpu(gpu);
  arrays = cueig_gpu_reserve(gpu, 0, sizeof memory);
  check_all(&algebra);
  for (int adjoints = 0; adjoints < 3; adjoints++) {
    check_halves(gpu, cueig_scalar_of(CUEIG_FLOAT32), adjoints);
    check_halves(gpu, cueig_scalar_of(CUEIG_COMPLEX64), adjoints);
  }
  EXPECT(!cueig_gpu_give_back(gpu));
  return EXIT_SUCCESS;
}
