//go:build cgo

package cueig_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"slices"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

// A drive of 25 MHz flips a qubit in 20 ns.
func ExampleHamiltonian_Evolve() {
	h, err := cueig.NewHamiltonianOf[float64]([]op.Operator{op.Pauli("X").Scale(0.5)})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	var path cueig.Trajectory
	c := slices.Repeat([]float64{0.025}, 20) // slices of 1 ns
	err = h.Evolve(context.Background(), &path, []complex128{1, 0}, c, 2*math.Pi, cueig.Observe(op.Number(2)), cueig.Every(5))
	if err != nil {
		log.Fatal(err)
	}
	for _, excited := range path.Observed {
		fmt.Printf("%.3f ", real(excited))
	}
	// Output: 0.000 0.146 0.500 0.854 1.000
}

// Gradient ascent finds the amplitude, π/2, at which exp(-i c X) takes |0> to |1>.
func ExampleHamiltonian_StateGradient() {
	h, err := cueig.NewHamiltonianOf[float64]([]op.Operator{op.Pauli("X")})
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	c, grad := []float64{1}, make([]complex128, 1)
	for range 10 {
		f, err := h.StateGradient(context.Background(), grad, []complex128{0, 1}, []complex128{1, 0}, c, 1)
		if err != nil {
			log.Fatal(err)
		}
		c[0] += 0.5 * 2 * real(cmplx.Conj(f[0])*grad[0]) // up the slope of |f|²
	}
	fmt.Printf("c = %.6f\n", c[0])
	// Output: c = 1.570796
}

// An excited qubit is left alone for the time T1.
func ExampleLindbladian() {
	const t1 = 50000 // ns
	decay := op.Destroy(2).Scale(cmplx.Sqrt(1 / (2 * math.Pi * t1)))
	l, err := cueig.NewLindbladian([]op.Operator{op.Number(2)}, []op.Operator{decay})
	if err != nil {
		log.Fatal(err)
	}
	defer l.Close()

	var path cueig.Trajectory
	if err := l.Evolve(context.Background(), &path, []complex128{0, 0, 0, 1}, []float64{5}, 2*math.Pi*t1); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.6f is still excited\n", real(path.Final[3]))
	// Output: 0.367879 is still excited
}
