//go:build cgo

// Every route runs the same tests, as subtests named Test/route/type. So -run /twostage picks one
// route, and -skip '/(builtin|lapack)' leaves the CPU out. With -short, orders stay at or below 161
// and each route makes a few hundred solves, for sanitizers. The environment can add to the suite:
//
//	CUEIG_REQUIRE_GPU=1  the GPU's routes fail, and do not skip, where there is no GPU
//	CUEIG_TEST_DATA=dir  dir/stcollection holds the STCollection's matrices
//	CUEIG_LARGE=1        run TestLarge..., which need an 80 GB card and 64 GB of host memory
//	CUEIG_EXHAUSTIVE=1   run every combination that is otherwise sampled, and check every column
//	CUEIG_HOSTILE=count  TestHostile draws so many matrices for the CPU's routes, and as many for the GPU's
//	CUEIG_HOSTILE_SEED=k it draws other matrices

package cueig_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
)

var (
	requireGPU = os.Getenv("CUEIG_REQUIRE_GPU") == "1"
	exhaustive = os.Getenv("CUEIG_EXHAUSTIVE") == "1"
)

func TestMain(m *testing.M) {
	// The tests already fill every core. OpenBLAS's own threads would then spin for one another, and
	// make small solves many times slower.
	const threads = "OPENBLAS_NUM_THREADS"
	flag.Parse()
	if os.Getenv(threads) == "" && flag.Lookup("test.bench").Value.String() == "" && !exhaustive {
		if err := os.Setenv(threads, "1"); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

// thisProgram returns a command that starts the test program again.
func thisProgram(ctx context.Context, t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	return exec.CommandContext(ctx, self, args...)
}

// A route is a way to solve a problem: one algorithm, or the library's own choice.
type route struct {
	name      string
	algorithm cueig.Algorithm
	gpu       bool
	trial     func() error // the outcome of a first, tiny solve
}

var (
	builtin  = newRoute("builtin", cueig.Builtin, false)
	lapack   = newRoute("lapack", cueig.LAPACK, false)
	cusolver = newRoute("cusolver", cueig.CuSOLVER, true)
	twostage = newRoute("twostage", cueig.TwoStage, true)
	auto     = newRoute("auto", cueig.Auto, false)
	ongpu    = newRoute("ongpu", cueig.Auto, true) // the library's choice among the GPU's algorithms

	allRoutes = []*route{builtin, lapack, cusolver, twostage, auto}
	gpuRoutes = []*route{cusolver, twostage}
	// One route for each place where data can live, for what does not depend on the algorithm.
	places = []*route{builtin, cusolver, auto}
)

func newRoute(name string, algorithm cueig.Algorithm, gpu bool) *route {
	r := &route{name: name, algorithm: algorithm, gpu: gpu}
	r.trial = sync.OnceValue(func() error {
		_, err := cueig.Eigen([]float64{2, 1, 1, 2}, 2, r.with()...)
		return err
	})
	return r
}

// with returns opts and whatever selects the route.
func (r *route) with(opts ...cueig.Option) []cueig.Option {
	if r.algorithm == cueig.Auto {
		return r.place(opts...)
	}
	return append([]cueig.Option{cueig.Using(r.algorithm)}, opts...)
}

// place returns opts and whatever selects the route's back end.
func (r *route) place(opts ...cueig.Option) []cueig.Option {
	switch {
	case r.gpu:
		return append([]cueig.Option{cueig.OnGPU()}, opts...)
	case r.algorithm == cueig.Auto:
		return opts
	}
	return append([]cueig.Option{cueig.OnCPU()}, opts...)
}

// checkInfo returns an error if a call on so many matrices left the route. Another algorithm may
// answer only on the same back end, and only by saying that it solved them all again.
func (r *route) checkInfo(info cueig.Info, members int) error {
	wrongPlace := r != auto && (info.Backend == cueig.GPU) != r.gpu
	wrongAlgorithm := r.algorithm != cueig.Auto && info.Algorithm != r.algorithm && countSolvedAgain(info) != members
	if wrongPlace || wrongAlgorithm {
		return fmt.Errorf("the solve left its route: %+v", info)
	}
	return nil
}

// countSolvedAgain returns the number of matrices whose first result failed the library's own check.
func countSolvedAgain(info cueig.Info) int {
	if strings.HasPrefix(info.Reason, "solved again") {
		return 1
	}
	var again, members int
	if _, err := fmt.Sscanf(info.Reason, "%d of %d members were solved again", &again, &members); err != nil {
		return 0
	}
	return again
}

// require ends the test unless this machine has the route.
func (r *route) require(t testing.TB) {
	t.Helper()
	err := r.trial()
	noGPU := r.gpu && errors.Is(err, cueig.ErrNoGPU)
	noLAPACK := r.algorithm == cueig.LAPACK && errors.Is(err, cueig.ErrOption)
	if noLAPACK || noGPU && !requireGPU {
		t.Skip(err)
	}
	must(t, err)
}

type routeTest func(t *testing.T, r *route)

// onRoutes runs test on each route, in parallel with the rest of the suite.
func onRoutes(t *testing.T, routes []*route, test routeTest) {
	t.Parallel()
	for _, r := range routes {
		t.Run(r.name, func(t *testing.T) {
			r.require(t)
			t.Parallel()
			test(t, r)
		})
	}
}

var typeNames = []string{"float32", "float64", "complex64", "complex128", "int32", "int64"}

// typeIndex lets sampled tests give each type a different sample.
func typeIndex[T cueig.Number]() int {
	return slices.Index(typeNames, fmt.Sprintf("%T", T(0)))
}

// inTypes joins the instances of a generic test, given in the order of typeNames.
func inTypes(instances ...routeTest) routeTest {
	return func(t *testing.T, r *route) {
		for i, test := range instances {
			t.Run(typeNames[i], func(t *testing.T) {
				t.Parallel()
				test(t, r)
			})
		}
	}
}

// sized returns short under -short, and otherwise normal.
func sized[X any](short, normal X) X {
	if testing.Short() {
		return short
	}
	return normal
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}
