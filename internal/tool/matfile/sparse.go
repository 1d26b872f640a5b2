package matfile

import (
	"errors"
	"fmt"
	"math"

	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/kron"
)

// SuggestLowest completes the refusal of a matrix that could have stayed an operator.
const SuggestLowest = "for a few levels, --lowest K needs no dense matrix"

// bounds are the options that say what a reader of sparse matrices may make.
type bounds struct {
	Size
	sparseFrom int
}

func (o Options) bounds() bounds { return bounds{o.Limit, o.SparseFrom} }

func (b bounds) keepsSparse(n int) bool {
	return b.sparseFrom > 0 && n >= b.sparseFrom && n <= math.MaxInt32
}

// admitSparse refuses a sparse matrix of order n that is too large for the form that it would take.
func (b bounds) admitSparse(width, n int) error {
	if b.keepsSparse(n) {
		return b.admit(width, n)
	}
	err := b.admit(width, n, n)
	if err != nil && b.sparseFrom == 0 && n <= math.MaxInt32 {
		return fmt.Errorf("%w; %s", err, SuggestLowest)
	}
	return err
}

func matrixOf(h op.Operator, s storage) *Matrix {
	return &Matrix{N: h.Order(), Count: 1, Data: s.allocate(0).data, Operator: &h}
}

// An assembly builds a matrix or an operator from entries in any order. Entries at the same place add up.
type assembly struct {
	n       int
	storage storage
	pending []entry // held back, so that a damaged file fails before it has touched the whole matrix
	array   array

	limit bounds
	kept  []kron.Entry // if it stays sparse
}

type entry struct {
	index int
	value complex128
}

const twoIndicesAndAValue = 32 // bytes

// heldBack entries take 12 MiB.
const heldBack = 1 << 19

func newAssembly(rows, cols int, s storage, limit bounds) (*assembly, error) {
	if rows != cols || rows < 0 {
		return nil, errNotSquare(rows, cols)
	}
	return &assembly{n: rows, storage: s, limit: limit}, limit.admitSparse(s.width(), rows)
}

// expect refuses a count of entries that no honest file of this order has. Repeated places are
// allowed for, as an unassembled finite-element matrix has them.
func (a *assembly) expect(count int) error {
	if count < 0 || count > a.n*a.n+heldBack {
		return fmt.Errorf("it declares %d entries, but a matrix of order %d has only %d", count, a.n, a.n*a.n)
	}
	return nil
}

// expectArrays is expect for formats that keep indices and values apart, and so must be read whole.
func (a *assembly) expectArrays(count int) error {
	if err := a.limit.admit(twoIndicesAndAValue, count); err != nil {
		return err
	}
	return a.expect(count)
}

func (a *assembly) add(i, j int, v complex128) error {
	if i < 0 || i >= a.n || j < 0 || j >= a.n {
		return fmt.Errorf("an entry lies outside the %d x %d matrix", a.n, a.n)
	}
	if a.limit.keepsSparse(a.n) {
		if a.kept = append(a.kept, kron.Entry{Row: i, Col: j, Value: v}); len(a.kept)%listChunk != 0 {
			return nil
		}
		return a.limit.admit(twoIndicesAndAValue, len(a.kept))
	}
	if a.pending = append(a.pending, entry{j*a.n + i, v}); len(a.pending) == heldBack {
		a.flush()
	}
	return nil
}

// addCompressed adds entries in compressed form: those from starts[j] to starts[j+1] are column j,
// or row j, and indices holds their other coordinates.
func (a *assembly) addCompressed(starts, indices []int, values []complex128, byRows bool) error {
	if len(starts) != a.n+1 || starts[0] != 0 {
		return errors.New("the sparse matrix is damaged: its pointers do not match its shape")
	}
	for j := range a.n {
		if starts[j+1] < starts[j] || starts[j+1] > min(len(indices), len(values)) {
			return errors.New("the sparse matrix is damaged: its pointers do not match its entries")
		}
		for k := starts[j]; k < starts[j+1]; k++ {
			row, col := indices[k], j
			if byRows {
				row, col = col, row
			}
			if err := a.add(row, col, values[k]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *assembly) flush() {
	if a.array.data == nil {
		a.array = a.storage.allocate(a.n * a.n)
	}
	for _, e := range a.pending {
		a.array.add(e.index, e.value)
	}
	a.pending = a.pending[:0]
}

func (a *assembly) matrix() *Matrix {
	if a.limit.keepsSparse(a.n) {
		return matrixOf(op.Operator(kron.Sparse(a.n, a.kept)), a.storage)
	}
	a.flush()
	return &Matrix{N: a.n, Count: 1, Data: a.array.data}
}
