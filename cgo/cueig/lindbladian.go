package cueig

import (
	"context"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// A Lindbladian is an open system, whose density matrix obeys
//
//	d rho/dt = -i [H(row), rho] + the sum over the jumps of L rho L' - (L'L rho + rho L'L)/2.
//
// H(row) is as for a [Hamiltonian], and the jumps are constant. Their rates are in the unit of H: where
// that is GHz and dt is 2π times a slice's ns, decay in the time T1 has the jump a/√(2π T1). Calls on
// one Lindbladian queue.
type Lindbladian struct {
	system *Hamiltonian[complex128] // whose handle is a C Lindbladian
}

// NewLindbladian checks and copies at least one Hermitian operator, and any number of jumps of the same
// order. If one is refused, the [Error] has its index as Member, and says which list it is in. The
// options are the defaults of the calls that they apply to. Close it to free its memory promptly.
func NewLindbladian(operators, jumps []op.Operator, opts ...Option) (*Lindbladian, error) {
	builtOperators, err := buildOperators("operator", operators)
	if err != nil {
		return nil, err
	}
	defer builtOperators.destroy()
	builtJumps, err := buildOperators("jump", jumps)
	if err != nil {
		return nil, err
	}
	defer builtJumps.destroy()
	n := firstOrder(operators)
	made, err := new(settings).read(callNewLindbladian, n, opts)
	if err != nil {
		return nil, err
	}
	h, err := newLindbladianHandle(builtOperators, builtJumps, made)
	if err != nil {
		return nil, err
	}
	return &Lindbladian{ownHamiltonian[complex128]("Lindbladian", h, made, n, len(operators), opts)}, nil
}

// Evolve is [Hamiltonian.Evolve] for states that are column-major n x n matrices, Hermitian or not. An
// observable B gives tr(B rho). A Hermitian state stays exactly so, and keeps its trace to rounding.
func (l *Lindbladian) Evolve(ctx context.Context, dst *Trajectory, states []complex128, c []float64, dt float64, opts ...Option) error {
	return l.held().evolve(ctx, matrixStates, dst, states, c, dt, opts)
}

// StateGradient is [Hamiltonian.StateGradient] for such matrices, of which a target gives
// tr(target' rho). Its memory grows as the square root of the length of the pulse.
func (l *Lindbladian) StateGradient(ctx context.Context, grad, targets, states []complex128, c []float64, dt float64, opts ...Option) ([]complex128, error) {
	return l.held().stateGradient(ctx, matrixStates, grad, targets, states, c, dt, opts)
}

// Close waits for a running call, and frees the Lindbladian. Closing twice is harmless.
func (l *Lindbladian) Close() error { return l.held().Close() }

// held is nil for a Lindbladian that was never made.
func (l *Lindbladian) held() *Hamiltonian[complex128] {
	if l == nil {
		return nil
	}
	return l.system
}
