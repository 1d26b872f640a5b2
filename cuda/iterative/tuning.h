// The constants of the iteration. They were chosen by counting the products that Ising chains,
// Heisenberg rings and planted spectra take. A share is a fraction of the spectrum's width.
#ifndef CUEIG_ITERATIVE_TUNING_H
#define CUEIG_ITERATIVE_TUNING_H

// ---- The block ----

// k levels get k / GUARD_DIVISOR + 1 more vectors, which widen the gap that sets the rate.
enum { GUARD_DIVISOR = 2, LEAST_GUARDS = 2 };

// A block that a cluster overflows grows by this factor, while it has fewer vectors than that.
enum { WIDENING = 3, WIDE_ENOUGH = 400 };

// The part of a card that a block may take, unless it is the narrowest.
#define CARD_SHARE 0.9

// Up to this many reals in a vector, the CPU's cores filter a column each, which keeps it in their
// caches and needs no meeting after each step.
enum { LANE_LENGTH = 1 << 21 };

// ---- Residuals, as fractions of the norm ----

// Looser than this, a vector could pass before a lower level has shown in it.
#define LOOSEST_AIM 1e-6

// The aim is this part of the contract's bound, and a round tries for this part of the aim.
#define AIM_SHARE (1.0 / 3)
#define OVERSHOOT 0.25

// A product is not much more accurate than so many ulp of the terms' size.
#define ROUNDING_ULP 16

// ---- The ends of the spectrum ----

// They leave the top of a spin chain's spectrum 1 or 2% short, which its residual and the share
// cover.
enum { LANCZOS_STEPS = 20 };
#define TOP_MARGIN 0.01

// ---- The filter ----

// The most by which a round amplifies any level. The block keeps its rank, and single precision has
// digits left.
#define MOST_GAIN 1e6

// A round is at most so many times as long as the one before, in case a level has yet to show.
enum { MOST_LENGTHENING = 8 };

// Converged levels are projected out if they would leave the last wanted one less gain than e to
// this.
#define DEFLATION_GAIN 3.0

// Single precision serves while the gap to the cut is this fraction of the terms' size.
#define SINGLE_GAP 1e-4

// The cut stays a share above the last wanted level, even if that level fills the block. The share
// starts here, and falls by this factor, to the last, when levels turn out to lie within it.
#define FIRST_DEPTH 2e-3
#define DEEPENING 8
#define LAST_DEPTH 1e-8

// A round is poor if it gains less than this part of the digits that it should.
#define POOR_GAIN 0.2

// A residual that stays this far below the depth is the width of a cluster. In a spectrum that is
// merely dense it stays above a thirtieth.
#define CLUSTER_WIDTH (1.0 / 300)

// It gives up after so many rounds without halving the residual, or so many steps on one vector.
enum { MOST_IDLE_ROUNDS = 16, MOST_STEPS = 1 << 19 };

// Progress is reported after about this much of one core's work, or a hundred times that on a GPU.
#define REPORT_NANOSECONDS 5e7

// ---- Rayleigh and Ritz ----

// A block whose Gram matrix has a worse condition is first made orthonormal, at most so many times.
#define MOST_CONDITION 1e3
enum { MOST_PASSES = 4 };

// An asymmetry of more than so many times the rounding is the operator's own.
#define SKEW_ULP 64

// The noise in a warm start, as a multiple of the least with which a level from outside the block
// would overtake the guards before the others converge.
#define WARM_NOISE 30

#endif
