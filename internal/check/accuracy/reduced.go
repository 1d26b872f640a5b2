package accuracy

import (
	"math"
	"math/cmplx"

	"github.com/cueig/cueig/internal/base/dense"
	"github.com/cueig/cueig/internal/base/parallel"
	"github.com/cueig/cueig/internal/base/scalar"
)

// ReducedFactor is how many times wider the limits are for a unitary matrix. For a metric B they are
// wider by this times its condition number, |B|₁ |inv(B)|₂.
const ReducedFactor = 4

// Over returns e with each measure divided by a factor.
func (e Errors) Over(factor float64) Errors {
	return Errors{e.Residual / factor, e.Orthogonality / factor, e.ColumnResidual / factor, e.ColumnOrthogonality / factor}
}

// MeasureMetric is Measure for A v = w B v. It takes each column of AV - BVW over |A|₁ times the same
// norm of its vector, and I - V'BV in place of I - V'V.
func MeasureMetric[T Scalar](a, b []T, n int, values []float64, vectors []T) Errors {
	if scalar.IsComplex[T]() {
		return measureMetric[complex128](a, b, n, values, vectors)
	}
	return measureMetric[float64](a, b, n, values, vectors)
}

func measureMetric[W float64 | complex128, T Scalar](a, b []T, n int, values []float64, vectors []T) Errors {
	k := len(values)
	if k == 0 {
		return Errors{}
	}
	v := dense.Convert[W](vectors)
	av, scaleA, normA := hermitianTimes(a, n, v)
	bv, scaleB, _ := hermitianTimes(b, n, v)
	residuals := make([]norms, k)
	parallel.Ranges(k, grain, func(lo, hi int) {
		for j := lo; j < hi; j++ {
			// Both sides are brought near 1 before they are squared.
			w, root := values[j]*scaleA/scaleB, math.Sqrt(1/scaleB)
			var residual, length norms
			for i := j * n; i < (j+1)*n; i++ {
				residual.add(scalar.Scale(root, scalar.Widen(av[i])-scalar.Scale(w, scalar.Widen(bv[i]))))
				length.add(scalar.Scale(root, scalar.Widen(v[i])))
			}
			residuals[j] = norms{residual.sum / length.sum / normA, residual.squares / length.squares / normA / normA}
		}
	})
	return errorsOf[T](n, worst(residuals), skew(v, bv, n, k, 1/scaleB))
}

// MeasureUnitary is Measure for U v = exp(i w) v. Its residual is UV - V exp(i W), and |U| counts as 1.
func MeasureUnitary[T Scalar](u []T, n int, phases []float64, vectors []T) Errors {
	k := len(phases)
	if k == 0 {
		return Errors{}
	}
	v, uv := dense.Convert[complex128](vectors), make([]complex128, n*k)
	product(false, n, k, n, dense.Convert[complex128](u), v, uv)
	residuals := make([]norms, k)
	for j, w := range phases {
		value := cmplx.Rect(1, w)
		for i := j * n; i < (j+1)*n; i++ {
			residuals[j].add(uv[i] - value*v[i])
		}
	}
	return errorsOf[T](n, worst(residuals), skew(v, v, n, k, 1))
}

// OneNorm returns the largest sum of the moduli in a column.
func OneNorm[T Scalar](a []T, n int) float64 {
	largest := 0.0
	for j := range n {
		sum := 0.0
		for _, x := range a[j*n:][:n] {
			sum += cmplx.Abs(scalar.Widen(x))
		}
		largest = max(largest, sum)
	}
	return largest
}

// hermitianTimes returns H V and the 1-norm of H, for H = scale (A + A')/2 with entries of up to about 1.
func hermitianTimes[T Scalar, W float64 | complex128](a []T, n int, v []W) (hv []W, scale, norm float64) {
	floor := scalar.LimitsOf[T]().SmallestNormal
	_, exponent := math.Frexp(max(largestPart(a, n), floor))
	scale = math.Ldexp(1, -min(exponent, 1022))
	h, columns := make([]W, n*n), make([]norms, n)
	(&solution[T, W]{a: a, n: n}).hermitianPanel(h, 0, n, scale, columns)
	hv = make([]W, len(v))
	product(true, n, len(v)/n, n, h, v, hv)
	return hv, scale, max(worst(columns).sum, scale*floor)
}

// skew returns the worst norms of a column of factor X'Y - I, for X and Y of n x k.
func skew[W float64 | complex128](x, y []W, n, k int, factor float64) norms {
	gram, columns := make([]W, k*k), make([]norms, k)
	product(true, k, k, n, x, y, gram)
	for j := range k {
		for i, g := range gram[j*k:][:k] {
			entry := scalar.Scale(factor, scalar.Widen(g))
			if i == j {
				entry--
			}
			columns[j].add(entry)
		}
	}
	return worst(columns)
}

func errorsOf[T Scalar](n int, residual, orthogonality norms) Errors {
	ulp := scalar.LimitsOf[T]().ULP
	return Errors{
		residual.sum / float64(n) / ulp, orthogonality.sum / float64(n) / ulp,
		math.Sqrt(residual.squares) / ulp, math.Sqrt(orthogonality.squares) / ulp,
	}
}
