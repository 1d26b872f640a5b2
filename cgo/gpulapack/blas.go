package gpulapack

import (
	"errors"
	"log"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/cueig/cueig/cgo/cueig"
)

// UseBLAS makes gonum's large matrix products, such as mat.Dense.Mul's, run on cueig. Small products
// and all other BLAS routines become gonum's own. Like blas64.Use, it must not run while other
// goroutines use gonum.
//
// The options are those of [cueig.NewBuffer]. With none, the products run on the GPU if there is one, and
// otherwise on the system's BLAS. UseBLAS starts the GPU. If it fails, gonum is left as it was.
//
// A product that cueig cannot take, for lack of memory say, is left to gonum, and the cause goes to the
// standard logger.
func UseBLAS(opts ...cueig.Option) error {
	impl := multiplier{opts: slices.Clone(opts)}
	one := blas64.General{Rows: 1, Cols: 1, Stride: 1, Data: []float64{1}}
	if err := impl.multiply(make([]float64, 1), factor{General: one}, factor{General: one}); err != nil {
		return err
	}
	blas64.Use(impl)
	return nil
}

// multiplier is gonum's BLAS with Dgemm replaced.
type multiplier struct {
	gonum.Implementation
	opts []cueig.Option
}

// largeFrom is the number of multiplications for each element moved, that of order 192, from which a
// product goes to cueig. It leaves out the thin updates in gonum's own factorisations.
const largeFrom = 64

// A factor is a row-major matrix, which stands for itself or for its transpose.
type factor struct {
	blas64.General
	transposed bool
}

// factorOf describes what stands for rows x cols, and says if BLAS would accept it.
func factorOf(t blas.Transpose, rows, cols int, data []float64, stride int) (f factor, valid bool) {
	if f.transposed = t == blas.Trans || t == blas.ConjTrans; f.transposed {
		rows, cols = cols, rows
	}
	f.General = blas64.General{Rows: rows, Cols: cols, Stride: stride, Data: data}
	return f, (f.transposed || t == blas.NoTrans) && rows > 0 && cols > 0 && stride >= cols && len(data) >= (rows-1)*stride+cols
}

func (f factor) dims() (rows, cols int) {
	if f.transposed {
		return f.Cols, f.Rows
	}
	return f.Rows, f.Cols
}

func (f factor) row(i int) []float64 { return f.Data[i*f.Stride:][:f.Cols] }

// packed returns the rows with no gaps between them.
func (f factor) packed() []float64 {
	if f.Stride == f.Cols {
		return f.Data[:f.Rows*f.Cols]
	}
	rows := make([]float64, 0, f.Rows*f.Cols)
	for i := range f.Rows {
		rows = append(rows, f.row(i)...)
	}
	return rows
}

// Dgemm sets C = alpha A B + beta C, for row-major matrices of which A and B may be transposed.
func (impl multiplier) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	left, leftValid := factorOf(tA, m, k, a, lda)
	right, rightValid := factorOf(tB, k, n, b, ldb)
	sum, sumValid := factorOf(blas.NoTrans, m, n, c, ldc)
	// Given a fault, gonum panics as it always does.
	if leftValid && rightValid && sumValid && alpha != 0 && m*n*k >= largeFrom*(m*k+k*n+m*n) {
		err := impl.update(sum, alpha, left, right, beta)
		if err == nil {
			return
		}
		log.Printf("gpulapack: %v", err)
	}
	impl.Implementation.Dgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
}

// update sets c = alpha a b + beta c. With a beta of 0, c is not read; with any other, a failure leaves it alone.
func (impl multiplier) update(c factor, alpha float64, a, b factor, beta float64) error {
	if alpha == 1 && beta == 0 && c.Stride == c.Cols {
		return impl.multiply(c.packed(), a, b)
	}
	product := make([]float64, c.Rows*c.Cols)
	if err := impl.multiply(product, a, b); err != nil {
		return err
	}
	for i := range c.Rows {
		row := c.row(i)
		if beta == 0 {
			clear(row)
		}
		for j, x := range product[i*c.Cols:][:c.Cols] {
			row[j] = alpha*x + beta*row[j]
		}
	}
	return nil
}

// multiply stores the rows of a b in dst. Read by columns, that is b' a'.
func (impl multiplier) multiply(dst []float64, a, b factor) (err error) {
	var buffers [3]*cueig.Buffer[float64]
	for i, length := range []int{len(dst), b.Rows * b.Cols, a.Rows * a.Cols} {
		if buffers[i], err = cueig.NewBuffer[float64](length, impl.opts...); err != nil {
			return err
		}
		defer buffers[i].Close()
	}
	if err := errors.Join(buffers[1].Upload(b.packed()), buffers[2].Upload(a.packed())); err != nil {
		return err
	}
	var adjoints []cueig.Option
	if b.transposed {
		adjoints = append(adjoints, cueig.AdjointA())
	}
	if a.transposed {
		adjoints = append(adjoints, cueig.AdjointB())
	}
	rows, inner := a.dims()
	if err := buffers[0].Mul(buffers[1], buffers[2], len(dst)/rows, inner, rows, adjoints...); err != nil {
		return err
	}
	return buffers[0].Download(dst)
}
