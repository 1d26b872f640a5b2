package matfile

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// listNPZ lists a zip archive of .npy files. One that scipy.sparse wrote is a single variable.
func listNPZ(file *io.SectionReader, limit bounds) ([]variable, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, fmt.Errorf("the .npz file is truncated or damaged (%w)", err)
	}
	if len(archive.File) > maxVariables {
		return nil, errTooManyVariables
	}
	members := map[string]*zip.File{}
	var names []string
	for _, member := range archive.File {
		if name, ok := strings.CutSuffix(member.Name, ".npy"); ok {
			members[name], names = member, append(names, name)
		}
	}
	if len(names) == 0 && len(archive.File) > 0 {
		return nil, errors.New("this zip archive holds no .npy arrays: if it is a spreadsheet, save it as CSV")
	}
	variables, parts := make([]variable, 0, len(names)), map[string]part{}
	for _, name := range names {
		err := openMember(members[name], func(_ source, h npyHeader) error {
			parts[name] = h.part(members[name])
			variables = append(variables, h.variable(name, func(e element) (m *Matrix, err error) {
				err = openMember(members[name], func(s source, _ npyHeader) error {
					m, err = h.readMatrix(s, e, limit.Size)
					return err
				})
				return m, err
			}))
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("variable %s: %w", printable(name), err)
		}
	}
	if members["format"] != nil && members["shape"] != nil && members["data"] != nil {
		return listSciPy(parts, limit)
	}
	for _, v := range findSparse(parts, limit) {
		v.lesser = true
		variables = append(variables, v)
	}
	return variables, nil
}

// listSciPy lists what scipy.sparse.save_npz writes.
func listSciPy(parts map[string]part, limit bounds) ([]variable, error) {
	format, err := parts["format"].text()
	if err != nil {
		return nil, err
	}
	z := sparseArrays{parts: parts, format: format, limit: limit}
	shape, err := z.indices("shape", maxDimensions)
	return []variable{z.variable("sparse", shape)}, err
}

// part describes the member whose header is h. Reading its numbers verifies its checksum.
func (h npyHeader) part(member *zip.File) part {
	e, other := h.element()
	each := func(count int, visit func(int, complex128)) error {
		return openMember(member, func(s source, _ npyHeader) error {
			if err := e.each(s, count, visit); err != nil {
				return err
			}
			return expectEnd(s, 0)
		})
	}
	text := func() (word string, err error) { // such as "csr", stored as bytes or as UTF-32
		err = openMember(member, func(s source, _ npyHeader) error {
			stored, err := io.ReadAll(io.LimitReader(s, 64))
			word = strings.ReplaceAll(string(stored), "\x00", "")
			return err
		})
		return word, err
	}
	return part{h.shape, h.fortran, e.storage(), other, each, text}
}

// openMember calls use with a stream that stands at the member's first element.
func openMember(member *zip.File, use func(source, npyHeader) error) error {
	r, err := member.Open()
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	s := newSource(r)
	s.length = int64(min(member.UncompressedSize64, MaxSize))
	h, err := readNPYHeader(s)
	if err != nil {
		return err
	}
	return use(s, h)
}
