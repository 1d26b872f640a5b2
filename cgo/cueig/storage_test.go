//go:build cgo

package cueig_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
)

func TestValuesAndVectorsInOneArray(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		const n, members = 6, 3
		p := randomProblem[float64](n, 1)
		p.solve(t, r)
		solver, h := newSolver[float64](t, r), newHamiltonian(t, r, [][]float64{p.a}, n, r.with()...)
		array := make([]float64, 2*members*n*(n+1))
		for _, at := range [][2]int{{0, 0}, {0, 1}, {n, 0}, {0, members * n}} {
			values, vectors := array[at[0]:at[0]], array[at[1]:at[1]]
			for _, want := range []part{whole(n), p.interval(1, 4)} {
				got := cueig.Result[float64]{Values: values, Vectors: vectors}
				must(t, solver.Eigen(t.Context(), &got, p.a, n, r.with(want.options...)...))
				p.check(t, &got, want)
			}
			for name, solve := range map[string]func(*cueig.Batch[float64]) error{
				"EigenBatch": func(dst *cueig.Batch[float64]) error {
					return solver.EigenBatch(t.Context(), dst, slices.Repeat(p.a, members), n, r.with()...)
				},
				"Sweep": func(dst *cueig.Batch[float64]) error { return h.Sweep(t.Context(), dst, []float64{1, 1, 1}) },
			} {
				got := cueig.Batch[float64]{Values: values, Vectors: vectors}
				must(t, solve(&got))
				for m := range members {
					p.check(t, got.At(m), whole(n))
				}
				if apart := at[1] >= members*n; &got.Vectors[0] != &array[at[1]] || apart && &got.Values[0] != &array[0] {
					t.Errorf("%s at %v does not reuse storage that has room", name, at)
				}
			}
		}
	})
}

// It counts the process's allocations, so it does not run in parallel.
func TestMemoryLimitIsRefusedFirst(t *testing.T) {
	for _, r := range []*route{builtin, lapack, cusolver} {
		for _, size := range []struct{ n, members int }{{384, 1}, {24, 256}} {
			t.Run(fmt.Sprint(r.name, "/", size.n), func(t *testing.T) {
				r.require(t)
				testRefusedFirst(t, r, size.n, size.members)
			})
		}
	}
}

func testRefusedFirst(t *testing.T, r *route, n, members int) {
	p := randomProblem[float64](n, 1)
	a, c := slices.Repeat(p.a, members), slices.Repeat([]float64{1}, members)
	solver, h := newSolver[float64](t, r), newHamiltonian(t, r, [][]float64{p.a}, n, r.with()...)
	var got cueig.Batch[float64]
	calls := map[string]func(cueig.Option) error{
		"EigenBatch": func(limit cueig.Option) error { return solver.EigenBatch(t.Context(), &got, a, n, r.with(limit)...) },
	}
	if members > 1 {
		calls["Sweep"] = func(limit cueig.Option) error { return h.Sweep(t.Context(), &got, c, limit) }
	} else {
		calls["Eigen"] = func(limit cueig.Option) error {
			var one cueig.Result[float64]
			err := solver.Eigen(t.Context(), &one, a, n, r.with(limit)...)
			got = cueig.Batch[float64]{N: n, K: n, Values: one.Values, Vectors: one.Vectors, Info: one.Info}
			return err
		}
	}
	for name, call := range calls {
		got = cueig.Batch[float64]{}
		needed := wantError(t, name, call(cueig.MemoryLimit(100)), cueig.ErrOutOfMemory).Needed
		allocated, err := allocatedBy(func() error { return call(cueig.MemoryLimit(needed - 1)) })
		if e := wantError(t, name, err, cueig.ErrOutOfMemory); e.Needed != needed || e.Free != needed-1 {
			t.Errorf("%s needs %d bytes, but a byte less gives %v", name, needed, err)
		}
		if allocated > uint64(len(a)) {
			t.Errorf("%s allocated %d bytes before it refused", name, allocated)
		}
		must(t, call(cueig.MemoryLimit(needed)))
		p.check(t, got.At(members-1), whole(n))
	}
}

// allocatedBy counts the bytes of the whole process, so its test must not be parallel.
func allocatedBy(call func() error) (uint64, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := call()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc, err
}
