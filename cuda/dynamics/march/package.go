//go:build cgo

// Package march is trajectories and their gradients, for closed and open systems on both devices:
// evolve.c and gradient.c list the steps, and stepper.h the ways to take one.
package march

// #cgo CFLAGS: -std=gnu11 -I${SRCDIR}/../..
import "C"

import (
	"embed"

	_ "github.com/cueig/cueig/cuda/algebra"
	_ "github.com/cueig/cueig/cuda/base"
	_ "github.com/cueig/cueig/cuda/cpu"
	_ "github.com/cueig/cueig/cuda/gpu"
	_ "github.com/cueig/cueig/cuda/kernels/common"
	_ "github.com/cueig/cueig/cuda/kernels/dynamics"
	_ "github.com/cueig/cueig/cuda/kernels/operator"
	_ "github.com/cueig/cueig/cuda/operator"
)

//go:embed *.h
var tracked embed.FS //nolint:unused // see package cuda
