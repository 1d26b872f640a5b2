package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/bench"
	"github.com/cueig/cueig/internal/tool/cli"
)

const benchBatchHelp = `Time cueig and bare cuSOLVER on the same batch of random matrices, and check every member of each result.

The peers are XsyevBatched and, for complex128 up to order %d, ZheevjBatched; the speed-up is over the
faster. Their matrices and workspace are on the device before their clocks start. So are ours, unless
--host is given: then each run takes a Go slice to a result whose storage is reused.

Times are medians, after a warm-up. The residual and orthogonality are LAPACK's ratios for our worst
member; past order %d they come from a screen of each member. It fails if any solver breaks the
accuracy contract, or if their values disagree.`

func newBenchBatchCommand(shared *bench.Common) *cobra.Command {
	s := bench.BatchSuite{Common: shared}
	var algorithms []string
	cmd := &cobra.Command{
		Use:   "batch",
		Short: "Time batches of matrices beside cuSOLVER's batched solvers",
		Long:  fmt.Sprintf(benchBatchHelp, bench.JacobiOrder, bench.MeasuredOrder),
		Example: `  cueig bench batch --type complex128
  cueig bench batch --n 27 --count 10,100,1000 --host --algorithm builtin,fused --no-peer
  cueig bench batch --n 4 --count 10000000 --host --memory-limit 1000 --no-peer`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runContest(cmd, s, algorithms, s.Host) },
	}
	flags := cmd.Flags()
	flags.IntSliceVar(&s.Orders, "n", []int{2, 4, 9, 16, 27, 32, 64, 128, 256}, "`ORDERS` of the matrices")
	flags.IntSliceVar(&s.Counts, "count", nil, "`COUNTS` of members; by default 16384, or fewer past order 32")
	flags.StringSliceVar(&algorithms, "algorithm", []string{cueig.Auto.String()}, fmt.Sprint("`NAMES` of our methods, from ", cli.Algorithms))
	flags.Var((*cli.Positive)(&s.Megabytes), "memory-limit", "our working memory, in `MEGABYTES`")
	flags.Var((*cli.Positive)(&s.Lowest), "lowest", "find only the lowest `K` pairs, where the peers find all")
	flags.BoolVar(&s.ValuesOnly, "values-only", false, "skip the eigenvectors")
	flags.BoolVar(&s.Host, "host", false, "time cueig from a Go slice to a reused result")
	flags.BoolVar(&s.NoPeer, "no-peer", false, "leave out cuSOLVER")
	flags.BoolVar(&s.NoCheck, "no-check", false, "leave out the checks")
	return cmd
}
