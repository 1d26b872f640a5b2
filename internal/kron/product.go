package kron

import "slices"

// Two sums are multiplied out into no more terms than this, which takes a fraction of a second.
const maxTerms = 1 << 18

// Mul returns a b.
func (a Operator) Mul(b Operator) Operator {
	left, err := a.Terms()
	if err != nil {
		return Operator{err: err}
	}
	right, err := b.Terms()
	if err != nil {
		return Operator{err: err}
	}
	if a.order != b.order {
		return Refuse(ErrShape, "the orders %d and %d of a product differ", a.order, b.order)
	}
	terms, err := multiply(left, right)
	return fromTerms(a.order, terms, err)
}

func multiply(left, right []Term) ([]Term, error) {
	// Terms would multiply in number. A sum is better off as one factor if it is compact, if a factor
	// of the other side would swallow it anyway, or if the product would be refused otherwise.
	if min(len(left), len(right)) > 1 {
		left, right = condensedIf(isCompact(left), left), condensedIf(isCompact(right), right)
	}
	left = condensedIf(swallows(right, left), left)
	right = condensedIf(swallows(left, right), right)
	if explodes(left, right) {
		left, right = condensedIf(true, left), condensedIf(true, right)
	}
	if explodes(left, right) {
		return nil, misuse(ErrOutOfMemory, "a product of sums of %d and %d terms would have %d terms, and the limit is %d",
			len(left), len(right), int64(len(left))*int64(len(right)), maxTerms)
	}
	terms, known := make([]Term, 0, len(left)*len(right)), multiplier{}
	for _, l := range left {
		for _, r := range right {
			t, err := known.multiply(l, r)
			if err != nil {
				return nil, err
			}
			terms = append(terms, t)
		}
	}
	return collect(terms)
}

func explodes(left, right []Term) bool {
	return min(len(left), len(right)) > 1 && len(left) > maxTerms/len(right)
}

// support returns the least span that holds the terms.
func support(terms []Term) span {
	over := span{1, 1}
	for _, t := range terms {
		for _, p := range t.Places {
			if over.order() == 1 {
				over = p.span()
			}
			over = over.join(p.span())
		}
	}
	return over
}

// isCompact says whether terms act on a few states, or all on the same site.
func isCompact(terms []Term) bool {
	over := support(terms)
	return over.order() <= smallOrder || !slices.ContainsFunc(terms, func(t Term) bool { return len(t.Places) > 0 && !t.fills(over) })
}

// swallows says whether a large factor of a covers all of b.
func swallows(a, b []Term) bool {
	over := support(b)
	return slices.ContainsFunc(a, func(t Term) bool {
		return slices.ContainsFunc(t.Places, func(p Place) bool { return p.Factor.Order > smallOrder && p.span().join(over) == p.span() })
	})
}

// condensedIf returns the terms as one, if that is wanted and can be done.
func condensedIf(wanted bool, terms []Term) []Term {
	if !wanted || len(terms) < 2 {
		return terms
	}
	over := support(terms)
	m, err := condense(terms, over)
	if err != nil {
		return terms
	}
	return []Term{m.at(over.low)}
}

// Between returns a with identities of these orders, which are positive, on its left and right.
func (a Operator) Between(left, right int) Operator {
	terms, err := a.Terms()
	if err != nil {
		return Operator{err: err}
	}
	if left > MaxOrder/a.order/right {
		return Refuse(ErrShape, "an order of %.4g is past %d", float64(left)*float64(a.order)*float64(right), MaxOrder)
	}
	if right > 1 {
		terms = slices.Clone(terms)
		for i := range terms {
			terms[i].Places = slices.Clone(terms[i].Places)
			for j := range terms[i].Places {
				terms[i].Places[j].Stride *= right
			}
		}
	}
	return fromTerms(left*a.order*right, terms, nil)
}

// Kron returns the Kronecker product of a and b.
func (a Operator) Kron(b Operator) Operator {
	for _, operand := range []Operator{a, b} {
		if err := operand.Err(); err != nil {
			return Operator{err: err}
		}
	}
	return a.Between(1, b.order).Mul(b.Between(a.order, 1))
}
