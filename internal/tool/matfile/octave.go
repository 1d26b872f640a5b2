package matfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Octave's `save -text` writes each variable as keywords in comments and then its numbers. With "rows"
// and "columns" they come a row to a line, or a diagonal entry, or a sparse matrix's row, column and
// value. With "ndims" the lengths come first, and then an entry to a line, column after column.
// The fields of a struct follow it as if they were variables.

func isOctaveText(head []line) bool {
	for i, l := range head[1:] {
		if key, _ := octaveKeyword(l.text); key == "type" {
			if key, _ = octaveKeyword(head[i].text); key == "name" {
				return slices.ContainsFunc(head[i:], func(l line) bool {
					key, value := octaveKeyword(l.text)
					return key == "rows" || key == "ndims" || key == "type" && strings.HasSuffix(value, "scalar")
				})
			}
		}
	}
	return false
}

func octaveKeyword(line string) (key, value string) {
	if line == "" || !isComment(line) {
		return "", ""
	}
	key, value, _ = strings.Cut(strings.TrimLeft(clip(line), "#% "), ":")
	return key, strings.TrimSpace(value)
}

// An octaveVariable is read from the text, whose current line is then the next variable's name, or none.
type octaveVariable struct {
	variable
	text    *lines
	kind    []string // the words of its type
	entries int      // that the text gives
}

func readOctave(text *lines, options Options) (*Matrix, error) {
	for text.next() && !atOctaveName(text) {
		if !isComment(text.text) {
			if err := text.skipTitle(text.line); err != nil {
				return nil, err
			}
		}
	}
	var variables []variable
	// Text cannot be read twice, so a variable is loaded in passing if it can be the one that is meant.
	for found := false; atOctaveName(text); {
		if len(variables) == maxVariables {
			return nil, errTooManyVariables
		}
		v := octaveVariable{text: text}
		if err := v.readHeader(); err != nil {
			return nil, err
		}
		if v.square && !found && (v.name == options.Variable || options.Variable == "" && (v.shape[0] > 1 || variables == nil)) {
			m, err := v.read(options.bounds())
			if err != nil {
				return nil, fmt.Errorf("variable %s: %w", printable(v.name), err)
			}
			v.load, found = func() (*Matrix, error) { return m, nil }, v.shape[0] > 1
		}
		for left := min(v.entries, int(options.Limit/8)); text.text != "" && !atOctaveName(text); text.next() {
			if count := strings.Count(text.text, " ") + 1; left > 0 {
				text.credit(count)
				left -= count
			}
		}
		variables = append(variables, v.variable)
	}
	return take(variables, options.Variable)
}

func atOctaveName(text *lines) bool {
	key, _ := octaveKeyword(text.text)
	return key == "name"
}

func (v *octaveVariable) is(word string) bool { return slices.Contains(v.kind, word) }

func (v *octaveVariable) readHeader() error {
	text, sizes := v.text, map[string]int{"rows": 1, "columns": 1}
	_, name := octaveKeyword(text.text)
	v.name = strings.Clone(name)
	for text.next() && isComment(text.text) && !atOctaveName(text) {
		switch key, value := octaveKeyword(text.text); key {
		case "type":
			v.kind = strings.Fields(strings.Clone(value))
		case "rows", "columns", "nnz", "ndims":
			size, err := strconv.Atoi(value)
			if err != nil || size < 0 {
				return text.errorf("want a count, not %q", value)
			}
			sizes[strings.Clone(key)] = size
		}
	}
	if !v.is("matrix") && !v.is("scalar") && !v.is("bool") || v.is("struct") || v.is("permutation") {
		v.other = "a " + printable(strings.Join(v.kind, " "))
		return nil
	}
	if v.shape = []int{sizes["rows"], sizes["columns"]}; sizes["ndims"] > 0 {
		v.shape, v.kind = nil, append(v.kind, "array")
		for field := range strings.FieldsSeq(clip(text.text)) {
			if size, err := strconv.Atoi(field); err == nil && size >= 0 {
				v.shape = append(v.shape, size)
			}
		}
		if len(v.shape) != max(sizes["ndims"], 2) || len(v.shape) != len(strings.Fields(text.text)) {
			return text.errorf("want %d lengths, not %.80q%s", sizes["ndims"], text.text, orSkip(text.number))
		}
		text.next()
	}
	v.square = len(v.shape) <= 3 && v.shape[0] == v.shape[1]
	switch v.entries = int(min(bytesIn(1, v.shape), MaxSize)); {
	case slices.Contains(v.shape, 0):
		v.entries = 0
	case v.is("sparse"):
		v.entries = sizes["nnz"]
	case v.is("diagonal"):
		v.entries = v.shape[0]
	}
	return nil
}

func (v *octaveVariable) read(limit bounds) (*Matrix, error) {
	text, n, held := v.text, v.shape[0], storage{complex: v.is("complex")}
	var entries *assembly
	var err error
	if v.is("sparse") {
		entries, err = newAssembly(n, v.shape[1], held, limit)
	} else {
		err = limit.admit(held.width(), v.shape...)
	}
	if err != nil {
		return nil, err
	}
	m := newStack(reversed(v.shape))
	if v.entries > m.Count*n*n {
		return nil, fmt.Errorf("it declares %d entries, but a matrix of order %d has only %d", v.entries, n, n*n)
	}
	width := 1
	if v.is("sparse") {
		width = 3
	} else if m.RowMajor = !v.is("array") && !v.is("diagonal"); m.RowMajor {
		width = n
	}
	var a array
	if entries == nil {
		a = held.allocate(m.Count * n * n)
	}
	r, k := row{separator: ' ', decimal: '.', maxWidth: width}, 0
	for ; text.text != "" && !atOctaveName(text); text.next() {
		var err error
		switch r.parse(text.text); {
		case isComment(text.text):
		case k == v.entries && r.numbers > 0 && !r.labelled:
			err = text.errorf("more entries follow than the %d that are declared%s", v.entries, orSkip(text.number))
		case k == v.entries:
			err = text.skipTitle(text.line)
		case r.numbers < len(r.cells):
			err = r.errStray(text.number)
		case r.numbers != width:
			err = errWidth(text.number, r.numbers, width)
		case !held.complex && slices.ContainsFunc(r.values, isComplex):
			err = text.errorf("a complex entry in a matrix that is declared real")
		default:
			k, err = v.store(a, entries, k, r.values)
			text.credit(width)
		}
		if err != nil {
			return nil, err
		}
	}
	if k < v.entries {
		return nil, cmp.Or(text.err, fmt.Errorf("the file is truncated: it declares %d entries, and has %d", v.entries, k))
	}
	if entries != nil {
		return entries.matrix(), nil
	}
	m.Data = a.data
	return m, nil
}

// store adds the values of a line, which follow k entries, and returns the new count.
func (v *octaveVariable) store(a array, entries *assembly, k int, values []complex128) (int, error) {
	switch n := v.shape[0]; {
	case entries != nil:
		i, j := toIndex(values[0])-1, toIndex(values[1])-1
		if !isIndex(values[0]) || !isIndex(values[1]) || min(i, j) < 0 || max(i, j) >= n {
			return k, v.text.errorf("the row and column must be whole numbers from 1 to %d", n)
		}
		return k + 1, entries.add(i, j, values[2])
	case v.is("diagonal"):
		a.add(k*n+k, values[0])
	default:
		for j, value := range values {
			a.add(k+j, value)
		}
	}
	return k + len(values), nil
}
