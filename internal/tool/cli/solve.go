package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/internal/tool/matfile"
)

// An Input is where the matrix comes from, with the flags that say how to read it.
type Input struct {
	Path string // or Stdin

	variable        string
	qubits          Positive
	decimal, labels string
	limit           matfile.Size
	text            textFlags
}

// Stdin is the path that stands for the standard input.
const Stdin = "-"

// NewSolveCommand returns the solve command. limit is the default of --max-size.
func NewSolveCommand(e Engine, limit matfile.Size) *cobra.Command {
	s, file := new(Settings), Input{Path: Stdin, limit: limit}
	cmd := &cobra.Command{
		Use:   "solve [FILE]",
		Short: "Solve the matrix in a file",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				file.Path = args[0]
			} else if err := e.Once(func() error { return requirePipe(cmd) }); err != nil {
				return err
			}
			return runSolve(cmd, e, s, file)
		},
	}
	flags := cmd.Flags()
	s.register(flags)
	flags.StringVar(&file.variable, "var", "", "the `NAME` of the matrix in a .npz, .mat, HDF5, Octave or JSON file, such as H, Problem.A or run/H")
	flags.Var(&file.qubits, "qubits", "the number of qubits of a Pauli sum (default: as many as it names)")
	AddChoice(flags, &file.decimal, "decimal", "", []string{"point", "comma"}, "the decimal mark of a text, where it is ambiguous")
	AddChoice(flags, &file.labels, "labels", "", []string{"row", "column", "both"}, "a table's first row or column of numbers holds labels")
	file.text.register(flags)
	flags.StringVar(&s.Metric.Path, "metric", "", "solve A v = w B v, with the positive definite B in `FILE`")
	flags.StringVar(&s.Metric.variable, "metric-var", "", "the `NAME` of the metric in its file, as for --var")
	flags.BoolVar(&s.Unitary, "unitary", false, "the matrix is unitary: find the phases w of U v = exp(i w) v")
	flags.Var(&file.limit, "max-size", "refuse a matrix that takes more memory than this")
	return cmd
}

func requirePipe(cmd *cobra.Command) error {
	if IsTerminal(cmd.InOrStdin()) {
		return Usagef("name a file, or pipe a matrix in")
	}
	return nil
}

func runSolve(cmd *cobra.Command, e Engine, s *Settings, file Input) error {
	s.Metric.limit = file.limit
	switch {
	case s.Metric.Path == "" && (cmd.Flags().Changed("metric") || s.Metric.variable != ""):
		return Usagef("name the metric's file with --metric")
	case s.Metric.Path == Stdin && file.Path == Stdin:
		return Usagef("the matrix and the metric cannot both come from stdin")
	}
	if err := s.validate(cmd, e, &file); err != nil {
		return err
	}
	r, err := e.SolveFile(cmd, s, file)
	if err != nil {
		return err
	}
	return e.Once(func() error { return r.deliver(cmd, s, r.printValues) })
}

// Name is what messages call the input.
func (f Input) Name() string {
	if f.Path == Stdin {
		return "stdin"
	}
	return f.Path
}

// Open returns the input's stream, and a function that closes what was opened.
func (f Input) Open(cmd *cobra.Command) (stream io.Reader, done func(), err error) {
	if f.Path == Stdin {
		return cmd.InOrStdin(), func() {}, nil
	}
	file, err := os.Open(f.Path)
	return file, func() { _ = file.Close() }, err
}

// Options returns the flags as the readers take them.
func (f Input) Options() matfile.Options {
	return f.text.addTo(matfile.Options{
		Variable: f.variable,
		Qubits:   int(f.qubits),
		Decimal:  map[string]byte{"point": '.', "comma": ','}[f.decimal],
		Labels: map[string]matfile.Labels{
			"row": matfile.LabelsInFirstRow, "column": matfile.LabelsInFirstColumn, "both": matfile.LabelsInFirstRow | matfile.LabelsInFirstColumn,
		}[f.labels],
		Limit: f.limit,
	})
}

// Notify passes on what the reader chose or left out.
func (f Input) Notify(cmd *cobra.Command, notes []string) {
	for _, note := range notes {
		Notify(cmd, "%s: %s", f.Name(), note)
	}
}

// printValues prints a value on each line, or a member of a stack, and then the summary as comments:
// numpy.loadtxt reads the whole.
func (r *Report) printValues(text *bytes.Buffer) {
	for i, v := range r.Values {
		separator := byte('\n')
		if r.Stack && (i+1)%r.K != 0 {
			separator = ' '
		}
		text.Write(append(strconv.AppendFloat(text.AvailableBuffer(), v, 'g', -1, 64), separator))
	}
	for _, line := range r.summary() {
		fmt.Fprintln(text, "#", line)
	}
}
