package main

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
	"github.com/cueig/cueig/internal/accuracy"
	"github.com/cueig/cueig/internal/atomicfile"
	"github.com/cueig/cueig/internal/chart"
	"github.com/cueig/cueig/internal/workload"
)

// A report is what the user is told: k values for each of count matrices of order n.
type report struct {
	title, unit string
	n, k, count int
	stack       bool
	scalar      string
	values      []float64
	info        cueig.Info
	seconds     float64
	errors      *accuracy.Errors // with --check

	parameter string    // of a sweep
	points    []float64 // its values

	known []workload.Comparison // in a demo
}

// deliver prints the report, as JSON or with printText, draws its plots, and returns its verdict.
func (r *report) deliver(cmd *cobra.Command, s *settings, printText func(*bytes.Buffer)) error {
	var text bytes.Buffer
	if !s.json {
		printText(&text)
	} else if err := json.NewEncoder(&text).Encode(r.object()); err != nil {
		return errors.Join(r.verdict(), err)
	}
	if _, err := text.WriteTo(cmd.OutOrStdout()); err != nil {
		return err
	}
	return errors.Join(r.verdict(), r.draw(cmd, s.plot, chart.Spectrum.DrawLevels), r.draw(cmd, s.plotDensity, chart.Spectrum.DrawDensity))
}

func (r *report) verdict() error {
	if r.errors != nil {
		if err := r.errors.Check(r.n); err != nil {
			return fmt.Errorf("the check failed: %w", err)
		}
	}
	if i := slices.IndexFunc(r.known, workload.Comparison.Wrong); i >= 0 {
		c := r.known[i]
		return fmt.Errorf("%s is %.16g, but is known to be %.16g within %.1e", c.Name, c.Ours, c.Known, c.Tolerance)
	}
	return nil
}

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
	Values        any                   `json:"values"`
}

func (r *report) object() jsonReport {
	o := jsonReport{
		N: r.n, Type: r.scalar, Backend: r.info.Backend.String(), Algorithm: r.info.Algorithm.String(), Reason: r.info.Reason,
		Seconds: r.seconds, Known: r.known, Points: r.points,
	}
	if r.errors != nil {
		o.Residual, o.Orthogonality = &r.errors.Residual, &r.errors.Orthogonality
	}
	values := append([]float64{}, r.values...) // never null
	o.Values = values
	if r.stack {
		members := make([][]float64, r.count)
		for m := range members {
			members[m] = values[m*r.k : (m+1)*r.k]
		}
		o.Values = members
	}
	return o
}

// summary returns a line on the solve and, with --check, one on its errors.
func (r *report) summary() []string {
	what := fmt.Sprintf("Order %d", r.n)
	if r.stack {
		what = fmt.Sprintf("%d matrices of order %d", r.count, r.n)
	}
	lines := []string{
		fmt.Sprintf("%s, %s: solved in %s on the %s by %s", what, r.scalar, formatSeconds(r.seconds), strings.ToUpper(r.info.Backend.String()), r.info.Algorithm),
		"Why there: " + r.info.Reason,
	}
	if r.errors != nil {
		lines = append(lines, fmt.Sprintf("Check: residual %.3g, orthogonality %.3g (LAPACK's ratios, which pass under %d)",
			r.errors.Residual, r.errors.Orthogonality, accuracy.RatioLimit))
	}
	return lines
}

func formatSeconds(seconds float64) string {
	if seconds < 0.9995 {
		return fmt.Sprintf("%.3g ms", 1000*seconds)
	}
	return fmt.Sprintf("%.2f s", seconds)
}

func (r *report) draw(cmd *cobra.Command, path string, draw func(chart.Spectrum, io.Writer, chart.Format) error) error {
	if path == "" {
		return nil
	}
	spectrum := chart.Spectrum{Title: r.title, Unit: r.unit, Levels: r.values, K: r.k, Parameter: r.parameter, Points: r.points}
	if r.stack && r.points == nil {
		spectrum.Parameter = "member"
		for m := range r.count {
			spectrum.Points = append(spectrum.Points, float64(m))
		}
	}
	format, _ := chart.FormatOf(path)
	return atomicfile.Write(cmd.Context(), path, func(w io.Writer) error { return draw(spectrum, w, format) })
}
