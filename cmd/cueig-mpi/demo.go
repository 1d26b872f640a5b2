//go:build cueig_mpi

package main

import (
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cueig/cueig/internal/accuracy"
	"github.com/cueig/cueig/internal/matfile"
	"github.com/cueig/cueig/internal/workload"
)

type model interface {
	Problem() (workload.Problem, error)
}

// demos are those of the tool's workloads that are worth making large, with the tool's flags.
var demos = []struct {
	name, summary string
	bind          func(*pflag.FlagSet) model
}{
	{"blocks", "Diagonal blocks of ones: almost every level is zero", func(f *pflag.FlagSet) model {
		var m workload.Blocks
		f.IntVar(&m.N, "n", 1024, "order of the matrix")
		f.IntVar(&m.Count, "blocks", 2, "number of blocks")
		return &m
	}},
	{"ising", "Transverse-field Ising chain, against free fermions", func(f *pflag.FlagSet) model {
		var m workload.Ising
		f.IntVar(&m.Sites, "sites", 8, "number of spins; the order is 2^sites")
		f.Float64Var(&m.J, "j", 1, "coupling between neighbours")
		f.Float64Var(&m.Field, "field", 1, "transverse field h")
		f.BoolVar(&m.Periodic, "periodic", false, "close the chain into a ring")
		return &m
	}},
	{"heisenberg", "Heisenberg XXZ ring, against the Bethe ansatz", func(f *pflag.FlagSet) model {
		var m workload.Heisenberg
		f.IntVar(&m.Sites, "sites", 8, "number of spins, even; the order is 2^sites")
		f.Float64Var(&m.Delta, "delta", 1, "anisotropy, from 0 to 1")
		f.BoolVar(&m.Sector, "sector", false, "only the states with Sz = 0, which are 12,870 for 16 spins")
		return &m
	}},
	{"random", "Random matrix (GOE or GUE), against its traces and Wigner's semicircle", func(f *pflag.FlagSet) model {
		var m workload.Random
		f.IntVar(&m.N, "n", 512, "order of the matrix")
		f.BoolVar(&m.Unitary, "unitary", false, "the complex ensemble, GUE")
		f.Uint64Var(&m.Seed, "seed", 1, "seed of the entries")
		return &m
	}},
	{"ring", "A particle on a ring round a flux (complex)", func(f *pflag.FlagSet) model {
		var m workload.Ring
		f.IntVar(&m.N, "n", 8, "number of sites, which is the order")
		f.Float64Var(&m.Flux, "flux", 0.3, "enclosed flux, in flux quanta")
		return &m
	}},
	{"hofstadter", "A lattice in a magnetic field (complex), against Harper's equation", func(f *pflag.FlagSet) model {
		var m workload.Hofstadter
		f.IntVar(&m.Side, "side", 12, "sites along each side of the torus; the order is side^2")
		f.IntVar(&m.Q, "q", 3, "each cell holds 1/q flux quanta; q must divide the side")
		return &m
	}},
}

func newDemoCommand(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Solve a physical model, and compare with its known answer",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return s.demo(workload.Ising{Sites: 10, J: 1, Field: 1}) },
	}
	for _, d := range demos {
		child := &cobra.Command{Use: d.name, Short: d.summary, Args: cobra.NoArgs}
		m := d.bind(child.Flags())
		child.RunE = func(*cobra.Command, []string) error { return s.demo(m) }
		cmd.AddCommand(child)
	}
	return cmd
}

func (s *settings) demo(m model) error {
	p, err := m.Problem()
	if err != nil {
		return usageError{err}
	}
	return s.run(&matfile.Unread{N: p.N, Complex: p.Complex, Columns: p.Columns}, p.Title, &p)
}

// solution allows a level the error that the tool does. Its Component is collective, so all ranks
// must make the same comparisons.
func (g *grid) solution(values []float64, vectors matrix, oneNorm float64) workload.Solution {
	norm, ulps := oneNorm, float64(accuracy.ColumnLimit)
	if len(values) == g.n {
		norm = max(-values[0], values[g.n-1])
	}
	if g.n > accuracy.ColumnLimitOrder {
		ulps = accuracy.RatioLimit * float64(g.n)
	}
	s := workload.Solution{Values: values, Tolerance: ulps * ulp * max(norm, 0x1p-1022)}
	if vectors != nil {
		s.Component = func(i, k int) complex128 { return g.entry(vectors, i, k) }
	}
	return s
}

// compare sets the lowest level, the worst one and the problem's other facts beside their known values.
func compare(p *workload.Problem, s workload.Solution) (comparisons []workload.Comparison) {
	var known []float64
	if p.Levels != nil {
		known = p.Levels()
	}
	if len(known) > 0 {
		worst := 0
		for k := range min(len(known), len(s.Values)) {
			if !(math.Abs(s.Values[k]-known[k]) <= math.Abs(s.Values[worst]-known[worst])) {
				worst = k
			}
		}
		comparisons = []workload.Comparison{
			{Name: "level 0 (" + p.Source + ")", Ours: s.Values[0], Known: known[0], Tolerance: s.Tolerance},
			{Name: "the worst level", Ours: s.Values[worst], Known: known[worst], Tolerance: s.Tolerance},
		}
	}
	if p.Facts != nil {
		comparisons = append(comparisons, p.Facts(s)...)
	}
	return comparisons
}
