#include "dynamics/march/deal.h"

#include <stdlib.h>

#include "dynamics/march/table.h"

// Shared memory serves half a warp of doubles at once, if they lie in different banks or are one.
enum { WARP = 32, BANKS = 16, WIDEST_BLOCK = 32 };

int64_t cueig_dealt_threads(const cueig_system *system, const cueig_hand *hand) {
  return cueig_round_up(system->length << hand->split, WARP) +
         (hand->is_grid ? hand->most_threads : 0);
}

// The entries of the table that a thread has yet to place: `count` of them, 2^split apart.
typedef struct share {
  int32_t first, count;
} share;

static share share_of(const cueig_table *table, int64_t length, int64_t thread, int split) {
  const int64_t row = thread >> split, skipped = thread - (row << split);
  if (row >= length) return (share){0, 0};
  const int64_t first = table->rows.starts[row] + skipped, end = table->rows.starts[row + 1];
  return (share){(int32_t)first, (int32_t)cueig_ceil_div(end - first, (int64_t)1 << split)};
}

// An entry of -1 is a zero, which reads the column all the same.
static void place(cueig_table *table, int64_t thread, int slot, int32_t entry, int32_t col) {
  const int64_t at = (int64_t)slot * table->deal.threads + thread;
  table->deal.cols[at] = col;
  table->deal.owners[at] = entry < 0 ? 0 : table->rows.owners[entry];
  table->deal.values[at] = entry < 0 ? 0 : table->rows.values[entry];
}

// ---- For a grid: neighbouring threads should read neighbouring addresses ----

// A real H couples an entry of rho with those near its mirror image, which the transpose has near.
static int32_t nearer(const cueig_system *system, int32_t row, int32_t col) {
  if (!system->is_open) return col;
  const int32_t n = (int32_t)system->n, i = row % n, j = row / n, k = col % n, l = col / n;
  const bool is_mirrored = abs(i - l) + abs(j - k) < abs(i - k) + abs(j - l);
  return is_mirrored ? n * n + l + k * n : col;
}

static void deal_to_grid(cueig_table *table, const cueig_system *system, int width) {
  const int split = table->deal.split;
  for (int64_t thread = 0; thread < table->deal.threads; thread++) {
    const share mine = share_of(table, system->length, thread, split);
    const int32_t row = (int32_t)cueig_min(thread >> split, system->length - 1);
    for (int slot = 0; slot < width; slot++) {
      const int32_t entry = slot < mine.count ? mine.first + (slot << split) : -1;
      place(table, thread, slot, entry,
            entry < 0 ? row : nearer(system, row, table->rows.cols[entry]));
    }
  }
}

// ---- For a block: half a warp should read different banks ----

typedef struct pile {
  int32_t entries[WIDEST_BLOCK];
  int count;
} pile;

// Takes an entry whose bank is free, or is already read at its column. Failing that it takes none,
// and returns -1, unless it must.
static int32_t draw(pile *p, const int32_t *cols, int32_t read[BANKS], bool must) {
  for (int i = 0; i < p->count; i++) {
    const int32_t entry = p->entries[i], col = cols[entry];
    const bool is_free = read[col % BANKS] < 0 || read[col % BANKS] == col;
    if (!is_free && !(must && i == p->count - 1)) continue;
    read[col % BANKS] = col;
    p->entries[i] = p->entries[--p->count];
    return entry;
  }
  return -1;
}

// In each slot the threads with the most entries left choose first.
static void deal_to_half_warp(cueig_table *table, int64_t length, int64_t first, int width) {
  pile piles[BANKS];
  for (int t = 0; t < BANKS; t++) {
    const share mine = share_of(table, length, first + t, table->deal.split);
    piles[t].count = mine.count;
    for (int i = 0; i < mine.count; i++)
      piles[t].entries[i] = mine.first + (i << table->deal.split);
  }
  for (int slot = 0; slot < width; slot++) {
    int32_t read[BANKS], drawn[BANKS], any = 0;
    for (int t = 0; t < BANKS; t++) read[t] = drawn[t] = -1;
    for (int left = width - slot; left > 0; left--) {
      for (int t = 0; t < BANKS; t++) {
        if (drawn[t] >= 0 || piles[t].count != left) continue;
        drawn[t] = draw(&piles[t], table->rows.cols, read, left == width - slot);
        if (drawn[t] >= 0) any = table->rows.cols[drawn[t]];
      }
    }
    for (int t = 0; t < BANKS; t++)
      place(table, first + t, slot, drawn[t], drawn[t] < 0 ? any : table->rows.cols[drawn[t]]);
  }
}

cueig_status cueig_table_deal(cueig_table *table, const cueig_system *system,
                              const cueig_hand *hand, cueig_error *error) {
  const int64_t threads = cueig_dealt_threads(system, hand), slots = threads * hand->width;
  cueig_deal *deal = &table->deal;
  if (table->deal_width == hand->width && deal->threads == threads && deal->split == hand->split)
    return CUEIG_OK;
  table->deal_width = 0;
  CUEIG_TRY(cueig_room_reserve(&table->deal_room, 0, cueig_table_bytes(slots), error));
  *deal = (cueig_deal){(int32_t)threads, hand->split, .values = (double *)table->deal_room.start};
  deal->cols = (int32_t *)(deal->values + slots);
  deal->owners = (uint16_t *)(deal->cols + slots);
  if (hand->is_grid) {
    deal_to_grid(table, system, hand->width);
  } else {
    for (int64_t first = 0; first < threads; first += BANKS)
      deal_to_half_warp(table, system->length, first, hand->width);
  }
  table->deal_width = hand->width;
  return CUEIG_OK;
}
