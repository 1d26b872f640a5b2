//go:build cgo

// The tests here that watch the device's free memory do not run in parallel with any other.

package cueig_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cueig/cueig/cgo/cueig"
)

// freeOnDevice learns the free bytes from a refusal.
func freeOnDevice(t testing.TB) int64 {
	t.Helper()
	_, err := cueig.NewBuffer[float64](1<<40, cueig.OnGPU())
	return wantError(t, "a Buffer of 8 TiB", err, cueig.ErrOutOfMemory).Free
}

// heldOnHost returns the resident bytes but for libraries' code, or 0 where there is no /proc.
func heldOnHost() int64 {
	debug.FreeOSMemory()
	status, _ := os.ReadFile("/proc/self/status")
	kibibytes := func(field string) (count int64) {
		_, rest, _ := strings.Cut(string(status), "\n"+field+":")
		_, _ = fmt.Sscan(rest, &count) // a missing field counts as 0
		return count
	}
	return (kibibytes("VmRSS") - kibibytes("RssFile")) << 10
}

func TestForgottenClose(t *testing.T) {
	cusolver.require(t)
	const n = 512
	const bytes = 8 * n * n * 2 // no more than any of these holds
	zeros := make([]float64, 2*n*n)
	for name, build := range map[string]func() (any, error){
		"Buffer": func() (any, error) { return cueig.NewBuffer[float64](len(zeros), cueig.OnGPU()) },
		"Hamiltonian": func() (any, error) {
			h, err := cueig.NewHamiltonian([][]float64{zeros[:n*n], zeros[n*n:]}, n, cueig.OnGPU())
			must(t, err)
			return h, h.Sweep(t.Context(), new(cueig.Batch[float64]), []float64{1, 1}, cueig.ValuesOnly())
		},
		"Solver": func() (any, error) {
			s, err := cueig.NewSolver[float64](cusolver.with()...)
			must(t, err)
			return s, s.Eigen(t.Context(), new(cueig.Result[float64]), zeros[:n*n], n, cueig.ValuesOnly())
		},
	} {
		forgotten, err := build()
		must(t, err)
		free := freeOnDevice(t)
		runtime.KeepAlive(forgotten)
		for start := time.Now(); freeOnDevice(t) < free+bytes; time.Sleep(time.Millisecond) {
			if time.Since(start) > time.Minute {
				t.Fatalf("a forgotten %s keeps its memory", name)
			}
			runtime.GC()
		}
	}
}

func TestClosingABufferDuringACall(t *testing.T) {
	onRoutes(t, places, func(t *testing.T, r *route) {
		p := randomProblem[float64](20, 1)
		p.solve(t, r)
		a, values := upload(t, r, p.a), newBuffer[float64](t, r, p.n)
		closed := make(chan error)
		// Close refuses new calls at once, and must then wait for the one in progress.
		startClosing := sync.OnceFunc(func() {
			go func() { closed <- a.Close() }()
			for a.Download(make([]float64, a.Len())) == nil {
				runtime.Gosched()
			}
		})
		_, err := newSolver[float64](t, r).EigenBuffer(t.Context(), values, nil, a, p.n,
			cueig.Progress(func(int, int) { startClosing() }))
		must(t, err)
		must(t, <-closed)
		must(t, p.checkValues(download(t, values), 0))
	})
}

// TestCrowdedCard has another process, a copy of this one, take nearly all of the card's memory.
func TestCrowdedCard(t *testing.T) {
	const n, left = 4096, 64 << 20 // too little even for the unused solver's cuSOLVER handle
	switch os.Getenv("CUEIG_CROWD") {
	case "1":
		cusolver.require(t)
	case "neighbour":
		occupyCard(t, left)
		return
	default:
		t.Skip("CUEIG_CROWD is not 1")
	}
	p, small, dst := randomProblem[float64](n, 1), randomProblem[float64](40, 1), new(cueig.Result[float64])
	used, unused := newSolver[float64](t, cusolver), newSolver[float64](t, cusolver)
	small.solveInto(t, cusolver, used, dst, whole(small.n))

	release := startNeighbour(t)
	for _, solver := range []*cueig.Solver[float64]{used, unused} {
		for _, r := range gpuRoutes {
			err := solver.Eigen(t.Context(), dst, p.a, n, r.with()...)
			t.Logf("%s: %v", r.name, err)
			if e := wantError(t, r.name, err, cueig.ErrOutOfMemory); e.Free <= 0 || e.Free >= e.Needed || solver == used && e.Needed < 8*n*n {
				t.Errorf("%s: %d bytes are said to be needed, and %d free", r.name, e.Needed, e.Free)
			}
			wantEmpty(t, r.name, dst)
		}
	}
	release()
	p.solveInto(t, cusolver, used, dst, whole(n))
	p.solveInto(t, twostage, unused, dst, whole(n))
}

const occupied = "the card is occupied\n"

// occupyCard holds all but left bytes until the standard input ends.
func occupyCard(t *testing.T, left int64) {
	newBuffer[int32](t, cusolver, int(freeOnDevice(t)-left)/4)
	fmt.Print(occupied)
	_, err := io.Copy(io.Discard, os.Stdin)
	must(t, err)
}

func startNeighbour(t *testing.T) (release func()) {
	neighbour := thisProgram(t.Context(), t, "-test.run=^"+t.Name()+"$")
	neighbour.Env = append(os.Environ(), "CUEIG_CROWD=neighbour")
	input, err := neighbour.StdinPipe()
	must(t, err)
	pipe, err := neighbour.StdoutPipe()
	must(t, err)
	must(t, neighbour.Start())
	output := bufio.NewReader(pipe)
	if line, _ := output.ReadString('\n'); line != occupied {
		rest, _ := io.ReadAll(output)
		t.Fatalf("the neighbour failed:\n%s%s", line, rest)
	}
	return func() {
		must(t, input.Close())
		must(t, neighbour.Wait())
	}
}
