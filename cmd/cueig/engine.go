package main

import (
	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/tool/cli"
	"github.com/cueig/cueig/internal/tool/matfile"
	"github.com/cueig/cueig/internal/tool/workload"
)

// library is the engine that calls cueig, in this process.
type library struct{}

func (library) Validate(*cli.Settings) error { return nil }
func (library) Once(step func() error) error { return step() }

// A precision is the engine's generic code, for a scalar type that is known only at run time.
type precision interface {
	solveFile(cmd *cobra.Command, s *cli.Settings, title string, m, metric *matfile.Matrix) (*cli.Report, error)
	solveProblem(cmd *cobra.Command, s *cli.Settings, p workload.Problem) (*cli.Report, error)
	solveSweep(cmd *cobra.Command, s *cli.Settings, sweep cli.Sweep) (*cli.Report, error)
}

// in implements precision for T.
type in[T cueig.Scalar] struct{}

var precisions = map[string]precision{
	"float32": in[float32]{}, "float64": in[float64]{}, "complex64": in[complex64]{}, "complex128": in[complex128]{},
}
