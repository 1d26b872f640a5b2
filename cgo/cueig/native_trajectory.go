//go:build cgo

package cueig

// #include "cueig.h"
import "C"

import (
	"context"
	"runtime"
	"unsafe"
)

func newLindbladianHandle(operators, jumps []*operator, s *settings) (*handle, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	options := s.native(&pinner)
	var lindbladian *C.cueig_lindbladian
	err := attempt(func(e *C.cueig_error) C.cueig_status {
		return C.cueig_lindbladian_create(&lindbladian, natives(operators, &pinner), C.int64_t(len(operators)),
			natives(jumps, &pinner), C.int64_t(len(jumps)), &options, e)
	})
	if err != nil {
		return nil, err
	}
	return &handle{lindbladian: lindbladian, frame: newFrame()}, nil
}

// pinned returns the address of s for a struct that C is given, or nil if s is empty.
func pinned[T any](s []T, pinner *runtime.Pinner) unsafe.Pointer {
	if len(s) == 0 {
		return nil
	}
	pinner.Pin(&s[0])
	return unsafe.Pointer(&s[0])
}

func (e *experiment) native(pinner *runtime.Pinner) *C.cueig_experiment {
	return &C.cueig_experiment{
		size: C.sizeof_cueig_experiment,
		c:    (*C.double)(pinned(e.c, pinner)), pulses: C.int64_t(e.pulses), slices: C.int64_t(e.slices), dt: C.double(e.dt),
		states: pinned(e.states, pinner), state_count: C.int64_t(e.count),
	}
}

func (h *handle) trajectory(ctx context.Context, e *experiment, observables []*operator, t *Trajectory, s *settings) (Info, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	wanted := &C.cueig_trajectory{
		size: C.sizeof_cueig_trajectory, every: C.int64_t(s.every),
		observables: natives(observables, &pinner), observable_count: C.int64_t(len(observables)),
		finals: pinned(t.Final, &pinner), observed: pinned(t.Observed, &pinner), states: pinned(t.States, &pinner),
	}
	return h.run(ctx, s, func(f *frame) C.cueig_status {
		if h.lindbladian != nil {
			return C.cueig_lindbladian_evolve(h.lindbladian, e.native(&pinner), wanted, &f.options, &f.info, &f.error)
		}
		return C.cueig_hamiltonian_evolve(h.hamiltonian, e.native(&pinner), wanted, &f.options, &f.info, &f.error)
	})
}

func (h *handle) stateGradient(ctx context.Context, e *experiment, targets []complex128, sets int, sums, grad []complex128, s *settings) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	_, err := h.run(ctx, s, func(f *frame) C.cueig_status {
		if h.lindbladian != nil {
			return C.cueig_lindbladian_state_gradient(h.lindbladian, e.native(&pinner), address(targets), C.int64_t(sets),
				&f.options, address(sums), address(grad), &f.error)
		}
		return C.cueig_hamiltonian_state_gradient(h.hamiltonian, e.native(&pinner), address(targets), C.int64_t(sets),
			&f.options, address(sums), address(grad), &f.error)
	})
	return err
}
