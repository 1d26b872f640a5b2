// This program loads cueig.dll, from its own folder, and calls the two legacy functions. It needs no
// cgo and no C compiler.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"syscall"
	"unsafe"
)

func main() {
	self, err := os.Executable()
	if err != nil {
		log.Fatal(err)
	}
	dll := syscall.NewLazyDLL(filepath.Join(filepath.Dir(self), "cueig.dll"))

	a, b, sum := []int32{1, 2, 3}, []int32{10, 20, 30}, make([]int32, 3)
	check(dll.NewProc("vectorAdd").Call(uintptr(unsafe.Pointer(&sum[0])),
		uintptr(unsafe.Pointer(&a[0])), uintptr(unsafe.Pointer(&b[0])), uintptr(len(sum))))
	fmt.Println(sum)

	matrix, values, vectors := []float32{2, 1, 1, 2}, make([]float32, 2), make([]float32, 4)
	check(dll.NewProc("computeEigen").Call(uintptr(unsafe.Pointer(&matrix[0])),
		uintptr(unsafe.Pointer(&values[0])), uintptr(unsafe.Pointer(&vectors[0])), uintptr(len(values))))
	fmt.Printf("%.4f %.4f\n", values, vectors)
}

// check reads a C int, which fills only half of the result.
func check(result, _ uintptr, _ error) {
	if status := int32(result); status != 0 {
		log.Fatalf("cueig failed with status %d", -status)
	}
}
