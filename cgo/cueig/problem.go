package cueig

import "unsafe"

// Metric makes the problem A v = w B v, whose vectors have V'BV = I. B is Hermitian and positive
// definite, or else the call gives [ErrNotPositiveDefinite] with the member and the row. b is of A's
// type and is stored as A is, or for a sweep as the operators were. It holds one matrix, or one for each
// member of a batch. It is not copied, so it must not change while a call uses the option.
//
// Errors grow with B's condition number. [Info.Reason] says when they have, and where too few digits
// would be left the call gives [ErrNoConvergence].
func Metric[T Scalar](b []T) Option {
	m := metric{data: address(b), element: elementOf[T](), length: len(b), size: sizeOf(b)}
	return option(aboutMetric, "Metric", func(s *settings) { s.metric = m })
}

// Unitary says that the input, of a complex type, is unitary and not Hermitian, or else the call gives
// [ErrNotUnitary]. It solves U v = exp(i w) v. The values are the phases w, ascending in (-π, π], and the
// vectors are orthonormal even where phases coincide. [Lower], [Upper] and [Metric] conflict with it.
func Unitary() Option {
	return option(aboutUnitary, "Unitary", func(s *settings) { s.unitary = true })
}

// A metric is the slice that Metric was given.
type metric struct {
	data         unsafe.Pointer
	element      element
	length, size int // in elements and in bytes
	count        int // of matrices, once fitted
}

func (m metric) bytes() []byte { return unsafe.Slice((*byte)(m.data), m.size) }

// fitMetric holds the metric, if there is one, against so many members of type t and order n.
func (s *settings) fitMetric(t element, n, members int) error {
	m := &s.metric
	switch {
	case s.problem() != metricProblem || n < 0:
		return nil
	case m.element != t:
		return fail(ErrOption, "the metric's type is not the matrix's")
	case checkLength(m.length, n, s.stride) == nil:
		m.count = 1
	case n > 0 && m.length/n/n == members && m.length == members*n*n && s.stride == 0:
		m.count = members
	default:
		return fail(ErrShape, "the metric's %d elements are not a matrix of order %d, or one for each of %d", m.length, n, members)
	}
	return nil
}

func (s *settings) problem() problem {
	switch {
	case s.given[aboutMetric] != "":
		return metricProblem
	case s.unitary:
		return unitaryProblem
	}
	return hermitianProblem
}
