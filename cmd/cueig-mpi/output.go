//go:build cueig_mpi

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/cueig/cueig/internal/atomicfile"
	"github.com/cueig/cueig/internal/cli"
	"github.com/cueig/cueig/internal/matfile"
)

// unfinished names the temporary file of vectors. Every rank knows it, so that it is removed
// whichever of them dies.
var unfinished atomic.Pointer[string]

func discardUnfinished() {
	if name := unfinished.Load(); name != nil {
		_ = os.Remove(*name) // another rank may have been first
	}
}

// An output carries out --out and --out-values. No file appears before all the vectors are written.
type output[R float] struct {
	world
	report *cli.Report

	valuesPaths []string
	vectorsPath string // or empty
	header      []byte

	temporary, target string // of the vectors; rank 0 alone knows the target
	length            int64  // that the temporary file should have
}

func newOutput[R float](e *engine, s *cli.Settings, r *cli.Report, header []byte) *output[R] {
	o := &output[R]{world: e.world, report: r, valuesPaths: []string{e.outValues}, header: header}
	if s.ValuesOnly {
		o.valuesPaths = append(o.valuesPaths, s.Out)
	} else {
		o.vectorsPath = s.Out
	}
	return o
}

// create waits for the first vectors, so that a job which is killed while it solves leaves nothing.
func (o *output[R]) create() error {
	err := o.Once(func() error {
		file, target, err := atomicfile.Create(o.vectorsPath)
		if err != nil {
			return err
		}
		name := file.Name()
		unfinished.Store(&name)
		o.temporary, o.target = name, target
		_, err = file.Write(o.header)
		return errors.Join(err, file.Close())
	})
	name := o.textOf(0, o.temporary)
	unfinished.Store(&name)
	o.temporary, o.length = name, int64(len(o.header))
	return err
}

// addVectors has all ranks write the next member's vectors.
func (o *output[R]) addVectors(v, scratch matrix[R]) error {
	if o.vectorsPath == "" {
		return nil
	}
	if o.temporary == "" {
		if err := o.create(); err != nil {
			return err
		}
	}
	k, byRows := o.report.K, o.report.Stack
	if byRows {
		v.transposeLocally(k, scratch)
		v = scratch
	}
	if err := v.write(o.temporary, o.length, k, byRows); err != nil {
		return fmt.Errorf("cannot write %s: %w", o.vectorsPath, err)
	}
	o.length += int64(v.n * k * v.parts * sizeOf[R]())
	return nil
}

// transposeLocally puts this rank's entries of the first k columns in b, row by row.
func (a matrix[R]) transposeLocally(k int, b matrix[R]) {
	columns, rows := a.leading(k), column[R]{b.data, a.parts == 2}
	for c := range columns {
		x := a.column(c)
		for r := range a.rows {
			rows.set(r*len(columns)+c, x.at(r))
		}
	}
}

// finish writes the values and puts the vectors in their place. Rank 0 alone calls it.
func (o *output[R]) finish(ctx context.Context) error {
	if o.temporary != "" { // a collective write may hide another rank's failure
		if info, err := os.Stat(o.temporary); err != nil || info.Size() != o.length {
			return fmt.Errorf("cannot write %s: %w", o.vectorsPath, cmp.Or(err, io.ErrShortWrite))
		}
	}
	r := o.report
	values := matfile.Eigenpairs[float64]{N: r.N, K: r.K, Count: r.Count, Stack: r.Stack, ValuesOnly: true, Values: r.Values}
	for _, path := range o.valuesPaths {
		if path == "" {
			continue
		}
		format, _ := matfile.FormatOf(path)
		if err := atomicfile.Write(ctx, path, func(w io.Writer) error { return values.Write(w, format) }); err != nil {
			return err
		}
	}
	if o.temporary == "" {
		return nil
	}
	return os.Rename(o.temporary, o.target)
}
