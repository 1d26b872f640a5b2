package cueig

import (
	"context"
	"unsafe"
)

// A Trajectory is what Evolve records. Its samples are the start, one after each [Every] slices, and
// the end if it is not among them. A state has n elements, or n*n for a [Lindbladian].
type Trajectory struct {
	Final    []complex128 // by pulse and state
	Samples  int          // for each pulse and state
	Observed []complex128 // with [Observe]: by pulse, state, sample and observable; the last varies fastest
	States   []complex128 // with [KeepStates]: by pulse, state and sample
	Info     Info
}

// An experiment is the pulses and the states that they act on, as cueig.h has them.
type experiment struct {
	c              []float64
	pulses, slices int
	dt             float64
	states         []complex128
	count          int // of the states
}

// Evolve carries each of the states, one or more vectors of length n, through the pulse c, slice by
// slice as x <- exp(-i H(row) dt) x, and stores what it records in dst, reusing its storage. With
// [Pulses], every pulse starts from them all. The results are right to rounding: there is no step size
// to choose.
//
// A failed call leaves dst empty. A bad state or observable is the [Error]'s Member, and a bad
// coefficient is named as by [Hamiltonian.Propagator]. A pulse that would take an absurd number of
// steps gives [ErrOption].
func (h *Hamiltonian[T]) Evolve(ctx context.Context, dst *Trajectory, states []complex128, c []float64, dt float64, opts ...Option) error {
	return h.evolve(ctx, vectorStates, dst, states, c, dt, opts)
}

// StateGradient returns for each pulse the sum over the states of target' final, where the final
// states are those of [Hamiltonian.Evolve], and stores in grad[i] the exact derivative of its own
// pulse's sum by c[i]. targets is as long as states, or holds one such set for each pulse. Its memory
// does not grow with the length of the pulse. A failed call leaves grad zero.
func (h *Hamiltonian[T]) StateGradient(ctx context.Context, grad, targets, states []complex128, c []float64, dt float64, opts ...Option) ([]complex128, error) {
	return h.stateGradient(ctx, vectorStates, grad, targets, states, c, dt, opts)
}

// A stateKind gives the number of elements in a state of order n.
type stateKind func(n int) int

func vectorStates(n int) int { return n }
func matrixStates(n int) int { return n * n }

func (h *Hamiltonian[T]) experiment(kind stateKind, states []complex128, c []float64, dt float64, s *settings) (*experiment, error) {
	slices, err := h.slicesOf(c, s)
	if err != nil {
		return nil, err
	}
	size := kind(h.n)
	if size == 0 || len(states) == 0 || len(states)%size != 0 {
		return nil, fail(ErrShape, "states has %d elements, which are not one or more states of %d", len(states), size)
	}
	return &experiment{c, s.pulses, slices, dt, states, len(states) / size}, nil
}

func (h *Hamiltonian[T]) evolve(ctx context.Context, kind stateKind, dst *Trajectory, states []complex128, c []float64, dt float64, opts []Option) error {
	if dst == nil {
		return fail(ErrShape, "dst is nil")
	}
	*dst = Trajectory{Final: dst.Final[:0], Observed: dst.Observed[:0], States: dst.States[:0]}
	return h.call(ctx, callEvolve, opts, func(native *handle, s *settings) error {
		e, err := h.experiment(kind, states, c, dt, s)
		if err != nil {
			return err
		}
		observables, err := buildOperators("observable", s.observables)
		if err != nil {
			return err
		}
		defer observables.destroy()
		t, err := dst.sizedFor(e, s)
		if err != nil {
			return err
		}
		if t.Info, err = native.trajectory(ctx, e, observables, &t, s); err == nil {
			*dst = t
		}
		return err
	})
}

// sizedFor returns a Trajectory with room for the results. It takes over those of t's slices that are
// long enough, and overlap neither the input nor one another.
func (t Trajectory) sizedFor(e *experiment, s *settings) (Trajectory, error) {
	t.Samples = 1
	if e.slices > 0 {
		t.Samples = 2 + (e.slices-1)/max(s.every, 1)
	}
	finals, samples := float64(e.pulses)*float64(len(e.states)), float64(t.Samples)
	lengths := []float64{finals, float64(e.pulses) * float64(e.count) * samples * float64(len(s.observables)), 0}
	if s.keepStates {
		lengths[2] = finals * samples
	}
	results, lacking := []*[]complex128{&t.Final, &t.Observed, &t.States}, 0.0
	for i, r := range results {
		*r = spare(spare(*r, e.states), e.c)
		for _, earlier := range results[:i] {
			*r = spare(*r, *earlier)
		}
		if lengths[i] > float64(cap(*r)) {
			lacking += lengths[i] * float64(unsafe.Sizeof(complex128(0)))
		}
	}
	if err := admit(int64(min(lacking, 1<<62))); err != nil {
		return Trajectory{}, err
	}
	for i, r := range results {
		*r = withLength(*r, int(lengths[i]), nil)
	}
	return t, nil
}

func (h *Hamiltonian[T]) stateGradient(ctx context.Context, kind stateKind, grad, targets, states []complex128,
	c []float64, dt float64, opts []Option) ([]complex128, error) {
	if overlaps(grad, targets) || overlaps(grad, states) {
		return nil, fail(ErrShape, "grad overlaps the targets or the states")
	}
	var sums []complex128
	err := h.call(ctx, callPulses, opts, func(native *handle, s *settings) error {
		e, err := h.experiment(kind, states, c, dt, s)
		if err != nil {
			return err
		}
		sets := len(targets) / len(states)
		if len(targets)%len(states) != 0 || (sets != 1 && sets != e.pulses) {
			return fail(ErrShape, "targets has %d elements, not the states' %d, once or for each of %d pulse(s)", len(targets), len(states), e.pulses)
		}
		if len(grad) != len(c) {
			return fail(ErrShape, "grad has %d elements, but c has %d", len(grad), len(c))
		}
		if err := admit(int64(min(e.pulses, 1<<58)) * int64(unsafe.Sizeof(sums[0]))); err != nil {
			return err
		}
		sums = make([]complex128, e.pulses)
		return native.stateGradient(ctx, e, targets, sets, sums, grad, s)
	})
	if err != nil {
		clear(grad)
		return nil, err
	}
	return sums, nil
}
