package workload

import (
	"math"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// Hydrogen is the molecule H2 at 0.7414 angstrom in the STO-3G basis, on four qubits by the
// Jordan-Wigner transformation. Qubits 0 and 1 are the bonding orbital, and 2 and 3 the antibonding.
type Hydrogen struct{}

const (
	fullCIEnergy     = -1.13727017462533 // OpenFermion's, whose integrals differ in the tenth place
	bondingState     = 0b1100
	antibondingState = 0b0011
)

// Problem describes the matrix, of order 16.
func (Hydrogen) Problem() (Problem, error) {
	var terms []op.Operator
	add := func(coefficient complex128, words ...string) {
		for _, word := range words {
			terms = append(terms, op.Pauli(word).Scale(coefficient))
		}
	}
	add(-0.0988639693354571, "IIII")
	add(0.171197749034330, "ZIII", "IZII")
	add(-0.222785930404185, "IIZI", "IIIZ")
	add(0.168622191589209, "ZZII")
	add(0.120544822053018, "ZIZI", "IZIZ")
	add(0.165867024105892, "ZIIZ", "IZZI")
	add(0.174348441855757, "IIZZ")
	add(0.045322202052874, "XYYX", "YXXY")
	add(-0.045322202052874, "XXYY", "YYXX")
	h := op.Sum(terms...)
	matrix, err := op.Matrix[float64](h)
	if err != nil {
		return Problem{}, err
	}

	// The ground state mixes the two doubly occupied orbitals and nothing else.
	entry := func(row, column int) float64 { return matrix[row+column*h.Order()] }
	low, high := entry(bondingState, bondingState), entry(antibondingState, antibondingState)
	split := math.Hypot((high-low)/2, entry(bondingState, antibondingState))

	return Problem{
		Title:  "Hydrogen molecule: STO-3G, 0.7414 angstrom",
		Unit:   "hartree",
		N:      16,
		Levels: func() []float64 { return []float64{(low+high)/2 - split} },
		Source: "closed form",
		Facts: func(s Solution) []Comparison {
			facts := []Comparison{{"energy (full CI)", s.Values[0], fullCIEnergy, 1e-9 + s.Tolerance}}
			if s.Component != nil {
				facts = append(facts, Comparison{"weight of the Hartree-Fock state", s.weight(bondingState, 0), 0.5 + (high-low)/(4*split), 4 * s.Tolerance})
			}
			return facts
		},
	}.of(h), nil
}
