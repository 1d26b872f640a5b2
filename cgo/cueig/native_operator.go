//go:build cgo

package cueig

/*
#include "operator/blocks.h"
#include "operator/operator.h"
*/
import "C"

import (
	"context"
	"runtime"
	"unsafe"

	"github.com/cueig/cueig/internal/kron"
)

// An operator is a C operator. It borrows the dense factors, which may be as large as a result.
type operator struct {
	native   *C.cueig_operator
	borrowed runtime.Pinner
}

func integers(s []int64) *C.int64_t { return (*C.int64_t)(address(s)) }
func doubles(s []float64) *C.double { return (*C.double)(address(s)) }

func newOperator(n int) (*operator, error) {
	var native *C.cueig_operator
	err := attempt(func(e *C.cueig_error) C.cueig_status { return C.cueig_operator_create(&native, C.int64_t(n), e) })
	return &operator{native: native}, err
}

func (o *operator) destroy() {
	C.cueig_operator_destroy(o.native)
	o.borrowed.Unpin()
}

func (o *operator) addFactor(f *kron.Factor) (int64, error) {
	var number C.int64_t
	err := attempt(func(e *C.cueig_error) C.cueig_status {
		if f.IsDense() {
			a := address(f.Real)
			if a == nil {
				a = address(f.Complex)
			}
			o.borrowed.Pin(a)
			return C.cueig_operator_borrow_dense(o.native, (*C.double)(a), f.Complex != nil, C.int64_t(f.Order), C.double(f.Largest), &number, e)
		}
		count := len(f.Entries)
		rows, cols, values := make([]int64, count), make([]int64, count), make([]complex128, count)
		for i, entry := range f.Entries {
			rows[i], cols[i], values[i] = int64(entry.Row), int64(entry.Col), entry.Value
		}
		return C.cueig_operator_add_sparse(o.native, C.CUEIG_COMPLEX128, C.int64_t(f.Order), C.int64_t(count),
			integers(rows), integers(cols), address(values), &number, e)
	})
	return int64(number), err
}

func (o *operator) addTerm(c complex128, factors, strides []int64) error {
	return attempt(func(e *C.cueig_error) C.cueig_status {
		return C.cueig_operator_add_term(o.native, C.double(real(c)), C.double(imag(c)), C.int64_t(len(factors)),
			integers(factors), integers(strides), e)
	})
}

func (o *operator) check(t element) error {
	return attempt(func(e *C.cueig_error) C.cueig_status {
		return C.cueig_operator_check(o.native, C.cueig_scalar_of(C.cueig_type(t)), e)
	})
}

// checkReach refuses an order at which nothing is made dense.
func checkReach(t element, n int) error {
	if n <= C.CUEIG_MAX_SEARCHED {
		return nil
	}
	return attempt(func(e *C.cueig_error) C.cueig_status { return C.cueig_check_reach(C.int64_t(n), C.cueig_type(t), e) })
}

// natives returns the operators as a list for C.
func natives(operators []*operator, pinner *runtime.Pinner) **C.cueig_operator {
	list := make([]*C.cueig_operator, len(operators)+1)
	for k, o := range operators {
		list[k] = o.native
	}
	pinner.Pin(&list[0])
	return &list[0]
}

func newHamiltonianOfHandle(t element, operators []*operator, s *settings) (*handle, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	options := s.native(&pinner)
	var hamiltonian *C.cueig_hamiltonian
	err := attempt(func(e *C.cueig_error) C.cueig_status {
		return C.cueig_hamiltonian_create_of(&hamiltonian, C.cueig_type(t), natives(operators, &pinner), C.int64_t(len(operators)), &options, e)
	})
	if err != nil {
		return nil, err
	}
	return &handle{hamiltonian: hamiltonian, frame: newFrame()}, nil
}

func (h *handle) solveOperator(ctx context.Context, t element, o *operator, s *settings) (int, Info, error) {
	var count C.int64_t
	info, err := h.run(ctx, s, func(f *frame) C.cueig_status {
		return C.cueig_solve_operator(h.solver, C.cueig_type(t), o.native, &f.options, &count, &f.info, &f.error)
	})
	return int(count), info, err
}

// This does not compile unless Go numbers the problems as C does.
var _ = [1]struct{}{}[unitaryProblem-C.CUEIG_EQUATION_UNITARY]

func (p *pairs) native(pinner *runtime.Pinner) *C.cueig_pairs {
	pinner.Pin(address(p.values))
	pinner.Pin(p.vectors)
	return &C.cueig_pairs{
		size: C.sizeof_cueig_pairs, _type: C.cueig_type(p.element), equation: C.cueig_equation(p.problem),
		n: C.int64_t(p.n), k: C.int64_t(p.k), members: C.int64_t(p.members),
		values: doubles(p.values), vectors: p.vectors,
	}
}

// onPairs makes a C call on eigenpairs.
func (h *handle) onPairs(p *pairs, s *settings, call func(*C.cueig_pairs, *frame) C.cueig_status) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	_, err := h.run(context.Background(), s, func(f *frame) C.cueig_status { return call(p.native(&pinner), f) })
	return err
}

func (h *handle) elements(p *pairs, b *operator, diagonal bool, s *settings, result []complex128) error {
	return h.onPairs(p, s, func(p *C.cueig_pairs, f *frame) C.cueig_status {
		if diagonal {
			return C.cueig_pairs_expect(h.solver, p, b.native, &f.options, address(result), &f.error)
		}
		return C.cueig_pairs_elements(h.solver, p, b.native, &f.options, address(result), &f.error)
	})
}

func (h *handle) function(p *pairs, t element, images unsafe.Pointer, s *settings, matrix unsafe.Pointer) error {
	return h.onPairs(p, s, func(p *C.cueig_pairs, f *frame) C.cueig_status {
		return C.cueig_pairs_function(h.solver, p, C.cueig_type(t), images, &f.options, matrix, &f.error)
	})
}

func (h *handle) evolve(p *pairs, state []complex128, times []float64, s *settings, states []complex128) error {
	return h.onPairs(p, s, func(p *C.cueig_pairs, f *frame) C.cueig_status {
		return C.cueig_pairs_evolve(h.solver, p, address(state), doubles(times), C.int64_t(len(times)), &f.options, address(states), &f.error)
	})
}

func (h *handle) track(p *pairs, s *settings, overlaps []float64) error {
	return h.onPairs(p, s, func(p *C.cueig_pairs, f *frame) C.cueig_status {
		return C.cueig_pairs_track(h.solver, p, &f.options, doubles(overlaps), &f.error)
	})
}

func label(p *pairs, indices, levels []int64, weights []float64) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	return attempt(func(e *C.cueig_error) C.cueig_status {
		return C.cueig_pairs_label(p.native(&pinner), integers(indices), C.int64_t(len(indices)), integers(levels), doubles(weights), e)
	})
}
