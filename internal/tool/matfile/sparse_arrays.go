package matfile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cueig/cueig/internal/tool/hostmem"
)

// A part is a stored array that may be one of those of a sparse matrix.
type part struct {
	shape   []int
	fortran bool
	storage storage
	other   string // what it holds, if not numbers
	each    func(count int, visit func(k int, v complex128)) error
	text    func() (string, error)
}

// count returns the number of elements, or an error if they would exceed the limit as complex128.
func (p part) count(limit Size) (int, error) {
	if slices.Contains(p.shape, 0) {
		return 0, nil
	}
	count := 1
	for _, extent := range p.shape {
		count *= extent
	}
	return count, limit.admit(16, p.shape...)
}

// indices reads at most most integers.
func (p part) indices(most int, limit Size) (indices []int, err error) {
	count, err := p.count(limit)
	if err != nil {
		return nil, err
	}
	if count > most || p.other != "" {
		return nil, errSparseParts
	}
	err = p.each(count, func(_ int, v complex128) { indices = append(indices, toIndex(v)) })
	return indices, err
}

// sparseArrays are a matrix in one of scipy.sparse's formats, whose arrays go by SciPy's names: data,
// and the index arrays of that format.
type sparseArrays struct {
	parts   map[string]part
	format  string
	limit   bounds
	fromOne bool // pointers that start at 1 mean that the indices do too, as in Julia and Fortran
}

var errSparseParts = errors.New("the sparse matrix is damaged: its arrays do not fit each other")

func (z sparseArrays) variable(name string, shape []int) variable {
	square := len(shape) == 2 && shape[0] == shape[1]
	return variable{name: name, shape: shape, square: square, load: func() (*Matrix, error) { return z.load(shape[0]) }}
}

func (z sparseArrays) load(n int) (*Matrix, error) {
	add := map[string]func(*assembly, sparseData) error{
		"csr": z.addRows, "csc": z.addColumns, "coo": z.addCoordinates, "dia": z.addDiagonals, "bsr": z.addBlocks,
	}[z.format]
	if add == nil {
		return nil, fmt.Errorf("the sparse format %.20q is unknown", z.format)
	}
	p, err := z.part("data")
	if err != nil {
		return nil, err
	}
	count, err := p.count(z.limit.Size)
	if err != nil {
		return nil, err
	}
	a, err := newAssembly(n, n, p.storage, z.limit)
	if err != nil {
		return nil, err
	}
	stored := count
	if z.format == "dia" {
		stored /= 2 // up to half of a diagonal's storage is padding
	}
	if err := a.expectArrays(stored); err != nil {
		return nil, err
	}
	data := sparseData{p, hostmem.Zeros[complex128](count)}
	if err := p.each(count, func(k int, v complex128) { data.values[k] = v }); err != nil {
		return nil, err
	}
	if err := add(a, data); err != nil {
		return nil, err
	}
	return a.matrix(), nil
}

type sparseData struct {
	part
	values []complex128
}

// at returns the element with the given indices, in either layout.
func (d sparseData) at(index ...int) complex128 {
	position := 0
	for axis := range index {
		if d.fortran {
			axis = len(index) - 1 - axis
		}
		position = position*d.shape[axis] + index[axis]
	}
	return d.values[position]
}

func (z sparseArrays) addRows(a *assembly, d sparseData) error { return z.addCompressed(a, d, true) }
func (z sparseArrays) addColumns(a *assembly, d sparseData) error {
	return z.addCompressed(a, d, false)
}

func (z sparseArrays) addCompressed(a *assembly, d sparseData, byRows bool) error {
	starts, startsErr := z.indices("indptr", a.n+1)
	indices, indicesErr := z.indices("indices", len(d.values))
	if err := errors.Join(startsErr, indicesErr); err != nil {
		return err
	}
	if z.fromOne && len(starts) > 0 && starts[0] == 1 {
		for _, list := range [][]int{starts, indices} {
			for k := range list {
				list[k]--
			}
		}
	}
	return a.addCompressed(starts, indices, d.values, byRows)
}

func (z sparseArrays) addCoordinates(a *assembly, d sparseData) error {
	rows, rowsErr := z.indices("row", len(d.values))
	cols, colsErr := z.indices("col", len(d.values))
	if err := errors.Join(rowsErr, colsErr); err != nil {
		return err
	}
	if len(rows) != len(d.values) || len(cols) != len(d.values) {
		return errSparseParts
	}
	for k, v := range d.values {
		if err := a.add(rows[k], cols[k], v); err != nil {
			return err
		}
	}
	return nil
}

// addDiagonals reads data[k, j] as the entry in column j of the diagonal offsets[k] above the main one.
func (z sparseArrays) addDiagonals(a *assembly, d sparseData) error {
	offsets, err := z.indices("offsets", 2*a.n+len(d.values))
	if err != nil {
		return err
	}
	if len(d.shape) != 2 || d.shape[0] != len(offsets) {
		return errSparseParts
	}
	for k, offset := range offsets {
		for j := max(0, offset); j < min(d.shape[1], a.n, a.n+offset); j++ {
			if err := a.add(j-offset, j, d.at(k, j)); err != nil {
				return err
			}
		}
	}
	return nil
}

// addBlocks reads compressed rows whose entries are the blocks data[k, :, :].
func (z sparseArrays) addBlocks(a *assembly, d sparseData) error {
	starts, startsErr := z.indices("indptr", a.n+1)
	indices, indicesErr := z.indices("indices", len(d.values))
	if err := errors.Join(startsErr, indicesErr); err != nil {
		return err
	}
	if len(d.shape) != 3 || d.shape[0] != len(indices) || len(starts) == 0 || starts[0] != 0 || (len(starts)-1)*d.shape[1] != a.n {
		return errSparseParts
	}
	height, width := d.shape[1], d.shape[2]
	for row := range len(starts) - 1 {
		if starts[row+1] < starts[row] || starts[row+1] > len(indices) {
			return errSparseParts
		}
		for k := starts[row]; k < starts[row+1]; k++ {
			for e := range height * width {
				if err := a.add(row*height+e/width, indices[k]*width+e%width, d.at(k, e/width, e%width)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// indices reads the named array, of at most most integers.
func (z sparseArrays) indices(name string, most int) ([]int, error) {
	p, err := z.part(name)
	if err != nil {
		return nil, err
	}
	return p.indices(most, z.limit.Size)
}

func (z sparseArrays) part(name string) (part, error) {
	p, found := z.parts[name]
	switch {
	case !found:
		return p, fmt.Errorf("the sparse matrix lacks its array %s", name)
	case p.other != "":
		return p, fmt.Errorf("the sparse matrix's array %s holds %s", name, p.other)
	}
	return p, nil
}
