//go:build cueig_mpi

package main

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/cueig/cueig/internal/accuracy"
	"github.com/cueig/cueig/internal/scalar"
)

const ulp = 0x1p-52

// fixPhases follows the library: in each of k vectors, the first component within a factor
// 1 - 2^-7 of the largest becomes real and positive.
func (g *grid) fixPhases(v matrix, k int) {
	const nearly = (1 - 0x1p-7) * (1 - 0x1p-7) // for squares
	columns := g.leading(k)

	largest := make([]float64, k)
	for c, j := range columns {
		for r := range g.rows {
			if square := scalar.AbsSquared(g.at(v, r, c)); square > largest[j] {
				largest[j] = square
			}
		}
	}
	g.max(largest)

	fromEnd := make([]float64, k) // n less the pivot's row, so that the first is the maximum
	for c, j := range columns {
		for r, i := range g.rows {
			if scalar.AbsSquared(g.at(v, r, c)) >= nearly*largest[j] {
				fromEnd[j] = float64(g.n - i)
				break
			}
		}
	}
	g.max(fromEnd)

	pivots := make([]float64, 2*k)
	for c, j := range columns {
		if r, ours := slices.BinarySearch(g.rows, g.n-int(fromEnd[j])); ours {
			copy(pivots[2*j:], v[g.index(r, c):][:g.parts])
		}
	}
	g.sum(pivots)

	for c, j := range columns {
		pivot := complex(pivots[2*j], pivots[2*j+1])
		size := cmplx.Abs(pivot)
		turn := complex(real(pivot)/size, -imag(pivot)/size)
		for r, i := range g.rows {
			if i == g.n-int(fromEnd[j]) {
				g.set(v, r, c, complex(size, 0))
			} else {
				g.set(v, r, c, g.at(v, r, c)*turn)
			}
		}
	}
}

// measure is accuracy.Measure for distributed matrices, of which a is scaled as load leaves it.
func (g *grid) measure(a matrix, values []float64, v, scratch matrix) *accuracy.Errors {
	k, n := len(values), float64(g.n)
	norm1, norm2 := g.columnNorms(g.n, func(r, c int) complex128 { return g.at(a, r, c) })
	norm2 = max(norm2, -values[0], values[k-1]) // each is a lower bound of |A|₂
	if norm1 == 0 {
		norm1, norm2 = 1, 1
	}

	g.multiply('N', g.n, k, a, v, scratch)
	residual1, residual2 := g.columnNorms(k, func(r, c int) complex128 {
		return g.at(scratch, r, c) - scalar.Scale(values[g.columns[c]], g.at(v, r, c))
	})

	g.multiply('C', k, k, v, v, scratch)
	loss1, loss2 := g.columnNorms(k, func(r, c int) complex128 {
		switch i := g.rows[r]; {
		case i >= k:
			return 0
		case i == g.columns[c]:
			return g.at(scratch, r, c) - 1
		}
		return g.at(scratch, r, c)
	})
	return &accuracy.Errors{
		Residual: residual1 / (norm1 * n * ulp), ColumnResidual: residual2 / (norm2 * ulp),
		Orthogonality: loss1 / (n * ulp), ColumnOrthogonality: loss2 / ulp,
	}
}

// columnNorms returns the largest 1-norm and 2-norm among the first k columns.
func (g *grid) columnNorms(k int, entry func(r, c int) complex128) (one, two float64) {
	sums, squares := make([]float64, k), make([]float64, k)
	for c, j := range g.leading(k) {
		for r := range g.rows {
			square := scalar.AbsSquared(entry(r, c))
			sums[j] += math.Sqrt(square)
			squares[j] += square
		}
	}
	g.sum(sums)
	g.sum(squares)
	return slices.Max(sums), math.Sqrt(slices.Max(squares))
}
