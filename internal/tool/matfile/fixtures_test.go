package matfile

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/base/dense"
)

// entries returns the members of m one after another, each by rows.
func entries(m *Matrix) []complex128 {
	if m.Operator != nil {
		return entries(&Matrix{N: m.N, Data: must(op.Matrix[complex128](*m.Operator))})
	}
	var stored []complex128
	switch a := m.Data.(type) {
	case []float32:
		stored = dense.Convert[complex128](a)
	case []float64:
		stored = dense.Convert[complex128](a)
	case []complex64:
		stored = dense.Convert[complex128](a)
	case []complex128:
		stored = a
	}
	if m.RowMajor || m.N == 0 {
		return stored
	}
	rows := make([]complex128, len(stored))
	for at := 0; at < len(stored); at += m.N * m.N {
		dense.Transpose(rows[at:], m.N, stored[at:], m.N, m.N, m.N)
	}
	return rows
}

// readers returns the bytes as a file, and as a pipe that delivers them one by one.
func readers(file string) []io.Reader {
	return []io.Reader{bytes.NewReader([]byte(file)), iotest.OneByteReader(strings.NewReader(file))}
}

func expectMatrix(t *testing.T, file string, options Options, rows ...complex128) (m *Matrix) {
	t.Helper()
	// The first reading keeps it sparse, if its format is.
	for i, r := range append([]io.Reader{strings.NewReader(file)}, readers(file)...) {
		var err error
		if options.SparseFrom = 0; i == 0 {
			options.SparseFrom = 1
		}
		if m, err = Read(r, options); err != nil {
			t.Fatalf("%.200q: %v", file, err)
		}
		if got := entries(m); !slices.Equal(got, rows) || m.Count*m.N*m.N != len(rows) {
			t.Fatalf("%.200q: got %d of order %d: %v, want %v", file, m.Count, m.N, got, rows)
		}
	}
	return m
}

func expectRefusal(t *testing.T, file string, options Options, phrase string) {
	t.Helper()
	if _, err := Read(bytes.NewReader([]byte(file)), options); err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("%.200q: got %v, want %q", file, err, phrase)
	}
}

// The functions below build files from the formats' descriptions, without the package's writers.
// They write to memory, which does not fail.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(order binary.ByteOrder, data any) string {
	return string(must(binary.Append(nil, order, data)))
}

func little(data any) string { return encode(binary.LittleEndian, data) }

func npy(version byte, descr, fortran, shape, data string) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }  \n", descr, fortran, shape)
	length := little(uint32(len(header)))
	if version == 1 {
		length = length[:2]
	}
	return "\x93NUMPY" + string([]byte{version, 0}) + length + header + data
}

func npyInts(values ...int32) string {
	return npy(1, "<i4", "False", fmt.Sprintf("%d,", len(values)), little(values))
}

// npz takes names and contents in turn.
func npz(members ...string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for member := range slices.Chunk(members, 2) {
		must(io.WriteString(must(w.Create(member[0]+".npy")), member[1]))
	}
	must(0, w.Close())
	return b.String()
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := must(gzip.NewWriterLevel(&b, gzip.BestSpeed))
	must(io.WriteString(w, text))
	must(0, w.Close())
	return b.String()
}

type matBuilder struct{ order binary.ByteOrder }

var mat5 = matBuilder{binary.LittleEndian}

func (b matBuilder) file(variables ...string) string {
	return fmt.Sprintf("%-124s", "MATLAB 5.0 MAT-file") + encode(b.order, []uint16{0x100, 0x4d49}) + strings.Join(variables, "")
}

func (b matBuilder) record(kind uint32, data any) string {
	content := encode(b.order, data)
	tag := encode(b.order, []uint32{kind, uint32(len(content))})
	if len(content) > 0 && len(content) <= 4 {
		tag = encode(b.order, uint32(len(content))<<16|kind)
	}
	return tag + content + strings.Repeat("\x00", -len(tag+content)&7)
}

func (b matBuilder) array(name string, flags uint32, shape []int32, content ...string) string {
	return b.record(14, []byte(b.record(6, []uint32{flags, 0})+b.record(5, shape)+b.record(1, []byte(name))+strings.Join(content, "")))
}

// structure takes names and fields in turn.
func (b matBuilder) structure(name string, fields ...string) string {
	var names, arrays string
	for field := range slices.Chunk(fields, 2) {
		names, arrays = names+field[0]+strings.Repeat("\x00", 8-len(field[0])), arrays+field[1]
	}
	return b.array(name, 2, []int32{1, 1}, b.record(5, int32(8)), b.record(1, []byte(names)), arrays)
}

func (b matBuilder) compressed(array string) string {
	var z bytes.Buffer
	w := must(zlib.NewWriterLevel(&z, zlib.BestSpeed))
	must(io.WriteString(w, array))
	must(0, w.Close())
	return encode(b.order, []uint32{15, uint32(z.Len())}) + z.String()
}

func mat4(order binary.ByteOrder, code, rows, cols, isComplex int32, data any) string {
	return encode(order, []int32{code, rows, cols, isComplex, 2}) + "H\x00" + encode(order, data)
}
