#include "dynamics/march/table.h"

#include <stdlib.h>

#include "base/budget.h"
#include "dynamics/march/tuning.h"

// ---- Lists of entries ----

typedef struct entry {
  int32_t row, col, owner;
  cueig_number value;
} entry;

typedef struct list {
  entry *items;
  int64_t count, capacity;
} list;

// The first failure sticks, as does the finding that there are too many entries.
typedef struct builder {
  const cueig_system *system;
  cueig_meter meter;
  cueig_status status;
  cueig_error *error;
  bool is_too_large;
  int64_t offered;  // entries, to any list
} builder;

static bool goes_on(const builder *b) { return !b->status && !b->is_too_large; }

static void *allocate(builder *b, int64_t count, size_t each) {
  const int64_t bytes = cueig_max(count, 1) * (int64_t)each;
  if (!b->status) b->status = cueig_budget_check_host(bytes, b->error);
  void *memory = b->status ? NULL : malloc((size_t)bytes);
  if (!memory && !b->status) b->status = cueig_fail_memory(b->error, "on the host", bytes, 0);
  return memory;
}

static void add(builder *b, list *l, int64_t row, int64_t col, int64_t owner, cueig_number value) {
  if (++b->offered % HEARING_PERIOD == 0 && !b->status)
    b->status = cueig_meter_report(b->meter, 0, b->error);
  if (value.re == 0 && value.im == 0) return;
  if (l->count == TABLE_ENTRIES) b->is_too_large = true;
  if (!goes_on(b)) return;
  if (l->count == l->capacity) {
    const int64_t capacity = cueig_max(4 * l->capacity, 1024);
    entry *items = allocate(b, capacity, sizeof *items);
    if (!items) return;
    if (l->items) memcpy(items, l->items, (size_t)l->count * sizeof *items);
    free(l->items);
    *l = (list){items, l->count, capacity};
  }
  l->items[l->count++] = (entry){(int32_t)row, (int32_t)col, (int32_t)owner, value};
}

static int by_owner_and_col(const void *first, const void *second) {
  const entry *x = first, *y = second;
  return x->owner != y->owner ? x->owner - y->owner : x->col - y->col;
}

// Sorts by row, owner and column, adds up the entries that share all three, and drops zeros.
static void tidy(builder *b, list *l, int64_t rows) {
  int64_t *ends = goes_on(b) ? allocate(b, rows + 1, sizeof *ends) : NULL;
  entry *sorted = ends ? allocate(b, l->count, sizeof *sorted) : NULL;
  const int64_t count = l->count;
  l->count = 0;
  if (sorted) {
    memset(ends, 0, (size_t)(rows + 1) * sizeof *ends);
    for (int64_t e = 0; e < count; e++) ends[l->items[e].row + 1]++;
    for (int64_t row = 0; row < rows; row++) ends[row + 1] += ends[row];
    for (int64_t e = 0; e < count; e++) sorted[ends[l->items[e].row]++] = l->items[e];
  }
  for (int64_t row = 0, e = 0; sorted && row < rows && goes_on(b); row++) {
    qsort(sorted + e, (size_t)(ends[row] - e), sizeof *sorted, by_owner_and_col);
    while (e < ends[row]) {
      entry sum = sorted[e++];
      for (; e < ends[row] && by_owner_and_col(&sum, &sorted[e]) == 0; e++) {
        sum.value.re += sorted[e].value.re;
        sum.value.im += sorted[e].value.im;
      }
      add(b, l, row, sum.col, sum.owner, sum.value);
    }
  }
  free(sorted);
  free(ends);
}

// ---- G ----

static cueig_number conjugate(cueig_number x) { return (cueig_number){x.re, -x.im}; }

static void add_real(builder *b, list *g, int64_t row, int64_t col, int64_t owner, double value) {
  add(b, g, row, col, owner, (cueig_number){value, 0});
}

// d x[row] / dt gains value x[col].
static void couple_amplitudes(builder *b, list *g, entry e) {
  for (int part = 0; part < 2; part++) {
    const int64_t row = 2 * (int64_t)e.row + part, col = 2 * (int64_t)e.col;
    add_real(b, g, row, col + part, e.owner, e.value.re);
    add_real(b, g, row, col + !part, e.owner, part ? e.value.im : -e.value.im);
  }
}

// d rho[i, j] / dt gains value rho[k, l]. What holds rho is Re (1 - i) rho, and (1 - i) rho is that
// less i times its transpose.
static void couple_entries(builder *b, list *g, int64_t i, int64_t j, int64_t k, int64_t l,
                           int64_t owner, cueig_number value) {
  const int64_t n = b->system->n;
  add_real(b, g, i + j * n, k + l * n, owner, value.re);
  add_real(b, g, i + j * n, l + k * n, owner, value.im);
}

// Adds -i (H - centre) to K, with H made exactly Hermitian.
static void add_operator(builder *b, list *k, int64_t owner) {
  const cueig_terms *h = &b->system->parts[owner];
  for (int64_t row = 0; row < h->n && goes_on(b); row++) {
    double diagonal = 0;
    for (cueig_row r = cueig_row_of(row); cueig_row_next(h, &r);) {
      if (r.col == row) {
        diagonal += r.value.re;
      } else {
        add(b, k, row, r.col, owner, (cueig_number){r.value.im / 2, -r.value.re / 2});
        add(b, k, r.col, row, owner, (cueig_number){-r.value.im / 2, -r.value.re / 2});
      }
    }
    add(b, k, row, row, owner, (cueig_number){0, b->system->centres[owner] - diagonal});
  }
}

// Adds L rho L' to G, and -L'L/2 to K.
static void add_jump(builder *b, list *g, list *k, const cueig_operator *jump) {
  const cueig_terms terms = cueig_operator_terms(jump);
  const int64_t owner = b->system->operators;
  list l = {0};
  for (int64_t row = 0; row < terms.n && goes_on(b); row++) {
    for (cueig_row r = cueig_row_of(row); cueig_row_next(&terms, &r);)
      add(b, &l, row, r.col, 0, r.value);
  }
  tidy(b, &l, terms.n);
  for (int64_t left = 0; left < l.count && goes_on(b); left++) {
    for (int64_t right = 0; right < l.count; right++) {
      const entry x = l.items[left], y = l.items[right];
      const cueig_number product = cueig_number_times(x.value, conjugate(y.value));
      couple_entries(b, g, x.row, y.row, x.col, y.col, owner, product);
      if (x.row == y.row)
        add(b, k, y.col, x.col, owner, (cueig_number){-product.re / 2, -product.im / 2});
    }
  }
  free(l.items);
}

// G x is K x for a vector, and K rho + rho K' + the sum of L rho L' for a matrix.
static void list_generator(builder *b, list *g) {
  const cueig_system *system = b->system;
  list k = {0};
  for (int64_t owner = 0; owner < system->operators; owner++) add_operator(b, &k, owner);
  for (int64_t j = 0; j < system->jump_count; j++) add_jump(b, g, &k, system->jumps[j].op);
  tidy(b, &k, system->n);
  for (int64_t at = 0; at < k.count && goes_on(b); at++) {
    const entry e = k.items[at];
    if (!system->is_open) couple_amplitudes(b, g, e);
    for (int64_t j = 0; system->is_open && j < system->n; j++) {
      couple_entries(b, g, e.row, j, e.col, j, e.owner, e.value);
      couple_entries(b, g, j, e.row, j, e.col, e.owner, conjugate(e.value));
    }
  }
  free(k.items);
}

static void list_transpose(builder *b, list *g) {
  const cueig_rows *rows = &b->system->tables[0].rows;
  for (int64_t row = 0; row < b->system->length; row++) {
    for (int64_t e = rows->starts[row]; e < rows->starts[row + 1]; e++)
      add_real(b, g, rows->cols[e], row, rows->owners[e], rows->values[e]);
  }
}

// ---- Tables ----

static cueig_status pack(cueig_table *table, const list *g, int64_t length, cueig_error *error) {
  CUEIG_TRY(cueig_room_reserve(&table->room, 0, cueig_rows_bytes(g->count, length), error));
  table->rows = cueig_rows_at((double *)table->room.start, g->count, length);
  const cueig_rows *rows = &table->rows;
  table->entries = g->count;
  rows->starts[0] = 0;
  for (int32_t row = 0, e = 0; row < length; row++) {
    for (; e < g->count && g->items[e].row == row; e++) {
      rows->cols[e] = g->items[e].col;
      rows->owners[e] = (uint16_t)g->items[e].owner;
      rows->values[e] = g->items[e].value.re;
    }
    rows->starts[row + 1] = e;
    table->widest = cueig_max(table->widest, e - rows->starts[row]);
  }
  return CUEIG_OK;
}

cueig_status cueig_system_tabulate(cueig_system *system, int count, cueig_meter meter,
                                   cueig_error *error) {
  builder b = {system, meter, .error = error};
  b.is_too_large = system->is_past_tables || system->operators > UINT16_MAX ||
                   system->entries > TABLE_ENTRIES || system->length > TABLE_ENTRIES;
  for (int t = 0; t < count && goes_on(&b); t++) {
    if (system->tables[t].rows.starts) continue;
    list g = {0};
    (t == 0 ? list_generator : list_transpose)(&b, &g);
    tidy(&b, &g, system->length);
    if (goes_on(&b)) b.status = pack(&system->tables[t], &g, system->length, error);
    free(g.items);
  }
  system->is_past_tables = b.is_too_large;
  return b.status;
}
