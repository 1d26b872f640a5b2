package cueig

import (
	"unsafe"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// Function returns the matrix V f(W) V' of order N, column-major, over the pairs that r holds. Here and
// below V is the vectors, W the values and ' the conjugate transpose. With a complex T, a real U gives
// [ErrOption]. If f gives NaN or Inf, the [Error]'s Row is the level.
//
// This and the other calls on eigenpairs run where their size suits, and take [OnGPU], [OnCPU],
// [MemoryLimit] and [Progress]. Without vectors they give [ErrOption]. So do all but Elements and Expect
// after a solve with a [Metric].
func Function[U, T Scalar](r *Result[T], f func(w float64) U, opts ...Option) ([]U, error) {
	p, err := r.pairs()
	if err != nil {
		return nil, err
	}
	if f == nil {
		return nil, fail(ErrShape, "the function is nil")
	}
	images := make([]U, p.k)
	for level, w := range p.values {
		images[level] = f(w)
	}
	return work(p, opts, p.n, p.n, func(h *handle, s *settings, matrix []U) error {
		return h.function(p, elementOf[U](), address(images), s, address(matrix))
	})
}

// Elements returns V'BV, column-major, for any operator b of order N. See [Function] for the options.
func (r *Result[T]) Elements(b op.Operator, opts ...Option) ([]complex128, error) {
	return elements(r.pairs, b, false, opts)
}

// Expect returns the diagonal of [Result.Elements], without computing the rest.
func (r *Result[T]) Expect(b op.Operator, opts ...Option) ([]complex128, error) {
	return elements(r.pairs, b, true, opts)
}

// Evolve returns V exp(-i W t) V' state for each t of times, one vector of N after another. What state
// has outside the pairs that r holds is lost. See [Function] for the options.
func (r *Result[T]) Evolve(state []complex128, times []float64, opts ...Option) ([]complex128, error) {
	p, err := r.pairs()
	if err != nil {
		return nil, err
	}
	if len(state) != p.n {
		return nil, fail(ErrShape, "the state has %d elements, but the order is %d", len(state), p.n)
	}
	return work(p, opts, p.n, len(times), func(h *handle, s *settings, states []complex128) error {
		return h.evolve(p, state, times, s, states)
	})
}

// Label gives each of these distinct basis states a level of its own, so that the weights
// |r.Vector(level)[index]|² have the largest sum. A weight above 1/2 is one that no other level could
// claim. Levels count within the pairs that r holds.
func (r *Result[T]) Label(indices ...int) (levels []int, weights []float64, err error) {
	p, err := r.pairs()
	if err != nil {
		return nil, nil, err
	}
	found, weights := make([]int64, len(indices)), make([]float64, len(indices))
	if err := label(p, convert[int64](indices), found, weights); err != nil {
		return nil, nil, err
	}
	return convert[int](found), weights, nil
}

func convert[To, From int | int64](from []From) []To {
	to := make([]To, len(from))
	for i, x := range from {
		to[i] = To(x)
	}
	return to
}

// Elements returns [Result.Elements] of one member after another: K*K elements for each.
func (b *Batch[T]) Elements(a op.Operator, opts ...Option) ([]complex128, error) {
	return elements(b.pairs, a, false, opts)
}

// Expect returns [Result.Expect] of one member after another, laid out as Values. For a sweep and its
// operator k, the real parts are the slopes of the levels by coefficient k. Call [Batch.Track] first
// if a point is degenerate.
func (b *Batch[T]) Expect(a op.Operator, opts ...Option) ([]complex128, error) {
	return elements(b.pairs, a, true, opts)
}

// Track reorders each member's pairs in place and turns their phases, to follow the member before, so
// that Values no longer ascend. It carries a level through exact crossings. Where levels are degenerate
// it rotates their vectors to follow, and those of the first member to suit the second.
//
// overlaps, laid out as Values, holds each vector's product with its predecessor, from 0 to 1. A small
// one shows where a level left the K that are held. After a failure the pairs are still eigenpairs. See
// [Function] for the options.
func (b *Batch[T]) Track(opts ...Option) (overlaps []float64, err error) {
	p, err := b.pairs()
	if err != nil {
		return nil, err
	}
	return work(p, opts, p.k, p.members, func(h *handle, s *settings, overlaps []float64) error {
		return h.track(p, s, overlaps)
	})
}

// pairs is cueig.h's cueig_pairs.
type pairs struct {
	element       element
	problem       problem
	n, k, members int
	values        []float64
	vectors       unsafe.Pointer
}

func (r *Result[T]) pairs() (*pairs, error) {
	if r == nil {
		return nil, fail(ErrShape, "the Result is nil")
	}
	return pairsOf(r.problem, r.N, len(r.Values), 1, r.Values, r.Vectors)
}

func (b *Batch[T]) pairs() (*pairs, error) {
	if b == nil {
		return nil, fail(ErrShape, "the Batch is nil")
	}
	return pairsOf(b.problem, b.N, b.K, b.Len(), b.Values, b.Vectors)
}

// pairsOf checks the lengths, since the caller can set the fields.
func pairsOf[T Scalar](solved problem, n, k, members int, values []float64, vectors []T) (*pairs, error) {
	hasAll := len(vectors) == 0 || n > 0 && len(vectors)%n == 0 && len(vectors)/n == len(values)
	if k < 0 || k > n || len(values) != k*members || !hasAll {
		return nil, fail(ErrShape, "%d values and %d elements of vectors are not %d pairs of order %d for each member",
			len(values), len(vectors), k, n)
	}
	return &pairs{elementOf[T](), solved, n, k, members, values, address(vectors)}, nil
}

func elements(of func() (*pairs, error), b op.Operator, diagonal bool, opts []Option) ([]complex128, error) {
	p, err := of()
	if err != nil {
		return nil, err
	}
	o, err := buildOperator(b)
	if err != nil {
		return nil, err
	}
	defer o.destroy()
	rows := p.k
	if diagonal {
		rows = 1
	}
	return work(p, opts, rows, len(p.values), func(h *handle, s *settings, result []complex128) error {
		return h.elements(p, o, diagonal, s, result)
	})
}

// work has a shared solver fill a new slice of rows*cols elements. If there are no vectors it has none,
// since C refuses that first.
func work[U Scalar](p *pairs, opts []Option, rows, cols int, fill func(*handle, *settings, []U) error) ([]U, error) {
	s, err := new(settings).read(callPairs, p.n, opts)
	if err != nil {
		return nil, err
	}
	if len(p.values) > 0 && p.vectors == nil {
		rows = 0
	}
	result, err := allocate[U](rows, cols)
	if err != nil {
		return nil, err
	}
	if err := shared.do(s, func(h *handle) error { return fill(h, s, result) }); err != nil {
		return nil, err
	}
	return result, nil
}

// allocate leaves the pages for C to touch while the GPU works, unless memory is scarce.
func allocate[U Scalar](rows, cols int) ([]U, error) {
	room := storage[U]{height: rows}
	if bytes := room.lacks(cols); isScarce(bytes) || checkHeap(bytes) != nil {
		err := room.resize(cols)
		return room.vectors, err
	}
	return make([]U, rows*cols), nil
}
