package cueig

import (
	"errors"
	"fmt"

	"github.com/cueig/cueig/internal/kron"
)

// The kinds of failure, for [errors.Is]. A cancelled call returns its context's error instead.
var (
	// ErrShape means that a size or length does not fit the others.
	ErrShape = kron.ErrShape
	// ErrOption means that an option is out of range, conflicts with another, or does not apply.
	ErrOption = kron.ErrOption
	// ErrNotHermitian means that an entry is not the conjugate of its mirror image.
	ErrNotHermitian = errors.New("cueig: not Hermitian")
	// ErrNotPositiveDefinite means that a [Metric] is not, to working precision. The [Error]'s Row is
	// the first at which a leading block fails to be.
	ErrNotPositiveDefinite = errors.New("cueig: not positive definite")
	// ErrNotUnitary means that the input of a [Unitary] solve is not. The [Error] names an entry of U'U.
	ErrNotUnitary = errors.New("cueig: not unitary")
	// ErrNotFinite means that an entry is NaN or Inf, or that an eigenvalue is past float64.
	ErrNotFinite = kron.ErrNotFinite
	// ErrNoGPU means that a GPU was required and none is usable. The message says why.
	ErrNoGPU = errors.New("cueig: no GPU")
	// ErrOutOfMemory means that the work does not fit the device, the host, the process's limits
	// or the [MemoryLimit].
	ErrOutOfMemory = kron.ErrOutOfMemory
	// ErrNoConvergence means that no result passed the check, as when a [Metric] is too ill-conditioned.
	ErrNoConvergence = errors.New("cueig: no convergence")
	// ErrDeviceLost means that the GPU is unusable until the process restarts.
	ErrDeviceLost = errors.New("cueig: device lost")
	// ErrClosed means that a [Solver], [Hamiltonian], [Lindbladian] or [Buffer] was used after Close,
	// or was never made.
	ErrClosed = errors.New("cueig: closed")
)

// Error is the detail of a failure, for [errors.As].
type Error struct {
	Member, Row, Col int   // the place of a bad entry; -1 where none applies
	Needed, Free     int64 // bytes, for [ErrOutOfMemory]; Free is 0 if unknown

	kind    error
	message string
}

// Error names the cause and the place.
func (e *Error) Error() string { return "cueig: " + e.message }

// Unwrap returns the kind of failure, or nil for an unexpected one in a library underneath.
func (e *Error) Unwrap() error { return e.kind }

func fail(kind error, format string, args ...any) error { return failure(kind, format, args...) }

func failure(kind error, format string, args ...any) *Error {
	return &Error{Member: -1, Row: -1, Col: -1, kind: kind, message: fmt.Sprintf(format, args...)}
}
