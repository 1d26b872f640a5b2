//go:build cgo

// Package batch solves many matrices on one device: batch.c lists the ways. It is given a route,
// and calls dense for what goes singly.
package batch

// #cgo CFLAGS: -std=gnu11 -I${SRCDIR}/..
import "C"

import (
	"embed"

	_ "github.com/cueig/cueig/cuda/algebra"
	_ "github.com/cueig/cueig/cuda/base"
	_ "github.com/cueig/cueig/cuda/cpu"
	_ "github.com/cueig/cueig/cuda/dense"
	_ "github.com/cueig/cueig/cuda/dense/common"
	_ "github.com/cueig/cueig/cuda/dense/device"
	_ "github.com/cueig/cueig/cuda/dense/two_stage"
	_ "github.com/cueig/cueig/cuda/gpu"
	_ "github.com/cueig/cueig/cuda/kernels/batch"
	_ "github.com/cueig/cueig/cuda/kernels/common"
	_ "github.com/cueig/cueig/cuda/kernels/dense"
)

//go:embed *.h
var tracked embed.FS //nolint:unused // see package cuda
