package workload

import (
	"math"
	"testing"
)

// Past the orders at which every level is listed.
func TestLongIsingChains(t *testing.T) {
	for _, c := range []struct {
		model Ising
		index int
		want  float64
	}{
		{Ising{20, 1, 1, false}, 0, 1 - 1/math.Sin(math.Pi/82)},
		{Ising{20, 1, 1, false}, 9, -23.75572960},
		{Ising{30, 1, 1, true}, 0, -2 / math.Sin(math.Pi/60)},
		{Ising{30, 1, 1, true}, 1, -2 / math.Tan(math.Pi/60)},
	} {
		p, err := c.model.Problem()
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Levels()[c.index]; !(math.Abs(got-c.want) < 1e-8) {
			t.Errorf("%+v: level %d is %v, not %v", c.model, c.index, got, c.want)
		}
	}
}

func TestLongHeisenbergRings(t *testing.T) {
	for sites, want := range map[int]float64{20: -8.90438653, 24: -10.67001452} {
		if got := (Heisenberg{Sites: sites, Delta: 1}).betheEnergy(); !(math.Abs(got-want) < 1e-8) {
			t.Errorf("%d sites give %v, not %v", sites, got, want)
		}
	}
}
