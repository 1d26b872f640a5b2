package matfile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/cueig/cueig/internal/tool/pauli"
)

// A pauliParser reads sums by this grammar:
//
//	sum     = {[sign] product}                   joined by signs, or one to a line
//	product = factor {["*" | "@" | "⊗"] factor | "/" number}
//	factor  = number | word | letter | "(" sum ")" | "[" sum "]"
//
// A coefficient may instead follow its operators, or have the line above or below them, if all do.
type pauliParser struct {
	sum       *pauliSum
	text      *lines
	refill    func([]token) ([]token, error) // or nil, if there are no more
	buffer    []token
	tokens    []token // those of the line that are left
	err       error   // of refill
	takesLone bool    // the caller will call addLone
	lone      product // a number with a line to itself and no sign to join it
	operators int     // read so far
}

// A placement is where a coefficient stands.
type placement int

const (
	inFormula placement = iota
	afterOperators
	belowOperators
	aboveOperators
)

// A product is coefficient × string × group.
type product struct {
	pauli.Term
	group               []pauli.Term // a sum in brackets, or nil
	letters             int          // of the words so far
	worded              bool         // a factor in brackets has words
	operators, numbered bool         // it has them; it has a coefficient
	placement           placement

	line           int
	first, last    bool // on its line
	signed, joined bool // a sign stands before it; that or its own joins it to the term before
	negated        bool
}

// A lineError is about a line other than the current one.
type lineError struct {
	error
	line int
}

func (p *pauliParser) explain(err error) error {
	if p.err != nil {
		return p.err
	}
	at := lineError{err, p.text.number}
	errors.As(err, &at)
	return errorAt(at.line, "%w%s", at.error, orSkip(at.line))
}

// peek returns the next token, which is valid until the one after it is asked for.
func (p *pauliParser) peek() *token {
	if len(p.tokens) > 0 {
		return &p.tokens[0]
	}
	return p.nextLine()
}

func (p *pauliParser) nextLine() *token {
	if p.refill != nil {
		p.buffer, p.err = p.refill(p.buffer[:0])
		p.tokens = p.buffer
	}
	if len(p.tokens) == 0 {
		p.refill = nil
		return new(token)
	}
	return &p.tokens[0]
}

// after returns the kind of the token that follows the next on its line.
func (p *pauliParser) after() tokenKind {
	if len(p.tokens) < 2 {
		return tokenEnd
	}
	return p.tokens[1].kind
}

func (p *pauliParser) take(kind tokenKind) bool {
	if p.peek().kind != kind {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *pauliParser) addTerm(term pauli.Term) error {
	isNew, err := p.sum.add(term, p.text.limit)
	if isNew {
		p.text.credit(1)
	}
	return err
}

// terms passes on the terms up to a closing bracket, or at depth 0 to the end.
func (p *pauliParser) terms(depth int, add func(pauli.Term) error) error {
	var held product // until the next shows whether it is its coefficient, or its operators
	var placed placement
	for count := 0; ; {
		next, err := p.signedProduct(depth, held.line == 0)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if held.line == 0 && err == nil {
			held = next
			continue
		}
		if held.line > 0 {
			if err == nil && held.pair(next) {
				continue
			}
			if p.takesLone && depth == 0 && p.lone.line == 0 && placed == inFormula && held.isLoneFraction(next) {
				p.lone, held = held, next
				if err != nil {
					return nil
				}
				continue
			}
			if count++; count == 1 && (p.lone.line == 0 || depth > 0) {
				placed = held.placement
			}
			if err := held.check(placed, count == 1, next.joined || depth > 0 && err != nil); err != nil {
				return lineError{err, held.line}
			}
			if err := held.each(add); err != nil {
				return err
			}
		}
		if held = next; err != nil {
			return nil
		}
	}
}

// pair takes the next product in, if one is a line of operators and the other a line with a number.
func (t *product) pair(next product) bool {
	if !t.first || !t.last || !next.first || !next.last || t.signed || next.signed ||
		t.operators == t.numbered || t.operators != next.numbered || t.numbered != next.operators {
		return false
	}
	if t.placement = belowOperators; next.operators {
		t.placement, t.String, t.group = aboveOperators, next.String, next.group
	}
	t.Coefficient, t.operators, t.numbered = t.Coefficient*next.Coefficient, true, true
	return true
}

// isLoneFraction reports whether t is a number that no sign joins to the terms, and that is no count.
func (t *product) isLoneFraction(next product) bool {
	return !t.operators && t.first && t.last && !t.joined && !next.joined && real(t.Coefficient) != math.Trunc(real(t.Coefficient))
}

var errLoneNumber = errors.New("a number stands by itself, and may be a constant (write + before it), a factor, a count, " +
	"or cut in two by its comma (see --decimal)")

// addLone takes the lone number for the constant, if the terms are such that the identity has no letters.
func (p *pauliParser) addLone() error {
	if p.lone.line == 0 {
		return nil
	}
	if _, hasConstant := p.sum.index[pauli.String{}]; hasConstant || p.sum.names == nil {
		return lineError{errLoneNumber, p.lone.line}
	}
	p.sum.notes = append(p.sum.notes, fmt.Sprintf("took the number on line %d for a multiple of the identity", p.lone.line))
	return p.addTerm(p.lone.Term)
}

// check refuses a product that is not surely a term.
func (t *product) check(placed placement, isFirst, nextJoins bool) error {
	switch {
	case !t.operators && (!t.joined && !isFirst || !nextJoins && (!t.joined || !t.last)):
		return errLoneNumber
	case t.placement != placed:
		return errors.New("its coefficient is missing, or stands in another place than the first term's")
	case t.placement != inFormula && t.negated:
		return errors.New("a minus stands apart from the coefficient")
	case !t.first && !t.joined && !t.numbered && !isFirst:
		return errors.New("want a sign or a new line between terms")
	}
	return nil
}

func (t *product) each(add func(pauli.Term) error) error {
	if t.group == nil {
		return add(t.Term)
	}
	for _, term := range t.group {
		if term.String.Overlaps(t.String) {
			return errQubitTwice
		}
		if err := add(pauli.Term{Coefficient: t.Coefficient * term.Coefficient, String: t.String.With(term.String)}); err != nil {
			return err
		}
	}
	return nil
}

var (
	errQubitTwice  = errors.New("a qubit appears twice in one term")
	errWordProduct = errors.New("a product of words may be of matrices or of tensors: write it as one word")
)

// signedProduct returns io.EOF at the end of the sum.
func (p *pauliParser) signedProduct(depth int, isFirst bool) (t product, err error) {
	t = product{Term: pauli.Term{Coefficient: 1}, first: isFirst}
	separated, afterBlank := false, false
	for next := p.peek(); next.kind == tokenNewline || next.kind == tokenSeparator || next.kind == tokenSign; next = p.peek() {
		switch {
		case next.kind != tokenSign:
			t.first, separated, afterBlank = t.first || next.kind == tokenNewline, true, t.first && next.kind == tokenSeparator
		case p.after() == tokenSeparator, next.text == "-" && p.after() == tokenNewline && (t.first || t.signed):
			return t, errors.New("a sign stands by itself")
		case next.text == "-":
			t.Coefficient, t.negated = -t.Coefficient, true
			fallthrough
		default:
			t.signed = true
		}
		p.take(next.kind)
	}
	switch next := p.peek(); {
	case next.kind == tokenEnd && (t.signed || depth > 0):
		return t, errors.New("the file is truncated: the sum ends with a sign, or inside brackets")
	case next.kind == tokenEnd, next.kind == tokenClose && depth > 0 && !t.signed:
		return product{}, io.EOF
	case next.kind == tokenNumber:
		t.joined = next.text[0] == '+' || next.text[0] == '-' && !separated && !isFirst
	}
	t.joined, t.line = t.joined || t.signed, max(p.text.number, 1)
	if err := p.product(&t, depth); err != nil {
		return t, err
	}
	if afterBlank && !t.numbered {
		return t, errors.New("the cell of the coefficient is blank")
	}
	if t.letters > 0 {
		err = p.sum.word(t.letters, t.String)
	}
	for p.peek().kind == tokenSeparator && (p.after() == tokenSeparator || p.after() == tokenNewline) {
		p.take(tokenSeparator)
	}
	t.last = p.peek().kind == tokenNewline
	return t, err
}

func (p *pauliParser) product(t *product, depth int) error {
	for err := p.factor(t, depth, tokenEnd); ; {
		if err != nil {
			return err
		}
		link := p.peek().kind
		if link == tokenTimes || link == tokenTensor || link == tokenOver {
			if p.take(link); p.take(tokenNewline) && link != tokenTensor && (p.peek().text != "(" || t.operators) {
				return lineError{errors.New("a factor ends the line, and may belong to one term or to all"), t.line}
			}
			err = p.factor(t, depth, link)
			continue
		}
		separated := link == tokenSeparator && (p.after() == tokenNumber || !t.operators && p.after() >= tokenWord && p.after() != tokenSign)
		next := p.peek()
		if separated {
			next = &p.tokens[1]
		}
		switch {
		case next.kind == tokenNumber && t.numbered && (!t.operators || t.placement == afterOperators) &&
			(strings.TrimPrefix(next.text, "-") == "0" || next.value == 0 && strings.Contains(next.text, ".")):
			p.take(tokenSeparator) // an imaginary part in a column of its own
			p.take(tokenNumber)
		case next.kind == tokenNumber && t.numbered:
			return nil
		case next.kind == tokenNumber:
			if p.take(tokenSeparator); !separated && (!next.spaced && next.text[0] != '(' || p.after() >= tokenWord && p.after() != tokenSign && p.after() != tokenClose && !isDigit(next.text[0])) {
				return nil // the next term starts: Z0-0.5, Z0 -0.5 X0
			}
			t.placement, err = afterOperators, p.factor(t, depth, tokenSeparator)
		case (isOperator(*next) || next.kind == tokenOpen) && t.placement == inFormula:
			p.take(tokenSeparator)
			err = p.factor(t, depth, tokenEnd)
		default:
			return nil
		}
	}
}

// factor multiplies t by the next one, which follows the link.
func (p *pauliParser) factor(t *product, depth int, link tokenKind) error {
	next := *p.peek()
	if next.kind != tokenEnd {
		p.take(next.kind)
	}
	if isOperator(next) {
		p.operators++
	}
	switch {
	case next.kind == tokenNumber:
		if next.text[0] == '(' && real(next.value) > 0 && (link == tokenSeparator || len(p.tokens) > 0 && p.peek().kind == tokenSeparator) &&
			!strings.ContainsAny(next.text, "ij,") {
			return fmt.Errorf("%s may be a negative number, as spreadsheets write them", next.text)
		}
		if link == tokenOver {
			t.Coefficient /= next.value
		} else {
			t.Coefficient *= next.value
		}
		t.numbered = true
		return nil
	case link == tokenOver:
	case next.kind == tokenWord:
		return t.addWord(next.text, link)
	case next.kind == tokenLetter:
		if link == tokenTimes && t.operators {
			next.convention = max(next.convention, bySorting) // PennyLane writes @
		}
		return p.letter(t, next)
	case next.kind == tokenOpen:
		return p.group(t, depth+1)
	}
	if next.kind == tokenEnd || next.kind == tokenNewline {
		return errors.New("the term is truncated")
	}
	return fmt.Errorf("want a term such as 0.5 [X0 Z1] or 0.5 XZ, and no %.40q here", next.text)
}

func (p *pauliParser) letter(t *product, letter token) error {
	qubit, err := p.sum.qubit(letter.text, letter.convention)
	if err != nil {
		return err
	}
	return t.multiply(pauli.Letter(letter.letter, qubit))
}

func (t *product) multiply(s pauli.String) error {
	if t.String.Overlaps(s) {
		return errQubitTwice
	}
	t.String, t.operators = t.String.With(s), true
	return nil
}

// addWord puts its letters after those so far: X Z and X⊗Z are XZ.
func (t *product) addWord(word string, link tokenKind) error {
	if t.worded || t.letters > 0 && link == tokenTimes {
		return errWordProduct
	}
	if t.letters+len(word) > pauli.MaxQubits {
		return fmt.Errorf("a word of %d letters: a sum may have no more than %d qubits", t.letters+len(word), pauli.MaxQubits)
	}
	for k := range len(word) {
		t.String = t.String.With(pauli.Letter(word[k], t.letters+k))
	}
	t.letters, t.operators = t.letters+len(word), true
	return nil
}

// group multiplies t by a sum in brackets, which stand for the identity if they are empty.
func (p *pauliParser) group(t *product, depth int) error {
	if depth > maxBrackets {
		return fmt.Errorf("brackets are nested more than %d deep", maxBrackets)
	}
	// Letters alone, as in nearly every term from OpenFermion, need no sum of their own.
	if end := slices.IndexFunc(p.tokens, func(t token) bool { return t.kind != tokenLetter }); end > 0 && p.tokens[end].kind == tokenClose {
		for _, letter := range p.tokens[:end] {
			if err := p.letter(t, letter); err != nil {
				return err
			}
		}
		p.tokens, p.operators = p.tokens[end+1:], p.operators+end
		return nil
	}
	var terms []pauli.Term
	before := p.operators
	err := p.terms(depth, func(term pauli.Term) error {
		if terms = append(terms, term); len(terms) == 1 {
			return nil
		}
		return p.addTerm(pauli.Term{String: term.String}) // which counts it against the limits
	})
	switch {
	case err != nil:
		return err
	case p.operators == before && len(terms) > 0: // a coefficient: [0.5+0j] XZ
		var coefficient complex128
		for _, term := range terms {
			coefficient += term.Coefficient
		}
		t.Coefficient, t.numbered = t.Coefficient*coefficient, p.take(tokenClose)
		return nil
	case p.sum.letters > 0 && t.operators:
		return errWordProduct
	case len(terms) > 1 && t.group != nil:
		return errors.New("a product of two sums: multiply it out")
	}
	p.take(tokenClose)
	t.operators, t.worded = true, p.sum.letters > 0
	if len(terms) != 1 {
		if len(terms) > 1 {
			t.group = terms
		}
		return nil
	}
	t.Coefficient, t.numbered = t.Coefficient*terms[0].Coefficient, t.numbered || terms[0].Coefficient != 1
	return t.multiply(terms[0].String)
}
