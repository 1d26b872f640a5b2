//go:build cgo

package cueig_test

import (
	"fmt"
	"log"
	"math"

	"github.com/cueig/cueig/cgo/cueig"
)

// Two orbitals that overlap by a quarter have the levels (α ± β) / (1 ± S).
func ExampleMetric() {
	h := []float64{-1, -0.5, -0.5, -1}
	overlap := []float64{1, 0.25, 0.25, 1}
	result, err := cueig.Eigen(h, 2, cueig.Metric(overlap))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f %.4f\n", result.Values, result.Vector(0))
	// Output: [-1.2000 -0.6667] [0.6325 0.6325]
}

// The gate iSWAP leaves two states alone, and turns the other two by a quarter either way.
func ExampleUnitary() {
	gate := []complex128{1, 0, 0, 0, 0, 0, 1i, 0, 0, 1i, 0, 0, 0, 0, 0, 1}
	result, err := cueig.Eigen(gate, 4, cueig.Unitary())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("from %.2f π to %.2f π\n", result.Values[0]/math.Pi, result.Values[3]/math.Pi)
	// Output: from -0.50 π to 0.50 π
}

// X'X, for X of 3 x 2.
func ExampleBuffer_Mul() {
	x, err := cueig.NewBuffer[float64](6)
	if err != nil {
		log.Fatal(err)
	}
	defer x.Close()
	gram, err := cueig.NewBuffer[float64](4)
	if err != nil {
		log.Fatal(err)
	}
	defer gram.Close()

	entries := make([]float64, 4)
	fmt.Println(x.Upload([]float64{1, 2, 3, 4, 5, 6}), gram.Mul(x, x, 2, 3, 2, cueig.AdjointA()), gram.Download(entries))
	fmt.Println(entries)
	// Output:
	// <nil> <nil> <nil>
	// [14 32 32 77]
}
