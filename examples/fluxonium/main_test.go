//go:build cgo

package main

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestLevels(t *testing.T) {
	// A real-space grid gives the same. The row for 0.33 is scqubits' reference spectrum.
	fluxes := []float64{0, 0.25, 0.33, 0.5}
	want := []float64{
		-2.70224580181488, 6.05619946120021, 6.27730681482533, 8.29978855050564,
		-2.14176426478865, 2.35310954065308, 8.28421651552363, 11.2847236259918,
		-1.72737703200160, 1.34379899558175, 8.49448412638858, 12.1343742943433,
		-0.630011458273642, -0.266590091073107, 8.75633750815050, 11.6988105430421,
	}
	got, err := levels(t.Context(), fluxes)
	if err != nil {
		t.Fatal(err)
	}
	if !(floats.Distance(got.Values, want, math.Inf(1)) <= 1e-11) {
		t.Errorf("got %v, want %v", got.Values, want)
	}
}

func TestProgramRuns(*testing.T) { main() }
