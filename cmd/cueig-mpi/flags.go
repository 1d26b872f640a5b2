//go:build cueig_mpi

package main

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/cueig/cueig/internal/atomicfile"
	"github.com/cueig/cueig/internal/matfile"
)

// settings are the flags that demo and solve share.
type settings struct {
	world
	backend                 string
	lowest                  int
	valuesOnly, check, json bool
	out, outValues          string
}

func (s *settings) register(flags *pflag.FlagSet) {
	flags.StringVar(&s.backend, "backend", "auto", "auto, gpu or cpu; auto is gpu if ELPA was built for it")
	flags.IntVar(&s.lowest, "lowest", 0, "only the `K` lowest eigenpairs")
	flags.BoolVar(&s.valuesOnly, "values-only", false, "skip the eigenvectors")
	flags.BoolVar(&s.check, "check", false, "measure the residual and the orthogonality, and fail if either is poor")
	flags.BoolVar(&s.json, "json", false, "print one JSON object")
	flags.StringVar(&s.out, "out", "", "write the vectors, or with --values-only the values, to `FILE`.npy")
	flags.StringVar(&s.outValues, "out-values", "", "write the values to `FILE`.npy")
}

func (s *settings) onGPU() bool { return s.backend != "cpu" && hasGPUKernels() }

// validate finds what it can of the faults that would otherwise show only after the solve.
func (s *settings) validate(flags *pflag.FlagSet) error {
	switch {
	case !slices.Contains([]string{"auto", "gpu", "cpu"}, s.backend):
		return usagef("--backend must be auto, gpu or cpu")
	case s.backend == "gpu" && !hasGPUKernels():
		return errors.New("this ELPA was built without NVIDIA GPU kernels: see docs/cluster.md")
	case flags.Changed("lowest") && s.lowest < 1:
		return usagef("--lowest must be at least 1")
	case s.check && s.valuesOnly:
		return usagef("--check needs the eigenvectors, which --values-only skips")
	case s.out != "" && filepath.Clean(s.out) == filepath.Clean(s.outValues):
		return usagef("--out and --out-values name the same file")
	}
	for _, path := range []string{s.out, s.outValues} {
		if path == "" {
			continue
		}
		if format, _ := matfile.FormatOf(path); format != matfile.NPY {
			return usagef("%s: only .npy files can be written in parts", path)
		}
		if err := s.onRoot(func() error { return atomicfile.Check(path) }); err != nil {
			return err
		}
	}
	return nil
}
