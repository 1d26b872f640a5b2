package kron

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"math"
	"math/cmplx"
	"slices"
	"sort"
	"sync/atomic"
)

const (
	// A matrix up to this order costs next to nothing, however it is stored.
	smallOrder = 64
	// MaxEntries bounds a sparse factor that is computed, not given: it then takes 512 MiB.
	MaxEntries = 1 << 24
)

// An Entry is one element of a matrix.
type Entry struct {
	Row, Col int
	Value    complex128
}

// A Factor is an immutable square matrix. At most one of its slices is set.
type Factor struct {
	Order   int
	Entries []Entry      // sparse: not zero, by column and then by row
	Real    []float64    // dense: column-major
	Complex []complex128 // the same
	Largest float64      // real or imaginary part, if it is dense

	ID Identifier
}

// An Identifier is shared only by equal factors, and by all small ones that are equal.
type Identifier [16]byte

var serial atomic.Uint64

func (f *Factor) identified() *Factor {
	if f.IsDense() || len(f.Entries) > smallOrder*smallOrder {
		binary.LittleEndian.PutUint64(f.ID[:], serial.Add(1))
		return f
	}
	content := binary.LittleEndian.AppendUint64(nil, uint64(f.Order))
	for _, e := range f.Entries {
		v := e.Value + 0 // which turns -0 into 0
		for _, word := range [...]uint64{uint64(e.Row), uint64(e.Col), math.Float64bits(real(v)), math.Float64bits(imag(v))} {
			content = binary.LittleEndian.AppendUint64(content, word)
		}
	}
	digest := sha256.Sum256(content)
	copy(f.ID[:], digest[:])
	return f
}

// IsDense says whether Real or Complex holds the entries.
func (f *Factor) IsDense() bool { return f.Real != nil || f.Complex != nil }

func (f *Factor) stored() int { return len(f.Entries) + len(f.Real) + len(f.Complex) }

func (f *Factor) at(i int) complex128 {
	if f.Real != nil {
		return complex(f.Real[i], 0)
	}
	return f.Complex[i]
}

// column yields the rows and values of a column's nonzero entries.
func (f *Factor) column(col int, yield func(int, complex128)) {
	if f.IsDense() {
		for row := range f.Order {
			if v := f.at(row + col*f.Order); v != 0 {
				yield(row, v)
			}
		}
		return
	}
	i := sort.Search(len(f.Entries), func(i int) bool { return f.Entries[i].Col >= col })
	for ; i < len(f.Entries) && f.Entries[i].Col == col; i++ {
		yield(f.Entries[i].Row, f.Entries[i].Value)
	}
}

// addColumn adds a multiple of a dense factor's column to sum.
func (f *Factor) addColumn(sum []complex128, col int, scale complex128) {
	if f.Real != nil {
		for row, x := range f.Real[col*f.Order:][:len(sum)] {
			sum[row] += complex(x*real(scale), x*imag(scale))
		}
		return
	}
	for row, x := range f.Complex[col*f.Order:][:len(sum)] {
		sum[row] += x * scale
	}
}

// usedColumns ascends through the columns that may have an entry.
func (f *Factor) usedColumns() iter.Seq[int] {
	return func(yield func(int) bool) {
		for col := 0; f.IsDense() && col < f.Order; col++ {
			if !yield(col) {
				return
			}
		}
		for i, e := range f.Entries {
			if (i == 0 || e.Col != f.Entries[i-1].Col) && !yield(e.Col) {
				return
			}
		}
	}
}

func isFinite(v complex128) bool { return !cmplx.IsNaN(v) && !cmplx.IsInf(v) }

const notFinite = "is NaN or infinite"

// tidy sorts entries in place, adds up those at one place in the order given, and drops zeros.
func tidy(entries []Entry) []Entry {
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Col, b.Col), cmp.Compare(a.Row, b.Row)) })
	kept := entries[:0]
	for _, e := range entries {
		if last := len(kept) - 1; last >= 0 && kept[last].Row == e.Row && kept[last].Col == e.Col {
			kept[last].Value += e.Value
		} else {
			kept = append(kept, e)
		}
	}
	return slices.DeleteFunc(kept, func(e Entry) bool { return e.Value == 0 })
}

// A multiple is a number times a factor. A nil factor is the identity.
type multiple struct {
	scale  complex128
	factor *Factor
}

// sparse takes over entries. It draws a power of i out of them, which is exact, so that X Y and
// Y X are multiples of one factor.
func sparse(order int, entries []Entry) (multiple, error) {
	entries = tidy(entries)
	if len(entries) == 0 {
		return multiple{}, nil
	}
	if order > smallOrder && len(entries)/order > order/2 {
		full := newTally(order, true)
		for _, e := range entries {
			full.add(e.Row, e.Col, e.Value)
		}
		return full.result()
	}
	first, isIdentity := entries[0].Value, len(entries) == order
	for _, e := range entries {
		if !isFinite(e.Value) {
			return multiple{}, BadEntry(ErrNotFinite, e.Row, e.Col, notFinite)
		}
		isIdentity = isIdentity && e.Row == e.Col && e.Value == first
	}
	if isIdentity {
		return multiple{scale: first}, nil
	}
	turn := quadrant(first)
	for i := range entries {
		entries[i].Value *= conj(turn)
	}
	return multiple{turn, (&Factor{Order: order, Entries: entries}).identified()}, nil
}

// quadrant returns 1 for any v that is neither real nor imaginary.
func quadrant(v complex128) complex128 {
	switch {
	case imag(v) == 0:
		return complex(math.Copysign(1, real(v)), 0)
	case real(v) == 0:
		return complex(0, math.Copysign(1, imag(v)))
	}
	return 1
}

func conj(v complex128) complex128 { return complex(real(v), -imag(v)) }

// dense copies the column-major matrix whose elements at gives, into the form that suits it.
func dense(order int, at func(int) complex128) (multiple, error) {
	size, nonzero, isReal, largest := order*order, 0, true, 0.0
	for i := range size {
		v := at(i)
		if !isFinite(v) {
			return multiple{}, BadEntry(ErrNotFinite, i%order, i/order, notFinite)
		}
		if v != 0 {
			nonzero++
		}
		isReal, largest = isReal && imag(v) == 0, max(largest, math.Abs(real(v)), math.Abs(imag(v)))
	}
	f := &Factor{Order: order, Largest: largest}
	switch {
	case order <= smallOrder || nonzero <= size/4:
		entries := make([]Entry, 0, nonzero)
		for i := range size {
			if v := at(i); v != 0 {
				entries = append(entries, Entry{i % order, i / order, v})
			}
		}
		return sparse(order, entries)
	case isReal:
		f.Real = make([]float64, size)
		for i := range f.Real {
			f.Real[i] = real(at(i))
		}
	default:
		f.Complex = make([]complex128, size)
		for i := range f.Complex {
			f.Complex[i] = at(i)
		}
	}
	return multiple{1, f.identified()}, nil
}

func (f *Factor) adjoint() (multiple, error) {
	if n := f.Order; f.IsDense() {
		return dense(n, func(i int) complex128 { return conj(f.at(i/n + i%n*n)) })
	}
	entries := make([]Entry, len(f.Entries))
	for i, e := range f.Entries {
		entries[i] = Entry{e.Col, e.Row, conj(e.Value)}
	}
	return sparse(f.Order, entries)
}

// A tally adds up the entries of a new factor, densely if one that it is made from is dense.
type tally struct {
	order   int
	full    []complex128
	entries []Entry
}

func newTally(order int, isDense bool) *tally {
	if isDense {
		return &tally{order: order, full: make([]complex128, order*order)}
	}
	return &tally{order: order}
}

func (t *tally) add(row, col int, v complex128) {
	if t.full != nil {
		t.full[row+col*t.order] += v
	} else {
		t.entries = append(t.entries, Entry{row, col, v})
	}
}

func (t *tally) result() (multiple, error) {
	if t.full != nil {
		return dense(t.order, func(i int) complex128 { return t.full[i] })
	}
	return sparse(t.order, t.entries)
}

// times returns a b, for two of one order.
func (a multiple) times(b multiple) (multiple, error) {
	f, g := a.factor, b.factor
	if f == nil || g == nil {
		return multiple{a.scale * b.scale, cmp.Or(f, g)}, nil
	}
	product := newTally(f.Order, f.IsDense() || g.IsDense())
	for col := range g.usedColumns() {
		done := len(product.entries)
		g.column(col, func(k int, y complex128) {
			if f.IsDense() {
				f.addColumn(product.full[col*f.Order:][:f.Order], k, y)
				return
			}
			f.column(k, func(row int, x complex128) { product.add(row, col, x*y) })
		})
		product.entries = product.entries[:done+len(tidy(product.entries[done:]))]
		if len(product.entries) > max(MaxEntries, f.stored()+g.stored()) {
			return multiple{}, misuse(ErrOutOfMemory, "a product of factors of order %d has over %d entries", f.Order, len(product.entries)-1)
		}
	}
	m, err := product.result()
	m.scale *= a.scale * b.scale
	return m, err
}
