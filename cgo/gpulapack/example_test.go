package gpulapack_test

import (
	"fmt"
	"log"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/gpulapack"
)

func ExampleUse() {
	if err := gpulapack.Use(); err != nil {
		log.Fatal(err)
	}

	// The rest is any gonum program.
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(2, []float64{2, 1, 1, 2}), true) {
		log.Fatal("no factorization")
	}
	fmt.Printf("%.3f\n", eigen.Values(nil))
	// Output: [1.000 3.000]
}

func ExampleEigenSym() {
	a := mat.NewSymDense(2, []float64{2, 1, 1, 2})
	values, vectors, err := gpulapack.EigenSym(a, cueig.Lowest(1))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f %.3f\n", values, mat.Col(nil, 0, vectors))
	// Output: [1.000] [0.707 -0.707]
}

func ExampleEigenHermitian() {
	pauliY := mat.NewCDense(2, 2, []complex128{0, -1i, 1i, 0})
	values, vectors, err := gpulapack.EigenHermitian(pauliY)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f; the second vector is along (1, %.0fi)\n", values, imag(vectors.At(1, 1)/vectors.At(0, 1)))
	// Output: [-1.000 1.000]; the second vector is along (1, 1i)
}

func ExampleUseBLAS() {
	if err := gpulapack.UseBLAS(); err != nil {
		log.Fatal(err)
	}
	ones := mat.NewDense(300, 300, slices.Repeat([]float64{1}, 300*300))
	var square mat.Dense
	square.Mul(ones, ones) // on cueig
	fmt.Println(square.At(0, 0))
	// Output: 300
}
