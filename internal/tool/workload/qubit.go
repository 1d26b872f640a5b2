package workload

import (
	"fmt"
	"math"
	"slices"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// JaynesCummings is a qubit in a cavity, H = Cavity a'a + Qubit |1><1| + G (a' |0><1| + a |1><0|),
// with fewer than Photons photons. State q with p photons has the index q Photons + p.
type JaynesCummings struct {
	Cavity, Qubit, G float64
	Photons          int
}

// Problem describes the matrix, of order 2 Photons.
func (m JaynesCummings) Problem() (Problem, error) {
	if err := inRange("photons", m.Photons, 1, maxOrder/2); err != nil {
		return Problem{}, err
	}
	return Problem{
		Title:  fmt.Sprintf("Jaynes-Cummings: cavity at %g, qubit at %g, g = %g", m.Cavity, m.Qubit, m.G),
		Unit:   "GHz",
		N:      2 * m.Photons,
		Levels: m.levels,
		Source: "closed form",
	}.of(m.operator()), nil
}

func (m JaynesCummings) operator() op.Operator {
	return op.Sum(
		times(m.Cavity, op.Kron(op.Identity(2), op.Number(m.Photons))),
		times(m.Qubit, op.Kron(op.Number(2), op.Identity(m.Photons))),
		times(m.G, plusAdjoint(op.Kron(op.Destroy(2), op.Create(m.Photons)))))
}

// levels has a doublet for each number of excitations, but the lowest and highest states are alone.
func (m JaynesCummings) levels() []float64 {
	half := (m.Qubit - m.Cavity) / 2
	levels := []float64{0, m.Qubit + float64(m.Photons-1)*m.Cavity}
	for p := 1.0; p < float64(m.Photons); p++ {
		centre, split := p*m.Cavity+half, math.Hypot(half, m.G*math.Sqrt(p))
		levels = append(levels, centre-split, centre+split)
	}
	slices.Sort(levels)
	return levels
}

// Floquet is a qubit under a circular drive, in the space of the harmonics -Harmonics to Harmonics.
// State s of harmonic h has the index 2 (h + Harmonics) + s.
type Floquet struct {
	Qubit, Drive, Rabi float64
	Harmonics          int
}

// Problem describes the matrix, of order 4 Harmonics + 2.
func (m Floquet) Problem() (Problem, error) {
	if err := inRange("harmonics", m.Harmonics, 0, maxOrder/4-1); err != nil {
		return Problem{}, err
	}
	return Problem{
		Title:  fmt.Sprintf("Floquet qubit: at %g, driven at %g with Rabi frequency %g", m.Qubit, m.Drive, m.Rabi),
		Unit:   "GHz",
		N:      4*m.Harmonics + 2,
		Levels: m.levels,
		Source: "closed form",
	}.of(m.operator()), nil
}

func (m Floquet) operator() op.Operator {
	count := 2*m.Harmonics + 1
	harmonic := diagonal(count, func(j int) float64 { return float64(j - m.Harmonics) })
	return op.Sum(
		times(m.Drive, op.Kron(harmonic, op.Identity(2))),
		times(m.Qubit/2, op.Kron(op.Identity(count), op.Pauli("Z"))),
		times(m.Rabi/2, plusAdjoint(op.Kron(shift(count, false), op.Create(2)))))
}

func (m Floquet) levels() []float64 {
	edge := float64(m.Harmonics)*m.Drive + m.Qubit/2
	split := math.Hypot(m.Qubit-m.Drive, m.Rabi) / 2
	levels := []float64{-edge, edge}
	for h := -m.Harmonics; h < m.Harmonics; h++ {
		centre := (float64(h) + 0.5) * m.Drive
		levels = append(levels, centre-split, centre+split)
	}
	slices.Sort(levels)
	return levels
}
