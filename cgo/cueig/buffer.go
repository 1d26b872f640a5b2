package cueig

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Buffer is an array that stays on the GPU between calls, or in host memory where there is none.
// Calls that only read it run side by side; one that writes to it has it alone.
type Buffer[T Number] struct {
	length int
	bufferState
}

// bufferState counts the calls that are using an array, so that Close can wait for them, and has
// them take turns.
type bufferState struct {
	mu      sync.Mutex
	array   *array // nil once closed
	users   sync.WaitGroup
	cleanup runtime.Cleanup

	entries sync.RWMutex
	serial  uint64 // a call locks its buffers in this order, so that no two calls wait for each other
}

var buffersMade atomic.Uint64

// NewBuffer returns a Buffer of zeros. Only [OnGPU], [OnCPU] and [MemoryLimit] apply. Close it to
// free its memory promptly.
func NewBuffer[T Number](length int, opts ...Option) (*Buffer[T], error) {
	s, err := new(settings).read(callNewBuffer, -1, opts)
	if err != nil {
		return nil, err
	}
	a, err := newArray(elementOf[T](), length, s)
	if shared.relieves(err, s) {
		a, err = newArray(elementOf[T](), length, s)
	}
	if err != nil {
		return nil, err
	}
	return bufferOf[T](a, length), nil
}

// WrapBuffer returns a Buffer over length elements at p, which other code owns: on the GPU with that
// ordinal, aligned to 16 bytes, or on the host if device is -1. The memory must outlast the Buffer, and
// Close frees nothing. Other work on it must have finished before a call uses the Buffer.
func WrapBuffer[T Number](p unsafe.Pointer, length, device int) (*Buffer[T], error) {
	if device != int(int32(device)) {
		return nil, fail(ErrOption, "%d is not a device's ordinal", device)
	}
	a, err := wrapArray(elementOf[T](), p, length, int32(device))
	if err != nil {
		return nil, err
	}
	return bufferOf[T](a, length), nil
}

func bufferOf[T Number](a *array, length int) *Buffer[T] {
	b := &Buffer[T]{length: length, bufferState: bufferState{serial: buffersMade.Add(1), array: a}}
	b.cleanup = runtime.AddCleanup(b, (*array).destroy, a)
	return b
}

// Len returns the number of elements.
func (b *Buffer[T]) Len() int {
	if b == nil {
		return 0
	}
	return b.length
}

// Upload copies src, which must have Len elements, into the Buffer.
func (b *Buffer[T]) Upload(src []T) error {
	return use(func(a []*array) error { return a[0].upload(address(src), len(src)) }, b.toWrite())
}

// Download copies the Buffer into dst, which must have Len elements.
func (b *Buffer[T]) Download(dst []T) error {
	return use(func(a []*array) error { return a[0].download(address(dst), len(dst)) }, b.toRead())
}

// Add sets the Buffer to x + y. All three must have one length and live in one place, and any of
// them may be the same.
func (b *Buffer[T]) Add(x, y *Buffer[T]) error {
	return use(func(a []*array) error { return a[0].add(a[1], a[2]) }, b.toWrite(), x.toRead(), y.toRead())
}

// Mul sets the Buffer to A B, for column-major A of rows x inner in x and B of inner x cols in y. If they
// hold several matrices each, it takes the product of each pair. All three must live in one place, and
// the Buffer may not overlap a factor. Only [AdjointA] and [AdjointB] apply, and integers give [ErrOption].
func (b *Buffer[T]) Mul(x, y *Buffer[T], rows, inner, cols int, opts ...Option) error {
	s, err := new(settings).read(callMul, -1, opts)
	if err != nil {
		return err
	}
	return use(func(a []*array) error { return a[0].multiply(a[1], a[2], rows, inner, cols, s) },
		b.toWrite(), x.toRead(), y.toRead())
}

// Pointer returns the address of the elements, for other CUDA code, and the ordinal of their device,
// which is -1 on the host. The address is good while the Buffer is open and reachable; a closed one
// gives nil. Work on it must have finished before the next call that uses the Buffer.
func (b *Buffer[T]) Pointer() (p unsafe.Pointer, device int) {
	device = -1
	_ = use(func(a []*array) error { p, device = a[0].pointer(); return nil }, b.toRead()) // fails only if closed
	return p, device
}

// Close waits for the calls that are using the Buffer, and frees it. Closing twice is harmless.
func (b *Buffer[T]) Close() error {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	a := b.array
	b.array = nil
	b.mu.Unlock()
	if a != nil {
		b.users.Wait()
		b.cleanup.Stop()
		a.destroy()
	}
	return nil
}

// A claim is a call's need of a buffer, which may be nil.
type claim struct {
	*bufferState
	writes bool
}

func (b *Buffer[T]) toRead() claim {
	if b == nil {
		return claim{}
	}
	return claim{bufferState: &b.bufferState}
}

func (b *Buffer[T]) toWrite() claim { return claim{b.toRead().bufferState, true} }

// use calls work with the buffers' arrays, none of which is freed meanwhile. A nil buffer gives a
// nil array.
func use(work func([]*array) error, claims ...claim) error {
	arrays := make([]*array, len(claims))
	for i, c := range claims {
		if c.bufferState == nil {
			continue
		}
		c.mu.Lock()
		if arrays[i] = c.array; arrays[i] != nil {
			c.users.Add(1)
			defer c.users.Done()
		}
		c.mu.Unlock()
		if arrays[i] == nil {
			return fail(ErrClosed, "the Buffer is closed")
		}
	}
	for _, c := range inLockingOrder(claims) {
		if c.writes {
			c.entries.Lock()
			defer c.entries.Unlock()
		} else {
			c.entries.RLock()
			defer c.entries.RUnlock()
		}
	}
	return work(arrays)
}

// inLockingOrder returns one claim for each buffer, by serial number. It writes if any of them does.
func inLockingOrder(claims []claim) []claim {
	claims = slices.DeleteFunc(claims, func(c claim) bool { return c.bufferState == nil })
	slices.SortFunc(claims, func(x, y claim) int { return cmp.Compare(x.serial, y.serial) })
	for i := len(claims) - 1; i > 0; i-- {
		if claims[i].bufferState == claims[i-1].bufferState && claims[i].writes {
			claims[i-1].writes = true
		}
	}
	return slices.CompactFunc(claims, func(x, y claim) bool { return x.bufferState == y.bufferState })
}
