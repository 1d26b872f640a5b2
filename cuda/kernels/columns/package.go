//go:build cgo

// Package columns has steps that go column by column, each written once as C for the CPU and as a
// kernel for the GPU. It builds on kernels/common.
package columns

// #cgo CFLAGS: -std=gnu11 -I${SRCDIR}/../..
import "C"

import (
	"embed"

	_ "github.com/cueig/cueig/cuda/kernels/common"
)

//go:embed *.h images/*.fatbin
var tracked embed.FS //nolint:unused // see package cuda
