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
	"fmt"
	"log"
	"math"

	"github.com/cueig/cueig/cgo/cueig"
)

const (
	ej, ec, el = 8.9, 2.5, 0.5 // GHz
	states     = 110
	points     = 51 // from no flux to half a quantum
)

// operators returns a'a + 1/2, cos phi and sin phi.
func operators() ([][]float64, error) {
	square := func() []float64 { return make([]float64, states*states) }
	number, phi, cos, sin := square(), square(), square(), square()
	for i := range states {
		number[i+i*states] = float64(i) + 0.5
		if i > 0 {
			phi[i+(i-1)*states] = math.Pow(8*ec/el, 0.25) * math.Sqrt(float64(i)/2)
		}
	}
	// A function of phi is that function of its eigenvalues, in its eigenbasis.
	eigen, err := cueig.Eigen(phi, states, cueig.Lower())
	if err != nil {
		return nil, err
	}
	for k, angle := range eigen.Values {
		v := eigen.Vector(k)
		s, c := math.Sincos(angle)
		for i := range cos {
			cos[i] += c * v[i%states] * v[i/states]
			sin[i] += s * v[i%states] * v[i/states]
		}
	}
	return [][]float64{number, cos, sin}, nil
}

// levels returns the four lowest levels at each flux.
func levels(ctx context.Context, fluxes []float64) (*cueig.Batch[float64], error) {
	terms, err := operators()
	if err != nil {
		return nil, err
	}
	h, err := cueig.NewHamiltonian(terms, states)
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
