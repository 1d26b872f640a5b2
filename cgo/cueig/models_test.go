//go:build cgo

// Models of physics, built with package op, against closed forms and independently computed values.

package cueig_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

const modelTolerance = 1e-11

func scaled(c float64, a op.Operator) op.Operator { return a.Scale(complex(c, 0)) }

func plusAdjoint(a op.Operator) op.Operator { return op.Sum(a, a.Adjoint()) }

// shift takes state j to j + 1, and in a ring the last to the first.
func shift(n int, isRing bool) op.Operator {
	var rows, cols []int
	for j := 0; j < n-1 || isRing && j < n; j++ {
		rows, cols = append(rows, (j+1)%n), append(cols, j)
	}
	return op.Sparse(n, rows, cols, slices.Repeat([]float64{1}, len(rows)))
}

func solveModel[T cueig.Scalar](t *testing.T, r *route, h op.Operator, opts ...cueig.Option) *cueig.Result[T] {
	t.Helper()
	got, err := cueig.EigenOperator[T](h, r.with(opts...)...)
	must(t, err)
	must(t, r.checkInfo(got.Info, 1))
	return got
}

// wantLowest holds the first values against want, in ascending order.
func wantLowest(t *testing.T, label any, values []float64, want ...float64) {
	t.Helper()
	wantArray(t, fmt.Sprint(label), widened(values[:len(want)]), widened(slices.Sorted(slices.Values(want))), modelTolerance)
}

func TestModels(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		for name, model := range map[string]routeTest{
			"Ising": isingModel, "XXZ": xxzModel, "transmon": transmonModel, "fluxonium": fluxoniumModel,
			"ZZ": zzModel, "Jaynes-Cummings": cavityModel, "flux ring": fluxRingModel, "Hofstadter": hofstadterModel,
			"hydrogen": hydrogenModel, "Rabi": rabiModel, "Floquet": floquetModel,
		} {
			t.Run(name, func(t *testing.T) { model(t, r) })
		}
	})
}

func isingModel(t *testing.T, r *route) {
	order, err := op.Matrix[float64](op.Sum(op.Pauli("ZI"), scaled(2, op.Pauli("IZ"))))
	must(t, err)
	wantLowest(t, "site 0 is the most significant", []float64{order[15], order[5], order[10], order[0]}, -3, -1, 1, 3)

	for _, c := range []struct {
		length      int
		field       float64
		open, round []float64
	}{
		{4, 1, []float64{-4.75877048314363, -4.06417777247591}, []float64{-5.22625185950551, -4.82842712474619}},
		{8, 0.5, []float64{-7.64059255359008, -7.63473266438249}, []float64{-8.50908223514028, -8.50762638763950}},
		{8, 1.5, []float64{-13.1914049521889, -11.9598573636982}, []float64{-13.3850052331508, -12.3655598260201}},
		{8, 1, []float64{-9.83795144745942, -9.46887800960621}, []float64{-10.2516617909660, -10.0546789842517}},
	} {
		ring := op.Sum(scaled(-1, spinSum(c.length, "ZZ")), scaled(-c.field, spinSum(c.length, "X")))
		chain := op.Sum(ring, spinWord(c.length, "ZZ", c.length-1, 0))
		wantLowest(t, c, solveModel[float64](t, r, ring, cueig.ValuesOnly()).Values, c.round...)
		got := solveModel[float64](t, r, chain)
		wantLowest(t, c, got.Values, c.open...)
		if c.length != 8 || c.field != 1 {
			continue
		}
		rho, err := cueig.Function(got, func(w float64) float64 { return math.Exp(-w) }, r.place()...)
		must(t, err)
		var z, energy float64
		for i, entry := range expanded[float64](t, chain) {
			energy += entry * rho[i]
			if i%(got.N+1) == 0 {
				z += rho[i]
			}
		}
		wantNear(t, "ln Z and <H>", complex(math.Log(z), energy/z), 11.0201899747567-8.53847803778622i, modelTolerance)
	}
}

func xxzModel(t *testing.T, r *route) {
	for length, want := range map[int][2]float64{
		4: {-2, -1.68614066163451}, 6: {-2.80277563773199, -2.36803398874989},
		8: {-3.65109340893718, -3.08699435513738}, 10: {-4.51544635449204, -3.81903278051644},
	} {
		for d, ground := range map[float64]float64{1: want[0], 0.5: want[1], 0: -1 / math.Sin(math.Pi/float64(length))} {
			if length == 10 && d != 1 {
				continue
			}
			h := scaled(0.25, op.Sum(spinSum(length, "XX", "YY"), scaled(d, spinSum(length, "ZZ"))))
			wantLowest(t, fmt.Sprint(length, d), solveModel[float64](t, r, h, cueig.Lowest(1)).Values, ground)
		}
	}
}

func transmonModel(t *testing.T, r *route) {
	const cut, n = 30, 61
	for i, c := range []struct {
		ej, ec, ng float64
		want       []float64
	}{
		{15, 0.3, 0, []float64{-12.0770338639700, -6.39445818667496, -1.05664941814749, 3.89594698582274}},
		{15, 0.3, 0.5, []float64{-12.0770336954052, -6.39446990719972, -1.05628245798641, 3.88922383329794}},
		{1, 1, 0, []float64{-0.121765544941083, 3.97918921575136, 4.10090059556048, 16.0083104597095}},
	} {
		charge := op.Sum(op.Number(n), scaled(-cut-c.ng, op.Identity(n)))
		h := op.Sum(scaled(4*c.ec, charge.Mul(charge)), scaled(-c.ej/2, plusAdjoint(shift(n, false))))
		got := solveModel[float64](t, r, h, cueig.Lowest(4))
		wantLowest(t, c, got.Values, c.want...)
		if i == 0 {
			elements, err := got.Elements(charge, r.place()...)
			must(t, err)
			wantLowest(t, "|<0|c|1>|", []float64{cmplx.Abs(elements[4])}, 1.08780080493112)
		}
	}
}

func fluxoniumModel(t *testing.T, r *route) {
	const ej, ec, el, n = 8.9, 2.5, 0.5, 110
	phi := scaled(math.Pow(8*ec/el, 0.25)/math.Sqrt2, plusAdjoint(op.Destroy(n)))
	grid := solveModel[float64](t, r, phi)
	operators := []op.Operator{op.Sum(op.Number(n), scaled(0.5, op.Identity(n)))}
	for _, f := range []func(float64) float64{math.Cos, math.Sin} {
		matrix, err := cueig.Function(grid, f, r.place()...)
		must(t, err)
		operators = append(operators, op.Dense(matrix, n))
	}
	h, err := cueig.NewHamiltonianOf[float64](operators, r.place()...)
	must(t, err)
	closeLater(t, h)
	var c []float64
	for _, flux := range []float64{0, 0.25, 0.33, 0.5} {
		sin, cos := math.Sincos(2 * math.Pi * flux)
		c = append(c, math.Sqrt(8*ec*el), -ej*cos, ej*sin)
	}
	var sweep cueig.Batch[float64]
	must(t, h.Sweep(t.Context(), &sweep, c, r.with(cueig.Lowest(4))...))
	wantArray(t, "the levels", widened(sweep.Values), []complex128{
		-2.70224580181488, 6.05619946120021, 6.27730681482533, 8.29978855050564,
		-2.14176426478865, 2.35310954065308, 8.28421651552363, 11.2847236259918,
		-1.72737703200160, 1.34379899558175, 8.49448412638858, 12.1343742943433,
		-0.630011458273642, -0.266590091073107, 8.75633750815050, 11.6988105430421,
	}, modelTolerance)
	means, err := sweep.Expect(phi, r.place()...)
	must(t, err)
	wantNear(t, "<0|phi|0> at a quarter", means[4], -1.42456179146612, modelTolerance)
}

func zzModel(t *testing.T, r *route) {
	for _, c := range []struct {
		levels       int
		coupler      float64
		rotatingWave bool
		want         float64
	}{
		{3, 0, true, 5.96913899673358e-4}, {5, 0, false, 5.96599688541291e-4}, {3, 0, false, 5.96638201020995e-4},
		{5, 6, false, -2.71240608843580e-5}, {5, 6.5, false, 4.50654482103797e-5}, {5, 7, false, 1.16098018862686e-4},
	} {
		dims := []int{c.levels, c.levels}
		if c.coupler != 0 {
			dims = append(dims, c.levels)
		}
		a := func(site int) op.Operator { return op.Embed(op.Destroy(c.levels), site, dims) }
		mode := func(site int, w, alpha float64) op.Operator {
			n := a(site).Adjoint().Mul(a(site))
			return op.Sum(scaled(w-alpha/2, n), scaled(alpha/2, n.Mul(n)))
		}
		coupling := func(i, j int, g float64) op.Operator {
			if c.rotatingWave {
				return scaled(g, plusAdjoint(a(i).Adjoint().Mul(a(j))))
			}
			return scaled(g, plusAdjoint(a(i)).Mul(plusAdjoint(a(j))))
		}
		h := op.Sum(mode(0, 5, -0.3), mode(len(dims)-1, 5.2, -0.3), coupling(0, len(dims)-1, 0.005))
		if c.coupler != 0 {
			h = op.Sum(h, mode(1, c.coupler, -0.2), coupling(0, 1, 0.07), coupling(1, 2, 0.07))
		}
		got, first := solveModel[float64](t, r, h), h.Order()/c.levels
		levels, weights, err := got.Label(0, 1, first, first+1)
		must(t, err)
		e := func(state int) float64 { return got.Values[levels[state]] }
		wantNear(t, fmt.Sprint(c), complex(e(3)-e(2)-e(1)+e(0), 0), complex(c.want, 0), 1e-12)
		if slices.Min(weights) <= 0.5 {
			t.Errorf("%v: the weights are %v", c, weights)
		}
	}
}

func cavityModel(t *testing.T, r *route) {
	const wc, wq, g, n = 7, 5, 0.1, 20
	h := op.Sum(scaled(wc, op.Kron(op.Identity(2), op.Number(n))), scaled(wq, op.Kron(op.Number(2), op.Identity(n))),
		scaled(g, plusAdjoint(op.Kron(op.Destroy(2), op.Create(n)))))
	want := []float64{0, wq + (n-1)*wc}
	for m := 1.0; m < n; m++ {
		middle, half := m*wc+(wq-wc)/2, math.Sqrt((wq-wc)*(wq-wc)/4+g*g*m)
		want = append(want, middle-half, middle+half)
	}
	wantLowest(t, "the ladder", solveModel[float64](t, r, h).Values, want...)
}

func fluxRingModel(t *testing.T, r *route) {
	const n, flux = 8, 0.3
	got := solveModel[complex128](t, r, plusAdjoint(shift(n, true).Scale(cmplx.Rect(-1, 2*math.Pi*flux/n))))
	var want []float64
	for m := range n {
		want = append(want, -2*math.Cos(2*math.Pi*(float64(m)-flux)/n))
	}
	wantLowest(t, "the ring", got.Values, want...)
	wantNear(t, "level 1's phase", got.Vector(1)[1]/got.Vector(1)[0], cmplx.Rect(1, math.Pi/4), modelTolerance)
}

func hofstadterModel(t *testing.T, r *route) {
	const length = 12
	for q, want := range map[int][3]float64{
		3: {-2.73205080756888, -2.60167913188315, -116.648744318521},
		4: {-2.82842712474619, -2.75781639625701, -98.2586620230210},
	} {
		phases := make([]complex128, length)
		for x := range phases {
			phases[x] = cmplx.Rect(1, 2*math.Pi*float64(x)/float64(q))
		}
		hop := op.Sum(op.Kron(shift(length, true), op.Identity(length)), op.Kron(op.Diagonal(phases), shift(length, true)))
		band := solveModel[complex128](t, r, scaled(-1, plusAdjoint(hop)), cueig.Lowest(length*length/q)).Values
		wantLowest(t, q, band, append(slices.Repeat(want[:1], q), want[1])...)
		sum := 0.0
		for _, w := range band {
			sum += w
		}
		wantLowest(t, "the lowest band's sum", []float64{sum}, want[2])
	}
}

func hydrogenModel(t *testing.T, r *route) {
	var terms []op.Operator
	for _, c := range []struct {
		coefficient float64
		words       []string
	}{
		{-0.0988639693354571, []string{"IIII"}},
		{0.171197749034330, []string{"ZIII", "IZII"}}, {-0.222785930404185, []string{"IIZI", "IIIZ"}},
		{0.168622191589209, []string{"ZZII"}}, {0.174348441855757, []string{"IIZZ"}},
		{0.120544822053018, []string{"ZIZI", "IZIZ"}}, {0.165867024105892, []string{"ZIIZ", "IZZI"}},
		{0.045322202052874, []string{"XYYX", "YXXY"}}, {-0.045322202052874, []string{"XXYY", "YYXX"}},
	} {
		for _, word := range c.words {
			terms = append(terms, scaled(c.coefficient, op.Pauli(word)))
		}
	}
	got := solveModel[float64](t, r, op.Sum(terms...))
	wantLowest(t, "the lowest", got.Values, -1.13727017466090, -0.538709579877279, -0.538709579877279,
		-0.532479006886171, -0.532479006886171, -0.532479006886171)
	wantLowest(t, "the highest", got.Values[15:], 0.920106719167039)
	levels, weights, err := got.Label(12)
	must(t, err)
	wantNear(t, "Hartree-Fock's level and weight", complex(float64(levels[0]), weights[0]), 0.987269984869962i, modelTolerance)
}

func rabiModel(t *testing.T, r *route) {
	const detuning, drive, angle = 0.01, 0.025, 2 * math.Pi * 20
	const slope = -2.67846830687551 // of |U[1,0]|² by the drive
	z, x := scaled(0.5, op.Pauli("Z")), scaled(0.5, op.Pauli("X"))
	want := []complex128{-0.120708026140529 - 0.368675087759559i, -0.921687719398897i}
	got := solveModel[float64](t, r, op.Sum(scaled(detuning, z), scaled(drive, x)))
	state, err := got.Evolve([]complex128{1, 0}, []float64{angle}, r.place()...)
	must(t, err)
	wantArray(t, "the state", state, want, 1e-13)

	// dU = V (G o V'BV) V'
	elements, err := got.Elements(x, r.place()...)
	must(t, err)
	var du complex128
	for i, element := range elements {
		j, k := i%2, i/2
		g := cmplx.Rect(angle, -math.Pi/2-angle*(got.Values[j]+got.Values[k])/2)
		if half := angle * (got.Values[j] - got.Values[k]) / 2; j != k {
			g *= complex(math.Sin(half)/half, 0)
		}
		du += g * element * complex(got.Vector(j)[1]*got.Vector(k)[0], 0)
	}
	wantLowest(t, "the slope by Elements", []float64{2 * real(cmplx.Conj(want[1])*du)}, slope)

	h, err := cueig.NewHamiltonianOf[float64]([]op.Operator{z, x}, r.place()...)
	must(t, err)
	closeLater(t, h)
	grad := make([]complex128, 2)
	overlap, err := h.Gradient(t.Context(), grad, []complex128{0, 1, 0, 0}, []float64{detuning, drive}, angle)
	must(t, err)
	wantNear(t, "U[1,0]", overlap, want[1], 1e-13)
	wantLowest(t, "the slope by Gradient", []float64{2 * real(cmplx.Conj(overlap)*grad[1])}, slope)
}

func floquetModel(t *testing.T, r *route) {
	const f0, fd, drive, most, n = 5, 4.9, 0.05, 10, 21
	photons := op.Sum(op.Number(n), scaled(-most, op.Identity(n)))
	h := op.Sum(scaled(fd, op.Kron(photons, op.Identity(2))), scaled(f0/2.0, op.Kron(op.Identity(n), op.Pauli("Z"))),
		scaled(drive/2, plusAdjoint(op.Kron(shift(n, false), op.Create(2)))))
	want, half := []float64{most*fd + f0/2.0, -most*fd - f0/2.0}, math.Hypot(f0-fd, drive)/2
	for m := 0.5 - most; m < most; m++ {
		want = append(want, m*fd-half, m*fd+half)
	}
	wantLowest(t, "all", solveModel[float64](t, r, h).Values, want...)
	wantLowest(t, "the first zone", solveModel[float64](t, r, h, cueig.Interval(0, fd)).Values, 2.39409830056251, 2.50590169943749)
}
