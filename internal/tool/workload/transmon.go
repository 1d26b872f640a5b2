package workload

import (
	"fmt"
	"math"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// Transmon is H = 4 EC (c - Offset)^2 - EJ cos(phi), in the basis of charges c from -Cutoff to Cutoff.
type Transmon struct {
	EJ, EC, Offset float64
	Cutoff         int
}

// Problem describes the matrix, which is tridiagonal.
func (m Transmon) Problem() (Problem, error) {
	if err := inRange("cutoff", m.Cutoff, 1, maxOrder/2-1); err != nil {
		return Problem{}, err
	}
	return Problem{
		Title:  fmt.Sprintf("Transmon: EJ = %g, EC = %g, ng = %g", m.EJ, m.EC, m.Offset),
		Unit:   "GHz",
		N:      2*m.Cutoff + 1,
		Levels: m.lowestLevels,
		Source: "Mathieu's recurrence",
		Facts:  m.facts,
	}.of(combine(m.operators(), m.coefficients(m.Offset))), nil
}

// Family varies the offset charge over two periods.
func (m Transmon) Family() Family {
	return Family{
		Title:     fmt.Sprintf("Transmon: EJ = %g, EC = %g", m.EJ, m.EC),
		Parameter: "offset charge ng", From: -1, To: 1,
		Operators:    m.operators(),
		Coefficients: m.coefficients,
		At:           func(ng float64) Problem { return varied(Transmon{m.EJ, m.EC, ng, m.Cutoff}) },
	}
}

// operators returns c^2, c, 1 and cos(phi).
func (m Transmon) operators() []op.Operator {
	n := 2*m.Cutoff + 1
	charge := diagonal(n, func(j int) float64 { return float64(j - m.Cutoff) })
	return []op.Operator{charge.Mul(charge), charge, op.Identity(n), plusAdjoint(shift(n, false)).Scale(0.5)}
}

func (m Transmon) coefficients(ng float64) []float64 {
	return []float64{4 * m.EC, -8 * m.EC * ng, 4 * m.EC * ng * ng, -m.EJ}
}

// lowestLevels finds the characteristic values of Mathieu's equation, times EC, by bisection on the
// signs of its continued fraction, cut off at the same charges as the matrix.
func (m Transmon) lowestLevels() []float64 {
	charging := func(c float64) float64 { return 4 * m.EC * (c - m.Offset) * (c - m.Offset) }
	countBelow := func(energy float64) (count int) {
		fraction := 0.0
		for c := -m.Cutoff; c <= m.Cutoff; c++ {
			pivot := charging(float64(c)) - energy - fraction
			if pivot < 0 {
				count++
			}
			if m.EJ != 0 {
				fraction = m.EJ * m.EJ / 4 / pivot
			}
		}
		return count
	}
	bound := math.Abs(m.EJ) + math.Abs(charging(float64(m.Cutoff))) + math.Abs(charging(float64(-m.Cutoff)))
	levels := make([]float64, min(6, 2*m.Cutoff+1))
	for k := range levels {
		low, high := -bound, bound
		for range 100 {
			if middle := (low + high) / 2; countBelow(middle) > k {
				high = middle
			} else {
				low = middle
			}
		}
		levels[k] = high
	}
	return levels
}

func (m Transmon) facts(s Solution) []Comparison {
	if len(s.Values) < 3 {
		return nil
	}
	ours, known := s.Values, m.lowestLevels()
	return []Comparison{
		{"qubit frequency", ours[1] - ours[0], known[1] - known[0], 2 * s.Tolerance},
		{"anharmonicity", ours[2] - 2*ours[1] + ours[0], known[2] - 2*known[1] + known[0], 4 * s.Tolerance},
	}
}
