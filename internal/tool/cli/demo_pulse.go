package cli

import (
	"context"
	"math"
	"math/cmplx"
	"slices"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/tool/chart"
	"github.com/cueig/cueig/internal/tool/hostmem"
	"github.com/cueig/cueig/internal/tool/workload"
)

// A pulseModel is a model that is also played in time.
type pulseModel interface {
	play(context.Context, *Settings) (played, error)
}

// played is what that adds to the report.
type played struct {
	known   []workload.Comparison
	history *chart.History // or nil
}

// A rabiPulse is the Rabi model cut into equal slices, as a shaped pulse would be.
type rabiPulse struct {
	workload.Rabi
	slices Positive
}

// play sets the pulse's propagator, and the slope of its flip probability, beside the closed forms.
func (p *rabiPulse) play(ctx context.Context, s *Settings) (played, error) {
	const bytesPerSlice = 2 * (8 + 16) // of coefficients and of their gradient
	if err := hostmem.Admit(bytesPerSlice * float64(p.slices)); err != nil {
		return played{}, err
	}
	h, err := cueig.NewHamiltonianOf[float64](p.Operators(), s.Place()...)
	if err != nil {
		return played{}, err
	}
	defer func() { _ = h.Close() }()

	c := slices.Repeat([]float64{p.Detuning, p.Drive}, int(p.slices))
	dt := 2 * math.Pi * p.Duration / float64(p.slices)
	u, gradient := make([]complex128, 4), make([]complex128, len(c))
	if err := h.Propagator(ctx, u, c, dt); err != nil {
		return played{}, err
	}
	overlap, err := h.Gradient(ctx, gradient, []complex128{0, 1, 0, 0}, c, dt) // tr(target' U) = U[1,0]
	if err != nil {
		return played{}, err
	}
	var slope float64
	for row := range slices.Chunk(gradient, 2) { // the drive is the same in every slice
		slope += 2 * real(cmplx.Conj(overlap)*row[1])
	}

	// Rounding grows with the number of slices and with the angle turned.
	angle := 2 * math.Pi * math.Abs(p.Duration) * math.Hypot(p.Detuning, p.Drive)
	tolerance := accuracy.ColumnLimit * 0x1p-52 * (float64(p.slices) + angle)
	stay, flip := p.Amplitudes()
	return played{known: []workload.Comparison{
		{Name: "U[0,0], real part", Ours: real(u[0]), Known: real(stay), Tolerance: tolerance},
		{Name: "U[0,0], imaginary part", Ours: imag(u[0]), Known: imag(stay), Tolerance: tolerance},
		{Name: "U[1,0], imaginary part", Ours: imag(u[1]), Known: imag(flip), Tolerance: tolerance},
		{Name: "d|U[1,0]|^2 / d drive", Ours: slope, Known: p.Slope(), Tolerance: tolerance * 2 * math.Pi * math.Abs(p.Duration)},
	}}, nil
}
