package main

import (
	"math"
	"slices"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/base/dense"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/tool/workload"
)

// Single precision has a narrow range. A matrix that lies outside it is divided by a power of two
// before it is rounded, and its values, which are doubles, are multiplied again.

func isSingle[T cueig.Scalar]() bool { return scalar.LimitsOf[T]() == scalar.LimitsOf[float32]() }

// exponentFor returns that power for a matrix with this largest entry, or 0 if it needs none.
func exponentFor(largest float64) int {
	// From 2^-80 up, what underflows is under 2^-46 of the largest entry, and far under its ulp. Up to
	// 2^100, a sum of terms does not overflow.
	const lowest, highest = -80, 100
	if _, exponent := math.Frexp(largest); exponent < lowest || exponent > highest {
		return exponent
	}
	return 0
}

// larger passes over NaN and Inf, which the library refuses by their place.
func larger(largest float64, z complex128) float64 {
	if size := max(math.Abs(real(z)), math.Abs(imag(z))); size > largest && size <= math.MaxFloat64 {
		return size
	}
	return largest
}

func shrink(z complex128, exponent int) complex128 {
	if exponent == 0 {
		return z
	}
	return complex(math.Ldexp(real(z), -exponent), math.Ldexp(imag(z), -exponent))
}

// convert returns matrices of order n in type T, and the exponent of each if they were rounded.
func convert[T, S cueig.Scalar](a []S, n int) (b []T, exponents []int) {
	if !isSingle[T]() || isSingle[S]() || n == 0 {
		return dense.Convert[T](a), nil
	}
	b = make([]T, 0, len(a))
	for member := range slices.Chunk(a, n*n) {
		largest := 0.0
		for _, v := range member {
			largest = larger(largest, scalar.Widen(v))
		}
		exponent := exponentFor(largest)
		for _, v := range member {
			b = append(b, scalar.Narrow[T](shrink(scalar.Widen(v), exponent)))
		}
		exponents = append(exponents, exponent)
	}
	return b, exponents
}

// largestOf returns the largest entry of a matrix that is to be built in T, or 1 if T needs no scaling.
func largestOf[T cueig.Scalar](n int, columns dense.Columns) (largest float64) {
	if !isSingle[T]() {
		return 1
	}
	for j := range n {
		columns(j, func(_ int, v complex128) { largest = larger(largest, v) })
	}
	return largest
}

func shrunk(columns dense.Columns, exponent int) dense.Columns {
	if exponent == 0 {
		return columns
	}
	return func(j int, add func(int, complex128)) {
		columns(j, func(i int, v complex128) { add(i, shrink(v, exponent)) })
	}
}

// shrinkSweep divides each member's coefficients in place, and returns the members' exponents.
func shrinkSweep[T cueig.Scalar](n int, operators []op.Operator, coefficients []float64) (exponents []int) {
	if !isSingle[T]() {
		return nil
	}
	sizes := make([]float64, len(operators))
	for k, operator := range operators {
		sizes[k] = largestOf[T](n, workload.Columns(operator))
	}
	for member := range slices.Chunk(coefficients, len(operators)) {
		largest := 0.0
		for k, c := range member {
			if sizes[k] == 0 {
				member[k] = 0 // or it might overflow
			}
			largest = larger(largest, complex(c*sizes[k], 0))
		}
		exponent := exponentFor(largest)
		for k, c := range member {
			member[k] = math.Ldexp(c, -exponent)
		}
		exponents = append(exponents, exponent)
	}
	return exponents
}
