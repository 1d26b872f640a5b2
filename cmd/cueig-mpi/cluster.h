// What cueig-mpi asks of MPI, ScaLAPACK and ELPA. Every rank makes each call, from its main thread.
// A failure inside MPI ends the job, except in a file operation.
#ifndef CUEIG_CLUSTER_H
#define CUEIG_CLUSTER_H

#include <stdbool.h>
#include <stdint.h>

// Matrices of order n, dealt out in squares of `block` over a grid of ranks that is numbered down
// its columns. A rank holds its entries column-major, a complex one as two doubles.
typedef struct {
  int n, block, grid_rows, grid_columns;
  int row, column;                // of this rank in the grid
  int local_rows, local_columns;  // 0 in a rank outside the grid
  bool is_complex;
} cueig_layout;

void cueig_mpi_start(int *rank, int *ranks);
void cueig_mpi_stop(void);
void cueig_mpi_sum(double *x, int count);
void cueig_mpi_max(double *x, int count);
void cueig_mpi_broadcast(void *data, int bytes, int root);

// Forms the grid, which the calls below use. Ranks outside it return from those at once.
void cueig_mpi_form_grid(const cueig_layout *layout);

// b = a', the conjugate transpose.
void cueig_mpi_adjoint(const double *a, double *b);

// c = op(a) b in its first `rows` and `columns`, where op is 'N' for a itself or 'C' for a'.
void cueig_mpi_multiply(char op, int rows, int columns, const double *a, const double *b,
                        double *c);

bool cueig_mpi_has_gpu_kernels(void);

// Finds n values, of which the k lowest count, and their vectors unless `vectors` is NULL. It needs
// both triangles of a, and destroys them. Returns NULL, or what went wrong.
const char *cueig_mpi_solve(double *a, int k, bool on_gpu, double *values, double *vectors);

// Writes the first k columns into a file that exists, from `offset`. Returns NULL, or what went
// wrong.
const char *cueig_mpi_write(const char *path, int64_t offset, int k, const double *a);

#endif
