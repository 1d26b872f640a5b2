//go:build cgo

// Propagators and gradients, against closed forms, finite differences and the textbook method.

package cueig_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/check/pulse"
	"github.com/cueig/cueig/internal/check/testmat"
)

// Pulses depend on the back end alone.
var backEnds = []*route{builtin, cusolver}

var (
	pauliX = []complex128{0, 1, 1, 0}
	pauliY = []complex128{0, 1i, -1i, 0}
	pauliZ = []complex128{1, 0, 0, -1}
)

func newHamiltonian[T cueig.Scalar](t *testing.T, r *route, operators [][]T, n int, opts ...cueig.Option) *cueig.Hamiltonian[T] {
	t.Helper()
	h, err := cueig.NewHamiltonian(operators, n, r.place(opts...)...)
	must(t, err)
	closeLater(t, h)
	return h
}

// An ensemble is pulses that share their operators and dt.
type ensemble []pulse.Pulse

// randomEnsemble has three operators, and slices whose |H| dt is about angle.
func randomEnsemble(n, pulses, length int, angle float64) ensemble {
	e := make(ensemble, pulses)
	for m := range e {
		e[m] = pulse.Random(n, 3, length, uint64(m))
		e[m].Operators, e[m].DT = e[0].Operators, angle/(7*math.Sqrt(float64(n)))
	}
	return e
}

func (e ensemble) String() string {
	return fmt.Sprintf("n = %d, %d pulses of %d slices, dt = %.3g", e[0].N, len(e), e[0].Slices(), e[0].DT)
}

// computeOn returns the results of Propagator and Gradient, each pulse's after the last's.
func computeOn[T cueig.Scalar](t *testing.T, h *cueig.Hamiltonian[T], e ensemble, opts ...cueig.Option) pulse.Result {
	t.Helper()
	var c []float64
	var targets []complex128
	for _, p := range e {
		c, targets = append(c, p.C...), append(targets, p.Target...)
	}
	opts = append(slices.Clip(opts), cueig.Pulses(len(e)))
	poison := []complex128{cmplx.NaN()}
	got := pulse.Result{U: slices.Repeat(poison, len(targets)), Gradient: slices.Repeat(poison, len(c))}
	err := h.Propagator(t.Context(), got.U, c, e[0].DT, opts...)
	if err == nil {
		got.Overlap, err = h.Gradient(t.Context(), got.Gradient, targets, c, e[0].DT, opts...)
	}
	if err != nil {
		t.Fatalf("%v: %v", e, err)
	}
	return got
}

func (e ensemble) compute(t *testing.T, r *route, opts ...cueig.Option) pulse.Result {
	t.Helper()
	return computeOn(t, newHamiltonian(t, r, e[0].Operators, e[0].N), e, opts...)
}

// check compares every pulse's results with the textbook's.
func (e ensemble) check(t *testing.T, got pulse.Result) {
	t.Helper()
	var overlap complex128
	allowed := 0.0
	for m, p := range e {
		want, err := p.Textbook()
		must(t, err)
		own := pulse.Result{
			U: got.U[m*len(want.U):][:len(want.U)], Overlap: want.Overlap,
			Gradient: got.Gradient[m*len(p.C):][:len(p.C)],
		}
		if err := p.Compare(own, want).Check(); err != nil {
			t.Errorf("%v: pulse %d: %v", e, m, err)
		}
		overlap += want.Overlap
		allowed += pulse.Limit * want.Rounding * cmplxs.Norm(p.Target, 2)
	}
	wantNear(t, fmt.Sprint(e, ": the overlap"), got.Overlap, overlap, allowed)
}

func wantNear(t testing.TB, label string, got, want complex128, tolerance float64) {
	t.Helper()
	if !(cmplx.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.16g, want %.16g ± %.2g", label, got, want, tolerance)
	}
}

func TestPulseRabi(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		// H = (D Z + W X)/2, and the target picks out U[1,0].
		const detuning, drive, duration = 0.01, 0.025, 20.0
		for _, length := range []int{1, 7, 100} {
			p := pulse.Pulse{
				N: 2, Operators: [][]complex128{pauliZ, pauliX}, Target: []complex128{0, 1, 0, 0},
				C: slices.Repeat([]float64{detuning / 2, drive / 2}, length), DT: 2 * math.Pi * duration / float64(length),
			}
			got := ensemble{p}.compute(t, r)
			wantNear(t, "U[0,0]", got.U[0], -0.120708026140529-0.368675087759559i, 1e-13)
			wantNear(t, "U[1,0]", got.U[1], -0.921687719398897i, 1e-13)
			var slope complex128
			for j := range length {
				slope += got.Gradient[2*j+1] / 2
			}
			wantNear(t, "d|U[1,0]|²/dW", complex(2*real(cmplx.Conj(got.Overlap)*slope), 0), -2.67846830687551, 1e-11)
		}
	})
}

func TestPulseOrderAndLayout(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		// A half turn about X and then one about Y: (-iY)(-iX) = iZ. The other order gives -iZ.
		rowMajorY := []complex128{0, -1i, 1i, 0}
		lowerY := []complex128{9i, 1i, cmplx.NaN(), 9i}
		for name, h := range map[string]*cueig.Hamiltonian[complex128]{
			"column-major": newHamiltonian(t, r, [][]complex128{pauliX, pauliY}, 2),
			"row-major":    newHamiltonian(t, r, [][]complex128{pauliX, rowMajorY}, 2, cueig.RowMajor()),
			"lower":        newHamiltonian(t, r, [][]complex128{pauliX, lowerY}, 2, cueig.Lower()),
		} {
			u := make([]complex128, 4)
			must(t, h.Propagator(t.Context(), u, []float64{1, 0, 0, 1}, math.Pi/2))
			wantVector(t, name, u, 1e-15, 1i, 0, 0, -1i)
			must(t, h.Propagator(t.Context(), u, []float64{0, 1}, -math.Pi/2))
			wantVector(t, name+", backwards", u, 1e-15, 0, -1, 1, 0)
		}
	})
}

func TestPulseOrders(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		orders := sized([]int{1, 2, 3, 8, 9, 16, 17, 24, 27, 32, 33}, []int{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 23, 24, 25, 27, 31, 32, 33, 64, 81, 130})
		for _, n := range orders {
			for _, angle := range []float64{3, 3000} {
				e := randomEnsemble(n, 1, sized(3, 7), angle)
				e.check(t, e.compute(t, r))
			}
		}
	})
}

func TestPulseLengthsAndEnsembles(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		shapes := [][3]int{{3, 1, 0}, {3, 4, 0}, {3, 1, 1}, {3, 1, 2}, {3, 1, 129}, {3, 5, 11}, {2, 300, 1}, {33, 3, 2}}
		if !testing.Short() {
			shapes = append(shapes, [][3]int{{4, 1, 10007}, {2, 5000, 3}, {9, 70, 65}, {27, 1, 1100}, {34, 2, 300}}...)
		}
		for _, s := range shapes {
			for _, angle := range []float64{1, 1000} {
				e := randomEnsemble(s[0], s[1], s[2], angle)
				e.check(t, e.compute(t, r))
			}
		}
	})
}

func TestPulseAngles(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		for _, n := range []int{5, 33} {
			for _, angle := range []float64{0, 1e-200, 1e-9, 0.1, 0.3, 30, 100, 1e4, 1e9} {
				e := randomEnsemble(n, 1, 2, angle)
				e.check(t, e.compute(t, r))
			}
		}
	})
}

// A slice's phases are only as good as |H| dt allows, but its propagator must stay unitary.
func TestPulseStaysUnitary(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		for _, n := range []int{2, 33} {
			for _, angle := range []float64{1, 50, 200, 1e3, 1e8, 1e17, 1e300} {
				u := randomEnsemble(n, 1, 2, angle).compute(t, r).U
				if departure := pulse.Departure(u, n); !(departure <= 5e-13) {
					t.Errorf("n = %d, |H| dt = %g: |U'U - I| is %.2g", n, angle, departure)
				}
			}
		}
	})
}

// The series is taken at the edge of its reach, where a wrong weight would show, and just past each
// number of squarings.
func TestPulseSeriesIsExactToRounding(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		h := newHamiltonian(t, r, [][]float64{{1}}, 1)
		for edge := 0.125; edge <= 512; edge *= 2 {
			for _, x := range []float64{edge * 0.999, -edge * 1.001} {
				grad := make([]complex128, 1)
				u, err := h.Gradient(t.Context(), grad, []complex128{1}, []float64{x}, 1)
				must(t, err)
				want, tolerance := cmplx.Rect(1, -x), 0x1p-52*(3+2*math.Abs(x))
				wantNear(t, fmt.Sprintf("exp(-i %g)", x), u, want, tolerance)
				wantNear(t, fmt.Sprintf("the derivative at %g", x), grad[0], -1i*want, 3*tolerance)
			}
		}
	})
}

// Slices that go through together must not lose accuracy to a far longer one.
func TestPulseOfUnevenSlices(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		e := randomEnsemble(33, 2, 2, 0.01)
		for k := range 3 {
			e[0].C[k] *= 5000
		}
		e.check(t, e.compute(t, r))
	})
}

func TestPulseInSIUnits(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		for _, unit := range []float64{1.05e-34, 1e-250, 1e250} {
			e := randomEnsemble(3, 1, 4, 2)
			for _, operator := range e[0].Operators {
				cmplxs.ScaleReal(unit, operator)
			}
			e[0].DT /= unit
			e.check(t, e.compute(t, r))
		}
	})
}

func TestPulseTypes(t *testing.T) {
	onRoutes(t, backEnds, inTypes(testPulseType[float32], testPulseType[float64], testPulseType[complex64], testPulseType[complex128]))
}

// Whatever the operators' type, the results have double precision.
func testPulseType[T cueig.Scalar](t *testing.T, r *route) {
	for _, n := range []int{6, 33} {
		for _, angle := range []float64{2, 2000} {
			e := randomEnsemble(n, 1, 2, angle)
			operators := make([][]T, 3)
			for k := range operators {
				operators[k] = testmat.Random[T](n, uint64(k))
				for i, x := range operators[k] {
					e[0].Operators[k][i] = scalar.Widen(x)
				}
			}
			e.check(t, computeOn(t, newHamiltonian(t, r, operators, n), e))
		}
	}
}

func TestPulseWithManyOperators(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		for _, count := range []int{1, 37} {
			e := ensemble{pulse.Random(9, count, 3, 1)}
			e.check(t, e.compute(t, r))
		}
	})
}

func TestGradientByFiniteDifferences(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		for _, n := range []int{4, 33} {
			for _, angle := range []float64{2, 2000} {
				for _, degenerate := range []bool{false, true} {
					p := randomEnsemble(n, 1, 3, angle)[0]
					if degenerate {
						// The slices have two levels, two that are nearly one, and one.
						levels := make([]float64, n)
						for i := range levels {
							levels[i] = float64(i%2) * math.Sqrt(float64(n))
						}
						p.Operators[0] = testmat.Diagonal(levels).Similar(testmat.Complex, 1).Entries
						p.C = []float64{7, 0, 0, 7, 1e-13, 0, 0, 0, 0}
					}
					checkByDifferences(t, r, p)
				}
			}
		}
	})
}

// checkByDifferences takes a fourth-order central difference along a random direction.
func checkByDifferences(t *testing.T, r *route, p pulse.Pulse) {
	t.Helper()
	h := newHamiltonian(t, r, p.Operators, p.N)
	grad := make([]complex128, len(p.C))
	_, err := h.Gradient(t.Context(), grad, p.Target, p.C, p.DT)
	must(t, err)

	random := rand.New(rand.NewPCG(1, 2))
	direction := make([]float64, len(p.C))
	var want complex128
	for i := range direction {
		direction[i] = random.NormFloat64()
		want += grad[i] * complex(direction[i], 0)
	}
	step := 1e-4 / p.DT
	var got complex128
	u := make([]complex128, p.N*p.N)
	for steps, weight := range map[float64]float64{-2: 1, -1: -8, 1: 8, 2: -1} {
		moved := floats.AddScaledTo(make([]float64, len(p.C)), p.C, steps*step, direction)
		must(t, h.Propagator(t.Context(), u, moved, p.DT))
		got += complex(weight/(12*step), 0) * cmplxs.Dot(p.Target, u)
	}
	wantNear(t, fmt.Sprint(ensemble{p}, ": the difference quotient"), got, want, 1e-7*cmplxs.Norm(grad, 2))
}

func TestPulseBitsRepeat(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		for _, e := range []ensemble{
			randomEnsemble(9, 2, sized(9, 3000), 2), randomEnsemble(33, 1, sized(3, 300), 2), randomEnsemble(5, 2, sized(9, 300), 2000),
		} {
			h := newHamiltonian(t, r, e[0].Operators, e[0].N)
			first := computeOn(t, h, e)
			computeOn(t, h, e[:1])
			for _, again := range []pulse.Result{computeOn(t, h, e), e.compute(t, r)} {
				if !sameBits(first.U, again.U) || !sameBits(first.Gradient, again.Gradient) || first.Overlap != again.Overlap {
					t.Errorf("%v: the results differ from call to call", e)
				}
			}
		}
	})
}

func TestPulseUnderMemoryLimit(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		for _, e := range []ensemble{
			randomEnsemble(2, 3, sized(50, 5000), 1), randomEnsemble(33, 2, sized(3, 21), 1), randomEnsemble(4, 2, 9, 1000),
		} {
			p := e[0]
			h := newHamiltonian(t, r, p.Operators, p.N)
			_, err := h.Gradient(t.Context(), make([]complex128, len(p.C)), p.Target, p.C, p.DT, cueig.MemoryLimit(1))
			least := wantError(t, "a limit of 1", err, cueig.ErrOutOfMemory).Needed
			_, err = h.Gradient(t.Context(), make([]complex128, len(p.C)), p.Target, p.C, p.DT, cueig.MemoryLimit(least-1))
			wantError(t, "a byte too few", err, cueig.ErrOutOfMemory)
			for _, limit := range []int64{least, 3 * least, 10 * least} {
				e.check(t, computeOn(t, h, e, cueig.MemoryLimit(limit)))
			}
		}
	})
}

// A constant Hamiltonian in millions of slices has a known answer, and passes through in stages.
func TestPulseOfMillionsOfSlices(t *testing.T) {
	skipIfShort(t)
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		const length = 1_000_003
		whole := randomEnsemble(2, 1, 1, 5)[0]
		want, err := whole.Textbook()
		must(t, err)
		cut := whole
		cut.C, cut.DT = slices.Repeat(whole.C, length), whole.DT/length
		got := ensemble{cut}.compute(t, r)
		wantVector(t, "U", got.U, 1e-12, want.U...)
		sums := make([]complex128, len(whole.C))
		for i, g := range got.Gradient {
			sums[i%len(sums)] += g
		}
		wantVector(t, "the gradient's sums", sums, 1e-11*cmplxs.Norm(want.Gradient, 2), want.Gradient...)
	})
}
