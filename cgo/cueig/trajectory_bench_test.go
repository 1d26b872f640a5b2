//go:build cgo

package cueig_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

// benchEvolve records the chain's populations at every slice. The pulses after the first are weaker,
// and each is played so many times over. Its result is the first population after 1,000 slices.
func benchEvolve(sites int, open bool, pulses, times int) func(*testing.B, *route) float64 {
	return func(b *testing.B, r *route) float64 {
		s := transmonChain(sites, open)
		e, start := s.on(b, r), s.basisState(0)
		var c []float64
		for p := range pulses {
			c = append(c, slices.Repeat(chainPulse(sites, chainSlices, 1-0.1*float64(p)/float64(pulses)), times)...)
		}
		var got cueig.Trajectory
		reportMedian(b, func() error {
			return e.Evolve(b.Context(), &got, start, c, chainDT, cueig.Observe(s.observables...), cueig.Pulses(pulses))
		})
		got.Samples = chainSlices + 1
		wantChainEnd(b, &got, sites, open)
		return real(got.Observed[chainSlices*sites])
	}
}

// benchGradient differentiates a last population: the first site's if the chain is open, and otherwise
// that of the state in which only it is excited. Its result is the slope by the strength of the pulse.
func benchGradient(sites int, open bool) func(*testing.B, *route) float64 {
	return func(b *testing.B, r *route) float64 {
		s := transmonChain(sites, open)
		e, start, target, c := s.on(b, r), s.basisState(0), s.basisState(s.order()/3), chainPulse(sites, chainSlices, 1)
		var err error
		if open {
			target, err = op.Matrix[complex128](s.observables[0])
			must(b, err)
		}
		var f []complex128
		grad := make([]complex128, len(c))
		reportMedian(b, func() error {
			f, err = e.StateGradient(b.Context(), grad, target, start, c, chainDT)
			return err
		})
		for row := range slices.Chunk(c, sites+1) {
			row[0] = 0
		}
		if open {
			wantNear(b, "the last population", f[0], complex(openChainValues[sites][0], 0), 1e-11)
			return real(along(grad, c))
		}
		return 2 * real(cmplx.Conj(f[0])*along(grad, c))
	}
}

// BenchmarkTrajectory times the transmon chain from host to host. scripts/bench_trajectories.py sets
// it beside dynamiqs or QuTiP, and compares the results that it logs.
func BenchmarkTrajectory(b *testing.B) {
	type row struct {
		kind  string
		sites int
		run   func(*testing.B, *route) float64
	}
	rows := []row{
		{"closedgradient", 3, benchGradient(3, false)}, {"closedgradient", 5, benchGradient(5, false)},
		{"opengradient", 3, benchGradient(3, true)},
		{"ensemble", 3, benchEvolve(3, false, 256, 1)}, {"tenfold", 3, benchEvolve(3, false, 1, 10)},
	}
	for _, sites := range []int{3, 5, 7, 9} {
		rows = append(rows, row{"closed", sites, benchEvolve(sites, false, 1, 1)})
	}
	for _, sites := range []int{2, 3, 4} {
		rows = append(rows, row{"open", sites, benchEvolve(sites, true, 1, 1)})
	}
	for on, r := range []*route{builtin, ongpu} {
		for _, row := range rows {
			name := fmt.Sprintf("%s-%.0f", row.kind, math.Pow(3, float64(row.sites)))
			b.Run(fmt.Sprintf("on=%v/row=%s", cueig.CPU+cueig.Backend(on), name), func(b *testing.B) {
				r.require(b)
				b.Logf("%s gives %.12f", name, row.run(b, r))
			})
		}
	}
}
