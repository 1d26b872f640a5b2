package op_test

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/kron"
)

// A twin is an operator beside the dense matrix that it should be.
type twin struct {
	op op.Operator
	n  int
	a  []complex128
}

func tabulate(o op.Operator, n int, entry func(i, j int) complex128) twin {
	a := make([]complex128, n*n)
	for i := range a {
		a[i] = entry(i%n, i/n)
	}
	return twin{o, n, a}
}

func (t twin) at(i, j int) complex128 { return t.a[i+j*t.n] }

func randomTwin(r *rand.Rand, n, depth int) twin {
	if depth == 0 {
		fill := []float64{0.1, 0.5, 1}[r.IntN(3)]
		t := tabulate(op.Operator{}, n, func(int, int) complex128 {
			if r.Float64() > fill {
				return 0
			}
			return complex(r.NormFloat64(), r.NormFloat64())
		})
		t.op = op.Dense(t.a, n)
		return t
	}
	if choice := r.IntN(8); choice < 4 {
		d := 1 + r.IntN(n)
		for n%d != 0 {
			d--
		}
		a, b := randomTwin(r, n/d, depth-1), randomTwin(r, d, depth-1)
		if choice == 0 {
			return tabulate(op.Embed(a.op, 0, []int{n / d, d}), n, func(i, j int) complex128 {
				if i%d != j%d {
					return 0
				}
				return a.at(i/d, j/d)
			})
		}
		return tabulate(op.Kron(a.op, b.op), n, func(i, j int) complex128 { return a.at(i/d, j/d) * b.at(i%d, j%d) })
	}
	a, b := randomTwin(r, n, depth-1), randomTwin(r, n, depth-1)
	if r.IntN(2) == 0 {
		return tabulate(op.Sum(a.op.Scale(2i), b.op.Adjoint()), n, func(i, j int) complex128 { return 2i*a.at(i, j) + cmplx.Conj(b.at(j, i)) })
	}
	return tabulate(a.op.Mul(b.op), n, func(i, j int) (sum complex128) {
		for k := range n {
			sum += a.at(i, k) * b.at(k, j)
		}
		return sum
	})
}

func matrix(t *testing.T, a op.Operator) []complex128 {
	t.Helper()
	m, err := op.Matrix[complex128](a)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func requireClose(t *testing.T, name string, got, want []complex128) {
	t.Helper()
	largest := 0.0
	for _, v := range want {
		largest = max(largest, cmplx.Abs(v))
	}
	if !slices.EqualFunc(got, want, func(x, y complex128) bool { return cmplx.Abs(x-y) <= 1e-13*largest }) {
		t.Fatalf("%s: got %.3g, want %.3g", name, got[:min(len(got), 16)], want[:min(len(want), 16)])
	}
}

func TestRandomExpressionsMatchDenseAlgebra(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		x := randomTwin(r, []int{6, 12, 30, 72}[seed%4], 4)
		requireClose(t, fmt.Sprint("seed ", seed), matrix(t, x.op), x.a)
	}
}

func TestConventions(t *testing.T) {
	r2 := complex(math.Sqrt2, 0)
	for name, c := range map[string]struct {
		a    op.Operator
		want []complex128
	}{
		"site 0 is leftmost": {op.Sum(op.Pauli("ZI"), op.Embed(op.Pauli("Z"), 1, []int{2, 2}).Scale(2)), matrix(t, op.Diagonal([]float32{3, -1, 1, -3}))},
		"Y":                  {op.Pauli("Y"), []complex128{0, 1i, -1i, 0}},
		"XY":                 {op.Pauli("X").Mul(op.Pauli("Y")), []complex128{1i, 0, 0, -1i}},
		"Destroy":            {op.Destroy(3), []complex128{0, 0, 0, 1, 0, 0, 0, r2, 0}},
		"Number":             {op.Create(5).Mul(op.Destroy(5)), matrix(t, op.Number(5))},
		"repeats add up":     {op.Sparse(2, []int{1, 0, 1}, []int{0, 1, 0}, []complex64{1, 2i, 3}), []complex128{0, 4, 2i, 0}},
		"several sites":      {op.Embed(op.Pauli("XZ"), 1, []int{2, 2, 2, 2}), matrix(t, op.Pauli("IXZI"))},
		"no factors":         {op.Kron(), []complex128{1}},
		"one level":          {op.Destroy(1), []complex128{0}},
	} {
		requireClose(t, name, matrix(t, c.a), c.want)
	}
}

func TestInputIsCopied(t *testing.T) {
	a := slices.Repeat([]float64{1}, 70*70)
	o := op.Dense(a, 70)
	clear(a)
	if m := matrix(t, o); m[71] != 1 {
		t.Errorf("got %v", m[71])
	}
}

func ising(sites int) op.Operator {
	dims := slices.Repeat([]int{2}, sites)
	h := op.Embed(op.Pauli("X"), sites-1, dims)
	for i := range sites - 1 {
		h = op.Sum(h, op.Embed(op.Pauli("ZZ"), i, dims), op.Embed(op.Pauli("X"), i, dims))
	}
	return h
}

func power(a op.Operator, exponent int) op.Operator {
	p := a
	for range exponent - 1 {
		p = p.Mul(a)
	}
	return p
}

func TestTermsStayFew(t *testing.T) {
	dims := slices.Repeat([]int{2}, 60)
	projector, doubled, long := op.Identity(1<<60), ising(30), op.Identity(1<<40)
	for i := range dims {
		projector = projector.Mul(op.Sum(op.Identity(1<<60), op.Embed(op.Pauli("Z"), i, dims)))
		doubled = op.Sum(doubled, doubled)
	}
	for i := range 20000 {
		long = op.Sum(long, op.Sparse(1<<40, []int{i}, []int{i + 1}, []float64{1}))
	}
	h := ising(30)
	for name, c := range map[string]struct {
		a    op.Operator
		most int
	}{
		"a product of projectors":     {projector, 2},
		"a Kronecker product of sums": {op.Kron(slices.Repeat([]op.Operator{op.Sum(op.Pauli("XX"), op.Pauli("YY"), op.Pauli("ZZ"))}, 30)...), 3},
		"a power on one site":         {power(op.Sum(op.Destroy(100), op.Create(100), op.Identity(100)), 24), 1},
		"a sum of itself":             {doubled, 59},
		"a long loop":                 {long, 2},
		"a square":                    {h.Mul(h), 59 * 58 / 2},
		"a commutator":                {op.Sum(h.Mul(h.Mul(h)), h.Mul(h).Mul(h).Scale(-1)), 0},
	} {
		if terms, err := kron.Operator(c.a).Terms(); err != nil || len(terms) > c.most {
			t.Errorf("%s: %d terms, %v", name, len(terms), err)
		}
	}
}

// Sums too long to multiply out are multiplied as matrices, if those are small.
func TestLongSumsOfSmallOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	words := make([]op.Operator, 700)
	for i := range words {
		word := make([]byte, 7)
		for j := range word {
			word[j] = "IXYZ"[r.IntN(4)]
		}
		words[i] = op.Pauli(string(word)).Scale(complex(r.NormFloat64(), 0))
	}
	h := op.Sum(words...)
	requireClose(t, "the square", matrix(t, h.Mul(h)), matrix(t, power(op.Dense(matrix(t, h), 128), 2)))
}

func TestMisuseSticks(t *testing.T) {
	x, square := op.Pauli("X"), power(ising(30), 2)
	for _, c := range []struct {
		a    op.Operator
		kind error
		says string
	}{
		{op.Operator{}, kron.ErrShape, "zero Operator"},
		{op.Sum(), kron.ErrShape, "no terms"},
		{op.Sum(x, op.Number(3)), kron.ErrShape, "term 1 of a sum has order 3"},
		{x.Mul(op.Number(3)), kron.ErrShape, "2 and 3"},
		{op.Pauli("XQ"), kron.ErrShape, "'Q' at site 1"},
		{op.Pauli(""), kron.ErrShape, "no letters"},
		{op.Pauli(strings.Repeat("X", 63)), kron.ErrShape, "past"},
		{op.Identity(0), kron.ErrShape, "order 0"},
		{op.Destroy(-1), kron.ErrShape, "order -1"},
		{op.Number(1 << 40), kron.ErrOutOfMemory, "levels"},
		{op.Dense([]float64{1, 2, 3}, 2), kron.ErrShape, "3 elements"},
		{op.Dense([]float64{1, math.NaN(), 3, 4}, 2), kron.ErrNotFinite, "row 1, column 0"},
		{op.Diagonal([]complex128{1, cmplx.Inf()}), kron.ErrNotFinite, "row 1, column 1"},
		{op.Sparse(2, []int{2}, []int{0}, []float64{1}), kron.ErrShape, "row 2"},
		{op.Sparse(2, []int{1}, nil, []float64{1}), kron.ErrShape, "lengths"},
		{x.Scale(cmplx.NaN()), kron.ErrNotFinite, "scale"},
		{x.Scale(1e200).Scale(1e200), kron.ErrNotFinite, "past float64"},
		{op.Sum(x.Scale(1e308), x.Scale(1e308)), kron.ErrNotFinite, "past float64"},
		{op.Embed(x, 2, []int{2, 2}), kron.ErrShape, "site 2"},
		{op.Embed(x, 0, []int{3, 2}), kron.ErrShape, "does not fit"},
		{op.Embed(x, 0, []int{2, 0}), kron.ErrShape, "site 1 has order 0"},
		{op.Embed(x, 0, slices.Repeat([]int{2}, 63)), kron.ErrShape, "past"},
		{square.Mul(square), kron.ErrOutOfMemory, "would have 2735716 terms"},
		{op.Kron(op.Number(2), op.Identity(2541865828329)).Mul(op.Kron(op.Identity(2541865828329), x)), kron.ErrOutOfMemory, "overlap"},
	} {
		first := c.a.Err()
		if !errors.Is(first, c.kind) || !strings.Contains(first.Error(), c.says) || c.a.Order() != 0 {
			t.Errorf("%q: got %v", c.says, first)
		}
		later := op.Kron(x, op.Embed(op.Sum(c.a, c.a).Adjoint().Scale(2), 0, []int{2})).Mul(op.Pauli("?"))
		if _, err := op.Matrix[float64](later); !errors.Is(err, c.kind) || err.Error() != first.Error() {
			t.Errorf("%q: later got %v", c.says, err)
		}
	}
}

func TestMatrixRefuses(t *testing.T) {
	if _, err := op.Matrix[float64](op.Pauli("YY")); err != nil {
		t.Errorf("YY is real: %v", err)
	}
	for says, a := range map[string]op.Operator{
		"row 1, column 0 has an imaginary part": op.Pauli("Y"),
		"row 1, column 1 is past the range":     op.Number(2).Scale(1e60),
		"order 1073741824":                      ising(30),
	} {
		if m, err := op.Matrix[float32](a); m != nil || err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %v", says, err)
		}
	}
}
