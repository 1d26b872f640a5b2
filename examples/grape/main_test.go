//go:build cgo

package main

import (
	"math/cmplx"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/check/pulse"
)

func TestGateIsCNOT(t *testing.T) {
	h, err := cueig.NewHamiltonianOf[complex128](operators())
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	c, err := design(t.Context(), h)
	if err != nil {
		t.Fatal(err)
	}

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
}
