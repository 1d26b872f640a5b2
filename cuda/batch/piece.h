// A piece of a batch on the GPU, and the engines that solve all its members at once.
#ifndef CUEIG_BATCH_PIECE_H
#define CUEIG_BATCH_PIECE_H

#include "batch/members.h"
#include "dense/common/job.h"
#include "gpu/gpu.h"
#include "kernels/batch/args.h"

typedef struct cueig_piece_engine {
  cueig_algorithm algorithm;
  bool is_uniform;  // a member's bits do not depend on how many are in its piece

  // Whether it reaches the problem's order on this card.
  bool (*fits)(const cueig_card *card, const cueig_problem *problem);

  // The most members that one piece may have.
  int64_t (*capacity)(int64_t n);

  // As for one matrix, cuSOLVER's own wants count only if there is an entered `gpu` to ask.
  int64_t (*bytes)(cueig_gpu *gpu, const cueig_problem *problem, int64_t count);

  // Queues everything from the checks to the phases. A member's fault goes to the verdict.
  void (*solve)(cueig_gpu *gpu, const cueig_problem *problem, const cueig_members *members,
                void *scratch);
} cueig_piece_engine;

extern const cueig_piece_engine cueig_fused_engine, cueig_two_stage_batched_engine,
    cueig_cusolver_batched_engine;

// Where and how work is solved.
typedef struct cueig_route {
  cueig_lineup lineup;               // for one matrix at a time, and for a member in doubt
  const cueig_piece_engine *pieces;  // on the GPU, unless the members go singly
  bool singly;                       // each member has the whole device to itself
} cueig_route;

// The scratch memory that serves every piece of up to `count` members.
int64_t cueig_piece_bytes(cueig_gpu *gpu, const cueig_piece_engine *engine,
                          const cueig_problem *problem, int64_t count);

// Checks the entries, solves, and waits for the verdict, between enter and leave. The piece's
// arrays are on the device. It allocates nothing there, unless a member must be solved again.
void cueig_piece_solve(cueig_gpu *gpu, const cueig_route *route, const cueig_problem *problem,
                       const cueig_piece *piece, void *scratch, cueig_tally *tally);

#endif
