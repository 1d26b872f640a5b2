// Plot draws docs/speed.svg from the first table of docs/performance.md. Run it in the module's root.
package main

import (
	"errors"
	"image/color"
	"log"
	"os"
	"regexp"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A row starts with the order, our time and cuSOLVER's.
var row = regexp.MustCompile(`(?m)^\| ([\d,]+) \| ([\d,.]+) \| ([\d,.]+) \|`)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	page, err := os.ReadFile("docs/performance.md")
	if err != nil {
		return err
	}
	p := plot.New()
	p.Title.Text = "All eigenpairs, float64, H100"
	p.X.Label.Text, p.Y.Label.Text = "order", "milliseconds"
	p.X.Scale, p.Y.Scale = plot.LogScale{}, plot.LogScale{}
	p.X.Tick.Marker, p.Y.Tick.Marker = plot.LogTicks{Prec: 5}, plot.LogTicks{Prec: 5}
	p.Legend.Top, p.Legend.Left = true, true
	p.Add(plotter.NewGrid())
	for _, series := range []struct {
		name   string
		column int
		ink    color.Color
	}{{"cuSOLVER", 3, color.Gray{Y: 110}}, {"cueig", 2, color.RGBA{G: 114, B: 178, A: 255}}} {
		points, err := read(string(page), series.column)
		if err != nil {
			return err
		}
		line, dots, err := plotter.NewLinePoints(points)
		if err != nil {
			return err
		}
		line.Color, dots.Color, dots.Shape = series.ink, series.ink, draw.CircleGlyph{}
		p.Add(line, dots)
		p.Legend.Add(series.name, line, dots)
	}
	return p.Save(16*vg.Centimeter, 10*vg.Centimeter, "docs/speed.svg")
}

// read returns one column of the table against the order.
func read(page string, column int) (plotter.XYs, error) {
	var points plotter.XYs
	for _, cells := range row.FindAllStringSubmatch(page, -1) {
		x, errX := strconv.ParseFloat(strings.ReplaceAll(cells[1], ",", ""), 64)
		y, errY := strconv.ParseFloat(strings.ReplaceAll(cells[column], ",", ""), 64)
		if err := errors.Join(errX, errY); err != nil {
			return nil, err
		}
		points = append(points, plotter.XY{X: x, Y: y})
	}
	if len(points) == 0 {
		return nil, errors.New("the page has no table of times")
	}
	return points, nil
}
