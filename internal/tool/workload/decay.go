package workload

import (
	"errors"
	"fmt"
	"math"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// Decay is a qubit under a resonant drive, H = Drive X / 2 in GHz, that starts in its ground state and
// relaxes in the times T1 and T2, for Duration. Times are in nanoseconds.
type Decay struct{ Drive, T1, T2, Duration float64 }

// Operators returns X/2, whose coefficient is the drive.
func (Decay) Operators() []op.Operator { return []op.Operator{op.Pauli("X").Scale(0.5)} }

// Jumps returns the decay and the dephasing, for a time that is counted as 2 pi times nanoseconds.
func (m Decay) Jumps() []op.Operator {
	return []op.Operator{
		times(math.Sqrt(1/m.T1/(2*math.Pi)), op.Destroy(2)),
		times(math.Sqrt((2/m.T2-1/m.T1)/(2*math.Pi)), op.Number(2)),
	}
}

// Problem describes H.
func (m Decay) Problem() (Problem, error) {
	if !(m.T2 > 0 && m.T2 <= 2*m.T1) {
		return Problem{}, errors.New("t2 must be positive, and at most twice t1")
	}
	if m.Drive == 0 || !(m.Duration > 0) {
		return Problem{}, errors.New("the duration must be positive, and the drive not zero")
	}
	return Problem{
		Title:  fmt.Sprintf("Decaying qubit: T1 = %g ns, T2 = %g ns, drive %g", m.T1, m.T2, m.Drive),
		Unit:   "GHz",
		N:      2,
		Levels: func() []float64 { return []float64{-math.Abs(m.Drive) / 2, math.Abs(m.Drive) / 2} },
		Source: "closed form",
	}.of(combine(m.Operators(), []float64{m.Drive})), nil
}

// Excited returns the excited level's population at time t, by Torrey's solution of Bloch's equations.
// With rates g1 and g2 and w = 2 pi Drive, it is a damped oscillator that starts at rest:
//
//	d²p/dt² + (g1 + g2) dp/dt + (g1 g2 + w²) p = w²/2.
func (m Decay) Excited(t float64) float64 {
	g1, g2, w := 1/m.T1, 1/m.T2, 2*math.Pi*math.Abs(m.Drive)
	damping, stiffness, skew := (g1+g2)/2, g1*g2+w*w, math.Abs(g1-g2)/2
	root := math.Sqrt(math.Abs(w-skew) * (w + skew))
	var transient float64
	switch {
	case w > skew:
		sin, cos := math.Sincos(root * t)
		transient = math.Exp(-damping*t) * (cos + damping*sin/root)
	case w < skew:
		half := -math.Expm1(-2*root*t) / 2
		transient = math.Exp(-stiffness/(damping+root)*t) * (1 - half + damping*half/root)
	default:
		transient = math.Exp(-damping*t) * (1 + damping*t)
	}
	return w * w / (2 * stiffness) * (1 - transient)
}
