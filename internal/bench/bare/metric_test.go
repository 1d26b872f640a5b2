package bare_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/bench/bare"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/check/gputest"
	"github.com/cueig/cueig/internal/check/testmat"
)

// raceMetric solves one random problem by cueig, from slices to a reused Result, and by cuSOLVER's
// sygvd on resident data. It checks both, and returns the median seconds of the runs after a warm-up.
func raceMetric(t testing.TB, n, runs int) (ours, peer float64) {
	gputest.Need(t)
	a, b := testmat.Random[float64](n, 1), testmat.Random[float64](n, 2)
	for i := range n {
		b[i+i*n] += float64(n + 1)
	}
	solver, err := cueig.NewSolver[float64](cueig.OnGPU())
	if err != nil {
		t.Fatal(err)
	}
	defer solver.Close()

	var more bare.More = func(seconds []float64) bool { return len(seconds) <= runs }
	var got cueig.Result[float64]
	seconds, err := more.Time(nil, func() error { return solver.Eigen(t.Context(), &got, a, n, cueig.Metric(b)) })
	theirs, errOfPeer := bare.Generalised(a, b, n, more)
	if err := errors.Join(err, errOfPeer); err != nil {
		t.Fatal(err)
	}

	ourErrors := accuracy.MeasureMetric(a, b, n, got.Values, got.Vectors)
	theirErrors := accuracy.MeasureMetric(a, b, n, theirs.Values, theirs.Vectors)
	t.Logf("cueig, by %v: %+v\ncuSOLVER %s: %+v", got.Info.Algorithm, ourErrors, bare.CuSOLVER().Version, theirErrors)
	if err := errors.Join(ourErrors.Check(n), theirErrors.Over(accuracy.ReducedFactor).Check(n)); err != nil {
		t.Error(err)
	}
	tolerance := 2 * accuracy.ValueTolerance[float64](n, theirs.Values, nil)
	if !slices.EqualFunc(got.Values, theirs.Values, func(x, y float64) bool { return math.Abs(x-y) <= tolerance }) {
		t.Error("the values differ from cuSOLVER's")
	}
	median := func(seconds []float64) float64 { return slices.Sorted(slices.Values(seconds[1:]))[runs/2] }
	return median(seconds), median(theirs.Seconds)
}

func TestGeneralised(t *testing.T) { raceMetric(t, 20, 1) }

// BenchmarkMetric repeats by itself: run it with -benchtime 1x.
func BenchmarkMetric(b *testing.B) {
	for _, n := range []int{1024, 4096, 10240} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			ours, peer := raceMetric(b, n, 5)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1e3*ours, "cueig-ms")
			b.ReportMetric(1e3*peer, "sygvd-ms")
			b.ReportMetric(peer/ours, "sygvd/cueig")
		})
	}
}
