package pauli

import (
	"slices"
	"testing"
)

func TestMatrices(t *testing.T) {
	for _, c := range []struct {
		name    string
		sum     Sum
		qubits  int
		real    bool
		columns []complex128
	}{
		{"identity", Sum{{2, String{}}}, 0, true, []complex128{2}},
		{"Y", Sum{{1, Letter('Y', 0)}}, 1, false, []complex128{0, 1i, -1i, 0}},
		{"qubit 0 is most significant", Sum{{1, Letter('Z', 0)}, {2, Letter('Z', 1)}}, 2, true,
			[]complex128{3, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -3}},
		{"YY", Sum{{1, Letter('Y', 0).With(Letter('Y', 1))}}, 2, true, []complex128{0, 0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, -1, 0, 0, 0}},
		{"XZ", Sum{{1, Letter('X', 0).With(Letter('Z', 1))}}, 2, true, []complex128{0, 0, 1, 0, 0, 0, 0, -1, 1, 0, 0, 0, 0, -1, 0, 0}},
	} {
		n := 1 << c.qubits
		got := make([]complex128, n*n)
		for j := range n {
			c.sum.Columns(c.qubits)(j, func(i int, v complex128) { got[j*n+i] += v })
		}
		if !slices.Equal(got, c.columns) || c.sum.Real() != c.real {
			t.Errorf("%s: %v, real %v", c.name, got, c.sum.Real())
		}
	}
}

func TestStringsAreBuiltAndMoved(t *testing.T) {
	s := Letter('X', 0).With(Letter('Y', 1)).With(Letter('I', 2)).With(Letter('Z', 3))
	if got := s.Move([]int{12, 0, 5, 1}); got != Letter('X', 12).With(Letter('Y', 0)).With(Letter('Z', 1)) {
		t.Errorf("got %v", got)
	}
	if !s.Overlaps(Letter('Z', 0)) || s.Overlaps(Letter('Y', 2)) {
		t.Error("X0 Y1 Z3 overlaps Z0, and not Y2")
	}
}
