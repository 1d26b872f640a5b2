package matfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/kron"
)

// An entryList gathers (row, column, value) for a matrix whose order is known only at the end.
type entryList struct {
	options   Options
	certain   bool // a header or a flag says that this is such a list
	entries   [][]listed
	count     int
	low, high int // of the indices
	complex   bool
	notes     []string
}

type listed struct {
	i, j  int32
	line  int
	value complex128
}

// listChunk entries are allocated at a time, so that a long list is never copied.
const listChunk = 1 << 12

func isIndex(v complex128) bool {
	return imag(v) == 0 && real(v) >= 0 && real(v) <= math.MaxInt32 && real(v) == math.Trunc(real(v))
}

// isEntry reports whether the values can be a row, a column and a value, whole or in two parts.
func isEntry(values []complex128) bool {
	return (len(values) == 3 || len(values) == 4 && !isComplex(values[2]) && !isComplex(values[3])) &&
		isIndex(values[0]) && isIndex(values[1]) && !slices.ContainsFunc(values, isBlank)
}

func entryValue(values []complex128) complex128 {
	if len(values) == 4 {
		return complex(real(values[2]), real(values[3]))
	}
	return values[2]
}

func (l *entryList) add(line int, values []complex128) error {
	if !isEntry(values) {
		return errorAt(line, "want a row and a column, as whole numbers from 0 or 1, and a value%s", orSkip(line))
	}
	i, j, v := int(real(values[0])), int(real(values[1])), entryValue(values)
	if l.count == 0 {
		l.low = i
	}
	if max(i, j) > l.high {
		l.high = max(i, j)
		if limit := l.options.bounds(); bytesIn(8, []int{l.high, l.high}) > float64(limit.Size) && !limit.keepsSparse(l.high) {
			return errorAt(line, "%w", limit.admitSparse(8, l.high))
		}
	}
	if l.count%listChunk == 0 {
		if l.count > (l.high+1)*(l.high+1)+heldBack {
			return errorAt(line, "%d entries so far, but a matrix of order %d has only %d", l.count, l.high+1, (l.high+1)*(l.high+1))
		}
		if err := l.options.Limit.admit(32, l.count); err != nil {
			return fmt.Errorf("too many entries: %w", err)
		}
		l.entries = append(l.entries, make([]listed, 0, listChunk))
	}
	chunk := &l.entries[len(l.entries)-1]
	*chunk = append(*chunk, listed{int32(i), int32(j), line, v})
	l.count, l.low, l.complex = l.count+1, min(l.low, i, j), l.complex || isComplex(v)
	return nil
}

// takeSizes deals with a first entry that may be Matrix Market's line of rows, columns and entries.
func (l *entryList) takeSizes() error {
	first := l.entries[0][0]
	if l.count == 1 || first.i != first.j || int(first.i) != l.high || !isIndex(first.value) || first.value == 0 {
		return nil
	}
	const convincing = 3 // entries, of which the count is hardly a value by chance
	if toIndex(first.value) != l.count-1 || l.count-1 < convincing {
		return errorAt(first.line, "this may be an entry, or the sizes and the count of entries: "+
			"say --layout entries for an entry, or --skip-lines %d and --order %d for sizes", first.line, l.high)
	}
	l.entries[0], l.options.Order = l.entries[0][1:], cmp.Or(l.options.Order, l.high)
	l.high, l.notes = 0, append(l.notes, fmt.Sprintf("took line %d for the sizes and the count of entries", first.line))
	for _, chunk := range l.entries {
		for _, e := range chunk {
			l.high = max(l.high, int(e.i), int(e.j))
		}
	}
	return nil
}

// extent returns the number of the first row, and the order.
func (l *entryList) extent() (base, n int, err error) {
	switch base = min(l.low, 1); {
	case l.options.IndexBase != nil:
		if base = *l.options.IndexBase; l.low < base {
			return 0, 0, errors.New("the list has the index 0, against --index-base 1")
		}
	case l.low > 1 && l.high != l.options.Order:
		return 0, 0, fmt.Errorf("the lowest index is %d: say whether rows count from 0 or 1 with --index-base", l.low)
	}
	if n = cmp.Or(l.options.Order, l.high+1-base); l.high-base >= n {
		return 0, 0, fmt.Errorf("the index %d lies outside a matrix of order %d whose rows count from %d: see --order and --index-base", l.high, n, base)
	}
	return base, n, nil
}

// A square is where a list's entries go, row after row: cells, or scattered.
type square interface {
	at(k int) complex128
	set(k int, v complex128)
	mirror(n int, lower bool) (note string)
	matrix(n int, layout Layout, notes ...string) (*Matrix, error)
}

// scattered holds only the cells that have been set, for a matrix that stays sparse.
type scattered struct {
	complex bool
	values  map[int]complex128
}

func (s *scattered) at(k int) complex128     { return s.values[k] }
func (s *scattered) set(k int, v complex128) { s.values[k] = v }

func (s *scattered) mirror(n int, lower bool) string {
	for k, v := range s.values {
		if i, j := k/n, k%n; i != j && i > j == lower {
			s.values[j*n+i] = cmplx.Conj(v)
		}
	}
	return mirrorNote(lower)
}

func (s *scattered) matrix(n int, _ Layout, notes ...string) (*Matrix, error) {
	entries := make([]kron.Entry, 0, len(s.values))
	for k, v := range s.values {
		entries = append(entries, kron.Entry{Row: k / n, Col: k % n, Value: v})
	}
	m := matrixOf(op.Operator(kron.Sparse(n, entries)), storage{complex: s.complex})
	m.Notes = notes
	return m, nil
}

func (l *entryList) matrix() (*Matrix, error) {
	if l.count == 0 {
		return nil, errors.New("the list has no entries")
	}
	if !l.certain {
		if err := l.takeSizes(); err != nil {
			return nil, err
		}
	}
	base, n, err := l.extent()
	if err != nil {
		return nil, err
	}
	var c square = &scattered{l.complex, map[int]complex128{}}
	if !l.options.bounds().keepsSparse(n) {
		all, err := newCells(n, n, l.complex, l.options.Limit)
		if err != nil {
			return nil, err
		}
		c = &all
	}
	var below, above bool
	repeated := 0
	for _, chunk := range l.entries {
		for _, e := range chunk {
			k := (int(e.i)-base)*n + int(e.j) - base
			if c.at(k) != 0 && e.value != 0 && repeated == 0 {
				repeated = e.line
			}
			c.set(k, c.at(k)+e.value)
			below, above = below || e.i > e.j && e.value != 0, above || e.i < e.j && e.value != 0
		}
	}
	notes := append(l.notes, fmt.Sprintf("read (row, column, value), counted from %d, for a matrix of order %d; --index-base and --order set others", base, n))
	if repeated > 0 && !l.certain {
		return nil, errorAt(repeated, "this place has an entry already: if the lines are (row, column, value), which add up, say --layout entries")
	} else if repeated > 0 {
		notes = append(notes, fmt.Sprintf("added up entries at the same place, the first on line %d", repeated))
	}
	if below != above {
		notes = append(notes, c.mirror(n, below))
	}
	return c.matrix(n, layoutEntries, notes...)
}

// isHermitian reports whether the square that the cells hold is so exactly.
func isHermitian(c *cells, n int) bool {
	for k := range n * n {
		if c.at(k) != cmplx.Conj(c.at(k%n*n+k/n)) {
			return false
		}
	}
	return true
}
