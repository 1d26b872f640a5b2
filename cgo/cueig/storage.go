package cueig

import (
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	// A download into pages never touched runs at a thirtieth of the bus's rate. From this size on,
	// that costs more than starting goroutines to touch them.
	touchFromBytes = 1 << 20
	// More than this many contend in the kernel, and take cores from the upload.
	touchers = 4
)

// A storage holds a result. Its slices never overlap the input, nor, once resized, each other.
type storage[T Scalar] struct {
	values  []float64
	vectors []T
	height  int // of a vector; 0 for values alone
}

// reuse starts from an earlier result's slices, unless writing to them would change the input.
func reuse[T Scalar, I Number](values []float64, vectors []T, input []I, n int, s *settings) storage[T] {
	if s.valuesOnly {
		n = 0
	}
	b := s.metric.bytes()
	return storage[T]{spare(spare(values, input), b), spare(spare(vectors, input), b), n}
}

// spare returns the whole capacity of s, or nil if that overlaps input.
func spare[S, T any](s []S, input []T) []S {
	if s = s[:cap(s)]; overlaps(s, input) {
		return nil
	}
	return s
}

func overlaps[A, B any](a []A, b []B) bool {
	i, j := uintptr(address(a)), uintptr(address(b))
	return i < j+uintptr(sizeOf(b)) && j < i+uintptr(sizeOf(a))
}

func sizeOf[T any](s []T) int { return len(s) * int(unsafe.Sizeof(s[0])) }

// lacks returns the bytes that a resize would allocate. A product of ints could overflow.
func (s *storage[T]) lacks(pairs int) int64 {
	var bytes float64
	if pairs > cap(s.values) {
		bytes = 8 * float64(pairs)
	}
	if length := float64(pairs) * float64(s.height); length > float64(cap(s.vectors)) {
		bytes += length * float64(unsafe.Sizeof(s.vectors[0]))
	}
	return int64(min(bytes, 1<<62))
}

// scarceTurn lets one result at a time be checked, allocated and touched.
var scarceTurn sync.Mutex

// admit refuses bytes that the host could not hold. Go would end the process instead.
func admit(bytes int64) error {
	if checkHeap(bytes) == nil {
		return nil
	}
	debug.FreeOSMemory() // a cgroup counts garbage too
	return checkHeap(bytes)
}

// resize makes room for so many pairs.
func (s *storage[T]) resize(pairs int) error {
	bytes := s.lacks(pairs)
	if isScarce(bytes) {
		scarceTurn.Lock()
		defer scarceTurn.Unlock()
	}
	if err := admit(bytes); err != nil {
		return err
	}
	s.grow(pairs, nil)
	return nil
}

// prepare is a resize that goes on beside a solve of inputBytes, where there is ample room for both.
// The function that it returns waits for it, and cuts it short if the result is no longer wanted.
// It is nil if the resize is already done.
func (s *storage[T]) prepare(pairs, inputBytes int) (wait func(wanted bool) storage[T], err error) {
	bytes := s.lacks(pairs)
	if bytes < touchFromBytes || isScarce(max(bytes, int64(inputBytes))) || checkHeap(bytes) != nil {
		return nil, s.resize(pairs)
	}
	var unwanted atomic.Bool
	ready := make(chan storage[T], 1)
	go func(s storage[T]) {
		s.grow(pairs, &unwanted)
		ready <- s
	}(*s)
	return func(wanted bool) storage[T] {
		unwanted.Store(!wanted)
		return <-ready
	}, nil
}

func (s *storage[T]) grow(pairs int, stop *atomic.Bool) {
	s.vectors, s.values = withLength(s.vectors, pairs*s.height, stop), withLength(s.values, pairs, stop)
	if overlaps(s.values, s.vectors) {
		s.values = withLength[float64](nil, pairs, stop)
	}
}

// withLength returns s at that length if it has room, and otherwise a new slice.
func withLength[T Number](s []T, length int, stop *atomic.Bool) []T {
	if length <= cap(s) {
		return s[:length]
	}
	s = make([]T, length)
	if sizeOf(s) >= touchFromBytes {
		touch(s, stop)
	}
	return s
}

// touch makes the system back every page of s, unless told to stop. stop may be nil.
func touch[T Number](s []T, stop *atomic.Bool) {
	step := os.Getpagesize() / int(unsafe.Sizeof(s[0]))
	var group sync.WaitGroup
	for t := range touchers {
		group.Add(1)
		go func(part []T) {
			defer group.Done()
			for i := 0; i < len(part) && (stop == nil || !stop.Load()); i += step {
				part[i] = 0
			}
		}(s[t*len(s)/touchers : (t+1)*len(s)/touchers])
	}
	group.Wait()
}
