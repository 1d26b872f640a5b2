//go:build cgo

// Package cuda compiles cueig's C library into a Go program. It has no Go API: use
// [github.com/cueig/cueig/cgo/cueig].
package cuda

// #cgo CFLAGS: -std=gnu11 -I${SRCDIR}
// #cgo linux LDFLAGS: -ldl -lm -lpthread
import "C"

import "embed"

// The assembler reads the images, unseen by the go command. Embedding them too makes it vendor
// them, and rebuild this package and its importers when they or the header change.
//
//go:embed images/*.fatbin cueig.h
var tracked embed.FS //nolint:unused // see above
