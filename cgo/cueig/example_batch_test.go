//go:build cgo

package cueig_test

import (
	"fmt"
	"log"

	"github.com/cueig/cueig/cgo/cueig"
)

// Two levels with a coupling of 3 repel as their detuning passes through zero.
func ExampleEigenBatch() {
	detunings := []float64{-4, 0, 4}
	var a []float64
	for _, d := range detunings {
		a = append(a,
			d, 3,
			3, -d,
		)
	}
	batch, err := cueig.EigenBatch(a, 2, cueig.Lowest(1))
	if err != nil {
		log.Fatal(err)
	}
	for i := range batch.Len() {
		ground := batch.At(i)
		fmt.Printf("%2.0f: energy %.0f, state %.3f\n", detunings[i], ground.Values[0], ground.Vector(0))
	}
	// Output:
	// -4: energy -5, state [0.949 -0.316]
	//  0: energy -3, state [0.707 -0.707]
	//  4: energy -5, state [-0.316 0.949]
}
