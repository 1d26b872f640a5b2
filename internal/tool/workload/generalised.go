package workload

import "math"

// Generalised is A v = E B v, with A = tridiag(-1, 2, -1) and B = 1 + A/10 of order N. With the
// Cholesky factor B = L L', it becomes the ordinary problem of the matrix inv(L) A inv(L'), which
// suits a program that takes no metric too.
type Generalised struct{ N int }

const overlap = 0.1

// Problem describes the reduced matrix.
func (m Generalised) Problem() (Problem, error) {
	if err := inRange("n", m.N, 1, maxOrder); err != nil {
		return Problem{}, err
	}
	return Problem{
		Title:   "Generalised problem A v = E B v, reduced by Cholesky's method",
		N:       m.N,
		Columns: m.columns(),
		Source:  "closed form",
		Levels: func() []float64 {
			levels := make([]float64, m.N)
			for k := range levels {
				u := 2 - 2*math.Cos(float64(k+1)*math.Pi/float64(m.N+1))
				levels[k] = u / (1 + overlap*u)
			}
			return levels
		},
	}, nil
}

func (m Generalised) columns() func(int, func(int, complex128)) {
	// L is bidiagonal. Rows count from 1 here, which leaves a zero at each end of a vector.
	pivot, left := make([]float64, m.N+2), make([]float64, m.N+2)
	for i := 1; i <= m.N; i++ {
		pivot[i] = math.Sqrt(1 + 2*overlap - left[i]*left[i])
		left[i+1] = -overlap / pivot[i]
	}
	// Entries fall twelvefold with each step from the diagonal, to 1e-43 at this distance.
	const reach = 40
	return func(j int, add func(int, complex128)) {
		first, last := max(1, j+1-reach), min(m.N, j+1+reach)
		x := make([]float64, m.N+2) // x = inv(L') e_j
		x[j+1] = 1 / pivot[j+1]
		for i := j; i >= max(1, first-1); i-- {
			x[i] = -left[i+1] * x[i+1] / pivot[i]
		}
		y := 0.0 // runs down inv(L) A x
		for i := first; i <= last; i++ {
			y = (2*x[i] - x[i-1] - x[i+1] - left[i]*y) / pivot[i]
			add(i-1, complex(y, 0))
		}
	}
}
