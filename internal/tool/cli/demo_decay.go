package cli

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/tool/chart"
	"github.com/cueig/cueig/internal/tool/hostmem"
	"github.com/cueig/cueig/internal/tool/workload"
)

// A decayPulse is the Decay model, sampled after each of some equal slices.
type decayPulse struct {
	workload.Decay
	slices Positive
}

// play sets the excited level's population beside the closed form: after each quarter of the pulse,
// and where the two differ most.
func (p *decayPulse) play(ctx context.Context, s *Settings) (played, error) {
	const bytesPerSlice = 8 + 2*16 + 3*8 // of a coefficient, of the populations, and of their chart
	if err := hostmem.Admit(bytesPerSlice * float64(p.slices)); err != nil {
		return played{}, err
	}
	l, err := cueig.NewLindbladian(p.Operators(), p.Jumps(), s.Place()...)
	if err != nil {
		return played{}, err
	}
	defer func() { _ = l.Close() }()

	var path cueig.Trajectory
	count, step := int(p.slices), p.Duration/float64(p.slices)
	err = l.Evolve(ctx, &path, []complex128{1, 0, 0, 0}, slices.Repeat([]float64{p.Drive}, count), 2*math.Pi*step,
		cueig.Observe(op.Diagonal([]float64{1, 0}), op.Number(2)))
	if err != nil {
		return played{}, err
	}

	// Rounding grows with the number of slices, the angle turned and the decay.
	tolerance := accuracy.ColumnLimit * 0x1p-52 * (float64(count) + p.Duration*(2*math.Pi*math.Abs(p.Drive)+2/p.T2))
	h := &chart.History{Names: []string{"ground", "excited"}, Populations: make([][]float64, 2)}
	miss := func(sample int) float64 { return math.Abs(h.Populations[1][sample] - p.Excited(h.Times[sample])) }
	worst := 0
	for sample := range path.Samples {
		h.Times = append(h.Times, float64(sample)*step)
		for level := range h.Populations {
			h.Populations[level] = append(h.Populations[level], real(path.Observed[2*sample+level]))
		}
		if !(miss(sample) <= miss(worst)) {
			worst = sample
		}
	}
	samples := []int{(count + 3) / 4, (count + 1) / 2, count - count/4, count, worst}
	slices.Sort(samples)
	result := played{history: h}
	for _, sample := range slices.Compact(samples) {
		t := h.Times[sample]
		result.known = append(result.known, workload.Comparison{
			Name: fmt.Sprintf("excited, at %.6g ns", t), Ours: h.Populations[1][sample], Known: p.Excited(t), Tolerance: tolerance,
		})
	}
	return result, nil
}
