// Package pauli turns sums of Pauli strings into matrices and operators.
//
// Qubit 0 is the leftmost Kronecker factor, which is the most significant bit of a basis index:
// Z0 + 2 Z1 is diag(3, -1, 1, -3).
package pauli

import (
	"math/bits"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// MaxQubits bounds the qubit numbers, so that the order of a matrix fits an int32.
const MaxQubits = 30

// A String is a product of Pauli operators on distinct qubits. The zero value is the identity.
// Bit q of x is set for X or Y on qubit q, and bit q of z for Z or Y, since Y = i X Z.
type String struct{ x, z uint32 }

// With returns the product of s and t, which act on different qubits.
func (s String) With(t String) String { return String{s.x | t.x, s.z | t.z} }

// Overlaps reports whether s and t act on a qubit in common.
func (s String) Overlaps(t String) bool { return (s.x|s.z)&(t.x|t.z) != 0 }

// Letter returns X, Y or Z on the qubit, and the identity for any other letter.
func Letter(letter byte, qubit int) String {
	switch letter {
	case 'X':
		return String{x: 1 << qubit}
	case 'Y':
		return String{1 << qubit, 1 << qubit}
	case 'Z':
		return String{z: 1 << qubit}
	}
	return String{}
}

// Move returns s with the operator of each qubit q on qubit to[q] instead.
func (s String) Move(to []int) (moved String) {
	for q, target := range to {
		moved.x |= s.x >> q & 1 << target
		moved.z |= s.z >> q & 1 << target
	}
	return moved
}

// A Term is a multiple of a String.
type Term struct {
	Coefficient complex128
	String      String
}

// weight returns the coefficient with the factor i of every Y taken in.
func (t Term) weight() complex128 {
	return t.Coefficient * [...]complex128{1, 1i, -1, -1i}[bits.OnesCount32(t.String.x&t.String.z)%4]
}

// A Sum is an operator on qubits.
type Sum []Term

// Real reports whether the matrix of every term is real.
func (s Sum) Real() bool {
	for _, t := range s {
		if imag(t.weight()) != 0 {
			return false
		}
	}
	return true
}

// Columns returns the matrix of order 2^qubits, as a function that calls add once for each term with
// its only entry in column j: X^x Z^z |j> = (-1)^|j & z| |j ^ x>.
func (s Sum) Columns(qubits int) func(j int, add func(i int, v complex128)) {
	byIndex := make(Sum, len(s)) // with a bit for each of the index's, and weights for coefficients
	for k, t := range s {
		byIndex[k] = Term{t.weight(), String{bits.Reverse32(t.String.x) >> (32 - qubits), bits.Reverse32(t.String.z) >> (32 - qubits)}}
	}
	return func(j int, add func(int, complex128)) {
		for _, t := range byIndex {
			v := t.Coefficient
			if bits.OnesCount32(uint32(j)&t.String.z)%2 == 1 {
				v = -v
			}
			add(j^int(t.String.x), v)
		}
	}
}

// Operator returns the sum as an operator of order 2^qubits.
func (s Sum) Operator(qubits int) op.Operator {
	terms := []op.Operator{op.Identity(1 << qubits).Scale(0)}
	sites := make([]op.Operator, qubits)
	letters := [...]op.Operator{op.Pauli("I"), op.Pauli("X"), op.Pauli("Z"), op.Pauli("Y")}
	for _, t := range s {
		for q := range sites {
			sites[q] = letters[t.String.x>>q&1|t.String.z>>q&1<<1]
		}
		terms = append(terms, op.Kron(sites...).Scale(t.Coefficient))
	}
	return op.Sum(terms...)
}
