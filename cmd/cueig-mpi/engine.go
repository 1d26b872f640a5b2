//go:build cueig_mpi

package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/tool/cli"
	"github.com/cueig/cueig/internal/tool/matfile"
	"github.com/cueig/cueig/internal/tool/workload"
)

// An engine turns the tool's commands into jobs for all the ranks.
type engine struct {
	world
	start     time.Time
	outValues string
}

// A task is one matrix, or those of a sweep.
type task struct {
	title, scalar string
	n, count      int
	stack         bool
	streamed      bool // the source can be read only once
	source        func(member int) *matfile.Unread
	// compare sets a solution beside what is known of it. It is nil for a file.
	compare func(member int, s workload.Solution) []workload.Comparison
}

func (e *engine) SolveFile(cmd *cobra.Command, s *cli.Settings, file cli.Input) (*cli.Report, error) {
	if cmd.Flags().NArg() == 0 { // behind the launcher, a terminal looks like a pipe
		cli.Notify(cmd, "no file is named, so the matrix is read from stdin")
	}
	stream, done, err := e.open(cmd, file)
	if err != nil {
		return nil, err
	}
	defer done()
	u, err := matfile.Open(stream, file.Options())
	if err := e.agree(err); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	file.Notify(cmd, u.Notes)
	return e.run(cmd, s, task{
		title: filepath.Base(file.Name()), scalar: u.Scalar, n: u.N, count: 1, streamed: u.Entries != nil && u.Entries.Streamed(),
		source: func(int) *matfile.Unread { return u },
	})
}

func (e *engine) SolveProblem(cmd *cobra.Command, s *cli.Settings, p workload.Problem) (*cli.Report, error) {
	return e.run(cmd, s, task{
		title: p.Title, scalar: p.Scalar(), n: p.N, count: 1,
		source:  func(int) *matfile.Unread { return &matfile.Unread{Columns: p.Columns} },
		compare: func(_ int, s workload.Solution) []workload.Comparison { return p.Compare(s) },
	})
}

// SolveSweep solves one point after another, each on all the ranks.
func (e *engine) SolveSweep(cmd *cobra.Command, s *cli.Settings, sweep cli.Sweep) (*cli.Report, error) {
	return e.run(cmd, s, task{
		title: sweep.Title, scalar: sweep.Scalar, n: sweep.N, count: sweep.Count, stack: true,
		source: func(m int) *matfile.Unread { return &matfile.Unread{Columns: sweep.Member(m).Columns} },
		compare: func(m int, s workload.Solution) []workload.Comparison {
			if !slices.Contains(sweep.Compared(), m) {
				return nil
			}
			return sweep.Compare(m, s)
		},
	})
}

func (e *engine) Validate(s *cli.Settings) error {
	if method := s.Method(); method != cueig.Auto && method != cueig.TwoStage {
		return cli.Usagef("--algorithm %s needs the whole matrix in one process: use cueig", method)
	}
	if s.Metric.Path != "" {
		return cli.Usagef("--metric is not available here, where only A v = w v is solved: use cueig")
	}
	if s.Unitary {
		return cli.Usagef("--unitary is not available here, where only Hermitian matrices are solved: use cueig")
	}
	if flags := s.Selecting(); flags != nil && flags[0] != "--lowest" {
		return cli.Usagef("%s is not available here, since ELPA finds all the pairs or the lowest: use --lowest, or cueig", flags[0])
	}
	if format, err := matfile.FormatOf(s.Out); err == nil && format != matfile.NPY && !s.ValuesOnly {
		return cli.Usagef("%s: the ranks can write vectors only to .npy; --out-values takes any format", s.Out)
	}
	if _, err := matfile.FormatOf(e.outValues); e.outValues != "" && err != nil {
		return cli.Usagef("%w", err)
	}
	return nil
}

func (e *engine) run(cmd *cobra.Command, s *cli.Settings, t task) (*cli.Report, error) {
	name, err := s.Scalar(t.scalar)
	if err != nil {
		return nil, err
	}
	r, err := s.NewReport(t.title, name, t.n, t.count, t.stack)
	if err != nil {
		return nil, err
	}
	r.Algorithm = twoStage
	if r.Backend, r.Reason, err = e.place(s.Backend); err != nil {
		return nil, err
	}
	return r, jobs[name](cmd, e, s, t, r)
}

// place chooses between ELPA's CPU and GPU kernels, and says why.
func (e *engine) place(backend string) (_ cueig.Backend, reason string, err error) {
	switch {
	case backend == "cpu":
		return cueig.CPU, "the command line asks for it", nil
	case !hasGPUKernels():
		err = errors.New("this ELPA was built without NVIDIA GPU kernels")
	case !seesGPU():
		err = fmt.Errorf("rank %d sees no GPU", e.rank)
	}
	switch err = e.agree(err); {
	case err == nil:
		return cueig.GPU, "this ELPA has NVIDIA GPU kernels, and every rank sees a GPU", nil
	case backend == "gpu":
		return cueig.GPU, "", err
	}
	return cueig.CPU, err.Error(), nil
}
