package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/atomicfile"
	"github.com/cueig/cueig/internal/chart"
	"github.com/cueig/cueig/internal/matfile"
)

// A choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func addChoice(flags *pflag.FlagSet, value *string, name, initial string, allowed []string, usage string) {
	*value = initial
	flags.Var(choice{value, allowed}, name, usage)
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice) Set(word string) error {
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("want one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = word
	return nil
}

// A positive is an integer flag whose zero value means that it was not given.
type positive int

func (p *positive) String() string { return strconv.Itoa(int(*p)) }
func (p *positive) Type() string   { return "int" }

func (p *positive) Set(text string) error {
	value, err := strconv.Atoi(text)
	if err != nil || value < 1 {
		return errors.New("want a whole number from 1")
	}
	*p = positive(value)
	return nil
}

// requireFinite refuses the NaN and Inf that pflag accepts as numbers.
func requireFinite(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(f *pflag.Flag) {
		if x, notFloat := flags.GetFloat64(f.Name); notFloat == nil && (math.IsNaN(x) || math.IsInf(x, 0)) {
			err = usagef("--%s must be finite", f.Name)
		}
	})
	return err
}

var algorithms = []cueig.Algorithm{cueig.Auto, cueig.Builtin, cueig.LAPACK, cueig.CuSOLVER, cueig.TwoStage, cueig.Fused}

// settings are the flags that demo and solve share.
type settings struct {
	backend, algorithm, scalar string
	lowest                     positive
	valuesOnly, check, json    bool
	out, plot, plotDensity     string
}

func (s *settings) register(flags *pflag.FlagSet) {
	var names []string
	for _, a := range algorithms {
		names = append(names, a.String())
	}
	addChoice(flags, &s.backend, "backend", "auto", []string{"auto", "gpu", "cpu"}, "where to solve")
	addChoice(flags, &s.algorithm, "algorithm", cueig.Auto.String(), names, "`NAME` of the method: "+strings.Join(names, ", "))
	addChoice(flags, &s.scalar, "type", "", scalarNames, "solve in this `TYPE`: "+strings.Join(scalarNames, ", "))
	flags.Var(&s.lowest, "lowest", "only the `K` lowest eigenpairs")
	flags.BoolVar(&s.valuesOnly, "values-only", false, "skip the eigenvectors")
	flags.BoolVar(&s.check, "check", false, "measure the residual and the orthogonality, and fail if either is poor")
	flags.BoolVar(&s.json, "json", false, "print one JSON object")
	flags.StringVar(&s.out, "out", "", "write the result to `FILE`: .npz, .mat, .npy or .csv")
	flags.StringVar(&s.plot, "plot", "", "draw the levels in `FILE`: .svg or .png")
	flags.StringVar(&s.plotDensity, "plot-density", "", "draw the density of states in `FILE`: .svg or .png")
}

// validate finds what it can of the faults that would otherwise show only after the solve.
func (s *settings) validate() error {
	if s.check && s.valuesOnly {
		return usagef("--check needs the eigenvectors, which --values-only skips")
	}
	if s.out != "" {
		if _, err := matfile.FormatOf(s.out); err != nil {
			return usageError{err}
		}
	}
	for _, path := range []string{s.plot, s.plotDensity} {
		if _, err := chart.FormatOf(path); path != "" && err != nil {
			return usageError{err}
		}
	}
	for _, path := range []string{s.out, s.plot, s.plotDensity} {
		if path != "" {
			if err := atomicfile.Check(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// place returns the options that say where the work runs.
func (s *settings) place() []cueig.Option {
	switch s.backend {
	case "gpu":
		return []cueig.Option{cueig.OnGPU()}
	case "cpu":
		return []cueig.Option{cueig.OnCPU()}
	}
	return nil
}

// method returns the algorithm that was asked for.
func (s *settings) method() cueig.Algorithm {
	return algorithms[slices.IndexFunc(algorithms, func(a cueig.Algorithm) bool { return a.String() == s.algorithm })]
}

// options returns the options that say what to compute, and how.
func (s *settings) options() (opts []cueig.Option) {
	if s.method() != cueig.Auto {
		opts = append(opts, cueig.Using(s.method()))
	}
	if s.lowest > 0 {
		opts = append(opts, cueig.Lowest(int(s.lowest)))
	}
	if s.valuesOnly {
		opts = append(opts, cueig.ValuesOnly())
	}
	return opts
}

// pairs returns how many eigenpairs of a matrix of order n are wanted.
func (s *settings) pairs(n int) (int, error) {
	if int(s.lowest) > n {
		return 0, usagef("--lowest %d asks for more eigenvalues than the %d that the matrix has", s.lowest, n)
	}
	return cmp.Or(int(s.lowest), n), nil
}
