//go:build cgo

package main

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/check/pulse"
)

func TestGateIsCNOT(t *testing.T) {
	parameters, err := design(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	c := coefficients(parameters)

	// The pulse is judged by another method than the one that shaped it.
	p := pulse.Pulse{N: n, C: c, DT: dt, Target: cnot()}
	for _, operator := range operators() {
		matrix, err := op.Matrix[complex128](operator)
		if err != nil {
			t.Fatal(err)
		}
		p.Operators = append(p.Operators, matrix)
	}
	result, err := p.Textbook()
	if err != nil {
		t.Fatal(err)
	}
	u := func(to, from int) complex128 { return result.U[to+from*n] }
	mean := cmplx.Abs(u(0, 0)+u(1, 1)+u(4, 3)+u(3, 4)) / 4
	if !(mean*mean > 0.9999) {
		t.Errorf("the fidelity is %.6f", mean*mean)
	}

	t.Run("with no jumps", func(t *testing.T) {
		l, err := cueig.NewLindbladian(operators(), nil)
		if err != nil {
			t.Fatal(err)
		}
		defer l.Close()
		if got, err := processFidelity(t.Context(), l)(nil, c); err != nil || !(math.Abs(got-mean*mean) < 1e-12) {
			t.Errorf("the process fidelity is %v, but the gate's %v: %v", got, mean*mean, err)
		}
	})
	t.Run("under decay", func(t *testing.T) {
		// Each idle qubit would lose duration (1/(4 T1) + 1/(2 T2)), to first order.
		idle := 2 * duration * (1/(4*t1) + 1/(2*t2))
		_, before, after, err := redesign(t.Context(), parameters, 3)
		if err != nil || !(1-before > idle/2 && 1-before < 2*idle && after > before) {
			t.Errorf("the fidelity goes from %.6f to %.6f, where idling gives %.6f: %v", before, after, 1-idle, err)
		}
	})
}
