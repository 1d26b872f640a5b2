//go:build cueig_mpi

package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cueig/cueig/internal/matfile"
	"github.com/cueig/cueig/internal/workload"
)

// run takes a matrix from its source to the report and the files. In a demo, known describes it.
func (s *settings) run(source *matfile.Unread, title string, known *workload.Problem) error {
	start := time.Now()
	k, copies := cmp.Or(s.lowest, source.N), 2
	if k > source.N {
		return usagef("--lowest %d asks for more eigenvalues than the %d that the matrix has", k, source.N)
	}
	if s.check {
		copies++
	}
	if err := s.admit(source.N, source.Complex, copies); err != nil {
		return err
	}
	g := newGrid(s.world, source.N, source.Complex)
	r := newReport(g, title, s.onGPU())

	a, vectors := g.newMatrix(), g.newMatrix()
	exponent, err := g.load(source, a, vectors)
	if err != nil {
		return fmt.Errorf("%s: %w", title, err)
	}
	norm, _ := g.columnNorms(g.n, func(r, c int) complex128 { return g.at(a, r, c) })
	probe := g.newProbe(a, norm)
	g.dither(a, norm)
	if s.valuesOnly {
		vectors = nil
	}

	solving := time.Now()
	scaled, err := g.diagonalise(a, k, s.onGPU(), vectors)
	if err != nil {
		return err
	}
	r.Seconds = time.Since(solving).Seconds()
	for _, value := range scaled {
		r.Values = append(r.Values, math.Ldexp(value, exponent))
	}
	if slices.ContainsFunc(r.Values, notFinite) {
		return errors.New("an eigenvalue is not finite in float64")
	}
	if !s.valuesOnly {
		if err := g.agree(probe.test(scaled, vectors)); err != nil {
			return err
		}
		g.fixPhases(vectors, k)
	}

	if s.check { // loading the matrix again saves holding a copy during the solve
		scratch := g.newMatrix()
		if _, err := g.load(source, a, scratch); err != nil {
			return fmt.Errorf("%s: %w", title, err)
		}
		r.setErrors(g.measure(a, scaled, vectors, scratch))
	}
	if known != nil {
		r.Known = compare(known, g.solution(r.Values, vectors, math.Ldexp(norm, exponent)))
	}

	verdict := s.agree(r.verdict())
	if verdict == nil {
		if err := s.save(g, r, vectors); err != nil {
			return err
		}
	}
	r.TotalSeconds, r.PeakBytes = time.Since(start).Seconds(), int64(s.largest(peakMemory()))
	return errors.Join(verdict, s.onRoot(func() error { return r.print(s.json) }))
}
