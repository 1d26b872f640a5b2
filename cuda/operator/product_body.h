// The CPU's products, written once. product_cpu.c includes this file for each precision and family
// of processors, having defined:
//   REAL         float or double
//   NAMED(name)  the name with their suffix
//   TARGET       the attribute that enables the family's instructions
//   EACH_LANE(x, bit)  the list of x[l ^ bit], for each lane l
#ifdef NAMED

#define vector NAMED(vector)
#define UNROLLED _Pragma("GCC unroll 8")
#define LANES ((uint32_t)(sizeof(vector) / sizeof(REAL)))
#define VECTORS ((uint32_t)(CUEIG_FLIP_CHUNK_BYTES / sizeof(vector)))

typedef REAL vector __attribute__((vector_size(32), aligned(sizeof(REAL)), may_alias));

// Moves lane l ^ bit of each vector to lane l. Compilers make one shuffle of each such list.
#define FLIP_LANES(vectors, bit)                               \
  UNROLLED for (uint32_t v = 0; v < VECTORS; v++) {            \
    const vector before = (vectors)[v];                        \
    (vectors)[v] = (vector){EACH_LANE(before, (bit) % LANES)}; \
  }

static inline TARGET REAL NAMED(weight_at)(uint32_t row, const cueig_string *string) {
  static const REAL signs[] = {1, -1};
  const REAL weight = _Generic(signs[0], float : string->single, double : string->weight);
  return string->signs ? signs[__builtin_parity(row & string->signs)] * weight : weight;
}

// The sums of one chunk of rows stay in registers through all the flips.
static TARGET void NAMED(flip_chunk)(const cueig_product_args *a, uint32_t row, REAL *out) {
  const REAL *x = a->step.x;
  const vector *own = (const vector *)(x + row);
  const vector *diagonal = (const vector *)((const REAL *)a->diagonal + row);
  vector sums[VECTORS], taken[VECTORS];
  UNROLLED for (uint32_t v = 0; v < VECTORS; v++) sums[v] =
      (diagonal[v] - (REAL)a->step.shift) * own[v];

  for (const cueig_flip *flip = a->flips; flip < a->flips + a->flip_count; flip++) {
    const cueig_string *first = a->strings + flip->first, *end = first + flip->count;
    const vector *from = (const vector *)(x + ((row ^ flip->mask) & -(VECTORS * LANES)));
    const uint32_t within = flip->mask % (VECTORS * LANES);
    const bool is_uniform = flip->signs % (VECTORS * LANES) == 0;
    REAL weight = NAMED(weight_at)(row, first);
    if (is_uniform) {
      for (const cueig_string *s = first + 1; s < end; s++) weight += NAMED(weight_at)(row, s);
      if (weight == 0) continue;
      if (within == 0) {
        UNROLLED for (uint32_t v = 0; v < VECTORS; v++) sums[v] += weight * from[v];
        continue;
      }
    }
    UNROLLED for (uint32_t v = 0; v < VECTORS; v++) taken[v] = from[v ^ within / LANES];
    if (within & 1) FLIP_LANES(taken, 1)
    if (within & 2) FLIP_LANES(taken, 2)
    if (within & 4 % LANES) FLIP_LANES(taken, 4)
    if (is_uniform) {
      UNROLLED for (uint32_t v = 0; v < VECTORS; v++) sums[v] += weight * taken[v];
      continue;
    }
    for (const cueig_string *s = first; s < end; s++) {
      static const REAL walsh[8][8] = WALSH;
      const vector weights = NAMED(weight_at)(row, s) * *(const vector *)walsh[s->signs % LANES];
      const REAL *signs = walsh[s->signs / LANES % VECTORS];
      UNROLLED for (uint32_t v = 0; v < VECTORS; v++) sums[v] += signs[v] * weights * taken[v];
    }
  }
  UNROLLED for (uint32_t v = 0; v < VECTORS; v++)((vector *)out)[v] = sums[v];
}

// sums += weight low x, where a NULL `low` stands for ones.
static TARGET void NAMED(add_run)(int64_t count, REAL *sums, REAL weight, const REAL *low,
                                  const REAL *x) {
  int64_t i = 0;
  for (; low && i + LANES <= count; i += LANES)
    *(vector *)(sums + i) += weight * *(const vector *)(low + i) * *(const vector *)(x + i);
  for (; i + LANES <= count; i += LANES) *(vector *)(sums + i) += weight * *(const vector *)(x + i);
  for (; i < count; i++) sums[i] += (low ? weight * low[i] : weight) * x[i];
}

static TARGET void NAMED(sum_bands)(const cueig_product_args *a, int64_t top, int64_t rows,
                                    REAL *sums) {
  const REAL *x = a->step.x, *tables = a->tables;
  memset(sums, 0, (size_t)rows * sizeof *sums);
  NAMED(add_run)(rows, sums, 1, (const REAL *)a->diagonal + top, x + top);
  NAMED(add_run)(rows, sums, (REAL)-a->step.shift, NULL, x + top);
  for (int64_t high = top / a->period; high * a->period < top + rows; high++) {
    const int64_t start = high * a->period;
    for (const cueig_band *band = a->bands; band < a->bands + a->band_count; band++) {
      const int64_t from = cueig_max(start + band->from, top);
      const int64_t count = cueig_min(start + band->to, top + rows) - from;
      const REAL weight = tables[band->high + high];
      if (weight == 0 || count <= 0) continue;
      const REAL *low = band->low < 0 ? NULL : tables + band->low + (from - start);
      NAMED(add_run)(count, sums + (from - top), weight, low, x + (from + band->offset));
    }
  }
}

static TARGET void NAMED(tile)(void *context, int64_t tile, int worker) {
  (void)worker;
  const cueig_product_args *a = context;
  const int64_t top = tile * TILE, rows = cueig_min(TILE, a->length - top);
  REAL sums[TILE] __attribute__((aligned(16))), *y = (REAL *)a->step.y + top;
  if (a->flip_count == 0) NAMED(sum_bands)(a, top, rows, sums);
  for (int64_t i = 0; a->flip_count > 0 && i < rows; i += (int64_t)VECTORS * LANES)
    NAMED(flip_chunk)(a, (uint32_t)(top + i), sums + i);

  const REAL scale = (REAL)a->step.scale, keep = (REAL)a->step.keep, feed = (REAL)a->step.feed;
  const REAL *old = keep != 0 ? y : sums, *r = feed != 0 ? (const REAL *)a->step.r + top : sums;
  int64_t i = 0;
  for (; i + LANES <= rows; i += LANES) {
    *(vector *)(y + i) = scale * *(const vector *)(sums + i) + keep * *(const vector *)(old + i) +
                         feed * *(const vector *)(r + i);
  }
  for (; i < rows; i++) y[i] = scale * sums[i] + keep * old[i] + feed * r[i];
}

#undef vector
#undef UNROLLED
#undef LANES
#undef VECTORS
#undef FLIP_LANES
#undef NAMED

#endif
