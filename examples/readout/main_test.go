//go:build cgo

package main

import (
	"math"
	"math/cmplx"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestScan(t *testing.T) {
	// |q01|, |q02|, |q12| and chi, by NumPy on a grid in phi. 40 levels and 8 photons move chi by 2e-8.
	fluxes, want := []float64{0, 0.25, 0.5}, [][]float64{
		{0.204403539616, 0, 0.0585849810697, 0.000143021470205},
		{0.063105046555, 0.478202028704, 0.213340536209, 0.000118727974174},
		{0.0519816425074, 0, 0.528665531148, -0.000370869843865},
	}
	points, err := scan(t.Context(), fluxes)
	if err != nil {
		t.Fatal(err)
	}
	for i, p := range points {
		got := []float64{cmplx.Abs(p.charge[kept]), cmplx.Abs(p.charge[2*kept]), cmplx.Abs(p.charge[1+2*kept]), p.chi}
		if !(floats.Distance(got, want[i], math.Inf(1)) <= 1e-9) {
			t.Errorf("at flux %g: got %v, want %v", fluxes[i], got, want[i])
		}
	}
}

func TestProgramRuns(*testing.T) { main() }
