// Package op builds operators for package cueig: sums of Kronecker products of small, diagonal or
// sparse factors. They take memory by their terms and not by their order, so 30 spins cost a few
// kilobytes. Site 0 is the leftmost factor, and so the most significant digit of an index.
//
// No function returns an error for each step. The first misuse sticks to every operator made from
// it: [Operator.Err] returns it, and so does any call that is given the operator. [errors.Is]
// matches it with cueig's ErrShape, ErrNotFinite or ErrOutOfMemory.
package op

import (
	"math"
	"unsafe"

	"github.com/cueig/cueig/internal/kron"
)

// Scalar is the element type of a matrix.
type Scalar interface {
	float32 | float64 | complex64 | complex128
}

// An Operator is a square matrix of order 1 to 2^62. It is an immutable value, which goroutines may
// share. The zero Operator is a misuse.
type Operator kron.Operator

func refuse(format string, args ...any) Operator {
	return Operator(kron.Refuse(kron.ErrShape, format, args...))
}

// reader returns a function that gives the elements of a.
func reader[T Scalar](a []T) func(int) complex128 {
	switch a := any(a).(type) {
	case []float32:
		return func(i int) complex128 { return complex(float64(a[i]), 0) }
	case []float64:
		return func(i int) complex128 { return complex(a[i], 0) }
	case []complex64:
		return func(i int) complex128 { return complex128(a[i]) }
	}
	wide := any(a).([]complex128)
	return func(i int) complex128 { return wide[i] }
}

// Dense copies the column-major matrix a of order n. len(a) must be n*n.
func Dense[T Scalar](a []T, n int) Operator {
	if n > 0 && (len(a)%n != 0 || len(a)/n != n) {
		return refuse("%d elements are not a matrix of order %d", len(a), n)
	}
	return Operator(kron.Dense(n, reader(a)))
}

// Sparse returns the matrix of order n that has values[i] at row rows[i] and column cols[i].
// Entries at one place add up.
func Sparse[T Scalar](n int, rows, cols []int, values []T) Operator {
	if len(rows) != len(values) || len(cols) != len(values) {
		return refuse("the lengths differ: %d rows, %d columns, %d values", len(rows), len(cols), len(values))
	}
	entries, at := make([]kron.Entry, len(values)), reader(values)
	for i := range entries {
		entries[i] = kron.Entry{Row: rows[i], Col: cols[i], Value: at(i)}
	}
	return Operator(kron.Sparse(n, entries))
}

// band returns the matrix that has value(col) in each column, so far above the diagonal.
func band(n, above int, value func(col int) complex128) Operator {
	var entries []kron.Entry
	for col := above; col < n; col++ {
		entries = append(entries, kron.Entry{Row: col - above, Col: col, Value: value(col)})
	}
	return Operator(kron.Sparse(n, entries))
}

// Diagonal returns the matrix of order len(d) that has d on its diagonal.
func Diagonal[T Scalar](d []T) Operator { return band(len(d), 0, reader(d)) }

// Identity returns the identity of order n.
func Identity(n int) Operator { return Operator(kron.Identity(n)) }

func mode(n, above int, value func(level float64) float64) Operator {
	if n > kron.MaxEntries {
		return Operator(kron.Refuse(kron.ErrOutOfMemory, "a mode has up to %d levels, not %d", kron.MaxEntries, n))
	}
	return band(n, above, func(level int) complex128 { return complex(value(float64(level)), 0) })
}

// Destroy returns the lowering operator of a mode with n levels: a[k-1, k] = sqrt(k).
func Destroy(n int) Operator { return mode(n, 1, math.Sqrt) }

// Create returns the adjoint of [Destroy].
func Create(n int) Operator { return Destroy(n).Adjoint() }

// Number returns diag(0, 1, ..., n-1).
func Number(n int) Operator { return mode(n, 0, func(level float64) float64 { return level }) }

var paulis = map[rune]Operator{
	'I': Identity(2),
	'X': Dense([]float64{0, 1, 1, 0}, 2),
	'Y': Dense([]complex128{0, 1i, -1i, 0}, 2),
	'Z': Diagonal([]float64{1, -1}),
}

// Pauli returns the Kronecker product of a Pauli matrix for each letter of word, as in "X" or
// "XIZY". Z is diag(1, -1), and Y has -i at the top right.
func Pauli(word string) Operator {
	if word == "" {
		return refuse("a Pauli word has no letters")
	}
	factors := make([]Operator, 0, len(word))
	for site, letter := range word {
		factor, ok := paulis[letter]
		if !ok {
			return refuse("%q at site %d of a Pauli word is not I, X, Y or Z", letter, site)
		}
		factors = append(factors, factor)
	}
	return Kron(factors...)
}

// Kron returns the Kronecker product of the factors, which is 1 for none. Sums among them are
// treated as by [Operator.Mul].
func Kron(factors ...Operator) Operator {
	product := kron.Identity(1)
	for _, factor := range factors {
		product = product.Kron(kron.Operator(factor))
	}
	return Operator(product)
}

// Embed returns the operator on sites of orders dims that acts as a from the given site on, and as
// the identity elsewhere. a's order must be that of the site, or of it and some that follow it.
func Embed(a Operator, site int, dims []int) Operator {
	if a.Err() != nil {
		return a
	}
	if site < 0 || site >= len(dims) {
		return refuse("site %d is not among %d sites", site, len(dims))
	}
	n, left, fits := 1, 1, false
	for i, dim := range dims {
		if dim < 1 {
			return refuse("site %d has order %d", i, dim)
		}
		if dim > kron.MaxOrder/n {
			return refuse("at site %d, the order is past %d", i, kron.MaxOrder)
		}
		if i == site {
			left = n
		}
		n *= dim
		fits = fits || i >= site && n/left == a.Order()
	}
	if !fits {
		return refuse("an operator of order %d does not fit the sites from %d on, of orders %v", a.Order(), site, dims[site:])
	}
	return Operator(kron.Operator(a).Between(left, n/left/a.Order()))
}

// Sum adds one or more operators of one order. Like terms are collected.
func Sum(terms ...Operator) Operator {
	operators := make([]kron.Operator, len(terms))
	for i, term := range terms {
		operators[i] = kron.Operator(term)
	}
	return Operator(kron.Sum(operators))
}

// Scale returns c a.
func (a Operator) Scale(c complex128) Operator { return Operator(kron.Operator(a).Scale(c)) }

// Mul returns the matrix product a b.
//
// A sum that acts on one site, or on few states, counts as one factor. Other sums are multiplied
// out, and like terms collected. Where that would take over 2^18 terms, a sum becomes one sparse
// factor of up to 2^24 entries, and failing that the product is a misuse that gives its size.
func (a Operator) Mul(b Operator) Operator { return Operator(kron.Operator(a).Mul(kron.Operator(b))) }

// Adjoint returns the conjugate transpose.
func (a Operator) Adjoint() Operator { return Operator(kron.Operator(a).Adjoint()) }

// Order returns the number of rows, or 0 after a misuse.
func (a Operator) Order() int {
	if a.Err() != nil {
		return 0
	}
	return kron.Operator(a).Order()
}

// Err returns the first misuse that went into a, or nil.
func (a Operator) Err() error { return kron.Operator(a).Err() }

// Go ends the program when it cannot allocate, so Matrix does not try for more.
const maxMatrixBytes = 16 << 30

// Matrix expands a into its n*n elements, column-major. It refuses an imaginary part if T is real,
// an entry past T's range, and a matrix of over 16 GiB.
func Matrix[T Scalar](a Operator) ([]T, error) {
	if err := a.Err(); err != nil {
		return nil, err
	}
	n := a.Order()
	if bytes := float64(n) * float64(n) * float64(unsafe.Sizeof(*new(T))); bytes > min(maxMatrixBytes, math.MaxInt) {
		return nil, kron.Refuse(kron.ErrOutOfMemory, "a matrix of order %d would take %.4g bytes", n, bytes).Err()
	}
	matrix := make([]T, n*n)
	err := kron.Operator(a).Expand(func(e kron.Entry) error {
		element := &matrix[e.Row+e.Col*n]
		if isReal := store(element, e.Value); *element-*element != 0 {
			return kron.BadEntry(kron.ErrNotFinite, e.Row, e.Col, "is past the range of its type")
		} else if isReal && imag(e.Value) != 0 {
			return kron.BadEntry(kron.ErrOption, e.Row, e.Col, "has an imaginary part, but the type is real")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return matrix, nil
}

func store[T Scalar](element *T, v complex128) (isReal bool) {
	switch element := any(element).(type) {
	case *float32:
		*element, isReal = float32(real(v)), true
	case *float64:
		*element, isReal = real(v), true
	case *complex64:
		*element = complex64(v)
	case *complex128:
		*element = v
	}
	return isReal
}
