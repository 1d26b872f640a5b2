//go:build cgo

package cueig_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/check/testmat"
)

var (
	// One matrix would take another kernel, so the trial is a batch.
	fused = &route{name: "fused", algorithm: cueig.Fused, gpu: true, trial: func() error {
		_, err := cueig.EigenBatch([]float64{2, 1, 1, 2}, 2, cueig.Using(cueig.Fused))
		return err
	}}
	batchRoutes = []*route{builtin, lapack, cusolver, fused, auto}
)

// batchOrders lie on each side of the widths of the fused kernels.
var batchOrders = []int{1, 2, 3, 4, 5, 8, 9, 16, 17, 27, 32, 33, 64, 65, 96, 97, 128}

// members are matrices of one order.
type members[T cueig.Scalar] []*problem[T]

func randomMembers[T cueig.Scalar](n, count int) members[T] {
	ms := make(members[T], count)
	for i := range ms {
		ms[i] = randomProblem[T](n, uint64(i+1))
	}
	return ms
}

func (ms members[T]) stored(how storage) (a []T, layout options) {
	for _, p := range ms {
		var one []T
		one, layout = store(p.a, p.n, how)
		a = append(a, one...)
	}
	return a, layout
}

// solve holds every member of the result to the contract. A whole spectrum is known from then on.
func (ms members[T]) solve(t *testing.T, r *route, how storage, want part, opts ...cueig.Option) *cueig.Batch[T] {
	t.Helper()
	a, layout := ms.stored(how)
	input := slices.Clone(a)
	got, err := cueig.EigenBatch(a, ms[0].n, r.with(slices.Concat(layout, want.options, opts)...)...)
	if errors.Is(err, cueig.ErrOption) && r == fused && ms[0].n > 64 {
		t.Skip(err) // a card with little shared memory
	}
	if err != nil {
		t.Fatalf("%d members of order %d, %s: %v", len(ms), ms[0].n, want.name, err)
	}
	if got.Len() != len(ms) || !sameBits(a, input) {
		t.Fatalf("%s: got %d members of %d, or the input was changed", want.name, got.Len(), len(ms))
	}
	if err := r.checkInfo(got.Info, len(ms)); err != nil {
		t.Error(err)
	}
	for i, p := range ms {
		p.check(t, got.At(i), want)
		if p.values == nil && got.K == p.n {
			p.values = got.At(i).Values
		}
	}
	return got
}

func sameBatch[T cueig.Scalar](a, b *cueig.Batch[T]) bool {
	return a.Len() == b.Len() && sameBits(a.Values, b.Values) && sameBits(a.Vectors, b.Vectors)
}

func TestBatchMatrixTypes(t *testing.T) {
	onRoutes(t, batchRoutes, inTypes(batchTypes[float32], batchTypes[float64], batchTypes[complex64], batchTypes[complex128]))
}

// batchTypes mixes every kind of matrix and every scale in one batch, so that neighbours take
// different paths. Under -short, larger orders take a sample.
func batchTypes[T cueig.Scalar](t *testing.T, r *route) {
	orders := batchOrders
	if r != fused {
		orders = sized([]int{1, 3, 17}, []int{1, 2, 3, 9, 32, 33, 129})
	}
	for turn, n := range orders {
		var all members[T]
		for k, kind := range testmat.Kinds {
			seed := uint64(100*n + k)
			m := kind.Make(testmat.SpecOf[T](n, seed))
			for _, scale := range testmat.Scales {
				all = append(all, problemOf[T](m.Scaled(scale, scalar.LimitsOf[T]()), "%s, %v, seed %d", kind.Name, scale, seed))
			}
		}
		ms := randomMembers[T](n, 1)
		for i, p := range all {
			if (i+turn+5*typeIndex[T]())%sized(1+n/4, 1) == 0 {
				ms = append(ms, p)
			}
		}
		ms.solve(t, r, storage{}, whole(n))
	}
}

func TestBatchOfHardMatrices(t *testing.T) {
	onRoutes(t, batchRoutes, inTypes(hardBatch[float32], hardBatch[float64], hardBatch[complex64], hardBatch[complex128]))
}

func hardBatch[T cueig.Scalar](t *testing.T, r *route) {
	field := testmat.FieldOf[T]()
	for _, copies := range sized([]int{1}, []int{1, 3, 6, 13}) {
		glued := testmat.GluedWilkinson(copies, 1e-14)
		n := glued.N
		if r == fused && n > 128 {
			continue
		}
		append(underflowing[T](n),
			problemOf[T](glued, "glued Wilkinson"),
			problemOf[T](glued.Similar(field, 1), "glued Wilkinson under a similarity"),
		).solve(t, r, storage{}, whole(n))
	}
}

// underflowing returns matrices whose reduction meets columns that are zero, or nearly. n is over 9.
func underflowing[T cueig.Scalar](n int) members[T] {
	field := testmat.FieldOf[T]()
	// The square of this coupling is a subnormal number.
	faint := math.Sqrt(scalar.LimitsOf[T]().SmallestNormal * scalar.LimitsOf[T]().ULP * 8)
	coupled := func(level func(i int) float64) testmat.Matrix {
		return testmat.New(n, func(i, j int) complex128 {
			if i == j {
				return complex(level(i), 0)
			}
			return complex(faint*math.Cos(float64(i*j)), 0)
		})
	}
	graded, ones := make([]complex128, n), slices.Repeat([]complex128{1}, n)
	for k := range graded {
		graded[k] = complex(math.Pow(10, -float64(k)/5), 0)
		if field == testmat.Complex {
			graded[k] *= cmplx.Rect(1, float64(k))
		}
	}
	return members[T]{
		problemOf[T](testmat.RankOne(graded), "graded rank one"),
		problemOf[T](testmat.RankOne(ones), "all ones"),
		problemOf[T](testmat.BlockDiagonal(testmat.RankOne(ones[:n/2]), testmat.RankOne(ones[n/2:])), "two blocks of ones"),
		problemOf[T](coupled(func(i int) float64 { return float64(i) / float64(n) }), "faintly coupled levels"),
		problemOf[T](coupled(func(i int) float64 { return float64(i / (n - 1)) }), "one level over faint noise"),
		problemOf[T](testmat.Tridiagonal(make([]float64, n), slices.Repeat([]float64{1}, n)), "a chain"),
		problemOf[T](denseBlocks(field, []int{1, n - 9, 8}).Permuted(1), "permuted blocks"),
	}
}

// The same matrices one at a time, at orders across which cuSOLVER changes its method.
func TestUnderflowAtManyOrders(t *testing.T) {
	skipIfShort(t)
	onRoutes(t, []*route{cusolver, twostage},
		inTypes(underflowAlone[float32], underflowAlone[float64], underflowAlone[complex64], underflowAlone[complex128]))
}

func underflowAlone[T cueig.Scalar](t *testing.T, r *route) {
	for n := 10; n < 340; n += 11 {
		for _, p := range underflowing[T](n) {
			p.solve(t, r)
		}
	}
}

// The reduction of such a matrix leaves ever smaller remainders, until their squares underflow.
func TestBatchOfRankOne(t *testing.T) {
	onRoutes(t, []*route{cusolver, fused}, inTypes(rankOneBatch[float32], rankOneBatch[float64], rankOneBatch[complex64], rankOneBatch[complex128]))
}

func rankOneBatch[T cueig.Scalar](t *testing.T, r *route) {
	for n := 7; n < sized(15, 129); n += 7 {
		var ms members[T]
		for _, second := range []complex128{1, -1, 0.3, 1 + 1i} {
			if imag(second) == 0 || scalar.IsComplex[T]() {
				v := slices.Repeat([]complex128{1, second}, n)[:n]
				ms = append(ms, problemOf[T](testmat.RankOne(v), "rank one, from 1 and %v by turns", second))
			}
		}
		ms.solve(t, r, storage{}, whole(n))
	}
}

// These are the matrices on which tridiagonal solvers have failed, so they try the limit on the
// fused kernels' iteration.
func TestBatchOfSTCollection(t *testing.T) {
	specimens := readSTCollection(t)
	onRoutes(t, []*route{fused}, func(t *testing.T, r *route) {
		for _, s := range specimens {
			if m := s.Matrix(); m.N <= 128 {
				members[complex128]{
					problemOf[complex128](m, "%s", s.Name),
					problemOf[complex128](m.Similar(testmat.Complex, 1), "%s, under a similarity", s.Name),
				}.solve(t, r, storage{}, whole(m.N))
			}
		}
	})
}

func TestBatchSubsetsAndLayouts(t *testing.T) {
	onRoutes(t, batchRoutes, inTypes(batchParts[float32], batchParts[float64], batchParts[complex64], batchParts[complex128]))
}

func batchParts[T cueig.Scalar](t *testing.T, r *route) {
	layouts := []storage{{}, {RowMajor: true}, {Triangle: lower}, {Triangle: upper}, {RowMajor: true, Triangle: lower}, {RowMajor: true, Triangle: upper}}
	for _, n := range sized([]int{4, 10}, []int{4, 7, 10, 27, 50, 81, 128}) {
		ms := append(randomMembers[T](n, 2), problemOf[T](testmat.Diagonal(ramp(n)), "diagonal"))
		ms.solve(t, r, storage{}, whole(n))
		parts := []part{lowest(4), highest(n-1, n), indices(1, 2), indices(2, 2), whole(n).withoutVectors(), lowest(3).withoutVectors()}
		for i, how := range layouts {
			ms.solve(t, r, how, whole(n))
			ms.solve(t, r, how, parts[i])
		}
	}
}

func TestBatchAMemberAtATime(t *testing.T) {
	onRoutes(t, allRoutes, func(t *testing.T, r *route) {
		ms := randomMembers[complex128](37, 2)
		ms[:1].solve(t, r, storage{}, whole(37))
		ms.solve(t, r, storage{RowMajor: true}, indices(3, 8))
	})
}

func TestBatchNamesTheFirstBadMember(t *testing.T) {
	onRoutes(t, batchRoutes, inTypes(badMembers[float32], badMembers[float64], badMembers[complex64], badMembers[complex128]))
}

func badMembers[T cueig.Scalar](t *testing.T, r *route) {
	solver, dst := newSolver[T](t, r), new(cueig.Batch[T])
	nan, inf := convert[T](complex(math.NaN(), 0))[0], convert[T](complex(math.Inf(-1), 0))[0]
	for _, n := range sized([]int{3, 6}, []int{3, 6, 20, 40, 70}) {
		count := sized(9, 4096/(1+n*n/64))
		good := slices.Repeat(testmat.Random[T](n, 1), count)
		a := slices.Clone(good)
		// Each fault takes precedence over those before it, which stay.
		for _, c := range []struct {
			member, row, col int
			entry            T
			kind             error
		}{
			{count - 1, 0, 0, nan, cueig.ErrNotFinite},
			{count / 2, n - 1, 1, 7, cueig.ErrNotHermitian},
			{count / 2, 1, 0, 7, cueig.ErrNotHermitian},
			{count / 2, 0, n - 1, inf, cueig.ErrNotFinite},
			{count / 2, n - 1, 1, nan, cueig.ErrNotFinite},
			{0, 2, 1, 7, cueig.ErrNotHermitian},
		} {
			a[c.member*n*n+c.row+c.col*n] = c.entry
			transposed := make([]T, len(a))
			for at := range a {
				transposed[at] = a[at-at%(n*n)+at%n*n+at/n%n]
			}
			for i, err := range []error{
				solver.EigenBatch(t.Context(), dst, a, n, r.with()...),
				solver.EigenBatch(t.Context(), dst, transposed, n, r.with(cueig.RowMajor(), cueig.ValuesOnly())...),
			} {
				label := fmt.Sprintf("n = %d, layout %d, %+v", n, i, c)
				if e := wantError(t, label, err, c.kind); e.Member != c.member || e.Row != c.row || e.Col != c.col || dst.Len() != 0 {
					t.Errorf("%s: got (%d, %d) of member %d, and %d results", label, e.Row, e.Col, e.Member, dst.Len())
				}
			}
		}
		must(t, solver.EigenBatch(t.Context(), dst, good, n, r.with()...))
		randomProblem[T](n, 1).check(t, dst.At(count-1), whole(n))
	}
}

func TestBatchHermitianToRounding(t *testing.T) {
	onRoutes(t, batchRoutes, func(t *testing.T, r *route) {
		for _, n := range []int{2, 5} {
			for _, scale := range []complex128{1e-300, 1, 1e300} {
				a := make([]complex128, 2*n*n)
				for i := range 2 * n {
					a[i*n+i%n] = scale
				}
				a[n*n+n] = 0.9e-8i * scale
				_, err := cueig.EigenBatch(a, n, r.with()...)
				must(t, err)
				a[n*n+n] = 1.1e-8i * scale
				_, err = cueig.EigenBatch(a, n, r.with()...)
				if e := wantError(t, "past the tolerance", err, cueig.ErrNotHermitian); e.Member != 1 || e.Row != 1 || e.Col != 0 {
					t.Errorf("n = %d, scale %g: %v", n, scale, e)
				}
			}
		}
	})
}

func TestBatchEigenvaluePastFloat64(t *testing.T) {
	onRoutes(t, batchRoutes, func(t *testing.T, r *route) {
		for _, n := range []int{2, 5} {
			a := slices.Concat(make([]float64, n*n), slices.Repeat([]float64{0.75 * math.MaxFloat64}, 2*n*n))
			_, err := cueig.EigenBatch(a, n, r.with()...)
			if e := wantError(t, "overflow", err, cueig.ErrNotFinite); e.Member != 1 || e.Row != -1 {
				t.Errorf("n = %d: %v", n, e)
			}
			_, err = cueig.EigenBatch(a, n, r.with(cueig.Lowest(n-1))...)
			must(t, err)
		}
	})
}

func TestBatchShapesAndOptions(t *testing.T) {
	onRoutes(t, batchRoutes, func(t *testing.T, r *route) {
		for _, n := range []int{0, 3} {
			got, err := cueig.EigenBatch[float64](nil, n, r.with()...)
			must(t, err)
			if got.Len() != 0 || got.N != n || len(got.Values)+len(got.Vectors) != 0 {
				t.Errorf("a batch of none gave %+v", got)
			}
		}
		a := make([]float64, 8)
		refused := func(label string, kind error, n int, opts ...cueig.Option) {
			_, err := cueig.EigenBatch(a, n, r.with(opts...)...)
			wantError(t, label, err, kind)
		}
		for _, n := range []int{-2, 0, 3, math.MaxInt} {
			refused(fmt.Sprint("order ", n), cueig.ErrShape, n)
		}
		refused("Interval", cueig.ErrOption, 2, cueig.Interval(0, 1))
		refused("Stride", cueig.ErrOption, 2, cueig.Stride(2))
		refused("Lowest", cueig.ErrOption, 2, cueig.Lowest(3))
		refused("MemoryLimit", cueig.ErrOutOfMemory, 2, cueig.MemoryLimit(1))
		wantError(t, "nil dst", newSolver[float64](t, r).EigenBatch(t.Context(), nil, a, 2), cueig.ErrShape)
		if r == fused {
			_, err := cueig.Eigen(make([]float64, 33*33), 33, r.with()...)
			wantError(t, "one matrix of order 33", err, cueig.ErrOption)
			_, err = cueig.EigenBatch(make([]float64, 129*129), 129, r.with()...)
			wantError(t, "order 129", err, cueig.ErrOption)
		}
	})
}

// tightLimit returns a memory limit with room for a few members.
func tightLimit[T cueig.Scalar](t *testing.T, r *route, a []T, n int) cueig.Option {
	_, err := cueig.EigenBatch(a, n, r.with(cueig.MemoryLimit(1))...)
	return cueig.MemoryLimit(3 * wantError(t, "one byte", err, cueig.ErrOutOfMemory).Needed)
}

func TestBatchInPieces(t *testing.T) {
	onRoutes(t, batchRoutes, func(t *testing.T, r *route) {
		for _, n := range []int{4, 9} {
			ms := randomMembers[complex128](n, sized(41, 301))
			a, _ := ms.stored(storage{})
			limit := tightLimit(t, r, a, n)
			var reports []int
			progress := cueig.Progress(func(done, total int) { reports = append(reports, total-done) })
			cut := ms.solve(t, r, storage{}, whole(n), limit, progress)
			if r.gpu && len(reports) < 5 || reports[len(reports)-1] != 0 {
				t.Errorf("n = %d: the work left was reported as %v", n, reports)
			}
			if !sameBatch(cut, ms.solve(t, r, storage{}, whole(n), limit)) {
				t.Errorf("n = %d: the same call gave other bits", n)
			}
			if r != cusolver && !sameBatch(cut, ms.solve(t, r, storage{}, whole(n))) {
				t.Errorf("n = %d: the cut changed the bits", n)
			}
			ms.solve(t, r, storage{}, lowest(2).withoutVectors(), limit)

			bad := len(ms) - 3
			a[bad*n*n+1], a[len(a)-1] = cmplx.NaN(), cmplx.NaN()
			_, err := cueig.EigenBatch(a, n, r.with(limit)...)
			if e := wantError(t, "NaN", err, cueig.ErrNotFinite); e.Member != bad {
				t.Errorf("n = %d: the first bad member is %d, not %d", n, bad, e.Member)
			}
		}
	})
}

// Several megabytes of small members take a path of their own, unless memory is short.
func TestBatchByRelay(t *testing.T) {
	onRoutes(t, []*route{fused}, func(t *testing.T, r *route) {
		for _, n := range sized([]int{4}, []int{1, 4, 27}) {
			ms := randomMembers[complex128](n, 7)
			few := ms.solve(t, r, storage{}, whole(n))
			a, _ := ms.stored(storage{})
			copies := sized(5<<20, 40<<20) / (16 * len(a))
			a = slices.Repeat(a, copies)
			got, err := cueig.EigenBatch(a, n, r.with()...)
			must(t, err)
			if !sameBits(got.Values, slices.Repeat(few.Values, copies)) || !sameBits(got.Vectors, slices.Repeat(few.Vectors, copies)) {
				t.Errorf("n = %d: the copies of a member differ", n)
			}
			got, err = cueig.EigenBatch(a, n, r.with(cueig.Highest(1), cueig.ValuesOnly())...)
			must(t, err)
			for i, w := range got.Values {
				if want := few.Values[i%len(ms)*n+n-1]; w != want {
					t.Fatalf("n = %d: member %d has the highest value %v, not %v", n, i, w, want)
				}
			}

			bad := len(a) / (n * n) / 2
			a[bad*n*n], a[len(a)-1] = cmplx.NaN(), cmplx.NaN()
			_, err = cueig.EigenBatch(a, n, r.with()...)
			if e := wantError(t, "NaN", err, cueig.ErrNotFinite); e.Member != bad {
				t.Errorf("n = %d: the first bad member is %d, not %d", n, bad, e.Member)
			}
		}
	})
}

func TestBatchCancellationAndReuse(t *testing.T) {
	onRoutes(t, batchRoutes, func(t *testing.T, r *route) {
		const n = 9
		ms := randomMembers[float64](n, 30)
		a, _ := ms.stored(storage{})
		solver, dst, limit := newSolver[float64](t, r), new(cueig.Batch[float64]), tightLimit(t, r, a, n)
		must(t, solver.EigenBatch(t.Context(), dst, a, n, r.with(limit)...))
		values, vectors := &dst.Values[0], &dst.Vectors[0]

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		err := solver.EigenBatch(ctx, dst, a, n, r.with(limit, cueig.Progress(func(done, _ int) {
			if done > 0 {
				cancel()
			}
		}))...)
		if !errors.Is(err, context.Canceled) || dst.Len() != 0 {
			t.Errorf("a cancelled call gave %d members and the error %v", dst.Len(), err)
		}

		must(t, solver.EigenBatch(t.Context(), dst, a, n, r.with()...))
		if values != &dst.Values[0] || vectors != &dst.Vectors[0] {
			t.Error("dst's storage was not reused")
		}
		for i, p := range ms {
			p.check(t, dst.At(i), whole(n))
		}
	})
}

func TestBatchInBuffers(t *testing.T) {
	onRoutes(t, []*route{fused}, inTypes(batchInBuffers[float32], batchInBuffers[float64], batchInBuffers[complex64], batchInBuffers[complex128]))
}

func batchInBuffers[T cueig.Scalar](t *testing.T, r *route) {
	solver := newSolver[T](t, r)
	for _, n := range []int{3, 9} {
		ms := randomMembers[T](n, 23)
		a, _ := ms.stored(storage{})
		cut := indices(1, 3)
		cut.options = append(cut.options, tightLimit(t, r, a, n))
		solveBuffer(t, r, solver, ms[:1], storage{}, whole(n))
		solveBuffer(t, r, solver, ms, storage{RowMajor: true, Triangle: lower}, cut)
	}
}

func TestBatchWithNoMemberWrong(t *testing.T) {
	onRoutes(t, batchRoutes, func(t *testing.T, r *route) {
		chain := problemOf[float32](testmat.Tridiagonal([]float64{2, 2, 2}, []float64{-1, -1}).
			WithValues([]float64{2 - math.Sqrt2, 2, 2 + math.Sqrt2}), "tridiag(-1, 2, -1)")
		ms := slices.Repeat(members[float32]{chain, chain, problemOf[float32](testmat.Diagonal([]float64{3, 1, 2}), "diagonal")}, sized(70, 3000))
		ms.solve(t, r, storage{}, whole(3))
	})
}

func TestBatchHasNoHiddenLimit(t *testing.T) {
	skipIfShort(t)
	onRoutes(t, batchRoutes, func(t *testing.T, r *route) { solveLadder[float64](t, r, 40_000) })
}

func TestLargeBatches(t *testing.T) {
	large(t, []*route{fused, cusolver}, func(t *testing.T, r *route) {
		solveLadder[float64](t, r, 2_100_000)
		if r == fused {
			solveLadder[complex128](t, r, 10_000_000, cueig.MemoryLimit(1e9))
		}
	})
}

// solveLadder solves the members k I + X ⊗ I, whose eigenvalues are k - 1 and k + 1, twice each. A
// vector of k ∓ 1 is (x, ∓x).
func solveLadder[T float64 | complex128](t *testing.T, r *route, count int, opts ...cueig.Option) {
	a := make([]T, 16*count)
	for k, level := 0, T(0); k < count; k, level = k+1, level+1 {
		for i := range 4 {
			a[16*k+5*i], a[16*k+4*i+(i+2)%4] = level, 1
		}
	}
	got, err := cueig.EigenBatch(a, 4, r.with(opts...)...)
	must(t, err)
	if got.Len() != count {
		t.Fatalf("got %d members of %d", got.Len(), count)
	}
	for pair, w := range got.Values {
		side, v := float64(pair&2-1), got.Vectors[4*pair:][:4]
		defect, norm := math.Abs(w-float64(pair/4)-side), 0.0
		for i := range 2 {
			x, y := scalar.Widen(v[i]), scalar.Widen(v[i+2])
			defect += math.Sqrt(scalar.AbsSquared(y - complex(side, 0)*x))
			norm += 2 * scalar.AbsSquared(x)
		}
		if !(defect+math.Abs(norm-1) <= 1e-6) {
			t.Fatalf("member %d has the value %v with the vector %v", pair/4, w, v)
		}
	}
}

func TestBatchRoutes(t *testing.T) {
	t.Parallel()
	info := func(n, count int) cueig.Info {
		got, err := cueig.EigenBatch(make([]float64, n*n*count), n, cueig.ValuesOnly())
		must(t, err)
		return got.Info
	}
	if got := info(2, 500); got.Backend != cueig.CPU || got.Reason == "" {
		t.Errorf("500 matrices of order 2: %+v", got)
	}
	fused.require(t)
	if got := info(4, 2000); got.Algorithm != cueig.Fused {
		t.Errorf("2,000 matrices of order 4: %+v", got)
	}
	// A card that is slow in float64 leaves these to cuSOLVER.
	want := cueig.CuSOLVER
	if alone, err := cueig.Eigen(make([]float64, 129*129), 129, cueig.ValuesOnly()); err == nil {
		want = alone.Info.Algorithm
	}
	if got := info(129, 6); got.Algorithm != want || got.Blocks != 1 {
		t.Errorf("6 matrices of order 129: %+v", got)
	}
	// Only a single solve sees that a zero matrix falls into blocks.
	if got := info(129, 2); got.Algorithm != want || (got.Blocks == 129) != (want == cueig.CuSOLVER) {
		t.Errorf("2 matrices of order 129: %+v", got)
	}
}
