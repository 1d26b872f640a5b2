//go:build cgo

package cueig_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"

	"github.com/cueig/cueig/cgo/cueig"
)

// An avoided crossing: H = e Z + 0.3 X, for three values of e.
func ExampleHamiltonian_Sweep() {
	z, x := []float64{1, 0, 0, -1}, []float64{0, 1, 1, 0}
	h, err := cueig.NewHamiltonian([][]float64{z, x}, 2)
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	var levels cueig.Batch[float64]
	if err := h.Sweep(context.Background(), &levels, []float64{-0.4, 0.3, 0, 0.3, 0.4, 0.3}); err != nil {
		log.Fatal(err)
	}
	for point := range levels.Len() {
		fmt.Printf("%.2f\n", levels.At(point).Values)
	}
	// Output:
	// [-0.50 0.50]
	// [-0.30 0.30]
	// [-0.50 0.50]
}

// A drive of 25 MHz flips a qubit in 20 ns, but not quite if it is 10 MHz off resonance.
func ExampleHamiltonian_Propagator() {
	halfZ, halfX := []float64{0.5, 0, 0, -0.5}, []float64{0, 0.5, 0.5, 0}
	h, err := cueig.NewHamiltonian([][]float64{halfZ, halfX}, 2)
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	c := []float64{
		0, 0.025, 0, 0.025, // a pulse of two slices, in GHz
		0.01, 0.025, 0.01, 0.025, // and a second
	}
	u := make([]complex128, 2*4)
	if err := h.Propagator(context.Background(), u, c, 2*math.Pi*10, cueig.Pulses(2)); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("|U[1,0]| = %.4f and %.4f\n", cmplx.Abs(u[1]), cmplx.Abs(u[4+1]))
	// Output: |U[1,0]| = 1.0000 and 0.9217
}

// Gradient ascent finds the amplitude, π/2, at which exp(-i c X) is the gate X.
func ExampleHamiltonian_Gradient() {
	x := []complex128{0, 1, 1, 0}
	h, err := cueig.NewHamiltonian([][]complex128{x}, 2)
	if err != nil {
		log.Fatal(err)
	}
	defer h.Close()

	c, grad := []float64{1}, make([]complex128, 1)
	for range 10 {
		f, err := h.Gradient(context.Background(), grad, x, c, 1)
		if err != nil {
			log.Fatal(err)
		}
		slope := 2 * real(cmplx.Conj(f)*grad[0]) / 4 // of the fidelity |f|²/4
		c[0] += 0.5 * slope
	}
	fmt.Printf("c = %.6f\n", c[0])
	// Output: c = 1.570796
}
