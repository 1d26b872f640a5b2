package op_test

import (
	"fmt"

	"github.com/cueig/cueig/cgo/cueig/op"
)

// A qubit that trades its excitation with a cavity.
func Example() {
	dims := []int{2, 20}
	qubit, cavity := op.Embed(op.Destroy(2), 0, dims), op.Embed(op.Destroy(20), 1, dims)
	exchange := cavity.Adjoint().Mul(qubit).Scale(0.1)
	h := op.Sum(
		op.Embed(op.Number(2), 0, dims).Scale(5),
		op.Embed(op.Number(20), 1, dims).Scale(7),
		exchange, exchange.Adjoint())
	fmt.Println(h.Order(), h.Err())
	// Output: 40 <nil>
}

func ExampleMatrix() {
	fmt.Println(op.Matrix[float64](op.Sum(op.Pauli("Z"), op.Pauli("X").Scale(0.5))))
	// Output: [1 0.5 0.5 -1] <nil>
}

func ExampleOperator_Err() {
	h := op.Sum(op.Pauli("XX"), op.Pauli("Z")).Scale(2)
	fmt.Println(h.Err())
	// Output: op: term 1 of a sum has order 2, but term 0 has order 4
}
