package matfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cueig/cueig/internal/base/dense"
)

// isTridiagonalList recognises the layout of LAPACK's tridiagonal test matrices (STCollection): the
// order, and then for each row its number, its diagonal entry and the entry to the right of that.
func isTridiagonalList(head []line) bool {
	if len(head) < 3 {
		return false
	}
	if n, err := strconv.Atoi(head[0].text); err != nil || n < 2 {
		return false
	}
	for i, line := range head[1:min(len(head), 4)] {
		if fields := strings.Fields(clip(line.text)); len(fields) != 3 || fields[0] != strconv.Itoa(i+1) {
			return false
		}
	}
	return true
}

func readTridiagonal(text *lines, options Options) (*Matrix, error) {
	text.nextData()
	n, err := strconv.Atoi(text.text)
	if err != nil {
		return nil, text.errorf("want the order of a tridiagonal matrix, not %.80q%s", text.text, orSkip(text.number))
	}
	a, err := newAssembly(n, n, storage{}, options.bounds())
	if err != nil {
		return nil, err
	}
	var diagonal, beside []float64
	for text.nextData() {
		var fields [3]string
		complete := text.fields(fields[:])
		d, dOK := parseFloat(fields[1])
		e, eOK := parseFloat(fields[2])
		if row := len(diagonal) + 1; !complete || !dOK || !eOK || fields[0] != strconv.Itoa(row) || row > n {
			return nil, text.errorf("want row %d of %d of a tridiagonal matrix, not %.80q%s", row, n, text.text, orSkip(text.number))
		}
		diagonal, beside = append(diagonal, d), append(beside, e)
		text.credit(1)
	}
	if len(diagonal) != n {
		return nil, fmt.Errorf("the first line declares %d rows, but the file has %d", n, len(diagonal))
	}
	if options.Layout == "" && n == 3 && slices.Equal([]float64{diagonal[0], beside[0], beside[1]}, []float64{2, 3, diagonal[2]}) {
		return nil, errors.New("this is both a tridiagonal list and a symmetric table: say --layout tridiagonal or --layout table")
	}
	if options.Layout == "" && diagonal[0] == 1 && beside[n-1] != 0 && counts(dense.Convert[complex128](diagonal)) {
		return nil, errors.New("this is both a tridiagonal list and a list of diagonal entries: say --layout tridiagonal or --layout entries")
	}
	for i := range n {
		err = errors.Join(err, a.add(i, i, complex(diagonal[i], 0)))
		if e := complex(beside[i], 0); i+1 < n {
			err = errors.Join(err, a.add(i+1, i, e), a.add(i, i+1, e))
		}
	}
	m := a.matrix()
	m.Notes = []string{"read each line as a row's number, diagonal entry and next entry of a tridiagonal matrix"}
	return m, err
}
