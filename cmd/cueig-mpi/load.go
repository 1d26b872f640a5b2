//go:build cueig_mpi

package main

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/cueig/cueig/internal/matfile"
	"github.com/cueig/cueig/internal/scalar"
)

// load fills a with 2^-exponent (A + A')/2, whose largest entry is near 1: ELPA has absolute
// thresholds, and gives wrong answers for a small norm. It refuses what the library refuses.
func (g *grid) load(source *matfile.Unread, a, scratch matrix) (exponent int, err error) {
	if err := g.agree(g.fill(source, a)); err != nil {
		return 0, err
	}
	if err := g.agree(g.requireFinite(source, a)); err != nil { // ELPA would stop the process
		return 0, err
	}
	var largest float64
	for _, x := range a {
		if x = math.Abs(x); x > largest {
			largest = x
		}
	}
	largest, exponent = math.Frexp(g.largest(largest))
	// In two factors, since 2^-exponent itself may be out of range.
	first, second := math.Ldexp(1, -exponent/2), math.Ldexp(1, exponent/2-exponent)
	for k := range a {
		a[k] = a[k] * first * second
	}
	return exponent, g.agree(g.symmetrise(source, a, scratch, largest))
}

// fill reads or builds this rank's entries: those of A', if the source is row-major.
func (g *grid) fill(source *matfile.Unread, a matrix) error {
	if source.Run == nil {
		g.build(source, a)
		return nil
	}
	run := g.block
	if g.shape[0] == 1 {
		run = g.n
	}
	for c, j := range g.columns {
		for r := 0; r < len(g.rows); r += run {
			err := source.Run(g.rows[r], j, min(run, len(g.rows)-r), func(k int, v complex128) {
				if source.RowMajor {
					v = cmplx.Conj(v)
				}
				g.set(a, r+k, c, v)
			})
			if err != nil {
				return fmt.Errorf("rank %d cannot read its part: %w", g.rank, err)
			}
		}
	}
	return nil
}

func (g *grid) build(source *matfile.Unread, a matrix) {
	clear(a)
	local := slices.Repeat([]int{-1}, g.n)
	for r, i := range g.rows {
		local[i] = r
	}
	for c, j := range g.columns {
		source.Columns(j, func(i int, v complex128) {
			if r := local[i]; r >= 0 {
				g.set(a, r, c, g.at(a, r, c)+v)
			}
		})
	}
}

// position names the entry that holds a[k], as the user sees it.
func (g *grid) position(source *matfile.Unread, k int) string {
	i, j := g.rows[k/g.parts%len(g.rows)], g.columns[k/g.parts/len(g.rows)]
	if source.RowMajor {
		i, j = j, i
	}
	return fmt.Sprintf("row %d, column %d (rows and columns count from 0)", i, j)
}

func notFinite(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) }

func (g *grid) requireFinite(source *matfile.Unread, a matrix) error {
	if k := slices.IndexFunc(a, notFinite); k >= 0 {
		return fmt.Errorf("the matrix is not finite: %v in %s", a[k], g.position(source, k))
	}
	return nil
}

// symmetrise makes the two triangles, which ELPA both reads, agree exactly.
func (g *grid) symmetrise(source *matfile.Unread, a, adjoint matrix, largest float64) error {
	tolerance := 1e-8 * largest // as in docs/accuracy.md
	if source.Single {
		tolerance = 1e-4 * largest
	}
	g.adjoint(a, adjoint)
	for c := range g.columns {
		for r := range g.rows {
			v, mirror := g.at(a, r, c), g.at(adjoint, r, c)
			if scalar.AbsSquared(v-mirror) > tolerance*tolerance {
				return fmt.Errorf("the matrix is not Hermitian: it differs from its conjugate transpose in %s", g.position(source, g.index(r, c)))
			}
			g.set(a, r, c, scalar.Scale(0.5, v+mirror))
		}
	}
	return nil
}

// dither adds Hermitian noise, of norm about 2 ulp of A's at most, to a matrix as load leaves it.
// Without it ELPA's vectors can be far from orthogonal, with a good status: for blocks of ones, say,
// where what remains to be reduced can shrink at each step until its squares underflow. Noise on the
// diagonal is large enough to survive rounding, and the rest is a floor under tiny entries.
func (g *grid) dither(a matrix, oneNorm float64) {
	const onDiagonal, offDiagonal = 0x1p-52, 0x1p-80
	if oneNorm == 0 {
		return
	}
	var stream rand.PCG
	for c, j := range g.columns {
		for r, i := range g.rows {
			stream.Seed(uint64(min(i, j)), uint64(max(i, j)))
			noise := float64(int64(stream.Uint64())) * 0x1p-63 // from -1 to 1
			if i == j {
				a[g.index(r, c)] += onDiagonal * noise
			} else {
				a[g.index(r, c)] += offDiagonal * noise
			}
		}
	}
}
