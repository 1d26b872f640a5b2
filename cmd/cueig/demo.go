package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/accuracy"
	"github.com/cueig/cueig/internal/dense"
	"github.com/cueig/cueig/internal/scalar"
	"github.com/cueig/cueig/internal/workload"
)

// A model is a workload's parameters, which its flags set.
type model interface {
	Problem() (workload.Problem, error)
}

func newDemoCommand() *cobra.Command {
	s := new(settings)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Solve a physical model, and compare with its known answer",
		Long: `Build a Hamiltonian, solve it, and print its known answer beside ours. A difference beyond rounding
is a failure. With no workload named, it solves an Ising chain of 10 spins.`,
		Example: `  cueig demo
  cueig demo blocks --n 10240 --backend gpu --check
  cueig demo ising --sites 12 --plot-density ising.svg
  cueig demo fluxonium --sweep 201 --plot fluxonium.png`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unknown workload %q: choose from %s", args[0], demoNames(cmd))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := runDemo(cmd, s, workload.Ising{Sites: 10, J: 1, Field: 1})
			if err == nil && !s.json {
				cmd.PrintErrf("\nMore with 'cueig demo NAME': %s.\n", demoNames(cmd))
			}
			return err
		},
	}
	s.register(cmd.PersistentFlags())
	for _, d := range demos {
		cmd.AddCommand(d.command(s))
	}
	return cmd
}

func demoNames(cmd *cobra.Command) string {
	var names []string
	for _, child := range cmd.Commands() {
		names = append(names, child.Name())
	}
	return strings.Join(names, ", ")
}

func (d demo) command(s *settings) *cobra.Command {
	cmd := &cobra.Command{Use: d.name, Short: d.summary, Args: cobra.NoArgs}
	m := d.bind(cmd.Flags())
	var points positive
	family, varies := m.(sweepable)
	if varies {
		cmd.Flags().Var(&points, "sweep", "solve at this many `POINTS` of the field, offset charge or flux")
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if points > 0 {
			return runSweep(cmd, s, family, int(points))
		}
		return runDemo(cmd, s, m)
	}
	return cmd
}

func runDemo(cmd *cobra.Command, s *settings, m model) error {
	p, precision, err := prepareDemo(cmd, s, m)
	if err != nil {
		return err
	}
	r, err := precision.solveProblem(cmd, s, p)
	if err != nil {
		return err
	}
	if pulse, ok := m.(*rabiPulse); ok {
		comparisons, err := pulse.compare(cmd.Context(), s)
		if err != nil {
			return err
		}
		r.known = append(r.known, comparisons...)
	}
	return r.deliver(cmd, s, r.printComparison)
}

func prepareDemo(cmd *cobra.Command, s *settings, m model) (workload.Problem, precision, error) {
	if err := requireFinite(cmd.Flags()); err != nil {
		return workload.Problem{}, nil, err
	}
	p, err := m.Problem()
	if err != nil {
		return p, nil, usageError{err}
	}
	own := "float64"
	if p.Complex {
		own = "complex128"
	}
	precision, err := s.precisionFor(own)
	if err != nil {
		return p, nil, err
	}
	return p, precision, s.validate()
}

func (in[T]) solveProblem(cmd *cobra.Command, s *settings, p workload.Problem) (*report, error) {
	j, err := newJob[T](cmd, s, p.Title, p.N, 1, false)
	if err != nil {
		return nil, err
	}
	bar := startProgress(cmd, "building")
	a := dense.Build[T](p.N, p.Columns)
	bar.finish()
	if err := j.solve(a); err != nil {
		return nil, err
	}
	j.measure(func(int) []T { return a })

	j.report.unit, j.report.known = p.Unit, compare(p, j.solution(0, a))
	return j.report, j.save()
}

// compare sets s beside all that is known of p.
func compare(p workload.Problem, s workload.Solution) (comparisons []workload.Comparison) {
	if p.Levels != nil {
		comparisons = compareLevels(s, p.Levels(), p.Source)
	}
	if p.Facts != nil {
		comparisons = append(comparisons, p.Facts(s)...)
	}
	return comparisons
}

// solution returns a member's pairs, with the error that the library's contract allows in a level.
// That is relative to the largest level, for which the 1-norm stands in where only some are known.
func (j *job[T]) solution(member int, matrix []T) workload.Solution {
	r := j.result
	s := workload.Solution{Values: r.Values[member*r.K : (member+1)*r.K]}
	if !r.ValuesOnly {
		s.Component = func(i, k int) complex128 { return scalar.Widen(r.Vectors[(member*r.K+k)*r.N+i]) }
	}
	norm, ulps, limits := max(-s.Values[0], s.Values[r.K-1]), float64(accuracy.ColumnLimit), scalar.LimitsOf[T]()
	if r.K < r.N {
		norm = oneNorm(matrix, r.N)
	}
	if r.N > accuracy.ColumnLimitOrder {
		ulps = accuracy.RatioLimit * float64(r.N)
	}
	s.Tolerance = ulps * limits.ULP * max(norm, limits.SmallestNormal)
	return s
}

func oneNorm[T cueig.Scalar](a []T, n int) (norm float64) {
	for column := range slices.Chunk(a, n) {
		var sum float64
		for _, v := range column {
			z := scalar.Widen(v)
			sum += math.Abs(real(z)) + math.Abs(imag(z))
		}
		norm = max(norm, sum)
	}
	return norm
}

// compareLevels returns a comparison for each of the first and last few distinct levels, and one for
// all those between. Each shows the worst of the levels that it stands for.
func compareLevels(s workload.Solution, known []float64, source string) []workload.Comparison {
	const first, last = 5, 2
	known = known[:min(len(known), len(s.Values))]
	var starts []int
	for k := range known {
		if k == 0 || known[k]-known[k-1] > 1e-13*max(-known[0], known[len(known)-1]) {
			starts = append(starts, k)
		}
	}
	merged := len(starts) > first+1+last
	if merged {
		starts = slices.Delete(starts, first+1, len(starts)-last)
	}
	starts = append(starts, len(known))

	var comparisons []workload.Comparison
	for g := range len(starts) - 1 {
		from, to := starts[g], starts[g+1]
		worst := from
		for k := from; k < to; k++ {
			if !(math.Abs(s.Values[k]-known[k]) <= math.Abs(s.Values[worst]-known[worst])) {
				worst = k
			}
		}
		name := fmt.Sprintf("level %d", from)
		if merged && g == first {
			name = fmt.Sprintf("worst of levels %d to %d", from, to-1)
		} else if to-from > 1 {
			name = fmt.Sprintf("levels %d to %d, %d-fold", from, to-1, to-from)
		}
		if g == 0 {
			name += " (" + source + ")"
		}
		comparisons = append(comparisons, workload.Comparison{Name: name, Ours: s.Values[worst], Known: known[worst], Tolerance: s.Tolerance})
	}
	return comparisons
}
