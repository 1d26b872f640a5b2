//go:build cgo

package cueig_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/dense"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/check/testmat"
)

// The engines have their own tests, so these are enough for the problems that are reduced to them.
var reducingRoutes = []*route{builtin, lapack, cusolver}

// A pencil is A v = w B v.
type pencil[T cueig.Scalar] struct {
	*problem[T]
	b []T
}

func diagonalMatrix(d []float64) testmat.Matrix {
	return testmat.New(len(d), func(i, j int) complex128 {
		if i != j {
			return 0
		}
		return complex(d[i], 0)
	})
}

// geometric returns n numbers from 1 down to 1/ratio.
func geometric(n int, ratio float64) []float64 {
	d := make([]float64, n)
	for i := range d {
		d[i] = math.Pow(ratio, -float64(i)/float64(max(n-1, 1)))
	}
	return d
}

func randomMetric[T cueig.Scalar](n int, condition float64, seed uint64) []T {
	return testmat.Round[T](diagonalMatrix(geometric(n, condition)).Similar(testmat.FieldOf[T](), seed))
}

func randomPencil[T cueig.Scalar](n int, seed uint64) pencil[T] {
	return pencil[T]{randomProblem[T](n, seed), randomMetric[T](n, 3, seed+1)}
}

// check holds a result to the bounds of a Hermitian problem, times a factor.
func (p pencil[T]) check(t *testing.T, got *cueig.Result[T], want part, factor float64) {
	t.Helper()
	must(t, p.checkShape(got, want))
	err := p.checkValues(got.Values, want.first)
	if len(got.Vectors) > 0 {
		err = errors.Join(err, accuracy.MeasureMetric(p.a, p.b, p.n, got.Values, got.Vectors).Over(factor).Check(p.n), checkPhases(got))
	}
	if err != nil {
		t.Errorf("%v, %s: %v", p, want.name, err)
	}
}

// solve checks what it finds. After all the pairs, the eigenvalues are known.
func (p pencil[T]) solve(t *testing.T, r *route, want part) *cueig.Result[T] {
	t.Helper()
	got, err := cueig.Eigen(p.a, p.n, r.with(want.with(cueig.Metric(p.b)).options...)...)
	must(t, err)
	must(t, r.checkInfo(got.Info, 1))
	p.check(t, got, want, 1)
	if p.values == nil && len(got.Values) == p.n {
		p.values = got.Values
	}
	return got
}

func (s part) with(opts ...cueig.Option) part {
	s.options = slices.Concat(s.options, opts)
	return s
}

func TestMetric(t *testing.T) {
	onRoutes(t, reducingRoutes, inTypes(metric[float32], metric[float64], metric[complex64], metric[complex128]))
}

// The orders lie on both sides of the probes' count, a leaf, and the libraries' triangles.
func metric[T cueig.Scalar](t *testing.T, r *route) {
	for _, n := range sized([]int{0, 1, 2, 13, 37, 131}, []int{0, 1, 2, 12, 13, 16, 17, 50, 128, 131, 400}) {
		randomPencil[T](n, uint64(n)).solve(t, r, whole(n))
	}
	const n = 20
	p := randomPencil[T](n, 1)
	p.solve(t, r, whole(n))
	for _, want := range []part{lowest(0), lowest(3), highest(2, n), indices(5, 18), p.interval(4, 9), p.interval(7, 7), whole(n).withoutVectors()} {
		p.solve(t, r, want)
	}
}

// A = tridiag(-1, 2, -1) and B = 1 + A/10 share their vectors.
func TestMetricOfAChain(t *testing.T) {
	onRoutes(t, append(slices.Clip(allRoutes), ongpu), func(t *testing.T, r *route) {
		for _, n := range []int{8, 40} {
			chain := func(diagonal, beside complex128) testmat.Matrix {
				return testmat.New(n, func(i, j int) complex128 { return map[int]complex128{0: diagonal, 1: beside}[i-j] })
			}
			p := pencil[float64]{problemOf[float64](chain(2, -1), "chain"), testmat.Round[float64](chain(1.2, -0.1))}
			for k := 1; k <= n; k++ {
				u := 2 - 2*math.Cos(float64(k)*math.Pi/float64(n+1))
				p.values = append(p.values, u/(1+u/10))
			}
			got := p.solve(t, r, whole(n))
			if n == 8 {
				wantVector(t, "the ends", []float64{got.Values[0], got.Values[7]}, 1e-14, 0.119177304251936, 2.79506993577223)
			}
		}
	})
}

func TestMetricIsStoredAsTheMatrixIs(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		const n, ld = 7, 9
		p := randomPencil[complex128](n, 1)
		want := p.solve(t, r, whole(n))
		// By rows, with NaN wherever nothing may be read.
		upperRows := func(a []complex128, ld int) []complex128 {
			stored := slices.Repeat([]complex128{complex(math.NaN(), 0)}, n*ld)
			for i := range n {
				for j := i; j < n; j++ {
					stored[i*ld+j] = a[i+j*n]
				}
				stored[i*ld+i] += 5i
			}
			return stored
		}
		got, err := cueig.Eigen(upperRows(p.a, ld), n, r.with(cueig.Metric(upperRows(p.b, ld)), cueig.RowMajor(), cueig.Upper(), cueig.Stride(ld))...)
		if must(t, err); !sameResult(got, want) {
			t.Error("the layout changed the result")
		}

		h := newHamiltonian(t, r, [][]complex128{upperRows(p.a, n)}, n, cueig.RowMajor(), cueig.Upper(), cueig.Metric(upperRows(p.b, n)))
		var sweep cueig.Batch[complex128]
		must(t, h.Sweep(t.Context(), &sweep, []float64{2, 1}))
		p.check(t, sweep.At(1), whole(n), 1)
	})
}

func TestMetricAtAnyScale(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		const n = 6
		p := randomPencil[float64](n, 1)
		want := p.solve(t, r, whole(n))
		scaled := func(x []float64, exponent int) []float64 {
			y := slices.Clone(x)
			for i := range y {
				y[i] = math.Ldexp(y[i], exponent)
			}
			return y
		}
		for _, e := range [][2]int{{1020, 1022}, {-1000, -1000}, {-500, 500}, {900, -100}} {
			values := scaled(want.Values, e[0]-e[1])
			got, err := cueig.Eigen(scaled(p.a, e[0]), n, r.with(cueig.Metric(scaled(p.b, e[1])), cueig.Interval(values[1], math.Inf(1)))...)
			if must(t, err); !sameBits(got.Values, values[1:]) || !sameBits(got.Vectors, scaled(want.Vectors[n:], -e[1]/2)) {
				t.Errorf("scaled by the powers %v, the values are %v, not %v", e, got.Values, values[1:])
			}
		}
		_, err := cueig.Eigen(scaled(p.a, 600), n, r.with(cueig.Metric(scaled(p.b, -600)))...)
		wantError(t, "values past float64", err, cueig.ErrNotFinite)

		zero := pencil[float64]{&problem[float64]{"zero", n, make([]float64, n*n), make([]float64, n)}, p.b}
		zero.solve(t, r, whole(n))
	})
}

func TestMetricInBatches(t *testing.T) {
	onRoutes(t, []*route{builtin, cusolver, ongpu}, inTypes(metricBatches[float32], metricBatches[float64], metricBatches[complex64], metricBatches[complex128]))
}

func metricBatches[T cueig.Scalar](t *testing.T, r *route) {
	c := caller[T]{r, newSolver[T](t, r)}
	for i, by := range []way{byBatch, byBuffer, bySweep} {
		n := []int{3, 18, 7}[(i+typeIndex[T]())%3]
		for _, shared := range []bool{false, true} {
			var pencils []pencil[T]
			var ms members[T]
			var b []T
			for m := range 3 {
				p := randomPencil[T](n, uint64(m))
				if shared && m > 0 {
					p.b = b
				} else {
					b = append(b, p.b...)
				}
				p.solve(t, builtin, whole(n))
				pencils, ms = append(pencils, p), append(ms, p.problem)
			}
			for _, want := range []part{whole(n), indices(1, 3), lowest(2).withoutVectors()} {
				got, err := c.call(t.Context(), by, ms, want.with(cueig.Metric(b)))
				must(t, err)
				for m, p := range pencils {
					want.name = fmt.Sprintf("%s, member %d, shared %v", by, m, shared)
					p.check(t, got.At(m), want, 1)
				}
			}
		}
	}
}

// leastLimit returns the least MemoryLimit that a call says will do.
func leastLimit(t *testing.T, call func(cueig.Option) error) int64 {
	t.Helper()
	needed := wantError(t, "a limit of 1", call(cueig.MemoryLimit(1)), cueig.ErrOutOfMemory).Needed
	wantError(t, "a byte short", call(cueig.MemoryLimit(needed-1)), cueig.ErrOutOfMemory)
	must(t, call(cueig.MemoryLimit(needed)))
	return needed
}

func TestMetricInPieces(t *testing.T) {
	onRoutes(t, []*route{builtin, ongpu}, func(t *testing.T, r *route) {
		const n, count = 5, 23
		var a, b []float64
		for m := range count {
			p := randomPencil[float64](n, uint64(m))
			a, b = append(a, p.a...), append(b, p.b...)
		}
		for _, b := range [][]float64{b, b[:n*n]} {
			solve := func(opts ...cueig.Option) error {
				got, err := cueig.EigenBatch(a, n, append(opts, cueig.Metric(b))...)
				for m := 0; err == nil && m < count; m++ {
					pencil[float64]{&problem[float64]{n: n, a: a[m*n*n:][:n*n]}, b[m*n*n%len(b):][:n*n]}.check(t, got.At(m), whole(n), 1)
				}
				return err
			}
			limit := cueig.MemoryLimit(3 * leastLimit(t, func(limit cueig.Option) error { return solve(r.with(limit)...) }))
			var reports []float64
			must(t, solve(r.with(limit, cueig.Progress(func(done, total int) { reports = append(reports, float64(done)/float64(total)) }))...))
			if r.gpu {
				must(t, solve(cueig.OnGPU(0, 0, 0)))
			}
			if len(reports) < 8 || slices.Index(reports, 1) != len(reports)-1 {
				t.Errorf("the progress of several pieces was %v", reports)
			}
		}

		b[(9*n+2)*n+2] = -1
		_, err := cueig.EigenBatch(a, n, r.with(cueig.Metric(b), cueig.MemoryLimit(40_000))...)
		wantPlace(t, err, cueig.ErrNotPositiveDefinite, 9, 2, 2)

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		err = newSolver[float64](t, r).EigenBatch(ctx, new(cueig.Batch[float64]), a, n, cueig.Metric(b[:n*n]), cueig.Progress(func(int, int) { cancel() }))
		if !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled batch gave %v", err)
		}
	})
}

func wantPlace(t *testing.T, err, kind error, member, row, col int) {
	t.Helper()
	if e := wantError(t, "bad input", err, kind); e.Member != member || e.Row != row || e.Col != col {
		t.Errorf("%v: the place is (%d, %d, %d), want (%d, %d, %d)", err, e.Member, e.Row, e.Col, member, row, col)
	}
}

func TestBadMetric(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		for _, n := range []int{6, 40, 140} {
			p, row := randomPencil[float64](n, 1), n-3
			solve := func(a, b []float64) error {
				_, err := cueig.Eigen(a, n, r.with(cueig.Metric(b))...)
				return err
			}
			changed := func(x []float64, i, j int, to float64) []float64 {
				x = slices.Clone(x)
				x[i+j*n] = to
				return x
			}
			wantPlace(t, solve(p.a, changed(p.b, row, row, -1)), cueig.ErrNotPositiveDefinite, -1, row, row)
			wantPlace(t, solve(p.a, make([]float64, n*n)), cueig.ErrNotPositiveDefinite, -1, 0, 0)
			wantPlace(t, solve(changed(p.a, 1, row, math.Inf(1)), p.b), cueig.ErrNotFinite, -1, 1, row)
			wantPlace(t, solve(changed(p.a, 1, row, 9), p.b), cueig.ErrNotHermitian, -1, row, 1)
			for kind, entry := range map[error]float64{cueig.ErrNotFinite: math.NaN(), cueig.ErrNotHermitian: 9} {
				err := solve(p.a, changed(p.b, row, 1, entry))
				if wantPlace(t, err, kind, -1, row, 1); !strings.Contains(fmt.Sprint(err), "metric") {
					t.Errorf("%v does not blame the metric", err)
				}
			}

			// A basis function that is there twice leaves a pivot of either sign, by rounding.
			twice := slices.Clone(p.b)
			copy(twice[row*n:][:n], twice[n:])
			for j := range n {
				twice[row+j*n] = twice[1+j*n]
			}
			wantPlace(t, solve(p.a, twice), cueig.ErrNotPositiveDefinite, -1, row, row)
			p.solve(t, r, lowest(1))
		}

		// The first bad member is named, whatever its fault.
		_, err := cueig.EigenBatch([]float64{1, 1, math.NaN()}, 1, r.with(cueig.Metric([]float64{1, -1, 1}))...)
		wantPlace(t, err, cueig.ErrNotPositiveDefinite, 1, 0, 0)
	})
}

// Either the pairs are within the bounds, and Info says what was lost, or the call fails.
func TestIllConditionedMetric(t *testing.T) {
	onRoutes(t, reducingRoutes, func(t *testing.T, r *route) {
		for _, n := range []int{8, 40} {
			for name, metricOf := range map[string]func(condition float64) []float64{
				"turned": func(condition float64) []float64 { return randomMetric[float64](n, condition, 2) },
				"diagonal": func(condition float64) []float64 {
					return testmat.Round[float64](diagonalMatrix(geometric(n, condition)))
				},
			} {
				for _, condition := range []float64{1e2, 1e5, 1e8, 1e11, 1e14, 1e17, 1e40, 1e305} {
					p := pencil[float64]{randomProblem[float64](n, 1), metricOf(condition)}
					p.label = fmt.Sprintf("%s, condition %g", name, condition)
					illConditioned(t, r, p, condition)
				}
			}
		}
	})
}

func illConditioned(t *testing.T, r *route, p pencil[float64], condition float64) {
	got, err := cueig.Eigen(p.a, p.n, r.with(cueig.Metric(p.b))...)
	_, errOfValues := cueig.Eigen(p.a, p.n, r.with(cueig.Metric(p.b), cueig.ValuesOnly())...)
	if (err == nil) != (errOfValues == nil) {
		t.Errorf("%v: the pairs gave %v, but the values %v", p, err, errOfValues)
	}
	if err != nil {
		explained := errors.Is(err, cueig.ErrNotPositiveDefinite) || errors.Is(err, cueig.ErrNoConvergence) && strings.Contains(err.Error(), "ill-conditioned")
		if condition <= 1e8 || !explained {
			t.Errorf("%v: %v", p, err)
		}
		return
	}
	p.check(t, got, whole(p.n), condition)
	found := accuracy.MeasureMetric(p.a, p.b, p.n, got.Values, got.Vectors)
	worst := max(found.ColumnResidual, found.ColumnOrthogonality)
	told := strings.Contains(got.Info.Reason, "ill-conditioned")
	if !(worst*0x1p-52 < 2e-6) || !told && worst > accuracy.ReducedFactor*accuracy.ColumnBound(p.n) {
		t.Errorf("%v: errors of %.3g ulp came with the reason %q", p, worst, got.Info.Reason)
	}
}

// Single precision is reduced in double, so its values lose nothing to the metric.
func TestIllConditionedMetricInSinglePrecision(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		const n = 20
		a, b := testmat.Random[float32](n, 1), randomMetric[float32](n, 1e6, 2)
		got, err := cueig.Eigen(a, n, r.with(cueig.Metric(b))...)
		must(t, err)
		want, err := cueig.Eigen(dense.Convert[float64](a), n, cueig.OnCPU(), cueig.Metric(dense.Convert[float64](b)))
		must(t, err)
		for k, w := range want.Values {
			if !(math.Abs(got.Values[k]/w-1) < scalar.LimitsOf[float32]().ULP) {
				t.Errorf("value %d is %v, want %v", k, got.Values[k], w)
			}
		}
	})
}

func TestMisuseOfMetricAndUnitary(t *testing.T) {
	t.Parallel()
	identity, unit := []float64{1, 0, 0, 1}, []complex128{1, 0, 0, 1}
	failure := func(_ any, err error) error { return err }
	h := newHamiltonian(t, builtin, [][]complex128{unit}, 2)
	for name, err := range map[string]error{
		"another type":      failure(cueig.Eigen(identity, 2, cueig.Metric(unit))),
		"two metrics":       failure(cueig.Eigen(identity, 2, cueig.Metric(identity), cueig.Metric([]float64{2, 0, 0, 2}))),
		"both":              failure(cueig.Eigen(unit, 2, cueig.Metric(unit), cueig.Unitary())),
		"real and unitary":  failure(cueig.Eigen(identity, 2, cueig.Unitary())),
		"half of a unitary": failure(cueig.Eigen(unit, 2, cueig.Unitary(), cueig.Lower())),
		"a unitary sweep":   h.Sweep(t.Context(), new(cueig.Batch[complex128]), []float64{1}, cueig.Unitary()),
		"a pulse's metric":  h.Propagator(t.Context(), make([]complex128, 4), []float64{1}, 1, cueig.Metric(unit)),
		"a solve's adjoint": failure(cueig.Eigen(unit, 2, cueig.AdjointA())),
	} {
		wantError(t, name, err, cueig.ErrOption)
	}
	for name, err := range map[string]error{
		"none":          failure(cueig.Eigen(identity, 2, cueig.Metric[float64](nil))),
		"too short":     failure(cueig.Eigen(identity, 2, cueig.Metric(identity[:3]))),
		"two for one":   failure(cueig.Eigen(identity, 2, cueig.Metric(slices.Repeat(identity, 2)))),
		"two for three": failure(cueig.EigenBatch(slices.Repeat(identity, 3), 2, cueig.Metric(slices.Repeat(identity, 2)))),
	} {
		wantError(t, name, err, cueig.ErrShape)
	}

	// A result's storage is not reused if it holds the metric.
	b := []float64{4, 0, 0, 1}
	dst := cueig.Result[float64]{Vectors: b}
	must(t, newSolver[float64](t, builtin).Eigen(t.Context(), &dst, identity, 2, cueig.Metric(b)))
	wantVector(t, "the metric", b, 0, 4, 0, 0, 1)
	wantVector(t, "the vectors", dst.Vectors, 1e-15, 0.5, 0, 0, 1)
}
