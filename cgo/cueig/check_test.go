//go:build cgo

package cueig_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/cmplx"
	"slices"
	"testing"
	"unsafe"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/check/testmat"
)

// Above this order, a full check would take far longer than the solve, and results are screened.
const fullCheckOrder = 161

// A problem is a matrix under test, and what is known of it.
type problem[T cueig.Scalar] struct {
	label  string // enough to make the matrix again
	n      int
	a      []T       // both triangles, column-major
	values []float64 // the whole spectrum, or nil while it is not known
}

func problemOf[T cueig.Scalar](m testmat.Matrix, format string, args ...any) *problem[T] {
	return &problem[T]{fmt.Sprintf(format, args...), m.N, testmat.Round[T](m), m.Values}
}

func randomProblem[T cueig.Scalar](n int, seed uint64) *problem[T] {
	return &problem[T]{label: fmt.Sprintf("random, seed %d", seed), n: n, a: testmat.Random[T](n, seed)}
}

func (p *problem[T]) String() string {
	return fmt.Sprintf("n = %d, %s", p.n, p.label)
}

// solve finds every pair and checks the result. The eigenvalues are known from then on.
func (p *problem[T]) solve(t *testing.T, r *route, opts ...cueig.Option) *cueig.Result[T] {
	t.Helper()
	got := p.solvePart(t, r, part{name: "all", last: p.n, options: opts})
	if p.values == nil {
		p.values = got.Values
	}
	return got
}

// solvePart finds some of the pairs and checks the result.
func (p *problem[T]) solvePart(t *testing.T, r *route, want part) *cueig.Result[T] {
	t.Helper()
	got, err := cueig.Eigen(p.a, p.n, r.with(want.options...)...)
	if err != nil {
		t.Fatalf("%v, %s: %v", p, want.name, err)
	}
	p.check(t, got, want)
	if err := r.checkInfo(got.Info, 1); err != nil {
		t.Errorf("%v: %v", p, err)
	}
	return got
}

// check holds a result to the whole contract.
func (p *problem[T]) check(t *testing.T, got *cueig.Result[T], want part) {
	t.Helper()
	if err := p.checkShape(got, want); err != nil {
		t.Fatalf("%v, %s: %v", p, want.name, err)
	}
	err := p.checkValues(got.Values, want.first)
	if len(got.Vectors) > 0 {
		err = errors.Join(err, p.measure(got).Check(p.n), checkPhases(got))
	}
	if err != nil {
		t.Errorf("%v, %s: %v", p, want.name, err)
	}
}

func (p *problem[T]) checkShape(got *cueig.Result[T], want part) error {
	count, vectors := want.last-want.first, want.last-want.first
	if want.valuesOnly {
		vectors = 0
	}
	if got.N != p.n || len(got.Values) != count || len(got.Vectors) != p.n*vectors {
		return fmt.Errorf("got order %d, %d values and %d components; want %d values and %d vectors",
			got.N, len(got.Values), len(got.Vectors), count, vectors)
	}
	return nil
}

func (p *problem[T]) measure(got *cueig.Result[T]) accuracy.Errors {
	if p.n <= fullCheckOrder || exhaustive {
		return accuracy.Measure(p.a, p.n, got.Values, got.Vectors)
	}
	return accuracy.Screen(p.a, p.n, got.Values, got.Vectors)
}

// checkValues compares got with the spectrum from index first on.
func (p *problem[T]) checkValues(got []float64, first int) error {
	if !slices.IsSorted(got) {
		return errors.New("the eigenvalues do not ascend")
	}
	if len(p.values) == 0 {
		return nil
	}
	for k, w := range got {
		if want := p.values[first+k]; !(math.Abs(w-want) <= p.tolerance()) {
			return fmt.Errorf("eigenvalue %d is %.17g, want %.17g ± %.3g", first+k, w, want, p.tolerance())
		}
	}
	return nil
}

// tolerance returns the error allowed in an eigenvalue.
func (p *problem[T]) tolerance() float64 {
	return accuracy.ValueTolerance[T](p.n, p.values, nil)
}

// checkPhases checks that in each vector the first component within a factor 1 - 2⁻⁷ of the largest
// is real and positive. A component within rounding of that threshold may fall on either side.
func checkPhases[T cueig.Scalar](got *cueig.Result[T]) error {
	const factor = (1 - 0x1p-7) * (1 - 0x1p-7) // for squares
	rounding := 16 * scalar.LimitsOf[T]().ULP
vectors:
	for k := range got.Values {
		largest := 0.0
		for _, x := range got.Vector(k) {
			largest = max(largest, scalar.AbsSquared(scalar.Widen(x)))
		}
		for i, x := range got.Vector(k) {
			z := scalar.Widen(x)
			excess := scalar.AbsSquared(z)/(factor*largest) - 1
			if excess >= -rounding && real(z) > 0 && imag(z) == 0 {
				continue vectors
			}
			if excess > rounding {
				return fmt.Errorf("component %d leads vector %d but is %v, not real and positive", i, k, x)
			}
		}
		return fmt.Errorf("vector %d has no real and positive leading component", k)
	}
	return nil
}

// A part is what a call asks for: the pairs [first, last), or only their values.
type part struct {
	name        string
	first, last int
	valuesOnly  bool
	options     []cueig.Option
}

func whole(n int) part { return part{name: "all", last: n} }

func lowest(k int) part {
	return part{fmt.Sprintf("Lowest(%d)", k), 0, k, false, []cueig.Option{cueig.Lowest(k)}}
}

func highest(k, n int) part {
	return part{fmt.Sprintf("Highest(%d)", k), n - k, n, false, []cueig.Option{cueig.Highest(k)}}
}

func indices(lo, hi int) part {
	return part{fmt.Sprintf("Indices(%d, %d)", lo, hi), lo, hi, false, []cueig.Option{cueig.Indices(lo, hi)}}
}

// interval asks by value for the pairs [first, last), and for as many neighbours as it takes to put
// each end in a gap that rounding cannot close.
func (p *problem[T]) interval(first, last int) part {
	w := slices.Concat([]float64{math.Inf(-1)}, p.values, []float64{math.Inf(1)})
	for w[first+1]-w[first] < 4*p.tolerance() {
		first--
	}
	for w[last+1]-w[last] < 4*p.tolerance() {
		last++
	}
	lo, hi := w[first]/2+w[first+1]/2, w[last]/2+w[last+1]/2
	return part{fmt.Sprintf("Interval(%g, %g)", lo, hi), first, last, false, []cueig.Option{cueig.Interval(lo, hi)}}
}

func (s part) withoutVectors() part {
	return part{s.name + ", values only", s.first, s.last, true, append(slices.Clip(s.options), cueig.ValuesOnly())}
}

// sameBits tells apart, unlike ==, the two zeros, and finds a NaN equal to itself.
func sameBits[T cueig.Number](a, b []T) bool {
	view := func(x []T) []byte {
		return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*int(unsafe.Sizeof(x[0])))
	}
	return bytes.Equal(view(a), view(b))
}

func sameResult[T cueig.Scalar](a, b *cueig.Result[T]) bool {
	return a.N == b.N && sameBits(a.Values, b.Values) && sameBits(a.Vectors, b.Vectors)
}

// convert rounds its arguments to T.
func convert[T cueig.Scalar](entries ...complex128) []T {
	return testmat.Round[T](testmat.Matrix{Entries: entries})
}

func wantVector[T cueig.Scalar](t *testing.T, label string, got []T, tolerance float64, want ...complex128) {
	t.Helper()
	near := func(x T, z complex128) bool { return cmplx.Abs(scalar.Widen(x)-z) <= tolerance }
	if !slices.EqualFunc(got, want, near) {
		t.Errorf("%s: got the vector %v, want %v", label, got, want)
	}
}

// wantError returns the details of err, which must be of the given kind.
func wantError(t testing.TB, label string, err, kind error) cueig.Error {
	t.Helper()
	var detail *cueig.Error
	if !errors.Is(err, kind) || !errors.As(err, &detail) {
		t.Errorf("%s: got the error %#v, want an *Error that is %q", label, err, kind)
		return cueig.Error{Member: -1, Row: -1, Col: -1}
	}
	return *detail
}

func second[T any](_ T, err error) error { return err }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func closeLater(t testing.TB, c io.Closer) {
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Errorf("Close: %v", err)
		}
	})
}

func newSolver[T cueig.Scalar](t testing.TB, r *route) *cueig.Solver[T] {
	t.Helper()
	solver, err := cueig.NewSolver[T](r.place()...)
	must(t, err)
	closeLater(t, solver)
	return solver
}
