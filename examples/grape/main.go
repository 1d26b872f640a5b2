// GRAPE shapes the drives on two coupled transmons into a CNOT gate, with gonum's L-BFGS.
//
// Each transmon keeps three levels, so that leakage counts. In the frame that turns with the second,
//
//	H = delta n0 + sum alpha n (n - 1)/2 + g (a0'a1 + a1'a0) + sum x (a + a')/2 + y i (a' - a)/2,
//
// where the drives x and y of each transmon are constant within a slice. With -decay, the pulse
// is then shaped again under T1 and T2: see decay.go.
package main

import (
	"context"
	"flag"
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

// A merit returns the fidelity of a pulse, and stores its derivative by each coefficient in slopes.
type merit func(slopes, c []float64) (float64, error)

func gateFidelity(ctx context.Context, h *cueig.Hamiltonian[complex128]) merit {
	target, grad := cnot(), make([]complex128, steps*width)
	return func(slopes, c []float64) (float64, error) {
		overlap, err := h.Gradient(ctx, grad, target, c, dt)
		for i := range slopes {
			slopes[i] = 2 * real(cmplx.Conj(overlap)*grad[i]) / 16
		}
		return real(overlap*cmplx.Conj(overlap)) / 16, err
	}
}

// shape lowers the infidelity, until it is below the goal or so many iterations have passed.
func shape(fidelity merit, start []float64, iterations int) (*optimize.Result, error) {
	var at []float64 // the last parameters: one call gives both the value and the slopes
	var value float64
	var failure error
	byCoefficient := make([]float64, steps*width)
	evaluate := func(parameters []float64) {
		if failure == nil && !slices.Equal(parameters, at) {
			at = append(at[:0], parameters...)
			value, failure = fidelity(byCoefficient, coefficients(at))
		}
	}
	problem := optimize.Problem{
		Func: func(parameters []float64) float64 {
			evaluate(parameters)
			return 1 - value
		},
		Grad: func(slopes, parameters []float64) {
			evaluate(parameters)
			for i, p := range parameters {
				slopes[i] = -byCoefficient[i/drives*width+1+i%drives] * strongest * math.Cos(p)
			}
		},
		Status: func() (optimize.Status, error) {
			if failure == nil && 1-value < goal {
				return optimize.FunctionThreshold, nil
			}
			return optimize.NotTerminated, failure
		},
	}
	return optimize.Minimize(problem, start, &optimize.Settings{MajorIterations: iterations}, &optimize.LBFGS{})
}

// design returns the parameters of a pulse whose infidelity, with no decay, is near the goal.
func design(ctx context.Context) ([]float64, error) {
	h, err := cueig.NewHamiltonianOf[complex128](operators())
	if err != nil {
		return nil, err
	}
	defer h.Close()
	start := make([]float64, steps*drives)
	for i := range start {
		start[i] = 0.1 * math.Sin(math.Pi*float64(i/drives)/steps)
	}
	result, err := shape(gateFidelity(ctx, h), start, 2000)
	if err != nil {
		return nil, err
	}
	if result.Status != optimize.FunctionThreshold {
		return nil, fmt.Errorf("L-BFGS stopped at an infidelity of %g: %v", result.F, result.Status)
	}
	fmt.Printf("%d iterations, %v: fidelity %.6f\n", result.MajorIterations, result.Runtime, 1-result.F)
	return result.X, nil
}

func main() {
	iterations := flag.Int("decay", 0, "shape the pulse for so many more `iterations` under T1 and T2")
	flag.Parse()
	parameters, err := design(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	if *iterations > 0 {
		var before, after float64
		if parameters, before, after, err = redesign(context.Background(), parameters, *iterations); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("with T1 = %g ns and T2 = %g ns: fidelity %.6f, and %.6f when shaped again\n", t1, t2, before, after)
	}
	c := coefficients(parameters)
	fmt.Println("t/ns  x0/MHz  y0/MHz  x1/MHz  y1/MHz")
	for step := range steps {
		fmt.Printf("%4.1f", duration*float64(step)/steps)
		for _, drive := range c[step*width+1:][:drives] {
			fmt.Printf(" %7.2f", 1000*drive)
		}
		fmt.Println()
	}
}
