package cueig

import "strconv"

// Scalar is the element type of a matrix.
type Scalar interface {
	float32 | float64 | complex64 | complex128
}

// Number is the element type of a vector. Integer sums wrap around.
type Number interface {
	Scalar | int32 | int64
}

// Result holds eigenpairs of a matrix of order N.
type Result[T Scalar] struct {
	N       int
	Values  []float64 // ascending
	Vectors []T       // column-major: eigenvector k is Vectors[k*N:(k+1)*N]; empty for [ValuesOnly]
	Info    Info

	problem problem
}

// A problem is the equation that a result's pairs solve.
type problem int

const (
	hermitianProblem problem = iota // A v = w v
	metricProblem                   // A v = w B v: the vectors are orthonormal only under B
	unitaryProblem                  // U v = exp(i w) v
)

// Vector returns the eigenvector of Values[k], as a view of Vectors. It is nil if only values were
// computed, and panics if k is out of range.
func (r *Result[T]) Vector(k int) []T {
	_ = r.Values[k]
	if len(r.Vectors) == 0 {
		return nil
	}
	return r.Vectors[k*r.N : (k+1)*r.N : (k+1)*r.N]
}

// Info says where a solve ran, by which algorithm and why, and what structure it found and used.
// [Iterative] looks for no blocks and no band: it gives 1 and 0.
type Info struct {
	Backend   Backend
	Device    int // CUDA's ordinal (the first of a list), or -1 on the CPU
	Algorithm Algorithm
	Reason    string // for people; the wording may change

	Blocks    int  // independent diagonal blocks, after a permutation
	Real      bool // complex input had no imaginary part, and was solved as real
	Bandwidth int  // the largest |row - column| of a nonzero entry

	_ struct{}
}

// Backend is where a solve runs.
type Backend int

// The back ends, numbered as in cueig.h.
const (
	CPU Backend = iota + 1
	GPU
)

// String returns "cpu" or "gpu".
func (b Backend) String() string {
	return name(int(b), "none", "cpu", "gpu")
}

// Algorithm is how a solve runs. See [Using].
type Algorithm int

// The algorithms, numbered as in cueig.h.
const (
	Auto      Algorithm = iota // chosen from a fixed table over size, type and card
	Builtin                    // CPU: the portable solver
	LAPACK                     // CPU: the system's OpenBLAS or MKL
	CuSOLVER                   // GPU: cusolverDnXsyevd, or XsyevBatched
	TwoStage                   // GPU: dense to band to tridiagonal, then divide and conquer
	Fused                      // GPU: our own kernels, up to order 32, or 128 for batches and Buffers
	Iterative                  // either: the [Lowest] or [Highest] levels of an operator, with no matrix
)

// String returns the algorithm's name in lower case.
func (a Algorithm) String() string {
	return name(int(a), "auto", "builtin", "lapack", "cusolver", "twostage", "fused", "iterative")
}

func name(value int, names ...string) string {
	if value < 0 || value >= len(names) {
		return strconv.Itoa(value)
	}
	return names[value]
}

// element is cueig.h's cueig_type.
type element int

func elementOf[T Number]() element {
	switch any(*new(T)).(type) {
	case float32:
		return 0
	case float64:
		return 1
	case complex64:
		return 2
	case complex128:
		return 3
	case int32:
		return 4
	default:
		return 5
	}
}
