//go:build cgo

package main

import (
	"math"
	"testing"
)

func TestInteraction(t *testing.T) {
	couplers, want := []float64{6, 6.5, 7}, []float64{-2.71240608843580e-5, 4.50654482103797e-5, 1.16098018862686e-4}
	got, err := interaction(t.Context(), couplers)
	if err != nil {
		t.Fatal(err)
	}
	for i, w := range couplers {
		if !(math.Abs(got[i]-want[i]) <= 1e-12) {
			t.Errorf("with the coupler at %g GHz, ZZ is %g, want %g", w, got[i], want[i])
		}
	}
}

func TestProgramRuns(*testing.T) { main() }
