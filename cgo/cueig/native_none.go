//go:build !cgo

// Without cgo the package still compiles, and every call says what is missing.

package cueig

import (
	"context"
	"unsafe"
)

type (
	handle struct{}
	array  struct{}
)

var errNoCgo = fail(ErrNoGPU, "built without cgo, which the GPU and CPU back ends both need: "+
	"install a C compiler and build with CGO_ENABLED=1")

func takes(call, topic) bool { return false }

func vet(call, int, *settings, *settings) error { return errNoCgo }

func newHandle(*settings) (*handle, error) { return nil, errNoCgo }

func newHamiltonianHandle(element, []unsafe.Pointer, int, *settings) (*handle, error) {
	return nil, errNoCgo
}

func (*handle) trim()    {}
func (*handle) destroy() {}

func (*handle) solve(context.Context, element, unsafe.Pointer, int, *settings) (int, Info, error) {
	return 0, Info{}, errNoCgo
}

func (*handle) fetch([]float64, unsafe.Pointer) error { return errNoCgo }

func (*handle) eigenBatch(context.Context, element, unsafe.Pointer, int, int, []float64, unsafe.Pointer, *settings) (Info, error) {
	return Info{}, errNoCgo
}

func (*handle) eigenBuffer(context.Context, *array, *array, *array, int, *settings) (Info, error) {
	return Info{}, errNoCgo
}

func (*handle) sweep(context.Context, []float64, int, []float64, unsafe.Pointer, *settings) (Info, error) {
	return Info{}, errNoCgo
}

func (*handle) propagator(context.Context, []float64, int, float64, []complex128, *settings) error {
	return errNoCgo
}

func (*handle) gradient(context.Context, []float64, int, float64, []complex128, []complex128, *settings) (complex128, error) {
	return 0, errNoCgo
}

func vectorAdd(element, unsafe.Pointer, unsafe.Pointer, unsafe.Pointer, int, *settings) error {
	return errNoCgo
}

func newArray(element, int, *settings) (*array, error) { return nil, errNoCgo }

func wrapArray(element, unsafe.Pointer, int, int32) (*array, error) { return nil, errNoCgo }

func (*array) multiply(*array, *array, int, int, int, *settings) error { return errNoCgo }

func (*array) pointer() (unsafe.Pointer, int)     { return nil, -1 }
func (*array) destroy()                           {}
func (*array) upload(unsafe.Pointer, int) error   { return errNoCgo }
func (*array) download(unsafe.Pointer, int) error { return errNoCgo }
func (*array) add(*array, *array) error           { return errNoCgo }

func checkHeap(int64) error { return nil }
func isScarce(int64) bool   { return false }

func diagnose() string { return errNoCgo.Error() + "\n" }
