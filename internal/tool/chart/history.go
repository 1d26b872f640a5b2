package chart

import (
	"io"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A History is the populations of some levels at two or more ascending times, in nanoseconds.
type History struct {
	Title       string
	Times       []float64
	Names       []string
	Populations [][]float64 // by level and time
}

// Draw plots the populations against time.
func (h History) Draw(w io.Writer, f Format) error {
	p := newPlot(h.Title)
	p.X.Label.Text, p.Y.Label.Text = "time (ns)", "population"
	p.Y.Min, p.Y.Max = 0, 1
	p.Legend.Top, p.Legend.TextStyle.Font = true, p.X.Label.TextStyle.Font
	for level, populations := range h.Populations {
		curve := &plotter.Line{LineStyle: draw.LineStyle{Color: palette[level%len(palette)], Width: vg.Points(1.5)}}
		for i, t := range h.Times {
			curve.XYs = append(curve.XYs, plotter.XY{X: t, Y: populations[i]})
		}
		p.Add(curve)
		p.Legend.Add(h.Names[level], curve)
	}
	return render(w, f, p)
}
