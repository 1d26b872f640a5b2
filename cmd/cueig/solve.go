package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/cmplx"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/dense"
	"github.com/cueig/cueig/internal/matfile"
	"github.com/cueig/cueig/internal/scalar"
)

// An input is where the matrix comes from, with the flags that say how to read it.
type input struct {
	path            string // "-" for stdin
	variable        string
	qubits          positive
	decimal, labels string
	limit           matfile.Size
}

func newSolveCommand() *cobra.Command {
	var s settings
	file := input{path: "-", limit: matfile.DefaultLimit}
	cmd := &cobra.Command{
		Use:   "solve [FILE]",
		Short: "Solve the matrix in a file",
		Long: `Solve the Hermitian matrix in FILE, or on stdin, and print its eigenvalues in ascending order.

The format is known by its content: NumPy's .npy and .npz (scipy.sparse's too), MATLAB's .mat up to v7,
Matrix Market, CSV and other tables, or a Pauli sum as OpenFermion prints it. A stack of matrices is
solved as a batch.`,
		Example: `  cueig solve H.mtx --check
  cueig solve model.mat --var Problem.A --lowest 10 --out result.mat
  echo '0.5 [X0 X1] + 1.0 [Z0]' | cueig solve`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				file.path = args[0]
			} else if isTerminal(cmd.InOrStdin()) {
				return usagef("name a file, or pipe a matrix in")
			}
			return runSolve(cmd, &s, file)
		},
	}
	flags := cmd.Flags()
	s.register(flags)
	flags.StringVar(&file.variable, "var", "", "the `NAME` of the matrix in a .npz or .mat file, such as H or Problem.A")
	flags.Var(&file.qubits, "qubits", "the number of qubits of a Pauli sum (default: as many as it names)")
	addChoice(flags, &file.decimal, "decimal", "", []string{"point", "comma"}, "the decimal mark of a table, where it is ambiguous")
	addChoice(flags, &file.labels, "labels", "", []string{"row", "column", "both"}, "a table's first row or column of numbers holds labels")
	flags.Var(&file.limit, "max-size", "refuse a matrix that takes more memory than this")
	return cmd
}

func runSolve(cmd *cobra.Command, s *settings, file input) error {
	if err := s.validate(); err != nil {
		return err
	}
	m, err := file.read(cmd)
	if err != nil {
		return err
	}
	for _, note := range m.Notes {
		notify(cmd, "%s: %s", file.name(), note)
	}
	precision, err := s.precisionFor(strings.TrimPrefix(fmt.Sprintf("%T", m.Data), "[]"))
	if err != nil {
		return err
	}
	r, err := precision.solveFile(cmd, s, filepath.Base(file.name()), m)
	if detail := (*cueig.Error)(nil); errors.As(err, &detail) && detail.Row >= 0 {
		return fmt.Errorf("%s: %w (rows and columns count from 0)", file.name(), err)
	}
	if err != nil {
		return err
	}
	return r.deliver(cmd, s, r.printValues)
}

func (f input) name() string {
	if f.path == "-" {
		return "stdin"
	}
	return f.path
}

func (f input) read(cmd *cobra.Command) (*matfile.Matrix, error) {
	stream := cmd.InOrStdin()
	if f.path != "-" {
		file, err := os.Open(f.path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		stream = file
	}
	if !isTerminal(stream) {
		defer startProgress(cmd, "reading").finish()
	}
	m, err := matfile.Read(stream, matfile.Options{
		Variable: f.variable,
		Qubits:   int(f.qubits),
		Decimal:  map[string]byte{"point": '.', "comma": ','}[f.decimal],
		Labels: map[string]matfile.Labels{
			"row": matfile.LabelsInFirstRow, "column": matfile.LabelsInFirstColumn, "both": matfile.LabelsInFirstRow | matfile.LabelsInFirstColumn,
		}[f.labels],
		Limit: f.limit,
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name(), err)
	}
	return m, nil
}

func (in[T]) solveFile(cmd *cobra.Command, s *settings, title string, m *matfile.Matrix) (*report, error) {
	j, err := newJob[T](cmd, s, title, m.N, m.Count, m.Stack)
	if err != nil {
		return nil, err
	}
	a := entriesOf[T](m)
	var opts []cueig.Option
	if m.RowMajor {
		opts = append(opts, cueig.RowMajor())
	}
	if err := j.solve(a, opts...); err != nil {
		return nil, err
	}
	j.measure(func(member int) []T {
		matrix := a[member*m.N*m.N : (member+1)*m.N*m.N]
		if m.RowMajor && scalar.IsComplex[T]() { // a Hermitian matrix's transpose is its conjugate
			for i, v := range matrix {
				matrix[i] = scalar.Narrow[T](cmplx.Conj(scalar.Widen(v)))
			}
		}
		return matrix
	})
	return j.report, j.save()
}

// entriesOf returns the entries of m in type T, converting them only if it must.
func entriesOf[T cueig.Scalar](m *matfile.Matrix) []T {
	switch a := m.Data.(type) {
	case []float32:
		return dense.Convert[T](a)
	case []float64:
		return dense.Convert[T](a)
	case []complex64:
		return dense.Convert[T](a)
	}
	return dense.Convert[T](m.Data.([]complex128))
}

// printValues prints a value on each line, or a member of a stack, and then the summary as comments:
// numpy.loadtxt reads the whole.
func (r *report) printValues(text *bytes.Buffer) {
	for i, v := range r.values {
		separator := byte('\n')
		if r.stack && (i+1)%r.k != 0 {
			separator = ' '
		}
		text.Write(append(strconv.AppendFloat(text.AvailableBuffer(), v, 'g', -1, 64), separator))
	}
	for _, line := range r.summary() {
		fmt.Fprintln(text, "#", line)
	}
}
