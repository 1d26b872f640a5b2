package main

import (
	"context"
	"math/cmplx"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/base/dense"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/tool/cli"
	"github.com/cueig/cueig/internal/tool/workload"
)

// solveOperator finds a few levels of h, of which the tool never makes a matrix.
func solveOperator[T cueig.Scalar](cmd *cobra.Command, s *cli.Settings, title string, h op.Operator) (*job[T], error) {
	j, err := newJobOf[T](cmd, s, title, h.Order(), 1, false, true)
	if err != nil {
		return nil, err
	}
	solver, err := cueig.NewSolver[T](j.Place()...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = solver.Close() }()
	err = j.timed(j.OperatorOptions(), func(ctx context.Context, opts ...cueig.Option) error {
		var r cueig.Result[T]
		if err := solver.EigenOperator(ctx, &r, h, opts...); err != nil {
			return err
		}
		return j.keep(r.Values, r.Vectors, r.Info)
	})
	if err != nil {
		return nil, err
	}
	j.measureColumns(func(int) dense.Columns { return workload.Columns(op.Sum(h.Scale(0.5), h.Adjoint().Scale(0.5))) })
	return j, nil
}

// measureColumns is measure for members that are too large to build.
func (j *job[T]) measureColumns(columns func(member int) dense.Columns) {
	j.measureBy(func(member int, values []float64, vectors []T) accuracy.Errors {
		a, n := columns(member), j.result.N
		return accuracy.MeasureColumns(a, n, oneNorm(a, n, n), values, vectors)
	})
}

// modelNorm is the 1-norm of a model, whose largest columns are the last or are much like the rest.
func modelNorm(a dense.Columns, n int) float64 { return oneNorm(a, n, 1<<12) }

// oneNorm returns the largest sum of moduli among about so many columns, which include the last.
func oneNorm(a dense.Columns, n, samples int) (norm float64) {
	for j := n - 1; j >= 0; j -= n/samples | 1 {
		sum := 0.0
		a(j, func(_ int, v complex128) { sum += cmplx.Abs(v) })
		norm = max(norm, sum)
	}
	return norm
}
