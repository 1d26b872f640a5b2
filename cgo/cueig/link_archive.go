//go:build cgo && cueig_archive

package cueig

// #cgo LDFLAGS: ${SRCDIR}/../../build/libcueig.a
// #cgo linux LDFLAGS: -ldl -lm -lpthread
import "C"

// If this is undefined, run make: it builds the archive and records its hash.
var _ = archiveHash
