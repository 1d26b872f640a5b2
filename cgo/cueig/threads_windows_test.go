//go:build cgo

package cueig_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

const twoThreadsVariable = "CUEIG_TEST_TWO_THREADS"

// Only init is sure to run on the main thread, and to keep other goroutines off it.
func init() {
	if os.Getenv(twoThreadsVariable) == "" {
		return
	}
	other := make(chan []complex128)
	go func() { other <- drivenOscillator() }()
	fmt.Printf("%x\n%x", drivenOscillator(), <-other)
	os.Exit(0)
}

// drivenOscillator returns the state after a ramp that takes series of many lengths.
func drivenOscillator() []complex128 {
	const n, slices = 12, 200
	h, err := cueig.NewHamiltonianOf[float64]([]op.Operator{op.Number(n), op.Sum(op.Destroy(n), op.Create(n))})
	if err != nil {
		log.Fatal(err)
	}
	var c []float64
	for i := range slices {
		c = append(c, float64(i)/slices, 0.1)
	}
	var path cueig.Trajectory
	if err := errors.Join(h.Evolve(context.Background(), &path, []complex128{0: 1, n - 1: 0}, c, 1), h.Close()); err != nil {
		log.Fatal(err)
	}
	return path.Final
}

// The main thread's x87 has 64 bits, and the others' 53.
func TestSameBitsOnEveryThread(t *testing.T) {
	child := thisProgram(t.Context(), t)
	child.Env = append(os.Environ(), twoThreadsVariable+"=1")
	out, err := child.Output()
	must(t, err)
	if onMain, onOther, _ := strings.Cut(string(out), "\n"); onMain == "" || onMain != onOther {
		t.Errorf("the main thread got\n%s\nand another\n%s", onMain, onOther)
	}
}
