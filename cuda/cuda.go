//go:build cgo

// Package cuda compiles cueig's C library into a Go program. It has no Go API: use
// [github.com/cueig/cueig/cgo/cueig].
//
// Each folder below is a package too. The go command vendors, and watches for changes, only the
// files that a package compiles or embeds, and it rebuilds a package only when something that it
// imports has changed. So a folder embeds its headers and images, and imports every folder whose
// headers it reads. This one cannot be imported from below, so base embeds a hash of cueig.h.
package cuda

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
	_ "github.com/cueig/cueig/cuda/dynamics"
	_ "github.com/cueig/cueig/cuda/dynamics/device"
	_ "github.com/cueig/cueig/cuda/dynamics/host"
	_ "github.com/cueig/cueig/cuda/dynamics/march"
	_ "github.com/cueig/cueig/cuda/dynamics/walk"
	_ "github.com/cueig/cueig/cuda/gpu"
	_ "github.com/cueig/cueig/cuda/iterative"
	_ "github.com/cueig/cueig/cuda/kernels/batch"
	_ "github.com/cueig/cueig/cuda/kernels/columns"
	_ "github.com/cueig/cueig/cuda/kernels/common"
	_ "github.com/cueig/cueig/cuda/kernels/dense"
	_ "github.com/cueig/cueig/cuda/kernels/dense/two_stage"
	_ "github.com/cueig/cueig/cuda/kernels/dynamics"
	_ "github.com/cueig/cueig/cuda/kernels/operator"
	_ "github.com/cueig/cueig/cuda/operator"
	_ "github.com/cueig/cueig/cuda/pairs"
	_ "github.com/cueig/cueig/cuda/reduced"
	_ "github.com/cueig/cueig/cuda/solver"
)

//go:embed cueig.h
var tracked embed.FS //nolint:unused // see above
