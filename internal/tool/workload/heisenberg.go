package workload

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// Heisenberg is the spin-1/2 XXZ ring, H = sum Sx_i Sx_(i+1) + Sy_i Sy_(i+1) + Delta Sz_i Sz_(i+1).
type Heisenberg struct {
	Sites  int
	Delta  float64
	Sector bool // keep only the states with total Sz = 0, which hold the ground state
}

// Problem describes the matrix, of order 2^Sites or, in the sector, Sites choose Sites/2.
func (m Heisenberg) Problem() (Problem, error) {
	longest := maxSites
	if m.Sector {
		longest = maxDenseSites
	}
	if m.Sites < 4 || m.Sites > longest || m.Sites%2 != 0 {
		return Problem{}, fmt.Errorf("sites must be even and from 4 to %d, not %d", longest, m.Sites)
	}
	if m.Delta < 0 || m.Delta > 1 {
		return Problem{}, fmt.Errorf("delta must be from 0 to 1, where the known answer holds, not %g", m.Delta)
	}
	var terms []op.Operator
	for i := range m.Sites {
		next := (i + 1) % m.Sites
		terms = append(terms, spins('X', m.Sites, i, next), spins('Y', m.Sites, i, next), times(m.Delta, spins('Z', m.Sites, i, next)))
	}
	p := Problem{
		Title:  fmt.Sprintf("Heisenberg XXZ ring: %d sites, delta = %g", m.Sites, m.Delta),
		N:      1 << m.Sites,
		Levels: func() []float64 { return []float64{m.betheEnergy()} },
		Source: "Bethe ansatz",
	}.of(op.Sum(terms...).Scale(0.25))
	if m.Sector {
		p = halfFilled(p, m.Sites)
	}
	return p, nil
}

// halfFilled restricts p to the basis states that have half of their bits set.
func halfFilled(p Problem, sites int) Problem {
	var states []int
	for state := range p.N {
		if bits.OnesCount(uint(state)) == sites/2 {
			states = append(states, state)
		}
	}
	whole := p.Columns
	p.Title += ", Sz = 0"
	p.N, p.Operator = len(states), op.Operator{}
	p.Columns = func(j int, add func(int, complex128)) {
		whole(states[j], func(state int, v complex128) {
			if i, inside := slices.BinarySearch(states, state); inside {
				add(i, v)
			}
		})
	}
	return p
}

// betheEnergy returns the ground state's energy, L Delta/4 - sum (Delta + cos k_a). The L/2 momenta
// solve L k_a = 2 pi I_a + sum_b theta(k_a, k_b), with I_a consecutive and centred on zero.
func (m Heisenberg) betheEnergy() float64 {
	const sweeps = 500 // the iteration reaches rounding error within 100 at every allowed size
	sites, k := float64(m.Sites), make([]float64, m.Sites/2)
	theta := func(p, q float64) float64 {
		sin, cos := math.Sincos((p - q) / 2)
		return 2 * math.Atan(m.Delta*sin/(math.Cos((p+q)/2)+m.Delta*cos))
	}
	for range sweeps {
		for a := range k {
			phase := math.Pi * float64(2*a+1-len(k))
			for b := range k {
				phase += theta(k[a], k[b])
			}
			k[a] = phase / sites
		}
	}
	energy := sites * m.Delta / 4
	for _, momentum := range k {
		energy -= m.Delta + math.Cos(momentum)
	}
	return energy
}
