package cueig

import (
	"context"
	"errors"
	"fmt"
	"unsafe"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// A Hamiltonian is a sum of fixed Hermitian operators with real coefficients that vary:
//
//	H(row) = row[0] operators[0] + row[1] operators[1] + ...
//
// The operators go to the device once. Its calls take c, which holds one such row after another, for
// each point of a sweep or each slice of a pulse. Calls on one Hamiltonian queue.
type Hamiltonian[T Scalar] struct {
	solver       *Solver[T] // whose handle is a C Hamiltonian
	n, operators int
	defaults     map[call]*settings
}

// NewHamiltonian checks and copies the operators, at least one, each a matrix of order n. If one is
// refused, the [Error] has its index as Member.
//
// [RowMajor], [Lower] and [Upper] describe the operators. Other options are the defaults of the calls
// that they apply to. With [OnGPU] or [OnCPU] the Hamiltonian serves only that place, and a list of
// devices for its sweeps must be given here. Close it to free its memory promptly.
func NewHamiltonian[T Scalar](operators [][]T, n int, opts ...Option) (*Hamiltonian[T], error) {
	made, err := new(settings).read(callNewHamiltonian, n, opts)
	if err != nil {
		return nil, err
	}
	matrices := make([]unsafe.Pointer, len(operators))
	for k, operator := range operators {
		if err := checkLength(len(operator), n, 0); err != nil {
			return nil, blame(err, "operator", k)
		}
		matrices[k] = address(operator)
	}
	h, err := newHamiltonianHandle(elementOf[T](), matrices, n, made)
	if err != nil {
		return nil, err
	}
	return ownHamiltonian[T]("Hamiltonian", h, made, n, len(operators), opts), nil
}

// NewHamiltonianOf is [NewHamiltonian] for Hermitian operators of one order, which it checks as
// [EigenOperator] does. It keeps their terms: matrices are assembled where and when a call needs them.
// A sweep of a large order, or under a tight [MemoryLimit], needs only its largest block to fit.
func NewHamiltonianOf[T Scalar](operators []op.Operator, opts ...Option) (*Hamiltonian[T], error) {
	built, err := buildOperators("operator", operators)
	if err != nil {
		return nil, err
	}
	defer built.destroy()
	n := firstOrder(operators)
	made, err := new(settings).read(callNewHamiltonianOf, n, opts)
	if err != nil {
		return nil, err
	}
	h, err := newHamiltonianOfHandle(elementOf[T](), built, made)
	if err != nil {
		return nil, err
	}
	return ownHamiltonian[T]("Hamiltonian", h, made, n, len(operators), opts), nil
}

func ownHamiltonian[T Scalar](kind string, h *handle, made *settings, n, operators int, opts []Option) *Hamiltonian[T] {
	defaults := map[call]*settings{}
	for _, c := range []call{callSweep, callPulses, callEvolve} {
		defaults[c] = defaultsFor(c, opts)
	}
	return &Hamiltonian[T]{own[T](kind, h, made), n, operators, defaults}
}

// blame names the member of a list that err is about.
func blame(err error, role string, k int) error {
	if e := (*Error)(nil); errors.As(err, &e) {
		blamed := *e
		blamed.Member, blamed.message = k, fmt.Sprintf("%s (%s %d)", e.message, role, k)
		return &blamed
	}
	return err
}

// Sweep solves H(row) for each row of c, and stores the eigenpairs in dst as [Solver.EigenBatch]
// would, reusing its storage. The matrices are assembled where they are solved. A failed call leaves
// dst empty. For a coefficient that is NaN or Inf, Member and Row are its point, and Col its operator.
//
// Each point is solved on its own, so an eigenvector's sign can flip from one to the next.
func (h *Hamiltonian[T]) Sweep(ctx context.Context, dst *Batch[T], c []float64, opts ...Option) error {
	if dst == nil {
		return fail(ErrShape, "dst is nil")
	}
	dst.empty()
	return h.call(ctx, callSweep, opts, func(native *handle, s *settings) error {
		if len(c)%h.operators != 0 {
			return fail(ErrShape, "%d coefficients are not whole rows of %d", len(c), h.operators)
		}
		points := len(c) / h.operators
		return fill(dst, c, h.n, points, s, func(values []float64, vectors unsafe.Pointer, s settings) (Info, error) {
			return native.sweep(ctx, c, points, values, vectors, &s)
		})
	})
}

// Propagator stores in dst the n*n elements, column-major, of
//
//	U = exp(-i H(last row) dt) ... exp(-i H(first row) dt).
//
// For GHz and ns, dt is 2π times a slice's length. It is computed in double precision whatever T is.
// With [Pulses], dst takes a matrix for each pulse. A failed call leaves dst zero. For a coefficient
// that is NaN or Inf, Member is its pulse, Row its slice and Col its operator.
func (h *Hamiltonian[T]) Propagator(ctx context.Context, dst []complex128, c []float64, dt float64, opts ...Option) error {
	err := h.pulseCall(ctx, c, "dst", dst, opts, func(native *handle, slices int, s *settings) error {
		return native.propagator(ctx, c, slices, dt, dst, s)
	})
	if err != nil {
		clear(dst)
	}
	return err
}

// Gradient returns the overlap f = tr(target' U), where U is as for [Hamiltonian.Propagator] and '
// is the conjugate transpose, and stores in grad[i] the exact derivative of f by c[i]. The target is
// column-major, and need not be unitary. With [Pulses] it holds a matrix for each pulse, and f is the
// sum of their overlaps. A failed call leaves grad zero.
//
// For a gate on d levels the fidelity is |f|²/d², and its derivative 2 Re(conj(f) grad[i])/d².
func (h *Hamiltonian[T]) Gradient(ctx context.Context, grad, target []complex128, c []float64, dt float64, opts ...Option) (complex128, error) {
	if overlaps(grad, target) {
		return 0, fail(ErrShape, "grad overlaps target")
	}
	var overlap complex128
	err := h.pulseCall(ctx, c, "target", target, opts, func(native *handle, slices int, s *settings) (err error) {
		if len(grad) != len(c) {
			return fail(ErrShape, "grad has %d elements, but c has %d", len(grad), len(c))
		}
		overlap, err = native.gradient(ctx, c, slices, dt, target, grad, s)
		return err
	})
	if err != nil {
		clear(grad)
	}
	return overlap, err
}

// Close waits for a running call, and frees the Hamiltonian. Closing twice is harmless.
func (h *Hamiltonian[T]) Close() error {
	if h == nil {
		return nil
	}
	return h.solver.Close()
}

// call runs work in the Hamiltonian's turn, with the settings of call c.
func (h *Hamiltonian[T]) call(ctx context.Context, c call, opts []Option, work func(*handle, *settings) error) error {
	if h == nil || h.solver == nil {
		return fail(ErrClosed, "the Hamiltonian or Lindbladian was not made by its constructor")
	}
	s, err := h.defaults[c].read(c, h.n, opts)
	if err != nil {
		return err
	}
	if err := checkReach(elementOf[T](), h.n); err != nil { // before a result of that order is allocated
		return err
	}
	return h.solver.inTurn(ctx, func() error { return work(h.solver.handle, s) })
}

// slicesOf settles the number of pulses, and returns the length of each.
func (h *Hamiltonian[T]) slicesOf(c []float64, s *settings) (int, error) {
	s.pulses = max(s.pulses, 1)
	slices := len(c) / h.operators / s.pulses
	if slices*h.operators*s.pulses != len(c) {
		return 0, fail(ErrShape, "%d coefficients are not %d pulse(s) of whole rows of %d", len(c), s.pulses, h.operators)
	}
	return slices, nil
}

// pulseCall also checks that c holds whole pulses, and matrices one matrix for each.
func (h *Hamiltonian[T]) pulseCall(ctx context.Context, c []float64, role string, matrices []complex128,
	opts []Option, work func(native *handle, slices int, s *settings) error) error {
	return h.call(ctx, callPulses, opts, func(native *handle, s *settings) error {
		slices, err := h.slicesOf(c, s)
		if err != nil {
			return err
		}
		if len(matrices)%s.pulses != 0 || len(matrices)/s.pulses != h.n*h.n {
			return fail(ErrShape, "%s has %d elements, not %d for each of %d pulse(s)", role, len(matrices), h.n*h.n, s.pulses)
		}
		return work(native, slices, s)
	})
}
