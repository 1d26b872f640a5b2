//go:build cueig_mpi

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"syscall"

	"github.com/cueig/cueig/internal/accuracy"
	"github.com/cueig/cueig/internal/matfile"
	"github.com/cueig/cueig/internal/workload"
)

// A report is what the user is told. Fields that the tool also has bear its names.
type report struct {
	title  string
	errors *accuracy.Errors

	N             int                   `json:"n"`
	Type          string                `json:"type"`
	Backend       string                `json:"backend"`
	Grid          [2]int                `json:"grid"`
	Block         int                   `json:"block"`
	Seconds       float64               `json:"seconds"` // in ELPA
	TotalSeconds  float64               `json:"total_seconds"`
	PeakBytes     int64                 `json:"peak_bytes"` // of the largest rank
	Residual      *float64              `json:"residual,omitempty"`
	Orthogonality *float64              `json:"orthogonality,omitempty"`
	Known         []workload.Comparison `json:"known,omitempty"`
	Values        []float64             `json:"values"`
}

func newReport(g *grid, title string, onGPU bool) *report {
	r := &report{title: title, N: g.n, Type: "float64", Backend: "cpu", Grid: g.shape, Block: g.block}
	if g.parts == 2 {
		r.Type = "complex128"
	}
	if onGPU {
		r.Backend = "gpu"
	}
	return r
}

func (r *report) setErrors(e *accuracy.Errors) {
	r.errors, r.Residual, r.Orthogonality = e, &e.Residual, &e.Orthogonality
}

func (r *report) verdict() error {
	if r.errors != nil {
		if err := r.errors.Check(r.N); err != nil {
			return fmt.Errorf("the check failed: %w", err)
		}
	}
	if i := slices.IndexFunc(r.Known, workload.Comparison.Wrong); i >= 0 {
		c := r.Known[i]
		return fmt.Errorf("%s is %.16g, but is known to be %.16g within %.1e", c.Name, c.Ours, c.Known, c.Tolerance)
	}
	return nil
}

// print gives a demo's comparisons, or else a value on each line, and then a summary as comments.
func (r *report) print(asJSON bool) error {
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(r)
	}
	var text bytes.Buffer
	if r.Known == nil {
		for _, v := range r.Values {
			fmt.Fprintln(&text, v)
		}
	} else {
		fmt.Fprintf(&text, "%s\n%-42s  %21s  %21s  %10s\n", r.title, "", "cueig-mpi", "known", "difference")
	}
	for _, c := range r.Known {
		remark := ""
		if c.Tolerance == 0 {
			remark = "  (an estimate)"
		}
		fmt.Fprintf(&text, "%-42s  %21.15g  %21.15g  %10.1e%s\n", c.Name, c.Ours, c.Known, math.Abs(c.Ours-c.Known), remark)
	}
	fmt.Fprintf(&text, "# Order %d, %s: solved in %.2f s by ELPA (%s) on %d x %d ranks; %.2f s in all, and at most %v for a rank\n",
		r.N, r.Type, r.Seconds, r.Backend, r.Grid[0], r.Grid[1], r.TotalSeconds, matfile.Size(r.PeakBytes))
	if r.errors != nil {
		fmt.Fprintf(&text, "# Check: residual %.3g, orthogonality %.3g (LAPACK's ratios, which pass under %d)\n",
			r.errors.Residual, r.errors.Orthogonality, accuracy.RatioLimit)
	}
	_, err := text.WriteTo(os.Stdout)
	return err
}

// peakMemory returns the most bytes that this process has had resident.
func peakMemory() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for bad arguments
	return 1024 * float64(usage.Maxrss)
}
