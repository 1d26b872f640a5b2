// go:build cueig_mpi

#include "cluster.h"

#include <complex.h>
#include <elpa/elpa.h>
#include <mpi.h>
#include <stddef.h>

// ScaLAPACK installs no header.
typedef void transposition(const int *m, const int *n, const double *alpha, const double *a,
                           const int *ia, const int *ja, const int *desca, const double *beta,
                           double *c, const int *ic, const int *jc, const int *descc);
typedef void product(const char *opa, const char *opb, const int *m, const int *n, const int *k,
                     const double *alpha, const double *a, const int *ia, const int *ja,
                     const int *desca, const double *b, const int *ib, const int *jb,
                     const int *descb, const double *beta, double *c, const int *ic, const int *jc,
                     const int *descc);
transposition pdtran_, pztranc_;
product pdgemm_, pzgemm_;
int Csys2blacs_handle(MPI_Comm);
void Cblacs_gridinit(int *context, const char *order, int rows, int columns);

static const double ONE[2] = {1, 0}, ZERO[2] = {0, 0};  // real or complex
static const int FIRST = 1;                             // Fortran's first row or column

// A job solves one matrix, so it has one grid.
static cueig_layout layout;
static MPI_Comm grid;
static struct {
  int kind, context, rows, columns, row_block, column_block, first_row, first_column, stride;
} descriptor;

void cueig_mpi_start(int *rank, int *ranks) {
  int provided;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, rank);
  MPI_Comm_size(MPI_COMM_WORLD, ranks);
}

void cueig_mpi_stop(void) {
  MPI_Barrier(MPI_COMM_WORLD);  // a rank that left with an error would cut off rank 0's message
  MPI_Finalize();
}

void cueig_mpi_sum(double *x, int count) {
  MPI_Allreduce(MPI_IN_PLACE, x, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

void cueig_mpi_max(double *x, int count) {
  MPI_Allreduce(MPI_IN_PLACE, x, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
}

void cueig_mpi_broadcast(void *data, int bytes, int root) {
  MPI_Bcast(data, bytes, MPI_BYTE, root, MPI_COMM_WORLD);
}

void cueig_mpi_form_grid(const cueig_layout *l) {
  layout = *l;
  MPI_Comm_split(MPI_COMM_WORLD, l->local_rows ? 0 : MPI_UNDEFINED, 0, &grid);
  if (grid == MPI_COMM_NULL) return;
  descriptor.context = Csys2blacs_handle(grid);
  Cblacs_gridinit(&descriptor.context, "Column", l->grid_rows, l->grid_columns);
  descriptor.kind = 1;  // dense
  descriptor.rows = descriptor.columns = l->n;
  descriptor.row_block = descriptor.column_block = l->block;
  descriptor.stride = l->local_rows;
}

void cueig_mpi_adjoint(const double *a, double *b) {
  if (grid == MPI_COMM_NULL) return;
  const int *d = (const int *)&descriptor;
  transposition *transpose = layout.is_complex ? pztranc_ : pdtran_;
  transpose(&layout.n, &layout.n, ONE, a, &FIRST, &FIRST, d, ZERO, b, &FIRST, &FIRST, d);
}

void cueig_mpi_multiply(char op, int rows, int columns, const double *a, const double *b,
                        double *c) {
  if (grid == MPI_COMM_NULL) return;
  const int *d = (const int *)&descriptor;
  product *multiply = layout.is_complex ? pzgemm_ : pdgemm_;
  multiply(&op, "N", &rows, &columns, &layout.n, ONE, a, &FIRST, &FIRST, d, b, &FIRST, &FIRST, d,
           ZERO, c, &FIRST, &FIRST, d);
}

bool cueig_mpi_has_gpu_kernels(void) { return ELPA_WITH_NVIDIA_GPU_VERSION; }

// Does nothing once a call has failed.
static void set(elpa_t elpa, const char *name, int value, int *status) {
  if (*status == ELPA_OK) elpa_set_integer(elpa, name, value, status);
}

static int configure(elpa_t elpa, int k, bool on_gpu) {
  int status = ELPA_OK;
  set(elpa, "na", layout.n, &status);
  set(elpa, "nev", k, &status);
  set(elpa, "nblk", layout.block, &status);
  set(elpa, "local_nrows", layout.local_rows, &status);
  set(elpa, "local_ncols", layout.local_columns, &status);
  set(elpa, "mpi_comm_parent", MPI_Comm_c2f(grid), &status);
  set(elpa, "process_row", layout.row, &status);
  set(elpa, "process_col", layout.column, &status);
  if (status == ELPA_OK) status = elpa_setup(elpa);
  set(elpa, "solver", ELPA_SOLVER_2STAGE, &status);
  if (!on_gpu) return status;
  set(elpa, "nvidia-gpu", 1, &status);
  set(elpa, "real_kernel", ELPA_2STAGE_REAL_NVIDIA_GPU, &status);
  set(elpa, "complex_kernel", ELPA_2STAGE_COMPLEX_NVIDIA_GPU, &status);
  return status == ELPA_OK ? elpa_setup_gpu(elpa) : status;
}

static int diagonalise(elpa_t elpa, double *a, double *values, double *vectors) {
  int status;
  if (layout.is_complex && vectors) {
    elpa_eigenvectors(elpa, (double complex *)a, values, (double complex *)vectors, &status);
  } else if (layout.is_complex) {
    elpa_eigenvalues(elpa, (double complex *)a, values, &status);
  } else if (vectors) {
    elpa_eigenvectors(elpa, a, values, vectors, &status);
  } else {
    elpa_eigenvalues(elpa, a, values, &status);
  }
  return status;
}

// Returns a code that is not 0 if any rank's is not, so that none enters a call that others skip.
static int any_failure(int code) {
  int failure = code < 0 ? -code : code;
  MPI_Allreduce(MPI_IN_PLACE, &failure, 1, MPI_INT, MPI_MAX, grid);
  return failure;
}

const char *cueig_mpi_solve(double *a, int k, bool on_gpu, double *values, double *vectors) {
  if (grid == MPI_COMM_NULL) return NULL;
  if (elpa_init(ELPA_API_VERSION) != ELPA_OK) return "the library is older than its headers";
  int status, ignored;
  elpa_t elpa = elpa_allocate(&status);
  if (status == ELPA_OK) {
    status = configure(elpa, k, on_gpu);
    if (!any_failure(status)) status = diagonalise(elpa, a, values, vectors);
    elpa_deallocate(elpa, &ignored);
  }
  elpa_uninit(&ignored);
  return status == ELPA_OK ? NULL : elpa_strerr(status);
}

// Shows this rank only its own entries of the file.
static int set_view(MPI_File file, int64_t offset, MPI_Datatype entry) {
  const int sizes[] = {layout.n, layout.n}, blocks[] = {layout.block, layout.block};
  const int cyclic[] = {MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_CYCLIC};
  const int shape[] = {layout.grid_rows, layout.grid_columns};
  const int place = layout.row * layout.grid_columns + layout.column;  // MPI numbers along rows
  MPI_Datatype part;
  MPI_Type_create_darray(shape[0] * shape[1], place, 2, sizes, cyclic, blocks, shape,
                         MPI_ORDER_FORTRAN, entry, &part);
  MPI_Type_commit(&part);
  const int code = MPI_File_set_view(file, offset, entry, part, "native", MPI_INFO_NULL);
  MPI_Type_free(&part);
  return code;
}

// Writes one block of columns from each rank at a time, which keeps counts and MPI's buffers small.
static int write_columns(MPI_File file, int64_t offset, int k, const double *a) {
  const MPI_Datatype entry = layout.is_complex ? MPI_C_DOUBLE_COMPLEX : MPI_DOUBLE;
  int code = any_failure(set_view(file, offset, entry));
  for (int j = 0; j < k && !code; j += layout.block * layout.grid_columns) {
    const int left = k - j - layout.column * layout.block;
    const int count = layout.local_rows * (left < 0              ? 0
                                           : left < layout.block ? left
                                                                 : layout.block);
    int written = 0;
    MPI_Status status;
    code = MPI_File_write_all(file, a, count, entry, &status);
    if (!code) MPI_Get_count(&status, entry, &written);
    code = any_failure(!code && written != count ? MPI_ERR_IO : code);
    a += (size_t)count * (layout.is_complex ? 2 : 1);
  }
  return code ? code : MPI_File_sync(file);
}

const char *cueig_mpi_write(const char *path, int64_t offset, int k, const double *a) {
  if (grid == MPI_COMM_NULL) return NULL;
  MPI_File file;
  int code = any_failure(MPI_File_open(grid, path, MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
  if (!code) {
    code = write_columns(file, offset, k, a);
    const int closed = MPI_File_close(&file);
    if (!code) code = closed;
  }
  if (!code) return NULL;
  static char message[MPI_MAX_ERROR_STRING];
  int length;
  MPI_Error_string(code, message, &length);
  return message;
}
