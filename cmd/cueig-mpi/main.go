//go:build cueig_mpi

// Command cueig-mpi solves one dense Hermitian eigenproblem on the ranks of an MPI job, with ELPA.
// Its manual is docs/cluster.md.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() {
	w := startWorld()
	go leaveOnSignal()
	status := execute(w)
	w.stop()
	os.Exit(status)
}

// leaveOnSignal answers the launcher, which stops all ranks when one dies, and says which.
func leaveOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	<-signals
	discardUnfinished()
	os.Exit(exitInterrupted)
}

// execute carries out the command line. All ranks get the same error, and rank 0 alone prints.
func execute(w world) (status int) {
	s, parsed := &settings{world: w}, false
	root := &cobra.Command{
		Use:   "cueig-mpi",
		Short: "Eigenvalues and eigenvectors of one dense Hermitian matrix, on the ranks of an MPI job",
		Example: `  mpirun -n 64 cueig-mpi demo ising --sites 16 --values-only
  mpirun -n 64 cueig-mpi solve H.npy --out vectors.npy --out-values values.npy`,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			parsed = true
			return s.validate(cmd.Flags())
		},
	}
	s.register(root.PersistentFlags())
	root.AddCommand(newDemoCommand(s), newSolveCommand(s))
	if w.rank != 0 {
		root.SetOut(io.Discard)
		root.SetErr(io.Discard)
	}
	cmd, err := root.ExecuteC()
	switch {
	case err == nil:
		return 0
	case !parsed || errors.As(err, new(usageError)):
		root.PrintErrf("cueig-mpi: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	}
	root.PrintErrf("cueig-mpi: %v\n", err)
	return exitFailure
}

// A usageError is a fault in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }
