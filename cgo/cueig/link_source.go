//go:build cgo && !cueig_archive

package cueig

import (
	_ "github.com/cueig/cueig/cuda"          // compiles the C library into the program
	_ "github.com/cueig/cueig/cuda/base"     // whose headers native.go reads
	_ "github.com/cueig/cueig/cuda/operator" // and native_operator.go
)
