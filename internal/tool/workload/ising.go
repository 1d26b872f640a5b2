package workload

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/cueig/cueig/cgo/cueig/op"
)

const (
	// maxSites is the longest spin chain whose order fits an int32.
	maxSites = 30
	// maxDenseSites is the longest whose matrix stays within maxOrder.
	maxDenseSites = 18
)

// Ising is the transverse-field Ising chain, H = -J sum Z_i Z_(i+1) - Field sum X_i.
type Ising struct {
	Sites    int
	J, Field float64
	Periodic bool
}

// Problem describes the matrix, of order 2^Sites.
func (m Ising) Problem() (Problem, error) {
	shape, shortest, levels := "open", 1, m.openLevels
	if m.Periodic {
		shape, shortest, levels = "periodic", 3, m.periodicLevels
	}
	if err := inRange("sites", m.Sites, shortest, maxSites); err != nil {
		return Problem{}, err
	}
	return Problem{
		Title:  fmt.Sprintf("Transverse-field Ising chain: %d sites, %s, J = %g, h = %g", m.Sites, shape, m.J, m.Field),
		N:      1 << m.Sites,
		Levels: levels,
		Source: "free fermions",
		Facts: func(s Solution) []Comparison {
			if len(s.Values) < 1<<m.Sites {
				return nil
			}
			return []Comparison{{"ln Z at temperature 1", logPartition(s.Values), logPartition(levels()), s.Tolerance + 1e-12}}
		},
	}.of(combine(m.operators(), []float64{m.J, m.Field})), nil
}

// Family varies the field through the phase transition at h = J.
func (m Ising) Family() Family {
	return Family{
		Title:     fmt.Sprintf("Transverse-field Ising chain: %d sites, J = %g", m.Sites, m.J),
		Parameter: "field h", From: 0, To: 2 * m.J,
		Operators:    m.operators(),
		Coefficients: func(h float64) []float64 { return []float64{m.J, h} },
		At:           func(h float64) Problem { return varied(Ising{m.Sites, m.J, h, m.Periodic}) },
	}
}

func (m Ising) operators() []op.Operator {
	bonds := op.Identity(1 << m.Sites).Scale(0) // a single site has none
	field := bonds
	for i := range m.Sites {
		field = op.Sum(field, spins('X', m.Sites, i))
		if m.Periodic || i+1 < m.Sites {
			bonds = op.Sum(bonds, spins('Z', m.Sites, i, (i+1)%m.Sites))
		}
	}
	return []op.Operator{bonds.Scale(-1), field.Scale(-1)}
}

// logPartition returns ln sum exp(-E) over ascending levels E.
func logPartition(levels []float64) float64 {
	var sum float64
	for _, level := range slices.Backward(levels) {
		sum += math.Exp(levels[0] - level)
	}
	return math.Log(sum) - levels[0]
}

// openLevels fills modes whose energies are the singular values of the bidiagonal matrix with the
// field on its diagonal and J above it.
func (m Ising) openLevels() []float64 {
	b := mat.NewDense(m.Sites, m.Sites, nil)
	for i := range m.Sites {
		b.Set(i, i, m.Field)
		if i > 0 {
			b.Set(i-1, i, m.J)
		}
	}
	var svd mat.SVD
	if !svd.Factorize(b, mat.SVDNone) {
		return nil
	}
	modes := svd.Values(nil)
	return fermionLevels(modes, modes)
}

// periodicLevels fills modes of energy |h - J exp(ik)|. An even number of fermions has momenta
// (2q + 1) pi / L and an odd number 2q pi / L. The unpaired modes, k = 0 and pi, keep their sign.
func (m Ising) periodicLevels() []float64 {
	var modes [2][]float64
	for q := range 2 * m.Sites {
		sin, cos := math.Sincos(math.Pi * float64(q) / float64(m.Sites))
		energy := m.Field - m.J*cos
		if q%m.Sites != 0 {
			energy = math.Hypot(energy, m.J*sin)
		}
		modes[q%2] = append(modes[q%2], energy)
	}
	return fermionLevels(modes[1], modes[0])
}

// fermionLevels returns sum e_k (2 n_k - 1) for all occupations n, with the mode energies e that
// belong to the parity of each. Of more than maxOrder levels it returns the lowest few thousand.
func fermionLevels(even, odd []float64) []float64 {
	if len(even) > maxDenseSites {
		const kept = 1 << 12
		levels := append(lowestFillings(even, kept)[0], lowestFillings(odd, kept)[1]...)
		slices.Sort(levels)
		return levels[:kept]
	}
	levels := make([]float64, 1<<len(even))
	for filled := range levels {
		modes := even
		if bits.OnesCount(uint(filled))%2 == 1 {
			modes = odd
		}
		for k, energy := range modes {
			levels[filled] += energy * float64(2*(filled>>k&1)-1)
		}
	}
	slices.Sort(levels)
	return levels
}

// lowestFillings returns so many of the lowest levels with an even number of fermions, and with an odd.
func lowestFillings(modes []float64, count int) [2][]float64 {
	levels := [2][]float64{{0}, nil}
	for _, energy := range modes {
		var next [2][]float64
		for parity := range next {
			for _, level := range levels[parity] {
				next[parity] = append(next[parity], level-energy)
			}
			for _, level := range levels[1-parity] {
				next[parity] = append(next[parity], level+energy)
			}
			slices.Sort(next[parity])
			next[parity] = next[parity][:min(count, len(next[parity]))]
		}
		levels = next
	}
	return levels
}
