package cueig

import (
	"os"
	"sync"
	"unsafe"
)

const (
	// A download into pages never touched runs at a thirtieth of the bus's rate. From this size on,
	// that costs more than starting goroutines to touch them.
	touchFromBytes = 1 << 20
	// More than this many contend in the kernel, and take cores from the upload.
	touchers = 4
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

// prepare starts to make a slice of the given length, in storage if that has room. The function
// that it returns waits for the slice.
func prepare[T Number](storage []T, length int) func() []T {
	if length <= cap(storage) {
		return func() []T { return storage[:length] }
	}
	if length*int(unsafe.Sizeof(storage[0])) < touchFromBytes {
		return func() []T { return make([]T, length) }
	}
	ready := make(chan []T, 1)
	go func() {
		s := make([]T, length)
		touch(s)
		ready <- s
	}()
	return func() []T { return <-ready }
}

// touch makes the system back every page of s.
func touch[T Number](s []T) {
	step := os.Getpagesize() / int(unsafe.Sizeof(s[0]))
	var group sync.WaitGroup
	for t := range touchers {
		group.Add(1)
		go func(part []T) {
			defer group.Done()
			for i := 0; i < len(part); i += step {
				part[i] = 0
			}
		}(s[t*len(s)/touchers : (t+1)*len(s)/touchers])
	}
	group.Wait()
}
