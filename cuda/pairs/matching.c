// The Hungarian method, by shortest augmenting paths. A row whose best column is free costs one
// pass, so a matching that is nearly settled takes rows x cols steps.
#include "pairs/matching.h"

#include <math.h>

// Each array by column has one more, from which a new row's path starts.
cueig_matching cueig_matching_take(cueig_arena *arena, int64_t rows, int64_t cols) {
  cueig_matching m = {rows, cols};
  m.weights = cueig_take(arena, rows * cols, sizeof *m.weights);
  m.owners = cueig_take(arena, cols + 1, sizeof *m.owners);
  m.row_prices = cueig_take(arena, rows, sizeof *m.row_prices);
  m.col_prices = cueig_take(arena, cols + 1, sizeof *m.col_prices);
  m.slacks = cueig_take(arena, cols + 1, sizeof *m.slacks);
  m.previous = cueig_take(arena, cols + 1, sizeof *m.previous);
  m.is_reached = cueig_take(arena, cols + 1, sizeof *m.is_reached);
  return m;
}

// Adds a column to the tree of paths, and returns the nearest one outside it. A free one wins a
// tie.
static int64_t reach(const cueig_matching *m, int64_t from) {
  const int64_t row = m->owners[from];
  int64_t nearest = -1;
  m->is_reached[from] = true;
  for (int64_t j = 0; j < m->cols; j++) {
    if (m->is_reached[j]) continue;
    const double slack = -m->weights[row * m->cols + j] - m->row_prices[row] - m->col_prices[j];
    if (slack < m->slacks[j]) {
      m->slacks[j] = slack;
      m->previous[j] = from;
    }
    if (nearest < 0 || m->slacks[j] < m->slacks[nearest] ||
        (m->slacks[j] == m->slacks[nearest] && m->owners[j] < 0 && m->owners[nearest] >= 0)) {
      nearest = j;
    }
  }
  const double step = m->slacks[nearest];
  for (int64_t j = 0; j <= m->cols; j++) {
    if (m->is_reached[j]) {
      m->row_prices[m->owners[j]] += step;
      m->col_prices[j] -= step;
    } else {
      m->slacks[j] -= step;
    }
  }
  return nearest;
}

void cueig_match(const cueig_matching *m) {
  for (int64_t j = 0; j <= m->cols; j++) {
    m->owners[j] = -1;
    m->col_prices[j] = 0;
  }
  for (int64_t row = 0; row < m->rows; row++) {
    for (int64_t j = 0; j <= m->cols; j++) {
      m->slacks[j] = INFINITY;
      m->is_reached[j] = false;
    }
    m->row_prices[row] = 0;
    m->owners[m->cols] = row;
    int64_t col = m->cols;
    while (m->owners[col] >= 0) col = reach(m, col);
    for (; col != m->cols; col = m->previous[col]) m->owners[col] = m->owners[m->previous[col]];
  }
}
