package main

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/dense"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/tool/cli"
	"github.com/cueig/cueig/internal/tool/hostmem"
	"github.com/cueig/cueig/internal/tool/matfile"
	"github.com/cueig/cueig/internal/tool/workload"
)

func newDemoCommand() *cobra.Command {
	cmd := cli.NewDemoCommand(library{})
	cmd.Example = `  cueig demo
  cueig demo blocks --n 10240 --backend gpu --check
  cueig demo ising --sites 12 --plot-density ising.svg
  cueig demo ising --sites 24 --lowest 10
  cueig demo fluxonium --sweep 201 --plot fluxonium.png`
	return cmd
}

func (library) SolveProblem(cmd *cobra.Command, s *cli.Settings, p workload.Problem) (*cli.Report, error) {
	name, err := s.Scalar(p.Scalar())
	if err != nil {
		return nil, err
	}
	return precisions[name].solveProblem(cmd, s, p)
}

func (library) SolveSweep(cmd *cobra.Command, s *cli.Settings, sweep cli.Sweep) (*cli.Report, error) {
	name, err := s.Scalar(sweep.Scalar)
	if err != nil {
		return nil, err
	}
	return precisions[name].solveSweep(cmd, s, sweep)
}

func (in[T]) solveProblem(cmd *cobra.Command, s *cli.Settings, p workload.Problem) (*cli.Report, error) {
	isOperator := p.Operator.Order() > 0
	if isOperator && s.StaysSparse(p.N) {
		j, err := solveOperator[T](cmd, s, p.Title, p.Operator)
		if err != nil {
			return nil, err
		}
		j.report.Known = p.Compare(j.solution(0, func() float64 { return modelNorm(p.Columns, p.N) }))
		return j.report, j.save()
	}
	j, err := newJob[T](cmd, s, p.Title, p.N, 1, false)
	if err != nil && isOperator && s.Selecting() == nil && hostmem.Admit(16*float64(p.N)*float64(p.N)) != nil {
		err = fmt.Errorf("%w; %s", err, matfile.SuggestLowest)
	}
	if err != nil {
		return nil, err
	}
	bar := startProgress(cmd, "building")
	j.exponents = []int{exponentFor(largestOf[T](p.N, p.Columns))}
	a := dense.Build[T](p.N, shrunk(p.Columns, j.exponent(0)))
	bar.finish()
	if err := j.solve(a); err != nil {
		return nil, err
	}
	j.measure(func(int) []T { return a })
	j.report.Known = p.Compare(j.solution(0, func() float64 { return accuracy.OneNorm(a, p.N) }))
	return j.report, j.save()
}

func (in[T]) solveSweep(cmd *cobra.Command, s *cli.Settings, sweep cli.Sweep) (*cli.Report, error) {
	isSparse := s.StaysSparse(sweep.N)
	j, err := newJobOf[T](cmd, s, sweep.Title, sweep.N, sweep.Count, true, isSparse)
	if err != nil {
		return nil, err
	}
	var coefficients []float64
	for m := range sweep.Count {
		coefficients = append(coefficients, sweep.Coefficients(sweep.Point(m))...)
	}
	j.exponents = shrinkSweep[T](sweep.N, sweep.Operators, coefficients)
	h, err := cueig.NewHamiltonianOf[T](sweep.Operators, s.Place()...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = h.Close() }()
	err = j.timed(s.OperatorOptions(), func(ctx context.Context, opts ...cueig.Option) error {
		var b cueig.Batch[T]
		if err := h.Sweep(ctx, &b, coefficients, opts...); err != nil {
			return err
		}
		return j.keep(b.Values, b.Vectors, b.Info)
	})
	if err != nil {
		return nil, err
	}

	columns := func(m int) dense.Columns { return shrunk(sweep.Member(m).Columns, j.exponent(m)) }
	if isSparse {
		j.measureColumns(columns)
	} else {
		j.measure(func(m int) []T { return dense.Build[T](sweep.N, columns(m)) })
	}
	for _, m := range sweep.Compared() {
		solution := j.solution(m, func() float64 { return modelNorm(columns(m), sweep.N) })
		j.report.Known = append(j.report.Known, sweep.Compare(m, solution)...)
	}
	return j.report, j.save()
}

// solution returns a member's pairs, with the error that the library's contract allows in a level.
func (j *job[T]) solution(member int, norm func() float64) workload.Solution {
	r := j.result
	s := workload.Solution{Values: r.Values[member*r.K : (member+1)*r.K], First: j.report.First}
	if !r.ValuesOnly {
		s.Component = func(i, k int) complex128 { return scalar.Widen(r.Vectors[(member*r.K+k)*r.N+i]) }
	}
	if r.K > 0 {
		tolerance := accuracy.ValueTolerance[T](r.N, j.solved[member*r.K:][:r.K], norm)
		if j.report.Excused > 0 {
			tolerance = max(tolerance, float64(j.Tolerance)*norm())
		}
		s.Tolerance = math.Ldexp(tolerance, j.exponent(member))
	}
	return s
}
