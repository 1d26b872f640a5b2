// Command cueig solves dense symmetric and Hermitian eigenproblems, from files or from its own
// physical models. Its manual is docs/tool.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130 // what a shell reports for Ctrl-C
)

// gracePeriod lets an interrupted command remove its temporary files. It does not wait for a call
// into cuSOLVER or LAPACK, which cannot be stopped and may take minutes.
const gracePeriod = 200 * time.Millisecond

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := make(chan int, 1)
	go func() { status <- run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr) }()
	select {
	case code := <-status:
		if ctx.Err() == nil {
			os.Exit(code)
		}
	case <-ctx.Done():
		stop()
		select {
		case <-status:
		case <-time.After(gracePeriod):
		}
	}
	fmt.Fprintln(os.Stderr, "cueig: interrupted")
	os.Exit(exitInterrupted)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "cueig",
		Short: "Eigenvalues and eigenvectors of dense Hermitian matrices, on an NVIDIA GPU or the CPU",
		Example: `  cueig demo
  cueig solve H.npy --lowest 10 --out result.npz
  cueig doctor`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newDemoCommand(), newSolveCommand(), newBenchCommand(), newDoctorCommand())
	return root
}

// run carries out a command line, and returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	parsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case !parsed || errors.As(err, new(usageError)) || errors.Is(err, cueig.ErrOption):
		notify(cmd, "%s\nRun '%s --help' for usage.", messageOf(err), cmd.CommandPath())
		return exitUsage
	}
	notify(cmd, "%s", messageOf(err))
	return exitFailure
}

// A usageError is a fault in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// messageOf drops the library's prefix, which the tool's own would repeat.
func messageOf(err error) string { return strings.Replace(err.Error(), "cueig: ", "", 1) }

// notify prints a notice on stderr. If that fails, there is nowhere left to say so.
func notify(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrf("cueig: %s\n", fmt.Sprintf(format, args...))
}
