package workload

import (
	"fmt"
	"slices"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// Coupled is a pair of transmons at 5 and 5.2 GHz, modelled as Duffing oscillators,
//
//	H = sum w_i n_i + alpha_i n_i (n_i - 1) / 2 + sum g_ij (a_i + a_i')(a_j + a_j'),
//
// and asks for their ZZ interaction, E11 - E10 - E01 + E00.
type Coupled struct {
	Levels       int     // kept in each mode
	G            float64 // the direct coupling
	Coupler      float64 // the frequency of a third mode between the two; 0 for none
	RotatingWave bool    // drop the terms that change the number of excitations
}

type mode struct{ frequency, anharmonicity float64 }

var firstQubit, secondQubit = mode{5, -0.3}, mode{5.2, -0.3}

const (
	couplerAnharmonicity = -0.2
	couplerCoupling      = 0.07 // to each qubit
	convergedLevels      = 7    // further levels move ZZ by less than 1e-12 at these couplings
)

func (m Coupled) modes() []mode {
	if m.Coupler == 0 {
		return []mode{firstQubit, secondQubit}
	}
	return []mode{firstQubit, {m.Coupler, couplerAnharmonicity}, secondQubit}
}

// stride returns the step in the basis index for one excitation of mode i; stride(-1) is the order.
func (m Coupled) stride(i int) int {
	stride := 1
	for range len(m.modes()) - 1 - i {
		stride *= m.Levels
	}
	return stride
}

// Problem describes the matrix, of order Levels^2 or, with a coupler, Levels^3.
func (m Coupled) Problem() (Problem, error) {
	title, most := fmt.Sprintf("Coupled transmons: %d levels each, g = %g", m.Levels, m.G), 512
	if m.Coupler != 0 {
		title, most = fmt.Sprintf("%s, coupler at %g", title, m.Coupler), 64
	}
	if m.RotatingWave {
		title += ", rotating-wave approximation"
	}
	if err := inRange("levels", m.Levels, 3, most); err != nil {
		return Problem{}, err
	}
	return Problem{Title: title, Unit: "GHz", N: m.stride(-1), Facts: m.facts}.of(m.operator()), nil
}

func (m Coupled) operator() op.Operator {
	modes := m.modes()
	on := func(i int, a op.Operator) op.Operator {
		return op.Embed(a, i, slices.Repeat([]int{m.Levels}, len(modes)))
	}
	a := op.Destroy(m.Levels)
	var terms []op.Operator
	for p, mode := range modes {
		terms = append(terms, on(p, diagonal(m.Levels, func(n int) float64 {
			return mode.frequency*float64(n) + mode.anharmonicity*float64(n*(n-1)/2)
		})))
		for q := range p {
			g := couplerCoupling
			if p-q == len(modes)-1 {
				g = m.G
			}
			partner := a
			if !m.RotatingWave {
				partner = plusAdjoint(a)
			}
			terms = append(terms, times(g, plusAdjoint(on(p, a.Adjoint()).Mul(on(q, partner)))))
		}
	}
	return op.Sum(terms...)
}

// zz gives each bare state the level whose vector holds more than half of it, and fails if none does.
func (m Coupled) zz(s Solution) (zz float64, ok bool) {
	if s.Component == nil {
		return 0, false
	}
	first, found := m.stride(0), 0
	for k, energy := range s.Values {
		for _, bare := range []struct{ index, sign int }{{0, 1}, {1, -1}, {first, -1}, {first + 1, 1}} {
			if s.weight(bare.index, k) > 0.5 {
				zz += float64(bare.sign) * energy
				found++
			}
		}
	}
	return zz, found == 4
}

func (m Coupled) facts(s Solution) []Comparison {
	small := m
	small.Levels = min(m.Levels, convergedLevels)
	reference := referenceSolution(small.stride(-1), Columns(small.operator()))
	tolerance := s.Tolerance
	if small != m {
		tolerance = 0 // a smaller basis only estimates the answer
	}
	var facts []Comparison
	for k := range min(3, len(s.Values), len(reference.Values)) {
		facts = append(facts, Comparison{fmt.Sprintf("level %d (by gonum)", k), s.Values[k], reference.Values[k], tolerance})
	}
	ours, labelled := m.zz(s)
	if known, ok := small.zz(reference); ok && labelled {
		facts = append(facts, Comparison{"ZZ (by gonum)", ours, known, 4 * tolerance})
	}
	if labelled && m.Coupler == 0 {
		detuning := firstQubit.frequency - secondQubit.frequency
		estimate := 2 * m.G * m.G * (1/(detuning-secondQubit.anharmonicity) - 1/(detuning+firstQubit.anharmonicity))
		facts = append(facts, Comparison{Name: "ZZ (second order in g)", Ours: ours, Known: estimate})
	}
	return facts
}
