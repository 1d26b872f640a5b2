//go:build cgo && !race && !asan

package cueig_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/cueig/cueig/cgo/cueig"
)

// A confinement is a test that runs with little address space. It is handed the function that
// takes the rest away.
type confinement func(t *testing.T, leave func(mebibytes int))

var confinements = map[string]confinement{
	"results":            resultsAreRefused,
	"many_callers":       callersShareWhatIsLeft,
	"no_room_for_lapack": func(t *testing.T, leave func(int)) { solveBesideLAPACK(t, leave, 200, cueig.Builtin) },
	"room_for_lapack":    func(t *testing.T, leave func(int)) { solveBesideLAPACK(t, leave, 900, cueig.LAPACK) },
}

// TestAddressSpaceLimit starts itself again for each case, since a failure is a crash or a hang.
func TestAddressSpaceLimit(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const marker = "CUEIG_TEST_CONFINED"
	for name, test := range confinements {
		t.Run(name, func(t *testing.T) {
			if os.Getenv(marker) != "" {
				test(t, func(mebibytes int) { leaveAddressSpace(t, mebibytes) })
				return
			}
			if name == "room_for_lapack" {
				lapack.require(t)
			}
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
			defer cancel()
			child := thisProgram(ctx, t, "-test.run="+strings.Replace(t.Name(), "/", "/^", 1)+"$")
			// Each thread of Go's would otherwise take a C heap, at a moment of its own.
			child.Env = append(os.Environ(), marker+"=1", "OPENBLAS_NUM_THREADS=2", "GOMAXPROCS=4", "MALLOC_ARENA_MAX=1")
			if output, err := child.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
		})
	}
}

func leaveAddressSpace(t *testing.T, mebibytes int) {
	status, err := os.ReadFile("/proc/self/statm")
	must(t, err)
	var pages int
	_, err = fmt.Sscan(string(status), &pages)
	must(t, err)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_AS, &limit))
	limit.Cur = uint64(pages*os.Getpagesize() + mebibytes<<20)
	must(t, syscall.Setrlimit(syscall.RLIMIT_AS, &limit))
}

// A zero matrix needs no workspace, so only its result is large.
func resultsAreRefused(t *testing.T, leave func(int)) {
	const n, small, members = 5000, 50, 10_000 // 200 MB either way
	zeros, ones := make([]float64, n*n), slices.Repeat([]float64{1}, members)
	h := newHamiltonian(t, builtin, [][]float64{zeros[:small*small]}, small)
	solver := newSolver[float64](t, builtin)
	var kept cueig.Result[float64]
	must(t, solver.Eigen(t.Context(), &kept, zeros, n, builtin.with()...))

	leave(150)
	for name, err := range map[string]error{
		"Eigen":       second(cueig.Eigen(zeros, n, builtin.with()...)),
		"an Interval": second(cueig.Eigen(zeros, n, builtin.with(cueig.Interval(-1, 1))...)),
		"MemoryLimit": second(cueig.Eigen(zeros, n, builtin.with(cueig.MemoryLimit(1<<40))...)),
		"EigenBatch":  second(cueig.EigenBatch(zeros, small, builtin.with()...)),
		"Sweep":       h.Sweep(t.Context(), new(cueig.Batch[float64]), ones),
	} {
		if e := wantError(t, name, err, cueig.ErrOutOfMemory); e.Needed < 8*n*n || !strings.Contains(e.Error(), "address space") {
			t.Errorf("%s: %v", name, err)
		}
	}
	must(t, solver.Eigen(t.Context(), &kept, zeros, n, builtin.with()...))

	for i := 1; i < n; i++ { // one block, whose workspace is the larger part
		zeros[i*n+i-1], zeros[(i-1)*n+i] = 1, 1
	}
	wantError(t, "a workspace", solver.Eigen(t.Context(), &kept, zeros, n, builtin.with()...), cueig.ErrOutOfMemory)
	randomProblem[float64](30, 1).solve(t, builtin)
}

// Each result would fit alone.
func callersShareWhatIsLeft(t *testing.T, leave func(int)) {
	const n = 4000
	zeros := make([]float64, n*n)
	results, failures := make([]*cueig.Result[float64], 8), make([]error, 8)
	leave(500)
	var group sync.WaitGroup
	for i := range results {
		group.Add(1)
		go func() {
			defer group.Done()
			results[i], failures[i] = cueig.Eigen(zeros, n, builtin.with()...)
		}()
	}
	group.Wait()
	refused := slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	if len(refused) == 0 || len(refused) == len(results) ||
		slices.ContainsFunc(refused, func(err error) bool { return !errors.Is(err, cueig.ErrOutOfMemory) }) {
		t.Errorf("the failures are %v", refused)
	}
}

// Once LAPACK is loaded, it must need nothing more.
func solveBesideLAPACK(t *testing.T, leave func(int), mebibytes int, want cueig.Algorithm) {
	p, zeros := randomProblem[float64](512, 1), make([]float64, 512*512)
	leave(mebibytes)
	must(t, second(cueig.Eigen(zeros, p.n, cueig.OnCPU())))
	leave(120)
	got, err := cueig.Eigen(p.a, p.n, cueig.OnCPU())
	must(t, err)
	asked := second(cueig.EigenBatch(slices.Repeat(p.a[:200*200], 4), 200, lapack.with(cueig.Lower())...))
	leave(4096)

	p.check(t, got, whole(p.n))
	if got.Info.Algorithm != want {
		t.Errorf("it ran by %+v", got.Info)
	}
	if want == cueig.LAPACK {
		must(t, asked)
	} else if !errors.Is(asked, cueig.ErrOutOfMemory) || !strings.Contains(got.Info.Reason, "address space") {
		t.Errorf("asking for LAPACK gives %v, and the default %+v", asked, got.Info)
	}
}
