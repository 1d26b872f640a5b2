package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/matfile"
	"github.com/cueig/cueig/internal/workload"
)

// A precision is the tool's generic code, for a scalar type that is known only at run time.
type precision interface {
	solveFile(cmd *cobra.Command, s *settings, title string, m *matfile.Matrix) (*report, error)
	solveProblem(cmd *cobra.Command, s *settings, p workload.Problem) (*report, error)
	sweep(cmd *cobra.Command, s *settings, p workload.Problem, f workload.Family, points int) (*report, error)
}

// in implements precision for T.
type in[T cueig.Scalar] struct{}

var (
	scalarNames = []string{"float32", "float64", "complex64", "complex128"}
	precisions  = map[string]precision{
		"float32": in[float32]{}, "float64": in[float64]{}, "complex64": in[complex64]{}, "complex128": in[complex128]{},
	}
)

// precisionFor returns the type that --type asks for, or else the matrix's own.
func (s *settings) precisionFor(own string) (precision, error) {
	if strings.HasPrefix(own, "complex") && strings.HasPrefix(s.scalar, "float") {
		return nil, usagef("the matrix is complex, so --type must be complex64 or complex128")
	}
	return precisions[cmp.Or(s.scalar, own)], nil
}
