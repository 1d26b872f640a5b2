package matfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/cueig/cueig/internal/dense"
)

// An Unread is a matrix of order N of which a process takes only the part that it needs.
type Unread struct {
	N        int
	Complex  bool
	Single   bool // the file holds at most single precision
	RowMajor bool // so that Run gives the transpose
	Notes    []string

	// One of these is set: Columns for a formula, and for stored entries Run, which passes visit
	// those in rows i to i+count-1 of column j, numbered from 0.
	Columns dense.Columns
	Run     func(i, j, count int, visit func(k int, v complex128)) error
}

// Open reads the header of a .npy file, or the terms of a Pauli sum. The file must stay open.
func Open(file *os.File, qubits int) (*Unread, error) {
	s, options := newSource(file), Options{Qubits: qubits, Limit: DefaultLimit}
	if s.file == nil {
		return nil, errors.New("it is not a regular file")
	}
	if bytes.HasPrefix(s.head(), []byte(npyMagic)) {
		if err := options.onlyFor("a .npy file"); err != nil {
			return nil, err
		}
		return openNPY(s)
	}
	text := newLines(toUTF8(s), options.Limit)
	if !slices.ContainsFunc(text.peek(), isOperatorLine) {
		return nil, errors.New("only an uncompressed .npy file or Pauli sum can be read in parts")
	}
	u, err := openPauliSum(text, options)
	if text.err != nil {
		return nil, text.err
	}
	return u, err
}

func openNPY(s source) (*Unread, error) {
	h, err := readNPYHeader(s)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return nil, errors.New("the file is truncated: it ends in its header")
	}
	if err != nil {
		return nil, err
	}
	e, other := h.element()
	if other != "" {
		return nil, fmt.Errorf("the array holds %s", other)
	}
	if len(h.shape) != 2 || !h.square() || h.shape[0] == 0 {
		return nil, fmt.Errorf("want one square matrix with entries, not the shape %s", formatShape(h.shape))
	}
	n, width := int64(h.shape[0]), int64(e.width)
	if want, have := float64(n)*float64(n)*float64(width), s.length-h.length; want != float64(have) {
		return nil, fmt.Errorf("the file is truncated or too long: %s needs %.0f bytes, and it has %d", formatShape(h.shape), want, have)
	}
	return &Unread{
		N: int(n), Complex: e.storage().complex, Single: e.storage().single, RowMajor: !h.fortran,
		Run: func(i, j, count int, visit func(int, complex128)) error {
			return e.each(io.NewSectionReader(s.file, h.length+(int64(j)*n+int64(i))*width, int64(count)*width), count, visit)
		},
	}, nil
}

// VectorsHeader returns what precedes k columns of n entries, float64 or complex128, in a .npy file.
func VectorsHeader(n, k int, isComplex bool) []byte {
	return npyHeaderFor(storage{complex: isComplex}, "True", fmt.Sprintf("%d, %d", n, k))
}
