// Steps of the problem A v = w B v.
#ifndef CUEIG_KERNELS_COLUMNS_METRIC_H
#define CUEIG_KERNELS_COLUMNS_METRIC_H

#include "kernels/columns/notes.h"
#include "kernels/common/noise.h"

// Adds to the notes a pivot that is not positive, or that is only what rounding has left of zero.
// A single thread owns it.
STEP void check_pivot(const cueig_pivot_args *args, int64_t m, int64_t j) {
  const int64_t n = args->extent.columns;
  const double pivot = real(get(args->factor, m, j, j)), entry = real(get(args->metric, m, j, j));
  const bool is_sound = pivot > 0 && pivot * pivot > 2 * (double)(j + 1) * DBL_EPSILON * entry;
  if (!is_sound || *args->stopped == j + 1) args->notes[m * n + j].indefinite = j;
}

// Probes X, for which X X' is I on average. With as many as there are rows, it is exactly that.
STEP void make_probe(const cueig_pair_args *args, int64_t m, int64_t j) {
  const int64_t n = args->extent.rows, count = args->extent.columns;
  const double reach = sqrt(3 / (double)count);
  FOR_SHARE(i, 0, n) {
    const double noise = reach * cueig_noise((unsigned)i, (unsigned)j * 0x632be5abU);
    put(args->to, m, i, j, pair(count == n ? (double)(i == j) : noise, 0));
  }
}

STEP double squared_length(cueig_array a, int64_t rows, int64_t m, int64_t j) {
  double sum = 0;
  FOR_SHARE(i, 0, rows) sum += abs2(get(a, m, i, j));
  return team_sum(sum);
}

// Notes a column's squared length, as its norm.
STEP void weigh(const cueig_note_args *args, int64_t m, int64_t j) {
  cueig_note note = blank_note();
  note.norm = as_error(squared_length(args->a, args->extent.rows, m, j));
  write_note(&args->notes[m * args->extent.columns + j], note);
}

// `products` has V'A X, V'B X and V'B V X side by side. So the length of row j of
//
//   V'A X - W V'B X  estimates  |A v - w B v|,    and that of
//   V'B V X - X      estimates  |column j of V'B V - I|.
//
// Adds the greater to the notes, the first taken over |A| |v|.
STEP void judge(const cueig_judge_args *args, int64_t m, int64_t j) {
  const int64_t at = m * args->extent.columns + j, count = args->probe_count;
  double residual = 0, skew = 0;
  FOR_SHARE(p, 0, count) {
    const Z by_a = get(args->products, m, j, p), by_b = get(args->products, m, j, count + p);
    residual += abs2(by_a - by_b * args->values[at]);
    skew += abs2(get(args->products, m, j, 2 * count + p) - get(args->probes, m, j, p));
  }
  const double norm = greatest(args->scales.a[m].norm, 0.25);  // less only if A is 0
  const double length = sqrt(squared_length(args->vectors, args->extent.rows, m, j));
  residual = sqrt(team_sum(residual)) / norm / length;
  skew = sqrt(team_sum(skew));
  cueig_note note = blank_note();
  note.error = length <= DBL_MAX ? greatest(as_error(residual), as_error(skew)) : HUGE_VAL;
  add_note(&args->notes[at], note);
}

// X(name, arguments, lanes)
#define CUEIG_METRIC_STEPS(X)                     \
  X(check_pivot, cueig_pivot_args, 1)             \
  X(make_probe, cueig_pair_args, CUEIG_STEP_WARP) \
  X(weigh, cueig_note_args, CUEIG_STEP_WARP)      \
  X(judge, cueig_judge_args, CUEIG_STEP_WARP)

#endif
