package cueig

import (
	"context"
	"errors"
	"fmt"
	"unsafe"
)

// Batch holds K eigenpairs of each of many matrices of order N, one member after another.
type Batch[T Scalar] struct {
	N, K    int
	Values  []float64 // K for each member, ascending
	Vectors []T       // N*K for each member, laid out as in [Result]; empty for [ValuesOnly]
	Info    Info

	members int
	problem problem
}

// Len returns the number of members.
func (b *Batch[T]) Len() int {
	if b.K == 0 {
		return b.members
	}
	return len(b.Values) / b.K
}

// At returns member i, as a view of the Batch. It panics if i is out of range.
func (b *Batch[T]) At(i int) *Result[T] {
	if i < 0 || i >= b.Len() {
		panic(fmt.Sprintf("cueig: member %d of a batch of %d", i, b.Len()))
	}
	r := &Result[T]{N: b.N, Values: b.Values[i*b.K:][:b.K:b.K], Info: b.Info, problem: b.problem}
	if size := b.N * b.K; len(b.Vectors) > 0 {
		r.Vectors = b.Vectors[i*size:][:size:size]
	}
	return r
}

// EigenBatch solves each of the len(a)/n² Hermitian matrices of order n that follow one another in
// a, as [Eigen] would. [Interval] and [Stride] do not apply. A batch of any size is cut to fit the
// device and the [MemoryLimit]. If a member is refused, the [Error] names the first such.
func EigenBatch[T Scalar](a []T, n int, opts ...Option) (*Batch[T], error) {
	s, err := new(settings).read(callEigenBatch, n, opts)
	if err != nil {
		return nil, err
	}
	batch := new(Batch[T])
	err = shared.do(s, func(h *handle) error { return eigenBatch(context.Background(), h, batch, a, n, *s) })
	if err != nil {
		return nil, err
	}
	return batch, nil
}

// EigenBatch is like the function [EigenBatch], but stores the result in dst, reusing its storage. A
// failed call leaves dst empty. Cancelling ctx stops the wait for the Solver, or the batch at its
// next piece.
func (s *Solver[T]) EigenBatch(ctx context.Context, dst *Batch[T], a []T, n int, opts ...Option) error {
	if dst == nil {
		return fail(ErrShape, "dst is nil")
	}
	dst.empty()
	return s.call(ctx, callEigenBatch, n, opts, func(settings *settings) error {
		return eigenBatch(ctx, s.handle, dst, a, n, *settings)
	})
}

func eigenBatch[T Scalar](ctx context.Context, h *handle, dst *Batch[T], a []T, n int, s settings) error {
	members := 0
	if n > 0 {
		members = len(a) / n / n
	}
	if members*n*n != len(a) {
		return fail(ErrShape, "%d elements are not whole matrices of order %d", len(a), n)
	}
	return fill(dst, a, n, members, &s, func(values []float64, vectors unsafe.Pointer, s settings) (Info, error) {
		return h.eigenBatch(ctx, elementOf[T](), address(a), n, members, values, vectors, &s)
	})
}

// empty keeps only the storage.
func (b *Batch[T]) empty() { *b = Batch[T]{Values: b.Values[:0], Vectors: b.Vectors[:0]} }

// A batchCall solves a batch into the arrays that it is given.
type batchCall func(values []float64, vectors unsafe.Pointer, s settings) (Info, error)

// fill settles the selection, finds storage that does not overlap input, and has solve write to it.
// dst must be empty, and stays so on failure.
func fill[T Scalar, I Number](dst *Batch[T], input []I, n, members int, s *settings, solve batchCall) error {
	if err := s.fitMetric(elementOf[T](), n, members); err != nil {
		return err
	}
	k, err := s.fit(n)
	if err != nil {
		return err
	}
	result := reuse(dst.Values, dst.Vectors, input, n, s)
	if s.memoryLimit > 0 && result.lacks(members*k) >= touchFromBytes {
		if err := checkLimit(solve, *s); err != nil {
			return err
		}
	}
	if err := result.resize(members * k); err != nil {
		return err
	}
	info, err := solve(result.values, address(result.vectors), *s)
	if err != nil {
		return err
	}
	*dst = Batch[T]{N: n, K: k, Values: result.values, Vectors: result.vectors, Info: info, members: members, problem: s.problem()}
	return nil
}

// checkLimit refuses a MemoryLimit that is too low, before there is a result. It asks for the batch
// under a limit of one byte, which every route refuses with its least need before it writes anything.
// Any other failure is left for the real call to meet.
func checkLimit(solve batchCall, s settings) error {
	limit := s.memoryLimit
	s.memoryLimit, s.progress = 1, nil
	unwritten := make([]float64, 1)
	vectors := address(unwritten)
	if s.valuesOnly {
		vectors = nil
	}
	_, err := solve(unwritten, vectors, s)
	var least *Error
	if !errors.As(err, &least) || least.Free != s.memoryLimit || least.Needed <= limit {
		return nil
	}
	e := failure(ErrOutOfMemory, "out of memory under the memory limit: %d bytes needed, %d available", least.Needed, limit)
	e.Needed, e.Free = least.Needed, limit
	return e
}
