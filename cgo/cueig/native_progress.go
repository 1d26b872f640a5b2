//go:build cgo

package cueig

// #include <stdint.h>
import "C"

import (
	"context"
	"runtime/cgo"
)

// A listener hears a C call's progress, and tells it when to stop.
type listener struct {
	ctx      context.Context
	report   func(done, total int)
	done     int // as last reported
	panicked any
}

//export cueig_go_progress
func cueig_go_progress(id C.uintptr_t, done, total C.int64_t) (stop C.int) {
	l := cgo.Handle(id).Value().(*listener)
	// A panic must not unwind through C, which would skip its clean-up.
	defer func() {
		if l.panicked = recover(); l.panicked != nil {
			stop = 1
		}
	}()
	if l.report != nil && int(done) > l.done {
		l.done = int(done)
		l.report(int(done), int(total))
	}
	if l.ctx.Err() != nil {
		return 1
	}
	return 0
}

func (l *listener) resumePanic() {
	if l.panicked != nil {
		panic(l.panicked)
	}
}
