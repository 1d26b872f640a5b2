package kron

import (
	"slices"
	"sync"
)

// A sum is a list of terms, or other sums whose terms are collected when first needed. So a loop
// that adds one term at a time does not copy all the earlier ones in each turn.
type sum struct {
	parts   []*sum // nil if terms were given
	size    int    // the terms before they are collected, with one more for each list
	longest int    // the same for the longest list among them

	once  sync.Once
	terms []Term
	err   error
}

// Parts may wait until they are this much longer than twice the longest.
const slack = 1024

func (s *sum) collected() ([]Term, error) {
	s.once.Do(func() {
		if s.parts != nil {
			s.terms, s.err = collect(s.appendTerms(make([]Term, 0, s.size)))
		}
	})
	return s.terms, s.err
}

func (s *sum) appendTerms(terms []Term) []Term {
	if s.parts == nil {
		return append(terms, s.terms...)
	}
	for _, part := range s.parts {
		terms = part.appendTerms(terms)
	}
	return terms
}

// collect takes over terms. It adds up those that are alike, and large factors that stand alone at
// one place, and drops what comes to zero.
func collect(terms []Term) ([]Term, error) {
	var key []byte
	seen := make(map[string]int, len(terms))
	unlike := terms[:0]
	for _, t := range terms {
		key = appendKey(key[:0], t.Places)
		if i, ok := seen[string(key)]; ok {
			unlike[i].Coefficient += t.Coefficient
		} else {
			seen[string(key)], unlike = len(unlike), append(unlike, t)
		}
	}

	var spans []span
	alone := map[span][]Term{}
	terms = slices.DeleteFunc(unlike, func(t Term) bool {
		if len(t.Places) != 1 || t.Places[0].Factor.Order <= smallOrder {
			return false
		}
		over := t.Places[0].span()
		if alone[over] == nil {
			spans = append(spans, over)
		}
		alone[over] = append(alone[over], t)
		return true
	})
	for _, over := range spans {
		m, err := condense(alone[over], over)
		if err != nil {
			return nil, err
		}
		terms = append(terms, m.at(over.low))
	}
	return checked(terms)
}

// checked drops the terms that are zero, and refuses one that has overflowed.
func checked(terms []Term) ([]Term, error) {
	if slices.ContainsFunc(terms, func(t Term) bool { return !isFinite(t.Coefficient) }) {
		return nil, misuse(ErrNotFinite, "a term's coefficient is past float64")
	}
	return slices.DeleteFunc(terms, func(t Term) bool { return t.Coefficient == 0 }), nil
}

// Sum adds operators of one order.
func Sum(operators []Operator) Operator {
	if len(operators) == 0 {
		return Refuse(ErrShape, "a sum of no terms has no order")
	}
	n, s := operators[0].order, &sum{size: 1}
	for i, a := range operators {
		if a.sum == nil {
			return Operator{err: a.Err()}
		}
		if a.order != n {
			return Refuse(ErrShape, "term %d of a sum has order %d, but term 0 has order %d", i, a.order, n)
		}
		s.parts, s.size, s.longest = append(s.parts, a.sum), s.size+a.sum.size, max(s.longest, a.sum.longest)
	}
	if s.size <= 2*s.longest+slack {
		return Operator{order: n, sum: s}
	}
	terms, err := s.collected()
	return fromTerms(n, terms, err)
}
