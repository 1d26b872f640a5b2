package matfile

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/cueig/cueig/internal/base/dense"
	"github.com/cueig/cueig/internal/tool/hostmem"
)

// blank stands for a cell that holds no number. It is a NaN that no text is read as.
var blank = complex(math.Float64frombits(blankBits), 0)

const blankBits = 0x7ff8_0000_0000_b1a0

func isBlank(v complex128) bool { return math.Float64bits(real(v)) == blankBits }

func isComplex(v complex128) bool { return imag(v) != 0 }

// cells holds the numbers of a text, which does not say beforehand whether any is complex.
type cells struct {
	real    []float64    // until an entry is complex
	complex []complex128 // from then on
}

// newCells returns the zeros of a matrix.
func newCells(rows, cols int, isComplex bool, limit Size) (c cells, err error) {
	if err := limit.admit(storage{complex: isComplex}.width(), rows, cols); err != nil {
		return c, err
	}
	if isComplex {
		return cells{complex: hostmem.Zeros[complex128](rows * cols)}, nil
	}
	return cells{real: hostmem.Zeros[float64](rows * cols)}, nil
}

func (c *cells) data() any {
	if c.complex != nil {
		return c.complex
	}
	return c.real
}

func (c *cells) len() int { return len(c.real) + len(c.complex) }

func (c *cells) at(k int) complex128 {
	if c.complex != nil {
		return c.complex[k]
	}
	return complex(c.real[k], 0)
}

func (c *cells) set(k int, v complex128) {
	if c.complex != nil {
		c.complex[k] = v
	} else {
		c.real[k] = real(v)
	}
}

func (c *cells) truncate(length int) {
	if c.complex != nil {
		c.complex = c.complex[:length]
	} else {
		c.real = c.real[:length]
	}
}

// add appends a row. The first reserves room for a square of its width, with labels.
func (c *cells) add(values []complex128, limit Size) error {
	n := len(values)
	if c.complex == nil && slices.ContainsFunc(values, isComplex) {
		if err := limit.admit(16, n-1, n-1); err != nil {
			return err
		}
		c.complex, c.real = append(hostmem.Zeros[complex128](max(cap(c.real), (n+2)*(n+1)))[:0], dense.Convert[complex128](c.real)...), nil
	}
	if c.complex != nil {
		c.complex = append(c.complex, values...)
		return nil
	}
	if c.real == nil {
		c.real = hostmem.Zeros[float64]((n + 2) * (n + 1))[:0]
	}
	for _, v := range values {
		c.real = append(c.real, real(v))
	}
	return nil
}

// matrix returns the square that the cells hold by rows. The layout says whether to complete a triangle.
func (c *cells) matrix(n int, layout Layout, notes ...string) (*Matrix, error) {
	c.truncate(n * n)
	m := &Matrix{N: n, Count: 1, RowMajor: true, Data: c.data(), Notes: notes}
	switch below, above := c.sides(n, func(v complex128) bool { return v != 0 }); {
	case layout == layoutTriangle && below && above:
		return nil, errors.New("--layout triangle does not apply: there are entries on both sides of the diagonal")
	case below == above:
	case layout == layoutTriangle:
		m.Notes = append(m.Notes, c.mirror(n, below))
	default:
		m.Notes = append(m.Notes, "one triangle is all zero: if the other stands for both, say --layout triangle")
	}
	return m, nil
}

// sides reports whether some cell below the diagonal passes the test, and whether some above it does.
func (c *cells) sides(n int, test func(complex128) bool) (below, above bool) {
	for i := 0; i < n && (!below || !above); i++ {
		for j := range n {
			if j != i && test(c.at(i*n+j)) {
				below, above = below || j < i, above || j > i
			}
		}
	}
	return below, above
}

// mirror completes a Hermitian matrix from one triangle, and returns a note that says so.
func (c *cells) mirror(n int, lower bool) string {
	const tile = 64 // rows, so that the columns' cache lines stay in use
	for top := 0; top < n; top += tile {
		for j := range min(top+tile, n) {
			for i := max(top, j+1); i < min(top+tile, n); i++ {
				if lower {
					c.set(j*n+i, cmplx.Conj(c.at(i*n+j)))
				} else {
					c.set(i*n+j, cmplx.Conj(c.at(j*n+i)))
				}
			}
		}
	}
	return mirrorNote(lower)
}

func mirrorNote(lower bool) string {
	return fmt.Sprintf("took the entries for the %s triangle of a Hermitian matrix", map[bool]string{true: "lower", false: "upper"}[lower])
}
