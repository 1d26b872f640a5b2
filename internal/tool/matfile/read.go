// Package matfile reads matrices from the files that people keep them in, and writes results back.
//
// Readers know a format by its content. They check what a header claims against Options.Limit, and
// against the length of the file, before they allocate. Whatever they choose or leave out is
// reported in Matrix.Notes, and what is ambiguous is refused.
package matfile

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// Options answer what a file leaves open. Errors name them by the tool's flags.
type Options struct {
	Variable string // which array of a .npz, .mat or HDF5 file; a nested one is "name.field" or "group/name"
	Qubits   int    // of a Pauli sum; 0 means as many as it names
	Decimal  byte   // '.' or ',' in a table; 0 means whichever it uses
	Labels   Labels // which numbers of a table are labels
	Limit    Size   // of the matrix in memory; 0 means DefaultLimit

	// SparseFrom is the order from which a Pauli sum or a sparse matrix becomes an operator, and the limit
	// applies only to its terms or entries. With 0, none does.
	SparseFrom int

	Encoding   string  // of text with no byte-order mark; "" means UTF-8, or any code page that extends ASCII
	SkipLines  LineSet // lines of a text that are no part of the matrix
	Layout     Layout  // one of Layouts; "" means whichever the text shows
	ZeroBlanks bool    // a table's blank cells are zeros
	IndexBase  *int    // the number of the first row in a list of entries; nil means the lowest that it names
	Order      int     // of a list of entries; 0 means as far as it reaches
}

// A Matrix is a square matrix of order N, or a stack of Count of them, one after another.
type Matrix struct {
	N, Count int
	Stack    bool  // the array had more than two dimensions, even if Count is 1
	Axes     []int // the extents of those, if there are several; the last varies fastest
	RowMajor bool
	Data     any // []float32, []float64, []complex64 or []complex128
	Notes    []string

	Operator *op.Operator // or nil. If it is set, Data is empty, and gives only the type
}

// A source is a stream whose first bytes can be inspected.
type source struct {
	*bufio.Reader
	file   *io.SectionReader // the same bytes, where they allow random access; otherwise nil
	length int64             // or unknownLength
	path   string            // of a file that holds just these bytes, or empty
}

const unknownLength = -1

func newSource(r io.Reader) source {
	s := source{Reader: bufio.NewReaderSize(r, 1<<16), length: unknownLength}
	switch r := r.(type) {
	case *bytes.Reader:
		s.file = io.NewSectionReader(r, r.Size()-int64(r.Len()), int64(r.Len()))
	case *os.File:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			start, _ := r.Seek(0, io.SeekCurrent)
			s.file = io.NewSectionReader(r, start, info.Size()-start)
			if named, err := os.Stat(r.Name()); err == nil && start == 0 && os.SameFile(info, named) {
				s.path = r.Name()
			}
		}
	}
	if s.file != nil {
		s.length = s.file.Size()
	}
	return s
}

// head returns the bytes by which a format is known. A failure to read them recurs at the next read.
func (s source) head() []byte {
	head, _ := s.Peek(mat5HeaderSize)
	return head
}

// Read reads a matrix in any of the formats, which gzip or bzip2 may have compressed.
func Read(r io.Reader, options Options) (*Matrix, error) {
	if options.Limit == 0 {
		options.Limit = DefaultLimit
	}
	m, err := read(newSource(r), options)
	if err != nil {
		return nil, explainEOF(err)
	}
	return m, nil
}

func explainEOF(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("the file is truncated: it ends in the middle of its data")
	}
	return err
}

func read(s source, options Options) (*Matrix, error) {
	s, compressed, err := decompress(s)
	if err != nil {
		return nil, err
	}
	if block, found := findSuperblock(s); found {
		return readHDF5(s, block, options)
	}
	head := s.head()
	if list := archiveFormat(head); list != nil {
		if compressed {
			return nil, errors.New("this is a compressed .npz or .mat file: unpack it first")
		}
		return readArchive(s, list, options)
	}
	if bytes.HasPrefix(head, []byte(npyMagic)) {
		if err := options.onlyFor("a .npy file"); err != nil {
			return nil, err
		}
		return readNPY(s, options.Limit)
	}
	return readText(s, options)
}

func decompress(s source) (_ source, compressed bool, err error) {
	switch head := s.head(); {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		r, err := gzip.NewReader(s)
		if err != nil {
			return s, true, err
		}
		return newSource(r), true, nil
	case len(head) >= 10 && string(head[:3]) == "BZh" && string(head[4:10]) == "1AY&SY":
		return newSource(bzip2.NewReader(s)), true, nil
	}
	return s, false, nil
}

// onlyFor refuses every option but the named ones, which are those that apply to the format.
func (o Options) onlyFor(format string, applicable ...string) error {
	given := []struct {
		flag string
		set  bool
	}{
		{"--var", o.Variable != ""}, {"--qubits", o.Qubits != 0}, {"--decimal", o.Decimal != 0}, {"--labels", o.Labels != 0},
		{"--encoding", o.Encoding != ""}, {"--skip-lines", o.SkipLines != nil}, {"--layout", o.Layout != ""},
		{"--blanks", o.ZeroBlanks}, {"--index-base", o.IndexBase != nil}, {"--order", o.Order != 0},
	}
	for _, option := range given {
		if option.set && !slices.Contains(applicable, option.flag) {
			return fmt.Errorf("%s does not apply to %s", option.flag, format)
		}
	}
	return nil
}
