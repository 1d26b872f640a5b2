//go:build cueig_mpi

package main

// #cgo pkg-config: elpa
// #include <stdlib.h>
// #include "cluster.h"
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"
)

// MPI is called only from the thread that started it.
func init() { runtime.LockOSThread() }

// A world is the ranks of the job. All must call its methods in the same order.
type world struct{ rank, ranks int }

func startWorld() world {
	var rank, ranks C.int
	C.cueig_mpi_start(&rank, &ranks)
	return world{int(rank), int(ranks)}
}

func (world) stop() { C.cueig_mpi_stop() }

func doubles(x []float64) *C.double { return (*C.double)(unsafe.SliceData(x)) }

// sum and max replace each element by its sum or maximum over the ranks.
func (world) sum(x []float64) { C.cueig_mpi_sum(doubles(x), C.int(len(x))) }
func (world) max(x []float64) { C.cueig_mpi_max(doubles(x), C.int(len(x))) }

func (w world) largest(x float64) float64 {
	all := []float64{x}
	w.max(all)
	return all[0]
}

// broadcast overwrites x with the root's.
func broadcast[T byte | int | float64](x []T, root int) {
	C.cueig_mpi_broadcast(unsafe.Pointer(unsafe.SliceData(x)), C.int(len(x)*int(unsafe.Sizeof(x[0]))), C.int(root))
}

// textOf returns the root's text.
func (world) textOf(root int, text string) string {
	length := []int{len(text)}
	broadcast(length, root)
	b := make([]byte, length[0])
	copy(b, text)
	broadcast(b, root)
	return string(b)
}

// agree returns the error of the lowest rank that has one. Every step that can fail on some ranks
// alone ends with it: the others would wait for those for ever.
func (w world) agree(err error) error {
	first, message := w.ranks, ""
	if err != nil {
		first, message = w.rank, err.Error()
	}
	if first = -int(w.largest(float64(-first))); first == w.ranks {
		return nil
	}
	return errors.New(w.textOf(first, message))
}

// onRoot runs a step on rank 0 alone.
func (w world) onRoot(step func() error) error {
	if w.rank != 0 {
		return w.agree(nil)
	}
	return w.agree(step())
}

// The calls below are described in cluster.h.

func (g *grid) form() {
	C.cueig_mpi_form_grid(&C.cueig_layout{
		n: C.int(g.n), block: C.int(g.block), is_complex: g.parts == 2,
		grid_rows: C.int(g.shape[0]), grid_columns: C.int(g.shape[1]),
		row: C.int(g.rank % g.shape[0]), column: C.int(g.rank / g.shape[0]),
		local_rows: C.int(len(g.rows)), local_columns: C.int(len(g.columns)),
	})
}

func (*grid) adjoint(a, b matrix) { C.cueig_mpi_adjoint(doubles(a), doubles(b)) }

func (*grid) multiply(op byte, rows, columns int, a, b, c matrix) {
	C.cueig_mpi_multiply(C.char(op), C.int(rows), C.int(columns), doubles(a), doubles(b), doubles(c))
}

func hasGPUKernels() bool { return bool(C.cueig_mpi_has_gpu_kernels()) }

func (g *grid) diagonalise(a matrix, k int, onGPU bool, vectors matrix) (values []float64, err error) {
	values = make([]float64, g.n)
	if failure := C.cueig_mpi_solve(doubles(a), C.int(k), C.bool(onGPU), doubles(values), doubles(vectors)); failure != nil {
		err = fmt.Errorf("ELPA failed on rank %d: %s", g.rank, C.GoString(failure))
	}
	broadcast(values, 0)
	return values[:k], g.agree(err)
}

func (g *grid) write(path string, offset, k int, a matrix) (err error) {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	if failure := C.cueig_mpi_write(name, C.int64_t(offset), C.int(k), doubles(a)); failure != nil {
		err = errors.New(C.GoString(failure))
	}
	return g.agree(err)
}
