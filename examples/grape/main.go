// GRAPE shapes the drives on two coupled transmons into a CNOT gate, with gonum's L-BFGS.
//
// Each transmon keeps three levels, so that leakage counts. In the frame that turns with the second,
//
//	H = delta n0 + sum alpha n (n - 1)/2 + g (a0'a1 + a1'a0) + sum x (a + a')/2 + y i (a' - a)/2,
//
// where the drives x and y of each transmon are constant within a slice.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

const (
	delta, alpha, g = 0.2, -0.3, 0.02 // GHz
	strongest       = 0.1             // GHz, for any drive
	duration        = 60.0            // ns
	steps           = 120
	dt              = 2 * math.Pi * duration / steps

	levels, n = 3, 9 // the state |j k> has the index 3 j + k
	drives    = 4
	width     = 1 + drives // a slice's coefficients: 1 for the drift, and then the drives
	goal      = 1e-5       // infidelity
)

// operators returns the drift, and x and y for each transmon.
func operators() []op.Operator {
	dims := []int{levels, levels}
	a0, a1 := op.Embed(op.Destroy(levels), 0, dims), op.Embed(op.Destroy(levels), 1, dims)
	plusAdjoint := func(a op.Operator) op.Operator { return op.Sum(a, a.Adjoint()) }
	terms := []op.Operator{op.Sum(a0.Adjoint().Mul(a0).Scale(delta), plusAdjoint(a0.Adjoint().Mul(a1)).Scale(g))}
	for _, a := range []op.Operator{a0, a1} {
		twice := a.Mul(a) // twice' twice = n (n - 1)
		terms[0] = op.Sum(terms[0], twice.Adjoint().Mul(twice).Scale(alpha/2))
		terms = append(terms, plusAdjoint(a.Scale(0.5)), plusAdjoint(a.Scale(-0.5i)))
	}
	return terms
}

// cnot is zero outside the qubits' four states, so what the gate does to the others is left free.
func cnot() []complex128 {
	target := make([]complex128, n*n)
	for from, to := range map[int]int{0: 0, 1: 1, levels: levels + 1, levels + 1: levels} {
		target[to+from*n] = 1
	}
	return target
}

// coefficients keeps the drives within bounds, as the sines of the free parameters.
func coefficients(parameters []float64) []float64 {
	c := slices.Repeat([]float64{1}, steps*width)
	for i, p := range parameters {
		c[i/drives*width+1+i%drives] = strongest * math.Sin(p)
	}
	return c
}

// design returns the coefficients of a pulse whose infidelity is below the goal.
func design(ctx context.Context, h *cueig.Hamiltonian[complex128]) ([]float64, error) {
	target, grad := cnot(), make([]complex128, steps*width)
	var at []float64 // the last parameters: one call gives both the value and the slopes
	var overlap complex128
	var failure error
	evaluate := func(parameters []float64) {
		if failure == nil && !slices.Equal(parameters, at) {
			at = append(at[:0], parameters...)
			overlap, failure = h.Gradient(ctx, grad, target, coefficients(at), dt)
		}
	}
	infidelity := func() float64 { return 1 - real(overlap*cmplx.Conj(overlap))/16 }
	problem := optimize.Problem{
		Func: func(parameters []float64) float64 {
			evaluate(parameters)
			return infidelity()
		},
		Grad: func(slopes, parameters []float64) {
			evaluate(parameters)
			for i, p := range parameters {
				byDrive := -2 * real(cmplx.Conj(overlap)*grad[i/drives*width+1+i%drives]) / 16
				slopes[i] = byDrive * strongest * math.Cos(p)
			}
		},
		Status: func() (optimize.Status, error) {
			if failure == nil && at != nil && infidelity() < goal {
				return optimize.FunctionThreshold, nil
			}
			return optimize.NotTerminated, failure
		},
	}

	start := make([]float64, steps*drives)
	for i := range start {
		start[i] = 0.1 * math.Sin(math.Pi*float64(i/drives)/steps)
	}
	result, err := optimize.Minimize(problem, start, &optimize.Settings{MajorIterations: 2000}, &optimize.LBFGS{})
	if err != nil {
		return nil, err
	}
	if result.Status != optimize.FunctionThreshold {
		return nil, fmt.Errorf("L-BFGS stopped at an infidelity of %g: %v", result.F, result.Status)
	}
	fmt.Printf("%d iterations, %v: fidelity %.6f\n", result.MajorIterations, result.Runtime, 1-infidelity())
	return coefficients(at), nil
}

func main() {
	h, err := cueig.NewHamiltonianOf[complex128](operators())
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()
	c, err := design(context.Background(), h)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("t/ns  x0/MHz  y0/MHz  x1/MHz  y1/MHz")
	for step := range steps {
		fmt.Printf("%4.1f", duration*float64(step)/steps)
		for _, drive := range c[step*width+1:][:drives] {
			fmt.Printf(" %7.2f", 1000*drive)
		}
		fmt.Println()
	}
}
