// What is marched: a closed or open system, as the real equation dx/dt = G x.
//
// Closed, x is the state's n pairs (re, im), and G = -i (H - centre). That leaves out a phase,
// which the caller puts back. Open, x is the n^2 numbers Re rho + Im rho of a Hermitian matrix, and
// G is the Lindbladian. Either way G is a sum over owners: the operators, each times its
// coefficient, and last the damping, times 1.
#ifndef CUEIG_DYNAMICS_MARCH_SYSTEM_H
#define CUEIG_DYNAMICS_MARCH_SYSTEM_H

#include "base/meter.h"
#include "cpu/room.h"
#include "kernels/dynamics/march.h"
#include "operator/matrices.h"
#include "operator/product.h"

// G, or its transpose, as a sparse matrix. Within a row the entries ascend by owner.
typedef struct cueig_table {
  cueig_rows rows;
  int64_t entries, widest;
  cueig_room room;

  // As it was last dealt to the threads of a kernel of this width: see deal.h.
  cueig_deal deal;
  int deal_width;
  cueig_room deal_room;
} cueig_table;

typedef struct cueig_jump {
  cueig_operator *op;
  cueig_operator *adjoint;  // NULL if it is full
} cueig_jump;

// All zeros is the empty state.
typedef struct cueig_system {
  bool is_open;
  cueig_jump *jumps;
  int64_t jump_count;
  double damping;  // bounds the norm of their part of G

  bool is_measured;  // and has what follows
  int64_t n, length, operators;
  cueig_terms terms;   // of H, with a part for each operator
  cueig_terms *parts;  // the same, one by one
  double *centres;     // of each operator's spectrum
  double *radii;       // bound the norm of each one's part of G
  double entries;      // about as many as G has
  cueig_room room;

  cueig_table tables[2];  // G and its transpose, once a call has asked
  bool is_past_tables;

  cueig_tuned *tuned;  // each operator, for x as it is held, once a call has asked
  cueig_backend tuned_for;
  cueig_room tuned_room;
} cueig_system;

// Checks and copies the jumps, of order n, and makes the system open.
cueig_status cueig_system_open(cueig_system *system, int64_t n, const cueig_operator *const *jumps,
                               int64_t count, cueig_error *error);

// Measures the operators, unless that has been done. They are the parts of `sum`, or if that is
// NULL the matrices. Both must outlast the system.
cueig_status cueig_system_measure(cueig_system *system, const cueig_matrices *matrices,
                                  const cueig_operator *sum, cueig_meter meter, cueig_error *error);

// Tunes the operators of a closed system for a back end, unless they are small or full.
cueig_status cueig_system_tune(cueig_system *system, cueig_backend backend, cueig_error *error);

void cueig_system_free(cueig_system *system);

// Whether so many of the entries are there that a matrix is the better way to apply them.
bool cueig_terms_are_full(const cueig_terms *h, int64_t operators);

#endif
