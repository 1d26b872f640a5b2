//go:build cgo

package main

import "testing"

func TestDRAGCutsTheLeakage(t *testing.T) {
	plain, drag, err := flip(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	without, with := plain[slices/every], drag[slices/every]
	if !(with.leaked < without.leaked/10 && with.excited > 0.95 && without.excited > 0.95) {
		t.Errorf("the pulses end at %+v and, with DRAG, %+v", without, with)
	}
	if middle := drag[slices/every/2]; drag[0] != (sample{}) || !(middle.leaked > 100*with.leaked) {
		t.Errorf("the population should visit the higher levels and return: %+v", drag)
	}
}
