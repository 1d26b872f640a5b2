//go:build cgo

package cueig_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"runtime"
	"testing"
	"unsafe"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/scalar"
)

func TestMul(t *testing.T) {
	onRoutes(t, backEnds, inTypes(mul[float32], mul[float64], mul[complex64], mul[complex128]))
}

// The entries are small whole numbers, so every product is exact.
func mul[T cueig.Scalar](t *testing.T, r *route) {
	entries := func(length, salt int) []T {
		x := make([]T, length)
		for i := range x {
			x[i] = scalar.Narrow[T](complex(float64((i*i+salt)%7-3), float64((i*salt)%5-2)))
		}
		return x
	}
	at := func(x []T, adjoint bool, m, rows, cols, i, j int) complex128 {
		if adjoint {
			return cmplx.Conj(scalar.Widen(x[m*rows*cols+j+i*cols]))
		}
		return scalar.Widen(x[m*rows*cols+i+j*rows])
	}
	for _, s := range []struct{ rows, inner, cols, count int }{{3, 5, 2, 1}, {4, 1, 7, 6}, {2, 0, 3, 2}, {0, 3, 2, 2}, {2, 2, 2, 0}, {70, 65, 66, 2}} {
		a, b := entries(s.count*s.rows*s.inner, 1), entries(s.count*s.inner*s.cols, 2)
		for form, opts := range [][]cueig.Option{nil, {cueig.AdjointA()}, {cueig.AdjointB()}, {cueig.AdjointA(), cueig.AdjointB()}} {
			want := make([]complex128, s.count*s.rows*s.cols)
			for index := range want {
				i, j, m := index%s.rows, index/s.rows%s.cols, index/s.rows/s.cols
				for k := range s.inner {
					want[index] += at(a, form&1 != 0, m, s.rows, s.inner, i, k) * at(b, form&2 != 0, m, s.inner, s.cols, k, j)
				}
			}
			dst := newBuffer[T](t, r, len(want))
			must(t, dst.Upload(entries(len(want), 3)))
			must(t, dst.Mul(upload(t, r, a), upload(t, r, b), s.rows, s.inner, s.cols, opts...))
			wantVector(t, fmt.Sprintf("%+v, form %d", s, form), download(t, dst), 0, want...)
		}
	}
}

func TestMisuseOfMul(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		dst, a, long := newBuffer[float64](t, r, 4), newBuffer[float64](t, r, 4), newBuffer[float64](t, r, 8)
		wantError(t, "in place", dst.Mul(dst, a, 2, 2, 2), cueig.ErrOption)
		wantError(t, "a foreign option", dst.Mul(a, a, 2, 2, 2, cueig.RowMajor()), cueig.ErrOption)
		integers := newBuffer[int32](t, r, 1)
		wantError(t, "integers", newBuffer[int32](t, r, 1).Mul(integers, integers, 1, 1, 1), cueig.ErrOption)
		wantError(t, "nil", dst.Mul(a, nil, 2, 2, 2), cueig.ErrShape)
		wantError(t, "counts that differ", dst.Mul(long, a, 2, 2, 2), cueig.ErrShape)
		for _, size := range [][3]int{{2, 3, 2}, {-2, -2, -2}, {0, 2, 2}, {2, 0, 2}, {math.MaxInt, math.MaxInt, 1}} {
			wantError(t, fmt.Sprint(size), dst.Mul(a, a, size[0], size[1], size[2]), cueig.ErrShape)
		}
		if r.gpu {
			wantError(t, "two places", dst.Mul(a, newBuffer[float64](t, builtin, 4), 2, 2, 2), cueig.ErrOption)
		}
		must(t, a.Close())
		wantError(t, "closed", dst.Mul(a, a, 2, 2, 2), cueig.ErrClosed)
	})
}

func TestWrapBuffer(t *testing.T) {
	onRoutes(t, backEnds, func(t *testing.T, r *route) {
		owner := upload(t, r, []float64{2, 1, 1, 2, 0, 0, 0, 0})
		p, device := owner.Pointer()
		if p == nil || (device >= 0) != r.gpu {
			t.Fatalf("the pointer is %v, on device %d", p, device)
		}
		wrap := func(first, length int) *cueig.Buffer[float64] {
			b, err := cueig.WrapBuffer[float64](unsafe.Add(p, 8*first), length, device)
			must(t, err)
			closeLater(t, b)
			return b
		}
		a, square, between := wrap(0, 4), wrap(4, 4), wrap(2, 4)
		must(t, square.Mul(a, a, 2, 2, 2))
		values, solver := newBuffer[float64](t, r, 2), newSolver[float64](t, r)
		_, err := solver.EigenBuffer(t.Context(), values, nil, square, 2)
		must(t, err)
		wantVector(t, "the values of the square", download(t, values), 1e-14, 1, 9)

		wantError(t, "a product over its factor", between.Mul(a, a, 2, 2, 2), cueig.ErrOption)
		wantError(t, "a sum over part of its term", between.Add(a, a), cueig.ErrOption)
		_, err = solver.EigenBuffer(t.Context(), values, between, a, 2)
		wantError(t, "vectors over their matrix", err, cueig.ErrOption)
		_, err = cueig.WrapBuffer[float64](unsafe.Add(p, 4), 1, device)
		wantError(t, "misaligned", err, cueig.ErrShape)

		must(t, a.Close())
		if p, device := a.Pointer(); p != nil || device != -1 {
			t.Errorf("a closed Buffer is at %v, on device %d", p, device)
		}
		wantVector(t, "the owner", download(t, owner), 0, 2, 1, 1, 2, 5, 4, 4, 5)
	})
}

func TestWrapGoMemory(t *testing.T) {
	t.Parallel()
	b, err := cueig.WrapBuffer[int64](unsafe.Pointer(&[]int64{1, 2}[0]), 2, -1)
	must(t, err)
	closeLater(t, b)
	runtime.GC()
	must(t, b.Add(b, b))
	if got := download(t, b); !sameBits(got, []int64{2, 4}) {
		t.Errorf("got %v", got)
	}

	p, _ := b.Pointer()
	for _, c := range []struct {
		p              unsafe.Pointer
		length, device int
		kind           error
	}{{nil, 1, -1, cueig.ErrShape}, {p, -1, -1, cueig.ErrShape}, {p, 1, -2, cueig.ErrOption}, {nil, 0, 1000, cueig.ErrNoGPU}} {
		_, err := cueig.WrapBuffer[int64](c.p, c.length, c.device)
		wantError(t, fmt.Sprint(c), err, c.kind)
	}
}
