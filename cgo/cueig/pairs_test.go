//go:build cgo

package cueig_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/base/dense"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/check/testmat"
)

func ulpOf[T cueig.Scalar]() float64 { return scalar.LimitsOf[T]().ULP }

func widened[T cueig.Scalar](a []T) []complex128 { return dense.Convert[complex128](a) }

// matrixProduct returns the rows x cols matrix A B, or A'B.
func matrixProduct(a, b []complex128, rows, inner, cols int, adjoint bool) []complex128 {
	c := make([]complex128, rows*cols)
	for at := range c {
		i, j := at%rows, at/rows
		for k := range inner {
			if adjoint {
				c[at] += cmplx.Conj(a[k+i*inner]) * b[k+j*inner]
			} else {
				c[at] += a[i+k*rows] * b[k+j*inner]
			}
		}
	}
	return c
}

func wantArray(t testing.TB, label string, got, want []complex128, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d elements, not %d", label, len(got), len(want))
	}
	for i := range got {
		if !(cmplx.Abs(got[i]-want[i]) <= tolerance) {
			t.Fatalf("%s: element %d is %v, not %v", label, i, got[i], want[i])
		}
	}
}

// underLimits runs a call with no limit, with the least that it takes, and with a little more.
func underLimits[U any](t *testing.T, r *route, call func(...cueig.Option) ([]U, error), check func([]U)) {
	t.Helper()
	_, err := call(r.place(cueig.MemoryLimit(1))...)
	least := wantError(t, "a limit of one byte", err, cueig.ErrOutOfMemory).Needed
	for _, opts := range []options{nil, {cueig.MemoryLimit(least)}, {cueig.MemoryLimit(least * 7 / 2)}} {
		got, err := call(r.place(opts...)...)
		must(t, err)
		check(got)
	}
}

func TestElements(t *testing.T) {
	onRoutes(t, backEnds, inTypes(elementsIn[float32], elementsIn[float64], elementsIn[complex64], elementsIn[complex128]))
}

func elementsIn[T cueig.Scalar](t *testing.T, r *route) {
	const n, k, members = 72, 9, 5
	var a []T
	for m := range uint64(members) {
		a = append(a, testmat.Random[T](n, m)...)
	}
	batch, err := cueig.EigenBatch(a, n, cueig.OnCPU(), cueig.Lowest(k))
	must(t, err)
	lopsided := testmat.Random[T](n, 9)
	lopsided[1] = 3
	for name, b := range map[string]op.Operator{
		"real and sparse": op.Kron(op.Destroy(8), op.Number(9)),
		"complex":         op.Sum(op.Kron(op.Pauli("YX"), op.Destroy(18)), op.Identity(n)),
		"stored":          op.Dense(lopsided, n),
		"assembled":       op.Sum(op.Dense(lopsided, n), op.Identity(n).Scale(1i)),
		"zero":            op.Identity(n).Scale(0),
	} {
		var want, diagonal []complex128
		for m := range members {
			v := widened(batch.At(m).Vectors)
			want = append(want, matrixProduct(v, matrixProduct(expanded[complex128](t, b), v, n, n, k, false), k, n, k, true)...)
			for j := range k {
				diagonal = append(diagonal, want[m*k*k+j*(k+1)])
			}
		}
		for _, c := range []struct {
			call func(op.Operator, ...cueig.Option) ([]complex128, error)
			want []complex128
		}{{batch.Elements, want}, {batch.Expect, diagonal}, {batch.At(1).Elements, want[k*k:][:k*k]}, {batch.At(1).Expect, diagonal[k:][:k]}} {
			underLimits(t, r, func(opts ...cueig.Option) ([]complex128, error) { return c.call(b, opts...) },
				func(got []complex128) { wantArray(t, name, got, c.want, 1e-13) })
		}
	}
}

func TestFunctionAndEvolve(t *testing.T) {
	onRoutes(t, backEnds, inTypes(functionIn[float32], functionIn[float64], functionIn[complex64], functionIn[complex128]))
}

func functionIn[T cueig.Scalar](t *testing.T, r *route) {
	const n = 37
	a, tolerance := testmat.Random[T](n, 1), 300*ulpOf[T]()
	all, err := cueig.Eigen(a, n, cueig.OnCPU())
	must(t, err)
	underLimits(t, r, func(opts ...cueig.Option) ([]T, error) {
		return cueig.Function(all, func(w float64) T { return scalar.Narrow[T](complex(w, 0)) }, opts...)
	}, func(got []T) { wantArray(t, "the matrix again", widened(got), widened(a), tolerance) })

	u := make([]complex128, n*n)
	must(t, newHamiltonian(t, builtin, [][]T{a}, n).Propagator(t.Context(), u, []float64{1}, 0.25))
	underLimits(t, r, func(opts ...cueig.Option) ([]complex128, error) {
		return cueig.Function(all, func(w float64) complex128 { return cmplx.Rect(1, -w/4) }, opts...)
	}, func(got []complex128) { wantArray(t, "the propagator", got, u, tolerance) })

	state := testmat.Random[complex128](n, 2)[:n]
	times, want := []float64{0}, slices.Clone(state)
	for step := range 6 {
		times, want = append(times, float64(step+1)/4), append(want, matrixProduct(u, want[step*n:], n, n, 1, false)...)
	}
	underLimits(t, r, func(opts ...cueig.Option) ([]complex128, error) { return all.Evolve(state, times, opts...) },
		func(got []complex128) { wantArray(t, "the states", got, want, 10*tolerance) })

	for _, k := range []int{0, 5} {
		some, err := cueig.Eigen(a, n, cueig.OnCPU(), cueig.Lowest(k))
		must(t, err)
		projector, err := cueig.Function(some, func(float64) complex64 { return 1 }, r.place()...)
		must(t, err)
		kept := append(widened(all.Vectors[:n*k]), make([]complex128, n*(n-k))...)
		wantArray(t, "the projector", matrixProduct(widened(projector), widened(all.Vectors), n, n, n, false), kept, 300*ulpOf[float32]())
		projected, err := some.Evolve(state, []float64{0}, r.place()...)
		must(t, err)
		wantArray(t, "a projected state", projected, matrixProduct(widened(projector), state, n, n, 1, false), 300*ulpOf[float32]())
	}
}

// sineLadder has the values of ramp, and the sine transform for vectors, which are dense.
func sineLadder(n int) *cueig.Result[float64] {
	period := make([]float64, 2*(n+1))
	for i := range period {
		period[i] = math.Sqrt(2/float64(n+1)) * math.Sin(math.Pi*float64(i)/float64(n+1))
	}
	ladder := &cueig.Result[float64]{N: n, Values: ramp(n), Vectors: make([]float64, n*n)}
	for i := range ladder.Vectors {
		ladder.Vectors[i] = period[(i%n+1)*(i/n+1)%len(period)]
	}
	return ladder
}

// At this order transfers go through the pinned lanes, and the plan takes a GPU if there is one.
func TestPairsOfSomeSize(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		const n = 768
		ladder := sineLadder(n)
		last := 0.0
		a, err := cueig.Function(ladder, func(w float64) float64 { return w / n }, r.place(cueig.Progress(func(done, total int) { last = float64(done) / float64(total) }))...)
		must(t, err)
		got, err := ladder.Elements(op.Dense(a, n).Scale(n), r.place()...)
		must(t, err)
		wantArray(t, "V'AV", got, expanded[complex128](t, op.Diagonal(ladder.Values)), 1e-9)
		if last != 1 {
			t.Errorf("progress ended at %v", last)
		}
	})
}

func TestExpectGivesSlopes(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		const length, k, step = 5, 4, 1e-5
		operators := []op.Operator{twistedRing[complex128](length), op.Sum(spinSum(length, "X"), spinWord(length, "ZY", 0, 2))}
		h, err := cueig.NewHamiltonianOf[complex128](operators, r.place(cueig.Lowest(k))...)
		must(t, err)
		closeLater(t, h)
		c := []float64{1, 0.1, 1, 0.4, 0.5, -1}
		for which, operator := range operators {
			var sweeps [3]cueig.Batch[complex128]
			for i := range sweeps {
				moved := slices.Clone(c)
				for point := range len(c) / 2 {
					moved[2*point+which] += float64(i-1) * step
				}
				must(t, h.Sweep(t.Context(), &sweeps[i], moved))
			}
			want := make([]complex128, len(sweeps[1].Values))
			for i := range want {
				want[i] = complex((sweeps[2].Values[i]-sweeps[0].Values[i])/(2*step), 0)
			}
			slopes, err := sweeps[1].Expect(operator, r.place()...)
			must(t, err)
			wantArray(t, fmt.Sprint("dE/dc", which), slopes, want, 1e-7)
		}
	})
}

// bestSum tries every way to give the states levels of their own.
func bestSum(r *cueig.Result[complex128], states []int, taken uint) (best float64) {
	for level := 0; level < len(r.Values) && len(states) > 0; level++ {
		if taken>>level&1 == 0 {
			best = max(best, scalar.AbsSquared(r.Vector(level)[states[0]])+bestSum(r, states[1:], taken|1<<level))
		}
	}
	return best
}

func TestLabel(t *testing.T) {
	t.Parallel()
	const n = 8
	rng := rand.New(rand.NewPCG(1, 2))
	for seed := range uint64(50) {
		k := 1 + rng.IntN(n-1)
		r, err := cueig.Eigen(testmat.Random[complex128](n, seed), n, cueig.OnCPU(), cueig.Lowest(k))
		must(t, err)
		states := rng.Perm(n)[:1+rng.IntN(k)]
		levels, weights, err := r.Label(states...)
		must(t, err)
		sum := 0.0
		for i, level := range levels {
			sum += weights[i]
			wantNear(t, "a weight", complex(weights[i], 0), complex(scalar.AbsSquared(r.Vector(level)[states[i]]), 0), 1e-15)
		}
		wantNear(t, "the sum", complex(sum, 0), complex(bestSum(r, states, 0), 0), 1e-14)
		if slices.Sort(levels); len(slices.Compact(levels)) != len(states) {
			t.Errorf("seed %d: a level was given twice", seed)
		}
	}
}

// lines returns a sweep whose levels are offsets + x slopes, with fixed vectors in a random basis.
func lines[T cueig.Scalar](t *testing.T, offsets, slopes, xs []float64, opts ...cueig.Option) (*cueig.Batch[T], op.Operator) {
	n := len(offsets)
	basis, err := cueig.Eigen(widened(testmat.Random[T](n, 1)), n, cueig.OnCPU())
	must(t, err)
	q := op.Dense(basis.Vectors, n)
	turned := func(d []float64) op.Operator { return q.Mul(op.Diagonal(d)).Mul(q.Adjoint()) }
	h, err := cueig.NewHamiltonianOf[T]([]op.Operator{turned(offsets), turned(slopes)}, cueig.OnCPU())
	must(t, err)
	closeLater(t, h)
	var c []float64
	for _, x := range xs {
		c = append(c, 1, x)
	}
	batch := new(cueig.Batch[T])
	must(t, h.Sweep(t.Context(), batch, c, opts...))
	return batch, turned(slopes)
}

func TestTrack(t *testing.T) {
	onRoutes(t, backEnds, inTypes(trackIn[float32], trackIn[float64], trackIn[complex64], trackIn[complex128]))
}

func trackIn[T cueig.Scalar](t *testing.T, r *route) {
	// Two levels fan out from the first point. Three meet at x = 1, and two are one throughout.
	offsets, slopes := []float64{-3, -3, -1, 0, 1, 2.25, 2.25}, []float64{0.1, 0.5, 1, 0, -1, -2, -2}
	xs, tolerance := []float64{0, 0.5, 1, 1, 1.5, 2.5}, 1000*ulpOf[T]()
	batch, slope := lines[T](t, offsets, slopes, xs)
	var want, wantSlopes []float64
	for _, x := range xs {
		for j := range offsets {
			want, wantSlopes = append(want, offsets[j]+x*slopes[j]), append(wantSlopes, slopes[j])
		}
	}
	for range 2 { // a second time changes nothing
		overlaps, err := batch.Track(r.place()...)
		must(t, err)
		wantArray(t, "the values", widened(batch.Values), widened(want), tolerance)
		wantArray(t, "the overlaps", widened(overlaps), slices.Repeat([]complex128{1}, len(want)), tolerance)
		wantArray(t, "the vectors", widened(batch.Vectors), slices.Repeat(widened(batch.At(0).Vectors), len(xs)), tolerance)
		got, err := batch.Expect(slope, r.place()...)
		must(t, err)
		wantArray(t, "the slopes", got, widened(wantSlopes), tolerance)
	}

	batch, _ = lines[T](t, []float64{0, 1, 2}, []float64{0, 0, -1}, []float64{0, 0.5, 1.5, 2.5}, cueig.Lowest(2))
	overlaps, err := batch.Track(r.place()...)
	must(t, err)
	wantArray(t, "a level that leaves", widened(overlaps), []complex128{1, 1, 1, 1, 1, 0, 1, 1}, tolerance)
	wantArray(t, "and one that comes", widened(batch.Values), []complex128{0, 1, 0, 1, 0, 0.5, 0, -0.5}, tolerance)
}

// Round a cone, the phases that follow one another add up to Berry's.
func TestTrackGivesBerrysPhase(t *testing.T) {
	t.Parallel()
	const points, theta = 2000, 1.0
	h, err := cueig.NewHamiltonianOf[complex128]([]op.Operator{op.Pauli("X"), op.Pauli("Y"), op.Pauli("Z")}, cueig.OnCPU())
	must(t, err)
	closeLater(t, h)
	var c []float64
	for i := range points + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / points)
		c = append(c, math.Sin(theta)*cos, math.Sin(theta)*sin, math.Cos(theta))
	}
	var batch cueig.Batch[complex128]
	must(t, h.Sweep(t.Context(), &batch, c))
	must(t, second(batch.Track()))
	got := matrixProduct(batch.At(0).Vector(1), batch.At(points).Vector(1), 1, 2, 1, true)
	wantNear(t, "the phase", got[0], cmplx.Rect(1, -math.Pi*(1-math.Cos(theta))), 1e-5)
}

func TestPairsRefusals(t *testing.T) {
	t.Parallel()
	x, state := op.Pauli("X"), []complex128{1, 0}
	calls := func(r *cueig.Result[float64], opts ...cueig.Option) map[string]error {
		return map[string]error{
			"Function": second(cueig.Function(r, math.Exp, opts...)), "Evolve": second(r.Evolve(state, []float64{1}, opts...)),
			"Elements": second(r.Elements(x, opts...)), "Expect": second(r.Expect(x, opts...)),
		}
	}
	label := func(r *cueig.Result[float64], indices ...int) error {
		_, _, err := r.Label(indices...)
		return err
	}
	good, err := cueig.EigenOperator[float64](x)
	must(t, err)
	for _, c := range []struct {
		r    *cueig.Result[float64]
		kind error
	}{
		{nil, cueig.ErrShape},
		{&cueig.Result[float64]{N: 2, Values: good.Values}, cueig.ErrOption},
		{&cueig.Result[float64]{N: 2, Values: good.Values, Vectors: good.Vectors[:3]}, cueig.ErrShape},
		{&cueig.Result[float64]{N: -1}, cueig.ErrShape},
	} {
		for name, err := range calls(c.r) {
			wantError(t, name, err, c.kind)
		}
		wantError(t, "Label", label(c.r, 0), c.kind)
	}
	for name, err := range calls(good, cueig.Lowest(1)) {
		wantError(t, name, err, cueig.ErrOption)
	}
	wantError(t, "orders that differ", second(good.Elements(op.Number(3))), cueig.ErrShape)
	wantError(t, "a misuse", second(good.Expect(op.Pauli("x"))), cueig.ErrShape)
	wantError(t, "no function", second(cueig.Function[float64](good, nil)), cueig.ErrShape)
	wantErrorAt(t, "the root of -1", second(cueig.Function(good, math.Sqrt)), cueig.ErrNotFinite, -1, 0, -1)
	wantError(t, "a short state", second(good.Evolve(state[:1], nil)), cueig.ErrShape)
	wantErrorAt(t, "NaN in the state", second(good.Evolve([]complex128{0, cmplx.NaN()}, nil)), cueig.ErrNotFinite, -1, 1, -1)
	wantErrorAt(t, "an endless time", second(good.Evolve(state, []float64{0, 1, math.Inf(1)})), cueig.ErrNotFinite, -1, 2, -1)
	for _, indices := range [][]int{{-1}, {2}, {1, 1}, {0, 1, 0}} {
		wantError(t, fmt.Sprint("the states ", indices), label(good, indices...), cueig.ErrShape)
	}
	complexPairs, err := cueig.EigenOperator[complex128](x)
	must(t, err)
	wantError(t, "a real function", second(cueig.Function(complexPairs, math.Exp)), cueig.ErrOption)

	spoiled := &cueig.Batch[float64]{N: 1, K: 1, Values: []float64{1, 1, 1}, Vectors: []float64{1, 1, math.NaN()}}
	wantErrorAt(t, "NaN in a vector", second(spoiled.Track()), cueig.ErrNotFinite, 2, -1, 0)
	wantError(t, "the same", label(spoiled.At(2), 0), cueig.ErrNotFinite)
	spoiled.Vectors = nil
	wantError(t, "no vectors to track", second(spoiled.Track()), cueig.ErrOption)
	wantError(t, "no batch", second((*cueig.Batch[float64])(nil).Track()), cueig.ErrShape)
	must(t, second(new(cueig.Batch[float64]).Track()))
}
