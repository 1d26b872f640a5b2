// Package kron is the algebra of sums of Kronecker products. Package op is its public face, and
// package cueig hands its terms to C.
package kron

import "math/bits"

// MaxOrder is 2^62, or 2^30 where an int has 32 bits.
const MaxOrder = 1 << (bits.UintSize - 2)

// An Operator is an immutable sum of terms, or the misuse that left none.
type Operator struct {
	order int
	sum   *sum
	err   error
}

var errZero = misuse(ErrShape, "the zero Operator is no operator")

func fromTerms(order int, terms []Term, err error) Operator {
	if err != nil {
		return Operator{err: err}
	}
	return Operator{order: order, sum: &sum{terms: terms, size: len(terms) + 1, longest: len(terms) + 1}}
}

func ofOrder(n int, build func() (multiple, error)) Operator {
	if n < 1 || n > MaxOrder {
		return Refuse(ErrShape, "the order %d is outside [1, %d]", n, MaxOrder)
	}
	m, err := build()
	if m.scale == 0 {
		return fromTerms(n, nil, err)
	}
	return fromTerms(n, []Term{m.at(1)}, err)
}

// Identity returns the identity of order n.
func Identity(n int) Operator {
	return ofOrder(n, func() (multiple, error) { return multiple{scale: 1}, nil })
}

// Dense returns the matrix whose n*n elements, column-major, at gives.
func Dense(n int, at func(int) complex128) Operator {
	return ofOrder(n, func() (multiple, error) { return dense(n, at) })
}

// Sparse takes over entries, in any order.
func Sparse(n int, entries []Entry) Operator {
	return ofOrder(n, func() (multiple, error) {
		for i, e := range entries {
			if e.Row < 0 || e.Row >= n || e.Col < 0 || e.Col >= n {
				return multiple{}, misuse(ErrShape, "entry %d, at row %d, column %d, is outside order %d", i, e.Row, e.Col, n)
			}
		}
		return sparse(n, entries)
	})
}

// Terms returns the terms, which must not be changed.
func (a Operator) Terms() ([]Term, error) {
	switch {
	case a.err != nil:
		return nil, a.err
	case a.sum == nil:
		return nil, errZero
	}
	return a.sum.collected()
}

// Err returns the misuse, or nil.
func (a Operator) Err() error {
	_, err := a.Terms()
	return err
}

// Order is 0 after a misuse.
func (a Operator) Order() int { return a.order }

// mapped returns the operator whose terms are f's of a's.
func (a Operator) mapped(f func(Term) (Term, error)) Operator {
	terms, err := a.Terms()
	images := make([]Term, len(terms))
	for i := 0; i < len(terms) && err == nil; i++ {
		images[i], err = f(terms[i])
	}
	if err == nil {
		images, err = checked(images)
	}
	return fromTerms(a.order, images, err)
}

// Scale returns c a.
func (a Operator) Scale(c complex128) Operator {
	if a.Err() == nil && !isFinite(c) {
		return Refuse(ErrNotFinite, "the scale %v %s", c, notFinite)
	}
	return a.mapped(func(t Term) (Term, error) { return Term{c * t.Coefficient, t.Places}, nil })
}

// Adjoint returns the conjugate transpose.
func (a Operator) Adjoint() Operator {
	known := map[Identifier]multiple{}
	return a.mapped(func(t Term) (image Term, err error) {
		image.Coefficient = conj(t.Coefficient)
		for _, p := range t.Places {
			m, ok := known[p.Factor.ID]
			if !ok {
				if m, err = p.Factor.adjoint(); err != nil {
					return Term{}, err
				}
				known[p.Factor.ID] = m
			}
			image.put(m, p.Stride)
		}
		return image, nil
	})
}

// Column gives add each term's entries in a column, so a row may repeat. A misuse has none.
func (a Operator) Column(col int, add func(row int, v complex128)) {
	terms, _ := a.Terms()
	for _, t := range terms {
		t.column(col, add)
	}
}

// Expand gives store each nonzero entry once, column after column. It stops at store's first error.
func (a Operator) Expand(store func(Entry) error) error {
	terms, err := a.Terms()
	if err != nil {
		return err
	}
	column := make([]complex128, a.order)
	for col := range a.order {
		for _, t := range terms {
			t.column(col, func(row int, v complex128) { column[row] += v })
		}
		for row, v := range column {
			if v == 0 {
				continue
			}
			if err := store(Entry{row, col, v}); err != nil {
				return err
			}
		}
		clear(column)
	}
	return nil
}
