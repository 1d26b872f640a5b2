//go:build cgo

// The two-stage solver takes many matrices at once: a batch's members, the points of a sweep in each
// block that its operators share, and one matrix's blocks of like size.

package cueig_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/check/testmat"
)

// atFirstTry fails the test if the check sent any matrix to another engine.
func atFirstTry(t *testing.T, info cueig.Info) {
	t.Helper()
	if countSolvedAgain(info) > 0 {
		t.Errorf("the first try failed: %s", info.Reason)
	}
}

func TestMembersTogether(t *testing.T) {
	onRoutes(t, []*route{twostage}, inTypes(together[float32], together[float64], together[complex64], together[complex128]))
}

// The orders lie on each side of a panel's width, of a block of the product, and of a pass.
func together[T cueig.Scalar](t *testing.T, r *route) {
	orders := sized([]int{33 + 17*typeIndex[T]()}, []int{33, 34, 65, 129, 161, 243, 385})
	for _, n := range orders {
		ms := append(randomMembers[T](n, 2), problemOf[T](testmat.Diagonal(make([]float64, n)), "zero"))
		if !testing.Short() {
			ms = append(ms, underflowing[T](n)...)
		}
		atFirstTry(t, ms.solve(t, r, storage{}, whole(n)).Info)
		atFirstTry(t, ms.solve(t, r, storage{RowMajor: true, Triangle: lower}, indices(3, 20)).Info)
		atFirstTry(t, ms.solve(t, r, storage{Triangle: upper}, highest(n-1, n).withoutVectors()).Info)
	}
}

// These leave couplings of about an ulp between equal values, at which an iteration can stand still.
func TestClustersAtFirstTry(t *testing.T) {
	onRoutes(t, []*route{fused, twostage}, inTypes(clustersAtFirstTry[float32], clustersAtFirstTry[float64]))
}

func clustersAtFirstTry[T cueig.Scalar](t *testing.T, r *route) {
	const n = 40
	var ms members[T]
	for _, family := range testmat.Hostile {
		if family.Name != "arrow" && (testing.Short() || family.Name != "projector") {
			continue
		}
		for seed := range sized[uint64](6, 500) {
			ms = append(ms, problemOf[T](family.Make(testmat.SpecOf[T](n, seed)), "%s, seed %d", family.Name, seed))
		}
	}
	atFirstTry(t, ms.solve(t, r, storage{}, whole(n)).Info)
}

// More members than the card has room for blocks, so that the chase draws them by ticket.
func TestManyMembersTogether(t *testing.T) {
	skipIfShort(t)
	onRoutes(t, []*route{twostage}, func(t *testing.T, r *route) {
		const n = 130
		few := randomMembers[float32](n, 7)
		want := few.solve(t, r, storage{}, whole(n))
		a, _ := few.stored(storage{})
		a = slices.Repeat(a, 100)
		for _, limit := range []int64{2 << 30, 20 << 20} {
			got, err := cueig.EigenBatch(a, n, r.with(cueig.MemoryLimit(limit))...)
			must(t, err)
			atFirstTry(t, got.Info)
			for m := range got.Len() {
				must(t, few[m%len(few)].checkValues(got.At(m).Values, 0))
			}
			few[len(few)-1].check(t, got.At(got.Len()-1), whole(want.N))
		}
	})
}

func TestBadMemberAmongThoseTogether(t *testing.T) {
	onRoutes(t, []*route{twostage}, func(t *testing.T, r *route) {
		const n = 37
		for kind, entry := range map[error]complex128{cueig.ErrNotFinite: cmplx.Inf(), cueig.ErrNotHermitian: 7} {
			a, _ := randomMembers[complex128](n, 3).stored(storage{})
			a[n*n+35+2*n], a[len(a)-1] = entry, cmplx.NaN()
			_, err := cueig.EigenBatch(a, n, r.with(cueig.Lowest(2))...)
			if e := wantError(t, "a bad entry", err, kind); e.Member != 1 || e.Row != 35 || e.Col != 2 {
				t.Errorf("got (%d, %d) of member %d for %v", e.Row, e.Col, e.Member, kind)
			}
		}
	})
}

// Every eigenvalue of this dense matrix is near 1 or -1, and nearly every entry far below that.
func signsOverNoise[T cueig.Scalar](n int) *problem[T] {
	p := &problem[T]{label: "signs over faint noise", n: n, a: testmat.Random[T](n, 1)}
	for i := range p.a {
		p.a[i] /= 1024
	}
	for i := range n {
		p.a[i+i*n] = []T{1, -1}[i%2]
	}
	return p
}

// Split products shrink the spectrum a little, which the check on a subset must not take for a fault.
func TestSubsetOfAFlatSpectrum(t *testing.T) {
	skipIfShort(t)
	onRoutes(t, []*route{twostage}, func(t *testing.T, r *route) {
		atFirstTry(t, signsOverNoise[float32](6000).solvePart(t, r, lowest(8)).Info)
		atFirstTry(t, signsOverNoise[complex64](4096).solvePart(t, r, lowest(8)).Info)
	})
}

// Entries far below the order are what a float16 split could lose.
func TestLargeSingleWithASmallNorm(t *testing.T) {
	large(t, []*route{twostage}, func(t *testing.T, r *route) {
		atFirstTry(t, signsOverNoise[float32](24_000).solvePart(t, r, lowest(200)).Info)
	})
}

func TestBlocksOfLikeSize(t *testing.T) {
	onRoutes(t, []*route{twostage}, inTypes(likeBlocks[float32], likeBlocks[float64], likeBlocks[complex64], likeBlocks[complex128]))
}

// Each flock has odd and even orders, whose padding ends within a leaf, at one, or past a panel.
func likeBlocks[T cueig.Scalar](t *testing.T, r *route) {
	orders := sized([]int{33, 2, 40}, []int{33, 200, 41, 7, 161, 40, 192, 160, 65, 64, 77})
	m := denseBlocks(testmat.FieldOf[T](), orders).Permuted(1)
	p := problemOf[T](m, "permuted blocks %v, seed 1", orders)
	atFirstTry(t, p.solve(t, r).Info)
	n := p.n
	for _, want := range sized([]part{highest(36, n)}, []part{highest(36, n), lowest(3), p.interval(n-9, n-2), whole(n).withoutVectors()}) {
		atFirstTry(t, p.solvePart(t, r, want).Info)
	}
}

func TestSweepFindsSharedStructure(t *testing.T) {
	onRoutes(t, []*route{ongpu}, inTypes(sharedStructure[float32], sharedStructure[float64], sharedStructure[complex64], sharedStructure[complex128]))
}

func sharedStructure[T cueig.Scalar](t *testing.T, r *route) {
	field := testmat.FieldOf[T]()
	orders := sized([]int{1, 34, 2, 20, 1, 14}, []int{1, 140, 2, 70, 1, 20, 33, 14})
	blocks := denseBlocks(field, orders).Permuted(1)
	sweepStructured[T](t, r, "blocks", blocks, len(orders))
	sweepStructured[T](t, r, "real blocks", denseBlocks(testmat.Real, orders), len(orders))
	if !testing.Short() {
		sweepStructured[T](t, r, "real entries", testmat.Band(150, 150, testmat.Real, 1), 1)
		sweepStructured[T](t, r, "a band", testmat.Band(200, 32, field, 1), 1)
		sweepStructured[T](t, r, "a chain", testmat.Band(200, 1, field, 1), 1)
		sweepStructured[T](t, r, "a diagonal", testmat.Diagonal(ramp(100)), 100)
	}
}

// sweepStructured sweeps a ramp on the diagonal against m, whose structure the sweep must report.
func sweepStructured[T cueig.Scalar](t *testing.T, r *route, name string, m testmat.Matrix, blocks int) {
	n := m.N
	operators := [][]T{testmat.Round[T](testmat.Diagonal(ramp(n))), testmat.Round[T](m)}
	// Up to five large members may go one at a time.
	c := sized([]float64{1.0 / 64, 1, 0, -2, 0.5, 0}, []float64{1.0 / 64, 1, 0, -2, 0.5, 0, 0, 0, 1, 1, -1, 8})
	h := newHamiltonian(t, r, operators, n)
	ms := make(members[T], len(c)/2)
	for point := range ms {
		ms[point] = problemOf[T](testmat.New(n, func(i, j int) complex128 {
			return scalar.Scale(c[2*point], scalar.Widen(operators[0][i+j*n])) + scalar.Scale(c[2*point+1], scalar.Widen(operators[1][i+j*n]))
		}), "%s, point %d", name, point)
	}
	asReal := scalar.IsComplex[T]() && !slices.ContainsFunc(m.Entries, func(z complex128) bool { return imag(z) != 0 })

	var got cueig.Batch[T]
	parts := []part{whole(n), indices(n-20, n-3), lowest(4), highest(5, n).withoutVectors()}
	for _, want := range sized(parts[:2], parts) {
		var reports []int
		progress := cueig.Progress(func(done, total int) { reports = append(reports, done-total) })
		must(t, h.Sweep(t.Context(), &got, c, append(want.options, progress)...))
		if info := got.Info; info.Blocks != blocks || info.Bandwidth != m.Bandwidth() || info.Real != asReal {
			t.Errorf("%s, %s: got %+v", name, want.name, info)
		}
		if !slices.IsSorted(reports) || reports[len(reports)-1] != 0 {
			t.Errorf("%s, %s: the work left was reported as %v", name, want.name, reports)
		}
		atFirstTry(t, got.Info)
		for point, p := range ms {
			p.check(t, got.At(point), want)
			if p.values == nil {
				p.values = slices.Clone(got.At(point).Values)
			}
		}
	}
}

func TestSweepByBlocksNamesEnoughMemory(t *testing.T) {
	onRoutes(t, []*route{ongpu}, func(t *testing.T, r *route) {
		m := denseBlocks(testmat.Real, []int{30, 36})
		h := newHamiltonian(t, r, [][]float64{testmat.Round[float64](m)}, m.N)
		sweep := func(limit int64) error {
			return h.Sweep(t.Context(), new(cueig.Batch[float64]), []float64{1, 2}, cueig.Lowest(1), cueig.MemoryLimit(limit))
		}
		for range 2 { // before the blocks are known, and after
			must(t, sweep(wantError(t, "one byte", sweep(1), cueig.ErrOutOfMemory).Needed))
		}
	})
}

// A block knows only its own rows, but the error must name the whole matrix's.
func TestSweepByBlocksNamesAnOverflow(t *testing.T) {
	onRoutes(t, []*route{ongpu}, func(t *testing.T, r *route) {
		const n = 66
		levels := make([]float64, n)
		levels[50] = 4
		h := newHamiltonian(t, r, [][]float64{testmat.Round[float64](testmat.Diagonal(levels))}, n)
		err := h.Sweep(t.Context(), new(cueig.Batch[float64]), []float64{1, math.MaxFloat64}, cueig.ValuesOnly())
		if e := wantError(t, "an overflow", err, cueig.ErrNotFinite); fmt.Sprint(e.Member, e.Row, e.Col) != "1 50 50" {
			t.Errorf("got %+v", e)
		}
	})
}
