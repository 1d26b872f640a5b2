// Package bare calls NVIDIA's libraries with none of cueig's numerics in between: cuSOLVER and the
// device's own copy as the peers in benchmarks, and cuBLAS for checking large results.
//
// It uses the first GPU. Calls from several goroutines queue, and none keeps device memory. Errors
// match cueig.ErrNoGPU and cueig.ErrOutOfMemory.
package bare

import (
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/cueig/cueig/cgo/cueig" // also links the C library, from source or archive
)

var (
	shared = sync.OnceValues(open)
	turn   sync.Mutex
)

// with lends work the device, and then frees its workspace.
func with(work func(*device) error) error {
	d, err := shared()
	if err != nil {
		return err
	}
	turn.Lock()
	defer turn.Unlock()
	defer d.trim()
	return work(d)
}

// Card returns the GPU's name, or why there is none.
func Card() (string, error) {
	d, err := shared()
	if err != nil {
		return "", err
	}
	return d.name(), nil
}

// A Peer is the cuSOLVER that was loaded.
type Peer struct {
	Version string
	Stages  []int // what a [Job] can ask for, to reach each of its algorithms
}

// CuSOLVER describes it. Without a GPU the description is empty, and [Card] says why.
func CuSOLVER() Peer {
	d, err := shared()
	if err != nil {
		return Peer{}
	}
	v := d.cusolverVersion()
	peer := Peer{fmt.Sprintf("%d.%d.%d", v/1000, v%1000/100, v%100), []int{0}}
	if d.offersStages() {
		peer.Stages = []int{1, 2}
	}
	return peer
}

// More says whether to time another run, given the seconds that each has taken so far.
type More func(seconds []float64) bool

// Time times run at least once. Before each run it calls reset, if there is one, outside the clock.
// Benchmarks time cueig by this too, so that both sides have the same clock.
func (more More) Time(reset, run func() error) (seconds []float64, err error) {
	for len(seconds) == 0 || more(seconds) {
		if reset != nil {
			if err := reset(); err != nil {
				return nil, err
			}
		}
		start := time.Now()
		if err := run(); err != nil {
			return nil, err
		}
		seconds = append(seconds, time.Since(start).Seconds())
	}
	return seconds, nil
}

// Job says what [Eigen] computes.
type Job struct {
	Lowest     int // this many pairs by cusolverDnXsyevdx; if 0, all by cusolverDnXsyevd
	Stages     int // of the reduction to tridiagonal form; 0 leaves it to cuSOLVER
	ValuesOnly bool
	Discard    bool // the vectors are computed, but not downloaded
}

// Solution is what [Eigen] returns.
type Solution[T cueig.Scalar] struct {
	Seconds        []float64 // of each run
	WorkspaceBytes int64     // on the device, besides the matrix that cuSOLVER overwrites
	Values         []float64
	Vectors        []T
}

// Eigen times cuSOLVER on the lower triangle of the column-major matrix a. The matrix and the
// workspace are on the device before the clock starts. No run is set aside as a warm-up.
func Eigen[T cueig.Scalar](a []T, n int, job Job, more More) (*Solution[T], error) {
	if n < 1 || len(a) != n*n || job.Lowest < 0 || job.Lowest > n {
		return nil, fmt.Errorf("%w: %d elements, order %d, lowest %d", cueig.ErrShape, len(a), n, job.Lowest)
	}
	var s *Solution[T]
	err := with(func(d *device) (err error) {
		s, err = eigen(d, a, nil, n, job, more)
		return err
	})
	return s, err
}

// Generalised is [Eigen] for all pairs of A v = w B v, by cusolverDnDsygvd.
func Generalised(a, b []float64, n int, more More) (s *Solution[float64], err error) {
	if n < 1 || len(a) != n*n || len(b) != n*n {
		return nil, fmt.Errorf("%w: %d and %d elements, order %d", cueig.ErrShape, len(a), len(b), n)
	}
	err = with(func(d *device) (err error) {
		s, err = eigen(d, a, b, n, Job{}, more)
		return err
	})
	return s, err
}

// Copy times cudaMemcpyAsync from one array on the device to another, after a warm-up.
func Copy(bytes int64, more More) (seconds []float64, err error) {
	if bytes < 1 {
		return nil, fmt.Errorf("%w: a copy of %d bytes", cueig.ErrShape, bytes)
	}
	err = with(func(d *device) error {
		run := func() error { return d.copy(bytes) }
		if err := run(); err != nil {
			return err
		}
		seconds, err = more.Time(nil, run)
		return err
	})
	return seconds, err
}

// Product sets the m×n matrix c to a b, or to a' b if adjoint is set, by cuBLAS. The inner
// dimension is k, and the matrices are column-major and packed.
func Product[W float64 | complex128](adjoint bool, m, n, k int, a, b, c []W) error {
	if min(m, n, k) < 1 || max(m, n, k) > math.MaxInt32 || len(a) < m*k || len(b) < k*n || len(c) < m*n {
		return fmt.Errorf("%w: %d, %d and %d elements for a product of %d×%d by %d×%d",
			cueig.ErrShape, len(a), len(b), len(c), m, k, k, n)
	}
	return with(func(d *device) error { return product(d, adjoint, m, n, k, a, b, c) })
}
