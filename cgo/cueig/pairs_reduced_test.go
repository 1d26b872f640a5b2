//go:build cgo

// The calls on eigenpairs, after a solve with a Metric or of a Unitary matrix.

package cueig_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

func TestPairsOfAMetric(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		const n = 8
		a := op.Sum(scaled(2, op.Identity(n)), scaled(-1, plusAdjoint(shift(n, false))))
		b := op.Sum(op.Identity(n), scaled(0.1, a))
		metric, solver := cueig.Metric(expanded[float64](t, b)), newSolver[float64](t, r)
		var levels []float64
		for k := range n {
			u := 2 - 2*math.Cos(float64(k+1)*math.Pi/(n+1))
			levels = append(levels, u/(1+0.1*u))
		}

		single, sweep := new(cueig.Result[float64]), new(cueig.Batch[float64])
		must(t, solver.Eigen(t.Context(), single, expanded[float64](t, a), n, metric))
		batch, err := cueig.EigenBatch(expanded[float64](t, a), n, r.place(metric)...)
		must(t, err)
		h, err := cueig.NewHamiltonianOf[float64]([]op.Operator{a}, r.place(metric)...)
		must(t, err)
		closeLater(t, h)
		must(t, h.Sweep(t.Context(), sweep, []float64{3, 1}))

		for name, got := range map[string]*cueig.Result[float64]{"one matrix": single, "a batch": batch.At(0), "a sweep": sweep.At(1)} {
			wantLowest(t, name, got.Values, levels...)
			gram, err := got.Elements(b, r.place()...)
			must(t, err)
			wantArray(t, name+": V'BV", gram, expanded[complex128](t, op.Identity(n)), 1e-13)
			slopes, err := got.Expect(a, r.place()...)
			must(t, err)
			wantArray(t, name+": the slopes", slopes, widened(levels), 1e-13)

			wantError(t, name+": Function", second(cueig.Function(got, math.Exp)), cueig.ErrOption)
			wantError(t, name+": Evolve", second(got.Evolve(make([]complex128, n), []float64{1})), cueig.ErrOption)
			_, _, err = got.Label(0)
			wantError(t, name+": Label", err, cueig.ErrOption)
		}
		wantError(t, "tracking a batch", second(batch.Track()), cueig.ErrOption)
		wantError(t, "tracking a sweep", second(sweep.Track()), cueig.ErrOption)

		wantError(t, "an operator with a metric", solver.EigenOperator(t.Context(), new(cueig.Result[float64]), a, metric), cueig.ErrOption)
		must(t, solver.EigenOperator(t.Context(), single, a))
		must(t, second(cueig.Function(single, math.Exp))) // the reused Result has forgotten the metric
	})
}

// Leaving out such a default would solve another equation without a word.
func TestOperatorRefusesADefaultEquation(t *testing.T) {
	t.Parallel()
	for _, option := range []cueig.Option{cueig.Metric([]complex128{2, 0, 0, 2}), cueig.Unitary()} {
		solver, err := cueig.NewSolver[complex128](cueig.OnCPU(), option)
		must(t, err)
		closeLater(t, solver)
		wantError(t, "a default", solver.EigenOperator(t.Context(), new(cueig.Result[complex128]), op.Pauli("X")), cueig.ErrOption)
	}
}

func TestPairsOfAUnitary(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		const n = 6
		u := expanded[complex128](t, shift(n, true).Scale(cmplx.Rect(1, 0.2)))
		got, err := cueig.Eigen(u, n, r.place(cueig.Unitary())...)
		must(t, err)
		again, err := cueig.Function(got, func(w float64) complex128 { return cmplx.Rect(1, w) }, r.place()...)
		must(t, err)
		wantArray(t, "U again", again, u, 1e-13)
		state, err := got.Evolve([]complex128{1, 0, 0, 0, 0, 0}, []float64{-2}, r.place()...)
		must(t, err)
		wantArray(t, "two steps", state, []complex128{0, 0, cmplx.Rect(1, 0.4), 0, 0, 0}, 1e-13)
		_, weights, err := got.Label(0, 3)
		must(t, err)
		wantArray(t, "the weights", widened(weights), []complex128{1.0 / n, 1.0 / n}, 1e-13)

		// exp(i x X): the two phases meet at pi, and each comes back on the other side.
		var rotations, phases []complex128
		for _, x := range []float64{math.Pi - 0.5, math.Pi, math.Pi + 0.5} {
			sin, cos := math.Sincos(x)
			rotations = append(rotations, complex(cos, 0), complex(0, sin), complex(0, sin), complex(cos, 0))
			phases = append(phases, cmplx.Rect(1, -x), cmplx.Rect(1, x))
		}
		batch, err := cueig.EigenBatch(rotations, 2, r.place(cueig.Unitary())...)
		must(t, err)
		overlaps, err := batch.Track(r.place()...)
		must(t, err)
		wantArray(t, "the overlaps", widened(overlaps), slices.Repeat([]complex128{1}, 6), 1e-13)
		for i, w := range batch.Values {
			wantNear(t, "a tracked phase", cmplx.Rect(1, w), phases[i], 1e-13)
		}
	})
}
