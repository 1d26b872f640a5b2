// Stands in for hardware.cuh and narrow.cuh of cuda/kernels/common, which hold the inline PTX that
// has no plain alternative.
#ifndef CUEIG_HARDWARE_CUH
#define CUEIG_HARDWARE_CUH
#define CUEIG_NARROW_CUH

namespace emulator {

// The tensor cores round in double precision, but in single they cut the sum off.
inline void settle(double &c, double sum) { c = sum; }
inline void settle(float &c, double sum) {
  c = float(bit_cast<double>(bit_cast<uint64_t>(sum) & ~uint64_t{0} << 29));
}

// C += the sum of COUNT products A B across a warp, where C and each A are 16 x 8. With
// g = lane / 4 and t = lane % 4, c and a hold entries (g, 2t), (g, 2t + 1), (g + 8, 2t),
// (g + 8, 2t + 1), and b holds (2t, g) and (2t + 1, g).
struct Factors {
  double a[4], b[2];
};

template <class R, int COUNT>
void multiply(R (&c)[4], const Factors (&factors)[COUNT]) {
  struct Part {
    R *c;
    const Factors *factors;
  } mine = {c, factors};
  meet_warp(~0u, &mine, [](void *const parts[]) {
    double left[16][8 * COUNT], right[8 * COUNT][8];
    for (int lane = 0; lane < LANES; lane++) {
      const Part *part = static_cast<Part *>(parts[lane]);
      if (!part) fail("mma needs the whole warp, but lane %d has returned", lane);
      for (int f = 0, g = lane / 4, k = lane % 4 * 2; f < COUNT; f++, k += 8) {
        for (int i = 0; i < 4; i++) left[g + i / 2 * 8][k + i % 2] = part->factors[f].a[i];
        for (int i = 0; i < 2; i++) right[k + i][g] = part->factors[f].b[i];
      }
    }
    for (int lane = 0; lane < LANES; lane++) {
      R *sums = static_cast<Part *>(parts[lane])->c;
      for (int i = 0; i < 4; i++) {
        const int row = lane / 4 + i / 2 * 8, column = lane % 4 * 2 + i % 2;
        double sum = sums[i];
        for (int k = 0; k < 8 * COUNT; k++) sum = fma(left[row][k], right[k][column], sum);
        settle(sums[i], sum);
      }
    }
  });
}

}  // namespace emulator

inline void mma(double (&c)[4], const double (&a)[4], double2 b) {
  emulator::multiply(c, {{{a[0], a[1], a[2], a[3]}, {b.x, b.y}}});
}

inline void mma_tf32(float (&c)[4], const float (&a)[4], float2 b) {
  const auto read = [](float x) { return __uint_as_float(__float_as_uint(x) & ~0x1fffu); };
  emulator::multiply(c,
                     {{{read(a[0]), read(a[1]), read(a[2]), read(a[3])}, {read(b.x), read(b.y)}}});
}

using Halves = uint32_t;

namespace emulator {

struct Unpacked {
  _Float16 x, y;
};

inline Factors factors_of(const Halves (&a)[2], Halves b) {
  const auto top = bit_cast<Unpacked>(a[0]), bottom = bit_cast<Unpacked>(a[1]);
  const auto right = bit_cast<Unpacked>(b);
  return {{float(top.x), float(top.y), float(bottom.x), float(bottom.y)},
          {float(right.x), float(right.y)}};
}

}  // namespace emulator

inline Halves to_halves(float x, float y) {
  return emulator::bit_cast<Halves>(emulator::Unpacked{_Float16(x), _Float16(y)});
}

inline float2 from_halves(Halves h) {
  const auto both = emulator::bit_cast<emulator::Unpacked>(h);
  return {float(both.x), float(both.y)};
}

inline void mma_halves(float (&c)[4], const Halves (&a)[2], Halves b) {
  emulator::multiply(c, {emulator::factors_of(a, b)});
}

inline void mma_halves(float (&c)[4], const Halves (&a)[2], Halves b, const Halves (&d)[2],
                       Halves e) {
  emulator::multiply(c, {emulator::factors_of(a, b), emulator::factors_of(d, e)});
}

// One turn of a wait for another block or warp.
inline void relax() { emulator::yield(); }

// Here the giver waits too.
template <int>
void give_signal() {
  __syncthreads();
}

template <int>
void await_signal() {
  __syncthreads();
}

#endif
