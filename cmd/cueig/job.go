package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/tool/cli"
	"github.com/cueig/cueig/internal/tool/matfile"
)

// A job takes one matrix, or a stack of them, from the solver to the report and the files.
type job[T cueig.Scalar] struct {
	*cli.Settings
	cmd    *cobra.Command
	result matfile.Eigenpairs[T]
	report *cli.Report

	exponents []int     // each matrix was divided by 2 to this power; nil means all 0
	solved    []float64 // the values of the matrices so divided
}

func (j *job[T]) exponent(member int) int {
	if j.exponents == nil {
		return 0
	}
	return j.exponents[member]
}

// newJob refuses work that could not be finished, and warns of work that will be slow.
func newJob[T cueig.Scalar](cmd *cobra.Command, s *cli.Settings, title string, n, count int, stack bool) (*job[T], error) {
	return newJobOf[T](cmd, s, title, n, count, stack, false)
}

// newJobOf also takes work that needs no matrix.
func newJobOf[T cueig.Scalar](cmd *cobra.Command, s *cli.Settings, title string, n, count int, stack, isSparse bool) (*job[T], error) {
	r, err := s.NewReport(title, fmt.Sprintf("%T", T(0)), n, count, stack)
	if err != nil {
		return nil, err
	}
	j := &job[T]{
		Settings: s,
		cmd:      cmd,
		result:   matfile.Eigenpairs[T]{N: n, K: r.K, Count: count, Stack: stack, ValuesOnly: s.ValuesOnly},
		report:   r,
	}
	if format, err := matfile.FormatOf(s.Out); err == nil {
		if err := j.result.Fits(format); err != nil {
			return nil, cli.Usagef("%w", err)
		}
	}
	if err := j.checkHostMemory(isSparse); err != nil {
		return nil, err
	}
	if isSparse {
		r.Excused = float64(s.Tolerance) / scalar.LimitsOf[T]().ULP
	} else {
		j.warnOfSlowWork()
	}
	return j, nil
}

// solve fills in the result.
func (j *job[T]) solve(a []T, opts ...cueig.Option) error {
	solver, err := cueig.NewSolver[T](j.Place()...)
	if err != nil {
		return err
	}
	defer func() { _ = solver.Close() }()

	return j.timed(opts, func(ctx context.Context, opts ...cueig.Option) error {
		if j.result.Stack {
			var b cueig.Batch[T]
			if err := solver.EigenBatch(ctx, &b, a, j.result.N, opts...); err != nil {
				return err
			}
			return j.keep(b.Values, b.Vectors, b.Info)
		}
		var r cueig.Result[T]
		if err := solver.Eigen(ctx, &r, a, j.result.N, opts...); err != nil {
			return err
		}
		j.result.K, j.report.K = len(r.Values), len(r.Values) // which an interval leaves open until now
		return j.keep(r.Values, r.Vectors, r.Info)
	})
}

// timed makes a call into the library, with the flags' options added to opts, and shows its progress.
func (j *job[T]) timed(opts []cueig.Option, call func(context.Context, ...cueig.Option) error) error {
	bar := startProgress(j.cmd, "solving")
	defer bar.finish()
	start := time.Now()
	err := call(j.cmd.Context(), slices.Concat(opts, j.Options(j.result.N, j.exponent(0)), []cueig.Option{cueig.Progress(bar.set)})...)
	j.report.Seconds = time.Since(start).Seconds()
	return err
}

func (j *job[T]) keep(values []float64, vectors []T, info cueig.Info) error {
	j.solved = values
	if j.exponents != nil {
		values = make([]float64, len(values))
		for i, w := range j.solved {
			if values[i] = math.Ldexp(w, j.exponents[i/j.result.K]); math.IsInf(values[i], 0) {
				return errors.New("an eigenvalue is not finite in float64")
			}
		}
	}
	j.result.Values, j.result.Vectors = values, vectors
	r := j.report
	r.Values, r.Backend, r.Algorithm, r.Reason = values, info.Backend, info.Algorithm, info.Reason
	return nil
}

// measure carries out --check. matrix returns a member as it was solved, in column-major order.
func (j *job[T]) measure(matrix func(member int) []T) {
	j.measureBy(func(member int, values []float64, vectors []T) accuracy.Errors {
		return accuracy.Measure(matrix(member), j.result.N, values, vectors)
	})
}

func (j *job[T]) measureBy(errorsOf func(member int, values []float64, vectors []T) accuracy.Errors) {
	if !j.Check {
		return
	}
	bar := startProgress(j.cmd, "checking")
	defer bar.finish()
	r := j.result
	for m := range r.Count {
		j.report.AddErrors(errorsOf(m, j.solved[m*r.K:(m+1)*r.K], r.Vectors[m*r.N*r.K:(m+1)*r.N*r.K]))
		bar.set(m+1, r.Count)
	}
}

// save carries out --out.
func (j *job[T]) save() error {
	if j.Out == "" {
		return nil
	}
	format, _ := matfile.FormatOf(j.Out)
	bar := startProgress(j.cmd, "writing")
	err := j.result.Save(j.cmd.Context(), j.Out)
	bar.finish()
	if err == nil && !j.ValuesOnly && (format == matfile.NPY || format == matfile.CSV) {
		cli.Notify(j.cmd, "%s holds the eigenvectors, as columns; .npz, .mat and .h5 hold the values too", j.Out)
	}
	return err
}
