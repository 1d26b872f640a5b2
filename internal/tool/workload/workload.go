// Package workload defines Hamiltonians from quantum physics whose answers are known by other means.
//
// A model is a struct of parameters. Its Problem method describes the matrix without expanding it, so
// that the caller builds it once, in the precision that it wants. Indices start at 0, site or mode 0
// is the leftmost Kronecker factor, and the energies of circuits are E/h in GHz.
package workload

import (
	"fmt"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/mat"

	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/base/dense"
)

// maxOrder keeps sizes far from overflow. A real matrix of this order takes 512 GiB.
const maxOrder = 1 << 18

// A Problem is a Hermitian matrix and what is known about it.
type Problem struct {
	Title   string
	Unit    string // of the levels; may be empty
	N       int
	Complex bool
	Columns dense.Columns

	// Operator is the same matrix. It is unset for those that have no short form, and are defined by
	// their columns.
	Operator op.Operator

	// Levels returns the lowest levels, or all, ascending and exact to rounding. Source says where
	// they come from. Both are unset if no level is known.
	Levels func() []float64
	Source string

	// Facts compares other quantities, leaving out those that s does not determine. It may be nil, and
	// is called only if s starts at the lowest level.
	Facts func(s Solution) []Comparison
}

// Scalar names the type that holds the entries.
func (p Problem) Scalar() string {
	if p.Complex {
		return "complex128"
	}
	return "float64"
}

// A Solution is a solver's answer to a Problem.
type Solution struct {
	Values    []float64                 // successive levels
	First     int                       // the index of the first of them, or SomeLevel
	Component func(i, k int) complex128 // entry i of eigenvector k; nil without vectors
	Tolerance float64                   // the error allowed in a level
}

// SomeLevel stands for the index of a level that was selected by its value.
const SomeLevel = -1

// A Comparison sets a computed quantity beside its known value.
type Comparison struct {
	Name  string  `json:"name"`
	Ours  float64 `json:"ours"`
	Known float64 `json:"known"`
	// Tolerance is 0 where Known is only an estimate, such as the limit of large matrices.
	Tolerance float64 `json:"tolerance,omitempty"`
}

// Wrong reports whether the two values differ by more than the tolerance.
func (c Comparison) Wrong() bool {
	return c.Tolerance > 0 && !(math.Abs(c.Ours-c.Known) <= c.Tolerance)
}

// A Family is a Hamiltonian that depends on one parameter: H(x) = sum of Coefficients(x)[k] Operators[k].
type Family struct {
	Title        string
	Parameter    string
	From, To     float64 // the range worth looking at
	Operators    []op.Operator
	Coefficients func(x float64) []float64
	At           func(x float64) Problem
}

// varied returns the problem of a model that differs from a valid one only in a swept parameter,
// for which any value will do.
func varied(m interface{ Problem() (Problem, error) }) Problem {
	p, _ := m.Problem()
	return p
}

func inRange(name string, value, low, high int) error {
	if value < low || value > high {
		return fmt.Errorf("%s must be from %d to %d, not %d", name, low, high, value)
	}
	return nil
}

// referenceSolution solves a small real matrix with gonum, which shares no code with cueig.
func referenceSolution(n int, columns dense.Columns) Solution {
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, dense.Build[float64](n, columns)), true) {
		return Solution{}
	}
	vectors := eigen.RawQ()
	return Solution{
		Values:    eigen.RawValues(),
		Component: func(i, k int) complex128 { return complex(vectors.At(i, k), 0) },
	}
}

// weight returns the probability of basis state i in eigenvector k.
func (s Solution) weight(i, k int) float64 {
	size := cmplx.Abs(s.Component(i, k))
	return size * size
}
