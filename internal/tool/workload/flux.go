package workload

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// turn returns exp(2 pi i x).
func turn(x float64) complex128 { return cmplx.Rect(1, 2*math.Pi*x) }

// Ring is a particle that hops round N sites, which enclose Flux flux quanta.
type Ring struct {
	N    int
	Flux float64
}

// Problem describes the matrix, in which H[j+1, j] = -exp(2 pi i Flux / N).
func (m Ring) Problem() (Problem, error) {
	if err := inRange("n", m.N, 3, maxOrder); err != nil {
		return Problem{}, err
	}
	return Problem{
		Title:   fmt.Sprintf("Ring of %d sites round %g flux quanta", m.N, m.Flux),
		N:       m.N,
		Complex: true,
		Levels:  m.levels,
		Source:  "closed form",
		Facts:   m.facts,
	}.of(plusAdjoint(shift(m.N, true).Scale(-turn(m.Flux / float64(m.N))))), nil
}

func (m Ring) levels() []float64 {
	levels := make([]float64, m.N)
	for k := range levels {
		levels[k] = -2 * real(turn((float64(k)-m.Flux)/float64(m.N)))
	}
	slices.Sort(levels)
	return levels
}

// facts looks at which way the first excited state winds. A transposed matrix has the same levels,
// but winds the other way.
func (m Ring) facts(s Solution) []Comparison {
	levels := m.levels()
	gap := min(levels[1]-levels[0], levels[2]-levels[1])
	if s.Component == nil || len(s.Values) < 2 || gap < 100*s.Tolerance {
		return nil
	}
	nearest := math.Round(m.Flux)
	winding := nearest + math.Copysign(1, m.Flux-nearest)
	var step complex128
	for j := range m.N {
		step += cmplx.Conj(s.Component(j, 1)) * s.Component((j+1)%m.N, 1)
	}
	return []Comparison{{"sine of the phase step in vector 1", imag(step), imag(turn(winding / float64(m.N))), 2 * s.Tolerance / gap}}
}

// Hofstadter is a particle that hops on a torus of Side x Side sites, with 1/Q flux quanta in each
// cell. Site (x, y) has the index x Side + y.
type Hofstadter struct{ Side, Q int }

// Problem describes the matrix.
func (m Hofstadter) Problem() (Problem, error) {
	if err := errors.Join(inRange("side", m.Side, 3, 512), inRange("q", m.Q, 1, 512)); err != nil {
		return Problem{}, err
	}
	if m.Side%m.Q != 0 {
		return Problem{}, fmt.Errorf("q must divide the side, but %d does not divide %d", m.Q, m.Side)
	}
	return Problem{
		Title:   fmt.Sprintf("Hofstadter torus: %d x %d sites, flux 1/%d in each cell", m.Side, m.Side, m.Q),
		N:       m.Side * m.Side,
		Complex: true,
		Levels:  m.levels,
		Source:  "Harper's equation",
	}.of(m.operator()), nil
}

func (m Hofstadter) operator() op.Operator {
	step := shift(m.Side, true)
	phase := diagonal(m.Side, func(x int) complex128 { return turn(float64(x%m.Q) / float64(m.Q)) })
	return plusAdjoint(op.Sum(op.Kron(step, op.Identity(m.Side)), op.Kron(phase, step))).Scale(-1)
}

// levels solves Harper's equation, a real ring along x, for each momentum along y.
func (m Hofstadter) levels() []float64 {
	var levels []float64
	for k := range m.Side {
		ring := referenceSolution(m.Side, func(x int, add func(int, complex128)) {
			add(x, complex(-2*real(turn(float64(x%m.Q)/float64(m.Q)-float64(k)/float64(m.Side))), 0))
			add((x+1)%m.Side, -1)
			add((x+m.Side-1)%m.Side, -1)
		})
		levels = append(levels, ring.Values...)
	}
	slices.Sort(levels)
	return levels
}
