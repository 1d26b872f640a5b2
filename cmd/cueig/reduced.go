package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/dense"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/tool/cli"
	"github.com/cueig/cueig/internal/tool/matfile"
)

// readMetric returns the metric for m, or nil without --metric.
func readMetric(cmd *cobra.Command, s *cli.Settings, m *matfile.Matrix) (*matfile.Matrix, error) {
	if s.Metric.Path == "" {
		return nil, nil
	}
	metric, err := read(cmd, s.Metric, 0)
	if err != nil {
		return nil, fmt.Errorf("the metric, for which --metric-var takes the place of --var: %w", err)
	}
	s.Metric.Notify(cmd, metric.Notes)
	switch {
	case metric.N != m.N:
		return nil, fmt.Errorf("%s: the metric has order %d, but the matrix %d", s.Metric.Name(), metric.N, m.N)
	case metric.Count != 1 && metric.Count != m.Count:
		return nil, fmt.Errorf("%s: there are %d metrics, for a stack of %d", s.Metric.Name(), metric.Count, m.Count)
	}
	return metric, nil
}

// commonType names the narrowest type that holds these matrices, of which any may be nil.
func commonType(isComplex bool, matrices ...*matfile.Matrix) string {
	isDouble := false
	for _, m := range matrices {
		if m == nil {
			continue
		}
		switch m.Data.(type) {
		case []float64:
			isDouble = true
		case []complex64:
			isComplex = true
		case []complex128:
			isDouble, isComplex = true, true
		}
	}
	return map[[2]bool]string{{false, false}: "float32", {false, true}: "float64", {true, false}: "complex64", {true, true}: "complex128"}[[2]bool{isComplex, isDouble}]
}

// byColumns makes the entries of m column-major, in place.
func byColumns[T cueig.Scalar](entries []T, m *matfile.Matrix) []T {
	if m.RowMajor && m.N > 0 {
		rows := make([]T, m.N*m.N)
		for member := range slices.Chunk(entries, len(rows)) {
			copy(rows, member)
			dense.Transpose(member, m.N, rows, m.N, m.N, m.N)
		}
	}
	return entries
}

// memberOf returns a member of a stack, or the one matrix that stands for all.
func memberOf[T cueig.Scalar](stack []T, n, member int) []T {
	if len(stack) == n*n {
		return stack
	}
	return stack[member*n*n:][:n*n]
}

func wasScaled(exponents []int) bool {
	return slices.ContainsFunc(exponents, func(e int) bool { return e != 0 })
}

func (j *job[T]) solveUnitary(u []T) error {
	if wasScaled(j.exponents) {
		return fmt.Errorf("%w: its entries are outside the range of %T", cueig.ErrNotUnitary, T(0))
	}
	if err := j.solve(u, cueig.Unitary()); err != nil {
		return err
	}
	n := j.result.N
	j.measureBy(func(member int, phases []float64, vectors []T) accuracy.Errors {
		return accuracy.MeasureUnitary(memberOf(u, n, member), n, phases, vectors).Over(accuracy.ReducedFactor)
	})
	return j.save()
}

func (j *job[T]) solveWithMetric(a []T, metric *matfile.Matrix) error {
	b, exponents := entriesOf[T](metric)
	if wasScaled(exponents) {
		return cli.Usagef("the metric is outside the range of %T, and so might the vectors be: leave out --type", T(0))
	}
	b = byColumns(b, metric)
	if err := j.solve(a, cueig.Metric(b)); err != nil {
		return err
	}
	conditions, err := j.conditions(b)
	if err != nil {
		return err
	}
	n := j.result.N
	j.measureBy(func(member int, values []float64, vectors []T) accuracy.Errors {
		found := accuracy.MeasureMetric(memberOf(a, n, member), memberOf(b, n, member), n, values, vectors)
		return found.Over(accuracy.ReducedFactor * conditions[member%len(conditions)])
	})
	return j.save()
}

// conditions returns the condition number of each metric, if --check needs them.
func (j *job[T]) conditions(b []T) (conditions []float64, err error) {
	n := j.result.N
	if !j.Check || n == 0 {
		return []float64{1}, nil
	}
	least, err := cueig.EigenBatch(b, n, append(j.Place(), cueig.Lowest(1), cueig.ValuesOnly())...)
	if err != nil {
		return nil, err
	}
	for member, value := range least.Values {
		norm := accuracy.OneNorm(memberOf(b, n, member), n)
		conditions = append(conditions, norm/max(value, norm*scalar.LimitsOf[T]().ULP))
	}
	return conditions, nil
}
