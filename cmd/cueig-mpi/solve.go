//go:build cueig_mpi

package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/internal/matfile"
)

func newSolveCommand(s *settings) *cobra.Command {
	var qubits int
	cmd := &cobra.Command{
		Use:   "solve FILE",
		Short: "Solve the matrix in a .npy file, or a Pauli sum, which every rank must be able to read",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := os.Open(args[0])
			if err := s.agree(err); err != nil {
				return err
			}
			defer func() { _ = file.Close() }()
			source, err := matfile.Open(file, qubits)
			if err := s.agree(err); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			for _, note := range source.Notes {
				cmd.PrintErrf("cueig-mpi: %s: %s\n", args[0], note)
			}
			return s.run(source, args[0], nil)
		},
	}
	cmd.Flags().IntVar(&qubits, "qubits", 0, "the number of qubits of a Pauli sum (default: as many as it names)")
	return cmd
}
