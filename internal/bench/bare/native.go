//go:build cgo

package bare

/*
#cgo CFLAGS: -std=gnu11 -I${SRCDIR}/../../../cuda
#include "bare.h"
*/
import "C"

import (
	"cmp"
	"unsafe"

	"github.com/cueig/cueig/cgo/cueig"
)

type device struct {
	gpu    *C.cueig_gpu
	detail *C.cueig_error
}

type failure struct {
	kind    error
	message string
}

func (f failure) Error() string { return f.message }
func (f failure) Unwrap() error { return f.kind }

func (d *device) check(status C.cueig_status) error {
	var kind error
	switch status {
	case C.CUEIG_OK:
		return nil
	case C.CUEIG_ERROR_NO_GPU:
		kind = cueig.ErrNoGPU
	case C.CUEIG_ERROR_OUT_OF_MEMORY:
		kind = cueig.ErrOutOfMemory
	}
	return failure{kind, C.GoString(&d.detail.message[0])}
}

func open() (*device, error) {
	var gpu *C.cueig_gpu
	d := &device{detail: new(C.cueig_error)}
	if err := d.check(C.cueig_gpu_open(&gpu, 0, d.detail)); err != nil {
		return nil, err
	}
	d.gpu = gpu
	return d, nil
}

func (d *device) name() string { return C.GoString(&d.gpu.card.name[0]) }

func (d *device) cusolverVersion() int { return int(d.gpu.card.cusolver_version) }

func (d *device) offersStages() bool { return bool(C.cueig_bare_offers_stages(d.gpu)) }

func (d *device) trim() { C.cueig_gpu_trim(d.gpu) }

func (d *device) copy(bytes int64) error {
	return d.check(C.cueig_bare_copy(d.gpu, C.int64_t(bytes), d.detail))
}

func product[W float64 | complex128](d *device, adjoint bool, m, n, k int, a, b, c []W) error {
	return d.check(C.cueig_bare_product(d.gpu, typeOf[W](), C.bool(adjoint), C.int(m), C.int(n), C.int(k),
		address(a), address(b), address(c), d.detail))
}

func eigen[T cueig.Scalar](d *device, a, metric []T, n int, job Job, more More) (*Solution[T], error) {
	e := &C.cueig_bare_eigen{
		_type: typeOf[T](), n: C.int64_t(n), lowest: C.int64_t(job.Lowest), vectors: C.bool(!job.ValuesOnly),
		stages: C.int(job.Stages), has_metric: metric != nil,
	}
	if err := d.check(C.cueig_bare_prepare(d.gpu, e, address(a), address(metric), d.detail)); err != nil {
		return nil, err
	}
	hostWork := make([]complex128, e.host_bytes/16+1)
	seconds, err := more.Time(
		func() error { return d.check(C.cueig_bare_restore(d.gpu, e, d.detail)) },
		func() error { return d.check(C.cueig_bare_solve(d.gpu, e, address(hostWork), d.detail)) })
	if err != nil {
		return nil, err
	}

	count := cmp.Or(job.Lowest, n)
	s := &Solution[T]{Seconds: seconds, WorkspaceBytes: int64(e.device_bytes), Values: make([]float64, count)}
	if !job.ValuesOnly && !job.Discard {
		s.Vectors = make([]T, n*count)
	}
	values := address(s.Values)
	var singles []float32
	if e._type == C.CUEIG_FLOAT32 || e._type == C.CUEIG_COMPLEX64 {
		singles = make([]float32, count)
		values = address(singles)
	}
	if err := d.check(C.cueig_bare_fetch(d.gpu, e, C.int64_t(count), values, address(s.Vectors), d.detail)); err != nil {
		return nil, err
	}
	for i, w := range singles {
		s.Values[i] = float64(w)
	}
	return s, nil
}

func address[T cueig.Scalar](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func typeOf[T cueig.Scalar]() C.cueig_type {
	switch any(T(0)).(type) {
	case float32:
		return C.CUEIG_FLOAT32
	case float64:
		return C.CUEIG_FLOAT64
	case complex64:
		return C.CUEIG_COMPLEX64
	default:
		return C.CUEIG_COMPLEX128
	}
}
