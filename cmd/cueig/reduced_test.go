package main

import (
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cueig/cueig/internal/tool/cli"
	"github.com/cueig/cueig/internal/tool/matfile"
)

func fileOf(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "metric")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSolveWithAMetric(t *testing.T) {
	onEachBackend(t, func(t *testing.T, backend string) {
		// A table is by rows and Matrix Market by columns. B = 2 + Y, so the values are -1/1 and 1/3.
		metric := fileOf(t, "%%MatrixMarket matrix array complex general\n2 2\n2 0\n0 1\n0 -1\n2 0\n")
		r := ask[[]float64](t, pauliY, "solve", "--metric", metric, "--check", "--backend", backend)
		r.expectChecked(t, backend)
		expectValues(t, r.Values, 1e-14, -1, 1./3)
		expectValues(t, ask[[]float64](t, "3 0\n0 3", "solve", "--metric", metric, "--interval", "2:", "--backend", backend).Values, 1e-14, 3)

		stack := stackOf(4, 0, 0, 8, 0, 2, 2, 0)
		for metric, want := range map[string][]float64{"2 0\n0 2": {2, 4, -1, 1}, stackOf(1, 0, 0, 4, 1, 0, 0, 1): {2, 4, -2, 2}} {
			r := ask[[][]float64](t, stack, "solve", "--metric", fileOf(t, metric), "--check", "--type", "float32", "--backend", backend)
			r.expectChecked(t, backend)
			expectValues(t, slices.Concat(r.Values...), 1e-6, want...)
		}
	})
	both := fileOf(t, `{"H": [[6]], "S": [[2]]}`)
	expectValues(t, ask[[]float64](t, "", "solve", both, "--var", "H", "--metric", both, "--metric-var", "S").Values, 1e-14, 3)
}

func TestSolveAUnitaryMatrix(t *testing.T) {
	onEachBackend(t, func(t *testing.T, backend string) {
		out := filepath.Join(t.TempDir(), "turn.npz")
		r := ask[[]float64](t, "0 -1\n1 0", "solve", "--unitary", "--check", "--backend", backend, "--out", out)
		r.expectChecked(t, backend)
		expectValues(t, r.Values, 1e-14, -math.Pi/2, math.Pi/2)
		if v := readBack(t, out, matfile.Options{Variable: "vectors"}).Data.([]complex128); !(cmplx.Abs(v[3]/v[2]+1i) < 1e-14) {
			t.Errorf("the vector of i is %v, not along (1, -i)", v[2:])
		}
	})
}

func TestBadMetricOrUnitary(t *testing.T) {
	one := fileOf(t, "1")
	tool(t, "1 0\n0 1", "solve", "--metric", fileOf(t, "1 2\n2 1")).expectFailure(t, cli.ExitFailure, "not positive definite", "row 1")
	tool(t, "1 0\n0 1", "solve", "--metric", one).expectFailure(t, cli.ExitFailure, "order 1")
	tool(t, "1 0\n0 1", "solve", "--metric", fileOf(t, stackOf(1, 0, 0, 1, 1, 0, 0, 1))).expectFailure(t, cli.ExitFailure, "2 metrics")
	tool(t, "1", "solve", "--metric", one+".missing").expectFailure(t, cli.ExitFailure, "metric.missing")
	tool(t, "1", "solve", "--metric", fileOf(t, "1e60"), "--type", "float32").expectFailure(t, cli.ExitUsage, "range")
	tool(t, "1", "solve", "--metric", "-").expectFailure(t, cli.ExitUsage, "stdin")
	tool(t, "1", "solve", "--metric-var", "S").expectFailure(t, cli.ExitUsage, "--metric")
	tool(t, "1", "solve", "--metric", one, "--unitary").expectFailure(t, cli.ExitUsage, "cannot be combined")
	tool(t, "1", "solve", "--unitary", "--type", "float64").expectFailure(t, cli.ExitUsage, "complex")
	tool(t, "1 0\n0 2", "solve", "--unitary").expectFailure(t, cli.ExitFailure, "not unitary", "row 1, column 1")

	metric := filepath.Join(t.TempDir(), "s.csv")
	ask[[]float64](t, "1", "solve", "--out", metric)
	tool(t, "1", "solve", "--metric", metric, "--out", metric).expectFailure(t, cli.ExitUsage, "same file as the input")
}
