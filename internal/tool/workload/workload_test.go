package workload

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/cueig/cueig/internal/base/dense"
)

type model interface{ Problem() (Problem, error) }

func problem(t *testing.T, m model) Problem {
	t.Helper()
	p, err := m.Problem()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// solve checks that p is Hermitian and solves it with gonum. A complex A + iB goes as the real
// [[A, -B], [B, A]], which has every level twice.
func solve(t *testing.T, p Problem) Solution {
	t.Helper()
	n, a := p.N, dense.Build[complex128](p.N, p.Columns)
	for k, v := range a {
		if cmplx.Abs(v-cmplx.Conj(a[k%n*n+k/n])) > 1e-14 || !p.Complex && imag(v) != 0 {
			t.Fatalf("%s: entry (%d, %d) is %v", p.Title, k%n, k/n, v)
		}
	}
	if !p.Complex {
		s := referenceSolution(n, p.Columns)
		s.Tolerance = 1e-11
		return s
	}
	doubled := referenceSolution(2*n, func(j int, add func(int, complex128)) {
		p.Columns(j%n, func(i int, v complex128) {
			if j >= n {
				v *= 1i
			}
			add(i, complex(real(v), 0))
			add(i+n, complex(imag(v), 0))
		})
	})
	s := Solution{Tolerance: 1e-11, Component: func(i, k int) complex128 {
		return doubled.Component(i, 2*k) + 1i*doubled.Component(i+n, 2*k)
	}}
	for k := range n {
		s.Values = append(s.Values, doubled.Values[2*k])
	}
	return s
}

func expectLevels(t *testing.T, what string, got, want []float64) {
	t.Helper()
	for k := range want {
		if !(math.Abs(got[k]-want[k]) <= 1e-11) {
			t.Errorf("%s: level %d is %.15g, want %.15g", what, k, got[k], want[k])
			return
		}
	}
}

// Each matrix must agree with its own known answer, and with tabulated levels where there are some.
func TestMatricesHaveTheirKnownLevels(t *testing.T) {
	for _, c := range []struct {
		model  model
		lowest []float64
	}{
		{Blocks{7, 3}, []float64{0, 0, 0, 0, 2, 2, 3}},
		{Blocks{1, 1}, []float64{1}},
		{Ising{4, 1, 1, false}, []float64{-4.75877048314363, -4.06417777247591}},
		{Ising{8, 1, 0.5, true}, []float64{-8.50908223514028, -8.50762638763950}},
		{Ising{8, 1, 1.5, false}, []float64{-13.1914049521889, -11.9598573636982}},
		{Ising{5, -1, 0.3, true}, nil},
		{Ising{5, 0.7, -1.3, true}, nil},
		{Ising{4, -1, -0.2, true}, nil},
		{Ising{1, 1, 2, false}, []float64{-2, 2}},
		{Ising{3, 1, 0, false}, []float64{-2, -2}},
		{Heisenberg{8, 1, false}, []float64{-3.65109340893718}},
		{Heisenberg{10, 0.5, true}, []float64{-3.81903278051644}},
		{Heisenberg{4, 0, true}, []float64{-math.Sqrt2}},
		{Transmon{15, 0.3, 0, 30}, []float64{-12.0770338639700, -6.39445818667496, -1.05664941814749, 3.89594698582274}},
		{Transmon{15, 0.3, 0.5, 30}, []float64{-12.0770336954052, -6.39446990719972, -1.05628245798641, 3.88922383329794}},
		{Transmon{0, 1, 0, 1}, []float64{0, 4, 4}},
		{Fluxonium{8.9, 2.5, 0.5, 0.33, 110}, []float64{-1.72737703200160, 1.34379899558175, 8.49448412638858, 12.1343742943433}},
		{Coupled{5, 0.005, 0, false}, []float64{-2.45098344499381e-6, 4.99987002738819, 5.20011987158808}},
		{JaynesCummings{7, 5, 0.1, 20}, []float64{0, 4.99501243788791, 7.00498756211209, 11.9900495061638}},
		{Floquet{5, 4.9, 0.05, 10}, []float64{-51.5}},
		{Floquet{5, 4.9, 0.05, 0}, []float64{-2.5, 2.5}},
		{JaynesCummings{7, 5, 0.1, 1}, []float64{0, 5}},
		{Ring{8, 0.3}, []float64{-1.94473984079535, -1.70528032870818}},
		{Ring{5, -1.8}, nil},
		{Hofstadter{12, 3}, []float64{-2.73205080756888, -2.73205080756888, -2.73205080756888, -2.60167913188315}},
		{Hofstadter{12, 4}, []float64{-2.82842712474619}},
		{Hydrogen{}, []float64{-1.13727017466090, -0.538709579877279, -0.538709579877279, -0.532479006886171}},
		{Rabi{3, 4, 1}, []float64{-2.5, 2.5}},
		{Generalised{8}, []float64{0.119177304251936}},
		{Generalised{120}, nil},
		{Random{40, false, 1}, nil},
		{Random{40, true, 1}, nil},
	} {
		p := problem(t, c.model)
		s := solve(t, p)
		expectLevels(t, p.Title, s.Values, c.lowest)
		if p.Levels != nil {
			expectLevels(t, p.Title+", by "+p.Source, s.Values, p.Levels())
		}
		if p.Facts != nil {
			if facts := p.Facts(s); len(facts) == 0 || slices.ContainsFunc(facts, Comparison.Wrong) {
				t.Errorf("%s: %+v", p.Title, facts)
			}
		}
	}
}

func TestBetheAnsatzOnLongRings(t *testing.T) {
	got := []float64{Heisenberg{Sites: 16, Delta: 1}.betheEnergy(), Heisenberg{Sites: 14, Delta: 0.5}.betheEnergy()}
	expectLevels(t, "ground states", got, []float64{-7.14229636061678, -5.29895850201755})
}

func TestIsingPartitionFunction(t *testing.T) {
	expectLevels(t, "ln Z", []float64{logPartition(Ising{8, 1, 1, false}.openLevels())}, []float64{11.0201899747567})
}

func TestRabi(t *testing.T) {
	m := Rabi{Detuning: 0.01, Drive: 0.025, Duration: 20}
	stay, flip := m.Amplitudes()
	expectLevels(t, "U[0,0], U[1,0] and the slope", []float64{real(stay), imag(stay), real(flip), imag(flip), m.Slope()},
		[]float64{-0.120708026140529, -0.368675087759559, 0, -0.921687719398897, -2.67846830687551})
}

func TestFluxonium(t *testing.T) {
	m := Fluxonium{8.9, 2.5, 0.5, 0.25, 110}
	s := solve(t, problem(t, m))
	for _, fact := range m.facts(s) {
		expectLevels(t, fact.Name, []float64{fact.Ours}, []float64{fact.Known})
	}
	// Only the vectors show the sign of the flux.
	var phi float64
	for j := 1; j < m.States; j++ {
		phi += math.Pow(8*m.EC/m.EL, 0.25) * math.Sqrt(2*float64(j)) * real(s.Component(j-1, 0)*s.Component(j, 0))
	}
	expectLevels(t, "<0|phi|0>", []float64{phi}, []float64{-1.42456179146612})
}

func TestZZ(t *testing.T) {
	for m, want := range map[Coupled]float64{
		{3, 0.005, 0, true}:    5.96913899673358e-4,
		{3, 0.005, 0, false}:   5.96638201020995e-4,
		{5, 0.005, 0, false}:   5.96599688541291e-4,
		{5, 0.005, 6, false}:   -2.71240608843580e-5,
		{5, 0.005, 6.5, false}: 4.50654482103797e-5,
	} {
		if got, ok := m.zz(solve(t, problem(t, m))); !ok || !(math.Abs(got-want) <= 1e-12) {
			t.Errorf("%+v: ZZ = %g, %v; want %g", m, got, ok, want)
		}
	}
}

func TestRandomMatricesHaveTheirEnsemblesStatistics(t *testing.T) {
	const samples = 40
	for _, unitary := range []bool{false, true} {
		errors := map[string]float64{}
		for seed := range uint64(samples) {
			p := problem(t, Random{64, unitary, seed})
			for _, fact := range p.Facts(solve(t, p)) {
				errors[fact.Name] += (fact.Ours - fact.Known) / samples
			}
		}
		// Three standard errors, and the terms in 1/n. The ensembles' gap ratios are 0.07 apart.
		for name, allowed := range map[string]float64{
			"mean gap ratio (large n)": 0.027, "mean fourth power (large n)": 0.15, "distance to the semicircle law (large n)": 0.05,
		} {
			if got, ok := errors[name]; !ok || !(math.Abs(got) < allowed) {
				t.Errorf("unitary %v: %s is off by %g", unitary, name, got)
			}
		}
	}
}

func TestFamiliesPassThroughTheirProblems(t *testing.T) {
	for _, f := range []Family{Ising{4, 1, 1, true}.Family(), Transmon{1, 1, 0, 5}.Family(), Fluxonium{8.9, 2.5, 0.5, 0, 20}.Family()} {
		p := f.At(0.37)
		if p.N == 0 || !slices.Equal(dense.Build[float64](p.N, p.Columns), dense.Build[float64](p.N, Columns(combine(f.Operators, f.Coefficients(0.37))))) {
			t.Errorf("%s: the matrices differ", f.Parameter)
		}
	}
}

func TestOverflowReachesTheMatrix(t *testing.T) {
	p := problem(t, Transmon{EC: math.MaxFloat64, Cutoff: 1})
	if a := dense.Build[float64](p.N, p.Columns); !math.IsNaN(a[0]) {
		t.Errorf("got %v, which a solver would accept", a)
	}
}

func TestBadParametersAreNamed(t *testing.T) {
	for m, want := range map[model]string{
		Blocks{0, 1}: "n must", Blocks{2, 3}: "blocks must", Ising{Sites: 64}: "sites must", Ising{Sites: 2, Periodic: true}: "from 3",
		Heisenberg{Sites: 5}: "even", Heisenberg{Sites: 4, Delta: -2}: "delta", Hofstadter{12, 5}: "divide", Fluxonium{States: 9}: "positive",
	} {
		if _, err := m.Problem(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", m, err, want)
		}
	}
}
