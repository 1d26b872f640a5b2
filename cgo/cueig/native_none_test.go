//go:build !cgo

package cueig_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
)

func TestWithoutCgo(t *testing.T) {
	const advice = "CGO_ENABLED=1"
	a := []float64{2, 1, 1, 2}
	for name, err := range map[string]error{
		"Eigen":        errorOf(cueig.Eigen(a, 2)),
		"Eigen on CPU": errorOf(cueig.Eigen(a, 2, cueig.OnCPU())),
		"VectorAdd":    cueig.VectorAdd(a, a, a),
		"NewSolver":    errorOf(cueig.NewSolver[float64]()),
		"NewBuffer":    errorOf(cueig.NewBuffer[float64](4)),
	} {
		if !errors.Is(err, cueig.ErrNoGPU) || !strings.Contains(err.Error(), advice) {
			t.Errorf("%s gives %v, want ErrNoGPU and the advice %s", name, err, advice)
		}
	}
	if diagnosis := cueig.Diagnose(); !strings.Contains(diagnosis, advice) {
		t.Errorf("the diagnosis %q lacks the advice %s", diagnosis, advice)
	}
}

func errorOf[T any](_ T, err error) error { return err }
