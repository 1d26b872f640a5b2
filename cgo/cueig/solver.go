package cueig

import (
	"context"
	"runtime"
)

// A Solver owns library handles, streams and workspace, and keeps them from call to call. Calls on
// one Solver queue; separate Solvers run side by side.
type Solver[T Scalar] struct {
	kind     string        // what messages call it
	turn     chan struct{} // holds a token during a call
	handle   *handle       // nil once closed
	defaults settings
	cleanup  runtime.Cleanup
}

// NewSolver returns a Solver whose calls take opts as their defaults. With [OnGPU] or [OnCPU] it
// serves only that place. Close it to free its memory promptly.
func NewSolver[T Scalar](opts ...Option) (*Solver[T], error) {
	defaults, err := new(settings).read(callNewSolver, -1, opts)
	if err != nil {
		return nil, err
	}
	h, err := newHandle(defaults)
	if err != nil {
		return nil, err
	}
	return own[T]("Solver", h, defaults), nil
}

// own gives a handle its queue of calls and its lifetime.
func own[T Scalar](kind string, h *handle, defaults *settings) *Solver[T] {
	s := &Solver[T]{kind: kind, turn: make(chan struct{}, 1), handle: h, defaults: *defaults}
	s.cleanup = runtime.AddCleanup(s, (*handle).destroy, h)
	return s
}

// Eigen is like the function [Eigen], but stores the result in dst, reusing its storage. A failed
// call leaves dst empty. Cancelling ctx stops the wait for the Solver, or the solve at its next step.
func (s *Solver[T]) Eigen(ctx context.Context, dst *Result[T], a []T, n int, opts ...Option) error {
	if dst == nil {
		return fail(ErrShape, "dst is nil")
	}
	*dst = Result[T]{Values: dst.Values[:0], Vectors: dst.Vectors[:0]}
	return s.call(ctx, callEigen, n, opts, func(settings *settings) error {
		return eigen(ctx, s.handle, dst, a, n, *settings)
	})
}

// EigenBuffer solves each matrix of order n in a, where the buffers live. With k pairs selected,
// values must hold exactly k elements for each matrix, and vectors n*k. Nil vectors means values
// only. [Interval] and [Stride] do not apply. After a failure their contents are unspecified.
func (s *Solver[T]) EigenBuffer(ctx context.Context, values *Buffer[float64], vectors, a *Buffer[T], n int, opts ...Option) (Info, error) {
	var info Info
	err := s.call(ctx, callEigenBuffer, n, opts, func(settings *settings) error {
		if values == nil || a == nil {
			return fail(ErrShape, "the buffer for the values or the matrix is nil")
		}
		if err := settings.fitMetric(elementOf[T](), n, a.Len()/max(n, 1)/max(n, 1)); err != nil {
			return err
		}
		if _, err := settings.fit(n); err != nil {
			return err
		}
		return use(func(b []*array) (err error) {
			info, err = s.handle.eigenBuffer(ctx, b[0], b[1], b[2], n, settings)
			return err
		}, values.toWrite(), vectors.toWrite(), a.toRead())
	})
	return info, err
}

// Close waits for a running call, and frees the Solver. Closing twice is harmless.
func (s *Solver[T]) Close() error {
	if s == nil || s.turn == nil {
		return nil
	}
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.handle != nil {
		s.cleanup.Stop()
		s.handle.destroy()
		s.handle = nil
	}
	return nil
}

// call runs work in the Solver's turn, with the settings of call c at order n.
func (s *Solver[T]) call(ctx context.Context, c call, n int, opts []Option, work func(*settings) error) error {
	if s == nil || s.turn == nil {
		return fail(ErrClosed, "the Solver was not made by NewSolver")
	}
	settings, err := s.defaults.read(c, n, opts)
	if err != nil {
		return err
	}
	return s.inTurn(ctx, func() error { return work(settings) })
}

func (s *Solver[T]) inTurn(ctx context.Context, work func() error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }() // this also keeps s from being cleaned up during the call
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.handle == nil {
		return fail(ErrClosed, "the %s is closed", s.kind)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return work()
}
