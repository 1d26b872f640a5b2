//go:build cgo

package cueig_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cueig/cueig/cgo/cueig"
)

// A chore is one kind of call in a service's mix. It returns an error unless it gets what a lone
// call got: the same bits, or the same refusal. If ctx ends first, it may return ctx's error.
type chore struct {
	name   string
	weight int // how often it comes, beside the others
	run    func(ctx context.Context, worker int) error
}

// Most calls are small, or the large ones would take all the time.
const often, sometimes, seldom = 100, 10, 1

var errDiffers = errors.New("the result differs from a lone call's")

func verdict(err error, same bool) error {
	if err == nil && !same {
		return errDiffers
	}
	return err
}

// solverChores spreads the workers over the package's pool and a few Solvers.
func solverChores[T cueig.Scalar](t *testing.T, r *route) (chores []chore) {
	solvers := []*cueig.Solver[T]{newSolver[T](t, r), newSolver[T](t, r), newSolver[T](t, r), nil}
	solve := func(ctx context.Context, worker int, a []T, n int, opts options) (*cueig.Result[T], error) {
		solver, dst := solvers[worker%len(solvers)], new(cueig.Result[T])
		if solver == nil {
			return cueig.Eigen(a, n, opts...)
		}
		return dst, solver.Eigen(ctx, dst, a, n, opts...)
	}
	single := func(weight int, by *route, n int, want part) {
		p := randomProblem[T](n, 1)
		p.solve(t, by)
		alone := p.solvePart(t, by, want)
		chores = append(chores, chore{fmt.Sprintf("%T, %v, %s", T(0), p, want.name), weight, func(ctx context.Context, worker int) error {
			got, err := solve(ctx, worker, p.a, n, by.with(want.options...))
			return verdict(err, err == nil && sameResult(got, alone))
		}})
	}
	single(often, r, 2, whole(2))
	single(sometimes, r, 20, lowest(3).withoutVectors())
	single(seldom, r, 40, whole(40))
	if r.gpu {
		single(seldom, twostage, sized(40, 200), lowest(5))
	}

	for kind, entry := range map[error]complex128{cueig.ErrNotFinite: complex(math.NaN(), 0), cueig.ErrNotHermitian: 1} {
		chores = append(chores, chore{kind.Error(), often / 2, func(ctx context.Context, worker int) error {
			const n = 33
			a, row := make([]T, n*n), 1+worker%(n-1)
			a[row] = convert[T](entry)[0]
			_, err := solve(ctx, worker, a, n, r.with())
			var e *cueig.Error
			if errors.As(err, &e) {
				return verdict(nil, errors.Is(err, kind) && e.Row == row && e.Col == 0)
			}
			return verdict(err, false)
		}})
	}

	const n = 9
	ms := randomMembers[T](n, sized(2, 50))
	a, _ := ms.stored(storage{})
	alone := ms.solve(t, auto, storage{}, whole(n), r.place()...)
	return append(chores, chore{fmt.Sprintf("a batch of %T", T(0)), often, func(ctx context.Context, worker int) error {
		var got cueig.Batch[T]
		err := solvers[worker%(len(solvers)-1)].EigenBatch(ctx, &got, a, n)
		return verdict(err, sameBatch(&got, alone))
	}})
}

// lifetimeChores make and close what they use.
func lifetimeChores(t *testing.T, r *route) []chore {
	p := randomProblem[float64](8, 1)
	alone := p.solve(t, r)
	x := elements[int32](0, sized(100, 1<<20))
	return []chore{
		{"a new Solver", seldom, func(ctx context.Context, _ int) error {
			solver, err := cueig.NewSolver[float64](r.with()...)
			if err != nil {
				return err
			}
			defer solver.Close()
			var got cueig.Result[float64]
			err = solver.Eigen(ctx, &got, p.a, p.n)
			return verdict(err, sameResult(&got, alone))
		}},
		{"a new Buffer", sometimes, func(context.Context, int) error {
			b, err := cueig.NewBuffer[int32](len(x), r.place()...)
			if err != nil {
				return err
			}
			sum := make([]int32, len(x))
			err = errors.Join(b.Upload(x), b.Add(b, b), b.Download(sum), b.Close())
			return verdict(err, slices.EqualFunc(sum, x, func(s, x int32) bool { return s == 2*x }))
		}},
	}
}

func hamiltonianChores(t *testing.T, r *route) []chore {
	const n = 4
	ms := randomMembers[complex128](n, 3)
	h, err := cueig.NewHamiltonian([][]complex128{ms[0].a, ms[1].a}, n, r.place()...)
	must(t, err)
	closeLater(t, h)
	c := elements[float64](0, 2*sized(3, 40))

	var sweep cueig.Batch[complex128]
	must(t, h.Sweep(t.Context(), &sweep, c))
	gradient := make([]complex128, len(c))
	overlap, err := h.Gradient(t.Context(), gradient, ms[2].a, c, 0.1)
	must(t, err)
	return []chore{
		{"Sweep", 3 * sometimes, func(ctx context.Context, _ int) error {
			var got cueig.Batch[complex128]
			err := h.Sweep(ctx, &got, c)
			return verdict(err, sameBatch(&got, &sweep))
		}},
		{"Gradient", 3 * sometimes, func(ctx context.Context, _ int) error {
			got := make([]complex128, len(c))
			f, err := h.Gradient(ctx, got, ms[2].a, c, 0.1)
			return verdict(err, f == overlap && sameBits(got, gradient))
		}},
	}
}

// A service runs chores on many goroutines.
type service struct {
	workers           int
	chores            []chore
	cancelled, failed atomic.Int64
}

func newService(t *testing.T, r *route, workers int) *service {
	return &service{workers: workers, chores: slices.Concat(
		solverChores[float32](t, r), solverChores[complex128](t, r), lifetimeChores(t, r), hamiltonianChores(t, r))}
}

// do runs a chore. One time in ten, it cancels it at a random moment.
func (s *service) do(t *testing.T, c *chore, worker int) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if rand.N(10) == 0 {
		defer time.AfterFunc(rand.N(time.Microsecond<<rand.N(14)), cancel).Stop()
	}
	if err := c.run(ctx, worker); err != nil && errors.Is(err, ctx.Err()) {
		s.cancelled.Add(1)
	} else if err != nil {
		s.failed.Add(1)
		t.Errorf("goroutine %d, %s: %v", worker, c.name, err)
	}
}

// tryEverything has each worker run each chore.
func (s *service) tryEverything(t *testing.T) {
	concurrently(s.workers, func(worker int) {
		for i := range s.chores {
			s.do(t, &s.chores[(i+worker)%len(s.chores)], worker)
		}
	})
}

// serve makes calls at random, by weight.
func (s *service) serve(t *testing.T, calls int) {
	var deck []*chore
	for i, c := range s.chores {
		deck = append(deck, slices.Repeat([]*chore{&s.chores[i]}, c.weight)...)
	}
	var started atomic.Int64
	concurrently(s.workers, func(worker int) {
		for started.Add(1) <= int64(calls) && s.failed.Load() == 0 {
			s.do(t, deck[rand.N(len(deck))], worker)
		}
	})
}

func TestMixedCalls(t *testing.T) {
	onRoutes(t, []*route{builtin, cusolver}, func(t *testing.T, r *route) {
		s := newService(t, r, 4)
		s.tryEverything(t)
		s.serve(t, sized(20, 500))
	})
}

// fillPool has every solver of the package's pool solve a at once. Otherwise the last of them would
// make its library handles only at some later peak of load, which would look like a leak.
func fillPool[T cueig.Scalar](t *testing.T, r *route, n int) {
	solvers, a := max(4, runtime.GOMAXPROCS(0)), randomProblem[T](n, 1).a
	var lent sync.WaitGroup
	lent.Add(solvers)
	concurrently(solvers, func(int) {
		meet := sync.OnceFunc(func() { lent.Done(); lent.Wait() })
		defer meet()
		if _, err := cueig.Eigen(a, n, r.with(cueig.Progress(func(int, int) { meet() }))...); err != nil {
			t.Error(err)
		}
	})
}

// TestSoak makes CUEIG_SOAK calls on the GPU. It watches the card's free memory, so nothing else may
// use the card meanwhile.
func TestSoak(t *testing.T) {
	calls, err := strconv.Atoi(os.Getenv("CUEIG_SOAK"))
	if err != nil {
		t.Skip("CUEIG_SOAK is not a number of calls")
	}
	cusolver.require(t)
	// CUDA's allocator and the host's both keep some of what is freed.
	const rounds, warmUp, hostSlack, deviceSlack = 10, 2, 32 << 20, 16 << 20

	s := newService(t, cusolver, 64)
	s.tryEverything(t)
	for _, r := range gpuRoutes {
		fillPool[float32](t, r, sized(40, 200))
		fillPool[complex128](t, r, sized(40, 200))
	}
	mostHeld, leastFree := int64(0), int64(math.MaxInt64)
	for round := 1; round <= rounds && s.failed.Load() == 0; round++ {
		start := time.Now()
		s.serve(t, calls/rounds)
		held, free := heldOnHost(), freeOnDevice(t)
		t.Logf("%7d calls, %5d cancelled, %4.1f s: %.1f MiB held on the host, %.1f MiB free on the device",
			round*(calls/rounds), s.cancelled.Load(), time.Since(start).Seconds(), float64(held)/(1<<20), float64(free)/(1<<20))
		if round <= warmUp {
			mostHeld, leastFree = max(mostHeld, held), min(leastFree, free)
		} else if held > mostHeld+hostSlack || free < leastFree-deviceSlack {
			t.Error("memory has grown since the warm-up")
		}
	}
}
