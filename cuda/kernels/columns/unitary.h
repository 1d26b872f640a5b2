// Steps of the problem U v = exp(i w) v.
#ifndef CUEIG_KERNELS_COLUMNS_UNITARY_H
#define CUEIG_KERNELS_COLUMNS_UNITARY_H

#include "kernels/columns/notes.h"

#define CUEIG_PI 3.14159265358979323846

STEP Z on_circle(double angle) { return pair(cos(angle), sin(angle)); }

// Given X'X = I + E, adds to the notes the length of E's column, and an entry past the tolerance.
// Leaves I - E/2, and X times that is unitary to second order.
STEP void find_defect(const cueig_note_args *args, int64_t m, int64_t j) {
  const int64_t n = args->extent.rows;
  cueig_note note = blank_note();
  double sum = 0;
  FOR_SHARE(i, 0, n) {
    const Z unit = pair(i == j, 0), defect = get(args->a, m, i, j) - unit;
    if (!(abs2(defect) <= args->tolerance * args->tolerance))
      note.offending = least(note.offending, i + j * n);
    sum += abs2(defect);
    put(args->a, m, i, j, unit - defect * 0.5);
  }
  note.error = as_error(sqrt(team_sum(sum)));
  add_note(&args->notes[m * n + j], note);
}

// Entry (i, j) of (z X + (z X)') / 2.
STEP Z hermitian_entry(Z z, cueig_array x, int64_t m, int64_t i, int64_t j) {
  return (z * get(x, m, i, j) + mirrored(z * get(x, m, j, i))) * 0.5;
}

// The lower triangle of a becomes the Hermitian part of exp(i turn) b.
STEP void take_cosine(const cueig_circle_args *args, int64_t m, int64_t j) {
  const Z z = on_circle(args->turn);
  FOR_SHARE(i, j, args->extent.rows) put(args->a, m, i, j, hermitian_entry(z, args->b, m, i, j));
}

// Given V as a and U V as b, stores the angle w of v'U v, and notes |U v - exp(i w) v|.
STEP void find_phase(const cueig_circle_args *args, int64_t m, int64_t j) {
  const int64_t n = args->extent.rows;
  Z quotient = pair(0, 0);
  FOR_SHARE(i, 0, n) quotient = quotient + mirrored(get(args->a, m, i, j)) * get(args->b, m, i, j);
  const double im = team_sum(imag(quotient)), angle = atan2(im, team_sum(real(quotient)));
  const Z value = on_circle(angle);
  double sum = 0;
  FOR_SHARE(i, 0, n) sum += abs2(get(args->b, m, i, j) - value * get(args->a, m, i, j));
  cueig_note note = blank_note();
  note.error = as_error(sqrt(team_sum(sum)));
  write_note(&args->notes[m * n + j], note);
  if (team_lane() == 0) args->angles[m * n + j] = angle;
}

// An angle's distance from the member's centre, in [-pi, pi].
STEP double offset_of(const cueig_circle_args *args, int64_t m, int64_t i) {
  const double offset = args->angles[m * args->extent.rows + i] - args->centres[m];
  return fabs(offset) > CUEIG_PI ? offset - copysign(2 * CUEIG_PI, offset) : offset;
}

// b is unitary and nearly diagonal, with these angles. The lower triangle of a becomes its
// logarithm over i, less the centre, to first order: an entry off the diagonal is multiplied by the
// divided difference (s - t) / (exp(i s) - exp(i t)) of the two angles.
STEP void take_logarithm(const cueig_circle_args *args, int64_t m, int64_t j) {
  const double t = offset_of(args, m, j);
  FOR_SHARE(i, j, args->extent.rows) {
    const double s = offset_of(args, m, i), half = (s - t) / 2;
    const Z turn = on_circle(-CUEIG_PI / 2 - args->centres[m] - (s + t) / 2);
    const Z slope = turn * (half == 0 ? 1 : half / sin(half));
    put(args->a, m, i, j, i == j ? pair(t, 0) : hermitian_entry(slope, args->b, m, i, j));
  }
}

// X(name, arguments, lanes)
#define CUEIG_UNITARY_STEPS(X)                       \
  X(find_defect, cueig_note_args, CUEIG_STEP_WARP)   \
  X(take_cosine, cueig_circle_args, CUEIG_STEP_WARP) \
  X(find_phase, cueig_circle_args, CUEIG_STEP_WARP)  \
  X(take_logarithm, cueig_circle_args, CUEIG_STEP_WARP)

#endif
