//go:build cgo

// Package operator keeps operators, as matrices or as sums of Kronecker products. action.h is
// the interface to those on either device, product.h their tuned form for many products, and eigen.c
// solves one, a block at a time.
package operator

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
	_ "github.com/cueig/cueig/cuda/dense/host"
	_ "github.com/cueig/cueig/cuda/gpu"
	_ "github.com/cueig/cueig/cuda/kernels/batch"
	_ "github.com/cueig/cueig/cuda/kernels/columns"
	_ "github.com/cueig/cueig/cuda/kernels/common"
	_ "github.com/cueig/cueig/cuda/kernels/operator"
	_ "github.com/cueig/cueig/cuda/reduced"
	_ "github.com/cueig/cueig/cuda/solver"
)

//go:embed *.h
var tracked embed.FS //nolint:unused // see package cuda
