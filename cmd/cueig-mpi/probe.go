//go:build cueig_mpi

package main

import (
	"fmt"
	"math/cmplx"
	"math/rand/v2"
	"unsafe"

	"github.com/cueig/cueig/internal/accuracy"
	"github.com/cueig/cueig/internal/scalar"
)

// A probe tests eigenpairs in O(n²) time after the matrix is gone, since a good status from ELPA
// does not prove them right. For a vector x of random signs it keeps Ax, and then requires
// V'(Ax) = W V'x and V'V x = x, within what the limits on LAPACK's ratios imply.
type probe struct {
	*grid
	x, ax   []complex128
	oneNorm float64
}

func (g *grid) newProbe(a matrix, oneNorm float64) probe {
	x, signs := make([]complex128, g.n), rand.New(rand.NewPCG(0, 0))
	for i := range x {
		x[i] = complex(float64(2*signs.IntN(2)-1), 0)
	}
	return probe{g, x, g.times(a, x), oneNorm}
}

func (p probe) test(values []float64, v matrix) error {
	k, limit := len(values), accuracy.RatioLimit*float64(p.n)*ulp
	vax, vx := p.adjointTimes(v, k, p.ax), p.adjointTimes(v, k, p.x)
	vvx := p.adjointTimes(v, k, p.times(v, p.x[:k]))
	for j, w := range values {
		residual, loss := cmplx.Abs(vax[j]-scalar.Scale(w, vx[j])), cmplx.Abs(vvx[j]-p.x[j])
		if !(residual <= limit*p.oneNorm && loss <= limit) {
			return fmt.Errorf("ELPA's eigenpair %d is wrong; another number of ranks may avoid the fault", j)
		}
	}
	return nil
}

// times gives every rank the product of a's first len(x) columns and x.
func (g *grid) times(a matrix, x []complex128) []complex128 {
	y := make([]complex128, g.n)
	for c, j := range g.leading(len(x)) {
		for r, i := range g.rows {
			y[i] += g.at(a, r, c) * x[j]
		}
	}
	g.sum(partsOf(y))
	return y
}

// adjointTimes gives every rank the first k components of a'x.
func (g *grid) adjointTimes(a matrix, k int, x []complex128) []complex128 {
	y := make([]complex128, k)
	for c, j := range g.leading(k) {
		var sum complex128
		for r, i := range g.rows {
			sum += cmplx.Conj(g.at(a, r, c)) * x[i]
		}
		y[j] = sum
	}
	g.sum(partsOf(y))
	return y
}

func partsOf(x []complex128) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(&x[0])), 2*len(x))
}
