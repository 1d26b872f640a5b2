package main

import (
	"context"
	"math"
	"math/cmplx"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

const t1, t2 = 5000.0, 3000.0 // ns, for both transmons

// jumps returns each transmon's decay and dephasing. dt holds a factor 2π, so the rates give it back.
func jumps() (list []op.Operator) {
	amplitude := func(rate float64) complex128 { return cmplx.Sqrt(complex(rate/(2*math.Pi), 0)) }
	for site := range 2 {
		on := func(a op.Operator) op.Operator { return op.Embed(a, site, []int{levels, levels}) }
		list = append(list, on(op.Destroy(levels)).Scale(amplitude(1/t1)), on(op.Number(levels)).Scale(amplitude(2/t2-1/t1)))
	}
	return list
}

// paulis returns the qubits' 16 Pauli matrices, and what a CNOT makes of each.
func paulis() (before, after []complex128, err error) {
	var single []op.Operator
	for _, p := range [][]complex128{{1, 0, 0, 1}, {0, 1, 1, 0}, {0, 1i, -1i, 0}, {1, 0, 0, -1}} {
		single = append(single, op.Sparse(levels, []int{0, 1, 0, 1}, []int{0, 0, 1, 1}, p))
	}
	gate := op.Dense(cnot(), n)
	for i := range 16 {
		p := op.Kron(single[i/4], single[i%4])
		from, err := op.Matrix[complex128](p)
		if err != nil {
			return nil, nil, err
		}
		to, err := op.Matrix[complex128](gate.Mul(p).Mul(gate.Adjoint()))
		if err != nil {
			return nil, nil, err
		}
		before, after = append(before, from...), append(after, to...)
	}
	return before, after, nil
}

// processFidelity is the mean overlap of the Pauli matrices with their targets. With no decay it is
// gateFidelity.
func processFidelity(ctx context.Context, l *cueig.Lindbladian) merit {
	states, targets, err := paulis()
	grad := make([]complex128, steps*width)
	return func(slopes, c []float64) (float64, error) {
		if err != nil {
			return 0, err
		}
		overlaps, err := l.StateGradient(ctx, grad, targets, states, c, dt)
		if err != nil {
			return 0, err
		}
		for i := range slopes {
			slopes[i] = real(grad[i]) / (16 * 4)
		}
		return real(overlaps[0]) / (16 * 4), nil
	}
}

// redesign shapes a pulse further under T1 and T2, and returns its fidelity before and after.
func redesign(ctx context.Context, parameters []float64, iterations int) (shaped []float64, before, after float64, err error) {
	l, err := cueig.NewLindbladian(operators(), jumps())
	if err != nil {
		return nil, 0, 0, err
	}
	defer l.Close()
	fidelity := processFidelity(ctx, l)
	if before, err = fidelity(nil, coefficients(parameters)); err != nil {
		return nil, 0, 0, err
	}
	result, err := shape(fidelity, parameters, iterations)
	if err != nil {
		return nil, 0, 0, err
	}
	return result.X, before, 1 - result.F, nil
}
