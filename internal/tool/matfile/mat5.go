package matfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The classes of MATLAB arrays. Those from classDouble to classUint64 are dense numbers.
const (
	classStruct = 2
	classSparse = 5
	classDouble = 6
	classSingle = 7
	classUint64 = 15
	classOpaque = 17
)

// Bits of an array's flags, above its class.
const (
	flagLogical = 0x200
	flagComplex = 0x800
)

const (
	maxMATName = 4096
	maxNesting = 32
	// mat5Slack is more than the flags, shape, name and padding of any array take.
	mat5Slack = 2 * maxMATName
)

// isMAT5 looks for the version and the byte-order mark with which the header ends.
func isMAT5(head []byte) bool {
	if len(head) < mat5HeaderSize {
		return bytes.HasPrefix(head, []byte("MATLAB 5.0 MAT-file"))
	}
	return slices.Contains([]string{"\x00\x01IM", "\x01\x00MI", "\x00\x02IM", "\x02\x00MI"}, string(head[124:128]))
}

// A mat5Catalogue collects the variables of a file, and the fields of its structs.
type mat5Catalogue struct {
	variables []variable
	limit     bounds
	inflated  int64                       // bytes of compressed structs, which must be read to be listed
	reopen    func() (*mat5Stream, error) // the top-level variable that is being listed
	end       int64                       // of that variable, in its stream
}

func listMAT5(file *io.SectionReader, limit bounds) ([]variable, error) {
	header := make([]byte, mat5HeaderSize)
	if _, err := file.ReadAt(header, 0); err != nil {
		return nil, err
	}
	var order binary.ByteOrder = binary.LittleEndian
	if header[126] == 'M' {
		order = binary.BigEndian
	}
	if order.Uint16(header[124:]) != 0x0100 {
		return nil, errors.New("the .mat file is truncated or damaged: its header says v7.3, and no HDF5 follows")
	}
	c := mat5Catalogue{limit: limit}
	for at, tag := int64(mat5HeaderSize), header[:8]; at < file.Size(); {
		if _, err := file.ReadAt(tag, at); err != nil {
			return nil, err
		}
		compressed, end := order.Uint32(tag) == recordCompressed, at+8+int64(order.Uint32(tag[4:]))
		if end > file.Size() {
			return nil, io.ErrUnexpectedEOF
		}
		if compressed {
			at += 8
		}
		section := io.NewSectionReader(file, at, end-at)
		c.reopen = func() (*mat5Stream, error) { return openMAT5Stream(section, compressed, order) }
		s, err := c.reopen()
		if err == nil {
			_, err = c.addArray(s, "", 0)
		}
		if err != nil {
			return nil, err
		}
		at = end
	}
	// A variable without a name is MATLAB's own store of objects.
	return slices.DeleteFunc(c.variables, func(v variable) bool { return v.name == "" }), nil
}

// A mat5Array is the head of an array: all that comes before its content.
type mat5Array struct {
	flags int
	shape []int
	name  string
}

func (a mat5Array) class() int { return a.flags & 0xff }

func readMAT5Array(s *mat5Stream) (a mat5Array, err error) {
	flags, err := s.indices(2)
	if err != nil {
		return a, err
	}
	if len(flags) != 2 {
		return a, errMATDamaged
	}
	if a.flags = flags[0]; a.class() != classOpaque {
		if a.shape, err = s.indices(maxDimensions); err != nil {
			return a, err
		}
		if len(a.shape) < 2 || slices.Min(a.shape) < 0 {
			return a, errMATDamaged
		}
	}
	a.name, err = s.text(maxMATName)
	return a, err
}

// addArray lists the array at which s stands, and returns the position of its end. A struct's field
// has no name of its own, and comes with one.
func (c *mat5Catalogue) addArray(s *mat5Stream, name string, depth int) (end int64, err error) {
	r, err := s.next()
	switch {
	case err != nil:
		return 0, err
	case len(c.variables) == maxVariables:
		return 0, errTooManyVariables
	case r.kind != recordMatrix, depth > 0 && r.end > c.end:
		return 0, errMATDamaged
	case r.length == 0:
		c.variables = append(c.variables, variable{name: name, other: "an empty field"})
		return r.end, nil
	}
	a, err := readMAT5Array(s)
	if err != nil {
		return 0, err
	}
	if depth == 0 {
		name, c.end = a.name, r.end
	}
	v := variable{name: name, shape: a.shape, other: a.other()}
	if v.other == "" {
		if a.class() != classSparse && float64(r.length) > 16*a.count()+mat5Slack {
			return 0, errMATDamaged
		}
		v.square = a.shape[0] == a.shape[1] && (len(a.shape) == 2 || a.class() != classSparse)
		v.load = c.loader(a, s.position)
	}
	c.variables = append(c.variables, v)
	if a.class() == classStruct && a.count() == 1 && depth < maxNesting {
		err = c.addFields(s, name, depth, r.end)
	}
	return r.end, err
}

// other says what the array is, if it does not hold numbers.
func (a mat5Array) other() string {
	switch class := a.class(); {
	case class >= classSparse && class <= classUint64:
		return ""
	case class == classStruct:
		return "a struct"
	case class == 1:
		return "a cell array"
	case class == 4:
		return "text"
	}
	return "an object"
}

func (a mat5Array) count() float64 {
	count := 1.0
	for _, extent := range a.shape {
		count *= float64(extent)
	}
	return count
}

// addFields lists a struct: the width of a name, the names, and then an array for each.
func (c *mat5Catalogue) addFields(s *mat5Stream, prefix string, depth int, end int64) error {
	if _, seekable := s.r.(io.Seeker); depth == 0 && !seekable {
		if c.inflated += end; c.inflated > int64(c.limit.Size+textAllowance(c.limit.Size)) {
			return fmt.Errorf("its structs expand to %v, over the limit of %v: raise it with --max-size", Size(c.inflated), c.limit)
		}
	}
	width, err := s.indices(1)
	if err != nil {
		return err
	}
	names, err := s.text(64 * maxVariables)
	if err != nil {
		return err
	}
	if len(width) != 1 || width[0] > maxMATName || names != "" && (width[0] < 1 || len(names)%width[0] != 0) {
		return errMATDamaged
	}
	next := s.position
	for ; names != ""; names = names[width[0]:] {
		name, _, _ := strings.Cut(names[:width[0]], "\x00")
		if err := s.skipTo(next); err != nil {
			return err
		}
		if next, err = c.addArray(s, fmt.Sprintf("%.256s.%s", prefix, name), depth+1); err != nil {
			return err
		}
	}
	if end-next > mat5Slack {
		return errMATDamaged
	}
	return nil
}
