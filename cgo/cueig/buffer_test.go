//go:build cgo

package cueig_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/parallel"
	"github.com/cueig/cueig/internal/check/testmat"
)

func newBuffer[T cueig.Number](t *testing.T, r *route, length int) *cueig.Buffer[T] {
	t.Helper()
	b, err := cueig.NewBuffer[T](length, r.place()...)
	must(t, err)
	closeLater(t, b)
	return b
}

func upload[T cueig.Number](t *testing.T, r *route, x []T) *cueig.Buffer[T] {
	t.Helper()
	b := newBuffer[T](t, r, len(x))
	must(t, b.Upload(x))
	return b
}

func download[T cueig.Number](t *testing.T, b *cueig.Buffer[T]) []T {
	t.Helper()
	x := make([]T, b.Len())
	must(t, b.Download(x))
	return x
}

// element returns a number that looks random in i. Sums of integers often wrap around.
func element[T cueig.Number](i int) T {
	bits := int64(uint64(i+1) * 0x9e3779b97f4a7c15)
	re, im := float64(bits)/0x1p60, float64(int32(bits))/0x1p30
	var x T
	switch p := any(&x).(type) {
	case *float32:
		*p = float32(re)
	case *float64:
		*p = re
	case *complex64:
		*p = complex64(complex(re, im))
	case *complex128:
		*p = complex(re, im)
	case *int32:
		*p = int32(bits >> 32)
	case *int64:
		*p = bits
	}
	return x
}

const elementGrain = 1 << 20

// elements returns element(first), element(first + 1) and so on.
func elements[T cueig.Number](first, length int) []T {
	x := make([]T, length)
	parallel.Ranges(length, elementGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			x[i] = element[T](first + i)
		}
	})
	return x
}

func wantElements[T cueig.Number](t *testing.T, label string, got []T, want func(i int) T) {
	t.Helper()
	wrong := make([]error, len(got)/elementGrain+1)
	parallel.Ranges(len(got), elementGrain, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if got[i] != want(i) {
				wrong[lo/elementGrain] = fmt.Errorf("%s: element %d of %d is %v, want %v", label, i, len(got), got[i], want(i))
				return
			}
		}
	})
	for _, err := range wrong {
		must(t, err)
	}
}

// addLengths leave a tail after vector loads, and pass one block of threads and one grid.
func addLengths() []int { return sized([]int{0, 3, 1025}, []int{0, 1, 3, 1024, 1025, 1<<20 + 7}) }

func TestVectorAdd(t *testing.T) {
	onRoutes(t, places, inTypes(vectorAdd[float32], vectorAdd[float64], vectorAdd[complex64], vectorAdd[complex128], vectorAdd[int32], vectorAdd[int64]))
}

func vectorAdd[T cueig.Number](t *testing.T, r *route) {
	for _, n := range addLengths() {
		a, b := elements[T](0, n), elements[T](n, n)
		sum := func(i int) T { return element[T](i) + element[T](n+i) }

		padded := make([]T, n+2) // so that dst is not aligned, and has neighbours
		must(t, cueig.VectorAdd(padded[1:n+1], a, b, r.place()...))
		wantElements(t, "a + b", padded[1:n+1], sum)
		if padded[0] != 0 || padded[n+1] != 0 || !sameBits(slices.Concat(a, b), elements[T](0, 2*n)) {
			t.Errorf("length %d: something outside dst was written", n)
		}

		must(t, cueig.VectorAdd(a, a, b, r.place()...))
		wantElements(t, "a += b", a, sum)
		must(t, cueig.VectorAdd(b, a, b, r.place()...))
		wantElements(t, "b += a", b, func(i int) T { return sum(i) + element[T](n+i) })
	}
	x := make([]T, 3)
	wantError(t, "short dst", cueig.VectorAdd(make([]T, 2), x, x, r.place()...), cueig.ErrShape)
	wantError(t, "short b", cueig.VectorAdd(x, x, make([]T, 2), r.place()...), cueig.ErrShape)
}

func TestBufferAdd(t *testing.T) {
	onRoutes(t, places, inTypes(bufferAdd[float32], bufferAdd[float64], bufferAdd[complex64], bufferAdd[complex128], bufferAdd[int32], bufferAdd[int64]))
}

func bufferAdd[T cueig.Number](t *testing.T, r *route) {
	for _, n := range addLengths() {
		x, y, z := upload(t, r, elements[T](0, n)), upload(t, r, elements[T](n, n)), newBuffer[T](t, r, n)
		if z.Len() != n {
			t.Fatalf("Len is %d, want %d", z.Len(), n)
		}
		sum := func(i int) T { return element[T](i) + element[T](n+i) }
		wantElements(t, "a new buffer", download(t, z), func(int) T { return 0 })
		must(t, z.Add(x, y))
		wantElements(t, "x + y", download(t, z), sum)
		wantElements(t, "x", download(t, x), element[T])
		must(t, y.Add(x, y))
		wantElements(t, "y += x", download(t, y), sum)
		must(t, x.Add(x, x))
		wantElements(t, "x += x", download(t, x), func(i int) T { return 2 * element[T](i) })
	}
}

// A download goes one of three ways, which change at 32 KiB and at 2 MiB.
func TestBufferRoundTrip(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		for _, edge := range []int{8 << 10, 512 << 10} {
			for n := edge - 1; n <= edge+1; n++ {
				wantElements(t, "the download", download(t, upload(t, r, elements[int32](n, n))),
					func(i int) int32 { return element[int32](n + i) })
			}
		}
	})
}

func TestBufferMisuse(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		_, err := cueig.NewBuffer[int32](-1, r.place()...)
		wantError(t, "a negative length", err, cueig.ErrShape)
		_, err = cueig.NewBuffer[int32](1000, r.place(cueig.MemoryLimit(100))...)
		if e := wantError(t, "a tiny limit", err, cueig.ErrOutOfMemory); e.Needed < 4000 {
			t.Errorf("4,000 bytes need only %d", e.Needed)
		}
		if r.gpu {
			_, err = cueig.NewBuffer[int32](math.MaxInt>>20, r.place()...)
			if e := wantError(t, "32 TB", err, cueig.ErrOutOfMemory); e.Needed <= e.Free {
				t.Errorf("32 TB: Needed is %d and Free is %d", e.Needed, e.Free)
			}
			if !strings.Contains(err.Error(), "cueig-mpi") {
				t.Errorf("more than the whole card, but no pointer to cueig-mpi: %v", err)
			}
		}

		content := []int32{1, 2, 3}
		x, other := upload(t, r, content), newBuffer[int32](t, r, 2)
		wantError(t, "a short upload", x.Upload(make([]int32, 2)), cueig.ErrShape)
		wantError(t, "a long download", x.Download(make([]int32, 4)), cueig.ErrShape)
		wantError(t, "unequal lengths", x.Add(x, other), cueig.ErrShape)
		if r.gpu && x.Add(x, newBuffer[int32](t, builtin, 3)) == nil {
			t.Error("a buffer on the host was added to one on the GPU")
		}

		closed := newBuffer[int32](t, r, 3) // closed again at the end
		must(t, closed.Close())
		wantError(t, "Upload", closed.Upload(content), cueig.ErrClosed)
		wantError(t, "Download", closed.Download(make([]int32, 3)), cueig.ErrClosed)
		wantError(t, "Add to a closed buffer", closed.Add(x, x), cueig.ErrClosed)
		wantError(t, "Add of a closed buffer", x.Add(x, closed), cueig.ErrClosed)
		if got := download(t, x); !slices.Equal(got, content) {
			t.Errorf("refused calls changed the buffer to %v", got)
		}
	})
}

// Without locks additions would be lost, and locks taken in the order of the arguments would deadlock.
func TestBuffersSharedBetweenGoroutines(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		const n, goroutines = 20_000, 4
		calls := sized(10, 100)
		x, y := upload(t, r, elements[int64](0, n)), upload(t, r, elements[int64](n, n))
		z, p, q := newBuffer[int64](t, r, n), newBuffer[int64](t, r, n), newBuffer[int64](t, r, n)
		concurrently(goroutines, func(id int) {
			for range calls {
				steps := [][3]*cueig.Buffer[int64]{{z, z, x}, {z, y, z}, {p, q, x}, {q, p, y}}
				if err := steps[id][0].Add(steps[id][1], steps[id][2]); err != nil {
					t.Error(err)
				}
			}
		})
		wantElements(t, "the total", download(t, z), func(i int) int64 { return int64(calls) * (element[int64](i) + element[int64](n+i)) })
	})
}

func TestSolveHoldsItsBuffers(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		p := randomProblem[float64](40, 1)
		solver, a, values := newSolver[float64](t, r), upload(t, r, p.a), newBuffer[float64](t, r, p.n)
		finish := pause(t, func(progress cueig.Option) error {
			_, err := solver.EigenBuffer(t.Context(), values, nil, a, p.n, progress)
			return err
		})
		if !slices.Equal(download(t, a), p.a) {
			t.Error("a second reader got another matrix")
		}

		got, waiters := make([]float64, p.n), make(chan error, 2)
		go func() { waiters <- a.Upload(make([]float64, len(p.a))) }()
		go func() { waiters <- values.Download(got) }()
		time.Sleep(20 * time.Millisecond) // lets a call that does not wait show itself
		if len(waiters) > 0 {
			t.Error("a call wrote the matrix, or read the values, during the solve")
		}
		finish()
		must(t, errors.Join(<-waiters, <-waiters))
		if want := download(t, values); !slices.Equal(got, want) || want[0] == 0 {
			t.Errorf("the waiting download got %v, and the solve's values are %v", got, want)
		}
	})
}

func TestEigenBuffer(t *testing.T) {
	onRoutes(t, allRoutes, inTypes(eigenBuffer[float32], eigenBuffer[float64], eigenBuffer[complex64], eigenBuffer[complex128]))
}

func eigenBuffer[T cueig.Scalar](t *testing.T, r *route) {
	const n = 37
	members := []*problem[T]{
		randomProblem[T](n, 1),
		problemOf[T](denseBlocks(testmat.FieldOf[T](), []int{1, 34, 2}).Permuted(1), "permuted blocks, seed 1"),
		problemOf[T](testmat.Diagonal(ramp(n)), "diagonal"),
		problemOf[T](testmat.Band(n, 2, testmat.Real, 1), "real band, seed 1"),
	}[:sized(2, 4)]
	for _, p := range members {
		p.solve(t, r)
	}
	solver := newSolver[T](t, r)
	solveBuffer(t, r, solver, members[:1], storage{}, whole(n))
	solveBuffer(t, r, solver, members, storage{RowMajor: true, Triangle: upper}, indices(3, 8))
	if !testing.Short() {
		solveBuffer(t, r, solver, members, storage{}, whole(n))
		solveBuffer(t, r, solver, members, storage{Triangle: lower}, highest(4, n).withoutVectors())
		solveBuffer(t, r, solver, members, storage{}, part{name: "nil vectors", last: n, valuesOnly: true})
	}
}

// solveBuffer solves matrices of one order in a single call, and checks each.
func solveBuffer[T cueig.Scalar](t *testing.T, r *route, solver *cueig.Solver[T], members []*problem[T], how storage, want part) {
	t.Helper()
	n, k := members[0].n, want.last-want.first
	var input []T
	var layout options
	for _, p := range members {
		var stored []T
		stored, layout = store(p.a, n, how)
		input = append(input, stored...)
	}
	a, values := upload(t, r, input), newBuffer[float64](t, r, len(members)*k)
	var vectors *cueig.Buffer[T]
	if !want.valuesOnly {
		vectors = upload(t, r, elements[T](0, len(members)*n*k)) // every one must be overwritten
	}
	info, err := solver.EigenBuffer(t.Context(), values, vectors, a, n, r.with(slices.Concat(layout, want.options)...)...)
	must(t, err)
	if err := r.checkInfo(info, len(members)); err != nil {
		t.Error(err)
	}
	if !sameBits(download(t, a), input) {
		t.Errorf("%s: the input was changed", want.name)
	}
	for i, p := range members {
		got := cueig.Result[T]{N: n, Values: download(t, values)[i*k:][:k]}
		if vectors != nil {
			got.Vectors = download(t, vectors)[i*n*k:][:n*k]
		}
		p.check(t, &got, want)
	}
}

func TestEigenBufferRefusals(t *testing.T) {
	onRoutes(t, allRoutes, func(t *testing.T, r *route) {
		const n, count = 3, 5
		solver, p := newSolver[float64](t, r), randomProblem[float64](n, 1)
		input := slices.Repeat(p.a, count)
		a, values, vectors := upload(t, r, input), newBuffer[float64](t, r, count*n), newBuffer[float64](t, r, count*n*n)
		solve := func(values, vectors, a *cueig.Buffer[float64], opts ...cueig.Option) error {
			_, err := solver.EigenBuffer(t.Context(), values, vectors, a, n, r.with(opts...)...)
			return err
		}
		odd := newBuffer[float64](t, r, n*n+1)
		wantError(t, "part of a matrix", solve(values, vectors, odd), cueig.ErrShape)
		wantError(t, "too few values", solve(odd, vectors, a), cueig.ErrShape)
		wantError(t, "too few vectors", solve(values, odd, a), cueig.ErrShape)
		wantError(t, "Interval", solve(values, vectors, a, cueig.Interval(0, 1)), cueig.ErrOption)
		wantError(t, "Stride", solve(values, vectors, a, cueig.Stride(n+1)), cueig.ErrOption)

		input[3*n*n+2+1*n], input[4*n*n] = math.NaN(), math.NaN()
		e := wantError(t, "NaN", solve(values, vectors, upload(t, r, input)), cueig.ErrNotFinite)
		if e.Member != 3 || e.Row != 2 || e.Col != 1 {
			t.Errorf("the first NaN is at (2, 1) of member 3, not (%d, %d) of member %d", e.Row, e.Col, e.Member)
		}
		input[1*n*n+1]++
		if e := wantError(t, "asymmetry", solve(values, vectors, upload(t, r, input)), cueig.ErrNotHermitian); e.Member != 1 {
			t.Errorf("the first bad member is 1, not %d", e.Member)
		}

		none := newBuffer[float64](t, r, 0)
		must(t, solve(newBuffer[float64](t, r, 0), nil, none))
		solveBuffer(t, r, solver, []*problem[float64]{p}, storage{}, whole(n))
	})
}
