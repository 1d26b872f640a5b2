package cueig

import (
	"context"
	"unsafe"
)

// Eigen solves A v = w v for the Hermitian matrix A of order n, and returns all eigenpairs unless
// the options select fewer. len(a) must be n*n or, with [Stride], at least (n-1)*ld + n.
//
// Calls share a bounded pool of solvers, which give their workspace back when idle.
func Eigen[T Scalar](a []T, n int, opts ...Option) (*Result[T], error) {
	s, err := new(settings).read(callEigen, n, opts)
	if err != nil {
		return nil, err
	}
	result := new(Result[T])
	err = shared.do(s, func(h *handle) error { return eigen(context.Background(), h, result, a, n, *s) })
	if err != nil {
		return nil, err
	}
	return result, nil
}

// VectorAdd sets dst[i] = a[i] + b[i]. The lengths must be equal, and dst may be a or b.
//
// It runs on the CPU unless [OnGPU] is given, because the transfers would cost more than the sum.
// To add on the GPU at full speed, keep the data in a [Buffer].
func VectorAdd[T Number](dst, a, b []T, opts ...Option) error {
	s, err := new(settings).read(callAdd, -1, opts)
	if err != nil {
		return err
	}
	if len(a) != len(dst) || len(b) != len(dst) {
		return fail(ErrShape, "the lengths differ: dst %d, a %d, b %d", len(dst), len(a), len(b))
	}
	return vectorAdd(elementOf[T](), address(dst), address(a), address(b), len(dst), s)
}

// Diagnose describes, for people, the GPUs and libraries that were found, what was tried, and what
// to install.
func Diagnose() string { return diagnose() }

// eigen solves into dst, which must be empty, and stays so on failure.
func eigen[T Scalar](ctx context.Context, h *handle, dst *Result[T], a []T, n int, s settings) error {
	if err := checkLength(len(a), n, s.stride); err != nil {
		return err
	}
	if err := s.fitMetric(elementOf[T](), n, 1); err != nil {
		return err
	}
	expected, err := s.fit(n)
	if err != nil {
		return err
	}

	// The result's pages are faulted in while the GPU works. But an interval's size is not yet known,
	// and only the solve can tell whether a MemoryLimit will do.
	result := reuse(dst.Values, dst.Vectors, a, n, &s)
	var wait func(wanted bool) storage[T]
	if expected >= 0 && s.memoryLimit == 0 {
		wait, err = result.prepare(expected, sizeOf(a))
	} else {
		err = admit(result.lacks(max(expected, 0)))
	}
	if err != nil {
		return err
	}
	count, info, err := h.solve(ctx, elementOf[T](), address(a), n, &s)
	if wait != nil {
		result = wait(err == nil)
	}
	if err != nil {
		return err
	}
	if err := result.resize(count); err != nil {
		return err
	}
	if err := h.fetch(result.values, address(result.vectors)); err != nil {
		return err
	}
	*dst = Result[T]{N: n, Values: result.values, Vectors: result.vectors, Info: info, problem: s.problem()}
	return nil
}

// checkLength divides, so that no product can overflow.
func checkLength(length, n, stride int) error {
	switch {
	case n < 0:
		return fail(ErrShape, "the order %d is negative", n)
	case stride == 0:
		if n == 0 && length == 0 || n > 0 && length%n == 0 && length/n == n {
			return nil
		}
		return fail(ErrShape, "%d elements are not a matrix of order %d", length, n)
	case stride < n:
		return fail(ErrShape, "the stride %d is less than the order %d", stride, n)
	case n > 0 && (length < n || (length-n)/stride < n-1):
		return fail(ErrShape, "%d elements are too few for order %d with stride %d", length, n, stride)
	}
	return nil
}

// address returns nil for an empty slice, which C takes as no array.
func address[T any](s []T) unsafe.Pointer {
	if len(s) == 0 {
		return nil
	}
	return unsafe.Pointer(&s[0])
}
