package cli

import (
	"errors"
	"strconv"

	"github.com/cueig/cueig/cgo/cueig"
)

// sparseOrder is where the library starts to iterate. Below it a matrix costs little.
const sparseOrder = 4096

// SparseFrom returns the order from which an operator should not be made a matrix, or 0 if every one must.
func (s *Settings) SparseFrom() int {
	switch {
	case s.lowest == 0 && s.highest == 0 || s.Unitary || s.Metric.Path != "":
		return 0
	case s.Method() == cueig.Iterative:
		return 1
	}
	return sparseOrder
}

// StaysSparse says so of an operator of order n.
func (s *Settings) StaysSparse(n int) bool { return s.SparseFrom() > 0 && n >= s.SparseFrom() }

// OperatorOptions returns the options that only an operator takes.
func (s *Settings) OperatorOptions() []cueig.Option {
	if s.Tolerance == 0 {
		return nil
	}
	return []cueig.Option{cueig.Tolerance(float64(s.Tolerance))}
}

// A Fraction is a flag that takes a number between 0 and 1. It is 0 if the flag was not given.
type Fraction float64

func (f *Fraction) String() string { return strconv.FormatFloat(float64(*f), 'g', -1, 64) }

// Type names the value in a flag's help.
func (*Fraction) Type() string { return "float" }

// Set reads the number.
func (f *Fraction) Set(text string) error {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || !(x > 0 && x < 1) {
		return errors.New("want a number between 0 and 1, such as 1e-9")
	}
	*f = Fraction(x)
	return nil
}
