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
	"time"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/check/testmat"
	"github.com/cueig/cueig/internal/kron"
	"github.com/cueig/cueig/internal/tool/workload"
)

func (r *route) iterating(opts ...cueig.Option) []cueig.Option {
	return r.place(append(opts, cueig.Using(cueig.Iterative))...)
}

// iterate solves on the route's back end, and makes sure of that.
func iterate[T cueig.Scalar](t *testing.T, r *route, label string, h op.Operator, opts ...cueig.Option) *cueig.Result[T] {
	t.Helper()
	got, err := cueig.EigenOperator[T](h, r.iterating(opts...)...)
	if err != nil {
		t.Fatalf("%s: %v", label, err)
	}
	if got.Info.Algorithm != cueig.Iterative || (got.Info.Backend == cueig.GPU) != r.gpu {
		t.Fatalf("%s: %+v", label, got.Info)
	}
	return got
}

// wantKnownPairs holds got against known values and the contract, with no matrix. norm is at most h's.
func wantKnownPairs[T cueig.Scalar](t testing.TB, label string, h op.Operator, got *cueig.Result[T], want []float64, norm float64) {
	t.Helper()
	bound := accuracy.ColumnBound(got.N) * ulpOf[T]()
	wantArray(t, label+": the values", widened(got.Values), widened(want), bound*norm)
	e := accuracy.MeasureColumns(kron.Operator(h).Column, got.N, norm, got.Values, got.Vectors)
	if err := errors.Join(e.Check(got.N), checkPhases(got)); err != nil {
		t.Errorf("%s: %v", label, err)
	}
}

func isingChain(t testing.TB, sites int, field float64) workload.Problem {
	p, err := workload.Ising{Sites: sites, J: 1, Field: field}.Problem()
	must(t, err)
	return p
}

func TestIterative(t *testing.T) {
	onRoutes(t, backEnds, inTypes(iterativeEnds[float32], iterativeEnds[float64], iterativeEnds[complex64], iterativeEnds[complex128]))
}

func iterativeEnds[T cueig.Scalar](t *testing.T, r *route) {
	const n = 128
	h := twistedRing[T](7)
	wantPairsOf(t, "the lowest", h, iterate[T](t, r, "the lowest", h, cueig.Lowest(5)), 0, 5)
	wantPairsOf(t, "the highest", h, iterate[T](t, r, "the highest", h, cueig.Highest(2)), n-2, 2)
	wantPairsOf(t, "values", h, iterate[T](t, r, "values", h, cueig.Lowest(1), cueig.ValuesOnly()), 0, 1)
	wantPairsOf(t, "none", h, iterate[T](t, r, "none", h, cueig.Lowest(0)), 0, 0)
	ring := heisenbergRing(6)
	got := iterate[T](t, r, "a real operator", ring, cueig.Lowest(3))
	wantPairsOf(t, "a real operator", ring, got, 0, 3)
	if got.Info.Real != scalar.IsComplex[T]() {
		t.Errorf("got %+v", got.Info)
	}
}

// Each form of a term, against the dense solver.
func TestIterativeShapes(t *testing.T) {
	random := func(n int) op.Operator { return op.Dense(testmat.Random[complex128](n, uint64(n)), n) }
	rng := rand.New(rand.NewPCG(3, 4))
	scattered := func(n int) op.Operator {
		var rows, cols []int
		var values []complex128
		for i := range 3 * n {
			rows, cols, values = append(rows, i%n), append(cols, rng.IntN(n)), append(values, complex(rng.NormFloat64(), rng.NormFloat64()))
		}
		a := op.Sparse(n, rows, cols, values)
		return op.Sum(a, a.Adjoint())
	}
	hop := op.Kron(op.Create(3), op.Identity(14), op.Destroy(5)).Scale(cmplx.Exp(1i))
	x := op.Sum(op.Create(16), op.Destroy(16))
	shapes := map[string]op.Operator{
		"one state":           op.Identity(1).Scale(3),
		"three states":        random(3),
		"zero":                op.Number(50).Scale(0),
		"the identity":        op.Identity(100).Scale(-2),
		"diagonal":            op.Number(100),
		"a projector":         op.Sparse(90, []int{7}, []int{7}, []float64{-1}),
		"a level of 60":       op.Kron(op.Identity(60), random(3)),
		"a dense factor":      random(70),
		"full factors":        op.Kron(random(3), random(4), random(5)),
		"sites that overlap":  op.Sum(op.Kron(random(2), op.Identity(45)), op.Kron(random(3), op.Identity(15), random(2))),
		"hopping":             op.Sum(hop, hop.Adjoint(), op.Kron(op.Identity(3), random(14), op.Number(5))),
		"two ladders":         op.Sum(op.Kron(x, x).Scale(0.1), op.Kron(op.Number(16), op.Identity(16)), op.Kron(op.Identity(16), op.Number(16))),
		"sparse":              scattered(200),
		"sparse among sites":  op.Sum(op.Kron(op.Pauli("Y"), scattered(80)), op.Kron(random(2), op.Identity(80))),
		"pairs of qubits":     op.Sum(op.Kron(random(4), op.Identity(32)), op.Kron(op.Identity(16), random(4), random(2)), spinSum(7, "XZ")),
		"a cost and a mixer":  op.Sum(op.Diagonal(testmat.Random[float64](16, 1)[:128]), spinSum(7, "X")),
		"near Hermitian":      op.Sum(op.Kron(random(5), random(9)), op.Kron(op.Destroy(5), op.Identity(9)).Scale(1e-10)),
		"near Hermitian, too": op.Sum(twistedRing[complex128](6), op.Kron(op.Destroy(2), op.Identity(32)).Scale(1e-10)),
		"a large shift":       op.Sum(heisenbergRing(6), op.Identity(64).Scale(1e6)),
	}
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		for name, h := range shapes {
			k := min(h.Order(), 3)
			wantPairsOf(t, name, op.Sum(h, h.Adjoint()).Scale(0.5), iterate[complex128](t, r, name, h, cueig.Lowest(k)), 0, k)
		}
		want := []complex128{-2.80277563773199, -2.11803398874989}
		for _, scale := range []float64{1e-300, 1e-60, 1e60, 1e300} {
			got := iterate[float32](t, r, "a scale", heisenbergRing(6).Scale(complex(scale, 0)), cueig.Lowest(2))
			wantArray(t, fmt.Sprint("at ", scale), widened([]float64{got.Values[0] / scale, got.Values[1] / scale}), want, 1e-5)
		}
	})
}

// A star's hub has a row longer than a parcel, its rays short ones, and the last state none. Its
// lowest level is minus the length of the hub's row. A spin beside it goes by bands.
func TestIterativeUnevenRows(t *testing.T) {
	const rays = 2500
	star := func(turn complex128) op.Operator {
		rows, cols := make([]int, rays), make([]int, rays)
		for i := range cols {
			cols[i] = i + 1
		}
		a := op.Sparse(rays+2, rows, cols, slices.Repeat([]complex128{turn / 50}, rays))
		return op.Sum(a, a.Adjoint())
	}
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		for _, c := range []struct {
			name string
			h    op.Operator
			want float64
		}{
			{"real", star(1), -1},
			{"complex", star(0.6 + 0.8i), -1},
			{"with bands", op.Sum(op.Kron(star(1), op.Identity(2)), op.Kron(op.Identity(rays+2), op.Pauli("Y").Scale(0.25))), -1.25},
		} {
			wantKnownPairs(t, c.name, c.h, iterate[complex128](t, r, c.name, c.h, cueig.Lowest(1)), []float64{c.want}, -c.want)
		}
	})
}

// Products that span several tiles. Turning each spin about its own axis keeps the Ising chain's
// levels, and gives strings with signs on every bit, and imaginary ones.
func TestIterativeTiles(t *testing.T) {
	const sites = 14
	chain := isingChain(t, sites, 2)
	levels, dims := chain.Levels(), slices.Repeat([]int{2}, sites)
	turned := func(letters string) op.Operator {
		axis := func(site int, quarter float64) op.Operator {
			sin, cos := math.Sincos(float64(site%3) + quarter*math.Pi/2)
			a := op.Sum(op.Pauli(letters[:1]).Scale(complex(cos, 0)), op.Pauli(letters[1:]).Scale(complex(sin, 0)))
			return op.Embed(a, site, dims)
		}
		h := axis(0, 1).Scale(-2)
		for i := 1; i < sites; i++ {
			h = op.Sum(h, axis(i, 1).Scale(-2), axis(i-1, 0).Mul(axis(i, 0)).Scale(-1))
		}
		return h
	}
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		for name, h := range map[string]op.Operator{"Ising": chain.Operator, "real axes": turned("ZX"), "complex axes": turned("YZ")} {
			wantKnownPairs(t, name, h, iterate[complex128](t, r, name, h, cueig.Lowest(1)), levels[:1], -levels[0])
		}
		ring := heisenbergRing(sites)
		wantKnownPairs(t, "Heisenberg", ring, iterate[float64](t, r, "Heisenberg", ring, cueig.Lowest(1)), []float64{-6.26354953354704}, 6.26)
		bands := op.Sum(op.Kron(op.Number(3), op.Identity(1<<10)), op.Kron(op.Identity(3), isingChain(t, 10, 2).Operator))
		want := isingChain(t, 10, 2).Levels()[0]
		wantKnownPairs(t, "bands", bands, iterate[float64](t, r, "bands", bands, cueig.Lowest(2)), []float64{want, want + 1}, -want)
	})
}

// planted returns an operator whose low levels come in groups: exact copies or tight clusters, some
// far below the rest. A Kronecker product of unitaries hides them.
func planted(rng *rand.Rand) op.Operator {
	a, b := 4+rng.IntN(4), 5+rng.IntN(5)
	if exhaustive {
		b += rng.IntN(10)
	}
	var levels []float64
	for level := rng.NormFloat64(); len(levels) < a*b; level += 0.02 + rng.Float64() {
		copies := []int{1, 1, 2, 3, 5, 8, 30}[rng.IntN(7)]
		split := []float64{0, 0, 0, 1e-14, 1e-11, 1e-8, 1e-5, 1e-3}[rng.IntN(8)]
		for range copies {
			levels = append(levels, level+split*rng.Float64())
		}
	}
	levels = levels[:a*b]
	if rng.IntN(5) == 0 {
		levels[0] -= math.Pow(10, float64(1+rng.IntN(6)))
	}
	rng.Shuffle(len(levels), func(i, j int) { levels[i], levels[j] = levels[j], levels[i] })
	isComplex := rng.IntN(2) == 0
	unitary := func(n int) op.Operator {
		m := testmat.Random[complex128](n, rng.Uint64())
		for i := 0; i < len(m) && !isComplex; i++ {
			m[i] = complex(real(m[i]), 0)
		}
		pairs, _ := cueig.Eigen(m, n, cueig.OnCPU())
		return op.Dense(pairs.Vectors, n)
	}
	u := op.Kron(unitary(a), unitary(b))
	h := u.Mul(op.Diagonal(levels)).Mul(u.Adjoint())
	return op.Sum(h, h.Adjoint())
}

// symmetric returns a sum of random strings at every site of a ring, whose symmetries give it copies.
func symmetric(rng *rand.Rand) op.Operator {
	length := 5 + rng.IntN(3)
	h := heisenbergRing(length).Scale(complex(float64(rng.IntN(3)-1), 0))
	for range rng.IntN(3) {
		word := []string{"X", "Z", "ZZ", "XX", "XY", "YZ"}[rng.IntN(6)]
		h = op.Sum(h, spinSum(length, word).Scale(complex(math.Pow(10, -float64(rng.IntN(3)*rng.IntN(5))), 0)))
	}
	return h
}

func TestIterativeFindsEveryCopy(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		seeds := sized(8, 300)
		if exhaustive {
			seeds = 2000
		}
		for seed := range seeds {
			rng := rand.New(rand.NewPCG(uint64(seed), 16))
			h := []func(*rand.Rand) op.Operator{planted, symmetric}[seed%2](rng)
			label, k := fmt.Sprint("seed ", seed), 1+rng.IntN(10)
			wantPairsOf(t, label, h, iterate[complex128](t, r, label, h, cueig.Lowest(k)), 0, k)
		}
	})
}

// Its lowest gap is a millionth of its width, and no block could hold all that is near.
func TestIterativeOnADenseSpectrum(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		n := sized(200, 3000)
		var rows, cols []int
		for i := 1; i < n; i++ {
			rows, cols = append(rows, i, i-1), append(cols, i-1, i)
		}
		h := op.Sparse(n, rows, cols, slices.Repeat([]float64{-1}, len(rows)))
		level := func(j float64) float64 { return -2 * math.Cos(j*math.Pi/float64(n+1)) }
		wantKnownPairs(t, "a chain", h, iterate[float64](t, r, "a chain", h, cueig.Lowest(2)), []float64{level(1), level(2)}, 1.99)
	})
}

func TestIterativeIsChosen(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	h := heisenbergRing(12)
	got, err := cueig.EigenOperator[float64](h, cueig.Lowest(4))
	must(t, err)
	const ground, triplet = -5.38739091744521, -5.03154340374244
	wantKnownPairs(t, "the ring", h, got, []float64{ground, triplet, triplet, triplet}, -ground)
	if got.Info.Algorithm != cueig.Iterative {
		t.Errorf("got %+v", got.Info)
	}
	// No iteration reaches this tolerance, so the blocks take over.
	h = op.Sum(op.Kron(op.Number(64), op.Identity(64)), op.Kron(op.Identity(64), heisenbergRing(6)))
	for _, opts := range []options{{cueig.Indices(1, 2)}, {cueig.Lowest(100)}, {cueig.Lowest(1), cueig.Tolerance(1e-30)}} {
		got, err = cueig.EigenOperator[float64](h, append(opts, cueig.ValuesOnly())...)
		must(t, err)
		if got.Info.Algorithm == cueig.Iterative || got.Values[0] > -2.1 {
			t.Errorf("got %v and %+v", got.Values[0], got.Info)
		}
	}
}

func TestIterativeTolerance(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		chain := isingChain(t, 8, 1)
		norm := -chain.Levels()[0]
		residual := func(opts ...cueig.Option) float64 {
			got := iterate[float64](t, r, "a tolerance", chain.Operator, append(opts, cueig.Lowest(2))...)
			return accuracy.MeasureColumns(chain.Columns, got.N, norm, got.Values, got.Vectors).ColumnResidual * ulpOf[float64]()
		}
		if loose, usual := residual(cueig.Tolerance(1e-7)), residual(); !(loose <= 1e-7 && usual < loose/100) {
			t.Errorf("the residuals are %g and %g", loose, usual)
		}
		_, err := cueig.EigenOperator[float64](chain.Operator, r.iterating(cueig.Lowest(2), cueig.Tolerance(1e-20))...)
		if wantError(t, "too tight", err, cueig.ErrNoConvergence); !strings.Contains(err.Error(), "stalled at a residual of") {
			t.Error(err)
		}
	})
}

func TestIterativeRefusals(t *testing.T) {
	t.Parallel()
	h, using := heisenbergRing(4), cueig.Using(cueig.Iterative)
	a := expanded[float64](t, h)
	for _, bad := range []float64{0, -1e-9, 1, math.NaN(), math.Inf(1)} {
		wantError(t, fmt.Sprint("a tolerance of ", bad), second(cueig.EigenOperator[float64](h, cueig.Tolerance(bad))), cueig.ErrOption)
	}
	for _, opts := range []options{{using}, {using, cueig.Indices(1, 3)}, {using, cueig.Interval(-9, 0)}} {
		wantError(t, "no end of the spectrum", second(cueig.EigenOperator[float64](h, opts...)), cueig.ErrOption)
	}
	for _, option := range []cueig.Option{using, cueig.Tolerance(1e-9)} {
		wantError(t, "a matrix", second(cueig.Eigen(a, 16, cueig.Lowest(1), option)), cueig.ErrOption)
		wantError(t, "a batch", second(cueig.EigenBatch(a, 16, cueig.Lowest(1), option)), cueig.ErrOption)
	}
	err := newHamiltonian(t, builtin, [][]float64{a}, 16).Sweep(t.Context(), new(cueig.Batch[float64]), []float64{1}, using, cueig.Lowest(1))
	wantError(t, "a sweep of matrices", err, cueig.ErrOption)
	huge := op.Sum(op.Pauli("XI"), op.Pauli("IX")).Scale(1e308)
	wantError(t, "an overflow", second(cueig.EigenOperator[float64](huge, using, cueig.Lowest(1))), cueig.ErrNotFinite)
	wantError(t, "an order", second(cueig.EigenOperator[float64](spinSum(32, "X"), using, cueig.Lowest(1), cueig.ValuesOnly())), cueig.ErrOutOfMemory)
	if err := second(cueig.EigenOperator[float64](spinSum(30, "X"), cueig.ValuesOnly(), cueig.Indices(5, 6))); err == nil || !strings.Contains(err.Error(), "lowest") {
		t.Errorf("got %v", err)
	}
}

func TestIterativeMemory(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		needed := func(h op.Operator, k int) int64 {
			_, err := cueig.EigenOperator[float64](h, r.iterating(cueig.Lowest(k), cueig.ValuesOnly(), cueig.MemoryLimit(1))...)
			return wantError(t, "a low limit", err, cueig.ErrOutOfMemory).Needed
		}
		for _, k := range []int{1, 10} {
			if vectors := float64(needed(spinSum(30, "X", "ZZ"), k)) / (8 << 30); math.Abs(vectors-(2*float64(k)+5.5)) > 0.001 {
				t.Errorf("%d levels need %v vectors", k, vectors)
			}
		}
		h := heisenbergRing(8)
		least := needed(h, 2)
		_, err := cueig.EigenOperator[float64](h, r.iterating(cueig.Lowest(2), cueig.MemoryLimit(least-1))...)
		wantError(t, "a byte too few", err, cueig.ErrOutOfMemory)
		wantPairsOf(t, "the least", h, iterate[float64](t, r, "the least", h, cueig.Lowest(2), cueig.MemoryLimit(least)), 0, 2)

		// A cluster of 64, which only a wider block can resolve.
		h = op.Sum(op.Kron(op.Pauli("X"), op.Identity(64)), op.Kron(op.Identity(2), op.Number(64)).Scale(1e-13))
		_, err = cueig.EigenOperator[float64](h, r.iterating(cueig.Lowest(2), cueig.MemoryLimit(needed(h, 2)))...)
		wantError(t, "no room for a cluster", err, cueig.ErrNoConvergence)
		wantPairsOf(t, "a cluster", h, iterate[float64](t, r, "a cluster", h, cueig.Lowest(2)), 0, 2)
	})
}

func TestIterativeProgress(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		solver, got, h := newSolver[float64](t, r), new(cueig.Result[float64]), heisenbergRing(sized(8, 14))
		var reports []float64
		note := cueig.Progress(func(done, total int) { reports = append(reports, float64(done)/float64(total)) })
		must(t, solver.EigenOperator(t.Context(), got, h, r.iterating(cueig.Lowest(3), note)...))
		if len(reports) < 6 || !slices.IsSorted(reports) || reports[len(reports)-1] != 1 {
			t.Errorf("got %v", reports)
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		stop := cueig.Progress(func(done, total int) {
			if 3*done > total {
				cancel()
			}
		})
		again := new(cueig.Result[float64])
		if err := solver.EigenOperator(ctx, again, h, r.iterating(cueig.Lowest(3), stop)...); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		must(t, solver.EigenOperator(t.Context(), again, h, r.iterating(cueig.Lowest(3))...))
		if !sameResult(got, again) {
			t.Error("the bits differ")
		}
	})
}

// The field commutes with the ring, so each point's vectors are exact at the next, where the lowest
// levels lie in another sector. The last operator makes only one point complex.
func TestIterativeSweep(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		operators := []op.Operator{heisenbergRing(7), spinSum(7, "Z"), spinSum(7, "Y")}
		h, err := cueig.NewHamiltonianOf[complex128](operators, r.iterating(cueig.Lowest(2))...)
		must(t, err)
		closeLater(t, h)
		c, got := []float64{1, 0, 0, 1, 0.01, 0, 1, 2, 0, 1, -2, 0, 1, 0, 0.3, 0, 0, 0, -1e9, 1, 0}, new(cueig.Batch[complex128])
		must(t, h.Sweep(t.Context(), got, c))
		for m := range got.Len() {
			at := op.Identity(128).Scale(0)
			for k, a := range operators {
				at = op.Sum(at, a.Scale(complex(c[3*m+k], 0)))
			}
			wantPairsOf(t, fmt.Sprint("point ", m), at, got.At(m), 0, 2)
		}
		if got.Info.Algorithm != cueig.Iterative {
			t.Errorf("got %+v", got.Info)
		}
		must(t, h.Sweep(t.Context(), got, nil))
	})
}

// isingGround is the open chain's lowest level at J = h = 1.
func isingGround(sites int) float64 { return 1 - 1/math.Sin(math.Pi/float64(4*sites+2)) }

func TestLargeIsingGroundStates(t *testing.T) {
	large(t, []*route{ongpu}, func(t *testing.T, r *route) {
		for _, sites := range []int{28, 30} {
			chain := isingChain(t, sites, 1)
			solver, got, start := newSolver[float64](t, r), new(cueig.Result[float64]), time.Now()
			must(t, solver.EigenOperator(t.Context(), got, chain.Operator, cueig.Lowest(1)))
			t.Logf("%d spins: %v, with an error of %.1e", sites, time.Since(start), got.Values[0]-isingGround(sites))
			must(t, solver.Close())
			wantNear(t, "the level", complex(got.Values[0], 0), complex(isingGround(sites), 0), 1e-11)
			for i, v := 0, got.Vectors; i < len(v); i += 1_000_003 {
				var image float64
				chain.Columns(i, func(row int, x complex128) { image += real(x) * v[row] })
				wantNear(t, "a row of H v", complex(image, 0), complex(got.Values[0]*v[i], 0), 1e-9)
			}
			if got.Vectors[0] < 0.01 {
				t.Errorf("the state with all spins up has %v", got.Vectors[0])
			}
		}
	})
}
