//go:build cueig_mpi

package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/cueig/cueig/internal/atomicfile"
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

// save carries out --out and --out-values. Neither file appears before all the vectors are written.
func (s *settings) save(g *grid, r *report, vectors matrix) error {
	saveValues := func(path string) error {
		if path == "" {
			return nil
		}
		pairs := matfile.Eigenpairs[float64]{N: g.n, K: len(r.Values), Count: 1, ValuesOnly: true, Values: r.Values}
		return atomicfile.Write(context.Background(), path, func(w io.Writer) error { return pairs.Write(w, matfile.NPY) })
	}
	if s.out == "" || s.valuesOnly {
		return s.onRoot(func() error {
			if err := saveValues(s.out); err != nil {
				return err
			}
			return saveValues(s.outValues)
		})
	}

	target, err := filepath.EvalSymlinks(s.out)
	if err != nil {
		target = s.out
	}
	temporary := s.textOf(0, filepath.Join(filepath.Dir(target), ".cueig-"+rand.Text()[:10]))
	unfinished.Store(&temporary)
	defer discardUnfinished()
	if err := g.writeVectors(temporary, len(r.Values), vectors); err != nil {
		return fmt.Errorf("cannot write %s: %w", s.out, err)
	}
	return s.onRoot(func() error {
		if err := saveValues(s.outValues); err != nil {
			return err
		}
		if old, err := os.Stat(target); err == nil {
			_ = os.Chmod(temporary, old.Mode().Perm()) // some file systems have no permissions
		}
		return os.Rename(temporary, target)
	})
}

func (g *grid) writeVectors(path string, k int, vectors matrix) error {
	header := matfile.VectorsHeader(g.n, k, g.parts == 2)
	if err := g.onRoot(func() error { return os.WriteFile(path, header, 0o666) }); err != nil {
		return err
	}
	if err := g.write(path, len(header), k, vectors); err != nil {
		return err
	}
	return g.onRoot(func() error { // a collective write may hide another rank's failure
		info, err := os.Stat(path)
		if err == nil && info.Size() != int64(len(header)+8*g.parts*g.n*k) {
			return io.ErrShortWrite
		}
		return err
	})
}
