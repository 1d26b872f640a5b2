//go:build !cgo

package cueig

import (
	"context"
	"unsafe"

	"github.com/cueig/cueig/internal/kron"
)

type operator struct{}

func newOperator(int) (*operator, error) { return nil, errNoCgo }

func (*operator) destroy()                                   {}
func (*operator) addFactor(*kron.Factor) (int64, error)      { return 0, errNoCgo }
func (*operator) addTerm(complex128, []int64, []int64) error { return errNoCgo }
func (*operator) check(element) error                        { return errNoCgo }

func checkReach(element, int) error { return errNoCgo }

func newHamiltonianOfHandle(element, []*operator, *settings) (*handle, error) { return nil, errNoCgo }

func (*handle) solveOperator(context.Context, element, *operator, *settings) (int, Info, error) {
	return 0, Info{}, errNoCgo
}

func (*handle) elements(*pairs, *operator, bool, *settings, []complex128) error { return errNoCgo }

func (*handle) function(*pairs, element, unsafe.Pointer, *settings, unsafe.Pointer) error {
	return errNoCgo
}

func (*handle) evolve(*pairs, []complex128, []float64, *settings, []complex128) error {
	return errNoCgo
}

func (*handle) track(*pairs, *settings, []float64) error { return errNoCgo }

func label(*pairs, []int64, []int64, []float64) error { return errNoCgo }
