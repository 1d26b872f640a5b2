//go:build cueig_mpi

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/cueig/cueig/cgo/cueig"
	"github.com/cueig/cueig/internal/accuracy"
	"github.com/cueig/cueig/internal/dense"
	"github.com/cueig/cueig/internal/matfile"
	"github.com/cueig/cueig/internal/scalar"
	"github.com/cueig/cueig/internal/testmat"
	"github.com/cueig/cueig/internal/workload"
)

// The test binary is also the program: mpirun starts it with this variable set.
const (
	roleVariable = "CUEIG_MPI_TEST_ROLE"
	healthy      = "healthy"
	dying        = "dying"   // rank 0 is killed once the file of vectors exists
	probing      = "probing" // runs probeWrongPairs instead
)

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "":
		os.Exit(m.Run())
	case probing:
		probeWrongPairs()
		return
	case dying:
		if os.Getenv("OMPI_COMM_WORLD_RANK") == "0" {
			go dieWhileWriting()
		}
	}
	main()
}

func dieWhileWriting() {
	for {
		if name := unfinished.Load(); name != nil {
			if _, err := os.Stat(*name); err == nil {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			}
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// launch runs a job on this machine alone, however few cores it has.
func launch(role string, ranks int, args ...string) (stdout []byte, stderr string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	options := strings.Fields("--oversubscribe --bind-to none --mca pml ob1 --mca btl self,sm --allow-run-as-root -n")
	cmd := exec.CommandContext(ctx, "mpirun", slices.Concat(options, []string{strconv.Itoa(ranks), must(os.Executable())}, args)...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role, "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "OMPI_MCA_mpi_yield_when_idle=1")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	var messages strings.Builder
	cmd.Stderr = &messages
	stdout, err = cmd.Output()
	return stdout, messages.String(), err
}

func succeed(t testing.TB, ranks int, args ...string) (r report) {
	t.Helper()
	stdout, stderr, err := launch(healthy, ranks, append(args, "--json")...)
	if err == nil {
		err = json.Unmarshal(stdout, &r)
	}
	if err != nil {
		t.Fatalf("%v on %d ranks: %v\n%s", args, ranks, err, stderr)
	}
	return r
}

func writeFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "input")
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func encode[T scalar.Type](a []T, n int, rowMajor bool) []byte {
	if rowMajor {
		transposed := make([]T, len(a))
		dense.Transpose(transposed, n, a, n, n, n)
		a = transposed
	}
	var b bytes.Buffer
	must(0, matfile.Eigenpairs[T]{N: n, K: n, Count: 1, Vectors: a}.Write(&b, matfile.NPY))
	if rowMajor {
		return bytes.Replace(b.Bytes(), []byte("True, "), []byte("False,"), 1)
	}
	return b.Bytes()
}

// decode returns the elements of a .npy file whose header names their type and this shape.
func decode[T scalar.Type](t *testing.T, path, shape string) []T {
	header, data, _ := bytes.Cut(must(os.ReadFile(path)), []byte("}"))
	_, data, _ = bytes.Cut(data, []byte("\n"))
	if !bytes.Contains(header, []byte(shape)) || bytes.Contains(header, []byte("c16")) != scalar.IsComplex[T]() {
		t.Fatalf("the header is %q, want %T and the shape %s", header, T(0), shape)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), len(data)/int(unsafe.Sizeof(T(0))))
}

// holdToContract solves the file, which defines a, and judges the output with the library and accuracy.
func holdToContract[T float64 | complex128](t *testing.T, ranks int, file []byte, a []T, n, k int) (ours []T, library *cueig.Result[T]) {
	t.Helper()
	out := t.TempDir()
	r := succeed(t, ranks, "solve", writeFile(t, file), "--check", "--lowest", strconv.Itoa(k), "--out", out+"/v.npy", "--out-values", out+"/w.npy")
	values, vectors := decode[float64](t, out+"/w.npy", fmt.Sprintf("(%d,)", k)), decode[T](t, out+"/v.npy", fmt.Sprintf("(%d, %d)", n, k))
	if !slices.Equal(values, r.Values) || len(must(os.ReadDir(out))) != 2 {
		t.Errorf("the output is %v, and should be two files with the printed values", must(os.ReadDir(out)))
	}
	library = must(cueig.Eigen(a, n, cueig.OnCPU()))
	tolerance := accuracy.ColumnLimit * ulp * max(-library.Values[0], library.Values[n-1])
	for j, value := range values {
		if !(math.Abs(value-library.Values[j]) <= tolerance) {
			t.Fatalf("value %d is %v, and the library's is %v", j, value, library.Values[j])
		}
	}
	e := accuracy.Measure(a, n, values, vectors)
	if err := e.Check(n); err != nil {
		t.Error(err)
	}
	near := func(x, y float64) bool { return x <= 2*y+2/float64(n) && y <= 2*x+2/float64(n) }
	if !near(*r.Residual, e.Residual) || !near(*r.Orthogonality, e.Orthogonality) {
		t.Errorf("--check gives %v and %v, want about %+v", *r.Residual, *r.Orthogonality, e)
	}
	return vectors, library
}

func random[T scalar.Type](n int, scale float64) []T {
	p := must(workload.Random{N: n, Unitary: scalar.IsComplex[T](), Seed: 1}.Problem())
	return dense.Build[T](n, func(j int, add func(int, complex128)) {
		p.Columns(j, func(i int, v complex128) { add(i, scalar.Scale(scale, v)) })
	})
}

func matchLibrary[T float64 | complex128](t *testing.T, ranks, n, k int, scale float64, rowMajor bool) {
	t.Run(fmt.Sprintf("%T,ranks=%d,n=%d,k=%d,scale=%g", T(0), ranks, n, k, scale), func(t *testing.T) {
		a := random[T](n, scale)
		vectors, library := holdToContract(t, ranks, encode(a, n, rowMajor), a, n, k)
		for i, v := range vectors { // the levels are apart, so the phase convention fixes each vector
			if !(cmplx.Abs(scalar.Widen(v-library.Vectors[i])) < 1e-9) {
				t.Fatalf("component %d of vector %d is %v, and the library's is %v", i%n, i/n, v, library.Vectors[i])
			}
		}
	})
}

func TestMatchesLibrary(t *testing.T) {
	const n = 6*defaultBlock + 11
	for _, ranks := range []int{1, 2, 4} {
		matchLibrary[float64](t, ranks, n, n, 1, false)
		matchLibrary[complex128](t, ranks, n, n, 1, true)
	}
	matchLibrary[float64](t, 4, n, 3, 1, true) // two ranks have nothing to write
	matchLibrary[complex128](t, 2, n, 70, 1, false)
}

func TestAnyScale(t *testing.T) {
	for _, scale := range []float64{1e-12, 1e-300, 1e300} {
		matchLibrary[float64](t, 4, 101, 101, scale, false)
	}
}

func TestSmallOrders(t *testing.T) {
	for _, n := range []int{1, 2, 33, 65} {
		matchLibrary[float64](t, 4, n, n, 1, false)
		matchLibrary[complex128](t, 4, n, n, 1, false)
	}
}

func TestHardMatrices(t *testing.T) {
	const n = 301
	cases := map[string][]float64{
		"blocks of ones": dense.Build[float64](n, must(workload.Blocks{N: n, Count: 2}.Problem()).Columns),
		"tiny couplings": random[float64](n, 1e-160),
	}
	for i := range n {
		cases["tiny couplings"][i*n+i] = float64(i)
	}
	for _, kind := range testmat.Kinds {
		cases[kind.Name] = testmat.Round[float64](kind.Make(testmat.SpecOf[float64](n, 1)))
	}
	for name, a := range cases {
		t.Run(name, func(t *testing.T) { holdToContract(t, 2, encode(a, n, false), a, n, n) })
	}
}

func TestSolvesHermitianPartOfSinglePrecision(t *testing.T) {
	a := []float32{2, 1 + 0x1p-16, 1 - 0x1p-16, 2}
	holdToContract(t, 2, encode(a, 2, true), []float64{2, 1, 1, 2}, 2, 2)
}

func TestPauliSum(t *testing.T) {
	sum := []byte("0.5 [X0 Y1] + 0.25 [Z0 Z5] + 1.5 [Y2 Y4] + 0.125 [X3]")
	m := must(matfile.Read(bytes.NewReader(sum), matfile.Options{}))
	holdToContract(t, 4, sum, m.Data.([]complex128), m.N, m.N)
}

func TestDemos(t *testing.T) {
	out := t.TempDir() + "/w.npy"
	for _, args := range []string{
		"blocks --n 600 --check", "ising --values-only --out " + out, "heisenberg --sector --lowest 4",
		"random --n 99 --unitary", "ring --n 75", "hofstadter --check",
	} {
		r := succeed(t, 4, strings.Fields("demo "+args)...)
		if len(r.Known) == 0 || slices.ContainsFunc(r.Known, workload.Comparison.Wrong) {
			t.Errorf("%s: %+v", args, r.Known)
		}
		if strings.Contains(args, out) && !slices.Equal(decode[float64](t, out, "(256,)"), r.Values) {
			t.Errorf("%s: the file differs from the printed values", args)
		}
	}
}

func TestBadInputGivesOneMessageAndNoFile(t *testing.T) {
	const n = 70
	solveWith := func(v float64) []string {
		a := random[float64](n, 1)
		a[40*n+50] = v // which only the last rank holds
		return []string{"solve", writeFile(t, encode(a, n, true))}
	}
	for want, args := range map[string][]string{
		"NaN in row 50, column 40": solveWith(math.NaN()),
		"not Hermitian":            solveWith(7),
		"truncated":                {"solve", writeFile(t, encode(random[float64](n, 1), n, false)[:9000])},
		"no such file":             {"solve", t.TempDir() + "/absent.npy"},
		"needs more ranks":         {"solve", writeFile(t, []byte("1 [X29]"))},
		"more eigenvalues":         {"demo", "ring", "--lowest", "9"},
	} {
		out := t.TempDir()
		stdout, stderr, err := launch(healthy, 4, append(args, "--out", out+"/v.npy", "--out-values", out+"/w.npy")...)
		if files := must(os.ReadDir(out)); err == nil || strings.Count(stderr, want) != 1 || len(stdout) > 0 || len(files) > 0 {
			t.Errorf("want %q once and no output: %v, files %v\n%s%s", want, err, files, stdout, stderr)
		}
	}
}

func TestDeadRankLeavesNoFile(t *testing.T) {
	if testing.Short() {
		t.Skip("the kill races with the write, which a busy machine could upset")
	}
	out := t.TempDir()
	_, stderr, err := launch(dying, 2, "demo", "ising", "--sites", "10", "--out", out+"/v.npy", "--out-values", out+"/w.npy")
	if err == nil {
		t.Skip("the file was complete before the rank could be killed")
	}
	if files := must(os.ReadDir(out)); len(files) > 0 || !strings.Contains(stderr, "signal 9") {
		t.Errorf("%v, leaving %v\n%s", err, files, stderr)
	}
}

// probeWrongPairs prints whether the probe accepts the pairs of a diagonal matrix: as they are, with
// a wrong value, and with a vector of the wrong length.
func probeWrongPairs() {
	const n = 70
	w := startWorld()
	defer w.stop()
	g := newGrid(w, n, true)
	diagonal := func(last float64) matrix {
		a, entries := g.newMatrix(), append(slices.Repeat([]float64{1}, n-1), last)
		g.build(&matfile.Unread{Columns: func(j int, add func(int, complex128)) { add(j, complex(entries[j], 0)) }}, a)
		return a
	}
	p := g.newProbe(diagonal(2), 2)
	for _, last := range []struct{ value, length float64 }{{2, 1}, {2 + 1e-9, 1}, {2, 1 + 1e-9}} {
		err := p.test(append(slices.Repeat([]float64{1}, n-1), last.value), diagonal(last.length))
		if w.rank == 0 {
			fmt.Print(err == nil, " ")
		}
	}
}

func TestProbeRefusesWrongPairs(t *testing.T) {
	if stdout, stderr, err := launch(probing, 4); err != nil || string(stdout) != "true false false " {
		t.Errorf("the probe accepted: %s(%v)\n%s", stdout, err, stderr)
	}
}

// BenchmarkRanks reads a matrix, solves it and writes the result. Its ratio includes mpirun's start.
func BenchmarkRanks(b *testing.B) {
	const n = 4096
	folder := b.TempDir()
	must(0, os.WriteFile(folder+"/a.npy", encode(random[float64](n, 1), n, true), 0o666))
	for _, ranks := range []int{1, 2, 4} {
		b.Run(strconv.Itoa(ranks), func(b *testing.B) {
			var inELPA, peak float64
			for b.Loop() {
				r := succeed(b, ranks, "solve", folder+"/a.npy", "--out", folder+"/v.npy", "--out-values", folder+"/w.npy")
				inELPA, peak = inELPA+r.Seconds, float64(r.PeakBytes)
			}
			b.ReportMetric(peak/(1<<20), "MiB/rank")
			b.ReportMetric(b.Elapsed().Seconds()/inELPA, "total/ELPA")
		})
	}
}
