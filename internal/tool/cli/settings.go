package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/tool/chart"
	"github.com/cueig/cueig/internal/tool/matfile"
)

// Algorithms are those that --algorithm names.
var Algorithms = []cueig.Algorithm{cueig.Auto, cueig.Builtin, cueig.LAPACK, cueig.CuSOLVER, cueig.TwoStage, cueig.Fused, cueig.Iterative}

// AlgorithmNamed returns the one of Algorithms that has the name.
func AlgorithmNamed(name string) (cueig.Algorithm, bool) {
	for _, a := range Algorithms {
		if a.String() == name {
			return a, true
		}
	}
	return cueig.Auto, false
}

// Settings are the flags that demo and solve share.
type Settings struct {
	Backend           string
	ValuesOnly, Check bool
	Out               string
	Tolerance         Fraction
	Unitary           bool  // solve alone has this flag, and the next
	Metric            Input // its Path is empty if there is none
	selection

	algorithm, scalar string
	json              bool
	plot, plotDensity string
}

func (s *Settings) register(flags *pflag.FlagSet) {
	var names []string
	for _, a := range Algorithms {
		names = append(names, a.String())
	}
	AddChoice(flags, &s.Backend, "backend", "auto", []string{"auto", "gpu", "cpu"}, "where to solve")
	AddChoice(flags, &s.algorithm, "algorithm", cueig.Auto.String(), names, "`NAME` of the method: "+strings.Join(names, ", "))
	AddChoice(flags, &s.scalar, "type", "", scalar.Names, "solve in this `TYPE`: "+strings.Join(scalar.Names, ", "))
	s.selection.register(flags)
	flags.Var(&s.Tolerance, "tolerance", "let an iteration stop at residuals of `T` times the norm (default: rounding)")
	flags.BoolVar(&s.ValuesOnly, "values-only", false, "skip the eigenvectors")
	flags.BoolVar(&s.Check, "check", false, "measure the residual and the orthogonality, and fail if either is poor")
	flags.BoolVar(&s.json, "json", false, "print one JSON object")
	AddOutput(flags, &s.Out, "out", "write the result to `FILE`: .npz, .mat, .h5, .npy or .csv")
	AddOutput(flags, &s.plot, "plot", "draw the levels in `FILE`: .svg or .png")
	AddOutput(flags, &s.plotDensity, "plot-density", "draw the density of states in `FILE`: .svg or .png")
}

// validate finds what it can of the faults that would otherwise show only after the solve.
func (s *Settings) validate(cmd *cobra.Command, e Engine, input *Input) error {
	if flags := s.Selecting(); len(flags) > 1 {
		return Usagef("%s and %s cannot be combined", flags[0], flags[1])
	}
	if s.Unitary && s.Metric.Path != "" {
		return Usagef("--metric and --unitary cannot be combined")
	}
	if s.Unitary && strings.HasPrefix(s.scalar, "float") {
		return Usagef("the vectors of a unitary matrix are complex, so --type must be complex64 or complex128")
	}
	if s.Method() == cueig.Iterative && s.SparseFrom() == 0 {
		return Usagef("--algorithm iterative needs --lowest or --highest, and takes no --metric or --unitary")
	}
	if s.Check && s.ValuesOnly {
		return Usagef("--check needs the eigenvectors, which --values-only skips")
	}
	if s.Out != "" {
		if _, err := matfile.FormatOf(s.Out); err != nil {
			return Usagef("%w", err)
		}
	}
	for _, path := range []string{s.plot, s.plotDensity} {
		if _, err := chart.FormatOf(path); path != "" && err != nil {
			return Usagef("%w", err)
		}
	}
	if err := e.Once(func() error { return checkOutputs(cmd, input, &s.Metric) }); err != nil {
		return err
	}
	return e.Validate(s)
}

// Scalar returns the name of the type that --type asks for, or else of the matrix's own.
func (s *Settings) Scalar(own string) (string, error) {
	if strings.HasPrefix(own, "complex") && strings.HasPrefix(s.scalar, "float") {
		return "", Usagef("the matrix is complex, so --type must be complex64 or complex128")
	}
	return cmp.Or(s.scalar, own), nil
}

// Place returns the options that say where the work runs.
func (s *Settings) Place() []cueig.Option {
	switch s.Backend {
	case "gpu":
		return []cueig.Option{cueig.OnGPU()}
	case "cpu":
		return []cueig.Option{cueig.OnCPU()}
	}
	return nil
}

// Method returns the algorithm that was asked for.
func (s *Settings) Method() cueig.Algorithm {
	method, _ := AlgorithmNamed(s.algorithm) // the flag takes no other name
	return method
}

// Options returns the options that say what to compute, and how, for a matrix of order n that has
// been divided by 2^exponent.
func (s *Settings) Options(n, exponent int) []cueig.Option {
	opts := s.options(n, exponent)
	if s.Method() != cueig.Auto {
		opts = append(opts, cueig.Using(s.Method()))
	}
	if s.ValuesOnly {
		opts = append(opts, cueig.ValuesOnly())
	}
	return opts
}
