// DRAG flips a transmon with a short pulse, and watches its population leak to the second excited level.
//
// In the frame that turns with the qubit,
//
//	H = alpha n (n - 1)/2 + x (a + a')/2 + y i (a' - a)/2,
//
// where x is a raised cosine that turns the qubit by π. A second quadrature y = -x'/alpha, with alpha
// in radians, takes the frequency of the unwanted transition out of the pulse (Motzoi, Gambetta,
// Rebentrost and Wilhelm, Phys. Rev. Lett. 103, 110501).
package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

const (
	alpha    = -0.25 // GHz
	duration = 9.0   // ns
	levels   = 4
	slices   = 400
	every    = 20
)

// pulse returns the rows (1, x, y), with so much of the second quadrature.
func pulse(drag float64) (c []float64) {
	for s := range slices {
		sin, cos := math.Sincos(2 * math.Pi * (float64(s) + 0.5) / slices)
		c = append(c, 1, (1-cos)/(2*duration), -drag*sin/(2*duration*duration*alpha))
	}
	return c
}

// A sample is the population of the first excited level, and that of all the higher ones.
type sample struct{ excited, leaked float64 }

// flip plays the pulse on the ground state, without the second quadrature and with it.
func flip(ctx context.Context) (plain, drag []sample, err error) {
	a := op.Destroy(levels)
	twice := a.Mul(a) // twice' twice = n (n - 1)
	plusAdjoint := func(a op.Operator) op.Operator { return op.Sum(a, a.Adjoint()) }
	h, err := cueig.NewHamiltonianOf[complex128]([]op.Operator{
		twice.Adjoint().Mul(twice).Scale(alpha / 2), plusAdjoint(a.Scale(0.5)), plusAdjoint(a.Scale(-0.5i)),
	})
	if err != nil {
		return nil, nil, err
	}
	defer h.Close()

	var path cueig.Trajectory
	populations := cueig.Observe(op.Diagonal([]float64{0, 1, 0, 0}), op.Diagonal([]float64{0, 0, 1, 1}))
	err = h.Evolve(ctx, &path, []complex128{1, 0, 0, 0}, append(pulse(0), pulse(1)...), 2*math.Pi*duration/slices,
		cueig.Pulses(2), cueig.Every(every), populations)
	if err != nil {
		return nil, nil, err
	}
	both := make([]sample, 2*path.Samples)
	for i := range both {
		both[i] = sample{real(path.Observed[2*i]), real(path.Observed[2*i+1])}
	}
	return both[:path.Samples], both[path.Samples:], nil
}

func main() {
	plain, drag, err := flip(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("      -- raised cosine --   ------- DRAG ------")
	fmt.Println("t/ns   excited     leaked    excited     leaked")
	for i := range plain {
		fmt.Printf("%4.2f  %8.6f  %9.2e   %8.6f  %9.2e\n", duration*float64(i*every)/slices,
			plain[i].excited, plain[i].leaked, drag[i].excited, drag[i].leaked)
	}
}
