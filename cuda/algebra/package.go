//go:build cgo

// Package algebra is one table of operations on matrix views, filled in once for each device. It
// touches gpu and cpu, and knows nothing of eigenproblems.
package algebra

// #cgo CFLAGS: -std=gnu11 -I${SRCDIR}/..
import "C"

import (
	"embed"

	_ "github.com/cueig/cueig/cuda/base"
	_ "github.com/cueig/cueig/cuda/cpu"
	_ "github.com/cueig/cueig/cuda/gpu"
	_ "github.com/cueig/cueig/cuda/kernels/columns"
	_ "github.com/cueig/cueig/cuda/kernels/common"
)

//go:embed *.h
var tracked embed.FS //nolint:unused // see package cuda
