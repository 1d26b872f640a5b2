package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/accuracy"
	"github.com/cueig/cueig/internal/atomicfile"
	"github.com/cueig/cueig/internal/matfile"
)

// A job takes one matrix, or a stack of them, from the solver to the report and the files.
type job[T cueig.Scalar] struct {
	*settings
	cmd    *cobra.Command
	result matfile.Eigenpairs[T]
	report *report
}

// newJob refuses work that could not be finished, and warns of work that will be slow.
func newJob[T cueig.Scalar](cmd *cobra.Command, s *settings, title string, n, count int, stack bool) (*job[T], error) {
	k, err := s.pairs(n)
	if err != nil {
		return nil, err
	}
	j := &job[T]{
		settings: s,
		cmd:      cmd,
		result:   matfile.Eigenpairs[T]{N: n, K: k, Count: count, Stack: stack, ValuesOnly: s.valuesOnly},
		report:   &report{title: title, n: n, k: k, count: count, stack: stack, scalar: fmt.Sprintf("%T", T(0))},
	}
	if format, err := matfile.FormatOf(s.out); err == nil {
		if err := j.result.Fits(format); err != nil {
			return nil, usageError{err}
		}
	}
	if err := j.checkHostMemory(); err != nil {
		return nil, err
	}
	j.warnOfSlowWork()
	return j, nil
}

// solve fills in the result.
func (j *job[T]) solve(a []T, opts ...cueig.Option) error {
	solver, err := cueig.NewSolver[T](j.place()...)
	if err != nil {
		return err
	}
	defer func() { _ = solver.Close() }()

	bar := startProgress(j.cmd, "solving")
	defer bar.finish()
	opts = append(opts, j.options()...)
	start := time.Now()
	defer func() { j.report.seconds = time.Since(start).Seconds() }()
	if j.result.Stack {
		return j.solveMembers(solver, a, bar, opts)
	}
	var r cueig.Result[T]
	err = solver.Eigen(j.cmd.Context(), &r, a, j.result.N, append(opts, cueig.Progress(bar.set))...)
	j.keep(r.Values, r.Vectors, r.Info)
	return err
}

func (j *job[T]) solveMembers(solver *cueig.Solver[T], a []T, bar *progress, opts []cueig.Option) error {
	n := j.result.N
	var r cueig.Result[T]
	for m := range j.result.Count {
		if err := solver.Eigen(j.cmd.Context(), &r, a[m*n*n:(m+1)*n*n], n, opts...); err != nil {
			return fmt.Errorf("member %d: %w", m, err)
		}
		j.keep(append(j.result.Values, r.Values...), append(j.result.Vectors, r.Vectors...), r.Info)
		bar.set(m+1, j.result.Count)
	}
	return nil
}

func (j *job[T]) keep(values []float64, vectors []T, info cueig.Info) {
	j.result.Values, j.result.Vectors = values, vectors
	j.report.values, j.report.info = values, info
}

// measure carries out --check. matrix returns a member, in column-major order.
func (j *job[T]) measure(matrix func(member int) []T) {
	if !j.check {
		return
	}
	bar := startProgress(j.cmd, "checking")
	defer bar.finish()
	r, worst := j.result, &accuracy.Errors{}
	for m := range r.Count {
		e := accuracy.Measure(matrix(m), r.N, r.Values[m*r.K:(m+1)*r.K], r.Vectors[m*r.N*r.K:(m+1)*r.N*r.K])
		worst.Residual, worst.Orthogonality = max(worst.Residual, e.Residual), max(worst.Orthogonality, e.Orthogonality)
		worst.ColumnResidual = max(worst.ColumnResidual, e.ColumnResidual)
		worst.ColumnOrthogonality = max(worst.ColumnOrthogonality, e.ColumnOrthogonality)
		bar.set(m+1, r.Count)
	}
	j.report.errors = worst
}

// save carries out --out.
func (j *job[T]) save() error {
	if j.out == "" {
		return nil
	}
	format, _ := matfile.FormatOf(j.out)
	bar := startProgress(j.cmd, "writing")
	err := atomicfile.Write(j.cmd.Context(), j.out, func(w io.Writer) error { return j.result.Write(w, format) })
	bar.finish()
	if err == nil && !j.valuesOnly && (format == matfile.NPY || format == matfile.CSV) {
		notify(j.cmd, "%s holds the eigenvectors, as columns; .npz and .mat hold the values too", j.out)
	}
	return err
}
