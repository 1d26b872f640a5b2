package main

import (
	"errors"
	"fmt"
	"math/cmplx"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/base/scalar"
	"github.com/cueig/cueig/internal/tool/cli"
	"github.com/cueig/cueig/internal/tool/matfile"
)

func newSolveCommand() *cobra.Command {
	cmd := cli.NewSolveCommand(library{}, matfile.DefaultLimit)
	cmd.Long = `Solve the Hermitian matrix in FILE, or on stdin, and print its eigenvalues in ascending order.

The format is known by its content: NumPy's .npy and .npz (scipy.sparse's too), MATLAB's .mat, HDF5,
Matrix Market, CSV and other tables, a matrix as MATLAB, Octave, NumPy or Mathematica prints it, JSON,
or a Pauli sum as it is typed or as OpenFermion, Qiskit, PennyLane or Cirq prints it. A stack of matrices is
solved as a batch. With --lowest or --highest, a large Pauli sum or sparse matrix is never made dense.

With --metric it solves A v = w B v. With --unitary the matrix is unitary, and the values are its phases.`
	cmd.Example = `  cueig solve H.mtx --check
  cueig solve model.mat --var Problem.A --lowest 10 --out result.mat
  cueig solve fock.npy --metric overlap.npy
  echo '0.5 [X0 X1] + 1.0 [Z0]' | cueig solve`
	return cmd
}

func (library) SolveFile(cmd *cobra.Command, s *cli.Settings, file cli.Input) (*cli.Report, error) {
	m, err := read(cmd, file, s.SparseFrom())
	if err != nil {
		return nil, err
	}
	file.Notify(cmd, m.Notes)
	metric, err := readMetric(cmd, s, m)
	if err != nil {
		return nil, err
	}
	name, err := s.Scalar(commonType(s.Unitary, m, metric))
	if err != nil {
		return nil, err
	}
	r, err := precisions[name].solveFile(cmd, s, filepath.Base(file.Name()), m, metric)
	if detail := (*cueig.Error)(nil); errors.As(err, &detail) && detail.Row >= 0 {
		return nil, fmt.Errorf("%s: %w (rows and columns count from 0)", file.Name(), err)
	}
	return r, err
}

func read(cmd *cobra.Command, file cli.Input, sparseFrom int) (*matfile.Matrix, error) {
	stream, done, err := file.Open(cmd)
	if err != nil {
		return nil, err
	}
	defer done()
	if !cli.IsTerminal(stream) {
		defer startProgress(cmd, "reading").finish()
	}
	options := file.Options()
	options.SparseFrom = sparseFrom
	m, err := matfile.Read(stream, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return m, nil
}

func (in[T]) solveFile(cmd *cobra.Command, s *cli.Settings, title string, m, metric *matfile.Matrix) (*cli.Report, error) {
	if m.Operator != nil {
		j, err := solveOperator[T](cmd, s, title, *m.Operator)
		if err != nil {
			return nil, err
		}
		return j.report, j.save()
	}
	j, err := newJob[T](cmd, s, title, m.N, m.Count, m.Stack)
	if err != nil {
		return nil, err
	}
	var a []T
	a, j.exponents = entriesOf[T](m)
	j.result.Axes = m.Axes
	switch {
	case s.Unitary:
		return j.report, j.solveUnitary(byColumns(a, m))
	case metric != nil:
		return j.report, j.solveWithMetric(byColumns(a, m), metric)
	}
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
func entriesOf[T cueig.Scalar](m *matfile.Matrix) (_ []T, exponents []int) {
	switch a := m.Data.(type) {
	case []float32:
		return convert[T](a, m.N)
	case []float64:
		return convert[T](a, m.N)
	case []complex64:
		return convert[T](a, m.N)
	}
	return convert[T](m.Data.([]complex128), m.N)
}
