// Package gpulapack joins cueig to gonum.
//
// One call of [Use] at start-up makes mat.EigenSym run on cueig, with no other change to a program.
// [UseBLAS] does the same for large matrix products.
// [EigenSym] and [EigenHermitian] take and return gonum's matrices, and add what mat.EigenSym lacks:
// complex matrices, parts of the spectrum, and errors that say what went wrong.
package gpulapack

import (
	"errors"
	"fmt"
	"log"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/dense"
)

// Use makes gonum's symmetric eigensolver, mat.EigenSym and lapack64.Syev, run on cueig. All other
// LAPACK routines become gonum's own. Like lapack64.Use, it must not run while other goroutines use gonum.
//
// The options apply to every solve, and may say where and how it runs: [cueig.OnGPU], [cueig.OnCPU],
// [cueig.Using] and [cueig.MemoryLimit]. With none, cueig chooses, and needs no GPU. Use starts the
// GPU, so that the program's first solve does not pay for that. If it fails, gonum is left as it was.
//
// gonum has no way to pass an error on. A solve that fails therefore returns false, as one that does
// not converge does, and writes the cause to the standard logger.
func Use(opts ...cueig.Option) error {
	impl := implementation{opts: slices.Clone(opts)}
	if err := impl.start(); err != nil {
		return err
	}
	lapack64.Use(impl)
	return nil
}

// implementation is gonum's LAPACK with Dsyev replaced.
type implementation struct {
	gonum.Implementation
	opts []cueig.Option
}

// warmOrder is large enough to load the kernels that large matrices use.
const warmOrder = 1024

// start proves that the options work, and warms the GPU if they allow one.
func (impl implementation) start() error {
	var onGPU bool
	// No option that selects pairs or fixes the layout suits two orders, two triangles and these values.
	for n, uplo := range map[int]blas.Uplo{1: blas.Lower, 2: blas.Upper} {
		r, err := impl.solve(true, uplo, n, []float64{0, 1e300, 1e300, 0}, n)
		if err != nil {
			return err
		}
		onGPU = r.Info.Backend == cueig.GPU
	}
	if !onGPU && !impl.allowsGPU() {
		return nil
	}
	a := make([]float64, warmOrder*warmOrder)
	for i := range a {
		a[i] = math.Sin(float64(i) * float64(i)) // dense and unstructured, so that no short cut applies
	}
	if _, err := impl.solve(true, blas.Upper, warmOrder, a, warmOrder); !errors.Is(err, cueig.ErrOutOfMemory) {
		return err
	}
	return nil // the program's own matrices may be smaller
}

func (impl implementation) allowsGPU() bool {
	solver, err := cueig.NewSolver[float64](slices.Concat(impl.opts, []cueig.Option{cueig.OnGPU()})...)
	return err == nil && solver.Close() == nil
}

// Dsyev computes the eigenvalues w, ascending, of the symmetric matrix in the uplo triangle of a,
// which is row-major. With lapack.EVCompute it overwrites a with the eigenvectors, as columns.
func (impl implementation) Dsyev(jobz lapack.EVJob, uplo blas.Uplo, n int, a []float64, lda int, w, work []float64, lwork int) (ok bool) {
	leastWork := max(1, 3*n-1)
	valid := (jobz == lapack.EVNone || jobz == lapack.EVCompute) && (uplo == blas.Upper || uplo == blas.Lower) &&
		n > 0 && lda >= n && lwork >= leastWork && len(work) >= lwork && len(a) >= (n-1)*lda+n && len(w) >= n
	if !valid { // a workspace query, an empty matrix or a fault: gonum answers or panics as it always does
		return impl.Implementation.Dsyev(jobz, uplo, n, a, lda, w, work, lwork)
	}
	r, err := impl.solve(jobz == lapack.EVCompute, uplo, n, a, lda)
	if err != nil {
		log.Printf("gpulapack: %v", err)
		return false
	}
	copy(w, r.Values)
	if jobz == lapack.EVCompute {
		dense.Transpose(a, lda, r.Vectors, n, n, n)
	}
	work[0] = float64(leastWork)
	return true
}

// solve returns all eigenvalues of a row-major triangle, and all vectors if they are wanted.
func (impl implementation) solve(vectors bool, uplo blas.Uplo, n int, a []float64, lda int) (*cueig.Result[float64], error) {
	opts := slices.Concat(impl.opts, []cueig.Option{cueig.RowMajor(), cueig.Stride(lda), triangle(uplo)})
	if !vectors {
		opts = append(opts, cueig.ValuesOnly())
	}
	r, err := cueig.Eigen(a[:(n-1)*lda+n], n, opts...)
	if err == nil && (len(r.Values) != n || vectors && len(r.Vectors) != n*n) {
		return nil, fmt.Errorf("%w: gonum expects every eigenpair, so the options of Use cannot select some", cueig.ErrOption)
	}
	return r, err
}

func triangle(uplo blas.Uplo) cueig.Option {
	if uplo == blas.Lower {
		return cueig.Lower()
	}
	return cueig.Upper()
}
