//go:build cgo

package cueig_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/cueig/cueig/cgo/cueig"
)

func ExampleEigen() {
	a := []float64{
		2, 1,
		1, 2,
	}
	result, err := cueig.Eigen(a, 2)
	if err != nil {
		log.Fatal(err)
	}
	for k, value := range result.Values {
		fmt.Printf("%.3f %.3f\n", value, result.Vector(k))
	}
	// Output:
	// 1.000 [0.707 -0.707]
	// 3.000 [0.707 0.707]
}

// A complex matrix written out by rows needs RowMajor. Without it the eigenvalues would be the
// same, but the vectors would be conjugated.
func ExampleEigen_complex() {
	pauliY := []complex128{
		0, -1i,
		1i, 0,
	}
	result, err := cueig.Eigen(pauliY, 2, cueig.RowMajor())
	if err != nil {
		log.Fatal(err)
	}
	v := result.Vector(1)
	fmt.Printf("%.0f has the vector (%.3f, %.3fi)\n", result.Values[1], real(v[0]), imag(v[1]))
	// Output: 1 has the vector (0.707, 0.707i)
}

// The three lowest levels of a transmon, in the charge basis.
func ExampleLowest() {
	const ej, ec, cutoff = 15.0, 0.3, 30 // energies in GHz
	const n = 2*cutoff + 1
	h := make([]float64, n*n)
	for j := range n {
		charge := float64(j - cutoff)
		h[j+j*n] = 4 * ec * charge * charge
		if j+1 < n {
			h[j+1+j*n] = -ej / 2
		}
	}
	result, err := cueig.Eigen(h, n, cueig.Lower(), cueig.Lowest(3), cueig.ValuesOnly())
	if err != nil {
		log.Fatal(err)
	}
	e := result.Values
	fmt.Printf("frequency %.6f GHz, anharmonicity %.6f GHz\n", e[1]-e[0], e[2]-2*e[1]+e[0])
	// Output: frequency 5.682576 GHz, anharmonicity -0.344767 GHz
}

// A sweep through an avoided crossing reuses one workspace and one result.
func ExampleSolver() {
	solver, err := cueig.NewSolver[float64]()
	if err != nil {
		log.Fatal(err)
	}
	var result cueig.Result[float64]
	for _, detuning := range []float64{-4, 0, 4} {
		h := []float64{
			detuning, 3,
			3, -detuning,
		}
		if err := solver.Eigen(context.Background(), &result, h, 2); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.3f\n", result.Values)
	}
	if err := solver.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [-5.000 5.000]
	// [-3.000 3.000]
	// [-5.000 5.000]
}

// Two terms of a Hamiltonian are added and solved on the device. Only the eigenvalues come back.
func ExampleSolver_EigenBuffer() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	solver, err := cueig.NewSolver[float64]()
	check(err)
	h, err := cueig.NewBuffer[float64](4)
	check(err)
	drive, err := cueig.NewBuffer[float64](4)
	check(err)
	values, err := cueig.NewBuffer[float64](2)
	check(err)

	check(h.Upload([]float64{4, 0, 0, -4}))
	check(drive.Upload([]float64{0, 3, 3, 0}))
	check(h.Add(h, drive))
	_, err = solver.EigenBuffer(context.Background(), values, nil, h, 2)
	check(err)
	levels := make([]float64, values.Len())
	check(values.Download(levels))
	fmt.Printf("%.3f\n", levels)

	check(errors.Join(values.Close(), drive.Close(), h.Close(), solver.Close()))
	// Output: [-5.000 5.000]
}

func ExampleVectorAdd() {
	a, b := []float32{1, 2, 3}, []float32{10, 20, 30}
	if err := cueig.VectorAdd(a, a, b); err != nil {
		log.Fatal(err)
	}
	fmt.Println(a)
	// Output: [11 22 33]
}

func ExampleError() {
	a := []complex128{
		1, 0,
		0, 1 + 2i,
	}
	_, err := cueig.Eigen(a, 2)
	var detail *cueig.Error
	if errors.Is(err, cueig.ErrNotHermitian) && errors.As(err, &detail) {
		fmt.Printf("look at row %d, column %d\n", detail.Row, detail.Col)
	}
	// Output: look at row 1, column 1
}
