//go:build cgo

package cueig_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

// The ZZ interaction of two coupled transmons, from the levels that the bare states turn into.
func ExampleEigenOperator() {
	const d = 5
	n, x := op.Number(d), op.Sum(op.Destroy(d), op.Create(d))
	transmon := func(site int, w complex128) op.Operator {
		return op.Embed(op.Sum(n.Scale(w+0.15), n.Mul(n).Scale(-0.15)), site, []int{d, d})
	}
	r, err := cueig.EigenOperator[float64](op.Sum(transmon(0, 5), transmon(1, 5.2), op.Kron(x, x).Scale(0.005)))
	if err != nil {
		log.Fatal(err)
	}
	levels, _, err := r.Label(0, 1, d, d+1)
	if err != nil {
		log.Fatal(err)
	}
	e := func(state int) float64 { return r.Values[levels[state]] }
	fmt.Printf("%d blocks, levels %v, ZZ = %.6e\n", r.Info.Blocks, levels, e(3)-e(2)-e(1)+e(0))
	// Output: 2 blocks, levels [0 2 1 5], ZZ = 5.965997e-04
}

// A transmon's charge matrix element.
func ExampleResult_Elements() {
	const cut, n = 30, 61
	var rows, cols []int
	var ones []float64
	for i := range n - 1 {
		rows, cols, ones = append(rows, i, i+1), append(cols, i+1, i), append(ones, 1, 1)
	}
	charge := op.Sum(op.Number(n), op.Identity(n).Scale(-cut))
	h := op.Sum(charge.Mul(charge).Scale(4*0.3), op.Sparse(n, rows, cols, ones).Scale(-15.0/2))
	r, err := cueig.EigenOperator[float64](h, cueig.Lowest(2))
	if err != nil {
		log.Fatal(err)
	}
	elements, err := r.Elements(charge)
	fmt.Printf("%.10f %v\n", cmplx.Abs(elements[1]), err)
	// Output: 1.0878008049 <nil>
}

// An unnormalised thermal state.
func ExampleFunction() {
	r, err := cueig.EigenOperator[float64](op.Pauli("X"))
	if err != nil {
		log.Fatal(err)
	}
	rho, err := cueig.Function(r, func(w float64) float64 { return math.Exp(-w) })
	fmt.Printf("%.4f %v\n", rho, err)
	// Output: [1.5431 -1.1752 -1.1752 1.5431] <nil>
}

// A Rabi oscillation.
func ExampleResult_Evolve() {
	r, err := cueig.EigenOperator[float64](op.Pauli("X"))
	if err != nil {
		log.Fatal(err)
	}
	states, err := r.Evolve([]complex128{1, 0}, []float64{math.Pi / 6, math.Pi / 2})
	fmt.Printf("%.3f %.3f %v\n", cmplx.Abs(states[1]), cmplx.Abs(states[3]), err)
	// Output: 0.500 1.000 <nil>
}

// Two levels cross at the middle point, and keep their slopes.
func ExampleBatch_Track() {
	field := op.Pauli("X")
	h, err := cueig.NewHamiltonianOf[float64]([]op.Operator{op.Identity(2), field})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	var sweep cueig.Batch[float64]
	if err := h.Sweep(context.Background(), &sweep, []float64{5, -1, 5, 0, 5, 1}); err != nil {
		log.Fatal(err)
	}
	if _, err := sweep.Track(); err != nil {
		log.Fatal(err)
	}
	slopes, err := sweep.Expect(field)
	fmt.Printf("%.0f, slope %.0f at the crossing, %v\n", sweep.Values, real(slopes[2]), err)
	// Output: [4 6 5 5 6 4], slope 1 at the crossing, <nil>
}
