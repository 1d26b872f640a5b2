// Readout prints the charge matrix elements of a fluxonium, and the dispersive shift of a resonator
// that is coupled to it, against flux.
//
// With the fluxonium's phase phi and charge q, and the resonator's lowering operator b,
//
//	H = 4 EC q^2 + EL phi^2/2 - EJ cos(phi + 2 pi flux) + wr b'b + g q (b + b').
//
// The fluxonium is solved first, and only its lowest levels are joined to the resonator. The shift is
// chi = E11 - E10 - E01 + E00, where Ejm belongs to the fluxonium's level j with m photons.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/cmplx"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

const (
	ej, ec, el = 8.9, 2.5, 0.5 // GHz
	wr, g      = 7.5, 0.05     // GHz

	states  = 110 // of the fluxonium's LC oscillator
	kept    = 16  // of its levels
	photons = 5
)

// A point is what is found at one flux.
type point struct {
	levels []float64
	charge []complex128 // <j|q|k>, at j + k kept
	chi    float64
}

// fluxonium returns its lowest pairs at each flux, and its charge.
func fluxonium(ctx context.Context, fluxes []float64) (sweep *cueig.Batch[float64], q op.Operator, err error) {
	a, size := op.Destroy(states), complex(math.Pow(2*ec/el, 0.25), 0)
	q = op.Sum(a.Adjoint(), a.Scale(-1)).Scale(0.5i / size)
	phi, err := cueig.EigenOperator[float64](op.Sum(a, a.Adjoint()).Scale(size))
	if err != nil {
		return nil, q, err
	}
	terms := []op.Operator{op.Number(states)}
	for _, f := range []func(float64) float64{math.Cos, math.Sin} {
		matrix, err := cueig.Function(phi, f)
		if err != nil {
			return nil, q, err
		}
		terms = append(terms, op.Dense(matrix, states))
	}
	h, err := cueig.NewHamiltonianOf[float64](terms)
	if err != nil {
		return nil, q, err
	}
	defer h.Close()

	var c []float64
	for _, flux := range fluxes {
		c = append(c, math.Sqrt(8*ec*el), -ej*math.Cos(2*math.Pi*flux), ej*math.Sin(2*math.Pi*flux))
	}
	sweep = new(cueig.Batch[float64])
	return sweep, q, h.Sweep(ctx, sweep, c, cueig.Lowest(kept))
}

// shift returns chi, for a qubit with these levels and matrix elements.
func shift(levels []float64, charge []complex128) (float64, error) {
	dressed, err := cueig.EigenOperator[complex128](op.Sum(
		op.Kron(op.Diagonal(levels), op.Identity(photons)),
		op.Kron(op.Identity(kept), op.Number(photons)).Scale(wr),
		op.Kron(op.Dense(charge, kept), op.Sum(op.Destroy(photons), op.Create(photons))).Scale(g)))
	if err != nil {
		return 0, err
	}
	k, _, err := dressed.Label(photons+1, photons, 1, 0) // (j, m) has the index j photons + m
	if err != nil {
		return 0, err
	}
	e := dressed.Values
	return e[k[0]] - e[k[1]] - e[k[2]] + e[k[3]], nil
}

func scan(ctx context.Context, fluxes []float64) ([]point, error) {
	sweep, q, err := fluxonium(ctx, fluxes)
	if err != nil {
		return nil, err
	}
	charges, err := sweep.Elements(q)
	if err != nil {
		return nil, err
	}
	points := make([]point, len(fluxes))
	for i := range points {
		p := &points[i]
		p.levels, p.charge = sweep.At(i).Values, charges[i*kept*kept:][:kept*kept]
		if p.chi, err = shift(p.levels, p.charge); err != nil {
			return nil, err
		}
	}
	return points, nil
}

func main() {
	var fluxes []float64
	for i := range 26 {
		fluxes = append(fluxes, 0.02*float64(i))
	}
	points, err := scan(context.Background(), fluxes)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("flux  f01/GHz    |q01|    |q02|    |q12|  chi/MHz")
	for i, p := range points {
		q := func(j, k int) float64 { return cmplx.Abs(p.charge[j+k*kept]) }
		fmt.Printf("%.2f %8.4f %8.4f %8.4f %8.4f %8.3f\n", fluxes[i], p.levels[1]-p.levels[0], q(0, 1), q(0, 2), q(1, 2), 1e3*p.chi)
	}
}
