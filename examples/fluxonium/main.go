// Fluxonium prints the transitions of a fluxonium qubit against the flux through its loop.
//
// In the basis of its LC oscillator, with phi = (8 EC/EL)^(1/4) (a + a')/sqrt 2,
//
//	H = sqrt(8 EC EL) (a'a + 1/2) - EJ cos(2 pi flux) cos phi + EJ sin(2 pi flux) sin phi.
//
// So three fixed operators serve every flux, and one call solves them all.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

const (
	ej, ec, el = 8.9, 2.5, 0.5 // GHz
	states     = 110
	points     = 51 // from no flux to half a quantum
)

// operators returns a'a + 1/2, cos phi and sin phi.
func operators() ([]op.Operator, error) {
	size := complex(math.Pow(2*ec/el, 0.25), 0)
	phi, err := cueig.EigenOperator[float64](op.Sum(op.Destroy(states), op.Create(states)).Scale(size))
	if err != nil {
		return nil, err
	}
	cos, errOfCos := cueig.Function(phi, math.Cos)
	sin, errOfSin := cueig.Function(phi, math.Sin)
	oscillator := op.Sum(op.Number(states), op.Identity(states).Scale(0.5))
	return []op.Operator{oscillator, op.Dense(cos, states), op.Dense(sin, states)}, errors.Join(errOfCos, errOfSin)
}

// levels returns the four lowest levels at each flux.
func levels(ctx context.Context, fluxes []float64) (*cueig.Batch[float64], error) {
	terms, err := operators()
	if err != nil {
		return nil, err
	}
	h, err := cueig.NewHamiltonianOf[float64](terms)
	if err != nil {
		return nil, err
	}
	defer h.Close()

	var c []float64
	for _, flux := range fluxes {
		sin, cos := math.Sincos(2 * math.Pi * flux)
		c = append(c, math.Sqrt(8*ec*el), -ej*cos, ej*sin)
	}
	sweep := new(cueig.Batch[float64])
	return sweep, h.Sweep(ctx, sweep, c, cueig.Lowest(4), cueig.ValuesOnly())
}

func main() {
	fluxes := make([]float64, points)
	for i := range fluxes {
		fluxes[i] = 0.5 * float64(i) / (points - 1)
	}
	sweep, err := levels(context.Background(), fluxes)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("flux  f01/GHz  f02/GHz  f03/GHz")
	for i, flux := range fluxes {
		e := sweep.At(i).Values
		fmt.Printf("%.2f %8.4f %8.4f %8.4f\n", flux, e[1]-e[0], e[2]-e[0], e[3]-e[0])
	}
}
