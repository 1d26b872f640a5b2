package matfile

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Matrix Market file is a banner, comments, a line of sizes, and an entry on each line: with its
// row and column, from 1, in the coordinate form, and column after column in the array form. With a
// symmetry it lists one triangle.
type market struct {
	coordinate bool
	parts      int // numbers in a value: 0 for a pattern, 2 if complex
	symmetry   string
}

var marketBanner = regexp.MustCompile(`(?i)%\s*MatrixMarket[\s\x{a0}]+(matrix|vector)\b`)

func isMarketBanner(line string) bool { return marketBanner.MatchString(clip(line)) }

func readMarket(text *lines, options Options) (*Matrix, error) {
	for text.next() && !isMarketBanner(text.text) {
		if !isComment(text.text) {
			if err := text.skipTitle(text.line); err != nil {
				return nil, err
			}
		}
	}
	f, err := parseMarketBanner(text.text)
	if err != nil {
		return nil, text.errorf("%w", err)
	}
	a, declared, err := f.readSizes(text, options.bounds())
	if err != nil {
		return nil, err
	}
	a.pending = make([]entry, 0, min(declared, heldBack))
	found := 0
	var i, j int
	var seenBelow, seenAbove bool
	for i = f.firstRow(0); found < declared && text.nextData(); found++ {
		v, err := f.parseEntry(text, &i, &j)
		if err == nil {
			err = f.add(a, i, j, v)
		}
		if err != nil {
			return nil, text.errorf("%w: %.80q%s", err, text.text, orSkip(text.number))
		}
		seenBelow, seenAbove = seenBelow || i > j, seenAbove || i < j
		if seenBelow && seenAbove && f.symmetry != "general" {
			return nil, text.errorf("a %s file lists one triangle, but this has entries in both: if it lists all, declare it general", f.symmetry)
		}
		if i++; i == a.n { // where the array form goes next
			j++
			i = f.firstRow(j)
		}
		text.credit(1)
	}
	if text.nextData() {
		surplus := text.number
		for found++; text.nextData(); {
			found++
		}
		return nil, errorAt(surplus, "the header declares %d entries, but the file has %d%s", declared, found, orSkip(surplus))
	}
	if found != declared {
		return nil, fmt.Errorf("the header declares %d entries, but the file has %d", declared, found)
	}
	return a.matrix(), nil
}

func parseMarketBanner(line string) (f market, err error) {
	match := marketBanner.FindStringSubmatch(line)
	if match == nil || strings.EqualFold(match[1], "vector") {
		return f, errors.New("not a square matrix: it is a vector")
	}
	words := strings.Fields(strings.ToLower(fmt.Sprintf("%.200s", line[strings.Index(line, match[0])+len(match[0]):])))
	if len(words) != 3 {
		return f, errors.New(`the banner should end with three words, such as "coordinate real symmetric"`)
	}
	parts, known := map[string]int{"pattern": 0, "integer": 1, "unsigned-integer": 1, "real": 1, "double": 1, "complex": 2}[words[1]]
	f = market{words[0] == "coordinate", parts, words[2]}
	switch {
	case !f.coordinate && words[0] != "array":
		err = fmt.Errorf("the form %q is neither coordinate nor array", words[0])
	case !known || parts == 0 && !f.coordinate:
		err = fmt.Errorf("the %s form has no field %q", words[0], words[1])
	case !slices.Contains([]string{"general", "symmetric", "hermitian", "skew-symmetric"}, f.symmetry):
		err = fmt.Errorf("the symmetry %q is unknown", f.symmetry)
	}
	return f, err
}

// readSizes returns an empty matrix and the number of entries that should follow.
func (f market) readSizes(text *lines, limit bounds) (a *assembly, entries int, err error) {
	if !text.nextData() {
		return nil, 0, errors.New("the file is truncated: it ends before the line of sizes")
	}
	var sizes [3]int
	fields, want := make([]string, 2, 3), "rows and columns"
	if f.coordinate {
		fields, want = fields[:3], "rows, columns and entries"
	}
	ok := text.fields(fields)
	for k, field := range fields {
		sizes[k], err = strconv.Atoi(field)
		ok = ok && err == nil && sizes[k] >= 0
	}
	if !ok {
		return nil, 0, text.errorf("want the numbers of %s, not %.80q%s", want, text.text, orSkip(text.number))
	}
	if !f.coordinate {
		limit.sparseFrom = math.MaxInt // an array is dense
	}
	if a, err = newAssembly(sizes[0], sizes[1], storage{complex: f.parts == 2}, limit); err != nil {
		return nil, 0, err
	}
	if f.coordinate {
		return a, sizes[2], a.expect(sizes[2])
	}
	for j := range a.n {
		entries += a.n - f.firstRow(j)
	}
	return a, entries, nil
}

// firstRow returns the row at which the array form starts column j.
func (f market) firstRow(j int) int {
	switch f.symmetry {
	case "general":
		return 0
	case "skew-symmetric":
		return j + 1
	}
	return j
}

// parseEntry returns the value on the current line and, in the coordinate form, sets its place.
func (f market) parseEntry(text *lines, i, j *int) (complex128, error) {
	var buffer [4]string
	fields := buffer[:f.parts]
	if f.coordinate {
		fields = buffer[:f.parts+2]
	}
	if !text.fields(fields) {
		return 0, fmt.Errorf("want %d numbers", len(fields))
	}
	if f.coordinate {
		row, rowErr := strconv.Atoi(fields[0])
		col, colErr := strconv.Atoi(fields[1])
		if rowErr != nil || colErr != nil || row < 1 || col < 1 {
			return 0, errors.New("the row and column must be whole numbers from 1")
		}
		*i, *j, fields = row-1, col-1, fields[2:]
	}
	parts := [2]float64{1, 0}
	for k, field := range fields {
		var ok bool
		if parts[k], ok = parseFloat(field); !ok {
			return 0, errors.New("the value is not a number")
		}
	}
	return complex(parts[0], parts[1]), nil
}

// add stores an entry and its mirror image.
func (f market) add(a *assembly, i, j int, v complex128) error {
	if err := a.add(i, j, v); err != nil || i == j {
		return err
	}
	switch f.symmetry {
	case "symmetric":
		return a.add(j, i, v)
	case "hermitian":
		return a.add(j, i, cmplx.Conj(v))
	case "skew-symmetric":
		return a.add(j, i, -v)
	}
	return nil
}
