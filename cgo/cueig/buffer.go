package cueig

import (
	"runtime"
	"sync"
)

// A Buffer is an array that stays on the GPU between calls, or in host memory where there is none.
// As with a slice, calls that write to it must not overlap other calls that use it.
type Buffer[T Number] struct {
	length int
	bufferState
}

// bufferState counts the calls that are using an array, so that Close can wait for them.
type bufferState struct {
	mu      sync.Mutex
	array   *array // nil once closed
	users   sync.WaitGroup
	cleanup runtime.Cleanup
}

// NewBuffer returns a Buffer of zeros. Only [OnGPU], [OnCPU] and [MemoryLimit] apply. Close it to
// free its memory promptly.
func NewBuffer[T Number](length int, opts ...Option) (*Buffer[T], error) {
	s, err := placeSettings("NewBuffer", opts)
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
	b := &Buffer[T]{length: length, bufferState: bufferState{array: a}}
	b.cleanup = runtime.AddCleanup(b, (*array).destroy, a)
	return b, nil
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
	return use(func(a []*array) error { return a[0].upload(address(src), len(src)) }, b.state())
}

// Download copies the Buffer into dst, which must have Len elements.
func (b *Buffer[T]) Download(dst []T) error {
	return use(func(a []*array) error { return a[0].download(address(dst), len(dst)) }, b.state())
}

// Add sets the Buffer to x + y. All three must have one length and live in one place, and any of
// them may be the same.
func (b *Buffer[T]) Add(x, y *Buffer[T]) error {
	return use(func(a []*array) error { return a[0].add(a[1], a[2]) }, b.state(), x.state(), y.state())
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

func (b *Buffer[T]) state() *bufferState {
	if b == nil {
		return nil
	}
	return &b.bufferState
}

// use calls work with the buffers' arrays, none of which is freed meanwhile. A nil buffer gives a
// nil array.
func use(work func([]*array) error, buffers ...*bufferState) error {
	arrays := make([]*array, len(buffers))
	for i, b := range buffers {
		if b == nil {
			continue
		}
		b.mu.Lock()
		if arrays[i] = b.array; arrays[i] != nil {
			b.users.Add(1)
			defer b.users.Done()
		}
		b.mu.Unlock()
		if arrays[i] == nil {
			return fail(ErrClosed, "the Buffer is closed")
		}
	}
	return work(arrays)
}
