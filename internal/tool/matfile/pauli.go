package matfile

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/cueig/cueig/internal/base/dense"
	"github.com/cueig/cueig/internal/tool/hostmem"
	"github.com/cueig/cueig/internal/tool/pauli"
)

// A convention is a program's rule for the order of qubits in a matrix. Where a sum shows several,
// the highest holds.
type convention int

const (
	byAppearance convention = iota // X(0), PennyLane's: the wires that are named, as they first come
	bySorting                      // X(q(0)), Cirq's: the qubits that are named, sorted
	byNumber                       // X0, OpenFermion's: all from qubit 0
	byNumberDown                   // Qiskit's sparse forms: all down to qubit 0
)

// A pauliSum gathers like terms. Until open, qubit k of a term is the one called names[k], or the
// letter at place k of a word.
type pauliSum struct {
	terms      pauli.Sum
	index      map[pauli.String]int
	letters    int  // of every word, such as XZI
	identity   bool // there is an I alone, which fits any number of qubits
	names      []string
	convention convention
	declared   int // qubits
	notes      []string
}

// add reports whether the term is of a new kind.
func (s *pauliSum) add(term pauli.Term, limit Size) (bool, error) {
	const bytesPerTerm = 64 // in the sum and in its index
	if k, seen := s.index[term.String]; seen {
		s.terms[k].Coefficient += term.Coefficient
		return false, nil
	}
	if s.index == nil {
		s.index = map[pauli.String]int{}
	}
	s.index[term.String], s.terms = len(s.terms), append(s.terms, term)
	if err := limit.admit(bytesPerTerm, len(s.terms)); err != nil {
		return true, fmt.Errorf("too many terms: %w", err)
	}
	return true, nil
}

var errWordsAndNumbers = errors.New("words such as XZ cannot be mixed with numbered letters such as X0")

// qubit returns the place of the qubit of that name.
func (s *pauliSum) qubit(name string, c convention) (int, error) {
	s.convention = max(s.convention, c)
	for k, known := range s.names {
		if known[len(known)-1] == name[len(name)-1] && known == name { // the last digit spares most comparisons
			return k, nil
		}
	}
	if s.letters > 0 {
		return 0, errWordsAndNumbers
	}
	if number, _ := strconv.Atoi(name); len(s.names) == pauli.MaxQubits || c >= byNumber && number >= pauli.MaxQubits {
		return 0, fmt.Errorf("qubit %.40s: a sum may have no more than %d qubits", name, pauli.MaxQubits)
	}
	s.names = append(s.names, strings.Clone(name))
	return len(s.names) - 1, nil
}

// word checks the length of a word against the others.
func (s *pauliSum) word(letters int, of pauli.String) error {
	switch {
	case letters == 1 && of == pauli.String{}:
		s.identity = true
	case s.names != nil:
		return errWordsAndNumbers
	case s.letters > 0 && letters != s.letters:
		return fmt.Errorf("a word of %d letters, where the others have %d", letters, s.letters)
	default:
		s.letters = letters
	}
	return nil
}

// arrange returns the place of each named qubit in the matrix, from the most significant, and says so.
func (s *pauliSum) arrange(given int) (places []int, qubits int, note string, err error) {
	if s.letters > 0 {
		if given != 0 && given != s.letters {
			return nil, 0, "", fmt.Errorf("--qubits must be %d, the length of the words", s.letters)
		}
		return nil, s.letters, fmt.Sprintf("with the leftmost letter most significant: qubit 0 or, as Qiskit counts, qubit %d", s.letters-1), nil
	}
	if s.convention < byNumber && given == 0 && s.names != nil {
		order, source := slices.Clone(s.names), "as they first appear, which is PennyLane's order"
		if s.convention == bySorting {
			slices.SortFunc(order, compareQubits)
			source = "sorted, which is Cirq's order"
		}
		for _, name := range s.names {
			places = append(places, slices.Index(order, name))
		}
		return places, len(order), fmt.Sprintf("with qubit %s most significant: those named (%s), %s; --qubits takes all from qubit 0",
			printable(order[0]), printable(strings.Join(order, "; ")), source), nil
	}
	for _, name := range s.names {
		number, err := strconv.Atoi(name)
		if err != nil || number < 0 || number >= pauli.MaxQubits {
			return nil, 0, "", fmt.Errorf("the qubit %.40q has no number from 0 to %d, which --qubits and letters such as X0 need", name, pauli.MaxQubits-1)
		}
		places, qubits = append(places, number), max(qubits, number+1)
	}
	if s.identity {
		qubits = max(qubits, 1)
	}
	if given = cmp.Or(given, max(s.declared, qubits)); given < qubits || given > pauli.MaxQubits {
		return nil, 0, "", fmt.Errorf("--qubits must be from %d, for the qubits that the sum names, to %d", qubits, pauli.MaxQubits)
	}
	if s.convention == byNumberDown {
		for k := range places {
			places[k] = given - 1 - places[k]
		}
		return places, given, fmt.Sprintf("with qubit %d most significant, as in Qiskit; --qubits sets another count", given-1), nil
	}
	return places, given, "with qubit 0 most significant; --qubits sets another count", nil
}

// compareQubits orders names such as "2", "10", "0, 1" and "a10", with runs of digits by their value.
func compareQubits(a, b string) int {
	for a != "" && b != "" {
		i, j := max(digits(a), 1), max(digits(b), 1)
		if isDigit(a[0]) && isDigit(b[0]) && i != j {
			return i - j
		}
		if order := strings.Compare(a[:i], b[:j]); order != 0 {
			return order
		}
		a, b = a[i:], b[j:]
	}
	return len(a) - len(b)
}

func (s *pauliSum) open(options Options) (u *Unread, held storage, err error) {
	places, qubits, note, err := s.arrange(options.Qubits)
	if err != nil {
		return nil, held, err
	}
	terms := s.terms
	for k := 0; k < len(terms) && places != nil; k++ {
		terms[k].String = terms[k].String.Move(places)
	}
	held.complex = !terms.Real()
	notes := append(s.notes, fmt.Sprintf("took %d qubits, %s", qubits, note))
	return &Unread{N: 1 << qubits, Scalar: held.name(), Notes: notes, Columns: terms.Columns(qubits)}, held, nil
}

func (s *pauliSum) matrix(options Options) (*Matrix, error) {
	u, held, err := s.open(options)
	if err != nil {
		return nil, err
	}
	qubits := bits.TrailingZeros(uint(u.N))
	if options.bounds().keepsSparse(u.N) {
		m := matrixOf(s.terms.Operator(qubits), held)
		m.Notes = u.Notes
		return m, nil
	}
	m := &Matrix{N: u.N, Count: 1, Notes: u.Notes}
	if err := hostmem.Admit(bytesIn(held.width(), []int{m.N, m.N})); err != nil { // no --max-size would help
		return nil, fmt.Errorf("on %d qubits, the matrix: %w; %s", qubits, err, SuggestLowest)
	}
	if err := options.bounds().admitSparse(held.width(), m.N); err != nil {
		return nil, fmt.Errorf("on %d qubits, %w", qubits, err)
	}
	if held.complex {
		m.Data = dense.Build[complex128](m.N, u.Columns)
	} else {
		m.Data = dense.Build[float64](m.N, u.Columns)
	}
	return m, nil
}
