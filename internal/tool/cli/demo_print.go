package cli

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cueig/cueig/internal/tool/chart"
)

// printComparison prints a demo: what was solved, the known answers beside ours, and the spectrum.
func (r *Report) printComparison(text *bytes.Buffer) {
	title := r.title
	if r.unit != "" {
		title += " (" + r.unit + ")"
	}
	fmt.Fprintf(text, "%s\n%s\n\n", title, strings.Join(r.summary(), "\n"))

	width, exact := 0, false
	for _, c := range r.Known {
		width, exact = max(width, len(c.Name)), exact || c.Tolerance > 0
	}
	if len(r.Known) == 0 {
		fmt.Fprintln(text, "No selected level has a known value to set beside it; --json lists the levels.")
	} else {
		fmt.Fprintf(text, "%*s  %21s  %21s  %10s\n", width, "", "cueig", "known", "difference")
	}
	for _, c := range r.Known {
		remark := ""
		if c.Wrong() {
			remark = "  WRONG"
		} else if c.Tolerance == 0 {
			remark = "  (an estimate)"
		}
		fmt.Fprintf(text, "%-*s  %21.15g  %21.15g  %10.1e%s\n", width, c.Name, c.Ours, c.Known, math.Abs(c.Ours-c.Known), remark)
	}
	if exact && r.Verdict() == nil {
		fmt.Fprintln(text, "\nThe result agrees with the known answer, to rounding.")
	}
	if r.history != nil {
		printHistory(text, r.history)
	}
	if enough := 256; !r.Stack && len(r.Values) >= enough {
		printDensity(text, r.Values)
	}
}

// A chart in text has so many columns and lines, and eight steps to a line.
const chartColumns, chartLines, chartSteps = 75, 6, 8 * chartLines

// printDensity draws a histogram of the levels.
func printDensity(text *bytes.Buffer, levels []float64) {
	const barWidth = 3
	counts, low, high := chart.Histogram(levels, chartColumns/barWidth)
	tallest := slices.Max(counts)
	printBars(text, "Density of states", low, high, func(column int) int {
		return (chartSteps*counts[column/barWidth] + tallest - 1) / tallest // rounded up, so that a lone level shows
	})
}

// printHistory draws the last level's population.
func printHistory(text *bytes.Buffer, h *chart.History) {
	level, last := len(h.Names)-1, len(h.Times)-1
	printBars(text, fmt.Sprintf("Population of the %s level, from 0 to 1, against ns", h.Names[level]), h.Times[0], h.Times[last],
		func(column int) int {
			return int(math.Round(chartSteps * h.Populations[level][column*last/(chartColumns-1)]))
		})
}

// printBars draws with block characters. A height is in steps.
func printBars(text *bytes.Buffer, title string, low, high float64, height func(column int) int) {
	blocks := []rune(" ▁▂▃▄▅▆▇█")
	fmt.Fprintf(text, "\n%s\n", title)
	for line := chartLines - 1; line >= 0; line-- {
		row := make([]rune, chartColumns)
		for column := range row {
			row[column] = blocks[max(0, min(8, height(column)-8*line))]
		}
		fmt.Fprintln(text, strings.TrimRight(string(row), " "))
	}
	fmt.Fprintf(text, "%-12.4g%*.4g\n", low, chartColumns-12, high)
}
