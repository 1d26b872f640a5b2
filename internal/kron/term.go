package kron

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// A Place is a factor with identities on both sides. Stride is the order of the one on its right.
type Place struct {
	Stride int
	Factor *Factor
}

// A Term is a coefficient times a Kronecker product. Its places run from right to left, and do not
// overlap: each one's stride times its order divides the next one's stride.
type Term struct {
	Coefficient complex128
	Places      []Place
}

// A span is the part index % high / low of an index.
type span struct{ low, high int }

func (p Place) span() span { return span{p.Stride, p.Stride * p.Factor.Order} }

func (s span) order() int { return s.high / s.low }

// join returns the least span that holds both. Spans of one operator cannot overflow in it.
func (s span) join(t span) span {
	return span{gcd(s.low, t.low), s.high / gcd(s.high, t.high) * t.high}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// put multiplies the term by m, which lies to the left of its places.
func (t *Term) put(m multiple, stride int) {
	t.Coefficient *= m.scale
	if m.factor != nil {
		t.Places = append(t.Places, Place{stride, m.factor})
	}
}

func (m multiple) at(stride int) Term {
	t := Term{Coefficient: 1}
	t.put(m, stride)
	return t
}

// appendKey appends what like terms have in common.
func appendKey(key []byte, places []Place) []byte {
	for _, p := range places {
		key = append(binary.AppendUvarint(key, uint64(p.Stride)), p.Factor.ID[:]...)
	}
	return key
}

// column yields the rows and values of a column's entries.
func (t Term) column(col int, yield func(int, complex128)) {
	if len(t.Places) == 0 {
		yield(col, t.Coefficient)
		return
	}
	p := t.Places[0]
	digit := col / p.Stride % p.Factor.Order
	p.Factor.column(digit, func(row int, v complex128) {
		Term{t.Coefficient * v, t.Places[1:]}.column(col+(row-digit)*p.Stride, yield)
	})
}

// entriesOver is how many entries the terms have as matrices over a span, before they are added.
func entriesOver(terms []Term, over span) (entries float64) {
	for _, t := range terms {
		count := float64(over.order())
		for _, p := range t.Places {
			count *= float64(p.Factor.stored()) / float64(p.Factor.Order)
		}
		entries += count
	}
	return entries
}

// fills says whether the term is one factor, over the whole span.
func (t Term) fills(over span) bool { return len(t.Places) == 1 && t.Places[0].span() == over }

// condense returns the sum of the terms as one matrix, over a span that holds them.
func condense(terms []Term, over span) (multiple, error) {
	if len(terms) == 1 && terms[0].fills(over) {
		return multiple{terms[0].Coefficient, terms[0].Places[0].Factor}, nil
	}
	n := over.order()
	unfilled := slices.DeleteFunc(slices.Clone(terms), func(t Term) bool { return t.fills(over) })
	if entries := entriesOver(unfilled, over); entries > MaxEntries || len(unfilled) > 0 && n > MaxEntries {
		return multiple{}, misuse(ErrOutOfMemory, "factors that overlap would merge into one of order %d, with %.0f entries", n, entries)
	}
	sum := newTally(n, slices.ContainsFunc(terms, func(t Term) bool { return t.fills(over) && t.Places[0].Factor.IsDense() }))
	for _, t := range terms {
		add := func(col int) {
			t.column(col*over.low, func(row int, v complex128) { sum.add(row/over.low, col, v) })
		}
		if t.fills(over) {
			for col := range t.Places[0].Factor.usedColumns() {
				add(col)
			}
			continue
		}
		for col := range n {
			add(col)
		}
	}
	return sum.result()
}

// A multiplier multiplies terms, and remembers the products of their factors.
type multiplier map[string]multiple

func (known multiplier) multiply(a, b Term) (Term, error) {
	product := Term{a.Coefficient * b.Coefficient, make([]Place, 0, len(a.Places)+len(b.Places))}
	left, right := a.Places, b.Places
	for _, over := range clusters(left, right) {
		var l, r []Place
		l, left = within(left, over)
		r, right = within(right, over)
		if len(l) == 0 || len(r) == 0 {
			product.Places = append(append(product.Places, l...), r...)
			continue
		}
		m, err := known.merge(l, r, over)
		if err != nil {
			return Term{}, err
		}
		product.put(m, over.low)
	}
	return product, nil
}

// clusters returns the finest spans, from right to left, of which each place lies within one.
func clusters(a, b []Place) []span {
	places := slices.Concat(a, b)
	slices.SortFunc(places, func(p, q Place) int { return cmp.Compare(p.Stride, q.Stride) })
	spans := make([]span, 0, len(places))
	for _, p := range places {
		s := p.span()
		for len(spans) > 0 && s.low%spans[len(spans)-1].high != 0 {
			s, spans = s.join(spans[len(spans)-1]), spans[:len(spans)-1]
		}
		spans = append(spans, s)
	}
	return spans
}

// within splits off the first places, which start below the span's end.
func within(places []Place, over span) (inside, rest []Place) {
	count := 0
	for count < len(places) && places[count].Stride < over.high {
		count++
	}
	return places[:count], places[count:]
}

func (known multiplier) merge(a, b []Place, over span) (multiple, error) {
	key := appendKey(append(appendKey(make([]byte, 0, 64), a), 0), b)
	if m, ok := known[string(key)]; ok {
		return m, nil
	}
	left, err := condense([]Term{{1, a}}, over)
	if err != nil {
		return multiple{}, err
	}
	right, err := condense([]Term{{1, b}}, over)
	if err != nil {
		return multiple{}, err
	}
	m, err := left.times(right)
	known[string(key)] = m
	return m, err
}
