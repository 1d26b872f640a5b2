//go:build cueig_mpi

// Command cueig-mpi solves one dense Hermitian eigenproblem on the ranks of an MPI job, with ELPA.
// Its manual is docs/cluster.md.
package main

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cueig/cueig/internal/tool/cli"
	"github.com/cueig/cueig/internal/tool/matfile"
)

func main() {
	w := startWorld()
	// The launcher signals all ranks when one dies, and says which.
	ctx := cli.Interruptible()
	context.AfterFunc(ctx, func() {
		discardUnfinished()
		time.Sleep(cli.GracePeriod)
		discardUnfinished() // the job has run on meanwhile
		os.Exit(cli.ExitInterrupted)
	})
	status := cli.Run(ctx, newRootCommand(w))
	w.stop()
	os.Exit(status)
}

// All ranks run the command, and get the same error. Rank 0 alone prints.
func newRootCommand(w world) *cobra.Command {
	e := &engine{world: w, start: time.Now()}
	root := &cobra.Command{
		Use:   "cueig-mpi",
		Short: "Eigenvalues and eigenvectors of one dense Hermitian matrix, on the ranks of an MPI job",
		Example: `  mpirun -n 64 cueig-mpi demo ising --sites 16 --values-only
  mpirun -n 64 cueig-mpi solve H.npy --out vectors.npy --out-values values.npy`,
	}
	demo, solve := cli.NewDemoCommand(e), cli.NewSolveCommand(e, matfile.MaxSize)
	solve.Long = `Solve the Hermitian matrix in FILE, or on stdin, and print its eigenvalues in ascending order.

It is a .npy matrix, or a Pauli sum in any form that cueig reads. Every rank must be able to read FILE.`
	for _, flags := range []*pflag.FlagSet{demo.PersistentFlags(), solve.Flags()} {
		cli.AddOutput(flags, &e.outValues, "out-values", "write the values to `FILE`: .npz, .mat, .h5, .npy or .csv")
		flags.Lookup("out").Usage = "write the vectors to `FILE`.npy; with --values-only, the same as --out-values"
		flags.Lookup("algorithm").Usage = "`NAME` of the method: auto or twostage, which are both ELPA's two-stage solver"
		for _, name := range []string{"highest", "indices", "interval"} { // Validate refuses them
			flags.Lookup(name).Hidden = true
		}
	}
	for _, name := range []string{"var", "decimal", "labels"} { // the formats that they serve are not read here
		solve.Flags().Lookup(name).Hidden = true
	}
	for _, name := range []string{"metric", "metric-var", "unitary"} { // Validate refuses them
		solve.Flags().Lookup(name).Hidden = true
	}
	root.AddCommand(demo, solve)
	if w.rank != 0 {
		root.SetOut(io.Discard)
		root.SetErr(io.Discard)
	}
	return root
}
