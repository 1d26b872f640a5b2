// H = the sum of row[k] times operator k.
#ifndef CUEIG_OPERATOR_ASSEMBLE_H
#define CUEIG_OPERATOR_ASSEMBLE_H

#include "operator/matrices.h"

// In double precision, real or complex as the operators are.
void cueig_assemble_on_cpu(const cueig_operators *operators, const double *row, double *h);

// Queues it for many rows, in any type.
void cueig_assemble_on_gpu(cueig_gpu *gpu, const cueig_scalar *scalar,
                           const cueig_assemble_args *args);

void cueig_outline_on_gpu(cueig_gpu *gpu, const cueig_outline_args *args);

#endif
