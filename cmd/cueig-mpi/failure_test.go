//go:build cueig_mpi

package main

import (
	"context"
	"math"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cueig/cueig/internal/tool/cli"
)

func TestBadInputGivesOneMessageAndNoFile(t *testing.T) {
	const n = 70
	with := func(v float64) []byte {
		a := random[float64](n, 1)
		a[40*n+50] = v // which only the last rank holds
		return encode(a, n, true)
	}
	good, long := encode(random[float64](n, 1), n, false), encode(random[float64](400, 1), 400, false)
	file := func(content []byte) string { return "solve " + writeFile(t, content) }
	folder, link := t.TempDir(), t.TempDir()+"/link"
	must(0, os.Symlink(folder, link))
	input := folder + "/H.npy"
	must(0, os.WriteFile(input, good, 0o666))
	type refusal struct {
		status int
		line   string
		stdin  []byte
	}
	cases := map[string]refusal{
		"NaN in row 50, column 40":  {cli.ExitFailure, file(with(math.NaN())), nil},
		"+Inf in row 50, column 40": {cli.ExitFailure, file(with(math.Inf(1))) + " --type float32", nil},
		"not Hermitian":             {cli.ExitFailure, file(with(7)), nil},
		"truncated or too long":     {cli.ExitFailure, file(good[:9000]), nil},
		"ends in the middle":        {cli.ExitFailure, "solve", long[:len(long)-8]}, // in an entry of one rank
		"more data follows":         {cli.ExitFailure, "solve", append(slices.Clone(long), 0)},
		"only a .npy file":          {cli.ExitFailure, "solve", []byte("1 0\n0 1\n")},
		"no such file":              {cli.ExitFailure, "solve " + t.TempDir() + "/absent.npy", nil},
		"is a directory":            {cli.ExitFailure, "solve " + t.TempDir(), nil},
		"needs more ranks":          {cli.ExitFailure, file([]byte("1 [X18]")), nil},
		"raise it with --max-size":  {cli.ExitFailure, file(good) + " --max-size 30KiB", nil},
		"--var does not apply":      {cli.ExitFailure, file(good) + " --var H", nil},
		"cannot write":              {cli.ExitFailure, "demo ring --plot " + t.TempDir() + "/absent/p.svg", nil},
		"more eigenvalues":          {cli.ExitUsage, "demo ring --lowest 9", nil},
		"the matrix is complex":     {cli.ExitUsage, "demo ring --type float64", nil},
		"in one process":            {cli.ExitUsage, "demo ring --algorithm lapack", nil},
		"the file is empty":         {cli.ExitFailure, "solve", nil},
		"name the same file":        {cli.ExitUsage, "demo ring --out " + folder + "/v.npy --out-values " + link + "/v.npy", nil},
		"same file as the input":    {cli.ExitUsage, "solve " + input + " --out-values " + link + "/H.npy", nil},
		"--highest is not":          {cli.ExitUsage, "demo ring --highest 2", nil},
		"--indices is not":          {cli.ExitUsage, "demo ring --indices 1:2", nil},
		"--interval is not":         {cli.ExitUsage, file(good) + " --interval 0:1", nil},
		"--metric is not":           {cli.ExitUsage, "solve " + input + " --metric " + input, nil},
		"--unitary is not":          {cli.ExitUsage, "solve " + input + " --unitary", nil},
		"only to .npy":              {cli.ExitUsage, "demo ring --out " + t.TempDir() + "/v.npz", nil},
	}
	if !hasGPUKernels() {
		cases["without NVIDIA GPU kernels"] = refusal{cli.ExitFailure, "demo ring --backend gpu", nil}
	}
	for want, c := range cases {
		inParallel(t, want, func(t *testing.T) {
			out, args := t.TempDir(), strings.Fields(c.line)
			got := on(4).fed(c.stdin).run(slices.Insert(args, 1, "--out", out+"/v.npy", "--out-values", out+"/w.npy")...)
			files := must(os.ReadDir(out))
			if got.status != c.status || strings.Count(got.stderr, want) != 1 || got.stdout != "" || len(files) > 0 {
				t.Errorf("want status %d, the message once and no output; got files %v and %+v", c.status, files, got)
			}
		})
	}
}

// runCramped sets the limit once MPI has made its own files.
func runCramped() {
	w := startWorld()
	if w.rank == 3 {
		must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 19, Max: 1 << 19}))
	}
	status := cli.Run(context.Background(), newRootCommand(w))
	w.stop()
	os.Exit(status)
}

func TestOneRanksFailedWriteEndsTheJob(t *testing.T) {
	for _, line := range []string{"demo ring --n 300", "demo ising --sweep 30 --lowest 100"} {
		out := t.TempDir()
		got := launch{ranks: 4, role: cramped}.run(append(strings.Fields(line), "--out", out+"/v.npy", "--out-values", out+"/w.npy")...)
		if files := must(os.ReadDir(out)); got.status != cli.ExitFailure || strings.Count(got.stderr, "v.npy: file too large") != 1 || len(files) > 0 {
			t.Errorf("%s left %v: %+v", line, files, got)
		}
	}
}

func dieWhileWriting() {
	for unfinished.Load() == nil {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(100 * time.Millisecond)
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
}

// The sweep would take hours, and its file is unfinished from the first point on.
func TestDeadRankLeavesTheOldFile(t *testing.T) {
	for _, rank := range []string{"0", "1"} {
		out := t.TempDir()
		must(0, os.WriteFile(out+"/v.npy", []byte("old"), 0o666))
		got := launch{ranks: 2, role: dying + rank}.run("demo", "ising", "--sweep", "1000000", "--out", out+"/v.npy", "--out-values", out+"/w.npy")
		files := must(os.ReadDir(out))
		if got.status == 0 || !strings.Contains(got.stderr, "rank "+rank) || len(files) != 1 || string(must(os.ReadFile(out+"/v.npy"))) != "old" {
			t.Errorf("rank %s left %v: %+v", rank, files, got)
		}
	}
}
