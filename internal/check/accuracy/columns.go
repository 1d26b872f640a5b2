package accuracy

import (
	"math"
	"math/cmplx"
	"sync"

	"github.com/cueig/cueig/internal/base/dense"
	"github.com/cueig/cueig/internal/base/parallel"
	"github.com/cueig/cueig/internal/base/scalar"
)

// MeasureColumns is Measure for a Hermitian matrix that is too large to store, and is given by its
// columns. norm stands for both of its norms, and should be a lower bound on the 2-norm.
func MeasureColumns[T Scalar](a dense.Columns, n int, norm float64, values []float64, vectors []T) Errors {
	const rowsAtOnce = 1 << 10 // which also keeps each chain of additions short
	k, limits := len(values), scalar.LimitsOf[T]()
	norm = max(norm, limits.SmallestNormal)
	residuals, gram := make([]norms, k), make([]complex128, k*k)
	var turn sync.Mutex
	parallel.Ranges(n, rowsAtOnce, func(lo, hi int) {
		own, image, products := make([]norms, k), make([]complex128, k), make([]complex128, k*k)
		add := func(col int, entry complex128) { // a row is the conjugate of a column
			entry = complex(real(entry)/norm, -imag(entry)/norm)
			for j := range image {
				image[j] += entry * scalar.Widen(vectors[col+j*n])
			}
		}
		for i := lo; i < hi; i++ {
			clear(image)
			a(i, add)
			for j, w := range values {
				x := scalar.Widen(vectors[i+j*n])
				own[j].add(image[j] - scalar.Scale(w/norm, x))
				for l := range k {
					products[l+j*k] += cmplx.Conj(scalar.Widen(vectors[i+l*n])) * x
				}
			}
		}
		turn.Lock()
		defer turn.Unlock()
		for j, r := range own {
			residuals[j] = norms{residuals[j].sum + r.sum, residuals[j].squares + r.squares}
		}
		for i, z := range products {
			gram[i] += z
		}
	})
	defects := make([]norms, k)
	for i, z := range gram {
		if i%k == i/k {
			z--
		}
		defects[i/k].add(z)
	}
	residual, orthogonality := worst(residuals), worst(defects)
	return Errors{
		Residual:            residual.sum / (float64(n) * limits.ULP),
		Orthogonality:       orthogonality.sum / (float64(n) * limits.ULP),
		ColumnResidual:      math.Sqrt(residual.squares) / limits.ULP,
		ColumnOrthogonality: math.Sqrt(orthogonality.squares) / limits.ULP,
	}
}
