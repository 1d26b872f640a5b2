//go:build cgo

package cueig_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/check/pulse"
)

var trajectoryPlaces = []*route{builtin, ongpu}

// What Info.Reason says of each way to take a step.
const byTable, byProducts, byPropagators = "sparse table", "products with the operators", "propagators"

func wantStepper(t *testing.T, got *cueig.Trajectory, how string) {
	t.Helper()
	if !strings.Contains(got.Info.Reason, how) {
		t.Errorf("the reason is %q, which lacks %q", got.Info.Reason, how)
	}
}

// A trial is the arguments of both calls, with the reference's results.
type trial struct {
	system
	states, targets []complex128
	c, dc           []float64
	dt              float64
	pulses, every   int

	want             cueig.Trajectory
	overlaps, slopes []complex128 // by pulse; the slopes are along dc
}

func newTrial(t *testing.T, s system, pulses, length, states int, dt float64) *trial {
	d, size, rows := newDice(length), s.size(), length*len(s.operators)
	x := &trial{
		system: s, states: d.numbers(size, states), targets: d.numbers(size, states*pulses),
		c: d.reals(pulses * rows), dc: d.reals(pulses * rows), dt: dt, pulses: pulses, every: 1 + length/3,
		overlaps: make([]complex128, pulses), slopes: make([]complex128, pulses),
	}
	r := s.reference(t)
	for i := range pulses * states {
		p, target := i/states, x.targets[i*size:][:size]
		path, dx := r.evolve(x.states[i%states*size:][:size], x.c[p*rows:][:rows], x.dc[p*rows:][:rows], dt)
		for slice, state := range path {
			if slice%x.every == 0 || slice == length {
				x.want.States = append(x.want.States, state...)
				x.want.Observed = append(x.want.Observed, r.observe(state)...)
			}
		}
		x.want.Final = append(x.want.Final, path[length]...)
		x.overlaps[p] += cmplxs.Dot(target, path[length])
		x.slopes[p] += cmplxs.Dot(target, dx)
	}
	return x
}

// tolerance allows a few ulp for each slice and each radian.
func (x *trial) tolerance() float64 {
	return 20 * 0x1p-52 * float64(1+len(x.c)/x.pulses/len(x.operators)) * (1 + math.Abs(x.dt))
}

func (x *trial) evolve(t *testing.T, e evolver, opts ...cueig.Option) (*cueig.Trajectory, error) {
	t.Helper()
	got := new(cueig.Trajectory)
	opts = append(opts, cueig.Pulses(x.pulses), cueig.Every(x.every), cueig.KeepStates(), cueig.Observe(x.observables...))
	if err := e.Evolve(t.Context(), got, x.states, x.c, x.dt, opts...); err != nil {
		return nil, err
	}
	if got.Samples*len(got.Final) != len(x.want.States) {
		t.Errorf("there are %d samples", got.Samples)
	}
	wantArray(t, "the final states", got.Final, x.want.Final, x.tolerance())
	wantArray(t, "the kept states", got.States, x.want.States, x.tolerance())
	wantArray(t, "the observables", got.Observed, x.want.Observed, x.tolerance())
	return got, nil
}

func (x *trial) differentiate(t *testing.T, e evolver, opts ...cueig.Option) ([]complex128, error) {
	t.Helper()
	grad := slices.Repeat([]complex128{7}, len(x.c))
	overlaps, err := e.StateGradient(t.Context(), grad, x.targets, x.states, x.c, x.dt, append(opts, cueig.Pulses(x.pulses))...)
	if err != nil {
		return nil, err
	}
	wantArray(t, "the overlaps", overlaps, x.overlaps, x.tolerance())
	rows := len(x.c) / x.pulses
	for p, want := range x.slopes {
		wantNear(t, "the slope", along(grad[p*rows:][:rows], x.dc[p*rows:]), want, x.tolerance()*math.Abs(x.dt)*math.Sqrt(float64(rows)))
	}
	return grad, nil
}

func (x *trial) check(t *testing.T, e evolver, opts ...cueig.Option) *cueig.Trajectory {
	t.Helper()
	got, err := x.evolve(t, e, opts...)
	must(t, err)
	_, err = x.differentiate(t, e, opts...)
	must(t, err)
	return got
}

func TestTrajectoryOfTheChain(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		for _, sites := range sized([]int{3, -2}, []int{3, 5, 7, 9, -2, -3, -4}) { // the negative ones are open
			open := sites < 0
			sites = max(sites, -sites)
			if sites == 9 && !r.gpu && !exhaustive {
				continue
			}
			s := transmonChain(sites, open)
			var got cueig.Trajectory
			must(t, s.on(t, r).Evolve(t.Context(), &got, s.basisState(0), chainPulse(sites, chainSlices, 1), chainDT, cueig.Observe(s.observables...)))
			wantChainEnd(t, &got, sites, open)
			if got.Samples != chainSlices+1 || got.Observed[0] != 0 || len(got.States) != 0 || (got.Info.Backend == cueig.GPU) != r.gpu {
				t.Errorf("%d samples, from %v, with %d elements of states: %+v", got.Samples, got.Observed[0], len(got.States), got.Info)
			}
		}
	})
}

// These reach each kernel: on a GPU, the last three take a grid.
func TestTrajectoryByEachKernel(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		for _, s := range []system{
			transmonChain(3, false), transmonChain(4, false), transmonChain(5, false), transmonChain(2, true), transmonChain(3, true),
			{operators: []op.Operator{spinSum(9, "X")}}, newDice(1).system(600, 1, 0), transmonChain(6, false), transmonChain(4, true),
		} {
			t.Run(fmt.Sprintf("n=%d/open=%v", s.order(), s.open), func(t *testing.T) {
				wantStepper(t, newTrial(t, s, 1, 2, 1, 0.01).check(t, s.on(t, r)), byTable)
			})
		}
	})
}

func TestTrajectoryShapes(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		for i, c := range []struct {
			n, width, jumps, pulses, length, states int
			dt                                      float64
			how                                     string
		}{
			{1, 1, 0, 1, 3, 1, 1, ""}, {1, 1, 1, 1, 3, 1, 1, ""}, {5, 2, 0, 2, 0, 2, 1, ""}, {3, 2, 1, 2, 0, 2, 1, ""},
			{6, 2, 0, 1, 4, 1, 0, ""}, {4, 2, 1, 1, 4, 1, 0, ""}, {7, 2, 0, 1, 4, 1, 1e-9, ""}, {4, 2, 2, 1, 4, 1, -0.2, ""},
			{40, 2, 0, 3, 7, 2, 0.3, byTable}, {40, 1, 0, 1, 2, 1, -9, byTable}, {12, 12, 0, 2, 5, 1, 0.2, byTable},
			{7, 1, 2, 2, 4, 2, 0.3, byTable}, {9, 1, 1, 1, 2, 1, 4, byTable}, {4, 4, 2, 1, 5, 1, 0.1, ""},
			{2, 2, 0, 2, 5, 2, 300, byPropagators}, {3, 3, 2, 2, 4, 2, 100, byPropagators},
			{30, 30, 1, 1, 1, 1, 0.01, byProducts},
		} {
			t.Run(fmt.Sprint(c), func(t *testing.T) {
				s := newDice(i).system(c.n, c.width, c.jumps)
				wantStepper(t, newTrial(t, s, c.pulses, c.length, c.states, c.dt).check(t, s.on(t, r)), c.how)
			})
		}
	})
}

// From the least limit upwards, a call passes through the steppers, and through windows and groups of
// many sizes.
func TestTrajectoryUnderMemoryLimit(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		for i, c := range []struct {
			n, width, jumps, pulses, length int
			dt                              float64
		}{{70, 1, 0, 3, 9, 0.5}, {20, 20, 0, 2, 3, 0.1}, {60, 1, 0, 1, 2, 12}, {17, 1, 1, 1, 5, 0.1}, {6, 6, 2, 2, 3, 0.1}, {3, 3, 1, 1, 7, 8}} {
			s := newDice(i).system(c.n, c.width, c.jumps)
			x, e := newTrial(t, s, c.pulses, c.length, 1, c.dt), s.on(t, r)
			_, err := x.evolve(t, e, cueig.MemoryLimit(1))
			forEvolve := wantError(t, "Evolve in one byte", err, cueig.ErrOutOfMemory).Needed
			_, err = x.differentiate(t, e, cueig.MemoryLimit(1))
			forGradient := wantError(t, "StateGradient in one byte", err, cueig.ErrOutOfMemory).Needed
			for _, times := range []int64{1, 4, 16} {
				got, err := x.evolve(t, e, cueig.MemoryLimit(times*forEvolve))
				must(t, err)
				if times == 1 && c.n > 10 {
					wantStepper(t, got, byProducts)
				}
				_, err = x.differentiate(t, e, cueig.MemoryLimit(times*forGradient))
				must(t, err)
			}
		}
	})
}

// The least limit shows how memory grows with the length of a pulse.
func TestStateGradientMemory(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		for open, most := range map[bool]float64{false: 1, true: 10} {
			s := transmonChain(3, open)
			needed := func(length int) float64 {
				c := slices.Repeat([]float64{1, 0.02, 0.02, 0.02}, length)
				_, err := s.on(t, r).StateGradient(t.Context(), make([]complex128, len(c)), s.basisState(1), s.basisState(0), c, chainDT, cueig.MemoryLimit(1))
				return float64(wantError(t, "one byte", err, cueig.ErrOutOfMemory).Needed)
			}
			if growth := needed(100000) / needed(1000); !(growth <= most) {
				t.Errorf("open %v: 100 times the slices take %.1f times the memory", open, growth)
			}
		}
	})
}

// With every basis state, the sum of the overlaps is that of the propagator.
func TestStateGradientIsGradient(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		for _, dt := range []float64{0.02, 1, 1e4, 1e9} {
			const n, pulses = 5, 2
			p := pulse.Random(n, 3, 2*pulses, 1)
			h, tolerance := newHamiltonian(t, r, p.Operators, n), 1e-13*(1+10*dt)
			u, want, got := make([]complex128, pulses*n*n), make([]complex128, len(p.C)), make([]complex128, len(p.C))
			must(t, h.Propagator(t.Context(), u, p.C, dt, cueig.Pulses(pulses)))
			_, err := h.Gradient(t.Context(), want, slices.Repeat(p.Target, pulses), p.C, dt, cueig.Pulses(pulses))
			must(t, err)
			overlaps, err := h.StateGradient(t.Context(), got, p.Target, pulse.Identity(n), p.C, dt, cueig.Pulses(pulses))
			must(t, err)
			wantArray(t, "the gradient", got, want, 10*tolerance*dt)
			wantArray(t, "the overlaps", overlaps, []complex128{cmplxs.Dot(p.Target, u[:n*n]), cmplxs.Dot(p.Target, u[n*n:])}, tolerance)

			var path cueig.Trajectory
			must(t, h.Evolve(t.Context(), &path, pulse.Identity(n), p.C, dt, cueig.Pulses(pulses)))
			wantArray(t, "the propagators", path.Final, u, tolerance)
			wantNear(t, "the departure from unitarity", complex(pulse.Departure(path.Final[:n*n], n), 0), 0, 1e-13)
		}
	})
}

// Damping by e^-60 in all would ruin a gradient that ran the state backwards.
func TestStateGradientByFiniteDifferences(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		for _, open := range []bool{false, true} {
			s := transmonChain(2, open)
			for j := range s.jumps {
				s.jumps[j] = s.jumps[j].Scale(45)
			}
			e, c, target := s.on(t, r), chainPulse(2, 60, 50)[sized(150, 0):], s.basisState(3)
			overlap := func(grad []complex128) complex128 {
				f, err := e.StateGradient(t.Context(), grad, target, s.basisState(0), c, 1, cueig.MemoryLimit(1<<20))
				must(t, err)
				return f[0]
			}
			grad, spare := make([]complex128, len(c)), make([]complex128, len(c))
			overlap(grad)
			for _, i := range sized([]int{28}, []int{1, 90, 170, 177, 178}) {
				const step = 1e-6
				c[i] += step
				above := overlap(spare)
				c[i] -= 2 * step
				below := overlap(spare)
				c[i] += step
				wantNear(t, fmt.Sprint("slope ", i), grad[i], (above-below)/(2*step), 1e-8)
			}
		}
	})
}

// A driven qubit relaxes to p = drive²/(rate² + 2 drive²), however stiff the slices are.
func TestLindbladianOfStiffDecay(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		for _, rate := range []float64{100, 1e5, 1e9} {
			s := system{operators: []op.Operator{op.Pauli("X").Scale(0.5)}, jumps: []op.Operator{op.Destroy(2).Scale(complex(math.Sqrt(rate), 0))}, open: true}
			e, drive := s.on(t, r), rate/3
			c, grad := []float64{drive, drive, drive}, make([]complex128, 3)
			var got cueig.Trajectory
			must(t, e.Evolve(t.Context(), &got, s.basisState(1), c, 1))
			tolerance := 1e-14 * rate
			wantNear(t, "the population", got.Final[3], 1.0/11, tolerance)
			wantNear(t, "the trace", traceOf(got.Final, 2), 1, 1e-14)
			_, err := e.StateGradient(t.Context(), grad, s.basisState(1), s.basisState(1), c, 1)
			must(t, err)
			cmplxs.ScaleReal(rate, grad)
			wantArray(t, "the gradient", grad, []complex128{0, 0, 54.0 / 121}, tolerance)
		}
	})
}

func TestLindbladianKeepsDensityMatrices(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		const n = 5
		s, length := newDice(3).system(n, 2, 3), sized(100, 3000)
		var got cueig.Trajectory
		must(t, s.on(t, r).Evolve(t.Context(), &got, s.basisState(2), newDice(4).reals(3*length), 0.7, cueig.KeepStates(), cueig.Every(50)))
		for rho := range slices.Chunk(got.States, n*n) {
			wantNear(t, "the trace", traceOf(rho, n), 1, 0x1p-52*float64(length))
			for i, x := range rho {
				if x != cmplx.Conj(rho[i/n+i%n*n]) {
					t.Fatalf("element %d is %v, and its mirror image %v", i, x, rho[i/n+i%n*n])
				}
			}
		}
	})
}

// Free spins turn one by one, so a million states have a closed form.
func TestTrajectoryOfManySpins(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		spins := sized(11, 13)
		if r.gpu && !testing.Short() {
			spins = 20
		}
		s := system{operators: []op.Operator{spinSum(spins, "X")}}
		const angle = 0.01
		e, opts := s.on(t, r), []cueig.Option{cueig.MemoryLimit(int64(900 << spins))}
		var got cueig.Trajectory
		must(t, e.Evolve(t.Context(), &got, s.basisState(0), []float64{angle}, 1, cueig.MemoryLimit(int64(200<<spins)), cueig.Observe(spinWord(spins, "Z", 0))))
		wantStepper(t, &got, byProducts)
		wantArray(t, "<Z>", got.Observed, []complex128{1, complex(math.Cos(2*angle), 0)}, 1e-14)
		grad := make([]complex128, 1)
		f, err := e.StateGradient(t.Context(), grad, s.basisState(0), s.basisState(0), []float64{angle}, 1, opts...)
		must(t, err)
		stay := math.Pow(math.Cos(angle), float64(spins))
		wantArray(t, "the overlap and its slope", append(f, grad...), []complex128{complex(stay, 0), complex(-float64(spins)*math.Tan(angle)*stay, 0)}, 1e-13)
	})
}

// Tuned products agree with the plain ones, which a tight limit selects. The operators are real,
// complex, real as a sum of complex terms, and zero, at any scale.
func TestTrajectoryByTunedProducts(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		const spins = 12
		chain := transmonChain(7, false).operators
		for scale, operators := range map[float64][]op.Operator{
			1e60:  {spinSum(spins, "X", "ZZ"), spinSum(spins, "Y"), spinSum(spins, "YY"), op.Identity(1 << spins).Scale(0)},
			1e-60: {chain[0], op.Sum(chain[1:]...), op.Embed(op.Sum(op.Create(3).Scale(1i), op.Destroy(3).Scale(-1i)), 0, []int{3, 729})},
		} {
			s, d := system{}, newDice(8)
			for _, a := range operators {
				s.operators = append(s.operators, a.Scale(complex(scale, 0)))
			}
			e, x, c, dt := s.on(t, r), d.numbers(s.size(), 1), d.reals(len(operators)), 1e-4/scale
			var paths [2]cueig.Trajectory
			var grads [2][]complex128
			for i, states := range []int64{0, int64(6 * len(operators))} {
				limit := func(err error) cueig.Option {
					return cueig.MemoryLimit(wantError(t, "one byte", err, cueig.ErrOutOfMemory).Needed + states*16*int64(len(x)))
				}
				must(t, e.Evolve(t.Context(), &paths[i], x, c, dt, limit(e.Evolve(t.Context(), &paths[i], x, c, dt, cueig.MemoryLimit(1)))))
				grads[i] = make([]complex128, len(c))
				_, err := e.StateGradient(t.Context(), grads[i], x, x, c, dt, cueig.MemoryLimit(1))
				_, err = e.StateGradient(t.Context(), grads[i], x, x, c, dt, limit(err))
				must(t, err)
			}
			wantStepper(t, &paths[0], "by "+byProducts)
			wantStepper(t, &paths[1], "tuned")
			wantArray(t, "the state", paths[1].Final, paths[0].Final, 1e-16)
			wantArray(t, "the gradient", grads[1], grads[0], 1e-17)
		}
	})
}

func TestTrajectoryBitsRepeat(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		for jumps := range 2 {
			s := newDice(5).system(8, 2, jumps)
			x, e := newTrial(t, s, 2, 5, 1, 0.3), s.on(t, r)
			first, again := x.check(t, e), x.check(t, s.on(t, r))
			slopes, err := x.differentiate(t, e)
			must(t, err)
			slopesAgain, err := x.differentiate(t, e)
			must(t, err)
			if !sameBits(first.Observed, again.Observed) || !sameBits(first.Final, again.Final) || !sameBits(slopes, slopesAgain) {
				t.Errorf("with %d jumps, the same call gave other bits", jumps)
			}
		}
	})
}

func TestTrajectoryReusesStorage(t *testing.T) {
	t.Parallel()
	s, c := transmonChain(2, false), chainPulse(2, 20, 100)
	h, err := cueig.NewHamiltonianOf[float32](s.operators, cueig.Observe(s.observables...), cueig.Every(math.MaxInt))
	must(t, err)
	closeLater(t, h)
	var whole, halves cueig.Trajectory
	must(t, h.Evolve(t.Context(), &whole, s.basisState(0), c, chainDT))
	must(t, h.Evolve(t.Context(), &halves, s.basisState(0), c[:30], chainDT))
	middle, observed := halves.Final, &halves.Observed[0]
	before := slices.Clone(middle)
	must(t, h.Evolve(t.Context(), &halves, middle, c[30:], chainDT))
	wantArray(t, "two halves", halves.Final, whole.Final, 1e-15)
	if !sameBits(middle, before) || &halves.Observed[0] != observed || halves.Samples != 2 || len(halves.Observed) != 4 {
		t.Errorf("the input was written to, or the storage or the defaults were not kept: %+v", halves)
	}
}

func TestTrajectoryRefusals(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		for jumps := range 2 {
			const n = 4
			s := newDice(6).system(n, 2, jumps)
			x, e, col := newTrial(t, s, 2, 3, 2, 0.1), s.on(t, r), []int{-1, 0}[jumps]
			refuse := func(label string, kind error, member, row, col int, spoil func(*trial), opts ...cueig.Option) {
				t.Helper()
				bad, dst := *x, x.check(t, e)
				bad.states, bad.c = slices.Clone(x.states), slices.Clone(x.c)
				spoil(&bad)
				opts = append(opts, cueig.Pulses(2))
				wantErrorAt(t, label, e.Evolve(t.Context(), dst, bad.states, bad.c, bad.dt, append(opts, cueig.Observe(bad.observables...))...), kind, member, row, col)
				if len(dst.Final)+len(dst.Observed)+len(dst.States)+dst.Samples != 0 {
					t.Errorf("%s: dst is not empty", label)
				}
				if len(bad.observables) != len(x.observables) {
					return
				}
				grad := slices.Repeat([]complex128{7}, len(bad.c))
				_, err := e.StateGradient(t.Context(), grad, x.targets, bad.states, bad.c, bad.dt, opts...)
				wantErrorAt(t, label, err, kind, member, row, col)
				wantArray(t, label, grad, make([]complex128, len(grad)), 0)
			}
			refuse("a short state", cueig.ErrShape, -1, -1, -1, func(x *trial) { x.states = x.states[1:] })
			refuse("no states", cueig.ErrShape, -1, -1, -1, func(x *trial) { x.states = nil })
			refuse("a short pulse", cueig.ErrShape, -1, -1, -1, func(x *trial) { x.c = x.c[3:] })
			refuse("NaN in a state", cueig.ErrNotFinite, 1, 2, col, func(x *trial) { x.states[s.size()+2] = cmplx.NaN() })
			refuse("Inf in c", cueig.ErrNotFinite, 1, 2, 1, func(x *trial) { x.c[16] = math.Inf(1) })
			refuse("NaN in c, for no time", cueig.ErrNotFinite, 0, 1, 0, func(x *trial) { x.c[3], x.dt = math.NaN(), 0 })
			refuse("a NaN dt", cueig.ErrNotFinite, -1, -1, -1, func(x *trial) { x.dt = math.NaN() })
			refuse("H dt overflows", cueig.ErrNotFinite, 0, 1, -1, func(x *trial) { x.c[3], x.dt = 1e300, 1e100 })
			refuse("absurd steps", cueig.ErrOption, -1, 2, -1, func(x *trial) { x.c[15] = 1e20 })
			refuse("an observable's order", cueig.ErrShape, 0, -1, -1, func(x *trial) { x.observables = []op.Operator{op.Number(n + 1)} })
			refuse("NaN in an observable", cueig.ErrNotFinite, 0, 1, 1, func(x *trial) { x.observables = []op.Operator{op.Diagonal([]float64{0, math.NaN(), 0, 0})} })
			refuse("no slices between samples", cueig.ErrOption, -1, -1, -1, func(*trial) {}, cueig.Every(0))
			refuse("a selection", cueig.ErrOption, -1, -1, -1, func(*trial) {}, cueig.Lowest(1))

			_, err := x.differentiate(t, e, cueig.KeepStates())
			wantError(t, "a gradient that keeps states", err, cueig.ErrOption)
			x.targets[3*s.size()+1] = cmplx.Inf()
			_, err = x.differentiate(t, e)
			wantErrorAt(t, "Inf in a target", err, cueig.ErrNotFinite, 3, 1, col)
			x.targets = x.targets[s.size():]
			_, err = x.differentiate(t, e)
			wantError(t, "three targets for two states", err, cueig.ErrShape)
			wantError(t, "no dst", e.Evolve(t.Context(), nil, x.states, x.c, 1), cueig.ErrShape)
			must(t, e.Close())
			_, err = x.evolve(t, e)
			wantError(t, "after Close", err, cueig.ErrClosed)
		}
	})
}

func TestLindbladianRefusesOperators(t *testing.T) {
	t.Parallel()
	x, a := op.Pauli("X"), op.Destroy(2)
	for _, c := range []struct {
		operators, jumps []op.Operator
		kind             error
		says             string
	}{
		{nil, []op.Operator{a}, cueig.ErrShape, "0 operators"},
		{[]op.Operator{x, a}, nil, cueig.ErrNotHermitian, "(operator 1)"},
		{[]op.Operator{x}, []op.Operator{a, op.Destroy(3)}, cueig.ErrShape, "(jump 1)"},
		{[]op.Operator{x}, []op.Operator{op.Diagonal([]float64{0, math.NaN()})}, cueig.ErrNotFinite, "(jump 0)"},
		{[]op.Operator{x}, []op.Operator{a.Scale(1e200)}, cueig.ErrNotFinite, "(jump 0)"},
		{[]op.Operator{spinSum(30, "X")}, nil, cueig.ErrOutOfMemory, "density matrix"},
	} {
		if _, err := cueig.NewLindbladian(c.operators, c.jumps); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("got %v, want %v with %q", err, c.kind, c.says)
		}
	}
	var never *cueig.Lindbladian
	wantError(t, "a nil Lindbladian", never.Evolve(t.Context(), new(cueig.Trajectory), nil, nil, 1), cueig.ErrClosed)
	must(t, never.Close())

	// Run backwards, decay grows without bound.
	s := system{operators: []op.Operator{x}, jumps: []op.Operator{a}, open: true}
	err := s.on(t, builtin).Evolve(t.Context(), new(cueig.Trajectory), s.basisState(1), []float64{0}, -1e4)
	wantErrorAt(t, "a state that overflows", err, cueig.ErrNotFinite, 0, -1, -1)
}

// A first call measures the operators and makes a table. Cancelled at any point of that, it leaves
// nothing half made.
func TestTrajectoryCancelledWhilePreparing(t *testing.T) {
	t.Parallel()
	s, c := transmonChain(8, false), chainPulse(8, 1, 1000)
	var want, got cueig.Trajectory
	must(t, s.on(t, builtin).Evolve(t.Context(), &want, s.basisState(1), c, chainDT))
	e := s.on(t, builtin)
	for patience := 1; ; patience *= 2 {
		err := e.Evolve(&impatient{t.Context(), patience}, &got, s.basisState(1), c, chainDT)
		if err == nil {
			if patience < 8 || !sameBits(got.Final, want.Final) {
				t.Errorf("it ended within %d looks at the context, or with other bits", patience)
			}
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
}

// An impatient context is cancelled once it has been asked so many times.
type impatient struct {
	context.Context
	patience int
}

func (c *impatient) Err() error {
	if c.patience--; c.patience < 0 {
		return context.Canceled
	}
	return nil
}

func TestTrajectoryProgressAndCancellation(t *testing.T) {
	onRoutes(t, trajectoryPlaces, func(t *testing.T, r *route) {
		s := newDice(7).system(40, 2, 0)
		x, e := newTrial(t, s, 1, 80, 1, 0.03), s.on(t, r)
		for _, call := range []func(context.Context, ...cueig.Option) error{
			func(ctx context.Context, opts ...cueig.Option) error {
				return e.Evolve(ctx, new(cueig.Trajectory), x.states, x.c, x.dt, append(opts, cueig.KeepStates(), cueig.MemoryLimit(1<<15))...)
			},
			func(ctx context.Context, opts ...cueig.Option) error {
				_, err := e.StateGradient(ctx, make([]complex128, len(x.c)), x.states, x.states, x.c, x.dt, opts...)
				return err
			},
		} {
			var reports []float64
			must(t, call(t.Context(), cueig.Progress(func(done, total int) { reports = append(reports, float64(done)/float64(total)) })))
			if len(reports) < 4 || !slices.IsSorted(reports) || reports[len(reports)-1] != 1 {
				t.Errorf("the reports were %v", reports)
			}
			ctx, cancel := context.WithCancel(t.Context())
			err := call(ctx, cueig.Progress(func(done, _ int) {
				if done > 0 {
					cancel()
				}
			}))
			cancel()
			if !errors.Is(err, context.Canceled) {
				t.Errorf("a cancelled call gave %v", err)
			}
			x.check(t, e)
		}
	})
}
