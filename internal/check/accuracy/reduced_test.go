package accuracy

import (
	"math"
	"testing"
)

func TestReducedMeasuresSeeSpoiledPairs(t *testing.T) {
	const e = 0x1p-32 // 2²⁰ ulp
	a, b := []float64{2, 0, 0, 8}, []float64{4, 0, 0, 1}
	u, identity := []complex128{1, 0, 0, 1i}, []complex128{1, 0, 0, 1}
	for name, c := range map[string]struct {
		got                     Errors
		residual, orthogonality float64
	}{
		"metric, exact":    {MeasureMetric(a, b, 2, []float64{0.5, 8}, []float64{0.5, 0, 0, 1}), 0, 0},
		"metric, value":    {MeasureMetric(a, b, 2, []float64{0.5 + e, 8}, []float64{0.5, 0, 0, 1}), 0x1p19, 0},
		"metric, length":   {MeasureMetric(a, b, 2, []float64{8}, []float64{0, 1 + e}), 0, 0x1p21},
		"unitary, exact":   {MeasureUnitary(u, 2, []float64{0, math.Pi / 2}, identity), 0, 0},
		"unitary, phase":   {MeasureUnitary(u, 2, []float64{e, math.Pi / 2}, identity), 0x1p20, 0},
		"unitary, overlap": {MeasureUnitary(identity, 2, []float64{0, 0}, []complex128{1, 0, e, 1}), 0, 0x1p20},
	} {
		if !(math.Abs(c.got.ColumnResidual-c.residual) < 1 && math.Abs(c.got.ColumnOrthogonality-c.orthogonality) < 1) {
			t.Errorf("%s: got %+v, want columns of %g and %g", name, c.got, c.residual, c.orthogonality)
		}
	}
}
