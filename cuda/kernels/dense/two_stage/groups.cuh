// The bulge chase's reflectors, as pack_groups.cu lays them out for undo_chase.cu.
//
// Eight consecutive sweeps' reflectors at one position are a group: I - W V' on 40 rows. A pass is
// 16 groups at each position. Its groups at one position lie within a window of 160 rows, and may
// be applied before any at the next position, 32 rows down.
#pragma once

#include "kernels/common/split.cuh"
#include "kernels/dense/two_stage/band.h"

constexpr int B = CUEIG_BAND, PASS = CUEIG_PASS, GROUP = CUEIG_GROUP;
constexpr int GROUPS = PASS / GROUP, HEIGHT = B + GROUP;

// A tile is 8 rows.
constexpr int GROUP_TILES = HEIGHT / 8, STEP_TILES = B / 8, WINDOW_TILES = (PASS + B) / 8;

// A lane's share of a tile of V or W, as the tensor cores take it.
template <class R>
using Operand = std::conditional_t<is_single<R>, Split, double2>;

// In single precision, these lift Z, V and W to where their low parts keep all their bits. No entry
// of Z may reach 4.
constexpr float Z_SCALE = 0x1p14, V_SCALE = 8, W_SCALE = 16;

DEVICE int positions_of(int n, int pass) { return (n - pass * PASS + B - 1) / B; }

// The packed groups lie in the order in which a pass reads them, one pass after another.
template <class T>
DEVICE T *pass_start(const cueig_undo_chase_args &args, int member, int pass) {
  const int64_t before =
      int64_t{pass} * (positions_of(args.n, 0) + positions_of(args.n, pass - 1)) / 2;
  return static_cast<T *>(args.groups) + member * args.groups_step +
         before * GROUPS * CUEIG_GROUP_ELEMENTS;
}
