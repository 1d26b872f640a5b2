//go:build cgo

// Sweeps, and what all of a Hamiltonian's calls share: refusals, progress and lifetime.

package cueig_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/check/pulse"
	"github.com/cueig/cueig/internal/check/testmat"
	"github.com/cueig/cueig/internal/tool/workload"
)

func TestSweep(t *testing.T) {
	onRoutes(t, places, inTypes(testSweep[float32], testSweep[float64], testSweep[complex64], testSweep[complex128]))
}

func testSweep[T cueig.Scalar](t *testing.T, r *route) {
	for n, points := range map[int]int{1: 3, 35: 1, 4: sized(21, 2001), 27: sized(5, 101), sized(40, 140): 2} {
		operators := [][]T{testmat.Random[T](n, 1), testmat.Random[T](n, 2), testmat.Random[T](n, 3)}
		c := pulse.Random(1, 3, points, 1).C
		h := newHamiltonian(t, r, operators, n)
		members := make([]*problem[T], points)
		for m := range members {
			members[m] = &problem[T]{label: fmt.Sprint("point ", m), n: n, a: make([]T, n*n)}
			for i := range n * n {
				var sum complex128
				for k, operator := range operators {
					sum += scalar.Scale(c[3*m+k], scalar.Widen(operator[i]))
				}
				members[m].a[i] = scalar.Narrow[T](sum)
			}
		}
		var got cueig.Batch[T]
		for _, want := range []part{whole(n), lowest(1), highest(n/2, n).withoutVectors()} {
			must(t, h.Sweep(t.Context(), &got, c, want.options...))
			if got.Len() != points || r != auto && (got.Info.Backend == cueig.GPU) != r.gpu {
				t.Fatalf("n = %d: got %d points by %+v, want %d", n, got.Len(), got.Info, points)
			}
			for m, p := range members {
				p.check(t, got.At(m), want)
				if p.values == nil {
					p.values = slices.Clone(got.At(m).Values)
				}
			}
		}
	}
}

func TestSweepInPieces(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		h := newHamiltonian(t, r, [][]complex128{pauliZ, pauliY}, 2)
		var got cueig.Batch[complex128]
		least := wantError(t, "a limit of 1", h.Sweep(t.Context(), &got, []float64{1, 1, 1, 1}, cueig.MemoryLimit(1)), cueig.ErrOutOfMemory).Needed
		var c []float64
		for m := range sized(300, 5000) {
			c = append(c, 3*float64(m), 4*float64(m))
		}
		must(t, h.Sweep(t.Context(), &got, c, cueig.MemoryLimit(8*least)))
		for m := range len(c) / 2 {
			wantVector(t, fmt.Sprint("point ", m), got.At(m).Values, 1e-14*float64(m), complex(-5*float64(m), 0), complex(5*float64(m), 0))
		}
	})
}

// The two-stage solver takes small points one at a time, as do all routes for a single point.
func TestSweepPointByPoint(t *testing.T) {
	onRoutes(t, []*route{builtin, twostage}, func(t *testing.T, r *route) {
		p := randomProblem[complex64](map[*route]int{builtin: sized(40, 300), twostage: 32}[r], 1)
		alone, err := cueig.Eigen(p.a, p.n, r.with()...)
		must(t, err)
		h := newHamiltonian(t, r, [][]complex64{p.a}, p.n, r.with()...)
		c := map[*route][]float64{builtin: {2}, twostage: {1, 4, 2}}[r]

		// The first refusal is for the matrix, and a later one for the solve.
		var got cueig.Batch[complex64]
		limit := int64(1)
		err = h.Sweep(t.Context(), &got, c, cueig.MemoryLimit(limit))
		for refusals := 0; err != nil && refusals < 3; refusals++ {
			limit = wantError(t, "a low limit", err, cueig.ErrOutOfMemory).Needed
			err = h.Sweep(t.Context(), &got, c, cueig.MemoryLimit(limit))
		}
		must(t, err)
		if got.Info != alone.Info || limit < int64(16*p.n*p.n) {
			t.Errorf("it ran within %d bytes, by %+v", limit, got.Info)
		}
		for m, factor := range c {
			scaled := &problem[complex64]{label: fmt.Sprint("point ", m), n: p.n, values: floats.ScaleTo(make([]float64, p.n), factor, alone.Values)}
			for _, x := range p.a {
				scaled.a = append(scaled.a, x*complex(float32(factor), 0))
			}
			scaled.check(t, got.At(m), whole(p.n))
		}
	})
}

// wantLevels sweeps a family over the first column of table, whose other columns are its lowest levels.
func wantLevels(t *testing.T, r *route, family workload.Family, table [][]float64) {
	t.Helper()
	h, err := cueig.NewHamiltonianOf[float64](family.Operators, r.place()...)
	must(t, err)
	closeLater(t, h)
	var c []float64
	for _, row := range table {
		c = append(c, family.Coefficients(row[0])...)
	}
	var got cueig.Batch[float64]
	must(t, h.Sweep(t.Context(), &got, c, cueig.Lowest(len(table[0])-1), cueig.ValuesOnly()))
	for m, row := range table {
		if !(floats.Distance(got.At(m).Values, row[1:], math.Inf(1)) <= 1e-11) {
			t.Errorf("%s = %g: got the levels %v, want %v", family.Parameter, row[0], got.At(m).Values, row[1:])
		}
	}
}

var fluxonium = workload.Fluxonium{EJ: 8.9, EC: 2.5, EL: 0.5, States: 110}

func TestSweepOfKnownModels(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		wantLevels(t, r, fluxonium.Family(), [][]float64{
			{0, -2.70224580181488, 6.05619946120021, 6.27730681482533, 8.29978855050564},
			{0.25, -2.14176426478865, 2.35310954065308, 8.28421651552363, 11.2847236259918},
			{0.5, -0.630011458273642, -0.266590091073107, 8.75633750815050, 11.6988105430421},
		})
		wantLevels(t, r, workload.Transmon{EJ: 15, EC: 0.3, Cutoff: 30}.Family(), [][]float64{
			{0, -12.0770338639700, -6.39445818667496, -1.05664941814749, 3.89594698582274},
			{0.5, -12.0770336954052, -6.39446990719972, -1.05628245798641, 3.88922383329794},
		})
		if testing.Short() {
			return
		}
		wantLevels(t, r, workload.Ising{Sites: 8, J: 1}.Family(), [][]float64{
			{0.5, -7.64059255359008, -7.63473266438249},
			{1, -9.83795144745942, -9.46887800960621},
			{1.5, -13.1914049521889, -11.9598573636982},
		})
	})
}

func TestSweepAgainstScqubits(t *testing.T) {
	skipIfShort(t)
	dir := os.Getenv("CUEIG_TEST_DATA")
	if dir == "" {
		t.Skip("CUEIG_TEST_DATA is not set")
	}
	onRoutes(t, places, func(t *testing.T, r *route) {
		for name, family := range map[string]workload.Family{
			"fluxonium_4.sweep.csv": fluxonium.Family(),
			"transmon_4.sweep.csv":  workload.Transmon{EJ: 30.02, EC: 1.2, Cutoff: 31}.Family(),
		} {
			wantLevels(t, r, family, readNumbers(t, filepath.Join(dir, "scqubits", name)))
		}
	})
}

func readNumbers(t *testing.T, path string) [][]float64 {
	text, err := os.ReadFile(path)
	must(t, err)
	reader := csv.NewReader(strings.NewReader(string(text)))
	reader.Comment = '#'
	records, err := reader.ReadAll()
	must(t, err)
	table := make([][]float64, len(records))
	for i, record := range records {
		for _, field := range record {
			x, err := strconv.ParseFloat(field, 64)
			must(t, err)
			table[i] = append(table[i], x)
		}
	}
	return table
}

func wantErrorAt(t *testing.T, label string, err, kind error, member, row, col int) {
	t.Helper()
	if e := wantError(t, label, err, kind); e.Member != member || e.Row != row || e.Col != col {
		t.Errorf("%s: %v is at member %d, row %d, column %d; want %d, %d, %d", label, err, e.Member, e.Row, e.Col, member, row, col)
	}
}

func TestHamiltonianRefusesOperators(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		create := func(n int, second []complex128, opts ...cueig.Option) error {
			h, err := cueig.NewHamiltonian([][]complex128{pauliX, second}, n, r.place(opts...)...)
			must(t, h.Close())
			return err
		}
		wantErrorAt(t, "not Hermitian", create(2, []complex128{1, 1i, 1i, 1}), cueig.ErrNotHermitian, 1, 1, 0)
		wantErrorAt(t, "tiny, not Hermitian", create(2, []complex128{0, 0, 1e-34, 0}), cueig.ErrNotHermitian, 1, 1, 0)
		wantErrorAt(t, "NaN", create(2, []complex128{1, 0, cmplx.NaN(), 1}), cueig.ErrNotFinite, 1, 0, 1)
		wantErrorAt(t, "too short", create(2, pauliZ[:3]), cueig.ErrShape, 1, -1, -1)
		wantError(t, "a negative order", create(-2, pauliZ), cueig.ErrShape)
		for _, option := range []cueig.Option{cueig.Stride(2), cueig.Interval(0, 1), cueig.Lowest(3), cueig.Pulses(0), {}} {
			wantError(t, "an option", create(2, pauliZ, option), cueig.ErrOption)
		}
		must(t, create(2, []complex128{1, 0, 1e-15i, 1}))
		_, err := cueig.NewHamiltonian[float64](nil, 2, r.place()...)
		wantError(t, "no operators", err, cueig.ErrShape)
	})
}

func TestHamiltonianRefusesArguments(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		ctx, nan, inf := t.Context(), math.NaN(), math.Inf(1)
		h := newHamiltonian(t, r, [][]complex128{pauliX, pauliZ}, 2)
		u, grad, two := make([]complex128, 8), make([]complex128, 8), cueig.Pulses(2)
		c, targets := []float64{1, 2, 3, 4, 5, 6, 7, 8}, slices.Concat(pauliX, pauliY)
		with := func(i int, x float64) []float64 { return slices.Replace(slices.Clone(c), i, i+1, x) }
		gradient := func(grad, targets []complex128, c []float64, dt float64, opts ...cueig.Option) error {
			_, err := h.Gradient(ctx, grad, targets, c, dt, opts...)
			return err
		}
		var batch cueig.Batch[complex128]
		must(t, errors.Join(h.Sweep(ctx, &batch, c), h.Propagator(ctx, u, c, 1, two), gradient(grad, targets, c, 1, two)))
		good := slices.Clone(u)

		wantErrorAt(t, "NaN in a sweep", h.Sweep(ctx, &batch, with(5, nan)), cueig.ErrNotFinite, 2, 2, 1)
		wantErrorAt(t, "NaN in a pulse", h.Propagator(ctx, u, with(5, nan), 1, two), cueig.ErrNotFinite, 1, 0, 1)
		wantErrorAt(t, "Inf with dt = 0", gradient(grad, targets, with(2, inf), 0, two), cueig.ErrNotFinite, 0, 1, 0)
		if batch.Len() != 0 || !sameBits(u, make([]complex128, 8)) || !sameBits(grad, u) {
			t.Errorf("failed calls left %v, %v and %v", batch.Values, u, grad)
		}
		wantErrorAt(t, "H dt overflows", h.Propagator(ctx, u, with(6, 1e300), 1e300, two), cueig.ErrNotFinite, 1, 1, -1)
		wantErrorAt(t, "Inf in a target", gradient(grad, slices.Concat(pauliX, []complex128{0, 0, complex(0, inf), 0}), c, 1, two), cueig.ErrNotFinite, 1, 0, 1)
		huge := slices.Repeat([]complex128{math.MaxFloat64}, 8)
		wantErrorAt(t, "the gradient overflows", gradient(grad, huge, make([]float64, 8), 1, two), cueig.ErrNotFinite, 0, -1, -1)
		if e := wantError(t, "a level overflows", h.Sweep(ctx, &batch, []float64{1, 1, 1.7e308, 1.7e308}), cueig.ErrNotFinite); e.Member != 1 {
			t.Errorf("%v names point %d, not 1", &e, e.Member)
		}
		for _, dt := range []float64{nan, -inf} {
			wantError(t, "dt", h.Propagator(ctx, u[:4], nil, dt), cueig.ErrNotFinite)
		}

		for label, err := range map[string]error{
			"no batch":             h.Sweep(ctx, nil, c),
			"half a point":         h.Sweep(ctx, &batch, c[:3]),
			"half a slice":         h.Propagator(ctx, u[:4], c[:3], 1),
			"unequal pulses":       h.Propagator(ctx, u, c[:6], 1, two),
			"a long dst":           h.Propagator(ctx, u, c, 1),
			"a short dst":          h.Propagator(ctx, u[:4], c, 1, two),
			"countless pulses":     h.Propagator(ctx, nil, nil, 1, cueig.Pulses(1<<62)),
			"one target for two":   gradient(grad, pauliX, c, 1, two),
			"a short grad":         gradient(grad[:7], targets, c, 1, two),
			"grad over the target": gradient(targets, targets, c, 1, two),
		} {
			wantError(t, label, err, cueig.ErrShape)
		}
		if !sameBits(targets, slices.Concat(pauliX, pauliY)) {
			t.Errorf("the targets became %v", targets)
		}

		foreign := []cueig.Option{cueig.RowMajor(), cueig.Lower(), cueig.Stride(2), cueig.Interval(0, 1), cueig.OnGPU(1)}
		for _, option := range slices.Concat(foreign, []cueig.Option{two}) {
			wantError(t, "Sweep", h.Sweep(ctx, &batch, c, option), cueig.ErrOption)
		}
		for _, option := range slices.Concat(foreign, []cueig.Option{cueig.ValuesOnly(), cueig.Lowest(1), cueig.Using(r.algorithm), cueig.Pulses(-1)}) {
			wantError(t, "Propagator", h.Propagator(ctx, u[:4], c, 1, option), cueig.ErrOption)
			wantError(t, "Gradient", gradient(grad, pauliX, c, 1, option), cueig.ErrOption)
		}
		wantError(t, "two counts", h.Propagator(ctx, u, c, 1, cueig.Pulses(1), two), cueig.ErrOption)

		must(t, h.Propagator(ctx, u, c, 1, two))
		if !sameBits(u, good) {
			t.Errorf("after the failures got %v, want %v", u, good)
		}
	})
}

func TestPulsesAppliesOnlyToPulses(t *testing.T) {
	a, one := []float64{1}, cueig.Pulses(1)
	_, eigenErr := cueig.Eigen(a, 1, one)
	_, batchErr := cueig.EigenBatch(a, 1, one)
	_, solverErr := cueig.NewSolver[float64](one)
	_, bufferErr := cueig.NewBuffer[float64](1, one)
	for i, err := range []error{eigenErr, batchErr, solverErr, bufferErr, cueig.VectorAdd(a, a, a, one)} {
		wantError(t, fmt.Sprint("call ", i), err, cueig.ErrOption)
	}
}

func TestHamiltonianDefaultsAndCopies(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		z := []float64{1, 0, 0, -1}
		h := newHamiltonian(t, r, [][]float64{z}, 2, cueig.Highest(1), cueig.ValuesOnly(), cueig.Pulses(2), cueig.Upper())
		clear(z)
		var batch cueig.Batch[float64]
		must(t, h.Sweep(t.Context(), &batch, []float64{2, 3}))
		wantVector(t, "the levels", batch.Values, 1e-15, 2, 3)
		u := make([]complex128, 8)
		must(t, h.Propagator(t.Context(), u, []float64{1, 2}, math.Pi/2))
		wantVector(t, "the propagators", u, 2e-15, -1i, 0, 0, 1i, -1, 0, 0, -1)
	})
}

func TestHamiltonianOfNothing(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		var batch cueig.Batch[complex128]
		must(t, newHamiltonian(t, r, [][]complex128{pauliX}, 2).Sweep(t.Context(), &batch, nil))
		if batch.Len() != 0 {
			t.Errorf("no rows gave %d points", batch.Len())
		}
		h, c, grad := newHamiltonian(t, r, [][]complex128{nil}, 0), []float64{1, 2}, []complex128{7, 7}
		overlap, err := h.Gradient(t.Context(), grad, nil, c, 1)
		must(t, errors.Join(err, h.Propagator(t.Context(), nil, c, 1), h.Sweep(t.Context(), &batch, c)))
		if overlap != 0 || grad[0] != 0 || grad[1] != 0 || batch.Len() != 2 {
			t.Errorf("order 0 gave the overlap %v, the gradient %v and %d points", overlap, grad, batch.Len())
		}
	})
}

func TestPulseProgressAndCancellation(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		e := randomEnsemble(2, 1, 200, 1)
		p := e[0]
		h, grad := newHamiltonian(t, r, p.Operators, p.N), make([]complex128, len(p.C))
		_, err := h.Gradient(t.Context(), grad, p.Target, p.C, p.DT, cueig.MemoryLimit(1))
		inStages := cueig.MemoryLimit(wantError(t, "a limit of 1", err, cueig.ErrOutOfMemory).Needed)

		var fractions []float64
		_, err = h.Gradient(t.Context(), grad, p.Target, p.C, p.DT, inStages, cueig.Progress(func(done, total int) {
			fractions = append(fractions, float64(done)/float64(total))
		}))
		must(t, err)
		if len(fractions) < 10 || !slices.IsSorted(fractions) || fractions[len(fractions)-1] != 1 {
			t.Errorf("the progress was %v", fractions)
		}

		for _, stop := range []float64{0, 0.1, 0.6} {
			ctx, cancel := context.WithCancel(t.Context())
			last := 0.0
			_, err := h.Gradient(ctx, grad, p.Target, p.C, p.DT, inStages, cueig.Progress(func(done, total int) {
				if last = float64(done) / float64(total); last >= stop {
					cancel()
				}
			}))
			cancel()
			if !errors.Is(err, context.Canceled) || last > stop+0.1 || !sameBits(grad, make([]complex128, len(grad))) {
				t.Errorf("cancelled at %g, the call went on to %g and gave %v", stop, last, err)
			}
		}
		e.check(t, computeOn(t, h, e))
	})
}

func TestHamiltonianFromManyGoroutines(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		e := randomEnsemble(5, 8, sized(3, 200), 1)
		h := newHamiltonian(t, r, e[0].Operators, 5)
		got := make([]complex128, len(e)*25)
		var group sync.WaitGroup
		for m, p := range e {
			group.Add(1)
			go func() {
				defer group.Done()
				var batch cueig.Batch[complex128]
				if err := errors.Join(h.Propagator(t.Context(), got[m*25:][:25], p.C, p.DT), h.Sweep(t.Context(), &batch, p.C)); err != nil {
					t.Error(err)
				}
			}()
		}
		group.Wait()
		for m := range e {
			if !sameBits(got[m*25:][:25], computeOn(t, h, e[m:m+1]).U) {
				t.Errorf("pulse %d differs from the same alone", m)
			}
		}
	})
}

func TestHamiltonianClosed(t *testing.T) {
	closed := newHamiltonian(t, auto, [][]float64{{1}}, 1)
	must(t, closed.Close())
	for _, h := range []*cueig.Hamiltonian[float64]{closed, {}, nil} {
		_, err := h.Gradient(t.Context(), nil, []complex128{1}, nil, 1)
		wantError(t, "Gradient", err, cueig.ErrClosed)
		wantError(t, "Propagator", h.Propagator(t.Context(), make([]complex128, 1), nil, 1), cueig.ErrClosed)
		wantError(t, "Sweep", h.Sweep(t.Context(), new(cueig.Batch[float64]), nil), cueig.ErrClosed)
		must(t, h.Close())
	}
}
