//go:build cgo

package cueig_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/check/testmat"
	"github.com/cueig/cueig/internal/tool/workload"
)

// reportMedian times a call after a warm-up.
func reportMedian(b *testing.B, call func() error) {
	must(b, call())
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		must(b, call())
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric((times[(len(times)-1)/2]+times[len(times)/2]).Seconds()*1e3/2, "median-ms")
}

// squareTimes returns A x, or A^T x.
func squareTimes[T cueig.Scalar](a []T, x []complex128, transposed bool) []complex128 {
	n := len(x)
	y := make([]complex128, n)
	for j := range n {
		for i, entry := range a[j*n:][:n] {
			if transposed {
				y[j] += scalar.Widen(entry) * x[i]
			} else {
				y[i] += scalar.Widen(entry) * x[j]
			}
		}
	}
	return y
}

// BenchmarkPairs times Elements and Function in float64, from host arrays to a fresh one, and checks
// each on a vector. scripts/bench_cupy_pairs.py sets them beside CuPy or NumPy, on the same input.
func BenchmarkPairs(b *testing.B) {
	for _, c := range []struct {
		on cueig.Backend
		r  *route
		n  int
	}{{cueig.CPU, builtin, 2000}, {cueig.GPU, ongpu, 2000}, {cueig.GPU, ongpu, 10240}} {
		b.Run(fmt.Sprintf("on=%v/n=%d", c.on, c.n), func(b *testing.B) {
			c.r.require(b)
			ladder, a := sineLadder(c.n), testmat.Random[float64](c.n, 1)
			v, operator, x := ladder.Vectors, op.Dense(a, c.n), widened(a[:c.n])
			b.Run("call=Elements", func(b *testing.B) {
				var got []complex128
				reportMedian(b, func() (err error) {
					got, err = ladder.Elements(operator, c.r.place()...)
					return err
				})
				want := squareTimes(v, squareTimes(a, squareTimes(v, x, false), false), true)
				wantArray(b, "V'BV x", squareTimes(got, x, false), want, 1e-10)
				b.ReportMetric(real(want[0]), "first")
			})
			b.Run("call=Function", func(b *testing.B) {
				var got []float64
				reportMedian(b, func() (err error) {
					got, err = cueig.Function(ladder, math.Cos, c.r.place()...)
					return err
				})
				weighed := squareTimes(v, x, true)
				for j, w := range ladder.Values {
					weighed[j] *= complex(math.Cos(w), 0)
				}
				want := squareTimes(v, weighed, false)
				wantArray(b, "V f(W) V' x", squareTimes(got, x, false), want, 1e-12)
				b.ReportMetric(real(want[0]), "first")
			})
		})
	}
}

// BenchmarkHeisenbergRing finds all 65,536 levels of 16 spins from their operator. Its figure for
// device memory needs the GPU to itself.
func BenchmarkHeisenbergRing(b *testing.B) {
	ongpu.require(b)
	before := freeOnDevice(b)
	solver, got := newSolver[float64](b, ongpu), new(cueig.Result[float64])
	reportMedian(b, func() error { return solver.EigenOperator(b.Context(), got, heisenbergRing(16), cueig.ValuesOnly()) })
	wantRingOf16(b, got)
	b.ReportMetric(float64(before-freeOnDevice(b))/1e9, "device-GB")
}

// spinModel returns the open Ising chain at J = h = 1 or the Heisenberg ring, and its 2-norm.
func spinModel(b *testing.B, model string, sites int) (h op.Operator, norm float64) {
	if model == "ising" {
		return isingChain(b, sites, 1).Operator, -isingGround(sites)
	}
	p, err := workload.Heisenberg{Sites: sites, Delta: 1}.Problem()
	must(b, err)
	return p.Operator, -p.Levels()[0]
}

// BenchmarkLowest times EigenOperator in float64, from the operator to a reused Result, at a residual
// of 1e-9. scripts/bench_cupy_lowest.py sets it beside eigsh, and checks the pairs that it leaves in
// the file CUEIG_PAIRS: the values, and then the vectors.
func BenchmarkLowest(b *testing.B) {
	for _, c := range []struct {
		on       cueig.Backend
		r        *route
		model    string
		sites, k int
	}{
		{cueig.CPU, builtin, "ising", 18, 10}, {cueig.CPU, builtin, "heisenberg", 18, 10},
		{cueig.GPU, ongpu, "ising", 20, 1}, {cueig.GPU, ongpu, "ising", 20, 10},
		{cueig.GPU, ongpu, "ising", 24, 1}, {cueig.GPU, ongpu, "ising", 24, 10},
		{cueig.GPU, ongpu, "heisenberg", 24, 10},
	} {
		b.Run(fmt.Sprintf("on=%v/%s=%d/k=%d", c.on, c.model, c.sites, c.k), func(b *testing.B) {
			c.r.require(b)
			h, norm := spinModel(b, c.model, c.sites)
			solver, got := newSolver[float64](b, c.r), new(cueig.Result[float64])
			reportMedian(b, func() error {
				return solver.EigenOperator(b.Context(), got, h, cueig.Lowest(c.k), cueig.Tolerance(1e-9/norm))
			})
			wantNear(b, "the ground state", complex(got.Values[0], 0), complex(-norm, 0), 1e-10)
			if path := os.Getenv("CUEIG_PAIRS"); path != "" {
				file, err := os.Create(path)
				must(b, err)
				for _, array := range [][]float64{got.Values, got.Vectors} {
					must(b, second(file.Write(unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), 8*len(array)))))
				}
				must(b, file.Close())
			}
		})
	}
}
