package matfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A variable is one of the named things in a .npz, .mat or HDF5 file.
type variable struct {
	name   string
	shape  []int
	other  string // what it is, if not an array of numbers
	square bool   // a square matrix, or a stack of them
	load   func() (*Matrix, error)

	leading bool // the axes of a stack come first in shape, as in NumPy, and not last
	lesser  bool // it is taken unasked only if there is no other matrix
}

// order returns that of a square variable.
func (v variable) order() int {
	if v.leading {
		return v.shape[len(v.shape)-1]
	}
	return v.shape[0]
}

// A lister finds the variables of a file, without loading them.
type lister func(file *io.SectionReader, limit bounds) ([]variable, error)

// maxVariables bounds the work that a file's table of contents can cause.
const maxVariables = 1 << 14

var errTooManyVariables = fmt.Errorf("the file holds more than %d variables: save the matrix by itself", maxVariables)

func archiveFormat(head []byte) lister {
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return listNPZ
	case isMAT5(head):
		return listMAT5
	case isMAT4(head):
		return listMAT4
	}
	return nil
}

func readArchive(s source, list lister, options Options) (*Matrix, error) {
	if err := options.onlyFor("a .npz or .mat file", "--var"); err != nil {
		return nil, err
	}
	file := s.file
	if file == nil {
		spooled, length, discard, err := spool(s, options.Limit)
		if err != nil {
			return nil, err
		}
		defer discard()
		file = io.NewSectionReader(spooled, 0, length)
	}
	variables, err := list(file, options.bounds())
	if err != nil {
		return nil, err
	}
	return take(variables, options.Variable)
}

// take loads the variable that is named or, without a name, the one that must be meant.
func take(variables []variable, name string) (*Matrix, error) {
	v, err := choose(variables, name)
	if err != nil {
		return nil, err
	}
	m, err := v.matrix()
	if err != nil {
		return nil, fmt.Errorf("variable %s: %w", printable(v.name), err)
	}
	if name == "" && len(variables) > 1 {
		why := ", the only square matrix"
		if all := matricesAmong(variables); len(all) > 1 {
			why = ": --var chooses from " + describe(all)
		}
		m.Notes = slices.Insert(m.Notes, 0, "took the variable "+printable(v.name)+why)
	}
	return m, nil
}

// spool copies a pipe to a temporary file, since an archive cannot be read from start to end.
func spool(r io.Reader, limit Size) (file *os.File, length int64, discard func(), err error) {
	file, err = os.CreateTemp("", "cueig-*")
	if err != nil {
		return nil, 0, nil, err
	}
	unlinked := os.Remove(file.Name()) == nil // Windows refuses while it is open
	discard = func() {
		_ = file.Close()
		if !unlinked {
			_ = os.Remove(file.Name())
		}
	}
	most := int64(limit + textAllowance(limit))
	length, err = io.Copy(file, io.LimitReader(r, most))
	if length == most {
		err = fmt.Errorf("the input is over the limit of %v: raise it with --max-size", limit)
	}
	if err != nil {
		discard()
		return nil, 0, nil, err
	}
	return file, length, discard, nil
}

func (v variable) matrix() (*Matrix, error) {
	switch {
	case v.other != "":
		return nil, fmt.Errorf("not an array of numbers, but %s", v.other)
	case !v.square:
		return nil, errNotSquare(v.shape...)
	}
	return v.load()
}

// choose returns the named variable or, without a name, the only one that can be meant.
func choose(variables []variable, name string) (variable, error) {
	if len(variables) == 0 {
		return variable{}, errors.New("the file holds no variables")
	}
	if name != "" {
		if i := find(variables, name); i >= 0 {
			return variables[i], nil
		}
		return variable{}, fmt.Errorf("no variable %s: choose with --var from %s", printable(name), describe(variables))
	}
	matrices := matricesAmong(variables)
	// Beside a plain matrix, an array of four indices is more likely a tensor of integrals than a stack.
	if plain := slices.DeleteFunc(slices.Clone(matrices), func(v variable) bool { return v.lesser || len(v.shape) > 3 }); len(plain) == 1 {
		matrices = plain
	}
	switch {
	case len(variables) == 1:
		return variables[0], nil
	case len(matrices) == 1:
		return matrices[0], nil
	case len(matrices) > 1:
		return variable{}, fmt.Errorf("several square matrices: choose with --var from %s", describe(matrices))
	}
	return variable{}, fmt.Errorf("no square matrix of order 2 or more: the file holds %s", describe(variables))
}

// matricesAmong leaves out order 1: to MATLAB, every parameter saved beside the matrix is square too.
func matricesAmong(variables []variable) []variable {
	return slices.DeleteFunc(slices.Clone(variables), func(v variable) bool { return !v.square || v.order() <= 1 })
}

// find returns the index of the named variable, or -1.
func find(variables []variable, name string) int {
	if i := slices.IndexFunc(variables, func(v variable) bool { return v.name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(variables, func(v variable) bool { return dotted(v.name) == dotted(name) })
}

// dotted gives /run/H and run.H one spelling.
func dotted(name string) string { return strings.ReplaceAll(strings.Trim(name, "/"), "/", ".") }

func describe(variables []variable) string {
	const most = 20
	var items []string
	for _, v := range variables[:min(most, len(variables))] {
		what := v.other
		if what == "" {
			what = formatShape(v.shape)
		}
		items = append(items, fmt.Sprintf("%s (%s)", printable(v.name), what))
	}
	if len(variables) > most {
		items = append(items, fmt.Sprintf("and %d more", len(variables)-most))
	}
	return strings.Join(items, ", ")
}

// printable quotes a name that could upset a terminal, or be missed.
func printable(name string) string {
	if quoted := strconv.Quote(name); name == "" || len(quoted) != len(name)+2 {
		return quoted
	}
	return name
}

// expectEnd reads on to the end of a stream, where a decompressor verifies its checksum. At most
// slack bytes may be left.
func expectEnd(r io.Reader, slack int64) error {
	left, err := io.Copy(io.Discard, io.LimitReader(r, slack+1))
	if left > slack {
		return errors.New("more data follows the array than its header declares")
	}
	return err
}
