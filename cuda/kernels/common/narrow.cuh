// The tensor cores' narrow types, float16 and TF32, from Ampere on. Each product is C += A B across
// a warp, spread over the lanes as for mma in hardware.cuh, and cuts its sums off without rounding.
#ifndef CUEIG_NARROW_CUH
#define CUEIG_NARROW_CUH

#include "kernels/common/kernel.cuh"

// No route on an earlier card leads here.
#if __CUDA_ARCH__ >= 800
#define FROM_AMPERE(...) asm(__VA_ARGS__)
#else
#define FROM_AMPERE(...) __trap()
#endif

// It reads the upper 11 bits of each operand's significand.
DEVICE void mma_tf32(float (&c)[4], const float (&a)[4], float2 b) {
  FROM_AMPERE(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[2])), "r"(__float_as_uint(a[1])),
        "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b.x)), "r"(__float_as_uint(b.y)));
}

// Two float16, the first in the lower bits.
using Halves = uint32_t;

// The nearest.
DEVICE Halves to_halves(float x, float y) {
  Halves h = 0;
  FROM_AMPERE("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(h) : "f"(x), "f"(y));
  return h;
}

DEVICE float2 from_halves(Halves h) {
  float2 x;
  asm("{ .reg .f16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y; }"
      : "=f"(x.x), "=f"(x.y)
      : "r"(h));
  return x;
}

DEVICE void mma_halves(float (&c)[4], const Halves (&a)[2], Halves b) {
  FROM_AMPERE(
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(b));
}

// Two such products in one instruction: C += A B + D E.
DEVICE void mma_halves(float (&c)[4], const Halves (&a)[2], Halves b, const Halves (&d)[2],
                       Halves e) {
  FROM_AMPERE(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(d[0]), "r"(d[1]), "r"(b), "r"(e));
}

#endif
