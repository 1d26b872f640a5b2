//go:build cgo

// This file and the others named native are the whole boundary with C.

package cueig

/*
#cgo CFLAGS: -I${SRCDIR}/../../cuda
#cgo noescape cueig_options_vet
#cgo nocallback cueig_options_vet
#include <stdlib.h>
#include "base/budget.h"
#include "base/options.h"

int cueig_go_progress(uintptr_t listener, int64_t done, int64_t total);

static int forward(void *listener, int64_t done, int64_t total) {
  return cueig_go_progress((uintptr_t)listener, done, total);
}

// A call's structs. They live in C's memory because options.user holds a number, not a pointer.
typedef struct frame {
  cueig_options options;
  cueig_info info;
  cueig_error error;
  int64_t count;
} frame;

static void clear_frame(frame *f) {
  *f = (frame){.info.size = sizeof f->info, .error.size = sizeof f->error};
}

static void listen_to(frame *f, uintptr_t listener) {
  f->options.progress = forward;
  f->options.user = (void *)listener;
}
*/
import "C"

import (
	"context"
	"runtime"
	"runtime/cgo"
	"unsafe"
)

// A handle is a C solver, Hamiltonian or Lindbladian. It serves one call at a time.
type handle struct {
	solver      *C.cueig_solver
	hamiltonian *C.cueig_hamiltonian
	lindbladian *C.cueig_lindbladian
	frame       *C.frame
}

// A frame holds the structs of one call.
type frame = C.frame

// An array is a C buffer.
type array struct {
	buffer   *C.cueig_buffer
	borrowed runtime.Pinner // holds wrapped memory, if that is Go's
}

// native pins the list of devices and the metric, which the options point to.
func (s *settings) native(pinner *runtime.Pinner) C.cueig_options {
	flag := func(set bool) C.int {
		if set {
			return 1
		}
		return 0
	}
	options := C.cueig_options{
		size:         C.sizeof_cueig_options,
		backend:      C.cueig_backend(s.backend),
		algorithm:    C.cueig_algorithm(s.algorithm),
		values_only:  flag(s.valuesOnly),
		row_major:    flag(s.rowMajor),
		triangle:     C.cueig_triangle(s.triangle),
		stride:       C.int64_t(s.stride),
		_range:       C.cueig_range(s.selection),
		memory_limit: C.int64_t(s.memoryLimit),
		tolerance:    C.double(s.tolerance),
		unitary:      flag(s.unitary),
		adjoint_a:    flag(s.adjointA),
		adjoint_b:    flag(s.adjointB),
	}
	if s.metric.data != nil {
		pinner.Pin(s.metric.data)
		options.metric, options.metric_count = s.metric.data, C.int64_t(s.metric.count)
	}
	if len(s.devices) > 0 {
		pinner.Pin(&s.devices[0])
		options.devices, options.device_count = (*C.int)(&s.devices[0]), C.int64_t(len(s.devices))
	}
	switch s.selection {
	case selectIndices, selectHighest: // until it is fitted, Highest(k) stands for any k pairs
		options._range = C.CUEIG_RANGE_INDICES
		options.first, options.last = C.int64_t(s.first), C.int64_t(s.last)
	case selectInterval:
		options.lower, options.upper = C.double(s.lower), C.double(s.upper)
	}
	return options
}

// These do not compile unless Go numbers the calls and the topics as C does.
var (
	_ = [1]struct{}{}[callPairs-C.CUEIG_CALL_PAIRS]
	_ = [1]struct{}{}[1<<aboutPulses-C.CUEIG_ABOUT_PULSES]
	_ = [1]struct{}{}[1<<aboutTolerance-C.CUEIG_ABOUT_TOLERANCE]
)

func takes(c call, t topic) bool { return C.cueig_call_topics(C.cueig_call(c))&(1<<t) != 0 }

// vet has C judge a call's settings. owner holds the place of its Solver, if it has one.
func vet(c call, n int, s, owner *settings) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	named := C.cueig_named_options{options: s.native(&pinner), pulses: C.int64_t(s.pulses), every: C.int64_t(s.every)}
	for t, name := range s.given {
		if name != "" {
			named.topics |= 1 << t
		}
	}
	place := (&settings{backend: owner.backend, devices: owner.devices}).native(&pinner)
	var e C.cueig_error
	return outcome(C.cueig_options_vet(&named, &place, C.cueig_call(c), C.int64_t(n), &e), &e)
}

var kinds = map[C.cueig_status]error{
	C.CUEIG_ERROR_SHAPE:          ErrShape,
	C.CUEIG_ERROR_OPTION:         ErrOption,
	C.CUEIG_ERROR_NOT_HERMITIAN:  ErrNotHermitian,
	C.CUEIG_ERROR_NOT_FINITE:     ErrNotFinite,
	C.CUEIG_ERROR_NO_GPU:         ErrNoGPU,
	C.CUEIG_ERROR_OUT_OF_MEMORY:  ErrOutOfMemory,
	C.CUEIG_ERROR_NO_CONVERGENCE: ErrNoConvergence,
	C.CUEIG_ERROR_DEVICE_LOST:    ErrDeviceLost,

	C.CUEIG_ERROR_NOT_POSITIVE_DEFINITE: ErrNotPositiveDefinite,
	C.CUEIG_ERROR_NOT_UNITARY:           ErrNotUnitary,
}

func outcome(status C.cueig_status, e *C.cueig_error) error {
	if status == C.CUEIG_OK {
		return nil
	}
	return &Error{
		Member: int(e.member), Row: int(e.row), Col: int(e.col),
		Needed: int64(e.needed), Free: int64(e.free),
		kind: kinds[status], message: C.GoString(&e.message[0]),
	}
}

// attempt runs a C call that has no frame.
func attempt(call func(*C.cueig_error) C.cueig_status) error {
	e := &C.cueig_error{size: C.sizeof_cueig_error}
	return outcome(call(e), e)
}

func newHandle(s *settings) (*handle, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	place := (&settings{backend: s.backend, devices: s.devices, algorithm: s.algorithm}).native(&pinner)
	var solver *C.cueig_solver
	err := attempt(func(e *C.cueig_error) C.cueig_status { return C.cueig_solver_create(&solver, &place, e) })
	if err != nil {
		return nil, err
	}
	return &handle{solver: solver, frame: newFrame()}, nil
}

func newHamiltonianHandle(t element, operators []unsafe.Pointer, n int, s *settings) (*handle, error) {
	var pinner runtime.Pinner // C may see Go pointers in Go memory only if they are pinned
	defer pinner.Unpin()
	for _, operator := range operators {
		if operator != nil {
			pinner.Pin(operator)
		}
	}
	options := s.native(&pinner)
	var hamiltonian *C.cueig_hamiltonian
	err := attempt(func(e *C.cueig_error) C.cueig_status {
		return C.cueig_hamiltonian_create(&hamiltonian, C.cueig_type(t), unsafe.SliceData(operators),
			C.int64_t(len(operators)), C.int64_t(n), &options, e)
	})
	if err != nil {
		return nil, err
	}
	return &handle{hamiltonian: hamiltonian, frame: newFrame()}, nil
}

func newFrame() *C.frame {
	frame := (*C.frame)(C.malloc(C.sizeof_frame))
	C.clear_frame(frame)
	return frame
}

func (h *handle) trim() { C.cueig_solver_trim(h.solver) }

func (h *handle) destroy() {
	C.cueig_solver_destroy(h.solver)
	C.cueig_hamiltonian_destroy(h.hamiltonian)
	C.cueig_lindbladian_destroy(h.lindbladian)
	C.free(unsafe.Pointer(h.frame))
}

// run makes a C call that may report progress and be cancelled.
func (h *handle) run(ctx context.Context, s *settings, call func(*C.frame) C.cueig_status) (Info, error) {
	f := h.frame
	C.clear_frame(f)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	f.options = s.native(&pinner)
	if s.progress != nil || ctx.Done() != nil {
		l := &listener{ctx: ctx, report: s.progress, done: -1}
		id := cgo.NewHandle(l)
		defer l.resumePanic()
		defer id.Delete()
		C.listen_to(f, C.uintptr_t(id))
	}
	switch status := call(f); status {
	case C.CUEIG_OK:
		return Info{
			Backend: Backend(f.info.backend), Device: int(f.info.device),
			Algorithm: Algorithm(f.info.algorithm), Reason: C.GoString(&f.info.reason[0]),
			Blocks: int(f.info.blocks), Real: f.info.real != 0, Bandwidth: int(f.info.bandwidth),
		}, nil
	case C.CUEIG_ERROR_CANCELLED:
		return Info{}, ctx.Err()
	default:
		return Info{}, outcome(status, &f.error)
	}
}

func (h *handle) solve(ctx context.Context, t element, a unsafe.Pointer, n int, s *settings) (int, Info, error) {
	info, err := h.run(ctx, s, func(f *C.frame) C.cueig_status {
		return C.cueig_solve(h.solver, C.cueig_type(t), a, C.int64_t(n), &f.options, &f.count, &f.info, &f.error)
	})
	return int(h.frame.count), info, err
}

func (h *handle) fetch(values []float64, vectors unsafe.Pointer) error {
	e := &h.frame.error
	return outcome(C.cueig_fetch(h.solver, (*C.double)(address(values)), vectors, e), e)
}

func (h *handle) eigenBatch(ctx context.Context, t element, a unsafe.Pointer, n, members int, values []float64, vectors unsafe.Pointer, s *settings) (Info, error) {
	return h.run(ctx, s, func(f *C.frame) C.cueig_status {
		return C.cueig_eigen_batch(h.solver, C.cueig_type(t), a, C.int64_t(n), C.int64_t(members), &f.options,
			(*C.double)(address(values)), vectors, &f.info, &f.error)
	})
}

func (h *handle) eigenBuffer(ctx context.Context, values, vectors, a *array, n int, s *settings) (Info, error) {
	return h.run(ctx, s, func(f *C.frame) C.cueig_status {
		return C.cueig_eigen_buffer(h.solver, values.native(), vectors.native(), a.native(), C.int64_t(n), &f.options, &f.info, &f.error)
	})
}

func (h *handle) sweep(ctx context.Context, c []float64, points int, values []float64, vectors unsafe.Pointer, s *settings) (Info, error) {
	return h.run(ctx, s, func(f *C.frame) C.cueig_status {
		return C.cueig_hamiltonian_sweep(h.hamiltonian, (*C.double)(address(c)), C.int64_t(points), &f.options,
			(*C.double)(address(values)), vectors, &f.info, &f.error)
	})
}

func (h *handle) propagator(ctx context.Context, c []float64, slices int, dt float64, dst []complex128, s *settings) error {
	_, err := h.run(ctx, s, func(f *C.frame) C.cueig_status {
		return C.cueig_hamiltonian_propagator(h.hamiltonian, (*C.double)(address(c)), C.int64_t(s.pulses), C.int64_t(slices),
			C.double(dt), &f.options, address(dst), &f.error)
	})
	return err
}

func (h *handle) gradient(ctx context.Context, c []float64, slices int, dt float64, target, grad []complex128, s *settings) (overlap complex128, err error) {
	_, err = h.run(ctx, s, func(f *C.frame) C.cueig_status {
		return C.cueig_hamiltonian_gradient(h.hamiltonian, (*C.double)(address(c)), C.int64_t(s.pulses), C.int64_t(slices),
			C.double(dt), address(target), &f.options, unsafe.Pointer(&overlap), address(grad), &f.error)
	})
	return overlap, err
}

func vectorAdd(t element, dst, a, b unsafe.Pointer, length int, s *settings) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	options := s.native(&pinner)
	return attempt(func(e *C.cueig_error) C.cueig_status {
		return C.cueig_vector_add(C.cueig_type(t), dst, a, b, C.int64_t(length), &options, e)
	})
}

func newArray(t element, length int, s *settings) (*array, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	options := s.native(&pinner)
	var buffer *C.cueig_buffer
	err := attempt(func(e *C.cueig_error) C.cueig_status {
		return C.cueig_buffer_create(&buffer, C.cueig_type(t), C.int64_t(length), &options, e)
	})
	return &array{buffer: buffer}, err
}

func wrapArray(t element, data unsafe.Pointer, length int, device int32) (*array, error) {
	var buffer *C.cueig_buffer
	err := attempt(func(e *C.cueig_error) C.cueig_status {
		return C.cueig_buffer_wrap(&buffer, C.cueig_type(t), data, C.int64_t(length), C.int(device), e)
	})
	if err != nil {
		return nil, err
	}
	a := &array{buffer: buffer}
	if device < 0 && data != nil {
		a.borrowed.Pin(data)
	}
	return a, nil
}

func (a *array) native() *C.cueig_buffer {
	if a == nil {
		return nil
	}
	return a.buffer
}

func (a *array) destroy() {
	C.cueig_buffer_destroy(a.buffer)
	a.borrowed.Unpin()
}

func (a *array) pointer() (unsafe.Pointer, int) {
	var device C.int
	data := C.cueig_buffer_data(a.native(), &device)
	return data, int(device)
}

func (a *array) upload(src unsafe.Pointer, length int) error {
	return attempt(func(e *C.cueig_error) C.cueig_status {
		return C.cueig_buffer_upload(a.native(), src, C.int64_t(length), e)
	})
}

func (a *array) download(dst unsafe.Pointer, length int) error {
	return attempt(func(e *C.cueig_error) C.cueig_status {
		return C.cueig_buffer_download(a.native(), dst, C.int64_t(length), e)
	})
}

func (a *array) add(x, y *array) error {
	return attempt(func(e *C.cueig_error) C.cueig_status {
		return C.cueig_buffer_add(a.native(), x.native(), y.native(), e)
	})
}

func (a *array) multiply(x, y *array, rows, inner, cols int, s *settings) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	options := s.native(&pinner)
	return attempt(func(e *C.cueig_error) C.cueig_status {
		return C.cueig_buffer_multiply(a.native(), x.native(), y.native(),
			C.int64_t(rows), C.int64_t(inner), C.int64_t(cols), &options, e)
	})
}

// checkHeap refuses bytes that Go's heap could not grow by.
func checkHeap(bytes int64) error {
	if bytes < C.CUEIG_ASK_FROM_BYTES {
		return nil
	}
	const step = 64 << 20 // in which the heap takes address space
	return attempt(func(e *C.cueig_error) C.cueig_status { return C.cueig_budget_check_heap(C.int64_t(bytes), step, e) })
}

// isScarce says whether bytes are much of what the process's limits leave.
func isScarce(bytes int64) bool {
	return bytes >= C.CUEIG_ASK_FROM_BYTES && bool(C.cueig_budget_is_scarce(C.int64_t(bytes)))
}

func diagnose() string {
	text := make([]byte, 32<<10)
	length := C.cueig_diagnose((*C.char)(unsafe.Pointer(&text[0])), C.size_t(len(text)))
	return string(text[:min(int(length), len(text)-1)])
}
