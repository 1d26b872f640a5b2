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
	"math"

	"github.com/cueig/cueig/cgo/cueig"
)

const (
	levels = 5 // kept in each mode
	n      = levels * levels * levels
	wanted = 10 // eigenpairs: the states with at most two excitations
)

// The modes are qubit, coupler, qubit. Energies are in GHz.
var (
	strides   = [3]int{levels * levels, levels, 1} // of a mode's excitations in the basis index
	frequency = [3]float64{5, 0, 5.2}              // the coupler's is swept
	alpha     = [3]float64{-0.3, -0.2, -0.3}
	couplings = []struct {
		a, b int
		g    float64
	}{{0, 1, 0.07}, {1, 2, 0.07}, {0, 2, 0.005}}
)

func excitations(state, mode int) int { return state / strides[mode] % levels }

// operators returns the lower triangles of the fixed part of H, and of the coupler's n.
func operators() [][]float64 {
	fixed, coupler := make([]float64, n*n), make([]float64, n*n)
	for state := range n {
		column := fixed[state*n:][:n]
		for mode := range strides {
			k := float64(excitations(state, mode))
			column[state] += frequency[mode]*k + alpha[mode]*k*(k-1)/2
		}
		coupler[state+state*n] = float64(excitations(state, 1))
		for _, c := range couplings { // below the diagonal lie a'b' and a'b
			a, b := excitations(state, c.a), excitations(state, c.b)
			if a+1 < levels && b+1 < levels {
				column[state+strides[c.a]+strides[c.b]] = c.g * math.Sqrt(float64((a+1)*(b+1)))
			}
			if a+1 < levels && b > 0 {
				column[state+strides[c.a]-strides[c.b]] = c.g * math.Sqrt(float64((a+1)*b))
			}
		}
	}
	return [][]float64{fixed, coupler}
}

// dressed returns Exy, or NaN where no eigenvector has over half its weight on that bare state.
func dressed(point *cueig.Result[float64], x, y int) float64 {
	for k, energy := range point.Values {
		if amplitude := point.Vector(k)[x*strides[0]+y*strides[2]]; amplitude*amplitude > 0.5 {
			return energy
		}
	}
	return math.NaN()
}

// interaction returns ZZ at each frequency of the coupler, which must be above the qubits' and below
// 7.5 GHz, where states with three excitations come among the lowest ten.
func interaction(ctx context.Context, couplers []float64) ([]float64, error) {
	h, err := cueig.NewHamiltonian(operators(), n, cueig.Lower())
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
		p := sweep.At(i)
		zz[i] = dressed(p, 1, 1) - dressed(p, 1, 0) - dressed(p, 0, 1) + dressed(p, 0, 0)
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
