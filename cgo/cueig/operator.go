package cueig

import (
	"cmp"
	"context"
	"errors"

	"github.com/cueig/cueig/cgo/cueig/op"
	"github.com/cueig/cueig/internal/kron"
)

// EigenOperator is like [Eigen], for a Hermitian operator. Its independent blocks are found before
// anything is made dense, and each is assembled where it is solved, so only the largest has to fit.
// With [Lowest] or [Highest], a large operator goes to the algorithm [Iterative], and is never made dense.
//
// Hermiticity is checked without expanding h, and a refusal names an entry. If h has an imaginary
// part, a real T gives [ErrOption]. So do the options that describe a stored matrix.
func EigenOperator[T Scalar](h op.Operator, opts ...Option) (*Result[T], error) {
	n, err := orderOf(h)
	if err != nil {
		return nil, err
	}
	s, err := new(settings).read(callEigenOperator, n, opts)
	if err != nil {
		return nil, err
	}
	result := new(Result[T])
	err = shared.do(s, func(solver *handle) error { return eigenOperator(context.Background(), solver, result, h, *s) })
	if err != nil {
		return nil, err
	}
	return result, nil
}

// EigenOperator is like the function [EigenOperator], but stores the result in dst, reusing its
// storage. A failed call leaves dst empty. Cancelling ctx stops the wait for the Solver, or the solve at
// its next step.
func (s *Solver[T]) EigenOperator(ctx context.Context, dst *Result[T], h op.Operator, opts ...Option) error {
	if dst == nil {
		return fail(ErrShape, "dst is nil")
	}
	*dst = Result[T]{Values: dst.Values[:0], Vectors: dst.Vectors[:0]}
	n, err := orderOf(h)
	if err != nil {
		return err
	}
	return s.call(ctx, callEigenOperator, n, opts, func(settings *settings) error {
		return eigenOperator(ctx, s.handle, dst, h, *settings)
	})
}

// The solve checks its operator while the result is being made. Past this order a few terms can ask
// for gigabytes, which a refusal should not cost.
const checkFirstPastOrder = 1 << 24

// eigenOperator solves into dst, which must be empty, and stays so on failure.
func eigenOperator[T Scalar](ctx context.Context, solver *handle, dst *Result[T], h op.Operator, s settings) error {
	n, t := h.Order(), elementOf[T]()
	expected, err := s.fit(n)
	if err != nil {
		return err
	}
	o, err := buildOperator(h)
	if err != nil {
		return err
	}
	defer o.destroy()
	result := reuse(dst.Values, dst.Vectors, []T(nil), n, &s)
	err = admit(result.lacks(max(expected, 0)))
	if err != nil || n > checkFirstPastOrder {
		err = cmp.Or(o.check(t), err) // a fault of the operator's is the more useful to hear of
	}
	if err != nil {
		return err
	}
	// As for a matrix, the result's pages are faulted in meanwhile.
	var wait func(wanted bool) storage[T]
	if expected >= 0 && s.memoryLimit == 0 {
		if wait, err = result.prepare(expected, 0); err != nil {
			return err
		}
	}
	count, info, err := solver.solveOperator(ctx, t, o, &s)
	if wait != nil {
		result = wait(err == nil)
	}
	if err != nil {
		return err
	}
	if err := result.resize(count); err != nil {
		return err
	}
	if err := solver.fetch(result.values, address(result.vectors)); err != nil {
		return err
	}
	*dst = Result[T]{N: n, Values: result.values, Vectors: result.vectors, Info: info}
	return nil
}

// orderOf gives an operator's misuse as an [Error], which wraps it.
func orderOf(a op.Operator) (int, error) {
	if m := (*kron.Misuse)(nil); errors.As(a.Err(), &m) {
		e := failure(m, "%v", m)
		e.Row, e.Col = m.Row, m.Col
		return 0, e
	}
	return a.Order(), nil
}

// buildOperator hands a's terms to C.
func buildOperator(a op.Operator) (*operator, error) {
	n, err := orderOf(a)
	if err != nil {
		return nil, err
	}
	terms, _ := kron.Operator(a).Terms()
	o, err := newOperator(n)
	if err != nil {
		return nil, err
	}
	if err := addTerms(o, terms); err != nil {
		o.destroy()
		return nil, err
	}
	return o, nil
}

// An operatorList holds operators that have been handed to C.
type operatorList []*operator

// buildOperators names a bad one by its role and index.
func buildOperators(role string, operators []op.Operator) (operatorList, error) {
	var built operatorList
	for k, a := range operators {
		o, err := buildOperator(a)
		if err != nil {
			built.destroy()
			return nil, blame(err, role, k)
		}
		built = append(built, o)
	}
	return built, nil
}

func (list operatorList) destroy() {
	for _, o := range list {
		o.destroy()
	}
}

// firstOrder returns -1 if there are no operators.
func firstOrder(operators []op.Operator) int {
	if len(operators) == 0 {
		return -1
	}
	return operators[0].Order()
}

func addTerms(o *operator, terms []kron.Term) error {
	numbers := map[kron.Identifier]int64{}
	var factors, strides []int64
	for _, term := range terms {
		factors, strides = factors[:0], strides[:0]
		for i := len(term.Places) - 1; i >= 0; i-- {
			place := term.Places[i]
			number, known := numbers[place.Factor.ID]
			if !known {
				var err error
				if number, err = o.addFactor(place.Factor); err != nil {
					return err
				}
				numbers[place.Factor.ID] = number
			}
			factors, strides = append(factors, number), append(strides, int64(place.Stride))
		}
		if err := o.addTerm(term.Coefficient, factors, strides); err != nil {
			return err
		}
	}
	return nil
}
