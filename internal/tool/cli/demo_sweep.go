package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/internal/tool/workload"
)

// A sweepable model has a parameter worth varying.
type sweepable interface {
	model
	Family() workload.Family
}

const (
	sweepLevels    = 6 // kept unless a flag selects others
	comparedPoints = 5 // spread evenly over the sweep
)

// A Sweep is Count matrices of a family, evenly spread over its range.
type Sweep struct {
	workload.Family
	N, Count int
	Scalar   string // as Problem.Scalar
}

// Point returns a member's value of the parameter.
func (s Sweep) Point(member int) float64 {
	return s.From + (s.To-s.From)*float64(member)/float64(s.Count-1)
}

// Member returns a member's problem.
func (s Sweep) Member(member int) workload.Problem { return s.At(s.Point(member)) }

// Compared returns the members, ascending, that a demo sets beside their known answers.
func (s Sweep) Compared() []int {
	members := make([]int, min(comparedPoints, s.Count))
	for i := range members {
		members[i] = i * (s.Count - 1) / (len(members) - 1)
	}
	return members
}

// Compare returns the worst of a member's comparisons, if it has any.
func (s Sweep) Compare(member int, solution workload.Solution) []workload.Comparison {
	all := s.Member(member).Compare(solution)
	if len(all) == 0 {
		return nil
	}
	c := workload.Worst(all)
	c.Name = fmt.Sprintf("at %.4g: %s", s.Point(member), c.Name)
	return []workload.Comparison{c}
}

func runSweep(cmd *cobra.Command, e Engine, s *Settings, m sweepable, points int) error {
	if points < 2 {
		return Usagef("a sweep needs at least 2 points")
	}
	isDefault := s.Selecting() == nil
	if isDefault {
		s.lowest = sweepLevels
	}
	p, err := prepareDemo(cmd, e, s, m)
	if err != nil {
		return err
	}
	if isDefault {
		s.lowest = min(s.lowest, Positive(p.N))
	}
	sweep := Sweep{m.Family(), p.N, points, p.Scalar()}
	r, err := e.SolveSweep(cmd, s, sweep)
	if err != nil {
		return err
	}
	r.unit, r.parameter = p.Unit, sweep.Parameter
	for member := range points {
		r.points = append(r.points, sweep.Point(member))
	}
	return e.Once(func() error { return r.deliver(cmd, s, r.printComparison) })
}
