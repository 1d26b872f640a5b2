//go:build cgo

// Package solver has the plan, the table of engines, solvers, buffers and their public calls. It
// alone chooses a route, and it calls dense and batch to follow it.
package solver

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
	_ "github.com/cueig/cueig/cuda/dense/device"
	_ "github.com/cueig/cueig/cuda/dense/host"
	_ "github.com/cueig/cueig/cuda/dense/two_stage"
	_ "github.com/cueig/cueig/cuda/gpu"
	_ "github.com/cueig/cueig/cuda/kernels/batch"
	_ "github.com/cueig/cueig/cuda/kernels/common"
	_ "github.com/cueig/cueig/cuda/kernels/dense"
	_ "github.com/cueig/cueig/cuda/reduced"
)

//go:embed *.h
var tracked embed.FS //nolint:unused // see package cuda
