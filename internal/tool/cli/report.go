package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/check/accuracy"
	"github.com/cueig/cueig/internal/tool/atomicfile"
	"github.com/cueig/cueig/internal/tool/chart"
	"github.com/cueig/cueig/internal/tool/matfile"
	"github.com/cueig/cueig/internal/tool/workload"
)

// A Report is what the user is told: K values for each of Count matrices of order N.
type Report struct {
	N, K, Count int
	First       int  // the index of the first value among all, as in workload.Solution
	Stack       bool // the members have an axis, even if Count is 1
	Values      []float64

	Backend   cueig.Backend
	Algorithm fmt.Stringer // a cueig.Algorithm, or one of ELPA's solvers
	Reason    string
	Seconds   float64
	Cluster   *Cluster              // from cueig-mpi
	Known     []workload.Comparison // in a demo
	Excused   float64               // the residual, in ulp, that --tolerance allows

	title, unit, scalar string
	errors              *accuracy.Errors // with --check
	parameter           string           // of a sweep
	points              []float64        // its values
	history             *chart.History   // of a demo that is played in time
}

// A Cluster says how an MPI job went.
type Cluster struct {
	Grid         [2]int  `json:"grid"`
	Block        int     `json:"block"`
	TotalSeconds float64 `json:"total_seconds"`
	PeakBytes    int64   `json:"peak_bytes"` // of the largest rank
}

// NewReport starts the report on count matrices of order n, which are solved in the named scalar type.
func (s *Settings) NewReport(title, scalar string, n, count int, stack bool) (*Report, error) {
	first, k, err := s.pairs(n, stack)
	if err != nil {
		return nil, err
	}
	r := &Report{N: n, K: k, Count: count, First: first, Stack: stack, Algorithm: cueig.Auto, title: title, scalar: scalar}
	if s.Check {
		r.errors = new(accuracy.Errors)
	}
	return r, nil
}

// AddErrors takes in what --check found in one member. The report keeps the worst.
func (r *Report) AddErrors(e accuracy.Errors) { *r.errors = r.errors.Max(e) }

// deliver prints the report, as JSON or with printText, draws its plots, and returns its verdict.
func (r *Report) deliver(cmd *cobra.Command, s *Settings, printText func(*bytes.Buffer)) error {
	var text bytes.Buffer
	if !s.json {
		printText(&text)
	} else if err := json.NewEncoder(&text).Encode(r.object()); err != nil {
		return errors.Join(r.Verdict(), err)
	}
	if _, err := text.WriteTo(cmd.OutOrStdout()); err != nil {
		return err
	}
	return errors.Join(r.Verdict(), r.draw(cmd, s.plot, r.drawMain), r.draw(cmd, s.plotDensity, chart.Spectrum.DrawDensity))
}

// Verdict returns an error if the check failed, or a known answer was missed.
func (r *Report) Verdict() error {
	if r.errors != nil {
		e := *r.errors
		if r.residualIsExcused() {
			e.Residual, e.ColumnResidual = 0, 0
		}
		if err := e.Check(r.N); err != nil {
			return fmt.Errorf("the check failed: %w", err)
		}
	}
	if i := slices.IndexFunc(r.Known, workload.Comparison.Wrong); i >= 0 {
		c := r.Known[i]
		return fmt.Errorf("%s is %.16g, but is known to be %.16g within %.1e", c.Name, c.Ours, c.Known, c.Tolerance)
	}
	return nil
}

// residualIsExcused reports whether --tolerance allows the residual that --check found.
func (r *Report) residualIsExcused() bool { return r.errors.ColumnResidual <= r.Excused }

type jsonReport struct {
	N             int                   `json:"n"`
	Type          string                `json:"type"`
	Backend       string                `json:"backend"`
	Algorithm     string                `json:"algorithm"`
	Reason        string                `json:"reason"`
	Seconds       float64               `json:"seconds"`
	Residual      *float64              `json:"residual,omitempty"`
	Orthogonality *float64              `json:"orthogonality,omitempty"`
	Known         []workload.Comparison `json:"known,omitempty"`
	Points        []float64             `json:"points,omitempty"`
	*Cluster
	Values any `json:"values"`
}

func (r *Report) object() jsonReport {
	o := jsonReport{
		N: r.N, Type: r.scalar, Backend: r.Backend.String(), Algorithm: r.Algorithm.String(), Reason: r.Reason,
		Seconds: r.Seconds, Known: r.Known, Points: r.points, Cluster: r.Cluster,
	}
	if r.errors != nil {
		o.Residual, o.Orthogonality = &r.errors.Residual, &r.errors.Orthogonality
	}
	values := append([]float64{}, r.Values...) // never null
	o.Values = values
	if r.Stack {
		members := make([][]float64, r.Count)
		for m := range members {
			members[m] = values[m*r.K : (m+1)*r.K]
		}
		o.Values = members
	}
	return o
}

// summary returns lines on the solve and, with --check, one on its errors.
func (r *Report) summary() []string {
	what := fmt.Sprintf("Order %d", r.N)
	if r.Stack {
		what = fmt.Sprintf("%d matrices of order %d", r.Count, r.N)
	}
	lines := []string{
		fmt.Sprintf("%s, %s: solved in %s on the %s by %s", what, r.scalar, formatSeconds(r.Seconds), strings.ToUpper(r.Backend.String()), r.Algorithm),
		"Why there: " + r.Reason,
	}
	if c := r.Cluster; c != nil {
		lines = append(lines, fmt.Sprintf("Ranks: %d x %d, with at most %v each; %s in all",
			c.Grid[0], c.Grid[1], matfile.Size(c.PeakBytes), formatSeconds(c.TotalSeconds)))
	}
	if r.errors != nil {
		lines = append(lines, fmt.Sprintf("Check: residual %.3g, orthogonality %.3g (LAPACK's ratios, which pass under %d)",
			r.errors.Residual, r.errors.Orthogonality, accuracy.RatioLimit))
		if r.errors.Residual >= accuracy.RatioLimit && r.residualIsExcused() {
			lines = append(lines, "The residual passes because --tolerance allows it.")
		}
	}
	return lines
}

func formatSeconds(seconds float64) string {
	if seconds < 0.9995 {
		return fmt.Sprintf("%.3g ms", 1000*seconds)
	}
	return fmt.Sprintf("%.2f s", seconds)
}

// drawMain draws the populations if there are any, and otherwise the levels.
func (r *Report) drawMain(spectrum chart.Spectrum, w io.Writer, f chart.Format) error {
	if r.history == nil {
		return spectrum.DrawLevels(w, f)
	}
	r.history.Title = fmt.Sprintf("%s %s", r.title, r.unit)
	return r.history.Draw(w, f)
}

func (r *Report) draw(cmd *cobra.Command, path string, draw func(chart.Spectrum, io.Writer, chart.Format) error) error {
	if path == "" {
		return nil
	}
	spectrum := chart.Spectrum{Title: r.title, Unit: r.unit, Levels: r.Values, K: r.K, First: r.First, Parameter: r.parameter, Points: r.points}
	if r.Stack && r.points == nil {
		spectrum.Parameter = "member"
		for m := range r.Count {
			spectrum.Points = append(spectrum.Points, float64(m))
		}
	}
	format, _ := chart.FormatOf(path)
	return atomicfile.Write(cmd.Context(), path, func(w io.Writer) error { return draw(spectrum, w, format) })
}
