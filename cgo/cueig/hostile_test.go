//go:build cgo

// Hostile matrices, drawn at random, through every call on every route. The long runs are
//
//	CUEIG_HOSTILE=100000 go test -timeout 1h -v -run 'TestHostile/(builtin|lapack|auto)' ./cgo/cueig
//	CUEIG_HOSTILE=100000 go test -timeout 1h -v -run 'TestHostile/(cusolver|twostage|fused|ongpu)' ./cgo/cueig
//
// The matrix of a failure is family.Make(testmat.SpecOf[T](n, seed)), for its family in testmat.Hostile.

package cueig_test

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"testing"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/parallel"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/check/testmat"
)

var (
	everyRoute = []*route{builtin, lapack, auto, cusolver, twostage, fused, ongpu}

	// The percentage of a run that each route takes, of the CPU's and of the GPU's. The two-stage solver
	// has the most launches, and so costs most.
	hostileShares = map[*route]int{builtin: 35, lapack: 40, auto: 25, cusolver: 28, twostage: 12, fused: 40, ongpu: 20}
)

// hostileBands say how many of 100,000 matrices have each range of orders, and how many at most share a
// call. The last band takes the rest. Measuring costs n³, so the few large ones take most of the time.
var hostileBands = []struct{ from, to, cpu, gpu, together int }{
	{701, 2000, 0, 40, 1},
	{500, 700, 220, 800, 2},
	{129, 300, 300, 2000, 7},
	{65, 128, 1500, 6000, 8},
	{33, 64, 6000, 16000, 12},
	{9, 32, 50000, 42000, 24},
	{1, 8, 0, 0, 40},
}

func TestHostile(t *testing.T) {
	run := &hostileRun{
		matrices: numberFromEnv(t, "CUEIG_HOSTILE", sized(200, 3000)),
		seed:     numberFromEnv(t, "CUEIG_HOSTILE_SEED", 0),
		cores:    make(chan struct{}, runtime.GOMAXPROCS(0)),
	}
	t.Cleanup(func() { t.Log("\n", run.table.String()) })
	onRoutes(t, everyRoute, inTypes(hostile[float32](run), hostile[float64](run), hostile[complex64](run), hostile[complex128](run)))
}

func numberFromEnv(t *testing.T, name string, otherwise int) int {
	text := os.Getenv(name)
	if text == "" {
		return otherwise
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 0 {
		t.Fatalf("%s is %q, not a whole number", name, text)
	}
	return number
}

type hostileRun struct {
	matrices, seed int
	cores          chan struct{} // a token for each round under way, so that subtests share the cores
	table          tallyTable
}

// A round is matrices of one family and order that go through one call, together or each alone.
type round struct {
	family   testmat.Kind
	n, count int
	by       way
	alone    bool
	seed     uint64 // of the first matrix; the others follow
}

// rounds returns the work of one route in one type, the largest first so that the cores end together.
func (run *hostileRun) rounds(r *route, typeName string) []round {
	rng := rand.New(rand.NewPCG(uint64(run.seed), uint64(crc32.ChecksumIEEE([]byte(r.name+typeName)))))
	total := (run.matrices*hostileShares[r] + 399) / 400 // a percentage, over four types
	reach := math.MaxInt
	if r == fused {
		reach = fusedReach()
	}
	var rounds []round
	left := total
	for _, band := range hostileBands {
		quota := total * band.cpu / 100_000
		if r.gpu {
			quota = total * band.gpu / 100_000
		}
		switch {
		case band.from == 1:
			quota = left
		case band.to > reach:
			continue
		case band.to <= 64: // even the shortest run passes the width of a panel
			quota = min(max(quota, 1), left)
		}
		for left -= quota; quota > 0; quota -= rounds[len(rounds)-1].count {
			next := round{
				family: testmat.Hostile[rng.IntN(len(testmat.Hostile))],
				n:      band.from + rng.IntN(band.to-band.from+1),
				count:  1 + rng.IntN(min(band.together, quota, 1+total/8)),
				by:     []way{byEigen, byEigen, byEigen, byBuffer, byBatch, byBatch, bySweep}[rng.IntN(7)],
				seed:   rng.Uint64N(1e12),
			}
			if r == fused && next.by == byEigen {
				next.by = byBatch
			}
			next.alone = next.by == byEigen || next.by == byBuffer && rng.IntN(4) == 0
			rounds = append(rounds, next)
		}
	}
	return rounds
}

// fusedReach returns the largest order that the fused kernels take in every type on this card.
func fusedReach() int {
	const most, withLittleSharedMemory = 128, 64
	_, err := cueig.EigenBatch(make([]complex128, most*most), most, fused.with(cueig.MemoryLimit(1))...)
	if errors.Is(err, cueig.ErrOption) {
		return withLittleSharedMemory
	}
	return most
}

func hostile[T cueig.Scalar](run *hostileRun) routeTest {
	return func(t *testing.T, r *route) {
		const shown = 10
		typeName := typeNames[typeIndex[T]()]
		c, rounds := caller[T]{r, newSolver[T](t, r)}, run.rounds(r, typeName)
		tallies := make([]tally, len(rounds))
		parallel.Ranges(len(rounds), 1, func(i, _ int) {
			run.cores <- struct{}{}
			defer func() { <-run.cores }()
			tallies[i] = c.play(t.Context(), rounds[i])
		})
		failures := 0
		for i, tally := range tallies {
			run.table.add(r.name, rounds[i].family.Name, tally)
			for _, failure := range tally.failures {
				if failures++; failures <= shown {
					t.Errorf("route %s, %s, %v", r.name, typeName, failure)
				}
			}
		}
		if failures > shown {
			t.Errorf("and %d more", failures-shown)
		}
	}
}

// play solves for all pairs, which vouch for the eigenvalues once they are measured, and then for parts.
func (c caller[T]) play(ctx context.Context, rd round) tally {
	ms := make(members[T], rd.count)
	for i := range ms {
		seed := rd.seed + uint64(i)
		ms[i] = problemOf[T](rd.family.Make(testmat.SpecOf[T](rd.n, seed)), "%s, seed %d", rd.family.Name, seed)
	}
	rng, sum := rand.New(rand.NewPCG(rd.seed, 0)), tally{matrices: rd.count}
	for len(ms) > 0 {
		group := ms
		if rd.alone {
			group = ms[:1]
		}
		ms = ms[len(group):]
		c.try(ctx, rd.by, group, whole(rd.n), &sum)
		for _, want := range group[0].drawParts(rng, rd.by) {
			c.try(ctx, rd.by, group, want, &sum)
		}
	}
	return sum
}

// drawParts returns one of values alone, a subset, and a subset's values; all three for a large matrix,
// of which there are few.
func (p *problem[T]) drawParts(rng *rand.Rand, by way) []part {
	k := 1 + rng.IntN(min(p.n, 40))
	first := rng.IntN(p.n - k + 1)
	subsets := []part{lowest(k), highest(k, p.n), indices(first, first+k)}
	if by == byEigen && p.values != nil {
		subsets = append(subsets, p.interval(first, first+k))
	}
	subset := subsets[rng.IntN(len(subsets))]
	parts := []part{whole(p.n).withoutVectors(), subset, subset.withoutVectors()}
	if p.n > 128 {
		return parts
	}
	return parts[rng.IntN(len(parts)):][:1]
}

// try makes one call, and adds its outcome to sum.
func (c caller[T]) try(ctx context.Context, by way, ms members[T], want part, sum *tally) {
	got, err := c.call(ctx, by, ms, want)
	if err != nil {
		sum.errors++
		sum.failures = append(sum.failures, fmt.Errorf("%v and the next %d seeds, by %s, %s: %w", ms[0], len(ms)-1, by, want.name, err))
		return
	}
	sum.answers += len(ms)
	sum.again += countSolvedAgain(got.Info)
	for i, p := range ms {
		if err := p.measureInFull(got.At(i), want, sum); err != nil {
			sum.outside++
			sum.failures = append(sum.failures, fmt.Errorf("%v, by %s (member %d of %d, %v), %s: %w", p, by, i, len(ms), got.Info.Algorithm, want.name, err))
		}
	}
}

// measureInFull holds an answer to the contract with no screen, and notes its errors in sum. The
// eigenvalues of a whole answer that passes are known from then on.
func (p *problem[T]) measureInFull(got *cueig.Result[T], want part, sum *tally) error {
	if err := p.checkShape(got, want); err != nil {
		return err
	}
	err := p.checkValues(got.Values, want.first)
	if p.values != nil {
		for k, w := range got.Values {
			sum.value = max(sum.value, math.Abs(w-p.values[want.first+k])/p.tolerance()*accuracy.ColumnBound(p.n))
		}
	}
	if want.valuesOnly {
		return err
	}
	e := accuracy.Measure(p.a, p.n, got.Values, got.Vectors)
	sum.column = max(sum.column, e.ColumnResidual, e.ColumnOrthogonality)
	err = errors.Join(err, e.Check(p.n), checkPhases(got))
	if err == nil && p.values == nil && len(got.Values) == p.n {
		p.values = got.Values
	}
	return err
}
