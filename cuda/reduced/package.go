//go:build cgo

// Package reduced solves the problem with a metric and the unitary one, for one matrix or many and on
// either device, by reducing them to Hermitian ones. It is given a route, and calls dense and batch.
package reduced

// #cgo CFLAGS: -std=gnu11 -I${SRCDIR}/..
import "C"

import (
	"embed"

	_ "github.com/cueig/cueig/cuda/algebra"
	_ "github.com/cueig/cueig/cuda/base"
	_ "github.com/cueig/cueig/cuda/batch"
	_ "github.com/cueig/cueig/cuda/cpu"
	_ "github.com/cueig/cueig/cuda/dense"
	_ "github.com/cueig/cueig/cuda/dense/common"
	_ "github.com/cueig/cueig/cuda/gpu"
	_ "github.com/cueig/cueig/cuda/kernels/batch"
	_ "github.com/cueig/cueig/cuda/kernels/columns"
	_ "github.com/cueig/cueig/cuda/kernels/common"
	_ "github.com/cueig/cueig/cuda/kernels/dense"
)

//go:embed *.h
var tracked embed.FS //nolint:unused // see package cuda
