//go:build cgo

package cueig_test

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/dense"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/check/testmat"
)

// A rotation is a unitary matrix, whose known values are its phases.
type rotation[T cueig.Scalar] struct{ *problem[T] }

// rotationOf returns a dense matrix with these phases, which are in (-π, π].
func rotationOf[T cueig.Scalar](label string, phases []float64, seed uint64) rotation[T] {
	part := func(f func(float64) float64) []complex128 {
		d := make([]float64, len(phases))
		for i, w := range phases {
			d[i] = f(w)
		}
		return diagonalMatrix(d).Similar(testmat.Complex, seed).Entries
	}
	u := part(math.Cos)
	for i, sine := range part(math.Sin) {
		u[i] += 1i * sine
	}
	return rotation[T]{&problem[T]{label, len(phases), convert[T](u...), slices.Sorted(slices.Values(phases))}}
}

// check holds a result to the bounds of a Hermitian problem.
func (p rotation[T]) check(t *testing.T, got *cueig.Result[T], want part) {
	t.Helper()
	must(t, p.checkShape(got, want))
	var err error
	if len(got.Vectors) > 0 {
		err = errors.Join(accuracy.MeasureUnitary(p.a, p.n, got.Values, got.Vectors).Check(p.n), checkPhases(got))
	}
	tolerance := accuracy.ValueTolerance[T](1, []float64{1}, nil)
	for k, w := range got.Values {
		if known := p.values[want.first+k]; !(math.Abs(w-known) < tolerance) || w <= -math.Pi || w > math.Pi || k > 0 && w < got.Values[k-1] {
			err = errors.Join(err, fmt.Errorf("phase %d is %.17g, want %.17g", k, w, known))
		}
	}
	if err != nil {
		t.Errorf("%v, %s: %v", p, want.name, err)
	}
}

func (p rotation[T]) solve(t *testing.T, r *route, want part) {
	t.Helper()
	got, err := cueig.Eigen(p.a, p.n, r.with(want.with(cueig.Unitary()).options...)...)
	if err != nil {
		t.Fatalf("%v: %v", p, err)
	}
	p.check(t, got, want)
}

// firstTurn is the angle by which the library turns a matrix before it takes the Hermitian part.
const firstTurn = 1.1283791670955126

// hardPhases returns spectra of n phases. gap is the least that the type can tell from π.
func hardPhases(n int, gap float64) map[string][]float64 {
	spread := func(i int) float64 { return 1.9 * math.Abs(math.Sin(float64(1+i*i))) }
	sign := func(i int) float64 { return float64(1 - i%2*2) }
	small := func(i int) float64 { return math.Pow(10, -float64(2+i%14)) }
	spectra := map[string][]float64{}
	for name, phase := range map[string]func(i int) float64{
		"scattered":            func(i int) float64 { return 3 * math.Sin(float64(1+i*i)) },
		"evenly spaced":        func(i int) float64 { return math.Pi * float64(n-2*i) / float64(n) },
		"all 0":                func(int) float64 { return 0 },
		"all pi":               func(int) float64 { return math.Pi },
		"four levels":          func(i int) float64 { return math.Pi / 2 * float64(i%4-1) },
		"close in threes":      func(i int) float64 { return 3*math.Sin(float64(1+i/3)) + float64(i%3)*small(i/3) },
		"near the identity":    func(i int) float64 { return 1e-9 * spread(i) },
		"shared cosines":       func(i int) float64 { return sign(i) * spread(i/2) },
		"shared sines":         func(i int) float64 { return math.Pi/2 + sign(i)*spread(i/2)/2 },
		"astride pi":           func(i int) float64 { return sign(i) * (math.Pi - max(small(i/2), gap)) },
		"shared once turned":   func(i int) float64 { return sign(i)*spread(i/4) - firstTurn },
		"nearly so":            func(i int) float64 { return sign(i)*spread(i/2) - firstTurn + small(i) },
		"at the cosine's peak": func(i int) float64 { return sign(i)*small(i/2) - firstTurn },
	} {
		for i := range n {
			spectra[name] = append(spectra[name], phase(i))
		}
	}
	return spectra
}

func inComplexTypes(single, double routeTest) routeTest {
	return func(t *testing.T, r *route) {
		t.Run("complex64", func(t *testing.T) { single(t, r) })
		t.Run("complex128", func(t *testing.T) { double(t, r) })
	}
}

func TestUnitary(t *testing.T) {
	onRoutes(t, reducingRoutes, inComplexTypes(unitary[complex64], unitary[complex128]))
}

func unitary[T cueig.Scalar](t *testing.T, r *route) {
	gap := accuracy.ValueTolerance[T](1, []float64{1}, nil)
	for _, n := range sized([]int{1, 2, 30}, []int{1, 2, 5, 30, 130}) {
		for name, phases := range hardPhases(n, gap) {
			rotationOf[T](name, phases, uint64(n)).solve(t, r, whole(n))
		}
	}
	const n = 12
	p := rotationOf[T]("scattered", hardPhases(n, gap)["scattered"], 1)
	for _, want := range []part{lowest(0), lowest(3), highest(2, n), indices(5, 8), p.interval(4, 9), whole(n).withoutVectors()} {
		p.solve(t, r, want)
	}

	rows := make([]T, n*(n+2))
	dense.Transpose(rows, n+2, p.a, n, n, n)
	got, err := cueig.Eigen(rows, n, r.with(cueig.Unitary(), cueig.RowMajor(), cueig.Stride(n+2))...)
	must(t, err)
	p.check(t, got, whole(n))
}

// A cyclic shift is real, sparse, and has nothing on its diagonal.
func TestUnitaryShift(t *testing.T) {
	onRoutes(t, append(slices.Clip(allRoutes), ongpu), func(t *testing.T, r *route) {
		const n = 36
		shift := make([]complex128, n*n)
		for j := range n {
			shift[(j+1)%n+j*n] = 1
		}
		phases := slices.Sorted(slices.Values(hardPhases(n, 0)["evenly spaced"]))
		rotation[complex128]{&problem[complex128]{"shift", n, shift, phases}}.solve(t, r, whole(n))
	})
}

// The propagator of H = (D Z + W X)/2 has the phases ±π t sqrt(D² + W²).
func TestUnitaryOfAPropagator(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		const d, w, time = 0.01, 0.025, 20
		u := make([]complex128, 4)
		must(t, newHamiltonian(t, r, [][]complex128{pauliZ, pauliX}, 2).Propagator(t.Context(), u, []float64{d / 2, w / 2}, 2*math.Pi*time))
		phase := math.Pi * time * math.Hypot(d, w)
		rotation[complex128]{&problem[complex128]{"Rabi", 2, u, []float64{-phase, phase}}}.solve(t, r, whole(2))
	})
}

func TestUnitaryInBatches(t *testing.T) {
	onRoutes(t, []*route{builtin, cusolver, ongpu}, inComplexTypes(unitaryBatches[complex64], unitaryBatches[complex128]))
}

func unitaryBatches[T cueig.Scalar](t *testing.T, r *route) {
	const n = 6
	var ms members[T]
	for name, phases := range hardPhases(n, 1e-3) {
		ms = append(ms, rotationOf[T](name, phases, 1).problem)
	}
	c := caller[T]{r, newSolver[T](t, r)}
	solve := func(by way, want part) error {
		got, err := c.call(t.Context(), by, ms, want.with(cueig.Unitary()))
		for m := 0; err == nil && m < len(ms); m++ {
			rotation[T]{ms[m]}.check(t, got.At(m), want)
		}
		return err
	}
	must(t, errors.Join(solve(byBatch, whole(n)), solve(byBuffer, indices(2, 5)), solve(byBatch, highest(1, n).withoutVectors())))
	leastLimit(t, func(limit cueig.Option) error { return solve(byBatch, lowest(2).with(limit)) })
}

func TestNotUnitary(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		const n = 5
		p := rotationOf[complex128]("scattered", hardPhases(n, 0)["scattered"], 1)
		solve := func(column int, factor complex128) (*cueig.Batch[complex128], error) {
			u := slices.Repeat(p.a, 3)
			for i := range n {
				u[(n+column)*n+i] *= factor
			}
			return cueig.EigenBatch(u, n, r.with(cueig.Unitary())...)
		}
		_, err := solve(3, 1+1e-7)
		wantPlace(t, err, cueig.ErrNotUnitary, 1, 3, 3)
		_, err = solve(0, 1e300)
		wantPlace(t, err, cueig.ErrNotUnitary, 1, 0, 0)
		_, err = solve(2, cmplx.NaN())
		wantPlace(t, err, cueig.ErrNotFinite, 1, 0, 2)
		_, err = cueig.Eigen([]complex128{1, 0, 1, 0}, 2, r.with(cueig.Unitary())...)
		wantPlace(t, err, cueig.ErrNotUnitary, -1, 1, 0)

		// Within the tolerance, the nearest unitary matrix is solved.
		got, err := solve(3, 1+4e-9)
		must(t, err)
		p.check(t, got.At(1), whole(n))
	})
}
