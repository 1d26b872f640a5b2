//go:build cgo

// Package iterative finds the lowest or highest levels of an operator with no matrix. route.c chooses
// between that and the operator's blocks, levels.c prepares the work, and iterate.c has the method.
package iterative

// #cgo CFLAGS: -std=gnu11 -I${SRCDIR}/..
import "C"

import (
	"embed"

	_ "github.com/cueig/cueig/cuda/algebra"
	_ "github.com/cueig/cueig/cuda/base"
	_ "github.com/cueig/cueig/cuda/batch"
	_ "github.com/cueig/cueig/cuda/cpu"
	_ "github.com/cueig/cueig/cuda/dense"
	_ "github.com/cueig/cueig/cuda/dense/builtin"
	_ "github.com/cueig/cueig/cuda/dense/common"
	_ "github.com/cueig/cueig/cuda/gpu"
	_ "github.com/cueig/cueig/cuda/kernels/batch"
	_ "github.com/cueig/cueig/cuda/kernels/common"
	_ "github.com/cueig/cueig/cuda/kernels/dense"
	_ "github.com/cueig/cueig/cuda/kernels/operator"
	_ "github.com/cueig/cueig/cuda/operator"
	_ "github.com/cueig/cueig/cuda/reduced"
	_ "github.com/cueig/cueig/cuda/solver"
)

//go:embed *.h
var tracked embed.FS //nolint:unused // see package cuda
