//go:build !cgo

package cueig

import "context"

func newLindbladianHandle(_, _ []*operator, _ *settings) (*handle, error) { return nil, errNoCgo }

func (*handle) trajectory(context.Context, *experiment, []*operator, *Trajectory, *settings) (Info, error) {
	return Info{}, errNoCgo
}

func (*handle) stateGradient(context.Context, *experiment, []complex128, int, []complex128, []complex128, *settings) error {
	return errNoCgo
}
