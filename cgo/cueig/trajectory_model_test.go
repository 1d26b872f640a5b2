//go:build cgo

// The models of the tests on trajectories, and a reference that shares nothing with the library:
// Taylor's series in short steps, on complex matrices, with the derivative carried along.

package cueig_test

import (
	"context"
	"io"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

// An evolver is a Hamiltonian or a Lindbladian.
type evolver interface {
	io.Closer
	Evolve(context.Context, *cueig.Trajectory, []complex128, []float64, float64, ...cueig.Option) error
	StateGradient(ctx context.Context, grad, targets, states []complex128, c []float64, dt float64, opts ...cueig.Option) ([]complex128, error)
}

// A system is closed unless it is open, with jumps or without.
type system struct {
	operators, jumps, observables []op.Operator
	open                          bool
}

func (s system) order() int { return s.operators[0].Order() }

// columns is the number of columns in a state.
func (s system) columns() int {
	if s.open {
		return s.order()
	}
	return 1
}

func (s system) size() int { return s.order() * s.columns() }

func (s system) on(t testing.TB, r *route) (e evolver) {
	t.Helper()
	var err error
	if s.open {
		e, err = cueig.NewLindbladian(s.operators, s.jumps, r.place()...)
	} else {
		e, err = cueig.NewHamiltonianOf[complex128](s.operators, r.place()...)
	}
	must(t, err)
	closeLater(t, e)
	return e
}

// basisState returns a vector, or its projector.
func (s system) basisState(index int) []complex128 {
	x := make([]complex128, s.size())
	if s.open {
		index *= s.order() + 1
	}
	x[index] = 1
	return x
}

// transmonChain is three-level transmons in a rotating frame, each with a drive, in radians per ns.
// Its observables are their populations.
func transmonChain(sites int, open bool) system {
	dims := slices.Repeat([]int{3}, sites)
	s := system{operators: make([]op.Operator, 1), open: open}
	var drift []op.Operator
	for i := range sites {
		a, n := op.Embed(op.Destroy(3), i, dims), op.Embed(op.Number(3), i, dims)
		w := 0.05 * float64(i%3)
		drift = append(drift, op.Embed(op.Diagonal([]float64{0, w, 2*w - 0.3}), i, dims))
		if i > 0 {
			hop := op.Embed(op.Kron(op.Create(3), op.Destroy(3)), i-1, dims).Scale(0.005)
			drift = append(drift, hop, hop.Adjoint())
		}
		s.operators = append(s.operators, op.Sum(a, a.Adjoint()).Scale(2*math.Pi))
		s.observables = append(s.observables, n)
		if open {
			s.jumps = append(s.jumps, a.Scale(cmplx.Sqrt(1.0/2000)), n.Scale(cmplx.Sqrt(1.0/1000)))
		}
	}
	s.operators[0] = op.Sum(drift...).Scale(2 * math.Pi)
	return s
}

const chainSlices, chainDT = 1000, 0.1

// chainPulse returns the first slices of the chain's pulse, at so many times its strength.
func chainPulse(sites, length int, strength float64) []float64 {
	var c []float64
	for s := range length {
		c = append(c, 1)
		for i := range sites {
			c = append(c, strength*0.02*math.Sin(float64(i+1)*(float64(s)+0.5)*math.Pi/chainSlices))
		}
	}
	return c
}

// The last population of the first site, and for the open chain the last purity, by sites.
var (
	closedChainValues = map[int]float64{3: 0.991708825475, 5: 0.991899210745, 7: 0.991905889624, 9: 0.991905945861}
	openChainValues   = map[int][2]float64{2: {0.961887945260, 0.924450092249}, 3: {0.961586979570, 0.919837108940}, 4: {0.961743958933, 0.864124985076}}
)

// wantChainEnd checks the first pulse of a trajectory that has the chain's populations.
func wantChainEnd(t testing.TB, got *cueig.Trajectory, sites int, open bool) {
	t.Helper()
	want := closedChainValues[sites]
	if open {
		want = openChainValues[sites][0]
		wantNear(t, "the purity", cmplxs.Dot(got.Final, got.Final), complex(openChainValues[sites][1], 0), 1e-11)
	}
	wantNear(t, "the last population", got.Observed[(got.Samples-1)*sites], complex(want, 0), 1e-11)
}

// A dice draws the parts of a test.
type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 17))} }

// numbers returns so many arrays of length 1.
func (d dice) numbers(size, count int) []complex128 {
	x := make([]complex128, size*count)
	for i := range x {
		x[i] = complex(d.NormFloat64(), d.NormFloat64())
	}
	for one := range slices.Chunk(x, size) {
		cmplxs.ScaleReal(1/cmplxs.Norm(one, 2), one)
	}
	return x
}

func (d dice) reals(count int) []float64 {
	c := make([]float64, count)
	for i := range c {
		c[i] = 2*d.Float64() - 1
	}
	return c
}

// operator has a norm near 1, and `width` entries in a row, or all of them if that is n.
func (d dice) operator(n, width int) op.Operator {
	values := d.numbers(width, n)
	if width == n {
		return op.Dense(values, n).Scale(0.5)
	}
	rows, cols := make([]int, n*width), make([]int, n*width)
	for i := range rows {
		rows[i], cols[i] = i/width, d.IntN(n)
	}
	return op.Sparse(n, rows, cols, values).Scale(0.5)
}

// system has three operators, one of them far from centred, and two observables. Nothing is real.
func (d dice) system(n, width, jumps int) system {
	s := system{open: jumps > 0, observables: []op.Operator{d.operator(n, width), op.Number(n).Scale(1 / complex(float64(n), 0))}}
	for range 3 {
		a := d.operator(n, width).Scale(0.5)
		s.operators = append(s.operators, op.Sum(a, a.Adjoint()))
	}
	s.operators[1] = op.Sum(s.operators[1], op.Identity(n).Scale(2))
	for range jumps {
		s.jumps = append(s.jumps, d.operator(n, width).Scale(0.4))
	}
	return s
}

// A listed matrix has only its nonzero entries.
type listed []struct {
	row, col int
	value    complex128
}

func list(t testing.TB, a op.Operator) (l listed) {
	matrix, err := op.Matrix[complex128](a)
	must(t, err)
	for i, x := range matrix {
		if x != 0 {
			l = append(l, listed{{i % a.Order(), i / a.Order(), x}}...)
		}
	}
	return l
}

// addLeft makes y += z A x, for x of n rows.
func (l listed) addLeft(y []complex128, z complex128, x []complex128, n int) {
	for _, e := range l {
		for at := 0; at < len(x); at += n {
			y[at+e.row] += z * e.value * x[at+e.col]
		}
	}
}

// addRight makes y += z x A.
func (l listed) addRight(y []complex128, z complex128, x []complex128, n int) {
	for _, e := range l {
		cmplxs.AddScaled(y[e.col*n:][:n], z*e.value, x[e.row*n:][:n])
	}
}

// A reference holds a system's matrices.
type reference struct {
	system
	h, b  []listed
	decay [][3]listed // L, L' and L'L
}

func (s system) reference(t testing.TB) reference {
	r := reference{system: s}
	for _, a := range s.operators {
		r.h = append(r.h, list(t, a))
	}
	for _, a := range s.observables {
		r.b = append(r.b, list(t, a))
	}
	for _, a := range s.jumps {
		r.decay = append(r.decay, [3]listed{list(t, a), list(t, a.Adjoint()), list(t, a.Adjoint().Mul(a))})
	}
	return r
}

// addRate adds to y the rate of change of x, times step.
func (r reference) addRate(y, x []complex128, row []float64, damped bool, step float64) {
	n := r.order()
	for k, h := range r.h {
		h.addLeft(y, complex(0, -row[k]*step), x, n)
		if r.open {
			h.addRight(y, complex(0, row[k]*step), x, n)
		}
	}
	for j := 0; damped && j < len(r.decay); j++ {
		l, lx, z := r.decay[j], make([]complex128, len(x)), complex(step, 0)
		l[0].addLeft(lx, 1, x, n)
		l[1].addRight(y, z, lx, n)
		l[2].addLeft(y, -z/2, x, n)
		l[2].addRight(y, -z/2, x, n)
	}
}

// evolve returns the state after each slice, the start first, and the last one's derivative along dc.
// The generator's norm must be under 10.
func (r reference) evolve(x []complex128, c, dc []float64, dt float64) (states [][]complex128, dx []complex128) {
	width, steps := len(r.h), math.Ceil(math.Abs(5*dt))
	states, dx = append(states, x), make([]complex128, len(x))
	for at := 0; at < len(c); at += width {
		for range int(steps) {
			term, slope := x, dx
			x, dx = slices.Clone(x), slices.Clone(dx)
			for k := 1.0; cmplxs.Norm(term, 2)+cmplxs.Norm(slope, 2) > 1e-20; k++ {
				next, nextSlope := make([]complex128, len(x)), make([]complex128, len(x))
				r.addRate(next, term, c[at:], true, dt/steps/k)
				r.addRate(nextSlope, slope, c[at:], true, dt/steps/k)
				r.addRate(nextSlope, term, dc[at:], false, dt/steps/k)
				term, slope = next, nextSlope
				cmplxs.Add(x, term)
				cmplxs.Add(dx, slope)
			}
		}
		states = append(states, x)
	}
	return states, dx
}

func (r reference) observe(x []complex128) (values []complex128) {
	for _, b := range r.b {
		y := make([]complex128, len(x))
		b.addLeft(y, 1, x, r.order())
		if r.open {
			values = append(values, traceOf(y, r.order()))
		} else {
			values = append(values, cmplxs.Dot(x, y))
		}
	}
	return values
}

func traceOf(a []complex128, n int) (sum complex128) {
	for i := range n {
		sum += a[i*(n+1)]
	}
	return sum
}

// along returns the derivative along dc.
func along(grad []complex128, dc []float64) (sum complex128) {
	for i, g := range grad {
		sum += g * complex(dc[i], 0)
	}
	return sum
}
