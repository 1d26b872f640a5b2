package matfile

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
)

// People save a sparse matrix's arrays one by one, under the names that their library uses: SciPy's,
// PyTorch's, Julia's, Octave's or a textbook's. The arrays of one matrix share a prefix, such as "H_"
// or a group's name.
var (
	valueNames = []string{"data", "values", "vals", "val", "nzval"}
	rowNames   = []string{"row", "rows", "row_ind", "row_idx", "row_indices", "rowval", "ridx", "ir"}
	colNames   = []string{"col", "cols", "col_ind", "col_idx", "col_indices", "colind"}
	shapeNames = []string{"shape", "size", "h5sparse_shape"}
	// formatNames hold text that starts with the format's name.
	formatNames = []string{"format", "h5sparse_format", "encoding-type"}

	layouts = []struct {
		format        string // empty if the names do not tell
		first, second []string
	}{
		{"", []string{"indptr"}, []string{"indices"}},
		{"csr", []string{"rowptr", "row_ptr", "crow_indices", "indptr"}, append([]string{"indices"}, colNames...)},
		{"csc", []string{"colptr", "col_ptr", "ccol_indices", "indptr", "cidx", "jc"}, append([]string{"indices"}, rowNames...)},
		{"coo", rowNames, colNames},
	}
)

// findSparse returns a variable for each set of arrays that is a sparse matrix.
func findSparse(parts map[string]part, limit bounds) (variables []variable) {
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		for _, suffix := range valueNames {
			prefix, found := strings.CutSuffix(name, suffix)
			if !found || len(parts[name].shape) != 1 || prefix != "" && !strings.ContainsAny(prefix[len(prefix)-1:], "_./") {
				continue
			}
			if v, found := (family{parts, prefix}).sparse(parts[name], limit); found {
				variables = append(variables, v)
			}
		}
	}
	return variables
}

// A family is the arrays whose names start with a prefix.
type family struct {
	parts  map[string]part
	prefix string
}

// member returns the first of the named arrays that there is.
func (f family) member(names ...string) (part, bool) {
	for _, name := range names {
		if p, found := f.parts[f.prefix+name]; found {
			return p, true
		}
	}
	return part{}, false
}

func (f family) sparse(values part, limit bounds) (_ variable, found bool) {
	for _, layout := range layouts {
		first, hasFirst := f.member(layout.first...)
		second, hasSecond := f.member(layout.second...)
		if !hasFirst || !hasSecond || len(first.shape) != 1 {
			continue
		}
		z := sparseArrays{format: cmp.Or(layout.format, f.format()), limit: limit, fromOne: true,
			parts: map[string]part{"data": values, "indptr": first, "indices": second, "row": first, "col": second}}
		assumed := z.format == ""
		z.format = cmp.Or(z.format, "csr")

		name := cmp.Or(strings.TrimRight(f.prefix, "_./"), "sparse")
		shape, err := f.shape(z)
		if err != nil {
			return variable{name: name, other: "a sparse matrix whose shape is unknown: " + err.Error()}, true
		}
		v := z.variable(name, shape)
		if assumed && values.storage.complex {
			v.load = noting(v.load, "took indptr to point to rows (CSR); if it points to columns, the vectors come out conjugated")
		}
		return v, true
	}
	return variable{}, false
}

// format returns "csr" or "csc", if that was saved too.
func (f family) format() string {
	if p, found := f.member(formatNames...); found {
		text, _ := p.text() // what is not text is about something else
		if text = strings.ToLower(text[:min(3, len(text))]); text == "csr" || text == "csc" {
			return text
		}
	}
	return ""
}

// shape returns the one that was saved or, failing that, the square one that the pointers imply.
func (f family) shape(z sparseArrays) ([]int, error) {
	if p, found := f.member(shapeNames...); found && len(p.shape) > 0 {
		return p.indices(maxDimensions, z.limit.Size)
	}
	rows, hasRows := f.member("m", "nr", "nrows")
	cols, hasCols := f.member("n", "nc", "ncols")
	switch {
	case hasRows && hasCols:
		height, heightErr := rows.indices(1, z.limit.Size)
		width, widthErr := cols.indices(1, z.limit.Size)
		return append(height, width...), errors.Join(heightErr, widthErr)
	case z.format == "coo":
		return nil, errors.New("save that too, as " + printable(f.prefix+"shape"))
	}
	n := z.parts["indptr"].shape[0] - 1
	return []int{n, n}, nil
}

// noting adds a note to what load returns.
func noting(load func() (*Matrix, error), note string) func() (*Matrix, error) {
	return func() (*Matrix, error) {
		m, err := load()
		if err == nil {
			m.Notes = append(m.Notes, note)
		}
		return m, err
	}
}
