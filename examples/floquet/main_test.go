//go:build cgo

package main

import (
	"math"
	"testing"

	"github.com/cueig/cueig/cgo/cueig/op"
)

func TestCircularDrive(t *testing.T) {
	const rabi = 0.05
	batch, err := modes(t.Context(), circular, []float64{rabi}, 2000)
	if err != nil {
		t.Fatal(err)
	}
	z, err := batch.Expect(op.Pauli("Z"))
	if err != nil {
		t.Fatal(err)
	}
	split := math.Hypot(f0-fd, rabi)
	for k, sign := range []float64{1, -1} {
		if got, want := quasiEnergy(batch.Values[k]), sign*(fd-split)/2; !(math.Abs(got-want) <= 1e-11) {
			t.Errorf("quasi-energy %d is %.15g, want %.15g", k, got, want)
		}
		if got, want := real(z[k]), -sign*(f0-fd)/split; !(math.Abs(got-want) <= 1e-10) {
			t.Errorf("<Z> of mode %d is %.15g, want %.15g", k, got, want)
		}
	}
}

func TestErrorIsOfFourthOrder(t *testing.T) {
	const rabi = 1
	var errors []float64
	for _, steps := range []int{20, 40, 80} {
		batch, err := modes(t.Context(), circular, []float64{rabi}, steps)
		if err != nil {
			t.Fatal(err)
		}
		errors = append(errors, quasiEnergy(batch.Values[0])-(fd-math.Hypot(f0-fd, rabi))/2)
	}
	t.Log(errors)
	for i := range 2 {
		if ratio := errors[i] / errors[i+1]; !(math.Abs(ratio-16) < 0.5) {
			t.Errorf("halving the step divides the error by %g: %v", ratio, errors)
		}
	}
}

func TestProgramRuns(*testing.T) { main() }
