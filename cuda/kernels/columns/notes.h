// Notes on columns, and the scale that they give a matrix.
#ifndef CUEIG_KERNELS_COLUMNS_NOTES_H
#define CUEIG_KERNELS_COLUMNS_NOTES_H

#include "kernels/columns/team.h"

STEP cueig_note blank_note(void) {
  const cueig_note note = {0, 0, 0, INT64_MAX, INT64_MAX, INT64_MAX};
  return note;
}

STEP cueig_note joined(cueig_note a, cueig_note b) {
  const cueig_note both = {greatest(a.largest, b.largest),  greatest(a.norm, b.norm),
                           greatest(a.error, b.error),      least(a.not_finite, b.not_finite),
                           least(a.offending, b.offending), least(a.indefinite, b.indefinite)};
  return both;
}

// Stores what the lanes have found between them.
STEP void write_note(cueig_note *to, cueig_note own) {
  const cueig_note all = {team_max(own.largest),     team_max(own.norm),
                          team_max(own.error),       team_least(own.not_finite),
                          team_least(own.offending), team_least(own.indefinite)};
  if (team_lane() == 0) *to = all;
}

// The same, on top of what an earlier step found.
STEP void add_note(cueig_note *to, cueig_note own) {
  write_note(to, team_lane() == 0 ? joined(*to, own) : own);
}

// A matrix is divided by 2 to this power, which is even, and leaves its largest entry in [1/4, 1).
STEP int exponent_of(const cueig_note *summary) {
  const int exponent = summary->largest > 0 ? ilogb(summary->largest) + 1 : 0;
  return exponent + (exponent & 1);
}

#endif
