//go:build cgo

// Package dynamics has Hamiltonians and their public calls: sweep.c, pulse.c and trajectory.c list
// the steps. It gets its plans from solver.
package dynamics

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
	_ "github.com/cueig/cueig/cuda/dynamics/device"
	_ "github.com/cueig/cueig/cuda/dynamics/host"
	_ "github.com/cueig/cueig/cuda/dynamics/march"
	_ "github.com/cueig/cueig/cuda/dynamics/walk"
	_ "github.com/cueig/cueig/cuda/gpu"
	_ "github.com/cueig/cueig/cuda/iterative"
	_ "github.com/cueig/cueig/cuda/kernels/batch"
	_ "github.com/cueig/cueig/cuda/kernels/common"
	_ "github.com/cueig/cueig/cuda/kernels/dynamics"
	_ "github.com/cueig/cueig/cuda/kernels/operator"
	_ "github.com/cueig/cueig/cuda/operator"
	_ "github.com/cueig/cueig/cuda/reduced"
	_ "github.com/cueig/cueig/cuda/solver"
)

//go:embed *.h
var tracked embed.FS //nolint:unused // see package cuda
