// The tuned products on the CPU, in vectors of 32 bytes. A worker takes a tile of rows at a time.
#include "cpu/loop.h"
#include "operator/forms.h"

enum { TILE = 1024 };  // its sums stay in the first-level cache

// Entry (i, j) is -1 if i & j has an odd number of bits.
#define WALSH                                                                                     \
  {                                                                                               \
    {1, 1, 1, 1, 1, 1, 1, 1}, {1, -1, 1, -1, 1, -1, 1, -1}, {1, 1, -1, -1, 1, 1, -1, -1},         \
        {1, -1, -1, 1, 1, -1, -1, 1}, {1, 1, 1, 1, -1, -1, -1, -1}, {1, -1, 1, -1, -1, 1, -1, 1}, \
        {1, 1, -1, -1, -1, -1, 1, 1}, {1, -1, -1, 1, -1, 1, 1, -1},                               \
  }

#define FOUR_LANES(x, from, bit)                                             \
  (x)[(from) ^ (bit)], (x)[((from) + 1) ^ (bit)], (x)[((from) + 2) ^ (bit)], \
      (x)[((from) + 3) ^ (bit)]

// As in cpu/simd.c.
#if defined(__x86_64__) && (!defined(_WIN32) || defined(__clang__))
#define AVX2 __attribute__((target("avx2,fma")))
#define HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#else
#define AVX2
#define HAS_AVX2 false
#endif

#define REAL double
#define EACH_LANE(x, bit) FOUR_LANES(x, 0, bit)
#define NAMED(name) name##_double
#define TARGET
#include "operator/product_body.h"
#undef TARGET
#define NAMED(name) name##_double_avx2
#define TARGET AVX2
#include "operator/product_body.h"
#undef TARGET
#undef EACH_LANE
#undef REAL

#define REAL float
#define EACH_LANE(x, bit) FOUR_LANES(x, 0, bit), FOUR_LANES(x, 4, bit)
#define NAMED(name) name##_single
#define TARGET
#include "operator/product_body.h"
#undef TARGET
#define NAMED(name) name##_single_avx2
#define TARGET AVX2
#include "operator/product_body.h"

void cueig_product_on_cpu(const cueig_product_args *args, bool is_single, int workers) {
  static void (*const tiles[2][2])(void *, int64_t, int) = {{tile_double, tile_single},
                                                            {tile_double_avx2, tile_single_avx2}};
  cueig_loop_run((cueig_loop){tiles[HAS_AVX2][is_single], (void *)args,
                              cueig_ceil_div(args->length, TILE), workers});
}
