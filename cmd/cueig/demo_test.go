package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

func TestEveryDemoAgreesWithItsKnownAnswer(t *testing.T) {
	help := tool(t, "", "demo", "--help").stdout
	onEachBackend(t, func(t *testing.T, backend string) {
		for _, d := range newDemoCommand().Commands() {
			t.Run(d.Name(), func(t *testing.T) {
				args := []string{"demo", d.Name(), "--backend", backend}
				if d.Name() == "blocks" || d.Name() == "random" {
					args = append(args, "--n", "150")
				}
				whole := ask[[]float64](t, "", append(args, "--check")...)
				whole.expectChecked(t, backend)
				if len(whole.Values) != whole.N || len(whole.Known) == 0 || !strings.Contains(help, d.Short) {
					t.Errorf("%d values of %d, and %d known, or it is not in the help", len(whole.Values), whole.N, len(whole.Known))
				}
				norm := max(-whole.Values[0], whole.Values[whole.N-1])
				lowest := ask[[]float64](t, "", append(args, "--lowest", "1", "--values-only", "--type", "complex64")...)
				expectValues(t, lowest.Values, 300*0x1p-23*norm, whole.Values[0])
			})
		}
	})
}

func TestBlocksInEveryType(t *testing.T) {
	onEachBackend(t, func(t *testing.T, backend string) {
		n := 200
		if backend == "gpu" && os.Getenv("CUEIG_LARGE") == "1" {
			n = 10240
		}
		want := append(make([]float64, n-2), float64(n/2), float64(n/2))
		for name, ulp := range map[string]float64{"float32": 0x1p-23, "float64": 0x1p-52, "complex64": 0x1p-23, "complex128": 0x1p-52} {
			r := ask[[]float64](t, "", "demo", "blocks", "--n", strconv.Itoa(n), "--type", name, "--backend", backend, "--check")
			r.expectChecked(t, backend)
			ulps := 300.0
			if n > 3000 {
				ulps = 30 * float64(n)
			}
			expectValues(t, r.Values, ulps*ulp*float64(n/2), want...)
			// On Windows, Go's clock may not tick during so short a solve.
			if r.Type != name || !(r.Seconds > 0 || r.Seconds == 0 && runtime.GOOS == "windows") {
				t.Errorf("%s: solved in %s, in %g s", name, r.Type, r.Seconds)
			}
		}
	})
}

func TestSweeps(t *testing.T) {
	onEachBackend(t, func(t *testing.T, backend string) {
		for _, name := range []string{"ising", "transmon", "fluxonium"} {
			r := ask[[][]float64](t, "", "demo", name, "--sweep", "5", "--check", "--backend", backend)
			r.expectChecked(t, backend)
			if len(r.Points) != 5 || len(r.Values) != 5 || len(r.Values[4]) != 6 || len(r.Known) != 5 {
				t.Fatalf("%s: %+v", name, r)
			}
			if name == "fluxonium" { // at a quarter of a flux quantum
				expectValues(t, r.Values[1][:2], 1e-11, -2.14176426478865, 2.35310954065308)
			}
		}
	})
}

// scqubits publishes the levels of its own examples.
func TestCircuitsAgainstScqubits(t *testing.T) {
	for file, line := range map[string]string{
		"transmon_1.energies.csv":  "demo transmon --ej 30.02 --ec 1.2 --ng 0.3 --cutoff 31",
		"fluxonium_1.energies.csv": "demo fluxonium --flux 0.33",
	} {
		text, err := os.ReadFile(filepath.Join(publicData(t), "scqubits", file))
		if err != nil {
			t.Fatal(err)
		}
		want := make([]float64, 3)
		if _, err := fmt.Sscan(string(text), &want[0], &want[1], &want[2]); err != nil {
			t.Fatal(err)
		}
		expectValues(t, ask[[]float64](t, "", strings.Fields(line)...).Values[:3], 1e-11, want...)
	}
}

func TestDemoWithNoArguments(t *testing.T) {
	got := tool(t, "", "demo")
	for _, want := range []string{"Ising", "-12.38148999965", "agrees with the known answer", "█"} {
		if got.status != 0 || !strings.Contains(got.stdout, want) {
			t.Fatalf("want %q in %+v", want, got)
		}
	}
}

func TestDecayDemo(t *testing.T) {
	// The closed form has a branch for each kind of damping, and the last is stiff.
	for _, flags := range []string{"", "--drive 1e-4 --t2 10", "--t1 1e-6 --t2 2e-6 --drive 1e5 --slices 3"} {
		path := filepath.Join(t.TempDir(), "decay.svg")
		got := tool(t, "", append([]string{"demo", "decay", "--plot", path}, strings.Fields(flags)...)...)
		picture, err := os.ReadFile(path)
		if got.status != 0 || !strings.Contains(got.stdout, "excited, at 200 ns") || !strings.Contains(got.stdout, "against ns") ||
			err != nil || !strings.Contains(string(picture), "time (ns)") {
			t.Errorf("%q gave %+v, and the picture: %v", flags, got, err)
		}
	}
	if got := tool(t, "", "demo", "decay", "--t2", "301"); got.status == 0 || !strings.Contains(got.stderr, "twice t1") {
		t.Errorf("an impossible T2 gave %+v", got)
	}
}

func TestAlgorithmIsHonoured(t *testing.T) {
	if r := ask[[]float64](t, "", "demo", "ising", "--algorithm", "builtin"); r.Algorithm != "builtin" || r.Backend != "cpu" {
		t.Errorf("ran by %s on the %s", r.Algorithm, r.Backend)
	}
}
