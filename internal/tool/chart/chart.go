// Package chart draws spectra and populations, as SVG or PNG.
package chart

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	width, height = 7 * vg.Inch, 4.2 * vg.Inch
	margin        = 10 // points
	pngResolution = 150
)

// palette is Okabe and Ito's, which colour-blind readers can tell apart, without its yellow.
var palette = []color.Color{
	color.RGBA{0x00, 0x72, 0xb2, 0xff}, color.RGBA{0xd5, 0x5e, 0x00, 0xff}, color.RGBA{0x00, 0x9e, 0x73, 0xff},
	color.RGBA{0xcc, 0x79, 0xa7, 0xff}, color.RGBA{0xe6, 0x9f, 0x00, 0xff}, color.RGBA{0x56, 0xb4, 0xe9, 0xff},
}

// A Spectrum is K ascending levels at each of one or more points.
type Spectrum struct {
	Title, Unit string
	Levels      []float64
	K           int
	First       int       // the index of the first level; negative if it is not known
	Parameter   string    // what varies from point to point
	Points      []float64 // its values; nil for a single matrix
}

// A Format is "svg" or "png".
type Format string

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	if f := strings.ToLower(filepath.Ext(path)); f == ".svg" || f == ".png" {
		return Format(f[1:]), nil
	}
	return "", fmt.Errorf("%s: the name must end in .svg or .png", path)
}

var errEmpty = errors.New("there are no levels to plot")

// DrawLevels plots the levels against their index or, with several points, against the parameter.
func (s Spectrum) DrawLevels(w io.Writer, f Format) error {
	if len(s.Levels) == 0 {
		return errEmpty
	}
	p := newPlot(s.Title)
	levels := s.scaleFor(&p.Y)
	if len(s.Points) > 1 {
		p.X.Label.Text = s.Parameter
		for k := range s.K {
			curve := &plotter.Line{LineStyle: draw.LineStyle{Color: palette[k%len(palette)], Width: vg.Points(min(1.5, 0.3+20/float64(s.K)))}}
			for m, x := range s.Points {
				curve.XYs = append(curve.XYs, plotter.XY{X: x, Y: levels[m*s.K+k]})
			}
			p.Add(curve)
		}
		return render(w, f, p)
	}
	p.X.Label.Text, p.X.Tick.Marker = "index", roundTicks{leastStep: 1}
	if s.First < 0 {
		p.X.Label.Text = "index among those selected"
	}
	dots := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: palette[0], Shape: draw.CircleGlyph{}, Radius: vg.Points(min(3, 1+60/float64(s.K)))}}
	for k, level := range levels {
		dots.XYs = append(dots.XYs, plotter.XY{X: float64(max(s.First, 0) + k), Y: level})
	}
	p.Add(dots)
	return render(w, f, p)
}

// DrawDensity plots the density of states: a histogram of all the levels, with area 1.
func (s Spectrum) DrawDensity(w io.Writer, f Format) error {
	if len(s.Levels) == 0 {
		return errEmpty
	}
	p := newPlot(s.Title)
	levels := s.scaleFor(&p.X)
	counts, low, high := Histogram(levels, min(100, max(10, int(math.Sqrt(float64(len(levels)))))))
	bars := &plotter.Histogram{Width: (high - low) / float64(len(counts)), FillColor: palette[0], LineStyle: draw.LineStyle{Color: color.White, Width: 0.4}}
	for i, count := range counts {
		left := low + float64(i)*bars.Width
		bars.Bins = append(bars.Bins, plotter.HistogramBin{Min: left, Max: left + bars.Width, Weight: float64(count)})
	}
	bars.Normalize(1)
	p.Y.Label.Text = "density of states"
	p.Add(bars)
	return render(w, f, p)
}

// Histogram counts values in equal bins between low and high, which enclose them all.
func Histogram(values []float64, bins int) (counts []int, low, high float64) {
	low, high = extent(values)
	counts = make([]int, bins)
	for _, v := range values {
		counts[min(bins-1, int((v-low)/(high-low)*float64(bins)))]++
	}
	return counts, low, high
}

// extent returns the range of values, widened if they differ only by rounding.
func extent(values []float64) (low, high float64) {
	low, high = slices.Min(values), slices.Max(values)
	if size := max(math.Abs(low), math.Abs(high)); high-low <= 1e-12*size {
		pad := cmp.Or(size/10, 1)
		return low - pad, high + pad
	}
	return low, high
}

// scaleFor sets up the axis of the levels, and returns them in its units. Very large or small ones
// are divided by a power of ten, which the label gives.
func (s Spectrum) scaleFor(axis *plot.Axis) []float64 {
	levels, unit := s.Levels, s.Unit
	size := max(-slices.Min(levels), slices.Max(levels))
	if size != 0 && (size < 1e-2 || size >= 1e5) {
		_, exponent, _ := strings.Cut(fmt.Sprintf("%e", size), "e") // math.Log10 is wrong for denormals
		power, _ := strconv.Atoi(exponent)
		unit = strings.TrimSpace(fmt.Sprintf("1e%d %s", power, unit))
		levels = slices.Clone(levels)
		for i := range levels {
			levels[i] = levels[i] / math.Pow10(power/2) / math.Pow10(power-power/2) // 10^power may be denormal
		}
	}
	axis.Label.Text = "eigenvalue"
	if unit != "" {
		axis.Label.Text += " (" + unit + ")"
	}
	axis.Min, axis.Max = extent(levels)
	return levels
}

// roundTicks marks an axis at multiples of 1, 2 or 5 times a power of ten, from leastStep up.
type roundTicks struct{ leastStep float64 }

func (t roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	const most = 8
	rough := max(t.leastStep, (high-low)/most)
	power := math.Floor(math.Log10(rough))
	step := math.Pow(10, power)
	for _, factor := range []float64{2, 2.5, 2} {
		if step < rough {
			step *= factor
		}
	}
	decimals := max(0, -int(math.Floor(math.Log10(1.5*step))))
	for i := range most + 1 {
		if x := (math.Ceil(low/step) + float64(i)) * step; x <= high {
			ticks = append(ticks, plot.Tick{Value: x, Label: strconv.FormatFloat(x, 'f', decimals, 64)})
		}
	}
	return ticks
}

func newPlot(title string) *plot.Plot {
	p := plot.New()
	// A title can be a file's name. It is drawn as plain text, less what XML cannot hold.
	p.Title.Text = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, title)
	p.Title.Padding = margin
	p.X.Tick.Marker, p.Y.Tick.Marker = roundTicks{}, roundTicks{}
	for _, style := range []*draw.TextStyle{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label} {
		style.Font = font.Font{Typeface: "Liberation", Variant: "Sans", Size: style.Font.Size}
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{0xe4}, color.Gray{0xe4}
	p.Add(grid)
	return p
}

func render(w io.Writer, f Format, p *plot.Plot) error {
	var canvas vg.CanvasWriterTo = vgsvg.New(width, height)
	if f == "png" {
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(pngResolution))}
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	p.Draw(draw.Crop(page, margin, -2*margin, margin, -margin))
	_, err := canvas.WriteTo(w)
	return err
}
