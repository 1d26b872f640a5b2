package kron

import (
	"errors"
	"fmt"
)

// The kinds of misuse. Package cueig exports them.
var (
	ErrShape       = errors.New("cueig: wrong shape")
	ErrOption      = errors.New("cueig: bad option")
	ErrNotFinite   = errors.New("cueig: not finite")
	ErrOutOfMemory = errors.New("cueig: out of memory")
)

// A Misuse is why there is no operator.
type Misuse struct {
	Kind     error
	Row, Col int // of a bad entry, or -1
	Message  string
}

func (m *Misuse) Error() string { return "op: " + m.Message }
func (m *Misuse) Unwrap() error { return m.Kind }

func misuse(kind error, format string, args ...any) error {
	return &Misuse{kind, -1, -1, fmt.Sprintf(format, args...)}
}

// BadEntry names a place and its fault, as in "is too large".
func BadEntry(kind error, row, col int, fault string) error {
	return &Misuse{kind, row, col, fmt.Sprintf("the entry at row %d, column %d %s", row, col, fault)}
}

// Refuse returns the operator that stands for a misuse.
func Refuse(kind error, format string, args ...any) Operator {
	return Operator{err: misuse(kind, format, args...)}
}
