//go:build !cgo

package bare

import (
	"fmt"

	"github.com/cueig/cueig/cgo/cueig"
)

var errNoCgo = fmt.Errorf("%w: this program was built without cgo", cueig.ErrNoGPU)

type device struct{}

func open() (*device, error)         { return nil, errNoCgo }
func (*device) name() string         { return "" }
func (*device) cusolverVersion() int { return 0 }
func (*device) offersStages() bool   { return false }
func (*device) trim()                {}
func (*device) copy(int64) error     { return errNoCgo }

func product[W float64 | complex128](*device, bool, int, int, int, []W, []W, []W) error {
	return errNoCgo
}

func eigen[T cueig.Scalar](*device, []T, []T, int, Job, More) (*Solution[T], error) {
	return nil, errNoCgo
}

func eigenBatch[T cueig.Scalar](*device, []T, int, BatchJob, More) (*Solution[T], error) {
	return nil, errNoCgo
}
