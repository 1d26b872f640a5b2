// Steps that take matrices in and eigenpairs out.
#ifndef CUEIG_KERNELS_COLUMNS_ENDS_H
#define CUEIG_KERNELS_COLUMNS_ENDS_H

#include "kernels/columns/notes.h"

// A member's notes become one.
STEP void summarise(const cueig_summary_args *args, int64_t m, int64_t column) {
  (void)column;
  cueig_note note = blank_note();
  FOR_SHARE(i, 0, args->extent.rows) note = joined(note, args->notes[m * args->extent.rows + i]);
  write_note(&args->summaries[m], note);
}

// to = from.
STEP void convert(const cueig_pair_args *args, int64_t m, int64_t j) {
  FOR_SHARE(i, 0, args->extent.rows) put(args->to, m, i, j, get(args->from, m, i, j));
}

// Entry (i, j) of the Hermitian matrix that the input stands for, before the two sides are
// averaged.
STEP Z reading(const cueig_input_args *args, int64_t m, int64_t i, int64_t j) {
  const bool counts = i > j ? args->has_lower : args->has_upper;
  const Z x = get(args->from, m, counts ? i : j, counts ? j : i);
  if (i == j && !(args->has_lower && args->has_upper)) return pair(real(x), 0);
  return counts ? x : mirrored(x);
}

// Notes the largest modulus, and an entry that is not finite.
STEP void measure(const cueig_input_args *args, int64_t m, int64_t j) {
  const int64_t n = args->extent.rows;
  cueig_note note = blank_note();
  FOR_SHARE(i, args->has_upper ? 0 : j, args->has_lower ? n : j + 1) {
    const Z x = reading(args, m, i, j);
    if (fabs(real(x)) + fabs(imag(x)) <= note.largest) continue;
    if (fabs(real(x)) <= DBL_MAX && fabs(imag(x)) <= DBL_MAX) {
      note.largest = greatest(note.largest, fmin(hypot(real(x), imag(x)), DBL_MAX));
    } else {
      note.not_finite = least(note.not_finite, i + j * n);
    }
  }
  write_note(&args->notes[m * n + j], note);
}

// to = (from + from') / 2, scaled. Adds to the notes its 1-norm, and an entry that is not
// Hermitian.
STEP void admit(const cueig_input_args *args, int64_t m, int64_t j) {
  const int64_t n = args->extent.rows;
  const double root = ldexp(1.0, -exponent_of(&args->summaries[m]) / 2);  // its square may overflow
  const double allowed = args->summaries[m].largest * root * root * args->tolerance;
  cueig_note note = blank_note();
  double norm = 0;
  FOR_SHARE(i, 0, n) {
    const Z x = reading(args, m, i, j) * root * root;
    const Z y = mirrored(reading(args, m, j, i)) * root * root, mean = (x + y) * 0.5;
    if (i >= j && abs2(x - y) > allowed * allowed)
      note.offending = least(note.offending, i + j * n);
    norm += args->to.is_complex ? sqrt(abs2(mean)) : fabs(real(mean));
    put(args->to, m, i, j, mean);
  }
  note.norm = team_sum(norm);
  add_note(&args->notes[m * n + j], note);
}

// The row that is to be real and positive.
STEP int64_t anchor_of(const cueig_output_args *args, int64_t m, int64_t column) {
  const int64_t n = args->extent.rows;
  double largest = 0;
  FOR_SHARE(i, 0, n) largest = greatest(largest, abs2(get(args->from, m, i, column)));
  const double enough = team_max(largest) * args->phase_factor * args->phase_factor;
  int64_t anchor = n - 1;
  FOR_SHARE(i, 0, anchor) {
    if (abs2(get(args->from, m, i, column)) >= enough) anchor = i;
  }
  return team_least(anchor);
}

// Writes a pair in the caller's type and scale, with its phase fixed. Notes a value that overflows.
STEP void deliver(const cueig_output_args *args, int64_t m, int64_t j) {
  const cueig_scales scales = args->scales;
  const int of_a = scales.a ? exponent_of(&scales.a[m]) : 0;
  const int of_b = scales.b ? exponent_of(&scales.b[m * scales.b_step]) : 0;
  const int64_t at = m * args->extent.columns + j, column = args->order ? args->order[at] : j;
  const int64_t anchor = anchor_of(args, m, column);
  const Z pivot = get(args->from, m, anchor, column);
  const double size = sqrt(abs2(pivot)), scale = ldexp(1.0, -of_b / 2);
  const Z turn = pair(real(pivot) / size * scale, -imag(pivot) / size * scale);
  FOR_SHARE(i, 0, args->extent.rows) {
    const Z x = get(args->from, m, i, column) * turn;
    put(args->to, m, i, j, pair(real(x) + 0.0, i == anchor ? 0 : imag(x) + 0.0));  // never -0
  }
  if (team_lane() != 0) return;
  args->to_values[at] = ldexp(args->from_values[at], of_a - of_b) + 0.0;
  args->notes[at] = blank_note();
  if (fabs(args->to_values[at]) > DBL_MAX) args->notes[at].not_finite = j;
}

// X(name, arguments, lanes)
#define CUEIG_END_STEPS(X)                          \
  X(summarise, cueig_summary_args, CUEIG_STEP_WARP) \
  X(convert, cueig_pair_args, CUEIG_STEP_WARP)      \
  X(measure, cueig_input_args, CUEIG_STEP_WARP)     \
  X(admit, cueig_input_args, CUEIG_STEP_WARP)       \
  X(deliver, cueig_output_args, CUEIG_STEP_WARP)

#endif
