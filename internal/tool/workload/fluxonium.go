package workload

import (
	"fmt"
	"math"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// Fluxonium is H = 4 EC c^2 + EL phi^2 / 2 - EJ cos(phi + 2 pi Flux), in the basis of the lowest
// States of its LC oscillator.
type Fluxonium struct {
	EJ, EC, EL, Flux float64
	States           int
}

// maxStates keeps the recurrence in displacement clear of underflow.
const maxStates = 4096

// Problem describes the matrix, which is dense.
func (m Fluxonium) Problem() (Problem, error) {
	if err := inRange("states", m.States, 1, maxStates); err != nil {
		return Problem{}, err
	}
	if !(m.EC > 0 && m.EL > 0) {
		return Problem{}, fmt.Errorf("ec and el must be positive, not %g and %g", m.EC, m.EL)
	}
	return Problem{
		Title: fmt.Sprintf("Fluxonium: EJ = %g, EC = %g, EL = %g, flux = %g", m.EJ, m.EC, m.EL, m.Flux),
		Unit:  "GHz",
		N:     m.States,
		Facts: m.facts,
	}.of(combine(m.operators(), m.coefficients(m.Flux))), nil
}

// Family varies the flux over one period.
func (m Fluxonium) Family() Family {
	return Family{
		Title:     fmt.Sprintf("Fluxonium: EJ = %g, EC = %g, EL = %g", m.EJ, m.EC, m.EL),
		Parameter: "flux (flux quanta)", From: 0, To: 1,
		Operators:    m.operators(),
		Coefficients: m.coefficients,
		At:           func(f float64) Problem { return varied(Fluxonium{m.EJ, m.EC, m.EL, f, m.States}) },
	}
}

// operators returns a'a + 1/2, cos(phi) and sin(phi). The last two are the parts of exp(i phi) at
// even and odd distances d from the diagonal, where it has the phase i^d.
func (m Fluxonium) operators() []op.Operator {
	n := m.States
	bands, entries := displacement(n, math.Sqrt(2*m.EC/m.EL)), make([]float64, n*n)
	part := func(phase [4]float64) op.Operator {
		for d, band := range bands {
			for s, x := range band {
				entries[s+d+s*n], entries[s+(s+d)*n] = phase[d%4]*x, phase[d%4]*x
			}
		}
		return op.Dense(entries, n)
	}
	oscillator := diagonal(n, func(j int) float64 { return float64(j) + 0.5 })
	return []op.Operator{oscillator, part([4]float64{1, 0, -1, 0}), part([4]float64{0, 1, 0, -1})}
}

func (m Fluxonium) coefficients(flux float64) []float64 {
	sin, cos := math.Sincos(2 * math.Pi * flux)
	return []float64{math.Sqrt(8 * m.EC * m.EL), -m.EJ * cos, m.EJ * sin}
}

// displacement returns bands[d][s] = sqrt(s!/(s+d)!) x^(d/2) exp(-x/2) L_s^(d)(x), by the recurrence
// of Laguerre's polynomials with the factorials taken in, so that nothing overflows.
func displacement(states int, x float64) [][]float64 {
	bands := make([][]float64, states)
	for distance := range bands {
		d := float64(distance)
		logFactorial, _ := math.Lgamma(d + 1)
		previous, current := 0.0, math.Exp((d*math.Log(x)-x-logFactorial)/2)
		bands[distance] = make([]float64, states-distance)
		for state := range bands[distance] {
			s := float64(state)
			bands[distance][state] = current
			previous, current = current, ((2*s+1+d-x)*current-math.Sqrt(s*(s+d))*previous)/math.Sqrt((s+1)*(s+1+d))
		}
	}
	return bands
}

// facts solves the same circuit on a grid in phi, with the kinetic energy of sinc functions. The two
// bases are cut off differently, so they agree only as far as both have converged.
func (m Fluxonium) facts(s Solution) []Comparison {
	const points, halfWidth = 201, 9.0 // the width in oscillator lengths
	step := 2 * halfWidth * math.Pow(8*m.EC/m.EL, 0.25) / (points - 1)
	kinetic := 4 * m.EC / (step * step)
	grid := referenceSolution(points, func(j int, add func(int, complex128)) {
		phi := step * float64(j-points/2)
		add(j, complex(kinetic*math.Pi*math.Pi/3+m.EL*phi*phi/2-m.EJ*math.Cos(phi+2*math.Pi*m.Flux), 0))
		for i := range points {
			if d := i - j; d != 0 {
				add(i, complex(kinetic*float64(2-4*(d&1))/float64(d*d), 0))
			}
		}
	})
	var facts []Comparison
	for k := range min(4, len(s.Values), len(grid.Values)) {
		facts = append(facts, Comparison{Name: fmt.Sprintf("level %d (on a grid in phi)", k), Ours: s.Values[k], Known: grid.Values[k]})
	}
	return facts
}
