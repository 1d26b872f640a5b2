// Single precision as the sum of two float16. Their 22 bits and two signs hold a number to an ulp,
// or else to 2^-25, and none may pass 65,504. So scale by a power of two first.
#pragma once

#include "kernels/common/kernel.cuh"
#include "kernels/common/narrow.cuh"

// Two neighbouring numbers.
struct alignas(8) Split {
  Halves low, high;
};

DEVICE Split split(float x, float y) {
  const Halves high = to_halves(x, y);
  const float2 taken = from_halves(high);
  return {to_halves(x - taken.x, y - taken.y), high};
}
