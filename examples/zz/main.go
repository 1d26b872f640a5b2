// ZZ prints the residual interaction of two transmons against the frequency of the coupler between
// them, and so finds where the coupler turns it off.
//
// Each of the three modes is a Duffing oscillator, and every pair is coupled:
//
//	H = sum w n + alpha n (n - 1)/2 + sum g (a + a')(b + b').
//
// ZZ = E11 - E10 - E01 + E00, where Exy belongs to the eigenvector that is mostly the bare state with
// x and y excitations in the qubits and none in the coupler. Levels cross along the sweep, so each
// point is labelled afresh.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/cgo/cueig/op"
)

const (
	levels = 5  // kept in each mode
	wanted = 10 // eigenpairs: the states with at most two excitations
)

// model returns the fixed part of H, in GHz, and the coupler's n. The modes are qubit, coupler, qubit.
func model() []op.Operator {
	a, dims := op.Destroy(levels), []int{levels, levels, levels}
	n := func(i int) op.Operator { return op.Embed(op.Number(levels), i, dims) }
	x := func(i int) op.Operator { return op.Embed(op.Sum(a, a.Adjoint()), i, dims) }
	duffing := func(i int, w, alpha complex128) op.Operator {
		return op.Sum(n(i).Scale(w-alpha/2), n(i).Mul(n(i)).Scale(alpha/2))
	}
	fixed := op.Sum(
		duffing(0, 5, -0.3), duffing(1, 0, -0.2), duffing(2, 5.2, -0.3),
		x(0).Mul(x(1)).Scale(0.07), x(1).Mul(x(2)).Scale(0.07), x(0).Mul(x(2)).Scale(0.005))
	return []op.Operator{fixed, n(1)}
}

// bare returns the index of the state with x and y excitations in the qubits.
func bare(x, y int) int { return x*levels*levels + y }

// interaction returns ZZ at each frequency of the coupler, which must be above the qubits' and below
// 7.5 GHz, where states with three excitations come among the lowest ten.
func interaction(ctx context.Context, couplers []float64) ([]float64, error) {
	h, err := cueig.NewHamiltonianOf[float64](model())
	if err != nil {
		return nil, err
	}
	defer h.Close()

	var c []float64
	for _, w := range couplers {
		c = append(c, 1, w)
	}
	var sweep cueig.Batch[float64]
	if err := h.Sweep(ctx, &sweep, c, cueig.Lowest(wanted)); err != nil {
		return nil, err
	}
	zz := make([]float64, len(couplers))
	for i := range zz {
		point := sweep.At(i)
		k, _, err := point.Label(bare(1, 1), bare(1, 0), bare(0, 1), bare(0, 0))
		if err != nil {
			return nil, err
		}
		e := point.Values
		zz[i] = e[k[0]] - e[k[1]] - e[k[2]] + e[k[3]]
	}
	return zz, nil
}

func main() {
	var couplers []float64
	for i := range 31 {
		couplers = append(couplers, 5.5+0.05*float64(i))
	}
	zz, err := interaction(context.Background(), couplers)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("coupler/GHz    ZZ/kHz")
	for i, w := range couplers {
		note := ""
		if i > 0 && zz[i-1]*zz[i] < 0 {
			note = "  (has passed through zero)"
		}
		fmt.Printf("%11.2f %9.1f%s\n", w, 1e6*zz[i], note)
	}
}
