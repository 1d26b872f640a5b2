package matfile

import "io"

// loader returns a function that reads the content of a, which starts at the given position.
func (c *mat5Catalogue) loader(a mat5Array, position int64) func() (*Matrix, error) {
	reopen, end, read := c.reopen, c.end, a.readDense
	if a.class() == classSparse {
		read = a.readSparse
	}
	return func() (*Matrix, error) {
		s, err := reopen()
		if err != nil {
			return nil, err
		}
		if err := s.skipTo(position); err != nil {
			return nil, err
		}
		m, err := read(s, c.limit)
		if _, seekable := s.r.(io.Seeker); err != nil || seekable {
			return m, err
		}
		if a.name != "" { // no other field follows
			end = s.position
		}
		return m, expectEnd(s, max(0, end-s.position)+mat5Slack)
	}
}

// readDense reads the real parts and then any imaginary ones. MATLAB stores each in the narrowest
// type that holds it, whatever the class. The pages of further dimensions are a stack.
func (a mat5Array) readDense(s *mat5Stream, limit bounds) (*Matrix, error) {
	kind := storage{single: a.class() == classSingle, complex: a.flags&flagComplex != 0}
	if err := limit.admit(kind.width(), a.shape...); err != nil {
		return nil, err
	}
	m := newStack(reversed(a.shape))
	part := func() (element, int, error) {
		e, count, err := s.numbers()
		if err == nil && count != m.Count*m.N*m.N {
			err = errMATDamaged
		}
		return e, count, err
	}
	e, count, err := part()
	if err != nil {
		return nil, err
	}
	data, err := e.readArray(s, count, kind)
	if err == nil && kind.complex {
		if e, count, err = part(); err == nil {
			err = e.each(s, count, imaginary(data.add))
		}
	}
	m.Data = data.data
	return m, err
}

// readSparse reads compressed columns: row indices, column pointers, real parts, imaginary parts.
func (a mat5Array) readSparse(s *mat5Stream, limit bounds) (*Matrix, error) {
	kind := storage{complex: a.flags&flagComplex != 0}
	matrix, err := newAssembly(a.shape[0], a.shape[1], kind, limit)
	if err != nil {
		return nil, err
	}
	e, capacity, err := s.numbers()
	if err == nil {
		err = matrix.expectArrays(capacity)
	}
	if err != nil {
		return nil, err
	}
	rows, err := e.readIndices(s, capacity)
	if err != nil {
		return nil, err
	}
	starts, err := s.indices(matrix.n + 1)
	if err != nil {
		return nil, err
	}
	if len(starts) == 0 || starts[len(starts)-1] < 0 || starts[len(starts)-1] > capacity {
		return nil, errMATDamaged
	}
	used := starts[len(starts)-1]
	values := newArray[complex128](used)
	if err = a.readSparsePart(s, values.add, used, capacity); err == nil && kind.complex {
		err = a.readSparsePart(s, imaginary(values.add), used, capacity)
	}
	if err == nil {
		err = matrix.addCompressed(starts, rows, values.data.([]complex128), false)
	}
	if err != nil {
		return nil, err
	}
	return matrix.matrix(), nil
}

// readSparsePart reads the used values, and passes over any spare capacity after them.
func (a mat5Array) readSparsePart(s *mat5Stream, add func(int, complex128), used, capacity int) error {
	r, err := s.next()
	if err != nil {
		return err
	}
	if a.flags&flagLogical != 0 && r.length <= capacity {
		r.kind = recordUint8 // MATLAB writes a byte for each, but tags them as doubles
	}
	e, count, err := s.elementsOf(r)
	if err != nil {
		return err
	}
	if count < used || count > max(capacity, 1) {
		return errMATDamaged
	}
	return e.each(s, count, func(k int, v complex128) {
		if k < used {
			add(k, v)
		}
	})
}
