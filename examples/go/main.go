// This program finds every eigenpair of a matrix made of two diagonal blocks of ones. Its
// eigenvalues are 0, and n/2 twice. On a GPU, try -n 10240.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/cueig/cueig/cgo/cueig"
)

func main() {
	log.SetFlags(0)
	order := flag.Uint("n", 512, "the order of the matrix")
	flag.Parse()
	n := int(*order)

	a := make([]float64, n*n)
	for j := range n {
		for i := range n {
			if (i < n/2) == (j < n/2) {
				a[i+j*n] = 1
			}
		}
	}
	result, err := cueig.Eigen(a, n)
	if err != nil {
		log.Fatal(err)
	}

	log.Printf("on the %v: %s", result.Info.Backend, result.Info.Reason)
	for k, value := range result.Values {
		if value > 1e-6 || value < -1e-6 {
			fmt.Printf("eigenvalue %d is %.6f\n", k, value)
		}
	}
}
