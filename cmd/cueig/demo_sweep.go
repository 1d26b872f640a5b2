package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/dense"
	"github.com/cueig/cueig/internal/workload"
)

// A sweepable model has a parameter worth varying.
type sweepable interface {
	model
	Family() workload.Family
}

const (
	sweepLevels    = 6 // kept unless --lowest says otherwise
	comparedPoints = 5 // spread evenly over the sweep
)

func runSweep(cmd *cobra.Command, s *settings, m sweepable, points int) error {
	if points < 2 {
		return usagef("a sweep needs at least 2 points")
	}
	p, precision, err := prepareDemo(cmd, s, m)
	if err != nil {
		return err
	}
	s.lowest = cmp.Or(s.lowest, positive(min(sweepLevels, p.N)))
	r, err := precision.sweep(cmd, s, p, m.Family(), points)
	if err != nil {
		return err
	}
	return r.deliver(cmd, s, r.printComparison)
}

func (in[T]) sweep(cmd *cobra.Command, s *settings, p workload.Problem, f workload.Family, points int) (*report, error) {
	j, err := newJob[T](cmd, s, f.Title, p.N, points, true)
	if err != nil {
		return nil, err
	}
	r := j.report
	r.unit, r.parameter = p.Unit, f.Parameter
	var coefficients []float64
	for m := range points {
		x := f.From + (f.To-f.From)*float64(m)/float64(points-1)
		r.points, coefficients = append(r.points, x), append(coefficients, f.Coefficients(x)...)
	}
	h, err := newHamiltonian[T](s, p.N, f.Operators)
	if err != nil {
		return nil, err
	}
	defer func() { _ = h.Close() }()
	err = j.timed(nil, func(ctx context.Context, opts ...cueig.Option) error {
		var b cueig.Batch[T]
		err := h.Sweep(ctx, &b, coefficients, opts...)
		j.keep(b.Values, b.Vectors, b.Info)
		return err
	})
	if err != nil {
		return nil, err
	}

	matrix := func(m int) []T { return dense.Build[T](p.N, f.At(r.points[m]).Columns) }
	j.measure(matrix)
	for i, count := 0, min(comparedPoints, points); i < count; i++ {
		m := i * (points - 1) / (count - 1)
		c := worst(compare(f.At(r.points[m]), j.solution(m, matrix(m))))
		c.Name = fmt.Sprintf("at %.4g: %s", r.points[m], c.Name)
		r.known = append(r.known, c)
	}
	return r, j.save()
}

func newHamiltonian[T cueig.Scalar](s *settings, n int, operators []dense.Columns) (*cueig.Hamiltonian[T], error) {
	matrices := make([][]T, len(operators))
	for k, operator := range operators {
		matrices[k] = dense.Build[T](n, operator)
	}
	return cueig.NewHamiltonian(matrices, n, s.place()...)
}

// worst returns a comparison that is wrong or, if none is, the one with the largest difference.
func worst(comparisons []workload.Comparison) workload.Comparison {
	if i := slices.IndexFunc(comparisons, workload.Comparison.Wrong); i >= 0 {
		return comparisons[i]
	}
	return slices.MaxFunc(comparisons, func(a, b workload.Comparison) int {
		return cmp.Compare(math.Abs(a.Ours-a.Known), math.Abs(b.Ours-b.Known))
	})
}
