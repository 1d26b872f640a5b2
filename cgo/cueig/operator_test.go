//go:build cgo

package cueig_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/check/testmat"
)

// spinWord puts the letters on these sites of a chain.
func spinWord(length int, letters string, sites ...int) op.Operator {
	word := []byte(strings.Repeat("I", length))
	for i, site := range sites {
		word[site%length] = letters[i]
	}
	return op.Pauli(string(word))
}

// spinSum adds the letters at each site of a ring, with the sites that follow it.
func spinSum(length int, words ...string) op.Operator {
	var terms []op.Operator
	for i := range length {
		for _, w := range words {
			terms = append(terms, spinWord(length, w, []int{i, i + 1}[:len(w)]...))
		}
	}
	return op.Sum(terms...)
}

func heisenbergRing(length int) op.Operator { return spinSum(length, "XX", "YY", "ZZ").Scale(0.25) }

// twistedRing keeps the ring's blocks, and is complex if T is.
func twistedRing[T cueig.Scalar](length int) op.Operator {
	h := op.Sum(heisenbergRing(length), spinWord(length, "Z", 1).Scale(0.3))
	if scalar.IsComplex[T]() {
		h = op.Sum(h, spinSum(length, "XY").Scale(0.1), spinSum(length, "YX").Scale(-0.1))
	}
	return h
}

func expanded[T cueig.Scalar](t *testing.T, a op.Operator) []T {
	t.Helper()
	matrix, err := op.Matrix[T](a)
	must(t, err)
	return matrix
}

// wantPairsOf holds got against the dense solver's pairs from `first` on, and against the contract.
func wantPairsOf[T cueig.Scalar](t *testing.T, label string, h op.Operator, got *cueig.Result[T], first, count int) {
	t.Helper()
	n, a := h.Order(), expanded[complex128](t, h)
	want, err := cueig.Eigen(a, n, cueig.OnCPU(), cueig.ValuesOnly())
	must(t, err)
	if got.N != n || len(got.Values) != count {
		t.Fatalf("%s: %d values of order %d, not %d", label, len(got.Values), got.N, count)
	}
	norm, bound := max(-want.Values[0], want.Values[n-1]), accuracy.ColumnBound(n)*ulpOf[T]()
	for j, w := range got.Values {
		if !(math.Abs(w-want.Values[first+j]) <= bound*norm) {
			t.Fatalf("%s: value %d is %v, not %v", label, j, w, want.Values[first+j])
		}
	}
	if len(got.Vectors) == 0 {
		return
	}
	v := widened(got.Vectors)
	residual, gram := matrixProduct(a, v, n, n, count, false), matrixProduct(v, v, count, n, count, true)
	for i := range residual {
		residual[i] -= complex(got.Values[i/n], 0) * v[i]
	}
	wantArray(t, label+": AV - VW", residual, make([]complex128, n*count), bound*norm)
	wantArray(t, label+": V'V", gram, expanded[complex128](t, op.Identity(count)), bound)
	must(t, checkPhases(got))
}

func TestEigenOperator(t *testing.T) {
	onRoutes(t, allRoutes, inTypes(operatorSelections[float32], operatorSelections[float64], operatorSelections[complex64], operatorSelections[complex128]))
}

func operatorSelections[T cueig.Scalar](t *testing.T, r *route) {
	const length, n = 7, 128
	h, solver, got := twistedRing[T](length), newSolver[T](t, r), new(cueig.Result[T])
	must(t, solver.EigenOperator(t.Context(), got, h, r.with()...))
	wantPairsOf(t, "all", h, got, 0, n)
	must(t, r.checkInfo(got.Info, 1))
	if got.Info.Blocks != length+1 || got.Info.Real || got.Info.Bandwidth != n/2-1 {
		t.Errorf("got %+v", got.Info)
	}
	w := slices.Clone(got.Values)
	lo, hi := 20, 50
	for w[lo]-w[lo-1] < 1e-3 || w[hi]-w[hi-1] < 1e-3 {
		lo, hi = lo+1, hi+1
	}
	for i, c := range []struct {
		option       cueig.Option
		first, count int
	}{
		{cueig.Indices(60, 65), 60, 5}, {cueig.Interval(w[lo]-5e-4, w[hi]-5e-4), lo, hi - lo},
		{cueig.Lowest(3), 0, 3}, {cueig.Highest(40), n - 40, 40},
		{cueig.ValuesOnly(), 0, n}, {cueig.Interval(100, 200), 0, 0}, {cueig.Lowest(0), 0, 0},
	} {
		if !testing.Short() || i%4 == typeIndex[T]() {
			must(t, solver.EigenOperator(t.Context(), got, h, r.with(c.option)...))
			wantPairsOf(t, fmt.Sprint("selection ", i), h, got, c.first, c.count)
		}
	}
}

func TestOperatorShapes(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		random := func(n int) op.Operator { return op.Dense(testmat.Random[complex128](n, uint64(n)), n) }
		hop := op.Kron(op.Create(3), op.Identity(2), op.Destroy(5)).Scale(cmplx.Exp(1i))
		for name, h := range map[string]op.Operator{
			"one state":          op.Identity(1).Scale(3),
			"zero":               op.Number(5).Scale(0),
			"degenerate":         op.Kron(op.Identity(40), op.Number(2)),
			"a dense factor":     op.Sum(random(66), op.Identity(66)),
			"full factors":       op.Kron(random(3), random(4), random(2)),
			"sites that overlap": op.Sum(op.Kron(random(2), op.Identity(15)), op.Kron(random(3), op.Identity(5), random(2))),
			"hopping":            op.Sum(hop, hop.Adjoint()),
			"near Hermitian":     op.Sum(op.Pauli("XZ"), op.Kron(op.Destroy(2), op.Identity(2)).Scale(1e-10)),
		} {
			n, hermitian := h.Order(), op.Sum(h, h.Adjoint()).Scale(0.5)
			got, err := cueig.EigenOperator[complex128](h, r.with(cueig.Indices(n/2, n/2+1))...)
			must(t, err)
			wantPairsOf(t, name, hermitian, got, n/2, 1)
		}
		for _, scale := range []complex128{1e-60, 1e60} {
			h := heisenbergRing(4).Scale(scale)
			got, err := cueig.EigenOperator[float32](h, r.with(cueig.Interval(-1.5*real(scale), 0.5*real(scale)))...)
			must(t, err)
			wantPairsOf(t, fmt.Sprint("float32 at ", scale), h, got, 1, 10)
		}
	})
}

func TestOnlyTheLargestBlockMustFit(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		const length, n = 8, 256
		h := op.Kron(op.Sum(op.Number(8), op.Identity(8)), heisenbergRing(length))
		_, err := cueig.EigenOperator[float64](h, r.with(cueig.Lowest(1), cueig.MemoryLimit(1000))...)
		needed := wantError(t, "a low limit", err, cueig.ErrOutOfMemory).Needed
		if needed > 8*(8*n)*(8*n)/4 {
			t.Errorf("%d bytes are needed", needed)
		}
		_, err = cueig.EigenOperator[float64](h, r.with(cueig.Lowest(1), cueig.MemoryLimit(needed-1))...)
		wantError(t, "a byte too few", err, cueig.ErrOutOfMemory)
		got, err := cueig.EigenOperator[float64](h, r.with(cueig.Lowest(1), cueig.MemoryLimit(needed))...)
		must(t, err)
		wantNear(t, "the ground state", complex(got.Values[0], 0), 8*-3.65109340893718, 1e-11)
	})
}

// wantRingOf16 checks every level of heisenbergRing(16), by its ends and its moments.
func wantRingOf16(t testing.TB, got *cueig.Result[float64]) {
	t.Helper()
	const length, n = 16, 1 << 16
	if len(got.Values) != n || got.Info.Blocks != length+1 {
		t.Fatalf("%d values; %+v", len(got.Values), got.Info)
	}
	var sum, squares float64
	for _, w := range got.Values {
		sum, squares = sum+w, squares+w*w
	}
	wantNear(t, "the ground state", complex(got.Values[0], 0), -7.14229636061678, 1e-11)
	wantNear(t, "the top multiplet", complex(got.Values[n-length-1], 0), length/4, 1e-11)
	wantNear(t, "the moments", complex(sum, squares)/n, complex(0, 3.0*length/16), 1e-11)
}

func TestLargeHeisenbergRing(t *testing.T) {
	large(t, []*route{ongpu}, func(t *testing.T, r *route) {
		const most = 8e9
		before := freeOnDevice(t)
		solver, got := newSolver[float64](t, r), new(cueig.Result[float64])
		for _, opts := range []options{{cueig.ValuesOnly()}, {cueig.ValuesOnly(), cueig.MemoryLimit(most)}} {
			must(t, solver.EigenOperator(t.Context(), got, heisenbergRing(16), opts...))
			wantRingOf16(t, got)
			// The Solver keeps all that it took, and the largest block is first.
			if taken := before - freeOnDevice(t); taken >= most {
				t.Errorf("it took %d bytes of device memory", taken)
			}
		}
	})
}

func TestHermiticityAtAnyOrder(t *testing.T) {
	t.Parallel()
	for _, length := range []int{3, 30, 60} {
		n, top := 1<<length, 1<<(length-1)
		ring, dims := heisenbergRing(length), slices.Repeat([]int{2}, length)
		raise := op.Kron(slices.Repeat([]op.Operator{op.Create(2)}, length)...)
		// The same Hermitian term in two forms, of which no term is another's adjoint.
		mixed := op.Sum(op.Embed(op.Kron(op.Create(2), op.Destroy(2)), 0, dims),
			op.Embed(op.Sparse(4, []int{1}, []int{2}, []float64{1}), 0, dims), raise, raise.Adjoint())
		h, err := cueig.NewHamiltonianOf[float64]([]op.Operator{ring, mixed}, cueig.OnCPU())
		must(t, err)
		must(t, h.Close())

		for name, c := range map[string]struct {
			fault op.Operator
			kind  error
			isBad func(row, col int) bool
		}{
			"one entry":     {raise.Scale(1e-4), cueig.ErrNotHermitian, func(row, col int) bool { return row == n-1 && col == 0 }},
			"one site":      {op.Embed(op.Destroy(2), 0, dims).Scale(1e-6), cueig.ErrNotHermitian, func(row, col int) bool { return row-col == top }},
			"the diagonal":  {op.Embed(op.Number(2), 0, dims).Scale(1i), cueig.ErrNotHermitian, func(row, col int) bool { return row == col && row >= top }},
			"a long string": {op.Pauli(strings.Repeat("Z", length)).Scale(1i), cueig.ErrNotHermitian, func(row, col int) bool { return row == col }},
			"imaginary":     {spinWord(length, "Y", length-1).Scale(1e-9), cueig.ErrOption, func(row, col int) bool { return row^col == 1 }},
		} {
			label, bad := fmt.Sprint(name, " of ", length), op.Sum(ring, mixed, c.fault)
			_, err := cueig.NewHamiltonianOf[float64]([]op.Operator{ring, bad})
			if e := wantError(t, label, err, c.kind); e.Member != 1 || !c.isBad(e.Row, e.Col) {
				t.Errorf("%s: %v", label, err)
			}
			_, err = cueig.EigenOperator[float64](bad, cueig.Lowest(1))
			if e := wantError(t, label, err, c.kind); !c.isBad(e.Row, e.Col) {
				t.Errorf("%s: %v", label, err)
			}
		}
	}
}

func TestBadOperatorIsRefusedBeforeItsResultIsMade(t *testing.T) {
	bad := op.Pauli(strings.Repeat("Z", 26)).Scale(1i)
	bytes, err := allocatedBy(func() error {
		_, err := cueig.EigenOperator[float64](bad, cueig.Lowest(1))
		return err
	})
	wantError(t, "26 spins", err, cueig.ErrNotHermitian)
	if bytes > 1<<24 {
		t.Errorf("the refusal allocated %d bytes", bytes)
	}
}

func TestOneBadEntryIsFound(t *testing.T) {
	t.Parallel()
	rng, dims := rand.New(rand.NewPCG(1, 2)), []int{3, 2, 5, 4}
	for trial := range 200 {
		site := rng.IntN(3)
		d := dims[site] * dims[site+1]
		a := testmat.Random[complex128](d, uint64(trial))
		a[rng.IntN(d*d)] += 1e-6i
		h := op.Sum(op.Embed(op.Dense(a, d), site, dims), op.Kron(op.Number(5), op.Identity(8), op.Number(3)))
		_, err := cueig.EigenOperator[complex128](h, cueig.OnCPU())
		e, m := wantError(t, fmt.Sprint("trial ", trial), err, cueig.ErrNotHermitian), expanded[complex128](t, h)
		if cmplx.Abs(m[e.Row+120*e.Col]-cmplx.Conj(m[e.Col+120*e.Row])) < 5e-7 {
			t.Fatalf("trial %d: %v", trial, err)
		}
	}
}

func TestDenseFactors(t *testing.T) {
	t.Parallel()
	const n = 70 // past the order up to which factors are kept sparse
	a := testmat.Random[complex128](n, 1)
	a[50+3*n] += 1e-6
	_, err := cueig.EigenOperator[complex128](op.Kron(op.Identity(3), op.Dense(a, n)), cueig.OnCPU())
	if e := wantError(t, "one bad entry", err, cueig.ErrNotHermitian); e.Row%n != 50 || e.Col%n != 3 {
		t.Error(err)
	}

	// The first row joins every state, but shows neither the scale nor the imaginary part.
	full := op.Dense(testmat.Random[float64](n, 1), n)
	last := func(block ...complex128) op.Operator {
		return op.Sum(full, op.Sparse(n, []int{n - 1, n - 2}, []int{n - 2, n - 1}, block))
	}
	for _, h := range []op.Operator{last(1e60, 1e60), last(1i, -1i)} {
		got, err := cueig.EigenOperator[complex64](h, cueig.OnCPU())
		must(t, err)
		wantPairsOf(t, "a late entry", h, got, 0, n)
		if isReal := imag(expanded[complex128](t, h)[n*n-2]) == 0; got.Info.Real != isReal {
			t.Errorf("got %+v", got.Info)
		}
	}

	for _, left := range []op.Operator{full, op.Dense(a, n)} {
		want := matrixProduct(expanded[complex128](t, left), a, n, n, n, false)
		wantArray(t, "a product", expanded[complex128](t, left.Mul(op.Dense(a, n))), want, 1e-13)
	}
}

func TestOperatorRefusals(t *testing.T) {
	t.Parallel()
	solve := func(h op.Operator, opts ...cueig.Option) error {
		return second(cueig.EigenOperator[float64](h, append(opts, cueig.OnCPU())...))
	}
	of := func(operators ...op.Operator) error { return second(cueig.NewHamiltonianOf[float64](operators)) }
	x, nan := op.Pauli("X"), op.Diagonal([]float64{0, math.NaN()})
	wantErrorAt(t, "NaN", solve(op.Kron(x, nan)), cueig.ErrNotFinite, -1, 1, 1)
	wantErrorAt(t, "NaN in a list", of(x, nan), cueig.ErrNotFinite, 1, 1, 1)
	wantErrorAt(t, "orders that differ", of(x, x, op.Number(3)), cueig.ErrShape, 2, -1, -1)
	wantErrorAt(t, "a sum that overflows", solve(op.Sum(op.Pauli("ZI"), op.Pauli("IZ")).Scale(1e308)), cueig.ErrNotFinite, -1, 0, 0)
	wantError(t, "a term that overflows", solve(op.Number(3).Scale(1e308)), cueig.ErrNotFinite)
	wantError(t, "no operators", of(), cueig.ErrShape)
	wantError(t, "the zero Operator", solve(op.Operator{}), cueig.ErrShape)
	wantError(t, "a selection", solve(x, cueig.Lowest(3)), cueig.ErrOption)
	for _, option := range []cueig.Option{cueig.RowMajor(), cueig.Lower(), cueig.Stride(2), cueig.Unitary()} {
		wantError(t, "a stored matrix's option", solve(x, option), cueig.ErrOption)
		wantError(t, "the same", second(cueig.NewHamiltonianOf[float64]([]op.Operator{x}, option)), cueig.ErrOption)
	}
	if misuse := op.Pauli("Q"); !errors.Is(solve(misuse), misuse.Err()) || !errors.Is(misuse.Err(), cueig.ErrShape) {
		t.Errorf("got %v", solve(misuse))
	}
	for _, length := range []int{19, 30, 62} {
		err := solve(spinSum(length, "X"), cueig.ValuesOnly())
		if wantError(t, "too large", err, cueig.ErrOutOfMemory).Needed < 1<<33 {
			t.Error(err)
		}
	}
	h, err := cueig.NewHamiltonianOf[float64]([]op.Operator{heisenbergRing(62)})
	must(t, err)
	closeLater(t, h)
	wantError(t, "a sweep", h.Sweep(t.Context(), new(cueig.Batch[float64]), make([]float64, 4)), cueig.ErrOutOfMemory)
	wantError(t, "a pulse", h.Propagator(t.Context(), nil, []float64{1}, 1), cueig.ErrOutOfMemory)
}

func TestOperatorProgress(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		solver, got, h := newSolver[float64](t, r), new(cueig.Result[float64]), heisenbergRing(7)
		var reports []float64
		note := cueig.Progress(func(done, total int) { reports = append(reports, float64(done)/float64(total)) })
		must(t, solver.EigenOperator(t.Context(), got, h, r.with(note)...))
		if len(reports) < 4 || reports[len(reports)-1] != 1 {
			t.Errorf("got %v", reports)
		}
		first := *got
		first.Values, first.Vectors = slices.Clone(got.Values), slices.Clone(got.Vectors)

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		stop := cueig.Progress(func(done, total int) {
			if 2*done > total {
				cancel()
			}
		})
		if err := solver.EigenOperator(ctx, got, h, r.with(stop)...); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		wantEmpty(t, "cancelled", got)
		must(t, solver.EigenOperator(t.Context(), got, h, r.with()...))
		if !sameResult(&first, got) {
			t.Error("the bits differ")
		}
	})
}

func TestHamiltonianOf(t *testing.T) {
	onRoutes(t, backEnds, inTypes(hamiltonianOf[float32], hamiltonianOf[float64], hamiltonianOf[complex64], hamiltonianOf[complex128]))
}

func hamiltonianOf[T cueig.Scalar](t *testing.T, r *route) {
	const length, n = 4, 16
	operators := []op.Operator{twistedRing[T](length), op.Identity(n).Scale(0), spinSum(length, "X")}
	h, err := cueig.NewHamiltonianOf[T](operators, r.place(cueig.Lowest(5))...)
	must(t, err)
	closeLater(t, h)
	c, got := []float64{1, 5, 0, -0.5, 0, 0.25}, new(cueig.Batch[T])
	must(t, h.Sweep(t.Context(), got, c))
	for m := range got.Len() {
		at := op.Sum(operators[0].Scale(complex(c[3*m], 0)), operators[2].Scale(complex(c[3*m+2], 0)))
		wantPairsOf(t, fmt.Sprint("point ", m), at, got.At(m), 0, 5)
	}

	var matrices [][]complex128
	for _, a := range operators {
		matrices = append(matrices, expanded[complex128](t, a))
	}
	u, want := make([]complex128, n*n), make([]complex128, n*n)
	must(t, h.Propagator(t.Context(), u, c, 0.3))
	must(t, newHamiltonian(t, builtin, matrices, n).Propagator(t.Context(), want, c, 0.3))
	wantArray(t, "the propagator", u, want, 1e-14)
}

func TestSweepByBlocks(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		// A qubit and a cavity on resonance, whose matrix would take 32 MiB.
		const levels = 1024
		exchange := op.Kron(op.Destroy(2), op.Create(levels))
		bare := op.Sum(op.Kron(op.Number(2), op.Identity(levels)), op.Kron(op.Identity(2), op.Number(levels)))
		h, err := cueig.NewHamiltonianOf[float64]([]op.Operator{bare, op.Sum(exchange, exchange.Adjoint())}, r.place(cueig.MemoryLimit(1<<20))...)
		must(t, err)
		closeLater(t, h)
		got := new(cueig.Batch[float64])
		must(t, h.Sweep(t.Context(), got, []float64{1, 0, 2, 0.01}, cueig.Lowest(3)))
		wantArray(t, "the levels", widened(got.Values), []complex128{0, 1, 1, 0, 1.99, 2.01}, 1e-12)
		wantNear(t, "a component", complex(got.At(1).Vector(1)[levels], 0), -math.Sqrt2/2, 1e-12)
		if got.Info.Blocks != levels+1 {
			t.Errorf("got %+v", got.Info)
		}
		wantErrorAt(t, "an overflow", h.Sweep(t.Context(), got, []float64{1, 0, 1e308, 0}, cueig.Lowest(0)), cueig.ErrNotFinite, 1, 2, 2)
		must(t, h.Sweep(t.Context(), got, nil))
	})
}
