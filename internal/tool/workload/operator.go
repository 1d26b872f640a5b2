package workload

import (
	"math/cmplx"
	"strings"

	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/base/dense"
	"github.com/cueig/cueig/internal/kron"
)

// Columns describes a without expanding it. An operator whose terms have overflowed has NaN on its
// diagonal, which every solver refuses.
func Columns(a op.Operator) dense.Columns {
	if a.Err() != nil {
		return func(j int, add func(int, complex128)) { add(j, cmplx.NaN()) }
	}
	return kron.Operator(a).Column
}

// of returns p with h for its matrix.
func (p Problem) of(h op.Operator) Problem {
	p.Operator, p.Columns = h, Columns(h)
	return p
}

func times(c float64, a op.Operator) op.Operator { return a.Scale(complex(c, 0)) }

// combine returns the sum of c[k] operators[k].
func combine(operators []op.Operator, c []float64) op.Operator {
	terms := make([]op.Operator, len(operators))
	for k, a := range operators {
		terms[k] = times(c[k], a)
	}
	return op.Sum(terms...)
}

func plusAdjoint(a op.Operator) op.Operator { return op.Sum(a, a.Adjoint()) }

// diagonal returns diag(entry(0), ..., entry(n-1)).
func diagonal[T op.Scalar](n int, entry func(j int) T) op.Operator {
	d := make([]T, n)
	for j := range d {
		d[j] = entry(j)
	}
	return op.Diagonal(d)
}

// shift takes each of n states to the next. The last goes to the first in a ring, and otherwise nowhere.
func shift(n int, isRing bool) op.Operator {
	var rows, cols []int
	var ones []float64
	for j := range n {
		if isRing || j+1 < n {
			rows, cols, ones = append(rows, (j+1)%n), append(cols, j), append(ones, 1)
		}
	}
	return op.Sparse(n, rows, cols, ones)
}

// spins returns the product of one Pauli matrix on each of the listed sites of a chain.
func spins(letter byte, length int, sites ...int) op.Operator {
	word := []byte(strings.Repeat("I", length))
	for _, site := range sites {
		word[site] = letter
	}
	return op.Pauli(string(word))
}
