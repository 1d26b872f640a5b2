package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/cueig/cueig/internal/bench"
	"github.com/cueig/cueig/internal/tool/cli"
)

func runBench(t *testing.T, args string) (status int, lines []string, stderr string) {
	var out, errOut strings.Builder
	status = run(t.Context(), strings.Fields("bench "+args), strings.NewReader(""), &out, &errOut)
	return status, strings.Split(strings.TrimSpace(out.String()), "\n"), errOut.String()
}

func skipBenchWithoutGPU(t *testing.T) {
	if err := findGPU(); err != nil && os.Getenv("CUEIG_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
}

func TestBenchUsage(t *testing.T) {
	for args, want := range map[string]string{
		"--n 0":                          "order must be",
		"--n 8,4 --lowest 5":             "no lowest 5",
		"--type half":                    "--type",
		"--type=":                        "--type",
		"--algorithm qr":                 "--algorithm",
		"--algorithm lapack":             "--host",
		"--workload heisenberg --n 1000": "Heisenberg",
		"--runs 0":                       "--runs",
		"batch --n 0":                    "no batch",
		"batch --n 3 --lowest 4":         "no lowest 4",
		"batch --count 0":                "no batch",
		"batch --algorithm builtin":      "--host",
		"add --type half":                "--type",
		"add --megabytes 2000000":        "--megabytes",
	} {
		if status, _, stderr := runBench(t, args); status != cli.ExitUsage || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, %q", args, status, stderr)
		}
	}
}

func TestBenchWithoutGPU(t *testing.T) {
	if findGPU() == nil {
		t.Skip("there is a GPU")
	}
	for _, args := range []string{"", "batch", "add"} {
		if status, _, stderr := runBench(t, args); status != cli.ExitFailure || !strings.Contains(stderr, "need a GPU") {
			t.Errorf("%q: status %d, %q", args, status, stderr)
		}
	}
}

func TestBenchTables(t *testing.T) {
	skipBenchWithoutGPU(t)
	for args, want := range map[string]struct{ rows, cells int }{
		"--n 8,9 --type float32,complex128":                                                 {4, 11},
		"--n 8 --algorithm auto,cusolver --values-only":                                     {2, 9},
		"--n 8 --no-check --lowest 2":                                                       {1, 8},
		"--n 16 --workload heisenberg --no-peer --host":                                     {1, 9},
		"batch --n 3,6 --count 5 --type float32,complex128":                                 {4, 10},
		"batch --n 5 --count 9 --host --no-peer --algorithm builtin,fused --memory-limit 1": {2, 7},
		"batch --n 9 --count 3 --lowest 2":                                                  {1, 10},
		"batch --n 65 --count 2 --values-only":                                              {1, 8},
		"add --megabytes 1":                                                                 {1, 6},
	} {
		status, lines, stderr := runBench(t, args+" --runs 1")
		if status != 0 || len(lines) != 2+want.rows || len(strings.Fields(lines[2])) != want.cells {
			t.Errorf("%s: status %d, %q, %q", args, status, lines, stderr)
		}
	}
}

func TestBenchJSON(t *testing.T) {
	skipBenchWithoutGPU(t)
	status, lines, stderr := runBench(t, "--n 8 --runs 2 --json")
	var row bench.EigenRow
	if err := json.Unmarshal([]byte(lines[0]), &row); err != nil || status != 0 || len(lines) != 1 {
		t.Fatalf("status %d, %q, %q: %v", status, lines, stderr, err)
	}
	if row.Card == "" || row.N != 8 || len(row.Ours.Runs) != 2 || row.Peer == nil || row.Peer.Errors == nil {
		t.Errorf("got %s", lines[0])
	}
}
