package gpulapack

import (
	"bytes"
	"errors"
	"log"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/blas/testblas"
	"gonum.org/v1/gonum/mat"

	"github.com/cueig/cueig/cgo/cueig"
)

// useBLAS calls UseBLAS until the test ends, and returns what is logged meanwhile.
func useBLAS(t testing.TB, opts ...cueig.Option) *bytes.Buffer {
	t.Helper()
	var logged bytes.Buffer
	log.SetOutput(&logged)
	t.Cleanup(func() {
		blas64.Use(gonum.Implementation{})
		log.SetOutput(os.Stderr)
	})
	err := UseBLAS(opts...)
	if errors.Is(err, cueig.ErrNoGPU) && os.Getenv("CUEIG_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &logged
}

// wholeNumbers makes every product exact.
func wholeNumbers(length, salt int) []float64 {
	x := make([]float64, length)
	for i := range x {
		x[i] = float64((i*i+salt)%11 - 5)
	}
	return x
}

func TestLargeProductsMatchGonums(t *testing.T) {
	t.Run("cpu", func(t *testing.T) { matchGonum(t, cueig.OnCPU()) })
	t.Run("gpu", func(t *testing.T) { matchGonum(t, cueig.OnGPU()) })
}

func matchGonum(t *testing.T, place cueig.Option) {
	logged := useBLAS(t, place)
	testblas.TestDgemm(t, blas64.Implementation())
	const m, n, k = 200, 210, 220
	for form, c := range []struct {
		tA, tB      blas.Transpose
		gap         int
		alpha, beta float64
	}{{blas.NoTrans, blas.NoTrans, 0, 1, 0}, {blas.Trans, blas.NoTrans, 3, 1, 0}, {blas.NoTrans, blas.Trans, 0, 2, -1}, {blas.ConjTrans, blas.Trans, 1, -1, 1}} {
		lda, ldb, ldc := k+c.gap, n+c.gap, n+c.gap
		if c.tA != blas.NoTrans {
			lda = m + c.gap
		}
		if c.tB != blas.NoTrans {
			ldb = k + c.gap
		}
		a, b, got := wholeNumbers(k*lda, 1), wholeNumbers(k*ldb, 2), wholeNumbers(m*ldc, 3)
		if c.beta == 0 {
			got[0] = math.NaN()
		}
		want := slices.Clone(got)
		gonum.Implementation{}.Dgemm(c.tA, c.tB, m, n, k, c.alpha, a, lda, b, ldb, c.beta, want, ldc)
		blas64.Implementation().Dgemm(c.tA, c.tB, m, n, k, c.alpha, a, lda, b, ldb, c.beta, got, ldc)
		if !slices.Equal(got, want) || logged.Len() > 0 {
			t.Errorf("form %d differs from gonum's; logged: %q", form, logged)
		}
	}
}

func TestAProductThatDoesNotFitIsLeftToGonum(t *testing.T) {
	a := mat.NewDense(200, 200, wholeNumbers(200*200, 1))
	var got, want, small mat.Dense
	want.Mul(a, a)
	logged := useBLAS(t, cueig.OnCPU(), cueig.MemoryLimit(1000))
	if small.Mul(a.Slice(0, 50, 0, 50), a.Slice(0, 50, 0, 50)); logged.Len() > 0 {
		t.Errorf("a small product went to cueig: %q", logged)
	}
	if got.Mul(a, a); !mat.Equal(&got, &want) || !strings.Contains(logged.String(), "memory limit") {
		t.Errorf("the product is wrong, or its cause was not logged: %q", logged)
	}
}

func TestUseBLASRefusesForeignOptions(t *testing.T) {
	if err := UseBLAS(cueig.Lowest(1)); !errors.Is(err, cueig.ErrOption) || blas64.Implementation() != (gonum.Implementation{}) {
		t.Errorf("got %v, and the BLAS %T", err, blas64.Implementation())
	}
}

func BenchmarkUnchangedProduct(b *testing.B) {
	const n = 2000
	a := mat.NewDense(n, n, wholeNumbers(n*n, 1))
	var want mat.Dense
	want.Mul(a, a)
	for _, name := range []string{"gonum", "cueig"} {
		b.Run(name, func(b *testing.B) {
			if name == "cueig" {
				useBLAS(b)
			}
			var got mat.Dense
			got.Mul(a, a) // the warm-up
			for b.Loop() {
				got.Mul(a, a)
			}
			if !mat.Equal(&got, &want) {
				b.Error("the product is wrong")
			}
		})
	}
}
