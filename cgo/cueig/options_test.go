//go:build cgo

package cueig_test

import (
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/check/testmat"
)

type options = []cueig.Option

func TestBadOptionsAreRefused(t *testing.T) {
	t.Parallel()
	const n = 3
	a := testmat.Random[float64](n, 1)
	for name, opts := range map[string]options{
		"two triangles":            {cueig.Lower(), cueig.Upper()},
		"two ends":                 {cueig.Lowest(1), cueig.Highest(1)},
		"indices and an interval":  {cueig.Indices(0, 1), cueig.Interval(0, 1)},
		"two back ends":            {cueig.OnCPU(), cueig.OnGPU()},
		"two algorithms":           {cueig.Using(cueig.Builtin), cueig.Using(cueig.TwoStage)},
		"GPU algorithm on the CPU": {cueig.OnCPU(), cueig.Using(cueig.CuSOLVER)},
		"CPU algorithm on the GPU": {cueig.Using(cueig.Builtin), cueig.OnGPU()},
		"unknown algorithm":        {cueig.Using(cueig.Algorithm(99))},
		"negative device":          {cueig.OnGPU(-1)},
		"negative count":           {cueig.Lowest(-1)},
		"too many lowest":          {cueig.Lowest(n + 1)},
		"too many highest":         {cueig.Highest(n + 1)},
		"negative index":           {cueig.Indices(-1, 1)},
		"reversed indices":         {cueig.Indices(2, 1)},
		"index past the end":       {cueig.Indices(0, n+1)},
		"reversed interval":        {cueig.Interval(1, 0)},
		"NaN in an interval":       {cueig.Interval(math.NaN(), 1)},
		"zero Option":              {{}},
		"nil progress function":    {cueig.Progress(nil)},
		"negative memory limit":    {cueig.MemoryLimit(-1)},
	} {
		_, err := cueig.Eigen(a, n, opts...)
		if e := wantError(t, name, err, cueig.ErrOption); e.Member != -1 || e.Row != -1 || e.Col != -1 {
			t.Errorf("%s: the error has a place, %+v", name, e)
		}
	}
}

func TestOptionsThatDoNotApplyAreRefused(t *testing.T) {
	t.Parallel()
	x := []float64{1}
	for name, opt := range map[string]cueig.Option{
		"ValuesOnly": cueig.ValuesOnly(),
		"Lowest":     cueig.Lowest(1),
		"Interval":   cueig.Interval(0, 1),
		"RowMajor":   cueig.RowMajor(),
		"Stride":     cueig.Stride(1),
		"Lower":      cueig.Lower(),
		"Using":      cueig.Using(cueig.Builtin),
		"Progress":   cueig.Progress(func(int, int) {}),
	} {
		wantError(t, "VectorAdd with "+name, cueig.VectorAdd(x, x, x, opt), cueig.ErrOption)
		_, err := cueig.NewBuffer[float64](1, opt)
		wantError(t, "NewBuffer with "+name, err, cueig.ErrOption)
	}
}

func TestBadShapesAreRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		length, n int
		opts      options
	}{
		"too short":                {8, 3, nil},
		"too long":                 {10, 3, nil},
		"no entries":               {0, 1, nil},
		"negative order":           {9, -3, nil},
		"order whose square wraps": {0, math.MaxInt/2 + 1, nil},
		"stride under the order":   {9, 3, options{cueig.Stride(2)}},
		"too short for the stride": {10, 3, options{cueig.Stride(4)}},
		"stride that wraps":        {9, 3, options{cueig.Stride(math.MaxInt)}},
	} {
		_, err := cueig.Eigen(make([]float32, c.length), c.n, c.opts...)
		wantError(t, name, err, cueig.ErrShape)
	}
}

func TestErrorsAreOfOneKindAndNameThePlace(t *testing.T) {
	t.Parallel()
	a := make([]float64, 20*20)
	a[17+12*20] = math.NaN()
	_, err := cueig.Eigen(a, 20)
	for _, kind := range []error{
		cueig.ErrShape, cueig.ErrOption, cueig.ErrNotHermitian, cueig.ErrNoGPU, cueig.ErrOutOfMemory,
		cueig.ErrNoConvergence, cueig.ErrDeviceLost, cueig.ErrClosed,
	} {
		if errors.Is(err, kind) {
			t.Errorf("%q is also %q", err, kind)
		}
	}
	if e := wantError(t, "NaN", err, cueig.ErrNotFinite); !strings.Contains(e.Error(), "row 17, column 12") {
		t.Errorf("%q does not name row 17, column 12", err)
	}
}

func TestMemoryLimit(t *testing.T) {
	onRoutes(t, allRoutes, func(t *testing.T, r *route) {
		p := randomProblem[float64](70, 1)
		const limit = 1000
		_, err := cueig.Eigen(p.a, p.n, r.with(cueig.MemoryLimit(limit))...)
		e := wantError(t, "a tiny limit", err, cueig.ErrOutOfMemory)
		if e.Needed <= limit || e.Free != limit {
			t.Fatalf("under a limit of %d bytes, Needed is %d and Free is %d", limit, e.Needed, e.Free)
		}
		p.solve(t, r, cueig.MemoryLimit(e.Needed))
	})
}

func TestSinglePrecisionNeedsNoMoreThanCuSOLVER(t *testing.T) {
	skipIfShort(t)
	onRoutes(t, []*route{auto}, func(t *testing.T, r *route) {
		cusolver.require(t)
		p := randomProblem[float32](1000, 1)
		_, err := cueig.Eigen(p.a, p.n, cueig.Using(cueig.CuSOLVER), cueig.MemoryLimit(1))
		needed := wantError(t, "a tiny limit", err, cueig.ErrOutOfMemory).Needed
		if info := p.solve(t, r, cueig.MemoryLimit(needed)).Info; info.Backend != cueig.GPU {
			t.Errorf("%v: %+v", p, info)
		}
	})
}

func TestResultPastTheHostsMemoryIsRefused(t *testing.T) {
	t.Parallel()
	const n, points = 1000, 10_000_000
	h, err := cueig.NewHamiltonian([][]float64{make([]float64, n*n)}, n, cueig.OnCPU())
	must(t, err)
	err = h.Sweep(t.Context(), new(cueig.Batch[float64]), make([]float64, points))
	if e := wantError(t, "a sweep of 80 TB", err, cueig.ErrOutOfMemory); e.Needed != 8*points*n*(n+1) {
		t.Errorf("Needed is %d", e.Needed)
	}
	must(t, h.Close())
}

func TestTinyProblemsStayOnTheCPU(t *testing.T) {
	onRoutes(t, []*route{auto}, func(t *testing.T, r *route) {
		for _, n := range []int{2, 32} {
			info := randomProblem[float64](n, 1).solve(t, r).Info
			if info.Backend != cueig.CPU || info.Device != -1 || info.Algorithm == cueig.Auto || info.Reason == "" {
				t.Errorf("n = %d: %+v", n, info)
			}
		}
	})
}

func TestLargerProblemsGoToTheGPU(t *testing.T) {
	skipIfShort(t)
	onRoutes(t, []*route{auto}, func(t *testing.T, r *route) {
		cusolver.require(t)
		p := randomProblem[float64](2000, 1)
		if info := p.solve(t, r).Info; info.Backend != cueig.GPU || info.Device != 0 || info.Reason == "" {
			t.Errorf("%v: %+v", p, info)
		}
		if info := randomProblem[float64](2, 1).solve(t, r, cueig.OnGPU(0)).Info; info.Backend != cueig.GPU {
			t.Errorf("OnGPU fell back: %+v", info)
		}
	})
}

func TestMissingDevice(t *testing.T) {
	t.Parallel()
	_, err := cueig.Eigen([]float64{1}, 1, cueig.OnGPU(4096))
	wantError(t, "device 4096", err, cueig.ErrNoGPU)
}

// TestBareMachine starts itself again in a process that can see neither a GPU nor LAPACK.
func TestBareMachine(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	const marker = "CUEIG_TEST_BARE_MACHINE"
	if os.Getenv(marker) == "" {
		child := thisProgram(t.Context(), t, "-test.run=^TestBareMachine$")
		child.Env = append(os.Environ(), marker+"=1", "CUDA_VISIBLE_DEVICES=-1", "CUEIG_LAPACK=none")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}

	p := randomProblem[float64](700, 1)
	if info := p.solve(t, auto).Info; info.Backend != cueig.CPU || info.Algorithm != cueig.Builtin || info.Reason == "" {
		t.Errorf("the default route is %+v", info)
	}
	for name, opt := range map[string]cueig.Option{
		"OnGPU": cueig.OnGPU(), "CuSOLVER": cueig.Using(cueig.CuSOLVER), "TwoStage": cueig.Using(cueig.TwoStage),
	} {
		_, err := cueig.Eigen(p.a, p.n, opt)
		if e := wantError(t, name, err, cueig.ErrNoGPU); e.Error() == cueig.ErrNoGPU.Error() {
			t.Errorf("%s: %q gives no cause", name, err)
		}
	}
	_, err := cueig.Eigen(p.a, p.n, cueig.Using(cueig.LAPACK))
	wantError(t, "LAPACK", err, cueig.ErrOption)
	_, err = cueig.NewBuffer[float64](1, cueig.OnGPU())
	wantError(t, "NewBuffer", err, cueig.ErrNoGPU)
	wantError(t, "VectorAdd", cueig.VectorAdd(p.a, p.a, p.a, cueig.OnGPU()), cueig.ErrNoGPU)
	if text := cueig.Diagnose(); !strings.Contains(text, "CUDA") || !strings.Contains(text, "LAPACK") {
		t.Errorf("the diagnosis should speak of CUDA and of LAPACK:\n%s", text)
	}
}
