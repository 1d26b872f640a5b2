// Floquet prints the quasi-energies and modes of a driven qubit against the strength of its drive.
//
//	H(t) = f0 Z/2 + x(t) X + y(t) Y,
//
// where x and y have the period T = 1/fd. The Floquet modes are the eigenvectors of the propagator over
// one period, and a phase w belongs to the quasi-energy -w/(2 pi T). A circular drive has a closed
// form. A linear one has a counter-rotating half as well, which shifts the resonance.
package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

const f0, fd = 5, 4.9 // GHz

// A drive gives x and y for a Rabi frequency, at a phase of the period.
type drive func(rabi, phase float64) (x, y float64)

func circular(rabi, phase float64) (x, y float64) {
	return rabi / 2 * math.Cos(phase), rabi / 2 * math.Sin(phase)
}

func linear(rabi, phase float64) (x, y float64) { return rabi * math.Cos(phase), 0 }

// period returns the coefficients of two slices for each step. They mix the drive at the step's two
// Gauss points, so that the error falls as the fourth power of the step: see docs/hamiltonian.md.
func period(d drive, rabi float64, steps int) (c []float64) {
	offset, step := math.Sqrt(3)/6, 2*math.Pi/float64(steps)
	near, far := 0.5+2*offset, 0.5-2*offset
	for s := range steps {
		x1, y1 := d(rabi, step*(float64(s)+0.5-offset))
		x2, y2 := d(rabi, step*(float64(s)+0.5+offset))
		c = append(c, f0/2.0, near*x1+far*x2, near*y1+far*y2)
		c = append(c, f0/2.0, far*x1+near*x2, far*y1+near*y2)
	}
	return c
}

// modes returns the phases and the modes at t = 0, for each Rabi frequency.
func modes(ctx context.Context, d drive, rabis []float64, steps int) (*cueig.Batch[complex128], error) {
	h, err := cueig.NewHamiltonianOf[complex128]([]op.Operator{op.Pauli("Z"), op.Pauli("X"), op.Pauli("Y")})
	if err != nil {
		return nil, err
	}
	defer h.Close()

	var c []float64
	for _, rabi := range rabis {
		c = append(c, period(d, rabi, steps)...)
	}
	u, dt := make([]complex128, 2*2*len(rabis)), 2*math.Pi/fd/float64(2*steps)
	if err := h.Propagator(ctx, u, c, dt, cueig.Pulses(len(rabis))); err != nil {
		return nil, err
	}
	return cueig.EigenBatch(u, 2, cueig.Unitary())
}

// quasiEnergy is in [-fd/2, fd/2).
func quasiEnergy(phase float64) float64 { return -phase * fd / (2 * math.Pi) }

func main() {
	var rabis []float64
	for i := range 21 {
		rabis = append(rabis, 0.05*float64(i))
	}
	lines := make([]string, len(rabis))
	for _, d := range []drive{circular, linear} {
		batch, err := modes(context.Background(), d, rabis, 200)
		if err != nil {
			log.Fatal(err)
		}
		z, err := batch.Expect(op.Pauli("Z"))
		if err != nil {
			log.Fatal(err)
		}
		for i := range lines { // the other mode has the opposite of both
			lines[i] += fmt.Sprintf(" %13.6f %7.4f", quasiEnergy(batch.At(i).Values[0]), real(z[i*batch.K]))
		}
	}
	fmt.Println("Rabi/GHz  circular/GHz     <Z>    linear/GHz     <Z>")
	for i, rabi := range rabis {
		fmt.Printf("%8.2f%s\n", rabi, lines[i])
	}
}
