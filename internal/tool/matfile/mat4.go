package matfile

import (
	"encoding/binary"
	"errors"
	"io"
	"strings"
)

// A version 4 MAT file is a sequence of matrices. Each has five int32s (a type, rows, columns, whether
// it is complex, and the length of its name), the name, the real parts and then the imaginary ones.
// The type's decimal digits are the byte order, 0, the encoding, and the form.
type mat4Header struct {
	element    element
	form       int
	rows, cols int
	complex    bool
	nameLength int
}

const (
	mat4HeaderSize = 20
	mat4Text       = 1
	mat4Sparse     = 2
)

var mat4Elements = [...]element{{'f', 8, false}, {'f', 4, false}, {'i', 4, false}, {'i', 2, false}, {'u', 2, false}, {'u', 1, false}}

func parseMAT4Header(b []byte) (h mat4Header, ok bool) {
	for machine, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		var f [5]int32
		if _, err := binary.Decode(b, order, &f); err != nil {
			break
		}
		code := int(f[0]) - 1000*machine
		if code >= 0 && code/10 < len(mat4Elements) && code%10 <= mat4Sparse &&
			f[1] >= 0 && f[2] >= 0 && f[3]&^1 == 0 && f[4] > 0 && f[4] <= maxMATName {
			h = mat4Header{mat4Elements[code/10], code % 10, int(f[1]), int(f[2]), f[3] == 1, int(f[4])}
			h.element.bigEndian = order == binary.BigEndian
			return h, true
		}
	}
	return h, false
}

func isMAT4(head []byte) bool {
	_, ok := parseMAT4Header(head)
	return ok
}

func listMAT4(file *io.SectionReader, limit bounds) ([]variable, error) {
	var variables []variable
	for at := int64(0); at < file.Size(); {
		if len(variables) == maxVariables {
			return nil, errTooManyVariables
		}
		header := make([]byte, mat4HeaderSize)
		if _, err := file.ReadAt(header, at); err != nil {
			return nil, err
		}
		h, ok := parseMAT4Header(header)
		if !ok {
			return nil, errors.New("the .mat file is damaged: a variable has no valid header")
		}
		name := make([]byte, h.nameLength)
		if _, err := file.ReadAt(name, at+mat4HeaderSize); err != nil {
			return nil, err
		}
		at += int64(mat4HeaderSize + h.nameLength)
		length := float64(h.rows) * float64(h.cols) * float64(h.element.width)
		if h.complex {
			length *= 2
		}
		if length > float64(file.Size()-at) {
			return nil, io.ErrUnexpectedEOF
		}
		v, err := h.variable(io.NewSectionReader(file, at, int64(length)), limit)
		if err != nil {
			return nil, err
		}
		v.name = strings.TrimRight(string(name), "\x00")
		variables = append(variables, v)
		at += int64(length)
	}
	return variables, nil
}

func (h mat4Header) variable(data *io.SectionReader, limit bounds) (variable, error) {
	switch h.form {
	case mat4Text:
		return variable{other: "text"}, nil
	case mat4Sparse:
		return h.sparseVariable(data, limit)
	}
	return variable{shape: []int{h.rows, h.cols}, square: h.rows == h.cols, load: func() (*Matrix, error) {
		s := storage{single: h.element.storage().single, complex: h.complex}
		if err := limit.admit(s.width(), h.rows, h.cols); err != nil {
			return nil, err
		}
		a, err := h.element.readArray(data, h.rows*h.cols, s)
		if err == nil && h.complex {
			err = h.element.each(data, h.rows*h.cols, imaginary(a.add))
		}
		return &Matrix{N: h.rows, Count: 1, Data: a.data}, err
	}}, nil
}

// imaginary turns a function that adds real parts into one that adds imaginary parts.
func imaginary(add func(int, complex128)) func(int, complex128) {
	return func(k int, v complex128) { add(k, complex(0, real(v))) }
}

// sparseVariable reads a table whose columns are the row, the column, the real part and perhaps the
// imaginary part of each entry. Its last row holds the shape.
func (h mat4Header) sparseVariable(data *io.SectionReader, limit bounds) (variable, error) {
	if h.rows < 1 || h.cols != 3 && h.cols != 4 {
		return variable{}, errSparseParts
	}
	count := h.rows - 1
	from := func(row, col int) io.Reader {
		return io.NewSectionReader(data, int64((col*h.rows+row)*h.element.width), data.Size())
	}
	height, heightErr := h.element.readIndices(from(count, 0), 1)
	width, widthErr := h.element.readIndices(from(count, 1), 1)
	if err := errors.Join(heightErr, widthErr); err != nil {
		return variable{}, err
	}
	load := func() (*Matrix, error) {
		a, err := newAssembly(height[0], width[0], storage{complex: h.cols == 4}, limit)
		if err == nil {
			err = a.expectArrays(count)
		}
		if err != nil {
			return nil, err
		}
		rows, rowsErr := h.element.readIndices(from(0, 0), count)
		cols, colsErr := h.element.readIndices(from(0, 1), count)
		values := newArray[complex128](count)
		err = errors.Join(rowsErr, colsErr, h.element.each(from(0, 2), count, values.add))
		if err == nil && h.cols == 4 {
			err = h.element.each(from(0, 3), count, imaginary(values.add))
		}
		for k := 0; k < count && err == nil; k++ {
			err = a.add(rows[k]-1, cols[k]-1, values.data.([]complex128)[k])
		}
		if err != nil {
			return nil, err
		}
		return a.matrix(), nil
	}
	return variable{shape: []int{height[0], width[0]}, square: height[0] == width[0], load: load}, nil
}
