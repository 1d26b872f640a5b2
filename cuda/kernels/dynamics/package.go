//go:build cgo

// Package dynamics is the device code for pulses and trajectories. It builds on kernels/common and
// kernels/operator.
package dynamics

// #cgo CFLAGS: -std=gnu11 -I${SRCDIR}/../..
import "C"

import (
	"embed"

	_ "github.com/cueig/cueig/cuda/kernels/common"
)

//go:embed *.h images/*.fatbin
var tracked embed.FS //nolint:unused // see package cuda
