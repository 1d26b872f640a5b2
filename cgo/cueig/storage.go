package cueig

import (
	"os"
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
	// Every host has this much, so a smaller result is not worth a system call.
	checkFromBytes = 64 << 20
)

// spare returns storage for reuse, unless writing to it would change the input.
func spare[S, T Number](storage []S, input []T) []S {
	storage = storage[:cap(storage)]
	s, i := uintptr(address(storage)), uintptr(address(input))
	if s < i+uintptr(sizeOf(input)) && i < s+uintptr(sizeOf(storage)) {
		return nil
	}
	return storage
}

func sizeOf[T Number](s []T) int { return len(s) * int(unsafe.Sizeof(s[0])) }

// fits refuses a result of so many vectors, each with its value, that the host could never hold. Go
// would end the process instead.
func fits[T Scalar](vectors, height int) error {
	needed := float64(vectors) * float64(height*int(unsafe.Sizeof(*new(T)))+8)
	if needed < checkFromBytes {
		return nil
	}
	available := hostMemory()
	if available == 0 || needed <= float64(available) {
		return nil
	}
	e := failure(ErrOutOfMemory, "out of memory on the host: the result needs %.0f bytes, of %d", needed, available)
	e.Needed, e.Free = int64(min(needed, 1<<62)), available
	return e
}

// resize returns a slice of the given length, in storage if that has room.
func resize[T Number](storage []T, length int) []T { return prepare(storage, length)(true) }

// prepare starts a resize. The function that it returns waits for the slice, and cuts the work short
// if the slice is no longer wanted.
func prepare[T Number](storage []T, length int) func(wanted bool) []T {
	if length <= cap(storage) {
		return func(bool) []T { return storage[:length] }
	}
	if length*int(unsafe.Sizeof(storage[0])) < touchFromBytes {
		return func(bool) []T { return make([]T, length) }
	}
	var unwanted atomic.Bool
	ready := make(chan []T, 1)
	go func() {
		s := make([]T, length)
		touch(s, &unwanted)
		ready <- s
	}()
	return func(wanted bool) []T {
		unwanted.Store(!wanted)
		return <-ready
	}
}

// touch makes the system back every page of s, unless told to stop.
func touch[T Number](s []T, stop *atomic.Bool) {
	step := os.Getpagesize() / int(unsafe.Sizeof(s[0]))
	var group sync.WaitGroup
	for t := range touchers {
		group.Add(1)
		go func(part []T) {
			defer group.Done()
			for i := 0; i < len(part) && !stop.Load(); i += step {
				part[i] = 0
			}
		}(s[t*len(s)/touchers : (t+1)*len(s)/touchers])
	}
	group.Wait()
}
