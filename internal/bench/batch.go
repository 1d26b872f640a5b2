package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/parallel"
	"github.com/cueig/cueig/internal/bench/bare"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/check/testmat"
)

const (
	// JacobiOrder is the largest order at which ZheevjBatched is a peer. Past it, it is far behind.
	JacobiOrder = 32
	// MeasuredOrder is the largest order at which every pair of every member is measured. Past it,
	// every member is screened.
	MeasuredOrder = 64
)

// BatchCase is a batch of random matrices, and what is asked of it.
type BatchCase struct {
	Type        string `json:"type"`
	N           int    `json:"n"`
	Count       int    `json:"count"`
	ValuesOnly  bool   `json:"values_only"`
	Lowest      int    `json:"lowest,omitempty"` // our pairs; the peers have no subset, and find all
	Host        bool   `json:"host"`             // our input and result are Go slices, not Buffers
	MemoryLimit int64  `json:"memory_limit,omitempty"`
}

// usualCount is 16,384 members, or fewer so as to have at most 2²⁴ entries.
func usualCount(n int) int { return max(min(1<<24/n/n, 1<<14), 2) }

// Validate refuses a batch that is empty or past any machine's memory.
func (c BatchCase) Validate() error {
	if c.N < 1 || c.Count < 1 || float64(c.Count)*float64(c.N)*float64(c.N) > 1<<34 {
		return fmt.Errorf("there is no batch of %d members of order %d to measure", c.Count, c.N)
	}
	if c.Lowest > c.N {
		return fmt.Errorf("order %d has no lowest %d pairs", c.N, c.Lowest)
	}
	return nil
}

// pairs is how many we find of each member.
func (c BatchCase) pairs() int { return cmp.Or(c.Lowest, c.N) }

// BatchSide is what was measured of one solver. Its errors are the worst of any member.
type BatchSide struct {
	Timing
	Errors *Errors `json:"errors,omitempty"`

	values []float64
}

// BatchRow sets one of our algorithms beside cuSOLVER's.
type BatchRow struct {
	Card     string `json:"card"`
	CuSOLVER string `json:"cusolver"` // its version
	BatchCase
	Asked     string    `json:"asked"` // the algorithm, which may be auto
	Algorithm string    `json:"algorithm"`
	Reason    string    `json:"reason"`
	Ours      BatchSide `json:"ours"`
	// Ends holds our very first and last value, by which another program can tell that it has the same batch.
	Ends [2]Figure `json:"ends"`

	Syev    *BatchSide `json:"syev,omitempty"`    // XsyevBatched
	Jacobi  *BatchSide `json:"jacobi,omitempty"`  // ZheevjBatched
	Speedup float64    `json:"speedup,omitempty"` // the faster peer's time over ours
}

// Batch measures each algorithm against one measurement of each peer. It returns what it could
// measure, and an error for each solver that failed or was inaccurate.
func Batch(ctx context.Context, c BatchCase, algorithms []cueig.Algorithm, m Method) ([]BatchRow, error) {
	measure, err := forType(c.Type, batch[float32], batch[float64], batch[complex64], batch[complex128])
	if err := cmp.Or(err, c.Validate()); err != nil {
		return nil, err
	}
	return measure(ctx, c, algorithms, m)
}

// A batchContest is a case and its matrices. Member i is testmat.Random with the seed i + 1.
type batchContest[T cueig.Scalar] struct {
	BatchCase
	Method
	a []T
}

func batch[T cueig.Scalar](ctx context.Context, bc BatchCase, algorithms []cueig.Algorithm, m Method) ([]BatchRow, error) {
	card, err := bare.Card()
	if err != nil {
		return nil, err
	}
	c := batchContest[T]{bc, m, make([]T, bc.Count*bc.N*bc.N)}
	c.forMembers(func(i int) { copy(c.a[i*c.N*c.N:], testmat.Random[T](c.N, uint64(i+1))) })
	var rows []BatchRow
	found := faults{scalar: c.Type, n: c.N}

	for _, algorithm := range algorithms {
		row := BatchRow{Card: card, CuSOLVER: bare.CuSOLVER().Version, BatchCase: bc, Asked: algorithm.String()}
		err := c.ours(ctx, &row, algorithm)
		if ctx.Err() != nil {
			return rows, ctx.Err()
		}
		if found.blame(row.Asked, err); err == nil {
			rows = append(rows, row)
			found.blame(row.Asked, row.Ours.Errors.check(c.N))
		}
	}
	if m.NoPeer || len(rows) == 0 {
		return rows, found.all
	}

	syev, err := c.peer(false)
	found.blame("XsyevBatched", err)
	var jacobi *BatchSide
	if c.Type == "complex128" && c.N <= JacobiOrder {
		jacobi, err = c.peer(true)
		found.blame("ZheevjBatched", err)
	}
	for i := range rows {
		rows[i].Syev, rows[i].Jacobi = syev, jacobi
		found.blame(rows[i].Asked, errors.Join(c.compare(&rows[i], syev), c.compare(&rows[i], jacobi)))
	}
	return rows, found.all
}

func (c batchContest[T]) forMembers(visit func(i int)) {
	parallel.Ranges(c.Count, 1+4096/(c.N*c.N), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			visit(i)
		}
	})
}

func (c batchContest[T]) ours(ctx context.Context, row *BatchRow, algorithm cueig.Algorithm) error {
	opts := []cueig.Option{cueig.Using(algorithm)}
	if c.ValuesOnly {
		opts = append(opts, cueig.ValuesOnly())
	}
	if c.Lowest > 0 {
		opts = append(opts, cueig.Lowest(c.Lowest))
	}
	if c.MemoryLimit > 0 {
		opts = append(opts, cueig.MemoryLimit(c.MemoryLimit))
	}
	solver, err := cueig.NewSolver[T](opts...)
	if err != nil {
		return err
	}
	defer closeAll(solver)
	var result cueig.Batch[T]
	if c.Host {
		row.Ours.Timing, err = c.time(func() error { return solver.EigenBatch(ctx, &result, c.a, c.N) })
	} else {
		row.Ours.Timing, err = c.onBuffers(ctx, solver, &result)
	}
	if err != nil {
		return err
	}
	row.Algorithm, row.Reason = result.Info.Algorithm.String(), result.Info.Reason
	row.Ends = [2]Figure{Figure(result.Values[0]), Figure(result.Values[len(result.Values)-1])}
	row.Ours.values, row.Ours.Errors = result.Values, c.errorsOf(result.Values, result.Vectors)
	return nil
}

func (c batchContest[T]) onBuffers(ctx context.Context, solver *cueig.Solver[T], result *cueig.Batch[T]) (Timing, error) {
	b, err := newBuffers(c.a, c.N, c.Count*c.pairs(), c.ValuesOnly)
	if err != nil {
		return Timing{}, err
	}
	defer b.close()
	timing, err := c.time(func() (err error) {
		result.Info, err = solver.EigenBuffer(ctx, b.values, b.vectors, b.a, c.N)
		return err
	})
	if err == nil {
		result.Values, result.Vectors, err = b.download(c.Method)
	}
	return timing, err
}

// peer returns its measurement even if that shows it to be inaccurate.
func (c batchContest[T]) peer(jacobi bool) (*BatchSide, error) {
	s, err := bare.EigenBatch(c.a, c.N, bare.BatchJob{Jacobi: jacobi, ValuesOnly: c.ValuesOnly, Discard: c.NoCheck}, c.more())
	if err != nil {
		return nil, err
	}
	side := &BatchSide{timingOf(s.Seconds), c.errorsOf(s.Values, s.Vectors), s.Values}
	return side, side.Errors.check(c.N)
}

// compare counts the peer in the row's speed-up, and fails if we differ from it or are the less
// accurate by far.
func (c batchContest[T]) compare(row *BatchRow, peer *BatchSide) error {
	if peer == nil {
		return nil
	}
	if speedup := ratio(peer.Seconds, row.Ours.Seconds); row.Speedup == 0 || speedup < row.Speedup {
		row.Speedup = speedup
	}
	if c.NoCheck {
		return nil
	}
	for i := range c.Count {
		if _, err := compareValues[T](row.Ours.values[i*c.pairs():][:c.pairs()], peer.values[i*c.N:][:c.pairs()], c.N); err != nil {
			return fmt.Errorf("member %d: %w", i, err)
		}
	}
	return row.Ours.Errors.checkAgainst(peer.Errors, c.N)
}

// errorsOf returns nil where there is nothing to measure.
func (c batchContest[T]) errorsOf(values []float64, vectors []T) *Errors {
	if c.NoCheck || c.ValuesOnly {
		return nil
	}
	measure := accuracy.Measure[T]
	if c.N > MeasuredOrder {
		measure = accuracy.Screen[T]
	}
	var mu sync.Mutex
	var worst accuracy.Errors
	size, k := c.N*c.N, len(values)/c.Count
	c.forMembers(func(i int) {
		e := measure(c.a[i*size:][:size], c.N, values[i*k:][:k], vectors[i*k*c.N:][:k*c.N])
		mu.Lock()
		defer mu.Unlock()
		worst = worst.Max(e)
	})
	return figuresOf(worst)
}
