//go:build cgo

// Package operator is the device code that sums, applies and assembles operators. It builds on kernels/common.
package operator

// #cgo CFLAGS: -std=gnu11 -I${SRCDIR}/../..
import "C"

import (
	"embed"

	_ "github.com/cueig/cueig/cuda/kernels/common"
)

//go:embed *.h images/*.fatbin
var tracked embed.FS //nolint:unused // see package cuda
