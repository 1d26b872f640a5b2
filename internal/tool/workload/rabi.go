package workload

import (
	"errors"
	"fmt"
	"math"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// Rabi is a qubit under a constant drive, H = (Detuning Z + Drive X) / 2, for Duration nanoseconds.
// With R = sqrt(Detuning^2 + Drive^2), U = exp(-2 pi i H t) = cos(pi R t) - 2i sin(pi R t) H / R.
type Rabi struct{ Detuning, Drive, Duration float64 }

// Operators returns Z/2 and X/2, whose coefficients are the detuning and the drive.
func (Rabi) Operators() []op.Operator {
	return []op.Operator{op.Pauli("Z").Scale(0.5), op.Pauli("X").Scale(0.5)}
}

// Problem describes H.
func (m Rabi) Problem() (Problem, error) {
	rate := math.Hypot(m.Detuning, m.Drive)
	if rate == 0 {
		return Problem{}, errors.New("the detuning and the drive cannot both be zero")
	}
	return Problem{
		Title:  fmt.Sprintf("Rabi oscillation: detuning %g, drive %g, for %g ns", m.Detuning, m.Drive, m.Duration),
		Unit:   "GHz",
		N:      2,
		Levels: func() []float64 { return []float64{-rate / 2, rate / 2} },
		Source: "closed form",
	}.of(combine(m.Operators(), []float64{m.Detuning, m.Drive})), nil
}

// Amplitudes returns U[0,0] and U[1,0].
func (m Rabi) Amplitudes() (stay, flip complex128) {
	rate := math.Hypot(m.Detuning, m.Drive)
	sin, cos := math.Sincos(math.Pi * rate * m.Duration)
	return complex(cos, -sin*m.Detuning/rate), complex(0, -sin*m.Drive/rate)
}

// Slope returns the derivative of |U[1,0]|^2 by the drive.
func (m Rabi) Slope() float64 {
	rate := math.Hypot(m.Detuning, m.Drive)
	sin, cos := math.Sincos(math.Pi * rate * m.Duration)
	along, across := m.Drive/rate, m.Detuning/rate
	return 2 * sin * along * (sin*across*across/rate + cos*math.Pi*m.Duration*along*along)
}
