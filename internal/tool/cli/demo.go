package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/internal/tool/workload"
)

// A model is a workload's parameters, which its flags set.
type model interface {
	Problem() (workload.Problem, error)
}

// NewDemoCommand returns the demo command, with a child for each workload.
func NewDemoCommand(e Engine) *cobra.Command {
	s := new(Settings)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Solve a physical model, and compare with its known answer",
		Long: `Build a Hamiltonian, solve it, and print its known answer beside ours. A difference beyond rounding
is a failure. With no workload named, it solves an Ising chain of 10 spins.`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unknown workload %q: choose from %s", args[0], demoNames(cmd))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := runDemo(cmd, e, s, workload.Ising{Sites: 10, J: 1, Field: 1})
			if err == nil && !s.json {
				cmd.PrintErrf("\nMore with '%s NAME': %s.\n", cmd.CommandPath(), demoNames(cmd))
			}
			return err
		},
	}
	s.register(cmd.PersistentFlags())
	for _, d := range demos {
		cmd.AddCommand(d.command(e, s))
	}
	return cmd
}

func demoNames(cmd *cobra.Command) string {
	var names []string
	for _, child := range cmd.Commands() {
		names = append(names, child.Name())
	}
	return strings.Join(names, ", ")
}

func (d demo) command(e Engine, s *Settings) *cobra.Command {
	cmd := &cobra.Command{Use: d.name, Short: d.summary, Args: cobra.NoArgs}
	m := d.bind(cmd.Flags())
	var points Positive
	family, varies := m.(sweepable)
	if varies {
		cmd.Flags().Var(&points, "sweep", "solve at this many `POINTS` of the field, offset charge or flux")
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if points > 0 {
			return runSweep(cmd, e, s, family, int(points))
		}
		return runDemo(cmd, e, s, m)
	}
	return cmd
}

func runDemo(cmd *cobra.Command, e Engine, s *Settings, m model) error {
	p, err := prepareDemo(cmd, e, s, m)
	if err != nil {
		return err
	}
	var ofPulse played
	if pulse, ok := m.(pulseModel); ok {
		err := e.Once(func() (err error) {
			ofPulse, err = pulse.play(cmd.Context(), s)
			return err
		})
		if err != nil {
			return err
		}
	}
	r, err := e.SolveProblem(cmd, s, p)
	if err != nil {
		return err
	}
	r.unit, r.Known, r.history = p.Unit, append(r.Known, ofPulse.known...), ofPulse.history
	return e.Once(func() error { return r.deliver(cmd, s, r.printComparison) })
}

func prepareDemo(cmd *cobra.Command, e Engine, s *Settings, m model) (workload.Problem, error) {
	if err := requireFinite(cmd.Flags()); err != nil {
		return workload.Problem{}, err
	}
	p, err := m.Problem()
	if err != nil {
		return p, Usagef("%w", err)
	}
	return p, s.validate(cmd, e, nil)
}
